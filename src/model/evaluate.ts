/** The one place where a route is checked. `check`, `explain`, `diff` and the writer all ask here. */
import { ANNOTATIONS, SEVERITIES } from '../core/documents';
import { type Destination, isLoopback, isPrivate, parseIp, parseRange, sizeOf, withUserinfo } from '../core/network';
import { formatPath, hasPlaceholder, uniqueBy } from '../core/values';
import { type ClientId, type Coverage, coverageBy } from './clients';
import { commaSeparated } from './clients/model';
import { readsCidrs, readsIpv6 } from './clients/spelling';
import { entryOf, type Route, routeId } from './route';
import { isActive, type ListField, piecesOf, type ProxySetting, urlFields } from './setting';
import { isHidden, type MissingInput, type Topology } from './topology';

/** What becomes of one route, for one client of one setting. */
export interface Outcome {
  readonly setting: ProxySetting;
  readonly route: Route;
  readonly client: ClientId;
  readonly goes: Coverage['way'];
  readonly verdict: 'right' | 'wrong' | 'unknown';
  /** The entry that decided. */
  readonly entry?: string;
  /** For an unknown verdict, what would tell. */
  readonly missing?: string;
}

/** Matching alone cannot tell that a list misses an address which no manifest shows: no piece might be that address. */
function surelyMisses(list: ListField, destination: Destination): boolean {
  if (destination.kind !== 'unknown' || !destination.isAddress) return false;
  return !piecesOf(list).some((piece) => {
    const range = parseRange(piece.trim().replace(/^([\d.]+):\d+$/, '$1'));
    if (!range) return /^\s*(\*\s*$|\d+\.[\d.]*\*)/.test(piece) && !piece.trim().startsWith('127.');
    if (isLoopback(range.written.text) || /^(169\.254\.|0\.0\.0\.0\/32)/.test(range.text)) return false;
    // The API server's Service has the first address of a network.
    return destination.annotation !== ANNOTATIONS.services || sizeOf(range) > 1n || range.first % 16n === 1n;
  });
}

/** Whether some entry could send a destination direct for a client. */
function canBeListed(destination: Destination, client: ClientId, { isInherited }: ProxySetting): boolean {
  if (destination.kind === 'host')
    return parseIp(destination.host)?.family !== 6 || client === 'java' || readsIpv6(client);
  if (destination.kind !== 'network') return true;
  return destination.cidr.family === 4
    ? client === 'java' || readsCidrs(client)
    : !isInherited && readsCidrs(client, 6);
}

/** For an address that someone asks about. One that the setting has a route to is known to be outside the cluster. */
function mayBeInHiddenNetwork({ addsHiddenNetworks, routes }: ProxySetting, { way, destination }: Route): boolean {
  if (!addsHiddenNetworks || way !== 'either' || destination.kind !== 'host') return false;
  const ip = parseIp(destination.host);
  const known = routes.flatMap((route) => (route.way === 'direct' && entryOf(route)) || []);
  return ip !== undefined && isPrivate(ip) && coverageBy('go', known.join(','))(destination).way !== 'direct';
}

function outcomeOf(setting: ProxySetting, route: Route, client: ClientId, { way, entry }: Coverage): Outcome {
  const { destination } = route;
  const outcome = (goes: Outcome['goes'], missing?: string): Outcome => {
    const isRight = route.way === 'either' ? goes !== 'error' : goes === route.way;
    const verdict = missing ? 'unknown' : isRight ? 'right' : 'wrong';
    return { setting, route, client, goes, verdict, entry, missing };
  };
  if (way === 'direct') return outcome(way);
  if (setting.noProxy.incomplete) return outcome('unknown', 'the rest of noProxy');
  if (mayBeInHiddenNetwork(setting, route))
    return outcome('unknown', "the cluster's networks, which the platform adds to noProxy");
  if (route.isMissed || surelyMisses(setting.noProxy, destination)) return outcome('proxy');
  if (destination.kind === 'unknown') return outcome(way, `the address, which ${destination.annotation} can give`);
  const isBeyondLists = route.way === 'direct' && way !== 'error' && !canBeListed(destination, client, setting);
  return outcome(
    way,
    isBeyondLists ? 'whether anything connects to it, as these clients have no entry that could cover it' : undefined,
  );
}

/** For each client and route. The list is read with what the platform adds to it. */
export function evaluate(setting: ProxySetting, routes = setting.routes): Outcome[] {
  const list = [setting.noProxy.text, ...setting.platformEntries].join(',');
  return setting.clients.flatMap((client) => {
    const cover = coverageBy(client, list);
    return routes.map((route) => {
      const coverage = (route.client ? coverageBy(route.client, list) : cover)(route.destination);
      return outcomeOf(setting, route, route.client ?? client, coverage);
    });
  });
}

/** Under each setting that has a proxy. */
export function evaluateAll({ settings }: Topology): Outcome[] {
  return settings.filter(isActive).flatMap((setting) => evaluate(setting));
}

/** Whether the entry that decided is not the user's own. */
export function isByPlatform({ setting, entry = '' }: Outcome): boolean {
  return setting.platformEntries.includes(entry) && !commaSeparated(setting.noProxy.text).includes(entry);
}

/** The wrong ones first, then the unknown ones, and among each the gravest. */
export function gravestFirst(outcomes: readonly Outcome[]): Outcome[] {
  const rank = ({ verdict, route }: Outcome): number =>
    ['wrong', 'unknown', 'right'].indexOf(verdict) * SEVERITIES.length + SEVERITIES.indexOf(route.severity);
  return outcomes.toSorted((a, b) => rank(a) - rank(b));
}

const COMPUTED = { id: 'computed-setting', missing: 'A part of this proxy setting is computed, or is set elsewhere.' };

/** All that the input does not show of a topology, but for the addresses of single routes. */
export function missingInputsOf({ role, gaps = [], settings, trust }: Topology): MissingInput[] {
  const active = settings.filter((setting) => isActive(setting) || setting.isFragment);
  const elsewhere = 'has a placeholder, or is in an object that is not in the input.';
  const own = active.flatMap((setting): MissingInput[] => {
    const { label, place, noProxy, hiddenUrls } = setting;
    const fix = 'Check the rendered manifests, with the ConfigMaps and Secrets that they refer to.';
    const literal = urlFields(setting).filter(({ value }) => !hasPlaceholder(withUserinfo(value, undefined)));
    const isComputed = literal.length < urlFields(setting).length;
    // A setting that only passes variables on has no value that could be wrong, so it is only counted.
    if (role === 'settings' && noProxy.incomplete)
      return [{ place: noProxy.place, ...COMPUTED, fix: literal.length > 0 ? fix : undefined }];
    if (role === 'settings' && isComputed) return [{ place, ...COMPUTED }];
    const missing = `The value of ${noProxy.label} ${elsewhere}`;
    if (noProxy.incomplete)
      return [{ id: 'hidden-list', data: { setting: label }, place: noProxy.place, missing, fix }];
    return hiddenUrls || isComputed ? [{ place, missing: `The proxy URL of ${label} ${elsewhere}` }] : [];
  });
  const hidden = active.length > 0 ? trust.filter(isHidden) : [];
  const cas = hidden.map(({ place }) => ({ place, missing: `The CA at ${formatPath(place.path)} ${elsewhere}` }));
  return [...gaps, ...own, ...cas];
}

/** An incomplete list counts once, and not for each of its routes. */
export function countUnknown(topology: Topology, outcomes: readonly Outcome[]): number {
  const open = outcomes.filter(({ verdict, setting }) => verdict === 'unknown' && !setting.noProxy.incomplete);
  return missingInputsOf(topology).length + uniqueBy(open, ({ route }) => routeId(route)).length;
}
