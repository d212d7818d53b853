/** The agents that Advanced Cluster Management runs on the clusters that it manages. Nothing is added to their lists. */
import { type Field, fieldAt, type Manifest, namespaceOf } from '../../core/documents';
import { mapAt, type Path, stringAt } from '../../core/values';
import { base64Trust, isActive, mergeRoutes, type Platform, routesTo, type Topology } from '../../model';
import { annotatedNetworks, readBlock, USUAL_BLOCK } from '../../model/reading';
import { agentRoutes, OWN_POD } from '../shared/pod-routes';
import { hubApiOf, hubDomainOf } from './management-cluster';

export const ADDON_CONFIG = 'KlusterletAddonConfig.agent.open-cluster-management.io';
export const DEPLOYMENT_CONFIG = 'AddOnDeploymentConfig.addon.open-cluster-management.io';
export const BLOCK: Path = ['spec', 'proxyConfig'];

function agentTopology(object: Manifest, ca?: Field): Topology {
  const networks = annotatedNetworks(object, 'services');
  // One configuration may serve several clusters, each with the API server at the start of its primary network.
  const primaries = networks.filter(({ cidr }) => cidr.family === networks[0]?.cidr.family).map((network) => [network]);
  const toHub = { from: 'agents', purpose: 'hub-api-server', to: "the hub's API server", severity: 'warning' } as const;
  const routes = mergeRoutes([
    ...(primaries.length > 0 ? primaries : [[]]).flatMap((own) => agentRoutes(own, 'maybe')),
    ...routesTo(hubApiOf(hubDomainOf(object)), { ...toHub, otherwise: 'they may lose the hub', mayBePublic: true }),
  ]);
  const settings = readBlock(object, BLOCK, USUAL_BLOCK, { routes }).map((each) => ({ ...each, loopback: OWN_POD }));
  const unreadPaths = [['spec', 'customizedVariables']];
  return { role: 'workload', object, parts: [], networks, routes, settings, trust: base64Trust(ca), unreadPaths };
}

/** klusterlet_addon_controller.go gives the block only to an add-on whose policy asks for it. */
function readAddonConfig(object: Manifest): Topology {
  const isUsed = Object.values(mapAt(object, ['spec'])).some((own) => stringAt(own, ['proxyPolicy']) === 'CustomProxy');
  const topology = {
    ...agentTopology(object),
    runsOn: stringAt(object, ['spec', 'clusterName']) ?? namespaceOf(object),
  };
  if (isUsed) return topology;
  const message = 'No add-on has the proxyPolicy CustomProxy, so none gets this proxy.';
  const fix = 'Set proxyPolicy: CustomProxy on each add-on that needs it, such as applicationManager.';
  const place = { object, path: BLOCK };
  const unused = { rule: 'incomplete-proxy', id: 'unused-proxy', severity: 'warning', message, fix, place } as const;
  const settings = topology.settings.map((setting) => {
    return { ...setting, routes: [], diagnostics: (setting.diagnostics ?? []).concat(isActive(setting) ? unused : []) };
  });
  return { ...topology, settings };
}

/** Its URL goes into the kubeconfig for the hub, so it has no list. GetProxySettings in managedcluster-import-controller. */
function readKlusterletConfig(object: Manifest): Topology {
  const current = ['spec', 'hubKubeAPIServerConfig'];
  const deprecated = ['spec', 'hubKubeAPIServerProxyConfig'];
  const settings = [
    ...readBlock(object, current, { ...USUAL_BLOCK, keys: ['proxyURL', 'proxyURL', 'noProxy'] }, { routes: [] }),
    ...readBlock(object, deprecated, USUAL_BLOCK, { routes: [] }),
  ].map((setting) => ({ ...setting, isFragment: true, loopback: OWN_POD }));
  const ca = fieldAt(object, [...deprecated, 'httpsProxy']) && fieldAt(object, [...deprecated, 'caBundle']);
  return { ...agentTopology(object, ca), routes: [], settings };
}

export const acm: Platform = {
  id: 'acm',
  name: "ACM's agents",
  readers: {
    [ADDON_CONFIG]: readAddonConfig,
    [DEPLOYMENT_CONFIG]: (object) => agentTopology(object, fieldAt(object, [...BLOCK, 'caBundle'])),
    'KlusterletConfig.config.open-cluster-management.io': readKlusterletConfig,
  },
};
