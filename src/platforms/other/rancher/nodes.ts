/** What k3s and RKE2 dial under the variables of their service, and what a server adds (setNoProxyEnv in pkg/server). */
import { type Field, fieldAt, type Inventory, type Manifest, NO_KIND, type Place } from '../../../core/documents';
import { type Consumer, isVirtual, type Network } from '../../../model';
import { DEFAULT_SERVICE_DOMAIN } from '../../../model/reading';
import { CLUSTER_NETWORK } from '../../shared/cluster-api';
import {
  clusterOf,
  endpointRoutes,
  fieldNear,
  flagIn,
  networksIn,
  nodeRoutes,
  runs,
  runtimeRoutes,
} from '../../shared/hosts';

const NODE_SERVICE = /^(k3s|rke2)(-server|-agent)?$/;

const INSTALLS = /get\.(k3s|rke2)\.io|\b(k3s|rke2) (server|agent)\b|INSTALL_(K3S|RKE2)_/;

/** Gives a key of config.yaml, wherever it is set. */
export type Config = (key: string) => Field | undefined;

export function networksFrom(config: Config, place: Place): Network[] {
  return [
    ...networksIn('pods', config('cluster-cidr'), place, '10.42.0.0/16'),
    ...networksIn('services', config('service-cidr'), place, '10.43.0.0/16'),
    ...networksIn('machines', config('node-ip'), place),
  ];
}

/** The Cluster API providers of both have the networks in an object. */
function fromClusterApi(object: Manifest, key: string, inventory: Inventory): Field | undefined {
  const [own, role] =
    key === 'cluster-cidr' ? ['clusterCidr', 'pods'] : key === 'service-cidr' ? ['serviceCidr', 'services'] : [];
  if (!own || !role) return undefined;
  const cluster = object.kind === 'RKE2ControlPlane' ? clusterOf(object, 'controlPlaneRef', inventory) : undefined;
  return cluster
    ? fieldAt(cluster, [...CLUSTER_NETWORK, role, 'cidrBlocks', 0])
    : fieldAt(object, ['spec', 'kthreesConfigSpec', 'serverConfig', own]);
}

export const nodeUse: Consumer = (setting, inventory) => {
  const { service = '', prefix, place, noProxy, commands } = setting;
  if (!NODE_SERVICE.test(service) && !runs(setting, INSTALLS)) return undefined;
  const { object } = place;
  const config: Config = (key) =>
    flagIn(setting, key) ?? fromClusterApi(object, key, inventory) ?? fieldNear(object, NO_KIND, [key], inventory);
  const networks = networksFrom(config, place);
  // CONTAINERD_HTTP_PROXY and its like reach containerd alone, and get no additions.
  if (prefix !== '') return prefix === 'containerd' ? { routes: runtimeRoutes(networks) } : undefined;
  const url = setting.variables.get('K3S_URL') ?? /\bK3S_URL=(\S+)/.exec(commands.join(' '))?.[1];
  const server = endpointRoutes(url === undefined ? config('server') : { value: url, place });
  const isAgent =
    service.endsWith('-agent') || url !== undefined || runs(setting, /(k3s|rke2) agent\b|_TYPE=["']?agent/);
  if (isAgent)
    return {
      routes: [
        ...server,
        ...(server.length > 0 ? [] : nodeRoutes('agents', networks, noProxy.text, 'they never join')),
      ],
    };
  const inner = networks.filter(isVirtual).map(({ cidr }) => cidr.text);
  const platformEntries = ['.svc', `.${config('cluster-domain')?.value ?? DEFAULT_SERVICE_DOMAIN}`, ...inner];
  return {
    routes: [...server, ...nodeRoutes('API servers', networks, noProxy.text, 'logs and exec fail')],
    platformEntries,
  };
};
