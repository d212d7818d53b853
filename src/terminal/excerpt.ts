import type { Span } from '../core/documents';
import { redact } from '../core/network';
import { printable } from '../core/values';

/** The part of a line that a finding is about. What stands beside it may be somebody's secret, and is left out. */
const WIDTH = 160;
/** How far past the shown part a password's `@` is looked for. */
const LOOKAHEAD = 2000;

/** Indentation, keys and opening marks: nothing that holds a value. */
const ONLY_KEYS = /^[\s-]*(?:export |(?:["']?[\w./-]+["']?(?:: +| ?= ?))(?:["'[]|\s)?)*["'[]?$/;
/** A key and its value: a quoted string, a flat list, or a run without spaces but after commas. */
const FIELD =
  /^(?:["']?[\w./-]+["']?\s*[:=]\s*)*(?:"[^"=]*"|'[^'=]*'|\[[^[\]{}=]*\]|["']?(?:[^\s"'{}[\]\\,]|,(?! ?["']?[\w.-]+["']?(?:: |=|["']:)) ?)*)/;

/** The text to show, and the column of the mark under it if that is still where it was. */
export function excerptOf({ column = 1, excerpt }: Span): { text: string; mark?: number } | undefined {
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
