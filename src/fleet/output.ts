/** The files that a fleet's objects go into. */
import { kindOf, nameOf, namespaceOf } from '../core/documents';
import { hasPassword } from '../core/network';
import { dumpDocuments, dumpObject, unique } from '../core/values';
import { type OutputFile, PATCHES } from '../files/output-folder';
import { hasOurPatch } from '../platforms/generators';
import type { FleetObject, GeneratedFleet } from './generate';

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
export function filesOf({ clusters, patch, hub, management }: GeneratedFleet): Map<string, OutputFile> {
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
