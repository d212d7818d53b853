/** CA files as people put them together: PEM and DER, joined with `cat` or pasted. */
import { decodeText, hasUnmarkedUtf16, UNMARKED_UTF16 } from '../values';
import { type Certificate, derLength, parseDer, type ParsedPem, parsePem } from './pem';

const DASH = '[-\u2010-\u2015]';
const MARKER = new RegExp(`${DASH}{1,5} ?(BEGIN|END) CERTIFICATE ?${DASH}{1,5}`, 'g');

/** Takes markers that have lost a dash too, or whose dashes an editor has made typographic. */
export function parsePastedPem(text: string): ParsedPem {
  return parsePem(text.replace(MARKER, '-----$1 CERTIFICATE-----'));
}

/** A sequence with a two-byte length, and in it a sequence, a number or an identifier: a certificate, a key or a store. */
function startsDer(bytes: Buffer, offset: number): boolean {
  return bytes[offset] === 0x30 && bytes[offset + 1] === 0x82 && [0x30, 0x02, 0x06].includes(bytes[offset + 4] ?? 0);
}

const BINARY = {
  id: 'not-der',
  message: 'is binary, but no DER certificate.',
  fix: 'Export a .p7b, .pfx or key store as PEM, without its key.',
};

const MIXED = {
  id: 'mixed-encodings',
  message: 'starts as UTF-16, but goes on in another encoding.',
  fix: 'Save each part as UTF-8 before you join them, or name each file.',
};

/** Every certificate of a file, or a fault. None is passed over. */
export function parseCaFile(bytes: Buffer): Pick<ParsedPem, 'certificates' | 'faults'> {
  const certificates: Certificate[] = [];
  let [text, start] = ['', 0];
  for (let offset = 0; offset < bytes.length; offset++) {
    const expected = bytes[offset] === 0x30 && offset === start;
    if (!expected && !startsDer(bytes, offset)) continue;
    const end = offset + derLength(bytes.subarray(offset));
    const certificate = parseDer(bytes.subarray(offset, end));
    if (!certificate && startsDer(bytes, offset)) {
      const message = 'has a binary part that is no whole DER certificate.';
      return { certificates: [], faults: [offset === 0 ? BINARY : { ...BINARY, id: 'damaged-der', message }] };
    }
    if (!certificate) continue;
    certificates.push(certificate);
    text += `${decodeText(bytes.subarray(start, offset))}\n`;
    start = end;
    offset = end - 1;
  }
  text += decodeText(bytes.subarray(start));
  if (hasUnmarkedUtf16(text)) return { certificates: [], faults: [UNMARKED_UTF16] };
  // After a mark of UTF-16, a certificate in any other encoding reads as one long run of foreign characters.
  if (/[\u0100-\uffff]{200}/.test(text)) return { certificates: [], faults: [MIXED] };
  if (!/BEGIN |END /.test(text)) {
    // Certificates in a Java key store lie after its own header, and maybe beside keys.
    const isStore = /[^\P{Cc}\s]/u.test(text.trimEnd().slice(0, -1));
    if (certificates.length > 0 && !isStore) return { certificates, faults: [] };
    if (isStore || bytes[0] === 0x30) return { certificates: [], faults: [BINARY] };
  }
  const pem = parsePastedPem(text);
  return { certificates: [...certificates, ...pem.certificates], faults: pem.faults };
}
