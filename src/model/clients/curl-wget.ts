import { contains, parseIp, parseRange } from '../../core/network';
import { anyEntry, type ClientModel, EVERYTHING, isInDomain, LOWER_WINS, matchesDomainEntry, PROXY } from './model';

// A CGI request could set the upper-case name, so curl never reads it.
const variables = { ...LOWER_WINS, http: ['http_proxy'] };

/** White space within an entry ends the list after its first word. */
function readable(noProxy: string): string[] {
  const entries: string[] = [];
  for (const piece of noProxy.split(',')) {
    const [first, second] = piece.split(/[ \t]+/).filter(Boolean);
    if (first) entries.push(first);
    if (second) break;
  }
  return entries;
}

function matches(entry: string, host: string): boolean {
  const ip = parseIp(host);
  if (ip) {
    const range = parseRange(entry.replace(/\/0+$/, ''));
    return range !== undefined && contains(range, ip);
  }
  const name = entry.replace(/\.$/, '').replace(/^\./, '');
  return name !== '' && isInDomain(host.replace(/\.$/, ''), name);
}

export const curl: ClientModel = {
  name: 'curl',
  variables,
  compile: (noProxy) =>
    noProxy === '*' ? EVERYTHING : anyEntry(readable(noProxy), (entry, { host }) => matches(entry, host)),
};

/** As in RHEL 8. CIDRs came with 7.86. */
export const oldCurl: ClientModel = {
  name: 'curl 7.61',
  variables,
  compile(noProxy) {
    if (noProxy === '*') return EVERYTHING;
    const entries = noProxy.split(/[, ]+/).filter(Boolean);
    return anyEntry(entries, (entry, { host }) => isInDomain(host, entry.replace(/^\./, '')));
  },
};

export const wget: ClientModel = {
  name: 'GNU Wget',
  variables: { http: ['http_proxy'], https: ['https_proxy'], list: ['no_proxy'] },
  // Empty entries count, so an extra comma matches every host with a final dot.
  compile: (noProxy) =>
    anyEntry(noProxy === '' ? [] : noProxy.split(/,\s*/), (entry, { host }) => matchesDomainEntry(host, entry)),
};

export const busyboxWget: ClientModel = {
  name: 'BusyBox wget',
  variables: { http: ['http_proxy'], https: ['http_proxy'], list: [] },
  compile: () => () => PROXY,
};
