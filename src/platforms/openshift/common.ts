/** What hosted and stand-alone OpenShift clusters, and the workloads on them, have in common. */
import type { Problem, Severity } from '../../core/documents/diagnostic';
import type { Inventory } from '../../core/documents/inventory';
import { type Field, fieldsAt, formatRef, type Manifest, nameOf, refOf } from '../../core/documents/manifest';
import { domain, host } from '../../core/network';
import { itemPaths, memoize, type Path, stringAt, valueAt } from '../../core/values';
import {
  DEFAULT_SERVICE_DOMAIN,
  loopbackRoutes,
  metadataRoutes,
  mirrorRoutes,
  networkRoutes,
  serviceNameRoutes,
} from '../../model/reading';
import { type Call, type Route, routesTo } from '../../model/route';
import { CA_KEY, type Network, type NetworkRole, type Trust, trustIn, withRole } from '../../model/topology';

export const PROXY_TYPE = 'Proxy.config.openshift.io';
export const INFRA_ENV_TYPE = 'InfraEnv.agent-install.openshift.io';
export const AGENT_NAMESPACE: Path = ['spec', 'platform', 'agent', 'agentNamespace'];
export const INFRA_ENV_CA = ['spec', 'additionalTrustBundle'];
export const INFRA_ENV_VERSION = 'agent-install.openshift.io/v1beta1';
export const INJECT_LABEL = 'config.openshift.io/inject-trusted-cabundle';

/** The lists of mirrors in a HostedCluster, and in an install-config.yaml. */
export const CONTENT_SOURCES: Path = ['spec', 'imageContentSources'];
export const INSTALL_MIRRORS: readonly Path[] = [['imageContentSources'], ['imageDigestSources']];

export const IMAGE_SET_CONTROLLER = 'cluster-image-set-controller';
/** The ConfigMap that the multicluster engine has OpenShift fill. */
export const ENGINE_BUNDLE = 'trusted-ca-bundle';

export const INGRESS: Call = {
  from: 'operators',
  purpose: 'ingress',
  to: "the cluster's ingress",
  otherwise: 'the console and authentication stay degraded',
  severity: 'warning',
};

/** What OpenShift exempts by itself on a cloud. `platform` is in either letter case. */
export function cloudRoutes(platform: string, awsRegion: string | undefined): Route[] {
  const name = platform.toLowerCase();
  const routes = metadataRoutes(name, 'error');
  if (name === 'azure') {
    const call = { from: 'nodes', purpose: 'wire-server', to: "Azure's wire server", severity: 'info' } as const;
    routes.push(...routesTo([host('168.63.129.16')], { ...call, otherwise: 'they never report ready' }));
  }
  if (name === 'aws' && awsRegion && /^[a-z0-9-]+$/.test(awsRegion)) {
    const suffix = awsRegion === 'us-east-1' ? '.ec2.internal' : `.${awsRegion}.compute.internal`;
    const call = { from: 'operators', purpose: 'node-names', to: 'nodes by name', severity: 'error' } as const;
    routes.push(...routesTo([domain(suffix)], { ...call, otherwise: 'calls to node names fail' }));
  }
  return routes;
}

/** The ConfigMap that an OpenShift object names. */
export function trustNamed(name: Field | undefined, inventory: Inventory, namespace?: string): Trust[] {
  if (!name) return [];
  const holder = inventory.find('ConfigMap', name.value, name.place.object, namespace);
  const isFilledLater = Boolean(valueAt(holder, ['metadata', 'labels', INJECT_LABEL]));
  return [{ keyIsFixed: true, isFilledLater, ...trustIn(holder, CA_KEY, name.place) }];
}

/** The mirrors in lists of the shape of `imageContentSources`. */
export function mirrorsIn(object: Manifest, lists: readonly Path[]): Field[] {
  return lists.flatMap((list) => itemPaths(object, list)).flatMap((item) => fieldsAt(object, [...item, 'mirrors']));
}

export function hostedMirrorRoutes(cluster: Manifest): Route[] {
  return mirrorRoutes(cluster, mirrorsIn(cluster, [CONTENT_SOURCES]));
}

export function hasUrl(block: unknown): boolean {
  return Boolean(stringAt(block, ['httpProxy']) ?? stringAt(block, ['httpsProxy']));
}

/** The discovery image takes its proxy from the InfraEnv alone. */
export function unproxiedInfraEnv(object: Manifest, cluster: Manifest): Problem[] {
  if (hasUrl(valueAt(object, ['spec', 'proxy'])) || valueAt(object, ['spec', 'mirrorRegistryRef'])) return [];
  const message = `${formatRef(refOf(cluster))} has a proxy, but the InfraEnv of its hosts has none. If they are behind it, they cannot pull the agent and never register.`;
  const [fix, place] = ["Set the InfraEnv's spec.proxy.", { object, path: ['spec'] }];
  const data = { cluster: nameOf(cluster) };
  return [{ id: 'infra-env-without-proxy', data, severity: 'warning', message, fix, place, prop: ['proxy'] }];
}

const cacheEntry = memoize((): { routes?: readonly Route[] } => ({}));

/** Clusters with the same `key` get the very same routes, so that what is worked out for one serves a whole fleet. */
export function sharedRoutes(key: string, make: () => Route[]): readonly Route[] {
  return (cacheEntry(key).routes ??= make());
}

/** The routes of a cluster's operators to its networks. */
export function operatorRoutes(networks: readonly Network[], role: NetworkRole, severity: Severity): Route[] {
  return withRole(networks, role).flatMap((network) => {
    const key = `${role} ${network.cidr.written.text}/${network.cidr.prefix} ${severity}`;
    return sharedRoutes(key, () => networkRoutes('operators', [network], role, severity));
  });
}

/** What OpenShift exempts by itself on every platform, with `further` names that one kind of cluster adds. */
export function builtInRoutes(networks: readonly Network[], hasIpv6 = false, further: readonly Route[] = []): Route[] {
  return [
    ...sharedRoutes(hasIpv6 ? 'dual loopback' : 'loopback', () => loopbackRoutes('nodes', hasIpv6 ? networks : [])),
    ...sharedRoutes('service names', () => serviceNameRoutes('pods', DEFAULT_SERVICE_DOMAIN, 'error')),
    ...further,
    ...(['pods', 'services', 'machines'] as const).flatMap((role) => operatorRoutes(networks, role, 'error')),
  ];
}

/** What an installer's input does once the cluster runs. */
export const ONLY_AT_INSTALL =
  'reaches only what is installed from now on. In a running cluster, change the Proxy named cluster';
