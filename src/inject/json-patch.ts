/**
 * A JSON patch between two versions of an object. A strategic merge would reorder variables, which refer to earlier
 * ones. Items go by their index, so each is tested first: where another stands there, the patch fails.
 */
import type { Manifest } from '../core/documents';
import { isMap, type Json, listAt, type Path, sameJson, stringAt, valueAt } from '../core/values';
import { layoutOf } from '../platforms/generators';

type Operation = readonly [op: 'test' | 'add' | 'replace' | 'remove', path: Path, value?: unknown];

/** As RFC 6902 spells it. */
export function formatOperation([op, path, value]: Operation): Json {
  return { op, path: path.map((key) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`).join(''), value };
}

function nameOfItem(item: unknown): string | undefined {
  return stringAt(item, ['name']);
}

/** Nothing, unless the items have names and those that stay keep their order. */
function listPatch(before: readonly unknown[], after: readonly unknown[], path: Path): Operation[] | undefined {
  const stays = (item: unknown): boolean => after.some((other) => nameOfItem(other) === nameOfItem(item));
  const kept = before.filter(stays);
  const first = kept.length === 0 ? 0 : after.findIndex((item) => nameOfItem(item) === nameOfItem(kept[0]));
  if (!before.every(nameOfItem) || kept.some((item, index) => nameOfItem(item) !== nameOfItem(after[first + index])))
    return undefined;
  const guard = (item: unknown, index: number): Operation => ['test', [...path, index, 'name'], nameOfItem(item)];
  const gone = [...before.entries()].filter(([, item]) => !stays(item)).reverse();
  return [
    ...gone.flatMap(([index, item]): Operation[] => [guard(item, index), ['remove', [...path, index]]]),
    ...kept.flatMap((item, index) => {
      const inner = jsonPatch(item, after[first + index], [...path, index]);
      return inner.length > 0 ? [guard(item, index), ...inner] : [];
    }),
    ...after.slice(0, first).map((item, index): Operation => ['add', [...path, index], item]),
    ...after.slice(first + kept.length).map((item): Operation => ['add', [...path, '-'], item]),
  ];
}

export function jsonPatch(before: unknown, after: unknown, path: Path = []): Operation[] {
  if (sameJson(before, after)) return [];
  if (after == null) return [['remove', path]];
  if (isMap(before) && isMap(after))
    return Object.keys({ ...before, ...after }).flatMap((key) => jsonPatch(before[key], after[key], [...path, key]));
  const ofList = Array.isArray(before) && Array.isArray(after) ? listPatch(before, after, path) : undefined;
  // Kustomize takes a field that is not there for null.
  const guard: Operation = ['test', path, before ?? null];
  return ofList ?? [guard, [before == null ? 'add' : 'replace', path, after]];
}

/** A JSON patch cannot test a list's length, but Kustomize takes the index -1 for the last item. */
function sameNames(object: Manifest, path: Path): Operation[] {
  const names = listAt(object, path).map(nameOfItem);
  if (names.length === 0) return [['test', path, valueAt(object, path) ?? null]];
  const tested = [...names.entries(), [-1, names.at(-1)] as const].filter(([, name]) => name !== undefined);
  return tested.map(([index, name]) => ['test', [...path, index, 'name'], name]);
}

/** A new container would have no proxy, and a new variable might be hidden by one of ours. */
export function podGuards(before: Manifest, after: Manifest): Operation[] {
  const { spec, containers } = layoutOf(before);
  const lists = spec && valueAt(before, [...spec, 'containers']) ? ['initContainers', 'containers'] : [];
  const guards = lists.flatMap((key) => sameNames(before, [...(spec ?? []), key]));
  for (const { path } of containers) {
    if (!valueAt(before, path) || sameJson(valueAt(before, path), valueAt(after, path))) continue;
    guards.push(...sameNames(before, [...path, 'env']));
    // Kustomize gives the names in envFrom their prefix and hash only at the end, so they cannot be tested.
    if (listAt(before, [...path, 'envFrom']).length === 0) guards.push(...sameNames(before, [...path, 'envFrom']));
  }
  return guards;
}
