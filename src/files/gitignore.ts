/** The lines of a .gitignore that keep generated files out of Git. Each has a comment above it, which tells it from the user's. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Replacement } from './atomic';

const COMMENT = '# cdk8s-noproxy: the next file may hold a secret.';
const OWN_LINES = new RegExp(`^${COMMENT}\\r?\\n/(.*?)\\r?(?:\\n|$)`, 'gm');

/** Those files are still to be checked and compared. */
export function withoutOwnLines(text: string): string {
  return text.replace(OWN_LINES, '');
}

/** A folder's .gitignore with a line for each of `names`, and for each of `kept` that had one. Nothing, if it stays as it is. */
export function withIgnored(folder: string, names: readonly string[], kept: readonly string[]): Replacement[] {
  const path = join(folder, '.gitignore');
  // Latin-1 gives the user's own lines back byte for byte.
  const text = existsSync(path) ? readFileSync(path, 'latin1') : '';
  const old = [...text.matchAll(OWN_LINES)].flatMap(([, name = '']) => (kept.includes(name) ? name : []));
  const lines = [...names, ...old].sort().map((name) => `${COMMENT}\n/${name}\n`);
  const rest = withoutOwnLines(text);
  const next = (lines.length > 0 ? rest.replace(/[^\n]$/, '$&\n') : rest) + lines.join('');
  return next === text ? [] : [{ path, content: Buffer.from(next, 'latin1') }];
}
