/** Reading a file or standard input: whole and within the limits, or piece by piece at any size. */
import { closeSync, fstatSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { decodeText, type Encoding, encodingOf, hasUnmarkedUtf16, UNMARKED_UTF16 } from '../core/values/encoding';
import { fileErrorCause, InputError, type Message } from '../core/values/errors';
import type { Budget } from '../core/values/limits';

export const STDIN = '-';

export function cannotRead(error: unknown): Message {
  const message = `cannot be read: ${fileErrorCause(error)}.`;
  return { id: 'cannot-read', message, fix: 'Correct the path, or its permissions.' };
}

const buffer = Buffer.allocUnsafe(1 << 18);

/** A pipe that another process has made non-blocking answers EAGAIN until it has data. */
function readWaiting(descriptor: number, size: number): number {
  for (;;) {
    try {
      return readSync(descriptor, buffer, 0, size, null);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EOF') return 0;
      if (code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}

/** The next read overwrites each chunk. */
function* chunksOf(path: string, size = buffer.length): Generator<Buffer> {
  const descriptor = path === STDIN ? 0 : openSync(path, 'r');
  try {
    for (let length; (length = readWaiting(descriptor, size)) > 0;) yield buffer.subarray(0, length);
  } finally {
    if (descriptor !== 0) closeSync(descriptor);
  }
}

export function readBytes(path: string, budget: Budget): Buffer | Message {
  try {
    const stats = path === STDIN ? fstatSync(0) : statSync(path);
    if (stats.isFile()) return budget.takeBytes(stats.size) ?? readFileSync(path === STDIN ? 0 : path);
    // A pipe does not tell its size.
    const chunks: Buffer[] = [];
    for (const chunk of chunksOf(path)) {
      const tooLarge = budget.takeBytes(chunk.length);
      if (tooLarge) return tooLarge;
      chunks.push(Buffer.from(chunk));
    }
    return Buffer.concat(chunks);
  } catch (error) {
    return cannotRead(error);
  }
}

/** Longer than any word that is looked for. */
const OVERLAP = 256;

/** A file's text in pieces that overlap: enough to look for a word. A binary file has none. */
export function* piecesOfFile(path: string): Generator<string> {
  let encoding: Encoding | undefined;
  let text = '';
  for (const chunk of chunksOf(path === STDIN ? `./${path}` : path)) {
    if (text === '') encoding = encodingOf(chunk);
    text = text.slice(-OVERLAP) + decodeText(chunk, encoding);
    // UTF-16 without a mark has a zero beside each letter, and never three in a row.
    if (text.includes('\0\0\0')) return;
    yield text;
    if (chunk.length < buffer.length) return;
  }
}

/** gzip, zip, xz, zstd, and the journal's own files. */
// eslint-disable-next-line no-control-regex -- these are the formats' marks
const PACKED = /^(\x1f\x8b|PK\x03\x04|\xfd7zXZ|\x28\xb5\x2f\xfd|LPKSHHRH)/;

/** Of a longer line, its start and its end are kept, where the URL and the cause stand. */
const MAX_LINE = 4096;

function bounded(line: string): string {
  return line.length > MAX_LINE ? `${line.slice(0, MAX_LINE / 2)} ${line.slice(-MAX_LINE / 2 + 1)}` : line;
}

export function* linesOf(path: string): Generator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let rest = '';
  try {
    // V8 keeps a larger text outside its young generation, and a long log would then take more memory than a short one.
    for (const chunk of chunksOf(path, 1 << 16)) {
      if (!decoder && PACKED.test(chunk.toString('latin1', 0, 8)))
        throw new InputError(`${path} is compressed or binary. Pipe it in as text, through zcat or journalctl.`);
      const text = (decoder ??= new TextDecoder(encodingOf(chunk))).decode(chunk, { stream: true });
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
  }
}
