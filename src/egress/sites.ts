/** The flows of a whole input, by the proxy that they go through. */
import { readTopologies } from '../audit/read';
import { formatRef } from '../core/documents';
import { isPlainHttp, originOf, showUrl, validateProxyUrl, withUserinfo } from '../core/network';
import { compareText, count, groupBy, hasPlaceholder, InputError, series, unique } from '../core/values';
import { countObjects, type InputOptions } from '../files/input';
import { loadObjects, narrowed } from '../fleet/load';
import type { Egress, PlatformTopology, ReadOptions } from '../model/platform';
import { isActive, type ProxySetting } from '../model/setting';
import { isProxied, type Topology, withRole } from '../model/topology';
import { type Flow, type Flows, flowsOf } from './flows';

/** The flags that choose and read an input. */
export interface SiteOptions extends ReadOptions, InputOptions {
  readonly cluster?: string;
  /** Without a cluster, the nodes are taken to use their pods' proxy. That is worth a test, but not a rule in a proxy. */
  readonly guessesNodeProxy?: boolean;
}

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
  const missing = `The images and external hosts that ${topology.platform.name} needs are not known.`;
  return topology.platform.egress?.(topology) ?? { gaps: topology.role === 'cluster' ? [missing] : [] };
}

/** Gives the clusters on which a workload may run: by their name, or their networks, or the proxy that it shares with them. */
function placing(clusters: readonly PlatformTopology[]): (workload: PlatformTopology) => readonly PlatformTopology[] {
  const networksOf = (each: Topology): string => sourcesOf(each).sort().join();
  const siteOf = (each: PlatformTopology): string | undefined =>
    each.settings
      .filter(isActive)
      .map((setting) => proxyOf(setting, each, false))
      .find((url) => url !== UNKNOWN_PROXY);
  const byName = groupBy(clusters, ({ ref }) => ref.name);
  const [byNetworks, bySite] = [groupBy(clusters, networksOf), groupBy(clusters, siteOf)];
  return (workload) => {
    const [{ runsOn }, networks, site] = [workload, networksOf(workload), siteOf(workload)];
    const atSite = site === undefined ? undefined : bySite.get(site);
    // ACM may know a cluster by another name, such as local-cluster for the hub.
    if (runsOn !== undefined) return byName.get(runsOn) ?? atSite ?? [];
    return networks === '' ? (atSite ?? clusters) : (byNetworks.get(networks) ?? []);
  };
}

/** A container's variables do not reach its node, so without a cluster the nodes' proxy is not known. */
function unknownNodesOf(workload: PlatformTopology): PlatformTopology {
  const place = { object: workload.object, path: [] };
  const noProxy = { label: '', text: '', place, incomplete: false, copies: [] };
  const setting = { id: '', label: '', place, hiddenUrls: true, noProxy, platformEntries: [], routes: [] };
  return { ...workload, routes: [], settings: [{ ...setting, clients: ['go'] }] };
}

/** The nodes of a cluster pull the images of its workloads. */
function allFlows(all: readonly PlatformTopology[], { cluster: wanted, guessesNodeProxy }: SiteOptions): Flows[] {
  const clusters = narrowed(all, wanted).filter(({ role }) => role === 'cluster');
  const hostsOf = placing(
    all.filter((each) => each.role === 'cluster' && !each.isTemplate && each.object.kind !== 'InfraEnv'),
  );
  const needs = all
    .filter((each) => each.role === 'workload' || (each.role === 'settings' && outsideOf(each).calls?.length))
    .map((workload) => ({ workload, hosts: new Set(hostsOf(workload)), outside: outsideOf(workload) }))
    .filter(({ hosts }) => wanted === undefined || clusters.some((cluster) => hosts.has(cluster)));
  const ofClusters = clusters.map((cluster) => {
    const running = needs.flatMap(({ hosts, outside }) => (hosts.has(cluster) ? outside : []));
    const own = outsideOf(cluster);
    return flowsOf(cluster, { ...own, pulls: [own, ...running].flatMap(({ pulls = [] }) => pulls) });
  });
  const ofWorkloads = needs.flatMap(({ workload, hosts, outside: { pulls, ...outside } }) => {
    const named = [...hosts].filter(({ ref }) => ref.name === workload.runsOn);
    const networks = [...workload.networks, ...named.flatMap((cluster) => withRole(cluster.networks, 'machines'))];
    // Without a proxy of its own, a pod sends nothing through one.
    const pods = isProxied(workload) ? [{ ...workload, networks }] : [];
    const nodes = guessesNodeProxy && pods[0] ? pods[0] : unknownNodesOf(workload);
    const pulled = pulls?.length && hosts.size === 0 ? [flowsOf(nodes, { pulls, gaps: outside.gaps })] : [];
    return [...pods.map((owner) => flowsOf(owner, outside)), ...pulled];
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
  const egress = byProxy(allFlows(readTopologies(inventory, options), options));
  if (egress.proxies.length + egress.direct.length > 0) return egress;
  const objects = count(countObjects(input), 'object');
  throw new InputError(`There is no cluster and no workload among ${objects}. Name a fleet file or manifests.`);
}
