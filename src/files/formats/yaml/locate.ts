import { type Document, isNode, isScalar, isSeq, type Node, type Pair } from 'yaml';
import type { Path } from '../../../core/values';
import type { Origin } from '../../source';
import { characterSpans, ownPair, resolved, syntaxOf } from './syntax';

function pairIn(node: Node | undefined, key: string | number, tree: Document, depth = 0): Pair | undefined {
  const own = ownPair(node, key);
  const merged = own || depth > 20 ? undefined : resolved(ownPair(node, '<<')?.value, tree);
  const sources = isSeq(merged) ? merged.items : merged ? [merged] : [];
  return own ?? sources.map((source) => pairIn(resolved(source, tree), key, tree, depth + 1)).find(Boolean);
}

/** An entry of a list may also be the end of a longer one. */
function indexOfPart(value: string, part: string): number {
  for (let index = value.indexOf(part); index >= 0; index = value.indexOf(part, index + 1)) {
    if (!/[\w.-]/.test(value.charAt(index - 1) + value.charAt(index + part.length))) return index;
  }
  return value.indexOf(part);
}

export function offsetOf({ document, path: objectPath }: Origin, path: Path, text?: string): number {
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
  if (text !== undefined && isScalar(node) && typeof node.value === 'string') {
    start = characterSpans(node, syntax.text)?.[indexOfPart(node.value, text)]?.[0] ?? start;
  }
  return document.offset + syntax.shift + start;
}
