import java.net.URI;

public class Get {
  public static void main(String[] arguments) throws Exception {
    URI.create(arguments[0]).toURL().openStream().transferTo(System.out);
  }
}
