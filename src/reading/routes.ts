/** The routes that most platforms have. */
import { annotationItems, ANNOTATIONS, type Field, type Manifest, type Severity } from '../core/documents';
import { addressAt, type Destination, domain, host, hostIn, network, parseHost, unknown } from '../core/network';
import { unique } from '../core/values';
import { direct, type Network, type NetworkRole, type Route, withRole } from '../model';

/** Nothing for a placeholder. */
export function hostDestinations(name: string, port?: number): Destination[] {
  const canonical = parseHost(name.replace(/\.$/, ''));
  return canonical ? [host(name.endsWith('.') ? `${canonical}.` : canonical, port)] : [];
}

/** Where the API server is: at its host, or else anywhere in the load balancers' ranges. */
export function apiDestinations(
  apiHost: Field | undefined,
  port: number | undefined,
  networks: readonly Network[],
): Destination[] {
  if (apiHost) return hostDestinations(apiHost.value, port);
  const ranges = withRole(networks, 'loadBalancers').map(({ cidr }) => network(cidr));
  return ranges.length > 0
    ? ranges
    : [unknown(ANNOTATIONS.apiHost, ['apiServer', 'host'], ['network', 'loadBalancers'])];
}

export const NEVER_JOIN = 'they never join';

const NETWORK_ROUTES: Readonly<Record<NetworkRole, readonly [to: string, otherwise: string]>> = {
  pods: ['pods', 'calls to pod addresses fail'],
  services: ['Services', 'calls to Service addresses fail'],
  machines: ['the machine network', 'calls to node addresses fail'],
  loadBalancers: ['load balancers', "the cluster's own published Services cannot be reached"],
  supervisor: ['the Supervisor', 'volumes and load balancers are never provisioned'],
};

export function networkRoutes(
  from: string,
  networks: readonly Network[],
  role: NetworkRole,
  severity: Severity,
): Route[] {
  const [to, otherwise] = NETWORK_ROUTES[role];
  return withRole(networks, role).map(({ cidr }) => direct(from, to, network(cidr), otherwise, severity));
}

/** The routes to a network that only the user knows: one unknown route, until it is given. */
export function suppliedNetworkRoutes(
  networks: readonly Network[],
  role: 'machines' | 'supervisor',
  from = 'nodes',
): Route[] {
  const routes = networkRoutes(from, networks, role, 'warning');
  const [to, otherwise] = NETWORK_ROUTES[role];
  const missing = unknown(ANNOTATIONS[role], ['network', role]);
  return routes.length > 0 ? routes : [direct(from, to, missing, otherwise, 'warning')];
}

/** The `kubernetes` Service has the first address of the first service network. */
export function apiServiceRoutes(from: string, networks: readonly Network[], otherwise: string): Route[] {
  return withRole(networks, 'services')
    .slice(0, 1)
    .map(({ cidr }) => direct(from, "the API server's Service", host(addressAt(cidr, 1n).text, 443), otherwise));
}

export function loopbackRoutes(from: string, networks: readonly Network[], severity: Severity = 'warning'): Route[] {
  const names = ['localhost', '127.0.0.1', ...(networks.some(({ cidr }) => cidr.family === 6) ? ['::1'] : [])];
  return names.map((name) => direct(from, 'themselves', host(name), 'local health checks fail', severity));
}

export function serviceNameRoutes(from: string, serviceDomain: string, severity: Severity): Route[] {
  const suffixes = parseHost(serviceDomain) ? [domain(`.${serviceDomain}`, 'name.namespace.svc')] : [];
  return [domain('.svc', 'name.namespace'), ...suffixes].map((destination) =>
    direct(from, 'Services by name', destination, 'calls to Service names fail', severity),
  );
}

function hostRoutes(to: string, otherwise: string, references: readonly string[]): Route[] {
  return unique(references.flatMap((reference) => hostIn(reference) ?? [])).map((name) =>
    direct('nodes', to, host(name), otherwise, 'warning'),
  );
}

const PUBLIC_REGISTRY =
  /(^|\.)(k8s\.io|docker\.io|quay\.io|gcr\.io|ghcr\.io|pkg\.dev|ecr\.aws|redhat\.(io|com)|microsoft\.com|vmware\.com|broadcom\.com)$/;

/** Mirrors in a manifest may be public ones; those in the annotation were named by the user. */
export function mirrorRoutes(object: Manifest, mirrors: readonly Field[] = []): Route[] {
  const routesTo = (fields: readonly Field[]): Route[] =>
    hostRoutes(
      'a registry mirror',
      'images that only it has cannot be pulled',
      fields.map(({ value }) => value),
    );
  return [
    ...routesTo(annotationItems(object, ANNOTATIONS.registryMirrors)),
    ...routesTo(mirrors.filter(({ value }) => !PUBLIC_REGISTRY.test(hostIn(value) ?? ''))).map((route) => ({
      ...route,
      mayBePublic: true,
    })),
  ];
}

/** `cloud` is in either letter case. */
export function metadataRoutes(cloud: string, severity: Severity): Route[] {
  if (!['aws', 'azure', 'openstack', 'gcp'].includes(cloud.toLowerCase())) return [];
  return [
    direct('nodes', 'the metadata service', host('169.254.169.254'), 'they cannot identify themselves', severity),
  ];
}

/** vCenter, Prism and their like. */
export function infrastructureRoutes(hosts: readonly (Field | undefined)[]): Route[] {
  const references = hosts.flatMap((field) => field?.value ?? []);
  return hostRoutes("the infrastructure's API", 'machines and volumes cannot be managed', references);
}
