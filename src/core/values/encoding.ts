/** Bytes and text. A file is UTF-8 unless its byte order mark says otherwise, as it is for kubectl. */
// @ts-expect-error -- only an ES module, which the build puts into the bundles
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { Message } from './errors';

/** As a byte order mark names it. */
export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

export function encodingOf(bytes: Buffer): Encoding | undefined {
  return getBOMEncoding(bytes) ?? undefined;
}

/** What does not decode becomes U+FFFD. `encoding` is for a later piece of a file, which has no mark of its own. */
export function decodeText(bytes: Buffer, encoding?: Encoding): string {
  return legacyHookDecode(bytes, encoding);
}

export function encodeText(text: string, encoding: Encoding | undefined): Buffer {
  const bytes = Buffer.from(encoding ? `\ufeff${text}` : text, encoding?.startsWith('utf-16') ? 'utf16le' : 'utf8');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

/** Read as UTF-8, it has a zero beside each letter. Nothing would be found in it, so it is refused. */
export function hasUnmarkedUtf16(text: string): boolean {
  return text.includes('\0') && /(?:[ -~]\0){8}/.test(text);
}

export const UNMARKED_UTF16: Message = {
  id: 'utf-16-without-bom',
  message: 'is UTF-16 without a byte order mark at its start, in whole or in part.',
  fix: 'Save it as UTF-8.',
};
