/** Connections and TLS. A socket that fails verification is closed before anything is sent over it. */
import { once } from 'node:events';
import { connect as connectTcp, isIP, type Socket } from 'node:net';
import {
  connect as connectTls,
  createSecureContext,
  type DetailedPeerCertificate,
  rootCertificates,
  type SecureContext,
  type TLSSocket,
} from 'node:tls';
import type { Certificate } from '../../core/certificates';
import type { Issuer } from './failure';

export interface Roots {
  readonly context: SecureContext;
  /** Of the configured bundle. */
  readonly fingerprints: ReadonlySet<string>;
}

/** Node's own public roots and the bundle. What this machine trusts beyond those says nothing about a node. */
export function rootsWith(bundle: readonly Certificate[]): Roots {
  const isPublic = (pem: string): boolean =>
    rootCertificates.some((root) => root.replace(/\s/g, '') === pem.replace(/\s/g, ''));
  return {
    // As for Go, and so for containerd and the kubelet, an intermediate CA in the bundle is enough. Node 20.17 ignores this.
    context: createSecureContext({
      ca: [...rootCertificates, ...bundle.map(({ pem }) => pem)],
      allowPartialTrustChain: true,
    }),
    fingerprints: new Set(bundle.flatMap(({ pem, fingerprint }) => (isPublic(pem) ? [] : fingerprint))),
  };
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

export function dial(host: string, port: number, signal: AbortSignal): Promise<Socket> {
  return opened(connectTcp({ host, port }), 'connect', signal);
}

export interface Handshake {
  readonly socket: TLSSocket;
  /** OpenSSL's or Node's code for why it does not verify. The socket is then closed. */
  readonly fault?: string;
  /** Its chain ends in a certificate of the bundle. */
  readonly isByBundle: boolean;
  readonly presented: Issuer;
}

const MAX_CHAIN = 10;

function chainOf(socket: TLSSocket): DetailedPeerCertificate[] {
  const chain = [socket.getPeerCertificate(true)];
  for (let next; (next = chain.at(-1)?.issuerCertificate) && !chain.includes(next) && chain.length < MAX_CHAIN;)
    chain.push(next);
  return chain;
}

function nameIn(name: object | undefined): string {
  return Object.entries(name ?? {})
    .map(([key, value]) => `${key}=${String(value)}`)
    .join(', ')
    .slice(0, 200);
}

export async function handshake(plain: Socket, host: string, roots: Roots, signal: AbortSignal): Promise<Handshake> {
  // Node still verifies. It only leaves the refusal to the lines below, so that the issuer can be named.
  const options = {
    socket: plain,
    host,
    servername: isIP(host) ? undefined : host,
    secureContext: roots.context,
    rejectUnauthorized: false,
    ALPNProtocols: ['http/1.1'],
  };
  const socket = await opened(connectTls(options), 'secureConnect', signal);
  const chain = chainOf(socket);
  const last = chain.at(-1);
  const fault = socket.authorized ? undefined : String(socket.authorizationError);
  if (fault) socket.destroy();
  return {
    socket,
    fault,
    isByBundle: chain.some(({ fingerprint256 }) => roots.fingerprints.has(fingerprint256)),
    presented: {
      issuer: nameIn(last?.issuer),
      fingerprint: last?.fingerprint256 ?? '',
      fingerprintOf: nameIn(last?.subject),
    },
  };
}
