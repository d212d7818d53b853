/**
 * A JSON patch between two versions of an object. A strategic merge would reorder variables, which refer to earlier
 * ones. Items go by their index, so each is tested first: where another stands there, the patch fails.
 */
import { isMap, type Path, sameJson, stringAt } from '../../core/values';

export interface Operation {
  readonly op: 'test' | 'add' | 'replace' | 'remove';
  readonly path: string;
  readonly value?: unknown;
}

export function operation(op: Operation['op'], path: Path, value?: unknown): Operation {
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
  const guard = (item: unknown, index: number): Operation =>
    operation('test', [...path, index, 'name'], nameOfItem(item));
  return [
    ...[...before.entries()]
      .reverse()
      .flatMap(([index, item]) => (stays(item) ? [] : [guard(item, index), operation('remove', [...path, index])])),
    ...kept.flatMap((item, index) => {
      const inner = jsonPatch(item, after[first + index], [...path, index]);
      return inner.length > 0 ? [guard(item, index), ...inner] : [];
    }),
    ...after.slice(0, first).map((item, index) => operation('add', [...path, index], item)),
    ...after.slice(first + kept.length).map((item) => operation('add', [...path, '-'], item)),
  ];
}

export function jsonPatch(before: unknown, after: unknown, path: Path = []): Operation[] {
  if (sameJson(before, after)) return [];
  if (after == null) return [operation('remove', path)];
  if (isMap(before) && isMap(after))
    return Object.keys({ ...before, ...after }).flatMap((key) => jsonPatch(before[key], after[key], [...path, key]));
  const ofList = Array.isArray(before) && Array.isArray(after) ? listPatch(before, after, path) : undefined;
  // Kustomize takes a field that is not there for null.
  return (
    ofList ?? [operation('test', path, before ?? null), operation(before == null ? 'add' : 'replace', path, after)]
  );
}
