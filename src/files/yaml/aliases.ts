import { isAlias, visit } from 'yaml';
import { parseTree } from './syntax';

/** The same document with each alias written out. Comments stay, and so does each scalar's text, such as an octal mode. */
export function withoutAliases(text: string): string {
  const tree = parseTree(text, 'failsafe');
  if (tree.errors.length > 0) return text;
  visit(tree, { Alias: (_, alias) => alias.resolve(tree)?.clone() as typeof alias });
  visit(tree, { Node: (_, node) => void (isAlias(node) || delete node.anchor) });
  return tree.toString({ lineWidth: 0 });
}
