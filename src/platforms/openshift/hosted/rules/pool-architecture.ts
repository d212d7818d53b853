import { type Manifest, nameOf, type Problem } from '../../../../core/documents';
import { stringAt } from '../../../../core/values';
import type { Rule } from '../../../../model';
import { platformTypeOf } from '../../hosted-endpoints';
import type { HostedTopology } from '../read';
import { ARCHITECTURES, releaseArchitecture } from '../versions';

/** The platforms on which the NodePool's CRD admits an architecture. */
const ADMITTED: Readonly<Record<string, readonly string[]>> = {
  arm64: ['AWS', 'Azure', 'Agent', 'GCP', 'None'],
  s390x: ['KubeVirt'],
};

/** Those on which the operator supports one. It marks a pool on another as not valid, and goes on. */
const SUPPORTED: Readonly<Record<string, readonly string[]>> = { ppc64le: ['Agent', 'PowerVS'] };

function checkPool({ object }: HostedTopology, pool: Manifest, index: number): Problem[] {
  const arch = ARCHITECTURES.find((known) => known === (stringAt(pool, ['spec', 'arch']) ?? 'amd64'));
  if (!arch) return [];
  const at = { place: { object: pool, path: ['spec', 'arch'] }, prop: ['nodePools', index, 'arch'] };
  const whose = `The NodePool ${nameOf(pool)} is for ${arch}`;
  const released = releaseArchitecture(stringAt(object, ['spec', 'release', 'image']) ?? '');
  if (released && released !== arch) {
    const message = `${whose}, but the cluster's release is for ${released}, so the operator makes no node.`;
    const fix = `Use a -multi release, or one for ${arch}, or set arch to ${released}.`;
    return [{ severity: 'error', message, fix, ...at }];
  }
  const platform = platformTypeOf(object);
  const refused = ADMITTED[arch]?.includes(platform) === false;
  if (!refused && SUPPORTED[arch]?.includes(platform) !== false) return [];
  return [
    {
      severity: refused ? 'error' : 'warning',
      isUnsafe: true,
      message: `${whose}, which HyperShift ${refused ? 'refuses' : 'does not support'} on ${platform}.`,
      fix: 'Use a -multi release, and a pool for amd64.',
      ...at,
    },
  ];
}

export const poolArchitecture: Rule<HostedTopology> = {
  id: 'pool-architecture',
  summary:
    "A NodePool's arch, which is amd64 by default, is not that of the cluster's release or not possible on its platform.",
  remedy: "Set arch to the release's, or use a -multi release. It cannot be changed later.",
  check: (topology) => topology.parts.flatMap((pool, index) => checkPool(topology, pool, index)),
};
