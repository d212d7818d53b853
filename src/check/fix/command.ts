/** `check --fix`, and its dry run. */
import { formatRef } from '../../core/documents';
import { encodeText, fileErrorCause, printable, unique } from '../../core/values';
import type { Change } from '../../diff';
import { holdingSignals, replaceFiles } from '../../files/atomic';
import type { Input } from '../../files/input';
import type { ReadOptions } from '../../model';
import { note } from '../../terminal';
import { afterMends, type Mend, mend } from '.';
import { formatPatch } from './patch';

/** What `diff` says of the same change. */
function consequenceOf({ object, impact, reason }: Change): string {
  const name = formatRef(object);
  if (impact === 'unknown') return `What applying the fix to ${name} rolls or restarts is not known.`;
  if (impact === 'rolls-nodes') return `Applying the fix to a live ${name} rolls its nodes. ${reason}`;
  if (impact === 'restarts-pods') return `Applying the fix restarts the pods of ${name}.`;
  return `Applying the fix to a live ${name} ${impact === 'none' ? 'rolls and restarts nothing' : 'is refused'}. ${reason}`;
}

function noteMend(verb: string, { source, diagnostics }: Mend): void {
  for (const line of unique(diagnostics.map(({ rule, fix }) => `${verb} ${source.name} [${rule}]: ${fix}`))) note(line);
}

function write(each: Mend): boolean {
  const { source, text } = each;
  try {
    const [content, expected] = [encodeText(text, source.encoding), encodeText(source.text, source.encoding)];
    replaceFiles([{ path: source.name, content, expected }], true);
  } catch (error) {
    note(`error: ${source.name} is unchanged, as it cannot be written: ${fileErrorCause(error)}.`);
    return false;
  }
  noteMend('Fixed', each);
  return true;
}

/** Gives the input as it is afterwards, and whether every file could be written. With `showPatch`, none is. */
export async function fixFiles(
  original: Input,
  options: ReadOptions,
  showPatch?: (patch: string) => void,
): Promise<{ input: Input; isWhole: boolean }> {
  const { mends, sealed } = mend(original, options);
  for (const source of sealed) note(`${source.name} is left alone, as ${source.sealed}.`);
  if (showPatch) {
    showPatch(mends.map(formatPatch).join(''));
    for (const each of mends) noteMend('Would fix', each);
  }
  const made = showPatch ? mends : await holdingSignals(() => mends.filter(write));
  const { input, changes } = afterMends(original, made, options);
  for (const line of unique(changes.map(consequenceOf))) note(printable(line));
  return { input: showPatch ? original : input, isWhole: made.length === mends.length };
}
