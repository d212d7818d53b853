/** `synth`, and the files that a fleet's objects go into. */
import { dirname, resolve } from 'node:path';
import { kindOf, nameOf, namespaceOf } from '../core/documents';
import { hasPassword } from '../core/network';
import { count, dumpDocuments, dumpObject, InputError, series, unique } from '../core/values';
import { holdingSignals } from '../files/atomic';
import { isSynthOutput, type OutputFile, PATCHES, writeFiles } from '../files/output-folder';
import { hasOurPatch } from '../platforms/generators';
import { EXIT, note, withProgress } from '../terminal';
import { type FleetObject, type GeneratedFleet, generateFleet } from './generate';
import { showFleetDiagnostics } from './loaded';
import { type FleetFile, parseFleet, readFleetDocument } from './read';

const HAS_LOGIN = /https?:\/\/[^\s"'/]*@/g;

function fileOf(objects: readonly Pick<FleetObject, 'yaml' | 'secrecy'>[]): OutputFile {
  const text = objects.map(({ yaml }) => yaml).join('---\n');
  const isIgnored = objects.some(({ secrecy }) => secrecy === 'ignored');
  const isSecret = objects.some(({ secrecy }) => secrecy) || (text.match(HAS_LOGIN) ?? []).some(hasPassword);
  return { text, isSecret, isIgnored };
}

/** A Cluster is refused while its class lacks one of its variables. */
function classFirst(a: FleetObject, b: FleetObject): number {
  return Number(hasOurPatch(b.object)) - Number(hasOurPatch(a.object));
}

/** By path within the output folder. */
function filesOf({ clusters, patch, hub, management }: GeneratedFleet): Map<string, OutputFile> {
  const files: [string, OutputFile][] = [
    ...clusters.map(({ cluster: { name, namespace }, objects }): [string, OutputFile] => [
      `${name}${namespace ? `.${namespace}` : ''}.yaml`,
      fileOf(objects.filter(({ shared }) => !shared).sort(classFirst)),
    ]),
    ['_shared.yaml', fileOf(unique(clusters.flatMap(({ objects }) => objects.filter(({ shared }) => shared))))],
    ['_hub.yaml', fileOf(hub.map((object) => ({ yaml: dumpObject(object) })))],
    // `kubectl patch` takes one object a file.
    ...patch.map((object, index): [string, OutputFile] => [
      `${PATCHES}/${index === 0 ? 'image-set-controller-trust' : nameOf(object)}.yaml`,
      { text: dumpDocuments([object]) },
    ]),
    ...management.map((object): [string, OutputFile] => [
      `${PATCHES}/management.${namespaceOf(object)}.${kindOf(object).toLowerCase()}.${nameOf(object)}.yaml`,
      fileOf([{ yaml: dumpObject(object) }]),
    ]),
  ];
  return new Map(files.filter(([, { text }]) => text !== ''));
}

/** Output that serves as a cluster's manifests would be replaced by what is made of it. */
function refuseOwnInput({ clusters }: FleetFile, out: string): void {
  const sources = clusters.flatMap(({ manifests }) => [...manifests.values()].map(({ document }) => document.source));
  const own = sources.find(({ name, text }) => dirname(resolve(name)) === resolve(out) && isSynthOutput(name, text));
  if (own)
    throw new InputError(
      `${own.name} is both a cluster's manifests and the output, so nothing was written. Use another --out.`,
    );
}

export async function run(path: string, { out, prune = false }: { out: string; prune?: boolean }): Promise<number> {
  const fleet = parseFleet(readFleetDocument(path));
  const generated = await withProgress('Synthesizing', (show) => generateFleet(fleet, {}, show));
  const errors = showFleetDiagnostics(fleet, generated.diagnostics, 'warning');
  if (errors.length > 0) {
    note(`${path} has ${count(errors.length, 'problem')}, so nothing was written.`);
    return errors.some(({ rule }) => rule === 'invalid-prop') ? EXIT.unusable : EXIT.finding;
  }
  refuseOwnInput(fleet, out);
  const files = filesOf(generated);
  const { changed, stale, ignored } = await holdingSignals(() =>
    writeFiles(out, files, prune, { command: 'synth', flag: '--out', fleet: path }),
  );
  if (ignored.length > 0)
    note(
      `warning: .gitignore now lists ${series(ignored)}, because of a password or other content that import kept out of Git. [private-content]\n  Fix: Apply the output without committing it. If it is harmless or gets encrypted, add acknowledge: { 'private-content': 'the reason' } to the cluster.`,
    );
  for (const file of prune ? stale : []) note(`Removed ${file}. Its objects are still in the cluster.`);
  for (const file of prune ? [] : stale) note(`${file} is no longer in the fleet. --prune removes it.`);
  const written = `${count(changed, 'file')} written, ${files.size - changed} unchanged`;
  note(`${count(fleet.clusters.length, 'cluster')} in ${out}: ${written}.`);
  return EXIT.clean;
}
