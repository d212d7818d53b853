/** Clusters that Rancher provisions, and the nodes of k3s and RKE2. */
import type { Inventory } from '../../core/documents/inventory';
import { type Field, fieldAt, type Manifest, NO_KIND, type Place } from '../../core/documents/manifest';
import { valueAt } from '../../core/values';
import { type Consumer, isVirtual, type Network, type Topology } from '../../model';
import { annotatedNetworks, DEFAULT_SERVICE_DOMAIN, variablesAt } from '../../model/reading';
import { CLUSTER_NETWORK } from '../shared/cluster-api';
import {
  clusterOf,
  endpointRoutes,
  fieldNear,
  flagIn,
  networksIn,
  nodeRoutes,
  runs,
  runtimeRoutes,
} from '../shared/hosts';
import { agentRoutes } from '../shared/pod-routes';
import type { Row } from './row';

/** `config` gives a key of config.yaml, wherever it is set. */
function networksFrom(config: (key: string) => Field | undefined, place: Place): Network[] {
  const fields = { pods: config('cluster-cidr'), services: config('service-cidr'), machines: config('node-ip') };
  return networksIn(fields, place, { pods: '10.42.0.0/16', services: '10.43.0.0/16' });
}

/** The variables go to the cluster agent, which is a pod, and to each node's RKE2. Rancher adds nothing. */
function readCluster(object: Manifest): Topology {
  const path = ['spec', 'agentEnvVars'];
  const rke = ['spec', 'rkeConfig'];
  // An imported cluster has networks that this object does not show.
  const own = valueAt(object, rke)
    ? networksFrom((key) => fieldAt(object, [...rke, 'machineGlobalConfig', key]), { object, path })
    : annotatedNetworks(object, 'services');
  const networks = [...own, ...annotatedNetworks(object, 'machines')];
  const settings = variablesAt(object, path, (list, hasHttps) => [
    ...agentRoutes(networks, hasHttps ? 'surely' : 'never').map((route) => ({ ...route, from: "Rancher's agents" })),
    ...nodeRoutes('API servers', networks, list, 'logs and exec fail'),
  ]);
  // What only an annotation could tell is counted, and not asked for.
  const routes = settings.flatMap((each) => each.routes).filter(({ destination }) => destination.kind !== 'unknown');
  return { role: 'cluster', object, parts: [], networks, routes, settings, trust: [], unreadPaths: [rke] };
}

/** The Cluster API providers of k3s and RKE2 have the networks in an object. */
function fromClusterApi(object: Manifest, key: string, inventory: Inventory): Field | undefined {
  if (key !== 'cluster-cidr' && key !== 'service-cidr') return undefined;
  const [own, role] = key === 'cluster-cidr' ? ['clusterCidr', 'pods'] : ['serviceCidr', 'services'];
  const cluster = object.kind === 'RKE2ControlPlane' ? clusterOf(object, 'controlPlaneRef', inventory) : undefined;
  return cluster
    ? fieldAt(cluster, [...CLUSTER_NETWORK, role, 'cidrBlocks', 0])
    : fieldAt(object, ['spec', 'kthreesConfigSpec', 'serverConfig', own]);
}

/** What k3s and RKE2 dial under the variables of their service, and what a server adds (setNoProxyEnv in pkg/server). */
const nodeUse: Consumer = (setting, inventory) => {
  const { service = '', prefix, place, noProxy, commands } = setting;
  const installs = runs(setting, /get\.(k3s|rke2)\.io|\b(k3s|rke2) (server|agent)\b|INSTALL_(K3S|RKE2)_/);
  if (!installs && !/^(k3s|rke2)(-server|-agent)?$/.test(service)) return undefined;
  const { object } = place;
  const config = (key: string): Field | undefined =>
    flagIn(setting, key) ?? fromClusterApi(object, key, inventory) ?? fieldNear(object, NO_KIND, [key], inventory);
  const networks = networksFrom(config, place);
  // CONTAINERD_HTTP_PROXY and its like reach containerd alone, and get no additions.
  if (prefix !== '') return prefix === 'containerd' ? { routes: runtimeRoutes(networks) } : undefined;
  const url = setting.variables.get('K3S_URL') ?? /\bK3S_URL=(\S+)/.exec(commands.join(' '))?.[1];
  const server = endpointRoutes(url === undefined ? config('server') : { value: url, place });
  if (service.endsWith('-agent') || url !== undefined || runs(setting, /(k3s|rke2) agent\b|_TYPE=["']?agent/))
    return { routes: server.length > 0 ? server : nodeRoutes('agents', networks, noProxy.text, 'they never join') };
  const inner = networks.filter(isVirtual).map(({ cidr }) => cidr.text);
  return {
    routes: [...server, ...nodeRoutes('API servers', networks, noProxy.text, 'logs and exec fail')],
    platformEntries: ['.svc', `.${config('cluster-domain')?.value ?? DEFAULT_SERVICE_DOMAIN}`, ...inner],
  };
};

export const rancher: Row = {
  id: 'rancher',
  name: 'Rancher, RKE2 and k3s',
  readers: { 'Cluster.provisioning.cattle.io': readCluster },
  consumer: nodeUse,
  companions: /(cluster-cidr|service-cidr|cluster-domain|node-ip):|server: *["']?https:.*:(6443|9345)/,
};
