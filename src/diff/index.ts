/** What changes between two sets of manifests, and what applying that does. */
import { readTopologies } from '../audit/read';
import type { Inventory } from '../core/documents/inventory';
import { identityOf, kindOf, type Manifest, nameOf, type ObjectRef, refOf, typeOf } from '../core/documents/manifest';
import { type Path, sameJson, series, unique, uniqueBy } from '../core/values';
import { nestingOf, rootOf } from '../core/documents/nesting';
import { compareFields, type FieldChanges } from '../model/comparison';
import type { Applied, Comparison, Effect, Impact, PlatformTopology, Pool, ReadOptions } from '../model/platform';
import { AT_ADMISSION, gravestImpactFirst } from '../model/reading';
import { certificatesIn, isProxied, type MissingInput, type Topology } from '../model/topology';
import { PLATFORMS } from '../platforms';
import * as details from './details';
import { compareLogins, refilledIn } from './logins';
import { isMadeByController, type Located, type Pair, pairUnowned, pairUp, standsAlone, topologyId } from './pairs';

export interface Change extends details.Details {
  readonly object: ObjectRef;
  /** Present where several files have an object of that name. */
  readonly file?: string;
  /** The gravest of its effects. */
  readonly impact: Impact;
  readonly reason: string;
  /** Some of it misses what runs, even if its impact is a graver one. */
  readonly notDelivered: boolean;
  /** The pools that roll. */
  readonly pools: readonly Pool[];
}

const CA_SWAPPED =
  'Every CA is replaced at once, so either the old or the new nodes cannot trust the proxy. Trust both CAs until the proxy has switched.';
const ONLY_REORDERED =
  'noProxy is only reordered or respaced, but that still rolls nodes. To avoid it, give the old value as pinnedNoProxy.';

const NO_DETAILS = {
  entries: { added: [], removed: [], reordered: false },
  routes: [],
  certificates: { added: [], removed: [] },
  proxies: [],
  logins: [],
  findings: [],
};

/** What happens as something comes and as it goes, by what it is. */
const COMES_AND_GOES: Readonly<Record<'object' | 'patch' | 'settings', readonly [Effect, Effect]>> = {
  object: [
    { impact: 'none', reason: 'It is new.' },
    { impact: 'deletes', reason: 'It is gone from the new manifests, so whatever prunes them deletes it.' },
  ],
  patch: [
    { impact: 'restarts-pods', reason: 'The patch is new, so the pods restart.' },
    { impact: 'not-delivered', reason: 'The patch is gone, but it is never pruned, so the pods keep its settings.' },
  ],
  settings: [
    { impact: 'unknown', reason: 'These settings are new, and may affect something that is already running.' },
    { impact: 'unknown', reason: 'These settings are gone, which may affect something that is still running.' },
  ],
};
const [NEW, GONE] = COMES_AND_GOES.object;

const MAX_NAMES = 12;

/** For the fields that no platform has taken. */
function unknownEffects(fields: FieldChanges, isOwn: boolean): Effect[] {
  const names = fields.rest();
  if (names.length === 0) return [];
  const shown = names.length > MAX_NAMES ? [...names.slice(0, MAX_NAMES), `${names.length - MAX_NAMES} more`] : names;
  const where = isOwn ? '' : ` in the ${kindOf(fields.after)} ${nameOf(fields.after)}`;
  return [{ impact: 'unknown', reason: `The effect of a change of ${series(shown)}${where} is not known.` }];
}

/** `more` are sentences without an impact of their own. */
function changeFrom(object: ObjectRef, effects: readonly Effect[], more: string[] = []): Change {
  const sorted = gravestImpactFirst(effects);
  const reasons = unique([...sorted.map(({ reason }) => reason), ...more]);
  const reason = reasons.join(' ') || 'The change touches nothing that rolls or restarts.';
  const pools = uniqueBy(
    sorted.flatMap((effect) => effect.pools ?? []),
    ({ name }) => name,
  );
  const notDelivered = effects.some(({ impact }) => impact === 'not-delivered');
  return { object, impact: sorted[0]?.impact ?? 'none', reason, notDelivered, pools, ...NO_DETAILS };
}

function compare(before: Manifest, after: Manifest, refilled?: readonly Path[]): FieldChanges {
  const converted = (object: Manifest, other: Manifest): Manifest =>
    PLATFORMS.reduce((each, platform) => platform.converted?.(each, other) ?? each, object);
  return compareFields(converted(before, after), converted(after, before), refilled);
}

function compareParts(before: Topology, after: Topology): FieldChanges[] {
  const old = new Map(before.parts.map((part) => [identityOf(part), part]));
  return unique(after.parts).flatMap((part) => {
    const previous = old.get(identityOf(part));
    return previous ? compare(previous, part, refilledIn(part, before, after)) : [];
  });
}

function effectsOf(comparison: Comparison): Effect[] {
  const { before, after, fields, parts } = comparison;
  const moved = `It cannot change in place from one platform to another: ${before.platform.id} to ${after.platform.id}.`;
  const [from, to] = [before, after].map(({ platform }) => platform.family ?? platform.id);
  if (from !== to) return [{ impact: 'refused', reason: moved }];
  const known = after.platform.effects?.(comparison) ?? [];
  return [
    ...known,
    ...details.hiddenEffects(before, after, known),
    ...[fields, ...parts].flatMap((each) => unknownEffects(each, each === fields)),
  ];
}

export function changesBetween(before: PlatformTopology, after: PlatformTopology, options: ReadOptions): Change[] {
  const fields = compare(before.object, after.object, refilledIn(after.object, before, after));
  const parts = compareParts(before, after);
  const effects = effectsOf({ before, after, fields, parts, options });
  const { logins, undelivered } = compareLogins(before, after, effects);
  effects.push(...undelivered);
  const certificates = details.certificateChanges(before, after);
  const [wasMissing = [], isMissing = []] = [before, after].map(({ gaps }) => gaps?.filter(({ fix }) => fix));
  const keyOf = ({ id, data, place }: MissingInput): unknown => [id, data ?? place.path];
  const unknown = (inputs: MissingInput[]): string[] => inputs.map(({ missing }) => `Unknown: ${missing}`);
  const [reason] = unknown([...isMissing, ...wasMissing]);
  // What only one side shows may have changed in any way.
  if (reason && after.role === 'cluster' && !sameJson(wasMissing.map(keyOf), isMissing.map(keyOf)))
    effects.push({ impact: 'unknown', reason });
  const hasEffects = effects.length + logins.length + certificates.added.length + certificates.removed.length > 0;
  if (!hasEffects && ![fields, ...parts].some(({ isEdited }) => isEdited)) return [];
  const entries = details.entryChanges(before, after);
  const isReordered = entries.reordered && effects.some(({ impact }) => impact === 'rolls-nodes');
  const more = [...unknown([...wasMissing, ...isMissing]), ...(isReordered ? [ONLY_REORDERED] : [])];
  const [routes, proxies] = [details.routeChanges(before, after), details.proxyChanges(before, after)];
  const { added, removed } = certificates;
  const keepsNone =
    unique(certificatesIn(before.trust).map(({ fingerprint }) => fingerprint)).length === removed.length;
  const isSameProxy = after.role === 'cluster' && isProxied(after) && proxies.length === 0;
  if (isSameProxy && keepsNone && added.length > 0 && removed.length > 0) more.push(CA_SWAPPED);
  const findings = details.newFindings(after, options, before);
  return [{ ...changeFrom(after.ref, effects, more), entries, routes, certificates, proxies, logins, findings }];
}

function changesOf({ before, after }: Pair<PlatformTopology>, options: ReadOptions): Change[] {
  if (before && after) return changesBetween(before, after, options);
  const lone = after ?? before;
  // A dump has the pods of a Deployment too, which no manifest makes or deletes.
  if (!lone || before?.isTemplate || (lone.role === 'workload' && isMadeByController(lone.object))) return [];
  const [comes, goes] = COMES_AND_GOES[lone.patchesRunning ? 'patch' : standsAlone(lone) ? 'object' : 'settings'];
  const findings = after ? details.newFindings(after, options) : [];
  return [{ ...changeFrom(lone.ref, [lone.actsAtAdmission ? AT_ADMISSION : after ? comes : goes]), findings }];
}

/** The same for a workload within an object whose content a platform applies to its clusters. */
function changesOfApplied(pair: Pair<PlatformTopology>, [old, next]: Inventory[], options: ReadOptions): Change[] {
  const changes = changesOf(pair, options);
  const { object, inventory, role } = pair.after ?? pair.before ?? {};
  const root = object && nestingOf(object) && role === 'workload' ? rootOf(object) : undefined;
  const appliedIn = (from?: Inventory): Applied | undefined => {
    const holder = root && (from === inventory ? root : from?.find(typeOf(root), nameOf(root), root));
    return holder && from && PLATFORMS.map(({ applies }) => applies?.(holder, from)).find(Boolean);
  };
  const [was, is] = [appliedIn(old), appliedIn(next)];
  if (!was && !is) return changes;
  // What has been applied stays in its clusters.
  if (!is) return [];
  const effect = (change: Change): Effect => {
    if (!was) return NEW;
    if (is.whyNotAgain) return { impact: 'not-delivered', reason: is.whyNotAgain };
    return pair.before && pair.after ? change : { impact: 'restarts-pods', reason: 'Its proxy is added or removed.' };
  };
  return changes.map((change) => ({ ...change, ...effect(change) }));
}

/** A pool, a template or a MachineConfig that belongs to no cluster of the input. */
function changesOfUnowned({ before, after }: Pair<Located>): Change[] {
  if (!before) return [];
  const { object } = after ?? before;
  const ofPool = PLATFORMS.map(({ poolEffects }) => poolEffects?.[typeOf(object)]).find(Boolean);
  if (!after) return ofPool ? [changeFrom(refOf(object), [GONE])] : [];
  const fields = compare(before.object, object);
  const effects = [...(ofPool?.(fields, [before.inventory, after.inventory]) ?? []), ...unknownEffects(fields, true)];
  return effects.length > 0 ? [changeFrom(refOf(object), effects)] : [];
}

export function diffManifests(oldInventory: Inventory, newInventory: Inventory, options: ReadOptions): Change[] {
  const [before, after] = [readTopologies(oldInventory, options), readTopologies(newInventory, options)];
  const withFile = (changes: Change[], { file }: Pair<unknown>): Change[] =>
    file === undefined ? changes : changes.map((each) => ({ ...each, file }));
  const unowned = pairUnowned(oldInventory, newInventory, [...before, ...after]);
  return [
    ...pairUp(before, after, topologyId).flatMap((pair) =>
      withFile(changesOfApplied(pair, [oldInventory, newInventory], options), pair),
    ),
    ...unowned.flatMap((pair) => withFile(changesOfUnowned(pair), pair)),
  ];
}
