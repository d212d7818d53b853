/** Finds the files under some paths, as a linter does. */
import { type Dirent, existsSync, readdirSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { dirname, extname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import type { Diagnostic } from '../core/documents';
import { showUrl } from '../core/network';
import { compareText, decodeText, unique } from '../core/values';
import { cannotRead, STDIN } from './disk';
import { withoutOwnLines } from './output-folder';
import { unreadableAt } from './source';

export interface WalkedFile {
  readonly path: string;
  /** If it was not named: its path within the folder that was. */
  readonly inFolder?: string;
  /** A symbolic link led out of the folder that was named. */
  readonly isOutside?: boolean;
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
    return statSync(path).isFile()
      ? [{ rules: rulesFrom(withoutOwnLines(decodeText(readFileSync(path)))), prefix }]
      : [];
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

/** Each real file once, so a cycle of symbolic links ends. */
function walk(root: Folder, seen: Set<string>, unreadable: Diagnostic[]): WalkedFile[] {
  const files: WalkedFile[] = [];
  const inside = join(root.real, sep);
  const links: (() => void)[] = [];
  const take = (parent: Folder, name: string, real: string, stats: Dirent | Stats): void => {
    const isFolder = stats.isDirectory();
    const step = isFolder ? `${name}/` : name;
    if (isFolder ? SKIPPED_FOLDER.test(name) : !stats.isFile()) return;
    if (matches(parent.excluded, step) || matches(parent.ignored, step)) return;
    // A link may give a file the ending by which it is read.
    if (seen.size === seen.add(isFolder ? real : real + extname(name)).size) return;
    const path = parent.path === '.' ? name : parent.path + sep + name;
    if (!isFolder)
      return void files.push({
        path,
        inFolder: root.path === '.' ? path : path.slice(root.path.length + 1),
        isOutside: !real.startsWith(inside),
      });
    const within = (all: readonly Patterns[]): Patterns[] =>
      all.map(({ rules, prefix }) => ({ rules, prefix: prefix + step }));
    visit({ path, real, ignored: within(parent.ignored), excluded: within(parent.excluded) });
  };
  const follow = (parent: Folder, name: string): void => {
    const path = join(parent.path, name);
    try {
      take(parent, name, realpathSync.native(path), statSync(path));
    } catch (error) {
      // A link that leads nowhere, as into a submodule that is not checked out, hides nothing.
      if (!['ENOENT', 'ENOTDIR', 'ELOOP'].includes((error as NodeJS.ErrnoException).code ?? ''))
        unreadable.push(unreadableAt({ file: path }, cannotRead(error)));
    }
  };
  const visit = (given: Folder): void => {
    let entries: Dirent[];
    try {
      entries = readdirSync(given.path, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name));
    } catch (error) {
      return void unreadable.push(unreadableAt({ file: given.path }, cannotRead(error)));
    }
    const own = entries.some(({ name }) => name === '.gitignore') ? gitignoreIn(given.path) : [];
    const folder = { ...given, ignored: [...own, ...given.ignored] };
    for (const entry of entries) {
      if (entry.isSymbolicLink()) links.push(() => follow(folder, entry.name));
      else take(folder, entry.name, folder.real + sep + entry.name, entry);
    }
  };
  visit(root);
  // Last, so that a file goes by its own name and not by a link's.
  for (const link of links) link();
  return files;
}

/** `exclude` has patterns as a .gitignore does. They count from the working folder, and from each folder that is named. */
export function filesUnder(
  paths: readonly string[],
  exclude: readonly string[],
  unreadable: Diagnostic[],
): WalkedFile[] {
  const seen = new Set<string>();
  const rules = rulesFrom(
    exclude.map((pattern) =>
      isAbsolute(pattern) && pattern.startsWith(resolve())
        ? `/${relative('', pattern)}`
        : pattern.replace(/^\.\//, '/'),
    ),
  );
  const fromHere = (path: string): string => prefixOf('', path).replace(/^(\.\.\/)+/, '');
  const under = (path: string): WalkedFile[] => {
    const stats = path === STDIN ? undefined : statSync(path);
    const isFolder = stats?.isDirectory() === true;
    const own = isFolder ? fromHere(path) : fromHere(path).slice(0, -1);
    if (stats && own !== '' && rules.ignores(own)) return [];
    const real = isFolder || stats?.isFile() ? realpathSync.native(path) : path;
    if (seen.size === seen.add(isFolder ? real : real + extname(path)).size) return [];
    if (!isFolder) return [{ path }];
    const excluded = exclude.length > 0 ? unique([own, '']).map((prefix) => ({ rules, prefix })) : [];
    // Whoever names a folder that Git ignores, such as dist, means it.
    const above = gitignoresAbove(real);
    const isIgnored = readdirSync(path, { withFileTypes: true }).every(
      (entry) => entry.name.startsWith('.') || matches(above, entry.isDirectory() ? `${entry.name}/` : entry.name),
    );
    const folder = join(path, '.').replace(/(?<=.)[\\/]$/, '');
    return walk({ path: folder, real, excluded, ignored: isIgnored ? [] : above }, seen, unreadable);
  };
  const named = new Set(paths.map((path) => join(path, '.')));
  return paths
    .flatMap((path) => {
      try {
        return under(path);
      } catch (error) {
        unreadable.push(
          unreadableAt({ file: path.includes('@') && path.includes(':') ? showUrl(path) : path }, cannotRead(error)),
        );
        return [];
      }
    })
    .map((file) => (named.has(file.path) ? { path: file.path } : file));
}
