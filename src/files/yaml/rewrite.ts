/** Writes changed objects back into their documents by the smallest changes to the text, and keeps every other byte. */
import { diffArrays } from 'diff';
import { isAlias, isMap, isNode, isScalar, isSeq, type Node, Scalar, visit, type YAMLMap, type YAMLSeq } from 'yaml';
import { identityOf } from '../../core/documents';
import { clone, isMap as isJsonMap, type Json, sameJson, setAt, valueAt } from '../../core/values/json';
import { newlineOf } from '../../core/values/text';
import { dumpYaml, loadYaml } from '../../core/values/yaml';
import { applySplices, type ObjectChange, type SourceDocument, type Splice } from '../source';
import { characterSpans, ownPair, parseTree, resolved, syntaxOf, withNewlines } from './syntax';

interface Context {
  readonly text: string;
  readonly newline: string;
  readonly inFlow: boolean;
}

function rangeOf(node: unknown): readonly [number, number] {
  const [start = 0, end = 0] = (isNode(node) && node.range) || [];
  return [start, end];
}

function columnOf(offset: number, { text }: Context): number {
  return offset - text.lastIndexOf('\n', offset - 1) - 1;
}

/** The end of a node's own text, before the comments and blank lines that follow it. */
function contentEnd(node: unknown, context: Context): number {
  const isBlock = (isMap(node) || isSeq(node)) && !node.flow;
  if (isBlock && isMap(node)) return contentEnd(node.items.at(-1)?.value ?? node.items.at(-1)?.key, context);
  if (isBlock) return contentEnd(node.items.at(-1), context);
  const [start, end] = rangeOf(node);
  return start + context.text.slice(start, end).trimEnd().length;
}

function insertion(at: number, text: string): Splice {
  return { start: at, end: at, text };
}

/** The end of the line on which a node ends. */
function lineEnd(node: unknown, context: Context): number {
  const end = contentEnd(node, context);
  return end + context.text.slice(end).search(/\r?\n|$/);
}

/** A line break, and the indentation up to the column in which a node starts. */
function breakTo(node: unknown, context: Context): string {
  return context.newline + ' '.repeat(columnOf(rangeOf(node)[0], context));
}

/** Block YAML whose further lines start under a node. */
function alignedWith(node: unknown, yaml: string, context: Context): string {
  return yaml.trimEnd().replaceAll('\n', breakTo(node, context));
}

/** Adds block YAML under the line on which a node ends, in the column of `sibling`. */
function linesAfter(node: unknown, yaml: string, sibling: unknown, context: Context): Splice {
  return insertion(lineEnd(node, context), alignedWith(sibling, `\n${yaml}`, context));
}

/** In the quotes of its neighbour, or in none where that is safe. */
function inline(value: unknown, neighbour: unknown, inFlow: boolean): string {
  const type = isScalar(neighbour) ? neighbour.type : undefined;
  if (typeof value !== 'string' || type === Scalar.QUOTE_DOUBLE) return JSON.stringify(value);
  if (type === Scalar.QUOTE_SINGLE && !value.includes('\n')) return `'${value.replaceAll("'", "''")}'`;
  const plain = type === Scalar.PLAIN && dumpYaml(value) === `${value}\n` && !(inFlow && /[,:[\]{}]/.test(value));
  return plain ? value : JSON.stringify(value);
}

/** Adds to a flow collection, each item on a line of its own if the last one is. */
function flowAfter(node: Node, first: unknown, last: unknown, items: readonly string[], context: Context): Splice {
  if (last === undefined) return insertion(rangeOf(node)[0] + 1, items.join(', '));
  const [start] = rangeOf(first);
  const lead = context.text.slice(start - columnOf(start, context), start);
  const separator = lead.trim() === '' ? `,${context.newline}${lead}` : ', ';
  return insertion(contentEnd(last, context), items.map((item) => separator + item).join(''));
}

function replace(node: Node, value: unknown, context: Context): Splice {
  const [start, end] = [rangeOf(node)[0], contentEnd(node, context)];
  const space = start === end && context.text[start - 1] !== ' ' ? ' ' : '';
  return { start, end, text: space + inline(value, node, context.inFlow) };
}

function stringSplices(node: Scalar, before: string, after: string, context: Context): Splice[] {
  const spans = characterSpans(node, context.text);
  const needsQuotes = node.type === Scalar.PLAIN && inline(after, node, context.inFlow) !== after;
  const tokens = (text: string): string[] => text.split(/([\s,"])/).filter(Boolean);
  const changes = spans?.length && !needsQuotes && diffArrays(tokens(before), tokens(after), { maxEditLength: 2000 });
  if (!spans || !changes) return [replace(node, after, context)];
  /** Adds before a character of the old string. */
  const insert = (text: string, index: number): Splice => {
    const at = spans[index - 1]?.[1] ?? spans[0]?.[0] ?? 0;
    if (node.type === Scalar.QUOTE_DOUBLE) return insertion(at, JSON.stringify(text).slice(1, -1));
    if (node.type === Scalar.QUOTE_SINGLE) return insertion(at, text.replaceAll("'", "''"));
    if (node.type !== Scalar.BLOCK_LITERAL) return insertion(at, text);
    // Each new line of a literal block gets the block's indentation.
    const first = spans[before.search(/[^\n]/)]?.[0] ?? 0;
    const indent = /^ */.exec(context.text.slice(first - columnOf(first, context)))?.[0] ?? '';
    const indented = text.replaceAll('\n', context.newline + indent);
    if (before[index - 1] !== '\n') return insertion(at, indented);
    if (!text.endsWith('\n')) return insertion(spans[index]?.[0] ?? at, indented);
    return insertion(at, indent + indented.slice(0, indented.length - indent.length));
  };
  let index = 0;
  return changes.flatMap(({ value, added, removed }): Splice[] => {
    const text = value.join('');
    if (added) return [insert(text, index)];
    const [first, final] = [spans[index], spans[(index += text.length) - 1]];
    return removed && first && final ? [{ start: first[0], end: final[1], text: '' }] : [];
  });
}

/** Puts items in front of a list. An old item under a new name keeps its text, and so its comments and its way of writing `yes`. */
function prepend(node: YAMLSeq, before: readonly unknown[], items: readonly unknown[], context: Context): Splice {
  const [start] = rangeOf(node.items[0]);
  const separator = node.flow ? ', ' : breakTo(node, context) + '-'.padEnd(start - rangeOf(node)[0]);
  const texts = items.map((item) => {
    const name = valueAt(item, ['name']);
    const source = node.items[before.findIndex((old) => isJsonMap(old) && sameJson({ ...old, name }, item))];
    const oldName = ownPair(source, 'name')?.value;
    if (!isNode(oldName)) return node.flow ? JSON.stringify(item) : alignedWith(node.items[0], dumpYaml(item), context);
    const splice = replace(oldName, name, context);
    const head = context.text.slice(rangeOf(source)[0], splice.start);
    const tail = context.text.slice(splice.end, contentEnd(source, context));
    return (head + splice.text + tail).replace(/\r?\n/g, context.newline);
  });
  return insertion(start, texts.map((text) => text + separator).join(''));
}

/** Written anew, in the style that it had. */
function replaceCollection(node: YAMLSeq | YAMLMap, after: unknown, context: Context): Splice {
  if (node.flow) return replace(node, after, context);
  return { start: rangeOf(node)[0], end: contentEnd(node, context), text: alignedWith(node, dumpYaml(after), context) };
}

/** Takes out the lines of one item or pair of a block collection, which is not its only one. */
function withoutLines(first: unknown, last: unknown, context: Context): Splice {
  const before = context.text.slice(0, rangeOf(first)[0]);
  // Only from the last line that has any text, as a List may lose thousands of items.
  const from = Math.max(0, before.trimEnd().lastIndexOf('\n') - 1);
  const found = before.slice(from).search(/\r?\n[ \t]*(-\s+)?$/);
  return { start: found < 0 ? found : from + found, end: lineEnd(last, context), text: '' };
}

/** A variable or a volume goes by its name, and an object of a List by its metadata. */
function keyOfItem(item: unknown): unknown {
  return valueAt(item, ['name']) ?? (valueAt(item, ['metadata', 'name']) && identityOf(item as Json));
}

function listSplices(node: YAMLSeq, old: unknown[], after: unknown[], context: Context): Splice[] {
  const keys = new Set(after.map(keyOfItem));
  const stays = old.map((item) => node.flow === true || keys.has(keyOfItem(item)));
  if (!stays.includes(true) || !stays.includes(false)) return keptListSplices(node, old, after, context);
  const isKept = (_: unknown, index: number): boolean => stays[index] === true;
  const rest = Object.assign(node.clone() as YAMLSeq, { items: node.items.filter(isKept) });
  const gone = node.items.filter((_, index) => !stays[index]).map((item) => withoutLines(item, item, context));
  return [...keptListSplices(rest, old.filter(isKept), after, context), ...gone];
}

function keptListSplices(node: YAMLSeq, old: unknown[], after: unknown[], context: Context): Splice[] {
  const first = old.length === 0 ? 0 : after.findIndex((item) => keyOfItem(item) === keyOfItem(old[0]));
  if (first < 0 || old.some((item, index) => keyOfItem(item) !== keyOfItem(after[first + index])))
    return [replaceCollection(node, after, context)];
  const changed = [
    ...(first > 0 ? [prepend(node, old, after.slice(0, first), context)] : []),
    ...old.flatMap((item, index) => nodeSplices(node.items[index], item, after[first + index], context)),
  ];
  const last = node.items.at(-1);
  const added = after.slice(first + old.length).map((item) => {
    if (node.flow) return inline(item, last, true);
    return typeof item === 'string' ? `- ${inline(item, last, false)}\n` : dumpYaml([item]);
  });
  if (added.length === 0) return changed;
  if (node.flow) return [...changed, flowAfter(node, last, last, added, context)];
  return [...changed, linesAfter(last, added.join(''), node, context)];
}

function mapSplices(node: YAMLMap, before: Json, after: Json, context: Context): Splice[] {
  const gone = Object.keys(before).filter((key) => before[key] != null && !(key in after));
  const isRenamed = (old: string): boolean =>
    Object.keys(after).some((key) => !(key in before) && sameJson(before[old], after[key]));
  const removed = gone.filter((key) => !isRenamed(key)).map((key) => ownPair(node, key));
  // The first key may share its line with the dash of an item.
  if (removed.some((pair) => node.flow === true || !pair || pair === node.items[0]))
    return [replaceCollection(node, after, context)];
  const splices = removed.map((pair) => withoutLines(pair?.key, pair?.value, context));
  const added: Json = {};
  for (const [key, value] of Object.entries(after)) {
    const pair = ownPair(node, key);
    const renamed = pair ? undefined : ownPair(node, gone.find((old) => sameJson(before[old], value)) ?? '');
    if (pair) splices.push(...nodeSplices(pair.value, before[key], value, context));
    else if (isScalar(renamed?.key)) splices.push(replace(renamed.key, key, context));
    // A value that came through a merge key is overridden here, and its source stays as it is.
    else if (!sameJson(before[key], value)) added[key] = value;
  }
  const last = node.items.at(-1);
  if (Object.keys(added).length === 0) return splices;
  if (!node.flow) return [...splices, linesAfter(node, dumpYaml(added), last?.key, context)];
  const items = Object.keys(added).map((key) => `${inline(key, last?.key, true)}: ${JSON.stringify(added[key])}`);
  return [...splices, flowAfter(node, last?.key, last?.value ?? undefined, items, context)];
}

function nodeSplices(node: unknown, before: unknown, after: unknown, context: Context): Splice[] {
  // An alias follows its anchor. Whether that gives the wanted value shows when the result is read back.
  if (!isNode(node) || isAlias(node) || sameJson(before, after)) return [];
  const inner = { ...context, inFlow: context.inFlow || (!isScalar(node) && node.flow === true) };
  if (isMap(node) && isJsonMap(before) && isJsonMap(after)) return mapSplices(node, before, after, inner);
  if (isSeq(node) && Array.isArray(before) && Array.isArray(after)) return listSplices(node, before, after, inner);
  if (isScalar(node) && typeof before === 'string' && typeof after === 'string')
    return stringSplices(node, before, after, context);
  return [replace(node, after, context)];
}

export function rewriteDocument(document: SourceDocument, changes: readonly ObjectChange[]): string | undefined {
  const wanted = { value: clone(document.value) };
  const splices = changes.flatMap(({ path, after }) => {
    const before = valueAt(document.value, path);
    // An item of a typed list was only lent its kind.
    const { apiVersion, kind, ...bare } = after;
    const written = kind && !valueAt(before, ['kind']) ? bare : after;
    setAt(wanted, ['value', ...path], written);
    const { tree, path: inTree, text, shift } = syntaxOf(document, path);
    const context = { text: withNewlines(text), newline: newlineOf(text), inFlow: false };
    const own = nodeSplices(inTree.length > 0 ? tree.getIn(inTree, true) : tree.contents, before, written, context);
    return own.map((splice) => ({ ...splice, start: splice.start + shift, end: splice.end + shift }));
  });
  // The splices may not achieve the change, so the result is read back.
  const text = applySplices(document.text, splices);
  try {
    return sameJson(clone(loadYaml(text)), wanted.value) ? text : undefined;
  } catch {
    return undefined;
  }
}

/** The same document with each alias written out. Comments stay, and so does each scalar's text, such as an octal mode. */
function withoutAliases(text: string): string {
  const tree = parseTree(text, 'failsafe');
  if (tree.errors.length > 0) return text;
  // An anchor comes before its aliases, so those within it are written out by the time that it is copied.
  visit(tree, { Alias: (_, alias) => resolved(alias, tree)?.clone() as typeof alias });
  visit(tree, { Node: (_, node) => void (isAlias(node) || delete node.anchor) });
  return tree.toString({ lineWidth: 0 });
}

/** Writes the aliases out if an anchor ties a part that changes to one that must not. */
export function rewriteDespiteAnchors(document: SourceDocument, changes: readonly ObjectChange[]): string | undefined {
  return (
    rewriteDocument(document, changes) ?? rewriteDocument({ ...document, text: withoutAliases(document.text) }, changes)
  );
}
