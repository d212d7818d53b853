/** Clusters of the assisted installer: an AgentClusterInstall, and the two objects from which ZTP makes one. */
import {
  annotationItems,
  ANNOTATIONS,
  type Field,
  fieldAt,
  fieldsAt,
  type Inventory,
  type Manifest,
  type Problem,
} from '../../core/documents';
import { domain, parseHost } from '../../core/network';
import { itemPaths, type Path, stringAt, valueAt } from '../../core/values';
import {
  entriesOf,
  inlineTrust,
  isActive,
  isProxied,
  type Network,
  type Platform,
  routesTo,
  type RuleContext,
  type Topology,
  type Trust,
} from '../../model';
import {
  type BlockShape,
  infrastructureRoutes,
  mirrorRoutes,
  networksAt,
  networksOf,
  NODES_TO_API,
  readBlock,
  USUAL_BLOCK,
} from '../../model/reading';
import { missingProxy, unusedCa } from '../shared/rules';
import { builtInRoutes, INFRA_ENV_TYPE, unproxiedInfraEnv } from './common';
import { ANY_OPENSHIFT } from './egress';
import { assistedServiceRoutes, hubDomainOf } from './management-cluster';
import { assistedRejections } from './validation';

export const AGENT_INSTALL = 'AgentClusterInstall.extensions.hive.openshift.io';
export const CLUSTER_INSTANCE = 'ClusterInstance.siteconfig.open-cluster-management.io';
export const OVERRIDES_ANNOTATION: Path = [
  'metadata',
  'annotations',
  'agent-install.openshift.io/install-config-overrides',
];

const BLOCK: BlockShape = { ...USUAL_BLOCK, validate: assistedRejections };

/** The networks under a path. A ClusterInstance has its service networks as objects, and the others as strings. */
function networksUnder(object: Manifest, path: Path): Network[] {
  const services = [...path, 'serviceNetwork'];
  return [
    ...networksAt('pods', object, [...path, 'clusterNetwork'], ['cidr']),
    ...networksOf('services', [...fieldsAt(object, services), ...fieldsAt(object, services, 'cidr')]),
    ...networksAt('machines', object, [...path, 'machineNetwork'], ['cidr']),
  ];
}

/** The only place for a CA is the JSON that overrides the install-config. */
function overriddenTrust(overrides: Field | undefined): Trust[] {
  if (!overrides) return [];
  try {
    const value = stringAt(JSON.parse(overrides.value), ['additionalTrustBundle']);
    return inlineTrust(value === undefined ? undefined : { value, place: overrides.place });
  } catch {
    return [];
  }
}

/** generateNoProxy in internal/installcfg/builder adds the cluster's domain and its networks, and OpenShift then its own. */
function clusterAt(
  object: Manifest,
  path: Path,
  networks: readonly Network[],
  [name, baseDomain]: readonly (string | undefined)[],
  overrides: Field | undefined,
): Topology {
  const clusterDomain = name && baseDomain && parseHost(`${name}.${baseDomain}`);
  const builtIn = [
    ...builtInRoutes(networks),
    ...routesTo(clusterDomain ? [domain(`.${clusterDomain}`, 'api')] : [], {
      ...NODES_TO_API,
      to: 'the API server and the ingress',
    }),
  ];
  const routes = [
    ...assistedServiceRoutes(hubDomainOf(object)),
    ...mirrorRoutes(object),
    ...infrastructureRoutes(annotationItems(object, ANNOTATIONS.infrastructureHosts)),
    ...builtIn,
  ];
  const settings = readBlock(object, [...path, 'proxy'], BLOCK, { routes, platformEntries: entriesOf(builtIn) });
  return { role: 'cluster', object, parts: [], networks, routes, settings, trust: overriddenTrust(overrides) };
}

export function readAgentClusterInstall(object: Manifest, inventory: Inventory): Topology {
  const deployment = inventory.find(
    'ClusterDeployment.hive.openshift.io',
    stringAt(object, ['spec', 'clusterDeploymentRef', 'name']),
    object,
  );
  const names = ['clusterName', 'baseDomain'].map((key) => stringAt(deployment, ['spec', key]));
  const overrides = fieldAt(object, OVERRIDES_ANNOTATION);
  return clusterAt(object, ['spec'], networksUnder(object, ['spec', 'networking']), names, overrides);
}

function siteAt(object: Manifest, path: Path): Topology {
  const names = [stringAt(object, [...path, 'clusterName']), stringAt(object, ['spec', 'baseDomain'])];
  return clusterAt(
    object,
    path,
    networksUnder(object, path),
    names,
    fieldAt(object, [...path, 'installConfigOverrides']),
  );
}

export function readClusterInstance(object: Manifest): Topology {
  return siteAt(object, ['spec']);
}

/** Several clusters may well have the same networks, so only those of a single one are held against each other. */
export function readSiteConfig(object: Manifest): Topology | undefined {
  const clusters = itemPaths(object, ['spec', 'clusters']).map((path) => siteAt(object, path));
  if (clusters.length < 2) return clusters[0];
  const [routes, settings, trust] = [
    clusters.flatMap((each) => each.routes),
    clusters.flatMap((each) => each.settings),
    clusters.flatMap((each) => each.trust),
  ];
  return { role: 'cluster', object, parts: [], networks: [], routes, settings, trust };
}

/** internal/templates of stolostron/siteconfig. */
export function usesTemplates({ object }: Topology, prefix: string): boolean {
  return fieldsAt(object, ['spec', 'templateRefs'], 'name').some(({ value }) => value.startsWith(prefix));
}

function withoutProxy(topology: Topology, { inventory }: RuleContext): Problem[] {
  const { object, settings } = topology;
  const [setting] = settings.filter(isActive);
  if (!setting) return [];
  if (usesTemplates(topology, 'hcp-')) {
    const message = 'The hosted-cluster templates give this proxy to the InfraEnv only, so the HostedCluster has none.';
    return [
      {
        severity: 'warning',
        message,
        fix: "Use templates of your own, which set the HostedCluster's spec.configuration.proxy.",
        place: setting.place,
      },
    ];
  }
  const name = stringAt(object, ['spec', 'clusterDeploymentRef', 'name']);
  const infraEnvs =
    name === undefined ? [] : inventory.where(INFRA_ENV_TYPE, ['spec', 'clusterRef', 'name'], name, object);
  return infraEnvs.flatMap((each) => unproxiedInfraEnv(each, object));
}

function ignoredCa(topology: Topology): Problem[] {
  const { object, trust } = topology;
  const place = { object, path: ['spec', 'caBundleRef'] };
  if (!isProxied(topology) || !valueAt(object, place.path) || trust.length > 0 || !usesTemplates(topology, 'ai-'))
    return [];
  const message = "The assisted installer's templates ignore caBundleRef, so the cluster never trusts this CA.";
  return [{ severity: 'warning', message, fix: 'Give it as additionalTrustBundle in installConfigOverrides.', place }];
}

export const assisted: Platform = {
  id: 'assisted',
  formats: [
    {
      name: 'Assisted installer and ZTP',
      judged:
        "what it refuses, the InfraEnv's proxy, and the CA in the overrides. It adds the cluster's domain and networks",
      notJudged: 'a proxy within the overrides; templates of your own',
    },
  ],
  readers: {
    [AGENT_INSTALL]: readAgentClusterInstall,
    [CLUSTER_INSTANCE]: readClusterInstance,
    'SiteConfig.ran.openshift.io': readSiteConfig,
  },
  egress: () => ANY_OPENSHIFT,
  companions: /apiVersion: hive\.openshift\.io/,
  rules: [
    { ...missingProxy, check: withoutProxy },
    { ...unusedCa, check: ignoredCa },
  ],
};
