/** What a cluster of a fleet file means for the pods that run in it, and for the controllers that `management` names. */
import type { CheckOptions } from '../audit/analyze';
import { createInventory, type Diagnostic, invalidProp, kindOf, nameOf } from '../core/documents';
import { count, type Json, mapAt, quote, stringAt, suggest } from '../core/values';
import { generate, type Result } from '../generate/pipeline';
import { inCluster } from '../generate/pods';
import { managementRecipe, OWN_CLUSTER } from '../generate/recipes';
import type { PlatformTopology, Route, Topology } from '../model';
import { type Generated, NOTHING, ownRoutes } from '../model/writing';
import { managedRoutes, withGivenAddresses, workloadShape } from '../platforms/generators';
import type { FleetCluster } from './cluster';
import { atFleetPath, inLayers } from './locate';
import type { FleetFile } from './read';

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

export interface Entry {
  readonly cluster: FleetCluster;
  readonly generated: Result;
}

export function routesOfControllers({ management }: FleetFile, entries: readonly Entry[]): Route[] {
  const objects = entries.flatMap(({ cluster, generated }) => withGivenAddresses(generated.objects, cluster.props));
  const own = ownRoutes('controllers', management?.additionalNoProxy ?? [], 'additionalNoProxy');
  return [...managedRoutes(createInventory(objects)), ...own];
}

/** The controllers get what their cluster's pods do, and the routes to every other cluster. */
export function generateManagement(fleet: FleetFile, entries: readonly Entry[], options?: CheckOptions): Generated {
  if (!fleet.management) return NOTHING;
  const { cluster: name, providers, installedBy, acknowledge } = fleet.management;
  const refused = (id: string, message: string, fix: string): Generated => ({
    objects: [],
    diagnostics: atFleetPath(['management'], [invalidProp(['cluster'], { id, data: { name }, message, fix })]),
  });
  const cluster = findCluster(fleet.clusters, name);
  if (Array.isArray(cluster)) return refused('unknown-cluster', `This file ${cluster[0]}`, cluster[1]);
  const [topology] = entries.flatMap((each) => (each.cluster === cluster && topologyOf(cluster, each.generated)) || []);
  if (!topology && cluster.props.proxy)
    return refused('no-networks', `The networks of ${name} cannot be read.`, 'Fix the errors of that cluster first.');
  const pods = topology && cluster.props.proxy ? podProps(cluster, topology, false) : { props: {}, diagnostics: [] };
  const { clients, expandCidrs, ...shared }: Json = pods.props;
  const reasons = { ...mapAt(shared, ['acknowledge']), ...acknowledge };
  const props = { ...shared, providers, installedBy, acknowledge: reasons };
  const { objects, diagnostics } = generate(managementRecipe(routesOfControllers(fleet, entries)), props, [], options);
  const located = diagnostics.flatMap((each): Diagnostic[] => {
    const [key = 'providers'] = each.prop ?? [];
    if (key === 'providers') return atFleetPath(['management'], [each]);
    return key in workloadShape
      ? atFleetPath(['workloads'], [each])
      : inLayers(fleet.document.value, cluster.layers, [each]);
  });
  return { objects, diagnostics: [...pods.diagnostics, ...located] };
}
