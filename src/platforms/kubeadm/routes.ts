/** What each process of a kubeadm node dials. The boot suite tries these routes by taking their entries out. */
import { annotationItems, ANNOTATIONS, type Field, type Manifest } from '../../core/documents';
import { hostIn } from '../../core/network';
import { direct, entryOf, type Network, type Route } from '../../model';
import {
  apiDestinations,
  customaryRoutes,
  infrastructureRoutes,
  metadataRoutes,
  mirrorRoutes,
  networkRoutes,
  NEVER_JOIN,
  ONLY_FROM_PODS,
  pluginRoutes,
  precautions,
  publishedRoutes,
  serviceNameRoutes,
  suppliedNetworkRoutes,
} from '../../reading';

export interface KubeadmAddresses {
  readonly object: Manifest;
  readonly apiHost?: Field;
  readonly apiPort?: number;
  readonly networks: readonly Network[];
  readonly serviceDomain: string;
  readonly infrastructureHost?: Field;
  /** The kind of the provider's cluster object. */
  readonly provider: string;
  /** A kubelet has a cloud provider of its own, in the place of one in a pod. */
  readonly inTreeProvider: boolean;
  readonly registries: readonly Field[];
  /** Where kubeadm takes its own images from. */
  readonly imageRepository?: string;
}

/** Both units are given the same list, but each needs its own part of it. */
export interface KubeadmRoutes {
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

function failing(routes: readonly Route[], otherwise: string): Route[] {
  return routes.map((route) => ({ ...route, otherwise }));
}

/** containerd falls back from a mirror on the origin, but kubeadm's own registry has none. */
function registryRoutes({ object, registries, imageRepository = '' }: KubeadmAddresses): Route[] {
  return mirrorRoutes(object, registries).map((route) =>
    entryOf(route) === hostIn(imageRepository)
      ? { ...route, otherwise: 'kubeadm cannot pull its images', severity: route.mayBePublic ? 'warning' : 'error' }
      : route,
  );
}

function providerRoutes({ object, infrastructureHost, inTreeProvider, provider }: KubeadmAddresses): Route[] {
  const server = infrastructureRoutes([infrastructureHost]);
  // The user has said that nodes dial these, and a credential plugin of the kubelet's may ask for metadata.
  const named = [
    ...infrastructureRoutes(annotationItems(object, ANNOTATIONS.infrastructureHosts)),
    ...metadataRoutes(provider.replace(/Cluster$/, ''), 'warning'),
  ];
  return [
    ...(inTreeProvider ? server : precautions(server, ONLY_FROM_PODS)),
    ...failing(named, 'a plugin that calls it fails'),
  ];
}

function apiServerRoutes({ networks, serviceDomain }: KubeadmAddresses): Route[] {
  const from = 'API servers';
  return [
    ...failing(serviceNameRoutes(from, serviceDomain, 'error').slice(0, 1), 'webhooks fail'),
    ...failing(networkRoutes(from, networks, 'services', 'error'), 'extension APIs such as metrics fail'),
    ...failing(networkRoutes(from, networks, 'pods', 'error'), 'requests to pods through the API fail'),
    ...failing(networkRoutes(from, networks, 'machines', 'error'), 'logs and exec fail'),
  ];
}

export function kubeadmRoutes(addresses: KubeadmAddresses): KubeadmRoutes {
  const { apiHost, apiPort, networks, serviceDomain } = addresses;
  const endpoint = apiDestinations(apiHost, apiPort, networks).map((destination) =>
    direct('nodes', 'the API server', destination, NEVER_JOIN),
  );
  const machines = precautions(suppliedNetworkRoutes(networks, 'machines'), ONLY_FROM_PODS);
  const shared = [
    ...customaryRoutes(networks),
    ...precautions(serviceNameRoutes('nodes', serviceDomain, 'warning'), ONLY_FROM_PODS),
    ...(apiHost ? publishedRoutes(networks) : []),
    ...providerRoutes(addresses),
  ];
  const runtime = [
    ...pluginRoutes(networks),
    ...registryRoutes(addresses),
    ...endpoint.map((route): Route => ({
      ...route,
      from: 'network plugins',
      otherwise: 'one that is told to use the endpoint gives no pod a network',
      severity: 'warning',
    })),
    ...machines,
    ...shared,
  ];
  return { endpoint, machines, shared, runtime, apiServer: apiServerRoutes(addresses) };
}
