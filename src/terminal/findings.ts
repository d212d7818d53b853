import {
  type Diagnostic,
  FILE_KIND,
  formatRef,
  formatSpan,
  SEVERITIES,
  type Severity,
  type Span,
} from '../core/documents';
import { count, groupBy, printable } from '../core/values';
import { type Colors, colorsFor } from '.';
import { excerptOf } from './excerpt';
import { widthOf, wrap, wrapItems } from './width';

function paint(severity: Severity, colors: Colors): string {
  return colors.bold({ error: colors.red, warning: colors.yellow, info: colors.blue }[severity](severity));
}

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

function formatDiagnostic(diagnostic: Diagnostic, colors: Colors, width: number): string {
  const { severity, rule, span, message, fix } = diagnostic;
  const where = span ? `${printable(formatSpan(span))}: ` : '';
  const what = `${paint(severity, colors)} ${colors.dim(`[${rule}]`)}`;
  const fits = `${where}${severity} [${rule}]${whose(diagnostic)}`.length <= width;
  const lines = [
    ...(fits
      ? [colors.bold(where) + what + whose(diagnostic)]
      : [
          colors.bold(where.trim()),
          wrap(`${severity} [${rule}]${whose(diagnostic)}`, '  ', '  ', width)
            .join('\n')
            .replace(`${severity} [${rule}]`, what),
        ]),
    ...wrap(message, '  ', '  ', width),
    ...(span ? excerpt(span, colors, width) : []),
    wrap(`Fix: ${fix}`, '  ', '       ', width).join('\n').replace('Fix:', colors.green('Fix:')),
  ];
  return `${lines.join('\n')}\n`;
}

/** Even in a file, a thousand places do not go on one line. */
const WIDEST_LIST = 120;

/** The gravest first. Findings that say the same are shown once, with the places of the others. */
export function formatDiagnostics(given: readonly Diagnostic[], stream: NodeJS.WriteStream): string[] {
  const [colors, width] = [colorsFor(stream), widthOf(stream)];
  const diagnostics = SEVERITIES.flatMap((severity) => given.filter((each) => each.severity === severity));
  const groups = groupBy(diagnostics, ({ severity, rule, message, fix }) => [severity, rule, message, fix].join('\n'));
  return [...groups.values()].flatMap(([first, ...others]) => {
    if (!first) return [];
    // Within one file, a line alone does not tell which object is meant.
    const places = others.map((each, index) => {
      const isSameFile = [others[index - 1] ?? first, others[index + 1]].some(
        (other) => other?.span?.file === each.span?.file,
      );
      return (
        (each.span ? printable(formatSpan(each.span)) : '') +
        (isSameFile && whose(each) ? ` (${printable(each.object?.name ?? '')})` : '')
      );
    });
    const rest =
      places.length > 0
        ? [
            `  The same in ${count(places.length, 'more place')}:`,
            ...wrapItems(places, ', ', '    ', '    ', Math.min(width, WIDEST_LIST)),
            '',
          ]
        : [];
    return formatDiagnostic(first, colors, width) + rest.join('\n');
  });
}
