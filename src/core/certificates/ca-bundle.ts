import { readFileSync, statSync } from 'node:fs';
import { isObjectName } from '../documents';
import { type Message, fileErrorCause, InputError, isLazy } from '../values';
import { parseCaFile, parsePastedPem } from './ca-file';
import { canonicalCertificates, type Certificate, parsePem, toPem } from './pem';
import { hideLogins } from '../network';

/** The API server stores no larger ConfigMap or Secret. */
const MAX_BYTES = 1024 * 1024;

interface Part {
  readonly certificates: readonly Certificate[];
  readonly faults: readonly Message[];
}

const refused = (id: string, message: string, fix: string): Part => ({
  certificates: [],
  faults: [{ id, message, fix }],
});
const LAZY = refused('lazy', 'is a Lazy value, but the certificates are needed at once.', 'Give the value itself.');
const TOO_LARGE = refused(
  'too-large',
  'is larger than 1 MiB, the limit of a ConfigMap.',
  "Give only the proxy's own CA.",
);

function readText(text: unknown): Part {
  if (isLazy(text)) return LAZY;
  if (typeof text !== 'string')
    return refused('not-a-string', 'is not a string.', 'Pass the PEM text, or use CaBundle.fromFile.');
  return text.length > MAX_BYTES ? TOO_LARGE : parsePastedPem(text);
}

function readFile(path: string): Part {
  if (isLazy(path)) return LAZY;
  let bytes: Buffer;
  try {
    if (statSync(path).size > MAX_BYTES) return TOO_LARGE;
    bytes = readFileSync(path);
  } catch (error) {
    return refused('cannot-read', `cannot be read: ${fileErrorCause(error)}.`, 'Correct the path.');
  }
  return parseCaFile(bytes);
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
  /** Reads PEM or DER files. Duplicates are dropped, and a private key is refused. */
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
  static existing(name: string): CaBundle {
    if (typeof name === 'string' && isObjectName(name)) return new CaBundle(undefined, name);
    throw new InputError(
      `CaBundle.existing: ${JSON.stringify(name)} is no object name. Use lower-case letters, digits, hyphens and dots.`,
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
}

export function certificatesOf(bundle: CaBundle | undefined): readonly Certificate[] {
  return bundle?.pem === undefined ? [] : parsePem(bundle.pem).certificates;
}
