import { createHash } from 'node:crypto';

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] {
  const seen = new Set<unknown>();
  return [...items].filter((item) => seen.size < seen.add(keyOf(item)).size);
}

export function pushTo<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  const list = map.get(key);
  if (list) list.push(value);
  else map.set(key, [value]);
}

export function groupBy<K, V>(items: Iterable<V>, keyOf: (item: V) => K): Map<K, [V, ...V[]]> {
  const groups = new Map<K, [V, ...V[]]>();
  for (const item of items) pushTo(groups, keyOf(item), item);
  return groups;
}

/** Of several that are equally common, the first. */
export function commonest<T>(items: readonly T[]): T | undefined {
  return [...groupBy(items, (item) => item).values()].sort((a, b) => b.length - a.length)[0]?.[0];
}

/** What all of some lists have, in the order of the first. */
export function intersection<T>(lists: readonly (readonly T[])[]): T[] {
  const sets = lists.map((list) => new Set(list));
  return [...(sets[0] ?? [])].filter((item) => sets.every((set) => set.has(item)));
}

export function without<T>(items: readonly T[], others: readonly T[]): T[] {
  const known = new Set(others);
  return items.filter((item) => !known.has(item));
}

/** How many of some ascending numbers are less than a limit. */
export function countBelow(sorted: readonly number[], limit: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] ?? limit) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Remembers a pure function's answers. A fleet repeats the same CIDRs and certificates thousands of times. */
export function memoize<T, K extends string = string>(compute: (key: K) => T, limit = 4096): (key: K) => T {
  const answers = new Map<string, T>();
  return (key) => {
    const known = answers.get(key);
    if (known !== undefined || answers.has(key)) return known as T;
    if (answers.size >= limit) answers.clear();
    const answer = compute(key);
    answers.set(key, answer);
    return answer;
  };
}

const byOwner = new WeakMap<object, Map<string, unknown>>();

/** Remembers what was worked out from an object that does not change. Each file of a folder asks the same of its neighbours. */
export function remembered<T>(owner: object, question: string, compute: () => T): T {
  const answers = byOwner.get(owner) ?? new Map<string, unknown>();
  if (!answers.has(question)) byOwner.set(owner, answers.set(question, compute()));
  return answers.get(question) as T;
}

/** The suffix that makes a name change with its content. Changing this function renames users' objects. */
export const shortHash = memoize((text): string => createHash('sha256').update(text).digest('hex').slice(0, 8), 64);
