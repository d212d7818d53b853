/**
 * What OpenShift needs from the internet: the egress lists of openshift/osd-network-verifier 6137bdf, and
 * modules/configuring-firewall.adoc of openshift/openshift-docs.
 */
import { annotation, fieldAt, fieldsAt, type Inventory, type Manifest, nameOf } from '../../core/documents';
import { formatDestination, host, hostIn } from '../../core/network';
import { itemPaths, mapAt, type Path, remembered, stringAt, unique, uniqueBy, valueAt, words } from '../../core/values';
import { type Egress, outsideCall, outsideCalls, type PlatformTopology, type Pull } from '../../model/platform';
import { dotted, hostsIn } from '../../model/reading';
import { type Route, routesTo } from '../../model/route';
import { registryNamed } from '../shared/registries';
import { CONTENT_SOURCES, INSTALL_MIRRORS, mirrorsIn, PROXY_TYPE } from './common';
import { platformTypeOf } from './hosted-endpoints';
import { hostedClustersOf } from './management-cluster';

const RELEASES = 'quay.io/openshift-release-dev';
const CATALOGS = repository('registry.redhat.io/redhat/redhat-operator-index', "OperatorHub's catalogs and operators");
const AGENT = repository('registry.redhat.io/multicluster-engine', "the discovery image's agent");

function repository(image: string, what: string): Pull {
  return { image, isRepository: true, what, required: true };
}

function combined(all: readonly Egress[]): Egress {
  return {
    pulls: all.flatMap(({ pulls = [] }) => pulls),
    calls: all.flatMap(({ calls = [] }) => calls),
    mirrored: all.flatMap(({ mirrored = [] }) => mirrored),
    gaps: all.flatMap(({ gaps = [] }) => gaps),
  };
}

/** A release that was copied elsewhere still names its components at Quay. */
function releasePulls(images: readonly string[]): Pull[] {
  const named = images.map((image) => ({ image, what: 'the release', required: true }));
  const releases = named.length > 0 ? named : [repository(`${RELEASES}/ocp-release`, 'the release')];
  return [...releases, repository(`${RELEASES}/ocp-v4.0-art-dev`, "the release's components")];
}

const RED_HAT_SERVICES: readonly Route[] = [
  ...outsideCalls('operators', 'the update service', ['api.openshift.com'], true),
  ...outsideCalls('operators', 'the signatures of releases', ['mirror.openshift.com'], true),
  ...outsideCalls('operators', 'telemetry', ['infogw.api.openshift.com', 'console.redhat.com'], false),
];

const IMAGE_SETS = outsideCalls('image set controllers', 'the list of release images', ['github.com'], true);

/** For a cluster whose manifests name no release. */
export const ANY_OPENSHIFT: Egress = { pulls: [...releasePulls([]), CATALOGS], calls: RED_HAT_SERVICES };

function under(domain: string, names: string): string[] {
  return words(names).map((name) => `${name}.${domain}`);
}

/** `block` is the cloud's own map in the platform. */
function cloudHosts(cloud: string, block: unknown): [hosts: string[], areAll: boolean] {
  if (cloud === 'aws') {
    const region = /^[a-z0-9-]+$/.exec(stringAt(block, ['region']) ?? '')?.[0] ?? '*';
    const regional = `sts.${region} ec2.${region} elasticloadbalancing.${region} tagging.${region} *.s3.${region} *.s3.dualstack.${region}`;
    // China, GovCloud and the isolated regions share no global host with the rest of AWS.
    if (region.startsWith('cn-')) return [under('amazonaws.com.cn', regional), false];
    if (region.startsWith('us-gov-')) return [under('amazonaws.com', regional), false];
    if (/^(eusc|\w+-iso\w?)-/.test(region)) return [[], false];
    return [under('amazonaws.com', `sts ec2 iam route53 tagging.us-east-1 ${regional}`), true];
  }
  if (cloud === 'gcp') {
    const names = 'compute cloudresourcemanager iam iamcredentials serviceusage oauth2 storage dns';
    return [['accounts.google.com', ...under('googleapis.com', names)], true];
  }
  const environment = stringAt(block, ['cloudName']) ?? stringAt(block, ['cloud']) ?? 'AzurePublicCloud';
  if (cloud === 'azure' && environment === 'AzurePublicCloud')
    return [['management.azure.com', 'login.microsoftonline.com', '*.blob.core.windows.net'], true];
  return [[], !['azure', 'ibmcloud', 'powervs', 'openstack'].includes(cloud)];
}

/** `cloud` is in either letter case, and `platform` is the path of the map that has a key for it. */
function cloudEgress(cloud: string, object: Manifest, platform: Path): Egress {
  const path = [...platform, cloud.toLowerCase()];
  const [hosts, areAll] = cloudHosts(cloud.toLowerCase(), valueAt(object, path));
  const own = hostsIn(fieldsAt(object, [...path, 'serviceEndpoints'], 'url'));
  const destinations = [...hosts.map((name) => host(name, 443)), ...own];
  return {
    calls: routesTo(destinations, outsideCall('operators', "the cloud's API", true)),
    gaps: areAll ? [] : [`The hosts of the API of ${cloud} are not all known for this cluster, so add them yourself.`],
  };
}

/**
 * A mirror is a registry like any other, with its token and blob hosts. OpenShift asks it for an image that is named by
 * its digest, or else by its tag. `areRouted`: the cluster's routes lead to its own mirrors already.
 */
function mirrorEgress(object: Manifest, lists: readonly Path[], areRouted: boolean, onlyByTag = false): Egress {
  const mirrors = mirrorsIn(object, lists).map(({ value }) => repository(`${value}/image`, 'a mirror'));
  const sources = lists.flatMap((path) => fieldsAt(object, path, 'source'));
  return {
    pulls: mirrors.filter(({ image }) => !areRouted || registryNamed(hostIn(image) ?? '')),
    mirrored: sources.map(({ value }) => ({ source: value, onlyByTag, onlyByDigest: !onlyByTag })),
  };
}

/** The names of the identity providers that are to be dialled direct. */
export const DIRECT_PROVIDERS_ANNOTATION = 'cdk8s-noproxy/direct-identity-providers';
export const HOSTED_PROVIDERS: Path = ['spec', 'configuration', 'oauth', 'identityProviders'];

/** Where each type of provider has its URL. LDAP is no HTTP, and a request header's provider is dialled by browsers. */
const PROVIDER_URLS = ['openID.issuer', 'gitlab.url', 'github.hostname', 'keystone.url', 'basicAuth.url'].map(dotted);
const PUBLIC_PROVIDERS: Readonly<Record<string, string>> = { GitHub: 'github.com', Google: 'accounts.google.com' };
/** Where the OAuth server asks a public provider who the user is: its github.go and google.go. */
const USER_APIS: Readonly<Record<string, string>> = { GitHub: 'api.github.com', Google: 'www.googleapis.com' };

/** A hosted cluster's OAuth server dials them through its konnectivity sidecar, which has the cluster's proxy and list. */
export function identityProviderRoutes(object: Manifest, list: Path): Route[] {
  const names = annotation(object, DIRECT_PROVIDERS_ANNOTATION)?.value.split(',') ?? [];
  const direct = names.map((name) => name.trim());
  const call = {
    from: 'OAuth servers',
    purpose: 'identity-provider',
    to: 'an identity provider',
    otherwise: 'logins fail',
  };
  const routes = itemPaths(object, list).flatMap((path) => {
    const own = PROVIDER_URLS.flatMap((field) => fieldAt(object, [...path, ...field]) ?? []);
    const type = fieldAt(object, [...path, 'type']);
    const value = PUBLIC_PROVIDERS[type?.value ?? ''];
    const isPublic = own.length === 0 && type && typeof value === 'string';
    const hosts = hostsIn(isPublic ? [{ ...type, value }] : own);
    if (!direct.includes(stringAt(object, [...path, 'name']) ?? ''))
      return routesTo(hosts, { way: 'either', severity: 'info', ...call });
    const userApi = isPublic ? [host(USER_APIS[type.value] ?? value, 443)] : [];
    return routesTo([...hosts, ...userApi], { severity: 'warning', ...call });
  });
  return uniqueBy(routes, ({ way, destination }) => `${way} ${formatDestination(destination)}`);
}

/** What logins need beyond `identityProviderRoutes`. */
function loginEgress(object: Manifest, list: Path): Egress {
  const types = itemPaths(object, list)
    .filter((path) => !stringAt(object, [...path, 'github', 'hostname']))
    .flatMap((path) => stringAt(object, [...path, 'type']) ?? []);
  const hosts = Object.entries(USER_APIS).flatMap(([type, name]) => (types.includes(type) ? name : []));
  const ldap = 'Connections to an LDAP provider never use the proxy, so it is not listed. The firewall must allow it.';
  const calls = outsideCalls('OAuth servers', 'an identity provider', hosts, true);
  return { calls, gaps: types.includes('LDAP') ? [ldap] : [] };
}

/** HyperShift asks the mirrors for a release by its tag too. */
function ofHostedCluster(cluster: Manifest, pools: readonly Manifest[]): Egress {
  const images = [cluster, ...pools].flatMap((object) => stringAt(object, ['spec', 'release', 'image']) ?? []);
  const releases = releasePulls(unique(images)).map((pull) => ({ ...pull, takesAnyMirror: true }));
  return combined([
    { pulls: [...releases, CATALOGS], calls: RED_HAT_SERVICES },
    mirrorEgress(cluster, [CONTENT_SOURCES], true),
    cloudEgress(platformTypeOf(cluster), cluster, ['spec', 'platform']),
    loginEgress(cluster, HOSTED_PROVIDERS),
  ]);
}

const NO_HUB =
  "A hosted control plane runs on the hub (the management cluster), whose Proxy is not in the input. Allow the same hosts from the hub's addresses too.";
const BEHIND_HUB =
  "KubeVirt machines on the hub's pod network reach the proxy from the addresses of the hub's nodes, so allow those too.";

export function hostedEgress({ object, parts, inventory }: PlatformTopology): Egress {
  const hasHub = inventory.ofType(PROXY_TYPE).length > 0;
  const hasImageSets = remembered(inventory, 'has image sets', () =>
    inventory.objects.some((each) => nameOf(each).startsWith('cluster-image-set-')),
  );
  const gaps = [...(hasHub ? [] : [NO_HUB]), ...(platformTypeOf(object) === 'KubeVirt' ? [BEHIND_HUB] : [])];
  return combined([ofHostedCluster(object, parts), { calls: hasImageSets && !hasHub ? IMAGE_SETS : [], gaps }]);
}

const MIRROR_SETS = [
  ['ImageDigestMirrorSet.config.openshift.io', 'imageDigestMirrors'],
  ['ImageContentSourcePolicy.operator.openshift.io', 'repositoryDigestMirrors'],
  ['ImageTagMirrorSet.config.openshift.io', 'imageTagMirrors'],
] as const;
const PROVIDERS: Path = ['spec', 'identityProviders'];

/** It goes by the cluster's other objects in the input. A hub also pulls each hosted control plane, and calls its cloud. */
function ofProxy(object: Manifest, inventory: Inventory): Egress {
  const hosted = hostedClustersOf(object, inventory).map((cluster) => ofHostedCluster(cluster, []));
  const mirrors = MIRROR_SETS.flatMap(([type, key]) =>
    inventory.ofType(type).map((set) => mirrorEgress(set, [['spec', key]], false, key === 'imageTagMirrors')),
  );
  const sources = inventory.ofType('CatalogSource.operators.coreos.com');
  const images = sources.flatMap((source) => stringAt(source, ['spec', 'image']) ?? []);
  const catalogs = images.map((image) => ({ image, what: 'a catalog', required: true }));
  const logins = inventory
    .ofType('OAuth.config.openshift.io')
    .flatMap((oauth) => [{ calls: identityProviderRoutes(oauth, PROVIDERS) }, loginEgress(oauth, PROVIDERS)]);
  const gaps = ["A Proxy object does not show its cluster's cloud or operators, which may need further hosts."];
  const ofHub =
    hosted.length > 0 ? [{ calls: IMAGE_SETS }, ...hosted.map(({ pulls, calls }) => ({ pulls, calls }))] : [];
  return combined([{ gaps }, ANY_OPENSHIFT, ...ofHub, ...mirrors, { pulls: catalogs }, ...logins]);
}

export function standaloneEgress({ object, inventory }: PlatformTopology): Egress {
  if (object.kind === 'Build') return { gaps: ['The hosts that builds download from are not known.'] };
  if (object.kind === 'InfraEnv') return { pulls: [AGENT] };
  if (object.kind === 'Proxy') return ofProxy(object, inventory);
  const [cloud = 'none'] = Object.keys(mapAt(object, ['platform']));
  const mirrors = mirrorEgress(object, INSTALL_MIRRORS, true);
  return combined([ANY_OPENSHIFT, mirrors, cloudEgress(cloud, object, ['platform'])]);
}
