/** Configuring objects that the user has made. */
import { type Analysis, analyze, type CheckOptions } from '../audit/analyze';
import { explainEntries } from '../audit/entry-reasons';
import { atMost } from '../core/documents';
import { withObject, type Diagnostic, distinct, invalidProp } from '../core/documents/diagnostic';
import { createInventory } from '../core/documents/inventory';
import { formatRef, identityOf, type Manifest, refOf } from '../core/documents/manifest';
import type { CorporateProxy } from '../core/props/corporate-proxy';
import { clone, groupBy, sameJson, series, unique, uniqueBy, valueAt } from '../core/values';
import { isProxied, lazyList, type NoProxyList, readPlatform, type PlatformTopology } from '../model';
import {
  type CommonProps,
  type Generated,
  validateCaBundles,
  NOTHING,
  preventPruning,
  requestFor,
} from '../model/writing';
import {
  BLOCK_KINDS,
  CLUSTER_KINDS,
  configureWorkloads as configureInPlace,
  withoutSkipped,
  workload,
  type WorkloadPlan,
} from '../platforms/generators';
import { auditClusters, isComplete, refuseUnsafe } from './audit';
import { propAt } from './blame';
import { auditBlocks, configureBlocks } from './blocks';
import { mergeInputAnnotations } from './inputs';
import { membersOf, otherClusters, unsupportedRefusal } from './members';

interface Addition {
  readonly object: Manifest;
  /** The index of the object that needs it. */
  readonly neededBy: number;
}

export interface Configured {
  /** Copies of the given objects, in their order. */
  readonly objects: readonly Manifest[];
  readonly added: readonly Addition[];
  readonly diagnostics: readonly Diagnostic[];
}

/** For each object, the chart that it is in. Without them, all are in one. */
type Charts = readonly unknown[];

const CONTENT = ['data', 'stringData', 'binaryData'];

/** Drops what its chart has already, and refuses what would take the name of something else. */
function reconcile(
  objects: readonly Manifest[],
  wanted: readonly Addition[],
  charts: Charts,
): { added: Addition[]; diagnostics: Diagnostic[] } {
  const known = groupBy(objects.entries(), ([, object]) => identityOf(object));
  const content = (object: Manifest): unknown => CONTENT.map((key) => object[key]);
  const diagnostics = uniqueBy(wanted, ({ object }) => identityOf(object)).flatMap(({ object }) => {
    const twin = known.get(identityOf(object))?.at(-1)?.[1];
    if (!twin || sameJson(content(twin), content(object))) return [];
    const diagnostic = invalidProp(['trustedCaName'], {
      message: `There is already a different ${formatRef(refOf(twin))}.`,
      fix: 'Choose another name, or refer to that object with CaBundle.existing.',
    });
    return withObject(refOf(twin), [diagnostic]);
  });

  const isThere = ({ object, neededBy }: Addition): boolean =>
    (known.get(identityOf(object)) ?? []).some(
      ([index, twin]) => twin === object || charts[index] === charts[neededBy],
    );
  return { added: wanted.filter((each) => !isThere(each)), diagnostics };
}

export function withAdded(objects: readonly Manifest[], added: readonly Addition[]): Manifest[] {
  const fresh = added.map(({ object }) => object);
  return [...objects, ...uniqueBy(fresh, identityOf)];
}

/** One construct may serve many objects, so each message says which it is about. */
function named(diagnostic: Diagnostic): Diagnostic {
  const { object, message } = diagnostic;
  return object ? { ...diagnostic, message: `${formatRef(object)}: ${message}` } : diagnostic;
}

/**
 * In a fleet file, a cluster that has a proxy already is taken to be running, and is judged as `check` would with `fleetOptions`.
 * `neighbours` are objects elsewhere that a hub's Proxy depends on. They are only read.
 */
export function configureClusters(
  given: readonly Manifest[],
  props: CommonProps & { proxy: CorporateProxy },
  charts: Charts = [],
  fleetOptions?: CheckOptions,
  neighbours: readonly Manifest[] = [],
): Configured & { analyses?: readonly Analysis[] } {
  const objects = given.map(clone);
  const positions = new Map(objects.map((object, index) => [object, index]));
  const inventory = createInventory(objects);
  const request = requestFor(props.proxy, props);
  const kinds = Object.values(CLUSTER_KINDS);
  const wanted: Addition[] = [];
  const own = { kind: 'ClusterProxy', name: '' };
  const diagnostics = withObject(own, validateCaBundles(props.proxy.trustedCa, props.additionalTrustedCa));
  const found: PlatformTopology[] = [];
  const working = new Set<string>();
  const running = new Set<Manifest>();
  const members = new Set<Manifest>();
  const take = (topology: PlatformTopology, result: Generated): void => {
    wanted.push(...result.objects.map((object) => ({ object, neededBy: positions.get(topology.object) ?? 0 })));
    diagnostics.push(...result.diagnostics);
    found.push(topology);
    const isRunning = isProxied(topology);
    if (isRunning) working.add(formatRef(topology.ref));
    for (const each of membersOf(topology).filter((member) => positions.has(member))) {
      members.add(each);
      if (isRunning) running.add(each);
    }
  };
  for (const kind of kinds) {
    for (const topology of readPlatform(kind.platform, inventory))
      diagnostics.push(...withObject(topology.ref, mergeInputAnnotations(kind, topology, props), props.acknowledge));
    for (const topology of readPlatform(kind.platform, inventory)) {
      const result = isComplete(topology, request) ? NOTHING : kind.configure(topology, request, inventory);
      take(topology, { ...result, diagnostics: withObject(topology.ref, result.diagnostics, props.acknowledge) });
    }
  }

  const withNeighbours = neighbours.length > 0 ? createInventory([...objects, ...neighbours]) : inventory;
  for (const result of configureBlocks(withNeighbours, props, request, [...found])) take(result.topology, result);
  const unsupported = otherClusters(inventory, found).map(([cluster]) => unsupportedRefusal(cluster));
  if (unsupported.length > 0) return { objects, added: [], diagnostics: withObject(own, unsupported) };
  if (found.length === 0) {
    const wantedKinds = unique(kinds.map(({ platform }) => Object.keys(platform.readers)[0]?.split('.')[0] ?? ''));
    const diagnostic = invalidProp([], {
      message: `There is no ${series(wantedKinds, 'or')} under the construct, nor one of ${BLOCK_KINDS.map(({ type }) => type.split('.')[0]).join(', ')}.`,
      fix: 'Apply it to the chart or construct that holds them.',
    });
    return { objects, added: [], diagnostics: withObject(own, [diagnostic]) };
  }
  for (const object of request.preventPruning ? members : []) preventPruning(object);
  const { added, diagnostics: clashes } = reconcile(objects, wanted, charts);
  const all = withAdded(objects, added);
  const isRunning = ({ ref }: PlatformTopology): boolean => fleetOptions !== undefined && working.has(formatRef(ref));
  const analyses = [
    ...kinds.map((kind) => auditClusters(kind, all, props, request, diagnostics, fleetOptions, isRunning)),
    ...auditBlocks([...all, ...neighbours], props, request, diagnostics, fleetOptions, isRunning),
  ];
  // A cluster that has a list already may well cover the Routes whose hosts no manifest shows.
  const audits = analyses
    .flatMap((analysis) => analysis.diagnostics)
    .map((each): Diagnostic => {
      const isOpenQuestion = each.rule === 'unknown-destination' && !each.cannotBeAcknowledged;
      return isOpenQuestion && each.object && working.has(formatRef(each.object))
        ? { ...each, severity: atMost(each.severity, 'warning') }
        : each;
    });
  const isInherited = ({ rule, place }: Diagnostic): boolean => {
    const index = place && running.has(place.object) ? positions.get(place.object) : undefined;
    if (!place || index === undefined) return false;
    return (
      rule === 'unknown-destination' || sameJson(valueAt(given[index], place.path), valueAt(place.object, place.path))
    );
  };
  return {
    objects,
    added,
    analyses,
    diagnostics: distinct(
      [
        ...clashes,
        ...refuseUnsafe([...diagnostics, ...audits], isInherited).map((each) => (fleetOptions ? each : named(each))),
      ],
      'prop',
    ),
  };
}

/** `shared` tells the objects that another construct of this kind has configured. All others lose what an earlier run wrote. */
export function configureWorkloads(
  given: readonly Manifest[],
  plan: WorkloadPlan,
  charts: Charts = [],
  shared: readonly boolean[] = [],
): Configured & { unused: readonly Manifest[] } {
  const { props } = plan;
  const objects = given.map(clone);
  const positions = new Map(objects.map((object, index) => [object, index]));
  const indexOf = (object: Manifest): number => positions.get(object) ?? 0;
  const { wanted, unused, diagnostics } = configureInPlace(objects, plan, (object) => shared[indexOf(object)] === true);
  const additions = wanted.map(({ object, neededBy }) => ({ object, neededBy: indexOf(neededBy) }));
  const { added, diagnostics: clashes } = reconcile(objects, additions, charts);
  const audit = analyze(
    createInventory(withAdded(objects, added)),
    {},
    {
      platform: workload,
      audited: withoutSkipped,
      propAt: (place, topology) => propAt(place, topology, props),
    },
  );
  const isOfAll = ({ prop = [] }: Diagnostic): boolean =>
    prop[0] === 'trust' || (prop[0] === 'proxy' && prop[1] !== 'noProxy');
  // What the named clients cannot do has been said already, once and not for each container.
  const audits = audit.diagnostics
    .filter(({ rule, severity }) => rule !== 'client-dialect' || severity === 'error')
    .map((each) => (isOfAll(each) ? each : named(each)));
  return { objects, added, unused, diagnostics: distinct([...diagnostics, ...clashes, ...audits], 'prop') };
}

export function podListOf({ list, routes, request }: WorkloadPlan): NoProxyList {
  const text = list.entries.join(',');
  return lazyList(text, () => explainEntries(text, [...routes, ...request.ownRoutes]));
}
