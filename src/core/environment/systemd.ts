/** The variables of a systemd drop-in, read and written by the rules of systemd.syntax(7) and systemd.exec(5). */

export interface Assignment {
  readonly name: string;
  /** As its author meant it, even where systemd would drop it. */
  readonly value: string;
  /** Its text in the file, from the name to the end of the value. */
  readonly source: string;
  /** A single `%` starts a specifier, so systemd drops the assignment or changes its value. */
  readonly loneSpecifier?: boolean;
  /** An unquoted space ended the value early. */
  readonly cutShort?: boolean;
}

export interface DropIn {
  readonly assignments: readonly Assignment[];
  readonly environmentFiles: readonly string[];
  /** Lines that name a proxy variable, and that systemd passes over. */
  readonly ignored: readonly string[];
}

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r', s: ' ' };

export function isProxyVariable(name: string): boolean {
  return /^(https?|no)_proxy$/i.test(name);
}

function unescape(text: string): string {
  return text.replace(/\\(?:x([0-9a-f]{2})|(.))/gis, (_, hex: string | undefined, character: string) =>
    hex ? String.fromCharCode(parseInt(hex, 16)) : (ESCAPES[character] ?? character),
  );
}

/** Splits at white space outside quotes. */
function wordsOf(text: string): { word: string; source: string }[] {
  const words: { word: string; source: string }[] = [];
  let [start, word, quote] = [0, '', ''];
  for (let index = 0; index <= text.length; index++) {
    const character = text.charAt(index);
    if (index >= text.length || (!quote && /\s/.test(character))) {
      if (index > start) words.push({ word: unescape(word), source: text.slice(start, index) });
      [start, word] = [index + 1, ''];
    } else if (character === '\\' && index + 1 < text.length) word += text.slice(index, ++index + 1);
    else if (character === quote) quote = '';
    else if (!quote && (character === '"' || character === "'")) quote = character;
    else word += character;
  }
  return words;
}

function unquoted(source: string): string {
  return source.replace(/^["']|["']$/g, '');
}

function parseEnvironment(text: string): Assignment[] {
  const words = wordsOf(text);
  return words.flatMap(({ word, source }, index) => {
    const [, name, value] = ASSIGNMENT.exec(word) ?? [];
    if (name === undefined || value === undefined) return [];
    const next = words[index + 1];
    return {
      name,
      value: value.replaceAll('%%', '%'),
      source: unquoted(source),
      loneSpecifier: /%[A-Za-z0-9]/.test(value.replaceAll('%%', '')),
      cutShort: next !== undefined && !ASSIGNMENT.test(next.word),
    };
  });
}

export function parseDropIn(content: string): DropIn {
  let assignments: Assignment[] = [];
  const environmentFiles: string[] = [];
  const ignored: string[] = [];
  let section = '';
  for (const raw of content.replace(/\\\r?\n/g, ' ').split('\n')) {
    const line = raw.trim();
    if (/^[#;]/.test(line)) continue;
    if (line.startsWith('[')) section = line;
    const [, key, value = ''] = (section === '[Service]' && /^(\w+)\s*=(.*)$/s.exec(line)) || [];
    if (key === 'EnvironmentFile') environmentFiles.push(value.trim().replace(/^-/, ''));
    else if (key === 'Environment' && value.trim() === '') assignments = [];
    else if (key === 'Environment') for (const assignment of parseEnvironment(value)) assignments.push(assignment);
    else if (/(https?|no)_proxy=/i.test(line) && !key?.startsWith('Exec')) ignored.push(line);
  }
  return { assignments, environmentFiles, ignored };
}

/** A file that `EnvironmentFile=` names. It takes `%` as it is, and no `export`. */
export function parseEnvironmentFile(content: string): Assignment[] {
  return content.split('\n').flatMap((raw) => {
    const source = raw.trim();
    const [, name, value] = ASSIGNMENT.exec(source) ?? [];
    return name === undefined ? [] : { name, value: unquoted(value?.trim() ?? ''), source: unquoted(source) };
  });
}

export function environmentLine(name: string, value: string): string {
  const escaped = value
    .replace(/["\\]/g, '\\$&')
    .replaceAll('%', '%%')
    .replace(/[\t\n\r]/g, (character) => `\\x0${character.charCodeAt(0).toString(16)}`);
  return `Environment="${name}=${escaped}"`;
}

/** A drop-in with these variables in the place of its proxy variables, and all its other lines. */
export function withVariables(
  content: string,
  variables: Readonly<Record<string, string>>,
  extra: readonly string[] = [],
): string {
  const onlyProxy = (line: string): boolean => {
    const { assignments } = parseDropIn(`[Service]\n${line}`);
    return assignments.length > 0 && assignments.every(({ name }) => isProxyVariable(name));
  };
  const kept = content
    .split(/(?<!\\\r?)\n/)
    .filter((line) => line.trim() !== '' && !onlyProxy(line) && !extra.includes(line));
  const header = kept.findLast((line) => line.trim().startsWith('['))?.trim() === '[Service]' ? [] : ['[Service]'];
  const lines = Object.entries(variables).map(([name, value]) => environmentLine(name, value));
  return `${[...kept, ...header, ...lines, ...extra].join('\n')}\n`;
}

export const READABLE_LOGIN = {
  message:
    "systemd shows an Environment= line to every user of the machine, whatever the file's mode, and this one has the proxy's password.",
  fix: 'Keep the URLs in a file of mode 0600 that EnvironmentFile= names.',
};
