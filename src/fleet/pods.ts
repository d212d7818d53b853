/** What a cluster of a fleet file means for the pods that run in it. */
import { type Diagnostic, kindOf, nameOf } from '../core/documents';
import { parseEntries } from '../core/network';
import { count, type Json, mapAt, quote, stringAt, suggest } from '../core/values';
import type { Result } from '../generate/pipeline';
import { OWN_CLUSTER } from '../generate/recipes';
import { entriesOf, type NetworkRole, type PlatformTopology, type Topology, withRole } from '../model';
import type { FleetCluster } from './cluster';

/** `wanted` is a name, or `namespace/name`. Without just one such cluster, what follows the file's name in a message. */
export function findCluster(
  clusters: readonly FleetCluster[],
  wanted: string,
): FleetCluster | [problem: string, fix: string] {
  const full = ({ namespace, name }: FleetCluster): string => `${namespace ?? ''}/${name}`;
  const found = clusters.filter((cluster) => cluster.name === wanted || full(cluster) === wanted);
  if (found[0] && found.length === 1) return found[0];
  const names = clusters.map(({ name }) => name);
  return found.length > 1
    ? [`has ${count(found.length, 'cluster')} named ${quote(wanted)}.`, `Use one of ${found.map(full).join(', ')}.`]
    : [`has no cluster ${quote(wanted)}.`, names.length > 0 ? suggest(wanted, names).slice(0, 300) : 'Add it.'];
}

/** Manifests may hold several clusters, and templates or blocks beside them. */
export function topologyOf(cluster: FleetCluster, { topologies }: Result): PlatformTopology | undefined {
  const rank = ({ object }: Topology): number =>
    Number(nameOf(object) === cluster.name) + 2 * Number(kindOf(object).endsWith('Cluster'));
  return topologies.filter(({ role }) => role === 'cluster').sort((a, b) => rank(b) - rank(a))[0];
}

/** The props of `WorkloadProxy`, and what is wrong with the login for pods. */
export function podProps(
  cluster: FleetCluster,
  topology: Topology,
  isForGit: boolean,
): { props: Json; diagnostics: Diagnostic[] } {
  const cidrs = (role: NetworkRole): string[] | undefined => {
    const found = withRole(topology.networks, role).map(({ cidr }) => cidr.text);
    return found.length > 0 ? found : undefined;
  };
  // Pods need what the nodes do: the ingress, mirrors and the cluster's own entries. Their own list has the rest.
  const tunnelled = topology.routes.some(({ purpose, way }) => purpose === 'api-server' && way === 'proxy');
  const podsHave = (entry: string): boolean =>
    ['localhost', '::1', '.svc'].includes(entry) || cluster.props.proxy?.noProxy.includes(entry) === true;
  const nodes = parseEntries([
    topology.settings[0]?.noProxy.text ?? '',
    ...entriesOf(topology.routes.filter(({ way }) => way === 'direct')),
  ]);
  const { props: workloads, diagnostics } = cluster.workloads();
  const props = {
    ...workloads,
    network: {
      pods: cidrs('pods'),
      services: cidrs('services'),
      machines: cidrs('machines'),
      serviceDomain:
        stringAt(cluster.props, ['network', 'serviceDomain']) ??
        (cluster.kind === OWN_CLUSTER ? topology.serviceDomain?.value : undefined),
    },
    apiServer: { host: tunnelled ? undefined : topology.apiHost?.value },
    additionalNoProxy: [
      ...nodes.filter((entry) => !podsHave(entry) && entry !== topology.apiHost?.value),
      ...parseEntries(workloads.additionalNoProxy as string[] | undefined),
    ],
    acknowledge: { ...(isForGit ? {} : pickPassword(cluster.props)), ...mapAt(workloads, ['acknowledge']) },
  };
  return { props, diagnostics };
}

/** A cluster that may write the password may write it for its workloads too, but not into what exists only to be committed. */
function pickPassword(props: unknown): Record<string, string> {
  const reason = stringAt(props, ['acknowledge', 'exposed-credentials']);
  return reason ? { 'exposed-credentials': reason } : {};
}
