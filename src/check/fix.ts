/** `check --fix`: applies each edit that is the one safe remedy, in memory until none is left, and then writes the files. */
import { analyze } from '../audit/analyze';
import { readTopologies } from '../audit/read';
import { type Diagnostic, formatRef, type Manifest, rootOf, type SourceInfo } from '../core/documents';
import { encodeText, fileErrorCause, groupBy, printable, pushTo, sameJson, unique } from '../core/values';
import { type Change, changesBetween } from '../diff';
import { holdingSignals, replaceFiles } from '../files/atomic';
import { isWrittenOut, outermostEdits, withEdits } from '../files/edits';
import { type Input, inventoryOf, withTexts } from '../files/input';
import { type ObjectChange, replaceDocuments, type Source, type SourceDocument } from '../files/source';
import type { ReadOptions } from '../model';
import { note } from '../terminal';
import { formatPatch } from './patch';

/** One fix can uncover the next, as a corrected separator does a missing entry. */
const MAX_ROUNDS = 6;
/** Each single attempt reads the whole document back. */
const MAX_SINGLE_ATTEMPTS = 50;

interface Attempt extends ObjectChange {
  readonly document: SourceDocument;
  readonly diagnostics: readonly Diagnostic[];
}

function attemptsFor(input: Input, diagnostics: readonly Diagnostic[]): Attempt[] {
  const fixable = diagnostics.filter(({ edits }) => edits?.length && edits.every(({ place }) => isWrittenOut(place)));
  const edits = fixable.flatMap((diagnostic) => (diagnostic.edits ?? []).map((edit) => ({ edit, diagnostic })));
  return [...groupBy(edits, ({ edit }) => rootOf(edit.place.object))].flatMap(([object, all]) => {
    const origin = input.origins.get(object);
    // Syntax goes first, since a corrected entry may cover what seemed missing.
    const stages = [
      all.filter(({ diagnostic }) => diagnostic.edits?.[0]?.kind !== 'add-entry'),
      all.filter(({ edit }) => edit.kind !== 'add-entry' || !edit.isLastResort),
      all,
    ];
    for (const chosen of stages) {
      const after = withEdits(object, outermostEdits(chosen.map(({ edit }) => edit)));
      if (origin && !sameJson(after, withEdits(object, [])))
        return { ...origin, after, diagnostics: unique(chosen.map(({ diagnostic }) => diagnostic)) };
    }
    return [];
  });
}

/** All at once, or else those that can be made without touching another object through a shared anchor. */
function feasible(document: SourceDocument, attempts: readonly Attempt[]): { text?: string; made: readonly Attempt[] } {
  const { format } = document.source;
  const text = format.rewrite(document, attempts);
  if (text !== undefined) return { text, made: attempts };
  const singles = attempts.length > 1 ? attempts.slice(0, MAX_SINGLE_ATTEMPTS) : [];
  const made = singles.filter((attempt) => format.rewrite(document, [attempt]) !== undefined);
  return { text: made.length > 0 ? format.rewrite(document, made) : undefined, made };
}

/** `neighbours` are only read. */
type Context = ReadOptions & { readonly neighbours?: ReadonlyMap<Manifest, SourceInfo> };

interface FileFix {
  /** The file as it was. */
  readonly source: Source;
  readonly text: string;
  readonly diagnostics: readonly Diagnostic[];
}

/** `readOnly` are the files that could be fixed, but that must not be edited. */
export function computeFixes(original: Input, options: Context): { fixes: FileFix[]; readOnly: Set<Source> } {
  let input = original;
  const texts = new Map<string, string>();
  const fixed = new Map<string, Diagnostic[]>();
  // Bytes that do not decode may also be why a file does not parse, so that nothing is found to fix.
  const lossy = original.files.filter(({ source, unreadable }) => source.isLossy && unreadable.length > 0);
  const readOnly = new Set(lossy.map(({ source }) => source));
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const attempts = attemptsFor(input, analyze(inventoryOf(input, options.neighbours), options).diagnostics);
    const replacements = new Map<Source, Map<SourceDocument, string>>();
    for (const [document, group] of groupBy(attempts, (attempt) => attempt.document)) {
      const { source } = document;
      if (source.whyReadOnly) readOnly.add(source);
      const { text, made } = source.whyReadOnly ? { made: [] } : feasible(document, group);
      if (text === undefined) continue;
      replacements.set(source, (replacements.get(source) ?? new Map<SourceDocument, string>()).set(document, text));
      for (const diagnostic of made.flatMap(({ diagnostics }) => diagnostics)) pushTo(fixed, source.name, diagnostic);
    }
    if (replacements.size === 0) break;
    for (const [{ name, text }, own] of replacements) texts.set(name, replaceDocuments(text, own));
    input = withTexts(original, texts);
  }
  const fixes = original.files.flatMap(({ source }) => {
    const text = texts.get(source.name);
    return text === undefined ? [] : { source, text, diagnostics: fixed.get(source.name) ?? [] };
  });
  return { fixes, readOnly };
}

/** The input after some fixes, and what applying the new files does. */
export function applyFixes(original: Input, fixes: FileFix[], options: ReadOptions): [Input, Change[]] {
  if (fixes.length === 0) return [original, []];
  const input = withTexts(original, new Map(fixes.map(({ source, text }) => [source.name, text])));
  // A name may stand in several files, and a fix keeps the objects' order, so they are paired by that.
  const before = readTopologies(inventoryOf(original), options);
  const after = readTopologies(inventoryOf(input), options);
  return [input, after.flatMap((each, index) => changesBetween(before[index] ?? each, each, options))];
}

/** What `diff` says of the same change. */
function consequenceOf({ object, impact, reason }: Change): string {
  const name = formatRef(object);
  if (impact === 'unknown') return `It is not known whether applying the fix to ${name} rolls nodes or restarts pods.`;
  if (impact === 'rolls-nodes') return `Applying the fix to a live ${name} rolls its nodes. ${reason}`;
  if (impact === 'not-delivered')
    return `Applying the fix to a live ${name} does not update all of its running nodes and pods. ${reason}`;
  if (impact === 'restarts-pods') return `Applying the fix restarts the pods of ${name}.`;
  return `Applying the fix to a live ${name} ${impact === 'none' ? 'rolls and restarts nothing' : 'is refused'}. ${reason}`;
}

function noteFix(verb: string, { source, diagnostics }: FileFix): void {
  for (const line of unique(diagnostics.map(({ rule, fix }) => `${verb} ${source.name} [${rule}]: ${fix}`))) note(line);
}

function write(each: FileFix): boolean {
  const { source, text } = each;
  try {
    const [content, expected] = [encodeText(text, source.encoding), encodeText(source.text, source.encoding)];
    replaceFiles([{ path: source.name, content, expected }], true);
  } catch (error) {
    note(`error: ${source.name} is unchanged, as it cannot be written: ${fileErrorCause(error)}.`);
    return false;
  }
  noteFix('Fixed', each);
  return true;
}

type FixOptions = Context & { readonly dryRun?: boolean; readonly format: string };

/** Gives the input as it is afterwards, and whether every file could be written. A dry run shows a patch instead. */
export async function fixFiles(original: Input, options: FixOptions): Promise<{ input: Input; isWhole: boolean }> {
  const { dryRun, format } = options;
  const { fixes, readOnly } = computeFixes(original, options);
  for (const source of readOnly) note(`${source.name} is left alone, as ${source.whyReadOnly}.`);
  if (dryRun) {
    const stream = format === 'text' ? process.stdout : process.stderr;
    stream.write(fixes.map(({ source, text }) => formatPatch(source, text)).join(''));
    for (const each of fixes) noteFix('Would fix', each);
  }
  const made = dryRun ? fixes : await holdingSignals(() => fixes.filter(write));
  const [input, changes] = applyFixes(original, made, options);
  for (const line of unique(changes.map(consequenceOf))) note(printable(line));
  return { input: dryRun ? original : input, isWhole: made.length === fixes.length };
}
