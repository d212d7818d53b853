import { createHash } from 'node:crypto';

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
