/** What a change of a Cluster's `topology` does, whichever its class is. From core/reconcilers/topology/cluster/reconcile_state.go. */
import type { Manifest } from '../../core/documents';
import { listAt, mapAt, merge, numberAt, type Path, sameJson, stringAt, valueAt, words } from '../../core/values';
import type { Effect, FieldChanges } from '../../model';
import { refused, rolls, scalingEffects, type SizedPool } from '../../model/reading';
import { boundsAt, minorStep, sizedPool } from '../shared/cluster-api';
import { clusterEffects, holdOf, rollEffects, takeRolloutAfter, WEBHOOK } from './rollouts';
import { IN_PLACE } from './updates';
import { poolEntries, TOPOLOGY } from './vks/classes';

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
    return {
      ...sizedPool(pool, numberAt(own, ['replicas']), own),
      path,
      keys: path.map((key) => (typeof key === 'number' ? pool : key)),
      entry: merge(worker, own),
    };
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

/** `causesOf` says what else rolls a pool that both versions have. `classes` are the ClusterClasses, where the input has them. */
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
