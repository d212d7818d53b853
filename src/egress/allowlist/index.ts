/** What `allowlist` says, as data. */
import { ANNOTATIONS } from '../../core/documents';
import { authorityIn, isPlainHttp, parseRange, sortEntries } from '../../core/network';
import { capitalize, compareText, groupBy, unique } from '../../core/values';
import { outsideCalls, type Topology, urlFields } from '../../model';
import { commaSeparated } from '../../model/clients/model';
import type { Flow } from '../flows';
import { nameAll } from '../names';
import { type Behind, type SiteEgress, sourcesOf, UNKNOWN_PROXY } from '../sites';

export interface Allowed {
  readonly host: string;
  /** Null where no manifest tells it, as for a node port that is picked later. */
  readonly port: number | null;
  readonly required: boolean;
  readonly reasons: readonly string[];
  /** The proxy must pass its TLS through. */
  readonly mustNotBeResigned?: true;
  /** It is asked for by plain HTTP, and not through a tunnel. */
  readonly plainHttp?: true;
}

export interface AllowedByProxy {
  readonly url: string;
  readonly sources: readonly string[];
  readonly destinations: readonly Allowed[];
}

/** What the clusters and workloads on the same networks may ask of one proxy. */
export interface Grant extends AllowedByProxy {
  /** The input shows that they log in. */
  readonly hasLogin: boolean;
}

export interface DirectFlow extends Allowed {
  /** A CIDR, or `unknown`. */
  readonly from: string;
}

export interface Allowlist {
  readonly proxies: readonly AllowedByProxy[];
  readonly direct: readonly DirectFlow[];
  /** Where it cannot be complete. */
  readonly incomplete: readonly string[];
}

const STALE =
  'Registries change their hosts, so this list may be incomplete. probe walks real pulls, and finds what is missing.';

function isRequired({ route }: Flow): boolean {
  return route.severity !== 'info' || route.purpose === 'identity-provider' || route.purpose === 'infrastructure';
}

/** Names sort from their end, so that a domain's hosts stand together. */
function byNeedAndName(a: Allowed, b: Allowed): number {
  const key = ({ host }: Allowed): string => (parseRange(host) ? `~${host}` : host.split('.').reverse().join(' '));
  return Number(b.required) - Number(a.required) || compareText(key(a), key(b)) || (a.port ?? 0) - (b.port ?? 0);
}

export function allowedIn(flows: readonly Flow[]): Allowed[] {
  const rows = [...groupBy(flows, ({ host, port }) => `${host} ${port}`).values()].flatMap((same): Allowed[] => {
    const [first] = same;
    const needed = same.filter(isRequired);
    const byCall = groupBy(
      needed.length > 0 ? needed : same,
      ({ route }) => `${capitalize(route.from)} dial ${route.to}`,
    );
    const reasons = [...byCall]
      .map(([call, own]) => `${call}, in ${nameAll(own.map(({ owner }) => owner))}.`)
      .sort(compareText);
    const tunnel = same.some(({ isTunnel }) => isTunnel);
    const passing = tunnel ? ["It must not be re-signed, as its clients trust only the cluster's own CA."] : [];
    return first
      ? [
          {
            host: first.host,
            port: first.port ?? null,
            required: needed.length > 0,
            reasons: [...reasons, ...passing],
            ...(tunnel && { mustNotBeResigned: true }),
            ...(same.every(({ route }) => isPlainHttp(route.destination)) && { plainHttp: true }),
          },
        ]
      : [];
  });
  return rows.sort(byNeedAndName);
}

/** URLs that are kept in a Secret are kept there for their login. */
function logsIn({ settings }: Topology): boolean {
  return settings.some(
    (setting) =>
      (setting.hiddenUrls === true && setting.id !== '') || urlFields(setting).some(({ value }) => value.includes('@')),
  );
}

/** The same flows as in the allow-list, apart for each set of sources, so that none is given another's hosts. */
export function grantsOf({ proxies }: SiteEgress): Grant[] {
  return proxies.flatMap(({ url, flows }) =>
    [...groupBy(flows, ({ owner }) => sortEntries(sourcesOf(owner)).join())].map(([sources, own]) => ({
      url,
      sources: commaSeparated(sources),
      destinations: allowedIn(own),
      hasLogin: unique(own.map(({ owner }) => owner)).some(logsIn),
    })),
  );
}

/** The way to the proxy passes the firewall too. */
function flowsToProxy({ url, owners }: Behind): Flow[] {
  const { host: name, port } = authorityIn(url);
  const [route] = outsideCalls('nodes', 'the proxy', [name ?? ''], true);
  return url === UNKNOWN_PROXY || !name || !route
    ? []
    : owners.map((owner) => ({ owner, route, host: name, port, isTunnel: false }));
}

export function allowlistOf({ proxies, direct, gaps, unseen }: SiteEgress): Allowlist {
  const bySource = groupBy(
    [...proxies.flatMap(flowsToProxy), ...direct].flatMap((flow) =>
      (sourcesOf(flow.owner).length > 0 ? sourcesOf(flow.owner) : ['unknown']).map((from) => ({ from, flow })),
    ),
    ({ from }) => from,
  );
  const unplaced = proxies.flatMap(({ owners }) => owners.filter((owner) => sourcesOf(owner).length === 0));
  const isPortless = [...direct, ...proxies.flatMap(({ flows }) => flows)].some(({ port }) => port === undefined);
  return {
    proxies: proxies.map(({ url, owners, flows }) => ({
      url,
      sources: sortEntries(unique(owners.flatMap(sourcesOf))),
      destinations: allowedIn(flows),
    })),
    direct: sortEntries(bySource.keys()).flatMap((from) =>
      allowedIn((bySource.get(from) ?? []).map(({ flow }) => flow)).map((row) => ({ from, ...row })),
    ),
    incomplete: [
      ...(unplaced.length > 0
        ? [
            `The addresses of ${nameAll(unplaced)} are not known. Give network.machines, or the annotation ${ANNOTATIONS.machines}.`,
          ]
        : []),
      ...[...groupBy(unseen, ({ route }) => route.to)].map(
        ([to, own]) =>
          `No manifest shows the address of ${to}, in ${nameAll(own.map(({ owner }) => owner))}. check says how to give it.`,
      ),
      ...(isPortless
        ? ['Where a port is missing, no manifest tells it. A node port that is not fixed lies between 30000 and 32767.']
        : []),
      ...gaps.toSorted(compareText),
      STALE,
    ],
  };
}
