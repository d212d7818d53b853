/** Each connection that a cluster or a workload makes beyond itself, and the way that it takes. */
import { formatDestination, type Image, isPlainHttp } from '../core/network';
import { uniqueBy, words } from '../core/values';
import {
  describeRoute,
  evaluate,
  isActive,
  mergeRoutes,
  type Egress,
  type ProxySetting,
  type Pull,
  type PlatformTopology,
  type Route,
} from '../model';
import { pullRoutes } from './pulls';

export interface Flow {
  readonly owner: PlatformTopology;
  readonly route: Route;
  /** A name, which may have `*` for any part of it, an address or a CIDR. */
  readonly host: string;
  readonly port?: number;
  /** The setting whose proxy it goes through. Absent, if it goes direct. */
  readonly through?: ProxySetting;
  /** Its client trusts only the cluster's own CA. */
  readonly isTunnel: boolean;
}

export interface Flows {
  readonly flows: readonly Flow[];
  readonly images: readonly { readonly image: Image; readonly required: boolean; readonly through: ProxySetting }[];
  readonly gaps: readonly string[];
  /** The routes whose address no manifest shows. */
  readonly unseen: readonly Route[];
}

/** These never leave the cluster's own networks. */
const WITHIN = words(
  'loopback service-names pods services machines api-service api-name api-forwarder private-link node-names named-host',
);
const PORTS: Readonly<Record<string, number>> = {
  outside: 443,
  mirror: 443,
  infrastructure: 443,
  ingress: 443,
  'identity-provider': 443,
  metadata: 80,
  'wire-server': 80,
  kubelets: 10250,
};

/** Whether its clients trust only the cluster's own CA, so that a proxy must not re-sign it. */
export function hasOwnCa({ purpose }: Route): boolean {
  return ['api-server', 'ignition', 'konnectivity'].includes(purpose);
}

function flowOf(owner: PlatformTopology, route: Route, through: ProxySetting | undefined): Flow {
  const { destination, purpose } = route;
  const name = destination.kind === 'host' ? destination.host.replace(/\.$/, '') : formatDestination(destination);
  const port = ('port' in destination ? destination.port : undefined) ?? PORTS[purpose];
  return { owner, route, host: name, port, through, isTunnel: through !== undefined && hasOwnCa(route) };
}

/** A list that is not whole may well send it to the proxy. */
export function goesDirect(setting: ProxySetting, route: Route): boolean {
  const { destination } = route;
  if (!setting.hiddenUrls && !(isPlainHttp(destination) ? setting.httpProxy : setting.httpsProxy)) return true;
  const sample =
    destination.kind === 'host'
      ? { ...route, destination: { ...destination, host: destination.host.replaceAll('*', 'any') } }
      : route;
  return evaluate(setting, [sample]).every(({ goes }) => goes === 'direct');
}

/** What must go direct is the firewall's business even while a list misses it, which `check` tells. */
function ownFlows(topology: PlatformTopology, settings: readonly ProxySetting[]): Pick<Flows, 'flows' | 'unseen'> {
  const all = mergeRoutes([...topology.routes, ...settings.flatMap(({ routes }) => routes)]);
  const routes = all.filter(
    ({ purpose, isPrecaution }) => !WITHIN.includes(purpose) && (!isPrecaution || purpose === 'infrastructure'),
  );
  const flows = routes
    .filter(({ destination }) => destination.kind !== 'unknown')
    .flatMap((route) => {
      const proxied = settings.find((setting) => !goesDirect(setting, route));
      const mayGoEitherWay = route.way === 'either' || route.mayBePublic === true;
      const own = flowOf(topology, route, route.way === 'proxy' ? settings[0] : mayGoEitherWay ? proxied : undefined);
      const isForwarded = route.purpose === 'api-server' && topology.apiForwarder?.way === 'proxy' && !own.through;
      return isForwarded ? [own, flowOf(topology, route, settings[0])] : own;
    });
  return { flows, unseen: routes.filter(({ destination }) => destination.kind === 'unknown') };
}

/** `further` are the images of the workloads that run on it. */
export function flowsOf(topology: PlatformTopology, outside: Egress, further: readonly Pull[]): Flows {
  const active = topology.settings.filter(isActive);
  const settings = outside.settings ?? active;
  const own = ownFlows(topology, active);
  const isDirect = (route: Route): boolean => settings.every((setting) => goesDirect(setting, route));
  const pulls = uniqueBy([...(outside.pulls ?? []), ...further], ({ image }) => image).map((pull) => ({
    pull,
    ...pullRoutes(pull, outside.mirrored ?? [], isDirect),
  }));
  const routes = uniqueBy(
    [...pulls.flatMap((each) => each.routes), ...(outside.calls ?? [])],
    (route) => `${describeRoute(route)} ${route.severity}`,
  );
  const ways = (route: Route): (ProxySetting | undefined)[] =>
    settings.length === 0 ? [undefined] : settings.map((setting) => (goesDirect(setting, route) ? undefined : setting));
  return {
    flows: [...own.flows, ...routes.flatMap((route) => ways(route).map((through) => flowOf(topology, route, through)))],
    images: pulls.flatMap(({ pull: { required }, image, routes: [first] }) =>
      image && first ? ways(first).flatMap((through) => (through ? { image, required, through } : [])) : [],
    ),
    unseen: own.unseen,
    gaps: [...(outside.gaps ?? []), ...pulls.flatMap(({ gaps }) => gaps)],
  };
}
