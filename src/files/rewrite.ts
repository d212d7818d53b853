/** Writes changed objects back into their documents, and keeps every other byte. */
import type { Manifest } from '../core/documents';
import { clone, type Path, sameJson, setAt, valueAt } from '../core/values';
import type { SourceDocument } from './source';
import { applySplices, splicesFor } from './splices';
import { syntaxOf } from './syntax';
import { loadYaml } from './yaml';

export interface ObjectChange {
  /** Of the object within its document. */
  readonly path: Path;
  readonly after: Manifest;
}

function withChanges({ value }: SourceDocument, changes: readonly ObjectChange[]): unknown {
  const root = { value: clone(value) };
  for (const { path, after } of changes) setAt(root, ['value', ...path], after);
  return root.value;
}

/** The document's new text, or nothing if it would not read back as exactly the changed objects. */
export function rewriteDocument(document: SourceDocument, changes: readonly ObjectChange[]): string | undefined {
  const splices = changes.flatMap(({ path, after }) =>
    splicesFor(syntaxOf(document, path), valueAt(document.value, path), after),
  );
  const text = applySplices(document.text, splices);
  try {
    return sameJson(clone(loadYaml(text)), withChanges(document, changes)) ? text : undefined;
  } catch {
    return undefined;
  }
}

export function replaceDocuments(text: string, replacements: ReadonlyMap<SourceDocument, string>): string {
  return applySplices(
    text,
    [...replacements].map(([{ offset, text: old }, next]) => ({ start: offset, end: offset + old.length, text: next })),
  );
}
