/** One file's text, in documents. */
import { type Diagnostic, formatSpan, type Manifest, type Place, type SourceInfo } from '../core/documents';
import { countBelow, remembered } from '../core/values/collections';
import type { Encoding } from '../core/values/encoding';
import { InputError, type Message } from '../core/values/errors';
import { isMap, listAt, numberAt, type Path, stringAt } from '../core/values/json';
import type { Budget } from '../core/values/limits';

export interface Source extends Pick<SourceInfo, 'inFolder' | 'isIncidental'> {
  /** As the user named it. */
  readonly name: string;
  readonly text: string;
  readonly encoding?: Encoding;
  /** Some bytes did not decode, and the text has U+FFFD in their place. */
  readonly isLossy?: boolean;
  readonly format: Format;
  /** Why `--fix` leaves it alone, as a clause. */
  readonly whyReadOnly?: string;
}

export interface SourceDocument {
  readonly source: Source;
  readonly offset: number;
  readonly text: string;
  readonly value: unknown;
  /** Some map has a key twice, and only the last one counts. */
  readonly repeatsKeys?: boolean;
}

export interface Origin {
  readonly document: SourceDocument;
  /** Of the object within the document, which is not empty in a List. */
  readonly path: Path;
}

export interface ObjectChange {
  /** Of the object within its document. */
  readonly path: Path;
  readonly after: Manifest;
}

/** Which part of a string is meant. */
export type Part = Pick<Place, 'text' | 'at'>;

/** A kind of file. It finds, locates and edits its own text, and all else works on the values that it gives. */
export interface Format {
  /** Matches the names of its files. */
  readonly files: RegExp;
  /** Whether a file that no format knows by its name is one of its own. */
  claims?(name: string, text: string): boolean;
  parse(source: Source, budget: Budget): { documents: SourceDocument[]; unreadable: Diagnostic[] };
  /** Where a field, or a `part` of its value, stands in the file. For a field that is not there, the nearest that is. */
  offsetOf(origin: Origin, path: Path, part?: Part): number;
  /** Where a proxy setting stands that a repeated key hides. */
  lostSettingIn?(text: string): number | undefined;
  /** The document's new text, or nothing if it would not read back as exactly the changed objects. */
  rewrite(document: SourceDocument, changes: readonly ObjectChange[]): string | undefined;
}

/** The fault's message follows the file's name. */
export function unreadableAt(file: string, { id, data, message, fix }: Message, line?: number): Diagnostic {
  return { rule: 'unreadable', id, data, severity: 'error', message, fix, span: { file, line } };
}

export function formatUnreadable({ span, message, fix }: Diagnostic): string {
  return `${span && formatSpan(span)}: ${message} ${fix}`;
}

/** `written` is the text or the value that is taken from a file, from `offset` on. */
export function bytesLostIn(source: Source, offset: number, written: unknown): Diagnostic | undefined {
  if (!source.isLossy || !JSON.stringify(written ?? null).includes('\ufffd')) return undefined;
  const message =
    'has bytes that are not valid in its encoding, as in a Windows-1252 file. They would be corrupted in the output.';
  const fault = { id: 'undecodable-bytes', message, fix: 'Save it as UTF-8.' };
  return unreadableAt(source.name, fault, positionAt(source, source.text.indexOf('\ufffd', offset)).line);
}

export function assertNoBytesLost({ source, offset = 0 }: { source: Source; offset?: number }, written: unknown): void {
  const lost = bytesLostIn(source, offset, written);
  if (lost) throw new InputError(formatUnreadable(lost));
}

/** Line and column, from 1. */
export function positionAt(source: Source, offset: number): { line: number; column: number } {
  const ends = remembered(source, 'line ends', () =>
    Array.from(source.text.matchAll(/\r\n?|\n/g), ({ index, 0: end }) => index + end.length),
  );
  const above = countBelow(ends, offset + 1);
  return { line: above + 1, column: offset - (ends[above - 1] ?? 0) + 1 };
}

export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export function applySplices(text: string, splices: readonly Splice[]): string {
  let [result, at] = ['', 0];
  // The sort is stable, and what is added to an inner collection comes first.
  for (const { start, end, text: inserted } of splices.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(at, Math.max(at, start)) + inserted;
    at = Math.max(at, end);
  }
  return result + text.slice(at);
}

export function replaceDocuments(whole: string, texts: ReadonlyMap<SourceDocument, string>): string {
  const splices = [...texts].map(([old, text]) => ({ start: old.offset, end: old.offset + old.text.length, text }));
  return applySplices(whole, splices);
}

/** A fleet file has no `kind`, and is told from other YAML by its two required keys. */
export function isFleet(value: unknown): boolean {
  return isMap(value) && !('kind' in value) && 'version' in value && 'clusters' in value;
}

/** Other tools have files with a version and clusters too, which a walk must not take for ours. */
export function isOurFleet(value: unknown): boolean {
  if (!isFleet(value) || numberAt(value, ['version']) === undefined) return false;
  return listAt(value, ['clusters']).some((cluster) => stringAt(cluster, ['kind']));
}

/** Where a place's part stands in its string. An entry of a list may also be the end of a longer one. */
export function indexOfPart(value: string, { text = '', at = 0 }: Part): number {
  const first = value.indexOf(text, at);
  for (let index = first; index >= 0 && text !== ''; index = value.indexOf(text, index + 1)) {
    if (!/[\w.-]/.test(value.charAt(index - 1) + value.charAt(index + text.length))) return index;
  }
  return first < 0 ? at : first;
}
