import { faultyPieces, isProxied, placeOfPiece, type Rule } from '..';
import { type Cidr, hasHostBits, hostBitsFault, parseCidr } from '../../core/network';

function withHostBits(entry: string): Cidr | undefined {
  const cidr = parseCidr(entry);
  return cidr && hasHostBits(cidr) ? cidr : undefined;
}

export const hostBits: Rule = {
  id: 'host-bits',
  summary: 'A CIDR has host bits set. Clients mask them, so 172.30.0.0/8 exempts all of 172.0.0.0/8.',
  remedy: 'Write the range that is meant.',
  judgesParts: true,
  check(topology) {
    if (!isProxied(topology)) return [];
    const listed = topology.settings.flatMap(({ noProxy }) =>
      faultyPieces(noProxy, withHostBits).flatMap((entry) => {
        const cidr = withHostBits(entry);
        return cidr ? { cidr, place: placeOfPiece(noProxy, entry) } : [];
      }),
    );
    const faulty = [...listed, ...topology.networks.filter(({ cidr }) => hasHostBits(cidr))];
    return faulty.map(({ cidr, place }) => ({ ...hostBitsFault(cidr), severity: 'warning', place }));
  },
};
