/** The marks that `import` leaves in the place of secrets, and how `synth` fills them in. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Diagnostic, invalidProp, type Manifest } from '../core/documents';
import { percentEncode } from '../core/network';
import { fileErrorCause, isMap, type Path, uniqueBy } from '../core/values';
import type { Origin } from '../files/source';

/** How a secret is spelled where it stands. `url` is as this package writes a password. */
export const SPELLINGS: Readonly<Record<string, (typed: string) => string>> = {
  url: percentEncode,
  typed: (typed) => typed,
  uri: encodeURIComponent,
  unit: (typed) => percentEncode(typed).replaceAll('%', '%%'),
  'uri-unit': (typed) => encodeURIComponent(typed).replaceAll('%', '%%'),
};

const MARK = /<env:([A-Z_][A-Z0-9_]*):([a-z-]+)>/g;

/** Stands for a secret that `import` has taken out. To `check` it is a placeholder. */
export function markFor(variable: string, spelling: string): string {
  return `<env:${variable}:${spelling}>`;
}

/** The folder beside a fleet file with the texts that `import` keeps out of Git. */
export const PRIVATE_FOLDER = 'private';

const PRIVATE_MARK = /^<private:([a-z\d][\w.-]*\/\w[\w.-]*)>$/;

/** Stands for a whole string, which is the content of a file of that folder. */
export function privateMarkFor(file: string): string {
  return `<private:${file}>`;
}

/** The ending of a private file that holds a number or a map, and not a text. */
export const PRIVATE_VALUE = '.value.json';

/** A copy in which `change` has replaced values. It returns nothing for those that it leaves, whose parts it is then given. */
export function mapValues(value: unknown, change: (value: unknown, path: Path) => unknown, path: Path = []): unknown {
  const changed = change(value, path);
  if (changed !== undefined) return changed;
  if (Array.isArray(value)) return value.map((item, index) => mapValues(item, change, [...path, index]));
  return isMap(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapValues(item, change, [...path, key])]))
    : value;
}

/** What stands in the place of an `<env:…>` mark, which is the mark itself while its variable is not set. */
interface FilledMark {
  readonly variable: string;
  readonly text: string;
  readonly isSet: boolean;
}

export interface OwnManifests {
  readonly objects: ReadonlyMap<Manifest, Origin>;
  readonly faults: readonly Diagnostic[];
  readonly filled?: readonly FilledMark[];
  /** Some of their content comes from the private folder. */
  readonly isPrivate?: boolean;
}

export function withMarksFilled(found: ReadonlyMap<Manifest, Origin>, folder: string): OwnManifests {
  const faults: Diagnostic[] = [];
  const filled: FilledMark[] = [];
  let isPrivate = false;
  const fromFile = (name: string): unknown => {
    const path = join(folder, PRIVATE_FOLDER, name);
    isPrivate = true;
    try {
      const text = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
      return name.endsWith(PRIVATE_VALUE) ? JSON.parse(text) : text;
    } catch (error) {
      const fix = 'That folder is not in Git. Copy it from the machine where import ran, or import the cluster again.';
      const cause = error instanceof SyntaxError ? 'it is not valid JSON' : fileErrorCause(error);
      const message = `${path}, which the manifests name, cannot be read: ${cause}.`;
      faults.push(invalidProp(['manifests'], { id: 'unreadable-private-file', data: { name }, message, fix }));
      return '';
    }
  };
  const fromEnvironment = (mark: string, variable: string, spelling: string): string => {
    const value = process.env[variable];
    const text = (value && SPELLINGS[spelling]?.(value)) || mark;
    filled.push({ variable, text, isSet: Boolean(value) });
    return text;
  };
  const fill = (value: unknown): unknown => {
    if (typeof value !== 'string') return undefined;
    const name = PRIVATE_MARK.exec(value)?.[1];
    const own = name === undefined ? value : fromFile(name);
    return mapValues(own, (each) => (typeof each === 'string' ? each.replace(MARK, fromEnvironment) : undefined));
  };
  const objects = new Map(
    [...found].map(([object, origin]) => [
      /<(env|private):/.test(origin.document.text) ? (mapValues(object, fill) as Manifest) : object,
      origin,
    ]),
  );
  return { objects, faults, filled, isPrivate };
}

/** The marks whose secrets have reached some output. One in a URL that `synth` replaces needs no variable. */
export function marksIn(output: readonly Manifest[], { filled = [] }: Pick<OwnManifests, 'filled'>): FilledMark[] {
  const text = filled.length > 0 ? JSON.stringify(output) : '';
  return uniqueBy(
    filled.filter((each) => text.includes(JSON.stringify(each.text).slice(1, -1))),
    ({ variable }) => variable,
  );
}
