/** The hosts in an error line: the one that the client wanted, and the one that it dialled. */
import { parseHost } from '../../core/network';
import { parseTarget } from '../../model/clients';

export interface Named {
  readonly host: string;
  readonly port?: number;
}

export interface Wanted extends Named {
  readonly scheme: string;
  /** Its path is one of Kubernetes' API, or of a kubelet. */
  readonly isKubernetes?: boolean;
}

const HOST = '(\\[[\\da-f:.]+\\]|[a-z\\d][\\w.-]*)';
const ADDRESS = `${HOST}(?::(\\d+))?`;
const pattern = (source: string): RegExp => new RegExp(source, 'i');

/** What stands before a URL that was asked for. Any other may be the proxy's own, or a page of help. */
const ASKS_FOR =
  /(\b(get|post|put|patch|delete|head|options|connect|for|to|fetch(ing)?|access(ing)?|download(ing)?|url|uri|resource|from|clone|index|source|reach|repository)\b[\s:='"`(<[]*|\bErr:\d* |-- {2})$/i;
const IS_NO_DESTINATION =
  /(prox(y|ies)( url| address| syntax in| scheme for)?|see( also)?|visit|refer to|details here|information( at)?|help|docs|parse)[\s:='"(<[]*$/i;

/** In the order in which they are trusted. */
const WANTED = [
  `(?:TCP|TAG|NONE)_?\\w*/\\d+ \\d+ CONNECT ${ADDRESS}`,
  `HTTPSConnectionPool\\(host='([^']+)', port=(\\d+)`,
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

function firstOf(patterns: readonly RegExp[], line: string): Named | undefined {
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
    const target =
      IS_NO_DESTINATION.test(before) || /^https?:\/\/[^@]*[/#?][^@]*@(?!sha256)/.test(url.replace(/\/@/g, '/'))
        ? undefined
        : parseTarget(url.replace(/[:,;\]]+$/, (end) => (url.includes('[') && end.startsWith(']') ? ']' : '')));
    const isKubernetes =
      /^https:\/\/[^/]+:\d+\/(apis?|version|healthz|readyz|livez|openapi|containerLogs|exec|stats)\b/.test(url);
    return target && parseHost(target.host.replace(/\.$/, ''))
      ? { ...target, isKubernetes, isAsked: ASKS_FOR.test(before) }
      : [];
  });
  return urls.findLast(({ isAsked }) => isAsked) ?? urls[0];
}

/** Never the proxy. `mayQuoteProxy`: the error is about the proxy's URL, so any that was not requested may be that, with its password. */
export function wantedIn(whole: string, mayQuoteProxy: boolean): Wanted | undefined {
  const line = mayQuoteProxy ? whole.replace(/(?<!\b(Get|Head|Post|Put|access) ['"]?)https?:\/\/.*/, '') : whole;
  const [named, url] = [firstOf(WANTED.slice(0, 2), line), urlIn(line)];
  const found = named ?? url ?? firstOf(WANTED, line);
  return (
    found && {
      scheme: 'https',
      ...found,
      isKubernetes: named ? /url: \/(api\/v1\/(namespaces|nodes|pods)|apis\/)/.test(line) : url?.isKubernetes,
    }
  );
}

/** The destination if the call went direct, and else the proxy. */
export function dialledIn(line: string): Named | undefined {
  return firstOf(DIALLED, line);
}
