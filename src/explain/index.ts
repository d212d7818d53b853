/** What `explain` says about a cluster or a workload, as data. */
import { explainEntries } from '../audit/entry-reasons';
import { type ObjectRef, SEVERITIES } from '../core/documents';
import { formatDestination, showUrl } from '../core/network';
import { groupBy, unique, uniqueBy } from '../core/values';
import { CLIENT_IDS, type ClientId, CLIENTS } from '../model/clients';
import type { RouteResult, Target } from '../model/clients/model';
import { evaluateAll, gapsIn, gravestFirst, isByPlatform, type Outcome } from '../model/evaluate';
import type { NoProxyEntry } from '../model/no-proxy-list';
import type { PlatformTopology } from '../model/platform';
import { mergeRoutes, routeId } from '../model/route';
import { isActive, type ProxySetting } from '../model/setting';
import type { Topology } from '../model/topology';

export interface RouteRow {
  readonly from: string;
  readonly to: string;
  readonly purpose: string;
  readonly destination: string;
  /** If the manifests tell. For a host it is in `destination` too. */
  readonly port?: number;
  /** The way that it must go, and the way that it does. */
  readonly must: string;
  readonly goes: string;
  /** Only the site knows which way is right, and `must` repeats `goes`. */
  readonly eitherWay?: boolean;
  readonly verdict: Outcome['verdict'];
  /** For an unknown verdict, what would tell. */
  readonly missing?: string;
  /** Where the clients of one list part ways, the one that this row is about. */
  readonly client?: ClientId;
  readonly entry?: string;
  readonly byPlatform: boolean;
  readonly otherwise: string;
  /** Nothing is known to dial it, and `otherwise` says why. */
  readonly precaution?: boolean;
}

export interface ClientRow extends RouteResult {
  readonly client: ClientId;
}

export interface ListExplanation {
  /** Absent without a proxy. */
  readonly setting?: string;
  readonly proxy?: string;
  readonly entries: readonly NoProxyEntry[];
  readonly routes: readonly RouteRow[];
  /** With `--url`. */
  readonly clients?: readonly ClientRow[];
}

export interface Explanation extends ObjectRef, ListExplanation {
  readonly apiServer?: { readonly host?: string; readonly via: string; readonly forwarded?: boolean };
  /** The lists that differ from the first, such as one pool's or one container's. */
  readonly otherLists: readonly ListExplanation[];
  /** What the input does not show. */
  readonly missing?: readonly string[];
}

const SITES_OWN = "The site's own: no route in the manifests explains it.";

export function clientRows(noProxy: string, target: Target): ClientRow[] {
  return CLIENT_IDS.map((client) => {
    const { route, entry } = CLIENTS[client].compile(noProxy)(target);
    return { client, route, entry: entry && showUrl(entry) };
  });
}

function rowOf(outcome: Outcome, namesClient: boolean): RouteRow {
  const { route, client, goes, verdict, missing, entry } = outcome;
  const { from, to, purpose, destination, way, otherwise, isPrecaution: precaution } = route;
  const where = {
    destination: formatDestination(destination),
    port: 'port' in destination ? destination.port : undefined,
  };
  const must = way === 'either' ? { must: goes === 'direct' ? goes : 'proxy', eitherWay: true } : { must: way };
  const why = { entry, byPlatform: isByPlatform(outcome), otherwise, precaution };
  return { from, to, purpose, ...where, ...must, goes, verdict, missing, ...(namesClient && { client }), ...why };
}

/** Each route once, or once for each way that it goes. */
function routeRows(outcomes: readonly Outcome[]): RouteRow[] {
  const byRoute = groupBy(outcomes, ({ route }) => routeId(route));
  return mergeRoutes(outcomes.map(({ route }) => route)).flatMap((shown) =>
    uniqueBy(gravestFirst(byRoute.get(routeId(shown)) ?? []), ({ goes }) => goes).map((outcome, _, ways) =>
      rowOf(outcome, ways.length > 1),
    ),
  );
}

function proxyOf({ httpProxy, httpsProxy }: ProxySetting, target: Target | undefined): string | undefined {
  const url = target?.scheme === 'http' ? (httpProxy ?? httpsProxy) : (httpsProxy ?? httpProxy);
  return url && showUrl(url.value);
}

/** The settings have one list, and may dial different things. */
function explainList(
  settings: readonly ProxySetting[],
  outcomes: readonly Outcome[],
  topology: Topology,
  target: Target | undefined,
): ListExplanation {
  const [first] = settings;
  if (!first) return { entries: [], routes: [] };
  const { label, noProxy, platformEntries } = first;
  const routes = mergeRoutes([...settings.flatMap((setting) => setting.routes), ...topology.routes]);
  const entries = explainEntries(noProxy.text, routes, topology);
  return {
    setting: label,
    proxy: proxyOf(first, target),
    entries: entries.map(({ value, reasons }) => ({ value, reasons: reasons.length > 0 ? reasons : [SITES_OWN] })),
    routes: routeRows(outcomes.filter(({ setting }) => settings.includes(setting))),
    clients: target && clientRows([noProxy.text, ...platformEntries].filter(Boolean).join(','), target),
  };
}

export function explainTopology(topology: PlatformTopology, target: Target | undefined): Explanation {
  const settings = topology.settings.filter(isActive);
  const [first = [], ...others] = groupBy(
    settings,
    (each) => `${each.noProxy.text} ${each.clients.join()} ${proxyOf(each, target)}`,
  ).values();

  const outcomes = evaluateAll(topology);
  const calls = outcomes.filter(({ route }) => route.purpose === 'api-server');
  const missing = unique(gapsIn(topology).map((gap) => gap.missing));
  // The gravest calls are the kubelets', and of those one that goes wrong tells most.
  const gravest = SEVERITIES.find((severity) => calls.some(({ route }) => route.severity === severity));
  const [toApi] = gravestFirst(calls.filter(({ route }) => route.severity === gravest));
  const nodes = toApi?.goes ?? (settings.length + missing.length > 0 ? 'unknown' : 'direct');
  const via = topology.apiForwarder?.way ?? (nodes === 'partly' ? 'unknown' : nodes);
  const host = topology.apiHost && showUrl(topology.apiHost.value);
  return {
    ...topology.ref,
    apiServer:
      topology.role === 'cluster'
        ? { ...(topology.apiHost && { host }), via, forwarded: topology.apiForwarder && true }
        : undefined,
    ...explainList(first, outcomes, topology, target),
    otherLists: others.map((group) => explainList(group, outcomes, topology, target)),
    missing: missing.length > 0 ? missing : undefined,
  };
}
