/** The routes that most platforms have. */
import { type Call, type Network, type NetworkRole, type Route, routesTo, withRole } from '..';
import { annotationItems, ANNOTATIONS, type Field, type Manifest, type Severity } from '../../core/documents';
import { addressAt } from '../../core/network/address';
import { type Destination, domain, formatDestination, host, network, unknown } from '../../core/network/destination';
import { authorityIn, hostIn, parseHost } from '../../core/network/host';
import { hasPlaceholder, numberAt, quote, uniqueBy } from '../../core/values';
import { DEFAULT_SERVICE_DOMAIN } from './addresses';

type Networks = readonly Network[];

/** Nothing for a placeholder. */
export function hostDestinations(name: string, port?: number): Destination[] {
  const canonical = parseHost(name.replace(/\.$/, ''));
  return canonical ? [host(name.endsWith('.') ? `${canonical}.` : canonical, port)] : [];
}

export function rangesOf(networks: Networks, role: NetworkRole, port?: number): Destination[] {
  return withRole(networks, role).map(({ cidr }) => network(cidr, port));
}

/** Where the API server is: at its host, or else anywhere in the load balancers' ranges. */
export function apiDestinations(
  apiHost: Field | undefined,
  port: number | undefined,
  networks: Networks,
): Destination[] {
  const isFilledLater = apiHost && hasPlaceholder(apiHost.value);
  if (apiHost && !isFilledLater) return hostDestinations(apiHost.value, port);
  const ranges = rangesOf(networks, 'loadBalancers', port);
  if (ranges.length > 0) return ranges;
  const props = [
    ['apiServer', 'host'],
    ['network', 'loadBalancers'],
  ];
  const hint = isFilledLater ? `Or fill in ${quote(apiHost.value)} before you synthesize.` : undefined;
  return [{ kind: 'unknown', annotation: ANNOTATIONS.apiHost, props, isFilledLater, hint }];
}

export const NODES_TO_API: Call = {
  from: 'nodes',
  purpose: 'api-server',
  to: 'the API server',
  otherwise: 'they never join',
  severity: 'error',
};

const NETWORK_ROUTES: Readonly<Record<NetworkRole, readonly [to: string, otherwise: string]>> = {
  pods: ['pods', 'calls to pod addresses fail'],
  services: ['Services', 'calls to Service addresses fail'],
  machines: ['the machine network', 'calls to node addresses fail'],
  loadBalancers: ['load balancers', "the cluster's own published Services cannot be reached"],
  supervisor: ['the Supervisor', 'volumes and load balancers are never provisioned'],
};

function networkCall(from: string, role: NetworkRole, severity: Severity): Call {
  const [to, otherwise] = NETWORK_ROUTES[role];
  return { from, purpose: role, to, otherwise, severity };
}

export function networkRoutes(from: string, networks: Networks, role: NetworkRole, severity: Severity): Route[] {
  return routesTo(rangesOf(networks, role), networkCall(from, role, severity));
}

/** The routes to a network that only the user knows: one unknown route, until it is given. */
export function suppliedNetworkRoutes(networks: Networks, role: NetworkRole, from = 'nodes'): Route[] {
  const ranges = rangesOf(networks, role);
  const destinations = ranges.length > 0 ? ranges : [unknown(ANNOTATIONS[role], ['network', role])];
  return routesTo(destinations, networkCall(from, role, 'warning'));
}

/** An address in a network that no manifest shows. A list without any address still surely misses it. */
export function unknownAddress(role: NetworkRole): Destination {
  return { kind: 'unknown', annotation: ANNOTATIONS[role], props: [['network', role]], isAddress: true };
}

/** The `kubernetes` Service has the first address of the first service network. */
export function apiServiceOf(networks: Networks, fallback: Destination[]): Destination[] {
  const [first] = withRole(networks, 'services');
  return first ? [host(addressAt(first.cidr, 1n).text, 443)] : fallback;
}

export const API_SERVICE = { purpose: 'api-service', to: "the API server's Service", severity: 'error' } as const;

export function loopbackRoutes(from: string, networks: Networks, severity: Severity = 'warning'): Route[] {
  const names = ['localhost', '127.0.0.1', ...(networks.some(({ cidr }) => cidr.family === 6) ? ['::1'] : [])];
  const [hosts, otherwise] = [names.map((name) => host(name)), 'local health checks fail'];
  return routesTo(hosts, { from, purpose: 'loopback', to: 'themselves', otherwise, severity });
}

export function serviceNameRoutes(from: string, serviceDomain: string, severity: Severity): Route[] {
  const suffixes = parseHost(serviceDomain) ? [domain(`.${serviceDomain}`, 'name.namespace.svc')] : [];
  const otherwise = 'calls to Service names fail';
  const call = { from, purpose: 'service-names', to: 'Services by name', otherwise, severity };
  return routesTo([domain('.svc', 'name.namespace'), ...suffixes], call);
}

/** Each host and port of some URLs or image references, once. A port may also stand in a field beside its host. */
export function hostsIn(references: readonly Field[]): Destination[] {
  const destinations = references.flatMap(({ value, place: { object, path } }) => {
    const { host: name, port = numberAt(object, [...path.slice(0, -1), 'port']) } = authorityIn(value);
    const scheme = /^(\w+):\/\//.exec(value)?.[1];
    return name ? host(name, port, scheme) : [];
  });
  return uniqueBy(destinations, formatDestination);
}

const PUBLIC_REGISTRY =
  /(^|\.)(k8s\.io|docker\.io|quay\.io|gcr\.io|ghcr\.io|pkg\.dev|ecr\.aws|redhat\.(io|com)|microsoft\.com|vmware\.com|broadcom\.com)$/;

/** Mirrors in a manifest may be public ones; those in the annotation were named by the user. */
export function mirrorRoutes(object: Manifest, mirrors: readonly Field[] = []): Route[] {
  const otherwise = 'images that only it has cannot be pulled';
  const call: Call = { from: 'nodes', purpose: 'mirror', to: 'a registry mirror', otherwise, severity: 'warning' };
  const named = annotationItems(object, ANNOTATIONS.registryMirrors);
  if (named.length + mirrors.length === 0) return [];
  const [namedHosts, foundHosts] = [named, mirrors].map((fields) => new Set(fields.map(({ value }) => hostIn(value))));
  // Constructs annotate only a mirror's host, so its port is taken from the manifest.
  const own = [
    ...named.filter(({ value }) => authorityIn(value).port ?? !foundHosts?.has(hostIn(value))),
    ...mirrors.filter(({ value }) => namedHosts?.has(hostIn(value))),
  ];
  const others = mirrors.filter((field) => !own.includes(field) && !PUBLIC_REGISTRY.test(hostIn(field.value) ?? ''));
  return [...routesTo(hostsIn(own), call), ...routesTo(hostsIn(others), { ...call, mayBePublic: true })];
}

/** `cloud` is in either letter case. */
export function metadataRoutes(cloud: string, severity: Severity): Route[] {
  if (!['aws', 'azure', 'openstack', 'gcp'].includes(cloud.toLowerCase())) return [];
  const call = { from: 'nodes', purpose: 'metadata', to: 'the metadata service', severity };
  return routesTo([host('169.254.169.254')], { ...call, otherwise: 'they cannot identify themselves' });
}

/** vCenter, Prism and their like. */
export function infrastructureRoutes(hosts: readonly (Field | undefined)[]): Route[] {
  const [to, otherwise] = ["the infrastructure's API", 'machines and volumes cannot be managed'];
  const call: Call = { from: 'nodes', purpose: 'infrastructure', to, otherwise, severity: 'warning' };
  return routesTo(hostsIn(hosts.filter((field) => field !== undefined)), call);
}

/** `whyHarmless` follows "…, but". */
export function precautions(routes: readonly Route[], whyHarmless: string): Route[] {
  return routes.map((route) => ({ ...route, otherwise: whyHarmless, severity: 'info', isPrecaution: true }));
}

export function machineRoutesOf(from: string, networks: Networks, otherwise: string): Route[] {
  const known = rangesOf(networks, 'machines');
  const destinations = known.length > 0 ? known : [unknownAddress('machines')];
  return routesTo(destinations, { ...networkCall(from, 'machines', 'warning'), otherwise });
}

export function asGeneric(routes: readonly Route[]): Route[] {
  return routes.map((route) => ({ ...route, isGeneric: true }));
}

export function failing(routes: readonly Route[], otherwise: string): Route[] {
  return routes.map((route) => ({ ...route, otherwise }));
}

// From here on: what booted nodes have shown of the lists of containerd and the kubelet. VKS's nodes are kubeadm's too.

export const ONLY_FROM_PODS = 'such calls come from pods, which do not inherit the proxy';

/** Network plugins inherit the runtime's variables, and Calico's calls the API at its Service address. */
export function pluginRoutes(networks: Networks, fallback: Destination[] = []): Route[] {
  const entry = withRole(networks, 'services')[0]?.cidr.text;
  const call = { ...API_SERVICE, from: 'network plugins', otherwise: 'no pod gets a network', entry };
  return routesTo(apiServiceOf(networks, fallback), call);
}

/** The cluster's own addresses, which every list has by custom and neither unit dials through a proxy. */
export function customaryRoutes(networks: Networks): Route[] {
  const pods = networkRoutes('nodes', networks, 'pods', 'warning');
  return [
    ...precautions(pods, 'probes ignore the proxy, and pods do not inherit it'),
    ...precautions(networkRoutes('nodes', networks, 'services', 'warning'), ONLY_FROM_PODS),
    ...precautions(loopbackRoutes('nodes', networks), 'Go never sends loopback to a proxy'),
  ];
}

/** The ranges of the other load balancers, once the API server's own address is known. */
export function publishedRoutes(networks: Networks): Route[] {
  const routes = networkRoutes('nodes', networks, 'loadBalancers', 'info');
  return failing(routes, 'a registry that is published there cannot be reached');
}

/** What an API server dials under the proxy variables. */
export function apiServerRoutes(networks: Networks): Route[] {
  const from = 'API servers';
  return [
    ...failing(serviceNameRoutes(from, DEFAULT_SERVICE_DOMAIN, 'error').slice(0, 1), 'webhooks fail'),
    ...failing(networkRoutes(from, networks, 'services', 'error'), 'extension APIs such as metrics fail'),
    ...failing(networkRoutes(from, networks, 'pods', 'error'), 'requests to pods through the API fail'),
    ...failing(networkRoutes(from, networks, 'machines', 'error'), 'logs and exec fail'),
  ];
}
