/** What Cluster API's controllers dial beyond the cluster that they run in. */
import { ACKNOWLEDGE_PREFIX, annotationItems, ANNOTATIONS, isAcknowledged } from '../../../core/documents/annotations';
import type { Inventory } from '../../../core/documents/inventory';
import { identityOf, type Manifest, nameOf, typeOf } from '../../../core/documents/manifest';
import { destinationOf, parseEntries, unknown } from '../../../core/network';
import { groupBy, listAt, mapAt, merge, remembered, stringAt, valueAt, withoutNulls } from '../../../core/values';
import { entriesOf, mergeRoutes, type Route, routesTo } from '../../../model';
import { apiDestinations, infrastructureRoutes } from '../../../model/reading';
import { CLUSTER } from '../../shared/cluster-api';
import { hasOwnClass } from '../class/own-variable';
import { renderClass } from '../class/render';
import { kubeadmAddresses } from '../kubeadm/read';
import { endpointDestinations } from '../kubeadm/routes';
import { readClassCluster } from '../vks/read';
import { providerOf } from './providers';

/** On a controller: the entries that it was given for its clusters, so that `check` needs none of them beside it. */
export const MANAGED_ANNOTATION = 'cdk8s-noproxy/managed-hosts';

/** Nothing shows that a cluster is this controller's, or that the proxy cannot pass the call on, so none is an error. */
const CALL = { from: "Cluster API's controllers", severity: 'warning' } as const;
const INFRASTRUCTURE = 'managed-infrastructure';

/** client-go takes the proxy from the environment: controllers/clustercache/cluster_accessor_client.go. */
function routesOf(cluster: Manifest, inventory: Inventory): Route[] {
  const made = hasOwnClass(cluster, inventory) ? renderClass(cluster, inventory) : { cluster, inventory };
  const [addresses, ofClass] = [
    kubeadmAddresses(made.cluster, made.inventory),
    readClassCluster(cluster, inventory, {}),
  ];
  const isHosted = stringAt(cluster, ['spec', 'controlPlaneRef', 'kind']) === 'HostedControlPlane';
  if (isHosted || ofClass?.supervised || addresses.provider.row?.hasSupervisor) return [];
  const name = nameOf(cluster);
  const endpoint = ofClass
    ? apiDestinations(ofClass.apiHost, addresses.endpointPort, ofClass.networks)
    : endpointDestinations(addresses);
  // A placeholder gives no destination.
  if (endpoint.length === 0) endpoint.push(...apiDestinations(undefined, undefined, []));
  const { row, servers: read } = addresses.provider;
  const named = infrastructureRoutes([...read, ...annotationItems(cluster, ANNOTATIONS.infrastructureHosts)]);
  const servers = [...named, ...(ofClass?.routes ?? [])].flatMap((route) =>
    route.purpose === 'infrastructure' ? route.destination : [],
  );
  // Keystone and Proxmox are named only in a Secret, which few keep beside their manifests.
  if (servers.length === 0 && (row ? 'secret' in row || row.servers : ofClass))
    servers.push(unknown(ANNOTATIONS.infrastructureHosts));
  const toApi = {
    purpose: 'managed-api-server',
    to: `the API server of ${name}`,
    otherwise: 'no Machine gets its node, and no rollout ends',
  };
  const toServer = {
    purpose: INFRASTRUCTURE,
    to: `the infrastructure's API of ${name}`,
    otherwise: 'no machine is made',
  };
  return [
    ...routesTo(endpoint, { ...CALL, ...toApi, mustBeKnown: true }),
    ...routesTo(servers, { ...CALL, ...toServer }),
  ].filter(({ destination }) => destination.kind !== 'unknown' || !isAcknowledged(cluster, 'unknown-destination'));
}

/** To each of some Clusters, less those that a Supervisor or HyperShift runs. */
export function managedRoutes(inventory: Inventory, clusters = inventory.ofType(CLUSTER)): Route[] {
  const byCluster = remembered(
    inventory,
    'managed routes',
    () => new Map(inventory.ofType(CLUSTER).map((each) => [each, routesOf(each, inventory)])),
  );
  return clusters.flatMap((cluster) => byCluster.get(cluster) ?? []);
}

/** A cluster without a proxy has no annotation for what only its props say. These copies do. */
export function withGivenAddresses(objects: readonly Manifest[], props: unknown): Manifest[] {
  const ranges = (role: string): string | undefined => listAt(props, ['network', role]).join(',') || undefined;
  const acknowledged = Object.entries(mapAt(props, ['acknowledge'])).map(([rule, why]) => [
    ACKNOWLEDGE_PREFIX + rule,
    why,
  ]);
  const annotations: unknown = withoutNulls({
    [ANNOTATIONS.apiHost]: valueAt(props, ['apiServer', 'host']),
    [ANNOTATIONS.loadBalancers]: ranges('loadBalancers'),
    [ANNOTATIONS.machines]: ranges('machines'),
    ...Object.fromEntries(acknowledged),
  });
  return objects.map((each) =>
    typeOf(each) === CLUSTER ? (merge({ metadata: { annotations } }, each) as Manifest) : each,
  );
}

/** A repository may hold several management clusters. A Cluster then belongs to the controller in the nearest folder. */
function clustersOf(controller: Manifest, inventory: Inventory): Manifest[] {
  const foldersOf = (object: Manifest): string[] => inventory.sourceOf(object).file?.split(/[\\/]/).slice(0, -1) ?? [];
  const nearness = (one: Manifest, other: Manifest): number => {
    const [own, its] = [foldersOf(one), foldersOf(other)];
    return [...own, undefined].findIndex((folder, depth) => folder === undefined || folder !== its[depth]);
  };
  const byIdentity = remembered(inventory, 'namesakes', () => groupBy(inventory.objects, identityOf));
  const namesakes = byIdentity.get(identityOf(controller)) ?? [];
  return inventory
    .ofType(CLUSTER)
    .filter((cluster) => namesakes.every((other) => nearness(cluster, other) <= nearness(cluster, controller)));
}

/** To the Clusters that are in the input with a controller. */
export function routesInInput(controller: Manifest, inventory: Inventory): Route[] {
  return managedRoutes(inventory, clustersOf(controller, inventory));
}

/** `all` explain a controller's list, and it is held to those that it `dials`. Nothing for any other workload. */
export function controllerRoutes(object: Manifest, inventory: Inventory): Record<'all' | 'dials', Route[]> | undefined {
  const provider = providerOf(object);
  if (!provider) return undefined;
  const found = routesInInput(object, inventory);
  const entries = new Set(entriesOf(found));
  const recorded = parseEntries(annotationItems(object, MANAGED_ANNOTATION).map(({ value }) => value));
  const call = {
    ...CALL,
    purpose: 'managed-host',
    to: 'a cluster or its infrastructure',
    otherwise: 'it cannot be managed',
  };
  const all = [...found, ...routesTo(recorded.filter((entry) => !entries.has(entry)).map(destinationOf), call)];
  const isDialled = ({ purpose }: Route): boolean =>
    purpose === INFRASTRUCTURE ? provider.startsWith('infrastructure-') : !/^(ipam|runtime-extension)-/.test(provider);
  return { all: mergeRoutes(all), dials: mergeRoutes(all.filter(isDialled)) };
}
