/** From objects to topologies. */
import type { Inventory, Manifest } from '../core/documents';
import { createCounter, type Path } from '../core/values';
import { type PlatformTopology, type ReadOptions, readPlatform, type Topology, urlFields } from '../model';
import { PLATFORMS } from '../platforms';
import { judgedAsPart } from './parts';

/** By object, the paths that are left of it once a reader has found its settings. */
function leftOf(topologies: readonly Topology[]): Map<Manifest, readonly Path[]> {
  const left = new Map<Manifest, readonly Path[]>();
  for (const { object, parts, settings, unreadPaths = [] } of topologies.filter((each) => each.settings.length > 0)) {
    const holders = settings.flatMap((setting) =>
      [setting.noProxy, ...urlFields(setting)].map(({ place }) => place.object),
    );
    for (const each of [...parts, ...holders]) left.set(each, []);
    left.set(object, unreadPaths);
  }
  return left;
}

export function readTopologies(inventory: Inventory, options: ReadOptions): PlatformTopology[] {
  const count = createCounter('clusters, workloads and proxy settings');
  const counted = (topology: Topology): void => count(Math.max(1, topology.settings.length));
  const read = PLATFORMS.flatMap((platform) => readPlatform(platform, inventory, options, counted));
  const left = leftOf(read);
  const rest = PLATFORMS.flatMap((platform) =>
    (platform.readRest ? inventory.objects : []).flatMap((object) => {
      const paths = left.get(object) ?? [[]];
      const topology = paths.length > 0 ? platform.readRest?.(object, paths, inventory) : undefined;
      if (topology) counted(topology);
      return topology ? { ...topology, platform, inventory, ref: inventory.refTo(object) } : [];
    }),
  );
  return [...read, ...rest].map((topology) => judgedAsPart(topology));
}
