import { type Diagnostic, formatRef, formatSpan, type Severity, type Span } from '../../core/documents';
import { redact } from '../../core/network';
import { printable } from '../../core/values';
import type { Colors } from '../terminal';

const WIDTH = 160;
/** How far past the shown part a password's `@` is looked for. */
const LOOKAHEAD = 2000;

function paint(severity: Severity, colors: Colors): string {
  return colors.bold({ error: colors.red, warning: colors.yellow, info: colors.blue }[severity](severity));
}

/** The offending line, without any password, and a mark under the place if that is still where it was. */
function excerpt({ line = 0, column = 1, excerpt: at }: Span, colors: Colors): string[] {
  if (!at) return [];
  const skipped = column > WIDTH ? column - 1 : 0;
  const start = at.offset - (column - 1) + skipped;
  const [raw = ''] = at.text.slice(start, start + WIDTH + LOOKAHEAD).split(/[\r\n]/, 1);
  const safe = redact(raw.replaceAll('\t', ' ')).replace(/PRIVATE KEY-----.*/, 'PRIVATE KEY-----***');
  const shown = `${skipped ? '...' : ''}${printable(safe.slice(0, WIDTH + 40))}${safe.length > WIDTH + 40 ? '...' : ''}`;
  const gutter = (label: string): string => colors.dim(`  ${label.padStart(String(line).length)} | `);
  const marked = !skipped && shown.startsWith(raw.slice(0, column - 1));
  return [
    gutter(String(line)) + shown,
    ...(marked ? [`${gutter('')}${' '.repeat(column - 1)}${colors.bold('^')}`] : []),
  ];
}

export function formatDiagnostic({ severity, rule, object, span, message, fix }: Diagnostic, colors: Colors): string {
  const where = span ? `${printable(formatSpan(span))}: ` : '';
  const whose = object?.name ? ` in ${printable(formatRef(object))}` : '';
  const lines = [
    `${colors.bold(where)}${paint(severity, colors)} ${colors.dim(`[${rule}]`)}${whose}`,
    `  ${printable(message)}`,
    ...(span ? excerpt(span, colors) : []),
    `  ${colors.green('Fix:')} ${printable(fix)}`,
  ];
  return `${lines.join('\n')}\n`;
}

/** Columns that line up. The last one is not padded. */
export function table(rows: readonly (readonly string[])[], indent = ''): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths = (cells[0] ?? []).map((_, column) =>
    Math.min(
      80,
      cells.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
    ),
  );
  return cells.map((row) =>
    (indent + row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')).trimEnd(),
  );
}
