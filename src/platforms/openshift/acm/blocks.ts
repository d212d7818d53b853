import type { Manifest } from '../../../core/documents';
import { mapAt, setAt } from '../../../core/values';
import { type BlockKind, caLeftAlone, NOTHING, trustInline } from '../../../model/writing';
import { acm, ADDON_CONFIG, BLOCK, DEPLOYMENT_CONFIG } from '.';

/** Those that klusterlet-addon-controller gives a proxy. */
const ADD_ONS = ['applicationManager', 'certPolicyController', 'policyController', 'searchCollector'];

/** Only an add-on that asks for the block gets it. One that has a policy keeps that. */
function askForBlock(object: Manifest): void {
  for (const name of ADD_ONS) {
    const { enabled, proxyPolicy } = mapAt(object, ['spec', name]);
    if (enabled === true && !proxyPolicy) setAt(object, ['spec', name, 'proxyPolicy'], 'CustomProxy');
  }
}

const common = { platform: acm, path: BLOCK, serves: 'agents' } as const;

export const ACM_BLOCKS: readonly BlockKind[] = [
  {
    ...common,
    type: ADDON_CONFIG,
    enable: askForBlock,
    trust: (_, { certificates }) =>
      certificates.length === 0
        ? NOTHING
        : caLeftAlone(
            'It has no field for a CA.',
            'If an add-on dials through a proxy that re-signs TLS, give it an AddOnDeploymentConfig.',
            'info',
          ),
  },
  {
    ...common,
    type: DEPLOYMENT_CONFIG,
    trust: (topology, request) =>
      trustInline(topology, request, (pem) =>
        setAt(topology.object, [...BLOCK, 'caBundle'], Buffer.from(pem).toString('base64')),
      ),
  },
];
