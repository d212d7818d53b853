/** The rules on a hosted cluster's two CA fields. */
import { parsePem } from '../../../../core/certificates';
import { fieldAt, nameOf, type Problem } from '../../../../core/documents';
import { stringAt, words } from '../../../../core/values';
import { extend, type Rule } from '../../../../model/platform';
import { caContent } from '../../../../model/rules';
import { certificatesIn, isHidden, isProxied, notYetTrusted, type Topology } from '../../../../model/topology';
import { unusedCa } from '../../../shared/rules';
import { mirrorsIn, CONTENT_SOURCES } from '../../common';
import { ADDITIONAL_CA, type HostedTopology, trustAt, TRUSTED_CA } from '../read';

function lacksProxyCa(topology: Topology): Problem[] {
  const bundle = trustAt(topology, ADDITIONAL_CA);
  const [seen] = bundle.filter((trust) => trust.pem && !isHidden(trust));
  const wanted = certificatesIn(trustAt(topology, TRUSTED_CA));
  if (!seen || !isProxied(topology) || wanted.length === 0 || notYetTrusted(wanted, bundle).length < wanted.length)
    return [];
  const message =
    "additionalTrustBundle has none of trustedCA's certificates, and openshift-apiserver is given only that bundle, so image imports through a proxy that re-signs TLS fail.";
  const fix = "Name a ConfigMap there that holds the proxy's CA too. That rolls the nodes.";
  return [{ id: 'bundle-lacks-proxy-ca', severity: 'warning', message, fix, place: seen.place }];
}

/** The bundle may be only a registry's, and then all is well. */
function inOneField(topology: Topology): Problem[] {
  const additional = fieldAt(topology.object, ADDITIONAL_CA);
  if (!additional || !isProxied(topology) || stringAt(topology.object, TRUSTED_CA)) return [];
  const names = [additional.value, ...certificatesIn(topology.trust).map(({ name }) => name)];
  const severity = names.some((name) => /proxy/i.test(name)) ? 'warning' : 'info';
  const message =
    'additionalTrustBundle is not added to the CA bundles that the hosted cluster injects into pods, so its operators do not trust a proxy that re-signs TLS.';
  const fix = 'Name the ConfigMap in spec.configuration.proxy.trustedCA too.';
  return [{ id: 'only-in-trust-bundle', severity, message, fix, place: additional.place }];
}

/** Builds get their further roots from the proxy's trustedCA, even where it has no URL. */
function forRegistryOnly({ object }: Topology): Problem[] {
  const name = fieldAt(object, ['spec', 'configuration', 'image', 'additionalTrustedCA', 'name']);
  if (!name || stringAt(object, TRUSTED_CA)) return [];
  const message =
    'image.additionalTrustedCA is not added to the CA bundles that the hosted cluster injects into pods, so builds and operators may not trust that registry.';
  const fix = 'Name a ConfigMap with the CA in spec.configuration.proxy.trustedCA too. It needs no proxy URL.';
  // Only a mirror shows that builds pull from a registry with that CA.
  const severity = mirrorsIn(object, [CONTENT_SOURCES]).length > 0 ? 'warning' : 'info';
  return [{ id: 'only-for-registry', severity, message, fix, place: name.place }];
}

function missingNewlines({ object, trust }: Topology): Problem[] {
  if (![TRUSTED_CA, ADDITIONAL_CA].every((path) => stringAt(object, path))) return [];
  return trust.flatMap(({ pem }): Problem[] => {
    if (!pem || pem.value.endsWith('\n') || parsePem(pem.value).certificates.length === 0) return [];
    const message =
      'The CA bundle does not end in a newline. HyperShift joins its two bundles without one, which corrupts the certificates where the bundles meet.';
    const [fix, data] = ['End it with a newline: write | and not |-.', { name: nameOf(pem.place.object) }];
    return [{ id: 'no-final-newline', data, severity: 'warning', message, fix, place: pem.place }];
  });
}

const TAKEN = ['trusted-ca-bundle', 'trusted-ca-bundle-managed', 'openshift-config-managed-trusted-ca-bundle'];

/** The operator copies trustedCA into the control plane's namespace, and replaces the data of what has its name there. */
const OF_CONTROL_PLANE =
  words(`aggregator-client-ca auth-config aws-cloud-config azure-cloud-config ccm-config client-ca
  cluster-policy-controller-config cluster-storage-operator-config control-plane-pki-operator-config
  csi-snapshot-controller-operator-config driver-config etcd-ca etcd-metrics-ca gcp-cloud-config
  ignition-config-40-image-content-source ignition-config-fips ignition-config-worker-ssh image-registry-controller-config
  kas-audit-config kas-config kas-egress-selector-config kcm-config konnectivity-ca-bundle kube-root-ca.crt kube-scheduler
  kubelet-client-ca kubevirt-cloud-config machine-approver-config machine-config-server metrics-proxy-config
  oauth-master-ca-bundle oauth-metadata oauth-openshift oauth-openshift-audit observed-default-ingress-cert oidc-ca
  olm-collect-profiles openshift-apiserver openshift-apiserver-audit openshift-controller-manager-config
  openshift-oauth-apiserver-audit openshift-route-controller-manager-config openshift-service-ca.crt openstack-cloud-config
  openstack-trusted-ca recycler-config root-ca router service-serving-ca`);

const caName: Rule<HostedTopology> = {
  id: 'ca-name',
  summary:
    "A hosted cluster's trustedCA has a name that OpenShift or the control plane uses for a ConfigMap of its own.",
  remedy: 'Choose another name. user-ca-bundle is safe only when additionalTrustBundle names it too.',
  check({ object }) {
    const name = stringAt(object, TRUSTED_CA);
    if (!name) return [];
    const at = { data: { name }, place: { object, path: TRUSTED_CA } };
    if (TAKEN.includes(name) || OF_CONTROL_PLANE.includes(name)) {
      const message = TAKEN.includes(name)
        ? `OpenShift has a ConfigMap of its own named ${name}, which replaces yours.`
        : `The control plane has a ConfigMap of its own named ${name}, whose data the operator would replace with yours.`;
      return [{ id: 'reserved-name', severity: 'error', message, fix: 'Choose another name.', ...at }];
    }
    const additional = stringAt(object, ADDITIONAL_CA);
    if (name !== 'user-ca-bundle' || additional === name) return [];
    const message = `Inside the hosted cluster, user-ca-bundle is HyperShift's copy of additionalTrustBundle, so this one is ${additional ? 'overwritten' : 'deleted'} there.`;
    const fix = 'Name it in spec.additionalTrustBundle too, or choose another name.';
    const severity = additional ? 'error' : 'warning';
    return [{ id: 'replaced-in-guest', severity, isUnsafe: true, message, fix, ...at }];
  },
};

const UNUSED_CA_CHECKS = [inOneField, lacksProxyCa, forRegistryOnly];

export const TRUST_RULES: readonly Rule[] = [
  caName,
  extend(caContent, missingNewlines),
  { ...unusedCa, findsAbsentProxy: true, check: (topology) => UNUSED_CA_CHECKS.flatMap((check) => check(topology)) },
];
