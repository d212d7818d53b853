/** Which of the old objects is which of the new. */
import type { Inventory, SourceInfo } from '../core/documents/inventory';
import { FILE_KIND, groupOf, identityOf, type Manifest, nameOf } from '../core/documents/manifest';
import { nestingOf, placesAround, rootOf } from '../core/documents/nesting';
import { formatPath, groupBy, listAt, mapAt, unique, valueAt } from '../core/values';
import type { PlatformTopology, Topology } from '../model';
import { PLATFORMS } from '../platforms';

export interface Pair<T> {
  readonly before?: T;
  readonly after?: T;
  /** Present if its name does not tell it from others. */
  readonly file?: string;
}

interface Candidate<T> {
  readonly item: T;
  readonly id: string;
  readonly about: SourceInfo;
}

/** A repository may have one name once for each environment. Those are paired by their files, and what is left in its order. */
function pairUp<T>(before: readonly Candidate<T>[], after: readonly Candidate<T>[]): Pair<T>[] {
  const [old, next] = [groupBy(before, ({ id }) => id), groupBy(after, ({ id }) => id)];
  return unique([...next.keys(), ...old.keys()]).flatMap((id): Pair<T>[] => {
    const [was = [], is = []] = [old.get(id), next.get(id)];
    if (was.length < 2 && is.length < 2) return [{ before: was[0]?.item, after: is[0]?.item }];
    const byFile = groupBy(was, ({ about }) => about.inFolder);
    const matched = is.map((each) => [byFile.get(each.about.inFolder)?.shift(), each] as const);
    const left = [...byFile.values()].flat();
    const pairs = matched.map(([previous = left.shift(), each]) => ({
      before: previous?.item,
      after: each.item,
      file: each.about.file,
    }));
    return [...pairs, ...left.map(({ item, about }) => ({ before: item, file: about.file }))];
  });
}

/** Only a whole object of its own is known by its name, and is made or deleted with its manifest. */
export function standsAlone({ object, role, ref, inventory }: PlatformTopology): boolean {
  return (
    role !== 'settings' && ref.kind !== FILE_KIND && !nestingOf(object) && inventory.mergingOf(object)?.as !== 'patch'
  );
}

function idOf(topology: PlatformTopology): string {
  const { object, role, ref, inventory, isPartial } = topology;
  if (standsAlone(topology)) return `${identityOf(object)} ${ref.name}`;
  const around = placesAround({ object, path: [] }).map(
    (place) => `${identityOf(place.object)} ${formatPath(place.path)}`,
  );
  const root = rootOf(object);
  return [role, nameOf(root) && !isPartial ? '' : inventory.sourceOf(root).key, ...around].join(' ');
}

export function pairTopologies(before: PlatformTopology[], after: PlatformTopology[]): Pair<PlatformTopology>[] {
  const candidates = (topologies: PlatformTopology[]): Candidate<PlatformTopology>[] =>
    topologies.map((item) => ({ item, id: idOf(item), about: item.inventory.sourceOf(item.object) }));
  return pairUp(candidates(before), candidates(after));
}

const MACHINE_GROUPS = PLATFORMS.flatMap(({ machineGroups = [] }) => machineGroups);

function isMadeByController(object: Manifest): boolean {
  return (
    listAt(object, ['metadata', 'ownerReferences']).some((owner) => valueAt(owner, ['controller']) === true) ||
    Object.keys(mapAt(object, ['metadata', 'labels'])).some((key) => key.endsWith('/owned'))
  );
}

/** The objects of those groups that no cluster on either side has, less those that a controller has made. */
export function pairUnowned([before, after]: readonly [Inventory, Inventory], owners: Topology[]): Pair<Manifest>[] {
  const owned = new Set(owners.flatMap(({ object, parts }) => [object, ...parts]).map(identityOf));
  const candidates = (inventory: Inventory): Candidate<Manifest>[] =>
    inventory.objects
      .filter((object) => MACHINE_GROUPS.some((group) => groupOf(object.apiVersion).endsWith(group)))
      .filter((object) => !nestingOf(object) && !isMadeByController(object) && !owned.has(identityOf(object)))
      .map((item) => ({ item, id: identityOf(item), about: inventory.sourceOf(item) }));
  return pairUp(candidates(before), candidates(after));
}
