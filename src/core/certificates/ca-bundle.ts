/** CA files and texts as people put them together: PEM and DER, joined with `cat` or pasted. */
import { readFileSync, statSync } from 'node:fs';
import { isObjectName } from '../documents';
import { hideLogins } from '../network';
import { decodeText, hasUnmarkedUtf16, UNMARKED_UTF16 } from '../values/encoding';
import { fileErrorCause, InputError, type Message } from '../values/errors';
import { isLazy, isMap } from '../values/json';
import { canonicalCertificates, type Certificate, derBody, parseDer, type ParsedPem, parsePem, toPem } from './pem';

/** One file or text of a bundle. */
type Part = Pick<ParsedPem, 'certificates' | 'faults'>;

/** The API server stores no larger ConfigMap or Secret. */
const MAX_BYTES = 1024 * 1024;

function invalid(id: string, message: string, fix: string): Part {
  return { certificates: [], faults: [{ id, message, fix }] };
}

const EXPORT_AS_PEM = 'Export a .p7b, .pfx or key store as PEM, without its key.';
const BINARY = invalid('not-der', 'is binary, but it is not a DER certificate.', EXPORT_AS_PEM);
const DAMAGED_DER = invalid('damaged-der', 'has a binary part that is not a complete DER certificate.', EXPORT_AS_PEM);
const JOIN_AS_UTF8 = 'Save each part as UTF-8 before you join them, or pass each file separately.';
const MIXED = invalid('mixed-encodings', 'starts as UTF-16, but continues in another encoding.', JOIN_AS_UTF8);
const LAZY = invalid('lazy', 'is a Lazy value, but the certificates are needed at once.', 'Give the value itself.');
const ONLY_OWN = "Give only the proxy's own CA.";
const TOO_LARGE = invalid('too-large', 'is larger than 1 MiB, the limit of a ConfigMap.', ONLY_OWN);

/** Takes markers that have lost a dash too, or whose dashes an editor has made typographic. */
function parsePastedPem(text: string): ParsedPem {
  const marker = /[-\u2010-\u2015]{1,5} ?(BEGIN|END) CERTIFICATE ?[-\u2010-\u2015]{1,5}/g;
  return parsePem(text.replace(marker, '-----$1 CERTIFICATE-----'));
}

/** Every certificate of a file, or a fault. None is passed over. */
function parseCaFile(bytes: Buffer): Part {
  const certificates: Certificate[] = [];
  let [text, start] = ['', 0];
  for (let offset = 0; offset < bytes.length; offset++) {
    if (bytes[offset] !== 0x30) continue;
    // A sequence with a two-byte length, and in it a sequence, a number or an identifier: a certificate, a key or a store.
    const isDer = bytes[offset + 1] === 0x82 && [0x30, 0x02, 0x06].includes(bytes[offset + 4] ?? 0);
    if (!isDer && offset !== start) continue;
    const end = offset + derBody(bytes.subarray(offset))[1];
    const certificate = parseDer(bytes.subarray(offset, end));
    if (!certificate && isDer) return offset === 0 ? BINARY : DAMAGED_DER;
    if (!certificate) continue;
    certificates.push(certificate);
    text += `${decodeText(bytes.subarray(start, offset))}\n`;
    [start, offset] = [end, end - 1];
  }
  text += decodeText(bytes.subarray(start));
  if (hasUnmarkedUtf16(text)) return { certificates: [], faults: [UNMARKED_UTF16] };
  // After a mark of UTF-16, a certificate in any other encoding reads as one long run of foreign characters.
  if (/[\u0100-\uffff]{200}/.test(text)) return MIXED;
  if (!/BEGIN |END /.test(text)) {
    // Certificates in a Java key store lie after its own header, and maybe beside keys.
    const isStore = /[^\P{Cc}\s]/u.test(text.trimEnd().slice(0, -1));
    if (certificates.length > 0 && !isStore) return { certificates, faults: [] };
    if (isStore || bytes[0] === 0x30) return BINARY;
  }
  const pem = parsePastedPem(text);
  return { certificates: [...certificates, ...pem.certificates], faults: pem.faults };
}

function readText(text: unknown): Part {
  if (isLazy(text)) return LAZY;
  if (typeof text === 'string') return text.length > MAX_BYTES ? TOO_LARGE : parsePastedPem(text);
  return invalid('not-a-string', 'is not a string.', 'Pass the PEM text, or use CaBundle.fromFile.');
}

function readFile(path: string): Part {
  if (isLazy(path)) return LAZY;
  try {
    return statSync(path).size > MAX_BYTES ? TOO_LARGE : parseCaFile(readFileSync(path));
  } catch (error) {
    return invalid('cannot-read', `cannot be read: ${fileErrorCause(error)}.`, 'Correct the path.');
  }
}

function named(kind: 'file' | 'text', source: string | number, { certificates, faults }: Part): Part {
  const withSource = ({ id, data, message, fix }: Message): Message => {
    return { id, data: { ...data, source }, message: `The CA ${kind} ${source} ${message}`, fix };
  };
  return { certificates, faults: faults.map(withSource) };
}

export function readCaParts(paths: readonly string[]): Part[] {
  return paths.map((path, index) => named('file', isLazy(path) ? index + 1 : hideLogins(String(path)), readFile(path)));
}

/** The certificates that a client must trust to work through a proxy that re-signs TLS. */
export class CaBundle {
  /** Reads files of PEM, DER or both, in UTF-8 or in UTF-16 with a byte order mark. Duplicates are dropped, and a private key is refused. */
  static fromFile(...paths: readonly (string | readonly string[])[]): CaBundle {
    return CaBundle.of(readCaParts(paths.flat()));
  }

  /** Reads PEM texts. Duplicates are dropped, and a private key is refused. */
  static fromPem(...texts: readonly (string | readonly string[])[]): CaBundle {
    return CaBundle.of(texts.flat().map((text, index) => named('text', index + 1, readText(text))));
  }

  /**
   * Refers to an object that you keep yourself, in the namespace of what uses it, with the key `ca-bundle.crt`:
   * a ConfigMap for hosted clusters and workloads, a Secret for VKS and kubeadm.
   */
  static existing(object: string | { readonly name: string }): CaBundle {
    const name = isMap(object) ? object.name : object;
    if (typeof name === 'string' && isObjectName(name)) return new CaBundle(undefined, name);
    throw new InputError(
      `CaBundle.existing: ${JSON.stringify(name)} is not a valid object name. Use lower-case letters, digits, hyphens and dots.`,
    );
  }

  private static of(parts: readonly Part[]): CaBundle {
    const faults = parts.flatMap((part) => part.faults.map(({ message, fix }) => `${message} ${fix}`));
    if (parts.length === 0) faults.push('No CA was given. Name at least one certificate.');
    if (faults.length > 0) throw new InputError(faults.join('\n'));
    return new CaBundle(toPem(canonicalCertificates(parts.flatMap((part) => part.certificates))), undefined);
  }

  private constructor(
    /** The certificates as clean PEM, unless the bundle only refers to an object. */
    readonly pem: string | undefined,
    /** The name given to `existing`. */
    readonly existingName: string | undefined,
  ) {
    Object.freeze(this);
  }

  /** A bundle with these certificates and those of others, such as both CAs of a rotation. The order does not matter. */
  concat(...others: readonly CaBundle[]): CaBundle {
    const texts = [this, ...others].map((bundle) => {
      if (bundle instanceof CaBundle && bundle.pem !== undefined) return bundle.pem;
      throw new InputError(
        'CaBundle.concat needs the certificates themselves. Make each bundle with fromFile or fromPem.',
      );
    });
    return CaBundle.fromPem(texts);
  }
}

export function certificatesOf(bundle: CaBundle | undefined): readonly Certificate[] {
  return bundle?.pem === undefined ? [] : parsePem(bundle.pem).certificates;
}
