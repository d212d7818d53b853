import { type Document, isNode, isScalar, isSeq, type Node, type Pair, visit } from 'yaml';
import { proxySettingIn } from '../../core/environment';
import { type Path, remembered } from '../../core/values';
import { indexOfPart, type Origin, type Part } from '../source';
import { characterSpans, ownPair, parseTree, resolved, syntaxOf } from './syntax';

function pairIn(node: Node | undefined, key: string | number, tree: Document, depth = 0): Pair | undefined {
  const own = ownPair(node, key);
  const merged = own || depth > 20 ? undefined : resolved(ownPair(node, '<<')?.value, tree);
  const sources = isSeq(merged) ? merged.items : merged ? [merged] : [];
  return own ?? sources.map((source) => pairIn(resolved(source, tree), key, tree, depth + 1)).find(Boolean);
}

export function offsetOf({ document, path: objectPath }: Origin, path: Path, part: Part = {}): number {
  const syntax = syntaxOf(document, objectPath);
  const { tree } = syntax;
  let node = resolved(tree.contents, tree);
  let start = node?.range?.[0] ?? 0;
  for (const key of [...syntax.path, ...path]) {
    const pair = pairIn(node, key, tree);
    const [marker, value] = isSeq(node) ? [node.items[Number(key)], node.items[Number(key)]] : [pair?.key, pair?.value];
    node = resolved(value, tree);
    if (!isNode(marker)) break;
    start = marker.range?.[0] ?? start;
  }
  if ((part.text ?? part.at) !== undefined && isScalar(node) && typeof node.value === 'string') {
    // A script may have many findings.
    const scalar = node;
    const spans = remembered(scalar, 'spans', () => characterSpans(scalar, syntax.text));
    start = spans?.[indexOfPart(node.value, part)]?.[0] ?? start;
  }
  return document.offset + syntax.shift + start;
}

/** Where the first key stands that its map repeats, and whose lost value sets a proxy. */
export function lostSettingIn(text: string): number | undefined {
  let found: number | undefined;
  visit(parseTree(text), {
    Map(_, map) {
      const lastOf = new Map(map.items.map((pair) => [String(pair.key), pair]));
      const lost = map.items.find((pair) => {
        const [{ key, value }, last] = [pair, lastOf.get(String(pair.key))];
        if (last === pair || String(last?.value) === String(value) || !isNode(key) || !isNode(value)) return false;
        return proxySettingIn(text.slice(key.range?.[0], value.range?.[1]), 'literal') !== undefined;
      });
      found ??= isNode(lost?.key) ? lost.key.range?.[0] : undefined;
    },
  });
  return found;
}
