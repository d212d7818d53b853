import { type Field, fieldAt, fieldsAt, type Inventory, type Manifest, partOf } from '../../../core/documents';
import { host, splitHostPort } from '../../../core/network';
import { type Path, stringAt, unique, valueAt } from '../../../core/values';
import { entriesOf, inlineTrust, type Network, type Route, routesTo, type Topology } from '../../../model';
import { annotatedNetworks, apiHostOf, DEFAULT_SERVICE_DOMAIN } from '../../../model/reading/addresses';
import { type BlockShape, readBlock, USUAL_BLOCK } from '../../../model/reading/block';
import {
  customaryRoutes,
  hostDestinations,
  infrastructureRoutes,
  mirrorRoutes,
  NODES_TO_API,
  ONLY_FROM_PODS,
  pluginRoutes,
  precautions,
  serviceNameRoutes,
  suppliedNetworkRoutes,
} from '../../../model/reading/routes';
import { API_PORT, CLUSTER_NETWORK, clusterNetworks } from '../../shared/cluster-api';
import { eksRejections } from './validation';

export const EKS_GROUP = 'anywhere.eks.amazonaws.com';
const MIRROR: Path = ['spec', 'registryMirrorConfiguration'];

const BLOCK: BlockShape = {
  ...USUAL_BLOCK,
  sequence: true,
  schemeIsOptional: true,
  validate: eksRejections,
  percentHazard: "EKS Anywhere does not double the % in containerd's drop-in, so systemd may drop the variable",
};

function referredTo(cluster: Manifest, path: Path, inventory: Inventory): Manifest | undefined {
  const [kind, name] = ['kind', 'name'].map((key) => stringAt(cluster, [...path, key]));
  return inventory.find(`${kind}.${EKS_GROUP}`, name, cluster);
}

/** vCenter, Prism, Tinkerbell, or each zone's CloudStack API (pkg/providers). */
function providerHosts(datacenter: Manifest = {}): (Field | undefined)[] {
  const own = ['server', 'endpoint', 'tinkerbellIP'].map((key) => fieldAt(datacenter, ['spec', key]));
  return [...own, ...fieldsAt(datacenter, ['spec', 'availabilityZones'], 'managementApiEndpoint')];
}

/** Images come from the mirror, which is the site's own unless it is in a cloud, or else from the internet. */
function registryRoutes(cluster: Manifest): Route[] {
  const endpoint = stringAt(cluster, [...MIRROR, 'endpoint']);
  const call = { from: 'nodes', otherwise: 'no image can be pulled', severity: 'warning' } as const;
  if (!endpoint)
    return routesTo([host('public.ecr.aws', 443)], { ...call, purpose: 'registry', to: 'the registry', way: 'proxy' });
  const port = Number(valueAt(cluster, [...MIRROR, 'port'])) || 443;
  const mayBePublic = /\.(aws|amazonaws\.com)$/.test(endpoint);
  return routesTo(hostDestinations(endpoint, port), {
    ...call,
    purpose: 'mirror',
    to: 'a registry mirror',
    mayBePublic,
  });
}

/** On other systems than Bottlerocket, which is the default, only containerd gets the proxy. */
function machineRoutes(networks: readonly Network[], machineConfig: Manifest | undefined): Route[] {
  const routes = suppliedNetworkRoutes(networks, 'machines');
  const os = stringAt(machineConfig, ['spec', 'osFamily']) ?? 'bottlerocket';
  const otherwise = 'a control plane on Bottlerocket may never register, as its kubelet has the proxy too';
  return os === 'bottlerocket' ? routes.map((route) => ({ ...route, otherwise })) : precautions(routes, ONLY_FROM_PODS);
}

export function readEksCluster(object: Manifest, inventory: Inventory): Topology {
  const plane = ['spec', 'controlPlaneConfiguration'];
  const networks = [...clusterNetworks(object, CLUSTER_NETWORK), ...annotatedNetworks(object, 'machines')];
  const endpoint = fieldAt(object, [...plane, 'endpoint', 'host']);
  const { host: name, port } = splitHostPort(endpoint?.value ?? '');
  const apiHost = apiHostOf(object, endpoint && partOf(endpoint, name));
  const names = precautions(serviceNameRoutes('nodes', DEFAULT_SERVICE_DOMAIN, 'warning'), ONLY_FROM_PODS);
  // pkg/clusterapi/proxy.go. It adds .svc, but not the cluster's domain, the machines or the mirror.
  const builtIn = [
    ...routesTo(endpoint ? hostDestinations(name, Number(port) || API_PORT) : [], NODES_TO_API),
    ...infrastructureRoutes(providerHosts(referredTo(object, ['spec', 'datacenterRef'], inventory))),
    ...pluginRoutes(networks),
    ...customaryRoutes(networks),
  ];
  const machines = machineRoutes(networks, referredTo(object, [...plane, 'machineGroupRef'], inventory));
  const routes = [...builtIn, ...names, ...machines, ...registryRoutes(object), ...mirrorRoutes(object)];
  const platformEntries = unique([...entriesOf(builtIn), '.svc']);
  const settings = readBlock(object, ['spec', 'proxyConfiguration'], BLOCK, { routes, platformEntries });
  const trust = inlineTrust(fieldAt(object, [...MIRROR, 'caCertContent']));
  return { role: 'cluster', object, parts: [], networks, apiHost, routes, settings, trust };
}
