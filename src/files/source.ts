/** One file's text, in documents. */
import { decodeText, type Encoding } from '../core/values';
import type { Budget } from './limits';
import { loadYaml } from './yaml';
import { parseFault, type TextFault, valueFault } from './yaml-faults';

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

interface ParsedSource {
  readonly source: Source;
  readonly documents: readonly SourceDocument[];
  readonly unreadable: readonly Unreadable[];
}

/** A file with more broken documents than this is not YAML at all. */
const MAX_FAULTS = 20;

function parseDocument(text: string, budget: Budget): { value?: unknown; fault?: TextFault } {
  let value: unknown;
  try {
    value = loadYaml(text);
  } catch (error) {
    return { fault: parseFault(text, error) };
  }
  const message = budget.takeExpansion(value, text);
  return { value, fault: message ? { message, offset: 0, wholeFile: true } : valueFault(text, value) };
}

export function parseSource(name: string, bytes: Buffer, budget: Budget): ParsedSource {
  const source = { name, ...decodeText(bytes) };
  const tooMany = budget.takeValues(source.text);
  if (tooMany) return { source, documents: [], unreadable: [{ file: name, message: tooMany }] };

  const documents: SourceDocument[] = [];
  const unreadable: Unreadable[] = [];
  const boundaries = boundariesOf(source.text);
  for (let index = 0; index < boundaries.length - 1 && unreadable.length < MAX_FAULTS; index++) {
    const offset = boundaries[index] ?? 0;
    const text = source.text.slice(offset, boundaries[index + 1]);
    const { value, fault } = parseDocument(text, budget);
    if (fault)
      unreadable.push({ file: name, line: positionAt(source, offset + fault.offset).line, message: fault.message });
    else if (value != null) documents.push({ source, offset, text, value });
    if (fault?.wholeFile) return { source, documents: [], unreadable };
  }
  return { source, documents, unreadable };
}
