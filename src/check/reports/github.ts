import { type Diagnostic, FILE_KIND, type Finding, formatRef, formatSpan } from '../../core/documents';
import { printable } from '../../core/values';

const COMMANDS = { error: 'error', warning: 'warning', info: 'notice' } as const;

function escapeData(text: string): string {
  return printable(text).replaceAll('%', '%25');
}

function annotation(
  command: string,
  properties: Readonly<Record<string, string | number | undefined>>,
  lines: readonly string[],
): string {
  const pairs = Object.entries(properties).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${escapeData(String(value)).replaceAll(':', '%3A').replaceAll(',', '%2C')}`,
  );
  return `::${command} ${pairs.join(',')}::${lines.map(escapeData).join('%0A')}\n`;
}

/** Workflow commands, which GitHub Actions shows on the lines of a pull request. */
export function formatGithub(findings: readonly Finding[], unreadable: readonly Diagnostic[]): string {
  return [
    ...unreadable.map(({ span, rule, message, fix }) =>
      annotation('error', { file: span?.file, line: span?.line, title: rule }, [
        `${message} ${fix}`,
        `At ${span && formatSpan(span)}`,
      ]),
    ),
    ...findings.map(({ severity, file = '', line, column, rule, message, fix, object }) => {
      // The job's log shows only the message, and a pull request only the first ten annotations.
      const where = `At ${formatSpan({ file, line, column })}${object.kind === FILE_KIND ? '' : `, in ${formatRef(object)}`}`;
      return annotation(COMMANDS[severity], { file, line, col: column, title: rule }, [message, `Fix: ${fix}`, where]);
    }),
  ].join('');
}
