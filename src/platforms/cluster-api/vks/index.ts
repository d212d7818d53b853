import type { Problem } from '../../../core/documents';
import { valueAt } from '../../../core/values';
import { networksInSpec, type Egress, type Platform } from '../../../model';
import { CLUSTER, isAutoscaled } from '../../shared/cluster-api';
import { autoscaledReplicas, networkSize, replicasBesideAutoscaler, unproxiedPool } from '../../shared/rules';
import { refusedByKubeadm } from '../networks';
import { SHAPE_ANNOTATION } from './classes';
import { vksEffects } from './effects';
import { readClassCluster, readTanzuObject, type VksTopology } from './read';
import { droppedByOverride } from './rules/unproxied-pool';
import { variableShape } from './rules/variable-shape';
import { poolEntries } from './variables';

/** A class bootstraps with kubeadm too, but what it passes on is not public. */
function refusedSizes(topology: VksTopology): Problem[] {
  const networks = [...networksInSpec(topology, 'pods'), ...networksInSpec(topology, 'services')];
  return topology.supervised ? refusedByKubeadm(networks, 'warning') : [];
}

function autoscaledPools({ object }: VksTopology): Problem[] {
  const [, ...workers] = poolEntries(object);
  return workers.flatMap(({ pool, path }) =>
    isAutoscaled(valueAt(object, path)) ? replicasBesideAutoscaler(pool, object, path) : [],
  );
}

/** A node's image holds what it needs to boot: ansible/tasks/retag_images.yml of vmware/vks-image-builder. */
function outside({ supervised }: VksTopology): Egress {
  if (!supervised) return { gaps: ['What the nodes of a ClusterClass pull is not known.'] };
  return {
    pulls: [
      {
        image: 'projects.packages.broadcom.com/vsphere/supervisor',
        isRepository: true,
        what: 'the standard packages',
        required: false,
      },
    ],
    gaps: ["With NSX, a VKS cluster's nodes reach the proxy from their namespace's egress address, so allow that too."],
  };
}

export const vks: Platform<VksTopology> = {
  id: 'vks',
  formats: [
    {
      name: 'ClusterClass: VKS, TKG and Nutanix',
      judged: 'both shapes of the variables, pool overrides, the endpoint, networks and the CA',
      notJudged: 'what a class of your own does',
    },
  ],
  readers: {
    [CLUSTER]: readClassCluster,
    'TanzuKubernetesCluster.run.tanzu.vmware.com': readTanzuObject,
    'TkgServiceConfiguration.run.tanzu.vmware.com': readTanzuObject,
  },
  egress: outside,
  effects: vksEffects,
  rollsOnChange: true,
  rules: [
    variableShape,
    { ...unproxiedPool, check: droppedByOverride },
    { ...networkSize, check: refusedSizes },
    { ...autoscaledReplicas, check: autoscaledPools },
  ],
  annotations: { [SHAPE_ANNOTATION]: ['current', 'legacy'] },
};
