/** From a fleet file to objects, with every mistake and its line. */
import type { CheckOptions } from '../audit/analyze';
import {
  withObject,
  atLeast,
  type Diagnostic,
  distinct,
  invalidProp,
  type Severity,
  withoutAcknowledged,
} from '../core/documents/diagnostic';
import { formatRef, identityOf, type Manifest, refOf } from '../core/documents/manifest';
import { credentialsOf } from '../core/props/corporate-proxy';
import { count, dumpObject, formatPath, InputError, quote, remembered, suggest } from '../core/values';
import { byPosition, spanAt, withSpans } from '../files/spans';
import { hasHub } from '../generate/blocks';
import { GenerateContext, Result, generate } from '../generate/pipeline';
import {
  OWN_CLUSTER,
  FLEET_CLUSTER_PROXY,
  generateCluster,
  IMAGE_SET_CONTROLLER_TRUST,
  HUB_PROXY,
} from '../generate/recipes';
import { acknowledgedIn, WRITTEN_PASSWORD } from '../model/writing';
import { concernsHub, vcenterSecretOf } from '../platforms/generators';
import { fileFaults, HUB, withFleetPath } from './blame';
import type { FleetCluster } from './cluster';
import { marksIn } from './marks';
import type { FleetFile } from './read';

export interface FleetObject {
  readonly object: Manifest;
  readonly yaml: string;
  /** More than one cluster makes it. */
  shared: boolean;
  /** It may hold a secret, and with `ignored` nobody has agreed that Git may have it. */
  readonly secrecy?: 'secret' | 'ignored';
}

export interface GeneratedFleet {
  readonly clusters: readonly { readonly cluster: FleetCluster; readonly objects: readonly FleetObject[] }[];
  readonly patch: readonly Manifest[];
  readonly hub: readonly Manifest[];
  readonly unknown: number;
  readonly diagnostics: readonly Diagnostic[];
}

function generateOf({ kind, props, manifests }: FleetCluster, context: GenerateContext): Result {
  return kind === OWN_CLUSTER
    ? generate(FLEET_CLUSTER_PROXY, props, [...manifests.keys()], context)
    : generateCluster(kind, props, {}, context);
}

function patchOf({ imageSetControllerTrust }: FleetFile): Result | undefined {
  return imageSetControllerTrust && generate(IMAGE_SET_CONTROLLER_TRUST, imageSetControllerTrust);
}

/** What the rest of the fleet makes that the user's own hub Proxy depends on. */
function neighboursOf(fleet: FleetFile, cluster: FleetCluster): Manifest[] {
  if (!hasHub([...cluster.manifests.keys()])) return [];
  const objectsOf = (other: FleetCluster): readonly Manifest[] => generateOf(other, {}).objects;
  const patch = patchOf(fleet);
  return [
    ...fleet.clusters
      .filter((other) => other !== cluster)
      .flatMap((other) => remembered(other, 'for a hub', () => objectsOf(other).filter(concernsHub))),
    ...(patch?.objects ?? []).filter(concernsHub),
  ];
}

/** One cluster's objects, and all that is wrong with it, each at its place in the file. */
export function generateEntry(
  fleet: FleetFile,
  cluster: FleetCluster,
  options?: CheckOptions,
): Result & Pick<FleetObject, 'secrecy'> {
  const { kind, props, manifests } = cluster;
  const generated = generateOf(cluster, { ...options, neighbours: neighboursOf(fleet, cluster) });
  const marks = marksIn(generated.objects, cluster.marks);
  const reasons = acknowledgedIn(props);
  const unset = marks.flatMap(({ variable, isSet }) => {
    const message = `The environment variable ${variable}, which the manifests name, is not set.`;
    return isSet ? [] : invalidProp(['manifests'], { message, fix: 'Set it to the secret that stood there.' });
  });
  const isSaid = generated.diagnostics.some(({ id, severity }) => id === WRITTEN_PASSWORD.id && severity === 'error');
  const written = marks.length > 0 && !isSaid ? [{ ...WRITTEN_PASSWORD, prop: ['manifests'] }] : [];
  const found = [
    ...generated.diagnostics,
    ...withObject({ kind, name: cluster.name }, withoutAcknowledged([...unset, ...written], props)),
  ];
  const diagnostics = [...cluster.diagnostics, ...found.map((each) => withFleetPath(fleet.document, cluster, each))];
  const isImported = cluster.marks.isPrivate === true || marks.length > 0;
  const holdsSecret =
    isImported ||
    (props.proxy && credentialsOf(props.proxy)?.kind === 'password') ||
    [...manifests.keys()].some((object) => object.kind === 'Secret');
  const secrecy = isImported && !reasons['private-content'] ? 'ignored' : holdsSecret ? 'secret' : undefined;
  return { ...generated, diagnostics, secrecy };
}

export function generateFleet(
  fleet: FleetFile,
  options?: CheckOptions,
  onProgress?: (done: number, total: number) => void,
): GeneratedFleet {
  const diagnostics = [...fleet.diagnostics];
  let unknown = 0;
  const names = new Map<string, FleetCluster>();
  const made = new Map<string, FleetObject & { owner: FleetCluster }>();
  const secretOwners = new Map<string, string>();
  const fix = 'Give one of them another name or namespace.';
  const refuse = ({ index }: FleetCluster, message: string): number =>
    diagnostics.push(...fileFaults([invalidProp(['name'], { message, fix })], ['clusters', index]));
  const clash = (object: Manifest): string => `${formatRef(refOf(object))}, with different content.`;
  const clusters = fleet.clusters.map((cluster, done) => {
    onProgress?.(done, fleet.clusters.length);
    const generated = generateEntry(fleet, cluster, options);
    diagnostics.push(...generated.diagnostics);
    unknown += generated.unknown;
    const id = `${cluster.namespace ?? ''}/${cluster.name}`;
    const twin = names.get(id);
    const twice = `Two clusters are named ${quote(cluster.name)} in the same namespace`;
    if (twin) refuse(cluster, `${twice}: this and clusters[${twin.index}].`);
    else names.set(id, cluster);
    for (const secret of twin ? [] : generated.objects.flatMap((object) => vcenterSecretOf(object) ?? [])) {
      const owner = secretOwners.get(secret.id);
      secretOwners.set(secret.id, cluster.name);
      const shared = withObject(
        { kind: cluster.kind, name: cluster.name },
        withoutAcknowledged(owner ? [secret.sharedWith(owner)] : [], cluster.props),
      );
      diagnostics.push(...shared.map((each) => withFleetPath(fleet.document, cluster, each)));
    }
    const objects = (twin ? [] : generated.objects).map((object) => {
      const own = { object, yaml: dumpObject(object), shared: false, owner: cluster, secrecy: generated.secrecy };
      const first = made.get(identityOf(object));
      if (!first) made.set(identityOf(object), own);
      else if (first.yaml === own.yaml) first.shared = true;
      else refuse(cluster, `This cluster and ${first.owner.name} both make ${clash(object)}`);
      return first ?? own;
    });
    return { cluster, objects };
  });

  const patch = patchOf(fleet);
  for (const each of patch?.diagnostics ?? [])
    diagnostics.push(...fileFaults([each], each.prop?.[0] === 'proxy' ? [] : ['imageSetControllerTrust']));
  const beside = (): Manifest[] => [...[...made.values()].map(({ object }) => object), ...(patch?.objects ?? [])];
  const hub = fleet.hub && generate(HUB_PROXY, fleet.hub, [], { ...options, neighbours: beside().filter(concernsHub) });
  diagnostics.push(...(hub?.diagnostics ?? []).map((each) => withFleetPath(fleet.document, HUB, each)));
  for (const object of hub?.objects ?? []) {
    const owner = made.get(identityOf(object))?.owner;
    if (owner)
      diagnostics.push(
        ...fileFaults([
          invalidProp(['hub'], {
            message: `The hub and ${owner.name} both make ${formatRef(refOf(object))}.`,
            fix: 'Keep one of them.',
          }),
        ]),
      );
  }
  return {
    clusters,
    patch: patch?.objects ?? [],
    hub: hub?.objects ?? [],
    diagnostics,
    unknown: unknown + (hub?.unknown ?? 0),
  };
}

/** Those from a severity up, in the order of the file. A mistake in the defaults is told once, not for each cluster. */
export function locateInFleet(
  { document, clusters }: FleetFile,
  diagnostics: readonly Diagnostic[],
  mildest: Severity,
): Diagnostic[] {
  const shown = distinct(
    diagnostics.filter(({ severity }) => atLeast(severity, mildest)),
    'fleetPath',
  );
  const origins = new Map(clusters.flatMap(({ manifests }) => [...manifests]));
  const isInManifests = ({ place }: Diagnostic): boolean => place !== undefined && origins.has(place.object);
  const inFleet = shown
    .filter((each) => !isInManifests(each))
    .map(({ fleetPath = [], ...each }) =>
      each.span
        ? each
        : {
            ...each,
            message: `${formatPath(fleetPath)}: ${each.message}`,
            span: spanAt({ document, path: [] }, fleetPath, undefined, fleetPath.includes('credentials')),
          },
    );
  return [...inFleet.sort(byPosition), ...withSpans({ origins }, shown.filter(isInManifests))].map((each) => ({
    ...each,
    edits: undefined,
  }));
}

/** `wanted` is a name, or `namespace/name`. */
export function findCluster({ clusters, document }: FleetFile, wanted: string): FleetCluster {
  const full = ({ namespace, name }: FleetCluster): string => `${namespace ?? ''}/${name}`;
  const found = clusters.filter((cluster) => cluster.name === wanted || full(cluster) === wanted);
  if (found[0] && found.length === 1) return found[0];
  const names = clusters.map(({ name }) => name);
  const problem =
    found.length > 1
      ? `has ${count(found.length, 'cluster')} named ${quote(wanted)}. Use one of ${found.map(full).join(', ')}.`
      : `has no cluster ${quote(wanted)}. ${names.length > 0 ? suggest(wanted, names).slice(0, 300) : 'Add it.'}`;
  throw new InputError(`${document.source.name} ${problem}`);
}
