/** What HyperShift and OVN-Kubernetes ask of a cluster's networks and ports. */
import type { Place, Problem, Severity } from '../../../../core/documents';
import { BITS, type Family, parseIp } from '../../../../core/network';
import { numberAt, type Path, stringAt, valueAt } from '../../../../core/values';
import { asWarnings, extend, type Rule, type RuleContext } from '../../../../model/platform';
import {
  addressFamily,
  hiddenAddress,
  inReservedRanges,
  networkOverlap,
  overlapsIn,
  type Reservation,
  reservedNetwork,
  usualSeverity,
} from '../../../../model/rules';
import { describeNetwork, isInSpec, networksInSpec, propsOfNetworks, withRole } from '../../../../model/topology';
import { apiPort, networkSize } from '../../../shared/rules';
import { platformTypeOf, strategyPath } from '../../hosted-endpoints';
import { type HostedTopology, NETWORKING } from '../read';
import type { Release } from '../versions';

const BY_OVN = 'OVN-Kubernetes has reserved';
const OVN: readonly Reservation[] = [
  [['100.64.0.0/16', '100.88.0.0/16', 'fd98::/64', 'fd97::/64', 'fd69::/112'], BY_OVN, 'error'],
  [['100.65.0.0/16'], `${BY_OVN} for user-defined networks`, 'warning'],
];

const ADVERTISE_ADDRESS: Path = [...NETWORKING, 'apiServer', 'advertiseAddress'];

function reservationsOf({ object, networks }: HostedTopology): readonly Reservation[] {
  // Upstream's own setting moves OVN's ranges.
  const moved = valueAt(object, ['spec', 'operatorConfiguration', 'clusterNetworkOperator', 'ovnKubernetesConfig']);
  if (moved || (stringAt(object, [...NETWORKING, 'networkType']) ?? 'OVNKubernetes') !== 'OVNKubernetes') return [];
  if (platformTypeOf(object) !== 'KubeVirt') return OVN;
  const onKubeVirt: Reservation[] = [...OVN, [['100.66.0.0/16'], `${BY_OVN} on KubeVirt`, 'error']];
  if (withRole(networks, 'machines').length > 0) return onKubeVirt;
  const holder = "is usually the management cluster's own, where the machines run";
  return [...onKubeVirt, [['10.128.0.0/14', '172.30.0.0/16'], holder, 'warning']];
}

function overlapping(topology: HostedTopology, { generating }: RuleContext): Problem[] {
  const { object, forwarder, networks } = topology;
  const address = { value: forwarder.advertiseAddress, place: { object, path: ADVERTISE_ADDRESS } };
  const own = networks.filter(({ role }) => role !== 'loadBalancers');
  const problems = [
    // The operator refuses any overlap within the spec.
    ...overlapsIn(topology, (a, b) => (isInSpec(a) && isInSpec(b) ? 'error' : usualSeverity(a, b))),
    ...hiddenAddress('The advertise address', address, own, "Set an advertiseAddress outside the cluster's networks."),
  ];
  // It makes none of these checks on IBM Cloud, where they may be meant.
  return platformTypeOf(object) === 'IBMCloud' && !generating ? asWarnings(problems) : problems;
}

function otherFamilies(topology: HostedTopology): Problem[] {
  const { object, networks, forwarder } = topology;
  const family = withRole(networks, 'services')[0]?.cidr.family;
  const mismatch = (id: string, what: string, own: Family | undefined, fix: string, place?: Place): Problem[] => {
    if (!place || !own || !family || own === family) return [];
    const message = `The ${what} is not IPv${family} like the first service network, so the operator stalls.`;
    return [{ id, severity: 'error', message, fix, place, dependsOn: propsOfNetworks(networks) }];
  };
  const [machines] = networksInSpec(topology, 'machines');
  const [advertised, place] = [parseIp(forwarder.advertiseAddress), { object, path: ADVERTISE_ADDRESS }];
  const reorder = 'Put the primary family first in every list.';
  return [
    ...mismatch('machine-family', 'first machine network', machines?.cidr.family, reorder, machines?.place),
    ...mismatch('advertise-family', 'advertise address', advertised?.family, 'Use an address of that family.', place),
  ];
}

/** The network operator's pkg/network/cluster_config.go, with the host prefix that HyperShift gives it. */
function tooSmallForNodes(topology: HostedTopology): Problem[] {
  const { object } = topology;
  return networksInSpec(topology, 'pods').flatMap((network): Problem[] => {
    const { cidr, place } = network;
    const path = [...place.path.slice(0, -1), 'hostPrefix'];
    if (typeof valueAt(object, path) === 'string') return [];
    const hostPrefix = numberAt(object, path) || (cidr.family === 4 ? 23 : 64);
    const longest = BITS[cidr.family] - 2;
    if (hostPrefix >= cidr.prefix && hostPrefix <= longest) return [];
    const [id, cause] =
      hostPrefix > longest
        ? ['host-prefix-too-long', `gives each node a /${hostPrefix}, which has no room for a pod`]
        : ['smaller-than-host-prefix', `is smaller than the /${hostPrefix} that each node gets`];
    const message = `The ${describeNetwork(network)} ${cause}, so the network operator rejects it.`;
    const fix = `Use a larger network, or give its item of spec.networking.clusterNetwork a hostPrefix from ${cidr.prefix} to ${longest}.`;
    return [{ id, data: { range: cidr.text }, severity: 'error', message, fix, place }];
  });
}

function nodePortRange({ object }: HostedTopology): Problem[] {
  const path = [...(strategyPath(object, 'APIServer') ?? []), 'nodePort', 'port'];
  const port = numberAt(object, path);
  const range = stringAt(object, ['spec', 'configuration', 'network', 'serviceNodePortRange']) ?? '30000-32767';
  const [low = 0, high = Infinity] = range.split('-').map(Number);
  if (!port || !(port < low || port > high)) return [];
  const message = `The API server's node port ${port} is outside ${range}, so the operator stalls.`;
  const fix = 'Use a port in that range.';
  return [{ id: 'node-port-out-of-range', data: { port }, severity: 'error', message, fix, place: { object, path } }];
}

/** The hook came to main on 7 May 2025, and was fixed there on 17 September and on release-4.20 a day later. */
function isAffected({ minor, patch, prerelease }: Release): boolean | undefined {
  const [channel, number] = prerelease;
  if (channel === undefined || patch > 0) return false;
  if (channel === 'ec') return minor === 20 || number === 0;
  if (channel === 'rc') return minor === 20 && Number(number) <= 2;
  const built = /\d{4}-\d\d-\d\d/.exec(prerelease.join('.'))?.[0];
  return built === undefined ? undefined : built >= '2025-05-07' && built <= '2025-09-18';
}

function hookVerdict(release: Release | undefined): [id: string, Severity, detail: string, fix: string] {
  const [affected, version] = [release && isAffected(release), release?.version];
  if (affected === false)
    return [
      'fixed-release',
      'info',
      `${version} has the fix.`,
      'No change is needed, unless you go back to a pre-release.',
    ];
  const upgrade = 'Use a final release of 4.20 or later, or the port 6443.';
  if (affected) return ['affected-release', 'error', `${version} is one of them.`, upgrade];
  const fix = 'Check that it is not a pre-release of 4.20 or 4.21, or name the image by its tag.';
  return ['unknown-release', 'warning', 'The release image does not show its version, so it may be one of them.', fix];
}

const apiPortHook: Rule<HostedTopology> = {
  id: 'api-port-hook',
  summary:
    'OCPBUGS-61575: pre-releases of 4.20 up to rc.2, and 4.21.0-ec.0, never start an API server on a port other than 6443.',
  remedy: 'Use a final release, or the default port.',
  check({ object, release, forwarder: { advertisePort: port } }) {
    // With 443 only the forwarder moves, and the API server stays on 6443.
    if (port === 6443 || port === 443) return [];
    if (release && (release.major !== 4 || ![20, 21].includes(release.minor))) return [];
    const [id, severity, detail, fix] = hookVerdict(release);
    const message = `OCPBUGS-61575: in early builds of 4.20 and 4.21 a postStart hook polls port 6443, so an API server on ${port} hangs in PodInitializing. ${detail}`;
    return [{ id, severity, message, fix, place: { object, path: [...NETWORKING, 'apiServer', 'port'] } }];
  },
};

export const NETWORK_RULES: readonly Rule<HostedTopology>[] = [
  apiPortHook,
  { ...networkOverlap, check: overlapping },
  { ...reservedNetwork, check: (topology) => inReservedRanges(topology.networks, reservationsOf(topology)) },
  extend(addressFamily, otherFamilies),
  { ...networkSize, check: tooSmallForNodes },
  { ...apiPort, check: nodePortRange },
];
