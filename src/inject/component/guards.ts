/** What makes a Component fail on manifests that are not those it was written for. */
import type { Manifest } from '../../core/documents';
import { type Json, listAt, type Path, sameJson, stringAt, valueAt } from '../../core/values';
import { layoutOf } from '../../platforms/generators';
import { type Operation, operation } from './json-patch';

/** A JSON patch cannot test a list's length, but Kustomize takes the index -1 for the last item. */
function sameNames(object: Manifest, path: Path): Operation[] {
  const names = listAt(object, path).map((item) => stringAt(item, ['name']));
  if (names.length === 0) return [operation('test', path, valueAt(object, path) ?? null)];
  return [...names.entries(), [-1, names.at(-1)] as const].flatMap(([index, name]) =>
    name === undefined ? [] : operation('test', [...path, index, 'name'], name),
  );
}

/** A new container would have no proxy, and a new variable might be hidden by one of ours. */
export function podGuards(before: Manifest, after: Manifest): Operation[] {
  const { spec, containers } = layoutOf(before);
  const lists = spec && valueAt(before, [...spec, 'containers']) ? ['initContainers', 'containers'] : [];
  const changed = containers.filter(
    ({ path }) => valueAt(before, path) && !sameJson(valueAt(before, path), valueAt(after, path)),
  );
  return [
    ...lists.flatMap((key) => sameNames(before, [...(spec ?? []), key])),
    ...changed.flatMap(({ path }) => [
      ...sameNames(before, [...path, 'env']),
      // Kustomize gives the names in envFrom their prefix and hash only at the end, so they cannot be tested.
      ...(listAt(before, [...path, 'envFrom']).length === 0 ? sameNames(before, [...path, 'envFrom']) : []),
    ]),
  ];
}

/** A patch whose target is not there does nothing, while a replacement without its source fails. This one changes nothing. */
export function mustExist(id: Json): Json {
  return { source: { ...id, fieldPath: 'kind' }, targets: [{ select: { ...id }, fieldPaths: ['kind'] }] };
}
