import { X509Certificate } from 'node:crypto';
import { compareText, isMessage, memoize, type Message, uniqueBy } from '../values';

export interface Certificate {
  /** One clean block that ends in a newline. */
  readonly pem: string;
  readonly fingerprint: string;
  /** The common name, or else the whole subject. */
  readonly name: string;
  readonly notBefore: Date;
  readonly notAfter: Date;
  readonly isCa: boolean;
  readonly hasNegativeSerial: boolean;
}

export interface ParsedPem {
  readonly certificates: readonly Certificate[];
  /** Each message continues a sentence whose subject is the bundle. */
  readonly faults: readonly Message[];
  /** Whether Go's PEM reader, which needs each marker on a line of its own, finds every certificate. */
  readonly readableByGo: boolean;
}

/** Where the body of the DER value at the start begins and ends, by its header. */
export function derBody(der: Buffer): [start: number, end: number] {
  const [, first = 0] = der;
  const size = first & 0x80 ? first & 0x7f : 0;
  const isShort = size === 0 || size > 3 || der.length < 2 + size;
  return isShort ? [2, 2 + first] : [2 + size, 2 + size + der.readUIntBE(2, size)];
}

export function parseDer(der: Buffer): Certificate | undefined {
  try {
    const x509 = new X509Certificate(der);
    const subject = x509.subject ?? '';
    return {
      pem: x509.toString(),
      fingerprint: x509.fingerprint256,
      name: /^CN=(.*)$/m.exec(subject)?.[1] ?? subject.replaceAll('\n', ', '),
      notBefore: new Date(x509.validFrom),
      notAfter: new Date(x509.validTo),
      isCa: x509.ca,
      hasNegativeSerial: x509.serialNumber.startsWith('-'),
    };
  } catch {
    return undefined;
  }
}

const EXPORT_AGAIN = 'Export the CA certificate again, as PEM or DER.';

function parseBlock(label: string, rest: string, block: number): Certificate | Message {
  const because = (id: string, message: string, fix = EXPORT_AGAIN): Message => ({ id, data: { block }, message, fix });
  if (label.includes('PRIVATE KEY')) {
    const message = `holds a private key (block ${block}), which would be published with the manifests.`;
    return because('private-key', message, 'Keep only the certificates, and replace the key if it has been shared.');
  }
  if (!/^(X509 |TRUSTED )?CERTIFICATE$/.test(label)) {
    const fix = label === 'PKCS7' ? 'Convert it with: openssl pkcs7 -print_certs -in FILE' : undefined;
    return because('not-a-certificate', `holds a ${label} (block ${block}), which is not a certificate.`, fix);
  }
  const end = rest.indexOf(`-----END ${label}-----`);
  const der = Buffer.from(rest.slice(0, Math.max(end, 0)), 'base64');
  const certificate = parseDer(der);
  if (!certificate) return because('damaged-certificate', `has a damaged or cut-off certificate (block ${block}).`);
  const more = der.subarray(derBody(der)[1]);
  if (more.length === 0 || !parseDer(more)) return certificate;
  const message = `has several certificates in one block (block ${block}).`;
  return because('joined-certificates', message, 'Give each certificate its own BEGIN and END lines.');
}

/** Reads every block of a PEM text, whatever stands between them. */
export const parsePem = memoize((text): ParsedPem => {
  const [, ...parts] = text.split(/-----BEGIN ([A-Z0-9 ]{1,40})-----/);
  const blocks = parts.flatMap((label, at) => (at % 2 ? [] : parseBlock(label, parts[at + 1] ?? '', at / 2 + 1)));
  const [certificates, faults] = [blocks.filter((block) => 'pem' in block), blocks.filter(isMessage)];
  const count = (marker: RegExp): number => text.match(marker)?.length ?? 0;
  if (parts.length === 0) {
    faults.push({ id: 'no-certificate', message: 'holds no PEM certificate.', fix: EXPORT_AGAIN });
  } else if (count(/-END CERTIFICATE|^[^\w\n]{0,99}END CERTIFICATE/gm) > count(/-----BEGIN CERTIFICATE-----/g)) {
    const message = 'has a certificate whose BEGIN line is damaged or missing, so clients will skip it.';
    faults.push({ id: 'damaged-begin-line', message, fix: 'Start each certificate with -----BEGIN CERTIFICATE-----.' });
  }
  const markers = count(/^-----(BEGIN|END) CERTIFICATE-----[ \t\r]*$/gm);
  return { certificates, faults, readableByGo: markers >= certificates.length * 2 };
}, 64);

/** Without duplicates, and in an order that does not depend on the input's, since a new hash rolls nodes. */
export function canonicalCertificates(certificates: readonly Certificate[]): Certificate[] {
  const distinct = uniqueBy(certificates, ({ fingerprint }) => fingerprint);
  return distinct.sort((a, b) => compareText(a.fingerprint, b.fingerprint));
}

export function toPem(certificates: readonly Certificate[]): string {
  return certificates.map(({ pem }) => pem).join('');
}

export function day(date: Date): string {
  return Number.isNaN(date.getTime()) ? 'an unreadable date' : date.toISOString().slice(0, 10);
}
