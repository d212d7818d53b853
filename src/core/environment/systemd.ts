/** The variables of a systemd drop-in, read and written by the rules of systemd.syntax(7) and systemd.exec(5). */
import {
  ASSIGNMENT,
  type Assignment,
  isProxyVariable,
  type ProxyValues,
  proxyVariables,
  withoutOuterQuotes,
} from './variables';

/** Why systemd does not take an assignment as it was meant. */
export type UnitError =
  /** A single `%` starts a specifier, so systemd drops the assignment or changes its value. */
  | 'specifier'
  /** An unquoted space ended the value early. */
  | 'space'
  /** It drops a word that it cannot parse, and the rest of that line. */
  | 'open-quote'
  | 'escape'
  | 'after-bad-word'
  /** The word does not start with a name and `=`. */
  | 'typographic-quote'
  | 'name'
  /** The line is no `Environment=` under `[Service]`. */
  | 'line';

export interface UnitAssignment extends Assignment {
  readonly error?: UnitError;
}

export interface DropIn {
  readonly assignments: UnitAssignment[];
  readonly environmentFiles: string[];
  /** What names a proxy variable, and is no assignment to systemd. These have no value. */
  readonly ignored: UnitAssignment[];
  /** The command lines that the unit runs. */
  readonly commands: string[];
}

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', s: ' ', t: '\t', v: '\v' };
const ESCAPE = /\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|([0-3][0-7]{2})|([abfnrstv\\"']))/y;
const PROXY_NAME = /\b((?:https?|no)_proxy)\s*=/i;

/** Stands for text that systemd does not see. */
const GAP = '\0';

interface Word {
  text: string;
  readonly start: number;
  end: number;
  error?: UnitError;
}

/** Splits at white space outside quotes. */
function wordsOf(line: string, from: number): Word[] {
  const words: Word[] = [];
  let [word, quote]: [Word | undefined, string] = [undefined, ''];
  for (let index = from; index < line.length; index++) {
    const character = line.charAt(index);
    if (character === GAP) continue;
    if (!quote && /[ \t]/.test(character)) {
      word = undefined;
      continue;
    }
    if (!word) words.push((word = { text: '', start: index, end: index }));
    if (character === '\\') {
      ESCAPE.lastIndex = index;
      const [escape, byte, unit, octal, letter = ''] = ESCAPE.exec(line) ?? [];
      const code = octal ? parseInt(octal, 8) : parseInt(byte ?? unit ?? '', 16);
      if (escape) word.text += letter ? (ESCAPES[letter] ?? letter) : String.fromCharCode(code);
      else word.error = 'escape';
      index += (escape?.length ?? 1) - 1;
    } else if (character === quote) quote = '';
    else if (!quote && (character === '"' || character === "'")) quote = character;
    else word.text += character;
    word.end = index + 1;
  }
  if (word && quote) word.error = 'open-quote';
  return words;
}

/** Adds the words from `from` on. `line` starts at `offset` of the file. */
function addEnvironment({ assignments, ignored }: DropIn, line: string, from: number, offset: number): void {
  const words = wordsOf(line, from);
  const firstBad = words.findIndex(({ error }) => error);
  words.forEach(({ text, start, end, error: own }, index) => {
    const source = line.slice(start, end);
    const where = withoutOuterQuotes(source, offset + start);
    const [, name, value] = ASSIGNMENT.exec(text) ?? [];
    if (name === undefined || value === undefined) {
      const meant = PROXY_NAME.exec(text + (words[index + 1]?.text.charAt(0) ?? ''))?.[1];
      const error = /[“”„‘’]/.test(text) ? 'typographic-quote' : 'name';
      if (meant) ignored.push({ name: meant, value: '', ...where, error });
      return;
    }
    const next = words[index + 1]?.text ?? '#';
    const isCut = !/["']$/.test(source) && !next.startsWith('#') && !ASSIGNMENT.test(next);
    const lost = firstBad >= 0 && index > firstBad ? 'after-bad-word' : own;
    const changed = /%[A-Za-z0-9]/.test(value.replaceAll('%%', '')) ? 'specifier' : isCut ? 'space' : undefined;
    // What a space has cut off a login belongs to the password, and must be hidden with it.
    const whole = isCut && next.includes('@') ? `${value} ${next}` : value;
    assignments.push({ name, value: whole.replaceAll('%%', '%'), ...where, error: lost ?? changed });
  });
}

/** Lines with their continuations. A gap takes the place of each break and of the comments within, so no offset moves. */
function logicalLines(content: string): { line: string; offset: number }[] {
  const lines: { line: string; offset: number }[] = [];
  let open: (typeof lines)[number] | undefined;
  for (const { index, 0: raw } of content.matchAll(/[^\r\n]*(?:\r\n?|\n|$)/g)) {
    if (/^\s*[#;]/.test(raw)) {
      if (open) open.line += GAP.repeat(raw.length);
      continue;
    }
    const text = raw.replace(/[\r\n]+$/, '');
    const continues = text.endsWith('\\') && !text.endsWith('\\\\');
    if (!open) lines.push((open = { line: '', offset: index }));
    open.line += continues ? `${text.slice(0, -1)} ${GAP.repeat(raw.length - text.length)}` : text.trimEnd();
    if (!continues) open = undefined;
  }
  return lines;
}

/** `section` is the one that the text starts in, if it is only a piece of a file. */
export function parseDropIn(content: string, section = ''): DropIn {
  const dropIn: DropIn = { assignments: [], environmentFiles: [], ignored: [], commands: [] };
  for (const { line, offset } of logicalLines(content)) {
    if (/^\s*\[/.test(line)) section = line.trim();
    const [lead = '', key] = (section === '[Service]' && /^\s*(\w+)\s*=/.exec(line)) || [];
    const value = line.slice(lead.length).replaceAll(GAP, '').trim();
    const named = PROXY_NAME.exec(line);
    if (key === 'EnvironmentFile') dropIn.environmentFiles.push(value.replace(/^-/, ''));
    else if (key === 'Environment' && value === '') dropIn.assignments.length = 0;
    else if (key === 'Environment') addEnvironment(dropIn, line, lead.length, offset);
    else if (key?.startsWith('Exec')) dropIn.commands.push(value);
    else if (named?.[1])
      dropIn.ignored.push({ name: named[1], value: '', source: named[1], at: offset + named.index, error: 'line' });
  }
  return dropIn;
}

/** Whether systemd drops an assignment altogether. */
export function isDropped({ error }: UnitAssignment): boolean {
  return error !== undefined && error !== 'specifier' && error !== 'space';
}

export function environmentLine(name: string, value: string): string {
  const escaped = value
    .replace(/["\\]/g, '\\$&')
    .replaceAll('%', '%%')
    .replace(/[\t\n\r]/g, (character) => `\\x0${character.charCodeAt(0).toString(16)}`);
  return `Environment="${name}=${escaped}"`;
}

/** A drop-in with these variables in the place of its proxy variables, and all its other lines. */
export function withVariables(text: string, values: ProxyValues, extra: readonly string[] = []): string {
  const onlyProxy = (line: string): boolean => {
    const { assignments } = parseDropIn(`[Service]\n${line}`);
    return assignments.length > 0 && assignments.every(({ name }) => isProxyVariable(name));
  };
  const kept = text
    .split(/(?<!\\\r?)\n/)
    .filter((line) => line.trim() !== '' && !onlyProxy(line) && !extra.includes(line));
  const header = kept.findLast((line) => line.trim().startsWith('['))?.trim() === '[Service]' ? [] : ['[Service]'];
  const lines = Object.entries(proxyVariables(values)).map(([name, value]) => environmentLine(name, value));
  return `${[...kept, ...header, ...lines, ...extra].join('\n')}\n`;
}

/** Where a machine keeps the URLs that have a login, for root alone. */
export const ENVIRONMENT_FILE = '/etc/cdk8s-noproxy/proxy.env';
