import { osOfStore } from '../../../core/certificates';
import { type Inventory, kindOf, type Manifest, nameOf, typeOf } from '../../../core/documents';
import { itemPaths, type Path, stringAt, valueAt } from '../../../core/values';
import type { Reader, ReadOptions } from '../../../model/platform';
import { NODE_CLIENTS, readList, settingFrom, type Unit, type Variable } from '../../../model/reading';
import { mergeRoutes, type Route } from '../../../model/route';
import type { ProxySetting } from '../../../model/setting';
import type { MissingInput, Topology, Trust } from '../../../model/topology';
import { CAPI_GROUP } from '../../shared/cluster-api';
import { CONTROL_PLANE_REF, follow, type KubeadmAddresses, kubeadmAddresses } from './addresses';
import { type Bootstrap, readBootstrap } from './bootstrap';
import { controlPlaneRoutes } from './own-address';
import { type KubeadmRoutes, kubeadmRoutes, workerRoutes } from './routes';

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

export interface KubeadmTopology extends Topology, Pick<KubeadmAddresses, 'endpointPort' | 'infrastructure'> {
  readonly machines: readonly Machines[];
  readonly pools: readonly Manifest[];

  readonly apiServerRoutes: KubeadmRoutes['apiServer'];
}

function machineTemplateRef(owner: Manifest): Path {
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

/** `object` is the Cluster, or a configuration whose Cluster is not in the input. */
function readTopology(
  object: Manifest,
  configs: ReadonlyMap<Manifest, Manifest[]>,
  pools: readonly Manifest[],
  inventory: Inventory,
  options: ReadOptions,
): KubeadmTopology {
  const addresses = kubeadmAddresses(object, inventory, options);
  const bootstraps = [...configs.keys()].map((config) =>
    readBootstrap(config, CONFIG_PATHS[typeOf(config)] ?? ['spec'], inventory),
  );
  const routes = kubeadmRoutes(object, addresses, bootstraps);
  const machines = bootstraps.map((bootstrap) =>
    readMachines(bootstrap, configs.get(bootstrap.object) ?? [], addresses, routes, inventory),
  );
  const ownAddress = machines.find(({ isControlPlane }) => isControlPlane)?.settings.get('kubelet')?.routes ?? [];
  return {
    ...addresses,
    isTemplate: kindOf(object).endsWith('Template'),
    role: 'cluster',
    object,
    machines,
    pools,

    routes: mergeRoutes([...workerRoutes(routes), ...ownAddress, ...routes.runtime]),
    apiServerRoutes: routes.apiServer,
    settings: machines.flatMap(({ settings, apiServerSetting: own }) => [...settings.values(), ...(own ? [own] : [])]),
    trust: machines.flatMap(({ trust }) => trust),
    parts: [
      addresses.infrastructure,
      ...machines.flatMap((each) => [each.object, each.machineTemplate]),
      ...pools,
    ].filter((part): part is Manifest => part !== undefined && part !== object),
  };
}

/** The proxy is set in the control plane and the templates, which a dump of Clusters alone does not have. */
function unseenConfig(object: Manifest, path: Path, inventory: Inventory): MissingInput[] {
  const [kind = '', name] = ['kind', 'name'].map((key) => stringAt(object, [...path, key]));
  if (!kind.startsWith('Kubeadm') || follow(object, path, inventory)) return [];
  const fix = 'Include it, as in: kubectl get clusters,kubeadmcontrolplanes,machinedeployments,kubeadmconfigtemplates';
  return [
    { place: { object, path }, missing: `The ${kind} ${name}, which would hold the proxy, is not in the input.`, fix },
  ];
}

export function readKubeadmCluster(
  cluster: Manifest,
  inventory: Inventory,
  options: ReadOptions,
): KubeadmTopology | undefined {
  if (valueAt(cluster, ['spec', 'topology']) !== undefined) return undefined;
  const configs = new Map<Manifest, Manifest[]>();
  const controlPlane = follow(cluster, CONTROL_PLANE_REF, inventory);
  if (controlPlane?.kind === 'KubeadmControlPlane') configs.set(controlPlane, [controlPlane]);
  const pools = ['MachineDeployment', 'MachinePool'].flatMap((kind) =>
    inventory.where(`${kind}.${CAPI_GROUP}`, ['spec', 'clusterName'], nameOf(cluster), cluster),
  );
  for (const pool of pools) {
    const config = follow(pool, CONFIG_REF, inventory);
    if (config && kindOf(config).startsWith('KubeadmConfig'))
      configs.set(config, [...(configs.get(config) ?? []), pool]);
  }
  const kubeadm = configs.size > 0 || stringAt(cluster, [...CONTROL_PLANE_REF, 'kind']) === 'KubeadmControlPlane';
  const gaps = [
    ...unseenConfig(cluster, CONTROL_PLANE_REF, inventory),
    ...pools.flatMap((pool) => unseenConfig(pool, CONFIG_REF, inventory)),
  ];
  return kubeadm ? { ...readTopology(cluster, configs, pools, inventory, options), gaps } : undefined;
}

/** A control plane or template that belongs to no Cluster of the input. */
export const readLoneConfig: Reader<KubeadmTopology> = (config, inventory, options) => {
  // What a ClusterClass has made is checked through the variables that it was made from.
  const isMade = valueAt(config, ['metadata', 'labels', `topology.${CAPI_GROUP}/owned`]) !== undefined;
  return isMade ? undefined : readTopology(config, new Map([[config, []]]), [], inventory, options);
};
