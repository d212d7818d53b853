/** What a change does to the lists, the routes, the CAs, the URLs and the findings. */
import { diagnosticsIn } from '../audit/analyze';
import { day } from '../core/certificates';
import { type Diagnostic, type Finding, messageKey, SEVERITIES, splitJoined, toFinding } from '../core/documents';
import { showUrl } from '../core/network';
import { groupBy, sameJson, unique, uniqueBy, without } from '../core/values';
import { commaSeparated } from '../model/clients/model';
import { evaluate, gravestFirst } from '../model/evaluate';
import type { Effect, PlatformTopology, ReadOptions } from '../model/platform';
import { trustedOnlyBy, effectIf, changeOf } from '../model/reading';
import { describeRoute, entriesOf, type Route } from '../model/route';
import { isActive, ProxySetting } from '../model/setting';
import { type Topology } from '../model/topology';

export type LoginChange = 'gained' | 'lost' | 'changed';

type AddedAndRemoved<T> = Readonly<Record<'added' | 'removed', readonly T[]>>;

export interface Details {
  readonly entries: AddedAndRemoved<string> & { readonly reordered: boolean };
  readonly routes: readonly Readonly<Record<'route' | 'from' | 'to', string>>[];
  readonly certificates: AddedAndRemoved<{ readonly name: string; readonly expires: string }>;
  /** Each URL that changes, without its login. */
  readonly proxies: readonly Readonly<{ field: 'httpProxy' | 'httpsProxy'; from?: string; to?: string }>[];
  /** What happens to the proxy's login. Settings may differ in that. */
  readonly logins: readonly LoginChange[];
  /** What `check` finds after the change, and did not before it. */
  readonly findings: readonly Finding[];
}

function settingIds(...topologies: Topology[]): string[] {
  return unique(topologies.flatMap(({ settings }) => settings.map(({ id }) => id)));
}

type Side = ProxySetting | undefined;

/** Each setting with its own past. The first one stands in on a side that has none of its id. */
export function settingPairs(before: Topology, after: Topology): [was: Side, is: Side][] {
  const own = ({ settings }: Topology, id: string): Side => settings.find((each) => each.id === id) ?? settings[0];
  return settingIds(before, after).map((id) => [own(before, id), own(after, id)]);
}

function listsOf(topology: Topology): string[] {
  return unique(topology.settings.map(({ noProxy }) => noProxy.text));
}

export function entryChanges(before: Topology, after: Topology): Details['entries'] {
  // Each list is compared with its own past, or an entry that leaves only one of them would not show.
  const listOf = (topology: Topology, id: string): string[] => {
    const own = topology.settings.find((setting) => setting.id === id);
    return (own ? [own.noProxy.text] : listsOf(topology)).flatMap(commaSeparated);
  };
  const only = (one: Topology, other: Topology): string[] =>
    unique(settingIds(before, after).flatMap((id) => without(listOf(one, id), listOf(other, id)))).map(showUrl);
  const [added, removed] = [only(after, before), only(before, after)];
  const reordered = added.length + removed.length === 0 && !sameJson(listsOf(before).sort(), listsOf(after).sort());
  return { added, removed, reordered };
}

/** Which way each route goes under a setting, or under the first one where there is none of that id. */
function waysUnder({ settings, gaps = [] }: Topology, id: string, routes: readonly Route[]): (route: Route) => string {
  const active = settings.filter(isActive);
  const setting = active.find((each) => each.id === id) ?? active[0];
  const outcomes = groupBy(setting ? gravestFirst(evaluate(setting, routes)) : [], ({ route }) => route);
  return (route) => outcomes.get(route)?.[0]?.goes ?? (gaps.length > 0 ? 'unknown' : 'direct');
}

export function routeChanges(before: Topology, after: Topology): Details['routes'] {
  const changes = (after.settings.length > 0 ? after : before).settings.flatMap(({ routes, id }) => {
    const [was, is] = [waysUnder(before, id, routes), waysUnder(after, id, routes)];
    return routes.map((route) => ({ route: describeRoute(route), from: was(route), to: is(route) }));
  });
  const [from, to] = [before.apiForwarder?.way, after.apiForwarder?.way];
  if (from && to) changes.push({ route: "pods connect to the API server through their node's forwarder", from, to });
  const changed = changes.filter((each) => each.from !== each.to);
  return uniqueBy(changed, ({ route }) => route);
}

export function certificateChanges(before: Topology, after: Topology): Details['certificates'] {
  const only = (one: Topology, other: Topology): Details['certificates']['added'] => {
    const own = uniqueBy(trustedOnlyBy(one, other), (each) => each.fingerprint);
    return own.map(({ name, notAfter }) => ({ name, expires: day(notAfter) }));
  };
  return { added: only(after, before), removed: only(before, after) };
}

/** A fleet file tells the URLs that its manifests keep in a Secret. */
export function proxyChanges(before: PlatformTopology, after: PlatformTopology): Details['proxies'] {
  const [old, next] = [before, after].map(({ inventory, object }) => inventory.sourceOf(object).wanted);
  const changes = (['httpProxy', 'httpsProxy'] as const).flatMap((field) =>
    settingPairs(before, after).flatMap(([was, is]) => {
      const isHidden = [was, is].some((setting) => setting?.hiddenUrls && !setting[field]);
      const urlOf = (setting: Side, wanted: typeof old): string | undefined => {
        const url = (isHidden ? wanted?.[field] : undefined) ?? setting?.[field]?.value;
        return url && showUrl(url).replace('***@', '');
      };
      const [from, to] = [urlOf(was, old), urlOf(is, next)];
      return from === to || (isHidden && !(from && to)) ? [] : { field, from, to };
    }),
  );
  return uniqueBy(changes, (each) => JSON.stringify(each));
}

/** What a fleet file changes, and its manifests do not show. `known` is what they do show. */
export function hiddenEffects(before: PlatformTopology, after: PlatformTopology, known: readonly Effect[]): Effect[] {
  const [old, next] = [before, after].map(({ inventory, object }) => inventory.sourceOf(object).wanted);
  if (!old || !next) return [];
  const isMoved = old.httpProxy !== next.httpProxy || old.httpsProxy !== next.httpsProxy;
  const isInSecret = isMoved && after.settings.some(({ hiddenUrls }) => hiddenUrls);
  const rolls = known.some(({ impact }) => impact === 'rolls-nodes');
  const advice = rolls
    ? 'Update the Secret first, or the new nodes get the old proxy.'
    : 'The nodes keep the old proxy until you update the Secret and change credentials.revision.';
  const moves = `The proxy's URL changes, but nodes read it from your own Secret. ${advice}`;
  const listed = listsOf(after).flatMap(commaSeparated);
  // Without a pin, a new entry is left out only where a wider one covers it, and one that a route needs stays rightly.
  const missing = next.isPinned ? without(without(next.entries, old.entries), listed) : [];
  const left = without(without(old.entries, next.entries), next.isPinned ? [] : entriesOf(after.routes));
  const stuck = [...missing, ...left.filter((entry) => listed.includes(entry))];
  const why = next.isPinned ? 'pinnedNoProxy overrides it' : 'its noProxy still has the entry';
  return [
    ...effectIf(isInSecret, rolls ? 'unknown' : 'not-delivered', moves),
    ...changeOf(stuck, 'not-delivered', `in the fleet file does not reach the cluster: ${why}`),
  ];
}

/** Those with a fault that there is more of than before, at its severity or a graver one. */
export function newFindings(after: PlatformTopology, options: ReadOptions, before?: PlatformTopology): Finding[] {
  // An entry that one list gains does not make up for the same one that another list loses.
  const faultsOf = (diagnostic: Diagnostic): Diagnostic[] =>
    splitJoined(diagnostic).map((each) => ({ ...each, data: { ...each.data, setting: diagnostic.data?.setting } }));
  const keyOf = (fault: Diagnostic): string => fault.severity + messageKey(fault);
  // An error also counts as a warning and as an info, so one that gets milder is not new.
  const atEachSeverity = (fault: Diagnostic): Diagnostic[] =>
    SEVERITIES.slice(SEVERITIES.indexOf(fault.severity)).map((severity) => ({ ...fault, severity }));
  const [old, next] = [before ? diagnosticsIn(before, options) : [], diagnosticsIn(after, options)];
  const [was, is] = [old, next].map((all) => groupBy(all.flatMap(faultsOf).flatMap(atEachSeverity), keyOf));
  const hasGrown = (key: string): boolean => (is?.get(key)?.length ?? 0) > (was?.get(key)?.length ?? 0);
  const added = next.filter((each) => faultsOf(each).map(keyOf).some(hasGrown));
  return uniqueBy(added, messageKey).map(toFinding);
}
