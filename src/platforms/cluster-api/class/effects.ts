/** The topology controller rolls the machines for which a class renders something else, whatever the cause. */
import { mapAt, numberAt, sameJson, unique } from '../../../core/values';
import type { Comparison, Effect, Pool } from '../../../model';
import { rolls } from '../../../model/reading';
import { poolEntries, VARIABLES } from '../vks/classes';
import { vksEffects } from '../vks/effects';
import type { VksTopology } from '../vks/read';
import { ownVariableOf } from './own-variable';
import { VARIABLE, withoutOurPatch } from './patch';
import type { ClassTopology } from './read';

/** What a pool's machines boot from. The other version of a Cluster may have been read without its class. */
function renderedFor({ object, rendered }: Partial<ClassTopology>, pool: string): unknown {
  const { path } = poolEntries(object ?? {}).find((each) => each.pool === pool) ?? {};
  const { config } = rendered?.pools.find((each) => sameJson(each.path, path)) ?? {};
  return config && { ...mapAt(config, ['spec']), replicas: 0, version: '' };
}

export function ownClassEffects(comparison: Comparison<ClassTopology>): Effect[] {
  const { before, after, fields, parts } = comparison;
  for (const part of parts.filter((each) => each.after === after.rendered.owner))
    if (sameJson(withoutOurPatch(part.before).spec, withoutOurPatch(part.after).spec)) part.take('spec');
  const own = ownVariableOf(after.object);
  const names = unique([VARIABLE, ...(own ? [own.url[0], own.httpsUrl[0], own.noProxy[0]] : [])]);
  const take = (list: readonly string[]): boolean => fields.take(...names.map((name) => [...list, name])).length > 0;
  const isChanged = take(VARIABLES.map(String));
  const pools = poolEntries(after.object).flatMap(({ pool, path }): Pool[] => {
    if (!poolEntries(before.object).some((each) => each.pool === pool)) return [];
    const isOverridden = take([...path.map((key) => (typeof key === 'number' ? pool : key)), 'variables', 'overrides']);
    const [old, next] = [renderedFor(before, pool), renderedFor(after, pool)];
    const differs = old && next && !sameJson(old, next);
    // A class's own variable may be used where it cannot be followed.
    const isRolled = differs || ((isChanged || isOverridden) && (own !== undefined || !old || !next));
    return isRolled ? [{ name: pool, replicas: numberAt(after.object, [...path, 'replicas']) }] : [];
  });
  const rolled = pools.length > 0 ? rolls(pools, ['what the class renders']) : [];
  const rest = vksEffects(comparison as Comparison as Comparison<VksTopology>);
  return [
    ...rolled,
    ...rest.filter(({ impact }) => rolled.length === 0 || !['none', 'not-delivered'].includes(impact)),
  ];
}
