/** A stand-alone OpenShift cluster: its install-config.yaml, its Proxy, and the InfraEnv of Agent hosts. */
import {
  annotationItems,
  ANNOTATIONS,
  type Field,
  fieldAt,
  fieldsAt,
  type Inventory,
  type Manifest,
  nameOf,
} from '../../core/documents';
import { domain, host, parseHost } from '../../core/network';
import { itemPaths, mapAt, type Path, stringAt } from '../../core/values';
import { direct, entriesOf, type Network, type Route, type Topology, trustNamed } from '../../model';
import {
  annotatedNetworks,
  DEFAULT_SERVICE_DOMAIN,
  hostDestinations,
  infrastructureRoutes,
  loopbackRoutes,
  mirrorRoutes,
  networkRoutes,
  networksAt,
  OPENSHIFT_BLOCK,
  readBlock,
  serviceNameRoutes,
} from '../../reading';
import { cloudRoutes } from '../shared/openshift-cloud';

export const PROXY_TYPE = 'Proxy.config.openshift.io';
export const INFRA_ENV_TYPE = 'InfraEnv.agent-install.openshift.io';

const BASE = { platform: 'openshift', role: 'cluster', parts: [] } as const;

function builtInRoutes(networks: readonly Network[]): Route[] {
  return [
    ...loopbackRoutes('nodes', []),
    ...serviceNameRoutes('pods', DEFAULT_SERVICE_DOMAIN, 'error'),
    ...(['pods', 'services', 'machines'] as const).flatMap((role) =>
      networkRoutes('operators', networks, role, 'error'),
    ),
  ];
}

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
  return ['apiVIPs', 'ingressVIPs']
    .flatMap((key) => fieldsAt(object, ['platform', platform, key]))
    .flatMap(({ value }) => hostDestinations(value))
    .map((destination) =>
      direct('nodes', "the cluster's virtual address", destination, 'the installation stalls', 'warning'),
    );
}

function readInstallConfig(object: Manifest): Topology {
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
    ...(clusterDomain
      ? [direct('nodes', 'the API server', host(`api-int.${clusterDomain}`, 6443), 'they never join')]
      : []),
  ];
  const mayBePublic = ['aws', 'azure', 'gcp', 'ibmcloud', 'powervs'].includes(platform);
  const ingress = (clusterDomain ? [domain(`.apps.${clusterDomain}`, 'oauth-openshift')] : []).map((destination) => ({
    ...direct(
      'operators',
      "the cluster's ingress",
      destination,
      'the console and authentication stay degraded',
      mayBePublic ? 'info' : 'warning',
    ),
    mayBePublic,
  }));
  const mirrors = ['imageContentSources', 'imageDigestSources'].flatMap((key) =>
    itemPaths(object, [key]).flatMap((item) => fieldsAt(object, [...item, 'mirrors'])),
  );
  const routes = [
    ...infrastructureRoutes(infrastructureHosts(object, ['platform'])),
    ...virtualAddresses(object, platform),
    ...ingress,
    ...mirrorRoutes(object, mirrors),
    ...builtIn,
  ];
  const pem = fieldAt(object, ['additionalTrustBundle']);
  return {
    ...BASE,
    object,
    networks,
    routes,
    settings: readBlock(object, ['proxy'], OPENSHIFT_BLOCK, {
      routes,
      platformEntries: entriesOf(builtIn),
      validator: 'installer',
    }),
    trust: pem ? [{ place: pem.place, pem }] : [],
  };
}

function readProxy(object: Manifest, inventory: Inventory): Topology {
  const infrastructure = inventory.find('Infrastructure.config.openshift.io', 'cluster', object);
  const hosts = [
    ...(infrastructure ? infrastructureHosts(infrastructure, ['spec', 'platformSpec']) : []),
    ...annotationItems(object, ANNOTATIONS.infrastructureHosts),
  ];
  const builtIn = builtInRoutes([]);
  const routes = [...infrastructureRoutes(hosts), ...mirrorRoutes(object), ...builtIn];
  // A live Proxy shows what the operator has added, together with the user's list as it was then.
  const own = stringAt(object, ['spec', 'noProxy'])?.split(',') ?? [];
  const live =
    stringAt(object, ['status', 'noProxy'])
      ?.split(',')
      .filter((entry) => !own.includes(entry)) ?? [];
  const platformEntries = [...entriesOf(builtIn), ...live];
  return {
    ...BASE,
    object,
    routes,
    networks: [],
    settings: readBlock(object, ['spec'], OPENSHIFT_BLOCK, { routes, platformEntries, validator: 'network-operator' }),
    trust: trustNamed(fieldAt(object, ['spec', 'trustedCA', 'name']), inventory, 'openshift-config'),
  };
}

function readInfraEnv(object: Manifest): Topology {
  const networks = annotatedNetworks(object, 'machines');
  const routes = [...networkRoutes('hosts', networks, 'machines', 'warning'), ...mirrorRoutes(object)];
  const pem = fieldAt(object, ['spec', 'additionalTrustBundle']);
  return {
    ...BASE,
    object,
    networks,
    routes,
    settings: readBlock(object, ['spec', 'proxy'], OPENSHIFT_BLOCK, { routes, platformEntries: [] }),
    trust: pem ? [{ place: pem.place, pem }] : [],
  };
}

export function readOpenShift(inventory: Inventory): Topology[] {
  return [
    ...inventory.ofType('InstallConfig').map(readInstallConfig),
    ...inventory.ofType(PROXY_TYPE).map((object) => readProxy(object, inventory)),
    ...inventory.ofType(INFRA_ENV_TYPE).map(readInfraEnv),
  ];
}
