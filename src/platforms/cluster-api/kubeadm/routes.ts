/** What each process of a kubeadm node dials. The boot suite tries these routes by taking their entries out. */
import { annotationItems, ANNOTATIONS, fieldAt, type Manifest } from '../../../core/documents';
import { hostIn } from '../../../core/network';
import { stringAt } from '../../../core/values';
import { entryOf, type Route, routesTo } from '../../../model';
import { apiServerRoutes, failing } from '../../../model/reading';
import {
  apiDestinations,
  customaryRoutes,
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
} from '../../../model/reading/routes';
import type { KubeadmAddresses } from './addresses';
import { type Bootstrap, flagOf, imageRepositoryOf, registriesOf } from './bootstrap';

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

/** containerd falls back from a mirror on the origin, but kubeadm's own registry has none. */
function registryRoutes(object: Manifest, bootstraps: readonly Bootstrap[]): Route[] {
  const imageRepository = bootstraps.map(imageRepositoryOf).find(Boolean)?.value ?? '';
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
  const server = infrastructureRoutes([
    fieldAt(infrastructure, ['spec', 'server']) ?? fieldAt(infrastructure, ['spec', 'prismCentral', 'address']),
  ]);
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
  const runtime = [
    ...pluginRoutes(networks),
    ...registryRoutes(object, bootstraps),
    ...endpoint.map((route): Route => ({
      ...route,
      from: 'network plugins',
      otherwise: 'one that is told to use the endpoint gives no pod a network',
      severity: 'warning',
    })),
    ...machines,
    ...shared,
  ];
  return { endpoint, machines, shared, runtime, apiServer: apiServerRoutes(networks) };
}
