import {
  ANNOTATIONS,
  dataOf,
  type Field,
  fieldAt,
  fromBase64,
  type Inventory,
  type Manifest,
  nameOf,
} from '../../../core/documents';
import { isName, unknown } from '../../../core/network';
import { unique } from '../../../core/values/collections';
import { itemPaths, namedItem, numberAt, type Path, stringAt, valueAt } from '../../../core/values/json';
import { quote } from '../../../core/values/text';
import type { ReadOptions } from '../../../model/platform';
import {
  annotatedNetworks,
  apiHostOf,
  DEFAULT_SERVICE_DOMAIN,
  loadBalancersOf,
  serviceDomainOf,
} from '../../../model/reading/addresses';
import { type BlockShape, readBlock } from '../../../model/reading/block';
import {
  apiDestinations,
  customaryRoutes,
  infrastructureRoutes,
  mirrorRoutes,
  NODES_TO_API,
  pluginRoutes,
  publishedRoutes,
  rangesOf,
  serviceNameRoutes,
  suppliedNetworkRoutes,
} from '../../../model/reading/routes';
import { entriesOf, entryOf, type Route, routesTo } from '../../../model/route';
import type { Address, Addresses, Topology, Trust } from '../../../model/topology';
import {
  API_PORT,
  CLUSTER_NETWORK,
  clusterNetworks,
  DEFAULT_PODS,
  DEFAULT_SERVICES,
  ENDPOINT,
  SERVICE_DOMAIN,
} from '../../shared/cluster-api';
import {
  classNameOf,
  isBuiltinSince,
  legacySecretName,
  type ShapeName,
  shapeOf,
  SHAPES,
  TOPOLOGY,
  type VariablePath,
  VARIABLES,
} from './classes';
import { pathIn, scopesOf } from './variables';

const TANZU_NETWORK: Path = ['spec', 'settings', 'network'];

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

function routesOf(
  object: Manifest,
  { apiHost, apiPort, networks, serviceDomain, supervised }: VksAddresses,
): { routes: Route[]; platformEntries: string[] } {
  // Every class whose source is open adds these. They are written all the same, but never asked for.
  const builtIn = [...pluginRoutes(networks), ...customaryRoutes(networks)];
  // Those classes also add .svc and a fixed .svc.cluster.local, which VKS may or may not do.
  const fixed = (route: Route): boolean => ['.svc', `.${DEFAULT_SERVICE_DOMAIN}`].includes(entryOf(route) ?? '');
  const names = serviceNameRoutes('nodes', serviceDomain.value, 'warning').map((route): Route => ({
    ...route,
    otherwise: 'an add-on that is given this list cannot call them',
    severity: fixed(route) ? 'info' : 'warning',
  }));
  // As on a kubeadm cluster, if the class leaves Cluster API's default alone.
  const machines = suppliedNetworkRoutes(networks, 'machines').map((route) => ({
    ...route,
    otherwise: 'a control plane of Kubernetes 1.31 or later may never register, as its kubelet dials its own node',
  }));
  // Under a Supervisor, nodes dial the load balancer's address whatever name the users have for it:
  // getAPIEndpointFromVIP in the vSphere provider.
  const isAlias = supervised && apiHost?.origin === 'annotation' && isName(apiHost.value);
  const ranges = rangesOf(networks, 'loadBalancers', apiPort);
  const balanced = ranges.length > 0 ? ranges : [unknown(ANNOTATIONS.loadBalancers, ['network', 'loadBalancers'])];
  const routes = [
    ...routesTo(apiDestinations(apiHost, apiPort, networks), NODES_TO_API),
    ...(isAlias ? routesTo(balanced, NODES_TO_API) : apiHost ? publishedRoutes(networks) : []),
    ...(supervised
      ? [...machines, ...suppliedNetworkRoutes(networks, 'supervisor')].map((route) => ({
          ...route,
          mustBeKnown: true,
        }))
      : machines),
    ...mirrorRoutes(object),
    ...names,
    ...builtIn,
  ];
  return {
    routes,
    platformEntries: unique(entriesOf([...builtIn, ...(supervised ? [] : names)])),
  };
}

/** A class is never newer than its VKS, but may well be older. */
function blockOf({ keys, sequence }: BlockShape, className = ''): BlockShape {
  const hazard = 'before VKS 3.8.0 a % breaks the systemd drop-in, and containerd does not start';
  return { keys, sequence, percentHazard: isBuiltinSince(className, 8) ? undefined : hazard };
}

function trustOf(object: Manifest, item: Path, inventory: Inventory, legacy: boolean): Trust[] {
  const place = { object, path: item };
  const inSecret = (name: string | undefined, key = ''): Trust[] => {
    const holder = inventory.find('Secret', name, object);
    return [
      {
        place,
        holder,
        key,
        pem: holder && fromBase64(dataOf(holder, key)),
        encoding: 'base64 twice under data, or once under stringData',
      },
    ];
  };
  const content = fieldAt(object, [...item, 'caCert', 'content']);
  const data = fieldAt(object, [...item, 'data']);
  const reference = valueAt(object, [...item, 'caCert', 'secretRef']);
  if (content) return [{ place, pem: content, encoding: 'plain PEM' }];
  if (data) return [{ place, pem: fromBase64(data), encoding: 'base64, once' }];
  if (reference) return inSecret(stringAt(reference, ['name']), stringAt(reference, ['key']));
  return legacy ? inSecret(legacySecretName(nameOf(object)), stringAt(object, [...item, 'name'])) : [];
}

function variableField(cluster: Manifest, variable: VariablePath): Field | undefined {
  const path = pathIn(cluster, { path: VARIABLES }, variable);
  return path && fieldAt(cluster, path);
}

export function classAddresses(object: Manifest, _: Inventory, options: ReadOptions = {}): VksAddresses {
  const supervised = shapeOf(object) !== undefined || namedItem(object, VARIABLES, 'vmClass') !== undefined;
  const networks = [
    ...clusterNetworks(object, CLUSTER_NETWORK),
    ...annotatedNetworks(object, 'machines', 'supervisor'),
    ...loadBalancersOf(object, options),
  ];
  const apiHost = apiHostOf(
    object,
    fieldAt(object, [...ENDPOINT, 'host']),
    variableField(object, ['apiServerEndpoint']),
    variableField(object, ['clusterConfig', 'nutanix', 'controlPlaneEndpoint', 'host']),
  );
  const apiPort = numberAt(object, [...ENDPOINT, 'port']) || API_PORT;
  return { apiHost, apiPort, networks, supervised, serviceDomain: serviceDomainOf(object, SERVICE_DOMAIN) };
}

export function readClassCluster(
  object: Manifest,
  inventory: Inventory,
  options: ReadOptions,
): VksTopology | undefined {
  if (valueAt(object, TOPOLOGY) === undefined) return undefined;
  const addresses = classAddresses(object, inventory, options);
  const own = routesOf(object, addresses);
  const routes = [
    ...own.routes,
    ...infrastructureRoutes([
      variableField(object, ['vcenter', 'server']),
      variableField(object, ['clusterConfig', 'nutanix', 'prismCentralEndpoint', 'url']),
    ]),
  ];
  const scopes = scopesOf(object).filter(({ path }) => valueAt(object, path) !== undefined);
  const settings = scopes.flatMap((scope) =>
    Object.values(SHAPES).flatMap((candidate) => {
      const path = pathIn(object, scope, candidate.proxy);
      const label = `${scope.pool ? `${scope.pool}'s ` : ''}${candidate.proxy.at(-1)}`;
      const id = `${scope.pool} ${candidate.proxy.join('.')}`;
      const about = { id, label, routes, platformEntries: own.platformEntries };
      return path ? readBlock(object, path, blockOf(candidate, classNameOf(object)), about) : [];
    }),
  );
  const trust = scopes.flatMap((scope) =>
    [SHAPES.current, SHAPES.legacy].flatMap((candidate) => {
      const path = pathIn(object, scope, candidate.trust);
      return (path ? itemPaths(object, path) : []).flatMap((item) =>
        trustOf(object, item, inventory, candidate === SHAPES.legacy),
      );
    }),
  );
  const shape = shapeOf(object);
  const missing = `The class ${quote(classNameOf(object))} is not understood, and may set a proxy.`;
  const gaps = shape || settings.length > 0 ? [] : [{ place: { object, path: TOPOLOGY }, missing }];
  return { ...addresses, role: 'cluster', object, parts: [], shape, routes, settings, trust, gaps };
}

export function readTanzuObject(object: Manifest, inventory: Inventory, options: ReadOptions): VksTopology {
  const isCluster = object.kind === 'TanzuKubernetesCluster';
  const base = isCluster ? TANZU_NETWORK : ['spec'];
  const networks = [
    ...(isCluster ? clusterNetworks(object, base, { pods: DEFAULT_PODS, services: DEFAULT_SERVICES }) : []),
    ...annotatedNetworks(object, 'machines', 'supervisor'),
    ...loadBalancersOf(object, options),
  ];
  const status = [['apiEndpoints'], ['clusterApiStatus', 'apiEndpoints']].map((path) =>
    fieldAt(object, ['status', ...path, 0, 'host']),
  );
  const serviceDomain = serviceDomainOf(object, [...base, 'serviceDomain']);
  const apiHost = apiHostOf(object, ...status);
  const addresses = { apiHost, apiPort: API_PORT, networks, serviceDomain, supervised: true };
  const found = routesOf(object, addresses);
  const settings = readBlock(object, [...base, 'proxy'], blockOf(SHAPES.legacy), found);
  const trust = itemPaths(object, [...base, 'trust', 'additionalTrustedCAs']).flatMap((item) =>
    trustOf(object, item, inventory, false),
  );
  return { ...addresses, role: 'cluster', object, parts: [], routes: found.routes, settings, trust };
}
