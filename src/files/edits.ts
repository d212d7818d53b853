/** Edits objects, also those in a YAML text within another, whose places and edits are carried out to their holder. */
import {
  type Edit,
  type Manifest,
  type Nesting,
  nestingOf,
  objectsIn,
  type Place,
  placesAround,
} from '../core/documents';
import {
  clone,
  dumpYaml,
  groupBy,
  listAt,
  loadYaml,
  mapAt,
  memoize,
  rangesOfDocuments,
  remembered,
  sameJson,
  setAt,
  valueAt,
} from '../core/values';
import { commaSeparated } from '../model/clients/model';
import { applySplices, type ObjectChange, type SourceDocument, type Splice } from './source';
import { yaml } from './yaml';

function withEntry(text: string, entry: string): string {
  const list = text.trimEnd();
  if (commaSeparated(list).includes(entry)) return text;
  return `${list}${list === '' || list.endsWith(',') ? '' : ','}${entry}${text.slice(list.length)}`;
}

/** A copy with the edits made. Those that fix a list's syntax must come first, as they may make an addition needless. */
export function withEdits(object: Manifest, edits: readonly Edit[]): Manifest {
  const result = clone(object);
  // A part of a longer string is found by its text, which each edit changes.
  const parts = new Map<string, string>();
  // From the end of a string to its start, so that no edit moves the place of another.
  for (const edit of edits.toSorted((a, b) => (b.place.at ?? 0) - (a.place.at ?? 0))) {
    const { path, text, at, lead = 0 } = edit.place;
    if (edit.kind === 'rename-key') {
      const parent = Object.entries(mapAt(result, path.slice(0, -1)));
      const renamed = parent.map(([key, value]) => [key === path.at(-1) ? edit.key : key, value]);
      setAt(result, path.slice(0, -1), Object.fromEntries(renamed));
    } else if (edit.kind === 'append' || (edit.kind === 'add-entry' && edit.sequence)) {
      const items =
        edit.kind === 'append' ? edit.items : [edit.entry].filter((entry) => !listAt(result, path).includes(entry));
      setAt(result, path, [...listAt(result, path), ...items]);
    } else {
      const whole = valueAt(result, path) ?? '';
      if (typeof whole !== 'string') continue;
      const key = `${path.join('/')} ${at} ${text}`;
      const part = text === undefined ? whole : (parts.get(key) ?? text);
      const index = at === undefined ? whole.lastIndexOf(part) : whole.indexOf(part, at);
      if (index < 0) continue;
      const value = part.slice(lead);
      const next = part.slice(0, lead) + (edit.kind === 'rewrite' ? edit.rewrite(value) : withEntry(value, edit.entry));
      parts.set(key, next);
      setAt(result, path, whole.slice(0, index) + next + whole.slice(index + part.length));
    }
  }
  return result;
}

/** The same for each of its objects, as a syntax tree is kept by its document. */
function documentOf({ text, value }: Pick<SourceDocument, 'text' | 'value'>): SourceDocument {
  const source = { name: '', text, format: yaml };
  return remembered(value as object, 'document', () => ({ source, offset: 0, text, value }));
}

function inHolder(place: Place, { holder }: Nesting): Place {
  return { ...place, object: holder.object, path: [...holder.path, ...place.path] };
}

export function outermostPlace(place: Place): Place {
  const nesting = nestingOf(place.object);
  if (!nesting) return place;
  const { holder, document } = nesting;
  if (!document) return outermostPlace(inHolder(place, nesting));
  if (holder.encoded) return outermostPlace(holder);
  const offset = yaml.offsetOf({ document: documentOf(document), path: document.path }, place.path, place);
  const encoded = place.encoded === true || (place.object.kind === 'Secret' && place.path[0] !== 'stringData');
  return outermostPlace({ object: holder.object, path: holder.path, at: document.at + offset, encoded });
}

/** Whether the file has a place's value as it is, and not encoded or with something filled in. */
export function isWrittenOut(place: Place): boolean {
  return placesAround(place).every(({ object, encoded }) => !encoded && !nestingOf(object)?.isDerived);
}

/** The edits of one nested object or document, as edits of its holder. Those of a document become one edit of its text. */
function liftedEdits(edits: readonly Edit[]): Edit[] {
  const nesting = edits[0] && nestingOf(edits[0].place.object);
  if (!nesting) return [];
  const { holder, document } = nesting;
  if (!document) return edits.map((edit) => ({ ...edit, place: inHolder(edit.place, nesting) }));
  const changes = [...groupBy(edits, ({ place }) => place.object)].map(([object, own]) => ({
    path: nestingOf(object)?.document?.path ?? [],
    after: withEdits(object, own),
  }));
  const next = yaml.rewrite(documentOf(document), changes);
  const place = { object: holder.object, path: holder.path, text: document.text, at: document.at };
  return next === undefined ? [] : [{ kind: 'rewrite', place, rewrite: () => next }];
}

export function outermostEdits(edits: readonly Edit[]): readonly Edit[] {
  const byDepth = groupBy(edits, ({ place }) => placesAround(place).length);
  const deepest = Math.max(1, ...byDepth.keys());
  if (deepest === 1) return edits;
  const inner = byDepth.get(deepest) ?? [];
  const groups = groupBy(inner, ({ place }) => nestingOf(place.object)?.document?.value ?? place.object);
  byDepth.delete(deepest);
  return outermostEdits([...[...byDepth.values()].flat(), ...[...groups.values()].flatMap(liftedEdits)]);
}

function parsed(text: string): unknown {
  try {
    return loadYaml(text);
  } catch {
    return undefined;
  }
}

/** By a document's text and its changes, as JSON. The clusters of a fleet often share both. */
const rewritten = memoize((json): string => {
  const [text, changes] = JSON.parse(json) as [string, ObjectChange[]];
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- the parser that knows positions is slow to load
  const { rewriteDespiteAnchors } = require('./yaml/rewrite') as typeof import('./yaml/rewrite');
  const document = { source: { name: '', text, format: yaml }, offset: 0, text, value: parsed(text) };
  const wanted = { value: clone(document.value) };
  for (const { path, after } of changes) setAt(wanted, ['value', ...path], after);
  return rewriteDespiteAnchors(document, changes) ?? `${/^---\s/.test(text) ? '---\n' : ''}${dumpYaml(wanted.value)}`;
}, 64);

/** `change` edits each object in place. Every other byte stays, and so does a document that does not parse. */
export function rewriteObjects(whole: string, change: (object: Manifest) => void): string {
  const splices = rangesOfDocuments(whole).flatMap(([start, end]): Splice[] => {
    const text = whole.slice(start, end);
    const changes = [...objectsIn(parsed(text))].flatMap(({ object, path }) => {
      const after = clone(object);
      change(after);
      return sameJson(clone(object), after) ? [] : { path, after };
    });
    if (changes.length === 0) return [];
    return [{ start, end, text: rewritten(JSON.stringify([text, changes])) }];
  });
  return applySplices(whole, splices);
}
