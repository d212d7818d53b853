import { nameOf } from '../../../core/documents';
import { remembered } from '../../../core/values';
import type { Egress, PlatformTopology } from '../../../model';
import { PROXY_TYPE } from '../common';
import { platformTypeOf } from '../hosted-endpoints';
import { hostedOutside, IMAGE_SETS } from '../outside';
import type { HostedTopology } from './read';

const NO_HUB =
  "A hosted control plane runs on the hub, whose Proxy is not in the input. The hub needs its cluster's hosts too, from its own addresses.";
const BEHIND_HUB =
  "KubeVirt machines on the hub's pod network reach the proxy from the addresses of the hub's nodes, so allow those too.";

export function outsideOfHosted({ object, parts, inventory }: PlatformTopology<HostedTopology>): Egress {
  const { calls, gaps, ...rest } = hostedOutside(object, parts);
  const hasHub = inventory.ofType(PROXY_TYPE).length > 0;
  const hasImageSets = remembered(inventory, 'has image sets', () =>
    inventory.objects.some((each) => nameOf(each).startsWith('cluster-image-set-')),
  );
  return {
    ...rest,
    calls: [...calls, ...(hasImageSets && !hasHub ? IMAGE_SETS : [])],
    gaps: [...gaps, ...(hasHub ? [] : [NO_HUB]), ...(platformTypeOf(object) === 'KubeVirt' ? [BEHIND_HUB] : [])],
  };
}
