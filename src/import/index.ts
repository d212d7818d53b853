/** From the manifests of running clusters to a fleet file that leaves them as they are. */
import { closeSync, existsSync, lstatSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import {
  createInventory,
  formatRef,
  type Inventory,
  kindOf,
  type Manifest,
  nameOf,
  namespaceOf,
  type ObjectRef,
  refOf,
} from '../core/documents';
import { compareText, count, fileErrorCause, groupBy, InputError, series, stringsIn, unique } from '../core/values';
import type { Input } from '../files/input';
import { objectsToWrite, refuseEncrypted } from '../fleet/manifests';
import { PRIVATE_FOLDER } from '../fleet/marks';
import { membersOf, otherClusters, whyUnsupported } from '../generate/members';
import { isHidden, isProxied, readPlatform, type PlatformTopology } from '../model';
import type { ClusterKind } from '../model/writing';
import { CLUSTER_KINDS } from '../platforms/generators';
import { importCluster, type ImportedCluster } from './cluster';
import { layOut } from './layout';
import { forGit, withoutBookkeeping, withoutSecrets } from './objects';
import { flaggedAmong } from './scanner';
import { createSecrets, type PrivateText } from './secrets';

/** Something that the input lacks, and the command that gets it. */
export interface Lack {
  readonly what: string;
  readonly command: string;
}

export interface Imported {
  readonly files: ReadonlyMap<string, string>;
  readonly clusters: readonly ImportedCluster[];
  readonly lacks: readonly Lack[];
  /** By the name of each environment variable that `synth` needs, what it must hold. */
  readonly variables: ReadonlyMap<string, string>;
  readonly privateTexts: readonly PrivateText[];
  /** The objects of the input that are in no file. */
  readonly leftOut: readonly Manifest[];
}

function lacksOf(topology: PlatformTopology, kind: ClusterKind): Lack[] {
  const { object, parts, trust, settings, gaps = [], apiHost, ref } = topology;
  const within = ref.namespace ? `-n ${ref.namespace}` : '-A';
  const get = (resources: string): string => `kubectl get ${resources} ${within} -o yaml`;
  const hasProxy = isProxied(topology);
  const lacks: [boolean, string, string][] = [
    [
      gaps.some(({ fix }) => fix) ||
        (kind.poolKind !== undefined && !parts.some((part) => part.kind === kind.poolKind)),
      'its pools or its control plane',
      kind.running.resources,
    ],
    [
      hasProxy && !apiHost && object.status === undefined,
      "its API server's address, which a live object shows",
      kind.running.resources,
    ],
    [hasProxy && trust.some(isHidden), 'the object that holds its CA', 'configmaps,secrets'],
    [settings.some(({ hiddenUrls }) => hiddenUrls), "the Secret with its proxy's URL", 'secrets'],
  ];
  return lacks.flatMap(([applies, what, resources]) =>
    applies ? { what: `${formatRef(ref)}: ${what}`, command: get(resources) } : [],
  );
}

function refuseTwins(clusters: readonly Manifest[], inventory: Inventory): void {
  for (const [first, second] of groupBy(clusters, (each) => `${namespaceOf(each)}/${nameOf(each)}`).values()) {
    if (!first || !second) continue;
    const files = [first, second].map((each) => inventory.sourceOf(each).file ?? '');
    throw new InputError(
      `${formatRef(refOf(first))} is in the input twice: in ${series(files)}. Import each environment into a folder of its own.`,
    );
  }
}

function byName(a: ObjectRef, b: ObjectRef): number {
  return compareText(a.name, b.name) || compareText(a.namespace ?? '', b.namespace ?? '');
}

function textsOf(clusters: readonly ImportedCluster[]): string[] {
  const objects = clusters.flatMap((each) => each.objects);
  return unique(objects.flatMap((object) => stringsIn(object).map(([, text]) => text)));
}

export async function importClusters(input: Input): Promise<Imported> {
  const documents = objectsToWrite(input);
  const inventory = createInventory([...documents.keys()], (object) => ({
    file: documents.get(object)?.document.source.name,
  }));
  const found = Object.values(CLUSTER_KINDS).flatMap((kind) =>
    readPlatform(kind.platform, inventory)
      .filter(({ object }) => kindOf(object).endsWith('Cluster'))
      .map((topology) => ({ kind, topology })),
  );
  const commands = Object.values(CLUSTER_KINDS).map(({ running }) => `kubectl get ${running.resources} -A -o yaml`);
  const others = otherClusters(
    inventory,
    found.map(({ topology }) => topology),
  );
  if (found.length + others.length === 0)
    throw new InputError(
      `There is no cluster among ${count(documents.size, 'object')}. Give the output of one of:\n  ${commands.join('\n  ')}`,
    );
  refuseTwins([...found.map(({ topology }) => topology.object), ...others.map(([object]) => object)], inventory);
  found.sort((a, b) => byName(a.topology.ref, b.topology.ref));
  const kept = new Set<Manifest>();
  const keep = (members: readonly Manifest[]): Manifest[] => {
    const objects = withoutSecrets(members);
    for (const object of objects) kept.add(object);
    return objects;
  };
  const secrets = createSecrets();
  const whole: ImportedCluster[] = [
    ...found.map(({ kind, topology }) =>
      importCluster(topology, kind, forGit(keep(membersOf(topology)), topology, kind), secrets),
    ),
    ...others.map((members) => ({
      ref: refOf(members[0]),
      objects: keep(members).map(withoutBookkeeping),
      unmanaged: whyUnsupported(members[0]),

      errors: [],
    })),
  ].sort((a, b) => byName(a.ref, b.ref));
  refuseEncrypted([...documents].filter(([object]) => kept.has(object)));
  const marked = whole.map((cluster) => ({ ...cluster, objects: cluster.objects.map(secrets.withMarks) }));
  const flagged = await flaggedAmong(textsOf(marked));
  const files = layOut(marked, (objects, folder) => secrets.takeOut(objects, folder, flagged));
  for (const { file, text } of secrets.privateTexts) files.set(`${PRIVATE_FOLDER}/${file}`, text);
  // Last, as the files are written in reverse: no private file is there before Git ignores it.
  if (secrets.privateTexts.length > 0) files.set(`${PRIVATE_FOLDER}/.gitignore`, '*\n');
  return {
    files,
    clusters: marked,
    lacks: found.flatMap(({ kind, topology }) => lacksOf(topology, kind)),
    variables: secrets.variables,
    privateTexts: secrets.privateTexts,
    leftOut: [...documents.keys()].filter((object) => !kept.has(object)),
  };
}

/** Writes all of the files, or none. */
export function writeImported(folder: string, files: ReadonlyMap<string, string>): void {
  const all = [...files].map(([name, text]) => [join(folder, name), text] as const);
  const written: string[] = [];
  try {
    const taken = existsSync(folder) && all.find(([path]) => lstatSync(path, { throwIfNoEntry: false }));
    if (taken) throw new InputError(`${taken[0]} is there already, so nothing was written. Use another --out.`);
    for (const parent of unique(all.map(([path]) => dirname(path)))) mkdirSync(parent, { recursive: true });
    // The fleet file comes last, so that a killed run leaves none.
    for (const [path, text] of all.reverse()) {
      const descriptor = openSync(path, 'wx', path.startsWith(join(folder, PRIVATE_FOLDER, sep)) ? 0o600 : undefined);
      written.push(path);
      writeFileSync(descriptor, text);
      closeSync(descriptor);
    }
  } catch (error) {
    for (const path of written) rmSync(path);
    throw error instanceof InputError
      ? error
      : new InputError(`Cannot write to ${folder}: ${fileErrorCause(error)}. Use another --out.`);
  }
}
