/** Lines and tables, for a terminal and for Markdown. */
import { printable } from '../core/values';

const NARROWEST = 40;
const SCREEN = 24;

/** What goes into a pipe or a file keeps each sentence on one line, for grep. */
export function widthOf(stream: NodeJS.WriteStream = process.stdout): number {
  return stream.isTTY && stream.columns > 0 ? Math.max(NARROWEST, stream.columns) : Infinity;
}

/** Breaks only between items. One that is longer than a line, such as a list to copy, stays whole. */
export function wrapItems(items: string[], separator: string, width: number, indent = '', further = indent): string[] {
  const lines: string[] = [];
  for (const item of items) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + separator.length + item.length <= width)
      lines[lines.length - 1] = last + separator + item;
    else lines.push((last === undefined ? indent : further) + item);
  }
  return lines;
}

export function wrap(text: string, indent = '', further = indent, width = widthOf()): string[] {
  const safe = printable(text);
  if (indent.length + safe.length <= width) return [indent + safe];
  return wrapItems(safe.split(' '), ' ', width, indent, further);
}

/** Whether a report is longer than a screen, so that its start must tell what matters. */
export function isLong(lines: readonly string[]): boolean {
  return lines.join('\n').split('\n').length > SCREEN;
}

const WIDEST_COLUMN = 80;
/** The least room for a last column that is wrapped beside the others. */
const LAST_COLUMN = 30;
/** How far the last column stands in, when a row is written as a paragraph. */
const INSET = '    ';

/**
 * The lines of each row, in columns that line up. On a narrow terminal the last column is wrapped, and where even that
 * leaves no room, each row is written as a paragraph.
 */
export function table(rows: readonly (readonly string[])[], indent = '', width = widthOf()): string[][] {
  const cells = rows.map((row) => row.map(printable));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, Math.min(WIDEST_COLUMN, row[column]?.length ?? 0)), 0),
  );
  const lead = widths.slice(0, -1).reduce((sum, each) => sum + each + 2, indent.length);
  // A word that is too long even for a paragraph, such as a list to copy, is no reason to give up the columns.
  const longestWord = cells
    .flatMap((row) => (row.at(-1) ?? '').split(' '))
    .reduce((most, { length }) => (indent.length + INSET.length + length <= width ? Math.max(most, length) : most), 0);
  const fits = lead + Math.max(longestWord, Math.min(LAST_COLUMN, widths.at(-1) ?? 0)) <= width;
  return cells.map((row) => {
    const [first, last] = [row.slice(0, -1), row.at(-1) ?? ''];
    const padded = first.map((cell, column) => `${cell.padEnd(widths[column] ?? 0)}  `).join('');
    if (fits) return wrap(last, indent + padded, ' '.repeat(lead), width).map((line) => line.trimEnd());
    return [first.filter(Boolean).join('  '), last].flatMap((text, index) =>
      text === '' ? [] : wrap(text, indent + INSET.repeat(index), indent + INSET, width),
    );
  });
}

/** Text that stays text: no markup, HTML, mention or table cell can come of it. */
export function escapeMarkdown(text: string): string {
  return printable(text)
    .replace(/[&<>@]/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/[\\`*_[\]|~$!]/g, '\\$&');
}

export function markdownTable(header: readonly string[], rows: readonly (readonly string[])[]): string[] {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  return [line(header), line(header.map(() => '---')), ...rows.map((row) => line(row.map(escapeMarkdown)))];
}

/** A label for Mermaid, which takes any character as `#code;`. */
export function mermaidLabel(text: string): string {
  return `"${printable(text).replace(/[^\w .,:/-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
}
