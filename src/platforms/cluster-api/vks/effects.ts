import { fieldsAt, type Manifest } from '../../../core/documents';
import { numberAt, stringAt, unique, valueAt, words } from '../../../core/values';
import type { Comparison, Effect, FieldChanges } from '../../../model';
import { harmless, refused, rolls, scalingEffects, type SizedPool, undeliveredCa } from '../../../model/reading';
import { boundsAt, minorStep, sizedPool } from '../../shared/cluster-api';
import { clusterEffects } from '../rollouts';
import { IN_PLACE } from '../updates';
import { poolEntries, TOPOLOGY } from './classes';
import type { VksTopology } from './read';

/** The variables that are known to describe machines. What any other does is the class's business. */
const MACHINE_VARIABLES = words(
  'osConfiguration proxy trust vmClass storageClass volumes nodePoolVolumes controlPlaneVolumes ntp user clusterConfig',
);

/** These only make objects within the cluster. */
const STORAGE_VARIABLES = words('defaultStorageClass defaultVolumeSnapshotClass storageClasses volumeSnapshotClasses');

const OS_IMAGE = 'run.tanzu.vmware.com/resolve-os-image';

interface ClassPool extends SizedPool {
  /** Of its fields, as a comparison names them. */
  readonly keys: readonly string[];
  readonly overridden: readonly unknown[];
}

function poolsOf(cluster: Manifest): ClassPool[] {
  return poolEntries(cluster).map(({ pool, path }) => ({
    ...sizedPool(pool, numberAt(cluster, [...path, 'replicas']), valueAt(cluster, path)),
    keys: path.map((key) => (typeof key === 'number' ? pool : key)),
    overridden: fieldsAt(cluster, [...path, 'variables', 'overrides'], 'name').map(({ value }) => value),
  }));
}

function takeVariables(fields: FieldChanges, list: readonly string[]): string[] {
  fields.take(...STORAGE_VARIABLES.map((name) => [...list, name]));
  fields.take([...list, 'vsphereOptions', 'value', 'persistentVolumes']);
  return MACHINE_VARIABLES.filter((name) => {
    const variable = [...list, name];
    // The server adds defaults to these, but never a proxy or a CA.
    const inner = ['systemProxy', 'trust'].map((key) => [...variable, 'value', key]);
    const written = ['proxy', 'trust'].includes(name) ? [variable] : inner;
    return [...fields.take(...written), ...fields.takeBelow(variable)].length > 0;
  });
}

function ownCauses(fields: FieldChanges, { keys }: ClassPool): string[] {
  const inPlace = words(`${IN_PLACE} replicas rollout.strategy remediation healthCheck metadata.labels`);
  fields.take(...inPlace.map((field) => [...keys, ...field.split('.')]), ...boundsAt(keys));
  const image = fields.takeBelow([...keys, 'metadata', 'annotations', OS_IMAGE]).length > 0 ? ['the node image'] : [];
  const own = ['class', 'failureDomain', 'failureDomains'].filter((key) => fields.take([...keys, key]).length > 0);
  return [...image, ...own, ...takeVariables(fields, [...keys, 'variables', 'overrides'])];
}

function classEffects(fields: FieldChanges): Effect[] {
  const { before, after } = fields;
  const [old, next] = [poolsOf(before), poolsOf(after)];
  const step = minorStep(stringAt(before, [...TOPOLOGY, 'version']), stringAt(after, [...TOPOLOGY, 'version']));
  const shared = [
    ...fields.take('spec.topology.classRef.name').map(() => 'the class'),
    ...fields.take('spec.topology.version').map(() => 'the version'),
    ...fields.take('spec.topology.rollout.after'),
  ];
  const variables = takeVariables(fields, ['spec', 'topology', 'variables']);
  const kept = next.filter((pool) => old.some(({ name }) => name === pool.name));
  const causes = kept.map((pool) => {
    const inherited = variables.filter((name) => !pool.overridden.includes(name));
    return [...shared, ...inherited, ...ownCauses(fields, pool)];
  });
  // All fields of a pool that comes or goes.
  for (const { name, keys } of [...old, ...next]) if (!kept.some((pool) => pool.name === name)) fields.take(keys);
  const rolling = kept.filter((_, index) => causes[index]?.length);
  const why = "Cluster API's webhook lets it go only up, and without an upgrade plan by one minor version";
  return [
    ...refused(step < 0 || step > 1 ? ['spec.topology.version'] : [], why),
    ...rolls(rolling, unique(causes.flat())),
    ...scalingEffects(old, next),
  ];
}

export function vksEffects({ before, after, fields }: Comparison<VksTopology>): Effect[] {
  if (after.object.kind !== 'Cluster')
    return [
      ...harmless(fields.take('spec.proxy', 'spec.trust'), "is taken up at each cluster's next rolling update"),
      ...rolls([], fields.take('spec.settings.network.proxy', 'spec.settings.network.trust')),
    ];
  const effects = fields.isChanged ? [...clusterEffects(fields), ...classEffects(fields)] : [];
  const isRolling = effects.some(({ impact }) => impact === 'rolls-nodes');
  return isRolling ? effects : [...effects, ...undeliveredCa(before, after)];
}
