import { sortEntries } from '../core/network';
import { capitalize, unique } from '../core/values';
import { describeRoute, entryOf, type Route } from './route';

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
    return `${dialling}, and this entry sends that direct. If the way is wrong, ${route.otherwise}.`;
  if (route.way === 'proxy')
    return `${dialling}, which must go through the proxy; with this entry, ${route.otherwise}.`;
  return route.isPrecaution
    ? `${dialling}, but ${route.otherwise}. The entry is a precaution.`
    : `${dialling}; through the proxy, ${route.otherwise}.`;
}

/** The entries that the direct routes need, and some further ones, in the canonical order. */
export function deriveEntries(routes: readonly Route[], further: readonly string[]): string[] {
  const needed = routes.flatMap((route) => (route.way === 'direct' && entryOf(route)) || []);
  return sortEntries(unique([...needed, ...further]));
}

/** Reasons cost more than the list, and a large fleet never asks for them. */
export function lazyList(text: string, explain: () => readonly NoProxyEntry[]): NoProxyList {
  let entries: readonly NoProxyEntry[] | undefined;
  return {
    get entries() {
      return (entries ??= explain());
    },
    toString: () => text,
  };
}
