import { formatRef } from '../core/documents';
import { compareText, series, unique } from '../core/values';
import type { PlatformTopology } from '../model';

const MAX_NAMED = 3;

/** A few by their names, and the rest by their number. */
export function nameAll(owners: readonly PlatformTopology[]): string {
  const names = unique(owners.map(({ ref }) => formatRef(ref))).sort(compareText);
  return series(
    names.length > MAX_NAMED + 1 ? [...names.slice(0, MAX_NAMED), `${names.length - MAX_NAMED} more`] : names,
  );
}
