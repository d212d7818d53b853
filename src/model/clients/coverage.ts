import { type Cidr, type Destination, ipOf, parseRange, sizeOf } from '../../core/network';
import { memoize } from '../../core/values';
import { type ClientId, CLIENTS } from '.';
import { type RouteResult, splitLoosely } from './model';

/** Which way a whole destination goes. `partly`: only some addresses of a network go direct. */
export interface Coverage {
  readonly way: RouteResult['route'] | 'partly' | 'unknown';
  readonly entry?: string;
}

type Coverer = (destination: Destination) => Coverage;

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

export function coverageBy(client: ClientId, noProxy: string): Coverer {
  const match = CLIENTS[client].compile(noProxy);
  const ask = (host: string, port?: number): Coverage => {
    const { route, entry } = match({ scheme: 'https', host, port });
    return { way: route, entry };
  };
  let listed: Cidr[] | undefined;
  return (destination) => {
    switch (destination.kind) {
      case 'unknown':
        return { way: 'unknown' };
      case 'host':
        return ask(destination.host, destination.port);
      case 'domain':
        return ask(destination.sample);
      case 'network': {
        listed ??= splitLoosely(noProxy)
          .map(parseRange)
          .filter((range) => range !== undefined);
        const [host = '', ...others] = probes(destination.cidr, listed);
        const first = ask(host, destination.port);
        return others.every((other) => ask(other, destination.port).way === first.way) ? first : { way: 'partly' };
      }
    }
  };
}
