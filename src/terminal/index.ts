/** Results go to standard output and all else to standard error. Colour and progress are for terminals only. */
import { createColors } from 'picocolors';
import type { Finding } from '../core/documents';
import { hideLogins } from '../core/network';
import { printable } from '../core/values';
import { widthOf, wrap } from './layout';

export * from './layout';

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

/** Prints `data` as JSON, or the lines that the writer of another format gives. */
export function printReport<Format extends string>(
  format: NoInfer<Format> | 'json',
  data: unknown,
  writers: Record<Format, (colors: Colors) => string[]>,
): void {
  if (format === 'json') printJson(data);
  else print(writers[format](colorsFor(process.stdout)).join('\n'));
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
  const wrapped = (line: string): string[] => {
    const [indent = ''] = /^ *(- )?/.exec(line) ?? [];
    return wrap(line.slice(indent.length), indent, indent && ' '.repeat(indent.length + 2), widthOf(process.stderr));
  };
  const lines = withoutArguments(text).split('\n').flatMap(wrapped).join('\n');
  // GitHub Actions runs a line that starts with ::name, and the name of a file or an object could start one.
  process.stderr.write(`${lines.replace(/^(\s*):(?=:[a-z])/gim, '$1\\u003a')}\n`);
}

export function noteFinding(finding: Pick<Finding, 'severity' | 'message' | 'rule' | 'fix'>): void {
  note(`${finding.severity}: ${printable(finding.message)} [${finding.rule}]\n  Fix: ${printable(finding.fix)}`);
}

export type ShowProgress = (done: number, total: number) => void;

/** Calls `work` with a function that shows how far it is, and clears the line afterwards. */
export async function withProgress<T>(label: string, work: (show: ShowProgress) => T | Promise<T>): Promise<T> {
  const write = (text: string): void => void (process.stderr.isTTY && process.stderr.write(`\r${text}\x1b[K`));
  let shownAt = 0;
  write(label);
  try {
    return await work((done, total) => {
      if (Date.now() - shownAt < 100) return;
      shownAt = Date.now();
      write(`${label} ${done}/${total}`);
    });
  } finally {
    write('');
  }
}
