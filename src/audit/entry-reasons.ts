/** Why each entry of a list is there. */
import { parseRange, showUrl } from '../core/network';
import { unique } from '../core/values';
import { coverageBy } from '../model/clients';
import { commaSeparated } from '../model/clients/model';
import { type NoProxyEntry, type NoProxyList, reasonFor } from '../model/no-proxy-list';
import { entryOf, type Route } from '../model/route';
import type { ApiForwarder, Topology } from '../model/topology';

function serves(entry: string, route: Route): boolean {
  const { way, entry: decided } = coverageBy('go', entry)(route.destination);
  const wanted = entryOf(route) ?? '';
  // Other spellings of a domain serve the clients that need them, and an address serves those that are blind to its CIDR.
  const bare = (name: string): string => name.replace(/^\*?\.|\.$/g, '');
  const isSpelling = route.way === 'direct' && bare(wanted) === bare(entry);
  return isSpelling || decided !== undefined || (way === 'partly' && parseRange(entry) !== undefined);
}

function forwarderReasons(entry: string, forwarder: ApiForwarder | undefined): string[] {
  return forwarder?.entries.includes(entry)
    ? [`It makes ${forwarder.decider} send the nodes' API forwarder direct.`]
    : [];
}

export function explainEntries(list: string, routes: readonly Route[], topology?: Topology): NoProxyEntry[] {
  return commaSeparated(list).map((entry) => ({
    value: showUrl(entry),
    reasons: unique([
      ...routes.filter((route) => serves(entry, route)).map(reasonFor),
      ...forwarderReasons(entry, topology?.apiForwarder),
    ]),
  }));
}

/** Reasons cost more than the list, and a large fleet never asks for them. */
export function explainedList(text: string, routes: readonly Route[], topology?: Topology): NoProxyList {
  let entries: readonly NoProxyEntry[] | undefined;
  return {
    get entries() {
      return (entries ??= explainEntries(text, routes, topology));
    },
    toString: () => text,
  };
}
