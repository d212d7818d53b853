import { domainToASCII } from 'node:url';
import { memoize } from '../values';
import { isLoopback, isPrivate, parseIp } from './address';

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
  const withoutLogin = authority.slice(authority.lastIndexOf('@') + 1);
  const { host, port = /^http:/i.test(text) ? '80' : '' } = splitHostPort(withoutLogin);
  return { host: parseHost(host), port: isPort(port) ? Number(port) : undefined };
}

export function hostIn(text: string): string | undefined {
  return authorityIn(text).host;
}

/** Where a host probably is, by its name or address alone. */
export type Locality = 'cluster' | 'site' | 'internet';

const CLUSTER_NAME =
  /^[^.]+$|\.svc($|\.)|\.cluster\.local$|^kubernetes\.default$|\.kube-system$|^api-int\.|^metadata\.google\.internal$|\.(ec2|compute)\.internal$/;
const SITE_NAME =
  /\.(local|localdomain|internal|lan|intra|intranet|corp|home|private|home\.arpa)$|(^|\.)(corp|internal|intranet)\./;
/** The API server's, the kubelet's, etcd's and the machine config server's. */
const CLUSTER_PORTS = [6443, 10250, 2379, 22623];

export function localityOf(name: string, port?: number): Locality {
  const host = name.replace(/\.$/, '');
  const ip = parseIp(host);
  const hasClusterPort = port !== undefined && CLUSTER_PORTS.includes(port);
  if (isLoopback(host) || host.startsWith('169.254.') || (!ip && CLUSTER_NAME.test(host))) return 'cluster';
  if (ip && isPrivate(ip)) return hasClusterPort ? 'cluster' : 'site';
  return hasClusterPort || (!ip && SITE_NAME.test(host)) ? 'site' : 'internet';
}

/** An image reference in its parts, as a container runtime completes it. */
export interface Image {
  readonly host: string;
  readonly port?: number;
  readonly repository: string;
  /** A digest, or else a tag. */
  readonly reference: string;
}

const REFERENCE =
  /^(?:([^/]*[.:][^/]*|localhost)\/)?([a-z0-9][a-z0-9._/-]{0,254})(?::(\w[\w.-]{0,127}))?(?:@([a-z0-9]+:[0-9a-f]{32,128}))?$/;

/** Nothing for a placeholder, or any other text that is no reference. */
export function parseImage(text: string): Image | undefined {
  const [, registry = 'docker.io', path, tag = 'latest', digest] = REFERENCE.exec(text) ?? [];
  const { host: name, port } = splitHostPort(registry);
  const host = parseHost(name);
  if (!path || !host || (port !== undefined && !isPort(port)) || /\.\.|\/\//.test(path)) return undefined;
  const repository = host === 'docker.io' && !path.includes('/') ? `library/${path}` : path;
  return { host, port: port === undefined ? undefined : Number(port), repository, reference: digest ?? tag };
}
