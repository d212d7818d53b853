/** Reading files, within the limits. */
import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { TextDecoder } from 'node:util';
import {
  type Budget,
  decodeText,
  type Encoding,
  encodingOf,
  fileErrorCause,
  hasUnmarkedUtf16,
  InputError,
  type Message,
  UNMARKED_UTF16,
} from '../core/values';

export const STDIN = '-';

export function cannotRead(error: unknown): Message {
  return {
    id: 'cannot-read',
    message: `cannot be read: ${fileErrorCause(error)}.`,
    fix: 'Correct the path, or its permissions.',
  };
}

/** A pipe does not tell its size, so it is read in pieces. */
function readStream(descriptor: number, budget: Budget): Buffer | Message {
  const chunks: Buffer[] = [];
  const buffer = Buffer.allocUnsafe(1 << 16);
  for (let length; (length = readWaiting(descriptor, buffer)) > 0;) {
    const refusal = budget.takeBytes(length);
    if (refusal) return refusal;
    chunks.push(Buffer.from(buffer.subarray(0, length)));
  }
  return Buffer.concat(chunks);
}

export function readBytes(path: string, budget: Budget): Buffer | Message {
  let descriptor = 0;
  try {
    if (path !== STDIN) descriptor = openSync(path, 'r');
    const stats = fstatSync(descriptor);
    return stats.isFile() ? (budget.takeBytes(stats.size) ?? readFileSync(descriptor)) : readStream(descriptor, budget);
  } catch (error) {
    return cannotRead(error);
  } finally {
    if (descriptor !== 0) closeSync(descriptor);
  }
}

/** A pipe that another process has made non-blocking answers EAGAIN until it has data. */
export function readWaiting(descriptor: number, buffer: Buffer): number {
  for (;;) {
    try {
      return readSync(descriptor, buffer);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EOF') return 0;
      if (code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}

const piece = Buffer.allocUnsafe(1 << 18);

/** Longer than any word that is looked for. */
const OVERLAP = 256;

/** A file's text in pieces that overlap: enough to look for a word in a file of any size. A binary file has none. */
export function* piecesOfFile(path: string): Generator<string> {
  const descriptor = openSync(path, 'r');
  let encoding: Encoding | undefined;
  try {
    for (let position = 0; ; position += piece.length - OVERLAP) {
      const length = readSync(descriptor, piece, 0, piece.length, position);
      if (position === 0) encoding = encodingOf(piece.subarray(0, length));
      const text = decodeText(piece.subarray(0, length), encoding);
      // UTF-16 without a mark has a zero beside each letter, and never three in a row.
      if (text.includes('\0\0\0')) return;
      yield text;
      if (length < piece.length) return;
    }
  } finally {
    closeSync(descriptor);
  }
}

/** A file or standard input line by line, at any size. */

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
