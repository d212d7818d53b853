/** Reads a HostedCluster in two steps: where it is and what it dials, and then its proxy and its CAs. */
import { fieldAt, type Inventory, type Manifest } from '../../../core/documents';
import { addressAt, contains, parseIp, sizeOf } from '../../../core/network';
import { numberAt, type Path, stringAt, unique } from '../../../core/values';
import { commaSeparated } from '../../../model/clients/model';
import type { ReadOptions } from '../../../model/platform';
import { type BlockShape, defaultServiceDomain, loadBalancersOf, networksAt, readBlock } from '../../../model/reading';
import { entriesOf } from '../../../model/route';
import { type Addresses, isInSpec, type Network, type Topology, type Trust, withRole } from '../../../model/topology';
import { trustNamed } from '../common';
import { apiEndpoint, type Endpoint, isPublic } from '../hosted-endpoints';
import { machineNetworksOf, poolsOf } from '../management-cluster';
import { OPERATOR_BLOCK } from '../validation';
import { type ForwarderInputs, type ForwarderVerdict, forwarderVerdict } from './forwarder';
import { type HostedRoutes, hostedRoutes } from './routes';
import { type ForwarderRule, possibleRules, type Release, releaseVersion } from './versions';

export const HYPERSHIFT_GROUP = 'hypershift.openshift.io';
export const PROXY: Path = ['spec', 'configuration', 'proxy'];
export const TRUSTED_CA: Path = [...PROXY, 'trustedCA', 'name'];
export const ADDITIONAL_CA: Path = ['spec', 'additionalTrustBundle', 'name'];
export const NETWORKING: Path = ['spec', 'networking'];
export const DEFAULT_NETWORKS = {
  pods: { 4: '10.132.0.0/14', 6: 'fd01::/48' },
  services: { 4: '172.31.0.0/16', 6: 'fd02::/112' },
} as const;
export const DEFAULT_ISSUER = 'https://kubernetes.default.svc';
export const DEFAULT_ADVERTISE_ADDRESS = { 4: '172.20.0.1', 6: 'fd00::1' } as const;

const BLOCK: BlockShape = {
  ...OPERATOR_BLOCK,
  percentHazard:
    "HyperShift's konnectivity sidecar sends it undecoded, so identity providers and image imports behind the proxy fail",
};

/** What does not depend on the proxy block or on a CA. */
interface Layout extends Addresses, HostedRoutes, Pick<Topology, 'object' | 'parts'> {
  readonly release?: Release;
  readonly forwarder: ForwarderInputs;
  readonly platformEntries: readonly string[];
}

export interface HostedTopology extends Topology, Layout {
  /** One for each rule that the operator may have. */
  readonly verdicts: readonly ForwarderVerdict[];
}

/** What one of the two CA fields names. */
export function trustAt({ trust }: Topology, field: Path): Trust[] {
  return trust.filter(({ place }) => place.path === field);
}

export function hostedAddresses(cluster: Manifest, options: ReadOptions = {}): Addresses & { endpoint: Endpoint } {
  const networks = [
    ...networksAt('pods', cluster, [...NETWORKING, 'clusterNetwork'], ['cidr'], DEFAULT_NETWORKS.pods[4]),
    ...networksAt('services', cluster, [...NETWORKING, 'serviceNetwork'], ['cidr'], DEFAULT_NETWORKS.services[4]),
    ...machineNetworksOf(cluster),
    ...loadBalancersOf(cluster, options),
  ];
  const endpoint = apiEndpoint(cluster);
  return { networks, endpoint, apiHost: endpoint.host, serviceDomain: defaultServiceDomain(cluster) };
}

/** An address that the load balancer might give the API server: one that the list names, if there is one. */
function sampleAddress(networks: readonly Network[], noProxy: string): string | undefined {
  const ranges = withRole(networks, 'loadBalancers').map(({ cidr }) => cidr);
  const listed = commaSeparated(noProxy).flatMap((entry) => parseIp(entry) ?? []);
  const named = listed.find((ip) => ranges.some((range) => contains(range, ip)));
  return (named ?? (ranges[0] && addressAt(ranges[0], (sizeOf(ranges[0]) * 7n) / 8n)))?.text;
}

function forwarderInputs(cluster: Manifest, networks: readonly Network[], endpoint: Endpoint): ForwarderInputs {
  const family = withRole(networks, 'services')[0]?.cidr.family ?? 4;
  const first = (list: string): string | undefined => stringAt(cluster, [...NETWORKING, list, 0, 'cidr']);
  return {
    apiHost: endpoint.host?.value ?? sampleAddress(networks, ''),
    apiPort: endpoint.port,
    advertiseAddress:
      stringAt(cluster, [...NETWORKING, 'apiServer', 'advertiseAddress']) ?? DEFAULT_ADVERTISE_ADDRESS[family],
    advertisePort: numberAt(cluster, [...NETWORKING, 'apiServer', 'port']) ?? 6443,
    serviceCidr: first('serviceNetwork') ?? DEFAULT_NETWORKS.services[4],
    podCidr: first('clusterNetwork') ?? DEFAULT_NETWORKS.pods[4],
  };
}

function readLayout(object: Manifest, inventory: Inventory, options: ReadOptions): Layout {
  const { networks, endpoint, apiHost, serviceDomain } = hostedAddresses(object, options);
  const forwarder = forwarderInputs(object, networks, endpoint);
  const { routes, builtIn, api } = hostedRoutes(object, networks, endpoint, forwarder);
  // The platform cannot know a machine network that only an annotation names.
  const annotated = withRole(networks, 'machines').flatMap((each) => (isInSpec(each) ? [] : each.cidr.text));
  const platformEntries = entriesOf(builtIn).filter((entry) => !annotated.includes(entry));
  const release = releaseVersion(stringAt(object, ['spec', 'release', 'image']) ?? '');
  const parts = poolsOf(object, inventory);
  return { object, parts, networks, apiHost, serviceDomain, routes, builtIn, api, release, forwarder, platformEntries };
}

function withProxy(layout: Layout, inventory: Inventory, rules: readonly ForwarderRule[]): HostedTopology {
  const { object, parts, networks, apiHost, serviceDomain, routes, builtIn, api, release, platformEntries } = layout;
  const settings = readBlock(object, PROXY, BLOCK, { routes, platformEntries });
  const list = stringAt(object, [...PROXY, 'noProxy']) ?? '';
  const forwarder = apiHost ? layout.forwarder : { ...layout.forwarder, apiHost: sampleAddress(networks, list) };
  // In a private cluster the forwarder goes direct, as it does without a proxy.
  const verdicts = rules.map((rule) => forwarderVerdict(rule, isPublic(object) ? settings[0] : undefined, forwarder));
  // The forwarder's way is known if every possible operator agrees on it.
  const [way, other] = unique(verdicts.map(({ via }) => via));
  const entries = verdicts.flatMap(({ trigger }) => trigger ?? []);
  const apiForwarder = { decider: 'the HyperShift operator', way: (!other && way) || 'unknown', entries } as const;
  const trust = [TRUSTED_CA, ADDITIONAL_CA].flatMap((path) => trustNamed(fieldAt(object, path), inventory));
  const own = { builtIn, api, release, platformEntries, forwarder, verdicts, apiForwarder };
  return { role: 'cluster', object, parts, networks, apiHost, serviceDomain, routes, settings, trust, ...own };
}

export function readHostedCluster(cluster: Manifest, inventory: Inventory, options: ReadOptions): HostedTopology {
  const layout = readLayout(cluster, inventory, options);
  return withProxy(layout, inventory, possibleRules(options.operatorVersion, layout.release));
}

export function rereadHostedCluster(topology: HostedTopology, inventory: Inventory): HostedTopology {
  const rules = topology.verdicts.map(({ rule }) => rule);
  return withProxy(topology, inventory, rules);
}
