/** Writes changed objects back into their documents, and keeps every other byte. */
import { isAlias, visit } from 'yaml';
import { clone, loadYaml, sameJson, setAt, valueAt } from '../../core/values';
import { applySplices, type ObjectChange, type SourceDocument } from '../source';
import { splicesFor } from './splices';
import { parseTree, resolved, syntaxOf } from './syntax';

export function rewriteDocument(document: SourceDocument, changes: readonly ObjectChange[]): string | undefined {
  const wanted = { value: clone(document.value) };
  const splices = changes.flatMap(({ path, after }) => {
    const before = valueAt(document.value, path);
    // An item of a typed list was only lent its kind.
    const { apiVersion, kind, ...bare } = after;
    const written = kind && !valueAt(before, ['kind']) ? bare : after;
    setAt(wanted, ['value', ...path], written);
    return splicesFor(syntaxOf(document, path), before, written);
  });
  const text = applySplices(document.text, splices);
  try {
    return sameJson(clone(loadYaml(text)), wanted.value) ? text : undefined;
  } catch {
    return undefined;
  }
}

/** The same document with each alias written out. Comments stay, and so does each scalar's text, such as an octal mode. */
export function withoutAliases(text: string): string {
  const tree = parseTree(text, 'failsafe');
  if (tree.errors.length > 0) return text;
  // An anchor comes before its aliases, so those within it are written out by the time that it is copied.
  visit(tree, { Alias: (_, alias) => resolved(alias, tree)?.clone() as typeof alias });
  visit(tree, { Node: (_, node) => void (isAlias(node) || delete node.anchor) });
  return tree.toString({ lineWidth: 0 });
}
