/** An install-config.yaml, and the shell that runs the installer on it. */
import { fieldAt, fieldsAt, kindOf, type Manifest, nameOf, NO_KIND, refOf } from '../../../core/documents';
import { domain, host, parseHost } from '../../../core/network';
import { itemPaths, mapAt, stringAt, valueAt } from '../../../core/values';
import { routeFor } from '../../../model/clients';
import { annotatedNetworks, networksAt, networksOf } from '../../../model/reading/addresses';
import { readBlock, USUAL_BLOCK } from '../../../model/reading/block';
import { hostDestinations, machineRoutesOf, mirrorRoutes, NODES_TO_API, rangesOf } from '../../../model/reading/routes';
import { entriesOf, type Route, routesTo } from '../../../model/route';
import type { Consumer, ProxySetting } from '../../../model/setting';
import { inlineTrust, type Topology } from '../../../model/topology';
import { endpointRoutes, runs } from '../../shared/hosts';
import { builtInRoutes, cloudRoutes, INGRESS, INSTALL_MIRRORS, mirrorsIn } from '../common';
import { installerRejections } from '../validation';
import { platformRoutes } from './read';

const CLOUDS = ['aws', 'azure', 'gcp', 'ibmcloud', 'powervs'];

/** The installer exempts the machine network, and these only by lying in it. */
function virtualAddresses(object: Manifest, platform: string): Route[] {
  if (itemPaths(object, ['networking', 'machineNetwork']).length === 0) return [];
  const fields = ['apiVIPs', 'ingressVIPs'].flatMap((key) => fieldsAt(object, ['platform', platform, key]));
  const addresses = fields.flatMap(({ value }) => hostDestinations(value));
  const call = { from: 'nodes', purpose: 'virtual-address', to: "the cluster's virtual address" };
  return routesTo(addresses, { ...call, otherwise: 'the installation stalls', severity: 'warning' });
}

/** A Managed network is the default, but the agent-based installer has none, so the config must mention it. */
function provisioningRoutes(object: Manifest): Route[] {
  const block = mapAt(object, ['platform', 'baremetal']);
  const isUsed = block.provisioningNetwork ?? block.provisioningNetworkCIDR ?? block.provisioningNetworkInterface;
  if (!isUsed || isUsed === 'Disabled') return [];
  const value = stringAt(block, ['provisioningNetworkCIDR']) ?? '172.22.0.0/24';
  const networks = networksOf('machines', [{ value, place: { object, path: ['platform', 'baremetal'] } }]);
  const call = { from: 'hosts and the installer', purpose: 'provisioning', to: 'Ironic on the provisioning network' };
  return routesTo(rangesOf(networks, 'machines'), {
    ...call,
    otherwise: 'no host is provisioned',
    severity: 'warning',
  });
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
    const call = { from: 'openshift-install and oc', otherwise: 'they time out waiting for it', mayBePublic: true };
    return CLOUDS.includes(platform) ? [] : endpointRoutes({ value, place: setting.place }, call);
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
  const mayBePublic = CLOUDS.includes(platform);
  const toIngress = { ...INGRESS, severity: mayBePublic ? 'info' : 'warning', mayBePublic } as const;
  const ingress = routesTo(clusterDomain ? [domain(`.apps.${clusterDomain}`, 'oauth-openshift')] : [], toIngress);
  const mirrors = mirrorsIn(object, INSTALL_MIRRORS);
  const routes = [
    ...platformRoutes(object, ['platform']),
    ...virtualAddresses(object, platform),
    ...provisioningRoutes(object),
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
