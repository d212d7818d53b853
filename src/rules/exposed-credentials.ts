import type { Problem } from '../core/documents';
import { hasPassword } from '../core/network';
import { hasPlaceholder } from '../core/values';
import { type Rule, urlFields } from '../model';
import { isWorkload } from '../platforms/workload/read';

export const exposedCredentials: Rule = {
  id: 'exposed-credentials',
  summary:
    "The proxy's password stands outside a Secret. Constructs refuse to write one anywhere, as their output goes into Git.",
  remedy: 'Use a Secret or a placeholder. Where the platform takes neither, acknowledge the finding.',
  check(topology) {
    const urls = topology.settings.flatMap(
      (setting) => urlFields(setting).find(({ value }) => hasPassword(value)) ?? [],
    );
    const properties = (isWorkload(topology) ? topology.containers : []).flatMap(({ javaProperties }) =>
      [...javaProperties]
        .filter(([name, { value }]) => name.endsWith('.proxyPassword') && !hasPlaceholder(value))
        .map(([, field]) => field),
    );
    const canUseSecret = topology.platform === 'workload' || topology.platform === 'kubeadm';
    return [...urls, ...properties]
      .filter(({ place }) => place.object.kind !== 'Secret')
      .map(({ place }): Problem => ({
        code: 'password',
        severity: 'warning',
        prop: ['proxy', 'credentials'],
        message:
          "The proxy's password is written here, so anyone who can read this object or its repository has the credentials.",
        fix: canUseSecret
          ? 'Take the value from a Secret, and change the password.'
          : 'This field cannot refer to a Secret: keep a placeholder in Git, and have Vault or its like fill it in.',
        place,
      }));
  },
};
