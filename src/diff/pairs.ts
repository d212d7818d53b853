/** Which of the old objects is which of the new. */
import type { Inventory, SourceInfo } from '../core/documents/inventory';
import { FILE_KIND, groupOf, identityOf, type Manifest, nameOf, namespaceOf, typeOf } from '../core/documents/manifest';
import { isEnclosed, nestingOf, placesAround, rootOf } from '../core/documents/nesting';
import { formatPath, groupBy, listAt, mapAt, setAt, unique, valueAt } from '../core/values';
import { isLive, type PlatformTopology, type Topology } from '../model';
import { PLATFORMS } from '../platforms';

export interface Pair<T> {
  readonly before?: T;
  readonly after?: T;
  /** Present if its name does not tell it from others. */
  readonly file?: string;
}

/** An object, with the input that it is from. */
export type Located = Pick<PlatformTopology, 'object' | 'inventory'>;

/** A manifest without a namespace gets one as it is applied. It is given the one that its twins in a dump are in. */
export function adoptNamespace(manifests: readonly Manifest[], dump: readonly Manifest[]): void {
  const idOf = (object: Manifest): string => `${typeOf(object)} ${nameOf(object)}`;
  const live = groupBy(dump.filter(isLive), idOf);
  const twinsOf = (object: Manifest): (string | undefined)[] => (live.get(idOf(object)) ?? []).map(namespaceOf);
  const bare = manifests.filter(
    (object) => nameOf(object) && !namespaceOf(object) && !isLive(object) && !twinsOf(object).includes(undefined),
  );
  const [namespace, other] = unique(bare.flatMap(twinsOf));
  if (namespace && !other) for (const object of bare) setAt(object, ['metadata', 'namespace'], namespace);
}

/** A repository may have one name once for each environment. Those are paired by their files, and what is left in its order. */
export function pairUp<T extends Located>(olds: T[], news: T[], idOf: (item: T) => string): Pair<T>[] {
  const sourceOf = ({ inventory, object }: T): SourceInfo => inventory.sourceOf(object);
  const [old, next] = [groupBy(olds, idOf), groupBy(news, idOf)];
  return unique([...next.keys(), ...old.keys()]).flatMap((id): Pair<T>[] => {
    const [was = [], is = []] = [old.get(id), next.get(id)];
    if (was.length < 2 && is.length < 2) return [{ before: was[0], after: is[0] }];
    const byFile = groupBy(was, (each) => sourceOf(each).inFolder);
    const matched = is.map((each) => [byFile.get(sourceOf(each).inFolder)?.shift(), each] as const);
    const left = [...byFile.values()].flat();
    const pairs = matched.map(([before = left.shift(), after]) => ({ before, after, file: sourceOf(after).file }));
    return [...pairs, ...left.map((before) => ({ before, file: sourceOf(before).file }))];
  });
}

/** Only a whole object of its own is known by its name, and is made or deleted with its manifest. */
export function standsAlone({ object, role, ref, inventory }: PlatformTopology): boolean {
  if (role === 'settings' || ref.kind === FILE_KIND || isEnclosed(object)) return false;
  return inventory.mergingOf(object)?.as !== 'patch';
}

export function topologyId(topology: PlatformTopology): string {
  const { object, role, ref, inventory, isPartial } = topology;
  if (standsAlone(topology)) return `${identityOf(object)} ${ref.name}`;
  const places = placesAround({ object, path: [] });
  const around = places.map((place) => `${identityOf(place.object)} ${formatPath(place.path)}`);
  const root = rootOf(object);
  return [role, nameOf(root) && !isPartial ? '' : inventory.sourceOf(root).key, ...around].join(' ');
}

const MACHINE_GROUPS = PLATFORMS.flatMap(({ machineGroups = [] }) => machineGroups);

export function isMadeByController(object: Manifest): boolean {
  return (
    listAt(object, ['metadata', 'ownerReferences']).some((owner) => valueAt(owner, ['controller']) === true) ||
    Object.keys(mapAt(object, ['metadata', 'labels'])).some((key) => key.endsWith('/owned'))
  );
}

/** The objects of those groups that no cluster on either side has, less those that a controller has made. */
export function pairUnowned(before: Inventory, after: Inventory, owners: Topology[]): Pair<Located>[] {
  const owned = new Set(owners.flatMap(({ object, parts }) => [object, ...parts]).map(identityOf));
  const candidates = (inventory: Inventory): Located[] =>
    inventory.objects
      .filter((object) => MACHINE_GROUPS.some((group) => groupOf(object.apiVersion).endsWith(group)))
      .filter((object) => !nestingOf(object) && !isMadeByController(object) && !owned.has(identityOf(object)))
      .map((object) => ({ object, inventory }));
  return pairUp(candidates(before), candidates(after), ({ object }) => identityOf(object));
}
