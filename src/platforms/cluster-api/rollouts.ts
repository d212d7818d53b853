/** The effects that all of Cluster API's objects share, from the tables of updates.ts, and those of a Cluster's `topology`. */
import { kindOf, type Manifest, nameOf } from '../../core/documents';
import { listAt, mapAt, merge, numberAt, type Path, sameJson, stringAt, valueAt, words } from '../../core/values';
import type { Effect, FieldChanges, Pool } from '../../model';
import { below, changeOf, dotted } from '../../model/reading';
import { effectIf, refused, rolls, scalingEffects, type SizedPool, takeRows } from '../../model/reading/effects';
import { boundsAt, CAPI_GROUP, minorStep, sizedPool } from '../shared/cluster-api';
import { CLUSTER_REFS, FIELDS, IMMUTABLE_TEMPLATES, IN_PLACE, refusalsOf } from './updates';
import { poolEntries, TOPOLOGY } from './vks/classes';

export const WEBHOOK = "Cluster API's webhook";
const PAUSED = ['metadata', 'annotations', `${CAPI_GROUP}/paused`];

/** Takes the fields that the kind's table has. `causes` are those that outdate its machines, and `effects` what else happens. */
export function takeKnown(fields: FieldChanges): { causes: string[]; effects: Effect[] } {
  const { before, after } = fields;
  const changed = takeRows(fields, FIELDS[kindOf(after)] ?? []);
  fields.take('spec.paused', PAUSED);
  const refusal = `${WEBHOOK} refuses the ${kindOf(after)} ${nameOf(after)}`;
  const effects = [
    ...refused(changed('refused'), `${WEBHOOK} refuses it`),
    ...refusalsOf(before, after).map((why): Effect => ({ impact: 'refused', reason: `${refusal}: ${why}.` })),
    ...changeOf(changed('restarts-dns'), 'restarts-pods', "restarts CoreDNS's pods"),
  ];
  return { causes: changed('rolls'), effects };
}

/** Takes a template's content. `edited` are the fields of it that change under its old name. */
export function takeTemplate(fields: FieldChanges): { edited: string[]; refusals: Effect[] } {
  const { before, after } = fields;
  const kind = kindOf(after);
  // Metal3's controllers read the last two from the template itself.
  fields.take('spec.template.metadata', 'spec.nodeReuse', 'spec.template.spec.automatedCleaningMode');
  const isProviders = /(Machine|Cluster)Template$/.test(kind);
  // How a provider converts its fields is not known, and neither are its defaults.
  if (isProviders && before.apiVersion !== after.apiVersion) return { edited: [], refusals: [] };
  const content = kind.endsWith('Template') ? 'spec.template.spec' : 'spec';
  const edited = isProviders ? fields.takeBelow(content) : fields.take(content);
  const why = `a webhook refuses it on the ${kind} ${nameOf(after)}, so the template needs a new name`;
  return { edited, refusals: IMMUTABLE_TEMPLATES.includes(kind) ? refused(edited, why) : takeKnown(fields).effects };
}

export type Holds = readonly (string | undefined)[];

/** Why a pool's outdated machines stay. `pool` is the spec of `owner`, or an entry in its topology. */
export function holdOf(pool: unknown, owner: Manifest, cluster: Manifest = {}): string | undefined {
  const isPaused = (object: Manifest): boolean => valueAt(object, ['spec', 'paused']) === true;
  const paused = valueAt(owner, PAUSED) === undefined ? [owner, cluster].find(isPaused) : owner;
  if (paused) return `until you unpause the ${kindOf(paused)} ${nameOf(paused)}`;
  const isManual = valueAt(pool, dotted('rollout.strategy.type')) === 'OnDelete';
  return isManual ? 'until you delete them, as its strategy is OnDelete' : undefined;
}

/** `holds` are those before and after the change. `isLeft` is for a MachinePool, of which Cluster API replaces no machine. */
export function rollEffects(pool: Pool, causes: readonly string[], [was, is]: Holds, isLeft = false): Effect[] {
  if (is) return rolls([pool], causes, `they keep the old settings ${is}`);
  const maybe = `reaches the running machines of ${pool.name} only if its provider replaces them. If it does not, replace them yourself`;
  if (isLeft) return changeOf(causes, 'unknown', maybe);
  const freed = `The rollout of ${pool.name} is no longer paused or manual, so it rolls if an earlier change is waiting.`;
  return causes.length > 0 ? rolls([pool], causes) : effectIf(was, 'unknown', freed);
}

/** A time after which a pool rolls asks for nothing once it is taken away. */
export function takeRolloutAfter(fields: FieldChanges, keys: readonly string[], owner: unknown): string[] {
  const changed = fields.take([...keys, 'rollout', 'after']);
  return valueAt(owner, ['rollout', 'after']) ? changed : [];
}

/** Controllers fill the network and the endpoint in, so one that is set on only one side is no change. */
export function clusterEffects(fields: FieldChanges): Effect[] {
  if (kindOf(fields.after) !== 'Cluster') return [];
  const isSet = (path: string): boolean =>
    [fields.before, fields.after].every((object) => valueAt(object, dotted(path)) !== undefined);
  const network = below('spec.clusterNetwork', 'pods services serviceDomain');
  const changed = fields.take(...network, 'spec.controlPlaneEndpoint').filter(isSet);
  fields.take(...CLUSTER_REFS.filter((reference) => !isSet(reference)));
  const why = 'the CRD accepts it, but Cluster API never applies it to a running cluster';
  return [...refused(changed, why), ...takeKnown(fields).effects];
}

export interface ClassPool extends SizedPool {
  /** Of its entry in the topology. */
  readonly path: Path;
  /** The same, as a comparison names it. */
  readonly keys: readonly string[];
  /** Its entry, over what its class gives every such pool. */
  readonly entry: unknown;
}

function poolsOf(cluster: Manifest, owner: Manifest | undefined): ClassPool[] {
  return poolEntries(cluster).map(({ pool, path }) => {
    const own = mapAt(cluster, path);
    const worker = listAt(owner, ['spec', ...path.slice(2, -1)]).find((each) => valueAt(each, ['class']) === own.class);
    const keys = path.map((key) => (typeof key === 'number' ? pool : key));
    return { ...sizedPool(pool, numberAt(own, ['replicas']), own), path, keys, entry: merge(worker, own) };
  });
}

function ownCauses(fields: FieldChanges, old: ClassPool, { keys, entry }: ClassPool): string[] {
  const inPlace = words(`${IN_PLACE} replicas rollout.strategy remediation healthCheck metadata.labels`);
  fields.take(...inPlace.map((field) => [...keys, ...field.split('.')]), ...boundsAt(keys));
  const moved = words('failureDomain failureDomains').filter((key) => {
    const isGiven = fields.take([...keys, key]).length > 0 || !valueAt(fields.before, [...old.path, key]);
    return isGiven && !sameJson(valueAt(old.entry, [key]), valueAt(entry, [key]));
  });
  return [...moved, ...takeRolloutAfter(fields, keys, entry).map(() => 'rollout.after')];
}

/**
 * From core/reconcilers/topology/cluster/reconcile_state.go. `causesOf` says what else rolls a pool that both versions
 * have. `classes` are the ClusterClasses, where the input has them.
 */
export function topologyEffects(
  fields: FieldChanges,
  causesOf: (pool: ClassPool, old: ClassPool) => string[],
  classes: readonly Manifest[] = [],
): Effect[] {
  const { before, after } = fields;
  const [old, next] = [poolsOf(before, classes[0]), poolsOf(after, classes[1])];
  const version = fields.take('spec.topology.version').map(() => 'the version');
  // v1beta1's rolloutAfter of a whole topology has no function.
  fields.take('spec.topology.rollout');
  const kept = next.flatMap((pool) => {
    const was = old.find(({ name }) => name === pool.name);
    if (!was) return [];
    const causes = [...version, ...causesOf(pool, was), ...ownCauses(fields, was, pool)];
    const holds = [holdOf(was.entry, before), holdOf(pool.entry, after)];
    return { pool, causes, effects: rollEffects(pool, causes, holds, pool.path.includes('machinePools')) };
  });
  // All fields of a pool that comes or goes.
  for (const { name, keys } of [...old, ...next]) if (!kept.some(({ pool }) => pool.name === name)) fields.take(keys);
  const rolling = kept.filter(({ effects }) => effects.some(({ pools }) => pools));
  const [pools, causes] = [rolling.map(({ pool }) => pool), rolling.flatMap((each) => each.causes)];
  const step = minorStep(stringAt(before, [...TOPOLOGY, 'version']), stringAt(after, [...TOPOLOGY, 'version']));
  const hasPlan = words('kubernetesVersions upgrade').some((key) => valueAt(classes[1], ['spec', key]));
  const why = `${WEBHOOK} refuses a downgrade, and without an upgrade plan it refuses to skip a minor version`;
  return [
    ...clusterEffects(fields),
    ...refused(step < 0 || (step > 1 && !hasPlan) ? ['spec.topology.version'] : [], why),
    ...rolls(pools, causes),
    ...kept.flatMap((each) => (rolling.includes(each) ? [] : each.effects)),
    ...scalingEffects(old, next),
  ];
}
