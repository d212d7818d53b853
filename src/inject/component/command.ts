/** `inject --component`: writes the changes into a folder, unless that would spoil a Component that is in use. */
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Injected } from '..';
import { createInventory, formatRef, type Manifest, refOf } from '../../core/documents';
import { count, InputError } from '../../core/values';
import { holdingSignals } from '../../files/atomic';
import { writeFiles } from '../../files/output-folder';
import { readPlatform } from '../../model';
import { hasEarlierRun, workload } from '../../platforms/generators';
import { note } from '../../terminal';
import { componentFiles, KUSTOMIZATION } from '.';

export async function writeComponent(
  folder: string,
  objects: readonly Manifest[],
  result: Injected,
  allowsSecrets: boolean,
): Promise<void> {
  const other = ['kustomization.yml', 'Kustomization'].find((name) => existsSync(join(folder, name)));
  if (other)
    throw new InputError(
      `${join(folder, other)} was not written by inject, so nothing was changed. Use another --component.`,
    );
  const workloads = readPlatform(workload, createInventory(objects));
  const isInUse = existsSync(join(folder, KUSTOMIZATION));
  // A failed render must not empty the Component.
  if (objects.length === 0 || (isInUse && workloads.length === 0))
    throw new InputError(`${folder} was left as it is, as the input has no workload. Give it the app's manifests.`);
  const [configured] = workloads.filter(hasEarlierRun).map(({ object }) => formatRef(refOf(object)));
  const fix = 'Build the app without the Component, and pipe that in.';
  if (configured && isInUse)
    throw new InputError(
      `${folder} was left as it is: ${configured} has the changes of an earlier run already, which may be this Component's. ${fix} If the app's own files have those changes, delete ${folder} first.`,
    );
  const files = componentFiles(objects, result, allowsSecrets);
  await holdingSignals(() => writeFiles(folder, files, false, { command: 'inject', flag: '--component' }));
  if (configured)
    note(
      `warning: ${configured} has the changes of an earlier run already, so this Component works only on top of them. If they came from another Component: ${fix}`,
    );
  note(
    `Wrote a Component to ${folder}: it patches ${count(result.changed.size, 'object')} and adds ${result.added.length}.`,
  );
  note(
    `With Kustomize, list it in an overlay of its own, as in: { resources: [../app], components: [${basename(folder)}] }`,
  );
}
