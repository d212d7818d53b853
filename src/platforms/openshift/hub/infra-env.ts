/** The hosts that boot a discovery image. They have the InfraEnv's list as it is written: internal/ignition/discovery.go. */
import { fieldAt, type Inventory, type Manifest } from '../../../core/documents';
import { hostIn } from '../../../core/network';
import { type Path, stringAt } from '../../../core/values';
import { inlineTrust, mergeRoutes, type Route, routesTo, type Topology } from '../../../model';
import {
  annotatedNetworks,
  hostDestinations,
  mirrorRoutes,
  networkRoutes,
  NODES_TO_API,
  precautions,
  readBlock,
  USUAL_BLOCK,
} from '../../../model/reading';
import { apiEndpoint, serviceEndpoint } from '../hosted-endpoints';
import {
  assistedServiceRoutes,
  clustersOfHosts,
  hubDomainOf,
  machineNetworksOf,
  mirrorsOf,
} from '../management-cluster';
import { assistedRejections } from '../validation';

export const INFRA_ENV_CA: Path = ['spec', 'additionalTrustBundle'];

/** A live InfraEnv shows where its image is served. */
function liveHubDomain(object: Manifest): string | undefined {
  return /^assisted-image-service-[^.]+\.(.+)$/.exec(
    hostIn(stringAt(object, ['status', 'isoDownloadURL']) ?? '') ?? '',
  )?.[1];
}

function clusterRoutes(cluster: Manifest): Route[] {
  const endpoints = [apiEndpoint(cluster), serviceEndpoint(cluster, 'Ignition')].flatMap((each) =>
    hostDestinations(each?.host?.value ?? ''),
  );
  const routes = routesTo(endpoints, {
    ...NODES_TO_API,
    from: 'hosts',
    purpose: 'ignition',
    to: "their cluster's control plane",
  });
  return [
    ...precautions(routes, "the agent's check of it ignores the proxy once it is given a CA"),
    ...precautions(
      networkRoutes('hosts', machineNetworksOf(cluster), 'machines', 'warning'),
      'their checks of each other are no HTTP',
    ),
    ...mirrorRoutes(cluster, mirrorsOf(cluster)),
  ];
}

export function readInfraEnv(object: Manifest, inventory: Inventory): Topology {
  const clusters = clustersOfHosts(object, inventory);
  const networks = annotatedNetworks(object, 'machines');
  const routes = mergeRoutes([
    ...assistedServiceRoutes(hubDomainOf(object, clusters) ?? liveHubDomain(object)),
    ...networkRoutes('hosts', networks, 'machines', 'warning'),
    ...mirrorRoutes(object),
    ...clusters.flatMap(clusterRoutes),
  ]);
  const settings = readBlock(object, ['spec', 'proxy'], { ...USUAL_BLOCK, validate: assistedRejections }, { routes });
  return {
    role: 'cluster',
    object,
    parts: [],
    networks,
    routes,
    settings,
    trust: inlineTrust(fieldAt(object, INFRA_ENV_CA)),
  };
}
