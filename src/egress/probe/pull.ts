/** A pull by the OCI distribution specification, as far as it takes to meet each of its hosts. No layer is downloaded. */
import { type Image, joinHostPort, parseHost } from '../../core/network';
import { listAt, numberAt, parseJson, stringAt } from '../../core/values';
import type { Cause } from '../log/causes';
import { type Endpoint, endpointOf } from './connection';
import type { Headers, Reply, Request } from './proxy';

/** Nothing, if the request was not made or has failed, which has then been recorded. */
type Ask = (request: Request, what: string) => Promise<Reply | undefined>;

const MAX_REDIRECTS = 5;
const MAX_JSON = 4 * 1024 * 1024;
const ACCEPT = [
  'application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json',
  'application/vnd.docker.distribution.manifest.list.v2+json, application/vnd.docker.distribution.manifest.v2+json',
].join(', ');
const DIGEST = /^[a-z0-9]+:[0-9a-f]{32,128}$/;

/** Ends a pull although each host has answered. The message follows "The pull stopped, as". */
export class Stopped extends Error {
  constructor(
    message: string,
    /** The host at fault, where no login would have helped. */
    readonly failed?: Endpoint,
    readonly reason: Cause = 'not-proxy',
  ) {
    super(message);
  }
}

/** The last reply, with its URL and the one that led there. */
type Arrival = Reply & { readonly url: URL; readonly from?: URL };

function urlIn(text: string, base: URL): URL {
  const url = URL.canParse(text, base.href) ? new URL(text, base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || !parseHost(url.hostname.replace(/\.$/, '')))
    throw new Stopped(`${base.host} redirected to something that is not an HTTP URL`);
  return url;
}

/** `get` is called for each hop, so that no header meant for one host reaches the next. */
export async function follow(start: URL, get: (url: URL) => Promise<Reply | undefined>): Promise<Arrival | undefined> {
  let url = start;
  let from: URL | undefined;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const reply = await get(url);
    if (!reply || reply.status < 300 || reply.status > 399 || !reply.header('location'))
      return reply && { ...reply, url, from };
    from = url;
    url = urlIn(reply.header('location'), url);
  }
  throw new Stopped(`${start.host} redirects more than ${MAX_REDIRECTS} times`);
}

async function tokenFor(ask: Ask, challenged: Arrival, repository: string): Promise<string | undefined> {
  const challenge = challenged.header('www-authenticate');
  const parameter = (name: string): string | undefined =>
    new RegExp(`\\b${name}=(?:"([^"]*)"|([^\\s,]+))`, 'i').exec(challenge)?.slice(1).find(Boolean);
  const realm = /\bbearer\b/i.test(challenge) ? parameter('realm') : undefined;
  if (!realm) throw new Stopped(`${challenged.url.host} asks for a login`);
  const url = urlIn(realm, challenged.url);
  const service = parameter('service');
  if (service) url.searchParams.set('service', service);
  url.searchParams.set('scope', parameter('scope') ?? `repository:${repository}:pull`);
  const reply = await follow(url, (hop) => ask({ url: hop, maxBody: MAX_JSON }, 'the token service'));
  const token =
    reply && (stringAt(parseJson(reply.body), ['token']) ?? stringAt(parseJson(reply.body), ['access_token']));
  if (reply && !/^[!-~]+$/.test(token ?? ''))
    throw new Stopped(`${url.host} gives no token without a login (status ${reply.status})`);
  return token;
}

/**
 * A registry sends a client on for a blob only once it has let it in, so a denial there is not for want of a login.
 * A filter that can read the request refuses it with a status or a page of its own, or sends it to such a page.
 */
function assertBlob(reply: Arrival, registry: URL): void {
  const { status, url, from, signedBy } = reply;
  const isDowngraded = url.protocol === 'http:' && from?.protocol === 'https:' && from.host !== registry.host;
  const isPage = status === 200 && (/html/.test(reply.header('content-type')) || isDowngraded);
  if (!isPage && (status < 300 || url.host === registry.host)) return;
  const isReadable = signedBy !== undefined || url.protocol === 'http:';
  const cause = isReadable && (isPage || [403, 451].includes(status)) ? 'denied-by-proxy' : 'not-proxy';
  const failed = isPage && isDowngraded ? from : url;
  const answer = isPage ? 'a web page' : `status ${status}`;
  throw new Stopped(`${failed.host} answered the request for a layer with ${answer}`, endpointOf(failed), cause);
}

export async function walkPull(ask: Ask, registry: Endpoint, { repository, reference }: Image): Promise<void> {
  const base = new URL(`https://${joinHostPort(registry.host, registry.port)}/v2/${repository}/`);
  /** By the origin that asked for each. */
  const logins = new Map<string, Headers>();
  const get = async (path: string, what: string, headers: Headers, maxBody?: number): Promise<Reply | undefined> => {
    const send = (url: URL): Promise<Reply | undefined> =>
      ask({ url, maxBody, headers: { ...headers, ...logins.get(url.origin) } }, what);
    let reply = await follow(new URL(path, base), send);
    // A registry that only redirects leaves the challenge to the next one.
    if (reply?.status === 401 && !logins.has(reply.url.origin) && reply.url.protocol === 'https:') {
      const token = await tokenFor(ask, reply, repository);
      if (token) logins.set(reply.url.origin, { authorization: `Bearer ${token}` });
      reply = token ? await follow(reply.url, send) : undefined;
    }
    if (reply && path.startsWith('blobs/') && reply.status !== 401) assertBlob(reply, base);
    if (reply && reply.status > 299)
      throw new Stopped(`${reply.url.host} answered the request for ${what} with status ${reply.status}`);
    return reply;
  };
  const manifestAt = (name: string): Promise<Reply | undefined> =>
    get(`manifests/${name}`, 'a manifest', { accept: ACCEPT }, MAX_JSON);
  const digestOf = (text: string | undefined): string => {
    if (!text || !DIGEST.test(text)) throw new Stopped('its manifest names no layer');
    return text;
  };

  let reply = await manifestAt(reference);
  const images = listAt(reply && parseJson(reply.body), ['manifests']);
  const amd64 = images.find((each) => stringAt(each, ['platform', 'architecture']) === 'amd64');
  const inner = stringAt(amd64 ?? images[0], ['digest']);
  if (inner) reply = await manifestAt(digestOf(inner));
  if (!reply) return;
  // Some registries hold a config themselves and redirect only for layers, so the smallest layer is asked for.
  const sizeOf = (layer: unknown): number => numberAt(layer, ['size']) ?? 0;
  const [layer] = listAt(parseJson(reply.body), ['layers']).toSorted((a, b) => sizeOf(a) - sizeOf(b));
  const blob = stringAt(layer, ['digest']) ?? stringAt(parseJson(reply.body), ['config', 'digest']);
  await get(`blobs/${digestOf(blob)}`, 'a layer', { range: 'bytes=0-0' });
}
