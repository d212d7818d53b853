import {
  type Cidr,
  cidrOf,
  contains,
  type Ip,
  ipOf,
  isLoopback,
  parseCidr,
  parseIp,
  parseRange,
} from '../../core/network/address';
import { asciiName, bracketed, splitHostPort } from '../../core/network/host';
import { memoize } from '../../core/values';
import {
  anyEntry,
  type ClientModel,
  commaSeparated,
  decidedBy,
  DIRECT,
  effectivePort,
  EVERYTHING,
  isInDomain,
} from './model';

const UPPER_WINS: ClientModel['variables'] = {
  http: ['HTTP_PROXY', 'http_proxy'],
  https: ['HTTPS_PROXY', 'https_proxy'],
  list: ['NO_PROXY', 'no_proxy'],
};

interface GoEntry {
  readonly text: string;
  readonly range?: Cidr;
  readonly suffix?: string;
  /** The name itself, when the entry has no leading dot. */
  readonly apex?: string;
  readonly port?: string;
}

/** To Go, `::ffff:10.0.0.1` is 10.0.0.1. */
function unmapped(ip: Ip): Ip {
  return ip.family === 6 && ip.value >> 32n === 0xffffn ? ipOf(4, ip.value & 0xffffffffn) : ip;
}

const parseGoEntry = memoize((text): GoEntry => {
  const cidr = parseCidr(text);
  if (cidr) return { text, range: cidr };
  const { host, port } = text.endsWith(']') ? { host: text, port: undefined } : splitHostPort(text);
  const ip = parseIp(host);
  if (ip) return { text, port, range: unmapped(ip) === ip ? parseRange(host) : cidrOf(unmapped(ip), 32) };
  const name = asciiName(host.startsWith('*.') ? host.slice(1) : host);
  if (name === '') return { text };
  return name.startsWith('.') ? { text, port, suffix: name } : { text, port, suffix: `.${name}`, apex: name };
});

/** golang.org/x/net/http/httpproxy: the kubelet, containerd, CRI-O and nearly every controller. */
export const go: ClientModel = {
  name: 'Go',
  variables: UPPER_WINS,
  compile(noProxy) {
    const texts = commaSeparated(noProxy);
    if (texts.includes('*')) return EVERYTHING;
    const entries = texts.map(parseGoEntry);
    const [ranges, names] = [entries.filter(({ range }) => range), entries.filter(({ suffix }) => suffix)];
    return (target) => {
      const { host } = target;
      const parsed = parseIp(host);
      const ip = parsed && unmapped(parsed);
      const match = (ip ? ranges : names).find(
        ({ range, suffix, apex, port }) =>
          (ip ? range && contains(range, ip) : suffix && (host === apex || host.endsWith(suffix))) &&
          (!port || port === String(effectivePort(target))),
      );
      return !match && isLoopback(ip?.text ?? host) ? DIRECT : decidedBy(match?.text);
    };
  },
};

/** Go before 1.11, which knew neither CIDRs nor ports. */
export const oldGo: ClientModel = {
  name: 'Go 1.10',
  variables: { ...UPPER_WINS, https: [...UPPER_WINS.https, ...UPPER_WINS.http] },
  compile(noProxy) {
    if (noProxy === '*') return EVERYTHING;
    const match = anyEntry(commaSeparated(noProxy), (entry, { host }) => {
      const colon = entry.lastIndexOf(':');
      const name = colon > entry.lastIndexOf(']') ? entry.slice(0, colon) : entry;
      if (name === '.') return host.endsWith('.');
      return name !== '' && isInDomain(bracketed(host), name.replace(/^\./, ''));
    });
    return (target) => (isLoopback(target.host) ? DIRECT : match(target));
  },
};
