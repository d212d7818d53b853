/** Pieces of every platform's answer to "what happens when this is applied?". */
import { dataKeys, dataOf, type Inventory, type Manifest } from '../../core/documents';
import { count, formatPath, type Path, sameJson, series } from '../../core/values';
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

export function refused(fields: readonly (string | Path)[], why: string): Effect[] {
  const names = fields.map((field) => (typeof field === 'string' ? field : formatPath(field)));
  return names.length === 0 ? [] : [{ impact: 'refused', reason: `${series(names)} cannot change: ${why}.` }];
}

function describePool({ name, replicas }: Pool): string {
  return replicas === undefined ? name : `${name} (${count(replicas, 'node')})`;
}

export function rolls(pools: readonly Pool[], causes: readonly string[]): Effect[] {
  if (causes.length === 0) return [];
  const reason = `A change of ${series(causes)} rolls ${pools.length > 0 ? series(pools.map(describePool)) : 'every pool'}.`;
  return [{ impact: 'rolls-nodes', pools: pools.map(({ name, replicas }) => ({ name, replicas })), reason }];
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

export function restarts(what: string, causes: readonly string[]): Effect[] {
  if (causes.length === 0) return [];
  return [{ impact: 'restarts-pods', reason: `A change of ${series(causes)} restarts ${what}.` }];
}

/** `why` follows the names of the fields. */
export function harmless(fields: readonly string[], why: string): Effect[] {
  return fields.length === 0 ? [] : [{ impact: 'none', reason: `A change of ${series(fields)} ${why}.` }];
}

/** `why` follows the names of the fields. */
export function notDelivered(fields: readonly string[], why: string): Effect[] {
  return harmless(fields, why).map(({ reason }) => ({ impact: 'not-delivered', reason }));
}

/** Whether a ConfigMap or a Secret that both versions have holds something else now. */
export function hasNewContent(
  kind: string,
  name: string | undefined,
  { before, after }: FieldChanges,
  inventories: readonly Inventory[],
): boolean {
  const [old, next] = [before, after].map((object, side) => inventories[side]?.find(kind, name, object));
  const contentOf = (holder: Manifest): unknown =>
    Object.fromEntries(dataKeys(holder).map((key) => [key, dataOf(holder, key)?.value]));
  return old !== undefined && next !== undefined && !sameJson(contentOf(old), contentOf(next));
}

/** Whether a cluster or workload is told to trust a certificate that it was not before, or no longer one that it was. */
export function changesCertificates(before: Topology, after: Topology): boolean {
  const gains = (one: Topology, other: Topology): boolean =>
    !other.trust.some(isHidden) && notYetTrusted(certificatesIn(one.trust), other.trust).length > 0;
  return gains(after, before) || gains(before, after);
}

/** For a change that rolls nothing. */
export function undeliveredCa(before: Topology, after: Topology, outcome = 'Only nodes made later get it'): Effect[] {
  const reason = `The change of the CA will not reach running nodes, as its object keeps its name. ${outcome}. Give it a new name.`;
  return changesCertificates(before, after) ? [{ impact: 'not-delivered', reason }] : [];
}
