/** The JVM reads no proxy variable, only system properties. */
import { addressAt, type Cidr, parseCidr, parseIp, sizeOf } from '../../core/network/address';
import { bracketed, splitHostPort } from '../../core/network/host';
import { portOf, splitProxyUrl } from '../../core/network/proxy-url';
import { unique } from '../../core/values';
import { anyEntry, type ClientModel, DIRECT, PROXY } from './model';

const ALWAYS = ['localhost', '127.*', '[::1]', '0.0.0.0', '[::0]'];

function matches(pattern: string, host: string): boolean {
  const [, before, text = '', after] = /^(\*?)(.*?)(\*?)$/s.exec(pattern) ?? [];
  if (before) return after ? host.includes(text) : host.endsWith(text);
  return after ? host.startsWith(text) : host === text;
}

/** HttpURLConnection. The list is the value of `http.nonProxyHosts`, in which commas may stand for the bars. */
export const java: ClientModel = {
  name: 'Java',
  variables: { http: [], https: [], list: [] },
  compile(noProxy) {
    if (noProxy === '') return () => PROXY;
    const match = anyEntry(noProxy.split(/[,|]/).filter(Boolean), (entry, { host }) => matches(entry, bracketed(host)));
    return (target) => {
      const result = match(target);
      return result === PROXY && ALWAYS.some((pattern) => matches(pattern, bracketed(target.host))) ? DIRECT : result;
    };
  },
};

/** Java has no CIDRs, but a prefix of whole octets does the same for IPv4. */
function cidrPatterns(cidr: Cidr): string[] {
  if (cidr.family === 6) return [];
  if (cidr.prefix > 24) return Array.from({ length: Number(sizeOf(cidr)) }, (_, n) => addressAt(cidr, BigInt(n)).text);
  const octets = cidr.text.split('.').slice(0, Math.max(1, Math.ceil(cidr.prefix / 8)));
  const last = Number(octets.at(-1));
  return Array.from({ length: 2 ** (octets.length * 8 - cidr.prefix) }, (_, offset) =>
    [...octets.slice(0, -1), last + offset, '*'].join('.'),
  );
}

/** Canonical entries as patterns for `http.nonProxyHosts`. IPv6 ranges and ports cannot be said. */
export function toNonProxyHosts(entries: readonly string[]): string[] {
  return unique(
    entries.flatMap((entry) => {
      const cidr = parseCidr(entry);
      if (cidr) return cidrPatterns(cidr);
      const { host } = splitHostPort(entry);
      if (parseIp(host) || host === 'localhost') return bracketed(host);
      return host.startsWith('.') ? `*${host}` : [host, `*.${host}`];
    }),
  );
}

export const JAVA_VARIABLE = 'JAVA_TOOL_OPTIONS';

export function javaProxyProperties(http: string, https: string, entries: readonly string[]): Record<string, string> {
  const [plain, secure] = [splitProxyUrl(http), splitProxyUrl(https)];
  return {
    'http.proxyHost': bracketed(plain.host),
    'http.proxyPort': String(portOf(plain)),
    'https.proxyHost': bracketed(secure.host),
    'https.proxyPort': String(portOf(secure)),
    // This one serves both schemes.
    'http.nonProxyHosts': toNonProxyHosts(entries).join('|'),
  };
}

export function toJavaOptions(properties: Readonly<Record<string, string>>): string {
  return Object.entries(properties)
    .map(([name, value]) => `-D${name}=${value}`)
    .join(' ');
}
