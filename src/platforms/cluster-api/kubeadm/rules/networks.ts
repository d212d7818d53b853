import { fieldAt, partOf, type Problem, type Severity } from '../../../../core/documents';
import { type Network, type NetworkRole, networksInSpec, type Rule } from '../../../../model';
import { networksOf } from '../../../../model/reading';
import { networkOverlap, overlapsIn, usualSeverity } from '../../../../model/rules';
import { networkSize } from '../../../shared/rules';
import { refusedByKubeadm } from '../../networks';
import { flagOf } from '../bootstrap';
import type { KubeadmTopology } from '../read';

/** In v1beta1 the control plane may name networks of its own, which win over the Cluster's. */
function refusedSizes(topology: KubeadmTopology): Problem[] {
  const plane = topology.machines.find(({ isControlPlane }) => isControlPlane);
  const given = (role: NetworkRole, key: string): Network[] => {
    const own = plane && fieldAt(plane.object, [...plane.path, 'clusterConfiguration', 'networking', key]);
    const fields = own?.value.split(',').map((cidr) => partOf(own, cidr));
    return fields ? networksOf(role, fields) : networksInSpec(topology, role);
  };
  const networks = [...given('pods', 'podSubnet'), ...given('services', 'serviceSubnet')];
  const flags = ['clusterConfiguration', 'controllerManager', 'extraArgs'];
  return refusedByKubeadm(networks, 'error', plane && ((name) => flagOf(plane, flags, name)));
}

/** Some network plugins give pods addresses of the nodes' own network. */
function gravityOf(a: Network, b: Network): Severity | undefined {
  const isFlat = a.role === 'pods' && b.role === 'machines' && a.cidr.prefix > b.cidr.prefix;
  return usualSeverity(a, b) && (isFlat ? 'warning' : 'error');
}

export const NETWORK_RULES: readonly Rule<KubeadmTopology>[] = [
  { ...networkSize, check: refusedSizes },
  { ...networkOverlap, check: (topology) => overlapsIn(topology, gravityOf) },
];
