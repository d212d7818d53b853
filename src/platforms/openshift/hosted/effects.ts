/** What a change does to a hosted cluster: what its CRDs refuse, what rolls the nodes, and what restarts the control plane. */
import { fieldsAt, type Inventory, type Manifest, nameOf } from '../../../core/documents';
import { unique } from '../../../core/values/collections';
import { entriesIn, isMap, numberAt, type Path, sameJson, stringAt, valueAt } from '../../../core/values/json';
import { words } from '../../../core/values/text';
import { type Comparison, type Effect, type FieldChanges, type FieldPattern, isLive } from '../../../model';
import {
  dotted,
  harmless,
  hasNewContent,
  poolEffects,
  refused,
  restarts,
  rolls,
  type SizedPool,
  sizeEffects,
  undeliveredCa,
} from '../../../model/reading';
import { ADDITIONAL_CA, DEFAULT_ISSUER, DEFAULT_NETWORKS, type HostedTopology, TRUSTED_CA } from './read';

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

const inSpec = (fields: string): string[] => words(fields).map((field) => `spec.${field}`);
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
const DEFAULTS: Readonly<Record<string, unknown>> = {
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
function takeImmutable(fields: FieldChanges, operatorVersion = ''): string[] {
  if (!fields.isChanged) return [];
  const minor = Number(/^v?4\.(\d+)/.exec(operatorVersion)?.[1] ?? Infinity);
  const { before, after } = fields;
  const rules = after.kind === 'NodePool' ? POOL_RULES : CLUSTER_RULES;
  const names = rules.flatMap(([field, refuses, named, since = 0]) => {
    // What a controller has written stays when a manifest without it is applied.
    const isKept = named === 'generateID' && isLive(before) && !isLive(after);
    if (minor < since || isKept || !refuses(withDefault(before, field), withDefault(after, field), named)) return [];
    return named ? `${field}.${named}` : field;
  });
  fields.take(...names);
  return unique(names);
}

/** hypershift-operator/controllers/nodepool/config.go. */
const ROLLS_ALL = [
  ...inSpec(`configuration.proxy configuration.image imageContentSources pullSecret.name additionalTrustBundle.name
    sshKey.name`),
  // The CRD lets these be added or removed, but the forwarder on every node and the nodes' list are made from them.
  ...inSpec('networking.machineNetwork networking.apiServer.port networking.apiServer.advertiseAddress'),
];

/** They are in the pod templates of the control plane, or in its configuration's hash. */
const RESTARTS: readonly FieldPattern[] = [
  ...inSpec(`controlPlaneRelease nodeSelector tolerations labels auditWebhook configuration.oauth configuration.scheduler
    configuration.apiServer.audit`),
  ['metadata', 'annotations', 'hypershift.openshift.io/restart-date'],
];

const SSH_KEY: Path = ['spec', 'sshKey', 'name'];

function poolOf(pool: Manifest): SizedPool {
  const replicas = numberAt(pool, ['spec', 'replicas']);
  const [min, max] = ['min', 'max'].map((bound) => numberAt(pool, ['spec', 'autoScaling', bound]));
  const observed = numberAt(pool, ['status', 'replicas']);
  return { name: nameOf(pool), replicas: replicas ?? observed, isFixed: replicas !== undefined, min, max };
}

export function nodePoolEffects(fields: FieldChanges, inventories: readonly Inventory[]): Effect[] {
  const { before, after } = fields;
  const immutable = takeImmutable(fields);
  fields.takeDefaults(DEFAULTS);
  fields.take('spec.replicas', 'spec.autoScaling');
  const configs = ['config', 'tuningConfig'].flatMap((key) => fieldsAt(after, ['spec', key], 'name'));
  const changedConfigs = configs.filter(({ value }) => hasNewContent('ConfigMap', value, fields, inventories));
  const isReplaced = stringAt(after, ['spec', 'management', 'upgradeType']) === 'Replace';
  const causes = [
    ...fields.take('spec.release.image', 'spec.config', 'spec.tuningConfig'),
    ...(isReplaced && fields.takeBelow('spec.platform').length > 0 ? ['spec.platform'] : []),
    ...changedConfigs.map(({ value }) => `the ConfigMap ${value}`),
  ];
  const later = fields.take('spec.nodeLabels', 'spec.taints');
  fields.take(...inSpec('nodeDrainTimeout nodeVolumeDetachTimeout management.replace management.inPlace'));
  return [
    ...refused(immutable, `the API server refuses it on the NodePool ${nameOf(after)}`),
    ...rolls([poolOf(after)], causes),
    ...sizeEffects(poolOf(before), poolOf(after)),
    ...harmless(later, 'reaches only the nodes that are made from now on'),
  ];
}

/** The names in every `{ name }` of a spec, each of which may be a ConfigMap's or a Secret's. */
function referencesIn(value: unknown): string[] {
  const name = isMap(value) && Object.keys(value).length === 1 ? stringAt(value, ['name']) : undefined;
  return name === undefined ? entriesIn(value).flatMap(([, item]) => referencesIn(item)) : [name];
}

/** The content of the CAs and of the pull secret rolls nothing. */
function changedReferences(fields: FieldChanges, inventories: readonly Inventory[]): Effect[] {
  const knownFields = [TRUSTED_CA, ADDITIONAL_CA, SSH_KEY, ['spec', 'pullSecret', 'name']];
  const known = knownFields.map((path) => stringAt(fields.after, path));
  const names = unique(referencesIn(fields.after.spec)).filter((name) => !known.includes(name));
  return names.flatMap((name) =>
    ['ConfigMap', 'Secret']
      .filter((kind) => hasNewContent(kind, name, fields, inventories))
      .map((kind) => ({ impact: 'unknown', reason: `The ${kind} ${name} changes, and what that does is not known.` })),
  );
}

export function hostedEffects({ before, after, fields, parts, options }: Comparison<HostedTopology>): Effect[] {
  const inventories = [before.inventory, after.inventory];
  const immutable = takeImmutable(fields, options.operatorVersion);
  fields.takeDefaults(DEFAULTS);
  fields.take('spec.channel', 'spec.updateService');
  const hasNewKey = hasNewContent('Secret', stringAt(after.object, SSH_KEY), fields, inventories);
  const causes = [...fields.take(...ROLLS_ALL), ...(hasNewKey ? ['the SSH key'] : [])];
  const upgrade = fields
    .take('spec.release.image')
    .map((field): Effect => ({ impact: 'restarts-pods', reason: `A change of ${field} upgrades the control plane.` }));
  const keptPools = parts.map((pool) => poolOf(pool.after));
  const withoutCa = 'New nodes may fail to boot until something rolls their pool';
  return [
    ...refused(immutable, 'the API server refuses it as immutable'),
    ...rolls(keptPools, causes),
    ...parts.flatMap((pool) => nodePoolEffects(pool, inventories)),
    ...poolEffects(before.parts.map(poolOf), after.parts.map(poolOf)),
    ...upgrade,
    ...restarts('pods of the control plane', fields.take(...RESTARTS)),
    ...changedReferences(fields, inventories),
    ...(causes.length === 0 ? undeliveredCa(before, after, withoutCa) : []),
  ];
}
