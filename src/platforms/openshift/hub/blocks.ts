import { canonicalCertificates, toPem } from '../../../core/certificates';
import { manifest, nameOf } from '../../../core/documents';
import { type Path, setAt, stringAt } from '../../../core/values';
import { CA_KEY, certificatesIn, type Topology } from '../../../model';
import {
  allCertificates,
  type BlockKind,
  type Generated,
  NOTHING,
  preventPruning,
  trustInline,
  type TrustRequest,
  unseenCaRefusal,
} from '../../../model/writing';
import { INFRA_ENV_TYPE, PROXY_TYPE } from '../common';
import { openshift } from '.';
import { INFRA_ENV_CA } from './infra-env';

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
