/** One list for several clients. What each can read is asked of its model, so the two cannot drift apart. */
import { addressAt, type Cidr, parseCidr, parseIp, sizeOf, splitHostPort } from '../../core/network';
import { CLIENT_IDS, type ClientId, CLIENTS } from '.';
import { node22 } from './node';

const NOT_PORTABLE: readonly ClientId[] = ['go-1.10', 'curl-7.61', 'busybox-wget', 'java'];

/** Today's clients that read the variables. */
export const PORTABLE_CLIENTS: readonly ClientId[] = CLIENT_IDS.filter((id) => !NOT_PORTABLE.includes(id));

/** A variable may hold 128 KiB, and a list is in two of them. */
export const MAX_ADDRESSES_PER_CIDR = 1024;
export const MAX_ADDRESSES = 4096;

function wayOf(client: ClientId, noProxy: string, host: string, port?: number): string {
  return CLIENTS[client].compile(noProxy)({ scheme: 'http', host, port }).route;
}

/** Tells whether a client sends a host direct under an entry. */
function exempts(entry: string, host: string, port?: number): (client: ClientId) => boolean {
  return (client) => wayOf(client, entry, host, port) === 'direct';
}

export const readsList = exempts('a.test', 'a.test');
export const readsPorts = exempts('a.test:81', 'a.test', 81);
export const readsWildcards = exempts('*.a.test', 'www.a.test');
export const readsIpv6 = exempts('fd00::5', 'fd00::5');

export function readsCidrs(client: ClientId, family: 4 | 6 = 4): boolean {
  return (family === 4 ? wayOf(client, '10.0.0.0/8', '10.1.2.3') : wayOf(client, 'fd00::/8', 'fd00::5')) === 'direct';
}

/** Whether an entry makes every request of a client fail. */
export function crashesOn(client: ClientId, entry: string): boolean {
  return wayOf(client, entry, 'a.test') === 'error';
}

/** Whether an IPv6 entry also sends some IPv4 addresses direct. */
export function isMisledBy(client: ClientId, entry: string): boolean {
  const octet = /:(\d{1,3})$/.exec(entry)?.[1];
  return octet !== undefined && parseIp(entry)?.family === 6 && wayOf(client, entry, `203.0.113.${octet}`) === 'direct';
}

/** The ways that these clients send a host under a list. `node` stands for both releases that read one. */
export function waysOf(clients: readonly ClientId[], noProxy: string): (host: string) => Set<string> {
  const matchers = clients.filter(readsList).map((client) => CLIENTS[client].compile(noProxy));
  if (clients.includes('node')) matchers.push(node22(noProxy));
  return (host) => new Set(matchers.map((match) => match({ scheme: 'http', host }).route));
}

/** A domain in both forms, where the clients would otherwise disagree on the name itself or on what is below it. */
export function domainForms(entry: string, clients: readonly ClientId[]): string[] {
  const name = entry.replace(/^\./, '');
  const probe = entry.startsWith('.') ? name : `www.${name}`;
  const ways = waysOf(clients, entry)(probe);
  const agree = entry.startsWith('.') ? ways.size < 2 : !ways.has('proxy');
  return agree ? [entry] : [name, `.${name}`];
}

/** A canonical entry of the user's own, as the clients need it. Nothing, if it would crash one. */
export function spell(entry: string, clients: readonly ClientId[]): string[] {
  if (parseCidr(entry)) return clients.some((client) => crashesOn(client, entry)) ? [] : [entry];
  const { host, port } = splitHostPort(entry);
  if (port !== undefined && !parseIp(host) && clients.filter(readsList).every(readsPorts)) return [entry];
  return parseIp(host) ? [host] : domainForms(host, clients);
}

/** The first addresses of a CIDR, up to the limit. */
export function writtenOut(cidr: Cidr): string[] {
  const length = Math.min(MAX_ADDRESSES_PER_CIDR, Number(sizeOf(cidr)));
  return Array.from({ length }, (_, offset) => addressAt(cidr, BigInt(offset)).text);
}
