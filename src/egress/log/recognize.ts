/** From one line of a log to what it shows: the symptom, the host that the client wanted, and the likely causes. */
import { stripVTControlCharacters } from 'node:util';
import { isLoopback, type Locality, localityOf, parseHost, parseIp } from '../../core/network';
import { parseTarget } from '../../model/clients';
import { effectivePort, type Target } from '../../model/clients/model';
import { type Cause, CAUSES_BY_STAGE, preferring } from './causes';
import { type Symptom, SYMPTOMS } from './symptoms';
import { REGISTRIES } from '../../platforms';

export type Address = Pick<Target, 'host' | 'port'>;
/** `isKubernetes`: its path is one of Kubernetes' API, or of a kubelet. */
type Wanted = Target & { readonly isKubernetes?: boolean };

export interface Detected {
  readonly symptom: Symptom;
  readonly wanted?: Wanted;
  readonly causes: readonly Cause[];
}

const HOST = '(\\[[\\da-f:.]+\\]|[a-z\\d][\\w.-]*)';
const ADDRESS = `${HOST}(?::(\\d+))?`;
const pattern = (source: string): RegExp => new RegExp(source, 'i');

/** What stands before a URL that was asked for. Any other may be the proxy's own, or a page of help. */
const ASKS_FOR =
  /(\b(get|post|put|patch|delete|head|options|connect|for|to|fetch(ing)?|access(ing)?|download(ing)?|url|uri|resource|from|clone|index|source|reach|repository)\b[\s:='"`(<[]*|\bErr:\d* |-- {2})$/i;
const IS_NO_DESTINATION =
  /(prox(y|ies)( url| address| syntax in| scheme for)?|see( also)?|visit|refer to|details here|information( at)?|help|docs|parse)[\s:='"(<[]*$/i;
const KUBERNETES_URL = /^https:\/\/[^/]+:\d+\/(apis?|version|healthz|readyz|livez|openapi|containerLogs|exec|stats)\b/;

/** In the order in which they are trusted. */
const WANTED = [
  `(?:TCP|TAG|NONE)_?\\w*/\\d+ \\d+ CONNECT ${ADDRESS}`,
  `HTTPSConnectionPool\\(host='([^']+)', port=(\\d+)`,
  `"CONNECT - HTTP/[\\d.]+" .*?" "${HOST}:(\\d+)" "`,
  `(?:while dialing|tunnel to|for host) "?${HOST}:(\\d+)`,
  `createTransport failed to connect to \\{\\s*(?:"?Addr"?: ")?${ADDRESS}`,
  `(?:filtered domain "|does not include the \\w+ IP \\()${ADDRESS}`,
  `validate certificate for ${ADDRESS}`,
  `certificate is valid for .*, not ${ADDRESS}`,
  `(?:certificate of|cannot verify) ['‘]?${HOST}(?:['’])`,
  `(?:pinging (?:docker|container) registry|remote address:|Connecting to server) ${ADDRESS}`,
  `connection to the server ${ADDRESS}`,
  `(?:pull(?:ing)? (?:and unpack )?image|sandbox image|resolve reference|docker://) ?"?([a-z\\d-]+\\.[\\w.-]+)(?::(\\d+))?/`,
].map(pattern);

/** The destination if the call went direct, and else the proxy. */
const DIALLED = [
  `\\blookup ${ADDRESS}`,
  `dial tcp[46]? ${ADDRESS}`,
  `(?:connect|Connection) to (?:host |https?://)?${HOST}(?::| port )(\\d+)`,
  `Connect to (?:https?://)?${ADDRESS} \\[`,
  `(?:ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|UnknownHostException:|Unknown host|attempted address(?:es)?:) ${ADDRESS}`,
  `resolv(?:e|ing) (?:host(?: address)?:? |proxy:? )?['‘]?(?!reference|host|proxy)${ADDRESS}`,
  `Connection(?:Pool)?\\(host='([^']+)', port=(\\d+)`,
  `(?:Connecting to|bad address) '?${HOST}(?:[^:]*\\|?:(\\d+))?`,
  `(?:refused|known|unreachable|timed out|unavailable)\\.? \\(${HOST}:(\\d+)\\)`,
].map(pattern);

function firstOf(patterns: readonly RegExp[], line: string): Address | undefined {
  for (const each of patterns) {
    const [, name = '', port] = each.exec(line) ?? [];
    const host = parseHost(name.replace(/\.$/, ''));
    if (host) return { host, port: port ? Number(port) : undefined };
  }
  return undefined;
}

/** The last one is the innermost of nested errors. */
function urlIn(line: string): Wanted | undefined {
  const urls = [...line.matchAll(/\bhttps?:\/\/[^\s"'`‘’<>()]+/gi)].flatMap(({ 0: url, index }) => {
    const before = line.slice(Math.max(0, index - 40), index);
    // What follows a login that is not encoded may be a part of it.
    const mayBeLogin = /^https?:\/\/[^@]*[/#?][^@]*@(?!sha256)/.test(url.replace(/\/@/g, '/'));
    if (mayBeLogin || IS_NO_DESTINATION.test(before)) return [];
    const target = parseTarget(url.replace(/[:,;\]]+$/, (end) => (url.includes('[') && end[0] === ']' ? ']' : '')));
    if (!target || !parseHost(target.host.replace(/\.$/, ''))) return [];
    return { ...target, isKubernetes: KUBERNETES_URL.test(url), isAsked: ASKS_FOR.test(before) };
  });
  return urls.findLast(({ isAsked }) => isAsked) ?? urls[0];
}

/** Never the proxy. `mayQuoteProxy`: the error is about the proxy's URL, so any that was not requested may be that, with its password. */
function wantedIn(whole: string, mayQuoteProxy: boolean): Wanted | undefined {
  const line = mayQuoteProxy ? whole.replace(/(?<!\b(Get|Head|Post|Put|access) ['"]?)https?:\/\/.*/, '') : whole;
  const [named, url] = [firstOf(WANTED.slice(0, 2), line), urlIn(line)];
  const found = named ?? url ?? firstOf(WANTED, line);
  const isKubernetes = named ? /url: \/(api\/v1\/(namespaces|nodes|pods)|apis\/)/.test(line) : url?.isKubernetes;
  return found && { scheme: 'https', ...found, isKubernetes };
}

const PROXY_PORTS = [3128, 3129, 8080, 8118, 8888, 9400, 9480];
const KUBERNETES_WORDS =
  /failed to (sync|list|watch) \*|caches? (to )?(be )?sync|leaderelection|resource lock|server groups|Unable to connect to the server|Error from server|dialing backend|upgrad(e|ing) connection|do connect handshake|server preface|\bapi-?server\b|\bIMDS\b|instance metadata/i;

/** Without colours, without the no-break spaces of a chat, and without the escapes of JSON and of quoted fields. */
function plain(line: string): string {
  return stripVTControlCharacters(line)
    .replaceAll('\u00a0', ' ')
    .replace(/\\+u00([2-7][\da-f])/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
    .replace(/\\+(["'/])/g, '$1')
    .replace(/\\+[nrt]/g, ' ');
}

/** Most clients do not say that what they failed to dial was their proxy. Its name or its port does. */
function isProxy(dialled: Address, wanted: Wanted | undefined, known: readonly Address[]): boolean {
  if (known.some(({ host, port }) => host === dialled.host && port === (dialled.port ?? port))) return true;
  if (wanted?.host === dialled.host || /\.svc\b/.test(dialled.host)) return false;
  const hasProxyPort = PROXY_PORTS.includes(dialled.port ?? 0);
  const hasProxyName = /(^|[.-])((web)?proxy|squid)\d*([.-]|$)/.test(dialled.host) && dialled.port !== 443;
  if (!wanted) return hasProxyName || (hasProxyPort && (dialled.port !== 8080 || !isLoopback(dialled.host)));
  // The API server dials a webhook's pod in the place of its Service.
  if (localityOf(wanted.host, wanted.port) === 'cluster') return dialled.port === 3128;
  return !parseIp(dialled.host) || (dialled.port !== undefined && dialled.port !== effectivePort(wanted));
}

function localityIn(line: string, wanted: Wanted | undefined): Locality | 'unknown' {
  if (!wanted) return KUBERNETES_WORDS.test(line) ? 'cluster' : 'unknown';
  const locality = localityOf(wanted.host, wanted.port);
  if (!wanted.isKubernetes) return locality;
  // A name may be that of another cluster, to which the proxy is the right way.
  return locality === 'cluster' || parseIp(wanted.host) ? 'cluster' : 'site';
}

/** The causes of the stage, corrected by who made the call and what it asked for. */
function causesOf({ stage }: Symptom, line: string, wanted: Wanted | undefined): readonly Cause[] {
  const usual = CAUSES_BY_STAGE[stage][localityIn(line, wanted)];
  // Few API servers have a proxy, and many a firewall before their webhooks.
  if (/calling (admission )?webhook/.test(line)) return preferring('not-proxy', usual);
  // A pod's health check never needs the proxy. Java ignores NO_PROXY, so its own list is often forgotten.
  if (/ probe (failed|errored)/.test(line) || (!wanted && /Unable to tunnel through proxy/.test(line)))
    return preferring('missing-no-proxy', usual);
  if (stage === 'no-alternative-name' && /proxyconnect/.test(line)) return ['incomplete-certificate'];
  if (stage !== 'login' || usual[0] !== 'login-needed') return usual;
  // The registry was reached through the same proxy, which asks for a login only for hosts that it does not list.
  const isRedirected =
    /:\/\/[^\s/]+\/(?!v2\/)\S*\bsha256\b/.test(line) ||
    REGISTRIES.some(({ blobs }) => blobs?.includes(wanted?.host ?? ''));
  if (isRedirected) return ['denied-by-proxy', 'login-needed'];
  return /\/blobs\/sha256/.test(line) ? ['login-needed', 'denied-by-proxy'] : usual;
}

const PROXY_DIAL = SYMPTOMS.find(({ stage }) => stage === 'proxy-dial');

/** `proxies` are those that the manifests name. */
export function recognize(written: string, proxies: readonly Address[] = []): Detected | undefined {
  const text = plain(written);
  const found = SYMPTOMS.find(({ patterns }) => patterns.some((pattern) => pattern.test(text)));
  if (!found) return undefined;
  // A part of a string keeps the whole alive, which here is a large piece of the log.
  const line = Buffer.from(text).toString();
  const named = wantedIn(line, found.stage === 'proxy-url');
  const dialled = found.stage.startsWith('proxy-') ? undefined : firstOf(DIALLED, line);
  const isOfProxy = dialled !== undefined && isProxy(dialled, named, proxies);
  const symptom = isOfProxy && found.stage === 'direct-dial' ? (PROXY_DIAL ?? found) : found;
  const wanted = named ?? (dialled && !isOfProxy ? { scheme: 'https', ...dialled } : undefined);
  const causes = [...causesOf(symptom, line, wanted)];
  // Only Go is sure to say so when the address that it failed to dial was its proxy's.
  const mayBeProxy = symptom.stage === 'direct-dial' && !named && dialled?.port !== 443 && !/\bdial tcp/.test(line);
  if (mayBeProxy && !causes.includes('proxy-unreachable')) causes.push('proxy-unreachable');
  return causes.length > 0 ? { symptom, wanted, causes } : undefined;
}
