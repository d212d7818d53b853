import { fieldAt, type Inventory, type Manifest, nameOf } from '../../../core/documents';
import { addressAt, contains, parseIp, sizeOf } from '../../../core/network';
import { hasPlaceholder, numberAt, type Path, stringAt, unique } from '../../../core/values';
import { commaSeparated } from '../../../model/clients/model';
import type { ReadOptions } from '../../../model/platform';
import { defaultServiceDomain, loadBalancersOf, networksAt } from '../../../model/reading/addresses';
import { type BlockShape, readBlock, USUAL_BLOCK } from '../../../model/reading/block';
import { entriesOf } from '../../../model/route';
import type { ProxySetting } from '../../../model/setting';
import { type Addresses, isInSpec, type Network, type Topology, type Trust, withRole } from '../../../model/topology';
import { trustNamed } from '../common';
import { accessOf, apiEndpoint, type Endpoint } from '../hosted-endpoints';
import { machineNetworksOf, NODE_POOL_TYPE } from '../management-cluster';
import { operatorRejections } from '../validation';
import { directTrigger, type ForwarderInputs } from './forwarder';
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
export const DEFAULT_ADVERTISE_ADDRESS = { 4: '172.20.0.1', 6: 'fd00::1' } as const;

const BLOCK: BlockShape = {
  ...USUAL_BLOCK,
  validate: operatorRejections,
  percentHazard:
    "HyperShift's konnectivity sidecar sends it undecoded, so identity providers and image imports behind the proxy fail",
};

/** What one version of the operator makes of the list. */
export interface ForwarderVerdict {
  readonly rule: ForwarderRule;
  readonly via: 'direct' | 'proxy' | 'unknown';
  /** The entry that makes it direct. */
  readonly trigger?: string;
}

export interface HostedTopology extends Topology, Omit<HostedRoutes, 'routes'> {
  readonly release?: Release;
  readonly forwarder: ForwarderInputs;
  /** One for each rule that the operator may have. */
  readonly verdicts: readonly ForwarderVerdict[];
}

/** What one of the two CA fields names. */
export function trustAt({ trust }: Topology, field: Path): Trust[] {
  return trust.filter(({ place }) => place.path === field);
}

export function hostedAddresses(
  cluster: Manifest,
  _: Inventory,
  options: ReadOptions = {},
): Addresses & { endpoint: Endpoint } {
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
    apiHost: endpoint.host?.value ?? sampleAddress(networks, stringAt(cluster, [...PROXY, 'noProxy']) ?? ''),
    apiPort: endpoint.port,
    advertiseAddress:
      stringAt(cluster, [...NETWORKING, 'apiServer', 'advertiseAddress']) ?? DEFAULT_ADVERTISE_ADDRESS[family],
    advertisePort: numberAt(cluster, [...NETWORKING, 'apiServer', 'port']) ?? 6443,
    serviceCidr: first('serviceNetwork') ?? DEFAULT_NETWORKS.services[4],
    podCidr: first('clusterNetwork') ?? DEFAULT_NETWORKS.pods[4],
  };
}

function verdictOf(
  rule: ForwarderRule,
  cluster: Manifest,
  setting: ProxySetting | undefined,
  inputs: ForwarderInputs,
): ForwarderVerdict {
  if (!setting?.httpsProxy || accessOf(cluster) !== 'Public') return { rule, via: 'direct' };
  const trigger = directTrigger(rule, setting.noProxy.text, inputs);
  if (trigger !== undefined) return { rule, via: 'direct', trigger };
  const hostUnknown = inputs.apiHost === undefined || hasPlaceholder(inputs.apiHost);
  return {
    rule,
    via: setting.noProxy.incomplete || (hostUnknown && setting.noProxy.text !== '') ? 'unknown' : 'proxy',
  };
}

export function readHostedCluster(cluster: Manifest, inventory: Inventory, options: ReadOptions): HostedTopology {
  const { networks, endpoint, apiHost, serviceDomain } = hostedAddresses(cluster, inventory, options);
  const forwarder = forwarderInputs(cluster, networks, endpoint);
  const { routes, builtIn, api } = hostedRoutes(cluster, networks, endpoint, forwarder);
  // The platform cannot know a machine network that only an annotation names.
  const annotated = withRole(networks, 'machines').flatMap((each) => (isInSpec(each) ? [] : each.cidr.text));
  const platformEntries = entriesOf(builtIn).filter((entry) => !annotated.includes(entry));
  const settings = readBlock(cluster, PROXY, BLOCK, { routes, platformEntries });
  const release = releaseVersion(stringAt(cluster, ['spec', 'release', 'image']) ?? '');
  const verdicts = possibleRules(options.operatorVersion, release).map((rule) =>
    verdictOf(rule, cluster, settings[0], forwarder),
  );
  // The forwarder's way is known if every possible operator agrees on it.
  const [way, other] = unique(verdicts.map(({ via }) => via));
  const entries = verdicts.flatMap(({ trigger }) => trigger ?? []);
  const apiForwarder = { decider: 'the HyperShift operator', way: (!other && way) || 'unknown', entries } as const;
  const parts = inventory.where(NODE_POOL_TYPE, ['spec', 'clusterName'], nameOf(cluster), cluster);
  const trust = [TRUSTED_CA, ADDITIONAL_CA].flatMap((path) => trustNamed(fieldAt(cluster, path), inventory));
  const own = { builtIn, api, release, forwarder, verdicts, apiForwarder };
  return { role: 'cluster', object: cluster, parts, networks, apiHost, serviceDomain, routes, settings, trust, ...own };
}
