/** Why systemd loses a proxy variable of a drop-in. */
import type { Field, Problem } from '../../core/documents';
import { type DropIn, isDropped, isProxyVariable, type Mishap } from '../../core/environment';
import type { Fault } from '../../core/values';
import { placeOfAssignment, type UnitFile } from './units';

const WRITE_AS = 'Write each variable as Environment="NAME=value", with plain quotes.';

/** Each message continues a sentence whose subject is the variable. */
const MISHAPS: Readonly<Record<Mishap, Fault>> = {
  specifier: {
    message: 'has a single %, which systemd takes for a specifier: it drops the variable or changes its value',
    fix: 'Write %% for each %.',
  },
  space: {
    message: 'has a space outside quotes, which ends its value, and systemd drops the rest',
    fix: 'Quote the whole assignment: Environment="NAME=value".',
  },
  'open-quote': {
    message: 'has a quote that is not closed, so systemd drops it and the rest of the line',
    fix: WRITE_AS,
  },
  escape: {
    message: 'has a backslash that starts no escape, so systemd drops it and the rest of the line',
    fix: 'Write a backslash in a login as %%5C.',
  },
  'after-bad-word': { message: 'follows a word that systemd cannot parse, and is dropped with it', fix: WRITE_AS },
  'typographic-quote': {
    message: 'has a typographic quote, which to systemd is a part of its name, so it is dropped',
    fix: WRITE_AS,
  },
  name: { message: 'has a space or a stray character in its name, so systemd drops it', fix: WRITE_AS },
  line: {
    message: 'is not on an Environment= line under [Service], so systemd ignores it',
    fix: 'Start the file with [Service], and write each variable as Environment="NAME=value".',
  },
};

/** Of the lines that are ignored, the first tells all. One whose variable is set properly elsewhere does no harm. */
export function dropInFaults({ assignments, ignored }: DropIn, content: Field): Problem[] {
  const sound = new Set(assignments.flatMap((each) => (isDropped(each) ? [] : each.name)));
  const faulty = [...ignored, ...assignments].filter(({ name, mishap }) => mishap && isProxyVariable(name));
  const firstLine = faulty.find(({ mishap }) => mishap === 'line');
  return faulty.flatMap((assignment): Problem[] => {
    const { name, mishap = 'line' } = assignment;
    if (mishap === 'line' ? assignment !== firstLine : isDropped(assignment) && sound.has(name)) return [];
    const { message, fix } = MISHAPS[mishap];
    const place = placeOfAssignment(content, assignment);
    const rewrite = (text: string): string => text.replace(/%%?/g, '%%');
    const edits = mishap === 'specifier' ? [{ kind: 'rewrite', place, rewrite } as const] : undefined;
    return [{ severity: 'error', message: `${name} ${message}.`, fix, place, edits }];
  });
}

export function unitFileFaults({ path, place, content, dropIn, holder, key }: UnitFile): Problem[] {
  if (!path.endsWith('.conf')) {
    const message = `systemd passes over ${path}, as its name does not end in .conf.`;
    return [{ severity: 'error', message, fix: 'Rename it.', place }];
  }
  if (holder && !content) {
    const message = `The Secret behind ${path} has no key ${key}, so no machine is bootstrapped.`;
    return [{ severity: 'error', message, fix: 'Name a key that is there.', place }];
  }
  return content && dropIn ? dropInFaults(dropIn, content) : [];
}
