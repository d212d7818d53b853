import { parseJavaOptions } from '../../clients/java-options';
import { type Field, partOf, type Place } from '../../core/documents';
import { hasPlaceholder } from '../../core/values';
import type { ProxySetting, Route } from '../../model';
import type { ContainerSlot } from './pods';

/** The system properties in a container's variables and arguments. The last one wins. */
export function readJavaProperties(texts: readonly Field[]): Map<string, Field> {
  return new Map(
    texts.flatMap((field) =>
      parseJavaOptions(field.value).map(({ name, value, source }) => [name, partOf(field, value, source)] as const),
    ),
  );
}

export function javaSetting(
  properties: ReadonlyMap<string, Field>,
  { name, label }: ContainerSlot,
  place: Place,
  routesFor: (list: string) => Route[],
): ProxySetting[] {
  const [httpProxy, httpsProxy] = ['http', 'https'].map((scheme) => {
    const host = properties.get(`${scheme}.proxyHost`);
    const port = properties.get(`${scheme}.proxyPort`)?.value;
    return host?.value ? { value: `http://${host.value}${port ? `:${port}` : ''}`, place: host.place } : undefined;
  });
  if (!httpProxy && !httpsProxy) return [];
  const list = properties.get('http.nonProxyHosts');
  // To Java a comma is a character like any other, while the model takes it for a separator.
  const text = (list?.value ?? 'localhost').replaceAll(',', '\uff0c').replaceAll('|', ',');
  const noProxy = {
    label: `-Dhttp.nonProxyHosts of ${label}`,
    text,
    place: list?.place ?? (httpsProxy ?? httpProxy)?.place ?? place,
    incomplete: hasPlaceholder(text),
    copies: [],
  };
  const about = { id: `${name} java`, label: `Java in ${label}`, place, takesSecret: true };
  return [
    { ...about, httpProxy, httpsProxy, noProxy, platformEntries: [], clients: ['java'], routes: routesFor(text) },
  ];
}
