import type { Manifest } from '../../core/documents';
import { InputError, isLazy, isMap, type Json, mapAt, merge, valueAt, withoutNulls } from '../../core/values';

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
  // cdk8s copies labels and their like as maps and lists, before it resolves anything.
  const paths = [['metadata'], ...Object.keys(mapAt(overrides, ['metadata'])).map((key) => ['metadata', key])];
  const late = paths.find((path) => isLazy(valueAt(overrides, path)));
  if (late) {
    throw new InputError(
      `overrides.${late.join('.')} is a Lazy value, but it is needed at once. Give the value itself, or a plain map with a Lazy for each of its values.`,
    );
  }
  return withoutNulls(overrides ? (merge(object, overrides, mergeByName) as Manifest) : object);
}
