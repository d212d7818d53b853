/** The objects that have one proxy block, and how each takes a CA. */
import { canonicalCertificates, toPem } from '../../core/certificates';
import { manifest, type Manifest, nameOf } from '../../core/documents';
import { mapAt, type Path, setAt, stringAt, valueAt } from '../../core/values';
import { CA_KEY, certificatesIn, type Topology } from '../../model';
import { type BlockKind, caLeftAlone, type Generated, NOTHING, trustInline } from '../../model/writing/kinds';
import { allCertificates, caNotInInput, type TrustRequest } from '../../model/writing/proxy-request';
import { preventPruning } from '../../model/writing/pruning';
import { acm, ADDON_CONFIG, BLOCK, DEPLOYMENT_CONFIG } from './acm';
import { AGENT_INSTALL, assisted, CLUSTER_INSTANCE, overridesOf, usesTemplates } from './assisted';
import { INFRA_ENV_CA, INFRA_ENV_TYPE, PROXY_TYPE } from './common';
import { openshift } from './hub';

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
    if (!holder) return { objects: [], diagnostics: [caNotInInput(`the ConfigMap ${currentName}`)] };
    const filled = { ...topology, trust: trust.filter(({ pem }) => pem) };
    return trustInline(filled, request, (pem) => setAt(holder, ['data', CA_KEY], pem));
  }
  const data = { [CA_KEY]: toPem(canonicalCertificates([...wanted, ...certificatesIn(trust)])) };
  const configMap = manifest('v1', 'ConfigMap', trustedCaName ?? 'proxy-ca', 'openshift-config', { data });
  if (request.preventPruning) preventPruning(configMap);
  setAt(object, TRUSTED_CA, nameOf(configMap));
  return { objects: [configMap], diagnostics: [] };
}

/** For a field that holds the certificates themselves. */
function trustAt(path: Path, encode = (pem: string) => pem): BlockKind['trust'] {
  return (topology, request) => trustInline(topology, request, (pem) => setAt(topology.object, path, encode(pem)));
}

function trustInOverrides(topology: Topology, request: TrustRequest): Generated {
  const { value: overrides, place } = overridesOf(topology.object);
  const encode = (pem: string): string => JSON.stringify({ ...overrides, additionalTrustBundle: pem });
  if (overrides) return trustAt(place.path, encode)(topology, request);
  if (allCertificates(request).length === 0) return NOTHING;
  const message = "Its install-config overrides are not a JSON map, so the proxy's CA is not added.";
  return caLeftAlone({ id: 'invalid-overrides', message, fix: 'Correct them, or add additionalTrustBundle yourself.' });
}

/** No template of stolostron/siteconfig gives its InfraEnv a CA, and the image-based ones take no overrides. */
function trustOnInstance(topology: Topology, request: TrustRequest): Generated {
  if (allCertificates(request).length === 0 && !request.existingCaName) return NOTHING;
  if (usesTemplates(topology, 'ibi-') || usesTemplates(topology, 'hcp-')) {
    if (valueAt(topology.object, ['spec', 'caBundleRef'])) return NOTHING;
    const message = 'These templates take a CA only from caBundleRef.';
    return caLeftAlone({ id: 'needs-ca-bundle-ref', message, fix: "Name a ConfigMap with the proxy's CA there." });
  }
  const own = trustInOverrides(topology, request);
  if (!usesTemplates(topology, 'ai-') || own.diagnostics.length > 0) return own;
  const message = "The installed cluster gets the proxy's CA, but the default templates give the discovery image none.";
  const fix = 'Use an InfraEnv template that sets additionalTrustBundle, unless the hosts pull from a mirror.';
  return caLeftAlone({ id: 'discovery-image-without-ca', message, fix }, 'warning');
}

function trustOnAddOns(_: Topology, { certificates }: TrustRequest): Generated {
  if (certificates.length === 0) return NOTHING;
  const fix = 'If an add-on connects through a proxy that re-signs TLS, give it an AddOnDeploymentConfig.';
  return caLeftAlone({ id: 'no-ca-field', message: 'This kind has no field for a CA.', fix }, 'info');
}

/** Those that klusterlet-addon-controller gives a proxy. */
const ADD_ONS = ['applicationManager', 'certPolicyController', 'policyController', 'searchCollector'];

/** Only an add-on that asks for the block gets it. One that has a policy keeps that. */
function askForBlock(object: Manifest): void {
  for (const name of ADD_ONS) {
    const { enabled, proxyPolicy } = mapAt(object, ['spec', name]);
    if (enabled === true && !proxyPolicy) setAt(object, ['spec', name, 'proxyPolicy'], 'CustomProxy');
  }
}

const PROXY: Path = ['spec', 'proxy'];
const trustInBase64 = trustAt([...BLOCK, 'caBundle'], (pem) => Buffer.from(pem).toString('base64'));

export const OPENSHIFT_BLOCKS: readonly BlockKind[] = [
  { platform: openshift, type: PROXY_TYPE, path: ['spec'], serves: 'hub', trust: trustOnProxy },
  { platform: openshift, type: INFRA_ENV_TYPE, path: PROXY, serves: 'hosts', trust: trustAt(INFRA_ENV_CA) },
  { platform: assisted, type: AGENT_INSTALL, path: PROXY, serves: 'cluster', trust: trustInOverrides },
  { platform: assisted, type: CLUSTER_INSTANCE, path: PROXY, serves: 'cluster', trust: trustOnInstance },
  { platform: acm, type: ADDON_CONFIG, path: BLOCK, serves: 'agents', trust: trustOnAddOns, enable: askForBlock },
  { platform: acm, type: DEPLOYMENT_CONFIG, path: BLOCK, serves: 'agents', trust: trustInBase64 },
];
