/** How a VKS cluster is made. */
import { annotate, manifest } from '../../../core/documents';
import { listAt, merge, stringAt } from '../../../core/values';
import { DEFAULT_POOL, type Generated, type Named, replicasOf } from '../../../model/writing';
import {
  autoscalerMetadata,
  CAPI_GROUP,
  clusterNetwork,
  isAutoscaled,
  partsOfCapiCluster,
} from '../../shared/cluster-api';
import { variableAnnotation } from '../class/fill';
import { CLUSTER_FIELDS } from '../props';
import { vks } from '.';
import { classNameOf, isBuiltinSince, SHAPE_ANNOTATION, shapeOfClass, TOPOLOGY } from './classes';
import { configureVksCluster, trustOnVksCluster, type VksKind } from './configure';
import { imageMetadata, overridesOf, variablesOf } from './machines';
import { vksClusterSchema, type VksProps } from './props';
import { classAddresses } from './read';

function buildVksCluster(props: Named<VksProps>): Generated {
  const { clusterClass, controlPlane = {} } = props;
  const version = props.capiVersion ?? (isBuiltinSince(clusterClass, 5) ? 'v1beta2' : 'v1beta1');
  const classNamespace =
    props.clusterClassNamespace ?? (isBuiltinSince(clusterClass, 3) ? 'vmware-system-vks-public' : undefined);
  const shape = props.variableShape ?? shapeOfClass(clusterClass) ?? 'current';
  const pools: NonNullable<VksProps['nodePools']> = props.nodePools ?? [DEFAULT_POOL];
  const scaled = listAt(props.overrides, [...TOPOLOGY, 'workers', 'machineDeployments'])
    .filter(isAutoscaled)
    .map((pool) => stringAt(pool, ['name']));
  const machineDeployments = pools.map((pool) => ({
    class: 'node-pool',
    name: pool.name,
    metadata: merge(autoscalerMetadata(pool.autoScaling), imageMetadata(pool, props)),
    replicas: replicasOf(pool, scaled.includes(pool.name)),
    failureDomain: pool.failureDomain,
    variables: overridesOf(pool, props, shape),
  }));
  // No controlPlaneEndpoint: with one set, the Supervisor makes no load balancer.
  const cluster = manifest(`${CAPI_GROUP}/${version}`, 'Cluster', props.name, props.namespace, {
    spec: {
      clusterNetwork: clusterNetwork(props.network),
      topology: {
        ...(version === 'v1beta2'
          ? { classRef: { name: clusterClass, namespace: classNamespace } }
          : { class: clusterClass, classNamespace }),
        version: props.kubernetesVersion,
        controlPlane: {
          replicas: controlPlane.replicas ?? 3,
          metadata: imageMetadata(controlPlane, props),
          variables: overridesOf(controlPlane, props, shape),
        },
        workers: pools.length > 0 ? { machineDeployments } : undefined,
        variables: variablesOf(props),
      },
    },
  });
  if ((props.proxy ?? props.additionalTrustedCa) && shape !== shapeOfClass(clusterClass))
    annotate(cluster, SHAPE_ANNOTATION, shape);
  return { objects: [cluster], diagnostics: [] };
}

export const vksClusterKind: VksKind = {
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
  // It hands a cluster whose class is not known over to the reader of one's own classes.
  annotatedProps: (props) => [variableAnnotation(props)],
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
