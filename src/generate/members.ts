/** Which objects of an input are clusters, and which others belong to each. */
import { type Diagnostic, invalidProp, type Inventory } from '../core/documents';
import { formatRef, type Manifest, refOf, typeOf } from '../core/documents/manifest';
import { stringsIn, unique } from '../core/values';
import { type PlatformTopology, readPlatform } from '../model';
import { PLATFORMS } from '../platforms';
import {
  BY_HAND,
  CAPI_CLUSTER,
  kindReading,
  OWN_KINDS,
  partsOfCapiCluster,
  proxiedAddOnsOf,
  whyUnsupported,
} from '../platforms/generators';

const CLUSTER_TYPES = unique(PLATFORMS.flatMap(({ readers }) => Object.keys(readers))).filter((type) =>
  /^\w*Cluster\./.test(type),
);

/** Some objects, and the ConfigMaps and Secrets that their specs name. */
function withNamedData(objects: readonly Manifest[], inventory: Inventory): Manifest[] {
  const named = objects.flatMap((object) =>
    stringsIn(object.spec)
      .filter(([path]) => /^(secretN|n)ame$/.test(String(path.at(-1))) && path.length > 1)
      .flatMap(([, name]) =>
        ['ConfigMap', 'Secret'].flatMap<Manifest>((kind) => inventory.find(kind, name, object) ?? []),
      ),
  );
  return unique([...objects, ...named]);
}

/** Every object without which a cluster breaks. Its own comes first. */
export function membersOf(topology: PlatformTopology): Manifest[] {
  const { object, parts, trust, platform, inventory } = topology;
  const others = kindReading(platform)?.running.otherParts?.(topology, inventory) ?? [];
  const holders = trust.flatMap<Manifest>(({ holder }) => holder ?? []);
  return withNamedData([object, ...parts, ...holders, ...others, ...proxiedAddOnsOf(object, inventory)], inventory);
}

/** The clusters that are not among those that were read, each with its members. */
export function otherClusters(inventory: Inventory, read: readonly PlatformTopology[]): [Manifest, ...Manifest[]][] {
  const known = new Set(read.flatMap(({ object, parts }) => [object, ...parts]));
  const unread = CLUSTER_TYPES.flatMap((type) => inventory.ofType(type)).filter((object) => !known.has(object));
  const found = unread.map((object): [Manifest, ...Manifest[]] => {
    const parts = typeOf(object) === CAPI_CLUSTER ? partsOfCapiCluster(object, inventory) : [];
    return [object, ...withNamedData([...parts, ...proxiedAddOnsOf(object, inventory)], inventory)];
  });
  const parts = new Set(found.flatMap(([, ...rest]) => rest));
  return found.filter(([object]) => !parts.has(object));
}

/** The members of every cluster, whether or not a proxy can be written into it. */
export function membersOfAll(inventory: Inventory): Manifest[] {
  const clusters = OWN_KINDS.flatMap(({ platform }) => readPlatform(platform, inventory));
  return [...clusters.flatMap(membersOf), ...otherClusters(inventory, clusters).flat()];
}

export function unsupportedCluster(cluster: Manifest): Diagnostic {
  const message = `${formatRef(refOf(cluster))} is not supported: ${whyUnsupported(cluster)}.`;
  return invalidProp([], { id: 'unsupported-cluster', data: { ...refOf(cluster) }, message, fix: BY_HAND });
}
