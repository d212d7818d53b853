import { fieldAt } from '../../../../core/documents';
import { stringAt, words } from '../../../../core/values';
import type { Rule } from '../../../../model';
import { ADDITIONAL_CA, type HostedTopology, TRUSTED_CA } from '../read';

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

export const caName: Rule<HostedTopology> = {
  id: 'ca-name',
  summary:
    "A hosted cluster's trustedCA has a name that OpenShift or the control plane uses for a ConfigMap of its own.",
  remedy: 'Choose another name. user-ca-bundle is safe only when additionalTrustBundle names it too.',
  check(topology) {
    const name = fieldAt(topology.object, TRUSTED_CA);
    if (!name) return [];
    const { value, place } = name;
    if (TAKEN.includes(value)) {
      const message = `OpenShift has a ConfigMap of its own named ${value}, which takes the place of yours.`;
      return [{ severity: 'error', message, fix: 'Choose another name.', place }];
    }
    if (OF_CONTROL_PLANE.includes(value)) {
      const message = `The control plane has a ConfigMap of its own named ${value}, whose data the operator would replace with yours.`;
      return [{ severity: 'error', message, fix: 'Choose another name.', place }];
    }
    const additional = stringAt(topology.object, ADDITIONAL_CA);
    if (value !== 'user-ca-bundle' || additional === value) return [];
    const message = `In the guest, user-ca-bundle is HyperShift's copy of additionalTrustBundle, so this one is ${additional ? 'overwritten' : 'deleted'} there.`;
    const fix = 'Name it in spec.additionalTrustBundle too, or choose another name.';
    return [{ severity: additional ? 'error' : 'warning', isUnsafe: true, message, fix, place }];
  },
};
