import { asciiName, bracketed, isPort, parseIp, parseRange, showUrl, splitHostPort } from '../../core/network';
import { InputError, quote, suggest } from '../../core/values';
import { curl, oldCurl } from './curl';
import { go, oldGo } from './go';
import { java } from './java';
import type { ClientModel, RouteResult, Target } from './model';
import { axios, node } from './node';
import { httpx, requests, urllib } from './python';
import { ruby } from './ruby';
import { busyboxWget, wget } from './wget';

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
    throw new InputError(`${quote(text)} is a range, which nothing can dial. Give one of its addresses.`);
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
  if (!isClientId(client)) {
    throw new InputError(`${quote(String(client))} is not a known client. ${suggest(String(client), CLIENT_IDS)}`);
  }
  if (typeof noProxy !== 'string') throw new InputError('noProxy is not a string. Join the entries with commas.');
  return { ...CLIENTS[client].compile(noProxy)(parseTargetOrThrow(url)) };
}
