/** What passes between a management cluster, its hosted clusters, and the hosts and agents that it manages. */
import { ANNOTATIONS, type Inventory, type Manifest, nameOf, namespaceOf } from '../../core/documents';
import { type Destination, host, parseHost, parseIp, unknown } from '../../core/network';
import { groupBy, isFalse, type Path, remembered, stringAt, unique, valueAt } from '../../core/values';
import { type Network, type Route, routesTo } from '../../model';
import { annotatedNetworks, networksAt } from '../../model/reading/addresses';
import { hostDestinations, mirrorRoutes, precautions, rangesOf } from '../../model/reading/routes';
import { mirrorsIn } from './common';
import {
  AGENT_NAMESPACE,
  annotatedDomain,
  apiEndpoint,
  hasExternalInfrastructure,
  isPublic,
  MANAGEMENT_ANNOTATION,
  managementAppsDomainOf,
  platformTypeOf,
} from './hosted-endpoints';

export const HOSTED_CLUSTER_TYPE = 'HostedCluster.hypershift.openshift.io';
export const NODE_POOL_TYPE = 'NodePool.hypershift.openshift.io';
export const CONTENT_SOURCES: Path = ['spec', 'imageContentSources'];
export const PUBLIC_CLOUDS = ['AWS', 'Azure', 'GCP', 'IBMCloud', 'PowerVS'];

export function poolsOf(cluster: Manifest, inventory: Inventory): readonly Manifest[] {
  return inventory.where(NODE_POOL_TYPE, ['spec', 'clusterName'], nameOf(cluster), cluster);
}

export function machineNetworksOf(cluster: Manifest): Network[] {
  return [
    ...networksAt('machines', cluster, ['spec', 'networking', 'machineNetwork'], ['cidr']),
    ...annotatedNetworks(cluster, 'machines'),
  ];
}

export function hostedMirrorRoutes(cluster: Manifest): Route[] {
  return mirrorRoutes(cluster, mirrorsIn(cluster, [CONTENT_SOURCES]));
}

/** Where a load balancer may be: anywhere in the ranges that it takes its address from. */
export function loadBalancerDestinations(networks: readonly Network[], port: number | undefined): Destination[] {
  const ranges = rangesOf(networks, 'loadBalancers', port);
  return ranges.length > 0 ? ranges : [unknown(ANNOTATIONS.loadBalancers, ['network', 'loadBalancers'])];
}

function endpointRoutes(cluster: Manifest, hubRanges: readonly Network[]): Route[] {
  const { strategy, host: { value: apiHost = '' } = {}, port } = apiEndpoint(cluster);
  const api = hostDestinations(apiHost, port);
  const own = annotatedNetworks(cluster, 'loadBalancers');
  // The control plane's operator checks the address that the load balancer gave, and not the API's name: healthCheckKASLoadBalancers.
  const isChecked = (strategy === 'LoadBalancer' || strategy === 'Route') && isPublic(cluster);
  const checked = parseIp(apiHost) ? api : loadBalancerDestinations(own.length > 0 ? own : hubRanges, port);
  const healthChecks = routesTo(isChecked ? checked : [], {
    from: 'control plane operators',
    purpose: 'load-balancer-check',
    to: "a hosted API server's load balancer",
    otherwise: 'that cluster never becomes available',
    severity: 'warning',
  });
  // cluster-api-provider-agent dials the external endpoint. All else on the hub uses the Service, but for an import by kubeconfig.
  const calls = routesTo(api, {
    from: "the hub's controllers",
    purpose: 'hosted-api-server',
    to: 'a hosted API server',
    otherwise: 'its nodes are never matched with their machines',
    severity: 'warning',
  });
  if (platformTypeOf(cluster) === 'Agent') return [...healthChecks, ...calls];
  return [...healthChecks, ...precautions(calls, 'on this platform only an import by kubeconfig does so')];
}

/** HyperShift adds the hosted pod and service networks to the API server's list, and not the machines'. */
function kubeletRoutes(cluster: Manifest, inventory: Inventory): Route[] {
  const isDetached = poolsOf(cluster, inventory).some((pool) =>
    isFalse(valueAt(pool, ['spec', 'platform', 'kubevirt', 'attachDefaultNetwork'])),
  );
  const routes = routesTo(rangesOf(machineNetworksOf(cluster), 'machines'), {
    from: 'hosted API servers',
    purpose: 'kubelets',
    to: 'their kubelets',
    otherwise: 'logs and exec fail',
    severity: 'warning',
  });
  if (platformTypeOf(cluster) !== 'KubeVirt' || hasExternalInfrastructure(cluster) || isDetached) return routes;
  return precautions(routes, "OpenShift adds the hub's pod network, which these machines are on");
}

/** What a hub dials of one hosted cluster under its own Proxy, which HyperShift hands down to the control plane's pods. */
export function hubRoutesTo(cluster: Manifest, hubRanges: readonly Network[], inventory: Inventory): Route[] {
  // A public cloud's endpoints are on the internet, where the proxy may be the only way to them.
  const endpoints = PUBLIC_CLOUDS.includes(platformTypeOf(cluster)) ? [] : endpointRoutes(cluster, hubRanges);
  const call = { from: "the hub's controllers", otherwise: 'a release that only it has cannot be looked up' };
  const mirrors = hostedMirrorRoutes(cluster).map((route) => ({ ...route, ...call }));
  return [...endpoints, ...kubeletRoutes(cluster, inventory), ...mirrors];
}

/** The hosted clusters that take their hosts from an InfraEnv. */
export function clustersOfHosts(infraEnv: Manifest, inventory: Inventory): Manifest[] {
  const byAgents = remembered(inventory, 'hosted clusters by agents', () =>
    groupBy(inventory.ofType(HOSTED_CLUSTER_TYPE), (cluster) => stringAt(cluster, AGENT_NAMESPACE) ?? '-'),
  );
  return byAgents.get(namespaceOf(infraEnv) ?? '') ?? [];
}

/** The hub's ingress domain: from an object's annotation, or else if its clusters agree on one. */
export function hubDomainOf(object: Manifest, clusters: readonly Manifest[] = []): string | undefined {
  const [only, other] = unique(clusters.flatMap((cluster) => managementAppsDomainOf(cluster) ?? []));
  return parseHost(annotatedDomain(object, MANAGEMENT_ANNOTATION) ?? (other ? '' : (only ?? '')));
}

/** The hosted clusters beside a Proxy, unless they name another hub. */
export function hostedClustersOf(object: Manifest, inventory: Inventory): readonly Manifest[] {
  const own = hubDomainOf(object);
  const clusters = inventory.beside(HOSTED_CLUSTER_TYPE, object);
  return clusters.filter((cluster) => !own || (managementAppsDomainOf(cluster) ?? own) === own);
}

/** Hosts register with a Route of the hub, and report to it until they are installed. Nothing adds it to their list. */
export function assistedServiceRoutes(hubDomain: string | undefined): Route[] {
  const hosts = ['assisted-service', 'assisted-image-service'].map((name) =>
    host(`${name}-multicluster-engine.${hubDomain}`, 443),
  );
  return routesTo(hubDomain ? hosts : [unknown(MANAGEMENT_ANNOTATION, ['managementAppsDomain'])], {
    from: 'hosts',
    purpose: 'assisted-service',
    to: "the hub's assisted service",
    otherwise: 'they never appear as Agents, or never report',
    severity: 'warning',
    entry: hubDomain && `.${hubDomain}`,
    mustBeKnown: true,
  });
}

/** OpenShift publishes a cluster's API beside its ingress domain. */
export function hubApiOf(hubDomain: string | undefined): Destination[] {
  return hubDomain?.startsWith('apps.') ? [host(hubDomain.replace(/^apps/, 'api'), 6443)] : [];
}
