/** Finds the files under some paths, as a linter does. */
import { type Dirent, existsSync, readdirSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { dirname, extname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import type { Diagnostic, SourceInfo } from '../core/documents';
import { showUrl } from '../core/network';
import { compareText, decodeText, unique } from '../core/values';
import { cannotRead, STDIN } from './disk';
import { withoutOwnLines } from './output-folder';
import { hasTestName, isTestFile, isTestFolder } from './skipped';
import { unreadableAt } from './source';

export interface WalkedFile extends Pick<SourceInfo, 'inFolder' | 'isIncidental'> {
  readonly path: string;
  /** A symbolic link led out of the folder that was named. */
  readonly isOutside?: boolean;
  /** The folder of tests that it is in, or its own path if its name is that of a test. */
  readonly testPath?: string;
}

const SKIPPED_FOLDER = /^(node_modules|\.git)$/;

/** Patterns as a .gitignore has them, and the path of the current folder from where they count. */
interface Patterns {
  readonly rules: Ignore;
  readonly prefix: string;
}

interface Folder {
  readonly path: string;
  readonly real: string;
  readonly testPath?: string;
  /** What it holds, once it has been listed. */
  readonly names?: readonly string[];
  /** The nearest comes first, and wins. */
  readonly ignored: readonly Patterns[];
  readonly excluded: readonly Patterns[];
}

function rulesFrom(patterns: string | readonly string[]): Ignore {
  return ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
}

function prefixOf(base: string, folder: string): string {
  const path = relative(base, folder).split(sep).join('/');
  return path && `${path}/`;
}

function matches(patterns: readonly Patterns[], name: string): boolean {
  for (const { rules, prefix } of patterns) {
    const { ignored, unignored } = rules.test(prefix + name);
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** Git too passes over one that it cannot read. */
function gitignoreIn(folder: string, prefix = ''): Patterns[] {
  try {
    const path = join(folder, '.gitignore');
    if (!statSync(path).isFile()) return [];
    return [{ rules: rulesFrom(withoutOwnLines(decodeText(readFileSync(path)))), prefix }];
  } catch {
    return [];
  }
}

/** Those of the folders above one, up to the root of its repository. None, outside a repository. */
function gitignoresAbove(folder: string): Patterns[] {
  const found: Patterns[] = [];
  for (let above = folder; !existsSync(join(above, '.git'));) {
    if (above === dirname(above)) return [];
    above = dirname(above);
    found.push(...gitignoreIn(above, prefixOf(above, folder)));
  }
  return found;
}

/** Each real file once, so a cycle of symbolic links ends. But a link may give a file the ending by which it is read. */
function isNew(seen: Set<string>, real: string, name: string, isFolder: boolean): boolean {
  return seen.size < seen.add(isFolder ? real : real + extname(name)).size;
}

/** What `list` gives, or nothing and a fault. */
function orUnreadable<T>(name: string, faults: Diagnostic[], list: () => T[]): T[] {
  try {
    return list();
  } catch (error) {
    faults.push(unreadableAt(name, cannotRead(error)));
    return [];
  }
}

function walk(root: Folder, seen: Set<string>, unreadable: Diagnostic[]): WalkedFile[] {
  const files: WalkedFile[] = [];
  const [inside, rootLength] = [join(root.real, sep), root.path === '.' ? 0 : root.path.length + 1];
  const links: [parent: Folder, name: string][] = [];
  const take = (parent: Folder, name: string, real: string, stats: Dirent | Stats): void => {
    const isFolder = stats.isDirectory();
    const step = isFolder ? `${name}/` : name;
    if (isFolder ? SKIPPED_FOLDER.test(name) : !stats.isFile()) return;
    if (matches(parent.excluded, step) || matches(parent.ignored, step) || !isNew(seen, real, name, isFolder)) return;
    const path = parent.path === '.' ? name : parent.path + sep + name;
    const within = ({ rules, prefix }: Patterns): Patterns => ({ rules, prefix: prefix + step });
    const testPath = parent.testPath ?? (isTestFile(name, parent.names ?? []) ? path : undefined);
    if (isFolder)
      visit({ path, real, ignored: parent.ignored.map(within), excluded: parent.excluded.map(within) }, parent);
    else files.push({ path, inFolder: path.slice(rootLength), isOutside: !real.startsWith(inside), testPath });
  };
  const visit = (given: Folder, parent?: Folder): void => {
    const entries = orUnreadable(given.path, unreadable, () => readdirSync(given.path, { withFileTypes: true }));
    const names = entries.map(({ name }) => name);
    const own = names.includes('.gitignore') ? gitignoreIn(given.path) : [];
    const isTest = parent?.names && isTestFolder(resolve(given.path), names, parent.names);
    const testPath = parent?.testPath ?? (isTest ? given.path : undefined);
    const folder = { ...given, names, testPath, ignored: [...own, ...given.ignored] };
    for (const entry of entries.sort((a, b) => compareText(a.name, b.name))) {
      if (entry.isSymbolicLink()) links.push([folder, entry.name]);
      else take(folder, entry.name, folder.real + sep + entry.name, entry);
    }
  };
  visit(root);
  // Last, so that a file goes by its own name and not by a link's.
  for (const [parent, name] of links) {
    const path = join(parent.path, name);
    try {
      take(parent, name, realpathSync.native(path), statSync(path));
    } catch (error) {
      // A link that leads nowhere, as into a submodule that is not checked out, hides nothing.
      if (!['ENOENT', 'ENOTDIR', 'ELOOP'].includes((error as NodeJS.ErrnoException).code ?? ''))
        unreadable.push(unreadableAt(path, cannotRead(error)));
    }
  }
  return files;
}

/** `exclude` has patterns as a .gitignore does. They count from the working folder, and from each folder that is named. */
export function filesUnder(paths: readonly string[], exclude: readonly string[], faults: Diagnostic[]): WalkedFile[] {
  const seen = new Set<string>();
  const anchored = (glob: string): string =>
    isAbsolute(glob) && glob.startsWith(resolve()) ? `/${relative('', glob)}` : glob.replace(/^\.\//, '/');
  const rules = rulesFrom(exclude.map(anchored));
  const under = (path: string): WalkedFile[] => {
    const stats = path === STDIN ? undefined : statSync(path);
    const isFolder = stats?.isDirectory() === true;
    const fromHere = prefixOf('', path).replace(/^(\.\.\/)+/, '');
    const own = isFolder ? fromHere : fromHere.slice(0, -1);
    if (stats && own !== '' && rules.ignores(own)) return [];
    const real = isFolder || stats?.isFile() ? realpathSync.native(path) : path;
    if (!isNew(seen, real, path, isFolder)) return [];
    if (!isFolder) return [{ path }];
    const excluded = exclude.length > 0 ? unique([own, '']).map((prefix) => ({ rules, prefix })) : [];
    // Whoever names a folder that Git ignores, such as dist, means it.
    const above = gitignoresAbove(real);
    const isIgnored = readdirSync(path, { withFileTypes: true }).every(
      (entry) => entry.name.startsWith('.') || matches(above, entry.isDirectory() ? `${entry.name}/` : entry.name),
    );
    const folder = join(path, '.').replace(/(?<=.)[\\/]$/, '');
    return walk({ path: folder, real, excluded, ignored: isIgnored ? [] : above }, seen, faults);
  };
  const shown = (path: string): string => (path.includes('@') && path.includes(':') ? showUrl(path) : path);
  const files = paths.flatMap((path) => orUnreadable(shown(path), faults, () => under(path)));
  const named = new Set(paths.map((path) => join(path, '.')));
  const isWithin = (path: string, folder: string): boolean =>
    join(resolve(path), sep).startsWith(join(resolve(folder), sep));
  // Whoever names a folder of tests, or one within it, means all that it holds.
  const isMeant = ({ path, testPath }: WalkedFile): boolean =>
    testPath !== undefined &&
    [...named].some((folder) => (hasTestName(folder) || isWithin(folder, testPath)) && isWithin(path, folder));
  return files.map((file) => {
    if (named.has(file.path)) return { path: file.path };
    return isMeant(file) ? { ...file, testPath: undefined } : file;
  });
}
