/** Brings each URL of a cluster's former proxy, each former login, and the Secret that holds them, to what is declared. */

import { annotation, Diagnostic, LOGIN_REVISION, Manifest, untilAcknowledged } from '../../core/documents';
import { isLoopback, joinHostPort, originOf, splitProxyUrl, validateProxyUrl, withUserinfo } from '../../core/network';
import { Message, setAt, stringAt, stringsIn, unique } from '../../core/values';
import { isActive, Topology } from '../../model';
import { ProxyRequest } from '../../model/writing';
import { ImportRecord } from './record';
import { cannotRewrite, editTexts, GONE, Text, textsIn, withoutComments } from './texts';

/** The proxy that a cluster's manifests had before anything was written. */
export interface FormerProxy {
  /** With their logins, where those are shown. */
  readonly http: readonly string[];
  readonly https: readonly string[];
  readonly lists: readonly string[];
  readonly hadLogin: boolean;
  readonly revision?: string;
}

/** How a variable, apt, dnf, curl and their like are told a proxy. */
const TOLD =
  /(?:\bhttps?_proxy["']?[ \t]*[=:]|^proxy[ \t]*=|::Proxy |\bcurl\b[^\n|;&]{0,500} (?:-x|--proxy)[ =]?)[ \t]*["']?(https?:\/\/[^\s"';]+)/gim;

/** A cluster without settings of its platform may still tell its scripts a proxy. */
export function formerProxy(
  { object, settings }: Topology,
  members: readonly Manifest[],
  recorded: readonly string[] = [],
): FormerProxy {
  const active = settings.filter(isActive);
  const texts = active.length + recorded.length === 0 ? textsIn(members) : [];
  const told = texts.flatMap(({ value }) => Array.from(withoutComments(value).matchAll(TOLD), ([, url = '']) => url));
  const others = [...recorded, ...told.filter((url) => !validateProxyUrl(url) && !isLoopback(splitProxyUrl(url).host))];
  const urlsOf = (key: 'httpProxy' | 'httpsProxy'): string[] => active.flatMap((each) => each[key]?.value ?? []);
  const [http, https] = [[...urlsOf('httpProxy'), ...others], urlsOf('httpsProxy')];
  const hadLogin = active.some(({ hiddenUrls }) => hiddenUrls) || [...http, ...https].some((url) => url.includes('@'));
  const lists = active.map(({ noProxy }) => noProxy.text);
  return { http, https, lists, hadLogin, revision: annotation(object, LOGIN_REVISION)?.value };
}

/** Each mention of the hosts of some URLs, with what stands around it in a URL. */
function mentionsOf(urls: readonly string[]): RegExp {
  const hosts = unique(urls.map((url) => joinHostPort(splitProxyUrl(url).host, undefined).replace(/\W/g, '\\$&')));
  const host = String.raw`(?<![\w.-])\[?(?:${hosts.join('|')})\]?(?![\w-]|\.\w)`;
  return new RegExp(String.raw`(https?://(?:[^\s"'@]{1,2000}@)?)?${host}(:\d+)?`, 'gi');
}

function loginIn(url: string): string | undefined {
  const { userinfo } = splitProxyUrl(url);
  return userinfo && unescape(userinfo.replaceAll('%%', '%'));
}

/** What is to stand in the place of a URL, or why nothing can. */
function successorOf(
  url: string,
  line: string,
  text: Text,
  former: FormerProxy,
  request: ProxyRequest,
): string | Message {
  const isAmong = (urls: readonly string[]): boolean => urls.some((each) => originOf(each) === originOf(url));
  const isHttps = isAmong(former.https) && (!isAmong(former.http) || /https(?!:\/\/)\W{0,2}_?proxy\W*$/i.test(line));
  const isDeclared = isAmong([request.httpProxy, request.httpsProxy]);
  const wanted = isHttps ? request.httpsProxy : request.httpProxy;
  const [login, { credentials }] = [loginIn(url), request];
  const isRevised = credentials?.revision !== undefined && credentials.revision !== former.revision;
  const isFormerLogin = [...former.http, ...former.https].some((each) => loginIn(each) === login);
  const needsLogin = credentials !== undefined && (login !== undefined || !former.hadLogin);
  const isStale = login === undefined ? needsLogin : login !== loginIn(wanted) && (isFormerLogin || isRevised);
  if (isDeclared && !isStale) return url;

  const what = isDeclared ? 'the proxy without its declared login' : `the old proxy ${originOf(url)}`;
  const fix = `Write ${withUserinfo(wanted, undefined)} here${needsLogin ? ' with the login' : ''}, or remove the URL.`;
  if (text.isScript) return { id: 'script', message: `This script uses ${what}, and scripts are not edited.`, fix };
  const isUnfillable = credentials?.kind === 'secret' || (credentials?.kind === 'placeholder' && text.place.encoded);
  if (needsLogin && (login === undefined || isUnfillable)) {
    const why = login === undefined ? 'where every user of the machine could read it' : 'where it cannot be filled in';
    return { id: 'login', message: `This file uses ${what}. The login is not written here, ${why}.`, fix };
  }
  const next = withUserinfo(isDeclared ? url : wanted, needsLogin ? splitProxyUrl(wanted).userinfo : undefined);
  return /^\s*(Default)?Environment=/.test(line) ? next.replaceAll('%', '%%') : next.replace(/\/$/, '');
}

/** The old proxy's host beside the word, as in `-Dhttp.proxyHost=`. In a list it is only an entry. */
function isToldAsHost(line: string): boolean {
  return /proxy[\w.-]{0,8}["']?[ \t]*[=: ][ \t]*["']?$/i.test(line) && !/no[_-]?proxy|nonproxy/i.test(line);
}

export function rewriteUrls(objects: readonly Manifest[], former: FormerProxy, request?: ProxyRequest): Diagnostic[] {
  const known = [...former.http, ...former.https];
  const declared = request ? [request.httpProxy, request.httpsProxy] : [];
  const hosts = declared.map((url) => splitProxyUrl(url).host.toLowerCase());
  const diagnostics: Diagnostic[] = [];
  const mentions = mentionsOf(known);
  editTexts(known.length > 0 ? objects : [], (text) =>
    text.value.replace(mentions, (url, scheme: string | undefined, port: string | undefined, at: number) => {
      const line = text.value.slice(text.value.lastIndexOf('\n', at) + 1, at);
      const { host } = splitProxyUrl(url);
      const isUrl =
        Boolean(scheme ?? (port && !/no[_-]?proxy/i.test(line))) &&
        known.some((each) => originOf(each) === originOf(url));
      const isHost = !scheme && !port && isToldAsHost(line) && !hosts.includes(host.toLowerCase());
      if (!(isUrl || isHost) || (text.isScript && /^\s*#/.test(line))) return url;
      // A template has spaces, so it is not matched as the login that it is.
      if (line.endsWith('}}@') && declared.some((each) => originOf(each) === originOf(url))) return url;
      const message = `${host} is no longer the declared proxy, but it is still used here, in a format that cannot be edited automatically.`;
      const left = { id: 'host', message, fix: request ? 'Write the new proxy here.' : 'Remove it.' };
      const next = request && isUrl ? successorOf(url, line, text, former, request) : left;
      if (typeof next === 'string') return next;
      diagnostics.push(cannotRewrite(text, url.slice(url.lastIndexOf('@') + 1), { ...next, data: { host } }));
      return url;
    }),
  );
  return diagnostics;
}

/** A line that does nothing but set a proxy or its list. */
const SETTING =
  /^[ \t]*(?:export +|(?:Default)?Environment=)?(?:["']?(?:(?:https?|ftp|all|no)[-_]?proxy|proxy|https?|additionalNo)[ \t]*=[ \t]*(?:"[^"\n]*"|[^\s]*)[ \t]*)+(?:\r?\n|$)|^[ \t]*Acquire::\w+::Proxy\b.*\n?/gim;

/** For a cluster that no longer has a proxy. Another program's own proxy, such as a cache for apt, stays. */
export function removeSettings(objects: readonly Manifest[], former: FormerProxy): void {
  const mentions = mentionsOf([...former.http, ...former.https]);
  const isOurs = (line: string): boolean =>
    line.search(mentions) >= 0 || /no[-_]?proxy|additionalNo|DIRECT|\$\{?https?_proxy/i.test(line);
  editTexts(objects, ({ value, place, isScript }) => {
    // A class's own variable may hold the URL and the list under any names.
    const isWhole = value.includes(',')
      ? former.lists.some((list) => list.includes(value))
      : /^\0\/?$/.test(value.replace(mentions, '\0'));
    if (isWhole && place.path.includes('variables')) return '';
    const next = isScript ? value : value.replace(SETTING, (line) => (isOurs(line) ? '' : line));
    return next !== value && /^\s*(\[\w+\]\s*)?$/.test(next) ? '' : next;
  });
}

/**
 * For an imported cluster whose URLs are in a Secret, which is not among its objects. Has its files read from the Secret
 * that is declared now, or takes them out so that the declared URLs are written.
 */
export function replaceSecret(
  objects: readonly Manifest[],
  record: ImportRecord,
  request?: ProxyRequest,
): Diagnostic[] {
  const { secretName, proxies } = record;
  const credentials = request?.credentials;
  if (secretName === undefined) return [];
  if (request && credentials?.kind === 'secret' && credentials.secretName === secretName) {
    const known = proxies.map(originOf);
    const hasMoved = [request.httpProxy, request.httpsProxy].some((url) => !known.includes(originOf(url)));
    if (!hasMoved || credentials.revision !== undefined) return [];
    const message = `The proxy's address changes, but nodes read its URLs from the Secret ${secretName}, and only when they first boot.`;
    const fix = 'Write the new URLs into that Secret. Then set credentials.revision, which replaces the nodes.';
    const about = { rule: 'old-setting', id: 'secret', data: { secretName }, message, fix };
    return [untilAcknowledged({ ...about, severity: 'error', prop: ['proxy', 'httpProxy'] })];
  }
  const texts = objects.flatMap((object) => stringsIn(object).map(([path, text]) => ({ object, path, text })));
  for (const { object, path, text } of texts) {
    if (text !== secretName || path.slice(-3).join() !== 'contentFrom,secret,name') continue;
    const file = stringAt(object, [...path.slice(0, -3), 'path']) ?? '';
    // The same Secret may hold other files.
    if (!/proxy|\.service\.d\/|\/default\/|environment|\.env$/i.test(file)) continue;
    if (credentials?.kind === 'secret') {
      setAt(object, path, credentials.secretName);
      continue;
    }
    setAt(object, path, GONE);
    const isItsLine = (line: string): boolean => line.trim().replace('=-', '=') === `EnvironmentFile=${file}`;
    editTexts([object], ({ value }) => value.replace(/^.*\n?/gm, (line) => (isItsLine(line) ? '' : line)));
  }
  return [];
}
