/** One run over all the workloads of an input, and the objects that it generates for them. */
import { createInventory, identityOf, type Manifest, nameOf, namespaceOf, typeOf } from '../../core/documents';
import { type Diagnostic, withObject } from '../../core/documents/diagnostic';
import { groupBy, unique } from '../../core/values';
import { readPlatform } from '../../model';
import { passwordRefusal, withoutCaRefusal } from '../../model/writing';
import { workload } from '.';
import { configureWorkload, takeBackEarlierRun, type WorkloadPlan } from './configure';
import { earliest, putAhead } from './hooks';

/** A generated object, and the workload that refers to it. */
interface Wanted {
  readonly object: Manifest;
  readonly neededBy: Manifest;
}

const CONTENT = ['data', 'stringData', 'binaryData'];

function oneVersionEach(wanted: readonly Wanted[]): Wanted[] {
  return [...groupBy(wanted, ({ object }) => identityOf(object)).values()].flatMap((versions) => {
    const object = earliest(versions.map((each) => each.object)) ?? {};
    return versions.map(({ neededBy }) => ({ object, neededBy }));
  });
}

/** Gives an earlier run's objects their new content, and returns those that nothing refers to any more. */
function renew(generated: readonly Manifest[], wanted: readonly Wanted[], objects: readonly Manifest[]): Manifest[] {
  const successors = new Map(wanted.map(({ object }) => [identityOf(object), object]));
  const specs =
    generated.length > 0 ? objects.map((object) => [namespaceOf(object), JSON.stringify(object.spec ?? '')]) : [];
  return unique(generated).filter((old) => {
    const next = successors.get(identityOf(old));
    for (const key of next ? CONTENT : []) {
      if (next?.[key]) old[key] = next[key];
      else delete old[key];
    }
    return (
      !next && !specs.some(([namespace, spec]) => namespace === namespaceOf(old) && spec?.includes(`"${nameOf(old)}"`))
    );
  });
}

/**
 * Changes the objects in place. `isShared` tells those that another construct has just configured: all others lose what
 * an earlier run wrote. `unused` are that run's objects which nothing refers to any more.
 */
export function configureWorkloads(
  objects: readonly Manifest[],
  plan: WorkloadPlan,
  isShared: (object: Manifest) => boolean = () => false,
): { wanted: Wanted[]; unused: Manifest[]; diagnostics: Diagnostic[] } {
  const { props, request } = plan;
  const wanted: Wanted[] = [];
  const diagnostics: Diagnostic[] = [];
  const found = readPlatform(workload, createInventory(objects));
  const earlier = found.flatMap((each) => (isShared(each.object) ? [] : (takeBackEarlierRun(each, plan) ?? [])));
  for (const topology of earlier.length > 0 ? readPlatform(workload, createInventory(objects)) : found) {
    const result = configureWorkload(topology, plan, isShared(topology.object));
    wanted.push(...result.objects.map((object) => ({ object, neededBy: topology.object })));
    diagnostics.push(
      ...withObject(
        topology.ref,
        [...passwordRefusal(request), ...withoutCaRefusal(request), ...plan.list.diagnostics, ...result.diagnostics],
        props.acknowledge,
      ),
    );
  }
  for (const run of earlier) run.tidy();
  const namespaces = groupBy(
    objects.filter((object) => typeOf(object) === 'Namespace'),
    nameOf,
  );
  for (const { object } of wanted)
    for (const namespace of namespaces.get(namespaceOf(object) ?? '') ?? []) putAhead(namespace, object);
  const generated = earlier.flatMap((run) => run.generated);
  return { wanted: oneVersionEach(wanted), unused: renew(generated, wanted, objects), diagnostics };
}
