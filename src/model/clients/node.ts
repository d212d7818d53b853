import { bracketed, isLoopback, parseIp, splitHostPort } from '../../core/network';
import {
  anyEntry,
  type ClientModel,
  effectivePort,
  EVERYTHING,
  inCidr,
  isInDomain,
  LOWER_WINS,
  onPort,
  splitWords,
  type Target,
} from './model';

function compressed(host: string): string {
  return parseIp(host)?.text ?? host;
}

/** The built-in `fetch` of Node 24, with `NODE_USE_ENV_PROXY=1`. */
export const node: ClientModel = {
  name: 'Node fetch',
  variables: { ...LOWER_WINS, https: [...LOWER_WINS.https, ...LOWER_WINS.http] },
  emptyHides: true,
  compile(noProxy) {
    if (noProxy === '*') return EVERYTHING;
    return anyEntry(splitWords(noProxy), (entry, target) => {
      const name = onPort(entry, target)?.replace(/^\*?\./, '');
      return name !== undefined && isInDomain(bracketed(compressed(target.host)), name);
    });
  },
};

function suffixOrEqual(host: string, entry: string): boolean {
  return /^[*.]/.test(entry) ? host.endsWith(entry.replace(/^\*/, '')) : host === entry;
}

function byDot(entry: string, target: Target): boolean {
  const name = onPort(entry, target);
  return name !== undefined && suffixOrEqual(bracketed(compressed(target.host)), name);
}

/** Node 22.21 and later obey that variable too, with undici 6, where a dot alone tells a domain from a host. */
export const node22: ClientModel['compile'] = (noProxy) => anyEntry(splitWords(noProxy), byDot);

function ownPass(entry: string, target: Target): boolean {
  const normalised = (host: string): string => compressed(host.replace(/\.+$/, ''));
  const meansLoopback = (host: string): boolean => isLoopback(host) || host === '0.0.0.0' || host === '::';
  const host = normalised(target.host);
  if (entry.includes('/')) return inCidr(host, entry.replace(/^\[(.*)\]/, '$1'));
  const { host: typed, port } = splitHostPort(entry);
  if (port !== undefined && (!/^\d+$/.test(port) || (Number(port) && Number(port) !== effectivePort(target))))
    return false;
  const name = normalised(typed);
  return name !== '' && (suffixOrEqual(host, name) || (meansLoopback(host) && meansLoopback(name)));
}

/** The pass of the proxy-from-env package, and then its own. */
export const axios: ClientModel = {
  name: 'axios',
  variables: LOWER_WINS,
  compile: (noProxy) =>
    anyEntry(splitWords(noProxy), (entry, target) => byDot(entry, target) || ownPass(entry, target)),
};
