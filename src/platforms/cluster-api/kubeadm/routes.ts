/** What each process of a kubeadm node dials. The boot suite tries these routes by taking their entries out. */
import { annotationItems, ANNOTATIONS, type Field, fieldAt, type Manifest } from '../../../core/documents';
import { contains, isLoopback, overlaps, parseIp, parseRange, sizeOf } from '../../../core/network/address';
import { hostIn, splitHostPort } from '../../../core/network/host';
import { numberAt, stringAt, valueAt } from '../../../core/values';
import { type Address, type Addresses, entryOf, type ListField, type Route, routesTo, withRole } from '../../../model';
import { commaSeparated } from '../../../model/clients/model';
import {
  apiDestinations,
  apiServerRoutes,
  customaryRoutes,
  failing,
  infrastructureRoutes,
  metadataRoutes,
  mirrorRoutes,
  NODES_TO_API,
  ONLY_FROM_PODS,
  pluginRoutes,
  precautions,
  publishedRoutes,
  serviceNameRoutes,
  suppliedNetworkRoutes,
} from '../../../model/reading';
import { type Bootstrap, flagOf, registriesOf } from './bootstrap';

export interface KubeadmAddresses extends Addresses {
  readonly serviceDomain: Address;
  readonly endpointPort?: Field<number>;
  /** The provider's cluster object. */
  readonly infrastructure?: Manifest;
}

/** Both units are given the same list, but each needs its own part of it. */
export interface KubeadmRoutes {
  readonly addresses: Addresses;
  /** The kubelet's routes to the endpoint, to the machine network, and the rest. A control plane differs in the first two. */
  readonly endpoint: readonly Route[];
  readonly machines: readonly Route[];
  readonly shared: readonly Route[];
  readonly runtime: readonly Route[];
  readonly apiServer: readonly Route[];
}

export function workerRoutes({ endpoint, machines, shared }: KubeadmRoutes): Route[] {
  return [...endpoint, ...machines, ...shared];
}

/** containerd falls back from a mirror on the origin, but kubeadm's own registry has none. */
function registryRoutes(object: Manifest, bootstraps: readonly Bootstrap[]): Route[] {
  const imageRepository = bootstraps.map((each) => each.imageRepository).find(Boolean)?.value ?? '';
  return mirrorRoutes(object, bootstraps.flatMap(registriesOf)).map((route) =>
    entryOf(route) === hostIn(imageRepository)
      ? { ...route, otherwise: 'kubeadm cannot pull its images', severity: route.mayBePublic ? 'warning' : 'error' }
      : route,
  );
}

/** Whether a kubelet has a cloud provider of its own, in the place of one in a pod. */
function hasInTreeProvider(bootstrap: Bootstrap): boolean {
  return ['initConfiguration', 'joinConfiguration'].some(
    (key) =>
      (flagOf(bootstrap, [key, 'nodeRegistration', 'kubeletExtraArgs'], 'cloud-provider') ?? 'external') !== 'external',
  );
}

function providerRoutes(object: Manifest, infrastructure: Manifest = {}, inTreeProvider: boolean): Route[] {
  const provider = stringAt(object, ['spec', 'infrastructureRef', 'kind']) ?? '';
  const host =
    fieldAt(infrastructure, ['spec', 'server']) ?? fieldAt(infrastructure, ['spec', 'prismCentral', 'address']);
  const server = infrastructureRoutes([host]);
  // The user has said that nodes dial these, and a credential plugin of the kubelet's may ask for metadata.
  const named = [
    ...infrastructureRoutes(annotationItems(object, ANNOTATIONS.infrastructureHosts)),
    ...metadataRoutes(provider.replace(/Cluster$/, ''), 'warning'),
  ];
  const ofKubelet = inTreeProvider ? server : precautions(server, ONLY_FROM_PODS);
  return [...ofKubelet, ...failing(named, 'a plugin that calls it fails')];
}

export function kubeadmRoutes(
  object: Manifest,
  addresses: KubeadmAddresses,
  bootstraps: readonly Bootstrap[],
): KubeadmRoutes {
  const { apiHost, endpointPort, networks, serviceDomain, infrastructure } = addresses;
  const endpoint = routesTo(apiDestinations(apiHost, endpointPort?.value, networks), NODES_TO_API);
  const machines = precautions(suppliedNetworkRoutes(networks, 'machines'), ONLY_FROM_PODS);
  const shared = [
    ...customaryRoutes(networks),
    ...precautions(serviceNameRoutes('nodes', serviceDomain.value, 'warning'), ONLY_FROM_PODS),
    ...(apiHost ? publishedRoutes(networks) : []),
    ...providerRoutes(object, infrastructure, bootstraps.some(hasInTreeProvider)),
  ];
  const otherwise = 'one that is told to use the endpoint gives no pod a network';
  const runtime = [
    ...pluginRoutes(networks),
    ...registryRoutes(object, bootstraps),
    ...endpoint.map((route): Route => ({ ...route, from: 'network plugins', otherwise, severity: 'warning' })),
    ...machines,
    ...shared,
  ];
  return { addresses, endpoint, machines, shared, runtime, apiServer: apiServerRoutes(networks) };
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
function endpointRoutes({ endpoint, addresses }: KubeadmRoutes, plane: Bootstrap): Route[] {
  const machines = withRole(addresses.networks, 'machines');
  return endpoint.flatMap((route) => {
    const ip = parseIp(entryOf(route) ?? '');
    if (ip && machines.some(({ cidr }) => contains(cidr, ip))) return route;
    if (ip && machines.length === 0) return { ...route, severity: plane.kubeVip ? 'error' : 'warning' };
    return precautions([route], "a control plane's kubelet dials its own node instead");
  });
}

/** Those of a control plane's kubelet. */
export function controlPlaneRoutes(routes: KubeadmRoutes, plane: Bootstrap, list: ListField): Route[] {
  const local = dialsOwnAddress(plane);
  if (local === false) return workerRoutes(routes);
  // A command may add the node's address at boot.
  const isSure = local === true && !/no_proxy|kubelet\.service\.d/i.test(plane.script);
  const isMissed = isSure && !list.incomplete && !mayListNodes(list.text, routes.addresses, plane);
  // Of several machine networks, the control plane is on one.
  const severity = isMissed || (isSure && routes.machines.length === 1) ? 'error' : 'warning';
  const own = routes.machines.map(({ purpose, to, destination, way }): Route => ({
    from: 'kubelets',
    purpose,
    to,
    destination: destination.kind === 'unknown' ? { ...destination, isOptional: true } : destination,
    way,
    otherwise: "a control plane never registers: its kubelet dials the API server at its own node's address",
    severity,
    isMissed,
  }));
  return [...own, ...(local ? endpointRoutes(routes, plane) : routes.endpoint), ...routes.shared];
}
