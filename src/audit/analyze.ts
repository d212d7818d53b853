/** From objects to findings. */
import { isAcknowledged } from '../core/documents/annotations';
import { atMost, type Diagnostic, distinct, type Finding, toFinding } from '../core/documents/diagnostic';
import { type Inventory, objectsIn } from '../core/documents/inventory';
import { kindOf, type Manifest, type Place } from '../core/documents/manifest';
import { placesAround } from '../core/documents/nesting';
import { SAMPLE_NAME } from '../core/environment';
import { parseRange } from '../core/network';
import { createCounter, InputError, mapAt, type Path, quote, startsWith } from '../core/values';
import { isLive } from '../model/comparison';
import { countUnknown, evaluateAll } from '../model/evaluate';
import type { PlatformTopology, ReadOptions, Rule, RuleContext } from '../model/platform';
import { notJudged, unknownDestination } from '../model/rules';
import { isProxied, type Topology } from '../model/topology';
import { PLATFORMS } from '../platforms';
import { openInventory } from './nesting';
import { placesOf, problemsOfPart, readTopologies, topologiesIn } from './read';
import { KNOWN_NAMES, rulesOf } from './rules';

/** Options of `checkManifests`. */
export interface CheckOptions extends ReadOptions {
  /**
   * The time at which certificates must be valid.
   * @default the current time
   */
  readonly now?: Date;
}

export function assertOptions(options: ReadOptions): void {
  for (const platform of PLATFORMS) platform.assertOptions?.(options);
  const wrong = options.loadBalancers?.find((range) => !parseRange(range));
  if (wrong !== undefined)
    throw new InputError(`The load balancer range ${quote(wrong)} is not a CIDR. Write it as 10.20.30.0/24.`);
}

/** What the audit of a generator's own output knows beyond the objects. */
interface Generation {
  /** What to give the rules in the place of what was read, if anything. */
  audited(topology: Topology): Topology | undefined;
  /** It is the user's own and had a proxy already, so it is judged as `check` would. */
  isRunning(topology: Topology): boolean;
  /** The prop that a place came from. */
  propAt(place: Place, topology: Topology): Path;
}

export interface Analysis {
  readonly topologies: readonly PlatformTopology[];
  /** What several clusters or workloads share, such as a CA, is reported once. */
  readonly diagnostics: readonly Diagnostic[];
  /** How many more were acknowledged. */
  readonly acknowledged: number;
  /** How many routes, settings and CAs have the verdict unknown. */
  readonly unknown: number;
}

/** It has no proxy, and nobody asked for it. */
export function isUnrelatedToProxy(topology: Topology, inventory: Inventory): boolean {
  return inventory.sourceOf(topology.object).isIncidental === true && topology.settings.length === 0;
}

/** It was only found in a folder, and none of its files has a proxy's URL. A patch or a lone list may get one elsewhere. */
function lacksProxy(topology: Topology, inventory: Inventory): boolean {
  if (topology.role === 'settings' || isProxied(topology)) return false;
  if (topology.isPartial && topology.settings.length > 0) return false;
  const sources = [topology.object, ...topology.parts].map((object) => inventory.sourceOf(object));
  return (
    isUnrelatedToProxy(topology, inventory) || sources.every((each) => each.inFolder && each.hasProxyUrl?.() === false)
  );
}

function isWithin(inner: Place, { object, path }: Place): boolean {
  return inner.object === object && startsWith(inner.path, path);
}

function problemsOf(topology: Topology, rules: readonly Rule[], context: RuleContext): Diagnostic[] {
  const { settings, trust, isPartial } = topology;
  const check = (rule: Rule): Diagnostic[] =>
    (isPartial ? problemsOfPart(rule, topology, context) : rule.check(topology, context)).map((problem) => ({
      ...problem,
      rule: rule.id,
    }));
  const own = settings.flatMap(({ diagnostics = [] }) => diagnostics);
  if (!lacksProxy(topology, context.inventory)) return rules.flatMap(check).concat(own);
  // Its other faults are not those of a proxy, and what sets no proxy must not fail the run.
  const places = isUnrelatedToProxy(topology, context.inventory)
    ? []
    : [...placesOf(settings), ...trust.map(({ place }) => place)];
  const isAboutProxy = ({ place }: Diagnostic): boolean => places.some((each) => place && isWithin(place, each));
  const found = rules.flatMap((rule) => {
    if (rule.findsAbsentProxy) return check(rule);
    return places.length > 0 ? check(rule).filter(isAboutProxy) : [];
  });
  return [...found, ...own].map((each) => ({ ...each, severity: atMost(each.severity, 'warning') }));
}

/** By an annotation of one of the objects or of what holds it, or by a comment. */
function hasReason(rule: string, objects: readonly Manifest[], inventory: Inventory): boolean {
  return objects.some(
    (object) =>
      inventory.sourceOf(object).acknowledged?.includes(rule) === true ||
      placesAround({ object, path: [] }).some((each) => isAcknowledged(each.object, rule)),
  );
}

/** A dump has a uid or a status, and a manifest in Git has neither. */
function isRunning({ object }: Topology): boolean {
  return isLive(object) || Object.keys(mapAt(object, ['status'])).length > 0;
}

/** Their fixes supply an input, and change no setting. */
const ABOUT_INPUT = [unknownDestination.id, notJudged.id];

/** A template reaches only later machines. */
function isInRollingSetting(place: Place, rule: string, { settings, platform, role }: PlatformTopology): boolean {
  const kind = kindOf(place.object);
  const isForLater = kind.endsWith('Template') || platform.templateKinds?.includes(kind);
  if (!platform.rollsOnChange || role !== 'cluster' || isForLater || ABOUT_INPUT.includes(rule)) return false;
  return placesOf(settings).some((each) => isWithin(place, each));
}

type Checked = Record<'open' | 'accepted', Diagnostic[]> & { unknown: number };

function checkTopology(read: PlatformTopology, now: Date, generation?: Generation): Checked {
  const { inventory } = read;
  const [open, accepted]: [Diagnostic[], Diagnostic[]] = [[], []];
  const topology = generation ? generation.audited(read) : read;
  if (!topology) return { open, accepted, unknown: 0 };
  const outcomes = evaluateAll(topology);
  const runs = generation ? generation.isRunning(read) : isRunning(read);
  const [topologies, generating] = [topologiesIn(inventory), generation !== undefined && !runs];
  const context = { now, inventory, topologies, outcomes, generating, ...KNOWN_NAMES };
  for (const problem of problemsOf(topology, rulesOf(read.platform), context)) {
    const { place: found = { object: read.object, path: [] }, rule, cannotBeAcknowledged } = problem;
    const place = read.originOf?.(found) ?? found;
    const prop = generation && (problem.prop ?? generation.propAt(found, topology));
    const object = place.object === read.object ? read.ref : inventory.refTo(place.object);
    const fix =
      runs && isInRollingSetting(found, rule, read)
        ? `${problem.fix} That rolls the nodes of this running cluster.`
        : problem.fix;
    const isAccepted = !cannotBeAcknowledged && hasReason(rule, [topology.object, place.object], inventory);
    // A walk leaves a template without its cluster if that is elsewhere, or is defined twice.
    const isUnpaired = read.isTemplate && ABOUT_INPUT.includes(rule) && inventory.sourceOf(read.object).inFolder;
    // Nobody applies a sample as it is, but its faults are copied.
    const isSample = SAMPLE_NAME.test(inventory.sourceOf(place.object).inFolder ?? '');
    (isAccepted ? accepted : open).push({
      ...problem,
      ...(isSample && { severity: atMost(problem.severity, 'warning') }),
      ...(isUnpaired && { severity: 'info' }),
      ...(place !== found && { place, edits: undefined }),
      fix,
      object,
      prop,
    });
  }
  return { open, accepted, unknown: isUnrelatedToProxy(topology, inventory) ? 0 : countUnknown(topology, outcomes) };
}

/** What is found in one cluster or workload. */
export function diagnosticsIn(topology: PlatformTopology, { now = new Date() }: CheckOptions): Diagnostic[] {
  return distinct(checkTopology(topology, now).open, 'place');
}

/** Reads the objects, and runs the rules on them. */
export function analyze(inventory: Inventory, options: CheckOptions): Analysis {
  return analyzeTopologies(readTopologies(inventory, options), options);
}

/** Every command and construct runs the rules through this. */
export function analyzeTopologies(
  topologies: readonly PlatformTopology[],
  { now = new Date() }: CheckOptions,
  generation?: Generation,
): Analysis {
  const count = createCounter('findings');
  const [open, accepted]: [Diagnostic[], Diagnostic[]] = [[], []];
  let unknown = 0;
  for (const topology of topologies) {
    const result = checkTopology(topology, now, generation);
    if (!generation) count(result.open.length + result.accepted.length);
    for (const each of result.open) open.push(each);
    for (const each of result.accepted) accepted.push(each);
    unknown += result.unknown;
  }
  return {
    topologies,
    diagnostics: distinct(open, 'place'),
    acknowledged: distinct(accepted, 'place').length,
    unknown,
  };
}

/** The findings for plain objects, such as parsed YAML. Lists are opened, and what is not understood is passed over. */
export function checkManifests(objects: readonly unknown[], options: CheckOptions = {}): Finding[] {
  assertOptions(options);
  const inventory = openInventory(objects.flatMap((value) => [...objectsIn(value)].map(({ object }) => object)));
  return analyze(inventory, options).diagnostics.map(toFinding);
}
