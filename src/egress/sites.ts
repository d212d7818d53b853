/** The flows of a whole input, by the proxy that they go through. */
import { isPlainHttp, originOf, proxyUrlFault, showUrl, withUserinfo } from '../core/network';
import { compareText, groupBy, hasPlaceholder, sameJson, unique } from '../core/values';
import {
  gapsIn,
  isActive,
  isProxied,
  type Egress,
  type ProxySetting,
  type Pull,
  type PlatformTopology,
  type Route,
  type Topology,
  withRole,
} from '../model';
import { type Flow, type Flows, flowsOf } from './flows';

export const UNKNOWN_PROXY = 'unknown';

/** All that is behind one proxy. */
export interface Behind {
  /** Without its login. */
  readonly url: string;
  readonly flows: readonly Flow[];
  readonly images: Flows['images'];
  readonly owners: readonly PlatformTopology[];
}

export interface SiteEgress {
  readonly proxies: readonly Behind[];
  readonly direct: readonly Flow[];
  readonly gaps: readonly string[];
  readonly unseen: readonly { readonly owner: PlatformTopology; readonly route: Route }[];
}

/** The proxy that a setting uses for plain HTTP, or for HTTPS. */
export function proxyOf(setting: ProxySetting, { inventory }: PlatformTopology, isPlain: boolean): string {
  const key = isPlain ? 'httpProxy' : 'httpsProxy';
  return canonicalProxy(setting[key]?.value ?? inventory.sourceOf(setting.place.object).wanted?.[key]);
}

/** That for HTTPS, and that for plain HTTP if the input names one. */
function proxiesOf(setting: ProxySetting, owner: PlatformTopology): string[] {
  return [proxyOf(setting, owner, false), ...[proxyOf(setting, owner, true)].filter((url) => url !== UNKNOWN_PROXY)];
}

/** One spelling for each proxy. */
export function canonicalProxy(url: string | undefined): string {
  const bare = url && withUserinfo(url, undefined);
  if (!bare || hasPlaceholder(bare) || proxyUrlFault(bare) || showUrl(url).endsWith('***')) return UNKNOWN_PROXY;
  return originOf(bare);
}

/** The addresses that its connections come from. A pod's are translated to its node's. */
export function sourcesOf({ networks }: Topology): string[] {
  return withRole(networks, 'machines').map(({ cidr }) => cidr.text);
}

function outsideOf(topology: PlatformTopology): Egress {
  const missing = `What ${topology.platform.formats[0]?.name} pulls and dials is not known.`;
  return topology.platform.egress?.(topology) ?? { gaps: topology.role === 'cluster' ? [missing] : [] };
}

/** One that was configured for a cluster has that one's networks. Any other may run on each. */
export function mayRunOn(workload: Topology, cluster: Topology): boolean {
  const own = sourcesOf(workload);
  return own.length === 0 || sameJson(own.sort(), sourcesOf(cluster).sort());
}

/** Without any cluster, a workload's nodes are taken to be behind its own proxy, or behind one that is not known. */
function behindAnyProxy(workload: PlatformTopology): PlatformTopology {
  if (isProxied(workload)) return workload;
  const place = { object: workload.object, path: [] };
  const noProxy = { label: '', text: '', place, incomplete: false, copies: [] };
  return {
    ...workload,
    routes: [],
    settings: [
      { id: '', label: '', place, hiddenUrls: true, noProxy, platformEntries: [], clients: ['go'], routes: [] },
    ],
  };
}

export function egressOf(topologies: readonly PlatformTopology[]): SiteEgress {
  const clusters = topologies.filter(({ role }) => role === 'cluster');
  const workloads = topologies
    .filter(({ role }) => role === 'workload')
    .map((topology) => ({ topology, outside: outsideOf(topology) }));
  const pullsOn = (cluster: Topology): Pull[] =>
    cluster.isTemplate || cluster.object.kind === 'InfraEnv'
      ? []
      : workloads.flatMap(({ topology, outside }) => (mayRunOn(topology, cluster) ? (outside.pulls ?? []) : []));
  const all = [
    ...clusters.map((owner) => ({ owner, ...flowsOf(owner, outsideOf(owner), pullsOn(owner)) })),
    ...workloads.flatMap(({ topology, outside }) => {
      const hasNodes = clusters.some((cluster) => mayRunOn(topology, cluster));
      const owner = hasNodes ? topology : behindAnyProxy(topology);
      // Without a proxy of its own, a pod dials nothing through one.
      const own = { ...outside, pulls: hasNodes ? [] : outside.pulls, calls: isProxied(topology) ? outside.calls : [] };
      return isProxied(owner) ? { owner, ...flowsOf(owner, own, []) } : [];
    }),
  ];
  const flows = all.flatMap((each) => each.flows);
  const byProxy = groupBy(
    flows,
    ({ through, owner, route }) => through && proxyOf(through, owner, isPlainHttp(route.destination)),
  );
  const images = groupBy(
    all.flatMap(({ owner, images: own }) => own.map((each) => ({ ...each, url: proxyOf(each.through, owner, false) }))),
    ({ url }) => url,
  );
  const users = groupBy(
    all.flatMap(({ owner }) =>
      owner.settings.filter(isActive).flatMap((setting) => proxiesOf(setting, owner).map((url) => ({ owner, url }))),
    ),
    ({ url }) => url,
  );
  const urls = unique([...users.keys(), ...byProxy.keys()]).filter((url) => url !== undefined);
  return {
    proxies: urls
      .sort((a, b) => Number(byProxy.has(b)) - Number(byProxy.has(a)) || compareText(a, b))
      .map((url) => ({
        url,
        flows: byProxy.get(url) ?? [],
        images: images.get(url) ?? [],
        owners: unique([...(users.get(url) ?? []), ...(byProxy.get(url) ?? [])].map(({ owner }) => owner)),
      })),
    direct: byProxy.get(undefined) ?? [],
    unseen: all.flatMap(({ owner, unseen }) => unseen.map((route) => ({ owner, route }))),
    gaps: unique([
      ...all.flatMap(({ gaps }) => gaps),
      ...all.flatMap(({ owner }) => gapsIn(owner).flatMap(({ missing, fix }) => (fix ? missing : []))),
    ]),
  };
}
