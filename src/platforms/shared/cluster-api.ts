/** What VKS and kubeadm clusters share: Cluster API's Cluster object. */
import { groupOf, Inventory, type Manifest, nameOf } from '../../core/documents';
import { entriesIn, type Json, type Path, stringAt, valueAt, words } from '../../core/values';
import type { Effect, FieldChanges, FieldPattern, Network } from '../../model';
import { DEFAULT_SERVICE_DOMAIN, dotted, networksAt, refused, type SizedPool } from '../../reading';

export const CAPI_GROUP = 'cluster.x-k8s.io';
export const CLUSTER = `Cluster.${CAPI_GROUP}`;
export const CLUSTER_NETWORK: Path = ['spec', 'clusterNetwork'];
export const SERVICE_DOMAIN: Path = [...CLUSTER_NETWORK, 'serviceDomain'];
export const ENDPOINT: Path = ['spec', 'controlPlaneEndpoint'];
export const API_PORT = 6443;
export const DEFAULT_PODS = '192.168.0.0/16';
export const DEFAULT_SERVICES = '10.96.0.0/12';

export function clusterNetworks(
  object: Manifest,
  path: Path,
  defaults: { pods?: string; services?: string } = {},
): Network[] {
  return (['pods', 'services'] as const).flatMap((role) =>
    networksAt(role, object, [...path, role, 'cidrBlocks'], [], defaults[role]),
  );
}

export function clusterNetwork(network: { pods?: string[]; services?: string[]; serviceDomain?: string } = {}): Json {
  return {
    pods: { cidrBlocks: network.pods ?? [DEFAULT_PODS] },
    services: { cidrBlocks: network.services ?? [DEFAULT_SERVICES] },
    serviceDomain: network.serviceDomain ?? DEFAULT_SERVICE_DOMAIN,
  };
}

const AUTOSCALER_BOUNDS = ['min', 'max'].map(
  (bound) => `${CAPI_GROUP}/cluster-api-autoscaler-node-group-${bound}-size`,
);

/** The metadata that hands a pool to the cluster autoscaler. */
export function autoscalerMetadata(bounds: { min: number; max: number } | undefined): Json | undefined {
  const [min = '', max = ''] = AUTOSCALER_BOUNDS;
  return bounds && { annotations: { [min]: String(bounds.min), [max]: String(bounds.max) } };
}

/** For a MachineDeployment, or a pool of a Cluster's topology. */
export function isAutoscaled(pool: unknown): boolean {
  return AUTOSCALER_BOUNDS.some((key) => valueAt(pool, ['metadata', 'annotations', key]) !== undefined);
}

const FIXED = [
  'clusterNetwork.pods',
  'clusterNetwork.services',
  'clusterNetwork.serviceDomain',
  'controlPlaneEndpoint',
];

/** Controllers fill these in, so one that is set on only one side is no change. */
export function fixedClusterFields(fields: FieldChanges): Effect[] {
  const isSet = (path: string): boolean =>
    [fields.before, fields.after].every((object) => valueAt(object, dotted(path)) !== undefined);
  const changed = fields.take(...FIXED.map((field) => `spec.${field}`)).filter(isSet);
  return refused(changed, 'the CRD admits it, but Cluster API never applies it to a running cluster');
}

/** `owner` has the autoscaler's bounds in its metadata. */
export function sizedPool(name: string, replicas: number | undefined, owner: unknown): SizedPool {
  const [min, max] = AUTOSCALER_BOUNDS.map((key) => stringAt(owner, ['metadata', 'annotations', key])).map((bound) =>
    bound === undefined ? undefined : Number(bound),
  );
  return { name, replicas, isFixed: replicas !== undefined, min, max };
}

/** The fields of those bounds, for an owner at a path. */
export function boundsAt(path: readonly string[]): FieldPattern[] {
  return AUTOSCALER_BOUNDS.map((key) => [...path, 'metadata', 'annotations', key]);
}

/** What Cluster API copies onto running machines, or reads only when it makes or deletes one. */
export const IN_PLACE = words(
  `nodeDrainTimeout nodeVolumeDetachTimeout nodeDeletionTimeout deletion readinessGates minReadySeconds`,
);

/** By how many minor versions a version goes up. Zero, if one of them is none. */
export function minorStep(old: string | undefined, next: string | undefined): number {
  const [from, to] = [old, next].map((version) => Number(/^v?1\.(\d+)/.exec(version ?? '')?.[1]));
  return (to ?? 0) - (from ?? 0) || 0;
}

/** Follows a reference of either API version. */
export function follow(from: Manifest, path: Path, inventory: Inventory): Manifest | undefined {
  const reference = valueAt(from, path);
  const group = stringAt(reference, ['apiGroup']) ?? groupOf(valueAt(reference, ['apiVersion']));
  return inventory.find(`${stringAt(reference, ['kind'])}.${group}`, stringAt(reference, ['name']), from);
}

function referencesIn(value: unknown, path: Path): Path[] {
  return entriesIn(value).flatMap(([key, item]) =>
    /(Ref|Template)$/.test(String(key)) && stringAt(item, ['kind'])
      ? [[...path, key]]
      : referencesIn(item, [...path, key]),
  );
}

/** A Cluster's pools and health checks and all that these and the Cluster refer to, whichever its providers are. */
export function partsOfCapiCluster(cluster: Manifest, inventory: Inventory): Manifest[] {
  // Those of a ClusterClass are made by its controller.
  if (valueAt(cluster, ['spec', 'topology']) !== undefined) return [];
  const members = ['MachineDeployment', 'MachinePool', 'MachineHealthCheck'].flatMap((kind) =>
    inventory.where(`${kind}.${CAPI_GROUP}`, ['spec', 'clusterName'], nameOf(cluster), cluster),
  );
  const found = new Set([cluster, ...members]);
  for (const object of found)
    for (const path of referencesIn(object.spec, ['spec'])) found.add(follow(object, path, inventory) ?? cluster);
  return [...found].slice(1);
}
