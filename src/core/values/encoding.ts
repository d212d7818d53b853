/** Text files as editors and PowerShell save them. */
import { isUtf8 } from 'node:buffer';

export interface Encoding {
  readonly name: 'utf8' | 'utf16le' | 'utf16be' | 'latin1';
  readonly bom: boolean;
}

function detect(bytes: Buffer): Encoding {
  const [a, b, c] = bytes;
  if (a === 0xff && b === 0xfe) return { name: 'utf16le', bom: true };
  if (a === 0xfe && b === 0xff) return { name: 'utf16be', bom: true };
  if (a === 0xef && b === 0xbb && c === 0xbf) return { name: 'utf8', bom: true };
  if (a && b === 0) return { name: 'utf16le', bom: false };
  if (a === 0 && b) return { name: 'utf16be', bom: false };
  // Latin-1 gives every byte back unchanged, whichever Windows code page it came from.
  return { name: isUtf8(bytes) ? 'utf8' : 'latin1', bom: false };
}

export function decodeText(bytes: Buffer): { text: string; encoding: Encoding } {
  const encoding = detect(bytes);
  const text =
    encoding.name === 'utf16be'
      ? Buffer.from(bytes.subarray(0, bytes.length & ~1))
          .swap16()
          .toString('utf16le')
      : bytes.toString(encoding.name);
  return { text: encoding.bom ? text.slice(1) : text, encoding };
}

export function encodeText(text: string, { name, bom }: Encoding): Buffer {
  const whole = bom ? `\ufeff${text}` : text;
  return name === 'utf16be' ? Buffer.from(whole, 'utf16le').swap16() : Buffer.from(whole, name);
}
