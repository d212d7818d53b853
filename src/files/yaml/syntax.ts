/** The syntax tree of one object, and where its fields and the characters of its strings stand in the file. */
import type { Document, Node, Pair } from 'yaml';
import { isAlias, isMap, isNode, isScalar, isSeq, parseDocument, Scalar, visit } from 'yaml';
import { proxySettingIn } from '../../core/environment';
import { isMap as isJsonMap, listAt, loadYaml, MAX_BYTES, MAX_VALUES, type Path, remembered } from '../../core/values';
import { applySplices, indexOfPart, type Origin, type Part, type SourceDocument, type Splice } from '../source';

interface Syntax {
  readonly tree: Document;
  /** The path from the tree's root to the object. */
  readonly path: Path;
  readonly text: string;
  /** Added to an offset in `text`, it gives the offset in the document. */
  readonly shift: number;
}

/** Up to this size a List is parsed whole, which keeps the anchors that its items share. */
const SMALL_DOCUMENT = 256 * 1024;

/** A tree takes about a hundred times its text. Past this, a finding gets the line on which its object starts. */
const LARGEST_TREE = Math.min(MAX_BYTES / 32, MAX_VALUES / 2);

/** The tree of a whole dump would take gigabytes, so js-yaml tells where each item of a list is, and only that is parsed. */
function itemSpans(text: string, list: Path): Map<string, readonly [number, number] | undefined> {
  const starts: number[] = [];
  const byValue = new Map<unknown, readonly [number, number]>();
  const root = loadYaml(text, {
    listener(event, { position, result }) {
      const start = event === 'open' ? void starts.push(position) : starts.pop();
      if (start !== undefined && starts.length < 6 && isJsonMap(result) && !byValue.has(result))
        byValue.set(result, [start, position]);
    },
  });
  return new Map(listAt(root, list).map((item, index) => [[...list, index].join('/'), byValue.get(item)]));
}

let last: { document: SourceDocument; key: string; syntax: Syntax } | undefined;

/** The same offsets, with each quoted string and each flow collection on one line. */
function onSingleLines(text: string): string {
  const starts: number[] = [];
  const splices: Splice[] = [];
  const lead = /(?:\s|#.*|[&!]\S*)*/y;
  loadYaml(text, {
    listener(event, { position: end }) {
      if (event === 'open') return void starts.push(end);
      lead.lastIndex = starts.pop() ?? 0;
      const start = lead.lastIndex + (lead.exec(text)?.[0].length ?? 0);
      const own = `"'[{`.includes(text.charAt(start)) ? text.slice(start, end).trimEnd() : '';
      // A block map with a quoted key starts alike, but only a map's text has more after its first string.
      if (!own.includes('\n') || !/^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[[{].*[\]}])$/s.test(own)) return;
      while ((splices.at(-1)?.start ?? -1) >= start) splices.pop();
      const flat = own.replace(/"(?:[^"\\]|\\.)*"|'[^']*'|\s#.*|[\r\n]/g, (part) =>
        /^\s/.test(part) ? ' '.repeat(part.length) : part.replace(/[\r\n]/g, ' '),
      );
      splices.push({ start, end: start + own.length, text: flat });
    },
  });
  return applySplices(text, splices);
}

/** Old Mac line ends become newlines, which moves no offset. */
export function withNewlines(text: string): string {
  return text.replace(/\r(?!\n)/g, '\n');
}

/** Kubernetes asks for no indentation within quotes and brackets, while this parser does. */
export function parseTree(text: string, schema: 'core' | 'failsafe' = 'core'): Document {
  const parse = (each: string): Document => parseDocument(each, { schema, uniqueKeys: false, prettyErrors: false });
  const tree = parse(withNewlines(text));
  try {
    return tree.errors.length > 0 ? parse(onSingleLines(withNewlines(text))) : tree;
  } catch {
    // One item of a large List may refer to an anchor in another.
    return tree;
  }
}

export function syntaxOf(document: SourceDocument, path: Path): Syntax {
  const isItem = path.length > 0 && document.text.length > SMALL_DOCUMENT;
  const spans = isItem ? remembered(document, 'spans', () => itemSpans(document.text, path.slice(0, -1))) : undefined;
  const span = spans?.get(path.join('/'));
  const key = span ? path.join('/') : '';
  if (last?.document !== document || last.key !== key) {
    const [start, end] = span ?? [0, document.text.length];
    const body = end - start > LARGEST_TREE ? '' : document.text.slice(start, end);
    // A block map's first key has to line up with the others.
    const indent = span && !/^\s*\{/.test(body) ? start - document.text.lastIndexOf('\n', start - 1) - 1 : 0;
    const text = ' '.repeat(indent) + body;
    last = { document, key, syntax: { tree: parseTree(text), text, shift: start - indent, path: [] } };
  }
  return { ...last.syntax, path: span ? [] : path };
}

export function resolved(node: unknown, tree: Document): Node | undefined {
  if (!isAlias(node)) return isNode(node) ? node : undefined;
  // The parser's own `resolve` walks the whole tree for each alias.
  return remembered(tree, 'aliases', () => {
    const [anchors, targets] = [new Map<string, Node>(), new Map<Node, Node | undefined>()];
    visit(tree, {
      Alias: (_, alias) => void targets.set(alias, anchors.get(alias.source)),
      Value: (_, value) => void (value.anchor && anchors.set(value.anchor, value)),
    });
    return targets;
  }).get(node);
}

export function ownPair(node: unknown, key: string | number): Pair | undefined {
  if (!isMap(node)) return undefined;
  const keyOf = (pair: Pair): unknown => isScalar(pair.key) && String(pair.key.value);
  // An index is worth its memory only in a large map.
  if (node.items.length < 100) return node.items.findLast((pair) => keyOf(pair) === String(key));
  return remembered(node, 'pairs', () => new Map(node.items.map((pair) => [keyOf(pair), pair]))).get(String(key));
}

/** No drop-in or list is this long, and lining a string up takes many times its memory. */
const LONGEST_LINED_UP = 100_000;

const ESCAPE_LENGTHS: Readonly<Record<string, number>> = { x: 4, u: 6, U: 10 };

/** For each character of a string, where it starts and ends in the text. Nothing, if they cannot be lined up. */
export function characterSpans({ value, range, type }: Scalar, text: string): [number, number][] | undefined {
  if (typeof value !== 'string' || value.length > LONGEST_LINED_UP || !range) return undefined;
  const isBlock = type === Scalar.BLOCK_LITERAL || type === Scalar.BLOCK_FOLDED;
  const spans: [number, number][] = [];
  let at = isBlock ? text.indexOf('\n', range[0]) + 1 : range[0] + (type === Scalar.PLAIN ? 0 : 1);
  while (spans.length < value.length) {
    const [character, wanted] = [text.charAt(at), value.charAt(spans.length)];
    if (at >= range[1]) {
      if (wanted !== '\n') return undefined;
      spans.push([at, at]);
    } else if (type === Scalar.QUOTE_DOUBLE && character === '\\') {
      const lineBreak = /^\\[\r\n]\s*/.exec(text.slice(at, at + 200))?.[0];
      if (lineBreak) at += lineBreak.length;
      else spans.push([at, (at += ESCAPE_LENGTHS[text.charAt(at + 1)] ?? 2)]);
    } else if (character === wanted || (wanted === ' ' && character === '\n')) {
      spans.push([at, (at += type === Scalar.QUOTE_SINGLE && character === "'" ? 2 : 1)]);
    } else if (/\s/.test(character)) at++;
    else return undefined;
  }
  return spans;
}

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
