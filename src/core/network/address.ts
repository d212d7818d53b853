import { isIP } from 'node:net';
import * as ipaddr from 'ipaddr.js';
import { memoize } from '../values';

export type Family = 4 | 6;

export interface Ip {
  readonly family: Family;
  readonly value: bigint;
  /** The canonical spelling: for IPv6, compressed and in lower case. */
  readonly text: string;
}

export interface Cidr {
  readonly family: Family;
  readonly prefix: number;
  readonly first: bigint;
  readonly last: bigint;
  /** The canonical spelling, without host bits. */
  readonly text: string;
  /** The address before the slash, as it was written. */
  readonly written: Ip;
}

export const BITS = { 4: 32, 6: 128 } as const;

export function ipOf(family: Family, value: bigint): Ip {
  const bytes = Buffer.from(value.toString(16).padStart(BITS[family] / 4, '0'), 'hex');
  return { family, value, text: ipaddr.fromByteArray([...bytes]).toString() };
}

export function cidrOf(written: Ip, prefix: number): Cidr {
  const { family, value } = written;
  const hostMask = (1n << BigInt(BITS[family] - prefix)) - 1n;
  const first = value & ~hostMask;
  const base = first === value ? written : ipOf(family, first);
  return { family, prefix, first, last: first | hostMask, text: `${base.text}/${prefix}`, written };
}

const parseAnyRange = memoize((text): Cidr | undefined => {
  // ipaddr.js also takes `10.1`, octal, hex and zones, which no client does.
  const [, typed = '', length] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const family = isIP(typed);
  if ((family !== 4 && family !== 6) || Number(length) > BITS[family]) return undefined;
  const address = ipaddr.parse(typed);
  const value = address.toByteArray().reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  return cidrOf({ family, value, text: family === 4 ? typed : address.toString() }, Number(length ?? BITS[family]));
}, 8192);

/** A CIDR, or an address as the range of itself. Most of what is asked about is a name, which need not be looked up. */
export function parseRange(text: string): Cidr | undefined {
  return /^\d/.test(text) || text.includes(':') ? parseAnyRange(text) : undefined;
}

export function parseIp(text: string): Ip | undefined {
  return text.includes('/') ? undefined : parseRange(text)?.written;
}

export function parseCidr(text: string): Cidr | undefined {
  return text.includes('/') ? parseRange(text) : undefined;
}

export function hasHostBits(cidr: Cidr): boolean {
  return cidr.written.value !== cidr.first;
}

export function contains(cidr: Cidr, ip: Ip): boolean {
  return cidr.family === ip.family && cidr.first <= ip.value && ip.value <= cidr.last;
}

export function overlaps(a: Cidr, b: Cidr): boolean {
  return a.family === b.family && a.first <= b.last && b.first <= a.last;
}

export function sizeOf(cidr: Cidr): bigint {
  return cidr.last - cidr.first + 1n;
}

export function addressAt(cidr: Cidr, offset: bigint): Ip {
  return ipOf(cidr.family, cidr.first + offset > cidr.last ? cidr.last : cidr.first + offset);
}

/** An IPv6 address as eight full groups. */
export function expanded(ip: Ip): string {
  const digits = ip.value.toString(16).padStart(32, '0');
  return ip.family === 4 ? ip.text : digits.replace(/.{4}(?!$)/g, '$&:');
}

export function isLoopback(host: string): boolean {
  const ip = parseIp(host);
  if (!ip) return host === 'localhost';
  return ip.family === 4 ? ip.value >> 24n === 127n : ip.value === 1n;
}

/** Whether an address cannot be on the internet. */
export function isPrivate(ip: Ip): boolean {
  return ['private', 'uniqueLocal', 'carrierGradeNat', 'linkLocal'].includes(ipaddr.parse(ip.text).range());
}
