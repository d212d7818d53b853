/** Writes generated files into a folder, so that a failure leaves the earlier ones whole and no foreign file is touched. */
import * as fs from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { InputError, printable, unique } from '../core/values';
import { clearLeftovers, isOpenToAll, replaceFiles, type Replacement, withFolderLock, writingTo } from './atomic';

export const PATCHES = 'patches';

export interface OutputFile {
  readonly text: string;
  /** Only its owner may read it. */
  readonly isSecret?: boolean;
  /** Git must not add it. */
  readonly isIgnored?: boolean;
}

/** How many files changed, and the paths of those that are left from earlier runs and of those that Git ignores. */
type Outcome = Readonly<{ changed: number; stale: string[]; ignored: string[] }>;

/** By their paths within the folder. */
type OutputFiles = ReadonlyMap<string, OutputFile>;

/** The command that writes a folder, the flag that names it, and the fleet file that the folder then belongs to. */
interface Writer {
  readonly command: string;
  readonly flag: string;
  readonly fleet?: string;
}

/** The header names the file, so that a user's copy of it is the user's. */
function headerOf(name: string, command: string): string {
  return `# ${name}: written by cdk8s-noproxy ${command}. Change the fleet file, not this one.`;
}

export function isSynthOutput(path: string, text: string): boolean {
  return [basename(path), `${PATCHES}/${basename(path)}`].some((name) => text.startsWith(headerOf(name, 'synth')));
}

const OWNER = /^.*\r?\n# Fleet file: (.*?)\r?\n/;

/**
 * What is the same in every checkout: its path from the root of its repository, or else of its own folder. Only its name,
 * if the output lies outside that.
 */
function ownerName(fleet: string, out: string): string {
  const home = dirname(resolve(fleet));
  let root = home;
  while (root !== dirname(root) && !fs.existsSync(join(root, '.git'))) root = dirname(root);
  if (root === dirname(root)) root = home;
  const isInside = !relative(root, out).startsWith('..');
  return printable(isInside ? `/${relative(root, fleet).replaceAll(sep, '/')}` : basename(fleet));
}

/** The YAML files that a command wrote into a folder, with their texts. Another's must not be in the way of a new one. */
function earlierFiles(folder: string, files: OutputFiles, { command, flag }: Writer): Map<string, string> {
  const prefixes = ['', `${PATCHES}/`].filter((prefix) => fs.statSync(join(folder, prefix), { throwIfNoEntry: false }));
  const names = prefixes.flatMap((prefix) => fs.readdirSync(join(folder, prefix)).map((name) => prefix + name));
  const earlier = new Map<string, string>();
  for (const name of names.filter((each) => each.endsWith('.yaml'))) {
    const path = join(folder, name);
    const text = fs.statSync(path, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(path, 'utf8') : '';
    if (text.replace(/^\ufeff/, '').startsWith(headerOf(name, command))) earlier.set(name, text);
    else if (files.has(name))
      throw new InputError(
        `${path} was not written by ${command}, so nothing was changed. Move it away, or use another ${flag}.`,
      );
  }
  return earlier;
}

/**
 * The fleet file that wrote some earlier files, if it is another. Where its path is not known, two fleets are told apart
 * by having no cluster in common. Between two of one name that matters only if a file is at risk.
 */
function otherOwner(earlier: Map<string, string>, files: OutputFiles, own: string, prune: boolean): string | undefined {
  const isAtRisk = prune || [...files.keys()].some((name) => earlier.has(name));
  const owners = unique([...earlier.values()].map((text) => OWNER.exec(text)?.[1]));
  const other = owners.find((owner) => owner !== undefined && owner !== own);
  if (other !== undefined || (owners.includes(own) && (own.startsWith('/') || !isAtRisk))) return other;
  const clusters = [...earlier.keys()].filter((name) => !/^_|\//.test(name));
  return clusters.length > 0 && !clusters.some((name) => files.has(name)) ? 'one with other clusters' : undefined;
}

function replaceFolder(folder: string, files: OutputFiles, prune: boolean, writer: Writer): Outcome {
  const earlier = earlierFiles(folder, files, writer);
  const owner = writer.fleet && ownerName(writer.fleet, folder);
  const changed = [...files].flatMap(([name, { text, isSecret }]): Replacement[] => {
    const path = join(folder, name);
    const content = `${headerOf(name, writer.command)}\n${owner ? `# Fleet file: ${owner}\n` : ''}${text}`;
    const isCurrent = earlier.get(name) === content && !(isSecret && isOpenToAll(fs.statSync(path)));
    return isCurrent ? [] : [{ path, content, isSecret }];
  });
  const other = owner && otherOwner(earlier, files, owner, prune);
  if (other)
    throw new InputError(
      `${folder} holds the output of another fleet file (${other}), so nothing was changed. Use another ${writer.flag}. If it is this fleet under an earlier name, delete its files there first.`,
    );
  const stale = [...earlier.keys()].filter((name) => !files.has(name));
  const ignored = [...files].flatMap(([name, { isIgnored }]) => (isIgnored ? name : []));
  for (const parent of unique(['.', ...[...files.keys()].map(dirname)])) {
    fs.mkdirSync(join(folder, parent), { recursive: true });
    clearLeftovers(join(folder, parent));
  }
  replaceFiles([...withIgnored(folder, ignored, new Set(prune ? [] : stale)), ...changed], false);
  if (prune) for (const name of stale) fs.rmSync(join(folder, name));
  const pathsOf = (names: readonly string[]): string[] => names.map((name) => join(folder, name));
  return { changed: changed.length, stale: pathsOf(stale), ignored: pathsOf(ignored) };
}

export function writeFiles(folder: string, files: OutputFiles, prune: boolean, writer: Writer): Outcome {
  return writingTo(folder, `Use another ${writer.flag}.`, () => {
    fs.mkdirSync(folder, { recursive: true });
    return withFolderLock(folder, () => replaceFolder(folder, files, prune, writer));
  });
}

/** The lines of a .gitignore that keep generated files out of Git. Each has a comment above it, which tells it from the user's. */
const COMMENT = '# cdk8s-noproxy: the next file may hold a secret.';
const OWN_LINES = new RegExp(`^${COMMENT}\\r?\\n/(.*?)\\r?(?:\\n|$)`, 'gm');

/** Those files are still to be checked and compared. */
export function withoutOwnLines(text: string): string {
  return text.replace(OWN_LINES, '');
}

/** A folder's .gitignore with a line for each of `names`, and for each of `kept` that had one. Nothing, if it stays as it is. */
function withIgnored(folder: string, names: readonly string[], kept: ReadonlySet<string>): Replacement[] {
  const path = join(folder, '.gitignore');
  // Latin-1 gives the user's own lines back byte for byte.
  const text = fs.existsSync(path) ? fs.readFileSync(path, 'latin1') : '';
  const old = [...text.matchAll(OWN_LINES)].flatMap(([, name = '']) => (kept.has(name) ? name : []));
  const lines = [...names, ...old].sort().map((name) => `${COMMENT}\n/${name}\n`);
  const rest = withoutOwnLines(text);
  const next = (lines.length > 0 ? rest.replace(/[^\n]$/, '$&\n') : rest) + lines.join('');
  return next === text ? [] : [{ path, content: Buffer.from(next, 'latin1') }];
}
