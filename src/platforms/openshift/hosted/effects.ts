/** What a change does to a hosted cluster: what its CRDs refuse, what rolls the nodes, and what restarts the control plane. */
import { fieldsAt, type Inventory, type Manifest, nameOf } from '../../../core/documents';
import { unique } from '../../../core/values/collections';
import { entriesIn, isMap, numberAt, type Path, stringAt } from '../../../core/values/json';
import { type Comparison, type Effect, type FieldChanges, type FieldPattern } from '../../../model';
import {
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
import { DEFAULTS, inSpec, takeImmutable } from './immutable';
import { ADDITIONAL_CA, type HostedTopology, TRUSTED_CA } from './read';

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
