import type { Manifest } from '../../../core/documents';
import { domain } from '../../../core/network';
import { stringAt } from '../../../core/values';
import { type Addresses, type Call, entryOf, type Network, type Route, routesTo, withRole } from '../../../model';
import { apiDestinations, hostDestinations, NODES_TO_API, suppliedNetworkRoutes } from '../../../model/reading';
import { builtInRoutes, cloudRoutes, hostedMirrorRoutes, operatorRoutes, sharedRoutes } from '../common';
import { accessOf, platformTypeOf, serviceRoutes } from '../hosted-endpoints';
import { HOSTED_PROVIDERS, identityProviderRoutes } from '../internet';
import { PUBLIC_CLOUDS } from '../management-cluster';
import { type ForwarderInputs, tripsForwarder, wantedVia } from './forwarder';

export interface HostedRoutes {
  readonly routes: readonly Route[];
  /** The routes that the platform exempts by itself. */
  readonly builtIn: readonly Route[];
  /** The routes to the API server. */
  readonly api: readonly Route[];
}

const PRIVATE_LINK: Call = { ...NODES_TO_API, purpose: 'private-link', to: 'private control planes' };

/** What HyperShift adds to the nodes' list, and the network operator to the guest's, which operators' pods are given. */
function exemptRoutes(cluster: Manifest, networks: readonly Network[]): Route[] {
  const [platform, region] = [platformTypeOf(cluster), stringAt(cluster, ['spec', 'platform', 'aws', 'region'])];
  const hasIpv6 = networks.some(({ cidr }) => cidr.family === 6);
  const privateLink = sharedRoutes('private link', () => routesTo([domain('.hypershift.local')], PRIVATE_LINK));
  const cloud = sharedRoutes(`cloud ${platform} ${region ?? ''}`, () => cloudRoutes(platform, region));
  return [...builtInRoutes(networks, hasIpv6, privateLink), ...cloud];
}

/** With the tunnel, what shares the API server's host shares its way, and no domain may take that host along. */
function besideTunnel(route: Route, api: readonly Route[], inputs: ForwarderInputs): Route {
  if (api.some((other) => entryOf(other) === entryOf({ ...route, entry: undefined })))
    return { ...route, way: 'proxy' };
  return tripsForwarder(route.entry, inputs) ? { ...route, entry: undefined } : route;
}

export function routesOf(cluster: Manifest, { networks, apiHost }: Addresses, inputs: ForwarderInputs): HostedRoutes {
  const via = wantedVia(cluster);
  // A public cloud's control plane is on the internet, where the proxy may be the only way to it.
  const isOnInternet = PUBLIC_CLOUDS.includes(platformTypeOf(cluster)) && accessOf(cluster) !== 'Private';
  const mayBePublic = via === undefined && isOnInternet;
  const soften = (route: Route): Route =>
    mayBePublic && route.destination.kind !== 'unknown' ? { ...route, severity: 'warning', mayBePublic } : route;
  const way = via === 'proxy' ? 'proxy' : 'direct';
  const api = routesTo(apiDestinations(apiHost, inputs.apiPort, networks), { way, ...NODES_TO_API }).map(soften);
  const published = serviceRoutes(cluster, networks).map(soften);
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
  const advertised = sharedRoutes(`forwarder ${inputs.advertiseAddress} ${inputs.advertisePort}`, () => {
    const call = { from: 'pods', purpose: 'api-forwarder', to: "their node's API forwarder" };
    const address = hostDestinations(inputs.advertiseAddress, inputs.advertisePort);
    return routesTo(address, { ...call, otherwise: 'pods on the host network lose the API', severity: 'info' });
  });
  const loadBalancers = apiHost ? operatorRoutes(networks, 'loadBalancers', 'info') : [];
  return { api, builtIn, routes: [...api, ...published, ...advertised, ...loadBalancers, ...others] };
}
