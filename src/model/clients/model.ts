/** The shape of a client's model, and the few comparisons that the models share. */
import { contains, parseCidr, parseIp } from '../../core/network';

/** Which way a client sends a request. `error`: it fails before sending anything. */
export interface RouteResult {
  readonly route: 'direct' | 'proxy' | 'error';
  /** The entry that decided. Absent when none matched, or when the client exempts the host by itself. */
  readonly entry?: string;
}

/** The parts of a URL that matter to a list. */
export interface Target {
  readonly scheme: string;
  /** In lower case and without brackets, but otherwise as written. */
  readonly host: string;
  /** Only if the URL spells one. */
  readonly port?: number;
}

type Matcher = (target: Target) => RouteResult;

export interface ClientModel {
  readonly name: string;
  /** The variables that it reads for each purpose, the winner first. */
  readonly variables: Readonly<Record<'http' | 'https' | 'list', readonly string[]>>;
  /** An empty `no_proxy` hides `NO_PROXY`. */
  readonly emptyHides?: boolean;
  compile(noProxy: string): Matcher;
}

export const LOWER_WINS: ClientModel['variables'] = {
  http: ['http_proxy', 'HTTP_PROXY'],
  https: ['https_proxy', 'HTTPS_PROXY'],
  list: ['no_proxy', 'NO_PROXY'],
};

export const DIRECT: RouteResult = { route: 'direct' };
export const PROXY: RouteResult = { route: 'proxy' };
export const EVERYTHING: Matcher = () => ({ route: 'direct', entry: '*' });

export function decidedBy(entry: string | undefined): RouteResult {
  return entry === undefined ? PROXY : { route: 'direct', entry };
}

/** A matcher that goes direct on the first entry that passes `test`, which gets it in lower case. */
export function anyEntry(entries: readonly string[], test: (entry: string, target: Target) => boolean): Matcher {
  const lower = entries.map((entry) => entry.toLowerCase());
  return (target) => decidedBy(entries[lower.findIndex((entry) => test(entry, target))]);
}

export function commaSeparated(list: string): string[] {
  const entries = list.split(',').map((entry) => entry.trim());
  return entries.filter(Boolean);
}

export function splitWords(list: string): string[] {
  return list.split(/[,\s]+/).filter(Boolean);
}

/** The host is the name or lies below it. This compares text, so it also hits addresses. */
export function isInDomain(host: string, name: string): boolean {
  return host === name || host.endsWith(`.${name}`);
}

/** With a leading dot only subdomains match; without one, the name too. */
export function matchesDomainEntry(host: string, entry: string): boolean {
  return entry.startsWith('.') ? host.endsWith(entry) : isInDomain(host, entry);
}

export function effectivePort({ scheme, port }: Target): number {
  return port ?? (scheme === 'https' ? 443 : 80);
}

/** The entry without a final `:digits`, or nothing if that is another port than the target's. */
export function onPort(entry: string, target: Target): string | undefined {
  const [, name = entry, port] = /^(.+):(\d+)$/.exec(entry) ?? [];
  return Number(port) && Number(port) !== effectivePort(target) ? undefined : name;
}

export function inCidr(host: string, entry: string): boolean {
  const [ip, cidr] = [parseIp(host), parseCidr(entry)];
  return ip !== undefined && cidr !== undefined && contains(cidr, ip);
}
