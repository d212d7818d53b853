/** The fields in which two versions of an object differ. A platform takes those that it understands, and the rest is unknown. */
import { isDeepStrictEqual } from 'node:util';
import { annotation, type Manifest, TEXT_FILE } from '../core/documents';
import { isMap, type Json, parseJson, remembered, sameJson, stringAt, unique, valueAt, words } from '../core/values';

/** A dotted path, or its keys where one has a dot. An item of a list of named things goes by its name, and `*` is any key. */
export type FieldPattern = string | readonly string[];

interface Difference {
  readonly keys: readonly string[];
  readonly values: readonly [before: unknown, after: unknown];
  /** Only a live object has it, and nobody is known to have applied it, so it is probably the server's. */
  readonly isFilledIn: boolean;
}

export interface FieldChanges {
  readonly before: Manifest;
  readonly after: Manifest;
  readonly isChanged: boolean;
  /** Those of the patterns under which something has changed. Each change can be taken once. */
  take(...patterns: FieldPattern[]): string[];
  /** The changed fields right below a pattern, less what the server has filled in. */
  takeBelow(pattern: FieldPattern): string[];
  /** Takes what only spells a default out, or leaves one out. */
  takeDefaults(defaults: Readonly<Record<string, unknown>>): void;
  /** The names of what nobody has taken. */
  rest(): string[];
}

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** What the API server and the controllers keep in an object's metadata. */
export const BOOKKEEPING =
  words(`uid resourceVersion generation creationTimestamp deletionTimestamp deletionGracePeriodSeconds
  managedFields selfLink finalizers ownerReferences`);

/** A platform's controllers read labels and annotations of these domains, and of no other. */
const READ_BY_PLATFORMS =
  /^(?!app\.kubernetes\.io\/|kubectl\.)([\w.-]+[.-])?(k8s\.io|kubernetes\.io|openshift\.io|vmware\.com|nutanix\.com|amazonaws\.com|open-cluster-management\.io)\//;

export function isLive(object: Manifest): boolean {
  return valueAt(object, ['metadata', 'uid']) !== undefined;
}

/** A live object has `trustedCA: { name: '' }` where the manifest that made it has nothing. */
function isEmpty(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return value == null || value === '' || (isMap(value) && Object.values(value).every(isEmpty));
}

/** A map as it is, and a list of named things as a map. Nothing for any other value. */
function byKey(value: unknown): Json | undefined {
  if (value == null || isMap(value)) return value ?? {};
  if (!Array.isArray(value)) return undefined;
  const named = Object.fromEntries(value.map((item: unknown) => [stringAt(item, ['name']) ?? '', item]));
  return '' in named || Object.keys(named).length < value.length ? undefined : named;
}

function isIgnored([top, key = '', name = '']: readonly string[], object: Manifest): boolean {
  if (top !== 'metadata') return top === 'status' || (top === 'path' && object.kind === TEXT_FILE);
  return BOOKKEEPING.includes(key) || (name !== '' && !READ_BY_PLATFORMS.test(name));
}

function wasApplied(object: Manifest, keys: readonly string[]): boolean {
  const applied = remembered(object, 'applied', () => parseJson(annotation(object, LAST_APPLIED)?.value ?? '{}') ?? {});
  return keys.reduce<unknown>((value, key) => byKey(value)?.[key], applied) !== undefined;
}

function differencesOf(before: Manifest, after: Manifest): Difference[] {
  const found: Difference[] = [];
  const visit = (old: unknown, next: unknown, keys: readonly string[]): void => {
    if (isIgnored(keys, after) || isDeepStrictEqual(old, next) || (isEmpty(old) && isEmpty(next))) return;
    const [a, b] = [byKey(old), byKey(next)];
    if (a && b) {
      const shared = (one: Json, other: Json): string[] => Object.keys(one).filter((key) => Object.hasOwn(other, key));
      if (Array.isArray(old) && !isDeepStrictEqual(shared(a, b), shared(b, a)))
        found.push({ keys, values: [old, next], isFilledIn: false });
      for (const key of Object.keys({ ...a, ...b })) visit(valueAt(a, [key]), valueAt(b, [key]), [...keys, key]);
      return;
    }
    if (sameJson(old, next)) return;
    const [owner, other] = next === undefined ? [before, after] : old === undefined ? [after, before] : [];
    const isFilledIn = Boolean(owner && other && isLive(owner) && !isLive(other) && !wasApplied(owner, keys));
    found.push({ keys, values: [old, next], isFilledIn });
  };
  visit(before, after, []);
  return found;
}

export function compareFields(before: Manifest, after: Manifest): FieldChanges {
  let left = differencesOf(before, after);
  const keysOf = (field: FieldPattern): readonly string[] => (typeof field === 'string' ? field.split('.') : field);
  const remove = (matches: (difference: Difference) => boolean): Difference[] => {
    const taken = left.filter(matches);
    left = left.filter((each) => !matches(each));
    return taken;
  };
  const under = (pattern: FieldPattern): Difference[] =>
    remove(({ keys }) => keysOf(pattern).every((key, at) => keys[at] === key || (key === '*' && at < keys.length)));
  const names = (differences: readonly Difference[], depth?: number): string[] =>
    unique(differences.flatMap(({ keys, isFilledIn }) => (isFilledIn ? [] : keys.slice(0, depth).join('.'))));
  return {
    before,
    after,
    isChanged: left.length > 0,
    take: (...patterns) =>
      patterns.filter((pattern) => under(pattern).length > 0).map((pattern) => keysOf(pattern).join('.')),
    takeBelow: (pattern) => names(under(pattern), keysOf(pattern).length + 1),
    takeDefaults: (defaults) =>
      void remove(({ keys, values: [old, next] }) => {
        const name = keys.join('.');
        return Object.hasOwn(defaults, name) && sameJson(old ?? defaults[name], next ?? defaults[name]);
      }),
    rest: () => names(left),
  };
}
