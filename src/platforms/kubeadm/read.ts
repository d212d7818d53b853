import { osOfStore } from '../../core/certificates';
import {
  type Field,
  fieldAt,
  groupOf,
  type Inventory,
  kindOf,
  type Manifest,
  nameOf,
  partOf,
  typeOf,
} from '../../core/documents';
import { splitHostPort } from '../../core/network';
import { itemPaths, numberAt, type Path, stringAt, valueAt } from '../../core/values';
import {
  mergeRoutes,
  type ProxySetting,
  type Reader,
  type ReadOptions,
  type Route,
  type Topology,
  type Trust,
} from '../../model';
import {
  annotatedNetworks,
  apiHostOf,
  loadBalancersOf,
  NODE_CLIENTS,
  readList,
  settingFrom,
  type Variable,
} from '../../reading';
import {
  CAPI_GROUP,
  CLUSTER_NETWORK,
  clusterNetworks,
  DEFAULT_SERVICES,
  ENDPOINT,
  serviceDomainOf,
} from '../shared/cluster-api';
import { type Bootstrap, flagOf, imageRepositoryOf, readBootstrap, registriesOf, type Unit } from './bootstrap';
import { controlPlaneRoutes } from './own-address';
import { type KubeadmAddresses, type KubeadmRoutes, kubeadmRoutes, workerRoutes } from './routes';

export const OS_ANNOTATION = 'cdk8s-noproxy/os';

export const CONTROL_PLANE_GROUP = `controlplane.${CAPI_GROUP}`;
export const BOOTSTRAP_GROUP = `bootstrap.${CAPI_GROUP}`;

/** Where each kind keeps its KubeadmConfigSpec. */
export const CONFIG_PATHS: Readonly<Record<string, Path>> = {
  [`KubeadmControlPlane.${CONTROL_PLANE_GROUP}`]: ['spec', 'kubeadmConfigSpec'],
  [`KubeadmControlPlaneTemplate.${CONTROL_PLANE_GROUP}`]: ['spec', 'template', 'spec', 'kubeadmConfigSpec'],
  [`KubeadmConfigTemplate.${BOOTSTRAP_GROUP}`]: ['spec', 'template', 'spec'],
};

/** The machines that one bootstrap configuration makes. */
export interface Machines extends Bootstrap {
  /** "the control plane", or a pool's name. */
  readonly label: string;
  readonly isControlPlane: boolean;

  readonly machineTemplate?: Manifest;
  /** By unit. */
  readonly settings: ReadonlyMap<string, ProxySetting>;
  readonly apiServerSetting?: ProxySetting;
  readonly trust: readonly Trust[];
}

export interface KubeadmTopology extends Topology {
  readonly machines: readonly Machines[];
  readonly pools: readonly Manifest[];
  readonly endpointPort?: Field<number>;
  readonly infrastructure?: Manifest;
  readonly apiServerRoutes: KubeadmRoutes['apiServer'];
}

/** Follows a reference of either API version. */
export function follow(from: Manifest, path: Path, inventory: Inventory): Manifest | undefined {
  const reference = valueAt(from, path);
  const group = stringAt(reference, ['apiGroup']) ?? groupOf(valueAt(reference, ['apiVersion']));
  return inventory.find(`${stringAt(reference, ['kind'])}.${group}`, stringAt(reference, ['name']), from);
}

export function machineTemplateRef(owner: Manifest): Path {
  const candidates = [['machineTemplate', 'spec'], ['machineTemplate']].map((path) => [
    'spec',
    ...path,
    'infrastructureRef',
  ]);
  return candidates.find((path) => valueAt(owner, path)) ?? ['spec', 'template', 'spec', 'infrastructureRef'];
}

export const CONFIG_REF: Path = ['spec', 'template', 'spec', 'bootstrap', 'configRef'];

function unitSetting(unit: Unit, owner: Manifest, label: string, routes: readonly Route[]): ProxySetting[] {
  const place = unit.files[0]?.place;
  if (!place) return [];
  const about = {
    id: `${unit.name} ${kindOf(owner)} ${nameOf(owner)}`,
    label: `${unit.name} on ${label}`,
    place,
    routes,
  };
  const found = settingFrom(unit.environment, NODE_CLIENTS, about);
  if (found.length > 0 || !unit.environment.partial) return found;
  // The URLs are in a Secret that is not in the input. The list may still be here.
  const variables = new Map<string, Variable>([
    ['HTTP_PROXY', { place }],
    ['HTTPS_PROXY', { place }],
    ...unit.environment.variables,
  ]);
  return settingFrom({ variables, partial: true }, NODE_CLIENTS, about);
}

export const API_SERVER_VARIABLES: Path = ['clusterConfiguration', 'apiServer', 'extraEnvs'];

function apiServerSetting({ object, path }: Bootstrap, routes: KubeadmRoutes): ProxySetting | undefined {
  const list = [...path, ...API_SERVER_VARIABLES];
  const variables = new Map<string, Variable>(
    itemPaths(object, list).map((item) => {
      const { text, place } = readList(object, [...item, 'value'], false);
      return [
        stringAt(object, [...item, 'name']) ?? '',
        { place, value: valueAt(object, [...item, 'valueFrom']) ? undefined : text },
      ];
    }),
  );
  const about = {
    id: 'kube-apiserver',
    label: 'the API server',
    place: { object, path: list },
    routes: routes.apiServer,
  };
  return settingFrom({ variables, partial: false }, NODE_CLIENTS, about)[0];
}

function readMachines(
  bootstrap: Bootstrap,
  owners: readonly Manifest[],
  addresses: KubeadmAddresses,
  routes: KubeadmRoutes,
  inventory: Inventory,
): Machines {
  const config = bootstrap.object;
  const isControlPlane = kindOf(config).startsWith('KubeadmControlPlane');
  const label = isControlPlane ? 'the control plane' : nameOf(owners[0] ?? config);
  const owner = owners[0] ?? config;
  const settingsOf = (unit: Unit): ProxySetting[] => {
    if (unit.name !== 'kubelet') return unitSetting(unit, owner, label, routes.runtime);
    return unitSetting(unit, owner, label, workerRoutes(routes)).map((setting) =>
      isControlPlane
        ? { ...setting, routes: controlPlaneRoutes(routes, addresses, bootstrap, setting.noProxy) }
        : setting,
    );
  };
  return {
    ...bootstrap,
    label,
    isControlPlane,
    machineTemplate: follow(owner, machineTemplateRef(owner), inventory),
    settings: new Map(
      bootstrap.units.flatMap((unit) => settingsOf(unit).map((setting) => [unit.name, setting] as const)),
    ),
    apiServerSetting: apiServerSetting(bootstrap, routes),
    trust: bootstrap.files
      .filter((file) => osOfStore(file.path))
      .map(({ place, content, holder, key }) => ({ place, pem: content, holder, key })),
  };
}

function endpointOf(
  holders: readonly Manifest[],
  controlPlane: Manifest | undefined,
): { host?: Field; port?: Field<number> } {
  for (const object of holders) {
    const [host, port] = [fieldAt(object, [...ENDPOINT, 'host']), numberAt(object, [...ENDPOINT, 'port'])];
    if (host) return { host, port: port ? { value: port, place: { object, path: [...ENDPOINT, 'port'] } } : undefined };
  }
  const joined =
    controlPlane &&
    fieldAt(controlPlane, ['spec', 'kubeadmConfigSpec', 'clusterConfiguration', 'controlPlaneEndpoint']);
  if (!joined) return {};
  const { host, port } = splitHostPort(joined.value);
  return { host: partOf(joined, host), port: Number(port) ? { value: Number(port), place: joined.place } : undefined };
}

function hasInTreeProvider(bootstrap: Bootstrap): boolean {
  return ['initConfiguration', 'joinConfiguration'].some(
    (key) =>
      (flagOf(bootstrap, [key, 'nodeRegistration', 'kubeletExtraArgs'], 'cloud-provider') ?? 'external') !== 'external',
  );
}

/** `object` is the Cluster, or a configuration whose Cluster is not in the input. */
function readTopology(
  object: Manifest,
  configs: ReadonlyMap<Manifest, Manifest[]>,
  pools: readonly Manifest[],
  inventory: Inventory,
  options: ReadOptions,
): KubeadmTopology {
  const isCluster = object.kind === 'Cluster';
  const infrastructure = isCluster ? follow(object, ['spec', 'infrastructureRef'], inventory) : undefined;
  const controlPlane = [...configs.keys()].find((config) => config.kind === 'KubeadmControlPlane');
  const { host, port } = endpointOf(infrastructure ? [object, infrastructure] : [object], controlPlane);
  const own = [...clusterNetworks(object, CLUSTER_NETWORK), ...annotatedNetworks(object, 'pods', 'services')];
  const assumed =
    isCluster && !own.some(({ role }) => role === 'services')
      ? clusterNetworks(object, CLUSTER_NETWORK, { services: DEFAULT_SERVICES }).filter(
          ({ role }) => role === 'services',
        )
      : [];
  const bootstraps = [...configs.keys()].map((config) =>
    readBootstrap(config, CONFIG_PATHS[typeOf(config)] ?? ['spec'], inventory),
  );
  const addresses: KubeadmAddresses = {
    provider: stringAt(object, ['spec', 'infrastructureRef', 'kind']) ?? '',
    inTreeProvider: bootstraps.some(hasInTreeProvider),
    registries: bootstraps.flatMap(registriesOf),
    imageRepository: bootstraps.map(imageRepositoryOf).find(Boolean)?.value,
    object,
    apiHost: apiHostOf(object, host),
    apiPort: port?.value,
    networks: [...own, ...assumed, ...annotatedNetworks(object, 'machines'), ...loadBalancersOf(object, options)],
    serviceDomain: serviceDomainOf(object),
    infrastructureHost:
      infrastructure &&
      (fieldAt(infrastructure, ['spec', 'server']) ?? fieldAt(infrastructure, ['spec', 'prismCentral', 'address'])),
  };
  const routes = kubeadmRoutes(addresses);
  const machines = bootstraps.map((bootstrap) =>
    readMachines(bootstrap, configs.get(bootstrap.object) ?? [], addresses, routes, inventory),
  );
  const ownAddress = machines.find(({ isControlPlane }) => isControlPlane)?.settings.get('kubelet')?.routes ?? [];
  return {
    isTemplate: kindOf(object).endsWith('Template'),
    role: 'cluster',
    object,
    machines,
    pools,
    infrastructure,
    endpointPort: port,
    apiHost: addresses.apiHost,
    networks: addresses.networks,
    routes: mergeRoutes([...workerRoutes(routes), ...ownAddress, ...routes.runtime]),
    apiServerRoutes: routes.apiServer,
    settings: machines.flatMap(({ settings, apiServerSetting: own }) => [...settings.values(), ...(own ? [own] : [])]),
    trust: machines.flatMap(({ trust }) => trust),
    parts: [infrastructure, ...machines.flatMap((each) => [each.object, each.machineTemplate]), ...pools].filter(
      (part): part is Manifest => part !== undefined && part !== object,
    ),
  };
}

export function readKubeadmCluster(
  cluster: Manifest,
  inventory: Inventory,
  options: ReadOptions,
): KubeadmTopology | undefined {
  if (valueAt(cluster, ['spec', 'topology']) !== undefined) return undefined;
  const configs = new Map<Manifest, Manifest[]>();
  const controlPlane = follow(cluster, ['spec', 'controlPlaneRef'], inventory);
  if (controlPlane?.kind === 'KubeadmControlPlane') configs.set(controlPlane, [controlPlane]);
  const pools = ['MachineDeployment', 'MachinePool'].flatMap((kind) =>
    inventory.where(`${kind}.${CAPI_GROUP}`, ['spec', 'clusterName'], nameOf(cluster), cluster),
  );
  for (const pool of pools) {
    const config = follow(pool, CONFIG_REF, inventory);
    if (config && kindOf(config).startsWith('KubeadmConfig'))
      configs.set(config, [...(configs.get(config) ?? []), pool]);
  }
  const kubeadm = configs.size > 0 || stringAt(cluster, ['spec', 'controlPlaneRef', 'kind']) === 'KubeadmControlPlane';
  return kubeadm ? readTopology(cluster, configs, pools, inventory, options) : undefined;
}

/** A control plane or template that belongs to no Cluster of the input. */
export const readLoneConfig: Reader<KubeadmTopology> = (config, inventory, options) => {
  // What a ClusterClass has made is checked through the variables that it was made from.
  const isMade = valueAt(config, ['metadata', 'labels', `topology.${CAPI_GROUP}/owned`]) !== undefined;
  return isMade ? undefined : readTopology(config, new Map([[config, []]]), [], inventory, options);
};
