import { domainToASCII } from 'node:url';
import { memoize } from '../values';
import { parseIp } from './address';

/** Splits off a port, and takes the brackets off an IPv6 address. */
export function splitHostPort(text: string): { host: string; port?: string } {
  const match = /^\[([^\]]*)\](?::(.*))?$/s.exec(text) ?? /^([^:]*):([^:]*)$/.exec(text);
  return match ? { host: match[1] ?? '', port: match[2] } : { host: text };
}

export function bracketed(host: string): string {
  return host.includes(':') ? `[${host}]` : host;
}

export function joinHostPort(host: string, port?: number | string): string {
  return port === undefined ? host : `${bracketed(host)}:${port}`;
}

export function isPort(text: string): boolean {
  return /^\d{1,5}$/.test(text) && Number(text) >= 1 && Number(text) <= 65535;
}

/** Lower case, and IDN as punycode: the form in which a name goes over the wire. */
export function asciiName(name: string): string {
  return /^[ -~]*$/.test(name) ? name.toLowerCase() : domainToASCII(name) || name;
}

/** Whether a lower-case text is a DNS name. A last label of digits is a mistyped address. */
export function isName(name: string): boolean {
  return name.length <= 253 && /^(?:(?!-)[a-z0-9_-]{1,63}(?<!-)(?:\.(?=.)|$))+$/.test(name) && !/(^|\.)\d+$/.test(name);
}

/** The canonical spelling of a name or an address. */
export const parseHost = memoize((text): string | undefined => {
  const name = asciiName(text);
  return parseIp(text.replace(/^\[(.*)\]$/, '$1'))?.text ?? (isName(name) ? name : undefined);
});

/** The host and the port of a URL, of `host:port`, or of an image reference such as `mirror.example.net:8443/ocp`. */
export function authorityIn(text: string): { host?: string; port?: number } {
  const authority = text.replace(/^[a-z][a-z0-9+.-]*:\/\//i, '').split(/[/?#]/)[0] ?? '';
  const { host, port = /^http:/i.test(text) ? '80' : '' } = splitHostPort(
    authority.slice(authority.lastIndexOf('@') + 1),
  );
  return { host: parseHost(host), port: isPort(port) ? Number(port) : undefined };
}

export function hostIn(text: string): string | undefined {
  return authorityIn(text).host;
}
