/** EKS Anywhere's Cluster. The paths in these comments are those of aws/eks-anywhere. */
import { fieldAt, fieldsAt, type Inventory, type Manifest, partOf, type Problem } from '../../core/documents';
import { host, isPort, showUrl, splitHostPort, splitProxyUrl } from '../../core/network';
import { unique } from '../../core/values/collections';
import { listAt, numberAt, type Path, sameJson, stringAt, valueAt } from '../../core/values/json';
import { hasPlaceholder, quote, words } from '../../core/values/text';
import { commaSeparated } from '../../model/clients/model';
import type { Comparison, Effect, Pool } from '../../model/platform';
import { annotatedNetworks, apiHostOf, DEFAULT_SERVICE_DOMAIN } from '../../model/reading/addresses';
import { type BlockShape, readBlock, USUAL_BLOCK } from '../../model/reading/block';
import { refused, rolls, scalingEffects, type SizedPool } from '../../model/reading/effects';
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
} from '../../model/reading/routes';
import { entriesOf, type Route, routesTo } from '../../model/route';
import { type ProxySetting, urlFields } from '../../model/setting';
import { inlineTrust, type Network, type Topology } from '../../model/topology';
import { API_PORT, CLUSTER_NETWORK, clusterNetworks } from '../shared/cluster-api';
import type { Row } from './row';

const EKS_GROUP = 'anywhere.eks.amazonaws.com';
const MIRROR: Path = ['spec', 'registryMirrorConfiguration'];

/** Upstream takes whatever starts with `http` for a URL, and all else for a host and a port. */
function lacksHostAndPort(url: string): boolean {
  const { scheme, userinfo, port = '', rest } = splitProxyUrl(url);
  return !isPort(port) || (url.startsWith('http') ? !scheme : Boolean(scheme ?? userinfo ?? rest));
}

/** validateProxyConfig in pkg/api/v1alpha1/cluster.go. It never checks an entry. */
function validateProxy(setting: ProxySetting): Problem[] {
  const { place, httpProxy, httpsProxy, noProxy } = setting;
  const problems: Problem[] = [];
  const reject = (id: string, what: string, fix: string, rest: Pick<Problem, 'place' | 'data' | 'isAbsence'>): number =>
    problems.push({ id, severity: 'error', message: `EKS Anywhere rejects ${what}.`, fix, ...rest });
  if (!httpProxy || !httpsProxy)
    reject('eks-missing-url', 'a proxy without both URLs', 'Set httpProxy and httpsProxy.', { place, isAbsence: true });
  for (const url of urlFields(setting).filter(({ value }) => !hasPlaceholder(value) && lacksHostAndPort(value))) {
    const what = `${quote(showUrl(url.value))}, because it needs a host and a port`;
    const data = { field: url.place.path.at(-1) };
    reject('eks-url-without-port', what, 'Write it as http://proxy.example.com:3128.', { place: url.place, data });
  }
  if (!noProxy.items && !noProxy.incomplete)
    reject('eks-list-as-string', 'a noProxy that is one string', 'Write one entry per item.', { place: noProxy.place });
  return problems;
}

const BLOCK: BlockShape = {
  ...USUAL_BLOCK,
  sequence: true,
  schemeIsOptional: true,
  validate: validateProxy,
  percentHazard: "EKS Anywhere does not double the % in containerd's drop-in, so systemd may drop the variable",
};

/** Images come from the mirror, which is the site's own unless it is in a cloud, or else from the internet. */
function registryRoutes(cluster: Manifest): Route[] {
  const endpoint = stringAt(cluster, [...MIRROR, 'endpoint']);
  const call = { from: 'nodes', otherwise: 'no image can be pulled', severity: 'warning' } as const;
  if (!endpoint)
    return routesTo([host('public.ecr.aws', 443)], { ...call, purpose: 'registry', to: 'the registry', way: 'proxy' });
  const port = Number(valueAt(cluster, [...MIRROR, 'port'])) || 443;
  const mirror = { purpose: 'mirror', to: 'a registry mirror', mayBePublic: /\.(aws|amazonaws\.com)$/.test(endpoint) };
  return routesTo(hostDestinations(endpoint, port), { ...call, ...mirror });
}

/** On other systems than Bottlerocket, which is the default, only containerd gets the proxy. */
function machineRoutes(networks: readonly Network[], machineConfig: Manifest | undefined): Route[] {
  const routes = suppliedNetworkRoutes(networks, 'machines');
  const os = stringAt(machineConfig, ['spec', 'osFamily']) ?? 'bottlerocket';
  const otherwise = 'a control plane on Bottlerocket may never register, as its kubelet has the proxy too';
  return os === 'bottlerocket' ? routes.map((route) => ({ ...route, otherwise })) : precautions(routes, ONLY_FROM_PODS);
}

function readEksCluster(object: Manifest, inventory: Inventory): Topology {
  const plane = ['spec', 'controlPlaneConfiguration'];
  const referredTo = (...path: Path): Manifest | undefined => {
    const [kind, name] = ['kind', 'name'].map((key) => stringAt(object, [...path, key]));
    return inventory.find(`${kind}.${EKS_GROUP}`, name, object);
  };
  // vCenter, Prism, Tinkerbell, or each zone's CloudStack API (pkg/providers).
  const datacenter = referredTo('spec', 'datacenterRef') ?? {};
  const providers = ['server', 'endpoint', 'tinkerbellIP'].map((key) => fieldAt(datacenter, ['spec', key]));
  const zones = fieldsAt(datacenter, ['spec', 'availabilityZones'], 'managementApiEndpoint');
  const networks = [...clusterNetworks(object, CLUSTER_NETWORK), ...annotatedNetworks(object, 'machines')];
  const endpoint = fieldAt(object, [...plane, 'endpoint', 'host']);
  const { host: name, port } = splitHostPort(endpoint?.value ?? '');
  const apiHost = apiHostOf(object, endpoint && partOf(endpoint, name));
  const names = precautions(serviceNameRoutes('nodes', DEFAULT_SERVICE_DOMAIN, 'warning'), ONLY_FROM_PODS);
  // pkg/clusterapi/proxy.go. It adds .svc, but not the cluster's domain, the machines or the mirror.
  const builtIn = [
    ...routesTo(endpoint ? hostDestinations(name, Number(port) || API_PORT) : [], NODES_TO_API),
    ...infrastructureRoutes([...providers, ...zones]),
    ...pluginRoutes(networks),
    ...customaryRoutes(networks),
  ];
  const machines = machineRoutes(networks, referredTo(...plane, 'machineGroupRef'));
  const routes = [...builtIn, ...names, ...machines, ...registryRoutes(object), ...mirrorRoutes(object)];
  const platformEntries = unique([...entriesOf(builtIn), '.svc']);
  const settings = readBlock(object, ['spec', 'proxyConfiguration'], BLOCK, { routes, platformEntries });
  const trust = inlineTrust(fieldAt(object, [...MIRROR, 'caCertContent']));
  return { role: 'cluster', object, parts: [], networks, apiHost, routes, settings, trust };
}

/** validateImmutableFieldsCluster in pkg/api/v1alpha1/cluster_webhook.go. */
const IMMUTABLE = words(`proxyConfiguration.httpProxy proxyConfiguration.httpsProxy
  controlPlaneConfiguration.endpoint.host clusterNetwork.pods clusterNetwork.services clusterNetwork.dns
  clusterNetwork.nodes datacenterRef`).map((field) => `spec.${field}`);
const LIST = 'spec.proxyConfiguration.noProxy';

function poolsOf({ object }: Topology): SizedPool[] {
  const sized = (name: string, pool: unknown): SizedPool => {
    const [min, max] = ['minCount', 'maxCount'].map((key) => numberAt(pool, ['autoscalingConfiguration', key]));
    return { name, replicas: numberAt(pool, ['count']), isFixed: true, min, max };
  };
  const workers = listAt(object, ['spec', 'workerNodeGroupConfigurations']);
  return [
    sized('the control plane', valueAt(object, ['spec', 'controlPlaneConfiguration'])),
    ...workers.map((pool) => sized(stringAt(pool, ['name']) ?? 'md-0', pool)),
  ];
}

function effects({ before, after, fields }: Comparison): Effect[] {
  // The webhook lets a list be reordered, which still changes every machine's files.
  const [oldList, list] = [before, after].map(({ settings }) => commaSeparated(settings[0]?.noProxy.text ?? '').sort());
  const [fixed, rolling] = sameJson(oldList, list) ? [[], [LIST]] : [[LIST], []];
  const [old, next] = [poolsOf(before), poolsOf(after)];
  const workers = 'spec.workerNodeGroupConfigurations';
  const isInBoth = ({ name }: Pool): boolean => [old, next].every((pools) => pools.some((pool) => pool.name === name));
  fields.take('spec.controlPlaneConfiguration.count', `${workers}.*.count`, `${workers}.*.autoscalingConfiguration`);
  fields.take(...[...old, ...next].filter((pool) => !isInBoth(pool)).map(({ name }) => `${workers}.${name}`));
  return [
    ...refused(fields.take(...IMMUTABLE, ...fixed), "EKS Anywhere's webhook refuses it as immutable"),
    ...rolls(next, fields.take('spec.kubernetesVersion', 'spec.registryMirrorConfiguration', ...rolling)),
    ...scalingEffects(old, next),
  ];
}

export const eksAnywhere: Row = {
  id: 'eks-anywhere',
  name: 'EKS Anywhere',
  readers: { [`Cluster.${EKS_GROUP}`]: readEksCluster },
  effects,
  machineGroups: [EKS_GROUP],
};
