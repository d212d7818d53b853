/** What an RKE2 node dials under the variables of its service. All of it was read, and none was run. */
import { atMost, fieldsAt, type Manifest } from '../../../core/documents';
import { mapAt, numberAt, stringAt } from '../../../core/values';
import { isVirtual, type ListField, mergeRoutes, type Route, routesTo, withRole } from '../../../model';
import { apiServerRoutes, hostDestinations, mirrorRoutes, NODES_TO_API } from '../../../model/reading';
import type { Bootstrap } from './bootstrap';
import { endpointDestinations, type KubeadmAddresses, type KubeadmRoutes, mayListNodes, neededRoute } from './routes';

const SUPERVISOR_PORT = 9345;

/** The provider's pkg/registration: these methods give a new node the address of a server's own machine. */
const BY_NODE_ADDRESS = ['internal-first', 'internal-only-ips', 'external-only-ips'];

function joinRoutes(addresses: KubeadmAddresses, plane: Bootstrap | undefined): Route[] {
  const field = (key: string): string => (plane && stringAt(plane.object, [...plane.path, key])) ?? '';
  if (BY_NODE_ADDRESS.includes(field('registrationMethod'))) return [];
  const destinations =
    field('registrationMethod') === 'address'
      ? hostDestinations(field('registrationAddress'), SUPERVISOR_PORT)
      : endpointDestinations({ ...addresses, endpointPort: SUPERVISOR_PORT });
  return routesTo(destinations, { ...NODES_TO_API, purpose: 'registration', to: "RKE2's supervisor" });
}

/** `kubelet` become those of the service, which holds the kubelet and containerd. */
export function rke2Routes(cluster: Manifest, routes: KubeadmRoutes, bootstraps: readonly Bootstrap[]): KubeadmRoutes {
  const mirrors = bootstraps.flatMap(({ object, path: spec }) => {
    const path = [...spec, 'privateRegistriesConfig', 'mirrors'];
    return Object.keys(mapAt(object, path)).flatMap((name) => fieldsAt(object, [...path, name, 'endpoint']));
  });
  const plane = bootstraps.find(({ isControlPlane }) => isControlPlane);
  const runtime = [...routes.runtime, ...mirrorRoutes(cluster, mirrors)];
  const own = runtime.filter(({ purpose }) => purpose !== 'api-server');
  const kubelet = mergeRoutes([...joinRoutes(routes.addresses, plane), ...routes.kubelet, ...own]);
  return { ...routes, kubelet, runtime };
}

/**
 * Those of one service. RKE2 copies its variables into every static pod (pkg/podtemplate), so on a server etcd and the
 * API server go by them too.
 */
export function serviceRoutes(routes: KubeadmRoutes, list: ListField, own: Bootstrap, plane = own): Route[] {
  const { addresses, kubelet } = routes;
  const joinsByAddress = BY_NODE_ADDRESS.includes(stringAt(plane.object, [...plane.path, 'registrationMethod']) ?? '');
  const hasPeers = own.isControlPlane && (numberAt(own.object, [...own.path, 'replicas']) ?? 1) > 1;
  const isSure = joinsByAddress || hasPeers;
  const isMissed = isSure && !list.incomplete && !mayListNodes(list.text, addresses, plane);
  // Of several machine networks, the servers are on one.
  const severity = isMissed || (isSure && withRole(addresses.networks, 'machines').length === 1) ? 'error' : 'warning';
  const otherwise = joinsByAddress
    ? `they never join: the registrationMethod sends them to a server's own address, at port ${SUPERVISOR_PORT}`
    : hasPeers
      ? 'the members of etcd do not find each other'
      : 'logs and exec may fail';
  const machines = kubelet.filter(({ purpose }) => purpose === 'machines');
  const toNodes = machines.map((route) => neededRoute(route, { otherwise, severity, isMissed }));
  const virtual = own.isControlPlane ? apiServerRoutes(addresses.networks.filter(isVirtual)) : [];
  const ofApiServer = virtual.map((route) => ({ ...route, severity: atMost(route.severity, 'warning') }));
  return mergeRoutes([...toNodes, ...ofApiServer, ...kubelet.filter((route) => !machines.includes(route))]);
}

/** What a server adds to the list by itself: setNoProxyEnv in k3s's pkg/server. */
export function addedByServer({ networks, serviceDomain }: KubeadmAddresses): string[] {
  return ['.svc', `.${serviceDomain.value}`, ...networks.filter(isVirtual).map(({ cidr }) => cidr.text)];
}
