/** Writes changed objects back into their documents, and keeps every other byte. */
import { clone, loadYaml, sameJson, setAt, valueAt } from '../../core/values';
import { applySplices, type ObjectChange, type SourceDocument } from '../source';
import { splicesFor } from './splices';
import { syntaxOf } from './syntax';

function withChanges({ value }: SourceDocument, changes: readonly ObjectChange[]): unknown {
  const root = { value: clone(value) };
  for (const { path, after } of changes) setAt(root, ['value', ...path], after);
  return root.value;
}

export function rewriteDocument(document: SourceDocument, given: readonly ObjectChange[]): string | undefined {
  const changes = given.map(({ path, after }) => {
    // An item of a typed list was only lent its kind.
    const { apiVersion, kind, ...bare } = after;
    return { path, after: kind && !valueAt(document.value, [...path, 'kind']) ? bare : after };
  });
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
