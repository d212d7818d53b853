/** Cluster API's provider for Cloud Director. It gives the proxy to containerd and to the shell that runs kubeadm, and adds nothing. */
import { fieldAt, type Inventory, type Manifest } from '../../core/documents';
import { stringAt } from '../../core/values';
import { type Platform, routesTo, type Topology, withRole } from '../../model';
import {
  annotatedNetworks,
  apiDestinations,
  apiHostOf,
  apiServerRoutes,
  asGeneric,
  type BlockShape,
  NODES_TO_API,
  readBlock,
  USUAL_BLOCK,
} from '../../model/reading';
import { API_PORT, CLUSTER_NETWORK, clusterNetworks, ENDPOINT } from '../shared/cluster-api';
import { capAtWarning, clusterOf, nodeRoutes, runtimeRoutes } from '../shared/hosts';

const BLOCK: BlockShape = {
  ...USUAL_BLOCK,
  percentHazard: "the provider does not double the % in containerd's drop-in, so systemd may drop the variable",
};

function readVcdCluster(object: Manifest, inventory: Inventory): Topology {
  const cluster = clusterOf(object, 'infrastructureRef', inventory);
  const networks = [
    ...(cluster ? clusterNetworks(cluster, CLUSTER_NETWORK) : []),
    ...annotatedNetworks(object, 'machines', 'loadBalancers'),
  ];
  const apiHost = apiHostOf(object, fieldAt(object, [...ENDPOINT, 'host']));
  const routes = [
    ...capAtWarning(routesTo(apiDestinations(apiHost, API_PORT, networks), NODES_TO_API)),
    ...asGeneric([...runtimeRoutes(networks), ...capAtWarning(apiServerRoutes(networks))]),
    ...(withRole(networks, 'machines').length > 0
      ? []
      : nodeRoutes(
          'API servers',
          networks,
          stringAt(object, ['spec', 'proxyConfigSpec', 'noProxy']) ?? '',
          'logs and exec fail',
        )),
  ];
  const settings = readBlock(object, ['spec', 'proxyConfigSpec'], BLOCK, { routes });
  return { role: 'cluster', object, parts: [], networks, apiHost, routes, settings, trust: [] };
}

export const cloudDirector: Platform = {
  id: 'cloud-director',
  formats: [
    {
      name: 'Cloud Director',
      judged: 'the endpoint, and the networks of its Cluster',
      notJudged: "the site's own address",
    },
  ],
  readers: { 'VCDCluster.infrastructure.cluster.x-k8s.io': readVcdCluster },
};
