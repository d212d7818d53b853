import { addEntry, describeRoute, entryOf, gravestFirst, type Outcome, type Rule, type Topology } from '..';
import { ANNOTATIONS, atMost, type Problem } from '../../core/documents';
import { formatDestination } from '../../core/network';
import { capitalize, groupBy, series, unique } from '../../core/values';
import { CLIENTS } from '../clients';
import { toNonProxyHosts } from '../clients/java';
import { readsList } from '../clients/spelling';

/** What to add, as the client spells it, or in words where no manifest shows it. */
function wantedEntry({ route, client }: Outcome): string {
  const [entry, { destination }] = [entryOf(route), route];
  if (entry !== undefined) return client === 'java' ? toNonProxyHosts([entry]).slice(0, 16).join('|') : entry;
  const isServices = destination.kind === 'unknown' && destination.annotation === ANNOTATIONS.services;
  return isServices ? 'the service network with its first address' : route.to;
}

function problemOf(outcome: Outcome, { isTemplate }: Topology): Problem {
  const { route, goes, client } = outcome;
  const { noProxy } = outcome.setting;
  const entry = entryOf(route);
  const whose = client === 'go' ? '' : ` (as ${CLIENTS[client].name} reads the list)`;
  // A precaution is not worth a rollout. A template on its own rolls nothing, so there it is free.
  const isWorthIt = route.severity !== 'info' || (isTemplate && route.alwaysListed);
  const safe = entry !== undefined && goes === 'proxy' && isWorthIt && !route.mayBePublic;
  const dialling = capitalize(describeRoute(route));
  const { destination } = route;
  return {
    severity: goes === 'partly' ? atMost(route.severity, 'warning') : route.severity,
    message: route.isPrecaution
      ? `${dialling}, which the list does not ${goes === 'partly' ? 'wholly ' : ''}cover. That is harmless as far as is known: ${route.otherwise}.`
      : `${dialling} ${goes === 'partly' ? 'partly ' : ''}through the proxy${whose}, so ${route.otherwise}.`,
    fix: `Add ${wantedEntry(outcome)} to ${noProxy.label}${route.isPrecaution ? ' with its next change, as a precaution' : ''}.`,
    place: noProxy.place,
    prop: destination.kind === 'unknown' ? destination.props[0] : undefined,
    edits: safe ? addEntry(noProxy, entry) : undefined,
  };
}

/** Routes that one entry would mend are one finding: the gravest, which names the others. */
function problemOfEntry(first: Outcome, rest: readonly Outcome[], topology: Topology): Problem {
  const problem = problemOf(first, topology);
  const others = unique(rest.flatMap(({ route }) => (route.isPrecaution ? [] : describeRoute(route))));
  const likewise = series(others.filter((other) => other !== describeRoute(first.route)).slice(0, 3));
  return likewise ? { ...problem, message: `${problem.message} Likewise, ${likewise}.` } : problem;
}

/** The gravest of the generic gaps, which names the others and has all their entries. */
function joined(gaps: readonly { outcome: Outcome; problem: Problem }[]): Problem[] {
  const [first, ...rest] = gaps;
  if (!first || rest.length === 0) return first ? [first.problem] : [];
  const others = series(rest.map(({ outcome }) => formatDestination(outcome.route.destination)));
  const entries = series(unique(gaps.map(({ outcome }) => wantedEntry(outcome))));
  return [
    {
      ...first.problem,
      message: `${first.problem.message} Nor does the list cover ${others}.`,
      fix: `Add ${entries} to ${first.outcome.setting.noProxy.label}.`,
      edits: gaps.flatMap(({ problem }) => problem.edits ?? []),
    },
  ];
}

function problemsOf(missed: readonly Outcome[], topology: Topology): Problem[] {
  const byEntry = groupBy(gravestFirst(missed), ({ route }) => entryOf(route) ?? route.to);
  const all = [...byEntry.values()].flatMap(([outcome, ...rest]) =>
    outcome ? { outcome, problem: problemOfEntry(outcome, rest, topology) } : [],
  );
  return [
    ...all.flatMap(({ outcome, problem }) => (outcome.route.isGeneric ? [] : problem)),
    ...joined(all.filter(({ outcome }) => outcome.route.isGeneric)),
  ];
}

export const missingDestination: Rule = {
  id: 'missing-destination',
  summary: 'Something that must be reached direct is not covered by the list, as its client reads it.',
  remedy: 'Add the entry that the finding names. What the platform adds by itself is never asked for.',
  judgesParts: true,
  check(topology, { outcomes }) {
    // A client that fails on the list, or never reads it, is left to client-dialect.
    const missed = outcomes.filter(
      ({ verdict, route, goes, client }) =>
        verdict === 'wrong' && route.way === 'direct' && goes !== 'error' && readsList(client),
    );
    return [...groupBy(missed, ({ setting }) => setting).values()].flatMap((own) => problemsOf(own, topology));
  },
};
