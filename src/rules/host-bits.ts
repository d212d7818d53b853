import { hasHostBits, parseCidr } from '../core/address';
import { hostBitsFault } from '../core/entry';
import type { Problem } from '../core/finding';
import { isProxied, piecesOf, placeOfPiece } from '../platforms/setting';
import type { Rule } from './rule';

export const hostBits: Rule = {
  id: 'host-bits',
  summary: 'A CIDR has host bits set. Clients mask them, so 172.30.0.0/8 exempts all of 172.0.0.0/8.',
  remedy: 'Write the range that is meant.',
  check(subject) {
    if (!isProxied(subject)) return [];
    const listed = subject.settings.flatMap(({ noProxy }) =>
      piecesOf(noProxy).flatMap((piece) => {
        const cidr = parseCidr(piece.trim());
        return cidr && hasHostBits(cidr) ? { cidr, place: placeOfPiece(noProxy, piece) } : [];
      }),
    );
    return [...listed, ...subject.networks.filter(({ cidr }) => hasHostBits(cidr))].map(({ cidr, place }): Problem => ({
      ...hostBitsFault(cidr),
      severity: 'warning',
      place,
    }));
  },
};
