/** CA files as people put them together: PEM and DER, in any encoding, joined with `cat` or pasted. */
import { type Certificate, derLength, parseDer, type ParsedPem, parsePem } from './pem';

const DASH = '[-\u2010-\u2015]';
const MARKER = new RegExp(`${DASH}{1,5} ?(BEGIN|END) CERTIFICATE ?${DASH}{1,5}`, 'g');

/** Takes markers that have lost a dash too, or whose dashes an editor has made typographic. */
export function parsePastedPem(text: string): ParsedPem {
  return parsePem(text.replace(MARKER, '-----$1 CERTIFICATE-----'));
}

/** PEM is ASCII, so without the NULs and byte order marks of UTF-16 its pieces read alike, however each was saved. */
function asText(bytes: Buffer): string {
  return Buffer.from(bytes.toString('latin1').replace(/\0|\xff\xfe|\xfe\xff/g, ''), 'latin1').toString();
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
    text += `${asText(bytes.subarray(start, offset))}\n`;
    start = end;
    offset = end - 1;
  }
  text += asText(bytes.subarray(start));
  if (!/BEGIN |END /.test(text)) {
    // Certificates in a Java key store lie after its own header, and maybe beside keys.
    const isStore = /[^\P{Cc}\s]/u.test(text.trimEnd().slice(0, -1));
    if (certificates.length > 0 && !isStore) return { certificates, faults: [] };
    if (isStore || bytes[0] === 0x30) return { certificates: [], faults: [BINARY] };
  }
  const pem = parsePastedPem(text);
  return { certificates: [...certificates, ...pem.certificates], faults: pem.faults };
}
