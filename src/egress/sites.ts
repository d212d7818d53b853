/** The flows of a whole input, by the proxy that they go through. */
import { readTopologies } from '../audit/read';
import { formatRef } from '../core/documents';
import { isPlainHttp, originOf, showUrl, validateProxyUrl, withUserinfo } from '../core/network';
import { compareText, count, groupBy, hasPlaceholder, InputError, sameJson, series, unique } from '../core/values';
import { countObjects, type InputOptions } from '../files/input';
import { loadObjects, narrowed } from '../fleet/load';
import type { Egress, PlatformTopology, ReadOptions } from '../model/platform';
import { isActive, type ProxySetting } from '../model/setting';
import { isProxied, type Topology, withRole } from '../model/topology';
import { type Flow, type Flows, flowsOf } from './flows';

/** The flags that choose and read an input. */
export type SiteOptions = ReadOptions & InputOptions & { readonly cluster?: string };

export const UNKNOWN_PROXY = 'unknown';
const MAX_NAMED = 3;

/** All that is behind one proxy. */
export interface ProxyTraffic {
  /** Without its login. */
  readonly url: string;
  readonly flows: readonly Flow[];
  readonly images: Flows['images'];
  readonly owners: readonly PlatformTopology[];
}

export interface SiteEgress {
  readonly proxies: readonly ProxyTraffic[];
  readonly direct: readonly Flow[];
  /** The same flows, by the cluster or workload that makes them. */
  readonly byOwner: readonly Flows[];
}

/** The owners of some flows: a few by their names, and the rest by their number. */
export function nameAll(owned: readonly Pick<Flow, 'owner'>[]): string {
  const names = unique(owned.map(({ owner }) => formatRef(owner.ref))).sort(compareText);
  const more = names.length - MAX_NAMED;
  return series(more > 1 ? [...names.slice(0, MAX_NAMED), `${more} more`] : names);
}

/** The proxy that a setting uses for plain HTTP, or for HTTPS. */
export function proxyOf(setting: ProxySetting, { inventory }: PlatformTopology, isPlain: boolean): string {
  const key = isPlain ? 'httpProxy' : 'httpsProxy';
  return canonicalProxy(setting[key]?.value ?? inventory.sourceOf(setting.place.object).wanted?.[key]);
}

/** One spelling for each proxy. */
export function canonicalProxy(url: string | undefined): string {
  const bare = url && withUserinfo(url, undefined);
  if (!bare || hasPlaceholder(bare) || validateProxyUrl(bare) || showUrl(url).endsWith('***')) return UNKNOWN_PROXY;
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
function mayRunOn(workload: Topology, cluster: Topology): boolean {
  const own = sourcesOf(workload);
  return own.length === 0 || sameJson(own.sort(), sourcesOf(cluster).sort());
}

/** Without any cluster, a workload's nodes are taken to be behind its own proxy, or behind one that is not known. */
function behindAnyProxy(workload: PlatformTopology): PlatformTopology {
  if (isProxied(workload)) return workload;
  const place = { object: workload.object, path: [] };
  const noProxy = { label: '', text: '', place, incomplete: false, copies: [] };
  const setting = { id: '', label: '', place, hiddenUrls: true, noProxy, platformEntries: [], routes: [] };
  return { ...workload, routes: [], settings: [{ ...setting, clients: ['go'] }] };
}

/** The nodes of a cluster pull the images of its workloads. */
function allFlows(clusters: readonly PlatformTopology[], workloads: readonly PlatformTopology[]): Flows[] {
  const needs = workloads.map((workload) => ({ workload, outside: outsideOf(workload) }));
  const ofClusters = clusters.map((cluster) => {
    const runsPods = !cluster.isTemplate && cluster.object.kind !== 'InfraEnv';
    const running = needs.flatMap(({ workload, outside }) => (runsPods && mayRunOn(workload, cluster) ? outside : []));
    const own = outsideOf(cluster);
    return flowsOf(cluster, { ...own, pulls: [own, ...running].flatMap(({ pulls = [] }) => pulls) });
  });
  const ofWorkloads = needs.flatMap(({ workload, outside }) => {
    const hasNodes = clusters.some((cluster) => mayRunOn(workload, cluster));
    const owner = hasNodes ? workload : behindAnyProxy(workload);
    // Without a proxy of its own, a pod dials nothing through one.
    const own = { ...outside, pulls: hasNodes ? [] : outside.pulls, calls: isProxied(workload) ? outside.calls : [] };
    return isProxied(owner) ? flowsOf(owner, own) : [];
  });
  return [...ofClusters, ...ofWorkloads];
}

function byProxy(byOwner: readonly Flows[]): SiteEgress {
  const all = byOwner.flatMap((each) => each.flows);
  const flows = groupBy(all, (to) => to.through && proxyOf(to.through, to.owner, isPlainHttp(to.route.destination)));
  const pulls = byOwner.flatMap(({ owner, images }) => images.map((each) => ({ ...each, owner })));
  const images = groupBy(pulls, ({ through, owner }) => proxyOf(through, owner, false));
  // An owner uses its proxy for HTTPS, and that for plain HTTP if the input names one.
  const uses = byOwner.flatMap(({ owner }) =>
    owner.settings.filter(isActive).flatMap((setting) => {
      const [secure, plain] = [proxyOf(setting, owner, false), proxyOf(setting, owner, true)];
      return (plain === UNKNOWN_PROXY ? [secure] : [secure, plain]).map((url) => ({ owner, url }));
    }),
  );
  const users = groupBy(uses, ({ url }) => url);
  const proxies = unique([...users.keys(), ...flows.keys()])
    .filter((url) => url !== undefined)
    .sort((a, b) => Number(flows.has(b)) - Number(flows.has(a)) || compareText(a, b))
    .map((url) => {
      const owners = unique([...(users.get(url) ?? []), ...(flows.get(url) ?? [])].map(({ owner }) => owner));
      return { url, flows: flows.get(url) ?? [], images: images.get(url) ?? [], owners };
    });
  return { proxies, direct: flows.get(undefined) ?? [], byOwner };
}

/** What `allowlist` and `probe` read. A file that is left out would leave hosts out, so all must be read. */
export async function loadEgress(paths: readonly string[], options: SiteOptions): Promise<SiteEgress> {
  const { input, inventory } = await loadObjects(paths, true, options);
  const all = readTopologies(inventory, options);
  const clusters = narrowed(all, options.cluster).filter(({ role }) => role === 'cluster');
  const workloads = all
    .filter(({ role }) => role === 'workload')
    .filter((workload) => options.cluster === undefined || clusters.some((cluster) => mayRunOn(workload, cluster)));
  const egress = byProxy(allFlows(clusters, workloads));
  if (egress.proxies.length + egress.direct.length > 0) return egress;
  const objects = count(countObjects(input), 'object');
  throw new InputError(`There is no cluster and no workload among ${objects}. Name a fleet file or manifests.`);
}
