/** `inject`, as a filter and as a Kustomize function. */
import { isatty } from 'node:tty';
import { errorsIn, isLabel, type Manifest, nameOf } from '../core/documents';
import { parsePropsOrThrow } from '../core/props/parse-props';
import { text } from '../core/props/schema';
import { commonest, count, InputError, mapAt, quote, shortHash, stringAt, valueAt } from '../core/values';
import { STDIN } from '../files/disk';
import { type Input, readInput } from '../files/input';
import { reportUnreadable } from '../fleet/load';
import { objectsToWrite, refuseEncrypted } from '../fleet/manifests';
import { chooseCluster, type ChosenCluster, planFor } from '../fleet/workloads';
import { isHook, workloadsIn } from '../platforms/generators';
import { EXIT, note, noteFinding } from '../terminal';
import { PACKAGE } from '../terminal/package-info';
import { inject, injectedText, RESOURCE_LIST } from '.';
import { writeComponent } from './component';
import * as z from 'zod';

const settings = z.strictObject({
  fleet: text,
  cluster: text,
  clients: z.array(text).optional(),
  prefix: z.string().optional(),
});

const functionConfig = z.looseObject({ spec: settings });

type InjectOptions = Omit<z.output<typeof settings>, 'fleet'> & { readonly component?: string };

/** The value that most objects have, and of several such the first in the alphabet. */
function commonLabel(objects: readonly Manifest[], key: string): string | undefined {
  const values = objects.flatMap((object) => stringAt(object, ['metadata', 'labels', key]) ?? []);
  return commonest(values.filter(isLabel).sort());
}

/** Helm does not tell its plugin the release's name. `release` is the older label, which without `heritage` may mean anything. */
function nameUnderHelm(objects: readonly Manifest[]): string | undefined {
  const older = objects.filter((object) => stringAt(object, ['metadata', 'labels', 'heritage']));
  const release = commonLabel(older, 'release');
  if (release) return release;
  // No two releases of a namespace have the same workload. A hook's name may change with each revision.
  const all = workloadsIn(objects).map(({ object }) => object);
  const lasting = all.filter((object) => !isHook(object));
  const [name] = (lasting.length > 0 ? lasting : all).map(nameOf).filter(Boolean).sort();
  return name && (isLabel(name) ? name : shortHash(name));
}

/** Helm refuses to install an object that another release owns, so added objects get a prefix. `given` may be empty. */
function releasePrefix(objects: readonly Manifest[], given: string | undefined, isUnderHelm: boolean): string {
  const name =
    given?.replace(/-$/, '') ??
    commonLabel(objects, 'app.kubernetes.io/instance') ??
    (isUnderHelm ? nameUnderHelm(objects) : undefined);
  if (given && !isLabel(name ?? ''))
    throw new InputError(
      `The prefix ${quote(given)} cannot start an object's name. Use up to 63 lower-case letters, digits and inner dashes.`,
    );
  return name ? `${name}-` : '';
}

async function injectInto(input: Input, chosen: ChosenCluster, options: InjectOptions): Promise<number> {
  const { cluster, clients, component, prefix } = options;
  const isForGit = component !== undefined;
  // A patch is written anew, so its values must be those that Kubernetes reads.
  const found = isForGit ? objectsToWrite(input) : input.origins;
  if (isForGit) refuseEncrypted(found);
  const objects = [...found.keys()];
  const isUnderHelm = process.env.HELM_PLUGIN_NAME === PACKAGE.name;
  const plan = chosen.proxy && planFor(chosen, clients, releasePrefix(objects, prefix, isUnderHelm), isForGit);
  const result = inject(objects, plan);
  result.diagnostics.filter(({ severity }) => severity !== 'info').forEach(noteFinding);
  if (errorsIn(result.diagnostics).some(({ isUnsafe }) => isUnsafe))
    note(`To accept a finding, add acknowledge under the key workloads in ${chosen.fleet.document.source.name}.`);
  if (errorsIn(result.diagnostics).length > 0) return EXIT.finding;
  const taken = `the settings of an earlier run were removed from ${count(result.changed.size, 'workload')}`;
  if (!chosen.proxy)
    note(`The cluster ${cluster} has no proxy, so ${result.changed.size > 0 ? taken : 'nothing was changed'}.`);
  else if (result.changed.size === 0 && workloadsIn(objects).length === 0)
    note(`warning: there is no workload among ${count(objects.length, 'object')}, so nothing was configured.`);
  if (component === undefined) process.stdout.write(injectedText(input, result));
  else await writeComponent(component, objects, result, plan?.props.acknowledge?.['exposed-credentials'] !== undefined);
  return EXIT.clean;
}

/** Nothing, if it cannot be read, which has then been said. */
function readPiped(example: string): Input | undefined {
  if (isatty(0)) throw new InputError(`This command reads manifests from standard input. ${example}`);
  const input = readInput([STDIN]);
  reportUnreadable(input);
  return input.unreadable.length > 0 ? undefined : input;
}

export async function run(path: string, options: InjectOptions): Promise<number> {
  const chosen = chooseCluster(path, options.cluster);
  const input = readPiped('Pipe them in, as in: helm template . | cdk8s-noproxy inject ...');
  return input ? injectInto(input, chosen, options) : EXIT.unusable;
}

/** A ResourceList comes in, with the settings as its `functionConfig`. */
export async function runAsFunction(): Promise<number> {
  const advice = 'Name it under transformers in a kustomization, and let Kustomize run it.';
  const input = readPiped(advice);
  if (!input) return EXIT.unusable;
  const list = input.documents[0]?.value;
  if (valueAt(list, ['kind']) !== RESOURCE_LIST) throw new InputError(`The input is not a ResourceList. ${advice}`);
  const { spec } = parsePropsOrThrow("The function's configuration", functionConfig, mapAt(list, ['functionConfig']));
  return injectInto(input, chooseCluster(spec.fleet, spec.cluster), spec);
}
