import { createHash } from 'node:crypto';
import type { Certificate } from './pem';

function int32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function shortString(text: string): Buffer {
  return Buffer.concat([int32(text.length).subarray(2), Buffer.from(text)]);
}

/**
 * A JKS file of trusted certificates, with the customary password `changeit`, which Java does not need to read it.
 * Unlike keytool's output it holds no date and no salt, so the same certificates give the same bytes.
 */
export function javaTrustStore(certificates: readonly Certificate[]): Buffer {
  const [MAGIC, VERSION, TRUSTED_CERTIFICATE] = [0xfeedfeed, 2, 2];
  const entries = certificates.flatMap(({ pem }, index) => {
    const der = Buffer.from(pem.replace(/-----[A-Z ]+-----/g, ''), 'base64');
    return [
      int32(TRUSTED_CERTIFICATE),
      shortString(`ca-${index}`),
      Buffer.alloc(8),
      shortString('X.509'),
      int32(der.length),
      der,
    ];
  });
  const body = Buffer.concat([int32(MAGIC), int32(VERSION), int32(certificates.length), ...entries]);
  const password = Buffer.from('changeit', 'utf16le').swap16();
  return Buffer.concat([body, createHash('sha1').update(password).update('Mighty Aphrodite').update(body).digest()]);
}
