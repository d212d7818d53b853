import type { Problem, Severity } from '../core/documents';
import { overlaps, parseCidr } from '../core/network';
import { stringAt, valueAt } from '../core/values';
import { describeNetwork, isVirtual, type Rule, type Topology } from '../model';
import { platformTypeOf } from '../platforms/hypershift/endpoints';
import { isHosted, NETWORKING } from '../platforms/hypershift/read';

type Reservation = readonly [ranges: readonly string[], holder: string, severity: Severity];

const SPECIAL: Reservation = [
  ['0.0.0.0/8', '127.0.0.0/8', '169.254.0.0/16', '224.0.0.0/4', '::/127', 'fe80::/10', 'ff00::/8'],
  'is reserved for loopback, link-local or multicast',
  'error',
];
const OVN: Reservation = [
  ['100.64.0.0/16', '100.88.0.0/16', 'fd98::/64', 'fd97::/64', 'fd69::/112'],
  'OVN-Kubernetes has reserved',
  'error',
];
const USER_DEFINED: Reservation = [
  ['100.65.0.0/16'],
  'OVN-Kubernetes has reserved for user-defined networks',
  'warning',
];
const KUBEVIRT: Reservation = [['100.66.0.0/16'], 'OVN-Kubernetes has reserved on KubeVirt', 'error'];
const MANAGEMENT: Reservation = [
  ['10.128.0.0/14', '172.30.0.0/16'],
  "is usually the management cluster's own, where the machines live",
  'warning',
];

function reservationsOf(topology: Topology): Reservation[] {
  const { object, networks } = topology;
  // Upstream's own setting moves OVN's ranges.
  const moved = valueAt(object, ['spec', 'operatorConfiguration', 'clusterNetworkOperator', 'ovnKubernetesConfig']);
  if (
    !isHosted(topology) ||
    moved ||
    (stringAt(object, [...NETWORKING, 'networkType']) ?? 'OVNKubernetes') !== 'OVNKubernetes'
  )
    return [SPECIAL];
  if (platformTypeOf(object) !== 'KubeVirt') return [SPECIAL, OVN, USER_DEFINED];
  return [
    SPECIAL,
    OVN,
    USER_DEFINED,
    KUBEVIRT,
    ...(networks.some(({ role }) => role === 'machines') ? [] : [MANAGEMENT]),
  ];
}

export const reservedNetwork: Rule = {
  id: 'reserved-network',
  summary: 'A network overlaps a range that the internet protocols or OVN-Kubernetes have reserved.',
  remedy: 'Choose another range.',
  check(topology) {
    if (topology.role !== 'cluster') return [];
    const reservations = reservationsOf(topology);
    const networks = topology.networks.filter(
      (network) => isVirtual(network) || (network.role === 'machines' && network.cidr.prefix > 0),
    );
    return networks.flatMap((network): Problem[] => {
      for (const [ranges, holder, severity] of reservations) {
        const range = ranges.find((text) => {
          const cidr = parseCidr(text);
          return cidr && overlaps(cidr, network.cidr);
        });
        if (range)
          return [
            {
              severity,
              message: `The ${describeNetwork(network)} overlaps ${range}, which ${holder}.`,
              fix: 'Choose another range.',
              place: network.place,
            },
          ];
      }
      return [];
    });
  },
};
