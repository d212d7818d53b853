/** From the manifests of running clusters to a fleet file that leaves them as they are. */
import { closeSync, existsSync, lstatSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInventory, formatRef, kindOf, type Manifest, refOf } from '../../core/documents';
import { compareText, count, fileErrorCause, formatPath, groupBy, InputError, series, unique } from '../../core/values';
import { isHidden, isProxied, readPlatform, type Recognized } from '../../model';
import { CLUSTER_KINDS } from '../../platforms/generators';
import type { ClusterKind } from '../../writing';
import { objectsToWrite } from '../fleet/manifests';
import type { Input } from '../input';
import { importCluster, type ImportedCluster } from './cluster';
import { layOut } from './layout';
import { forGit, originalsOf } from './objects';
import { createSecrets, encodedSecretIn } from './secrets';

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
  /** The objects of the input that are in no file. */
  readonly leftOut: readonly Manifest[];
}

function lacksOf(topology: Recognized, kind: ClusterKind): Lack[] {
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

export function importClusters(input: Input): Imported {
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
  if (found.length === 0)
    throw new InputError(
      `There is no cluster among ${count(documents.size, 'object')}. Give the output of one of:\n  ${commands.join('\n  ')}`,
    );
  for (const [, [first, second]] of groupBy(
    found,
    ({ topology }) => `${topology.ref.namespace}/${topology.ref.name}`,
  )) {
    if (!first || !second) continue;
    const files = [first, second].map(({ topology }) => inventory.about(topology.object).file ?? '');
    throw new InputError(
      `${formatRef(first.topology.ref)} is in the input twice: in ${series(files)}. Import each environment into a folder of its own.`,
    );
  }

  const secrets = createSecrets();
  const kept = new Set<Manifest>();
  const byName = found.toSorted(
    (a, b) =>
      compareText(a.topology.ref.name, b.topology.ref.name) ||
      compareText(a.topology.ref.namespace ?? '', b.topology.ref.namespace ?? ''),
  );
  const clusters = byName.map(({ kind, topology }) => {
    const originals = originalsOf(topology);
    for (const object of originals) {
      const path = kept.has(object) ? undefined : encodedSecretIn(object);
      if (path)
        throw new InputError(
          `${formatRef(refOf(object))} has a password or a key in the encoded ${formatPath(path)}, where it cannot be taken out, so nothing was written. Leave that cluster out, and give it to ClusterProxy by hand.`,
        );
      kept.add(object);
    }
    return importCluster(topology, kind, forGit(originals, topology, kind), secrets);
  });
  return {
    files: layOut(clusters),
    clusters,
    lacks: byName.flatMap(({ kind, topology }) => lacksOf(topology, kind)),
    variables: secrets.variables,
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
      const descriptor = openSync(path, 'wx');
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
