/** A fleet file's `management`: the controllers get what that cluster's pods do, and the routes to every other cluster. */
import type { CheckOptions } from '../audit/analyze';
import { createInventory, type Diagnostic, invalidProp } from '../core/documents';
import { type Json, mapAt } from '../core/values';
import { generate, type Result } from '../generate/pipeline';
import { managementRecipe } from '../generate/recipes';
import type { Route } from '../model';
import { type Generated, NOTHING, ownRoutes } from '../model/writing';
import { managedRoutes, withGivenAddresses, workloadShape } from '../platforms/generators';
import type { FleetCluster } from './cluster';
import { atFleetPath, inLayers } from './locate';
import { findCluster, podProps, topologyOf } from './pods';
import type { FleetFile } from './read';

export interface Entry {
  readonly cluster: FleetCluster;
  readonly generated: Result;
}

export function routesOfControllers({ management }: FleetFile, entries: readonly Entry[]): Route[] {
  const objects = entries.flatMap(({ cluster, generated }) => withGivenAddresses(generated.objects, cluster.props));
  const own = ownRoutes('controllers', management?.additionalNoProxy ?? [], 'additionalNoProxy');
  return [...managedRoutes(createInventory(objects)), ...own];
}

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
