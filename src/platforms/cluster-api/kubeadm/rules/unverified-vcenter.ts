import { stringAt } from '../../../../core/values';
import type { Rule } from '../../../../model';
import type { KubeadmTopology } from '../read';

export const unverifiedVcenter: Rule<KubeadmTopology> = {
  id: 'unverified-vcenter',
  summary: "A VSphereCluster has no thumbprint, and the provider then does not verify vCenter's certificate at all.",
  remedy: "Give the SHA-1 fingerprint of vCenter's certificate.",
  check({ infrastructure: object }, { generating }) {
    const server = stringAt(object, ['spec', 'server']);
    // The provider's pkg/session/session.go takes an empty thumbprint for "insecure", and never asks a trust store.
    if (object?.kind !== 'VSphereCluster' || !server || stringAt(object, ['spec', 'thumbprint'])) return [];
    return [
      {
        // It has nothing to do with a proxy, so it does not gate manifests that others wrote.
        severity: generating ? 'warning' : 'info',
        isUnsafe: true,
        message: `Without a thumbprint the vSphere provider skips TLS verification, and sends the vCenter login to whoever answers as ${server}.`,
        fix: 'Set the thumbprint, as `govc about.cert -thumbprint` or `openssl x509 -fingerprint -sha1` prints it.',
        place: { object, path: ['spec', 'server'] },
        prop: ['platform', 'thumbprint'],
      },
    ];
  },
};
