/** How a VKS cluster is made: its object, and the variables and the image of its control plane and pools. */
import { annotate, manifest } from '../../../core/documents';
import { canonicalJson, uniqueBy } from '../../../core/values';
import { type Json, listAt, merge, namedItem, stringAt, valueAt, withoutNulls } from '../../../core/values/json';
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
import {
  classNameOf,
  isBuiltinSince,
  OS_IMAGE,
  SHAPE_ANNOTATION,
  type ShapeName,
  shapeOfClass,
  TOPOLOGY,
  VARIABLES,
} from './classes';
import { configureVksCluster, trustOnVksCluster, type VksKind } from './configure';
import { vksClusterSchema, type VksProps } from './props';
import { classAddresses } from './read';

type Machines = Omit<NonNullable<VksProps['nodePools']>[number], 'name'>;

function variablesOf({ vmClass, storageClass, variables }: Machines): Json[] {
  const entries = Object.entries({ vmClass, storageClass, ...variables });
  return entries.flatMap(([name, value]) => (value === undefined ? [] : { name, value }));
}

const joinLists = (base: unknown[], over: unknown[]): unknown[] => uniqueBy([...base, ...over], canonicalJson);

/** An override replaces the whole variable, so it has to repeat what it takes from the cluster's. */
function overridesOf(machines: Machines, cluster: VksProps, shape: ShapeName): Json | undefined {
  const inherited = (name: string): unknown => {
    const item = namedItem(cluster.overrides, VARIABLES, name);
    return merge(cluster.variables?.[name], item && valueAt(cluster.overrides, [...item, 'value']));
  };
  const variables = { ...machines.variables };
  if (variables.osConfiguration) {
    const [base, own] = [inherited('osConfiguration'), variables.osConfiguration];
    const cas = (value: unknown): unknown[] => [...listAt(value, ['trust', 'additionalTrustedCAs'])];
    const trust = cas(own).length > 0 ? { trust: { additionalTrustedCAs: joinLists(cas(base), cas(own)) } } : undefined;
    variables.osConfiguration = merge(merge(base, own), trust);
  }

  const { nodeLabels: labels, taints } = machines;
  const pairs = labels && Object.entries(labels).map(([key, value]) => ({ key, value }));
  const node =
    shape === 'legacy'
      ? { nodePoolLabels: pairs, nodePoolTaints: taints }
      : { node: (labels ?? taints) && { labels, taints } };
  // One label of a key, and one taint of a key and an effect: the pool's.
  const byKey = (base: unknown[], over: unknown[]): unknown[] =>
    uniqueBy([...over, ...base], (item) => canonicalJson([valueAt(item, ['key']), valueAt(item, ['effect'])]));
  for (const [name, value] of Object.entries(withoutNulls(node)))
    variables[name] = merge(variables[name] ?? inherited(name), value, byKey);

  // v1beta2 rejects an empty list.
  const overrides = variablesOf({ ...machines, variables });
  return overrides.length > 0 ? { overrides } : undefined;
}

function imageMetadata(machines: Machines, cluster: VksProps): Json | undefined {
  const { os, version, contentLibrary } = machines.nodeImage ?? cluster.nodeImage ?? {};
  const keys = withoutNulls({ 'os-name': os, 'os-version': version, 'content-library': contentLibrary });
  const parts = Object.entries(keys).map((part) => part.join('='));
  return parts.length > 0 ? { annotations: { [OS_IMAGE]: parts.join(',') } } : undefined;
}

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
