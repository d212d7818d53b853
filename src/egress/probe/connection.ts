/** TCP and TLS on one connection. A socket that fails verification is closed before anything is sent over it. */
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import * as tls from 'node:tls';
import { type Certificate, extensionOf } from '../../core/certificates';
import type { Cause } from '../log/causes';
import { faultOfChain, GO_HANDSHAKE, namesHost } from './go-tls';

const MAX_CHAIN = 10;

export interface Endpoint {
  readonly host: string;
  readonly port: number;
}

/** Who signed a certificate. */
export interface Issuer {
  readonly issuer: string;
  /** SHA-256, of the last certificate that was presented. */
  readonly fingerprint: string;
  /** Whose that one is: the issuer's own, or the host's if the issuer's was not sent. */
  readonly fingerprintOf: string;
  /** Of the host's certificate. Python 3.13 refuses such a one. */
  readonly lacksAuthorityKeyId?: true;
}

interface Circumstances {
  readonly presented?: Issuer;
  /** It would meet a request for any host. */
  readonly isOfProxy?: boolean;
  readonly isSilence?: boolean;
  /** What to do, where the usual step for its cause would be wrong. */
  readonly next?: string;
}

/** Ends one request. Its message is a whole sentence, and holds nothing that the other side chose but a name or a number. */
export class Failure extends Error {
  constructor(
    readonly reason: Cause,
    message: string,
    readonly more: Circumstances = {},
  ) {
    super(message);
  }
}

export function codeOf(error: unknown): string {
  const { code, name } = error as NodeJS.ErrnoException;
  return typeof code === 'string' ? code : name;
}

export function endpointOf({ hostname, port, protocol }: URL): Endpoint {
  return { host: hostname.replace(/^\[|\]$/g, ''), port: Number(port) || (protocol === 'http:' ? 80 : 443) };
}

export interface Roots {
  readonly context: tls.SecureContext;
  /** Of the configured bundle. */
  readonly fingerprints: ReadonlySet<string>;
}

/** Node's own public roots and the bundle. What this machine trusts beyond those says nothing about a node. */
export function rootsWith(bundle: readonly Certificate[]): Roots {
  const bare = (pem: string): string => pem.replace(/\s/g, '');
  const own = bundle.filter(({ pem }) => !tls.rootCertificates.some((root) => bare(root) === bare(pem)));
  const ca = [...tls.rootCertificates, ...bundle.map(({ pem }) => pem)];
  const context = tls.createSecureContext({ ca, ...GO_HANDSHAKE });
  return { context, fingerprints: new Set(own.map(({ fingerprint }) => fingerprint)) };
}

/** The socket is destroyed when the signal ends the request. */
async function opened<T extends Socket>(socket: T, event: string, signal: AbortSignal): Promise<T> {
  // Whoever waits on it gets the error too.
  socket.on('error', () => undefined);
  // Node crashes if a socket is destroyed from within a callback of the TLS on top of it.
  signal.addEventListener('abort', () => setImmediate(() => socket.destroy()), { once: true });
  await once(socket, event, { signal });
  return socket;
}

export function dial({ host, port }: Endpoint, signal: AbortSignal): Promise<Socket> {
  return opened(connect({ host, port }), 'connect', signal);
}

/** `code` is OpenSSL's, and `why` says what only Go minds. With neither, the certificate is for another name. */
type Refusal = Readonly<{ code?: string; why?: string }>;

export interface Handshake {
  readonly socket: tls.TLSSocket;
  /** Why it does not verify. The socket is then closed. */
  readonly refusal?: Refusal;
  /** Its chain ends in a certificate of the bundle. */
  readonly isByBundle: boolean;
  readonly presented: Issuer;
}

function nameIn(name: object | undefined): string {
  const parts = Object.entries(name ?? {}).map(([key, value]) => `${key}=${String(value)}`);
  return parts.join(', ').slice(0, 200);
}

/** `own` is the chain up to a certificate of the bundle. It is empty for a public CA, whose certificates Go can read. */
function refusalOf(socket: tls.TLSSocket, host: string, own: readonly X509Certificate[]): Refusal | undefined {
  const code = socket.authorized ? undefined : String(socket.authorizationError);
  // OpenSSL minds key usages that Go does not. That code hides those of its earlier checks, which faultOfChain repeats.
  if (code && !(code === 'INVALID_PURPOSE' && own.length > 0)) return { code };
  const why = faultOfChain(own);
  if (why) return { why };
  const leaf = own[0] ?? new X509Certificate(socket.getPeerCertificate().raw);
  if (namesHost(leaf, host)) return undefined;
  return leaf.checkHost(host) ? { why: 'it names the host only in its Common Name, or by a partial wildcard' } : {};
}

export async function handshake(plain: Socket, host: string, roots: Roots, signal: AbortSignal): Promise<Handshake> {
  // Node still verifies. It only leaves the rejection to the lines below, so that the issuer can be named.
  const options = {
    socket: plain,
    host,
    servername: isIP(host) ? undefined : host,
    secureContext: roots.context,
    rejectUnauthorized: false,
    checkServerIdentity: () => undefined,
    ALPNProtocols: ['http/1.1'],
  };
  const socket = await opened(tls.connect(options), 'secureConnect', signal);
  socket.disableRenegotiation();
  const chain = [socket.getPeerCertificate(true)];
  for (let next; (next = chain.at(-1)?.issuerCertificate) && !chain.includes(next) && chain.length < MAX_CHAIN;)
    chain.push(next);
  const last = chain.at(-1);
  const trusted = chain.findIndex(({ fingerprint256 }) => roots.fingerprints.has(fingerprint256));
  const own = chain.slice(0, trusted + 1).map(({ raw }) => new X509Certificate(raw));
  const refusal = refusalOf(socket, host, own);
  if (refusal) socket.destroy();
  const [issuer, fingerprint] = [nameIn(last?.issuer), last?.fingerprint256 ?? ''];
  const leaf = refusal || chain.length === 1 ? undefined : chain[0]?.raw;
  const lacks = leaf && !extensionOf(leaf, 'authorityKeyIdentifier') && { lacksAuthorityKeyId: true as const };
  const presented = { issuer, fingerprint, fingerprintOf: nameIn(last?.subject), ...lacks };
  return { socket, refusal, isByBundle: trusted >= 0, presented };
}
