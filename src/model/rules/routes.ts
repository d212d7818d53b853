/** The rules on routes that go the wrong way, or that cannot be checked. */
import { ANNOTATIONS, atMost, kindOf, type Problem, type Severity } from '../../core/documents';
import { formatDestination, showUrl } from '../../core/network';
import { capitalize, formatPath, groupBy, quote, series, unique } from '../../core/values';
import { CLIENTS } from '../clients';
import { toNonProxyHosts } from '../clients/java';
import { readsList } from '../clients/spelling';
import { gravestFirst, isByPlatform, missingInputsOf, type Outcome } from '../evaluate';
import { addEntry } from '../no-proxy-list';
import type { Rule } from '../platform';
import { describeRoute, entryOf, routeId } from '../route';
import { isActive, isWhollyHidden, placeOfPiece } from '../setting';
import type { Topology } from '../topology';

function severityOf({ route, goes }: Outcome): Severity {
  return goes === 'partly' ? atMost(route.severity, 'warning') : route.severity;
}

/** A client that fails on the list is left to client-dialect. */
function wronglyRouted(outcomes: readonly Outcome[], way: 'direct' | 'proxy'): Outcome[] {
  return outcomes.filter(({ verdict, route, goes }) => verdict === 'wrong' && route.way === way && goes !== 'error');
}

/** What to add, as the client spells it, or in words where no manifest shows it. */
function wantedEntry({ route, client }: Outcome): string {
  const [entry, { destination }] = [entryOf(route), route];
  if (entry !== undefined) return client === 'java' ? toNonProxyHosts([entry]).slice(0, 16).join('|') : entry;
  const isServices = destination.kind === 'unknown' && destination.annotation === ANNOTATIONS.services;
  return isServices ? 'the service network with its first address' : route.to;
}

/** The routes that one entry would fix are one finding: the gravest, which names the others. */
function missingEntry(gravest: Outcome, all: readonly Outcome[], isFree = false): Problem {
  const { route, goes, client, setting } = gravest;
  const [entry, dialling] = [entryOf(route), describeRoute(route, route.isPrecaution ? 'may connect' : undefined)];
  const whose = client === 'go' ? '' : ` (as ${CLIENTS[client].name} reads the entries)`;
  const outcome = route.isPrecaution
    ? `, which no entry ${goes === 'partly' ? 'fully ' : ''}covers. That is probably harmless:`
    : ` ${goes === 'partly' ? 'partly ' : ''}through the proxy${whose}, so`;
  const others = unique(all.flatMap((other) => (other.route.isPrecaution ? [] : describeRoute(other.route))));
  const likewise = series(others.filter((other) => other !== dialling).slice(0, 3));
  const isWorthIt = route.severity !== 'info' || (isFree && route.isPrecaution);
  const isSafe = entry !== undefined && goes === 'proxy' && isWorthIt && !route.mayBePublic;
  return {
    id: 'missing-entry',
    data: { setting: setting.label, ...(entry === undefined ? { purpose: route.purpose } : { entry }) },
    joins: all.map((each) => ({ data: { route: routeId(each.route), by: each.client }, severity: severityOf(each) })),
    severity: severityOf(gravest),
    isUnsafe: route.isUnsafe,
    message: `${capitalize(dialling)}${outcome} ${route.otherwise}.${likewise && ` Likewise, ${likewise}.`}`,
    fix: `Add ${wantedEntry(gravest)} to ${setting.noProxy.label}${route.isPrecaution ? ' with its next change, as a precaution' : ''}.`,
    place: setting.noProxy.place,
    prop: route.destination.kind === 'unknown' ? route.destination.props[0] : undefined,
    edits: isSafe ? addEntry(setting.noProxy, entry) : undefined,
  };
}

/** Of one list. The generic entries are one finding: the gravest, which names the others and adds them all. */
function missingEntries(missed: readonly Outcome[], { isTemplate }: Topology): Problem[] {
  const byEntry = groupBy(gravestFirst(missed), ({ route }) => entryOf(route) ?? route.to);
  // A precaution is not worth a rollout. It is free in a template on its own, and next to an entry that is needed.
  const isNeeded = missed.some(({ route }) => route.isGeneric && route.severity !== 'info' && entryOf(route));
  const all = [...byEntry.values()].map((group) => {
    const [outcome] = group;
    return { outcome, problem: missingEntry(outcome, group, isTemplate ?? (isNeeded && outcome.route.isGeneric)) };
  });
  const specific = all.flatMap(({ outcome, problem }) => (outcome.route.isGeneric ? [] : problem));
  const generic = all.filter(({ outcome }) => outcome.route.isGeneric);
  if (!generic[0]) return specific;
  const [first, { label, noProxy }] = [generic[0].problem, generic[0].outcome.setting];
  const others = series(generic.slice(1).map(({ outcome }) => formatDestination(outcome.route.destination)));
  const entries = series(unique(generic.map(({ outcome }) => wantedEntry(outcome))));
  return specific.concat({
    ...first,
    id: 'missing-generic-entries',
    data: { setting: label },
    joins: generic.flatMap(({ problem }) => problem.joins ?? []),
    edits: generic.flatMap(({ problem }) => problem.edits ?? []),
    ...(others && { message: `${first.message} No entry covers ${others} either.` }),
    ...(others && { fix: `Add ${entries} to ${noProxy.label}.` }),
  });
}

const missingDestination: Rule = {
  id: 'missing-destination',
  summary:
    'A destination that must bypass the proxy is not covered by noProxy, or only by an entry that its client cannot read. For a pod this is only an info, unless the input shows the call: a URL, a role, or a known controller.',
  remedy: 'Add the entry that the finding names. You do not need the entries that the platform adds by itself.',
  checksPatches: true,
  check(topology, { outcomes, generating }) {
    const missed = wronglyRouted(outcomes, 'direct').filter(({ client }) => readsList(client));
    const all = [...groupBy(missed, ({ setting }) => setting).values()].flatMap((own) => missingEntries(own, topology));
    // The generator writes the list, so what it lacks is the address.
    return all.map((each) => (generating && each.prop ? { ...each, fix: `Give ${formatPath(each.prop)}.` } : each));
  },
};

function bypassingEntry(outcome: Outcome): Problem {
  const { route, goes, entry, setting } = outcome;
  const { noProxy } = setting;
  const own = entry !== undefined && !isByPlatform(outcome);
  const cause = own ? `the entry ${quote(showUrl(entry))}` : entry ? `${entry}, which the platform adds,` : 'noProxy';
  const message = `${capitalize(describeRoute(route))}, which must go through the proxy. But ${cause} makes them ${goes === 'partly' ? 'partly ' : ''}bypass it, so ${route.otherwise}.`;
  const fix =
    own || !entry
      ? `Narrow the entry, or remove it from ${noProxy.label}.`
      : 'Make that destination reachable without the proxy.';
  const data = { from: route.from, purpose: route.purpose, destination: formatDestination(route.destination) };
  const place = own ? placeOfPiece(noProxy, entry) : noProxy.place;
  return { id: 'sent-direct', data, severity: severityOf(outcome), message, fix, place };
}

export const bypassedProxy: Rule = {
  id: 'bypassed-proxy',
  summary: 'noProxy covers a destination that must go through the proxy.',
  remedy: 'Narrow the entry that the finding names, or remove it.',
  check: (_, { outcomes }) => wronglyRouted(outcomes, 'proxy').map(bypassingEntry),
};

export const unknownDestination: Rule = {
  id: 'unknown-destination',
  summary: 'No manifest shows an address that must bypass the proxy, so noProxy cannot be checked.',
  remedy: 'Set it in the annotation or prop that the finding names. Constructs refuse to guess an endpoint.',
  check({ settings, role, object, routes }, { generating, outcomes }) {
    const setting = settings.find(isActive);
    // Without a kind there is nothing to annotate, and what is unknown is only counted.
    if (!setting || role !== 'cluster' || !(object.kind ?? object.metadata)) return [];
    if (!generating && settings.filter(isActive).every(({ noProxy }) => isWhollyHidden(noProxy))) return [];
    // What is surely missed has a finding of its own.
    const missed = new Set(outcomes.flatMap(({ route, verdict }) => (verdict === 'wrong' && !generating ? route : [])));
    const unknown = routes.flatMap((route) => {
      if (route.destination.kind !== 'unknown' || route.isMissed || missed.has(route)) return [];
      return route.destination.isFilledLater && !generating ? [] : { ...route, ...route.destination };
    });
    return [...groupBy(unknown, ({ annotation }) => annotation)].map(([annotation, group]): Problem => {
      const isGrave = group.some(({ severity }) => severity === 'error');
      const what = series(unique(group.map(({ to }) => to)));
      const props = group[0]?.props ?? [];
      const isEndpoint = annotation === ANNOTATIONS.apiHost;
      const identity = { id: 'unknown-address', data: { annotation } };
      if (generating)
        return {
          ...identity,
          severity: isGrave && !group.some(({ isOptional }) => isOptional) ? 'error' : 'warning',
          message: `The address of ${what} is not set, so noProxy cannot be complete.`,
          fix: `Give ${series(props.map(formatPath), 'or')}. ${group[0]?.hint ?? ''}`.trim(),
          place: setting.place,
          prop: props[0],
          dependsOn: [...props, ...group.flatMap(({ dependsOn = [] }) => dependsOn)],
          isUnsafe: group.some(({ mustBeKnown }) => mustBeKnown),
          // An endpoint that cannot be derived is the commonest outage.
          cannotBeAcknowledged: isEndpoint,
        };
      const message = `Cannot check whether noProxy covers ${what}: no manifest shows the address.`;
      const ranges = ` or ${ANNOTATIONS.loadBalancers}, pass --load-balancers, or check a dump of the live cluster`;
      const fix = kindOf(object)
        ? `Annotate the ${kindOf(object)} with ${annotation}${isEndpoint ? ranges : ''}.`
        : `Write the address of ${what} in this file.`;
      return { ...identity, severity: isGrave ? 'warning' : 'info', message, fix, place: setting.noProxy.place };
    });
  },
};

export const notJudged: Rule = {
  id: 'not-judged',
  summary:
    'A proxy setting was not checked, because its noProxy or an object that may hold it is not in the input, or its file could not be read. It may still be wrong.',
  remedy: 'Add the objects that the finding names to the input. For a template, check its rendered output.',
  checksPatches: true,
  check: (topology) =>
    missingInputsOf(topology).flatMap(({ id = 'missing-object', data, place, missing, fix }): Problem[] =>
      fix
        ? [{ id, data, severity: 'info', message: `${missing} What depends on it was not checked.`, fix, place }]
        : [],
    ),
};

export const ROUTE_RULES = [missingDestination, bypassedProxy, unknownDestination, notJudged];
