/** Reads a HostedCluster in two steps: where it is and what it dials, and then its proxy and its CAs. */
import { fieldAt, type Inventory, type Manifest } from '../../../core/documents';
import { addressAt, contains, parseIp, sizeOf } from '../../../core/network';
import { numberAt, type Path, stringAt, unique, valueAt } from '../../../core/values';
import { commaSeparated } from '../../../model/clients/model';
import type { ReadOptions } from '../../../model/platform';
import { type BlockShape, defaultServiceDomain, loadBalancersOf, networksAt, readBlock } from '../../../model/reading';
import { entriesOf } from '../../../model/route';
import { type Addresses, isInSpec, type Network, type Topology, type Trust, withRole } from '../../../model/topology';
import { trustNamed } from '../common';
import { apiEndpoint, isPublic } from '../hosted-endpoints';
import { machineNetworksOf, poolsOf } from '../management-cluster';
import { OPERATOR_BLOCK } from '../validation';
import { type ForwarderInputs, type ForwarderVerdict, verdictFor } from './forwarder';
import { type HostedRoutes, routesOf } from './routes';
import { type ForwarderRule, possibleRules, type Release, releaseOf } from './versions';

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

export interface HostedTopology extends Topology, HostedRoutes {
  readonly release?: Release;
  readonly forwarder: ForwarderInputs;
  readonly platformEntries: readonly string[];
  /** One for each rule that the operator may have. */
  readonly verdicts: readonly ForwarderVerdict[];
}

/** What does not depend on the proxy block or on a CA. */
type Layout = Omit<HostedTopology, 'role' | 'settings' | 'trust' | 'verdicts'>;

/** What one of the two CA fields names. */
export function trustAt({ trust }: Topology, field: Path): Trust[] {
  return trust.filter(({ place }) => place.path === field);
}

export function hostedAddresses(cluster: Manifest, options: ReadOptions = {}): Addresses & { apiPort?: number } {
  const networks = [
    ...networksAt('pods', cluster, [...NETWORKING, 'clusterNetwork'], ['cidr'], DEFAULT_NETWORKS.pods[4]),
    ...networksAt('services', cluster, [...NETWORKING, 'serviceNetwork'], ['cidr'], DEFAULT_NETWORKS.services[4]),
    ...machineNetworksOf(cluster),
    ...loadBalancersOf(cluster, options),
  ];
  const { host, port } = apiEndpoint(cluster);
  return { networks, apiHost: host, apiPort: port, serviceDomain: defaultServiceDomain(cluster) };
}

/** An address that the load balancer might give the API server: one that the list names, if there is one. */
function sampleAddress(networks: readonly Network[], noProxy: string): string | undefined {
  const ranges = withRole(networks, 'loadBalancers').map(({ cidr }) => cidr);
  const listed = commaSeparated(noProxy).flatMap((entry) => parseIp(entry) ?? []);
  const named = listed.find((ip) => ranges.some((range) => contains(range, ip)));
  return (named ?? (ranges[0] && addressAt(ranges[0], (sizeOf(ranges[0]) * 7n) / 8n)))?.text;
}

function withProxy(layout: Layout, inventory: Inventory, rules: readonly ForwarderRule[]): HostedTopology {
  const { object, parts, networks, apiHost, serviceDomain, routes, builtIn, api, release, platformEntries } = layout;
  const settings = readBlock(object, PROXY, BLOCK, { routes, platformEntries });
  const list = stringAt(object, [...PROXY, 'noProxy']) ?? '';
  const forwarder = apiHost ? layout.forwarder : { ...layout.forwarder, apiHost: sampleAddress(networks, list) };
  // In a private cluster the forwarder goes direct, as it does without a proxy.
  const verdicts = rules.map((rule) => verdictFor(rule, forwarder, isPublic(object) ? settings[0] : undefined));
  // The forwarder's way is known if every possible operator agrees on it.
  const [way, other] = unique(verdicts.map(({ via }) => via));
  const entries = verdicts.flatMap(({ trigger }) => trigger ?? []);
  const apiForwarder = { decider: 'the HyperShift operator', way: (!other && way) || 'unknown', entries } as const;
  const trust = [TRUSTED_CA, ADDITIONAL_CA].flatMap((path) => trustNamed(fieldAt(object, path), inventory));
  const own = { builtIn, api, release, platformEntries, forwarder, verdicts, apiForwarder };
  return { role: 'cluster', object, parts, networks, apiHost, serviceDomain, routes, settings, trust, ...own };
}

export function readHostedCluster(object: Manifest, inventory: Inventory, options: ReadOptions): HostedTopology {
  const addresses = hostedAddresses(object, options);
  const { networks, apiHost, apiPort, serviceDomain } = addresses;
  const networking = valueAt(object, NETWORKING);
  const family = withRole(networks, 'services')[0]?.cidr.family ?? 4;
  const forwarder = {
    apiHost: apiHost?.value ?? sampleAddress(networks, ''),
    apiPort,
    advertiseAddress: stringAt(networking, ['apiServer', 'advertiseAddress']) ?? DEFAULT_ADVERTISE_ADDRESS[family],
    advertisePort: numberAt(networking, ['apiServer', 'port']) ?? 6443,
    serviceCidr: stringAt(networking, ['serviceNetwork', 0, 'cidr']) ?? DEFAULT_NETWORKS.services[4],
    podCidr: stringAt(networking, ['clusterNetwork', 0, 'cidr']) ?? DEFAULT_NETWORKS.pods[4],
  };
  const dialled = routesOf(object, addresses, forwarder);
  // The platform cannot know a machine network that only an annotation names.
  const annotated = withRole(networks, 'machines').flatMap((each) => (isInSpec(each) ? [] : each.cidr.text));
  const platformEntries = entriesOf(dialled.builtIn).filter((entry) => !annotated.includes(entry));
  const release = releaseOf(object);
  const parts = poolsOf(object, inventory);
  const layout = { object, parts, networks, apiHost, serviceDomain, release, forwarder, platformEntries, ...dialled };
  return withProxy(layout, inventory, possibleRules(options.operatorVersion, release));
}

export function rereadHostedCluster(topology: HostedTopology, inventory: Inventory): HostedTopology {
  const rules = topology.verdicts.map(({ rule }) => rule);
  return withProxy(topology, inventory, rules);
}
