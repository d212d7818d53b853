/** The rules on the entries of a noProxy list. */
import type { Problem } from '../../core/documents';
import {
  type Cidr,
  hasHostBits,
  ipOf,
  isLoopback,
  isPrivate,
  parseCidr,
  parseIp,
  parseRange,
} from '../../core/network/address';
import { cidrOfPattern, hostBitsSet, parseEntry, splitEntries } from '../../core/network/entry';
import { splitHostPort } from '../../core/network/host';
import { showUrl } from '../../core/network/proxy-url';
import { memoize, type Message, quote } from '../../core/values';
import { type ClientId, CLIENTS, routeFor } from '../clients';
import { crashesOn, isMisledBy, readsCidrs, readsList, readsPorts, readsWildcards } from '../clients/spelling';
import { meantBy, replacePiece } from '../no-proxy-list';
import { asWarnings, eachSetting, type Rule } from '../platform';
import { isActive, isRejected, piecesOf, piecesWhere, placeOfPiece, type ProxySetting } from '../setting';
import { isProxied } from '../topology';

const validateEntry = memoize((entry): Message | undefined => {
  // Nutanix repeats each CIDR as a range, for the few clients that read those.
  if (entry === '' || entry === '*' || parseRange(entry) || /^[\da-f.:]+-[\da-f]*[.:][\da-f.:]+$/.test(entry))
    return undefined;
  const parts = splitEntries(entry);
  if (parts.length > 1 || /[;|]/.test(entry)) {
    const message = `${quote(showUrl(entry))} is read as one entry and matches nothing, because only commas separate entries.`;
    const fix = `Write ${showUrl(parts.join(','))}.`;
    return { id: 'wrong-separator', data: { entry: showUrl(entry) }, message, fix };
  }
  const parsed = parseEntry(entry);
  return typeof parsed === 'string' ? undefined : parsed;
});

/** A list that is shared with Java may have `10.1.*` as well as a CIDR for the other clients. */
function isCoveredPattern(entry: string, list: string): boolean {
  const cidr = parseCidr(cidrOfPattern(entry) ?? '');
  const ends = cidr ? [cidr.first, cidr.last].map((value) => ipOf(cidr.family, value).text) : [];
  return ends.length > 0 && ends.every((host) => CLIENTS.go.compile(list)({ scheme: 'http', host }).route === 'direct');
}

export const invalidEntry: Rule = {
  id: 'invalid-entry',
  summary: 'An entry matches nothing: a URL, an address pattern, or several entries with no comma between them.',
  remedy: 'Write hosts, domains, addresses and CIDRs, separated by commas.',
  checksPatches: true,
  check: eachSetting((setting, _, { generating }) => {
    const { noProxy, clients, isFragment } = setting;
    if (clients.includes('java') || !(isActive(setting) || isFragment)) return [];
    return piecesWhere(noProxy, validateEntry).flatMap((entry) => {
      const [invalid, place] = [validateEntry(entry), placeOfPiece(noProxy, entry)];
      if (!invalid || isRejected(setting, place)) return [];
      const severity = !generating && isCoveredPattern(entry, noProxy.text) ? 'info' : 'warning';
      return { ...invalid, severity, place, edits: replacePiece(noProxy, entry, meantBy(entry)) };
    });
  }),
};

function withHostBits(entry: string): Cidr | undefined {
  const cidr = parseCidr(entry);
  return cidr && hasHostBits(cidr) ? cidr : undefined;
}

/** Such an entry holds whatever was meant, and exempts no public address. */
function isInternal({ family, first, last, prefix }: Cidr): boolean {
  const ends = [first, last].map((value) => ipOf(family, value));
  return prefix >= 7 && (ends.every(isPrivate) || ends.every(({ text }) => isLoopback(text)));
}

export const hostBits: Rule = {
  id: 'host-bits',
  summary: 'A CIDR has host bits set. Clients mask them, so 172.30.0.0/8 exempts all of 172.0.0.0/8.',
  remedy: 'Write the range that is meant.',
  checksPatches: true,
  check(topology, { generating }) {
    if (!generating && !isProxied(topology)) return [];
    const listed = topology.settings.flatMap(({ noProxy }) =>
      piecesWhere(noProxy, withHostBits).flatMap((entry) => {
        const cidr = withHostBits(entry);
        if (!cidr) return [];
        const severity = isInternal(cidr) && !generating ? 'info' : 'warning';
        return { ...hostBitsSet(cidr), severity, place: placeOfPiece(noProxy, entry) } as const;
      }),
    );
    const networks = topology.networks.filter(({ cidr }) => hasHostBits(cidr));
    return [
      ...listed,
      ...networks.map(({ cidr, place }): Problem => ({ ...hostBitsSet(cidr), severity: 'warning', place })),
    ];
  },
};

/** Most of these name only the first entry of their kind, which is then no part of their data. */
function unreadableEntries({ noProxy }: ProxySetting, client: ClientId): Problem[] {
  const { name } = CLIENTS[client];
  const common = { data: { client }, severity: 'warning', place: noProxy.place } as const;
  if (!readsList(client)) {
    const message = `${name} never reads no_proxy, and sends every request to the proxy.`;
    const fix = 'Use curl or GNU Wget, or pass -Y off for hosts that must bypass the proxy.';
    return [{ ...common, id: 'ignored-list', message, fix }];
  }
  const entries = piecesOf(noProxy).map((piece) => piece.trim());
  const problems: Problem[] = [];
  const report = (id: string, entry: string | undefined, says: string, fix: string, more?: Partial<Problem>): void => {
    if (entry === undefined) return;
    const message = `${name} ${says.replace('%', () => quote(showUrl(entry)))}`;
    problems.push({ ...common, id, message, fix, place: placeOfPiece(noProxy, entry), ...more });
  };
  const crashing = entries.find((entry) => crashesOn(client, entry));
  const instead = 'Remove it, and list names or bare addresses instead.';
  report('crash', crashing, 'fails on every request while NO_PROXY contains %.', instead, { severity: 'error' });
  const cidr = entries.find((entry) => parseCidr(entry)?.family === 4 && !readsCidrs(client));
  // Whoever lists an address beside the CIDRs has thought of this.
  const severity = entries.some((entry) => parseIp(entry) && !isLoopback(entry)) ? 'info' : 'warning';
  const byAddress = "List the addresses that matter, above all the API server's Service.";
  report('ignored-cidr', cidr, 'cannot match CIDRs, so the addresses of % go to the proxy.', byAddress, { severity });
  const withPort = entries.find((entry) => /^\d+$/.test(splitHostPort(entry).port ?? '') && !readsPorts(client));
  const withoutPort = `Write ${splitHostPort(withPort ?? '').host}.`;
  report('ignored-port', withPort, 'cannot match an entry with a port, such as %.', withoutPort);
  const ipv6 = entries.find((entry) => isMisledBy(client, entry));
  const misread = 'matches the last group of % against the end of IPv4 addresses, which then bypass the proxy.';
  report('misread-ipv6', ipv6, misread, 'Remove it, and connect to that host by name.');
  if (entries.includes('*') && routeFor({ noProxy: noProxy.text, url: 'http://a.test', client }).route === 'proxy')
    report('ignored-asterisk', '*', 'does not treat % as "every host" here.', 'Unset the proxy variables instead.');
  const listed = new Set(entries);
  const isLoneWildcard = (entry: string): boolean => entry.startsWith('*.') && !listed.has(entry.slice(1));
  for (const entry of readsWildcards(client) ? [] : piecesWhere(noProxy, isLoneWildcard)) {
    const suffix = entry.slice(1);
    const more = { data: { client, entry: showUrl(entry) }, edits: replacePiece(noProxy, entry, [suffix]) };
    report('ignored-wildcard', entry, 'cannot match a wildcard, so % exempts nothing.', `Write ${suffix}.`, more);
  }
  return problems;
}

export const clientDialect: Rule = {
  id: 'client-dialect',
  summary:
    "A client cannot read an entry, or fails on it. A container's client is detected from its command, its image or an annotation.",
  remedy: 'Use the portable forms: .domain, single addresses as well as their CIDRs, no ports and no IPv6 CIDRs.',
  check: eachSetting((setting) => {
    // Go reads every form, and Java has a list of its own.
    const own = setting.clients.filter((client) => client !== 'go' && client !== 'java');
    // Much Python code reaches the network through httpx, whatever its command shows.
    const isAnyPython = own.includes('python-requests') && own.includes('python-urllib');
    const crashes = isAnyPython ? unreadableEntries(setting, 'python-httpx').filter(({ id }) => id === 'crash') : [];
    return [...own.flatMap((client) => unreadableEntries(setting, client)), ...asWarnings(crashes)];
  }),
};
