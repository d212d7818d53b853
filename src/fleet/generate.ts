/** From a fleet file to objects, with every mistake and its line. */
import type { CheckOptions } from '../audit/analyze';
import { type Diagnostic, invalidProp, withObject, withoutAcknowledged } from '../core/documents/diagnostic';
import { createInventory, type Inventory } from '../core/documents/inventory';
import { formatRef, identityOf, type Manifest, refOf } from '../core/documents/manifest';
import { credentialsOf } from '../core/props/corporate-proxy';
import { dumpObject, type Message, quote, remembered, valueAt } from '../core/values';
import { hasHub } from '../generate/blocks';
import { generate, type GenerateContext, type Result } from '../generate/pipeline';
import {
  FLEET_CLUSTER_PROXY,
  generateCluster,
  HUB_PROXY,
  IMAGE_SET_CONTROLLER_TRUST,
  OWN_CLUSTER,
} from '../generate/recipes';
import { sharedBetween, WRITTEN_PASSWORD } from '../model/writing';
import {
  classesLackedBy,
  concernsHub,
  delivered,
  patchedOf,
  unwrapped,
  vcenterSecretOf,
} from '../platforms/generators';
import type { FleetCluster } from './cluster';
import { atFleetPath, inLayers } from './locate';
import { marksIn } from './marks';
import { hasUnrecordedImports, unrecordedRemovals } from './migrate-import';
import { type Entry, generateManagement } from './pods';
import { type FleetFile, HUB_LAYERS } from './read';

export interface FleetObject {
  object: Manifest;
  yaml: string;
  /** More than one cluster makes it. */
  shared: boolean;
  /** It may hold a secret, and with `ignored` nobody has agreed that Git may have it. */
  readonly secrecy?: 'secret' | 'ignored';
}

export interface GeneratedFleet {
  readonly clusters: readonly { readonly cluster: FleetCluster; readonly objects: readonly FleetObject[] }[];
  readonly patch: readonly Manifest[];
  readonly hub: readonly Manifest[];
  readonly management: readonly Manifest[];
  readonly unknown: number;
  readonly diagnostics: readonly Diagnostic[];
}

/** What an entry may take a ClusterClass from. What `import` kept out of Git would get there with another entry. */
function lendable({ clusters }: FleetFile): Inventory {
  const isOpen = ({ manifests, marks }: FleetCluster): boolean =>
    !marks.isPrivate && marksIn([...manifests.keys()], marks).length === 0;
  const objects = (): Manifest[] => clusters.filter(isOpen).flatMap(({ manifests }) => [...manifests.keys()]);
  return remembered(clusters, 'to lend', () => createInventory(objects()));
}

function generateOf(fleet: FleetFile, { kind, props, manifests }: FleetCluster, context: GenerateContext): Result {
  if (kind !== OWN_CLUSTER) return generateCluster(kind, props, {}, context);
  const own = [...manifests.keys()];
  const classes = props.proxy ? classesLackedBy(own, () => lendable(fleet)) : [];
  return generate(FLEET_CLUSTER_PROXY, props, [...classes, ...own], context);
}

function patchOf({ imageSetControllerTrust }: FleetFile): Result | undefined {
  return imageSetControllerTrust && generate(IMAGE_SET_CONTROLLER_TRUST, imageSetControllerTrust);
}

/** What the rest of the fleet makes that the user's own hub Proxy depends on. */
function neighboursOf(fleet: FleetFile, cluster: FleetCluster): Manifest[] {
  if (!hasHub([...cluster.manifests.keys()])) return [];
  const objectsOf = (other: FleetCluster): readonly Manifest[] => generateOf(fleet, other, {}).objects;
  const patch = patchOf(fleet);
  return [
    ...fleet.clusters
      .filter((other) => other !== cluster)
      .flatMap((other) => remembered(other, 'for a hub', () => objectsOf(other).filter(concernsHub))),
    ...(patch?.objects ?? []).filter(concernsHub),
  ];
}

/** Clusters of one namespace may get their add-ons from one ConfigMap, whose list then has to serve them all. */
function peersOf(fleet: FleetFile, cluster: FleetCluster): Result[] {
  return fleet.clusters
    .filter((other) => other !== cluster && other.namespace === cluster.namespace)
    .map((other) => remembered(other, 'as a peer', () => generateOf(fleet, other, { peers: null })));
}

function located(fleet: FleetFile, cluster: FleetCluster, found: readonly Diagnostic[]): Diagnostic[] {
  const { kind, name, props, layers } = cluster;
  return inLayers(fleet.document.value, layers, withObject({ kind, name }, withoutAcknowledged(found, props)));
}

/** One cluster's objects, and all that is wrong with it, each at its place in the file. */
export function generateEntry(
  fleet: FleetFile,
  cluster: FleetCluster,
  options?: CheckOptions,
): Result & Pick<FleetObject, 'secrecy'> {
  const { props, manifests } = cluster;
  const result = generateOf(fleet, cluster, {
    ...options,
    neighbours: neighboursOf(fleet, cluster),
    peers: () => peersOf(fleet, cluster),
  });
  const generated = { ...result, objects: result.objects.filter((object) => !result.unused.includes(object)) };
  const marks = marksIn(generated.objects, cluster.marks);

  const unset = marks.flatMap(({ variable, isSet }) => {
    const message = `The environment variable ${variable}, which the manifests name, is not set.`;
    const fix = 'Set it to the secret that import took out of the manifests.';
    return isSet ? [] : invalidProp(['manifests'], { id: 'unset-variable', data: { variable }, message, fix });
  });
  const isSaid = generated.diagnostics.some(({ id, severity }) => id === WRITTEN_PASSWORD.id && severity === 'error');
  const written = marks.length > 0 && !isSaid ? [{ ...WRITTEN_PASSWORD, prop: ['manifests'] }] : [];
  const diagnostics = located(fleet, cluster, [...cluster.diagnostics, ...generated.diagnostics, ...unset, ...written]);
  const isImported = cluster.marks.isPrivate === true || marks.length > 0;
  const holdsSecret =
    isImported ||
    (props.proxy && credentialsOf(props.proxy)?.kind === 'password') ||
    [...manifests.keys()].some((object) => object.kind === 'Secret');
  const secrecy =
    isImported && !valueAt(props, ['acknowledge', 'private-content']) ? 'ignored' : holdsSecret ? 'secret' : undefined;
  return { ...generated, diagnostics, secrecy };
}

/** By their identities. */
type MadeObjects = Map<string, FleetObject & { owner: FleetCluster }>;
type Register = (cluster: FleetCluster, generated: ReturnType<typeof generateEntry>) => FleetObject[];

/** Takes the clusters' objects in turn, and refuses those that two clusters cannot share. */
function createRegistry(fleet: FleetFile, made: MadeObjects, diagnostics: Diagnostic[]): Register {
  const names = new Map<string, FleetCluster>();
  const secretOwners = new Map<string, string>();
  return (cluster, { objects, secrecy }) => {
    const { name, namespace = '', index } = cluster;
    const refuse = (id: string, data: Message['data'], message: string): void => {
      const fix = 'Give one of them another name or namespace.';
      diagnostics.push(...atFleetPath(['clusters', index], [invalidProp(['name'], { id, data, message, fix })]));
    };
    const twin = names.get(`${namespace}/${name}`);
    if (twin) {
      const message = `Two clusters are named ${quote(name)} in the same namespace: this and clusters[${twin.index}].`;
      refuse('name-taken', { name }, message);
      return [];
    }
    names.set(`${namespace}/${name}`, cluster);
    return objects.map(delivered).map((object) => {
      const secret = vcenterSecretOf(object);
      const owner = secret && secretOwners.get(secret.id);
      if (secret && owner) diagnostics.push(...located(fleet, cluster, [secret.sharedWith(owner)]));
      if (secret) secretOwners.set(secret.id, name);
      const own = { object, yaml: dumpObject(object), shared: false, owner: cluster, secrecy };
      const first = made.get(identityOf(object));
      const joint =
        first && first.yaml !== own.yaml && (patchedOf(first.object, object) ?? sharedBetween(first.object, object));
      if (!first) made.set(identityOf(object), own);
      else if (first.yaml === own.yaml) first.shared = true;
      else if (joint) Object.assign(first, { object: joint, yaml: dumpObject(joint), shared: true });
      else {
        const both = `This cluster and ${first.owner.name} both make ${formatRef(refOf(object))}`;
        refuse('object-differs', { ...refOf(object) }, `${both}, with different content.`);
      }
      return first ?? own;
    });
  };
}

export function generateFleet(
  fleet: FleetFile,
  options?: CheckOptions,
  onProgress?: (done: number, total: number) => void,
): GeneratedFleet {
  const diagnostics = [...fleet.diagnostics];
  const made: MadeObjects = new Map();
  const register = createRegistry(fleet, made, diagnostics);
  // A large fleet's topologies are kept only if something reads them.
  const keepsEntries = fleet.management ?? hasUnrecordedImports(fleet.document);
  let unknown = 0;
  const entries: Entry[] = [];
  const clusters = fleet.clusters.map((cluster, done) => {
    onProgress?.(done, fleet.clusters.length);
    const generated = generateEntry(fleet, cluster, options);
    diagnostics.push(...generated.diagnostics);
    unknown += generated.unknown;
    if (keepsEntries) entries.push({ cluster, generated });
    return { cluster, objects: register(cluster, generated) };
  });
  diagnostics.push(...unrecordedRemovals(fleet.document, entries));
  const { objects: patch = [], diagnostics: ofPatch = [] } = patchOf(fleet) ?? {};
  for (const each of ofPatch)
    diagnostics.push(...atFleetPath(each.prop?.[0] === 'proxy' ? [] : ['imageSetControllerTrust'], [each]));
  const { objects: management, diagnostics: ofManagement } = generateManagement(fleet, entries, options);
  diagnostics.push(...ofManagement);
  if (!fleet.hub) return { clusters, patch, management, hub: [], diagnostics, unknown };
  const neighbours = [...[...made.values()].map(({ object }) => unwrapped(object)), ...patch].filter(concernsHub);
  const hub = generate(HUB_PROXY, fleet.hub, [], { ...options, neighbours });
  const clashes = hub.objects.flatMap((object) => {
    const [owner, ref] = [made.get(identityOf(object))?.owner, refOf(object)];
    const message = `The hub and ${owner?.name} both make ${formatRef(ref)}.`;
    return owner ? invalidProp([], { id: 'object-differs', data: { ...ref }, message, fix: 'Keep one of them.' }) : [];
  });
  diagnostics.push(...inLayers(fleet.document.value, HUB_LAYERS, [...hub.diagnostics, ...clashes]));
  return { clusters, patch, management, hub: hub.objects.map(delivered), diagnostics, unknown: unknown + hub.unknown };
}
