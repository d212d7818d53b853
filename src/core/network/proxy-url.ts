import { memoize, type Message, replacePlaceholders } from '../values';
import { isPort, joinHostPort, parseHost, splitHostPort } from './host';

/** A proxy URL in parts, as its author meant it. `new URL()` would add a slash and drop a default port. */
interface ProxyUrl {
  /** In lower case. */
  readonly scheme?: string;
  readonly userinfo?: string;
  readonly host: string;
  readonly port?: string;
  /** Path, query and fragment. */
  readonly rest: string;
}

const SCHEME = /^([a-z][a-z0-9+.-]*):\/\//i;

export const splitProxyUrl = memoize((url): ProxyUrl => {
  const [prefix = '', scheme] = SCHEME.exec(url) ?? [];
  const at = url.lastIndexOf('@');
  const [, authority = '', rest = ''] = /^([^/?#]*)(.*)$/s.exec(url.slice(Math.max(at + 1, prefix.length))) ?? [];
  const userinfo = at < 0 ? undefined : url.slice(prefix.length, at);
  return { scheme: scheme?.toLowerCase(), userinfo, ...splitHostPort(authority), rest };
}, 256);

export function withUserinfo(url: string, userinfo: string | undefined): string {
  const prefix = SCHEME.exec(url)?.[0] ?? '';
  const tail = url.slice(Math.max(url.lastIndexOf('@') + 1, prefix.length));
  return `${prefix}${userinfo === undefined ? '' : `${userinfo}@`}${tail}`;
}

/** Whether what stands after the login, or in the place of one, is a host and a port and nothing more that may be a password. */
function isPlainAddress(text: string): boolean {
  const { userinfo = '', host, port, rest } = splitProxyUrl(replacePlaceholders(text, '1'));
  // As in host:3128@user:1234.
  if (/\.[a-z\d]+:\d+$/i.test(userinfo) && !host.includes('.')) return false;
  if (/%40|:/.test(rest)) return false;
  return port === undefined
    ? !host.includes(':') || (/^[\da-f.]*(:[\da-f.]*){2,7}(%\w+)?$/i.test(host) && /::|(:.*){7}/.test(host))
    : port === '' || isPort(port) || (host.includes('.') && /^\d+$/.test(port));
}

/** A URL, or an entry, that is safe to print. A mistyped one may have its password anywhere, so nothing of it is shown. */
export function showUrl(url: string): string {
  if (!/[:@]/.test(url)) return url;
  const shown = url.includes('@') ? withUserinfo(url, '***') : url;
  const parts = url.includes('@') ? [url.trim()] : url.split(/[\s,;|"']+/);
  return parts.every(isPlainAddress) ? shown : `${SCHEME.exec(url)?.[0] ?? ''}***`;
}

export function portOf({ scheme, port }: ProxyUrl): number {
  return port ? Number(port) : scheme === 'https' ? 443 : 80;
}

/** One spelling for the scheme, host and port of a proxy, which is what a login is given for. */
export function originOf(url: string): string {
  const parts = splitProxyUrl(url);
  return `${parts.scheme ?? 'http'}://${joinHostPort(parts.host.toLowerCase(), portOf(parts))}`;
}

/** Some proxies take a key in the place of a user's name. No person's name is such a long run with digits in it. */
export function isToken(user: string): boolean {
  return /[a-z\d]{16}/i.test(user) && /\d.*[a-z].*\d/i.test(user);
}

/** Whether a URL holds a password or a key itself, and not a placeholder for one. */
export function hasPassword(url: string): boolean {
  const literal = replacePlaceholders(splitProxyUrl(url).userinfo ?? '', '\0');
  return /:.*[^\0]|^[^\0]+:$/s.test(literal) || isToken(literal);
}

/** A text without the logins of its URLs. */
export function hideLogins(text: string): string {
  return text.replace(/(:\/\/?)[^\s"']*@/g, '$1***@');
}

/** Escapes all but the unreserved characters, so that the result is inert in a URL, a shell and a template. */
export function percentEncode(text: string): string {
  return text.replace(/[^\w.~-]+/g, (run) => Buffer.from(run).toString('hex').toUpperCase().replace(/../g, '%$&'));
}

/** What keeps clients from using a URL as their proxy, credentials and a missing scheme aside. */
export const validateProxyUrl = memoize((url): Message | undefined => {
  const { host, port, rest } = splitProxyUrl(url);
  const because = (id: string, why: string, fix: string): Message => ({ id, message: `The proxy URL ${why}.`, fix });
  if (/\s/.test(withUserinfo(url, undefined)) || /^\s/.test(url))
    return because('url-white-space', 'contains white space', 'Remove the white space.');
  if (!parseHost(host.replace(/\.$/, '')) || (host.includes(':') && !url.includes('['))) {
    const fix = 'Write it as http://proxy.example.com:3128. Put an IPv6 address in brackets.';
    return because('url-bad-host', 'has no valid host', fix);
  }
  if (port && !isPort(port)) {
    const fix =
      'End it with a port from 1 to 65535. Write a login as user:password@host, with a plain @ before the host.';
    return because('url-bad-port', 'has no valid port', fix);
  }
  if (/\.(pac|dat)$/i.test(rest)) {
    const fix = 'Use the proxy that the script names.';
    return because('url-pac-file', 'is an auto-configuration script, which only browsers run', fix);
  }
  return undefined;
}, 256);

/** Hides credentials in any text, such as a line of a manifest. It would rather hide too much. */
export function redact(text: string): string {
  const masked = text.replace(/((?:pass(?:word|wd)?|secret|token)["']?\s*[=:]\s*)\S.*/i, '$1***');
  const at = masked.lastIndexOf('@');
  const scheme = masked.indexOf('://');
  const head = scheme >= 0 && scheme < at ? `${masked.slice(0, scheme + 3)}***${masked.slice(at)}` : masked;
  const withoutLogins = head.replace(/(?<![^\s"'=,])[^\s"'=,:]+:(?!\/\/\*\*\*@)[^\s"']{1,500}@(?!sha256:)/g, '***@');
  // From a URL that does not parse onwards, all may be a part of its password.
  const broken = [...withoutLogins.matchAll(/[^\s"'=,[\]{}]+/g)].find(
    ([word]) => !word.includes('@sha256:') && /:./.test(word) && showUrl(word) !== word,
  );
  return broken ? withoutLogins.slice(0, broken.index) + showUrl(broken[0]) : withoutLogins;
}
