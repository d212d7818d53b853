import { fieldAt } from '../../../core/documents';
import { stringAt } from '../../../core/values';
import type { Rule } from '../../../model';
import { ADDITIONAL_CA, type HostedTopology, TRUSTED_CA } from '../read';

const TAKEN = ['trusted-ca-bundle', 'trusted-ca-bundle-managed', 'openshift-config-managed-trusted-ca-bundle'];

export const caName: Rule<HostedTopology> = {
  id: 'ca-name',
  summary: "A hosted cluster's trustedCA has a name that OpenShift uses for a bundle of its own.",
  remedy: 'Choose another name. user-ca-bundle is safe only when additionalTrustBundle names it too.',
  check(topology) {
    const name = fieldAt(topology.object, TRUSTED_CA);
    if (!name) return [];
    const { value, place } = name;
    if (TAKEN.includes(value)) {
      const message = `OpenShift has a ConfigMap of its own named ${value}, which takes the place of yours.`;
      return [{ severity: 'error', message, fix: 'Choose another name.', place }];
    }
    const additional = stringAt(topology.object, ADDITIONAL_CA);
    if (value !== 'user-ca-bundle' || additional === value) return [];
    const message = `In the guest, user-ca-bundle is HyperShift's copy of additionalTrustBundle, so this one is ${additional ? 'overwritten' : 'deleted'} there.`;
    const fix = 'Name it in spec.additionalTrustBundle too, or choose another name.';
    return [{ severity: additional ? 'error' : 'warning', message, fix, place }];
  },
};
