/** A stand-alone OpenShift cluster: its Proxy, its Build config and its InfraEnvs. */
import { annotation, annotationItems, ANNOTATIONS } from '../../../core/documents/annotations';
import type { Inventory } from '../../../core/documents/inventory';
import { fieldAt, type Manifest } from '../../../core/documents/manifest';
import { domain, hostIn, unknown } from '../../../core/network';
import { stringAt } from '../../../core/values';
import { entriesOf, inlineTrust, isVirtual, mergeRoutes, type Route, routesTo, type Topology } from '../../../model';
import { commaSeparated } from '../../../model/clients/model';
import { annotatedNetworks, DEFAULT_SERVICE_DOMAIN } from '../../../model/reading/addresses';
import { readBlock, USUAL_BLOCK } from '../../../model/reading/block';
import {
  asGeneric,
  failing,
  hostDestinations,
  infrastructureRoutes,
  mirrorRoutes,
  networkRoutes,
  NODES_TO_API,
  precautions,
  serviceNameRoutes,
} from '../../../model/reading/routes';
import { builtInRoutes, INFRA_ENV_CA, INGRESS, operatorRoutes, trustNamed } from '../common';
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
import { ASSISTED_BLOCK, OPERATOR_BLOCK } from '../validation';
import { infrastructureHosts } from './install-config';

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
