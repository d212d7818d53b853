/** Pieces of every platform's answer to "what happens when this is applied?". */
import type { Certificate } from '../../core/certificates';
import { dataKeys, dataOf, type Inventory, type Manifest } from '../../core/documents';
import { count, mapAt, type Path, sameJson, series, unique, words } from '../../core/values';
import type { FieldChanges } from '../comparison';
import { type Effect, type Impact, IMPACTS, type Pool } from '../platform';
import { certificatesIn, isHidden, notYetTrusted, type Topology } from '../topology';

export function impactRank(impact: Impact): number {
  return IMPACTS.indexOf(impact);
}

export function gravestImpactFirst<T extends { impact: Impact }>(items: readonly T[]): T[] {
  return items.toSorted((a, b) => impactRank(b.impact) - impactRank(a.impact));
}

export function dotted(path: string): Path {
  return path.split('.');
}

/** What a change of some fields does, and the file of upstream's source that says so. A last `*` is each field at its place. */
export type FieldRow<Does> = readonly [does: Does, fields: readonly string[], source: string];

export function below(parent: string, keys: string): string[] {
  return words(keys).map((key) => `${parent}.${key}`);
}

/** Takes a table's fields, each by the first row that has it. The result gives those that changed by what they do. */
export function takeRows<Does>(fields: FieldChanges, rows: readonly FieldRow<Does>[]): (does: Does) => string[] {
  const spelled = (field: string): string[] => {
    if (!field.endsWith('.*')) return [field];
    const parent = dotted(field).slice(0, -1);
    const keys = Object.keys({ ...mapAt(fields.before, parent), ...mapAt(fields.after, parent) });
    return keys.map((key) => [...parent, key].join('.'));
  };
  const taken = rows.map(([does, patterns]) => ({ does, changed: fields.take(...patterns.flatMap(spelled)) }));
  return (wanted) => taken.flatMap(({ does, changed }) => (does === wanted ? changed : []));
}

export function effectIf(isMet: unknown, impact: Impact, reason: string): Effect[] {
  return isMet ? [{ impact, reason }] : [];
}

/** `what` follows the names of the causes. Without any there is no effect. */
export function changeOf(causes: readonly string[], impact: Impact, what: string): Effect[] {
  return effectIf(causes.length > 0, impact, `A change of ${series(unique(causes))} ${what}.`);
}

export function refused(fields: readonly string[], why: string): Effect[] {
  return effectIf(fields.length > 0, 'refused', `${series(fields)} cannot change: ${why}.`);
}

function describePool({ name, replicas }: Pool): string {
  return replicas === undefined ? name : `${name} (${count(replicas, 'node')})`;
}

/** `obstacle` is why the running nodes miss the change, if they do. No pools stand for all of them. */
export function rolls(pools: readonly Pool[], causes: readonly string[], obstacle?: string): Effect[] {
  const whose = series(pools.map(({ name }) => name)) || 'any pool';
  if (obstacle) return changeOf(causes, 'not-delivered', `does not reach the running nodes of ${whose}: ${obstacle}`);
  const effects = changeOf(causes, 'rolls-nodes', `rolls ${series(pools.map(describePool)) || 'every pool'}`);
  return effects.map((effect) => ({ ...effect, pools: pools.map(({ name, replicas }) => ({ name, replicas })) }));
}

/** A pool with what sets its size. */
export interface SizedPool extends Pool {
  /** `replicas` may also be what was observed. */
  readonly isFixed: boolean;
  readonly min?: number;
  readonly max?: number;
}

function sizeOf({ isFixed, replicas, min = 0, max }: SizedPool): string | undefined {
  if (max !== undefined) return `${min} to ${count(max, 'node')}`;
  return isFixed && replicas !== undefined ? count(replicas, 'node') : undefined;
}

export function sizeEffects(old: SizedPool, next: SizedPool): Effect[] {
  const [from, to] = [sizeOf(old), sizeOf(next)];
  if (from === to) return [];
  const reason = `The size of ${next.name} goes from ${from ?? 'no given size'} to ${next.max === undefined ? (to ?? 'no given size') : `autoscaling, with ${to}`}.`;
  const [had, ceiling] = [old.replicas ?? old.max, next.max ?? next.replicas];
  if (to === undefined || had === undefined || ceiling === undefined) return [{ impact: 'unknown', reason }];
  if (ceiling < had) return [{ impact: 'deletes', reason }];
  // Below its old floor, the autoscaler is free to take machines away.
  return [{ impact: next.max !== undefined && (next.min ?? 0) < (old.min ?? had) ? 'unknown' : 'none', reason }];
}

/** The pools that come and go. */
export function poolEffects(before: readonly Pool[], after: readonly Pool[]): Effect[] {
  const only = (pools: readonly Pool[], others: readonly Pool[], impact: Impact, fate: string): Effect[] =>
    pools
      .filter(({ name }) => !others.some((other) => other.name === name))
      .map((pool) => ({ impact, reason: `The pool ${describePool(pool)} is ${fate}.` }));
  return [...only(before, after, 'deletes', 'deleted'), ...only(after, before, 'none', 'new')];
}

/** The same, after the new size of each pool that stays. */
export function scalingEffects(before: readonly SizedPool[], after: readonly SizedPool[]): Effect[] {
  const resized = after.flatMap((pool) => sizeEffects(before.find(({ name }) => name === pool.name) ?? pool, pool));
  return [...resized, ...poolEffects(before, after)];
}

export function contentOf(holder: Manifest): Record<string, string | undefined> {
  return Object.fromEntries(dataKeys(holder).map((key) => [key, dataOf(holder, key)?.value]));
}

/** Whether a ConfigMap or a Secret that both versions have holds something else now. */
export function hasNewContent(
  kind: string,
  name: string | undefined,
  { before, after }: FieldChanges,
  inventories: readonly Inventory[],
): boolean {
  const [old, next] = [before, after].map((object, side) => inventories[side]?.find(kind, name, object));
  return old !== undefined && next !== undefined && !sameJson(contentOf(old), contentOf(next));
}

/** The certificates that one version is told to trust, and the other is known not to. */
export function trustedOnlyBy(one: Topology, other: Topology): Certificate[] {
  return other.trust.some(isHidden) ? [] : notYetTrusted(certificatesIn(one.trust), other.trust);
}

export function changesCertificates(before: Topology, after: Topology): boolean {
  return trustedOnlyBy(after, before).length + trustedOnlyBy(before, after).length > 0;
}

/** For a change that rolls nothing. */
export function undeliveredCa(before: Topology, after: Topology): Effect[] {
  const reason =
    'The change of the CA will not reach running nodes, as its object keeps its name. Only nodes made later get it. Give it a new name.';
  return effectIf(changesCertificates(before, after), 'not-delivered', reason);
}

export const AT_ADMISSION: Effect = {
  impact: 'not-delivered',
  reason:
    'The admission policy reaches only new pods, so running pods keep their old settings until they are made again. Restart them.',
};
