/** The one way from props to objects: parse, build, configure, audit. Every construct and command goes through it. */
import type * as z from 'zod';
import type { CheckOptions } from '../audit/analyze';
import { explainedList } from '../audit/entry-reasons';
import { type Diagnostic, distinct, invalidProp, withObject, withoutAcknowledged } from '../core/documents';
import { formatRef, identityOf, type Manifest, type Place, refOf } from '../core/documents/manifest';
import { parseProps } from '../core/props/parse-props';
import { groupBy, uniqueBy } from '../core/values';
import { clone, type Json, Path, sameJson, startsWith, stringAt, stringsIn, valueAt } from '../core/values/json';
import type { NoProxyList, PlatformTopology, Route } from '../model';
import { fileNameOf } from '../model/reading';
import { type Addition, applyMetadata, type Generated, type MetadataProps } from '../model/writing';
import { audit, type AuditPlan, gated, lostSettings } from './audit';

/** What writing the proxy into some objects gave, and how they are to be audited. */
export interface Step extends AuditPlan {
  readonly diagnostics: readonly Diagnostic[];
  readonly wanted?: readonly Addition[];
  /** What an earlier run added, and nothing needs any more. */
  readonly unused?: readonly Manifest[];
  readonly changed?: Clusters['changed'];
  /** The reasons for the list, where the objects do not show them. */
  readonly routes?: readonly Route[];
}

export interface Clusters {
  /** What the audit has read of the objects. */
  readonly topologies: readonly PlatformTopology[];
  /** The caller's clusters whose nodes have changed, as they were read before. */
  readonly changed: readonly PlatformTopology[];
}

/** What only the caller knows of the objects. */
export interface GenerateContext extends CheckOptions {
  /** For each object, the chart that it is in. Without them, all are in one. */
  readonly charts?: readonly unknown[];
  /** For each object, whether another construct of the same kind has configured it. */
  readonly shared?: readonly boolean[];
  /** Objects elsewhere that a hub's Proxy depends on. They are only read. */
  readonly neighbours?: readonly Manifest[];
  /** The clusters elsewhere that may get the same add-ons, with their proxies written. With null, no add-on is written. */
  readonly peers?: (() => readonly Clusters[]) | null;
}

/** All that tells one construct from another. */
export interface Recipe<P> {
  /** The construct's name. */
  readonly kind: string;
  /** Absent where the caller has parsed the props. */
  readonly schema?: z.ZodType<P>;
  /** Valid values that take the place of faulty props, so that one run reports every problem. */
  readonly fallbackProps?: Json;
  /** The kind of the objects that come one sync wave after the others. */
  readonly poolKind?: string;
  /** Makes the objects without a proxy, the main one first. Without this, they are the caller's. */
  build?(props: P): Generated;
  /** Changes the objects in place. */
  configure(props: P, objects: readonly Manifest[], context: GenerateContext): Step;
  /** Rewords, moves or drops a diagnostic. `original` is its place among the caller's objects, if that is unchanged. */
  present?(diagnostic: Diagnostic, original: Place | undefined): Diagnostic | [];
}

export interface Result extends Clusters {
  /** Copies of the given objects in their order, or the built ones, and then those added. Of no use with an error. */
  readonly objects: readonly Manifest[];
  /** Once for each chart that needs it. */
  readonly added: readonly Addition[];
  readonly unused: readonly Manifest[];
  readonly diagnostics: readonly Diagnostic[];
  /** How many routes, settings and CAs have the verdict unknown. */
  readonly unknown: number;
  /** The list of the first topology. */
  readonly noProxy: NoProxyList;
  /** The diagnostics for the same objects after someone has patched them. */
  auditPatched(objects: readonly Manifest[]): readonly Diagnostic[];
}

/** Drops what its chart has already, and refuses what would take the name of something else. */
function reconcile(
  objects: readonly Manifest[],
  wanted: readonly Addition[],
  charts: readonly unknown[] = [],
): Pick<Result, 'added' | 'diagnostics'> {
  const known = groupBy(objects, identityOf);
  const chartOf = new Map(charts.map((chart, index) => [objects[index], chart]));
  const content = ({ data, stringData, binaryData }: Manifest): unknown => [data, stringData, binaryData];
  const diagnostics = uniqueBy(wanted, ({ object }) => identityOf(object)).flatMap(({ object }) => {
    const twin = known.get(identityOf(object))?.at(-1);
    if (!twin || sameJson(content(twin), content(object))) return [];
    const ref = refOf(twin);
    const message = `There is already a different ${formatRef(ref)}.`;
    const fix = 'Choose another name, or refer to that object with CaBundle.existing.';
    return { ...invalidProp(['trustedCaName'], { id: 'name-taken', data: { ...ref }, message, fix }), object: ref };
  });
  const isThere = ({ object, neededBy }: Addition): boolean =>
    (known.get(identityOf(object)) ?? []).some(
      (twin) => twin === object || chartOf.get(twin) === chartOf.get(neededBy),
    );
  return { added: wanted.filter((each) => !isThere(each)), diagnostics };
}

/** A fallback or a default takes the place of a faulty prop, and what depends on that would only mislead. */
function followsFrom(fault: Diagnostic, { prop = [], dependsOn = [] }: Diagnostic): boolean {
  const faulty = fault.meant ?? fault.prop ?? [];
  return [prop, ...dependsOn].some((each) => each.length > 0 && (startsWith(faulty, each) || startsWith(each, faulty)));
}

/** `given` are the objects for a recipe that builds none. They are not changed. */
export function generate<P>(
  recipe: Recipe<P>,
  input: unknown,
  given: readonly Manifest[] = [],
  context: GenerateContext = {},
): Result {
  const { schema, fallbackProps, kind } = recipe;
  const { props, faults } = schema ? parseProps(schema, input, fallbackProps) : { props: input as P, faults: [] };
  const built = props && recipe.build?.(props);
  const ref = built?.objects[0] ? refOf(built.objects[0]) : { kind, name: stringAt(input, ['name']) ?? '' };
  const own = props ? (built?.objects ?? given.map(clone)) : [];
  const mark = (object: Manifest): void => applyMetadata(object, props as MetadataProps, recipe.poolKind);
  if (built) own.forEach(mark);
  const step: Step = props ? recipe.configure(props, own, context) : { diagnostics: [], platforms: [] };
  const { added, diagnostics: clashes } = reconcile(own, step.wanted ?? [], context.charts);
  const fresh = added.map(({ object }) => object);
  fresh.forEach(mark);
  const objects = [...own, ...uniqueBy(fresh, identityOf)];

  const originals = new Map(given.map((object, index) => [own[index], object]));
  const originalOf = ({ place, rule }: Diagnostic): Place | undefined => {
    const object = place && originals.get(place.object);
    if (!object) return undefined;
    const value = valueAt(place.object, place.path);
    if (sameJson(valueAt(object, place.path), value)) return { ...place, object };
    // A command or a file moves within its list when another is put before it, or taken out.
    const keysOf = (path: Path): string => path.filter((key) => typeof key === 'string').join();
    const alike = stringsIn(object).filter(([at]) => keysOf(at) === keysOf(place.path));
    // Something old may be left in a file whose other lines were rewritten.
    const file = rule === 'old-setting' && fileNameOf(place);
    const [path] =
      alike.find(([at]) => file && fileNameOf({ object, path: at }) === file) ??
      alike.find(([, text]) => text === value) ??
      [];
    return path && { ...place, object, path };
  };
  const finish = (audited: readonly Diagnostic[]): Diagnostic[] => {
    const all = withoutAcknowledged([...(built?.diagnostics ?? []), ...step.diagnostics, ...clashes, ...audited], props)
      .filter((each) => !faults.some((fault) => followsFrom(fault, each)))
      .map((each) => gated(each, step, originalOf(each) !== undefined));
    const shown = withObject(ref, [...faults, ...all]).flatMap(
      (each) => recipe.present?.(each, originalOf(each)) ?? each,
    );
    return distinct(shown, 'prop');
  };
  const { topologies, diagnostics, unknown } = audit(objects, step, input, context);
  const [first] = topologies;
  const routes = [...(step.routes ?? first?.routes ?? []), ...(step.request?.ownRoutes ?? [])];
  return {
    objects,
    added,
    unused: step.unused ?? [],
    diagnostics: finish(diagnostics),
    topologies,
    changed: step.changed ?? [],
    unknown,
    noProxy: explainedList(first?.settings[0]?.noProxy.text ?? '', routes, first),
    auditPatched(patched) {
      const after = audit(patched, { ...step, topologies: undefined }, input, context);
      return finish([...lostSettings(topologies, after.topologies), ...after.diagnostics]);
    },
  };
}
