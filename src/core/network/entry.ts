/** Entries of a noProxy list, from the way people type them to one canonical spelling. */
import { compareText, memoize, type Message, quote, unique } from '../values';
import { type Cidr, cidrOf, hasHostBits, parseCidr, parseIp, parseRange } from './address';
import { asciiName, hostIn, isName, isPort, joinHostPort, splitHostPort } from './host';
import { showUrl } from './proxy-url';

/** Splits at commas, semicolons, bars and white space, which covers lists pasted from any tool. */
export function splitEntries(list: string | readonly string[]): string[] {
  return (typeof list === 'string' ? list : list.join(',')).split(/[\s,;|]+/).filter(Boolean);
}

export function hostBitsSet(cidr: Cidr): Message {
  const { written, prefix, family } = cidr;
  const step = family === 4 ? 8 : 16;
  let meant = Math.ceil(prefix / step) * step;
  while (hasHostBits(cidrOf(written, meant))) meant += step;
  const message = `${written.text}/${prefix} has host bits set: it covers all of ${cidr.text}, which may hide a mistake.`;
  const fix = `Write ${cidr.text} if that range is meant, or a longer prefix such as ${cidrOf(written, meant).text}.`;
  return { id: 'host-bits', data: { range: `${written.text}/${prefix}` }, message, fix };
}

/** The CIDR that someone means by `10.1.*`, `10.1.*.*` or `10.1.`. */
export function cidrOfPattern(text: string): string | undefined {
  const octets = /^((?:\d{1,3}\.){1,3})(?:[*x](?:\.[*x])*)?$/.exec(text)?.[1]?.split('.').slice(0, -1);
  return octets && parseCidr(`${[...octets, '0', '0', '0'].slice(0, 4).join('.')}/${octets.length * 8}`)?.text;
}

function invalidEntry(text: string): Message {
  const entry = showUrl(text);
  const because = (id: string, cause: string, fix: string): Message => {
    return { id, data: { entry }, message: `${quote(entry)} ${cause}.`, fix };
  };
  const [cidr, writeHost] = [cidrOfPattern(text), `Write ${hostIn(text) ?? 'only the host'}.`];
  if (/["'“”„‘’]/.test(text))
    return because('quote', 'has a quote within the value, so it matches nothing', 'Remove the quotes.');
  if (text === '*') return because('star', 'would turn the proxy off for every host', 'Remove the proxy instead.');
  if (text.includes('://')) return because('url', 'is a URL, but entries are matched against hosts', writeHost);
  if (cidr) return because('pattern', 'is an address pattern, which only Java and browsers read', `Write ${cidr}.`);
  if (/^[\d.]+-[\d.]+$/.test(text))
    return because('address-range', 'is an address range, which few clients read', 'Write it as CIDRs.');
  if (/^[\d.]+\/|:.*:.*\//.test(text))
    return because('bad-cidr', 'is not a valid CIDR', 'Write a full address and a prefix length, such as 10.0.0.0/16.');
  if (text.includes('/')) return because('path', 'has a path, but entries are matched against hosts', writeHost);
  if (text.includes('*')) {
    const fix = 'Name the hosts, or their domain with a leading dot.';
    return because('wildcard', 'has a wildcard that noProxy cannot express', fix);
  }
  if (/^[\d.]+$|:.*:/.test(text))
    return because('bad-address', 'is not a valid address', 'Write the full address, without leading zeros or a zone.');
  if (text.includes(':')) return because('bad-port', 'has no valid port', 'Leave the port out.');
  if (text === '<local>')
    return because('windows-local', 'is understood only by Windows', 'Name each short host name instead.');
  const fix = 'Use letters, digits, hyphens and dots, unquoted.';
  return because('bad-name', 'is neither a host name, an address nor a CIDR', fix);
}

export const parseEntry = memoize((text): string | Message => {
  const cidr = parseCidr(text);
  if (cidr) return hasHostBits(cidr) ? hostBitsSet(cidr) : cidr.text;
  const { host, port } = splitHostPort(text);
  if (port !== undefined && !isPort(port)) return invalidEntry(text);
  const ip = parseIp(host);
  if (ip) return joinHostPort(ip.text, port);
  // A final dot stays: to most clients `a.com.` and `a.com` are different hosts.
  const [, lead, body = '', tail] = /^(\*?\.)?(.*?)(\.?)$/s.exec(host) ?? [];
  const name = asciiName(body);
  return isName(name) ? joinHostPort(`${lead ? '.' : ''}${name}${tail}`, port) : invalidEntry(text);
});

/** The canonical entries of a list, less those that are refused. */
export function parseEntries(list: string | readonly string[] = []): string[] {
  return unique(splitEntries(list).map(parseEntry)).filter((entry) => typeof entry === 'string');
}

const sortKey = memoize((entry): string => {
  const range = parseRange(entry);
  if (!range) return `0${entry}`;
  return `${range.family}${range.first.toString(16).padStart(32, '0')}${String(range.prefix).padStart(3, '0')}${entry}`;
});

/** The canonical order: names, then IPv4, then IPv6, each ascending. Changing it rolls users' nodes. */
export function sortEntries(entries: Iterable<string>): string[] {
  return [...entries]
    .map((entry) => ({ entry, key: sortKey(entry) }))
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ entry }) => entry);
}
