/**
 * What OpenShift needs from the internet: the egress lists of openshift/osd-network-verifier 6137bdf, and
 * modules/configuring-firewall.adoc of openshift/openshift-docs.
 */
import { fieldsAt, type Manifest } from '../../core/documents';
import { hostIn } from '../../core/network';
import { itemPaths, type Path, stringAt, unique, words } from '../../core/values';
import { type Mirrored, type Egress, outsideCall, outsideCalls, type Pull, type Route, routesTo } from '../../model';
import { hostsIn } from '../../model/reading';
import { registryNamed } from '../shared/registries';
import { platformTypeOf } from './hosted-endpoints';
import { HOSTED_PROVIDERS, identityProviderOutside } from './identity-providers';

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
