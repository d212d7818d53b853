import { isAlias, parseDocument, visit } from 'yaml';

/** The same document with each alias written out. Comments stay, and so does each scalar's text, such as an octal mode. */
export function withoutAliases(text: string): string {
  const tree = parseDocument(text, { schema: 'failsafe' });
  visit(tree, { Alias: (_, alias) => alias.resolve(tree)?.clone() as typeof alias });
  visit(tree, { Node: (_, node) => void (isAlias(node) || delete node.anchor) });
  return tree.toString({ lineWidth: 0 });
}
