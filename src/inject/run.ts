/** What `inject` and the Kustomize function share. */
import { isatty } from 'node:tty';
import { createInventory, type Diagnostic, errorsIn, formatRef, leftAlone, type Manifest } from '../core/documents';
import { count, InputError } from '../core/values';
import { STDIN } from '../files/disk';
import { type Input, readInput } from '../files/input';
import { reportUnreadable } from '../fleet/load';
import type { ChosenCluster } from '../fleet/loaded';
import { objectsToWrite, refuseEncrypted } from '../fleet/manifests';
import { planFor } from '../fleet/workloads';
import { readPlatform } from '../model';
import { hasEarlierRun, workload } from '../platforms/generators';
import { EXIT, note, noteFinding } from '../terminal';
import { PACKAGE } from '../terminal/package-info';
import { inject, type Injected, injectedText } from '.';
import { writeComponent } from './component/command';
import { releasePrefix } from './release-prefix';

export interface InjectOptions {
  readonly cluster: string;
  readonly clients?: readonly string[];
  readonly component?: string;
  readonly prefix?: string;
}

function noteIdle(objects: readonly Manifest[]): void {
  if (readPlatform(workload, createInventory(objects)).length === 0)
    note(`warning: there is no workload among ${count(objects.length, 'object')}, so nothing was configured.`);
}

/** For a cluster without a proxy: the workloads that would go on dialling the one that it had. */
function withoutProxy(cluster: string, objects: readonly Manifest[]): Injected {
  const stale = readPlatform(workload, createInventory(objects)).filter(hasEarlierRun);
  const diagnostics = stale.map(({ ref }): Diagnostic => {
    const message = `The cluster ${cluster} has no proxy, but ${formatRef(ref)} has the one that an earlier run gave it.`;
    return { ...leftAlone([], { message, fix: 'Render it again from its chart or its source.' }), severity: 'error' };
  });
  return { changed: new Map(), added: [], removed: [], diagnostics };
}

export async function injectInto(
  input: Input,
  chosen: ChosenCluster,
  { cluster, clients, component, prefix }: InjectOptions,
): Promise<number> {
  const isForGit = component !== undefined;
  // A patch is written anew, so its values must be those that Kubernetes reads.
  const found = isForGit ? objectsToWrite(input) : input.origins;
  if (isForGit) refuseEncrypted(found);
  const objects = [...found.keys()];
  const isUnderHelm = process.env.HELM_PLUGIN_NAME === PACKAGE.name;
  const plan = chosen.proxy && planFor(chosen, clients, releasePrefix(objects, prefix, isUnderHelm), isForGit);
  const result = plan ? inject(objects, plan) : withoutProxy(cluster, objects);
  result.diagnostics.filter(({ severity }) => severity !== 'info').forEach(noteFinding);
  if (errorsIn(result.diagnostics).some(({ isUnsafe }) => isUnsafe))
    note(`For inject, acknowledge goes under the key workloads of ${chosen.fleet.document.source.name}.`);
  if (errorsIn(result.diagnostics).length > 0) return EXIT.finding;
  if (!chosen.proxy) note(`The cluster ${cluster} has no proxy, so nothing was changed.`);
  else if (result.changed.size === 0) noteIdle(objects);
  if (component === undefined) process.stdout.write(injectedText(input, result));
  else await writeComponent(component, objects, result, plan?.props.acknowledge?.['exposed-credentials'] !== undefined);
  return EXIT.clean;
}

/** Nothing, if it cannot be read, which has then been said. */
export function readPiped(example: string): Input | undefined {
  if (isatty(0)) throw new InputError(`This command reads manifests from standard input. ${example}`);
  const input = readInput([STDIN]);
  reportUnreadable(input);
  return input.unreadable.length > 0 ? undefined : input;
}
