/** What a stored fleet file may have, and today's props do not. */
import { type Diagnostic, invalidProp } from '../core/documents';
import { quote, suggest } from '../core/values';

/** By each value of the former key `postpone`: what it kept from the output, and what rolls now that it does not. */
const POSTPONED: Readonly<Record<string, string>> = {
  'control-plane-kubelet':
    "without network.machines, the control plane's kubelet now gets no proxy, which rolls the control plane",
  'login-file': 'a login now moves from the drop-ins to an environment file, which rolls every machine',
  'kube-vip-lease': "kube-vip before v1.1.0 now gets the provider's lease times, which rolls the control plane",
  'trust-bundle': "additionalTrustBundle now gets the proxy's CA when trustedCA does, which rolls every NodePool",
  'hub-objects':
    "a Proxy, InfraEnv or add-on configuration among the manifests now gets the proxy, which rolls the hub's nodes or restarts the add-on's pods",
  completion:
    'a cluster that has its proxy is now left as it is by default. It rolls only if check warns that a pool, a URL, a restart or a CA is missing',
};

/** The key is dropped, and each of its values is told. */
export function migratePostpone(postpone: unknown): Diagnostic[] {
  return [postpone ?? []].flat().map((item: unknown): Diagnostic => {
    const value = String(item);
    const common = { id: 'postpone', data: { value }, prop: ['postpone'] };
    if (!Object.hasOwn(POSTPONED, value)) {
      const message = `${quote(value)} is not a known value.`;
      return invalidProp(common.prop, { ...common, message, fix: suggest(value, Object.keys(POSTPONED)) });
    }
    const message = `postpone has no effect any more: ${POSTPONED[value]}.`;
    const fix =
      'Run diff against your last output, and then delete the key. To wait, pin the version of cdk8s-noproxy.';
    return { ...common, rule: 'removed-key', severity: 'warning', message, fix };
  });
}
