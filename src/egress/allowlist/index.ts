/** What `allowlist` says, as data. */
import { ANNOTATIONS } from '../../core/documents';
import { authorityIn, isPlainHttp, parseRange, sortEntries } from '../../core/network';
import { capitalize, compareText, groupBy, unique } from '../../core/values';
import { missingInputsOf, outsideCalls, type ProxySetting, urlFields } from '../../model';
import { commaSeparated } from '../../model/clients/model';
import { type Flow, hasOwnCa } from '../flows';
import { nameAll, type ProxyTraffic, type SiteEgress, sourcesOf, UNKNOWN_PROXY } from '../sites';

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

/** The hosts that the same networks may ask of one proxy. */
export interface Grant extends AllowedByProxy {
  /** The input shows that they log in. */
  readonly hasLogin: boolean;
}

export interface Allowlist {
  readonly proxies: readonly AllowedByProxy[];
  /** `from` is a CIDR, or `unknown`. */
  readonly direct: readonly (Allowed & { readonly from: string })[];
  /** Where it cannot be complete. */
  readonly incomplete: readonly string[];
}

const NO_RESIGNING = "The proxy must not re-sign it, because its clients trust only the cluster's own CA.";
const ALWAYS_REQUIRED = ['identity-provider', 'infrastructure'];

/** Names sort from their end, so that a domain's hosts stand together. */
function byNeedAndName(a: Allowed, b: Allowed): number {
  const key = ({ host }: Allowed): string => (parseRange(host) ? `~${host}` : host.split('.').reverse().join(' '));
  return Number(b.required) - Number(a.required) || compareText(key(a), key(b)) || (a.port ?? 0) - (b.port ?? 0);
}

/** One row for each host and port. */
export function allowedIn(all: readonly Flow[]): Allowed[] {
  const rows = [...groupBy(all, ({ host, port }) => `${host} ${port}`).values()].map((flows): Allowed => {
    const needed = flows.filter(({ route }) => route.severity !== 'info' || ALWAYS_REQUIRED.includes(route.purpose));
    const byCall = groupBy(needed.length > 0 ? needed : flows, ({ route }) => `${route.from} connect to ${route.to}`);
    const reasons = [...byCall].map(([call, own]) => `${capitalize(call)}, in ${nameAll(own)}.`);
    const isTunnel = flows.some(({ through, route }) => through && hasOwnCa(route));
    return {
      host: flows[0].host,
      port: flows[0].port ?? null,
      required: needed.length > 0,
      reasons: [...reasons.sort(compareText), ...(isTunnel ? [NO_RESIGNING] : [])],
      ...(isTunnel && { mustNotBeResigned: true }),
      ...(flows.every(({ route }) => isPlainHttp(route.destination)) && { plainHttp: true }),
    };
  });
  return rows.sort(byNeedAndName);
}

/** URLs that are kept in a Secret are kept there for their login. */
function hasLogin(setting: ProxySetting): boolean {
  return (setting.hiddenUrls && setting.id !== '') || urlFields(setting).some(({ value }) => value.includes('@'));
}

/** Each host is granted to just the networks that need it. What a whole fleet needs is thus one grant, and one rule for Squid to try. */
export function grantsOf({ proxies }: SiteEgress): Grant[] {
  return proxies.flatMap(({ url, flows }) => {
    const byNetworks = [...groupBy(flows, ({ owner }) => sortEntries(sourcesOf(owner)).join())];
    const asked = byNetworks.flatMap(([networks, own]) => {
      const logsIn = unique(own.flatMap(({ owner }) => owner.settings)).some(hasLogin);
      return own.map((flow) => ({ flow, networks, kind: `${logsIn} ${networks === ''}`, logsIn }));
    });
    const byHost = groupBy(asked, ({ flow, kind }) => `${kind} ${flow.host} ${flow.port}`).values();
    const byCallers = groupBy(byHost, (own) => `${own[0].kind} ${unique(own.map(({ networks }) => networks)).join()}`);
    return [...byCallers.values()].map((hosts) => ({
      url,
      sources: sortEntries(unique(hosts[0].flatMap(({ networks }) => commaSeparated(networks)))),
      destinations: allowedIn(hosts.flat().map(({ flow }) => flow)),
      hasLogin: hosts[0][0].logsIn,
    }));
  });
}

/** The way to the proxy passes the firewall too, unless the proxy is a Service of the cluster. */
function flowsToProxy({ url, owners }: ProxyTraffic): Flow[] {
  const { host, port } = authorityIn(url);
  if (url === UNKNOWN_PROXY || !host || /\.svc($|\.)/.test(host)) return [];
  return owners.flatMap((owner) => {
    const routes = outsideCalls(owner.role === 'workload' ? 'pods' : 'nodes', 'the proxy', [host], true);
    return routes.map((route) => ({ owner, route, host, port }));
  });
}

function caveatsOf({ proxies, byOwner }: SiteEgress): string[] {
  const sourceless = proxies.flatMap(({ owners }) => owners.flatMap((owner) => (sourcesOf(owner)[0] ? [] : { owner })));
  const unknown = byOwner.flatMap(({ owner, unknownRoutes }) => unknownRoutes.map(({ to }) => ({ owner, to })));
  const missing = byOwner.flatMap(({ owner }) => missingInputsOf(owner)).filter(({ fix }) => fix);
  return [
    sourceless.length > 0 &&
      `The source addresses of ${nameAll(sourceless)} are not known. Set network.machines, or the annotation ${ANNOTATIONS.machines}.`,
    ...[...groupBy(unknown, ({ to }) => to)].map(
      ([to, own]) => `No manifest shows the address of ${to}, in ${nameAll(own)}. Run check to see where to set it.`,
    ),
    byOwner.some(({ flows }) => flows.some(({ port }) => port === undefined)) &&
      'Some ports are in no manifest. A node port that Kubernetes assigns is between 30000 and 32767.',
    ...unique([...byOwner.flatMap(({ caveats }) => caveats), ...missing.map((each) => each.missing)]).sort(compareText),
    'Registries change their hosts, so this list may be incomplete. Run probe to try real pulls and find the rest.',
  ].filter((each) => each !== false);
}

export function allowlistOf(egress: SiteEgress): Allowlist {
  const direct = [...egress.proxies.flatMap(flowsToProxy), ...egress.direct].flatMap((flow) => {
    const sources = sourcesOf(flow.owner);
    return (sources.length > 0 ? sources : ['unknown']).map((from) => ({ ...flow, from }));
  });
  const bySource = groupBy(direct, ({ from }) => from);
  const rowsFrom = (from: string): Allowed[] => allowedIn(bySource.get(from) ?? []);
  return {
    proxies: egress.proxies.map(({ url, owners, flows }) => ({
      url,
      sources: sortEntries(unique(owners.flatMap(sourcesOf))),
      destinations: allowedIn(flows),
    })),
    direct: sortEntries(bySource.keys()).flatMap((from) => rowsFrom(from).map((row) => ({ from, ...row }))),
    incomplete: caveatsOf(egress),
  };
}
