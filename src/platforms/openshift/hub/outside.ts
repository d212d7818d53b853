import type { Inventory, Manifest } from '../../../core/documents';
import { mapAt, type Path, stringAt } from '../../../core/values';
import type { Egress, Pull, PlatformTopology } from '../../../model';
import { identityProviderOutside, identityProviderRoutes } from '../identity-providers';
import {
  ANY_OPENSHIFT,
  cloudApi,
  hostedOutside,
  IMAGE_SETS,
  mirroredIn,
  mirrorPulls,
  publicMirrorPulls,
} from '../outside';
import { hostedClustersOf } from './read';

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
