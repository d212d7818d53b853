/** One request through a proxy, and what it means when that fails. No other address is ever dialled from here. */
import type { Socket } from 'node:net';
import { Client } from 'undici';
import { joinHostPort, localityOf } from '../../core/network';
import { series } from '../../core/values';
import type { Cause } from '../log/causes';
import { codeOf, dial, type Endpoint, Failure, handshake, type Handshake, type Roots } from './connection';

export interface Proxy extends Endpoint {
  /** As it is shown, without a login. */
  readonly url: string;
  readonly isTls: boolean;
  /** `user:password`, decoded. */
  readonly login?: string;
  readonly roots: Roots;
}

/** One try to reach a host through a proxy. */
export interface Attempt {
  readonly proxy: Proxy;
  readonly target: Endpoint;
  readonly signal: AbortSignal;
}

export interface Reply {
  readonly status: number;
  readonly header: (name: string) => string;
  /** Empty unless it was asked for. */
  readonly body: string;
  /** The bundle, and no public root, verified it. */
  readonly signedBy?: Handshake['presented'];
}

export interface Request {
  readonly url: URL;
  readonly headers?: Headers;
  /** The most bytes of the body to read. Without it the connection is closed after the headers. */
  readonly maxBody?: number;
}

export type Headers = Readonly<Record<string, string>>;

const OTHER_LOGINS = ['Negotiate', 'Kerberos', 'NTLM', 'Digest'];
const BASIC_ONLY =
  "Nodes can send only a Basic login. Ask the proxy's team to offer Basic, or to exempt the nodes' addresses.";
const CHECK_LOGIN = 'Check the user name and the password, and that the account is not locked.';
const CHECK_CLOCK = "Check this machine's clock, and then ask the certificate's owner to renew it.";
const REISSUE = 'Ask the team that runs that issuer to correct the certificate. Adding a CA does not help.';
const OTHER_NAME =
  'The proxy answered with a certificate for another name, which usually means that it blocks this host.';
const NO_COMMON_TLS =
  'The proxy opened the tunnel, but the other side refused the TLS versions and ciphers that Go offers.';
const OFFER_TLS =
  'Ask whether the proxy blocks this host. If it re-signs TLS, it must offer TLS 1.3, or 1.2 with ECDHE.';
const PLAIN_PORT = 'The proxy speaks plain HTTP on this port, but its URL starts with https://.';
const TLS_PORT = 'The proxy speaks TLS on this port, but its URL starts with http://.';
const NOT_VALID: Readonly<Record<string, string>> = {
  CERT_HAS_EXPIRED: 'has expired',
  CERT_NOT_YET_VALID: 'is not valid yet',
};

/** A client for one connection that is open already. */
function clientOn(socket: Socket, origin: string): Client {
  return new Client(origin, {
    maxHeaderSize: 64 * 1024,
    pipelining: 0,
    connect: (_, done) =>
      queueMicrotask(() => (socket.destroyed ? done(new Error('closed'), null) : done(null, socket))),
  });
}

function replyOf(status: number, headers: Record<string, string | string[] | undefined>, body = ''): Reply {
  return { status, header: (name) => [headers[name] ?? []].flat().join(', '), body };
}

async function sendConnect(over: Socket, { target, signal }: Attempt, login = {}): Promise<Reply & { socket: Socket }> {
  const path = joinHostPort(target.host, target.port);
  const client = clientOn(over, 'http://proxy.invalid');
  const { statusCode, headers, socket } = await client.connect({ path, headers: { host: path, ...login }, signal });
  return { ...replyOf(statusCode, headers), socket: socket as Socket };
}

async function sendGet(socket: Socket, path: string, request: Request, signal: AbortSignal): Promise<Reply> {
  const { url, maxBody } = request;
  const headers = { host: url.host, 'user-agent': 'cdk8s-noproxy', ...request.headers };
  const response = await clientOn(socket, url.origin).request({ method: 'GET', path, headers, signal });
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
  return replyOf(response.statusCode, response.headers, Buffer.concat(chunks).toString());
}

function loginHeader({ login }: Proxy): Headers {
  return login === undefined ? {} : { 'proxy-authorization': `Basic ${Buffer.from(login).toString('base64')}` };
}

function loginFailure(reply: Reply, sentLogin: boolean): Failure {
  const offers = (scheme: string): boolean =>
    new RegExp(`(^|,)\\s*${scheme}\\b`, 'i').test(reply.header('proxy-authenticate'));
  const failure = (what: string, next?: string): Failure =>
    new Failure('login-needed', `The proxy ${what}.`, { isOfProxy: sentLogin, next });
  const others = offers('Basic') ? [] : OTHER_LOGINS.filter(offers);
  if (others.length > 0)
    return failure(`offers only logins by ${series(others)}, with status ${reply.status}`, BASIC_ONLY);
  if (sentLogin) return failure(`refused the login, with status ${reply.status}`, CHECK_LOGIN);
  return failure(`asks for a login, with status ${reply.status}, and none was given`);
}

/** What a proxy means by a status of its own. */
function statusFailure(reply: Reply, { proxy, target }: Attempt): Failure {
  const { status } = reply;
  if (status === 407 || status === 401) return loginFailure(reply, proxy.login !== undefined);
  if (status < 500) return new Failure('denied-by-proxy', `The proxy refused it, with status ${status}.`);
  if (localityOf(target.host, target.port) === 'internet')
    return new Failure('not-proxy', `The proxy did not refuse it, but could not reach it: status ${status}.`);
  const hint = 'It looks like an internal host, which should bypass the proxy.';
  return new Failure('missing-no-proxy', `The proxy could not reach it, with status ${status}. ${hint}`);
}

/** `isOfProxy`: the certificate is that of an https:// proxy. */
function assertVerified({ refusal, presented, isByBundle }: Handshake, isOfProxy: boolean): void {
  if (!refusal) return;
  const subject = `The certificate of ${isOfProxy ? 'the proxy itself' : 'this host'}`;
  const failure = (cause: Cause, message: string, next?: string): Failure =>
    new Failure(cause, message, { presented, isOfProxy, next });
  const { code, why } = refusal;
  if (why)
    throw failure(
      'untrusted-ca',
      `${subject} is refused by containerd, the kubelet and other Go programs: ${why}.`,
      REISSUE,
    );
  if (!code && isByBundle && !isOfProxy) throw failure('denied-by-proxy', OTHER_NAME);
  if (!code) throw failure(isOfProxy ? 'bad-proxy-url' : 'not-proxy', `${subject} is for another name.`);
  if (NOT_VALID[code]) throw failure('untrusted-ca', `${subject}, or that of its CA, ${NOT_VALID[code]}.`, CHECK_CLOCK);
  throw failure(
    'untrusted-ca',
    `${subject} is not verified by the configured CA bundle or by a public root (${code}).`,
  );
}

/** Fails unless the port speaks the other of TLS and plain HTTP. No login is sent to find that out. */
async function tryOtherScheme(attempt: Attempt): Promise<unknown> {
  const { proxy, signal } = attempt;
  const socket = await dial(proxy, signal);
  return proxy.isTls ? sendConnect(socket, attempt) : handshake(socket, proxy.host, proxy.roots, signal);
}

/** The proxy took the connection, and then gave no HTTP answer. */
async function unanswered(error: unknown, attempt: Attempt, mayBeScheme = !attempt.proxy.isTls): Promise<never> {
  if (error instanceof Failure) throw error;
  const silence = (message: string): Failure => new Failure('proxy-unreachable', message, { isSilence: true });
  if (attempt.signal.aborted) throw silence('The proxy accepted the connection, but did not answer in time.');
  if (mayBeScheme && (await tryOtherScheme(attempt).catch(() => false))) throw schemeFailure(attempt.proxy);
  throw silence(`The proxy's port gave no HTTP answer (${codeOf(error)}).`);
}

function schemeFailure({ isTls }: Proxy): Failure {
  return new Failure(isTls ? 'https-scheme' : 'bad-proxy-url', isTls ? PLAIN_PORT : TLS_PORT, { isOfProxy: true });
}

async function reach(attempt: Attempt): Promise<Socket> {
  const { proxy, signal } = attempt;
  const socket = await dial(proxy, signal).catch((error: unknown) => {
    const why = signal.aborted ? 'it did not answer in time' : codeOf(error);
    throw new Failure('proxy-unreachable', `The connection to the proxy failed: ${why}.`, { isOfProxy: true });
  });
  if (!proxy.isTls) return socket;
  const secure = await handshake(socket, proxy.host, proxy.roots, signal).catch((error: unknown) => {
    if (/WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/.test(codeOf(error))) throw schemeFailure(proxy);
    return unanswered(error, attempt, true);
  });
  assertVerified(secure, true);
  return secure.socket;
}

/** A tunnel, with TLS tried through it. */
export async function secureTunnel(attempt: Attempt): Promise<Handshake> {
  const { proxy, target, signal } = attempt;
  const opening = sendConnect(await reach(attempt), attempt, loginHeader(proxy));
  const tunnel = await opening.catch((error: unknown) => unanswered(error, attempt));
  if (tunnel.status < 200 || tunnel.status > 299) throw statusFailure(tunnel, attempt);
  return handshake(tunnel.socket, target.host, proxy.roots, signal).catch((error: unknown) => {
    if (/WRONG_VERSION_NUMBER/.test(codeOf(error)))
      throw new Failure('not-proxy', 'The proxy opened the tunnel, but the host does not speak TLS on that port.');
    if (/HANDSHAKE_FAILURE|PROTOCOL_VERSION|UNSUPPORTED_PROTOCOL/.test(codeOf(error)))
      throw new Failure('denied-by-proxy', NO_COMMON_TLS, { next: OFFER_TLS });
    const why = signal.aborted ? 'got no answer in time' : 'was cut off';
    throw new Failure(
      'denied-by-proxy',
      `The proxy opened the tunnel, but TLS through it ${why}. A filter probably blocks it.`,
    );
  });
}

/** Sends a request that names no destination, which a working proxy refuses at once. */
export async function isAlive(attempt: Attempt): Promise<boolean> {
  const url = new URL(`http://${joinHostPort(attempt.proxy.host, attempt.proxy.port)}`);
  return Boolean(await sendGet(await reach(attempt), '/', { url }, attempt.signal));
}

/** Whether the proxy asks for a login when it is given none. */
export async function asksForLogin(attempt: Attempt): Promise<boolean> {
  return (await sendConnect(await reach(attempt), attempt)).status === 407;
}

/** Throws if a proxy that can read the request has answered it itself. It mostly says so. */
function forwarded(reply: Reply, attempt: Attempt): Reply {
  const { status, header } = reply;
  const isMarked = status === 407 || header('x-squid-error') || /error=/.test(header('proxy-status'));
  const isNamed = /squid|tinyproxy|zscaler|blue ?coat|mcafee|skyhigh|forcepoint|netskope/i.test(header('server'));
  // A page that refuses, from something that does not say what it is, is most likely a filter's.
  const isAnonymousPage = /html/.test(header('content-type')) && !header('server') && !/squid/i.test(header('via'));
  const isOwn = isMarked || isNamed || (status === 403 && isAnonymousPage);
  if (status >= 400 && isOwn) throw statusFailure(reply, attempt);
  return reply;
}

export async function request(attempt: Attempt, given: Request): Promise<Reply> {
  const { url } = given;
  const { proxy, signal } = attempt;
  const path = url.pathname + url.search;
  if (url.protocol === 'http:') {
    const withLogin = { ...given, headers: { ...given.headers, ...loginHeader(proxy) } };
    const sending = sendGet(await reach(attempt), url.origin + path, withLogin, signal);
    return forwarded(await sending.catch((error: unknown) => unanswered(error, attempt)), attempt);
  }
  const secure = await secureTunnel(attempt);
  assertVerified(secure, false);
  const reply = await sendGet(secure.socket, path, given, signal).catch((error: unknown) => {
    const why = signal.aborted ? 'no whole reply came in time' : `the reply broke off (${codeOf(error)})`;
    throw error instanceof Failure ? error : new Failure('not-proxy', `The proxy let it through, but ${why}.`);
  });
  return secure.isByBundle ? { ...forwarded(reply, attempt), signedBy: secure.presented } : reply;
}
