import type { Diagnostic } from '../../core/documents';
import { series } from '../../core/values';
import { type ClientId, CLIENTS } from '../clients';

/** A limit of a client that the user has named is a warning; of one that may not be there at all, a note. */
export function clientLimit(
  named: readonly ClientId[] | undefined,
  affected: readonly ClientId[],
  problem: string,
  fix: string,
): Diagnostic[] {
  if (affected.length === 0) return [];
  const message = `${series(affected.map((id) => `${CLIENTS[id].name} (${id})`))} ${problem}`;
  return [{ rule: 'client-limit', severity: named ? 'warning' : 'info', prop: ['clients'], message, fix }];
}
