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

export const installed = (...path) => found(join(TOOLS, ...path), 'Run .ci/install-tools.');

/** A program from conda-forge. */
export const tool = (group, name) => installed(group, 'bin', name);

/** A folder of other projects' files, which are not part of this repository. */
export const outside = (variable, name) =>
  found(
    resolve(process.env[variable] ?? join(ROOT, '..', 'shared', name)),
    `Set ${variable}: see docs/development.md.`,
  );

export async function until(what, test, seconds = 90) {
  for (const end = Date.now() + seconds * 1000; !(await test());) {
    if (Date.now() > end) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(100);
  }
}
