/** A stand-alone OpenShift cluster: its Proxy, its Build config and its InfraEnvs. */
import { annotationItems, ANNOTATIONS } from '../../../core/documents/annotations';
import type { Inventory } from '../../../core/documents/inventory';
import { type Field, fieldAt, fieldsAt, type Manifest } from '../../../core/documents/manifest';
import { type Path, stringAt } from '../../../core/values';
import { entriesOf, inlineTrust, isVirtual, mergeRoutes, withRole, type Route, type Topology } from '../../../model';
import { commaSeparated } from '../../../model/clients/model';
import { annotatedNetworks, DEFAULT_SERVICE_DOMAIN } from '../../../model/reading/addresses';
import { readBlock, USUAL_BLOCK } from '../../../model/reading/block';
import {
  asGeneric,
  failing,
  infrastructureRoutes,
  mirrorRoutes,
  serviceNameRoutes,
} from '../../../model/reading/routes';
import { builtInRoutes, INFRA_ENV_CA, trustNamed } from '../common';
import { discoveryRoutes, hubRoutes } from '../management-cluster';
import { ASSISTED_BLOCK, OPERATOR_BLOCK } from '../validation';

/** `platform` is the path of install-config's `platform`, or of an Infrastructure's `platformSpec`. */
export function platformRoutes(object: Manifest, platform: Path, furtherHosts: readonly Field[] = []): Route[] {
  return infrastructureRoutes([
    ...fieldsAt(object, [...platform, 'vsphere', 'vcenters'], 'server'),
    fieldAt(object, [...platform, 'vsphere', 'vCenter']),
    fieldAt(object, [...platform, 'nutanix', 'prismCentral', 'endpoint', 'address']),
    fieldAt(object, [...platform, 'nutanix', 'prismCentral', 'address']),
    ...fieldsAt(object, [...platform, 'baremetal', 'hosts'], 'bmc', 'address'),
    ...furtherHosts,
  ]);
}

export function readProxy(object: Manifest, inventory: Inventory): Topology {
  const infrastructure = inventory.find('Infrastructure.config.openshift.io', 'cluster', object) ?? {};
  const named = annotationItems(object, ANNOTATIONS.infrastructureHosts);
  const networks = annotatedNetworks(object, 'pods', 'services', 'machines', 'loadBalancers');
  const builtIn = builtInRoutes(networks.filter(isVirtual));
  const routes = mergeRoutes([
    ...platformRoutes(infrastructure, ['spec', 'platformSpec'], named),
    ...mirrorRoutes(object),
    ...hubRoutes(object, networks, inventory),
    ...builtIn,
  ]);
  // A live Proxy shows what the operator has added, together with the user's list as it was then.
  const own = commaSeparated(stringAt(object, ['spec', 'noProxy']) ?? '');
  const live = commaSeparated(stringAt(object, ['status', 'noProxy']) ?? '').filter((entry) => !own.includes(entry));
  // The operator adds the cluster's networks too: pkg/util/proxyconfig/no_proxy.go in cluster-network-operator.
  const network = inventory.find('Network.config.openshift.io', 'cluster', object) ?? {};
  const ranges = [
    ...fieldsAt(network, ['spec', 'clusterNetwork'], 'cidr'),
    ...fieldsAt(network, ['spec', 'serviceNetwork']),
  ];
  const platformEntries = [...entriesOf(builtIn), ...ranges.map(({ value }) => value), ...live];
  const addsHiddenNetworks =
    live.length === 0 && !(networks.some(isVirtual) && withRole(networks, 'machines').length > 0);
  const settings = readBlock(object, ['spec'], { ...OPERATOR_BLOCK, addsHiddenNetworks }, { routes, platformEntries });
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

/** The hosts that boot a discovery image have the InfraEnv's list as it is written: internal/ignition/discovery.go. */
export function readInfraEnv(object: Manifest, inventory: Inventory): Topology {
  const networks = annotatedNetworks(object, 'machines');
  const routes = discoveryRoutes(object, networks, inventory);
  const settings = readBlock(object, ['spec', 'proxy'], ASSISTED_BLOCK, { routes });
  const trust = inlineTrust(fieldAt(object, INFRA_ENV_CA));
  return { role: 'cluster', object, parts: [], networks, routes, settings, trust };
}
