import { sep } from 'node:path';

/**
 * What is wrong, and what to do about it. Code goes by `id` and `data`, and the two sentences are only shown, so they can
 * be reworded freely.
 */
export interface Message {
  /** Which of its rule's messages it is, in kebab case. */
  readonly id: string;
  /**
   * What it is about: the entry, name or range that tells it from another with the same id. That is never a login, a
   * wording, or a detail that changes while the fault stays, such as the days that are left.
   */
  readonly data?: Readonly<Record<string, string | number | undefined>>;
  readonly message: string;
  readonly fix: string;
}

export function isMessage(value: unknown): value is Message {
  return typeof value === 'object' && value !== null && 'fix' in value && 'message' in value;
}

/** `src` or `lib`, however the code was built. A user's bundler may leave no `__dirname`. */
const OWN_FOLDER = typeof __dirname === 'string' ? __dirname.replace(/([\\/]core[\\/]values)?$/, sep) : 'node_modules';

/** Input that cannot be used, as opposed to a bug. Its stack holds the message and the one line that gave the input. */
export class InputError extends Error {
  override get name(): string {
    return 'InputError';
  }

  constructor(message: string) {
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 50;
    super(message);
    Error.stackTraceLimit = stackTraceLimit;
    const frames = this.stack?.slice(this.stack.indexOf(message) + message.length).split('\n') ?? [];
    const caller = frames.find(
      (frame) => /:\d+:\d+\)?$/.test(frame) && !frame.includes(OWN_FOLDER) && !/node_modules|[ (]node:/.test(frame),
    );
    this.stack = caller ? `${message}\n  Called from ${caller.replace(/^\s*at /, '')}` : message;
  }
}

const FILE_ERRORS: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file or folder',
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  EISDIR: 'it is a folder',
  ENOTDIR: 'a part of its path is a file',
  EEXIST: 'a file is in the way',
  ELOOP: 'its symbolic links form a cycle',
  ENOSPC: 'the disk is full',
  EROFS: 'the file system is read-only',
};

/** Why a file could not be read or written, as the end of a sentence. */
export function fileErrorCause(error: unknown): string {
  const { code = '', message } = error as NodeJS.ErrnoException;
  return FILE_ERRORS[code] ?? message;
}
