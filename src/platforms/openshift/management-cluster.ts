/** What passes between a management cluster, its hosted clusters, and the hosts and agents that it manages. */
import { join } from 'node:path';
import { annotation, ANNOTATIONS, type Inventory, type Manifest, nameOf, namespaceOf } from '../../core/documents';
import { type Destination, domain, host, hostIn, parseHost, parseIp, unknown } from '../../core/network';
import { groupBy, isFalse, remembered, stringAt, unique, valueAt } from '../../core/values';
import { isLive, mergeRoutes, type Network, type Route, routesTo } from '../../model';
import { annotatedNetworks, networksAt } from '../../model/reading/addresses';
import { hostDestinations, mirrorRoutes, networkRoutes, NODES_TO_API, precautions } from '../../model/reading/routes';
import { AGENT_NAMESPACE, hostedMirrorRoutes, INGRESS, operatorRoutes, PROXY_TYPE } from './common';
import {
  annotatedDomain,
  apiEndpoint,
  hasExternalInfrastructure,
  isPublic,
  loadBalancerDestinations,
  MANAGEMENT_ANNOTATION,
  managementAppsDomainOf,
  platformTypeOf,
  serviceEndpoint,
  UNKNOWN_HUB_DOMAIN,
} from './hosted-endpoints';

export const HOSTED_CLUSTER_TYPE = 'HostedCluster.hypershift.openshift.io';
export const NODE_POOL_TYPE = 'NodePool.hypershift.openshift.io';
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

function endpointRoutes(cluster: Manifest, hubRanges: readonly Network[]): Route[] {
  // A public cloud's endpoints are on the internet, where the proxy may be the only way to them.
  if (PUBLIC_CLOUDS.includes(platformTypeOf(cluster))) return [];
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
  // cluster-api-provider-agent's remote_client.go uses the external endpoint. All else on the hub uses the Service, but for an import by kubeconfig.
  const call = { from: "the hub's controllers", purpose: 'hosted-api-server', to: 'a hosted API server' };
  const otherwise = 'its nodes are never matched with their machines';
  const calls = routesTo(api, { ...call, otherwise, severity: 'warning' });
  if (platformTypeOf(cluster) === 'Agent') return [...healthChecks, ...calls];
  return [...healthChecks, ...precautions(calls, 'on this platform only an import by kubeconfig does so')];
}

/** HyperShift adds the hosted pod and service networks to the API server's list, and not the machines': v2/kas/deployment.go. */
function kubeletRoutes(cluster: Manifest, inventory: Inventory): Route[] {
  const attachment = ['spec', 'platform', 'kubevirt', 'attachDefaultNetwork'];
  const isDetached = poolsOf(cluster, inventory).some((pool) => isFalse(valueAt(pool, attachment)));
  const toMachines = networkRoutes('hosted API servers', machineNetworksOf(cluster), 'machines', 'warning');
  const call = { purpose: 'kubelets', to: 'their kubelets', otherwise: 'logs and exec fail' };
  const routes = toMachines.map((route) => ({ ...route, ...call }));
  if (platformTypeOf(cluster) !== 'KubeVirt' || hasExternalInfrastructure(cluster) || isDetached) return routes;
  return precautions(routes, "OpenShift adds the hub's pod network, which these machines are on");
}

/** What a hub's pods connect to for the sake of one hosted cluster. */
export function routesToHosted(cluster: Manifest, hubRanges: readonly Network[], inventory: Inventory): Route[] {
  // HyperShift's support/releaseinfo asks each cluster's mirrors.
  const lookUp = { from: "the hub's controllers", otherwise: 'a release that only the mirror has cannot be looked up' };
  const mirrors = hostedMirrorRoutes(cluster).map((route) => ({ ...route, ...lookUp }));
  return [...endpointRoutes(cluster, hubRanges), ...kubeletRoutes(cluster, inventory), ...mirrors];
}

/** What is dialled under a cluster's Proxy. On a hub, HyperShift hands that down to each control plane's pods. */
export function hubRoutes(proxy: Manifest, networks: readonly Network[], inventory: Inventory): Route[] {
  const clusters = hostedClustersOf(proxy, inventory);
  const appsDomain = hubDomainOf(proxy, clusters);
  const unseen = clusters.length > 0 ? [unknown(MANAGEMENT_ANNOTATION, ['appsDomain'])] : [];
  const apiHost = annotation(proxy, ANNOTATIONS.apiHost)?.value;
  const api = apiHost ? hostDestinations(apiHost, 6443) : hubApiOf(appsDomain);
  const toApi = routesTo(api, { ...NODES_TO_API, from: 'pods', severity: 'warning' });
  return [
    ...routesTo(appsDomain ? [domain(`.${appsDomain}`, 'oauth-openshift')] : unseen, INGRESS),
    ...precautions(toApi, "OpenShift's own components use api-int, which it adds"),
    // OpenShift adds the machine network of the install-config, which may not be all of it.
    ...operatorRoutes(networks, 'machines', 'info'),
    ...operatorRoutes(networks, 'loadBalancers', 'info'),
    ...clusters.flatMap((cluster) => routesToHosted(cluster, networks, inventory)),
  ];
}

function routesOfHostsTo(cluster: Manifest): Route[] {
  const endpoints = [apiEndpoint(cluster), serviceEndpoint(cluster, 'Ignition')];
  const hosts = endpoints.flatMap((endpoint) => hostDestinations(endpoint?.host?.value ?? ''));
  const call = { ...NODES_TO_API, from: 'hosts', purpose: 'ignition', to: "their cluster's control plane" };
  const toEachOther = networkRoutes('hosts', machineNetworksOf(cluster), 'machines', 'warning');
  return [
    ...precautions(routesTo(hosts, call), "the agent's check of it ignores the proxy once it is given a CA"),
    ...precautions(toEachOther, 'their checks of each other do not use HTTP'),
    ...hostedMirrorRoutes(cluster),
  ];
}

/** What the hosts of an InfraEnv dial: on the hub, and of the hosted clusters that take their hosts from it. */
export function discoveryRoutes(infraEnv: Manifest, networks: readonly Network[], inventory: Inventory): Route[] {
  const byAgents = remembered(inventory, 'hosted clusters by agents', () =>
    groupBy(inventory.ofType(HOSTED_CLUSTER_TYPE), (cluster) => stringAt(cluster, AGENT_NAMESPACE) ?? '-'),
  );
  const clusters = byAgents.get(namespaceOf(infraEnv) ?? '') ?? [];
  // A live InfraEnv shows where its image is served.
  const imageHost = hostIn(stringAt(infraEnv, ['status', 'isoDownloadURL']) ?? '') ?? '';
  const liveDomain = /^assisted-image-service-[^.]+\.(.+)$/.exec(imageHost)?.[1];
  return mergeRoutes([
    ...assistedServiceRoutes(hubDomainOf(infraEnv, clusters) ?? liveDomain),
    ...networkRoutes('hosts', networks, 'machines', 'warning'),
    ...mirrorRoutes(infraEnv),
    ...clusters.flatMap(routesOfHostsTo),
  ]);
}

/** The hub's ingress domain: from an object's annotation, or else if its clusters agree on one. */
export function hubDomainOf(object: Manifest, clusters: readonly Manifest[] = []): string | undefined {
  const [only, other] = unique(clusters.flatMap((cluster) => managementAppsDomainOf(cluster) ?? []));
  return parseHost(annotatedDomain(object, MANAGEMENT_ANNOTATION) ?? (other ? '' : (only ?? '')));
}

/** HyperShift marks its copy in a guest (support/globalconfig/proxy.go), and dumps a guest into a folder within the hub's. */
export function isGuestProxy(proxy: Manifest, inventory: Inventory): boolean {
  const { dump } = inventory.sourceOf(proxy);
  const isFolderOf = (cluster: Manifest): boolean =>
    dump === join(inventory.sourceOf(cluster).dump ?? '', `hostedcluster-${nameOf(cluster)}`);
  const isMarked = annotation(proxy, 'hypershift.io/hosted-cluster-proxy-config') !== undefined;
  return isMarked || (dump !== undefined && inventory.ofType(HOSTED_CLUSTER_TYPE).some(isFolderOf));
}

export function hubProxyOf(cluster: Manifest, inventory: Inventory): Manifest | undefined {
  const clustersOf = (proxy: Manifest): Set<Manifest> =>
    remembered(
      inventory,
      `hosted by ${inventory.sourceOf(proxy).file}`,
      () => new Set(hostedClustersOf(proxy, inventory)),
    );
  return inventory
    .ofType(PROXY_TYPE)
    .find((proxy) => !isGuestProxy(proxy, inventory) && clustersOf(proxy).has(cluster));
}

/** Those next to a Proxy and, for the input's only live hub, all live ones. Not those that name another hub. */
export function hostedClustersOf(object: Manifest, inventory: Inventory): readonly Manifest[] {
  if (isGuestProxy(object, inventory)) return [];
  const own = hubDomainOf(object);
  const hubs = inventory.ofType(PROXY_TYPE).filter((each) => isLive(each) && !isGuestProxy(each, inventory));
  const live = hubs.length === 1 && hubs[0] === object ? inventory.ofType(HOSTED_CLUSTER_TYPE).filter(isLive) : [];
  const clusters = unique([...inventory.beside(HOSTED_CLUSTER_TYPE, object), ...live]);
  return clusters.filter((cluster) => !own || (managementAppsDomainOf(cluster) ?? own) === own);
}

/** Hosts register with a Route of the hub, and report to it until they are installed. Nothing adds it to their list. */
export function assistedServiceRoutes(hubDomain: string | undefined): Route[] {
  const names = ['assisted-service', 'assisted-image-service'];
  const hosts = names.map((name) => host(`${name}-multicluster-engine.${hubDomain}`, 443));
  const call = { from: 'hosts', purpose: 'assisted-service', to: "the hub's assisted service", mustBeKnown: true };
  const otherwise = 'they never appear as Agents, or never report';
  const entry = hubDomain && `.${hubDomain}`;
  return routesTo(hubDomain ? hosts : [UNKNOWN_HUB_DOMAIN], { ...call, otherwise, severity: 'warning', entry });
}

/** OpenShift publishes a cluster's API beside its ingress domain. */
export function hubApiOf(hubDomain: string | undefined): Destination[] {
  return hubDomain?.startsWith('apps.') ? [host(hubDomain.replace(/^apps/, 'api'), 6443)] : [];
}
