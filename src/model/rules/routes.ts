import {
  addEntry,
  describeRoute,
  entryOf,
  gapsIn,
  gravestFirst,
  isActive,
  isByPlatform,
  type Outcome,
  placeOfPiece,
  type Rule,
  type Topology,
} from '..';
import { ANNOTATIONS, atMost, type Problem } from '../../core/documents';
import { formatDestination, showUrl } from '../../core/network';
import { capitalize, formatPath, groupBy, quote, series, unique } from '../../core/values';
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

function bypassProblem(outcome: Outcome): Problem {
  const {
    route,
    goes,
    entry,
    setting: { noProxy },
  } = outcome;
  const own = entry !== undefined && !isByPlatform(outcome);
  const cause = own ? `the entry ${quote(showUrl(entry))}` : entry ? `${entry}, which the platform adds,` : 'the list';
  const message = `${capitalize(describeRoute(route))}, which must go through the proxy. But ${cause} sends that ${goes === 'partly' ? 'partly ' : ''}direct, so ${route.otherwise}.`;
  const fix = own || !entry ? `Narrow it, or take it out of ${noProxy.label}.` : 'Let it be reached without the proxy.';
  const severity = goes === 'partly' ? atMost(route.severity, 'warning') : route.severity;
  return { severity, message, fix, place: own ? placeOfPiece(noProxy, entry) : noProxy.place };
}

export const bypassedProxy: Rule = {
  id: 'bypassed-proxy',
  summary: 'Something that must be reached through the proxy is covered by the list.',
  remedy: 'Narrow the entry that the finding names, or take it out.',
  check: (_, { outcomes }) =>
    outcomes
      .filter(({ verdict, route, goes }) => verdict === 'wrong' && route.way === 'proxy' && goes !== 'error')
      .map(bypassProblem),
};

export const unknownDestination: Rule = {
  id: 'unknown-destination',
  summary: 'No manifest shows an address that must be reached direct, so the list cannot be held against it.',
  remedy: 'Supply it by the annotation or prop that the finding names. Constructs refuse to guess an endpoint.',
  check(topology, { generating, outcomes }) {
    const setting = topology.settings.find(isActive);
    // Without a kind there is nothing to annotate, and what is unknown is only counted.
    if (!setting || topology.role !== 'cluster' || !(topology.object.kind ?? topology.object.metadata)) return [];
    // What is surely missed has a finding of its own.
    const missed = new Set(outcomes.flatMap(({ route, verdict }) => (verdict === 'wrong' && !generating ? route : [])));
    const unknown = topology.routes
      .filter((route) => !missed.has(route))
      .flatMap(({ destination, to, severity, isMissed, mustBeKnown, dependsOn = [] }) =>
        destination.kind === 'unknown' && !isMissed ? { ...destination, to, severity, mustBeKnown, dependsOn } : [],
      );
    return [...groupBy(unknown, ({ annotation }) => annotation)].map(([annotation, group]): Problem => {
      const grave = group.some(({ severity }) => severity === 'error');
      const what = series(unique(group.map(({ to }) => to)));
      const props = group[0]?.props ?? [];
      const isEndpoint = annotation === ANNOTATIONS.apiHost;
      if (generating) {
        const message = `Nothing says where to find ${what}, so the list cannot be complete.`;
        const fix = `Give ${series(props.map(formatPath), 'or')}.`;
        const severity = grave && !group.some(({ isOptional }) => isOptional) ? 'error' : 'warning';
        const blame = { prop: props[0], dependsOn: [...props, ...group.flatMap(({ dependsOn }) => dependsOn)] };
        const isUnsafe = group.some(({ mustBeKnown }) => mustBeKnown);
        // An endpoint that cannot be derived is the commonest outage.
        return { severity, message, fix, place: setting.place, ...blame, isUnsafe, cannotBeAcknowledged: isEndpoint };
      }
      const message = `Cannot tell whether the list covers ${what}: no manifest shows the address.`;
      const ranges = ` or ${ANNOTATIONS.loadBalancers}, pass --load-balancers, or check a dump of the live cluster`;
      const fix = `Annotate the ${String(topology.object.kind)} with ${annotation}${isEndpoint ? ranges : ''}.`;
      return { severity: grave ? 'warning' : 'info', message, fix, place: setting.noProxy.place };
    });
  },
};

export const notJudged: Rule = {
  id: 'not-judged',
  summary:
    'A list, or an object that may hold the proxy, is not in the input; or a file sets a proxy and could not be judged. That is unknown, and not clean.',
  remedy: 'Give the objects that the finding names along with the rest, or check what a template renders.',
  judgesParts: true,
  check: (topology) =>
    gapsIn(topology).flatMap(({ place, missing, fix }): Problem[] =>
      fix ? [{ severity: 'info', message: `${missing} What depends on it was not judged.`, fix, place }] : [],
    ),
};
