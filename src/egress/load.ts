import { readTopologies } from '../audit/read';
import { count, InputError } from '../core/values';
import { countObjects, type InputOptions } from '../files/input';
import { loadObjects, narrowed } from '../fleet/load';
import type { ReadOptions } from '../model';
import { type SiteEgress, egressOf, mayRunOn } from './sites';

/** What `allowlist` and `probe` read. A file that is left out would leave hosts out, so all must be read. */
export async function loadEgress(
  paths: readonly string[],
  options: ReadOptions & InputOptions & { cluster?: string },
): Promise<SiteEgress> {
  const { input, inventory } = await loadObjects(paths, true, options);
  const all = readTopologies(inventory, options);
  const chosen = narrowed(all, options.cluster);
  const egress = egressOf(
    [...chosen.filter(({ role }) => role === 'cluster'), ...all.filter(({ role }) => role === 'workload')].filter(
      (topology) =>
        options.cluster === undefined ||
        topology.role === 'cluster' ||
        chosen.some((cluster) => mayRunOn(topology, cluster)),
    ),
  );
  if (egress.proxies.length + egress.direct.length > 0) return egress;
  throw new InputError(
    `There is no cluster and no workload among ${count(countObjects(input), 'object')}. Name a fleet file or manifests.`,
  );
}
