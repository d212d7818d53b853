/** The variables that systemd gives a unit, from its drop-ins and environment files. */
import { posix } from 'node:path';
import type { Field, Manifest, Place, Problem } from '../../core/documents';
import { parseEnvFile } from '../../core/environment/dialect';
import {
  type DropIn,
  isDropped,
  parseDropIn,
  type UnitAssignment,
  type UnitError,
} from '../../core/environment/systemd';
import { type Assignment, isProxyVariable } from '../../core/environment/variables';
import { compareText } from '../../core/values';
import type { Environment, Variable } from './environment';

export interface NodeFile {
  readonly path: string;
  /** The item of `files`. */
  readonly place: Place;
  /** Absent when it lies in a Secret that is not in the input. */
  readonly content?: Field;
  /** The Secret that should hold it, if that is in the input. */
  readonly holder?: Manifest;
  readonly key?: string;
}

type UnitFile = NodeFile & { readonly dropIn?: DropIn };

export interface Unit {
  readonly name: string;
  /** Its drop-ins that have to do with a proxy, in the order in which systemd reads them. */
  readonly files: readonly UnitFile[];
  readonly ownFiles: readonly NodeFile[];
  readonly environment: Environment;
}

/** `content` may itself be a part of a longer string. */
export function placeOfAssignment({ place }: Field, { source, at }: Assignment): Place {
  const lead = /^[\w.-]+=["']?/.exec(source)?.[0].length;
  return { ...place, text: source, at: (place.at ?? 0) + at, lead };
}

/** `ownFiles` are the environment files that the unit itself names. */
export function readUnit(
  name: string,
  unitFiles: readonly NodeFile[],
  all: readonly NodeFile[],
  ownFiles: readonly NodeFile[] = [],
): Unit {
  const variables = new Map<string, Variable>();
  let partial = false;
  const take = (file: NodeFile, assignments: readonly UnitAssignment[]): void => {
    if (!file.content) partial = true;
    for (const assignment of assignments.filter((candidate) => isProxyVariable(candidate.name))) {
      const place = file.content ? placeOfAssignment(file.content, assignment) : file.place;
      const derived = assignment.error !== undefined && assignment.error !== 'specifier';
      variables.set(assignment.name, { value: assignment.value, place, derived });
    }
  };
  const files = unitFiles
    .filter(({ path, content }) => /proxy/i.test(path) || /_proxy|EnvironmentFile/i.test(content?.value ?? ''))
    .map((file) => ({ ...file, dropIn: file.content && parseDropIn(file.content.value) }))
    .sort((a, b) => compareText(posix.basename(a.path), posix.basename(b.path)));
  const effective = files.filter(({ path }) => path.endsWith('.conf'));
  for (const file of effective) take(file, file.dropIn?.assignments ?? []);
  // What an environment file sets wins over every Environment= line.
  for (const path of [
    ...ownFiles.map((file) => file.path),
    ...effective.flatMap(({ dropIn }) => dropIn?.environmentFiles ?? []),
  ]) {
    const file = all.find((candidate) => candidate.path === path);
    const assignments = parseEnvFile(file?.content?.value ?? '').filter(({ isExported }) => !isExported);
    if (file) take(file, assignments);
    else partial ||= /proxy|^\/etc\/environment$/i.test(path);
  }
  return { name, files, ownFiles, environment: { variables, partial } };
}

const WRITE_AS = 'Write each variable as Environment="NAME=value", with plain quotes.';

/** Why systemd loses a variable of a drop-in, as the rest of a sentence whose subject is the variable, and the fix. */
const SYNTAX_ERRORS: Readonly<Record<UnitError, readonly [says: string, fix: string]>> = {
  specifier: [
    'has a single %, which systemd takes for a specifier: it drops the variable or changes its value',
    'Write %% for each %.',
  ],
  space: [
    'has a space outside quotes, which ends its value, and systemd drops the rest',
    'Quote the whole assignment: Environment="NAME=value".',
  ],
  'open-quote': ['has a quote that is not closed, so systemd drops it and the rest of the line', WRITE_AS],
  escape: [
    'has a backslash that starts no escape, so systemd drops it and the rest of the line',
    'Write a backslash in a login as %%5C.',
  ],
  'after-bad-word': ['follows a word that systemd cannot parse, and is dropped with it', WRITE_AS],
  'typographic-quote': ['has a typographic quote, which to systemd is a part of its name, so it is dropped', WRITE_AS],
  name: ['has a space or a stray character in its name, so systemd drops it', WRITE_AS],
  line: [
    'is not on an Environment= line under [Service], so systemd ignores it',
    'Start the file with [Service], and write each variable as Environment="NAME=value".',
  ],
};

/** Of the lines that are ignored, the first tells all. One whose variable is set properly elsewhere does no harm. */
export function validateDropIn({ assignments, ignored }: DropIn, content: Field): Problem[] {
  const valid = new Set(assignments.flatMap((each) => (isDropped(each) ? [] : each.name)));
  const invalid = [...ignored, ...assignments].filter(({ name, error }) => error && isProxyVariable(name));
  const firstLine = invalid.find(({ error }) => error === 'line');
  return invalid.flatMap((assignment): Problem[] => {
    const { name, error = 'line' } = assignment;
    if (error === 'line' ? assignment !== firstLine : isDropped(assignment) && valid.has(name)) return [];
    const [says, fix] = SYNTAX_ERRORS[error];
    const place = placeOfAssignment(content, assignment);
    const rewrite = (text: string): string => text.replace(/%%?/g, '%%');
    const edits = error === 'specifier' ? [{ kind: 'rewrite', place, rewrite } as const] : undefined;
    const data = error === 'line' ? undefined : { variable: name };
    return [{ id: error, data, severity: 'error', message: `${name} ${says}.`, fix, place, edits }];
  });
}

export function validateUnitFile({ path, place, content, dropIn, holder, key }: UnitFile): Problem[] {
  if (!path.endsWith('.conf')) {
    const message = `systemd ignores ${path}, as its name does not end in .conf.`;
    return [{ id: 'not-conf', data: { file: path }, severity: 'error', message, fix: 'Rename it.', place }];
  }
  if (holder && !content) {
    const message = `The Secret behind ${path} has no key ${key}, so no machine is bootstrapped.`;
    const fix = 'Name a key that is there.';
    return [{ id: 'missing-secret-key', data: { file: path, key }, severity: 'error', message, fix, place }];
  }
  return content && dropIn ? validateDropIn(dropIn, content) : [];
}
