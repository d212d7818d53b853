/** The topology controller rolls the machines for which a class renders something else, whatever the cause. */
import { kindOf, type Manifest, nameOf, typeOf } from '../../../core/documents';
import { series, words } from '../../../core/values';
import { canonicalJson, mapAt, namedItem, type Path, sameJson, stringAt, valueAt } from '../../../core/values/json';
import { compareFields, type Comparison, type Effect, type FieldChanges } from '../../../model';
import { refused } from '../../../model/reading';
import { asV1beta2 } from '../conversion';
import { A_SECRET, hasEditedSecret, undelivered } from '../kubeadm/effects';
import { type ClassPool, takeKnown, takeTemplate, topologyEffects, WEBHOOK } from '../rollouts';
import { VARIABLES } from '../vks/classes';
import { opaqueClassEffects } from '../vks/effects';
import { PATCHES } from './classes';
import { UNKNOWN_TEXT } from './go-template';
import { ownVariableOf } from './own-variable';
import { VARIABLE, withoutOurPatch } from './patch';
import type { ClassTopology } from './read';
import type { Rendered } from './render';

const [ALL_VARIABLES, OVERRIDES] = [VARIABLES.map(String), ['variables', 'overrides']];

function compare(before: Manifest = {}, after: Manifest = {}): FieldChanges {
  const { metadata } = after;
  const specOf = (object: Manifest, other: Manifest): Manifest => ({ ...asV1beta2(object, other), metadata });
  return compareFields(specOf(before, after), specOf(after, before));
}

/** What a class makes for a pool. It is opaque if a patch may do more to it than could be worked out. */
type Made = Readonly<{ config?: Manifest; machine?: Manifest; isOpaque: boolean }>;

function madeFor({ pools, objects, skipped }: Rendered, path: Path): Made {
  const { config, use } = pools.find((each) => sameJson(each.path, path)) ?? {};
  const name = stringAt(config, words('spec machineTemplate spec infrastructureRef name')) ?? nameOf(config ?? {});
  const machine = objects.find((each) => nameOf(each) === name && /\wMachine/.test(kindOf(each)));
  const isSkipped = skipped.some((each) => each.use.role === use?.role && each.use.name === use.name);
  const isOpaque = !config || !machine || isSkipped || canonicalJson([config, machine]).includes(UNKNOWN_TEXT);
  return { config, machine, isOpaque };
}

/** ClusterClassesAreCompatible: only a pool's bootstrap template may be of another kind. */
function incompatibleEffects(before: Rendered, after: Rendered): Effect[] {
  return before.uses.flatMap(({ role, name, isMachine, ref }) => {
    const next = after.uses.find((each) => each.role === role && each.name === name && each.isMachine === isMachine);
    const isMoved = (isMachine || !name) && next && typeOf(next.ref) !== typeOf(ref);
    return refused(isMoved ? [`The kind of the class's ${ref.kind}`] : [], `${WEBHOOK} refuses it`);
  });
}

/** Takes the variables that hold the proxy, and gives those that change for a pool. */
function takeProxy({ after, fields }: Comparison<ClassTopology>): (pool: ClassPool) => string[] {
  const own = ownVariableOf(after.object);
  const names = [VARIABLE, ...(own ? [own.url[0], own.httpsUrl[0], own.noProxy[0]] : [])];
  const take = (list: readonly string[]): string[] => names.filter((name) => fields.take([...list, name]).length > 0);
  const shared = take(ALL_VARIABLES);
  return ({ keys, entry }) => [
    ...shared.filter((name) => !namedItem(entry, OVERRIDES, name)),
    ...take([...keys, ...OVERRIDES]),
  ];
}

function renderedEffects(comparison: Comparison<ClassTopology>): Effect[] {
  const { fields, parts } = comparison;
  const [before, after, proxyOf] = [comparison.before.rendered, comparison.after.rendered, takeProxy(comparison)];
  const effects = incompatibleEffects(before, after);
  for (const part of parts) {
    if (part.after.kind === 'ClusterClass') part.take('spec');
    else if (kindOf(part.after).endsWith('Template')) effects.push(...takeTemplate(part).refusals);
  }
  fields.take('spec.topology.classRef');
  const [was, is] = [before, after].map(({ owner = {}, uses }) => [
    valueAt(withoutOurPatch(owner), PATCHES),
    uses.map(({ ref }) => ref.name),
  ]);
  const isEdited = fields.takeBelow(ALL_VARIABLES).length > 0 || !sameJson(was, is);
  const unknown = (reason: string): number => effects.push({ impact: 'unknown', reason });
  const causesOf = (pool: ClassPool, old: ClassPool): string[] => {
    const { name, keys, path } = pool;
    const proxy = proxyOf(pool);
    const [from, to] = [madeFor(before, old.path), madeFor(after, path)];
    const config = from.config && to.config ? compare(from.config, to.config) : compare();
    config.take('spec.version');
    const known = takeKnown(config);
    effects.push(...known.effects);
    const causes = [
      ...(known.causes.length + config.rest().length > 0 ? ['the configuration that the class renders'] : []),
      ...(from.machine && to.machine && compare(from.machine, to.machine).isChanged ? ['the machine template'] : []),
    ];
    const isGone = ({ uses }: Rendered, { entry }: ClassPool): boolean =>
      !uses.some((use) => use.name === stringAt(entry, ['class']));
    if (isGone(after, pool) && !isGone(before, old))
      effects.push({ impact: 'refused', reason: `${WEBHOOK} refuses a class that lacks the worker class of ${name}.` });
    const isOwnEdited = fields.take([...keys, 'variables'], [...keys, 'class']).length > 0;
    if (causes.length > 0 || !(from.isOpaque || to.isOpaque)) return causes;
    if (proxy.length === 0 && (isEdited || isOwnEdited))
      unknown(`Some of the class's patches for ${name} cannot be evaluated, so it is not known whether it rolls.`);
    return proxy;
  };
  const classes = [before, after].map(({ owner = {} }) => asV1beta2(owner, owner));
  const ofPools = topologyEffects(fields, causesOf, classes);
  const [old, next] = [before, after].map(({ cluster, objects }) =>
    objects.find(({ kind }) => kind === mapAt(cluster, ['spec', 'infrastructureRef']).kind),
  );
  const changed = old && next ? compare(old, next).rest() : [];
  const where = `in the ${kindOf(next ?? {})} that the class creates`;
  if (changed.length > 0) unknown(`The effect of a change of ${series(changed)} ${where} is not known.`);
  return [...ofPools, ...effects];
}

export function ownClassEffects(comparison: Comparison<ClassTopology>): Effect[] {
  const { before, after } = comparison;
  // The other version of a Cluster may have been read by the platform of classes that are not one's own.
  const isRendered = [before, after].every(({ rendered }: Partial<ClassTopology>) => rendered?.owner);
  if (!isRendered) return opaqueClassEffects(comparison.fields, takeProxy(comparison));
  const effects = renderedEffects(comparison);
  const isMissed = !effects.some(({ pools }) => pools) && after.machines.some((each) => hasEditedSecret(each, before));
  return isMissed ? [...effects, undelivered(A_SECRET)] : effects;
}
