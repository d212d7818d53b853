/** What a cluster means for the pods that run in it. */
import { parseEntries } from '../core/network';
import type { CorporateProxy } from '../core/props/corporate-proxy';
import { type Json, merge } from '../core/values';
import { entriesOf, type NetworkRole, type Topology, withRole } from '../model';

export function cidrsOf({ networks }: Topology, role: NetworkRole): string[] {
  return withRole(networks, role).map(({ cidr }) => cidr.text);
}

/** The props of `WorkloadProxy`, with the cluster's networks, endpoint and entries under those that are given. */
export function inCluster(topology: Topology, given: Json, proxy: CorporateProxy | undefined): Json {
  const roles = (['pods', 'services', 'machines'] as const).filter((role) => cidrsOf(topology, role).length > 0);
  const network = Object.fromEntries(roles.map((role) => [role, cidrsOf(topology, role)]));
  // Pods need what the nodes do: the ingress, mirrors and the cluster's own entries. Their own list has the rest.
  const tunnelled = topology.routes.some(({ purpose, way }) => purpose === 'api-server' && way === 'proxy');
  const host = topology.apiHost?.value;
  const ofNodes = parseEntries([
    topology.settings[0]?.noProxy.text ?? '',
    ...entriesOf(topology.routes.filter(({ way }) => way === 'direct')),
  ]).filter((entry) => !['localhost', '::1', '.svc', host, ...(proxy?.noProxy ?? [])].includes(entry));
  const own = merge({ network, apiServer: { host: tunnelled ? undefined : host } }, given) as Json;
  return { ...own, additionalNoProxy: [...[given.additionalNoProxy ?? []].flat(), ...ofNodes] };
}
