/** What `explain` says about a cluster or a workload, as data. */
import { CLIENT_IDS, type ClientId, CLIENTS } from '../../clients';
import type { RouteResult, Target } from '../../clients/model';
import { type ObjectRef, SEVERITIES } from '../../core/documents';
import { formatDestination, showUrl } from '../../core/network';
import { groupBy } from '../../core/values';
import { explainEntries, explainRoutes } from '../../engine/explain';
import {
  isActive,
  mergeRoutes,
  type NoProxyEntry,
  type ProxySetting,
  type Recognized,
  type Topology,
} from '../../model';

export interface RouteRow {
  readonly from: string;
  readonly to: string;
  readonly destination: string;
  /** The way that it must go, and the way that it does. */
  readonly must: string;
  readonly goes: string;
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
}

const UNNEEDED = 'Nothing needs this, as far as the manifests show.';

export function clientRows(noProxy: string, target: Target): ClientRow[] {
  return CLIENT_IDS.map((client) => {
    const { route, entry } = CLIENTS[client].compile(noProxy)(target);
    return { client, route, entry: entry && showUrl(entry) };
  });
}

function explainList(setting: ProxySetting, topology: Topology, target: Target | undefined): ListExplanation {
  const { label, noProxy, platformEntries, httpProxy, httpsProxy } = setting;
  const url = (httpsProxy ?? httpProxy)?.value;
  return {
    setting: label,
    proxy: url && showUrl(url),
    entries: explainEntries(noProxy.text, mergeRoutes([...setting.routes, ...topology.routes]), topology).map(
      ({ value, reasons }) => ({ value, reasons: reasons.length > 0 ? reasons : [UNNEEDED] }),
    ),
    routes: explainRoutes(setting).map(
      ({ route: { from, to, destination, way, otherwise, isPrecaution }, goes, entry, byPlatform }) => ({
        from,
        to,
        destination: formatDestination(destination),
        must: way,
        goes,
        entry,
        byPlatform,
        otherwise,
        precaution: isPrecaution,
      }),
    ),
    clients: target && clientRows([noProxy.text, ...platformEntries].filter(Boolean).join(','), target),
  };
}

export function explainTopology(topology: Recognized, target: Target | undefined): Explanation {
  const alike = groupBy(
    topology.settings.filter(isActive),
    ({ noProxy, clients }) => `${noProxy.text} ${clients.join()}`,
  );
  // Units with the same list dial different things.
  const settings = [...alike.values()].flatMap((group) =>
    group.slice(0, 1).map((setting) => ({ ...setting, routes: mergeRoutes(group.flatMap(({ routes }) => routes)) })),
  );
  const [first = { entries: [], routes: [] }, ...otherLists] = settings.map((setting) =>
    explainList(setting, topology, target),
  );
  // The gravest route is the kubelet's.
  const [toApi] = settings
    .flatMap(explainRoutes)
    .filter(({ route }) => route.purpose === 'api-server')
    .sort((a, b) => SEVERITIES.indexOf(a.route.severity) - SEVERITIES.indexOf(b.route.severity));
  const nodes = toApi?.goes ?? (settings.length > 0 ? 'unknown' : 'direct');
  const via = topology.apiForwarder?.way ?? (nodes === 'partly' ? 'unknown' : nodes);
  const host = topology.apiHost && showUrl(topology.apiHost.value);
  return {
    ...topology.ref,
    apiServer:
      topology.role === 'cluster'
        ? { ...(topology.apiHost && { host }), via, forwarded: topology.apiForwarder && true }
        : undefined,
    ...first,
    otherLists,
  };
}
