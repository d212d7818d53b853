/** One file's text, in documents. */
import { decodeText, type Encoding } from '../core/encoding';
import { type Budget, TOO_DEEP, TOO_EXPANDED } from './limits';
import { describeYamlError, loadYaml } from './yaml';

export interface Source {
  /** As the user named it. */
  readonly name: string;
  readonly text: string;
  readonly encoding: Encoding;
}

export interface SourceDocument {
  readonly source: Source;
  readonly offset: number;
  readonly text: string;
  readonly value: unknown;
}

/** Input that could not be read. */
export interface Unreadable {
  readonly file: string;
  readonly line?: number;
  readonly message: string;
}

export function formatUnreadable({ file, line, message }: Unreadable): string {
  return `${file}${line ? `:${line}` : ''}: ${message}`;
}

const lineStarts = new WeakMap<Source, number[]>();

/** Line and column, from 1. */
export function positionAt(source: Source, offset: number): { line: number; column: number } {
  let starts = lineStarts.get(source);
  if (!starts) {
    lineStarts.set(source, (starts = [0]));
    for (const { index, 0: end } of source.text.matchAll(/\r\n?|\n/g)) starts.push(index + end.length);
  }
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((starts[middle] ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
}

/** A marker in the first column ends a document wherever it stands, so no parser is needed to find them. */
function boundariesOf(text: string): number[] {
  // jq writes one JSON value after another.
  const pattern = text.startsWith('{')
    ? /^(?=---\s)|(?<=\}\r?\n)(?=\{)/gm
    : /^(?:(?=\ufeff?---(?:\s|$))|\.\.\.[ \t]*\r?\n)/gm;
  const starts = [...text.matchAll(pattern)].map(({ index, 0: marker }) => index + marker.length);
  // Directives belong to the document after them.
  const hasDirectives = /^(#.*\r?\n)*%(YAML|TAG)/.test(text.slice(0, 4096));
  return [0, ...starts.slice(hasDirectives ? 1 : 0).filter((start) => start > 0), text.length];
}

const TEMPLATE = /\{\{-?\s*[.$#/\w(]|\{%-?\s*\w/;
/** `{{ x }}` is also valid YAML: a map whose key is a map. */
const BARE_ACTION = /^\s*(?:-\s+)*(?:[\w./"-]+:\s+)?\{\{/m;

function templateAt(source: Source, offset: number): Unreadable {
  const message = 'this is a template, not YAML. Render it first, as in: helm template . | cdk8s-noproxy check -';
  return { file: source.name, line: positionAt(source, offset).line, message };
}

export function parseSource(
  name: string,
  bytes: Buffer,
  budget: Budget,
): { source: Source; documents: SourceDocument[]; unreadable: Unreadable[] } {
  const source = { name, ...decodeText(bytes) };
  const refuse = (unreadable: Unreadable): ReturnType<typeof parseSource> => ({
    source,
    documents: [],
    unreadable: [unreadable],
  });
  const tooMany = budget.takeValues(source.text);
  if (tooMany) return refuse({ file: name, message: tooMany });

  const documents: SourceDocument[] = [];
  const unreadable: Unreadable[] = [];
  const boundaries = boundariesOf(source.text);
  for (let index = 0; index < boundaries.length - 1 && unreadable.length < 20; index++) {
    const offset = boundaries[index] ?? 0;
    const text = source.text.slice(offset, boundaries[index + 1]);
    let value: unknown;
    try {
      value = loadYaml(text);
    } catch (error) {
      const template = text.search(TEMPLATE);
      if (
        template >= 0 &&
        (BARE_ACTION.test(text) || /^\s*\{%/m.test(text)) &&
        !/\{\{ ?(ds\.|local_hostname)/.test(text.slice(template, template + 20))
      )
        return refuse(templateAt(source, offset + template));
      const { cause, line } = describeYamlError(error);
      const limit = /maxDepth|too deeply/.test(cause) ? TOO_DEEP : /MergeKeys/.test(cause) ? TOO_EXPANDED : undefined;
      unreadable.push({
        file: name,
        line: positionAt(source, offset).line + line,
        message: limit ?? `not valid YAML: ${cause}. Correct it there or just above.`,
      });
      continue;
    }
    const tooLarge = budget.takeExpansion(value, text);
    if (tooLarge) return refuse({ file: name, line: positionAt(source, offset).line, message: tooLarge });
    if (text.includes('{{') && JSON.stringify(value ?? null).includes('"[object Object]":'))
      return refuse(templateAt(source, offset + text.indexOf('{{')));
    if (value != null) documents.push({ source, offset, text, value });
  }
  return { source, documents, unreadable };
}
