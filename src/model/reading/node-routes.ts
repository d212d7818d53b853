/** What booted nodes have shown of the lists of containerd and the kubelet. VKS's nodes are kubeadm's too. */
import { type Network, type Route, routesTo, withRole } from '..';
import { DEFAULT_SERVICE_DOMAIN } from './addresses';
import {
  API_SERVICE,
  apiServiceOf,
  failing,
  loopbackRoutes,
  networkRoutes,
  precautions,
  serviceNameRoutes,
} from './routes';

export const ONLY_FROM_PODS = 'such calls come from pods, which do not inherit the proxy';

/** Network plugins inherit the runtime's variables, and Calico's calls the API at its Service address. */
export function pluginRoutes(networks: readonly Network[]): Route[] {
  const entry = withRole(networks, 'services')[0]?.cidr.text;
  return routesTo(apiServiceOf(networks), {
    ...API_SERVICE,
    from: 'network plugins',
    otherwise: 'no pod gets a network',
    entry,
  });
}

/** The cluster's own addresses, which every list has by custom and neither unit dials through a proxy. */
export function customaryRoutes(networks: readonly Network[]): Route[] {
  return [
    ...precautions(
      networkRoutes('nodes', networks, 'pods', 'warning'),
      'probes ignore the proxy, and pods do not inherit it',
    ),
    ...precautions(networkRoutes('nodes', networks, 'services', 'warning'), ONLY_FROM_PODS),
    ...precautions(loopbackRoutes('nodes', networks), 'Go never sends loopback to a proxy'),
  ];
}

/** The ranges of the other load balancers, once the API server's own address is known. */
export function publishedRoutes(networks: readonly Network[]): Route[] {
  return networkRoutes('nodes', networks, 'loadBalancers', 'info').map((route) => ({
    ...route,
    otherwise: 'a registry that is published there cannot be reached',
  }));
}

/** What an API server dials under the proxy variables. */
export function apiServerRoutes(networks: readonly Network[]): Route[] {
  const from = 'API servers';
  return [
    ...failing(serviceNameRoutes(from, DEFAULT_SERVICE_DOMAIN, 'error').slice(0, 1), 'webhooks fail'),
    ...failing(networkRoutes(from, networks, 'services', 'error'), 'extension APIs such as metrics fail'),
    ...failing(networkRoutes(from, networks, 'pods', 'error'), 'requests to pods through the API fail'),
    ...failing(networkRoutes(from, networks, 'machines', 'error'), 'logs and exec fail'),
  ];
}
