import { isMap, type Path, setAt, stringAt, valueAt } from '../../../core/values';
import type { Topology } from '../../../model';
import {
  allCertificates,
  type BlockKind,
  caLeftAlone,
  type Generated,
  NOTHING,
  trustInline,
  type TrustRequest,
} from '../../../model/writing';
import { assisted, usesTemplates } from '.';
import { AGENT_INSTALL, CLUSTER_INSTANCE, OVERRIDES_ANNOTATION } from './read';

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function trustInOverrides(topology: Topology, request: TrustRequest, path: Path): Generated {
  const overrides = parsed(stringAt(topology.object, path) ?? '{}');
  if (isMap(overrides))
    return trustInline(topology, request, (pem) =>
      setAt(topology.object, path, JSON.stringify({ ...overrides, additionalTrustBundle: pem })),
    );
  return allCertificates(request).length === 0
    ? NOTHING
    : caLeftAlone(
        "Its install-config overrides are no JSON map, so the proxy's CA is not added.",
        'Correct them, or add additionalTrustBundle yourself.',
      );
}

/** No template of stolostron/siteconfig gives its InfraEnv a CA, and the image-based ones take no overrides. */
function trustOnInstance(topology: Topology, request: TrustRequest): Generated {
  if (allCertificates(request).length === 0 && !request.existingCaName) return NOTHING;
  if (usesTemplates(topology, 'ibi-') || usesTemplates(topology, 'hcp-'))
    return valueAt(topology.object, ['spec', 'caBundleRef'])
      ? NOTHING
      : caLeftAlone('These templates take a CA only from caBundleRef.', "Name a ConfigMap with the proxy's CA there.");
  const own = trustInOverrides(topology, request, ['spec', 'installConfigOverrides']);
  const discovery = caLeftAlone(
    "The installed cluster gets the proxy's CA, but the default templates give the discovery image none.",
    'Use an InfraEnv template that sets additionalTrustBundle, unless the hosts pull from a mirror.',
    'warning',
  );
  return usesTemplates(topology, 'ai-') && own.diagnostics.length === 0 ? discovery : own;
}

const common = { platform: assisted, path: ['spec', 'proxy'], serves: 'cluster' } as const;

export const ASSISTED_BLOCKS: readonly BlockKind[] = [
  {
    ...common,
    type: AGENT_INSTALL,
    trust: (topology, request) => trustInOverrides(topology, request, OVERRIDES_ANNOTATION),
  },
  { ...common, type: CLUSTER_INSTANCE, trust: trustOnInstance },
];
