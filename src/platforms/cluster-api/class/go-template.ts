/** Renders a patch's Go template, as far as its actions and Sprig's usual functions go. The rest is unknown. */
import { MAX_TEXT, memoize } from '../../../core/values';
import { canonicalJson, entriesIn, isMap, type Json, parseJson, valueAt } from '../../../core/values/json';

/** A value that cannot be worked out. Whatever is made from it is unknown too. */
export const UNKNOWN = Symbol('unknown');
/** What stands for it in a text. Every reader takes that for a placeholder. */
export const UNKNOWN_TEXT = '__UNKNOWN__';

interface Action {
  readonly words: readonly string[];
  readonly body: Node[];
  readonly otherwise: Node[];
}
type Node = string | Action;

const ACTION = /\{\{(-\s)?((?:"(?:\\.|[^"\\])*"|`[^`]*`|[^"`])*?)(\s-)?\}\}/g;
const WORD = /"(?:\\.|[^"\\])*"|`[^`]*`|\)[\w.]*|:=|[(|,=]|[^\s()|,:=]+/g;
const BLOCKS = ['if', 'with', 'range', 'define', 'block'];

const parse = memoize((text): Node[] => {
  const root: Node[] = [];
  // Each open block, with the list that its next nodes go into.
  const open: { action: Action; nodes: Node[] }[] = [];
  let [at, trims] = [0, false];
  const addText = (piece: string): number => (open.at(-1)?.nodes ?? root).push(trims ? piece.trimStart() : piece);
  for (const { 0: whole, 1: left, 2: source = '', 3: right, index } of text.matchAll(ACTION)) {
    addText(left ? text.slice(at, index).trimEnd() : text.slice(at, index));
    [at, trims] = [index + whole.length, right !== undefined];
    const words: string[] = source.startsWith('/*') ? [] : (source.match(WORD) ?? []);
    const closed = ['else', 'end'].includes(words[0] ?? '') ? open.pop() : undefined;
    const action: Action = { words: closed ? words.slice(1) : words, body: [], otherwise: [] };
    if (action.words.length > 0) (closed?.action.otherwise ?? open.at(-1)?.nodes ?? root).push(action);
    if (BLOCKS.includes(action.words[0] ?? '')) open.push({ action, nodes: action.body });
    else if (closed && words[0] === 'else') open.push({ ...closed, nodes: closed.action.otherwise });
  }
  addText(text.slice(at));
  return root;
});

function isTrue(value: unknown): boolean {
  return typeof value === 'object' ? entriesIn(value).length > 0 : Boolean(value);
}

function items(list: unknown): unknown[] {
  return entriesIn(list).map(([, item]) => item);
}

function print(value: unknown): string {
  if (value === UNKNOWN || isMap(value)) return UNKNOWN_TEXT;
  if (Array.isArray(value)) return `[${value.map(print).join(' ')}]`;
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '<no value>');
}

function member(from: unknown, ...keys: unknown[]): unknown {
  return keys.reduce((value, key) => (value === UNKNOWN ? value : valueAt(value, [print(key)])), from);
}

function indent(width: unknown, text: unknown): string {
  return print(text).replace(/^/gm, ' '.repeat(Math.min(Number(width) || 0, 100)));
}

function numbersOf(version: unknown): number[] {
  return (print(version).match(/\d+/g) ?? []).slice(0, 3).map(Number);
}

const FUNCTIONS: Readonly<Record<string, (...values: unknown[]) => unknown>> = {
  and: (...values) => values.find((each, index) => !isTrue(each) || index === values.length - 1),
  or: (...values) => values.find(isTrue) ?? values.at(-1),
  not: (value) => !isTrue(value),
  empty: (value) => !isTrue(value),
  eq: (value, ...others) => others.includes(value),
  ne: (a, b) => a !== b,
  gt: (a, b) => Number(a) > Number(b),
  lt: (a, b) => Number(a) < Number(b),
  len: (value) => (typeof value === 'string' ? value : items(value)).length,
  index: member,
  hasKey: (map, key) => member(map, key) !== undefined,
  default: (fallback, value) => (isTrue(value) ? value : fallback),
  list: (...values) => values,
  concat: (...lists) => lists.flatMap(items),
  append: (list, item) => [...items(list), item],
  uniq: (list) => [...new Set(items(list))],
  join: (separator, list) => (Array.isArray(list) ? list : [list ?? '']).map(print).join(print(separator)),
  quote: (value) => JSON.stringify(print(value ?? '')),
  toJson: canonicalJson,
  trim: (text) => print(text).trim(),
  indent,
  nindent: (width, text) => `\n${indent(width, text)}`,
  b64enc: (text) => Buffer.from(print(text)).toString('base64'),
  b64dec: (text) => Buffer.from(print(text), 'base64').toString(),
  replace: (old, next, text) => print(text).split(print(old)).join(print(next)),
  semver: (version) => {
    const [Major, Minor, Patch] = numbersOf(version);
    return { Major, Minor, Patch };
  },
  // The other comparisons take a partial version for a range, and none of them matches a prerelease without -0.
  semverCompare: (constraint, version) => {
    const [, sign, limit] = /^(>=|<) *(v?[\d.]+)(-0)?$/.exec(print(constraint)) ?? [];
    if (!sign || print(version).includes('-')) return UNKNOWN;
    const steps = numbersOf(version).map((each, index) => each - (numbersOf(limit)[index] ?? 0));
    return (steps.find(Boolean) ?? 0) < 0 === (sign === '<');
  },
  printf: (format, ...values) =>
    print(format).replace(/%(.)/g, (_, verb: string) => {
      const text = verb === '%' ? verb : print('sdvq'.includes(verb) ? values.shift() : UNKNOWN);
      return verb === 'q' ? JSON.stringify(text) : text;
    }),
  // Go never backtracks, so a pattern that repeats a group could take for ever only here.
  regexReplaceAll: (pattern, text, next) =>
    /\)[*+{]/.test(print(pattern))
      ? UNKNOWN
      : print(text).replace(new RegExp(print(pattern), 'g'), print(next).replace(/\$\{(\d)\}/g, '$$0$1')),
};

/** Takes a pipeline's words off the list, up to its closing bracket. `scope` has the dot and the variables. */
function evaluate(words: string[], scope: Json, ...piped: unknown[]): unknown {
  const name = /^(?!(true|false|nil)$)[a-z]/.test(words[0] ?? '') ? words.shift() : undefined;
  const values: unknown[] = [];
  while (!/^[|)]/.test(words[0] ?? ')')) {
    const word = words.shift() ?? '';
    const [head = '', ...keys] = word === '.' ? [''] : word.split('.');
    if (word === '(') values.push(member(evaluate(words, scope), ...(words.shift() ?? '').split('.').slice(1)));
    else if (/^[.$]/.test(word)) values.push(member(scope[head || '.'], ...keys));
    else values.push(word.startsWith('`') ? word.slice(1, -1) : (parseJson(word) ?? UNKNOWN));
  }
  values.push(...piped);
  const call = name && Object.hasOwn(FUNCTIONS, name) && !values.includes(UNKNOWN) ? FUNCTIONS[name] : undefined;
  const result = name ? (call ? call(...values) : UNKNOWN) : values[0];
  if ((typeof result === 'string' || Array.isArray(result)) && result.length > MAX_TEXT) throw new RangeError();
  if (words[0] !== '|') return result;
  words.shift();
  return evaluate(words, scope, result);
}

/** Nothing, if it is not even known which lines the text has. */
export function renderTemplate(template: string, data: unknown): string | undefined {
  let steps = 100_000;
  const run = (nodes: readonly Node[], scope: Json): string => nodes.map((node) => step(node, scope)).join('');
  const step = (node: Node, scope: Json): string => {
    if ((steps -= typeof node === 'string' ? node.length / 10 : 1) < 0) throw new RangeError();
    if (typeof node === 'string') return node;
    const keyword = BLOCKS.find((each) => each === node.words[0]);
    const words = node.words.slice(keyword ? 1 : 0);
    const declared = words.splice(0, words.findIndex((word) => word === ':=' || word === '=') + 1);
    const names = declared.filter((word) => word.startsWith('$')).reverse();
    const value = evaluate(words, scope);
    const bind = (...values: unknown[]): void => names.forEach((name, index) => (scope[name] = values[index]));
    const within = (dot: unknown, key?: unknown): string => {
      const outer = scope['.'];
      bind(dot, key);
      if (keyword !== 'if') scope['.'] = dot;
      const text = run(node.body, scope);
      scope['.'] = outer;
      return text;
    };
    bind(value);
    if (!keyword) return names.length > 0 ? '' : print(value);
    if (value === UNKNOWN || keyword === 'define') {
      if (/\n/.test(within(UNKNOWN) + run(node.otherwise, scope))) throw new RangeError();
      return UNKNOWN_TEXT;
    }
    if (!isTrue(value)) return run(node.otherwise, scope);
    const entries = entriesIn(isMap(value) ? parseJson(canonicalJson(value)) : value);
    return keyword === 'range' ? entries.map(([key, item]) => within(item, key)).join('') : within(value);
  };
  try {
    return run(parse(template), { '.': data, $: data });
  } catch {
    return undefined;
  }
}
