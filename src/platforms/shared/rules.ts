/** The rules that several platforms have, each with a check of its own. */
import type { Manifest, Problem } from '../../core/documents';
import { groupBy, type Path, remembered, valueAt, words } from '../../core/values';
import { isProxied, RuleContext, Topology, type RuleDescription } from '../../model';

export const apiPort: RuleDescription = {
  id: 'api-port',
  summary: "The API server's port is not set in every place that needs it, or lies outside the node port range.",
  remedy: "With kube-vip, use one port for the endpoint, both bindPort fields and kube-vip's own.",
};

export const autoscaledReplicas: RuleDescription = {
  id: 'autoscaled-replicas',
  summary:
    "A pool has both replicas and the autoscaler's bounds, which Cluster API's webhook and the NodePool's CRD refuse.",
  remedy: 'Remove replicas.',
};

export const missingProxy: RuleDescription = {
  id: 'missing-proxy',
  summary:
    "A cluster, an InfraEnv, a machine's container runtime, a controller or a container has no proxy, though a related object in the input has one. The proxy is not inherited.",
  remedy: 'Set the proxy there too.',
};

export const networkSize: RuleDescription = {
  id: 'network-size',
  summary:
    "A pod or service network has a size that kubeadm or OpenShift's network operator refuses, though the CRDs admit it.",
  remedy: 'Use a size in the range that the finding names. It cannot be changed later.',
};

export const unproxiedPool: RuleDescription = {
  id: 'unproxied-pool',
  summary:
    'Some machines of a cluster get no proxy or no CA: a VKS override drops them, or a kubeadm template lacks the files.',
  remedy: 'Give every pool the same settings.',
};

export const unusedCa: RuleDescription = {
  id: 'unused-ca',
  summary: 'A CA is delivered, but to a place that nothing reads.',
  remedy: "Refresh the system's store, or name the file in the variable that the client reads.",
};

/** `path` is that of the map in which an autoscaled pool would have its replicas. */
export function replicasBesideAutoscaler(name: string, object: Manifest, path: Path): Problem[] {
  const place = { object, path: [...path, 'replicas'] };
  if (valueAt(object, place.path) === undefined) return [];
  const message = `The pool ${name} has both replicas and the autoscaler's bounds, which the management cluster refuses.`;
  const [id, data] = ['replicas-beside-autoscaler', { pool: name }];
  return [{ id, data, severity: 'error', message, fix: 'Remove replicas.', place, prop: ['nodePools'] }];
}

/** The topologies with a proxy in an object's own folder. With `parent`, those anywhere under the folder above that. */
export function proxiedNear(
  object: Manifest,
  scope: 'folder' | 'parent',
  { topologies, inventory }: RuleContext,
): readonly Topology[] {
  const site = inventory.siteOf(object);
  const bySite = remembered(topologies, 'proxied', () =>
    groupBy(topologies.filter(isProxied), (each) => inventory.siteOf(each.object)),
  );
  const parent = site.replace(/[^/]*\/$/, '');
  if (scope === 'folder') return bySite.get(site) ?? [];
  return remembered(bySite, parent, () => [...bySite].flatMap(([other, own]) => (other.startsWith(parent) ? own : [])));
}

const MUTATORS =
  words(`ClusterPolicy.kyverno.io Policy.kyverno.io MutatingPolicy.policies.kyverno.io Assign.mutations.gatekeeper.sh
  MutatingAdmissionPolicy.admissionregistration.k8s.io PodPreset.settings.k8s.io`);

/** Whether an admission policy in the input may add something to pods. */
export function isInjected(what: RegExp, { inventory }: RuleContext): boolean {
  const policies = (): Manifest[] => MUTATORS.flatMap((type) => inventory.ofType(type));
  return remembered(inventory, `injects ${what.source}`, () => what.test(JSON.stringify(policies())));
}
