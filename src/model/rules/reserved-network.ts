import { describeNetwork, isVirtual, type Network, type Rule } from '..';
import type { Problem, Severity } from '../../core/documents';
import { overlaps, parseCidr } from '../../core/network';

export type Reservation = readonly [ranges: readonly string[], holder: string, severity: Severity];

const SPECIAL: Reservation = [
  ['0.0.0.0/8', '127.0.0.0/8', '169.254.0.0/16', '224.0.0.0/4', '::/127', 'fe80::/10', 'ff00::/8'],
  'is reserved for loopback, link-local or multicast',
  'error',
];

/** `further` are the platform's own reservations. A network is held against the first that it overlaps. */
export function inReservedRanges(networks: readonly Network[], further: readonly Reservation[] = []): Problem[] {
  const own = networks.filter(
    (network) => isVirtual(network) || (network.role === 'machines' && network.cidr.prefix > 0),
  );
  return own.flatMap((network): Problem[] => {
    for (const [ranges, holder, severity] of [SPECIAL, ...further]) {
      const range = ranges.map(parseCidr).find((cidr) => cidr && overlaps(cidr, network.cidr));
      if (!range) continue;
      const message = `The ${describeNetwork(network)} overlaps ${range.text}, which ${holder}.`;
      return [{ severity, message, fix: 'Choose another range.', place: network.place }];
    }
    return [];
  });
}

export const reservedNetwork: Rule = {
  id: 'reserved-network',
  summary: "A network overlaps a range that the internet protocols or the platform's network plugin have reserved.",
  remedy: 'Choose another range.',
  check: ({ role, networks }) => (role === 'cluster' ? inReservedRanges(networks) : []),
};
