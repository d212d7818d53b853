import { ANNOTATIONS, type Inventory } from '../../../core/documents';
import { dataOf, type Field, fieldAt, fromBase64, type Manifest, nameOf } from '../../../core/documents/manifest';
import { isName, unknown } from '../../../core/network';
import { itemPaths, namedItem, numberAt, type Path, quote, stringAt, unique, valueAt } from '../../../core/values';
import type { ProxySetting, Reader, ReadOptions } from '../../../model';
import {
  annotatedNetworks,
  apiDestinations,
  customaryRoutes,
  failing,
  infrastructureRoutes,
  mirrorRoutes,
  NODES_TO_API,
  pluginRoutes,
} from '../../../model/reading';
import { apiHostOf, DEFAULT_SERVICE_DOMAIN, loadBalancersOf, serviceDomainOf } from '../../../model/reading/addresses';
import { type BlockShape, readBlock } from '../../../model/reading/block';
import { publishedRoutes, rangesOf, serviceNameRoutes, suppliedNetworkRoutes } from '../../../model/reading/routes';
import { entriesOf, entryOf, type Route, routesTo } from '../../../model/route';
import type { Address, Addresses, Topology, Trust } from '../../../model/topology';
import { API_PORT, CLUSTER_NETWORK, clusterNetworks, DEFAULT_NETWORKS, ENDPOINT } from '../../shared/cluster-api';
import { classOf } from '../class/classes';
import { hasOwnClass } from '../class/own-variable';
import {
  classNameOf,
  isBuiltinSince,
  legacySecretName,
  pathIn,
  scopesOf,
  type ShapeName,
  shapeOf,
  SHAPES,
  TOPOLOGY,
  type VariablePath,
  VARIABLES,
} from './classes';

/** A cluster made from a ClusterClass, or one of the older Tanzu objects. */
export interface VksTopology extends Topology {
  /** It runs under a Supervisor, unlike the clusters of TKG's and Nutanix's classes. */
  readonly supervised: boolean;
  readonly shape?: ShapeName;
}

interface VksAddresses extends Addresses {
  readonly apiPort: number;
  readonly serviceDomain: Address;
  readonly supervised: boolean;
}

function routesOf(object: Manifest, addresses: VksAddresses): Pick<ProxySetting, 'routes' | 'platformEntries'> {
  const { apiHost, apiPort, networks, serviceDomain, supervised } = addresses;
  // Every class whose source is open adds these. They are written all the same, but never asked for.
  const builtIn = [...pluginRoutes(networks), ...customaryRoutes(networks)];
  // Those classes also add .svc and a fixed .svc.cluster.local, which VKS may or may not do.
  const fixed = (route: Route): boolean => ['.svc', `.${DEFAULT_SERVICE_DOMAIN}`].includes(entryOf(route) ?? '');
  const names = serviceNameRoutes('nodes', serviceDomain.value, 'warning').map((route): Route => ({
    ...route,
    otherwise: 'an add-on that is given this noProxy cannot call them',
    severity: fixed(route) ? 'info' : 'warning',
  }));
  // As on a kubeadm cluster, if the class leaves Cluster API's default alone.
  const machines = failing(
    suppliedNetworkRoutes(networks, 'machines'),
    'a control plane of Kubernetes 1.31 or later may never register, as its kubelet connects to its own node',
  );
  const supplied = [...machines, ...suppliedNetworkRoutes(networks, 'supervisor')];
  // Under a Supervisor, nodes dial the load balancer's address whatever name the users have for it:
  // getAPIEndpointFromVIP in the vSphere provider.
  const isAlias = supervised && apiHost?.origin === 'annotation' && isName(apiHost.value);
  const ranges = rangesOf(networks, 'loadBalancers', apiPort);
  const balanced = ranges.length > 0 ? ranges : [unknown(ANNOTATIONS.loadBalancers, ['network', 'loadBalancers'])];
  const routes = [
    ...routesTo(apiDestinations(apiHost, apiPort, networks), NODES_TO_API),
    ...(isAlias ? routesTo(balanced, NODES_TO_API) : apiHost ? publishedRoutes(networks) : []),
    ...(supervised ? supplied.map((route) => ({ ...route, mustBeKnown: true })) : machines),
    ...mirrorRoutes(object),
    ...names,
    ...builtIn,
  ];
  return { routes, platformEntries: unique(entriesOf([...builtIn, ...(supervised ? [] : names)])) };
}

/** A class is never newer than its VKS, but may well be older. */
function blockOf({ keys, sequence }: BlockShape, className = ''): BlockShape {
  const hazard = 'before VKS 3.8.0 a % breaks the systemd drop-in, and containerd does not start';
  return { keys, sequence, percentHazard: isBuiltinSince(className, 8) ? undefined : hazard };
}

/** The CAs of a list of additionalTrustedCAs. Under a legacy class, an item may be just a key of the cluster's Secret. */
function trustAt(object: Manifest, list: Path | undefined, inventory: Inventory, isLegacy = false): Trust[] {
  return (list ? itemPaths(object, list) : []).flatMap((item): Trust[] => {
    const place = { object, path: item };
    const inSecret = (name: string | undefined, key = ''): Trust[] => {
      const holder = inventory.find('Secret', name, object);
      const encoding = 'base64 twice under data, or once under stringData';
      return [{ place, holder, key, pem: holder && fromBase64(dataOf(holder, key)), encoding }];
    };
    const content = fieldAt(object, [...item, 'caCert', 'content']);
    const data = fieldAt(object, [...item, 'data']);
    const reference = valueAt(object, [...item, 'caCert', 'secretRef']);
    if (content) return [{ place, pem: content, encoding: 'plain PEM' }];
    if (data) return [{ place, pem: fromBase64(data), encoding: 'base64, once' }];
    if (reference) return inSecret(stringAt(reference, ['name']), stringAt(reference, ['key']));
    return isLegacy ? inSecret(legacySecretName(nameOf(object)), stringAt(object, [...item, 'name'])) : [];
  });
}

const NUTANIX: VariablePath = ['clusterConfig', 'nutanix'];

function variableFields(cluster: Manifest, ...wanted: VariablePath[]): (Field | undefined)[] {
  return wanted.map((variable) => pathIn(cluster, VARIABLES, variable)).map((path) => path && fieldAt(cluster, path));
}

/** The networks that no field of a cluster holds. */
function siteNetworks(object: Manifest, options: ReadOptions): Addresses['networks'] {
  return [...annotatedNetworks(object, 'machines', 'supervisor'), ...loadBalancersOf(object, options)];
}

export function classAddresses(object: Manifest, _: Inventory, options: ReadOptions = {}): VksAddresses {
  const supervised = shapeOf(object) !== undefined || namedItem(object, VARIABLES, 'vmClass') !== undefined;
  const networks = [...clusterNetworks(object, CLUSTER_NETWORK), ...siteNetworks(object, options)];
  const hosts = variableFields(object, ['apiServerEndpoint'], [...NUTANIX, 'controlPlaneEndpoint', 'host']);
  const apiHost = apiHostOf(object, fieldAt(object, [...ENDPOINT, 'host']), ...hosts);
  const apiPort = numberAt(object, [...ENDPOINT, 'port']) || API_PORT;
  const serviceDomain = serviceDomainOf(object, [...CLUSTER_NETWORK, 'serviceDomain']);
  return { apiHost, apiPort, networks, supervised, serviceDomain };
}

export const readClassCluster: Reader<VksTopology> = (object, inventory, options) => {
  if (valueAt(object, TOPOLOGY) === undefined || hasOwnClass(object, inventory)) return undefined;
  const [className, shape] = [classNameOf(object), shapeOf(object)];
  const addresses = classAddresses(object, inventory, options);
  const { routes: own, platformEntries } = routesOf(object, addresses);
  const providers = variableFields(object, ['vcenter', 'server'], [...NUTANIX, 'prismCentralEndpoint', 'url']);
  const routes = [...own, ...infrastructureRoutes(providers)];
  const scopes = scopesOf(object).filter(({ path }) => valueAt(object, path) !== undefined);
  const settings = scopes.flatMap(({ pool, path: list }) =>
    Object.values(SHAPES).flatMap((each) => {
      const path = pathIn(object, list, each.proxy);
      const [id, label] = [`${pool} ${each.proxy.join('.')}`, `${pool ? `${pool}'s ` : ''}${each.proxy.at(-1)}`];
      return path ? readBlock(object, path, blockOf(each, className), { id, label, routes, platformEntries }) : [];
    }),
  );
  const trust = scopes.flatMap(({ path }) => [
    ...trustAt(object, pathIn(object, path, SHAPES.current.trust), inventory),
    ...trustAt(object, pathIn(object, path, SHAPES.legacy.trust), inventory, true),
  ]);
  const missing = `The class ${quote(className)} is not ${classOf(object, inventory) ? 'understood' : 'in the input'}, and may set a proxy.`;
  const unknownClass = { id: 'unknown-class', data: { class: className }, place: { object, path: TOPOLOGY }, missing };
  const gaps = shape || settings.length > 0 ? [] : [unknownClass];
  return { ...addresses, role: 'cluster', object, parts: [], shape, routes, settings, trust, gaps };
};

export const readTanzuObject: Reader<VksTopology> = (object, inventory, options) => {
  const isCluster = object.kind === 'TanzuKubernetesCluster';
  const base = isCluster ? ['spec', 'settings', 'network'] : ['spec'];
  const own = isCluster ? clusterNetworks(object, base, DEFAULT_NETWORKS) : [];
  const networks = [...own, ...siteNetworks(object, options)];
  const endpointIn = (...status: Path): Field | undefined => fieldAt(object, [...status, 'apiEndpoints', 0, 'host']);
  const apiHost = apiHostOf(object, endpointIn('status'), endpointIn('status', 'clusterApiStatus'));
  const serviceDomain = serviceDomainOf(object, [...base, 'serviceDomain']);
  const addresses = { apiHost, apiPort: API_PORT, networks, serviceDomain, supervised: true };
  const found = routesOf(object, addresses);
  const settings = readBlock(object, [...base, 'proxy'], blockOf(SHAPES.legacy), found);
  const trust = trustAt(object, [...base, ...SHAPES.legacy.trust], inventory);
  return { ...addresses, role: 'cluster', object, parts: [], routes: found.routes, settings, trust };
};
