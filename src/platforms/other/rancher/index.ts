/** Clusters that Rancher provisions, and the nodes of k3s and RKE2. */
import { fieldAt, type Manifest, type Problem, TEXT_FILE } from '../../../core/documents';
import { type Path, stringAt, valueAt } from '../../../core/values';
import { isProxied, type Platform, type RuleContext, type Topology } from '../../../model';
import { annotatedNetworks, variablesAt } from '../../../model/reading';
import { nodeRoutes } from '../../shared/hosts';
import { agentRoutes } from '../../shared/pod-routes';
import { missingProxy } from '../../shared/rules';
import { type Config, networksFrom, nodeUse } from './nodes';

const VARIABLES: Path = ['spec', 'agentEnvVars'];

/** The variables go to the cluster agent, which is a pod, and to each node's RKE2. Rancher adds nothing. */
function readCluster(object: Manifest): Topology {
  const place = { object, path: VARIABLES };
  const config: Config = (key) => fieldAt(object, ['spec', 'rkeConfig', 'machineGlobalConfig', key]);
  // An imported cluster has networks that this object does not show.
  const own = valueAt(object, ['spec', 'rkeConfig'])
    ? networksFrom(config, place)
    : annotatedNetworks(object, 'services');
  const networks = [...own, ...annotatedNetworks(object, 'machines')];
  const settings = variablesAt(object, VARIABLES, (list, hasHttps) => [
    ...agentRoutes(networks, hasHttps ? 'surely' : 'never').map((route) => ({ ...route, from: "Rancher's agents" })),
    ...nodeRoutes('API servers', networks, list, 'logs and exec fail'),
  ]);
  // What only an annotation could tell is counted, and not asked for.
  const routes = settings
    .flatMap((setting) => setting.routes)
    .filter(({ destination }) => destination.kind !== 'unknown');
  return {
    role: 'cluster',
    object,
    parts: [],
    networks,
    routes,
    settings,
    trust: [],
    unreadPaths: [['spec', 'rkeConfig']],
  };
}

function unproxiedAgent(topology: Topology, { inventory }: RuleContext): Problem[] {
  const { object } = topology;
  const isNodeFile = (file: Manifest): boolean =>
    /\b(k3s|rke2)[\w.-]*(\/[^/]+)?$/.test(stringAt(file, ['path']) ?? '') &&
    /^[^#\n]*(?<!CONTAINERD_)https?_proxy=["']?\w/im.test(stringAt(file, ['content']) ?? '');
  if (isProxied(topology) || !inventory.beside(TEXT_FILE, object).some(isNodeFile)) return [];
  const message =
    'The nodes beside this cluster have a proxy, but pods do not inherit it, so cattle-cluster-agent goes direct and cannot fetch charts.';
  return [
    {
      id: 'agent-without-proxy',
      severity: 'warning',
      message,
      fix: 'Set HTTP_PROXY, HTTPS_PROXY and NO_PROXY in spec.agentEnvVars.',
      place: { object, path: ['spec'] },
    },
  ];
}

export const rancher: Platform = {
  id: 'rancher',
  formats: [
    {
      name: 'Rancher, RKE2 and k3s',
      judged:
        "the agent's way to the API; each service's units and env files, also in Cluster API's `files`, with the `config.yaml` beside them",
      notJudged: "Rancher's own URL; what an agent node adds",
    },
  ],
  readers: { 'Cluster.provisioning.cattle.io': readCluster },
  consumer: nodeUse,
  companions: /(cluster-cidr|service-cidr|cluster-domain|node-ip):|server: *["']?https:.*:(6443|9345)/,
  rules: [{ ...missingProxy, findsAbsentProxy: true, check: unproxiedAgent }],
};
