/** What rolls (hypershift-operator/controllers/nodepool/config.go), and what restarts a hosted control plane. */
import { fieldsAt, type Inventory, type Manifest, nameOf } from '../../../core/documents';
import { entriesIn, isMap, numberAt, type Path, stringAt, unique, words } from '../../../core/values';
import type { Comparison, Effect, FieldChanges, FieldPattern } from '../../../model';
import {
  gainsCertificates,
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
import { DEFAULTS, takeImmutable } from './immutable';
import { ADDITIONAL_CA, type HostedTopology, TRUSTED_CA } from './read';

const ROLLS_ALL = [
  ...words(
    'configuration.proxy configuration.image imageContentSources pullSecret.name additionalTrustBundle.name sshKey.name',
  ),
  // The CRD lets these be added or removed, but the forwarder on every node and the nodes' list are made from them.
  ...words('networking.machineNetwork networking.apiServer.port networking.apiServer.advertiseAddress'),
].map((field) => `spec.${field}`);

/** They are in the pod templates of the control plane, or in its configuration's hash. */
const RESTARTS: readonly FieldPattern[] = [
  ...words(`controlPlaneRelease nodeSelector tolerations labels auditWebhook configuration.oauth configuration.scheduler
    configuration.apiServer.audit`).map((field) => `spec.${field}`),
  ['metadata', 'annotations', 'hypershift.openshift.io/restart-date'],
];

const SSH_KEY: Path = ['spec', 'sshKey', 'name'];

function poolOf(pool: Manifest): SizedPool {
  const replicas = numberAt(pool, ['spec', 'replicas']);
  const [min, max] = ['min', 'max'].map((bound) => numberAt(pool, ['spec', 'autoScaling', bound]));
  return {
    name: nameOf(pool),
    replicas: replicas ?? numberAt(pool, ['status', 'replicas']),
    isFixed: replicas !== undefined,
    min,
    max,
  };
}

export function nodePoolEffects(fields: FieldChanges, inventories: readonly Inventory[]): Effect[] {
  const { before, after } = fields;
  const immutable = takeImmutable(fields);
  fields.takeDefaults(DEFAULTS);
  fields.take('spec.replicas', 'spec.autoScaling');
  const configs = ['config', 'tuningConfig'].flatMap((key) => fieldsAt(after, ['spec', key], 'name'));
  const isReplaced = stringAt(after, ['spec', 'management', 'upgradeType']) === 'Replace';
  const causes = [
    ...fields.take('spec.release.image', 'spec.config', 'spec.tuningConfig'),
    ...(isReplaced && fields.takeBelow('spec.platform').length > 0 ? ['spec.platform'] : []),
    ...configs.flatMap(({ value }) =>
      hasNewContent('ConfigMap', value, fields, inventories) ? `the ConfigMap ${value}` : [],
    ),
  ];
  const later = fields.take('spec.nodeLabels', 'spec.taints');
  fields.take(
    'spec.nodeDrainTimeout',
    'spec.nodeVolumeDetachTimeout',
    'spec.management.replace',
    'spec.management.inPlace',
  );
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
  const known = [TRUSTED_CA, ADDITIONAL_CA, SSH_KEY, ['spec', 'pullSecret', 'name']].map((path) =>
    stringAt(fields.after, path),
  );
  return unique(referencesIn(fields.after.spec))
    .filter((name) => !known.includes(name))
    .flatMap((name) =>
      ['ConfigMap', 'Secret']
        .filter((kind) => hasNewContent(kind, name, fields, inventories))
        .map((kind): Effect => ({
          impact: 'unknown',
          reason: `The ${kind} ${name} changes, and what that does is not known.`,
        })),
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
  return [
    ...refused(immutable, 'the API server refuses it as immutable'),
    ...rolls(
      parts.map((pool) => poolOf(pool.after)),
      causes,
    ),
    ...parts.flatMap((pool) => nodePoolEffects(pool, inventories)),
    ...poolEffects(before.parts.map(poolOf), after.parts.map(poolOf)),
    ...upgrade,
    ...restarts('pods of the control plane', fields.take(...RESTARTS)),
    ...changedReferences(fields, inventories),
    ...(causes.length === 0 && gainsCertificates(before, after)
      ? [undeliveredCa('New nodes may fail to boot until something rolls their pool')]
      : []),
  ];
}
