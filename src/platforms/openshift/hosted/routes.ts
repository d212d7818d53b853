import { annotation, type Manifest } from '../../../core/documents';
import { type Destination, domain, parseHost, unknown } from '../../../core/network';
import { listAt, stringAt } from '../../../core/values';
import { type Call, entryOf, type Network, type Route, routesTo, withRole } from '../../../model';
import { apiDestinations, hostDestinations, NODES_TO_API, suppliedNetworkRoutes } from '../../../model/reading';
import { builtInRoutes, cloudRoutes, INGRESS, operatorRoutes, sharedRoutes } from '../common';
import {
  accessOf,
  API_VIA_ANNOTATION,
  appsDomainOf,
  type Endpoint,
  hasExternalInfrastructure,
  INFRASTRUCTURE_ANNOTATION,
  MANAGEMENT_ANNOTATION,
  platformTypeOf,
  PUBLISHING_KEYS,
  PUBLISHING_PROPS,
  serviceEndpoint,
} from '../hosted-endpoints';
import { HOSTED_PROVIDERS, identityProviderRoutes } from '../internet';
import { hostedMirrorRoutes, loadBalancerDestinations, PUBLIC_CLOUDS } from '../management-cluster';
import { directTrigger, type ForwarderInputs } from './forwarder';

export interface HostedRoutes {
  readonly routes: readonly Route[];
  /** The routes that the platform exempts by itself. */
  readonly builtIn: readonly Route[];
  /** The routes to the API server. */
  readonly api: readonly Route[];
}

const SERVICE_CALLS = [
  ['Ignition', 'new nodes', 'the ignition server', 'they never boot', 'error'],
  ['Konnectivity', 'nodes', 'the konnectivity server', 'logs, exec and webhooks fail', 'error'],
  ['OAuthServer', 'the console and its operator', 'the OAuth server', 'logins fail', 'warning'],
] as const;

const PUBLISHED = { mustBeKnown: true, dependsOn: PUBLISHING_PROPS };
const INGRESS_CALL: Call = { ...INGRESS, ...PUBLISHED, otherwise: 'the console and ingress checks fail' };
const PRIVATE_LINK: Call = { ...NODES_TO_API, purpose: 'private-link', to: 'private control planes' };
const API_FORWARDER: Call = {
  from: 'pods',
  purpose: 'api-forwarder',
  to: "their node's API forwarder",
  otherwise: 'pods on the host network lose the API',
  severity: 'info',
};

const MANAGEMENT_DOMAIN = unknown(MANAGEMENT_ANNOTATION, ['managementAppsDomain']);
const INFRASTRUCTURE_DOMAIN = unknown(INFRASTRUCTURE_ANNOTATION, ['infrastructureAppsDomain']);

export function wantedVia(cluster: Manifest): string | undefined {
  return annotation(cluster, API_VIA_ANNOTATION)?.value;
}

function destinationsOf({ strategy, host, port }: Endpoint, networks: readonly Network[]): Destination[] {
  if (host) return hostDestinations(host.value, port);
  return strategy === 'Route' ? [MANAGEMENT_DOMAIN] : loadBalancerDestinations(networks, port);
}

function serviceRoutes(cluster: Manifest, networks: readonly Network[]): Route[] {
  return SERVICE_CALLS.flatMap(([service, from, to, otherwise, severity]): Route[] => {
    const endpoint = serviceEndpoint(cluster, service);
    if (!endpoint) return [];
    const entry = endpoint.parentDomain && `.${endpoint.parentDomain}`;
    const call = { from, purpose: PUBLISHING_KEYS[service], to, otherwise, severity, entry, ...PUBLISHED };
    return routesTo(destinationsOf(endpoint, networks), call);
  });
}

function ingressRoutes(cluster: Manifest): Route[] {
  if (listAt(cluster, ['spec', 'capabilities', 'disabled']).includes('Ingress')) return [];
  const appsDomain = appsDomainOf(cluster);
  const known = parseHost(appsDomain ?? '');
  if (appsDomain === undefined ? platformTypeOf(cluster) !== 'KubeVirt' : !known) return [];
  const unseen = hasExternalInfrastructure(cluster) ? INFRASTRUCTURE_DOMAIN : MANAGEMENT_DOMAIN;
  return routesTo([known ? domain(`.${known}`, 'console-openshift-console') : unseen], INGRESS_CALL);
}

/** What HyperShift adds to the nodes' list, and the network operator to the guest's, which operators' pods are given. */
function exemptRoutes(cluster: Manifest, networks: readonly Network[]): Route[] {
  const [platform, region] = [platformTypeOf(cluster), stringAt(cluster, ['spec', 'platform', 'aws', 'region'])];
  const hasIpv6 = networks.some(({ cidr }) => cidr.family === 6);
  const privateLink = sharedRoutes('private link', () => routesTo([domain('.hypershift.local')], PRIVATE_LINK));
  const cloud = sharedRoutes(`cloud ${platform} ${region ?? ''}`, () => cloudRoutes(platform, region));
  return [...builtInRoutes(networks, hasIpv6, privateLink), ...cloud];
}

export function tripsForwarder(entry: string | undefined, inputs: ForwarderInputs): boolean {
  return (['substring', 'matching'] as const).some((rule) => directTrigger(rule, entry ?? '', inputs) !== undefined);
}

/** With the tunnel, what shares the API server's host shares its way, and no domain may take that host along. */
function besideTunnel(route: Route, api: readonly Route[], inputs: ForwarderInputs): Route {
  if (api.some((other) => entryOf(other) === entryOf({ ...route, entry: undefined })))
    return { ...route, way: 'proxy' };
  return tripsForwarder(route.entry, inputs) ? { ...route, entry: undefined } : route;
}

export function hostedRoutes(
  cluster: Manifest,
  networks: readonly Network[],
  endpoint: Endpoint,
  inputs: ForwarderInputs,
): HostedRoutes {
  const via = wantedVia(cluster);
  // A public cloud's control plane is on the internet, where the proxy may be the only way to it.
  const isOnInternet = PUBLIC_CLOUDS.includes(platformTypeOf(cluster)) && accessOf(cluster) !== 'Private';
  const soften = (route: Route): Route =>
    via === undefined && isOnInternet && route.destination.kind !== 'unknown'
      ? { ...route, severity: 'warning', mayBePublic: true }
      : route;
  const way = via === 'proxy' ? 'proxy' : 'direct';
  const api = routesTo(apiDestinations(endpoint.host, endpoint.port, networks), { way, ...NODES_TO_API }).map(soften);
  const published = [...serviceRoutes(cluster, networks), ...ingressRoutes(cluster)].map(soften);
  const builtIn = exemptRoutes(cluster, networks);
  const unknownMachines = (): Route[] => suppliedNetworkRoutes([], 'machines', 'operators');
  const others = [
    ...builtIn,
    ...(withRole(networks, 'machines').length === 0 ? sharedRoutes('unknown machines', unknownMachines) : []),
    ...hostedMirrorRoutes(cluster),
    ...identityProviderRoutes(cluster, HOSTED_PROVIDERS),
  ];
  if (via === 'proxy')
    return { api, builtIn, routes: [...api, ...published.map((route) => besideTunnel(route, api, inputs)), ...others] };
  const advertised = sharedRoutes(`forwarder ${inputs.advertiseAddress} ${inputs.advertisePort}`, () =>
    routesTo(hostDestinations(inputs.advertiseAddress, inputs.advertisePort), API_FORWARDER),
  );
  const loadBalancers = endpoint.host ? operatorRoutes(networks, 'loadBalancers', 'info') : [];
  return { api, builtIn, routes: [...api, ...published, ...advertised, ...loadBalancers, ...others] };
}
