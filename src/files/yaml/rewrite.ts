/** Writes changed objects back into their documents, and keeps every other byte. */
import { isAlias, visit } from 'yaml';
import { clone, loadYaml, sameJson, setAt, valueAt } from '../../core/values';
import { applySplices, type ObjectChange, type SourceDocument } from '../source';
import { splicesFor } from './splices';
import { parseTree, syntaxOf } from './syntax';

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

/** The same document with each alias written out. Comments stay, and so does each scalar's text, such as an octal mode. */
export function withoutAliases(text: string): string {
  const tree = parseTree(text, 'failsafe');
  if (tree.errors.length > 0) return text;
  visit(tree, { Alias: (_, alias) => alias.resolve(tree)?.clone() as typeof alias });
  visit(tree, { Node: (_, node) => void (isAlias(node) || delete node.anchor) });
  return tree.toString({ lineWidth: 0 });
}
