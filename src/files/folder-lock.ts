/** Keeps two runs from writing into one folder at once. */
import * as fs from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { shortHash, InputError } from '../core/values';
import { isRunning } from './atomic';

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
