/** Clusters of the assisted installer: an AgentClusterInstall, and the two objects from which ZTP makes one. */
import { annotationItems, ANNOTATIONS } from '../../core/documents/annotations';
import type { Problem } from '../../core/documents/diagnostic';
import type { Inventory } from '../../core/documents/inventory';
import { fieldsAt, formatRef, type Manifest, type Place, refOf, typeOf } from '../../core/documents/manifest';
import { domain, parseHost } from '../../core/network';
import { isMap, itemPaths, type Json, parseJson, type Path, stringAt, valueAt } from '../../core/values';
import type { Platform, RuleContext } from '../../model/platform';
import { networksAt, networksOf } from '../../model/reading/addresses';
import { readBlock } from '../../model/reading/block';
import { changeOf } from '../../model/reading/effects';
import { infrastructureRoutes, mirrorRoutes, NODES_TO_API } from '../../model/reading/routes';
import { entriesOf, routesTo } from '../../model/route';
import { isActive } from '../../model/setting';
import { inlineTrust, isProxied, type Topology } from '../../model/topology';
import { missingProxy, unusedCa } from '../shared/rules';
import { builtInRoutes, hasUrl, INFRA_ENV_TYPE, ONLY_AT_INSTALL, unproxiedInfraEnv } from './common';
import { ANY_OPENSHIFT } from './internet';
import { assistedServiceRoutes, hubDomainOf } from './management-cluster';
import { ASSISTED_BLOCK } from './validation';

export const AGENT_INSTALL = 'AgentClusterInstall.extensions.hive.openshift.io';
export const CLUSTER_INSTANCE = 'ClusterInstance.siteconfig.open-cluster-management.io';
const OVERRIDES_ANNOTATION = ['metadata', 'annotations', 'agent-install.openshift.io/install-config-overrides'];
const INSTALLED_WITH = [
  OVERRIDES_ANNOTATION,
  ...['spec', 'spec.clusters.*'].flatMap((at) => [`${at}.proxy`, `${at}.installConfigOverrides`]),
];
const DEPLOYMENT = 'ClusterDeployment.hive.openshift.io';
const DEPLOYMENT_NAME = ['spec', 'clusterDeploymentRef', 'name'];

/** The only place for a CA is the JSON that overrides the install-config. It has no value, if that is no map. */
export function overridesOf(object: Manifest, cluster: Path = ['spec']): { value?: Json; place: Place } {
  const path = typeOf(object) === AGENT_INSTALL ? OVERRIDES_ANNOTATION : [...cluster, 'installConfigOverrides'];
  const value = parseJson(stringAt(object, path) ?? '{}');
  return { value: isMap(value) ? value : undefined, place: { object, path } };
}

/** generateNoProxy in internal/installcfg/builder adds the cluster's domain and its networks, and OpenShift then its own. */
function readCluster(object: Manifest, inventory: Inventory, path: Path = ['spec']): Topology {
  // An AgentClusterInstall leaves the names to its ClusterDeployment.
  const isInstall = typeOf(object) === AGENT_INSTALL;
  const named = isInstall ? inventory.find(DEPLOYMENT, stringAt(object, DEPLOYMENT_NAME), object) : object;
  const name = stringAt(named, [...path, 'clusterName']);
  const baseDomain = stringAt(named, ['spec', 'baseDomain']);
  const networking = isInstall ? [...path, 'networking'] : path;
  const services = [...networking, 'serviceNetwork'];
  const networks = [
    ...networksAt('pods', object, [...networking, 'clusterNetwork'], ['cidr']),
    // A ClusterInstance has its service networks as objects, and the others as strings.
    ...networksOf('services', [...fieldsAt(object, services), ...fieldsAt(object, services, 'cidr')]),
    ...networksAt('machines', object, [...networking, 'machineNetwork'], ['cidr']),
  ];

  const clusterDomain = name && baseDomain && parseHost(`${name}.${baseDomain}`);
  const call = { ...NODES_TO_API, to: 'the API server and the ingress' };
  const own = routesTo(clusterDomain ? [domain(`.${clusterDomain}`, 'api')] : [], call);
  const builtIn = [...builtInRoutes(networks), ...own];
  const routes = [
    ...assistedServiceRoutes(hubDomainOf(object)),
    ...mirrorRoutes(object),
    ...infrastructureRoutes(annotationItems(object, ANNOTATIONS.infrastructureHosts)),
    ...builtIn,
  ];
  const platformEntries = entriesOf(builtIn);
  const settings = readBlock(object, [...path, 'proxy'], ASSISTED_BLOCK, { routes, platformEntries });
  const overrides = overridesOf(object, path);
  const value = stringAt(overrides.value, ['additionalTrustBundle']);
  const trust = value ? inlineTrust({ value, place: overrides.place }) : [];
  return { role: 'cluster', object, parts: [], networks, routes, settings, trust };
}

/** Several clusters may well have the same networks, so only those of a single one are compared with each other. */
function readSiteConfig(object: Manifest, inventory: Inventory): Topology | undefined {
  const clusters = itemPaths(object, ['spec', 'clusters']).map((path) => readCluster(object, inventory, path));
  if (clusters.length < 2) return clusters[0];
  const routes = clusters.flatMap((each) => each.routes);
  const settings = clusters.flatMap((each) => each.settings);
  const trust = clusters.flatMap((each) => each.trust);
  return { role: 'cluster', object, parts: [], networks: [], routes, settings, trust };
}

/** internal/templates of stolostron/siteconfig. */
export function usesTemplates({ object }: Topology, prefix: string): boolean {
  return fieldsAt(object, ['spec', 'templateRefs'], 'name').some(({ value }) => value.startsWith(prefix));
}

function withoutProxy(topology: Topology, { inventory }: RuleContext): Problem[] {
  const { object, settings } = topology;
  const [setting] = settings.filter(isActive);
  const name = stringAt(object, DEPLOYMENT_NAME);
  const infraEnvs = name ? inventory.where(INFRA_ENV_TYPE, ['spec', 'clusterRef', 'name'], name, object) : [];
  if (!setting) {
    const proxied = infraEnvs.find((each) => hasUrl(valueAt(each, ['spec', 'proxy'])));
    if (!proxied || overridesOf(object).value?.proxy) return [];
    const message = `The proxy of ${formatRef(refOf(proxied))} is only for the discovery image, and this AgentClusterInstall has none, so the installed nodes pull images without it.`;
    const [fix, place] = ['Set spec.proxy in the AgentClusterInstall too.', { object, path: ['spec'] }];
    return [{ id: 'cluster-without-proxy', severity: 'warning', message, fix, place }];
  }
  if (usesTemplates(topology, 'hcp-')) {
    const message = 'The hosted-cluster templates give this proxy to the InfraEnv only, so the HostedCluster has none.';
    const fix = "Use templates of your own, which set the HostedCluster's spec.configuration.proxy.";
    return [{ id: 'hosted-cluster-template', severity: 'warning', message, fix, place: setting.place }];
  }
  return infraEnvs.flatMap((each) => unproxiedInfraEnv(each, object));
}

function ignoredCa(topology: Topology): Problem[] {
  const { object, trust } = topology;
  const place = { object, path: ['spec', 'caBundleRef'] };
  if (!isProxied(topology) || !valueAt(object, place.path) || trust.length > 0 || !usesTemplates(topology, 'ai-'))
    return [];
  const message = "The assisted installer's templates ignore caBundleRef, so the cluster never trusts this CA.";
  const fix = 'Set the CA as additionalTrustBundle in installConfigOverrides.';
  return [{ id: 'ignored-ca-bundle-ref', severity: 'warning', message, fix, place }];
}

export const assisted: Platform = {
  id: 'assisted',
  name: 'Assisted installer and ZTP',
  readers: {
    [AGENT_INSTALL]: (object, inventory) => readCluster(object, inventory),
    [CLUSTER_INSTANCE]: (object, inventory) => readCluster(object, inventory),
    'SiteConfig.ran.openshift.io': readSiteConfig,
  },
  effects: ({ fields }) => changeOf(fields.take(...INSTALLED_WITH), 'not-delivered', ONLY_AT_INSTALL),
  egress: () => ANY_OPENSHIFT,
  companions: /apiVersion: hive\.openshift\.io/,
  rules: [
    { ...missingProxy, findsAbsentProxy: true, check: withoutProxy },
    { ...unusedCa, check: ignoredCa },
  ],
};
