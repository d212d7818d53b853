/** Replaces files so that a failure or an interruption leaves each of them whole, and all of them old or all new. */
import * as fs from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { fileErrorCause, InputError, shortHash } from '../core/values';

/** Without .yaml, so that nothing applies one if the process is killed. The number is the process's id. */
const TEMPORARY = /^\.cdk8s-noproxy-(\d+)-\d+\.tmp$/;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

function isRunning(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Removes what a killed run has left in a folder. */
export function clearLeftovers(folder: string): void {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const pid = TEMPORARY.exec(entry.name)?.[1];
    if (pid && entry.isFile() && !isRunning(Number(pid))) fs.rmSync(join(folder, entry.name), { force: true });
  }
}

export interface Replacement {
  readonly path: string;
  readonly content: Buffer | string;
  /** A new file gets mode 0600, and so does one that every user could read. */
  readonly isSecret?: boolean;
  /** What the file must still hold at the moment that it is replaced. */
  readonly expected?: Buffer;
}

/** Node gives a signal to its listeners only between tasks, so `work` runs to its end before the signal is raised again. */
export async function holdingSignals<T>(work: () => T): Promise<T> {
  let held: NodeJS.Signals | undefined;
  const hold = (signal: NodeJS.Signals): void => void (held = signal);
  for (const signal of SIGNALS) process.on(signal, hold);
  try {
    return work();
  } finally {
    // The first may come before the event loop has polled for signals.
    await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
    for (const signal of SIGNALS) process.off(signal, hold);
    if (held) process.kill(process.pid, held);
  }
}

export function isOpenToAll({ mode }: fs.Stats): boolean {
  return process.platform !== 'win32' && (mode & 0o004) !== 0;
}

/** Writes the new content beside a file, and returns the step that puts it in its place. */
function stage({ path, content, isSecret }: Replacement, flush: boolean, temporaries: string[]): () => void {
  const old = fs.statSync(path, { throwIfNoEntry: false });
  const target = old ? fs.realpathSync.native(path) : path;
  const temporary = join(dirname(target), `.cdk8s-noproxy-${process.pid}-${temporaries.length}.tmp`);
  temporaries.push(temporary);
  if (old) fs.accessSync(target, fs.constants.W_OK);
  const mode = isSecret && (!old || isOpenToAll(old)) ? 0o600 : old?.mode;
  fs.writeFileSync(temporary, content, { mode, flag: 'wx', flush });
  try {
    if (old) fs.chownSync(temporary, old.uid, old.gid);
  } catch {
    // Only root can give a file away, so another user's is written in place.
    if (mode !== undefined && mode !== old?.mode) fs.chmodSync(target, mode);
    return () => fs.writeFileSync(target, content);
  }
  if (mode !== undefined) fs.chmodSync(temporary, mode);
  return () => fs.renameSync(temporary, target);
}

/** Each keeps its mode and its owner, and a symbolic link stays a link. `flush` waits for the disk, for what cannot be made again. */
export function replaceFiles(files: readonly Replacement[], flush: boolean): void {
  const temporaries: string[] = [];
  try {
    const moves = files.map((file) => stage(file, flush, temporaries));
    if (files.some(({ path, expected }) => expected && !fs.readFileSync(path).equals(expected)))
      throw new Error('it changed while --fix was running. Run --fix again');
    moves.forEach((move) => move());
  } finally {
    for (const path of temporaries) if (fs.existsSync(path)) fs.rmSync(path);
  }
}

/** Each folder on the way that is not there yet, the outermost first. */
function missingFolders(path: string): string[] {
  const parent = dirname(path);
  return fs.existsSync(parent) || parent === path ? [] : [...missingFolders(parent), parent];
}

/** Overwrites nothing. It makes all of the files, in their order, or none of them and no new folder. */
export function createFiles(files: readonly Replacement[]): void {
  const undo: (() => void)[] = [];
  try {
    for (const { path, content, isSecret } of files) {
      for (const missing of missingFolders(path)) {
        fs.mkdirSync(missing);
        undo.unshift(() => fs.rmdirSync(missing));
      }
      const file = fs.openSync(path, 'wx', isSecret ? 0o600 : undefined);
      undo.unshift(() => fs.rmSync(path));
      try {
        fs.writeFileSync(file, content);
      } finally {
        fs.closeSync(file);
      }
    }
  } catch (error) {
    for (const step of undo) step();
    throw error;
  }
}

/** Says in plain words why `work` could not write. */
export function writingTo<T>(folder: string, fix: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`Cannot write to ${folder}: ${fileErrorCause(error)}. ${fix}`);
  }
}

/** Says that a process is writing to the folder. After its id comes a hash of its machine's name. */
const LOCK = /^\.cdk8s-noproxy-(\d+)-([0-9a-f]{8})\.lock$/;

const LOCK_PATIENCE_MS = 5000;

/**
 * Runs `work` while no other run writes to a folder. Each run makes its own lock before it looks for others, so two
 * cannot both go ahead. A lock does not expire by its age, as a run that is merely held up would go on writing.
 */
export function withFolderLock<T>(folder: string, work: () => T): T {
  const machine = shortHash(hostname());
  const own = `.cdk8s-noproxy-${process.pid}-${machine}.lock`;
  const isHeld = (name: string): boolean => {
    const [, pid, where] = LOCK.exec(name) ?? [];
    if (!pid || name === own) return false;
    if (where !== machine || isRunning(Number(pid))) return true;
    fs.rmSync(join(folder, name), { force: true });
    return false;
  };
  for (const deadline = Date.now() + LOCK_PATIENCE_MS; ;) {
    fs.writeFileSync(join(folder, own), '');
    try {
      const other = fs.readdirSync(folder).find(isHeld);
      if (!other) return work();
      if (Date.now() > deadline)
        throw new InputError(
          `Another run is writing to ${folder}, so nothing was changed. Wait for it, or delete ${join(folder, other)} if it has ended.`,
        );
    } finally {
      fs.rmSync(join(folder, own), { force: true });
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20 + Math.random() * 80);
  }
}
