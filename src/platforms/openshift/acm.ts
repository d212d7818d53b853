/** The agents that Advanced Cluster Management runs on the clusters that it manages. Nothing is added to their lists. */
import { Diagnostic, type Field, fieldAt, type Manifest } from '../../core/documents';
import { mapAt, type Path, stringAt } from '../../core/values';
import {
  base64Trust,
  isActive,
  mergeRoutes,
  type Platform,
  type ProxySetting,
  type Route,
  routesTo,
  type Topology,
} from '../../model';
import { annotatedNetworks, readBlock, USUAL_BLOCK } from '../../model/reading';
import { agentRoutes, OWN_POD } from '../shared/pod-routes';
import { hubApiOf, hubDomainOf } from './management-cluster';

export const ADDON_CONFIG = 'KlusterletAddonConfig.agent.open-cluster-management.io';
export const DEPLOYMENT_CONFIG = 'AddOnDeploymentConfig.addon.open-cluster-management.io';

export const BLOCK: Path = ['spec', 'proxyConfig'];

function agentOf(object: Manifest, settingsFor: (routes: Route[]) => ProxySetting[], ca: Field | undefined): Topology {
  const networks = annotatedNetworks(object, 'services');
  // One configuration may serve several clusters, each with the API server at the start of its primary network.
  const primaries = networks.filter(({ cidr }) => cidr.family === networks[0]?.cidr.family).map((network) => [network]);
  const toHub = {
    from: 'agents',
    purpose: 'hub-api-server',
    to: "the hub's API server",
    otherwise: 'they may lose the hub',
    mayBePublic: true,
  };
  const routes = mergeRoutes([
    ...(primaries.length > 0 ? primaries : [[]]).flatMap((own) => agentRoutes(own, 'maybe')),
    ...routesTo(hubApiOf(hubDomainOf(object)), { ...toHub, severity: 'warning' }),
  ]);
  const settings = settingsFor(routes).map((setting) => ({ ...setting, loopback: OWN_POD }));
  const trust = base64Trust(ca);
  return {
    role: 'workload',
    object,
    parts: [],
    networks,
    routes,
    settings,
    trust,
    unreadPaths: [['spec', 'customizedVariables']],
  };
}

/** klusterlet_addon_controller.go gives the block only to an add-on whose policy asks for it. */
function readAddonConfig(object: Manifest): Topology {
  const isUsed = Object.values(mapAt(object, ['spec'])).some(
    (addOn) => stringAt(addOn, ['proxyPolicy']) === 'CustomProxy',
  );
  const unused: Diagnostic = {
    rule: 'incomplete-proxy',
    severity: 'warning',
    message: 'No add-on has the proxyPolicy CustomProxy, so none gets this proxy.',
    fix: 'Set proxyPolicy: CustomProxy on each add-on that needs it, such as applicationManager.',
    place: { object, path: BLOCK },
  };
  const settingsFor = (routes: Route[]): ProxySetting[] =>
    readBlock(object, BLOCK, USUAL_BLOCK, { routes: isUsed ? routes : [] }).map((setting) =>
      isUsed || !isActive(setting) ? setting : { ...setting, diagnostics: [...(setting.diagnostics ?? []), unused] },
    );
  return agentOf(object, settingsFor, undefined);
}

function readDeploymentConfig(object: Manifest): Topology {
  return agentOf(
    object,
    (routes) => readBlock(object, BLOCK, USUAL_BLOCK, { routes }),
    fieldAt(object, [...BLOCK, 'caBundle']),
  );
}

/** Its URL goes into the kubeconfig for the hub, so it has no list. GetProxySettings in managedcluster-import-controller. */
function readKlusterletConfig(object: Manifest): Topology {
  const [current, deprecated] = [
    ['spec', 'hubKubeAPIServerConfig'],
    ['spec', 'hubKubeAPIServerProxyConfig'],
  ];
  const settings = [
    ...readBlock(object, current, { ...USUAL_BLOCK, keys: ['proxyURL', 'proxyURL', 'noProxy'] }, { routes: [] }),
    ...readBlock(object, deprecated, USUAL_BLOCK, { routes: [] }),
  ];
  const ca = fieldAt(object, [...deprecated, 'httpsProxy']) && fieldAt(object, [...deprecated, 'caBundle']);
  return { ...agentOf(object, () => settings.map((setting) => ({ ...setting, isFragment: true })), ca), routes: [] };
}

export const acm: Platform = {
  id: 'acm',
  formats: [
    {
      name: "ACM's agents",
      judged: 'the API server and Service names, `proxyPolicy`, and the CA',
      notJudged: "the managed cluster's service network, unless annotated; what one add-on adds",
    },
  ],
  readers: {
    [ADDON_CONFIG]: readAddonConfig,
    [DEPLOYMENT_CONFIG]: readDeploymentConfig,
    'KlusterletConfig.config.open-cluster-management.io': readKlusterletConfig,
  },
};
