/** `inject --component`: the changes as a Kustomize Component, and as a HelmRelease's post-renderer. */
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import {
  annotationsOf,
  formatRef,
  groupOf,
  kindOf,
  type Manifest,
  nameOf,
  namespaceOf,
  refOf,
  typeOf,
} from '../core/documents';
import { groupBy, uniqueBy } from '../core/values/collections';
import { InputError } from '../core/values/errors';
import { canonicalJson, type Json, stringAt, stringsIn } from '../core/values/json';
import { count, quote } from '../core/values/text';
import { dumpDocuments, dumpYaml } from '../core/values/yaml';
import { holdingSignals } from '../files/atomic';
import { nameAt } from '../files/harmless/objects';
import { isHarmlessValue } from '../files/harmless/values';
import { writeFiles } from '../files/output-folder';
import { hasEarlierRun, workloadsIn } from '../platforms/generators';
import { note } from '../terminal';
import type { Injected } from '.';
import { formatOperation, jsonPatch, podGuards } from './json-patch';

const KUSTOMIZATION = 'kustomization.yaml';
const OBJECTS = 'objects.yaml';

function refuseNameless(object: Manifest): void {
  if (nameOf(object)) return;
  const start = stringAt(object, ['metadata', 'generateName']);
  const what = `a ${kindOf(object)}${start ? ` with the generateName ${quote(start)}` : ''}`;
  const fix = 'Give it a name, or use inject without --component.';
  throw new InputError(`No Component was written: ${what} has no name, which Kustomize requires. ${fix}`);
}

/** A patch repeats each value that it extends or moves, and the input may have been rendered with secret values. */
function refuseCopiedSecrets(before: Manifest, after: Manifest): void {
  for (const [, path, value] of jsonPatch(before, { ...before, spec: after.spec })) {
    const field = nameAt(before, path.at(-1) === '-' ? path.slice(0, -1) : path);
    for (const [inner, text] of stringsIn(value, [field])) {
      const key = nameAt({ [field]: value }, inner);
      if (/^(name|key|path|mountPath)$|checksum$/.test(key) || isHarmlessValue(key, text)) continue;
      throw new InputError(
        `No Component was written: its patch for ${formatRef(refOf(before))} would copy ${key}, which may hold a secret. Have the container take that from a Secret. If it is harmless, add acknowledge: { 'exposed-credentials': 'the reason' } under the key workloads of the fleet file.`,
      );
    }
  }
}

function partial({ apiVersion, kind, ...object }: Manifest, metadata: Json, rest: Json = {}): Json {
  return { apiVersion, kind, metadata: { name: nameOf(object), ...metadata }, ...rest };
}

/** Helm and Kustomize put annotations of their own beside the chart's, so these are merged and not replaced. */
function changesOf(before: Manifest, after: Manifest): unknown[] {
  const [old, next] = [annotationsOf(before), annotationsOf(after)];
  const keys = Object.keys({ ...old, ...next }).filter((key) => old[key] !== next[key]);
  const annotations = Object.fromEntries(keys.map((key) => [key, next[key] ?? null]));
  const operations = jsonPatch({ ...before, metadata: undefined }, { ...after, metadata: undefined });
  const guarded = uniqueBy([...podGuards(before, after), ...operations].map(formatOperation), canonicalJson);
  return [...(operations.length > 0 ? [guarded] : []), ...(keys.length > 0 ? [partial(before, { annotations })] : [])];
}

/** By name, the files of the Component's folder. `objects` are all of the input. */
function componentFiles(objects: readonly Manifest[], { changed, added, removed }: Injected): Record<string, string> {
  const keyOf = (object: Manifest): string => `${typeOf(object)}/${nameOf(object)}`;
  const namesakes = groupBy(objects, keyOf);
  const selectorOf = (object: Manifest): Record<string, string> => ({
    ...(groupOf(object.apiVersion) && { group: groupOf(object.apiVersion) }),
    kind: kindOf(object),
    name: nameOf(object),
    // A release may be given another namespace, so that is named only where it must be. To Kustomize, none is `default`.
    ...(namesakes.get(keyOf(object))?.[1] && { namespace: namespaceOf(object) ?? 'default' }),
  });
  const patchOf = (object: Manifest, content: unknown): Json => {
    // Kustomize takes each value of a patch's target for a regular expression.
    const escaped = Object.entries(selectorOf(object)).map(([key, value]) => [key, value.replaceAll('.', '\\.')]);
    return { target: Object.fromEntries(escaped), patch: dumpYaml(content) };
  };
  const patches = [
    ...[...changed].flatMap(([before, after]) => changesOf(before, after).map((content) => patchOf(before, content))),
    ...[...removed].map((object) => patchOf(object, partial(object, {}, { $patch: 'delete' }))),
  ];
  const component = {
    apiVersion: 'kustomize.config.k8s.io/v1alpha1',
    kind: 'Component',
    resources: added.length > 0 ? [OBJECTS] : [],
    patches,
    // A patch whose target is not there does nothing, while a replacement without its source fails. These change nothing.
    replacements: [...changed.keys()].map(selectorOf).map((select) => ({
      source: { ...select, fieldPath: 'kind' },
      targets: [{ select, fieldPaths: ['kind'] }],
    })),
  };
  // A merge would replace the release's own post-renderers.
  const release = [{ op: 'add', path: '/spec/postRenderers/-', value: { kustomize: { patches } } }];
  return {
    [KUSTOMIZATION]: dumpYaml(component),
    'helm-release.yaml': `# The HelmRelease must have spec.postRenderers, which may be [].\n${dumpYaml(release)}`,
    // It is written even when it is empty, as a kustomization of the user's may name it.
    [OBJECTS]: dumpDocuments(added),
  };
}

/** Writes the changes into a folder, unless that would spoil a Component that is in use. */
export async function writeComponent(
  folder: string,
  objects: readonly Manifest[],
  result: Injected,
  allowsSecrets: boolean,
): Promise<void> {
  const other = ['kustomization.yml', 'Kustomization'].map((name) => join(folder, name)).find(existsSync);
  if (other)
    throw new InputError(
      `${other} was not written by inject, so nothing was changed. Give --component another folder.`,
    );
  const workloads = workloadsIn(objects);
  const isInUse = existsSync(join(folder, KUSTOMIZATION));
  // A failed render must not empty the Component.
  if (objects.length === 0 || (isInUse && workloads.length === 0))
    throw new InputError(`${folder} was not changed, because the input has no workload. Pipe in the app's manifests.`);
  const [configured] = workloads.filter(hasEarlierRun).map(({ ref }) => formatRef(ref));
  const fix = 'Build the app without the Component, and pipe that in.';
  if (configured && isInUse)
    throw new InputError(
      `${folder} was not changed: ${configured} already has the changes of an earlier run, which may come from this Component. ${fix} If the app's own files have those changes, delete ${folder} first.`,
    );
  for (const object of result.changed.keys()) refuseNameless(object);
  if (!allowsSecrets) for (const [before, after] of result.changed) refuseCopiedSecrets(before, after);
  const texts = Object.entries(componentFiles(objects, result));
  const files = new Map(texts.map(([name, text]) => [name, { text, isSecret: allowsSecrets }]));
  await holdingSignals(() => writeFiles(folder, files, false, { command: 'inject', flag: '--component' }));
  if (configured)
    note(
      `warning: ${configured} already has the changes of an earlier run, so this Component works only on top of them. If they came from another Component: ${fix}`,
    );
  const summary = `it patches ${count(result.changed.size, 'object')} and adds ${result.added.length}`;
  const example = `{ resources: [../app], components: [${basename(folder)}] }`;
  note(`Wrote a Component to ${folder}: ${summary}.`);
  note(`With Kustomize, list it in an overlay of its own, as in: ${example}`);
}
