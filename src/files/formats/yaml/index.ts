import type { Diagnostic } from '../../../core/documents';
import type { Budget } from '../../limits';
import { type Format, positionAt, type SourceDocument, unreadableAt } from '../../source';
import { type FaultAt, parseFault, valueFault, WHOLE_FILE } from './faults';
import { loadYaml } from './text';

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

/** A file with more broken documents than this is not YAML at all. */
const MAX_FAULTS = 20;

function parseDocument(text: string, budget: Budget): { value?: unknown; fault?: FaultAt } {
  let value: unknown;
  try {
    value = loadYaml(text);
  } catch (error) {
    return { fault: parseFault(text, error) };
  }
  const fault = budget.takeExpansion(value, text);
  return { value, fault: fault ? { ...fault, code: WHOLE_FILE, offset: 0 } : valueFault(text, value) };
}

const parse: Format['parse'] = (source, budget) => {
  const documents: SourceDocument[] = [];
  const unreadable: Diagnostic[] = [];
  const boundaries = boundariesOf(source.text);
  for (let index = 0; index < boundaries.length - 1 && unreadable.length < MAX_FAULTS; index++) {
    const offset = boundaries[index] ?? 0;
    const text = source.text.slice(offset, boundaries[index + 1]);
    const { value, fault } = parseDocument(text, budget);
    if (fault)
      unreadable.push(unreadableAt({ file: source.name, line: positionAt(source, offset + fault.offset).line }, fault));
    else if (value != null) documents.push({ source, offset, text, value });
    if (fault?.code === WHOLE_FILE) return { documents: [], unreadable };
  }
  return { documents, unreadable };
};

/* eslint-disable @typescript-eslint/no-require-imports -- the parser that knows positions is slow to load, and seldom needed */
export const yaml: Format = {
  files: /\.(ya?ml|json)$/i,
  parse,
  offsetOf: (...given) => (require('./locate') as typeof import('./locate')).offsetOf(...given),
  rewrite: (...given) => (require('./rewrite') as typeof import('./rewrite')).rewriteDocument(...given),
};
