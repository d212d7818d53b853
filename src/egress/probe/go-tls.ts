/** Where Go's crypto/x509 and crypto/tls differ from Node's OpenSSL. containerd, CRI-O and the kubelet are Go programs. */
import { constants, type X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { extensionOf, rawFieldsOf } from '../../core/certificates';

export const GO_HANDSHAKE = {
  // Since Go 1.22 a key exchange must be ECDHE. Level 1 takes RSA keys of 1,024 bits, as Go does.
  ciphers: 'ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES+SHA1:@SECLEVEL=1',
  // Go never renegotiates, so it takes the many appliances that do not announce RFC 5746.
  secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT,
  // An intermediate CA in the bundle is enough. Node 20.17 ignores this.
  allowPartialTrustChain: true,
};

/** SHA-256, SHA-384 or SHA-512 with RSA, with RSA-PSS and a salt of the hash's length, or with ECDSA; and Ed25519. */
const SIGNATURE = /^06092a864886f70d01010([bcd]|a.*a2030201[234]0$)|^06082a8648ce3d04030[234]|^06032b6570/;
const KEY = /^(rsa|ed25519|prime256v1|secp(224|384|521)r1)$/;
/** The extensions below 2.5.29 that processExtensions allows to be critical. */
const MAY_BE_CRITICAL = /^551d(0f|11|13|1e|1f|20|21|24|25|36)$/;
const SERVER_USES = ['1.3.6.1.5.5.7.3.1', '2.5.29.37.0'];

/** VerifyHostname. The Common Name never counts, and a wildcard is only a whole first label. */
export function namesHost(leaf: X509Certificate, host: string): boolean {
  if (isIP(host)) return leaf.checkIP(host) !== undefined;
  // Node escapes a comma within a name.
  const names = leaf.subjectAltName?.toLowerCase().split(', ') ?? [];
  const name = host.replace(/\.$/, '');
  return [name, name.replace(/^[^.]+(?=\.)/, '*')].some((each) => names.includes(`dns:${each}`));
}

/** `issuer` is the next in the chain, and `depth` is 0 for the host's own certificate. */
function faultOf(own: X509Certificate, issuer: X509Certificate | undefined, depth: number): string | undefined {
  const fields = rawFieldsOf(own.raw);
  const ids = fields.extensions.map(({ id }) => id);
  const key = own.publicKey.asymmetricKeyDetails?.namedCurve ?? own.publicKey.asymmetricKeyType;
  const constraints = extensionOf(own.raw, 'basicConstraints')?.value;
  const pathLength = parseInt(/0201(..)$/.exec(constraints ?? '')?.[1] ?? 'ff', 16);
  if (own.serialNumber.startsWith('-')) return 'has a negative serial number';
  if (!KEY.test(key ?? '')) return `has a key of the unsupported type ${key}`;
  if (new Set(ids).size < ids.length) return 'has the same extension twice';
  if (fields.extensions.some(({ id, isCritical }) => isCritical && !MAY_BE_CRITICAL.test(id)))
    return 'has an extension that must not be marked critical';
  // Node calls the extended key usage keyUsage.
  if (own.keyUsage?.every((use) => !SERVER_USES.includes(use))) return 'lacks the extended key usage serverAuth';
  const isOldRoot = !issuer && ids.length === 0;
  if (depth > 0 && !isOldRoot && !(constraints && own.ca)) return 'is not marked as a CA by basicConstraints';
  if (depth - 1 > pathLength) return 'has more CAs below it than its path length allows';
  if (!issuer) return undefined;
  if (!SIGNATURE.test(fields.algorithm)) return 'is signed with an insecure or unsupported algorithm';
  if (fields.issuer !== rawFieldsOf(issuer.raw).subject) return "encodes its issuer's name differently from that CA";
  return own.verify(issuer.publicKey) ? undefined : 'was not signed by the CA that it names';
}

/** Why Go refuses a chain that ends in a trusted certificate. It continues a sentence about the first one. */
export function faultOfChain(chain: readonly X509Certificate[]): string | undefined {
  const faults = chain.map((own, depth) => {
    const fault = faultOf(own, chain[depth + 1], depth);
    return fault && (depth === 0 ? `it ${fault}` : `a CA in its chain ${fault}`);
  });
  return faults.find(Boolean);
}
