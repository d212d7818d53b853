import { copy, isMap, type Json, merge } from '../core/json';
import type { Manifest } from '../core/manifest';

function isNamedList(list: unknown[]): list is Json[] {
  return list.length > 0 && list.every((item) => isMap(item) && typeof item.name === 'string');
}

/** Replacing a list such as `topology.variables` would silently drop what the props put there. */
function mergeByName(base: unknown[], over: unknown[]): unknown[] {
  if (!isNamedList(base) || !isNamedList(over)) return over;
  return [
    ...base.map((item) =>
      merge(
        item,
        over.find(({ name }) => name === item.name),
        mergeByName,
      ),
    ),
    ...over.filter(({ name }) => !base.some((item) => item.name === name)),
  ];
}

/** A fresh object that shares nothing with the props. A null in the overrides removes a field. */
export function withOverrides(object: Manifest, overrides: Json | undefined): Manifest {
  return copy(overrides ? (merge(object, overrides, mergeByName) as Manifest) : object);
}
