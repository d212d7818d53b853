import type { Diagnostic } from '../../core/documents';
import { type Message, series } from '../../core/values';
import { type ClientId, CLIENTS } from '../clients';

/** A limit of a client that the user has named is a warning; of one that may not be there at all, an info. Its message follows their names. */
export function clientLimit(
  named: readonly ClientId[] | undefined,
  affected: readonly ClientId[],
  limit: Message,
): Diagnostic[] {
  if (affected.length === 0) return [];
  const message = `${series(affected.map((id) => `${CLIENTS[id].name} (${id})`))} ${limit.message}`;
  return [{ ...limit, rule: 'client-limit', severity: named ? 'warning' : 'info', prop: ['clients'], message }];
}
