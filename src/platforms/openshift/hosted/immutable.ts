/** The changes of a HostedCluster and a NodePool that their CRDs refuse. */
import type { Manifest } from '../../../core/documents';
import { sameJson, unique, valueAt } from '../../../core/values';
import type { FieldChanges } from '../../../model';
import { below, dotted } from '../../../model/reading';
import { DEFAULT_ISSUER, DEFAULT_NETWORKS } from './read';

/** Gets the field of both versions, with its default, and the key within it that its row names. */
type Refuses = (old: unknown, next: unknown, key?: string) => boolean;

/** A rule on a field holds only while the field is there on both sides. */
const changed: Refuses = (old, next) => old !== undefined && next !== undefined && !sameJson(old, next);
const changedOnceSet: Refuses = (old, next) => old !== '' && changed(old, next);

/** These are rules on the map around the field. */
const removed: Refuses = (old, next, key = '') =>
  next !== undefined && valueAt(old, [key]) !== undefined && valueAt(next, [key]) === undefined;
const addedOrRemoved: Refuses = (old, next, key) => removed(old, next, key) || removed(next, old, key);

/** `since` is the minor version of the first operator with the rule, where an earlier one has the field without it. */
type Row = readonly [field: string, refuses: Refuses, named?: string, since?: number];

export const inSpec = (fields: string): string[] => below('spec', fields);
const rows = (refuses: Refuses, fields: string): Row[] => inSpec(fields).map((field) => [field, refuses]);
const OVN = 'spec.operatorConfiguration.clusterNetworkOperator.ovnKubernetesConfig';

/** Only a missing `etcd` has a default. */
const managementOf = (etcd: unknown): unknown => (etcd ? valueAt(etcd, ['managementType']) : 'Managed');
const changedServices: Refuses = (old, next, key = '') =>
  valueAt(next, ['platform', 'type']) !== 'IBMCloud' && changed(valueAt(old, [key]), valueAt(next, [key]));
const leavesFeatureSet: Refuses = (old, next) =>
  changed(old, next) && (old === 'OKD' ? next === '' : String(old).endsWith('NoUpgrade'));

/** The CRD's transition rules. The conformance suite finds them there, and tries each on an API server. */
const CLUSTER_RULES: readonly Row[] = [
  ...rows(
    changed,
    `platform.type networking.clusterNetwork networking.serviceNetwork networking.machineNetwork networking.allocateNodeCIDRs
    networking.apiServer.port networking.apiServer.advertiseAddress dns.baseDomainPrefix issuerURL fips capabilities olmCatalogPlacement
    etcd.managed.storage.persistentVolume.size etcd.managed.storage.persistentVolume.storageClassName
    operatorConfiguration.clusterNetworkOperator.disableMultiNetwork operatorConfiguration.clusterNetworkOperator.ovnKubernetesConfig.mtu
    platform.kubevirt.baseDomainPassthrough platform.kubevirt.credentials.infraNamespace platform.kubevirt.credentials.infraKubeConfigSecret
    platform.kubevirt.generateID platform.kubevirt.storageDriver.type platform.kubevirt.storageDriver.manual platform.azure.location platform.azure.resourceGroup
    platform.azure.securityGroupID platform.azure.subnetID platform.azure.subscriptionID platform.azure.vnetID platform.azure.private.type
    platform.azure.private.privateLink.natSubnetID platform.azure.private.swift.podNetworkInstance`,
  ),
  ...rows(changedOnceSet, 'infraID clusterID dns.baseDomain dns.privateZoneID dns.publicZoneID'),
  ['spec', changedServices, 'services'],
  ['spec', removed, 'secretEncryption', 22],
  ['spec.controllerAvailabilityPolicy', changed, undefined, 19],
  ['spec.etcd.managed.storage', addedOrRemoved, 'restoreSnapshotURL', 22],
  ['spec.etcd.managed.storage.restoreSnapshotURL', changed, undefined, 22],
  ['spec.configuration.featureGate.featureSet', leavesFeatureSet],
  ['spec.etcd', (old, next) => changed(managementOf(old), managementOf(next)), 'managementType'],
  ['spec.platform.kubevirt.storageDriver', addedOrRemoved, 'manual'],
  [OVN, removed, 'mtu'],
  ['spec.platform.kubevirt', removed, 'generateID'],
  ['spec.platform.azure', removed, 'topology'],
  ['spec.platform.azure', addedOrRemoved, 'private'],
  ['spec.platform.azure.topology', (old, next) => changed(old, next) && (old === 'Public' || next === 'Public')],
];

const POOL_RULES = rows(changed, 'platform.type management.upgradeType arch clusterName platform.azure.subnetID');

/** The CRDs' own. Those within a cloud's block or the operators' count only where the map around them is there. */
export const DEFAULTS: Readonly<Record<string, unknown>> = {
  'spec.networking.clusterNetwork': [{ cidr: DEFAULT_NETWORKS.pods[4] }],
  'spec.networking.serviceNetwork': [{ cidr: DEFAULT_NETWORKS.services[4] }],
  'spec.networking.networkType': 'OVNKubernetes',
  'spec.issuerURL': DEFAULT_ISSUER,
  'spec.capabilities': {},
  'spec.olmCatalogPlacement': 'management',
  'spec.controllerAvailabilityPolicy': 'HighlyAvailable',
  'spec.infrastructureAvailabilityPolicy': 'SingleReplica',
  'spec.autoscaling.scaling': 'ScaleUpAndScaleDown',
  'spec.etcd.managed.storage.persistentVolume.size': '8Gi',
  'spec.operatorConfiguration.clusterNetworkOperator.disableMultiNetwork': false,
  'spec.platform.azure.resourceGroup': 'default',
  'spec.platform.kubevirt.storageDriver.type': 'Default',
  'spec.arch': 'amd64',
};

function withDefault(object: Manifest, field: string): unknown {
  const path = dotted(field);
  const hasDefault =
    !/^spec\.(platform|operatorConfiguration)\./.test(field) || valueAt(object, path.slice(0, -1)) !== undefined;
  return valueAt(object, path) ?? (hasDefault ? DEFAULTS[field] : undefined);
}

/** Takes the changes that the API server refuses. Without the operator's version, the latest rules hold. */
export function takeImmutable(fields: FieldChanges, operatorVersion = ''): string[] {
  if (!fields.isChanged) return [];
  const minor = Number(/^v?4\.(\d+)/.exec(operatorVersion)?.[1] ?? Infinity);
  const { before, after } = fields;
  const rules = after.kind === 'NodePool' ? POOL_RULES : CLUSTER_RULES;
  const names = rules.flatMap(([field, refuses, named, since = 0]) => {
    const name = named ? `${field}.${named}` : field;
    // What a controller has written stays when a manifest without it is applied.
    const isKept = !(name in DEFAULTS) && fields.isFilledIn(name);
    if (minor < since || isKept || !refuses(withDefault(before, field), withDefault(after, field), named)) return [];
    return name;
  });
  fields.take(...names);
  return unique(names);
}
