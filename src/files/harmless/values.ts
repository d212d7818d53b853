/** Single values that are known to hold no secret. Whatever is not recognised here may hold one. */
import { parsePem } from '../../core/certificates';
import { hasPassword, parseCidr, parseRange, splitProxyUrl } from '../../core/network';
import { hasPlaceholder, replacePlaceholders } from '../../core/values';

const SECRET_NAME =
  /pass(?!through)|pwd|(?<![a-z])(pw|pin|psk|otp|dsn|sas)(?![a-z])|secret|token|key|auth|cred|login|signature|cookie|session|salt|licen[cs]e|community/i;

/** These only refer to a secret, or say how one is used. */
const HARMLESS_NAME = /(name|ref|file|path|dir|mode|type|class|claim|prefix|plugins?|algs?|suites|policy)$/i;

export function namesSecret(name: string): boolean {
  return SECRET_NAME.test(name) && !HARMLESS_NAME.test(name);
}

const PATH =
  /^\/(bin|boot|data|dev|etc|home|lib|lib64|mnt|opt|proc|root|run|sbin|srv|sys|tmp|usr|var)(\/[\w.@+*-]+)*\/?$/;

/** Words in one letter case or in camel case, small numbers with their units, and names such as `eth0`, `k8s` and `v1beta1`. */
const WORD =
  /^(([a-z]{1,20}|[A-Z]{1,5}(?![a-z]))?([A-Z][a-z]{1,20}){0,6}[A-Z]{0,5}|[A-Z]{1,16}|[a-z]{0,4}\d{1,5}[a-z]{0,2}|\d{1,6}[KMGT]i?B?|(AES|SHA|TLS|VersionTLS|CHACHA|POLY|IPv)\d{1,4}|v\d(alpha|beta)\d)$/;

const HOST = /^[*.]{0,2}([a-z\d-]+\.)+[a-z]{2,12}\.?(:\d+)?$/;

export function isPath(text: string): boolean {
  return PATH.test(text);
}

export function isHostOrRange(text: string): boolean {
  return HOST.test(text) || parseRange(text.replace(/^\[(.*)\](:\d+)?$|^([\d.]+):\d+$/, '$1$3')) !== undefined;
}

/** A word, a host, a path, an image, or a URL without a login or a query. */
export function isPlainWord(word: string): boolean {
  const text = replacePlaceholders(word, 'x');
  if (text.length > 512) return false;
  if (isPath(text) || isHostOrRange(text)) return true;
  const [, login, host = '', rest = ''] = /^(?:[a-z\d]+:\/\/)?(?:(.*)@(?!sha256:))?([^/]*)(.*)$/s.exec(text) ?? [];
  // Only a placeholder may stand for a login's password.
  if (login !== undefined && (!hasPlaceholder(splitProxyUrl(word).userinfo ?? '') || hasPassword(word))) return false;
  const tail = rest.replace(/@sha256:[\da-f]{64}$/, '');
  const parts = (isHostOrRange(host) ? tail : host + tail).split(/[-_./:+*%<>]/);
  // A URL's path may be a token, of which capitals are the only sign.
  if (text.includes('://') && /[A-Z]/.test(tail)) return false;
  // A word, a colon and a word may be a login.
  return parts.every((part) => WORD.test(part)) && (isHostOrRange(host) || !/[a-z]:[a-z]/i.test(host));
}

/** One or more certificates and nothing else, maybe in base64. */
export function isCertificates(text: string, depth = 0): boolean {
  const rest = text.replace(/-----BEGIN CERTIFICATE-----[\w+/=\s]+-----END CERTIFICATE-----/g, '');
  if (rest !== text) return parsePem(text).faults.length === 0 && rest.split('\n').every(isBlankOrTitle);
  const mayBeBase64 = depth < 2 && /^[\w+/=\s]{200,}$/.test(text);
  return mayBeBase64 && isCertificates(Buffer.from(text, 'base64').toString(), depth + 1);
}

/** A system's bundle names each certificate in a comment. */
function isBlankOrTitle(line: string): boolean {
  return line.trim() === '' || (/^\s*#[^=]*$/.test(line) && !SECRET_NAME.test(line.replace(/authority/gi, '')));
}

/** Sentences of ordinary words, which speak of no secret. */
export function isProse(text: string): boolean {
  const isOrdinary = (word: string): boolean => isPlainWord(word) && (!/\d/.test(word) || /^[/v]|\.\w/.test(word));
  return !SECRET_NAME.test(text) && text.split(/[\s,;()"'`!?]+/).every(isOrdinary);
}

/** What stands under a name, such as a flag's or a variable's. It may be a list of values or of further flags. */
export function isHarmlessValue(name: string, value: string): boolean {
  const text = replacePlaceholders(value, '');
  if (/no_?proxy$|nonProxyHosts$/i.test(name)) return /^[\w.,;|*:/[\]\\ -]*$/.test(text);
  if (/^(true|false|\d{1,5}[smh])?$/i.test(text) || isPath(text) || parseCidr(text) || isCertificates(value))
    return true;
  if (/^(ssh|ecdsa)-[\w-]+ AAA[\w+/=.]*( [\w@.-]+)?$/.test(text.trim())) return true;
  if (name === 'sudo') return /^[A-Z=(): ]+$/.test(text);
  if (/thumbprint$/i.test(name)) return /^[\dA-F:]+$/i.test(text);
  if (namesSecret(name)) return false;
  // A placeholder may have spaces, and a mark stands in the place of a password.
  const words = replacePlaceholders(value, '${x}').split(/\s+|,(?=[\w-]+=)/);
  return words.every((word, index) => {
    if (/^-X(X:[+-]?\w+(=([\d.]+[kmg]?|\/[\w./-]+))?|(mx|ms|mn|ss)\d+[kmg]?)$/i.test(word)) return true;
    const [, key, rest = ''] = /^["']?-{0,2}([\w./-]+)=(.*)$/s.exec(word) ?? [];
    const unquoted = (key ? rest : word).replace(/^["']|["']$/g, '');
    if (key) return isPlainWord(key) && isHarmlessValue(key, unquoted);
    const isAfterSecret = words[index - 1]?.includes('=') === false && namesSecret(words[index - 1] ?? '');
    return isAfterSecret ? isPath(unquoted) : unquoted.split(/[,|]/).every(isPlainWord);
  });
}
