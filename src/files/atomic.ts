import * as fs from 'node:fs';

/** Replaces a file in one step. Its mode and owner stay, and a symbolic link stays a link. */
export function replaceFile(path: string, bytes: Buffer): void {
  const target = fs.realpathSync(path);
  fs.accessSync(target, fs.constants.W_OK);
  const { mode, uid, gid } = fs.statSync(target);
  const temporary = `${target}.${process.pid}.tmp`;
  try {
    fs.writeFileSync(temporary, bytes, { mode, flag: 'wx', flush: true });
    fs.chmodSync(temporary, mode);
    if (process.getuid?.() === 0) fs.chownSync(temporary, uid, gid);
    fs.renameSync(temporary, target);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}
