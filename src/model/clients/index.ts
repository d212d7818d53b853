/** The table of clients, and which way one of them sends a URL or a whole destination. */
import { type Cidr, ipOf, parseIp, parseRange, sizeOf } from '../../core/network/address';
import type { Destination } from '../../core/network/destination';
import { asciiName, bracketed, isPort, splitHostPort } from '../../core/network/host';
import { showUrl } from '../../core/network/proxy-url';
import { InputError, memoize, quote, suggest } from '../../core/values';
import { busyboxWget, curl, oldCurl, wget } from './curl-wget';
import { go, oldGo } from './go';
import { java } from './java';
import { type ClientModel, type RouteResult, splitWords, type Target } from './model';
import { axios, node } from './node';
import { httpx, requests, urllib } from './python';
import { ruby } from './ruby';

export const CLIENTS = {
  go,
  'go-1.10': oldGo,
  curl,
  'curl-7.61': oldCurl,
  wget,
  'busybox-wget': busyboxWget,
  'python-urllib': urllib,
  'python-requests': requests,
  'python-httpx': httpx,
  node,
  axios,
  ruby,
  java,
} satisfies Record<string, ClientModel>;

/** An HTTP client whose way of reading a list is modelled. */
export type ClientId = keyof typeof CLIENTS;

export const CLIENT_IDS = Object.keys(CLIENTS) as ClientId[];

export function isClientId(id: string): id is ClientId {
  return Object.hasOwn(CLIENTS, id);
}

/** Not `new URL()`, which normalises away the very spellings that clients differ on. */
export function parseTarget(url: string): Target | undefined {
  const [, scheme, authority] = /^(https?):\/\/(?:[^/?#]*@)?([^/?#\s]+)(?:[/?#]|$)/i.exec(url) ?? [];
  if (!scheme || !authority) return undefined;
  const { host, port } = splitHostPort(authority);
  if (host === '' || !/^\d{0,5}$/.test(port ?? '')) return undefined;
  return { scheme: scheme.toLowerCase(), host: asciiName(host), port: port ? Number(port) : undefined };
}

/** A bare host, with or without a port, is taken to be dialled by HTTPS. */
export function asUrl(text: string): string {
  if (text.includes('://')) return text;
  if (text.includes('/') && parseRange(text))
    throw new InputError(`${quote(text)} is a range, and a URL needs one host. Give one of its addresses.`);
  const url = `https://${parseIp(text) ? bracketed(text) : text}`;
  if (!isPort(String(parseTarget(url)?.port ?? 443)))
    throw new InputError(`${quote(showUrl(url))} has no such port. Give one from 1 to 65535.`);
  return url;
}

export function parseTargetOrThrow(url: string): Target {
  const target = parseTarget(url);
  if (target) return target;
  throw new InputError(`${quote(showUrl(String(url)))} is not an HTTP URL. Write it as https://host:port/.`);
}

/** The question that `routeFor` answers. */
export interface RouteQuery {
  /** The value of `no_proxy`; for Java, of `http.nonProxyHosts`. */
  readonly noProxy: string;
  readonly url: string;
  readonly client: ClientId;
}

/** Which way a client sends a request under a list, and the entry that decides it. Nothing is resolved or dialled. */
export function routeFor({ noProxy, url, client }: RouteQuery): RouteResult {
  if (!isClientId(client))
    throw new InputError(`${quote(String(client))} is not a known client. ${suggest(String(client), CLIENT_IDS)}`);
  if (typeof noProxy !== 'string') throw new InputError('noProxy is not a string. Join the entries with commas.');
  return { ...CLIENTS[client].compile(noProxy)(parseTargetOrThrow(url)) };
}

/** Which way a whole destination goes. `partly`: only some addresses of a network go direct. */
export interface Coverage {
  readonly way: RouteResult['route'] | 'partly' | 'unknown';
  readonly entry?: string;
}

const addressText = memoize((key) => ipOf(key.startsWith('4') ? 4 : 6, BigInt(key.slice(1))).text);

/** A list's answer changes only at the edges of its ranges, so the addresses on both sides of them tell the whole. */
function probes(cidr: Cidr, listed: readonly Cidr[]): string[] {
  // The network and broadcast addresses are nobody's.
  const margin = sizeOf(cidr) > 2n ? 1n : 0n;
  const [low, high] = [cidr.first + margin, cidr.last - margin];
  const values = [low, high];
  for (const { family, first, last } of listed) {
    if (family !== cidr.family || last < low || first > high || (first <= low && last >= high)) continue;
    values.push(...[first - 1n, first, last + 1n].filter((value) => value > low && value < high));
  }
  return values.map((value) => addressText(`${cidr.family}${value}`));
}

export function coverageBy(client: ClientId, noProxy: string): (destination: Destination) => Coverage {
  const match = CLIENTS[client].compile(noProxy);
  const ask = (host: string, port?: number): Coverage => {
    const { route, entry } = match({ scheme: 'https', host, port });
    return { way: route, entry };
  };
  let listed: Cidr[] | undefined;
  return (destination) => {
    if (destination.kind === 'unknown') return { way: 'unknown' };
    if (destination.kind === 'host') return ask(destination.host, destination.port);
    if (destination.kind === 'domain') return ask(destination.sample);
    listed ??= splitWords(noProxy).flatMap((entry) => parseRange(entry) ?? []);
    const [host = '', ...others] = probes(destination.cidr, listed);
    const first = ask(host, destination.port);
    return others.every((other) => ask(other, destination.port).way === first.way) ? first : { way: 'partly' };
  };
}
