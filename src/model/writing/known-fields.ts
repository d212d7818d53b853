/** The keys that `overrides` can have, as far down as slips are usual. The conformance suite holds them against the CRDs. */
import { type Diagnostic, refusal, untilAcknowledged } from '../../core/documents';
import { entriesIn, formatPath, isPlain, nearest, type Path, quote, valueAt, words } from '../../core/values';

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
      return untilAcknowledged({
        rule: 'unknown-field',
        severity: 'error',
        prop: [...prop, ...path, key],
        message,
        fix,
      });
    });
  });
}

const STRING_MAPS = /^(labels|annotations|matchLabels|nodeSelector|nodeLabels)$/;

/** The labels and their like in some overrides that are no strings, which the API server refuses. */
export function unquotedLabels(value: unknown, prop: Path): Diagnostic[] {
  const holdsStrings = isPlain(value) && STRING_MAPS.test(String(prop.at(-1)));
  return (isPlain(value) || Array.isArray(value) ? entriesIn(value) : []).flatMap(([key, item]) =>
    holdsStrings && (typeof item === 'number' || typeof item === 'boolean')
      ? refusal(
          [...prop, key],
          `${item} is not a string.`,
          'Put it in quotes: without them YAML reads 1.30 as the number 1.3.',
        )
      : unquotedLabels(item, [...prop, key]),
  );
}
