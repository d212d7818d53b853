/** Fast reading and writing, with js-yaml. Positions come from the slower `yaml` package, and only on demand. */
import * as jsYaml from 'js-yaml';
import { memoize } from './collections';
import { entriesIn, isMap, type Json, parseJson, type Path, valueAt } from './json';
import { MAX_DEPTH } from './limits';

const { merge } = (jsYaml as unknown as { types: { merge: jsYaml.Type } }).types;

// Other tools' tags, such as CloudFormation's, are no reason to call a file broken.
const anyTag = (['scalar', 'sequence', 'mapping'] as const).map((kind) => new jsYaml.Type('', { kind, multi: true }));
const READING = jsYaml.CORE_SCHEMA.extend({ implicit: [merge], explicit: anyTag });

// Kubernetes reads YAML 1.1, where these are numbers too. A type that claims them makes js-yaml quote them.
const OLD_NUMBER = /^(=|[-+]?(0[box][\da-f_]+|[\d_]*\.?[\d_]*(e[-+]?\d+)?))$/i;
const WRITING = jsYaml.DEFAULT_SCHEMA.extend({ implicit: [scalarType('tag:yaml.org,2002:value', OLD_NUMBER)] });

function scalarType(tag: string, pattern: RegExp, construct?: (text: string) => unknown): jsYaml.Type {
  return new jsYaml.Type(tag, { kind: 'scalar', resolve: (text: string) => pattern.test(text), construct });
}

const oldScalars = [
  scalarType('!old-true', /^(y|Y|yes|Yes|YES|on|On|ON)$/, () => true),
  scalarType('!old-false', /^(n|N|no|No|NO|off|Off|OFF)$/, () => false),
  scalarType('!old-octal', /^0[0-7]+$/, (text) => parseInt(text, 8)),
];

/** For what is written out again: to Kubernetes a bare `yes` is true, and `0644` is octal. `value` is what `loadYaml` gave. */
export function asKubernetesReads(text: string, value: unknown): unknown {
  if (!/[:,[-] *(y|n|yes|no|on|off|0\d+) *([,\]}#]|$)/im.test(text)) return value;
  const { implicit } = READING as unknown as { implicit: jsYaml.Type[] };
  const schema = jsYaml.FAILSAFE_SCHEMA.extend({ implicit: [...oldScalars, ...implicit], explicit: anyTag });
  return jsYaml.load(text, { schema, json: true });
}

/** The numbers of a text that would be written back in another spelling, such as `1.10` and `010`, by their paths. */
export function respelledNumbers(text: string, value: unknown): { path: Path; typed: string; read: number }[] {
  if (!/[:,[-] +[-+]?(0\w+|\d*\.\d*0|[\d.]+e[-+]?\d+) *([,\]}#]|$)/im.test(text)) return [];
  const schema = jsYaml.FAILSAFE_SCHEMA.extend({ implicit: [merge], explicit: anyTag });
  const walk = (read: unknown, typed: unknown, path: Path): ReturnType<typeof respelledNumbers> => {
    if (typeof read === 'number')
      return typeof typed === 'string' && typed !== String(read) ? [{ path, typed, read }] : [];
    return entriesIn(read).flatMap(([key, item]) => walk(item, valueAt(typed, [key]), [...path, key]));
  };
  return walk(value, jsYaml.load(text, { schema, maxTotalMergeKeys: 10_000 + text.length } as jsYaml.LoadOptions), []);
}

/** Without js-yaml's own types, which a user's project does not have. */
interface LoadOptions {
  readonly listener?: (event: 'open' | 'close', state: { readonly position: number; readonly result: unknown }) => void;
  readonly uniqueKeys?: boolean;
}

export function loadYaml(text: string, { listener, uniqueKeys }: LoadOptions = {}): unknown {
  const json = !listener && /^\s*[{[]/.test(text) ? parseJson(text) : undefined;
  // What is no JSON may still be YAML in flow style, and if not, js-yaml knows the line.
  if (json) return json;
  // The default of 10,000 merged keys would refuse a large fleet that uses `<<`.
  const limits = { maxDepth: MAX_DEPTH, maxTotalMergeKeys: 10_000 + text.length };
  return jsYaml.load(text, { schema: READING, listener, json: !uniqueKeys, ...limits });
}

export function dumpYaml(value: unknown): string {
  return jsYaml.dump(value, { schema: WRITING, lineWidth: -1, noRefs: true });
}

/** Names, hosts and lists of them, which js-yaml writes as they are. The start rules out numbers, and the mark booleans and null. */
const NEVER_QUOTED = /^(?:[a-df-z]|\.[a-z]{4})[a-z]*[\d.,/-][\w.,/-]*$/;

/** Writes the value of one key at one depth, and remembers what js-yaml made of it. */
function entryWriter(key: string, indent: string): (value: unknown) => string {
  const write = (value: unknown): string => dumpYaml({ [key]: value }).replace(/^(?=.)/gm, indent);
  const [writeText, writeJson] = [memoize(write, 64), memoize((json) => write(JSON.parse(json)), 64)];
  const head = `${indent}${key}:`;
  if (write({}) !== `${head} {}\n`) return (value) => writeJson(JSON.stringify(value));
  const [writeInner, writeItem] = [mapWriter(`${indent}  `), mapWriter(`${indent}    `)];
  const asItem = (item: unknown): string => (isMap(item) ? writeItem(item).slice(indent.length + 4) : '');
  return (value) => {
    if (typeof value === 'string') return NEVER_QUOTED.test(value) ? `${head} ${value}\n` : writeText(value);
    const items = Array.isArray(value) ? value.map(asItem) : [];
    const inner = isMap(value)
      ? writeInner(value)
      : items.every(Boolean) && items.map((item) => `${indent}  - ${item}`).join('');
    return inner ? `${head}\n${inner}` : writeJson(JSON.stringify(value));
  };
}

function mapWriter(indent: string): (map: Json) => string {
  const writerOf = memoize((key) => entryWriter(key, indent));
  return (map) => {
    let text = '';
    for (const key of Object.keys(map)) if (map[key] !== undefined) text += writerOf(key)(map[key]);
    return text;
  };
}

/** The same text as `dumpYaml` gives. A fleet's objects are mostly alike, so each part is written only once. */
export const dumpObject = mapWriter('');

export function dumpDocuments(values: readonly unknown[]): string {
  return values.map(dumpYaml).join('---\n');
}

/** Where each of several JSON values ends, as jq writes them. */
function jsonEnds(text: string): number[] {
  let depth = 0;
  const ends: number[] = [];
  const token = /["{}]/g;
  for (let match; (match = token.exec(text));) {
    if (match[0] === '{') depth++;
    else if (match[0] === '}' && --depth === 0) ends.push(token.lastIndex);
    else if (match[0] === '"') {
      let at = token.lastIndex;
      while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
      token.lastIndex = at + 1;
    }
  }
  return ends;
}

/**
 * Where each document starts and ends. A marker in the first column ends one wherever it stands, so no parser is needed.
 * kubectl also takes `---#` for a marker, and a BOM after one, so these are left between the documents.
 */
export function rangesOfDocuments(text: string): (readonly [start: number, end: number])[] {
  const markers = /^(?:\ufeff?---(?:#.*|[ \t]*\r?\n\ufeff)|(?=\ufeff?---(?:\s|$))|\.\.\.[ \t]*\r?\n)/gm;
  const gaps = [...text.matchAll(markers)].map(({ index, 0: marker }) => [index, index + marker.length] as const);
  if (gaps.length === 0 && /^\s*\{\s*"/.test(text) && /\}\s*\{/.test(text))
    for (const end of jsonEnds(text)) gaps.push([end, end]);
  // Directives belong to the document after them.
  if (/^(#.*\r?\n)*%(YAML|TAG)/.test(text.slice(0, 4096))) gaps.shift();
  return [...gaps, [text.length]].map(([end], index) => [gaps[index - 1]?.[1] ?? 0, end ?? 0]);
}

/** Nothing, if the text is no YAML. */
export function parseYaml(text: string): unknown {
  try {
    return loadYaml(text);
  } catch {
    return undefined;
  }
}
