/** Deriving a list from routes, and the edits that rules offer for a list. */
import type { Edit } from '../core/documents';
import { parseRange } from '../core/network/address';
import { cidrOfPattern, parseEntry, sortEntries, splitEntries } from '../core/network/entry';
import { hostIn, splitHostPort } from '../core/network/host';
import { capitalize, unique } from '../core/values';
import { describeRoute, entryOf, type Route } from './route';
import type { ListField } from './setting';

/** One entry of a list, and why it is there. */
export interface NoProxyEntry {
  readonly value: string;
  readonly reasons: readonly string[];
}

/** A derived list. `toString()` gives it as it is written: joined by commas. */
export interface NoProxyList {
  readonly entries: readonly NoProxyEntry[];
  toString(): string;
}

/** Why an entry that covers a route is there, or should not be. */
export function reasonFor(route: Route): string {
  const dialling = capitalize(describeRoute(route));
  if (route.way === 'either')
    return `${dialling}, and this entry makes them bypass the proxy. If they need the proxy, ${route.otherwise}.`;
  if (route.way === 'proxy')
    return `${dialling}, which must go through the proxy; with this entry, ${route.otherwise}.`;
  return route.isPrecaution
    ? `A precaution, in case ${describeRoute(route)}. Nothing is known to need it, because ${route.otherwise}.`
    : `${dialling}; through the proxy, ${route.otherwise}.`;
}

/** The entries that the direct routes need, and some further ones, in the canonical order. */
export function deriveEntries(routes: readonly Route[], further: readonly string[]): string[] {
  const needed = routes.flatMap((route) => (route.way === 'direct' && entryOf(route)) || []);
  return sortEntries(unique([...needed, ...further]));
}

export function addEntry({ copies, items }: ListField, entry: string, isLastResort = false): Edit[] {
  return copies.map((place) => ({ kind: 'add-entry', place, entry, sequence: items !== undefined, isLastResort }));
}

/** The entries that someone meant by a piece, without ports. Nothing, if that takes a guess. */
export function meantBy(piece: string): string[] | undefined {
  const entries = splitEntries(piece.replace(/[“”„‘’]/g, '')).map((typed) => {
    const entry = parseRange(typed)
      ? typed
      : (cidrOfPattern(typed) ?? parseEntry(/^https?:\/\/[^/@]*\/?$/i.test(typed) ? (hostIn(typed) ?? typed) : typed));
    return typeof entry === 'string' && splitHostPort(entry).port === undefined ? entry : undefined;
  });
  return entries.every((entry) => entry !== undefined) ? entries : undefined;
}

export function rewritePieces(list: ListField, change: (pieces: string[]) => string[]): Edit[] {
  const rewrite = (text: string): string => change(text.split(',')).join(',');
  return (list.items?.map(({ place }) => place) ?? list.copies).map((place) => ({ kind: 'rewrite', place, rewrite }));
}

export function replacePiece(list: ListField, piece: string, entries?: readonly string[]): Edit[] | undefined {
  // An item of a sequence is one entry, and cannot become several or none.
  if (!entries || (list.items && entries.length !== 1)) return undefined;
  return rewritePieces(list, (pieces) => pieces.flatMap((each) => (each.trim() === piece.trim() ? entries : each)));
}
