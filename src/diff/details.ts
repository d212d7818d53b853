/** What a change does to a list, a route, a CA and a URL. */
import { day } from '../core/certificates';
import { showUrl } from '../core/network';
import { groupBy, sameJson, series, unique, uniqueBy } from '../core/values';
import {
  certificatesIn,
  describeRoute,
  type Effect,
  evaluate,
  gravestFirst,
  isActive,
  isHidden,
  notYetTrusted,
  type PlatformTopology,
  type Route,
  type Topology,
} from '../model';
import { commaSeparated } from '../model/clients/model';
import type { Change } from '.';

function listsOf(topology: Topology): string[] {
  return unique(topology.settings.map(({ noProxy }) => noProxy.text));
}

export function entryChanges(before: Topology, after: Topology): Change['entries'] {
  // Each list is held against its own past, or an entry that leaves only one of them would not show.
  const ids = unique([before, after].flatMap(({ settings }) => settings.map(({ id }) => id)));
  const entriesOf = (topology: Topology, id: string): string[] => {
    const own = topology.settings.find((setting) => setting.id === id);
    return (own ? [own.noProxy.text] : listsOf(topology)).flatMap(commaSeparated);
  };
  const only = (one: Topology, other: Topology): string[] =>
    unique(
      ids.flatMap((id) => {
        const others = new Set(entriesOf(other, id));
        return entriesOf(one, id).filter((entry) => !others.has(entry));
      }),
    ).map(showUrl);
  const [added, removed] = [only(after, before), only(before, after)];
  return {
    added,
    removed,
    reordered: added.length + removed.length === 0 && !sameJson(listsOf(before).sort(), listsOf(after).sort()),
  };
}

/** Which way each route goes under a setting, or under the first one where there is none of that id. */
function waysUnder({ settings, gaps = [] }: Topology, id: string, routes: readonly Route[]): (route: Route) => string {
  const active = settings.filter(isActive);
  const setting = active.find((each) => each.id === id) ?? active[0];
  const outcomes = groupBy(setting ? gravestFirst(evaluate(setting, routes)) : [], ({ route }) => route);
  return (route) => outcomes.get(route)?.[0]?.goes ?? (gaps.length > 0 ? 'unknown' : 'direct');
}

export function routeChanges(before: Topology, after: Topology): Change['routes'] {
  const changes = (after.settings.length > 0 ? after : before).settings.flatMap(({ routes, id }) => {
    const [was, is] = [waysUnder(before, id, routes), waysUnder(after, id, routes)];
    return routes.map((route) => ({ route: describeRoute(route), from: was(route), to: is(route) }));
  });
  if (before.apiForwarder && after.apiForwarder)
    changes.push({
      route: "pods dial the API server through their node's forwarder",
      from: before.apiForwarder.way,
      to: after.apiForwarder.way,
    });
  return uniqueBy(
    changes.filter(({ from, to }) => from !== to),
    ({ route }) => route,
  );
}

export function certificateChanges(before: Topology, after: Topology): Change['certificates'] {
  const only = (one: Topology, other: Topology): Change['certificates']['added'] => {
    const own = other.trust.some(isHidden) ? [] : notYetTrusted(certificatesIn(one.trust), other.trust);
    return uniqueBy(own, (each) => each.fingerprint).map(({ name, notAfter }) => ({ name, expires: day(notAfter) }));
  };
  return { added: only(after, before), removed: only(before, after) };
}

/** Without its login. */
function shown(url: string | undefined): string | undefined {
  return url && showUrl(url).replace('***@', '');
}

/** A fleet file tells the URLs that its manifests keep in a Secret. */
export function proxyChanges(before: PlatformTopology, after: PlatformTopology): Change['proxies'] {
  const [old, next] = [before, after].map(({ inventory, object }) => inventory.sourceOf(object).wanted);
  const ids = unique([before, after].flatMap(({ settings }) => settings.map(({ id }) => id)));
  const changes = (['httpProxy', 'httpsProxy'] as const).flatMap((field) =>
    ids.flatMap((id) => {
      const [was, is] = [before, after].map(({ settings }) => settings.find((each) => each.id === id) ?? settings[0]);
      const isHidden = [was, is].some((setting) => setting?.hiddenUrls && !setting[field]);
      const [from, to] = (
        isHidden
          ? [old?.[field] ?? was?.[field]?.value, next?.[field] ?? is?.[field]?.value]
          : [was?.[field]?.value, is?.[field]?.value]
      ).map(shown);
      return from === to || (isHidden && !(from && to)) ? [] : { field, from, to };
    }),
  );
  return uniqueBy(changes, (each) => JSON.stringify(each));
}

/** What a fleet file changes, and its manifests do not show. */
export function hiddenEffects(before: PlatformTopology, after: PlatformTopology): Effect[] {
  const [old, next] = [before, after].map(({ inventory, object }) => inventory.sourceOf(object).wanted);
  if (!old || !next) return [];
  const effects: Effect[] = [];
  if (
    after.settings.some(({ hiddenUrls }) => hiddenUrls) &&
    (old.httpProxy !== next.httpProxy || old.httpsProxy !== next.httpsProxy)
  ) {
    const reason =
      'The proxy moves, but its URLs are in your own Secret. The nodes stay on the old one until you rewrite that and roll them.';
    effects.push({ impact: 'unknown', reason });
  }
  const moved = [
    ...next.entries.filter((entry) => !old.entries.includes(entry)),
    ...old.entries.filter((entry) => !next.entries.includes(entry)),
  ];
  if (moved.length > 0 && sameJson(listsOf(before), listsOf(after))) {
    const why = next.isPinned
      ? 'pinnedNoProxy holds the list as it is'
      : 'a list that the manifests have is only added to, and only where it falls short';
    effects.push({
      impact: 'none',
      reason: `The change of ${series(moved)} in the fleet file does not reach the cluster: ${why}.`,
    });
  }
  return effects;
}
