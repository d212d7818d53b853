/** A file or standard input line by line, at any size. */
import { closeSync, openSync } from 'node:fs';
import { TextDecoder } from 'node:util';
import { encodingOf, hasUnmarkedUtf16, InputError, UNMARKED_UTF16 } from '../core/values';
import { cannotRead, readWaiting, STDIN } from './disk';

/** gzip, zip, xz, zstd, and the journal's own files. */
// eslint-disable-next-line no-control-regex -- these are the formats' marks
const PACKED = /^(\x1f\x8b|PK\x03\x04|\xfd7zXZ|\x28\xb5\x2f\xfd|LPKSHHRH)/;

/** Of a longer line, its start and its end are kept, where the URL and the cause stand. */
const MAX_LINE = 4096;

function bounded(line: string): string {
  return line.length > MAX_LINE ? `${line.slice(0, MAX_LINE / 2)} ${line.slice(-MAX_LINE / 2 + 1)}` : line;
}

export function* linesOf(path: string): Generator<string> {
  const buffer = Buffer.allocUnsafe(1 << 16);
  let decoder: TextDecoder | undefined;
  let [descriptor, rest] = [0, ''];
  try {
    if (path !== STDIN) descriptor = openSync(path, 'r');
    for (let length; (length = readWaiting(descriptor, buffer)) > 0;) {
      if (!decoder && PACKED.test(buffer.toString('latin1', 0, 8)))
        throw new InputError(`${path} is packed or binary. Pipe it in as text, through zcat or journalctl.`);
      decoder ??= new TextDecoder(encodingOf(buffer.subarray(0, length)));
      const text = decoder.decode(buffer.subarray(0, length), { stream: true });
      if (hasUnmarkedUtf16(text)) throw new InputError(`${path} ${UNMARKED_UTF16.message} ${UNMARKED_UTF16.fix}`);
      // A carriage return at the very end may be half of a line end.
      const lines = (rest + text).split(/\r?\n|\r(?!$)/);
      rest = bounded(lines.pop() ?? '');
      for (const line of lines) yield bounded(line);
    }
    if (rest !== '') yield rest;
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    const { message, fix } = cannotRead(error);
    throw new InputError(`${path}: ${message} ${fix}`);
  } finally {
    if (descriptor !== 0) closeSync(descriptor);
  }
}
