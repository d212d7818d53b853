/** The forms in which operating systems, OpenSSL and Java take a CA. */
import { createHash, X509Certificate } from 'node:crypto';
import { type Certificate, derBody } from './pem';

/** How each operating system takes a CA. */
export const TRUST_STORES = {
  ubuntu: { folder: '/usr/local/share/ca-certificates', extension: '.crt', refresh: 'update-ca-certificates' },
  rhel: { folder: '/etc/pki/ca-trust/source/anchors', extension: '.crt', refresh: 'update-ca-trust extract' },
  photon: { folder: '/etc/ssl/certs', extension: '.pem', refresh: 'rehash_ca_certificates.sh' },
  flatcar: { folder: '/etc/ssl/certs', extension: '.pem', refresh: 'update-ca-certificates' },
  suse: { folder: '/etc/pki/trust/anchors', extension: '.pem', refresh: 'update-ca-certificates' },
};

export type NodeOs = keyof typeof TRUST_STORES;

export const NODE_OSES = Object.keys(TRUST_STORES) as NodeOs[];

/** The first system whose store a file lies in. */
export function osOfStore(path: string): NodeOs | undefined {
  return NODE_OSES.find((os) => path.startsWith(`${TRUST_STORES[os].folder}/`));
}

/** The first that matches counts. A short name must stand alone, as `alma` does not in Almaty. */
const IMAGE_NAMES: readonly (readonly [NodeOs, RegExp])[] = [
  ['ubuntu', /ubuntu|debian|(?<![a-z])(focal|jammy|noble|bookworm|trixie)(?![a-z])/i],
  ['photon', /photon/i],
  ['flatcar', /flatcar/i],
  ['suse', /suse|microos|(?<![a-z])(sles?|leap|sle?-?micro)(?![a-z])/i],
  ['rhel', /rhel|rocky|centos|oracle|fedora|red.?hat|amazon-?(linux|2)|amzn|al2023|(alma|azure).?linux|mariner/i],
  ['rhel', /(?<![a-z])((alma|fcos|rhcos)(?![a-z])|[eo]l-?(7|8|9|10)(?![a-z\d]))/i],
];

/** The system that an image's name suggests. */
export function osOfImage(image: string): NodeOs | undefined {
  return IMAGE_NAMES.find(([, pattern]) => pattern.test(image))?.[0];
}

/** Matches a command that refreshes any of the stores. */
export const REFRESH = /update-ca-(certificates|trust)|rehash|trust extract/;

type Der = Readonly<{ tag: number; body: Buffer }>;

function children(bytes: Buffer | undefined): Der[] {
  if (!bytes?.length) return [];
  const [start, end] = derBody(bytes);
  return [{ tag: bytes.readUInt8(), body: bytes.subarray(start, end) }, ...children(bytes.subarray(end))];
}

function encode({ tag, body }: Der): Buffer {
  const { length } = body;
  const header = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...header]), body]);
}

const UTF8 = 0x0c;
const BMP = 0x1e;
const ONE_BYTE_STRINGS = [0x13, 0x14, 0x16, 0x1a];

/** Strings become UTF-8, with ASCII in lower case and white space folded. */
function canonical(value: Der): Der {
  const { tag, body } = value;
  if (tag !== UTF8 && tag !== BMP && !ONE_BYTE_STRINGS.includes(tag)) return value;
  const text =
    tag === BMP ? Buffer.from(body).swap16().toString('utf16le') : body.toString(tag === UTF8 ? 'utf8' : 'latin1');
  const folded = text
    .replace(/[\t-\r ]+/g, ' ')
    .replace(/^ | $/g, '')
    .replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  return { tag: UTF8, body: Buffer.from(folded) };
}

/** An optional version, then serial number, algorithm, issuer, validity, subject, key and optional extensions. */
function fieldsOf(certificate: string | Buffer): Der[] {
  const [whole] = children(new X509Certificate(certificate).raw);
  return children(children(whole?.body)[0]?.body);
}

/** The name under which OpenSSL looks for a certificate in a folder, as `openssl x509 -hash` gives it. */
export function subjectHash(pem: string): string {
  const sets = children(Buffer.from(rawFieldsOf(pem).subject, 'hex')).map((set) => {
    const attributes = children(set.body).map(({ tag, body }) =>
      encode({ tag, body: Buffer.concat(children(body).map(canonical).map(encode)) }),
    );
    return encode({ tag: set.tag, body: Buffer.concat(attributes.sort((a, b) => a.compare(b))) });
  });
  return createHash('sha1').update(Buffer.concat(sets)).digest().readUInt32LE().toString(16).padStart(8, '0');
}

const EXTENSIONS = {
  subjectKeyIdentifier: '551d0e',
  keyUsage: '551d0f',
  basicConstraints: '551d13',
  authorityKeyIdentifier: '551d23',
};

interface Extension {
  /** Its identifier's bytes, in hex. */
  readonly id: string;
  readonly isCritical: boolean;
  readonly value: string;
}

/** The fields that Node's X509Certificate does not give, each as its bytes in hex. */
export function rawFieldsOf(
  certificate: string | Buffer,
): Record<'algorithm' | 'issuer' | 'subject', string> & { extensions: Extension[] } {
  const fields = fieldsOf(certificate);
  const hex = (value?: Der): string => value?.body.toString('hex') ?? '';
  const [, algorithm, issuer, , subject] = fields.slice(fields[0]?.tag === 0xa0 ? 1 : 0);
  const [list] = children(fields.find(({ tag }) => tag === 0xa3)?.body);
  const extensions = children(list?.body).map(({ body }) => {
    const parts = children(body).map(hex);
    return { id: parts[0] ?? '', isCritical: parts.length === 3 && parts[1] !== '00', value: parts.at(-1) ?? '' };
  });
  return { algorithm: hex(algorithm), issuer: hex(issuer), subject: hex(subject), extensions };
}

export function extensionOf(certificate: string | Buffer, name: keyof typeof EXTENSIONS): Extension | undefined {
  return rawFieldsOf(certificate).extensions.find(({ id }) => id === EXTENSIONS[name]);
}

/** What a CA lacks to pass X509_V_FLAG_X509_STRICT: check_extensions in OpenSSL's crypto/x509/x509_vfy.c. */
export function lackedForStrict({ pem, isCa }: Certificate): string[] {
  if (!isCa) return [];
  const absent = (['keyUsage', 'subjectKeyIdentifier'] as const).filter((name) => !extensionOf(pem, name));
  return [...absent, ...(extensionOf(pem, 'basicConstraints')?.isCritical ? [] : ['critical basicConstraints'])];
}

function int32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/**
 * A JKS file of trusted certificates, with the customary password `changeit`, which Java does not need to read it.
 * Unlike keytool's output it holds no date and no salt, so the same certificates give the same bytes.
 */
export function javaTrustStore(certificates: readonly Certificate[]): Buffer {
  const [MAGIC, VERSION, TRUSTED_CERTIFICATE] = [0xfeedfeed, 2, 2];
  const shortString = (text: string): Buffer[] => [int32(text.length).subarray(2), Buffer.from(text)];
  const entries = certificates.flatMap(({ pem }, index) => {
    const der = Buffer.from(pem.replace(/-----[A-Z ]+-----/g, ''), 'base64');
    const [alias, date] = [shortString(`ca-${index}`), Buffer.alloc(8)];
    return [int32(TRUSTED_CERTIFICATE), ...alias, date, ...shortString('X.509'), int32(der.length), der];
  });
  const body = Buffer.concat([int32(MAGIC), int32(VERSION), int32(certificates.length), ...entries]);
  const password = Buffer.from('changeit', 'utf16le').swap16();
  return Buffer.concat([body, createHash('sha1').update(password).update('Mighty Aphrodite').update(body).digest()]);
}
