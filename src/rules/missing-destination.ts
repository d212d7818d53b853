import { type ClientId, CLIENTS } from '../clients';
import type { Coverage, Coverer } from '../clients/coverage';
import { toNonProxyHosts } from '../clients/java';
import { readsCidrs, readsIpv6, readsList } from '../clients/spelling';
import { ANNOTATIONS, atMost, type Problem, SEVERITIES } from '../core/documents';
import { isLoopback, parseIp, parseRange } from '../core/network';
import { capitalize, series, uniqueBy } from '../core/values';
import {
  addEntry,
  coverageOf,
  describeRoute,
  entryOf,
  isActive,
  type ListField,
  piecesOf,
  type ProxySetting,
  type Route,
  type Rule,
  type Topology,
} from '../model';

/** What no entry could fix is left to client-dialect. A pod's list holds no IPv6 CIDR, which would crash httpx. */
function canBeSaid({ destination }: Route, client: ClientId, topology: Topology): boolean {
  if (topology.role === 'cluster') return true;
  if (destination.kind === 'network') return destination.cidr.family === 4 && (client === 'java' || readsCidrs(client));
  return (
    destination.kind !== 'host' || parseIp(destination.host)?.family !== 6 || client === 'java' || readsIpv6(client)
  );
}

function listsAnAddress(list: ListField): boolean {
  return piecesOf(list).some((piece) => {
    const range = parseRange(piece.trim());
    return range ? !isLoopback(range.written.text) : /^\s*(\*\s*$|\d+\.[\d.]*\*)/.test(piece);
  });
}

function problemOf(route: Route, way: Coverage['way'], { noProxy }: ProxySetting, client: ClientId): Problem {
  const entry = entryOf(route);
  const spelled = entry && client === 'java' ? toNonProxyHosts([entry]).slice(0, 16).join('|') : entry;
  const whose = client === 'go' ? '' : ` (as ${CLIENTS[client].name} reads the list)`;
  const safe = entry !== undefined && way === 'proxy' && route.severity !== 'info' && !route.mayBePublic;
  const dialling = capitalize(describeRoute(route));
  const { destination } = route;
  const unknownEntry =
    destination.kind === 'unknown' && destination.annotation === ANNOTATIONS.services
      ? 'the service network and its first address'
      : route.to;
  return {
    severity: way === 'partly' ? atMost(route.severity, 'warning') : route.severity,
    message: route.isPrecaution
      ? `${dialling}, which the list does not ${way === 'partly' ? 'wholly ' : ''}cover. That is harmless as far as is known: ${route.otherwise}.`
      : `${dialling} ${way === 'partly' ? 'partly ' : ''}through the proxy${whose}, so ${route.otherwise}.`,
    fix: `Add ${spelled ?? unknownEntry} to ${noProxy.label}${route.isPrecaution ? ' with its next change, as a precaution' : ''}.`,
    place: noProxy.place,
    prop: destination.kind === 'unknown' ? destination.props[0] : undefined,
    edits: safe ? addEntry(noProxy, entry) : undefined,
  };
}

function checkSetting(setting: ProxySetting, topology: Topology): Problem[] {
  const missed: { route: Route; way: Coverage['way']; client: ClientId }[] = [];
  for (const client of setting.clients) {
    if (client !== 'go' && !readsList(client)) continue;
    // Go always matches a route's own entry, so most lists never need its matcher.
    const literal = new Set(client === 'go' ? [...piecesOf(setting.noProxy), ...setting.platformEntries] : []);
    let cover: Coverer | undefined;
    for (const route of setting.routes) {
      if (route.way !== 'direct' || literal.has(entryOf(route) ?? ',') || !canBeSaid(route, client, topology)) continue;
      const { destination } = route;
      const surelyMissed =
        route.isMissed || (destination.kind === 'unknown' && destination.isAddress && !listsAnAddress(setting.noProxy));
      const way = surelyMissed ? 'proxy' : (cover ??= coverageOf(setting, client))(destination).way;
      if (way === 'proxy' || way === 'partly') missed.push({ route, way, client });
    }
  }
  // Routes that one entry would mend are one finding: the gravest, which names the others.
  missed.sort((a, b) => SEVERITIES.indexOf(a.route.severity) - SEVERITIES.indexOf(b.route.severity));
  return uniqueBy(missed, ({ route }) => entryOf(route)).map(({ route, way, client }) => {
    const problem = problemOf(route, way, setting, client);
    const others = uniqueBy(
      missed.map((each) => each.route),
      describeRoute,
    ).filter((other) => other !== route && !other.isPrecaution && entryOf(other) === entryOf(route));
    return others.length === 0
      ? problem
      : { ...problem, message: `${problem.message} Likewise, ${series(others.slice(0, 3).map(describeRoute))}.` };
  });
}

export const missingDestination: Rule = {
  id: 'missing-destination',
  summary: 'Something that must be reached direct is not covered by the list, as its client reads it.',
  remedy: 'Add the entry that the finding names. What the platform adds by itself is never asked for.',
  check: (topology) =>
    topology.settings
      .filter((setting) => isActive(setting) && !setting.noProxy.incomplete)
      .flatMap((setting) => checkSetting(setting, topology)),
};
