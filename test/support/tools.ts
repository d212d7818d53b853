import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ROOT } from './files';

const TOOLS = process.env.TOOLS_DIR ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'cdk8s-noproxy');

function found(path, advice) {
  if (!existsSync(path)) throw new Error(`${path} is not there. ${advice}`);
  return path;
}

/** A program from conda-forge. */
export const tool = (group, name) => found(join(TOOLS, group, 'bin', name), 'Run .ci/install-tools.');

/** A folder of other projects' files, which are not part of this repository. */
export const outside = (variable, name) =>
  found(
    resolve(process.env[variable] ?? join(ROOT, '..', 'shared', name)),
    `Set ${variable}: see docs/development.md.`,
  );

export async function until(what, test, seconds = 90) {
  for (let tries = seconds * 10; !(await test()); tries--) {
    if (tries === 0) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(100);
  }
}
