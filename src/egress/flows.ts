/** Each connection that a cluster or a workload makes beyond itself, and the way that it takes. */
import { formatRef } from '../core/documents';
import { isLoopback, parseRange } from '../core/network/address';
import { type Destination, formatDestination, host, isPlainHttp } from '../core/network/destination';
import { type Image, isPort, joinHostPort, parseHost, parseImage } from '../core/network/host';
import { showUrl } from '../core/network/proxy-url';
import { quote, uniqueBy, words } from '../core/values';
import { evaluate, type Outcome } from '../model/evaluate';
import { type Egress, outsideCall, type PlatformTopology, type Pull } from '../model/platform';
import { describeRoute, mergeRoutes, type Route, routesTo } from '../model/route';
import { isActive, type ProxySetting } from '../model/setting';
import { registryNamed } from '../platforms';

export interface Flow {
  readonly owner: PlatformTopology;
  readonly route: Route;
  /** A name, which may have `*` for any part of it, an address or a CIDR. */
  readonly host: string;
  readonly port?: number;
  /** The setting whose proxy it goes through. Absent, if it goes direct. */
  readonly through?: ProxySetting;
}

export interface Flows {
  readonly owner: PlatformTopology;
  readonly flows: readonly Flow[];
  readonly images: readonly { readonly image: Image; readonly required: boolean; readonly through: ProxySetting }[];
  /** Whole sentences on what is not known. */
  readonly caveats: readonly string[];
  /** The routes whose address no manifest shows. */
  readonly unknownRoutes: readonly Route[];
}

/** These never leave the cluster's own networks. */
const INTERNAL = words(
  'loopback service-names pods services machines api-service api-name api-forwarder private-link node-names named-host',
);
/** The usual ports, for a route that names none. */
const ON_443 = words('outside mirror infrastructure ingress identity-provider');
const OTHER_PORTS: Readonly<Record<string, number>> = { metadata: 80, 'wire-server': 80, kubelets: 10250 };

/** Whether its clients trust only the cluster's own CA, so that a proxy must not re-sign it. */
export function hasOwnCa({ purpose }: Route): boolean {
  return ['api-server', 'ignition', 'konnectivity'].includes(purpose);
}

/** The way that each client of a setting sends a destination, whoever dials it. */
export function outcomesFor(setting: ProxySetting, destination: Destination): Outcome[] {
  return evaluate(setting, routesTo([destination], outsideCall('', '', false)));
}

/** A list that is not whole may well send it to the proxy. */
export function goesDirect(setting: ProxySetting, to: Destination): boolean {
  if (!setting.hiddenUrls && !(isPlainHttp(to) ? setting.httpProxy : setting.httpsProxy)) return true;
  const sample = to.kind === 'host' ? { ...to, host: to.host.replaceAll('*', 'any') } : to;
  return outcomesFor(setting, sample).every(({ goes }) => goes === 'direct');
}

/** Where a registry is dialled. */
export function registryOf(image: Image): { host: string; port: number } {
  return { host: registryNamed(image.host)?.host ?? image.host, port: image.port ?? 443 };
}

function isMirrored({ isRepository, takesAnyMirror }: Pull, image: Image, { mirrored = [] }: Egress): boolean {
  const name = `${joinHostPort(image.host, image.port)}/${image.repository}/`;
  // The images of a release or a catalog are named by their digests.
  const isByDigest = isRepository === true || takesAnyMirror === true || image.reference.includes(':');
  const covers = (source: string): boolean =>
    source.startsWith('*') ? image.host.endsWith(source.slice(1)) : name.startsWith(`${source}/`);
  return mirrored.some((each) => covers(each.source) && !(isByDigest ? each.onlyByTag : each.onlyByDigest));
}

type PullRoutes = Pick<Flows, 'images' | 'caveats'> & { readonly routes: readonly Route[] };

/** From an image to the hosts that its pull dials. One that a mirror serves is not among the `images`. */
function pullRoutes(pull: Pull, outside: Egress, settings: readonly ProxySetting[]): PullRoutes {
  const image = parseImage(pull.image);
  const unparsed = `The image ${quote(showUrl(pull.image))} is not a complete reference, so its registry is not known.`;
  if (!image || isLoopback(image.host)) return { routes: [], images: [], caveats: image ? [] : [unparsed] };
  const row = registryNamed(image.host);
  const hasMirror = isMirrored(pull, image, outside);
  const required = pull.required && !hasMirror;
  const calls = (to: string, names: readonly string[] = [], isNeeded = required, port = 443): Route[] => {
    const hosts = names.map((name) => host(name, port));
    return routesTo(hosts, outsideCall('nodes', `${to}${hasMirror ? ', if the mirror fails' : ''}`, isNeeded));
  };
  const { host: name, port } = registryOf(image);
  const proxied = hasMirror ? [] : settings.filter((setting) => !goesDirect(setting, host(name, port)));
  const unlisted = `The token and layer hosts of ${image.host} are not known. To find them, run probe${pull.isRepository ? ' --image with one of its images' : ''}.`;
  return {
    routes: [
      ...calls(`the registry of ${pull.what}`, [name], required, port),
      ...calls(`the token service of ${image.host}`, row?.tokens),
      ...calls(`the image layers of ${image.host}`, row?.blobs),
      ...calls(`other hosts that ${image.host} may use`, row?.possibly, false),
    ],
    images: pull.isRepository ? [] : proxied.map((through) => ({ image, required, through })),
    caveats: proxied.length === 0 ? [] : row ? [row.caveat ?? []].flat() : [unlisted],
  };
}

/** A mistyped host or port would stop Squid from starting, or allow more than is meant. */
function isValid({ host: name, port = 443 }: Flow): boolean {
  return isPort(String(port)) && Boolean(parseRange(name) ?? parseHost(name.replaceAll('*', 'any')));
}

export function flowsOf(owner: PlatformTopology, outside: Egress): Flows {
  const active = owner.settings.filter(isActive);
  const settings = outside.settings ?? active;
  const flowOf = (route: Route, through?: ProxySetting): Flow => {
    const { destination: to, purpose } = route;
    const name = to.kind === 'host' ? to.host.replace(/\.$/, '') : formatDestination(to);
    const usual = ON_443.includes(purpose) ? 443 : OTHER_PORTS[purpose];
    return { owner, route, host: name, port: ('port' in to ? to.port : undefined) ?? usual, through };
  };
  // What must go direct is the firewall's business even while a list misses it, which `check` tells.
  const ownFlows = (route: Route): Flow[] => {
    if (route.destination.kind === 'unknown') return [];
    const mayGoEitherWay = route.way === 'either' || route.mayBePublic === true;
    const proxied = active.find((setting) => mayGoEitherWay && !goesDirect(setting, route.destination));
    const flow = flowOf(route, route.way === 'proxy' ? active[0] : proxied);
    const isForwarded = route.purpose === 'api-server' && owner.apiForwarder?.way === 'proxy' && !flow.through;
    return isForwarded ? [flow, flowOf(route, active[0])] : [flow];
  };
  const outsideFlows = (route: Route): Flow[] =>
    settings.length === 0
      ? [flowOf(route)]
      : settings.map((setting) => flowOf(route, goesDirect(setting, route.destination) ? undefined : setting));

  const own = mergeRoutes([...owner.routes, ...active.flatMap(({ routes }) => routes)]).filter(
    ({ purpose, isPrecaution }) => !INTERNAL.includes(purpose) && (!isPrecaution || purpose === 'infrastructure'),
  );
  const images = uniqueBy(outside.pulls ?? [], ({ image }) => image);
  const pulls = images.map((pull) => pullRoutes(pull, outside, settings));
  const calls = [...pulls.flatMap(({ routes }) => routes), ...(outside.calls ?? [])];
  const distinct = uniqueBy(calls, (route) => `${describeRoute(route)} ${route.severity}`);
  const flows = [...own.flatMap(ownFlows), ...distinct.flatMap(outsideFlows)];
  const invalid = flows
    .filter((flow) => !isValid(flow))
    .map((flow) => {
      const address = quote(showUrl(joinHostPort(flow.host, flow.port)));
      return `${address} in ${formatRef(owner.ref)} is left out, because it is not a valid host with a port from 1 to 65535.`;
    });
  return {
    owner,
    flows: flows.filter(isValid),
    images: pulls.flatMap((pull) => pull.images),
    caveats: [...(outside.gaps ?? []), ...invalid, ...pulls.flatMap(({ caveats }) => caveats)],
    unknownRoutes: own.filter(({ destination }) => destination.kind === 'unknown'),
  };
}
