/** The JVM reads no proxy variable, only system properties. */
import { bracketed, portOf, splitProxyUrl } from '../../core/network';
import { toNonProxyHosts } from './java';

export const JAVA_VARIABLE = 'JAVA_TOOL_OPTIONS';

export function javaProxyProperties(
  httpProxy: string,
  httpsProxy: string,
  entries: readonly string[],
): Record<string, string> {
  const [http, https] = [splitProxyUrl(httpProxy), splitProxyUrl(httpsProxy)];
  return {
    'http.proxyHost': bracketed(http.host),
    'http.proxyPort': String(portOf(http)),
    'https.proxyHost': bracketed(https.host),
    'https.proxyPort': String(portOf(https)),
    // This one serves both schemes.
    'http.nonProxyHosts': toNonProxyHosts(entries).join('|'),
  };
}

export function toJavaOptions(properties: Readonly<Record<string, string>>): string {
  return Object.entries(properties)
    .map(([name, value]) => `-D${name}=${value}`)
    .join(' ');
}

/** The `-D` options in a command line or a variable. `source` is the option's text. */
export function parseJavaOptions(text: string): { name: string; value: string; source: string }[] {
  return [...text.matchAll(/(?<![^\s"'])-D([\w.]+)=(?:"([^"]*)"|'([^']*)'|([^\s"']*))/g)].map(
    ([source, name = '', ...values]) => ({ name, source, value: (values.find(Boolean) ?? '').replaceAll('\\|', '|') }),
  );
}
