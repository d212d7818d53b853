/** Results go to standard output and all else to standard error. Colour and progress are for terminals only. */
import { createColors } from 'picocolors';
import type { Finding } from '../core/documents';
import { hideLogins } from '../core/network';
import { printable } from '../core/values';
import { widthOf, wrap } from './width';

export const EXIT = { clean: 0, finding: 1, unusable: 2 } as const;

export type Colors = ReturnType<typeof createColors>;

export function colorsFor(stream: NodeJS.WriteStream): Colors {
  return createColors(stream.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb');
}

export function print(text: string): void {
  if (text !== '') process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
}

/** JSON escapes the C0 controls by itself, and `printable` the rest in a way that JSON reads back. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2).replace(/[^\n -~]+/g, printable));
}

/** An argument may be a URL with a login, which a message about wrong usage would repeat. */
export function withoutArguments(text: string): string {
  const passwords = process.argv
    .slice(2)
    .flatMap((each) => /:(?!\/\/)([^@]*[^@\d].*)@(?!sha256:)/s.exec(each)?.[1] ?? []);
  const masked = passwords.reduce((rest, password) => rest.replaceAll(`:${password}@`, ':***@'), text);
  return process.argv.some((each) => each.includes('@')) ? hideLogins(masked) : masked;
}

export function note(text: string): void {
  const lines = withoutArguments(text)
    .split('\n')
    .flatMap((line) => {
      const [indent = ''] = /^ *(- )?/.exec(line) ?? [];
      return wrap(
        line.slice(indent.length),
        indent,
        ' '.repeat(indent.length === 0 ? 0 : indent.length + 2),
        widthOf(process.stderr),
      );
    });
  process.stderr.write(`${lines.join('\n')}\n`);
}

export function noteFinding({
  severity,
  message,
  rule,
  fix,
}: Pick<Finding, 'severity' | 'message' | 'rule' | 'fix'>): void {
  note(`${severity}: ${printable(message)} [${rule}]\n  Fix: ${printable(fix)}`);
}

/** A line that shows how far some work is. */
export function startProgress(label: string): { show: (done: number, total: number) => void; clear: () => void } {
  const write = (text: string): void => void (process.stderr.isTTY && process.stderr.write(`\r${text}\x1b[K`));
  let shownAt = 0;
  write(label);
  return {
    show(done, total) {
      if (Date.now() - shownAt < 100) return;
      shownAt = Date.now();
      write(`${label} ${done}/${total}`);
    },
    clear: () => write(''),
  };
}

/** Calls `work` with a function that shows how far it is, and clears the line afterwards. */
export function withProgress<T>(label: string, work: (show: (done: number, total: number) => void) => T): T {
  const { show, clear } = startProgress(label);
  try {
    return work(show);
  } finally {
    clear();
  }
}
