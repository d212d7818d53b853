/** A stand-alone OpenShift cluster: its install-config.yaml and its Proxy. */
import { annotation, NO_KIND } from '../../../core/documents';
import { annotationItems, ANNOTATIONS } from '../../../core/documents/annotations';
import type { Inventory } from '../../../core/documents/inventory';
import { type Field, fieldAt, fieldsAt, kindOf, type Manifest, nameOf, refOf } from '../../../core/documents/manifest';
import { domain, host, parseHost, unknown } from '../../../core/network';
import { itemPaths, mapAt, type Path, stringAt, valueAt } from '../../../core/values';
import { type Consumer, isVirtual, mergeRoutes } from '../../../model';
import { routeFor } from '../../../model/clients';
import { commaSeparated } from '../../../model/clients/model';
import {
  asGeneric,
  DEFAULT_SERVICE_DOMAIN,
  failing,
  networkRoutes,
  precautions,
  serviceNameRoutes,
} from '../../../model/reading';
import { annotatedNetworks, networksAt } from '../../../model/reading/addresses';
import { readBlock, USUAL_BLOCK } from '../../../model/reading/block';
import {
  hostDestinations,
  infrastructureRoutes,
  machineRoutesOf,
  mirrorRoutes,
  NODES_TO_API,
} from '../../../model/reading/routes';
import { entriesOf, type Route, routesTo } from '../../../model/route';
import type { ProxySetting } from '../../../model/setting';
import { inlineTrust, type Topology } from '../../../model/topology';
import { endpointRoutes, runs } from '../../shared/hosts';
import { builtInRoutes, cloudRoutes, INGRESS, trustNamed } from '../common';
import { MANAGEMENT_ANNOTATION } from '../hosted-endpoints';
import { hostedClustersOf, hubApiOf, hubDomainOf, hubRoutesTo } from '../management-cluster';
import { installerRejections, operatorRejections } from '../validation';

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
  const names = ['quay.io', 'registry.redhat.io', 'registry.access.redhat.com'];
  const covered =
    noProxy === '*'
      ? []
      : names.filter((name) => routeFor({ noProxy, url: `https://${name}`, client: 'go' }).route === 'direct');
  const call = {
    from: 'nodes',
    purpose: 'registry',
    to: 'a public registry',
    otherwise: 'its images cannot be pulled',
  };
  return routesTo(
    covered.map((name) => host(name, 443)),
    { ...call, severity: 'warning', way: 'proxy' },
  );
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
  const ingress = routesTo(clusterDomain ? [domain(`.apps.${clusterDomain}`, 'oauth-openshift')] : [], {
    ...INGRESS,
    otherwise: 'the console and authentication stay degraded',
    severity: mayBePublic ? 'info' : 'warning',
    mayBePublic,
  });
  const mirrors = ['imageContentSources', 'imageDigestSources'].flatMap((key) =>
    itemPaths(object, [key]).flatMap((item) => fieldsAt(object, [...item, 'mirrors'])),
  );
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
  const api = routesTo(given ? hostDestinations(given, 6443) : hubApiOf(appsDomain), {
    ...NODES_TO_API,
    from: 'pods',
    severity: 'warning',
  });
  return [
    ...routesTo(appsDomain ? [domain(`.${appsDomain}`, 'oauth-openshift')] : unseen, {
      ...INGRESS,
      otherwise: 'the console and authentication stay degraded',
    }),
    ...precautions(api, "OpenShift's own components use api-int, which it adds"),
  ];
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
    ...networkRoutes('operators', networks, 'machines', 'info'),
    ...networkRoutes('operators', networks, 'loadBalancers', 'info'),
    ...clusters.flatMap((cluster) => hubRoutesTo(cluster, networks, inventory)),
    ...builtIn,
  ]);
  // A live Proxy shows what the operator has added, together with the user's list as it was then.
  const own = commaSeparated(stringAt(object, ['spec', 'noProxy']) ?? '');
  const live = commaSeparated(stringAt(object, ['status', 'noProxy']) ?? '').filter((entry) => !own.includes(entry));
  const block = { ...USUAL_BLOCK, validate: operatorRejections };
  const settings = readBlock(object, ['spec'], block, { routes, platformEntries: [...entriesOf(builtIn), ...live] });
  const trust = trustNamed(fieldAt(object, ['spec', 'trustedCA', 'name']), inventory, 'openshift-config');
  return { role: 'cluster', object, parts: [], networks, routes, settings, trust };
}

/** Each block replaces all three values of the cluster's Proxy, with what OpenShift has added to its list. */
export function readBuildDefaults(object: Manifest): Topology {
  const path = ['spec', 'buildDefaults'];
  const routes = asGeneric(
    failing(
      serviceNameRoutes('builds', DEFAULT_SERVICE_DOMAIN, 'warning'),
      "they cannot reach the cluster's own registry and Services",
    ),
  );
  const settings = [
    ...readBlock(object, [...path, 'defaultProxy'], USUAL_BLOCK, { routes }),
    ...readBlock(object, [...path, 'gitProxy'], { ...USUAL_BLOCK, clients: ['curl'] }, { routes: [] }),
  ];
  return {
    role: 'workload',
    object,
    parts: [],
    networks: [],
    routes,
    settings,
    trust: [],
    unreadPaths: [[...path, 'env']],
  };
}
