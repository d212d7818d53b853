/** What Cluster API's controllers dial beyond the cluster that they run in. */
import { acknowledge, identityOf, type Inventory, type Manifest, nameOf, typeOf } from '../../../core/documents';
import { annotate, annotationItems, ANNOTATIONS, isAcknowledged } from '../../../core/documents/annotations';
import { destinationOf, parseEntries, unknown } from '../../../core/network';
import { groupBy, listAt, merge, remembered, stringAt } from '../../../core/values';
import { type Call, entriesOf, mergeRoutes, type Route, routesTo } from '../../../model';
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

const INFRASTRUCTURE = 'managed-infrastructure';
const UNKNOWN = 'unknown-destination';

/** Nothing shows that a cluster is this controller's, or that the proxy cannot pass the call on, so none is an error. */
function call(purpose: string, to: string, otherwise: string): Call {
  return { from: "Cluster API's controllers", purpose, to, otherwise, severity: 'warning' };
}

/** client-go takes the proxy from the environment: controllers/clustercache/cluster_accessor_client.go. */
function routesOf(cluster: Manifest, inventory: Inventory): Route[] {
  const made = hasOwnClass(cluster, inventory) ? renderClass(cluster, inventory) : { cluster, inventory };
  const addresses = kubeadmAddresses(made.cluster, made.inventory);
  const ofClass = readClassCluster(cluster, inventory, {});
  const isHosted = stringAt(cluster, ['spec', 'controlPlaneRef', 'kind']) === 'HostedControlPlane';
  if (isHosted || ofClass?.supervised || addresses.provider.row?.hasSupervisor) return [];
  const name = nameOf(cluster);
  const endpoint = ofClass
    ? apiDestinations(ofClass.apiHost, addresses.endpointPort, ofClass.networks)
    : endpointDestinations(addresses);
  const { row, servers: read } = addresses.provider;
  const named = infrastructureRoutes([...read, ...annotationItems(cluster, ANNOTATIONS.infrastructureHosts)]);
  const servers = [...named, ...(ofClass?.routes ?? [])].flatMap((route) =>
    route.purpose === 'infrastructure' ? route.destination : [],
  );
  // Keystone and Proxmox are named only in a Secret, which few keep beside their manifests.
  if (servers.length === 0 && (row ? 'secret' in row || row.servers : ofClass))
    servers.push(unknown(ANNOTATIONS.infrastructureHosts));
  const otherwise = 'Machines never find their nodes, and rollouts hang';
  const toApi = call('managed-api-server', `the API server of ${name}`, otherwise);
  return [
    ...routesTo(endpoint, { ...toApi, mustBeKnown: true }),
    ...routesTo(servers, call(INFRASTRUCTURE, `the infrastructure's API of ${name}`, 'no machine is created')),
  ].filter(({ destination }) => destination.kind !== 'unknown' || !isAcknowledged(cluster, UNKNOWN));
}

/** To each of some Clusters, less those that a Supervisor or HyperShift runs. */
export function managedRoutes(inventory: Inventory, clusters = inventory.ofType(CLUSTER)): Route[] {
  const byCluster = remembered(inventory, 'managed routes', () => new Map<Manifest, Route[]>());
  for (const cluster of clusters) if (!byCluster.has(cluster)) byCluster.set(cluster, routesOf(cluster, inventory));
  return clusters.flatMap((cluster) => byCluster.get(cluster) ?? []);
}

/** A cluster without a proxy has no annotation for what only its props say. These copies do. */
export function withGivenAddresses(objects: readonly Manifest[], props: unknown): Manifest[] {
  const given: Manifest = {};
  annotate(given, ANNOTATIONS.apiHost, stringAt(props, ['apiServer', 'host']));
  for (const role of ['loadBalancers', 'machines'] as const)
    annotate(given, ANNOTATIONS[role], listAt(props, ['network', role]).map(String));
  acknowledge(given, { [UNKNOWN]: stringAt(props, ['acknowledge', UNKNOWN]) ?? '' });
  return objects.map((each) => (typeOf(each) === CLUSTER ? (merge(given, each) as Manifest) : each));
}

/** To the Clusters in a controller's input. Of several management clusters, each has those of the nearest folders. */
export function routesInInput(controller: Manifest, inventory: Inventory): Route[] {
  const foldersOf = (object: Manifest): string[] => inventory.sourceOf(object).file?.split(/[\\/]/).slice(0, -1) ?? [];
  const nearness = (one: Manifest, other: Manifest): number => {
    const [own, its] = [foldersOf(one), foldersOf(other)];
    return [...own, undefined].findIndex((folder, depth) => folder === undefined || folder !== its[depth]);
  };
  const byIdentity = remembered(inventory, 'namesakes', () => groupBy(inventory.objects, identityOf));
  const namesakes = byIdentity.get(identityOf(controller)) ?? [];
  const isOwn = (cluster: Manifest): boolean =>
    namesakes.every((other) => nearness(cluster, other) <= nearness(cluster, controller));
  return managedRoutes(inventory, inventory.ofType(CLUSTER).filter(isOwn));
}

/** `all` explain a controller's list, and it is held to those that it `dials`. Nothing for any other workload. */
export function controllerRoutes(object: Manifest, inventory: Inventory): Record<'all' | 'dials', Route[]> | undefined {
  const provider = providerOf(object);
  if (!provider) return undefined;
  const found = routesInInput(object, inventory);
  const entries = new Set(entriesOf(found));
  const recorded = parseEntries(annotationItems(object, MANAGED_ANNOTATION).map(({ value }) => value));
  const others = recorded.filter((entry) => !entries.has(entry)).map(destinationOf);
  const toHost = call('managed-host', 'a cluster or its infrastructure', 'it cannot be managed');
  const all = [...found, ...routesTo(others, toHost)];
  const isDialled = ({ purpose }: Route): boolean =>
    purpose === INFRASTRUCTURE ? provider.startsWith('infrastructure-') : !/^(ipam|runtime-extension)-/.test(provider);
  return { all: mergeRoutes(all), dials: mergeRoutes(all.filter(isDialled)) };
}
