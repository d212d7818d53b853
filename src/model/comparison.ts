/** The fields in which two versions of an object differ. A platform takes those that it understands, and the rest is unknown. */
import { isDeepStrictEqual } from 'node:util';
import { annotation, type Manifest, TEXT_FILE } from '../core/documents';
import {
  isMap,
  type Json,
  parseJson,
  type Path,
  remembered,
  sameJson,
  setAt,
  stringAt,
  unique,
  valueAt,
  words,
} from '../core/values';
import { isStoredForm } from './stored-form';

/**
 * A dotted path, its keys where one has a dot, or the name of an annotation, which has a slash. An item of a list of
 * named things goes by its name, and `*` is any key.
 */
type FieldPattern = string | readonly string[];

interface Difference {
  readonly keys: Path;
  readonly values: readonly [before: unknown, after: unknown];
  /** Only a live object has it, and nobody is known to have applied it, so it is the server's or an operator's. */
  readonly isFilledIn: boolean;
  /**
   * How many of its keys the manifest has too. A dump without a record of its last apply may as well hold what the
   * manifest now drops, so `take` believes in a default only within a field that both have.
   */
  readonly depthInBoth: number;
}

export interface FieldChanges {
  readonly before: Manifest;
  readonly after: Manifest;
  /** Whether there is anything to take. */
  readonly isChanged: boolean;
  /** Whether anything differs that the server has not filled in, be it only a label. */
  readonly isEdited: boolean;
  /** Those of the patterns under which something has changed, less the defaults within them. Each change can be taken once. */
  take(...patterns: FieldPattern[]): string[];
  /** The changed fields right below a pattern, less all that the server may have filled in. */
  takeBelow(pattern: FieldPattern): string[];
  /** Takes what only spells a default out, or leaves one out. `*` stands for each item of a list. */
  takeDefaults(defaults: Readonly<Record<string, unknown>>): void;
  /** Whether a field differs only in what the server may have filled in. */
  isFilledIn(pattern: FieldPattern): boolean;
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
export function isEmpty(value: unknown): boolean {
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

function isIgnored([top, key = '', name]: Path, object: Manifest): boolean {
  if (top !== 'metadata')
    return top === 'status' || top === 'apiVersion' || (top === 'path' && object.kind === TEXT_FILE);
  return BOOKKEEPING.includes(String(key)) || name === LAST_APPLIED;
}

function isUnreadLabel([top, , name]: Path): boolean {
  return top === 'metadata' && name !== undefined && !READ_BY_PLATFORMS.test(String(name));
}

/** No server makes up a proxy or a CA. */
const NEVER_FILLED_IN = /^(system|https?_?|no_?)?proxy$|^trust$|^trustedCA$|TrustBundle$/i;

/** The values along some keys, from the object's own on. */
function valuesAlong(object: unknown, keys: Path): unknown[] {
  const values = [object];
  for (const key of keys) values.push(valueAt(typeof key === 'number' ? values.at(-1) : byKey(values.at(-1)), [key]));
  return values;
}

/** Nothing, where the live object only has the server's spelling of the manifest's value. */
function againstLive(live: Manifest, manifest: Manifest, keys: Path): Partial<Difference> | undefined {
  const record = remembered(live, 'applied', () => parseJson(annotation(live, LAST_APPLIED)?.value ?? 'null'));
  const [stored = [], written = [], applied = []] = [live, manifest, record].map((each) => valuesAlong(each, keys));
  const [value, wasApplied] = [written.at(-1), applied.at(-1) !== undefined];
  // Go leaves false and 0 out of most fields.
  if (stored.at(-1) === undefined) return !value && (wasApplied || !record) ? undefined : {};
  if (value !== undefined) return isStoredForm(stored.at(-1), value) ? undefined : {};
  if (wasApplied || keys.some((key) => NEVER_FILLED_IN.test(String(key)))) return {};
  const missing = written.findIndex((each) => each == null);
  // An apply puts a whole list in the place of the live one, and a default is seldom a list.
  const isOfList = stored.slice(missing).some(Array.isArray) || Array.isArray(stored[missing - 1]);
  const isCertain = record && !Array.isArray(written[missing - 1]);
  return { isFilledIn: true, depthInBoth: isCertain ? Infinity : isOfList ? -1 : missing - 1 };
}

function differencesOf(before: Manifest, after: Manifest): Difference[] {
  const found: Difference[] = [];
  const [live, manifest] = isLive(before) === isLive(after) ? [] : isLive(before) ? [before, after] : [after, before];
  const add = (keys: Path, values: Difference['values']): void => {
    const origin = live && manifest ? againstLive(live, manifest, keys) : {};
    if (origin) found.push({ keys, values, isFilledIn: false, depthInBoth: -1, ...origin });
  };
  const visit = (old: unknown, next: unknown, keys: Path): void => {
    if (isIgnored(keys, after) || isDeepStrictEqual(old, next) || (isEmpty(old) && isEmpty(next))) return;
    const [a, b] = [byKey(old), byKey(next)];
    if (a && b) {
      const shared = (one: Json, other: Json): string[] => Object.keys(one).filter((key) => Object.hasOwn(other, key));
      if (Array.isArray(old) && !isDeepStrictEqual(shared(a, b), shared(b, a))) add(keys, [old, next]);
      for (const key of Object.keys({ ...a, ...b })) visit(valueAt(a, [key]), valueAt(b, [key]), [...keys, key]);
    } else if (Array.isArray(old) && Array.isArray(next) && old.length === next.length && old.every(isMap)) {
      for (const [index, item] of old.entries()) visit(item, next[index], [...keys, index]);
    } else if (!sameJson(old, next)) add(keys, [old, next]);
  };
  visit(before, after, []);
  return found;
}

function keysOf(field: FieldPattern): readonly string[] {
  if (typeof field !== 'string') return field;
  return field.includes('/') ? ['metadata', 'annotations', field] : field.split('.');
}

/** `refilled` are the fields that change under the same text, as a placeholder in them gets a new value. */
export function compareFields(before: Manifest, after: Manifest, refilled: readonly Path[] = []): FieldChanges {
  const next = refilled.length > 0 ? structuredClone(after) : after;
  for (const path of refilled) setAt(next, path, 'refilled');
  const all = differencesOf(before, next);
  let left = all.filter(({ keys }) => !isUnreadLabel(keys));
  const remove = (matches: (difference: Difference) => boolean): Difference[] => {
    const taken = left.filter(matches);
    left = left.filter((each) => !matches(each));
    return taken;
  };
  const isUnder = (pattern: FieldPattern, { keys }: Difference): boolean =>
    keysOf(pattern).every((key, at) => at < keys.length && [String(keys[at]), '*'].includes(key));
  const under = (pattern: FieldPattern): Difference[] => remove((each) => isUnder(pattern, each));
  // An index tells a reader little, so such a name ends with its list.
  const nameOf = (keys: Path): string => keys.join('.').replace(/\.\d+(\..*|$)/, '');
  const names = (differences: readonly Difference[], depth?: number): string[] =>
    unique(differences.flatMap(({ keys, isFilledIn }) => (isFilledIn ? [] : nameOf(keys.slice(0, depth)))));
  const isDefault = (difference: Difference, [field, value]: [string, unknown]): boolean => {
    const { keys, values } = difference;
    const isField = field === keys.join('.') || (keysOf(field).length === keys.length && isUnder(field, difference));
    return isField && sameJson(values[0] ?? value, values[1] ?? value);
  };
  return {
    before,
    after,
    isChanged: left.length > 0,
    isEdited: all.some(({ isFilledIn }) => !isFilledIn),
    take: (...patterns) =>
      patterns
        .filter((pattern) => under(pattern).some(({ depthInBoth }) => depthInBoth < keysOf(pattern).length))
        .map((pattern) => keysOf(pattern).join('.')),
    takeBelow: (pattern) => names(under(pattern), keysOf(pattern).length + 1),
    takeDefaults: (defaults) => void remove((each) => Object.entries(defaults).some((row) => isDefault(each, row))),
    isFilledIn: (pattern) => {
      const own = all.filter((each) => isUnder(pattern, each));
      return own.length > 0 && own.every(({ isFilledIn }) => isFilledIn);
    },
    rest: () => names(left),
  };
}
