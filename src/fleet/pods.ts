/** What a cluster of a fleet file means for the pods that run in it. */
import { type Diagnostic, kindOf, nameOf } from '../core/documents';
import { count, type Json, mapAt, quote, stringAt, suggest } from '../core/values';
import type { Result } from '../generate/pipeline';
import { inCluster } from '../generate/pods';
import { OWN_CLUSTER } from '../generate/recipes';
import type { PlatformTopology, Topology } from '../model';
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
  const { props: workloads, diagnostics } = cluster.workloads();
  const serviceDomain =
    stringAt(cluster.props, ['network', 'serviceDomain']) ??
    (cluster.kind === OWN_CLUSTER ? topology.serviceDomain?.value : undefined);
  // A cluster that may write the password may write it for its workloads too, but not into what exists only to be committed.
  const reason = isForGit ? undefined : stringAt(cluster.props, ['acknowledge', 'exposed-credentials']);
  const acknowledge = { ...(reason && { 'exposed-credentials': reason }), ...mapAt(workloads, ['acknowledge']) };
  const props = inCluster(topology, { ...workloads, network: { serviceDomain } }, cluster.props.proxy);
  return { props: { ...props, acknowledge }, diagnostics };
}
