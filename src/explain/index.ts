/** What `explain` says about a cluster or a workload, as data. */
import { explainEntries } from '../audit/entry-reasons';
import { type ObjectRef, SEVERITIES } from '../core/documents';
import { formatDestination, showUrl } from '../core/network';
import { groupBy, unique, uniqueBy } from '../core/values';
import { CLIENT_IDS, type ClientId, CLIENTS } from '../model/clients';
import type { RouteResult, Target } from '../model/clients/model';
import { evaluateAll, gravestFirst, isByPlatform, missingInputsOf, type Outcome } from '../model/evaluate';
import type { NoProxyEntry } from '../model/no-proxy-list';
import type { PlatformTopology } from '../model/platform';
import { mergeRoutes, type Route, routeId } from '../model/route';
import { isActive, type ProxySetting } from '../model/setting';

type Way = Pick<Outcome, 'goes' | 'verdict' | 'missing' | 'entry'>;

export interface RouteRow extends Pick<Route, 'from' | 'to' | 'purpose' | 'otherwise'>, Way {
  /** Without its port. */
  readonly destination: string;
  /** If the manifests tell. */
  readonly port?: number;
  readonly must: Route['way'];
  /** Where the clients of one list part ways, the one that this row is about. */
  readonly client?: ClientId;
  readonly byPlatform: boolean;
  /** Nothing is known to dial it, and `otherwise` says why. */
  readonly precaution?: boolean;
}

export type ClientRow = RouteResult & { readonly client: ClientId };

export interface ListExplanation {
  readonly setting: string;
  readonly proxy?: string;
  readonly entries: readonly NoProxyEntry[];
  readonly routes: readonly RouteRow[];
  /** With `--url`. */
  readonly clients?: readonly ClientRow[];
}

export interface Explanation extends ObjectRef {
  readonly apiServer?: { readonly host?: string; readonly via: string; readonly forwarded?: boolean };
  /** None without a proxy, and several where a pool or a container has its own. */
  readonly lists: readonly ListExplanation[];
  /** What the input does not show. */
  readonly missing?: readonly string[];
}

const SITES_OWN = 'Your own entry. Nothing in the manifests shows what needs it.';

export function clientRows(noProxy: string, target: Target): ClientRow[] {
  return CLIENT_IDS.map((client) => {
    const { route, entry } = CLIENTS[client].compile(noProxy)(target);
    return { client, route, entry: entry && showUrl(entry) };
  });
}

/** Each route once, or once for each way that it goes. */
function routeRows(outcomes: readonly Outcome[]): RouteRow[] {
  const byRoute = groupBy(outcomes, ({ route }) => routeId(route));
  return mergeRoutes(outcomes.map(({ route }) => route)).flatMap((shown) =>
    uniqueBy(gravestFirst(byRoute.get(routeId(shown)) ?? []), ({ goes }) => goes).map((outcome, _, ways) => {
      const { route, client, goes, verdict, missing, entry } = outcome;
      const { from, to, purpose, destination: at, way: must, otherwise, isPrecaution: precaution } = route;
      const destination = at.kind === 'host' ? at.host : formatDestination(at);
      const call = { from, to, purpose, destination, port: 'port' in at ? at.port : undefined };
      const why = { entry, byPlatform: isByPlatform(outcome), otherwise, precaution };
      return { ...call, must, goes, verdict, missing, ...(ways.length > 1 && { client }), ...why };
    }),
  );
}

function proxyOf({ httpProxy, httpsProxy }: ProxySetting, target: Target | undefined): string | undefined {
  const url = target?.scheme === 'http' ? (httpProxy ?? httpsProxy) : (httpsProxy ?? httpProxy);
  return url && showUrl(url.value);
}

/** Settings that have one list and one proxy are shown together, though they may dial different things. */
function listsOf(topology: PlatformTopology, outcomes: readonly Outcome[], target?: Target): ListExplanation[] {
  const active = topology.settings.filter(isActive);
  const groups = groupBy(active, (each) => `${each.noProxy.text} ${each.clients.join()} ${proxyOf(each, target)}`);
  return [...groups.values()].map((settings) => {
    const [first] = settings;
    const routes = mergeRoutes([...settings.flatMap((setting) => setting.routes), ...topology.routes]);
    const entries = explainEntries(first.noProxy.text, routes, topology);
    return {
      setting: first.label,
      proxy: proxyOf(first, target),
      entries: entries.map(({ value, reasons }) => ({ value, reasons: reasons.length > 0 ? reasons : [SITES_OWN] })),
      routes: routeRows(outcomes.filter(({ setting }) => settings.includes(setting))),
      clients: target && clientRows([first.noProxy.text, ...first.platformEntries].filter(Boolean).join(','), target),
    };
  });
}

export function explainTopology(topology: PlatformTopology, target?: Target): Explanation {
  const { ref, role, apiHost, apiForwarder } = topology;
  const outcomes = evaluateAll(topology);
  const lists = listsOf(topology, outcomes, target);
  const calls = outcomes.filter(({ route }) => route.purpose === 'api-server');
  const missing = unique(missingInputsOf(topology).map((each) => each.missing));
  // The gravest calls are the kubelets', and of those one that goes wrong tells most.
  const gravest = SEVERITIES.find((severity) => calls.some(({ route }) => route.severity === severity));
  const [toApi] = gravestFirst(calls.filter(({ route }) => route.severity === gravest));
  const nodes = toApi?.goes ?? (lists.length + missing.length > 0 ? 'unknown' : 'direct');
  const via = apiForwarder?.way ?? (nodes === 'partly' ? 'unknown' : nodes);
  const apiServer = { host: apiHost && showUrl(apiHost.value), via, forwarded: apiForwarder && true };
  return { ...ref, ...(role === 'cluster' && { apiServer }), lists, ...(missing.length > 0 && { missing }) };
}
