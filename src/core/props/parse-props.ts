import type * as z from 'zod';
import { type Diagnostic, distinct, invalidProp, throwErrors } from '../documents';
import { showUrl } from '../network';
import { unique } from '../values/collections';
import { isLazy, isMap, type Json, LAZY_VALUE, mapAt, type Path, setAt, valueAt, withoutNulls } from '../values/json';
import { count, nearest, quote, series, suggest } from '../values/text';

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: 'a string',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
  record: 'a map',
};

function show(value: unknown, prop: Path): string {
  if (prop.includes('credentials')) return 'The value';
  if (typeof value === 'string') return quote(showUrl(value));
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  return Array.isArray(value) ? 'A list' : isMap(value) ? 'A map' : 'The value';
}

function wrongType(prop: Path, value: unknown, expected: readonly string[]): Diagnostic {
  const names = expected.map((type) => TYPE_NAMES[type] ?? type);
  const wanted = series(names, 'or');
  let fix = `Give ${wanted}.`;
  if (value === undefined) return invalidProp(prop, { id: 'required', message: 'This is required, but missing.', fix });
  const items = typeof value === 'string' && expected.includes('array') && showUrl(value).split(/\s*,\s*/);
  if (expected.includes('string') && typeof value !== 'object')
    fix = 'Put it in quotes: without them YAML reads 1.30 as the number 1.3.';
  else if (items) fix = `Write it as [${items.map(quote).join(', ')}].`;
  else if (typeof value === 'string' && /^(\d+|true|false)$/.test(value)) fix = 'Write it without quotes.';
  return invalidProp(prop, { id: 'wrong-type', message: `${show(value, prop)} is not ${wanted}.`, fix });
}

function notOneOf(prop: Path, value: unknown, known: readonly unknown[]): Diagnostic {
  const names = known.map(String);
  if (value === undefined) return wrongType(prop, value, [`one of ${names.join(', ')}`]);
  const fix = suggest(typeof value === 'string' ? value : '', names);
  return invalidProp(prop, { id: 'unknown-value', message: `${show(value, prop)} is not a known value.`, fix });
}

/** The branch of a union that the caller most likely meant, or else the types that would do. */
function explainUnion(issue: z.core.$ZodIssueInvalidUnion, prop: Path, input: unknown): Diagnostic[] {
  const value = valueAt(input, prop);
  if ('options' in issue && issue.options) return [notOneOf(prop, value, issue.options)];
  const expectedBy = ([first]: readonly z.core.$ZodIssue[]): string | undefined => {
    if (first?.path.length !== 0) return undefined;
    if (first.code === 'invalid_type') return first.expected;
    const otherType = first.code === 'invalid_value' && typeof first.values[0] !== typeof value;
    return otherType ? first.values.join(', ') : undefined;
  };
  const [likeliest] = issue.errors
    .filter((branch) => !expectedBy(branch))
    .map((branch) => branch.flatMap((inner) => explainIssue(inner, input, prop)))
    .sort((a, b) => a.length - b.length);
  return likeliest ?? [wrongType(prop, value, unique(issue.errors.flatMap((branch) => expectedBy(branch) ?? [])))];
}

function explainIssue(issue: z.core.$ZodIssue, input: unknown, base: Path = []): Diagnostic[] {
  const prop = [...base, ...(issue.path as Path)];
  const value = valueAt(input, prop);
  // What is wrong within a Lazy is only that it is one.
  const lazy = [...prop.keys(), prop.length].find((depth) => isLazy(valueAt(input, prop.slice(0, depth))));
  if (lazy !== undefined) return [invalidProp(prop.slice(0, lazy), LAZY_VALUE)];
  const keys = issue.message.startsWith(' ') ? issue.message.trim().split(' ') : [];
  switch (issue.code) {
    case 'invalid_type': {
      const fault = wrongType(prop, value, [issue.expected]);
      return [keys.length > 0 && keys.length < 9 ? { ...fault, fix: `Give a map with ${series(keys, 'or')}.` } : fault];
    }
    case 'invalid_value':
      return [notOneOf(prop, value, issue.values)];
    case 'invalid_union':
      return explainUnion(issue, prop, input);
    case 'unrecognized_keys':
      return issue.keys.map((key) => {
        const [meant, message] = [nearest(key, keys), `${quote(key)} is not a known key.`];
        const fault = invalidProp([...prop, key], { id: 'unknown-key', message, fix: suggest(key, keys) });
        return meant === undefined ? fault : { ...fault, meant: [...prop, meant] };
      });
    case 'too_small':
    case 'too_big': {
      const [bound, limit] = issue.code === 'too_small' ? ['at least', issue.minimum] : ['at most', issue.maximum];
      const [id, message, verb] = Array.isArray(value)
        ? ['list-length', `The list has ${count(value.length, 'item')}.`, 'Give']
        : ['out-of-range', `${show(value, prop)} is out of range.`, 'Use'];
      return [invalidProp(prop, { id, message, fix: `${verb} ${bound} ${limit}.` })];
    }
    default: {
      const general = { id: issue.code.replaceAll('_', '-'), message: issue.message, fix: 'Correct it.' };
      return [invalidProp(prop, { ...general, ...mapAt(issue, ['params']) })];
    }
  }
}

/** Only the error map sees the schema of an issue, so it hands the known keys on as the message. */
const knownKeys: z.core.$ZodErrorMap = ({ code, inst }) => {
  const { shape, discriminator } = (inst as { def?: { shape?: Json; discriminator?: string } } | undefined)?.def ?? {};
  const keys = discriminator ? [discriminator] : shape && Object.keys(shape);
  return keys && (code === 'unrecognized_keys' || code === 'invalid_type') ? ` ${keys.join(' ')}` : undefined;
};

type ParsedProps<T> = Readonly<{ props?: T; faults: readonly Diagnostic[] }>;

/**
 * Checks props against their schema. Given `fallbackProps`, valid props of the same kind, it then replaces what is at fault,
 * so that the caller can go on with the `props` that are left, and report their problems in the same run.
 */
export function parseProps<T>(schema: z.ZodType<T>, input: unknown, fallbackProps?: Json): ParsedProps<T> {
  const quick = schema.safeParse(input);
  if (quick.success) return { props: quick.data, faults: [] };

  // YAML gives null for a key without a value, which means the same as leaving it out.
  const rest = withoutNulls(input);
  let faults: Diagnostic[] | undefined;
  for (let round = 0; round < 8; round++) {
    const result = schema.safeParse(rest, { error: knownKeys });
    if (result.success) return { props: result.data, faults: faults ?? [] };
    const all = result.error.issues.flatMap((issue) => explainIssue(issue, rest));
    const found = distinct(all, 'prop');
    faults ??= found;
    if (!fallbackProps || !isMap(rest)) break;
    for (const { prop = [] } of found.toReversed()) takeOut(rest, prop, fallbackProps);
  }
  return { faults: faults ?? [] };
}

function takeOut(props: Json, prop: Path, fallbackProps: Json): void {
  const replacement = valueAt(fallbackProps, prop);
  if (replacement !== undefined) return setAt(props, prop, withoutNulls(replacement));
  // A required field without a fallback takes its parent with it.
  const path = valueAt(props, prop) === undefined ? prop.slice(0, -1) : prop;
  const [parent, key = ''] = [valueAt(props, path.slice(0, -1)), path.at(-1)];
  if (Array.isArray(parent)) parent.splice(Number(key), 1);
  else if (isMap(parent)) delete parent[key];
}

export function parsePropsOrThrow<T>(owner: string, schema: z.ZodType<T>, input: unknown): T {
  const { props, faults } = parseProps(schema, input);
  throwErrors(owner, faults, false);
  return props as T;
}
