import type { ProxySetting, Route } from '..';
import { type Field, partOf, type Place, type Problem } from '../../core/documents';
import { hostIn, parseEntries } from '../../core/network';
import { hasPlaceholder, quote } from '../../core/values';
import { toNonProxyHosts } from '../clients/java';

const OPTION = /(?<![^\s"'])-D([\w.]+)=(?:"([^"]*)"|'([^']*)'|([^\s"']*))/g;

/** The system properties in a container's variables and arguments. The last one wins. */
export function readJavaProperties(texts: readonly Field[]): Map<string, Field> {
  const properties = new Map<string, Field>();
  for (const field of texts)
    for (const [source, name = '', ...values] of field.value.matchAll(OPTION))
      properties.set(name, partOf(field, (values.find(Boolean) ?? '').replaceAll('\\|', '|'), source));
  return properties;
}

export function javaSetting(
  properties: ReadonlyMap<string, Field>,
  { name, label }: { readonly name: string; readonly label: string },
  place: Place,
  routesFor: (list: string) => Route[],
): ProxySetting[] {
  const [httpProxy, httpsProxy] = ['http', 'https'].map((scheme) => {
    const host = properties.get(`${scheme}.proxyHost`);
    const port = properties.get(`${scheme}.proxyPort`)?.value;
    if (!host?.value) return undefined;
    // A URL in the place of the host has a finding of its own.
    const name = (host.value.includes('/') && hostIn(host.value)) || host.value;
    return { value: `http://${name}${port ? `:${port}` : ''}`, place: host.place };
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
  const about = { id: `${name} java`, label: `Java in ${label}`, place, takesSecret: true, routes: routesFor(text) };
  return [{ ...about, httpProxy, httpsProxy, noProxy, platformEntries: [], clients: ['java'] }];
}

export function wrongProperties(javaProperties: ReadonlyMap<string, Field>): Problem[] {
  const problems: Problem[] = [];
  const [list, secure] = ['http', 'https'].map((scheme) => javaProperties.get(`${scheme}.nonProxyHosts`));
  if (secure && !list) {
    const message = 'Java has no property https.nonProxyHosts.';
    const fix = 'Use http.nonProxyHosts, which serves both schemes.';
    problems.push({ id: 'no-such-property', severity: 'warning', message, fix, place: secure.place });
  }
  const patterns = list && !hasPlaceholder(list.value) ? list.value.split('|') : [];
  const wrong = patterns.find((pattern) => /[,;/\s]|^\.|.\*./.test(pattern) && !patterns.includes(`*${pattern}`));
  if (list && wrong !== undefined) {
    const meant = toNonProxyHosts(parseEntries(wrong)).slice(0, 16).join('|');
    const message = `In http.nonProxyHosts, ${quote(wrong)} matches nothing: Java separates with |, and supports neither CIDRs nor leading dots.`;
    const fix = meant ? `Write ${meant}.` : 'Use * only at the start or the end of a pattern.';
    problems.push({ id: 'invalid-pattern', severity: 'warning', message, fix, place: list.place });
  }
  for (const [name, { value, place }] of javaProperties) {
    if (!/^https?\.proxyHost$/.test(name) || hasPlaceholder(value) || !/\/|^[^[]*:/.test(value)) continue;
    const message = `${name} takes only a host, so Java cannot resolve this one.`;
    const fix = 'Leave the scheme out, and give the port in proxyPort.';
    problems.push({ id: 'url-as-host', data: { property: name }, severity: 'error', message, fix, place });
  }
  return problems;
}
