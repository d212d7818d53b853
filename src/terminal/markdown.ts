import { printable } from '../core/values';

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
