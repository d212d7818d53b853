/** Bounds on what is read in one run, so that a hostile or mistaken input is refused before it can exhaust the heap. */
import { getHeapStatistics } from 'node:v8';
import { InputError, type Message } from './errors';

const MIB = 1024 * 1024;

const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');
const given = Number([...flags.matchAll(/--max[-_]old[-_]space[-_]size=(\d+)/g)].at(-1)?.[1]);
/** From Node 24, V8's limit counts a young generation of up to 192 MiB, which holds nothing for long. So a size that the user gave wins. */
const heap = Math.min(getHeapStatistics().heap_size_limit, given > 0 ? (given + 48) * MIB : Infinity);
/** The young generation, which is about 48 MiB of the heap, holds nothing for long. */
const oldSpace = Math.max(heap - 48 * MIB, 16 * MIB);

export const MAX_BYTES = Math.min(256 * MIB, Math.floor(heap / 6 / MIB) * MIB);
/** Counted as lines, commas, opening brackets, and the dashes and colons of items and keys, which can be done before parsing. */
export const MAX_VALUES = Math.min(14_000_000, Math.floor(oldSpace / 300));
/** Of findings, and of what is checked. */
const MAX_COUNT = Math.floor(oldSpace / 12_288);

export const MAX_DEPTH = 100;
/** Of a script, and of a zipped file within a manifest. */
export const MAX_TEXT = MIB;
const MAX_EXPANSION = 20;
const FREE_EXPANSION = 4 * MIB;

export const TOO_DEEP = {
  id: 'too-deep',
  message: `it is nested deeper than the limit of ${MAX_DEPTH} levels, or an alias refers to itself.`,
  fix: 'Flatten it.',
};
export const TOO_EXPANDED = {
  id: 'too-expanded',
  message: `its aliases expand it beyond the limit of ${MAX_EXPANSION} times its size.`,
  fix: 'Replace the aliases with their values.',
};
const fix = 'Split the input, and check each part separately.';
const tooMuch = (id: string, cause: string): Message => ({ id, message: `the input ${cause}.`, fix });
const TOO_LARGE = tooMuch('too-large', `is larger than the limit of ${MAX_BYTES / MIB} MiB`);
const TOO_MANY = tooMuch('too-many-values', `has more than the limit of ${MAX_VALUES} lines and values`);

/** What is left of the limits. Each method returns why it refuses, or nothing. */
export interface Budget {
  takeBytes(bytes: number): Message | undefined;
  takeValues(text: string): Message | undefined;
  /** Walks a parsed document. `source` is its text. */
  takeExpansion(value: unknown, source: string): Message | undefined;
}

function countValues(text: string): number {
  let values = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    const endsLine = code === 0x0a || (code === 0x0d && text.charCodeAt(index + 1) !== 0x0a);
    const isIndicator = (code === 0x2d || code === 0x3a || code === 0x3f) && text.charCodeAt(index + 1) <= 0x20;
    if (endsLine || isIndicator || code === 0x2c || code === 0x5b || code === 0x7b) values++;
  }
  return values;
}

export function createBudget(): Budget {
  let [bytesLeft, valuesLeft, expansionLeft] = [MAX_BYTES, MAX_VALUES, FREE_EXPANSION];

  const walk = (value: unknown, depth: number): Message | undefined => {
    if (depth > MAX_DEPTH) return TOO_DEEP;
    expansionLeft -= typeof value === 'string' ? value.length + 1 : 1;
    if (expansionLeft < 0) return TOO_EXPANDED;
    if (typeof value !== 'object' || value === null) return undefined;
    for (const item of Object.values(value)) {
      const cause = walk(item, depth + 1);
      if (cause) return cause;
    }
    return undefined;
  };

  return {
    takeBytes: (bytes) => (bytes > bytesLeft ? TOO_LARGE : void (bytesLeft -= bytes)),
    takeValues(text) {
      const values = countValues(text);
      return values > valuesLeft ? TOO_MANY : void (valuesLeft -= values);
    },
    takeExpansion(value, source) {
      expansionLeft = Math.max(expansionLeft, 0) + source.length * MAX_EXPANSION;
      return walk(value, 0);
    },
  };
}

export class LimitError extends InputError {}

/** Gives a function that adds to a count, and that throws once it is past the limit. */
export function createCounter(what: string): (more: number) => void {
  let total = 0;
  return (more) => {
    if ((total += more) > MAX_COUNT)
      throw new LimitError(`the input has more than the limit of ${MAX_COUNT} ${what}. ${fix}`);
  };
}
