import { type Field, fieldAt, partOf, type Problem, type Severity } from '../core/documents';
import { BITS } from '../core/network';
import { numberAt, valueAt } from '../core/values';
import { describeNetwork, isInSpec, type Network, type Rule, type Topology, withRole } from '../model';
import { type HostedTopology, isHosted } from '../platforms/hypershift/read';
import { flagOf } from '../platforms/kubeadm/bootstrap';
import { isKubeadm, type Machines } from '../platforms/kubeadm/read';
import { isVks } from '../platforms/vks/read';
import { networksOf } from '../reading';

function specified({ networks }: Topology, role: 'pods' | 'services'): Network[] {
  return withRole(networks, role).filter(isInSpec);
}

/** In v1beta1 the control plane may name networks of its own, which win over the Cluster's. */
function givenToKubeadm(topology: Topology, plane: Machines | undefined, role: 'pods' | 'services'): Network[] {
  const key = role === 'pods' ? 'podSubnet' : 'serviceSubnet';
  const own = plane && fieldAt(plane.object, [...plane.path, 'clusterConfiguration', 'networking', key]);
  const parts = (field: Field): Field[] => field.value.split(',').map((cidr) => partOf(field, cidr));
  return own ? networksOf(role, parts(own)) : specified(topology, role);
}

/** The range of prefix lengths that kubeadm takes (cmd/kubeadm/app/apis/kubeadm/validation). */
function kubeadmPrefixes({ role, cidr }: Network, plane: Machines | undefined): [shortest: number, longest: number] {
  const bits = BITS[cidr.family];
  if (role === 'services') return [bits - 20, bits - 4];
  const flag = (name: string): string | undefined =>
    plane && flagOf(plane, ['clusterConfiguration', 'controllerManager', 'extraArgs'], name);
  const nodeMask = Number(flag(`node-cidr-mask-size-ipv${cidr.family}`) ?? (cidr.family === 4 ? 24 : 64));
  if (flag('allocate-node-cidrs') === 'false' || Number.isNaN(nodeMask)) return [0, bits - 4];
  return [Math.max(nodeMask - 16, 0), Math.min(nodeMask, bits - 4)];
}

/** Without the control plane, its flags are unknown, and they may move the limits of the pod network. */
function forKubeadm(topology: Topology, plane: Machines | undefined, certainty: Severity): Problem[] {
  const [pods, services] = [givenToKubeadm(topology, plane, 'pods'), givenToKubeadm(topology, plane, 'services')];
  const sizes = [...pods, ...services].flatMap((network): Problem[] => {
    const [shortest, longest] = kubeadmPrefixes(network, plane);
    const { role, cidr, place } = network;
    if (cidr.prefix >= shortest && cidr.prefix <= longest) return [];
    const isSure = plane !== undefined || role === 'services';
    const flag = role === 'pods' ? `, or set the controller manager's node-cidr-mask-size-ipv${cidr.family}` : '';
    return [
      {
        severity: isSure ? certainty : 'warning',
        message: `The ${describeNetwork(network)} is too ${cidr.prefix < shortest ? 'large' : 'small'} for kubeadm, so the first machine never becomes a control plane.`,
        fix: `Use a prefix length from /${shortest} to /${longest}${flag}.`,
        place,
      },
    ];
  });
  const twin = pods.find(({ cidr }, index) => pods.findIndex((other) => other.cidr.family === cidr.family) < index);
  if (!twin) return sizes;
  const message = `Two pod networks are IPv${twin.cidr.family}, which kubeadm refuses.`;
  return [...sizes, { severity: certainty, message, fix: 'Give at most one of each family.', place: twin.place }];
}

/** The network operator's pkg/network/cluster_config.go, with the host prefix that HyperShift gives it. */
function forOpenShift(topology: HostedTopology): Problem[] {
  const { object } = topology;
  return specified(topology, 'pods').flatMap((network): Problem[] => {
    const { cidr, place } = network;
    const path = [...place.path.slice(0, -1), 'hostPrefix'];
    if (typeof valueAt(object, path) === 'string') return [];
    const hostPrefix = numberAt(object, path) || (cidr.family === 4 ? 23 : 64);
    const longest = BITS[cidr.family] - 2;
    if (hostPrefix >= cidr.prefix && hostPrefix <= longest) return [];
    const fault =
      hostPrefix > longest
        ? `gives each node a /${hostPrefix}, which holds no pod`
        : `is smaller than the /${hostPrefix} that each node gets`;
    return [
      {
        severity: 'error',
        message: `The ${describeNetwork(network)} ${fault}, so the network operator rejects it.`,
        fix: `Use a larger network, or give its item of spec.networking.clusterNetwork a hostPrefix from ${cidr.prefix} to ${longest}.`,
        place,
      },
    ];
  });
}

export const networkSize: Rule = {
  id: 'network-size',
  summary:
    "A pod or service network has a size that kubeadm or OpenShift's network operator refuses, though the CRDs admit it.",
  remedy: 'Use a size in the range that the finding names. It cannot be changed later.',
  check(topology) {
    if (isHosted(topology)) return forOpenShift(topology);
    // A class bootstraps with kubeadm too, but what it passes on is not public.
    if (isVks(topology)) return topology.supervised ? forKubeadm(topology, undefined, 'warning') : [];
    if (!isKubeadm(topology)) return [];
    return forKubeadm(
      topology,
      topology.machines.find(({ isControlPlane }) => isControlPlane),
      'error',
    );
  },
};
