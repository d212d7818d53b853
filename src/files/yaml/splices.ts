/** The smallest changes to a YAML text that turn one value into another. */
import { diffArrays } from 'diff';
import { isAlias, isMap, isNode, isScalar, isSeq, type Node, Scalar, type YAMLMap, type YAMLSeq } from 'yaml';
import { identityOf } from '../../core/documents';
import { dumpYaml, isMap as isJsonMap, type Json, newlineOf, sameJson, valueAt } from '../../core/values';
import type { Splice } from '../source';
import { characterSpans, ownPair, type Syntax, withNewlines } from './syntax';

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

/** Adds block YAML under the line on which a node ends. */
function linesAfter(node: unknown, yaml: string, indent: number, context: Context): Splice {
  const from = contentEnd(node, context);
  const length = context.text.slice(from).search(/\r?\n|$/);
  const lines = yaml.trimEnd().split('\n');
  return {
    start: from + length,
    end: from + length,
    text: lines.map((line) => context.newline + ' '.repeat(indent) + line).join(''),
  };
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
function flowAfter(
  collection: Node,
  first: unknown,
  last: unknown,
  items: readonly string[],
  context: Context,
): Splice {
  if (last === undefined)
    return { start: rangeOf(collection)[0] + 1, end: rangeOf(collection)[0] + 1, text: items.join(', ') };
  const [start] = rangeOf(first);
  const lead = context.text.slice(start - columnOf(start, context), start);
  const separator = lead.trim() === '' ? `,${context.newline}${lead}` : ', ';
  const at = contentEnd(last, context);
  return { start: at, end: at, text: items.map((item) => separator + item).join('') };
}

function replace(node: Node, value: unknown, context: Context): Splice {
  const [start] = rangeOf(node);
  const end = contentEnd(node, context);
  return {
    start,
    end,
    text: `${start === end && context.text[start - 1] !== ' ' ? ' ' : ''}${inline(value, node, context.inFlow)}`,
  };
}

function tokens(text: string): string[] {
  return text.split(/([\s,"])/).filter(Boolean);
}

function insertion(at: number, text: string): Splice {
  return { start: at, end: at, text };
}

/** Adds before a character of a literal block, each new line with the block's indentation. */
function intoBlock(
  text: string,
  value: string,
  index: number,
  spans: readonly [number, number][],
  context: Context,
): Splice {
  const first = spans[value.search(/[^\n]/)]?.[0] ?? 0;
  const indent = /^ */.exec(context.text.slice(first - columnOf(first, context)))?.[0] ?? '';
  const indented = text.replaceAll('\n', context.newline + indent);
  const after = spans[index - 1]?.[1] ?? spans[0]?.[0] ?? 0;
  if (value[index - 1] !== '\n') return insertion(after, indented);
  return text.endsWith('\n')
    ? insertion(after, indent + indented.slice(0, indented.length - indent.length))
    : insertion(spans[index]?.[0] ?? after, indented);
}

function stringSplices(node: Scalar, before: string, after: string, context: Context): Splice[] {
  const spans = characterSpans(node, context.text);
  const needsQuotes = node.type === Scalar.PLAIN && inline(after, node, context.inFlow) !== after;
  const changes =
    spans?.length && !needsQuotes ? diffArrays(tokens(before), tokens(after), { maxEditLength: 2000 }) : undefined;
  if (!spans || !changes) return [replace(node, after, context)];
  const escape = (text: string): string =>
    node.type === Scalar.QUOTE_DOUBLE
      ? JSON.stringify(text).slice(1, -1)
      : node.type === Scalar.QUOTE_SINGLE
        ? text.replaceAll("'", "''")
        : text;
  let index = 0;
  return changes.flatMap(({ value, added, removed }): Splice[] => {
    const text = value.join('');
    if (added)
      return [
        node.type === Scalar.BLOCK_LITERAL
          ? intoBlock(text, before, index, spans, context)
          : insertion(spans[index - 1]?.[1] ?? spans[0]?.[0] ?? 0, escape(text)),
      ];
    const [first, final] = [spans[index], spans[(index += text.length) - 1]];
    return removed && first && final ? [{ start: first[0], end: final[1], text: '' }] : [];
  });
}

/** An item's own text under another name, so that its comments and its way of writing `yes` move with it. */
function renamedText(item: unknown, name: unknown, context: Context): string | undefined {
  const [start, end] = [rangeOf(item)[0], contentEnd(item, context)];
  const own = ownPair(item, 'name')?.value;
  if (!isNode(own)) return undefined;
  const splice = replace(own, name, context);
  return context.text.slice(start, splice.start) + splice.text + context.text.slice(splice.end, end);
}

/** Puts items in front of a list. One that is an old item under a new name keeps that item's text. */
function prepend(node: YAMLSeq, before: readonly unknown[], items: readonly unknown[], context: Context): Splice {
  const [start] = rangeOf(node.items[0]);
  const indent = (column: number): string => context.newline + ' '.repeat(column);
  const texts = items.map((item) => {
    const name = valueAt(item, ['name']);
    const source = node.items[before.findIndex((old) => isJsonMap(old) && sameJson({ ...old, name }, item))];
    const text = renamedText(source, name, context)?.replace(/\r?\n/g, context.newline);
    return (
      text ??
      (node.flow
        ? JSON.stringify(item)
        : dumpYaml(item)
            .trimEnd()
            .split('\n')
            .join(indent(columnOf(start, context))))
    );
  });
  const separator = node.flow
    ? ', '
    : `${indent(columnOf(rangeOf(node)[0], context))}${'-'.padEnd(start - rangeOf(node)[0])}`;
  return { start, end: start, text: texts.map((text) => text + separator).join('') };
}

/** Written anew, in the style that it had. */
function replaceCollection(node: YAMLSeq | YAMLMap, after: unknown, context: Context): Splice {
  if (node.flow) return replace(node, after, context);
  const [start] = rangeOf(node);
  const text = dumpYaml(after)
    .trimEnd()
    .split('\n')
    .join(context.newline + ' '.repeat(columnOf(start, context)));
  return { start, end: contentEnd(node, context), text };
}

/** Takes out the lines of one item or pair of a block collection, which is not its only one. */
function withoutLines(first: unknown, last: unknown, context: Context): Splice {
  const { text } = context;
  const dash = text.slice(0, rangeOf(first)[0]).search(/\r?\n[ \t]*(-\s+)?$/);
  const end = contentEnd(last, context);
  return { start: dash, end: end + text.slice(end).search(/\r?\n|$/), text: '' };
}

/** A variable or a volume goes by its name, and an object of a List by its metadata. */
function keyOfItem(item: unknown): unknown {
  return valueAt(item, ['name']) ?? (valueAt(item, ['metadata', 'name']) && identityOf(item as Json));
}

function listSplices(node: YAMLSeq, old: readonly unknown[], after: readonly unknown[], context: Context): Splice[] {
  const keys = new Set(after.map(keyOfItem));
  const stays = old.map((item) => node.flow === true || keys.has(keyOfItem(item)));
  if (stays.includes(true) && stays.includes(false)) {
    const rest = Object.assign(node.clone() as YAMLSeq, { items: node.items.filter((_, index) => stays[index]) });
    const gone = node.items.filter((_, index) => !stays[index]).map((item) => withoutLines(item, item, context));
    return [
      ...keptListSplices(
        rest,
        old.filter((_, index) => stays[index]),
        after,
        context,
      ),
      ...gone,
    ];
  }
  return keptListSplices(node, old, after, context);
}

function keptListSplices(
  node: YAMLSeq,
  before: readonly unknown[],
  after: readonly unknown[],
  context: Context,
): Splice[] {
  const first = before.length === 0 ? 0 : after.findIndex((item) => keyOfItem(item) === keyOfItem(before[0]));
  if (first < 0 || before.some((item, index) => keyOfItem(item) !== keyOfItem(after[first + index])))
    return [replaceCollection(node, after, context)];
  const inner = { ...context, inFlow: context.inFlow || node.flow === true };
  const changed = [
    ...(first > 0 ? [prepend(node, before, after.slice(0, first), inner)] : []),
    ...before.flatMap((item, index) => nodeSplices(node.items[index], item, after[first + index], inner)),
  ];
  const added = after.slice(first + before.length);
  const last = node.items.at(-1);
  if (added.length === 0) return changed;
  if (node.flow)
    return [
      ...changed,
      flowAfter(
        node,
        last,
        last,
        added.map((item) => inline(item, last, true)),
        context,
      ),
    ];
  const yaml = added
    .map((item) => (typeof item === 'string' ? `- ${inline(item, last, false)}\n` : dumpYaml([item])))
    .join('');
  return [...changed, linesAfter(last, yaml, columnOf(rangeOf(node)[0], context), context)];
}

function mapSplices(node: YAMLMap, before: Json, after: Json, context: Context): Splice[] {
  const inner = { ...context, inFlow: context.inFlow || node.flow === true };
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
    if (pair) splices.push(...nodeSplices(pair.value, before[key], value, inner));
    else if (isScalar(renamed?.key)) splices.push(replace(renamed.key, key, inner));
    // A value that came through a merge key is overridden here, and its source stays as it is.
    else if (!sameJson(before[key], value)) added[key] = value;
  }
  const last = node.items.at(-1);
  if (Object.keys(added).length === 0) return splices;
  if (!node.flow)
    return [...splices, linesAfter(node, dumpYaml(added), columnOf(rangeOf(last?.key)[0], context), context)];
  const items = Object.entries(added).map(
    ([key, value]) => `${inline(key, last?.key, true)}: ${JSON.stringify(value)}`,
  );
  return [...splices, flowAfter(node, last?.key, last?.value ?? undefined, items, context)];
}

function nodeSplices(node: unknown, before: unknown, after: unknown, context: Context): Splice[] {
  // An alias follows its anchor. Whether that gives the wanted value shows when the result is read back.
  if (!isNode(node) || isAlias(node) || sameJson(before, after)) return [];
  if (isMap(node) && isJsonMap(before) && isJsonMap(after)) return mapSplices(node, before, after, context);
  if (isSeq(node) && Array.isArray(before) && Array.isArray(after)) return listSplices(node, before, after, context);
  if (isScalar(node) && typeof before === 'string' && typeof after === 'string')
    return stringSplices(node, before, after, context);
  return [replace(node, after, context)];
}

/** With offsets in the document. They may not achieve the change, so the caller reads the result back. */
export function splicesFor({ tree, path, text, shift }: Syntax, before: unknown, after: unknown): Splice[] {
  const context = { text: withNewlines(text), newline: newlineOf(text), inFlow: false };
  const node = path.length > 0 ? tree.getIn(path, true) : tree.contents;
  return nodeSplices(node, before, after, context).map((splice) => ({
    ...splice,
    start: splice.start + shift,
    end: splice.end + shift,
  }));
}
