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
