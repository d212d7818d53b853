/** From the manifests of running clusters to a fleet file that leaves them as they are. */
import { existsSync, lstatSync } from 'node:fs';
import { join, sep } from 'node:path';
import { createInventory, formatRef, type Inventory, type SourceInfo } from '../core/documents';
import { kindOf, type Manifest, nameOf, namespaceOf, type ObjectRef, refOf } from '../core/documents/manifest';
import { compareText, count, groupBy, InputError, series, stringAt, stringsIn, unique } from '../core/values';
import { createFiles, writingTo } from '../files/atomic';
import type { Input } from '../files/input';
import { objectsToWrite, refuseEncrypted } from '../fleet/manifests';
import { PRIVATE_FOLDER } from '../fleet/marks';
import { membersOf, otherClusters } from '../generate/members';
import { isHidden, isProxied, type PlatformTopology, readPlatform } from '../model';
import type { ClusterKind } from '../model/writing';
import { asDeclared, CLUSTER_KINDS, OWN_KINDS, whyUnsupported } from '../platforms/generators';
import { importCluster, type ImportedCluster, withoutBookkeeping } from './cluster';
import { layOut } from './layout';
import { flaggedAmong, holdsSecrets, Secrets } from './secrets';

export interface Imported {
  readonly files: ReadonlyMap<string, string>;
  readonly clusters: readonly ImportedCluster[];
  /** What the input lacks, and the command that gets it. */
  readonly missing: readonly { readonly what: string; readonly command: string }[];
  readonly secrets: Secrets;
  /** The objects of the input that are in no file. */
  readonly leftOut: readonly Manifest[];
}

function missingInput(topology: PlatformTopology, { poolKind, running }: ClusterKind): Imported['missing'] {
  const { object, parts, trust, settings, gaps = [], apiHost, ref } = topology;
  const hasProxy = isProxied(topology);
  const isPool = (part: Manifest): unknown =>
    part.kind === poolKind || (kindOf(part).endsWith('Pool') && stringAt(part, ['spec', 'clusterName']));
  const lacksPools = poolKind !== undefined && !parts.some(isPool);
  const lacksHost = hasProxy && !apiHost && object.status === undefined;
  const rows: [isMissing: boolean, what: string, resources: string][] = [
    [lacksPools || gaps.some(({ fix }) => fix), 'its pools or its control plane', running.resources],
    [lacksHost, "its API server's address, which a live object shows", running.resources],
    [hasProxy && trust.some(isHidden), 'the object that holds its CA', 'configmaps,secrets'],
    [settings.some(({ hiddenUrls }) => hiddenUrls), "the Secret with its proxy's URL", 'secrets'],
  ];
  const within = ref.namespace ? `-n ${ref.namespace}` : '-A';
  return rows.flatMap(([isMissing, what, resources]) =>
    isMissing ? { what: `${formatRef(ref)}: ${what}`, command: `kubectl get ${resources} ${within} -o yaml` } : [],
  );
}

function refuseDuplicates(clusters: readonly Manifest[], inventory: Inventory): void {
  for (const [first, second] of groupBy(clusters, (each) => `${namespaceOf(each)}/${nameOf(each)}`).values()) {
    if (!first || !second) continue;
    const files = series([first, second].map((each) => inventory.sourceOf(each).file ?? ''));
    const fix = 'Import each environment into a folder of its own.';
    throw new InputError(`${formatRef(refOf(first))} is in the input twice: in ${files}. ${fix}`);
  }
}

export async function importClusters(input: Input): Promise<Imported> {
  const documents = new Map([...objectsToWrite(input)].map(([object, origin]) => [asDeclared(object), origin]));
  const sourceOf = (object: Manifest): SourceInfo => ({ file: documents.get(object)?.document.source.name });
  const inventory = createInventory([...documents.keys()], sourceOf);
  const found = OWN_KINDS.flatMap((kind) =>
    readPlatform(kind.platform, inventory)
      .filter(({ object }) => kindOf(object).endsWith('Cluster'))
      .map((topology) => ({ kind, topology })),
  );
  const topologies = found.map(({ topology }) => topology);
  const others = otherClusters(inventory, topologies);
  if (found.length + others.length === 0) {
    const commands = Object.values(CLUSTER_KINDS).map(({ running }) => `kubectl get ${running.resources} -A -o yaml`);
    const problem = `There is no cluster among ${count(documents.size, 'object')}. Give the output of one of:`;
    throw new InputError([problem, ...commands].join('\n  '));
  }
  refuseDuplicates([...topologies.map(({ object }) => object), ...others.map(([object]) => object)], inventory);
  const byName = (a: ObjectRef, b: ObjectRef): number =>
    compareText(a.name, b.name) || compareText(a.namespace ?? '', b.namespace ?? '');
  found.sort((a, b) => byName(a.topology.ref, b.topology.ref));
  const kept = new Set<Manifest>();
  const keep = (members: readonly Manifest[]): Manifest[] => {
    const objects = members.filter((object) => !holdsSecrets(object));
    for (const object of objects) kept.add(object);
    return objects.map(withoutBookkeeping);
  };
  const secrets = new Secrets();
  const whole = found.map(({ kind, topology }) => importCluster(topology, kind, keep(membersOf(topology)), secrets));
  for (const members of others)
    whole.push({ ref: refOf(members[0]), objects: keep(members), unmanaged: whyUnsupported(members[0]), errors: [] });
  whole.sort((a, b) => byName(a.ref, b.ref));
  refuseEncrypted([...documents].filter(([object]) => kept.has(object)));
  const clusters = whole.map((cluster) => ({ ...cluster, objects: secrets.withMarks(cluster.objects) }));
  const flagged = await flaggedAmong(unique(stringsIn(clusters.map(({ objects }) => objects)).map(([, text]) => text)));
  const files = layOut(clusters, secrets, flagged);
  for (const { file, text } of secrets.privateTexts) files.set(`${PRIVATE_FOLDER}/${file}`, text);
  // Last, as the files are written in reverse: no private file is there before Git ignores it.
  if (secrets.privateTexts.length > 0) files.set(`${PRIVATE_FOLDER}/.gitignore`, '*\n');
  const missing = found.flatMap(({ kind, topology }) => missingInput(topology, kind));
  return { files, clusters, missing, secrets, leftOut: inventory.objects.filter((object) => !kept.has(object)) };
}

/** Writes all of the files, or none. */
export function writeImported(folder: string, files: ReadonlyMap<string, string>): void {
  const all = [...files].map(([name, content]) => {
    const path = join(folder, name);
    return { path, content, isSecret: path.startsWith(join(folder, PRIVATE_FOLDER, sep)) };
  });
  const fix = 'Use another --out.';
  writingTo(folder, fix, () => {
    const taken = existsSync(folder) && all.find(({ path }) => lstatSync(path, { throwIfNoEntry: false }));
    if (taken) throw new InputError(`${taken.path} already exists, so nothing was written. ${fix}`);
    // The fleet file comes last, so that a killed run leaves none.
    createFiles(all.reverse());
  });
}
