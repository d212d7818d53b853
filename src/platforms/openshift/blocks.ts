/** The objects that have one proxy block, and how each takes a CA. */
import { canonicalCertificates, toPem } from '../../core/certificates';
import { manifest, type Manifest, nameOf } from '../../core/documents';
import { mapAt, type Path, setAt, stringAt, valueAt } from '../../core/values';
import { CA_KEY, certificatesIn, type Topology } from '../../model';
import {
  allCertificates,
  type BlockKind,
  caLeftAlone,
  type Generated,
  NOTHING,
  preventPruning,
  trustInline,
  type TrustRequest,
  unseenCaRefusal,
} from '../../model/writing';
import { acm, ADDON_CONFIG, BLOCK, DEPLOYMENT_CONFIG } from './acm';
import {
  AGENT_INSTALL,
  assisted,
  CLUSTER_INSTANCE,
  OVERRIDES_ANNOTATION,
  parseOverrides,
  usesTemplates,
} from './assisted';
import { INFRA_ENV_CA, INFRA_ENV_TYPE, PROXY_TYPE } from './common';
import { openshift } from './hub';

const NAMESPACE = 'openshift-config';
const TRUSTED_CA: Path = ['spec', 'trustedCA', 'name'];

/** The network operator follows the ConfigMap's content, and a new name would reboot every node. So the name stays. */
function trustOnProxy(topology: Topology, request: TrustRequest): Generated {
  const { object, trust } = topology;
  const { existingCaName, trustedCaName } = request;
  const currentName = stringAt(object, TRUSTED_CA);
  const wanted = allCertificates(request);
  if (existingCaName) setAt(object, TRUSTED_CA, existingCaName);
  if (wanted.length === 0) return NOTHING;
  if (currentName !== undefined && (trustedCaName ?? currentName) === currentName) {
    const holder = trust[0]?.holder;
    if (!holder) return { objects: [], diagnostics: [unseenCaRefusal(`the ConfigMap ${currentName}`)] };
    return trustInline({ ...topology, trust: trust.filter(({ pem }) => pem) }, request, (pem) =>
      setAt(holder, ['data', CA_KEY], pem),
    );
  }
  const data = { [CA_KEY]: toPem(canonicalCertificates([...wanted, ...certificatesIn(trust)])) };
  const configMap = manifest('v1', 'ConfigMap', trustedCaName ?? 'proxy-ca', NAMESPACE, { data });
  if (request.preventPruning) preventPruning(configMap);
  setAt(object, TRUSTED_CA, nameOf(configMap));
  return { objects: [configMap], diagnostics: [] };
}

export const proxyBlock: BlockKind = {
  platform: openshift,
  type: PROXY_TYPE,
  path: ['spec'],
  serves: 'hub',
  trust: trustOnProxy,
};

export const infraEnvBlock: BlockKind = {
  platform: openshift,
  type: INFRA_ENV_TYPE,
  path: ['spec', 'proxy'],
  serves: 'hosts',
  trust: (topology, request) => trustInline(topology, request, (pem) => setAt(topology.object, INFRA_ENV_CA, pem)),
};

function trustInOverrides(topology: Topology, request: TrustRequest, path: Path): Generated {
  const overrides = parseOverrides(stringAt(topology.object, path));
  if (overrides)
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

const OF_CLUSTER = { platform: assisted, path: ['spec', 'proxy'], serves: 'cluster' } as const;

export const ASSISTED_BLOCKS: readonly BlockKind[] = [
  {
    ...OF_CLUSTER,
    type: AGENT_INSTALL,
    trust: (topology, request) => trustInOverrides(topology, request, OVERRIDES_ANNOTATION),
  },
  { ...OF_CLUSTER, type: CLUSTER_INSTANCE, trust: trustOnInstance },
];

/** Those that klusterlet-addon-controller gives a proxy. */
const ADD_ONS = ['applicationManager', 'certPolicyController', 'policyController', 'searchCollector'];

/** Only an add-on that asks for the block gets it. One that has a policy keeps that. */
function askForBlock(object: Manifest): void {
  for (const name of ADD_ONS) {
    const { enabled, proxyPolicy } = mapAt(object, ['spec', name]);
    if (enabled === true && !proxyPolicy) setAt(object, ['spec', name, 'proxyPolicy'], 'CustomProxy');
  }
}

const OF_AGENTS = { platform: acm, path: BLOCK, serves: 'agents' } as const;

export const ACM_BLOCKS: readonly BlockKind[] = [
  {
    ...OF_AGENTS,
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
    ...OF_AGENTS,
    type: DEPLOYMENT_CONFIG,
    trust: (topology, request) =>
      trustInline(topology, request, (pem) =>
        setAt(topology.object, [...BLOCK, 'caBundle'], Buffer.from(pem).toString('base64')),
      ),
  },
];
