/** Reading and writing JSON whose shape is not known. */
import { InputError, type Message } from './errors';

export type Json = Record<string, unknown>;
export type Path = readonly (string | number)[];

export function isMap(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Nothing, if the text is no JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function valueAt(root: unknown, path: Path): unknown {
  let value = root;
  for (let depth = 0; depth < path.length; depth++) {
    const key = path[depth] ?? '';
    if (typeof value !== 'object' || value === null || key === '__proto__') return undefined;
    value = (value as Json)[key];
  }
  // JSON has no functions, so one that a key such as `constructor` leads to is inherited.
  return value === null || typeof value === 'function' ? undefined : value;
}

/** An empty string counts as absent, as it does for Kubernetes. */
export function stringAt(root: unknown, path: Path): string | undefined {
  const value = valueAt(root, path);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function numberAt(root: unknown, path: Path): number | undefined {
  const value = valueAt(root, path);
  return typeof value === 'number' ? value : undefined;
}

export function listAt(root: unknown, path: Path): readonly unknown[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value : [];
}

export function mapAt(root: unknown, path: Path): Json {
  const value = valueAt(root, path);
  return isMap(value) ? value : {};
}

/** The path of each item of a list. */
export function itemPaths(root: unknown, path: Path): Path[] {
  return listAt(root, path).map((_, index) => [...path, index]);
}

/** The path of the last item with this `name`: in Kubernetes' lists of variables the last one wins. */
export function namedItem(root: unknown, path: Path, name: string): Path | undefined {
  const index = listAt(root, path).findLastIndex((item) => isMap(item) && item.name === name);
  return index < 0 ? undefined : [...path, index];
}

/** Sets a value, making the maps on its way. */
export function setAt(root: Json, path: Path, value: unknown): void {
  let parent = root;
  path.forEach((key, depth) => {
    if (depth === path.length - 1) return void (parent[key] = value);
    if (typeof valueAt(parent, [key]) !== 'object') parent[key] = {};
    parent = parent[key] as Json;
    if (!isLazy(parent)) return;
    const [outer, inner] = [path.slice(0, depth + 1), path.slice(depth + 1)].map(formatPath);
    throw new InputError(
      `${outer} is a Lazy value, but ${inner} has to be written into it. Give it as a plain map, with a Lazy for each of its values.`,
    );
  });
}

/** Puts an item into a list, in the place of the one with the same `key` or else at the end. */
export function upsert(root: Json, path: Path, item: Json, key = 'name'): void {
  const list = listAt(root, path);
  const index = list.findLastIndex((other) => isMap(other) && other[key] === item[key]);
  setAt(root, path, index < 0 ? [...list, item] : list.with(index, item));
}

/** A map that is no instance of a class. */
export function isPlain(value: unknown): value is Json {
  const prototype: unknown = isMap(value) ? Object.getPrototypeOf(value) : undefined;
  return prototype === null || (prototype !== undefined && !Object.getPrototypeOf(prototype));
}

function copied(value: unknown, keepsNulls: boolean): unknown {
  if (Array.isArray(value)) return value.map((item) => copied(item, keepsNulls));
  if (!isPlain(value)) return value;
  const result: Json = {};
  for (const key of Object.keys(value)) {
    const item = value[key];
    if (item !== undefined && (keepsNulls || item !== null) && key !== '__proto__')
      result[key] = copied(item, keepsNulls);
  }
  return result;
}

/** A deep copy, as JSON would make it. Instances of classes are shared, not copied. */
export function clone<T>(value: T): T {
  return copied(value, true) as T;
}

/** For props and generated objects, in which a null means "leave it out". In a user's object it may mean more. */
export function withoutNulls<T>(value: T): T {
  return copied(value, false) as T;
}

type MergeLists = (base: unknown[], over: unknown[]) => unknown[];

/** Maps merge and all else is replaced, unless `mergeLists` knows better. Neither input is changed. */
export function merge(base: unknown, over: unknown, mergeLists: MergeLists = (_, list) => list): unknown {
  if (Array.isArray(base) && Array.isArray(over)) return mergeLists(base, over);
  if (!isPlain(base) || !isPlain(over)) return over === undefined ? base : over;
  const keys = new Set([...Object.keys(base), ...Object.keys(over)]);
  return Object.fromEntries([...keys].map((key) => [key, merge(valueAt(base, [key]), over[key], mergeLists)]));
}

/** JSON text that is equal for equal values, whatever the order of their keys. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value ?? null, (_, item: unknown) =>
    isMap(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );
}

export function sameJson(a: unknown, b: unknown): boolean {
  return a === b || canonicalJson(a) === canonicalJson(b);
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.every((key, index) => path[index] === key);
}

export function formatPath(path: Path): string {
  return path.map((key, index) => (typeof key === 'number' ? `[${key}]` : index === 0 ? key : `.${key}`)).join('');
}

/** Kubernetes and Helm read YAML 1.1, where `no` and `off` are false too. Flat files have it as a string. */
export function isFalse(value: unknown): boolean {
  return value === false || (typeof value === 'string' && /^(false|no?|off)$/i.test(value));
}

/** The keys and values of a map, or the indexes and items of a list. */
export function entriesIn(value: unknown): [key: string | number, item: unknown][] {
  return Array.isArray(value) ? [...(value as unknown[]).entries()] : isMap(value) ? Object.entries(value) : [];
}

/** Every string of a value, with its path. */
export function stringsIn(value: unknown, path: Path = []): [path: Path, text: string][] {
  return typeof value === 'string'
    ? [[path, value]]
    : entriesIn(value).flatMap(([key, item]) => stringsIn(item, [...path, key]));
}

/** cdk8s's Lazy values, told by their shape, as nothing here may load cdk8s. */
export function isLazy(value: unknown): boolean {
  return typeof (value as { produce?: unknown } | null | undefined)?.produce === 'function';
}

export const LAZY_VALUE: Message = {
  id: 'lazy',
  message: 'This is a Lazy value, but the construct needs it at once, to work out noProxy and the object names.',
  fix: 'Give the value itself. A Lazy works within overrides, and in your own objects under ClusterProxy or WorkloadProxy.',
};
