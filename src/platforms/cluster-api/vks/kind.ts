import type { ClusterKind } from '../../../model/writing';
import { partsOfCapiCluster } from '../../shared/cluster-api';
import { CLUSTER_FIELDS } from '../props';
import { vks } from '.';
import { buildVksCluster } from './build';
import { classNameOf, shapeOfClass } from './classes';
import { configureVksCluster, trustOnVksCluster } from './configure';
import { vksClusterSchema, type VksProps } from './props';
import { classAddresses, type VksTopology } from './read';

export const vksClusterKind: ClusterKind<VksProps, VksTopology> = {
  platform: vks,
  schema: vksClusterSchema,
  fallbackProps: {
    clusterClass: 'builtin-generic-v3.4.0',
    kubernetesVersion: 'v1.33.1',
    vmClass: 'any',
    storageClass: 'any',
  },
  addresses: classAddresses,
  build: buildVksCluster,
  configure: configureVksCluster,
  trust: trustOnVksCluster,
  running: {
    resources: 'clusters.cluster.x-k8s.io',
    // The built-in classes are the Supervisor's.
    otherParts: ({ object }, inventory) =>
      shapeOfClass(classNameOf(object)) ? [] : partsOfCapiCluster(object, inventory),
  },
  knownFields: { Cluster: CLUSTER_FIELDS },
  propsByField: [
    ['spec.topology.workers', ['nodePools']],
    ['spec.topology.variables', ['variables']],
  ],
};
