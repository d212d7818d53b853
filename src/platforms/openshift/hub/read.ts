/** A stand-alone OpenShift cluster: its install-config.yaml, its Proxy and Build config, and its InfraEnvs. */
import {
  annotation,
  annotationItems,
  ANNOTATIONS,
  type Field,
  fieldAt,
  fieldsAt,
  type Inventory,
  kindOf,
  type Manifest,
  nameOf,
  NO_KIND,
  refOf,
} from '../../../core/documents';
import { domain, host, hostIn, parseHost, unknown } from '../../../core/network';
import { itemPaths, mapAt, type Path, stringAt, valueAt } from '../../../core/values';
import {
  type Consumer,
  entriesOf,
  inlineTrust,
  isVirtual,
  mergeRoutes,
  type ProxySetting,
  type Route,
  routesTo,
  type Topology,
} from '../../../model';
import { routeFor } from '../../../model/clients';
import { commaSeparated } from '../../../model/clients/model';
import {
  annotatedNetworks,
  asGeneric,
  DEFAULT_SERVICE_DOMAIN,
  failing,
  hostDestinations,
  infrastructureRoutes,
  machineRoutesOf,
  mirrorRoutes,
  networkRoutes,
  networksAt,
  NODES_TO_API,
  precautions,
  readBlock,
  serviceNameRoutes,
  USUAL_BLOCK,
} from '../../../model/reading';
import { endpointRoutes, runs } from '../../shared/hosts';
import {
  builtInRoutes,
  cloudRoutes,
  INFRA_ENV_CA,
  INGRESS,
  INSTALL_MIRRORS,
  mirrorsIn,
  operatorRoutes,
  trustNamed,
} from '../common';
import { apiEndpoint, MANAGEMENT_ANNOTATION, serviceEndpoint } from '../hosted-endpoints';
import {
  assistedServiceRoutes,
  clustersOfHosts,
  hostedClustersOf,
  hostedMirrorRoutes,
  hubApiOf,
  hubDomainOf,
  hubRoutesTo,
  machineNetworksOf,
} from '../management-cluster';
import { installerRejections, ASSISTED_BLOCK, OPERATOR_BLOCK } from '../validation';

const PUBLIC_CLOUDS = ['aws', 'azure', 'gcp', 'ibmcloud', 'powervs'];

/** `platform` is the path of install-config's `platform`, or of an Infrastructure's `platformSpec`. */
function infrastructureHosts(object: Manifest, platform: Path): (Field | undefined)[] {
  return [
    ...fieldsAt(object, [...platform, 'vsphere', 'vcenters'], 'server'),
    fieldAt(object, [...platform, 'vsphere', 'vCenter']),
    fieldAt(object, [...platform, 'nutanix', 'prismCentral', 'endpoint', 'address']),
    fieldAt(object, [...platform, 'nutanix', 'prismCentral', 'address']),
    ...fieldsAt(object, [...platform, 'baremetal', 'hosts'], 'bmc', 'address'),
  ];
}

/** The installer exempts the machine network, and these only by lying in it. */
function virtualAddresses(object: Manifest, platform: string): Route[] {
  if (itemPaths(object, ['networking', 'machineNetwork']).length === 0) return [];
  const fields = ['apiVIPs', 'ingressVIPs'].flatMap((key) => fieldsAt(object, ['platform', platform, key]));
  const addresses = fields.flatMap(({ value }) => hostDestinations(value));
  const call = { from: 'nodes', purpose: 'virtual-address', to: "the cluster's virtual address" };
  return routesTo(addresses, { ...call, otherwise: 'the installation stalls', severity: 'warning' });
}

/** Where the installer makes no network, its default is only a guess at the site's. */
function defaultMachineRoutes(object: Manifest, platform: string): Route[] {
  const isGiven = ['machineNetwork', 'machineCIDR'].some((key) => valueAt(object, ['networking', key]));
  if (isGiven || !['none', 'external', 'baremetal', 'vsphere', 'nutanix'].includes(platform)) return [];
  const otherwise =
    'unless they are in the default 10.0.0.0/16 they cannot reach each other: networking.machineNetwork is not set';
  return machineRoutesOf('nodes', annotatedNetworks(object, 'machines'), otherwise);
}

/** Without a mirror the images come from the internet. Only a registry that the list covers is worth a route. */
function bypassedRegistries(object: Manifest): Route[] {
  const noProxy = stringAt(object, ['proxy', 'noProxy']) ?? '';
  const covered = ['quay.io', 'registry.redhat.io', 'registry.access.redhat.com']
    .filter((name) => noProxy !== '*' && routeFor({ noProxy, url: `https://${name}`, client: 'go' }).route === 'direct')
    .map((name) => host(name, 443));
  const call = { from: 'nodes', purpose: 'registry', to: 'a public registry', way: 'proxy' } as const;
  return routesTo(covered, { ...call, otherwise: 'its images cannot be pulled', severity: 'warning' });
}

/** The installer waits for the new cluster's API under the variables of its own shell. */
export const installerUse: Consumer = (setting, inventory) => {
  if (!runs(setting, /\bopenshift-(baremetal-)?install\b/)) return undefined;
  const configs = inventory.beside(NO_KIND, setting.place.object).filter(({ baseDomain }) => baseDomain);
  const routes = configs.flatMap((config) => {
    const [platform = 'none'] = Object.keys(mapAt(config, ['platform']));
    const value = `api.${nameOf(config)}.${stringAt(config, ['baseDomain'])}`;
    const call = { from: 'openshift-install and oc', otherwise: 'they wait for it in vain', mayBePublic: true };
    return PUBLIC_CLOUDS.includes(platform) ? [] : endpointRoutes({ value, place: setting.place }, call);
  });
  return { routes };
};

/** An install-config.yaml has no `kind`, and is told by two of its keys. */
export function readInstallConfig(object: Manifest): Topology | undefined {
  if (!kindOf(object) && !(valueAt(object, ['baseDomain']) && object.metadata)) return undefined;
  const networks = [
    ...networksAt('pods', object, ['networking', 'clusterNetwork'], ['cidr'], '10.128.0.0/14'),
    ...networksAt('services', object, ['networking', 'serviceNetwork'], [], '172.30.0.0/16'),
    ...networksAt('machines', object, ['networking', 'machineNetwork'], ['cidr']),
  ];
  const clusterDomain = parseHost(`${nameOf(object)}.${stringAt(object, ['baseDomain'])}`);
  const [platform = 'none'] = Object.keys(mapAt(object, ['platform']));
  const builtIn = [
    ...builtInRoutes(networks),
    ...cloudRoutes(platform, stringAt(object, ['platform', 'aws', 'region'])),
    ...routesTo(clusterDomain ? [host(`api-int.${clusterDomain}`, 6443)] : [], NODES_TO_API),
  ];
  const mayBePublic = PUBLIC_CLOUDS.includes(platform);
  const toIngress = { ...INGRESS, severity: mayBePublic ? 'info' : 'warning', mayBePublic } as const;
  const ingress = routesTo(clusterDomain ? [domain(`.apps.${clusterDomain}`, 'oauth-openshift')] : [], toIngress);
  const mirrors = mirrorsIn(object, INSTALL_MIRRORS);
  const routes = [
    ...infrastructureRoutes(infrastructureHosts(object, ['platform'])),
    ...virtualAddresses(object, platform),
    ...defaultMachineRoutes(object, platform),
    ...ingress,
    ...(mirrors.length > 0 ? [] : bypassedRegistries(object)),
    ...mirrorRoutes(object, mirrors),
    ...builtIn,
  ];
  const block = { ...USUAL_BLOCK, validate: (setting: ProxySetting) => installerRejections(setting, networks) };
  const settings = readBlock(object, ['proxy'], block, { routes, platformEntries: entriesOf(builtIn) });
  const trust = inlineTrust(fieldAt(object, ['additionalTrustBundle']));
  const ref = { ...refOf(object), kind: 'InstallConfig' };
  return { role: 'cluster', object, ref, parts: [], networks, routes, settings, trust };
}

function ownEndpointRoutes(object: Manifest, appsDomain: string | undefined, isHub: boolean): Route[] {
  const unseen = isHub ? [unknown(MANAGEMENT_ANNOTATION, ['appsDomain'])] : [];
  const given = annotation(object, ANNOTATIONS.apiHost)?.value;
  const api = given ? hostDestinations(given, 6443) : hubApiOf(appsDomain);
  const toApi = routesTo(api, { ...NODES_TO_API, from: 'pods', severity: 'warning' });
  const toIngress = routesTo(appsDomain ? [domain(`.${appsDomain}`, 'oauth-openshift')] : unseen, INGRESS);
  return [...toIngress, ...precautions(toApi, "OpenShift's own components use api-int, which it adds")];
}

export function readProxy(object: Manifest, inventory: Inventory): Topology {
  const infrastructure = inventory.find('Infrastructure.config.openshift.io', 'cluster', object);
  const hosts = [
    ...(infrastructure ? infrastructureHosts(infrastructure, ['spec', 'platformSpec']) : []),
    ...annotationItems(object, ANNOTATIONS.infrastructureHosts),
  ];
  const networks = annotatedNetworks(object, 'pods', 'services', 'machines', 'loadBalancers');
  const builtIn = builtInRoutes(networks.filter(isVirtual));
  const clusters = hostedClustersOf(object, inventory);
  const routes = mergeRoutes([
    ...infrastructureRoutes(hosts),
    ...mirrorRoutes(object),
    ...ownEndpointRoutes(object, hubDomainOf(object, clusters), clusters.length > 0),
    // OpenShift adds the machine network of the install-config, which may not be all of it.
    ...operatorRoutes(networks, 'machines', 'info'),
    ...operatorRoutes(networks, 'loadBalancers', 'info'),
    ...clusters.flatMap((cluster) => hubRoutesTo(cluster, networks, inventory)),
    ...builtIn,
  ]);
  // A live Proxy shows what the operator has added, together with the user's list as it was then.
  const own = commaSeparated(stringAt(object, ['spec', 'noProxy']) ?? '');
  const live = commaSeparated(stringAt(object, ['status', 'noProxy']) ?? '').filter((entry) => !own.includes(entry));
  const platformEntries = [...entriesOf(builtIn), ...live];
  const settings = readBlock(object, ['spec'], OPERATOR_BLOCK, { routes, platformEntries });
  const trust = trustNamed(fieldAt(object, ['spec', 'trustedCA', 'name']), inventory, 'openshift-config');
  return { role: 'cluster', object, parts: [], networks, routes, settings, trust };
}

/** Each block replaces all three values of the cluster's Proxy, with what OpenShift has added to its list. */
export function readBuildDefaults(object: Manifest): Topology {
  const path = ['spec', 'buildDefaults'];
  const names = serviceNameRoutes('builds', DEFAULT_SERVICE_DOMAIN, 'warning');
  const routes = asGeneric(failing(names, "they cannot reach the cluster's own registry and Services"));
  const settings = [
    ...readBlock(object, [...path, 'defaultProxy'], USUAL_BLOCK, { routes }),
    ...readBlock(object, [...path, 'gitProxy'], { ...USUAL_BLOCK, clients: ['curl'] }, { routes: [] }),
  ];
  const unreadPaths = [[...path, 'env']];
  return { role: 'workload', object, parts: [], networks: [], routes, settings, trust: [], unreadPaths };
}

function routesOfHostsTo(cluster: Manifest): Route[] {
  const endpoints = [apiEndpoint(cluster), serviceEndpoint(cluster, 'Ignition')];
  const hosts = endpoints.flatMap((endpoint) => hostDestinations(endpoint?.host?.value ?? ''));
  const call = { ...NODES_TO_API, from: 'hosts', purpose: 'ignition', to: "their cluster's control plane" };
  const toEachOther = networkRoutes('hosts', machineNetworksOf(cluster), 'machines', 'warning');
  return [
    ...precautions(routesTo(hosts, call), "the agent's check of it ignores the proxy once it is given a CA"),
    ...precautions(toEachOther, 'their checks of each other are no HTTP'),
    ...hostedMirrorRoutes(cluster),
  ];
}

/** The hosts that boot a discovery image have the InfraEnv's list as it is written: internal/ignition/discovery.go. */
export function readInfraEnv(object: Manifest, inventory: Inventory): Topology {
  const clusters = clustersOfHosts(object, inventory);
  const networks = annotatedNetworks(object, 'machines');
  // A live InfraEnv shows where its image is served.
  const imageHost = hostIn(stringAt(object, ['status', 'isoDownloadURL']) ?? '') ?? '';
  const liveDomain = /^assisted-image-service-[^.]+\.(.+)$/.exec(imageHost)?.[1];
  const routes = mergeRoutes([
    ...assistedServiceRoutes(hubDomainOf(object, clusters) ?? liveDomain),
    ...networkRoutes('hosts', networks, 'machines', 'warning'),
    ...mirrorRoutes(object),
    ...clusters.flatMap(routesOfHostsTo),
  ]);
  const settings = readBlock(object, ['spec', 'proxy'], ASSISTED_BLOCK, { routes });
  const trust = inlineTrust(fieldAt(object, INFRA_ENV_CA));
  return { role: 'cluster', object, parts: [], networks, routes, settings, trust };
}
