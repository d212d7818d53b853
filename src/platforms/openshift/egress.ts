/**
 * What OpenShift needs from the internet: the egress lists of openshift/osd-network-verifier 6137bdf, and
 * modules/configuring-firewall.adoc of openshift/openshift-docs.
 */
import { fieldAt, fieldsAt, type Inventory, type Manifest, nameOf } from '../../core/documents';
import { hostIn } from '../../core/network';
import { itemPaths, mapAt, type Path, remembered, stringAt, unique, words } from '../../core/values';
import {
  type Egress,
  type Mirrored,
  outsideCall,
  outsideCalls,
  type PlatformTopology,
  type Pull,
  type Route,
  routesTo,
} from '../../model';
import { dotted, hostsIn } from '../../model/reading';
import { registryNamed } from '../shared/registries';
import { PROXY_TYPE } from './common';
import { platformTypeOf } from './hosted-endpoints';
import { hostedClustersOf } from './management-cluster';

const RELEASES = 'quay.io/openshift-release-dev';

const CATALOGS: Pull = {
  image: 'registry.redhat.io/redhat/redhat-operator-index',
  isRepository: true,
  what: "OperatorHub's catalogs and operators",
  required: true,
};

/** A release that was copied elsewhere still names its components at Quay. */
function releasePulls(images: readonly string[]): Pull[] {
  const releases =
    images.length > 0 ? images.map((image) => ({ image })) : [{ image: `${RELEASES}/ocp-release`, isRepository: true }];
  return [
    ...releases.map((each) => ({ ...each, what: 'the release', required: true })),
    { image: `${RELEASES}/ocp-v4.0-art-dev`, isRepository: true, what: "the release's components", required: true },
  ];
}

const RED_HAT_SERVICES: readonly Route[] = [
  ...outsideCalls('operators', 'the update service', ['api.openshift.com'], true),
  ...outsideCalls('operators', 'the signatures of releases', ['mirror.openshift.com'], true),
  ...outsideCalls('operators', 'telemetry', ['infogw.api.openshift.com', 'console.redhat.com'], false),
];

export const IMAGE_SETS: readonly Route[] = outsideCalls(
  'image set controllers',
  'the list of release images',
  ['github.com'],
  true,
);

function awsHosts(region: string): string[] {
  const regional = `sts.${region} ec2.${region} elasticloadbalancing.${region} tagging.${region} *.s3.${region} *.s3.dualstack.${region}`;
  if (region.startsWith('cn-')) return under('amazonaws.com.cn', regional);
  if (region.startsWith('us-gov-')) return under('amazonaws.com', regional);
  return isOwnPartition(region) ? [] : under('amazonaws.com', `sts ec2 iam route53 tagging.us-east-1 ${regional}`);
}

/** China, GovCloud and the isolated regions share no global host with the rest of AWS. */
function isOwnPartition(region: string): boolean {
  return /^(cn|us-gov|eusc|\w+-iso\w?)-/.test(region);
}

function under(domain: string, names: string): string[] {
  return words(names).map((name) => `${name}.${domain}`);
}

/** `platform` is the path of the map that has a key for the cloud, such as `aws`. */
function cloudHosts(cloud: string, object: Manifest, platform: Path): { hosts: string[]; isWhole: boolean } {
  const field = (key: string): string | undefined => stringAt(object, [...platform, cloud, key]);
  switch (cloud) {
    case 'aws': {
      const region = /^[a-z0-9-]+$/.exec(field('region') ?? '')?.[0] ?? '*';
      return { hosts: awsHosts(region), isWhole: !isOwnPartition(region) };
    }
    case 'azure':
      return [undefined, '', 'AzurePublicCloud'].includes(field('cloudName') ?? field('cloud'))
        ? { hosts: ['management.azure.com', 'login.microsoftonline.com', '*.blob.core.windows.net'], isWhole: true }
        : { hosts: [], isWhole: false };
    case 'gcp': {
      const names = 'compute cloudresourcemanager iam iamcredentials serviceusage oauth2 storage dns';
      return { hosts: ['accounts.google.com', ...under('googleapis.com', names)], isWhole: true };
    }
    default:
      return { hosts: [], isWhole: !['ibmcloud', 'powervs', 'openstack'].includes(cloud) };
  }
}

/** `cloud` is in either letter case. */
export function cloudApi(cloud: string, object: Manifest, platform: Path): Required<Pick<Egress, 'calls' | 'gaps'>> {
  const name = cloud.toLowerCase();
  const { hosts, isWhole } = cloudHosts(name, object, platform);
  const own = hostsIn(fieldsAt(object, [...platform, name, 'serviceEndpoints'], 'url'));
  return {
    calls: [
      ...outsideCalls('operators', "the cloud's API", hosts, true),
      ...routesTo(own, outsideCall('operators', "the cloud's API", true)),
    ],
    gaps: isWhole ? [] : [`The hosts of the API of ${cloud} are not all known for this cluster, so add them yourself.`],
  };
}

/** OpenShift asks the mirrors of these lists only for an image that is named by its digest. */
export function mirroredIn(object: Manifest, ...lists: Path[]): Mirrored[] {
  return lists
    .flatMap((path) => fieldsAt(object, path, 'source'))
    .map(({ value }) => ({ source: value, onlyByDigest: true }));
}

/** A mirror is a registry like any other, with its token and blob hosts. */
export function mirrorPulls(object: Manifest, ...lists: Path[]): Pull[] {
  return lists
    .flatMap((list) => itemPaths(object, list))
    .flatMap((item) => fieldsAt(object, [...item, 'mirrors']))
    .map(({ value }) => ({ image: `${value}/image`, isRepository: true, what: 'a mirror', required: true }));
}

/** For a cluster whose routes lead to its own mirrors already. */
export function publicMirrorPulls(object: Manifest, ...lists: Path[]): Pull[] {
  return mirrorPulls(object, ...lists).filter(({ image }) => registryNamed(hostIn(image) ?? ''));
}

function releasesOf(objects: readonly Manifest[]): string[] {
  return unique(objects.flatMap((object) => stringAt(object, ['spec', 'release', 'image']) ?? []));
}

/** `pools` are its NodePools. HyperShift asks the mirrors for a release by its tag too. */
export function hostedOutside(cluster: Manifest, pools: readonly Manifest[]): Required<Omit<Egress, 'settings'>> {
  const cloud = cloudApi(platformTypeOf(cluster), cluster, ['spec', 'platform']);
  const logins = identityProviderOutside(cluster, HOSTED_PROVIDERS);
  const mirrored = mirroredIn(cluster, ['spec', 'imageContentSources']);
  const pulls = [
    ...releasePulls(releasesOf([cluster, ...pools])).map((pull) => ({ ...pull, takesAnyMirror: true })),
    CATALOGS,
    ...publicMirrorPulls(cluster, ['spec', 'imageContentSources']),
  ];
  return {
    pulls,
    calls: [...RED_HAT_SERVICES, ...cloud.calls, ...logins.calls],
    mirrored,
    gaps: [...cloud.gaps, ...logins.gaps],
  };
}

/** For a cluster whose manifests name no release. */
export const ANY_OPENSHIFT = {
  pulls: [...releasePulls([]), CATALOGS],
  calls: RED_HAT_SERVICES,
} as const satisfies Egress;

export const HOSTED_PROVIDERS: Path = ['spec', 'configuration', 'oauth', 'identityProviders'];

/** Where each type of provider has its URL. LDAP is no HTTP, and a request header's provider is dialled by browsers. */
const PROVIDER_URLS = ['openID.issuer', 'gitlab.url', 'github.hostname', 'keystone.url', 'basicAuth.url'].map(dotted);
const PUBLIC_PROVIDERS: Readonly<Record<string, string>> = { GitHub: 'github.com', Google: 'accounts.google.com' };

/** A hosted cluster's OAuth server dials them through its konnectivity sidecar, which has the cluster's proxy and list. */
export function identityProviderRoutes(object: Manifest, list: Path): Route[] {
  const urls = itemPaths(object, list).flatMap((path) => {
    const own = PROVIDER_URLS.flatMap((field) => fieldAt(object, [...path, ...field]) ?? []);
    const type = fieldAt(object, [...path, 'type']);
    const value = PUBLIC_PROVIDERS[type?.value ?? ''];
    return own.length === 0 && type && typeof value === 'string' ? { ...type, value } : own;
  });
  const call = { from: 'OAuth servers', purpose: 'identity-provider', to: 'an identity provider' };
  return routesTo(hostsIn(urls), { way: 'either', otherwise: 'logins fail', severity: 'info', ...call });
}

/** Where the OAuth server asks a public provider who the user is: its github.go and google.go. */
const USER_APIS: Readonly<Record<string, string>> = { GitHub: 'api.github.com', Google: 'www.googleapis.com' };

/** What logins need beyond `identityProviderRoutes`. */
export function identityProviderOutside(object: Manifest, list: Path): Required<Pick<Egress, 'calls' | 'gaps'>> {
  const types = itemPaths(object, list)
    .filter((path) => !stringAt(object, [...path, 'github', 'hostname']))
    .flatMap((path) => stringAt(object, [...path, 'type']) ?? []);
  const hosts = Object.entries(USER_APIS).flatMap(([type, name]) => (types.includes(type) ? name : []));
  return {
    calls: outsideCalls('OAuth servers', 'an identity provider', hosts, true),
    gaps: types.includes('LDAP')
      ? ['An LDAP provider is never dialled through a proxy, and is not listed. The firewall must allow it.']
      : [],
  };
}

const NO_HUB =
  "A hosted control plane runs on the hub, whose Proxy is not in the input. The hub needs its cluster's hosts too, from its own addresses.";
const BEHIND_HUB =
  "KubeVirt machines on the hub's pod network reach the proxy from the addresses of the hub's nodes, so allow those too.";

export function outsideOfHosted({ object, parts, inventory }: PlatformTopology): Egress {
  const { calls, gaps, ...rest } = hostedOutside(object, parts);
  const hasHub = inventory.ofType(PROXY_TYPE).length > 0;
  const hasImageSets = remembered(inventory, 'has image sets', () =>
    inventory.objects.some((each) => nameOf(each).startsWith('cluster-image-set-')),
  );
  return {
    ...rest,
    calls: [...calls, ...(hasImageSets && !hasHub ? IMAGE_SETS : [])],
    gaps: [...gaps, ...(hasHub ? [] : [NO_HUB]), ...(platformTypeOf(object) === 'KubeVirt' ? [BEHIND_HUB] : [])],
  };
}

const AGENT: Pull = {
  image: 'registry.redhat.io/multicluster-engine',
  isRepository: true,
  what: "the discovery image's agent",
  required: true,
};

function ofInstallConfig(object: Manifest): Egress {
  const [platform = 'none'] = Object.keys(mapAt(object, ['platform']));
  const { calls, gaps } = cloudApi(platform, object, ['platform']);
  const lists = [['imageContentSources'], ['imageDigestSources']];
  return {
    pulls: [...ANY_OPENSHIFT.pulls, ...publicMirrorPulls(object, ...lists)],
    calls: [...ANY_OPENSHIFT.calls, ...calls],
    gaps,
    mirrored: mirroredIn(object, ...lists),
  };
}

const MIRROR_SETS = [
  { type: 'ImageDigestMirrorSet.config.openshift.io', list: ['spec', 'imageDigestMirrors'], onlyByTag: false },
  {
    type: 'ImageContentSourcePolicy.operator.openshift.io',
    list: ['spec', 'repositoryDigestMirrors'],
    onlyByTag: false,
  },
  { type: 'ImageTagMirrorSet.config.openshift.io', list: ['spec', 'imageTagMirrors'], onlyByTag: true },
];
const PROVIDERS: Path = ['spec', 'identityProviders'];

/** What the cluster's other objects in the input name: mirrors, catalogs and identity providers. */
function ofNeighbours(inventory: Inventory): Egress[] {
  const mirrors = MIRROR_SETS.flatMap(({ type, list, onlyByTag }) =>
    inventory.ofType(type).map((set) => ({
      pulls: mirrorPulls(set, list),
      mirrored: mirroredIn(set, list).map(({ source }) => ({ source, onlyByTag, onlyByDigest: !onlyByTag })),
    })),
  );
  const catalogs = inventory
    .ofType('CatalogSource.operators.coreos.com')
    .flatMap((catalog) => stringAt(catalog, ['spec', 'image']) ?? [])
    .map((image) => ({ image, what: 'a catalog', required: true }));
  const logins = inventory
    .ofType('OAuth.config.openshift.io')
    .flatMap((oauth) => [
      { calls: identityProviderRoutes(oauth, PROVIDERS) },
      identityProviderOutside(oauth, PROVIDERS),
    ]);
  return [...mirrors, { pulls: catalogs }, ...logins];
}

/** A hub also pulls each hosted control plane, and its controllers call each cluster's cloud. */
function ofProxy(object: Manifest, inventory: Inventory): Egress {
  const hosted = hostedClustersOf(object, inventory).map((cluster) => hostedOutside(cluster, []));
  const neighbours = ofNeighbours(inventory);
  const all: Egress[] = [ANY_OPENSHIFT, { calls: hosted.length > 0 ? IMAGE_SETS : [] }, ...hosted, ...neighbours];
  return {
    pulls: all.flatMap(({ pulls = [] }) => pulls),
    calls: all.flatMap(({ calls = [] }) => calls),
    mirrored: neighbours.flatMap(({ mirrored = [] }) => mirrored),
    gaps: [
      "A Proxy shows neither its cluster's cloud nor its operators, which may need further hosts.",
      ...neighbours.flatMap(({ gaps = [] }) => gaps),
    ],
  };
}

export function outsideOfOpenshift({ object, inventory }: PlatformTopology): Egress {
  if (object.kind === 'Build') return { gaps: ['What builds fetch is not known.'] };
  if (object.kind === 'InfraEnv') return { pulls: [AGENT] };
  return object.kind === 'Proxy' ? ofProxy(object, inventory) : ofInstallConfig(object);
}
