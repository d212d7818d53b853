import { type Diagnostic, invalidProp, type Manifest, untilAcknowledged } from '../../core/documents';
import { InputError } from '../../core/values/errors';
import {
  entriesIn,
  formatPath,
  isLazy,
  isMap,
  isPlain,
  type Json,
  mapAt,
  merge,
  type Path,
  valueAt,
  withoutNulls,
} from '../../core/values/json';
import { nearest, quote, words } from '../../core/values/text';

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

/** The keys that `overrides` can have, as far down as typing mistakes are usual. The conformance suite compares them with the CRDs. */

/** By the path of a map, the keys that any of its API versions has. */
export type KnownFields = Readonly<Record<string, string>>;

const EVERY_OBJECT: KnownFields = {
  '': 'apiVersion kind metadata spec status',
  metadata: `annotations creationTimestamp deletionGracePeriodSeconds deletionTimestamp finalizers generateName generation
    labels managedFields name namespace ownerReferences resourceVersion selfLink uid`,
};

/** These can be acknowledged, as a later release of a CRD may have more keys. `prop` is the path of the overrides. */
export function unknownFields(
  kind: string,
  known: KnownFields | undefined,
  overrides: unknown,
  prop: Path,
): Diagnostic[] {
  if (overrides === undefined) return [];
  const maps = Object.entries({ ...EVERY_OBJECT, ...known }).map(([path, keys]) => ({
    path: path.split('.').filter(Boolean),
    keys: words(keys),
  }));
  return maps.flatMap(({ path, keys }) => {
    const given = valueAt(overrides, path);
    const strange = Object.keys(isPlain(given) ? given : {}).filter(
      (key) => !keys.includes(key) && valueAt(given, [key]) !== undefined,
    );
    return strange.map((key): Diagnostic => {
      const home = maps.find((other) => other.keys.includes(key))?.path;
      const meant = home ? undefined : nearest(key, keys);
      const otherwise = meant ? `Did you mean ${meant}?` : 'Remove it, unless your CRD is newer and has it.';
      const message = `A ${kind} has no field ${quote(formatPath([...path, key]))}, so the API server drops or refuses it.`;
      const fix = home ? `Did you mean ${formatPath([...home, key])}?` : otherwise;
      const found = { rule: 'unknown-field', id: 'unknown-field', data: { kind, key }, message, fix };
      return untilAcknowledged({ ...found, severity: 'error', prop: [...prop, ...path, key] });
    });
  });
}

const STRING_MAPS = /^(labels|annotations|matchLabels|nodeSelector|nodeLabels)$/;

/** The labels and their like in some overrides that are no strings, which the API server refuses. */
export function unquotedLabels(value: unknown, prop: Path): Diagnostic[] {
  const holdsStrings = isPlain(value) && STRING_MAPS.test(String(prop.at(-1)));
  return (isPlain(value) || Array.isArray(value) ? entriesIn(value) : []).flatMap(([key, item]) =>
    holdsStrings && (typeof item === 'number' || typeof item === 'boolean')
      ? invalidProp([...prop, key], {
          id: 'wrong-type',
          message: `${item} is not a string.`,
          fix: 'Put it in quotes: without them YAML reads 1.30 as the number 1.3.',
        })
      : unquotedLabels(item, [...prop, key]),
  );
}
