/** Where each service of a hosted control plane is published, and the routes to it. */
import { annotation, ANNOTATIONS, type Field, fieldAt, type Manifest, nameOf, namespaceOf } from '../../core/documents';
import { type Destination, domain, hostIn, parseHost, unknown } from '../../core/network';
import { isMap, listAt, numberAt, type Path, stringAt, valueAt } from '../../core/values';
import { type Address, type Call, type Network, type Route, routesTo } from '../../model';
import { apiHostOf, hostDestinations, rangesOf } from '../../model/reading';
import { INGRESS } from './common';

export const MANAGEMENT_ANNOTATION = 'cdk8s-noproxy/management-apps-domain';
export const INFRASTRUCTURE_ANNOTATION = 'cdk8s-noproxy/infrastructure-apps-domain';
export const UNKNOWN_HUB_DOMAIN = unknown(MANAGEMENT_ANNOTATION, ['managementAppsDomain']);

export const SERVICES = ['APIServer', 'Ignition', 'Konnectivity', 'OAuthServer'] as const;
export type Service = (typeof SERVICES)[number];
export const STRATEGIES = ['LoadBalancer', 'NodePort', 'Route'] as const;

/** The keys of the prop `publishing`. */
export const PUBLISHING_KEYS = { Ignition: 'ignition', Konnectivity: 'konnectivity', OAuthServer: 'oauth' } as const;
/** The props that decide how the services are published. */
export const PUBLISHING_PROPS: readonly Path[] = [['platform'], ['publishing']];

export interface Endpoint {
  readonly strategy?: string;
  readonly host?: Field;
  readonly port?: number;
  /** The domain under which the host was made up by the management cluster. */
  readonly parentDomain?: string;
}

export function platformTypeOf(cluster: Manifest): string {
  return stringAt(cluster, ['spec', 'platform', 'type']) ?? 'None';
}

/** `Public`, `PublicAndPrivate` or `Private`. */
export function accessOf(cluster: Manifest): string {
  const platform = valueAt(cluster, ['spec', 'platform']);
  const endpoints = stringAt(platform, ['aws', 'endpointAccess']) ?? stringAt(platform, ['gcp', 'endpointAccess']);
  return endpoints ?? stringAt(platform, ['azure', 'topology']) ?? 'Public';
}

export function isPublic(cluster: Manifest): boolean {
  return accessOf(cluster) === 'Public';
}

export function strategyPath(cluster: Manifest, service: Service): Path | undefined {
  const index = listAt(cluster, ['spec', 'services']).findIndex((item) => isMap(item) && item.service === service);
  return index < 0 ? undefined : ['spec', 'services', index, 'servicePublishingStrategy'];
}

function hostInStatus(cluster: Manifest, key: string): Field | undefined {
  const field = fieldAt(cluster, ['status', key]);
  const value = field && hostIn(field.value);
  return field && value ? { value, place: field.place } : undefined;
}

export function annotatedDomain(cluster: Manifest, key: string): string | undefined {
  return annotation(cluster, key)?.value.replace(/^\*?\./, '');
}

/** KubeVirt's machines run on another cluster than the management cluster. */
export function hasExternalInfrastructure(cluster: Manifest): boolean {
  return valueAt(cluster, ['spec', 'platform', 'kubevirt', 'credentials', 'infraKubeConfigSecret']) !== undefined;
}

/** From the annotation, or from what the operator has written into a live cluster. */
export function managementAppsDomainOf(cluster: Manifest): string | undefined {
  const passthrough = valueAt(cluster, ['spec', 'platform', 'kubevirt', 'baseDomainPassthrough']) === true;
  const base = passthrough && !hasExternalInfrastructure(cluster) && stringAt(cluster, ['spec', 'dns', 'baseDomain']);
  const known = annotatedDomain(cluster, MANAGEMENT_ANNOTATION) || base;
  if (known) return known;
  return /^ignition-server-[^.]+\.(.+)$/.exec(hostInStatus(cluster, 'ignitionEndpoint')?.value ?? '')?.[1];
}

/** A label of 63 characters or more is cut, and ends in its 32-bit FNV-1a hash (support/util/route.go). */
function routeLabel(route: string, cluster: Manifest): string {
  const label = `${route}-${namespaceOf(cluster) ?? 'clusters'}-${nameOf(cluster).replaceAll('.', '-')}`;
  if (label.length < 63) return label;
  const hash = Buffer.from(label).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193) >>> 0, 0x811c9dc5);
  return `${label.slice(0, 53)}-${hash.toString(16).padStart(8, '0')}`;
}

const ROUTE_NAMES = { Ignition: 'ignition-server', Konnectivity: 'konnectivity-server', OAuthServer: 'oauth' };
const STATUS_KEYS = { Ignition: 'ignitionEndpoint', Konnectivity: '', OAuthServer: 'oauthCallbackURLTemplate' };
const API_PORTS = { Azure: 7443, IBMCloud: 2040 };

function published(cluster: Manifest, service: Service, loadBalancerPort: number): Endpoint {
  const path = strategyPath(cluster, service);
  if (!path) return {};
  const strategy = stringAt(cluster, [...path, 'type']);
  if (strategy === 'NodePort') {
    const port = numberAt(cluster, [...path, 'nodePort', 'port']);
    return { strategy, host: fieldAt(cluster, [...path, 'nodePort', 'address']), port };
  }
  const [key, port] = strategy === 'Route' ? ['route', 443] : ['loadBalancer', loadBalancerPort];
  return { strategy, host: fieldAt(cluster, [...path, key, 'hostname']), port };
}

function defaultHost(cluster: Manifest, value: string): Address {
  return { value, place: { object: cluster, path: ['spec', 'services'] }, origin: 'default' };
}

export function apiEndpoint(cluster: Manifest): Endpoint & { host?: Address } {
  const usualPort = numberAt(API_PORTS, [platformTypeOf(cluster)]) ?? 6443;
  const { strategy, host, port } = published(cluster, 'APIServer', usualPort);
  if (!isPublic(cluster))
    return { strategy, port, host: defaultHost(cluster, `api.${nameOf(cluster)}.hypershift.local`) };
  const live = fieldAt(cluster, ['status', 'controlPlaneEndpoint', 'host']);
  const livePort = numberAt(cluster, ['status', 'controlPlaneEndpoint', 'port']);
  return { strategy, host: apiHostOf(cluster, live, host), port: livePort ?? port };
}

/** Nothing, if the cluster does not publish the service. */
export function serviceEndpoint(cluster: Manifest, service: keyof typeof ROUTE_NAMES): Endpoint | undefined {
  const endpoint = published(cluster, service, service === 'Konnectivity' ? 8091 : 443);
  const { strategy, port } = endpoint;
  if (!STRATEGIES.some((known) => known === strategy)) return undefined;
  // A host that the spec names is handed out on a private cluster too.
  if (endpoint.host) return endpoint;
  const under = (parentDomain: string, labels: string): Endpoint => {
    return { strategy, port, parentDomain, host: defaultHost(cluster, `${labels}.${parentDomain}`) };
  };
  if (service === 'OAuthServer' ? accessOf(cluster) === 'Private' : !isPublic(cluster))
    return under('hypershift.local', `${ROUTE_NAMES[service]}.apps.${nameOf(cluster)}`);
  const host = hostInStatus(cluster, STATUS_KEYS[service]);
  const parent = strategy === 'Route' ? managementAppsDomainOf(cluster) : undefined;
  if (host) return { strategy, port, host, parentDomain: host.value.endsWith(`.${parent}`) ? parent : undefined };
  return parent ? under(parent, routeLabel(ROUTE_NAMES[service], cluster)) : endpoint;
}

/** The domain of the hosted cluster's own routes (support/globalconfig/ingress.go). */
function ingressOf(cluster: Manifest): Destination[] {
  if (listAt(cluster, ['spec', 'capabilities', 'disabled']).includes('Ingress')) return [];
  const ingress = valueAt(cluster, ['spec', 'configuration', 'ingress']);
  const own = stringAt(ingress, ['appsDomain']) ?? stringAt(ingress, ['domain']);
  let base = stringAt(cluster, ['spec', 'dns', 'baseDomain']);
  // The operator takes the base domain from the cluster that runs the machines.
  if (!own && !base && platformTypeOf(cluster) === 'KubeVirt') {
    const isExternal = hasExternalInfrastructure(cluster);
    base = isExternal ? annotatedDomain(cluster, INFRASTRUCTURE_ANNOTATION) : managementAppsDomainOf(cluster);
    if (base === undefined)
      return [isExternal ? unknown(INFRASTRUCTURE_ANNOTATION, ['infrastructureAppsDomain']) : UNKNOWN_HUB_DOMAIN];
  }
  const prefix = valueAt(cluster, ['spec', 'dns', 'baseDomainPrefix']) ?? nameOf(cluster);
  const derived = base && ['apps', typeof prefix === 'string' ? prefix : '', base].filter(Boolean).join('.');
  const known = parseHost(own ?? derived ?? '');
  return known ? [domain(`.${known}`, 'console-openshift-console')] : [];
}

/** Where a load balancer may be: anywhere in the ranges that it takes its address from. */
export function loadBalancerDestinations(networks: readonly Network[], port: number | undefined): Destination[] {
  const ranges = rangesOf(networks, 'loadBalancers', port);
  return ranges.length > 0 ? ranges : [unknown(ANNOTATIONS.loadBalancers, ['network', 'loadBalancers'])];
}

const SERVICE_CALLS = [
  ['Ignition', 'new nodes', 'the ignition server', 'they never boot', 'error'],
  ['Konnectivity', 'nodes', 'the konnectivity server', 'logs, exec and webhooks fail', 'error'],
  ['OAuthServer', 'the console and its operator', 'the OAuth server', 'logins fail', 'warning'],
] as const;

const PUBLISHED = { mustBeKnown: true, dependsOn: PUBLISHING_PROPS };
const INGRESS_CALL: Call = { ...INGRESS, ...PUBLISHED, otherwise: 'the console and ingress checks fail' };

/** To all that is published but the API server. */
export function serviceRoutes(cluster: Manifest, networks: readonly Network[]): Route[] {
  const toServices = SERVICE_CALLS.flatMap(([service, from, to, otherwise, severity]): Route[] => {
    const endpoint = serviceEndpoint(cluster, service);
    if (!endpoint) return [];
    const { strategy, host, port, parentDomain } = endpoint;
    const entry = parentDomain && `.${parentDomain}`;
    const call = { from, purpose: PUBLISHING_KEYS[service], to, otherwise, severity, entry, ...PUBLISHED };
    if (host) return routesTo(hostDestinations(host.value, port), call);
    return routesTo(strategy === 'Route' ? [UNKNOWN_HUB_DOMAIN] : loadBalancerDestinations(networks, port), call);
  });
  return [...toServices, ...routesTo(ingressOf(cluster), INGRESS_CALL)];
}
