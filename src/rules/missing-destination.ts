import { CLIENTS } from '../clients';
import { toNonProxyHosts } from '../clients/java';
import { readsList } from '../clients/spelling';
import { ANNOTATIONS, atMost, type Problem } from '../core/documents';
import { capitalize, groupBy, series, unique } from '../core/values';
import { addEntry, describeRoute, entryOf, gravestFirst, type Outcome, type Rule, type Topology } from '../model';

function problemOf({ route, goes, client, setting: { noProxy } }: Outcome, { isTemplate }: Topology): Problem {
  const entry = entryOf(route);
  const spelled = entry && client === 'java' ? toNonProxyHosts([entry]).slice(0, 16).join('|') : entry;
  const whose = client === 'go' ? '' : ` (as ${CLIENTS[client].name} reads the list)`;
  // A precaution is not worth a rollout. A template on its own rolls nothing, so there it is free.
  const isWorthIt = route.severity !== 'info' || (isTemplate && route.alwaysListed);
  const safe = entry !== undefined && goes === 'proxy' && isWorthIt && !route.mayBePublic;
  const dialling = capitalize(describeRoute(route));
  const { destination } = route;
  const unknownEntry =
    destination.kind === 'unknown' && destination.annotation === ANNOTATIONS.services
      ? 'the service network and its first address'
      : route.to;
  return {
    severity: goes === 'partly' ? atMost(route.severity, 'warning') : route.severity,
    message: route.isPrecaution
      ? `${dialling}, which the list does not ${goes === 'partly' ? 'wholly ' : ''}cover. That is harmless as far as is known: ${route.otherwise}.`
      : `${dialling} ${goes === 'partly' ? 'partly ' : ''}through the proxy${whose}, so ${route.otherwise}.`,
    fix: `Add ${spelled ?? unknownEntry} to ${noProxy.label}${route.isPrecaution ? ' with its next change, as a precaution' : ''}.`,
    place: noProxy.place,
    prop: destination.kind === 'unknown' ? destination.props[0] : undefined,
    edits: safe ? addEntry(noProxy, entry) : undefined,
  };
}

/** Routes that one entry would mend are one finding: the gravest, which names the others. */
function problemsOf(missed: readonly Outcome[], topology: Topology): Problem[] {
  return [...groupBy(gravestFirst(missed), ({ route }) => entryOf(route)).values()].flatMap(([first, ...rest]) => {
    if (!first) return [];
    const problem = problemOf(first, topology);
    const others = unique(rest.flatMap(({ route }) => (route.isPrecaution ? [] : describeRoute(route))));
    const likewise = series(others.filter((other) => other !== describeRoute(first.route)).slice(0, 3));
    return likewise ? { ...problem, message: `${problem.message} Likewise, ${likewise}.` } : problem;
  });
}

export const missingDestination: Rule = {
  id: 'missing-destination',
  summary: 'Something that must be reached direct is not covered by the list, as its client reads it.',
  remedy: 'Add the entry that the finding names. What the platform adds by itself is never asked for.',
  check(topology, { outcomes }) {
    // A client that fails on the list, or never reads it, is left to client-dialect.
    const missed = outcomes.filter(
      ({ verdict, route, goes, client }) =>
        verdict === 'wrong' && route.way === 'direct' && goes !== 'error' && readsList(client),
    );
    return [...groupBy(missed, ({ setting }) => setting).values()].flatMap((own) => problemsOf(own, topology));
  },
};
