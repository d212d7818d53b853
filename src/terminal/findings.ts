import { type Diagnostic, FILE_KIND, formatRef, formatSpan, SEVERITIES, type Span } from '../core/documents';
import { redact } from '../core/network';
import { count, groupBy, printable } from '../core/values';
import { type Colors, colorsFor, widthOf, wrap, wrapItems } from '.';

const COLORS = { error: 'red', warning: 'yellow', info: 'blue' } as const;

/** The offending line, and a mark under the place. What does not fit is cut off, before the mark if need be. */
function excerpt(span: Span, colors: Colors, width: number): string[] {
  const shown = excerptOf(span);
  if (!shown) return [];
  const label = String(span.line);
  const gutter = (text: string): string => colors.dim(`  ${text.padStart(label.length)} | `);
  const room = width - label.length - 5;
  const start = shown.text.length > room ? Math.max(0, Math.min((shown.mark ?? 0) - 20, shown.text.length - room)) : 0;
  const visible = shown.text.slice(start, start + room);
  const text = (start > 0 ? visible.replace(/^.{3}/, '...') : visible).replace(/.{3}$/, (end) =>
    start + room < shown.text.length ? '...' : end,
  );
  const mark = shown.mark === undefined ? [] : [`${gutter('')}${' '.repeat(shown.mark - start)}${colors.bold('^')}`];
  return [gutter(label) + text, ...mark];
}

function whose({ object }: Diagnostic): string {
  return object?.name && object.kind !== FILE_KIND ? ` in ${printable(formatRef(object))}` : '';
}

function diagnosticLines(diagnostic: Diagnostic, colors: Colors, width: number): string[] {
  const { severity, rule, span, message, fix } = diagnostic;
  const where = span ? `${printable(formatSpan(span))}: ` : '';
  const label = `${severity} [${rule}]`;
  const painted = `${colors.bold(colors[COLORS[severity]](severity))} ${colors.dim(`[${rule}]`)}`;
  const title = label + whose(diagnostic);
  return [
    ...((where + title).length <= width
      ? [colors.bold(where) + painted + whose(diagnostic)]
      : [colors.bold(where.trim()), wrap(title, '  ', '  ', width).join('\n').replace(label, painted)]),
    ...wrap(message, '  ', '  ', width),
    ...(span ? excerpt(span, colors, width) : []),
    wrap(`Fix: ${fix}`, '  ', '       ', width).join('\n').replace('Fix:', colors.green('Fix:')),
  ];
}

/** Even in a file, a thousand places do not go on one line. */
const WIDEST_LIST = 120;

/** The gravest first. Findings that say the same are shown once, with the places of the others. */
export function formatDiagnostics(given: readonly Diagnostic[], stream: NodeJS.WriteStream): string[] {
  const [colors, width] = [colorsFor(stream), widthOf(stream)];
  const diagnostics = SEVERITIES.flatMap((severity) => given.filter((each) => each.severity === severity));
  const groups = groupBy(diagnostics, ({ severity, rule, message, fix }) => [severity, rule, message, fix].join('\n'));
  return [...groups.values()].map(([first, ...others]) => {
    // Within one file, a line alone does not tell which object is meant.
    const places = others.map((each, index) => {
      const neighbours = [others[index - 1] ?? first, others[index + 1]];
      const isSameFile = neighbours.some((other) => other?.span?.file === each.span?.file);
      const name = isSameFile && whose(each) ? ` (${each.object?.name})` : '';
      return printable((each.span ? formatSpan(each.span) : '') + name);
    });
    const list = wrapItems(places, ', ', Math.min(width, WIDEST_LIST), '    ');
    const rest = places.length > 0 ? [`  The same in ${count(places.length, 'more place')}:`, ...list] : [];
    return [...diagnosticLines(first, colors, width), ...rest, ''].join('\n');
  });
}

const WIDTH = 160;
/** How far past the shown part a password's `@` is looked for. */
const LOOKAHEAD = 2000;

/** Indentation, keys and opening marks: nothing that holds a value. */
const ONLY_KEYS = /^[\s-]*(?:export |(?:["']?[\w./-]+["']?(?:: +| ?= ?))(?:["'[]|\s)?)*["'[]?$/;
/** A key and its value: a quoted string, a flat list, or a run without spaces but after commas. */
const FIELD =
  /^(?:["']?[\w./-]+["']?\s*[:=]\s*)*(?:"[^"=]*"|'[^'=]*'|\[[^[\]{}=]*\]|["']?(?:[^\s"'{}[\]\\,]|,(?! ?["']?[\w.-]+["']?(?:: |=|["']:)) ?)*)/;

/**
 * The part of a line that a finding is about, and the column of the mark under it if that is still where it was.
 * What stands beside it may be somebody's secret, and is left out.
 */
function excerptOf({ column = 1, excerpt }: Span): { text: string; mark?: number } | undefined {
  if (!excerpt) return undefined;
  const { text, offset } = excerpt;
  const before = text.slice(offset - Math.min(column - 1, WIDTH), offset).replaceAll('\t', ' ');
  const [after = ''] = text.slice(offset, offset + WIDTH + LOOKAHEAD).split(/[\r\n]/, 1);
  // The entries before one of a list belong to the same field.
  const entries = /(?:[\w.*/:<>-]+[,;|] ?)*$/.exec(before)?.[0] ?? '';
  const keys = before.slice(0, before.length - entries.length);
  const lead = column <= WIDTH && ONLY_KEYS.test(keys) ? before : '...';

  const field = FIELD.exec(after)?.[0] ?? '';
  const rest = after.slice(field.length);
  // A space or a # may have cut a URL short within its password.
  if (field.includes('://') && !field.includes('@') && /^[^,]*@/.test(rest.replace(/:\/\/.*/, ''))) return undefined;
  const raw = lead + field + (/^["',[\]{}|>\s\\-]*$/.test(rest) ? rest.trimEnd() : '...');
  const safe = redact(raw).replace(/PRIVATE KEY-----.*/, 'PRIVATE KEY-----***');
  const shown = `${printable(safe.slice(0, WIDTH + 40))}${safe.length > WIDTH + 40 ? '...' : ''}`;
  return { text: shown, mark: shown.startsWith(lead) ? lead.length : undefined };
}
