import { bracketed, parseIp, splitHostPort } from '../../core/network';
import {
  anyEntry,
  type ClientModel,
  commaSeparated,
  decidedBy,
  effectivePort,
  EVERYTHING,
  inCidr,
  isInDomain,
  LOWER_WINS,
  type Target,
} from './model';

function matchesWithPort(host: string, port: number | undefined, entry: string): boolean {
  const name = entry.replace(/^\.+/, '');
  return isInDomain(host, name) || (port !== undefined && isInDomain(`${host}:${port}`, name));
}

export const urllib: ClientModel = {
  name: 'Python urllib',
  variables: LOWER_WINS,
  emptyHides: true,
  compile(noProxy) {
    if (noProxy === '*') return EVERYTHING;
    return anyEntry(commaSeparated(noProxy), (entry, { host, port }) => matchesWithPort(bracketed(host), port, entry));
  },
};

/** Its own pass, which keeps the entry's letter case, and then urllib's on the bare host. */
export const requests: ClientModel = {
  name: 'Python requests',
  variables: LOWER_WINS,
  compile(noProxy) {
    if (noProxy === '*') return EVERYTHING;
    const own = noProxy.replaceAll(' ', '').split(',').filter(Boolean);
    const fallback = anyEntry(commaSeparated(noProxy), (entry, { host }) =>
      // urllib takes the last group of a bare IPv6 address for a port.
      [host, host.replace(/:\d*$/, '')].some((name) => matchesWithPort(name, undefined, entry)),
    );
    return (target) => {
      const { host, port } = target;
      const entry = own.find((text) =>
        parseIp(host)?.family === 4
          ? text === host || (inCidr(host, text) && !/\/0+$/.test(text))
          : matchesWithPort(host, port, text),
      );
      return entry === undefined ? fallback(target) : decidedBy(entry);
    };
  },
};

/** httpx makes a URL pattern of each entry, and fails on one that is no URL. */
function toPattern(entry: string): Target | undefined {
  const [, scheme, rest = entry] = /^(.*?):\/\/(.*)$/s.exec(entry) ?? [];
  const authority = rest.split(/[/?#]/)[0] ?? '';
  if (/[\t\r\n]/.test(entry)) return undefined;
  // With something else than a scheme before the `://`, it is a relative URL, which matches nothing.
  if (scheme !== undefined && !/^[a-z][a-z0-9+.-]*$/i.test(scheme)) return { scheme, host: '' };
  if (scheme === undefined && parseIp(authority)?.family === 6)
    return authority === entry ? { scheme: 'all', host: entry } : undefined;
  const { host, port } = splitHostPort(authority.toLowerCase());
  if ((scheme === undefined && entry.startsWith('[')) || !/^\d*$/.test(port ?? '')) return undefined;
  if (host.includes(':') && !authority.startsWith('[')) return undefined;
  const exact = scheme !== undefined || parseIp(authority) !== undefined || entry.toLowerCase() === 'localhost';
  return { scheme: scheme?.toLowerCase() ?? 'all', host: exact ? host : `*${host}`, port: Number(port) || undefined };
}

function matchesPattern({ scheme, host, port }: Target, target: Target): boolean {
  const defaultPort = effectivePort({ ...target, port: undefined });
  if (scheme !== 'all' && scheme !== target.scheme) return false;
  // A default port is dropped from a URL, and so from a pattern that names its scheme.
  const wanted = scheme !== 'all' && port === defaultPort ? undefined : port;
  if (wanted !== undefined && (wanted === defaultPort || wanted !== target.port)) return false;
  if (host.startsWith('*.')) return target.host.length >= host.length && target.host.endsWith(host.slice(1));
  return host.startsWith('*') ? host === '*' || isInDomain(target.host, host.slice(1)) : host === target.host;
}

export const httpx: ClientModel = {
  name: 'Python httpx',
  variables: LOWER_WINS,
  emptyHides: true,
  compile(noProxy) {
    const entries = commaSeparated(noProxy);
    if (entries.includes('*')) return EVERYTHING;
    const patterns = entries.map(toPattern);
    const broken = entries[patterns.indexOf(undefined)];
    if (broken !== undefined) return () => ({ route: 'error', entry: broken });
    return (target) => decidedBy(entries[patterns.findIndex((pattern) => pattern && matchesPattern(pattern, target))]);
  },
};
