/** What VKS and kubeadm clusters share: Cluster API's Cluster object. */
import { groupOf, type Inventory, kindOf, type Manifest, nameOf, namespaceOf } from '../../core/documents';
import { groupBy, type Json, type Path, remembered, stringAt, stringsIn, valueAt, words } from '../../core/values';
import type { Network } from '../../model';
import { type ByRole, DEFAULT_SERVICE_DOMAIN, networksAt, type SizedPool } from '../../model/reading';

export const CAPI_GROUP = 'cluster.x-k8s.io';
export const CLUSTER = `Cluster.${CAPI_GROUP}`;
export const CLUSTER_NETWORK: Path = ['spec', 'clusterNetwork'];
export const ENDPOINT: Path = ['spec', 'controlPlaneEndpoint'];
const CLUSTER_NAME: Path = ['spec', 'clusterName'];
export const API_PORT = 6443;
export const DEFAULT_SERVICES = '10.96.0.0/12';
export const DEFAULT_NETWORKS = { pods: '192.168.0.0/16', services: DEFAULT_SERVICES };

export function clusterNetworks(object: Manifest, path: Path, defaults: ByRole<string> = {}): Network[] {
  return (['pods', 'services'] as const).flatMap((role) =>
    networksAt(role, object, [...path, role, 'cidrBlocks'], [], defaults[role]),
  );
}

export function clusterNetwork(network: { pods?: string[]; services?: string[]; serviceDomain?: string } = {}): Json {
  return {
    pods: { cidrBlocks: network.pods ?? [DEFAULT_NETWORKS.pods] },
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
  return boundsAt([]).some((path) => valueAt(pool, path) !== undefined);
}

/** `owner` has the autoscaler's bounds in its metadata. */
export function sizedPool(name: string, replicas: number | undefined, owner: unknown): SizedPool {
  const bounds = boundsAt([]).map((path) => stringAt(owner, path));
  const [min, max] = bounds.map((bound) => (bound === undefined ? undefined : Number(bound)));
  return { name, replicas, isFixed: replicas !== undefined, min, max };
}

/** The fields of those bounds, for an owner at a path. */
export function boundsAt(path: readonly string[]): string[][] {
  return AUTOSCALER_BOUNDS.map((key) => [...path, 'metadata', 'annotations', key]);
}

/** By how many minor versions a version goes up. Zero, if one of them is none. */
export function minorStep(old: unknown, next: unknown): number {
  const [from, to] = [old, next].map((version) => Number(/^v?1\.(\d+)/.exec(String(version))?.[1]));
  return (to ?? 0) - (from ?? 0) || 0;
}

/** Whether an object of Cluster API or a provider may be a part. Controllers make some, and a Cluster is nobody's. */
function mayBePart(object: Manifest): boolean {
  return (
    /(cluster\.x-k8s|metal3)\.io$/.test(groupOf(object.apiVersion)) &&
    !/^(Cluster|MachineSet|\w*Machine|KubeadmConfig)$/.test(kindOf(object)) &&
    valueAt(object, ['metadata', 'labels', `topology.${CAPI_GROUP}/owned`]) === undefined
  );
}

/**
 * A Cluster's pools and health checks, and all that these and the Cluster name, whichever its providers are. Many
 * references are a bare name, so each string is taken for one.
 */
export function partsOfCapiCluster(cluster: Manifest, inventory: Inventory): Manifest[] {
  const own = nameOf(cluster);
  // A ClusterClass makes the pools itself.
  const kinds = valueAt(cluster, ['spec', 'topology']) ? [] : words('MachineDeployment MachinePool MachineHealthCheck');
  const members = kinds.flatMap((kind) => inventory.where(`${kind}.${CAPI_GROUP}`, CLUSTER_NAME, own, cluster));
  const isOwn = (object: Manifest): boolean => (stringAt(object, CLUSTER_NAME) ?? own) === own;
  const byName = remembered(inventory, 'provider objects', () =>
    groupBy(inventory.objects.filter(mayBePart), (object) => `${namespaceOf(object)}/${nameOf(object)}`),
  );
  // An object without a namespace gets one when it is applied.
  const named = (name: string): Manifest[] =>
    [namespaceOf(cluster), undefined].flatMap((namespace) => byName.get(`${namespace}/${name}`) ?? []);
  const found = new Set([cluster, ...members]);
  for (const object of found)
    for (const [, name] of stringsIn(object.spec)) for (const part of named(name)) if (isOwn(part)) found.add(part);
  return [...found].slice(1);
}
