import { annotationItems, ANNOTATIONS } from '../../core/annotations';
import { atMost } from '../../core/finding';
import type { Field, Manifest } from '../../core/manifest';
import { direct, type Route } from '../../core/route';
import type { Network } from '../subject';
import {
  apiDestinations,
  apiServiceRoutes,
  infrastructureRoutes,
  loopbackRoutes,
  metadataRoutes,
  mirrorRoutes,
  networkRoutes,
  NEVER_JOIN,
  serviceNameRoutes,
  suppliedNetworkRoutes,
  withRole,
} from '../topology';

export interface KubeadmTopology {
  readonly object: Manifest;
  readonly apiHost?: Field;
  readonly apiPort?: number;
  readonly networks: readonly Network[];
  readonly serviceDomain: string;
  readonly infrastructureHost?: Field;
  /** The kind of the provider's cluster object. */
  readonly provider: string;
  readonly registries: readonly Field[];
}

/** Each process that can have a proxy needs the same list, but fails in its own way without it. */
export interface KubeadmRoutes {
  readonly kubelet: readonly Route[];
  readonly runtime: readonly Route[];
  readonly apiServer: readonly Route[];
}

export function kubeadmRoutes({
  object,
  apiHost,
  apiPort,
  networks,
  serviceDomain,
  infrastructureHost,
  provider,
  registries,
}: KubeadmTopology): KubeadmRoutes {
  const ownFailures = [
    ...apiDestinations(apiHost, apiPort, networks).map((destination) =>
      direct('nodes', 'the API server', destination, NEVER_JOIN),
    ),
    ...networkRoutes('nodes', networks, 'pods', 'error'),
  ];
  // Network plugins inherit the runtime's variables, and Calico's calls the API at its Service address.
  const entry = withRole(networks, 'services')[0]?.cidr.text;
  const plugins = apiServiceRoutes('network plugins', networks, 'no pod gets a network').map((route) => ({
    ...route,
    entry,
  }));
  const shared = [
    ...networkRoutes('nodes', networks, 'services', 'warning'),
    ...serviceNameRoutes('nodes', serviceDomain, 'warning'),
    ...suppliedNetworkRoutes(networks, 'machines'),
    ...(apiHost ? networkRoutes('nodes', networks, 'loadBalancers', 'info') : []),
    ...infrastructureRoutes([infrastructureHost, ...annotationItems(object, ANNOTATIONS.infrastructureHosts)]),
    ...metadataRoutes(provider.replace(/Cluster$/, ''), 'warning'),
    ...mirrorRoutes(object, registries),
    ...loopbackRoutes('nodes', networks),
  ];
  const milder = (route: Route): Route =>
    route.destination.kind === 'unknown' ? route : { ...route, severity: atMost(route.severity, 'warning') };
  return {
    kubelet: [...ownFailures, ...shared],
    runtime: [...plugins, ...ownFailures.map(milder), ...shared],
    apiServer: [
      ...serviceNameRoutes('API servers', serviceDomain, 'error').slice(0, 1),
      ...networkRoutes('API servers', networks, 'services', 'error'),
      ...networkRoutes('API servers', networks, 'pods', 'warning'),
      ...networkRoutes('API servers', networks, 'machines', 'warning'),
    ],
  };
}
