import { closest, distance } from 'fastest-levenshtein';

/** A value for a message: quoted, on one line, and not endless. */
export function quote(value: string): string {
  return JSON.stringify(value.length > 120 ? `${value.slice(0, 117)}...` : value);
}

/** `a`, `a and b`, `a, b and c`. */
export function series(items: readonly string[], conjunction = 'and'): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} ${conjunction} ${items.at(-1)}`;
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The known word that a mistyped one most likely stands for. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  const lower = known.map((candidate) => candidate.toLowerCase());
  const typed = word.toLowerCase().slice(0, 100);
  const best = known.length > 0 ? closest(typed, lower) : undefined;
  if (best !== undefined && distance(typed, best) <= Math.max(2, typed.length / 3)) return known[lower.indexOf(best)];
  return known[lower.findIndex((each) => typed.length > 3 && (each.includes(typed) || typed.includes(each)))];
}

/** The fix for a word that is not among the known ones. */
export function suggest(word: string, known: readonly string[]): string {
  const meant = nearest(word, known);
  if (meant !== undefined) return `Did you mean ${meant}?`;
  return known.length > 0 ? `Use one of ${known.join(', ')}.` : 'Remove it.';
}

export function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

/** Orders by code unit, so that no locale has a say. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Shows control and direction characters as escapes, so that a terminal or a log does not act on them. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

export function newlineOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : text.includes('\r') && !text.includes('\n') ? '\r' : '\n';
}

// What envsubst, Kubernetes, Helm, Vault plugins, SOPS and sed scripts replace later. `<local>` is a Windows entry.
const PLACEHOLDER = new RegExp(
  [
    /\$\{[^{}]{1,300}\}/,
    /\$\([^()]{1,300}\)/,
    /\$[A-Z_][A-Z0-9_]{2,}/,
    /\{\{.{0,300}?\}\}/,
    /<(?!local>)[^<>]{1,300}>/,
    /ENC\[[^[\]]+\]/,
    /\bref\+[a-z]+:\/\/[^+\s]{1,300}\+?/,
    /\bvault:[\w/.-]{1,300}#[\w#.-]+/,
    /__[A-Z][A-Z0-9_]{1,100}__/,
    /(?<![^,\s/])[A-Z][A-Z0-9]{0,60}_[A-Z0-9_]{1,100}(?![^,\s@:])/,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
  'g',
);

/** Whether some of a text will be filled in later, which makes it unknown and not wrong. */
export function hasPlaceholder(text: string): boolean {
  return /[$<{_+#[]/.test(text) && text.search(PLACEHOLDER) >= 0;
}

export function replacePlaceholders(text: string, replacement: string): string {
  return hasPlaceholder(text) ? text.replace(PLACEHOLDER, () => replacement) : text;
}
