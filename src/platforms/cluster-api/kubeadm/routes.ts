/** What each process of a kubeadm node dials. The boot suite tries these routes by taking their entries out. */
import { annotationItems, ANNOTATIONS, type Manifest } from '../../../core/documents';
import { type Destination, domain, hostIn, splitHostPort } from '../../../core/network';
import { type Cidr, contains, isLoopback, overlaps, parseIp, parseRange, sizeOf } from '../../../core/network/address';
import { numberAt, stringAt, valueAt } from '../../../core/values';
import { entryOf, type ListField, type Route, routesTo } from '../../../model';
import { commaSeparated } from '../../../model/clients/model';
import {
  apiDestinations,
  customaryRoutes,
  failing,
  infrastructureRoutes,
  metadataRoutes,
  mirrorRoutes,
  networkRoutes,
  NODES_TO_API,
  ONLY_FROM_PODS,
  pluginRoutes,
  precautions,
} from '../../../model/reading';
import { publishedRoutes, rangesOf, serviceNameRoutes, suppliedNetworkRoutes } from '../../../model/reading/routes';
import { type Address, type Addresses, isInSpec, withRole } from '../../../model/topology';
import type { ProviderFacts } from '../infrastructure';
import { type Bootstrap, flagOf, mirrorsIn } from './bootstrap';

export interface KubeadmAddresses extends Addresses {
  readonly serviceDomain: Address;
  readonly endpointPort?: number;
  /** The provider's cluster object. */
  readonly infrastructure?: Manifest;
  readonly provider: ProviderFacts;
}

/** Both units are given the same list, but each needs its own part of it. */
export interface KubeadmRoutes {
  readonly addresses: KubeadmAddresses;
  /** A worker's. Those of a control plane follow from them. */
  readonly kubelet: readonly Route[];
  readonly runtime: readonly Route[];
}

/** containerd falls back from a mirror on the origin, but kubeadm's own registry has none. */
function registryRoutes(object: Manifest, bootstraps: readonly Bootstrap[]): Route[] {
  const imageRepository = bootstraps.map((each) => each.imageRepository).find(Boolean)?.value ?? '';
  const registries = bootstraps.flatMap(({ files, imageRepository: own }) =>
    // Without a dot or a port, its first part is a user of Docker Hub.
    [...(own && /^[^/]*[.:]/.test(own.value) ? [own] : []), ...files.flatMap(mirrorsIn)],
  );
  return mirrorRoutes(object, registries).map((route) =>
    entryOf(route) === hostIn(imageRepository)
      ? { ...route, otherwise: 'kubeadm cannot pull its images', severity: route.mayBePublic ? 'warning' : 'error' }
      : route,
  );
}

function providerRoutes(object: Manifest, provider: ProviderFacts, bootstraps: readonly Bootstrap[]): Route[] {
  // A kubelet may have a cloud provider of its own, in the place of one in a pod.
  const flags = ['initConfiguration', 'joinConfiguration'].map((key) => [key, 'nodeRegistration', 'kubeletExtraArgs']);
  const providers = bootstraps.flatMap((each) => flags.flatMap((path) => flagOf(each, path, 'cloud-provider') ?? []));
  const inTreeProvider = providers.some((name) => name !== 'external');
  const server = infrastructureRoutes(provider.servers);
  // The user has said that nodes dial these, and a credential plugin of the kubelet's may ask for metadata.
  const named = [
    ...infrastructureRoutes(annotationItems(object, ANNOTATIONS.infrastructureHosts)),
    ...metadataRoutes(provider.kind.replace(/Cluster$/, ''), 'warning'),
  ];
  const ofKubelet = inTreeProvider ? server : precautions(server, ONLY_FROM_PODS);
  return [...ofKubelet, ...failing(named, 'a plugin that calls it fails')];
}

/** Where the API server is dialled, or will be once the provider has made its endpoint. */
export function endpointDestinations({ apiHost, endpointPort, networks, provider }: KubeadmAddresses): Destination[] {
  const { suffix, is, hint } = provider.endpoint;
  const usual = apiDestinations(apiHost, endpointPort, is === 'name' ? [] : networks);
  if (apiHost) {
    // Nodes dial the load balancer's own name, whatever other name the user knows it by.
    const isAlias = suffix && !isInSpec(apiHost) && !apiHost.value.endsWith(suffix);
    return isAlias ? [...usual, domain(suffix)] : usual;
  }
  if (suffix) return [domain(suffix)];
  const machines = is === 'among-machines' ? rangesOf(networks, 'machines', endpointPort) : [];
  if (machines.length > 0) return machines;
  const props = is && [is === 'name' ? ['apiServer', 'host'] : ['network', 'machines']];
  return usual.map((each) => (each.kind === 'unknown' ? { ...each, props: props ?? each.props, hint } : each));
}

/** Whether a machine network is known of the family that the API server's own address has, which is its Service's. */
export function knowsNodes({ networks }: Addresses): boolean {
  const family = withRole(networks, 'services')[0]?.cidr.family;
  return withRole(networks, 'machines').some(({ cidr }) => family !== 6 || cidr.family === family);
}

export function kubeadmRoutes(object: Manifest, addresses: KubeadmAddresses, bootstraps: Bootstrap[]): KubeadmRoutes {
  const { apiHost, networks, serviceDomain, provider } = addresses;
  const endpoint = routesTo(endpointDestinations(addresses), NODES_TO_API);
  const isEndpoint = (route: Route): boolean => !apiHost && endpoint.some((each) => entryOf(each) === entryOf(route));
  const to = withRole(networks, 'machines').length > 0 ? { to: "the machines' IPv6 network" } : {};
  const unknown = knowsNodes(addresses) ? [] : suppliedNetworkRoutes([], 'machines');
  const known = networkRoutes('nodes', networks, 'machines', 'warning');
  const machines = precautions([...known, ...unknown.map((each) => ({ ...each, ...to }))], ONLY_FROM_PODS);
  const shared = [
    ...customaryRoutes(networks),
    ...precautions(serviceNameRoutes('nodes', serviceDomain.value, 'warning'), ONLY_FROM_PODS),
    ...publishedRoutes(networks).filter((route) => !isEndpoint(route)),
    ...precautions(networkRoutes('nodes', networks, 'supervisor', 'warning'), ONLY_FROM_PODS),
    ...providerRoutes(object, provider, bootstraps),
  ];
  const otherwise = 'a plugin that is set to use the endpoint cannot give pods a network';
  const runtime = [
    ...pluginRoutes(networks),
    ...registryRoutes(object, bootstraps),
    ...endpoint.map((route): Route => ({ ...route, from: 'network plugins', otherwise, severity: 'warning' })),
    ...machines,
    ...shared,
  ];
  return { addresses, kubelet: [...endpoint, ...machines, ...shared], runtime };
}

/**
 * From Kubernetes 1.31 Cluster API turns on kubeadm's ControlPlaneKubeletLocalMode, with which a control plane's kubelet
 * dials the API server at its own node's address, and not at the endpoint. No manifest holds that address.
 * Nothing, if the version is not known.
 */
export function dialsOwnAddress({ object, path }: Bootstrap): boolean | undefined {
  const gate = valueAt(object, [...path, 'clusterConfiguration', 'featureGates', 'ControlPlaneKubeletLocalMode']);
  if (typeof gate === 'boolean') return gate;
  const minor = /^v?1\.(\d+)/.exec(stringAt(object, ['spec', 'version']) ?? '')?.[1];
  return minor === undefined ? undefined : Number(minor) >= 31;
}

/** Whether some entry of a list may be the address of a control plane's node. */
export function mayListNodes(list: string, { networks, apiHost }: Addresses, plane: Bootstrap): boolean {
  const machines = withRole(networks, 'machines');
  const virtual = [...withRole(networks, 'pods'), ...withRole(networks, 'services')];
  // A control plane that asks for one node, and has no kube-vip, may have that node's address as its endpoint.
  const endpointIsNoNode = plane.kubeVip || numberAt(plane.object, ['spec', 'replicas']) !== 1;
  return commaSeparated(list).some((entry) => {
    const range = parseRange(splitHostPort(entry).host);
    if (!range) return entry === '*';
    const isEndpoint = sizeOf(range) === 1n && range.written.text === parseIp(apiHost?.value ?? '')?.text;
    if (isLoopback(range.written.text) || (isEndpoint && endpointIsNoNode)) return false;
    return machines.length > 0
      ? machines.some(({ cidr }) => overlaps(cidr, range))
      : !virtual.some(({ cidr }) => overlaps(cidr, range) && cidr.prefix <= range.prefix);
  });
}

/** The kubelet does not dial the endpoint. But one that lies in the machine network stands for that network. */
function endpointRoutes(route: Route, { networks }: Addresses, plane: Bootstrap): Route[] {
  const [ip, machines] = [parseIp(entryOf(route) ?? ''), withRole(networks, 'machines')];
  if (ip && machines.length === 0) return [{ ...route, severity: plane.kubeVip ? 'error' : 'warning' }];
  if (ip && machines.some(({ cidr }) => contains(cidr, ip))) return [route];
  return precautions([route], "a control plane's kubelet connects to its own node instead");
}

/**
 * The provider's networks that a control plane needs no entry for. A VPC or a pool's subnet is wider than its nodes, so
 * whoever has listed a range within one is believed.
 */
function spareNetworks({ networks }: ProviderFacts, list: string): string[] {
  const ranges = commaSeparated(list).flatMap((entry) => parseRange(entry) ?? []);
  if (!networks.some(({ cidr }) => ranges.some((range) => sizeOf(range) > 1n && overlaps(range, cidr)))) return [];
  const isCovered = (cidr: Cidr): boolean => ranges.some((each) => each.prefix <= cidr.prefix && overlaps(each, cidr));
  return networks.flatMap(({ cidr }) => (isCovered(cidr) ? [] : cidr.text));
}

/** A precaution for the machine network, as a route that a node needs. */
export function neededRoute({ from, purpose, to, destination: range, way }: Route, why: Need): Route {
  const destination = range.kind === 'unknown' ? { ...range, isOptional: true } : range;
  return { from, purpose, to, destination, way, ...why };
}

type Need = Pick<Route, 'otherwise' | 'severity' | 'isMissed'> & { readonly from?: string };

/** Those of a control plane's kubelet. */
export function controlPlaneRoutes({ addresses, kubelet }: KubeadmRoutes, plane: Bootstrap, list: ListField): Route[] {
  const local = dialsOwnAddress(plane);
  if (local === false) return [...kubelet];
  // A command may add the node's address at boot.
  const isSure = local === true && !/no_proxy|kubelet\.service\.d/i.test(plane.script);
  const isMissed = isSure && !list.incomplete && !mayListNodes(list.text, addresses, plane);
  const spare = spareNetworks(addresses.provider, list.text);
  const machines = kubelet.filter((route) => route.purpose === 'machines' && !spare.includes(entryOf(route) ?? ''));
  // Of several machine networks, the control plane is on one.
  const severity = isMissed || (isSure && machines.length === 1) ? 'error' : 'warning';
  const otherwise = "a control plane never registers: its kubelet connects to the API server at its own node's address";
  const own = machines.map((route) => neededRoute(route, { from: 'kubelets', otherwise, severity, isMissed }));
  const others = kubelet
    .filter((route) => !machines.includes(route))
    .flatMap((route) => (local && route.purpose === 'api-server' ? endpointRoutes(route, addresses, plane) : route));
  return [...own, ...others];
}
