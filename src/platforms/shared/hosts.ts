/** What the platforms share whose nodes are set up by files and scripts. No node of theirs was booted, so nothing here is an error. */
import { atMost } from '../../core/documents/diagnostic';
import type { Inventory } from '../../core/documents/inventory';
import { type Field, fieldAt, type Manifest, nameOf, NO_KIND, type Place } from '../../core/documents/manifest';
import { authorityIn, type Cidr, contains, isLoopback, parseRange, splitEntries } from '../../core/network';
import { formatPath, hasPlaceholder, type Path, remembered } from '../../core/values';
import { type Call, type DetectedSetting, isVirtual, type Network, type Route, routesTo, withRole } from '../../model';
import { type ByRole, networksOf } from '../../model/reading/addresses';
import {
  hostDestinations,
  machineRoutesOf,
  NODES_TO_API,
  pluginRoutes,
  unknownAddress,
} from '../../model/reading/routes';
import { API_PORT, CLUSTER } from './cluster-api';

export function capAtWarning(routes: readonly Route[]): Route[] {
  return routes.map((route) => ({ ...route, severity: atMost(route.severity, 'warning') }));
}

/** The networks of comma-separated fields. A role that has none gets its default, at `place`. */
export function networksIn(fields: ByRole<Field | Field[]>, place: Place, defaults: ByRole<string> = {}): Network[] {
  const split = (field: Field): Field[] => splitEntries(field.value).map((value) => ({ ...field, value }));
  return (['pods', 'services', 'machines'] as const).flatMap((role) => {
    const [own, value] = [[fields[role] ?? []].flat(), defaults[role]];
    if (own.length === 0 && value) return networksOf(role, [{ value, place }], 'default');
    return networksOf(role, own.flatMap(split));
  });
}

/** The value of a flag on one of the command lines that run under a setting. */
export function flagIn({ commands, place }: DetectedSetting, name: string): Field | undefined {
  const value = new RegExp(`--${name}[= ]["']?([^\\s"']+)`).exec(commands.join('\n'))?.[1];
  return value === undefined ? undefined : { value, place };
}

export function runs({ commands }: DetectedSetting, command: RegExp): boolean {
  return commands.some((line) => command.test(line));
}

/** The container runtime's. */
export function runtimeRoutes(networks: readonly Network[]): Route[] {
  return capAtWarning(pluginRoutes(networks, [unknownAddress('services')]));
}

/** To the nodes' own addresses. A list that has only the cluster's inner networks misses them too. */
export function nodeRoutes(from: string, networks: readonly Network[], list: string, otherwise: string): Route[] {
  const ranges = splitEntries(list)
    .flatMap((entry) => parseRange(entry) ?? [])
    .filter(({ written }) => !isLoopback(written.text));
  const isInner = (range: Cidr): boolean =>
    networks.some((each) => isVirtual(each) && contains(each.cidr, range.written) && each.cidr.prefix <= range.prefix);
  const isMissed = ranges.length > 0 && ranges.every(isInner) && withRole(networks, 'machines').length === 0;
  return machineRoutesOf(from, networks, otherwise).map((route) => ({ ...route, isMissed }));
}

/** To an endpoint that is given as a URL, or as a host with or without a port. */
export function endpointRoutes(endpoint: Field | undefined, call: Partial<Call> = {}): Route[] {
  const { host = '', port = API_PORT } = endpoint && !hasPlaceholder(endpoint.value) ? authorityIn(endpoint.value) : {};
  const destinations = isLoopback(host) ? [] : hostDestinations(host, port);
  return routesTo(destinations, { ...NODES_TO_API, severity: 'warning', ...call });
}

/** The first document beside an object, or the object itself, that has a field. */
export function fieldNear(object: Manifest, type: string, path: Path, inventory: Inventory): Field | undefined {
  const others = inventory.beside(type, object);
  const ofOthers = (): Field | undefined => {
    const found = others.flatMap((each) => fieldAt(each, path) ?? []);
    // Files that disagree are for different clusters.
    return found.every(({ value }) => value === found[0]?.value) ? found[0] : undefined;
  };
  return fieldAt(object, path) ?? remembered(others, formatPath(path), ofOthers);
}

/** The Cluster of Cluster API that refers to an object. */
export function clusterOf(object: Manifest, reference: string, inventory: Inventory): Manifest | undefined {
  return inventory.where(CLUSTER, ['spec', reference, 'name'], nameOf(object), object)[0];
}

export const KUBEADM_CONFIGURATION = 'ClusterConfiguration.kubeadm.k8s.io';

/** The service network of the one cluster that the files in the same folder describe. */
export function servicesBeside(place: Place, inventory: Inventory): Network[] {
  const near = (type: string, ...path: Path): Field | undefined => fieldNear(place.object, type, path, inventory);
  const services =
    near(KUBEADM_CONFIGURATION, 'networking', 'serviceSubnet') ??
    near(NO_KIND, 'networking', 'serviceNetwork', 0) ??
    near(NO_KIND, 'service-cidr') ??
    near(NO_KIND, 'kube_service_addresses');
  return networksIn({ services }, place);
}
