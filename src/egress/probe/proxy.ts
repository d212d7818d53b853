/** One request through a proxy, and what it means when that fails. No other address is ever dialled from here. */
import type { Socket } from 'node:net';
import { Client, type Dispatcher } from 'undici';
import { joinHostPort } from '../../core/network';
import { codeOf, Failure, type Issuer, refusalOf } from './failure';
import { dial, type Handshake, handshake, type Roots } from './sockets';

export interface Proxy {
  readonly isTls: boolean;
  readonly host: string;
  readonly port: number;
  /** `user:password`, decoded. */
  readonly login?: string;
  readonly roots: Roots;
}

export interface Endpoint {
  readonly host: string;
  readonly port: number;
}

export interface Reply {
  readonly status: number;
  header(name: string): string;
  /** Empty unless it was asked for. */
  readonly body: string;
  /** The bundle, and no public root, verified it. */
  readonly signedBy?: Issuer;
}

export interface Request {
  readonly url: URL;
  readonly headers?: Readonly<Record<string, string>>;
  /** The most bytes of the body to read. Without it the connection is closed after the headers. */
  readonly maxBody?: number;
}

const MAX_HEADERS = 64 * 1024;
const OFFERED_LOGINS = 'proxy-authenticate';

export function endpointOf({ hostname, port, protocol }: URL): Endpoint {
  return { host: hostname.replace(/^\[|\]$/g, ''), port: Number(port) || (protocol === 'http:' ? 80 : 443) };
}

/** A client for one connection that is open already. */
function clientOn(socket: Socket, origin: string): Client {
  return new Client(origin, {
    maxHeaderSize: MAX_HEADERS,
    pipelining: 0,
    connect: (_, done) =>
      queueMicrotask(() => (socket.destroyed ? done(new Error('closed'), null) : done(null, socket))),
  });
}

function loginHeader({ login }: Proxy): Record<string, string> {
  return login === undefined ? {} : { 'proxy-authorization': `Basic ${Buffer.from(login).toString('base64')}` };
}

function unverified({ fault, presented, isByBundle }: Handshake, whose: string, isOfProxy = false): Failure {
  if (fault === 'ERR_TLS_CERT_ALTNAME_INVALID')
    return isByBundle && !isOfProxy
      ? new Failure(
          'denied-by-proxy',
          'The proxy answered with a certificate for another name, as it does to show a refusal.',
          { presented },
        )
      : new Failure(isOfProxy ? 'bad-proxy-url' : 'not-proxy', `The certificate of ${whose} is for another name.`, {
          presented,
          isOfProxy,
        });
  if (fault === 'CERT_HAS_EXPIRED' || fault === 'CERT_NOT_YET_VALID')
    return new Failure(
      'untrusted-ca',
      `The certificate of ${whose}, or that of its CA, ${fault === 'CERT_HAS_EXPIRED' ? 'has expired' : 'is not valid yet'}.`,
      { presented, isOfProxy, next: "Check this machine's clock, and then ask the certificate's owner to renew it." },
    );
  return new Failure(
    'untrusted-ca',
    `Neither the configured bundle nor a public root verifies the certificate of ${whose} (${fault}).`,
    { presented, isOfProxy },
  );
}

function connectOver(
  socket: Socket,
  target: Endpoint,
  headers: Record<string, string>,
  signal: AbortSignal,
): Promise<Dispatcher.ConnectData> {
  const path = joinHostPort(target.host, target.port);
  return clientOn(socket, 'http://proxy.invalid').connect({ path, headers: { host: path, ...headers }, signal });
}

/** Whether the port speaks the other of TLS and plain HTTP. No login is sent to find that out. */
async function speaksOtherScheme(
  { host, port, isTls, roots }: Proxy,
  target: Endpoint,
  signal: AbortSignal,
): Promise<boolean> {
  try {
    const socket = await dial(host, port, signal);
    await (isTls ? connectOver(socket, target, {}, signal) : handshake(socket, host, roots, signal));
    return true;
  } catch {
    return false;
  }
}

const PLAIN_PORT = 'The proxy speaks plain HTTP on this port, but its URL starts with https://.';
const TLS_PORT = 'The proxy speaks TLS on this port, but its URL starts with http://.';

/** The proxy took the connection, and then gave no HTTP answer. */
async function unanswered(
  error: unknown,
  proxy: Proxy,
  target: Endpoint,
  signal: AbortSignal,
  mayBeScheme = !proxy.isTls,
): Promise<Failure> {
  if (signal.aborted)
    return new Failure('proxy-unreachable', 'The proxy took the connection, but did not answer in time.', {
      isSilence: true,
    });
  if (mayBeScheme && (await speaksOtherScheme(proxy, target, signal)))
    return new Failure(proxy.isTls ? 'https-scheme' : 'bad-proxy-url', proxy.isTls ? PLAIN_PORT : TLS_PORT, {
      isOfProxy: true,
    });
  return new Failure('proxy-unreachable', `The proxy's port gave no HTTP answer (${codeOf(error)}).`, {
    isSilence: true,
  });
}

async function reach(proxy: Proxy, target: Endpoint, signal: AbortSignal): Promise<Socket> {
  const socket = await dial(proxy.host, proxy.port, signal).catch((error: unknown) => {
    const why = signal.aborted ? 'it did not answer in time' : codeOf(error);
    throw new Failure('proxy-unreachable', `The proxy cannot be dialled: ${why}.`, { isOfProxy: true });
  });
  if (!proxy.isTls) return socket;
  const secure = await handshake(socket, proxy.host, proxy.roots, signal).catch(async (error: unknown) => {
    if (/WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/.test(codeOf(error)))
      throw new Failure('https-scheme', PLAIN_PORT, { isOfProxy: true });
    throw await unanswered(error, proxy, target, signal, true);
  });
  if (secure.fault) throw unverified(secure, 'the proxy itself', true);
  return secure.socket;
}

/** A tunnel, with TLS tried through it. */
export async function secureTunnel(proxy: Proxy, target: Endpoint, signal: AbortSignal): Promise<Handshake> {
  const { statusCode, headers, socket } = await connectOver(
    await reach(proxy, target, signal),
    target,
    loginHeader(proxy),
    signal,
  ).catch(async (error: unknown) => {
    throw await unanswered(error, proxy, target, signal);
  });
  if (statusCode < 200 || statusCode > 299)
    throw refusalOf(statusCode, target, proxy.login !== undefined, String(headers[OFFERED_LOGINS] ?? ''));
  return handshake(socket as Socket, target.host, proxy.roots, signal).catch((error: unknown) => {
    if (/WRONG_VERSION_NUMBER/.test(codeOf(error)))
      throw new Failure('not-proxy', 'The proxy opened the tunnel, but what answers there speaks no TLS.');
    throw new Failure(
      'denied-by-proxy',
      `The proxy opened the tunnel, but TLS through it ${signal.aborted ? 'got no answer in time' : 'was cut off'}, as by a filter.`,
    );
  });
}

async function send(
  socket: Socket,
  path: string,
  { url, headers, maxBody }: Request,
  signal: AbortSignal,
): Promise<Reply> {
  const options = {
    method: 'GET',
    path,
    headers: { host: url.host, 'user-agent': 'cdk8s-noproxy', ...headers },
    signal,
  } as const;
  const response = await clientOn(socket, url.origin).request(options);
  response.body.on('error', () => undefined);
  const chunks: Buffer[] = [];
  let size = 0;
  if (maxBody !== undefined && response.statusCode === 200) {
    for await (const chunk of response.body as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > maxBody)
        throw new Failure('not-proxy', `Its reply is larger than the limit of ${maxBody} bytes.`);
      chunks.push(chunk);
    }
  }
  socket.destroy();
  return {
    status: response.statusCode,
    header: (name) => [response.headers[name] ?? []].flat().join(', '),
    body: Buffer.concat(chunks).toString(),
  };
}

/** A request that names no destination, which a working proxy refuses at once. */
export async function isAlive(proxy: Proxy, signal: AbortSignal): Promise<boolean> {
  try {
    const url = new URL(`http://${joinHostPort(proxy.host, proxy.port)}`);
    return Boolean(await send(await reach(proxy, proxy, signal), '/', { url }, signal));
  } catch {
    return false;
  }
}

/** Whether the proxy asks for a login when it is given none. */
export async function asksForLogin(proxy: Proxy, target: Endpoint, signal: AbortSignal): Promise<boolean> {
  try {
    return (await connectOver(await reach(proxy, target, signal), target, {}, signal)).statusCode === 407;
  } catch {
    return false;
  }
}

/** Whether a proxy that can read the request has answered it itself. It mostly says so. */
function isOwnAnswer(reply: Reply): boolean {
  const { status } = reply;
  if (status < 400) return false;
  if (status === 407 || reply.header('x-squid-error') || /error=/.test(reply.header('proxy-status'))) return true;
  if (/squid|tinyproxy|zscaler|blue ?coat|mcafee|skyhigh|forcepoint|netskope/i.test(reply.header('server')))
    return true;
  // A page that refuses, from something that does not say what it is, is most likely a filter's.
  return (
    status === 403 &&
    /html/.test(reply.header('content-type')) &&
    !reply.header('server') &&
    !/squid/i.test(reply.header('via'))
  );
}

export async function request(proxy: Proxy, given: Request, signal: AbortSignal): Promise<Reply> {
  const { url } = given;
  const target = endpointOf(url);
  const path = url.pathname + url.search;
  const checked = (reply: Reply): Reply => {
    if (isOwnAnswer(reply))
      throw refusalOf(reply.status, target, proxy.login !== undefined, reply.header(OFFERED_LOGINS));
    return reply;
  };
  if (url.protocol === 'http:') {
    const withLogin = { ...given, headers: { ...given.headers, ...loginHeader(proxy) } };
    const socket = await reach(proxy, target, signal);
    return checked(
      await send(socket, url.origin + path, withLogin, signal).catch(async (error: unknown) => {
        throw error instanceof Failure ? error : await unanswered(error, proxy, target, signal);
      }),
    );
  }
  const secure = await secureTunnel(proxy, target, signal);
  if (secure.fault) throw unverified(secure, 'this host');
  const reply = await send(secure.socket, path, given, signal).catch((error: unknown) => {
    const why = signal.aborted ? 'no whole reply came in time' : `the reply broke off (${codeOf(error)})`;
    throw error instanceof Failure ? error : new Failure('not-proxy', `The proxy let it through, but ${why}.`);
  });
  return secure.isByBundle ? { ...checked(reply), signedBy: secure.presented } : reply;
}
