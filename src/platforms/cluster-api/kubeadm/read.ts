/** Reads a kubeadm or RKE2 cluster: the Cluster, its control plane and pools, and the configurations that they boot from. */
import { type NodeOs, osOfStore } from '../../../core/certificates';
import { type Field, fieldAt, type Inventory, kindOf, type Manifest, nameOf, partOf } from '../../../core/documents';
import { splitHostPort } from '../../../core/network';
import { groupBy, listAt, numberAt, type Path, stringAt, valueAt } from '../../../core/values';
import { mergeRoutes, type ProxySetting, type Reader, type ReadOptions, type Route } from '../../../model';
import { apiServerRoutes, environmentAt, NODE_CLIENTS, settingFrom, type Unit } from '../../../model/reading';
import { annotatedNetworks, apiHostOf, loadBalancersOf, serviceDomainOf } from '../../../model/reading/addresses';
import { type MissingInput, type Topology, type Trust, withRole } from '../../../model/topology';
import { CAPI_GROUP, CLUSTER_NETWORK, clusterNetworks, DEFAULT_NETWORKS, ENDPOINT } from '../../shared/cluster-api';
import { isRendered } from '../class/classes';
import { follow, machineTemplateOf, providerFacts } from '../infrastructure';
import { type Bootstrap, providerOf, readBootstrap, RKE2, SHELL } from './bootstrap';
import { type Download, exportedVariables, readDownloads } from './downloads';
import { addedByServer, rke2Routes, serviceRoutes } from './rke2';
import { controlPlaneRoutes, type KubeadmAddresses, type KubeadmRoutes, kubeadmRoutes } from './routes';
import { imagesIn, osOf, runtimeOf } from './system';

export const POOL_TYPES = ['MachineDeployment', 'MachinePool'].map((kind) => `${kind}.${CAPI_GROUP}`);
export const CONTROL_PLANE_REF: Path = ['spec', 'controlPlaneRef'];
export const CONFIG_REF: Path = ['spec', 'template', 'spec', 'bootstrap', 'configRef'];
export const API_SERVER_VARIABLES: Path = ['clusterConfiguration', 'apiServer', 'extraEnvs'];

/** The machines that one bootstrap configuration makes. */
export interface Machines extends Bootstrap {
  /** "the control plane", or a pool's name. */
  readonly label: string;
  readonly machineTemplate?: Manifest;
  /** What the provider's objects say of the image. */
  readonly images: string[];
  readonly os: NodeOs;
  /** That of a further pool which boots from the same configuration, if it differs. */
  readonly otherOs?: NodeOs;
  /** The unit that pulls images. */
  readonly runtime: string;
  readonly downloads: readonly Download[];
  /** What the commands get from an earlier run. With `isInherited`, what they export for RKE2's installer. */
  readonly shellSetting?: ProxySetting;
  /** By unit. */
  readonly settings: ReadonlyMap<string, ProxySetting>;
  readonly apiServerSetting?: ProxySetting;
  readonly trust: readonly Trust[];
}

export interface KubeadmTopology
  extends Topology, Pick<KubeadmAddresses, 'endpointPort' | 'infrastructure' | 'provider'> {
  readonly machines: readonly Machines[];
  /** That of `machines` which is the control plane. */
  readonly controlPlane?: Machines;
  readonly pools: readonly Manifest[];
}

/** The settings of every unit but the kubelet. */
export function runtimesOf({ settings }: Pick<Machines, 'settings'>): Map<string, ProxySetting> {
  return new Map([...settings].filter(([unit]) => unit !== 'kubelet'));
}

function poolsOf(cluster: Manifest, inventory: Inventory): Manifest[] {
  return POOL_TYPES.flatMap((type) => inventory.where(type, ['spec', 'clusterName'], nameOf(cluster), cluster));
}

/** From the first holder that has one, or else from kubeadm's own configuration. */
function endpointOf(holders: readonly Manifest[], plane: Manifest = {}): { host?: Field; port?: number } {
  const holder = holders.find((object) => stringAt(object, [...ENDPOINT, 'host']));
  if (holder) return { host: fieldAt(holder, [...ENDPOINT, 'host']), port: numberAt(holder, [...ENDPOINT, 'port']) };
  const joined = fieldAt(plane, ['spec', 'kubeadmConfigSpec', 'clusterConfiguration', 'controlPlaneEndpoint']);
  if (!joined) return {};
  const { host, port } = splitHostPort(joined.value);
  return { host: partOf(joined, host), port: Number(port) };
}

/** `object` is the Cluster, or a configuration whose Cluster is not in the input. */
export function kubeadmAddresses(object: Manifest, inventory: Inventory, options: ReadOptions = {}): KubeadmAddresses {
  const isCluster = object.kind === 'Cluster';
  const infrastructure = isCluster ? follow(object, ['spec', 'infrastructureRef'], inventory) : undefined;
  const controlPlane = isCluster ? follow(object, CONTROL_PLANE_REF, inventory) : object;
  const { host, port } = endpointOf([object, infrastructure ?? {}], controlPlane);
  const pools = poolsOf(object, inventory);
  const provider = providerFacts(object, infrastructure, [controlPlane ?? {}, ...pools], inventory);
  const own = [...clusterNetworks(object, CLUSTER_NETWORK), ...annotatedNetworks(object, 'pods', 'services')];
  const bootstrap = providerOf(valueAt(object, [...CONTROL_PLANE_REF, 'kind']));
  const defaults = clusterNetworks(object, CLUSTER_NETWORK, bootstrap?.defaultNetworks ?? DEFAULT_NETWORKS);
  // kubeadm has no pod network unless it is given one.
  for (const role of bootstrap === RKE2 ? (['pods', 'services'] as const) : (['services'] as const))
    if (isCluster && withRole(own, role).length === 0) own.push(...withRole(defaults, role));
  const given = annotatedNetworks(object, 'machines', ...(provider.row?.hasSupervisor ? ['supervisor' as const] : []));
  const networks = [...own, ...given, ...provider.networks, ...loadBalancersOf(object, options)];
  const ownDomain = fieldAt(controlPlane ?? {}, ['spec', 'serverConfig', 'clusterDomain']);
  const ofCluster = serviceDomainOf(object, [...CLUSTER_NETWORK, 'serviceDomain']);
  const serviceDomain = ownDomain ? { ...ownDomain, origin: 'field' as const } : ofCluster;
  const apiHost = apiHostOf(object, host, provider.endpoint.host);
  return { networks, apiHost, serviceDomain, endpointPort: port || undefined, infrastructure, provider };
}

function unitSetting(unit: Unit, owner: Manifest, label: string, routes: readonly Route[]): ProxySetting | undefined {
  const { name, files, ownFiles, environment } = unit;
  const place = (files[0] ?? ownFiles[0])?.place;
  if (!place) return undefined;
  const about = { id: `${name} ${kindOf(owner)} ${nameOf(owner)}`, label: `${name} on ${label}`, place, routes };
  const [found] = settingFrom(environment, NODE_CLIENTS, about);
  if (found || !environment.partial) return found;
  // The URLs are in a Secret that is not in the input. The list may still be here.
  const variables = new Map([['HTTP_PROXY', { place }], ['HTTPS_PROXY', { place }], ...environment.variables]);
  return settingFrom({ variables, partial: true }, NODE_CLIENTS, about)[0];
}

/** kubeadm copies the proxy variables of its shell into the API server, and extraEnvs win over those. */
function readApiServer(bootstrap: Bootstrap, { addresses }: KubeadmRoutes): ProxySetting | undefined {
  const { object, isControlPlane, provider } = bootstrap;
  const [path, label] = [[...bootstrap.path, ...API_SERVER_VARIABLES], 'the API server'];
  const exported = isControlPlane && provider !== RKE2 ? exportedVariables(bootstrap) : [];
  const variables = new Map([...exported, ...environmentAt(object, path).variables]);
  const isInherited = listAt(object, path).length === 0;
  const place = { object, path: isInherited ? [...bootstrap.path, provider.before] : path };
  const about = { id: 'kube-apiserver', label, place, routes: apiServerRoutes(addresses.networks) };
  const [setting] = settingFrom({ variables, partial: false }, NODE_CLIENTS, about);
  return setting && isInherited ? { ...setting, isInherited } : setting;
}

function readInstaller(bootstrap: Bootstrap, pool: string): ProxySetting | undefined {
  if (bootstrap.provider !== RKE2) return undefined;
  const place = { object: bootstrap.object, path: [...bootstrap.path, RKE2.before] };
  const about = { id: `installer ${pool}`, label: `RKE2's installer on ${pool}`, place, routes: [] };
  const [setting] = settingFrom({ variables: exportedVariables(bootstrap), partial: false }, NODE_CLIENTS, about);
  return setting && { ...setting, isInherited: true };
}

interface Surroundings {
  /** The Cluster, or the configuration itself if it has none. */
  readonly cluster: Manifest;
  readonly routes: KubeadmRoutes;
  readonly plane?: Bootstrap;
  readonly inventory: Inventory;
}

/** What a service dials depends on the role of its machine, and on what its list shows. */
function withOwnRoutes(setting: ProxySetting, own: Bootstrap, { routes, plane }: Surroundings): ProxySetting {
  if (own.provider !== RKE2)
    return own.isControlPlane ? { ...setting, routes: controlPlaneRoutes(routes, own, setting.noProxy) } : setting;
  const platformEntries = own.isControlPlane ? addedByServer(routes.addresses) : [];
  return { ...setting, platformEntries, routes: serviceRoutes(routes, setting.noProxy, own, plane) };
}

function readMachines(bootstrap: Bootstrap, owners: readonly Manifest[], around: Surroundings): Machines {
  const [owner = bootstrap.object, ...others] = owners;
  const { cluster, routes, inventory } = around;
  const label = bootstrap.isControlPlane ? 'the control plane' : nameOf(owner);
  const settings = new Map<string, ProxySetting>();
  for (const unit of bootstrap.units) {
    const isService = unit.name === bootstrap.service;
    // The other role's service is masked.
    if (!isService && RKE2.services.includes(unit.name)) continue;
    const dialled = isService ? routes.kubelet : unit.name === SHELL ? [] : routes.runtime;
    const setting = unitSetting(unit, owner, label, dialled);
    if (setting) settings.set(unit.name, isService ? withOwnRoutes(setting, bootstrap, around) : setting);
  }
  const shellSetting = settings.get(SHELL) ?? readInstaller(bootstrap, label);
  settings.delete(SHELL);
  const machineTemplate = machineTemplateOf(owner, inventory);
  const inStore = bootstrap.files.filter((file) => osOfStore(file.path));
  const trust = inStore.map(({ place, content, holder, key }) => ({ place, pem: content, holder, key }));
  const images = imagesIn([machineTemplate, routes.addresses.infrastructure]);
  const os = osOf(cluster, bootstrap, images);
  const ofOthers = others.map((pool) => imagesIn([machineTemplateOf(pool, inventory)])).filter((own) => own.length > 0);
  return {
    ...bootstrap,
    label,
    settings,
    shellSetting,
    apiServerSetting: readApiServer(bootstrap, routes),
    machineTemplate,
    images,
    os,
    otherOs: ofOthers.map((own) => osOf(cluster, bootstrap, own)).find((other) => other !== os),
    runtime: runtimeOf(cluster, bootstrap, images, [...runtimesOf({ settings }).keys()]),
    downloads: readDownloads(bootstrap),
    trust,
  };
}

/** Each bootstrap configuration, with the control plane or the pools that boot from it. */
type Owners = ReadonlyMap<Manifest, Manifest[]>;

function readTopology(object: Manifest, owners: Owners, inventory: Inventory, options: ReadOptions): KubeadmTopology {
  const addresses = kubeadmAddresses(object, inventory, options);
  const bootstraps = [...owners.keys()].map((config) => readBootstrap(config, inventory));
  const usual = kubeadmRoutes(object, addresses, bootstraps);
  const routes = bootstraps.some(({ provider }) => provider === RKE2) ? rke2Routes(object, usual, bootstraps) : usual;
  const around = { cluster: object, routes, plane: bootstraps.find(({ isControlPlane }) => isControlPlane), inventory };
  const machines = bootstraps.map((each) => readMachines(each, owners.get(each.object) ?? [], around));
  const controlPlane = machines.find(({ isControlPlane }) => isControlPlane);
  const ownAddress = controlPlane?.settings.get(controlPlane.service)?.routes ?? [];
  const parts = [addresses.infrastructure, ...machines.flatMap((each) => [each.object, each.machineTemplate])];
  return {
    ...addresses,
    isTemplate: kindOf(object).endsWith('Template'),
    role: 'cluster',
    object,
    machines,
    controlPlane,
    pools: [],
    routes: mergeRoutes([...routes.kubelet, ...ownAddress, ...routes.runtime]),
    settings: machines
      .flatMap((each) => [...each.settings.values(), each.shellSetting, each.apiServerSetting])
      .filter((setting) => setting !== undefined),
    trust: machines.flatMap(({ trust }) => trust),
    parts: parts.filter((part): part is Manifest => part !== undefined && part !== object),
  };
}

/** The proxy is set in the control plane and the templates, which a dump of Clusters alone does not have. */
function missingConfig(object: Manifest, path: Path, inventory: Inventory): MissingInput[] {
  const [kind = '', name] = ['kind', 'name'].map((key) => stringAt(object, [...path, key]));
  if (!providerOf(kind) || follow(object, path, inventory)) return [];
  const missing = `The ${kind} ${name}, which would hold the proxy, is not in the input.`;
  const own = providerOf(kind)?.name.toLowerCase();
  const fix = `Include it, as in: kubectl get clusters,${own}controlplanes,machinedeployments,${own}configtemplates`;
  return [{ id: 'config-missing', data: { kind, name }, place: { object, path }, missing, fix }];
}

export const readKubeadmCluster: Reader<KubeadmTopology> = (cluster, inventory, options) => {
  if (valueAt(cluster, ['spec', 'topology']) !== undefined) return undefined;
  const [plane = {}, pools] = [follow(cluster, CONTROL_PLANE_REF, inventory), poolsOf(cluster, inventory)];
  const configOf = (owner: Manifest): Manifest =>
    (owner === plane ? owner : follow(owner, CONFIG_REF, inventory)) ?? {};
  const known = [plane, ...pools].filter((owner) => providerOf(configOf(owner).kind));
  const owners = groupBy(known, configOf);
  if (owners.size === 0 && !providerOf(valueAt(cluster, [...CONTROL_PLANE_REF, 'kind']))) return undefined;
  const ofPools = pools.flatMap((pool) => missingConfig(pool, CONFIG_REF, inventory));
  const gaps = [...missingConfig(cluster, CONTROL_PLANE_REF, inventory), ...ofPools];
  const topology = readTopology(cluster, owners, inventory, options);
  const templates = pools.flatMap<Manifest>((pool) => machineTemplateOf(pool, inventory) ?? []);
  return { ...topology, pools, parts: [...topology.parts, ...pools, ...templates], gaps };
};

/** A control plane or template that belongs to no Cluster of the input. */
export const readLoneConfig: Reader<KubeadmTopology> = (config, inventory, options) => {
  // What a ClusterClass has made is checked through the variables that it was made from.
  const isMade = valueAt(config, ['metadata', 'labels', `topology.${CAPI_GROUP}/owned`]) !== undefined;
  if (isMade || isRendered(config, inventory)) return undefined;
  return readTopology(config, new Map([[config, []]]), inventory, options);
};
