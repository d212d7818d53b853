/** What `inject` changes, as a Kustomize Component and as a HelmRelease's post-renderer. */
import type { Injected } from '..';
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
} from '../../core/documents';
import {
  canonicalJson,
  dumpDocuments,
  dumpYaml,
  entriesIn,
  InputError,
  type Json,
  quote,
  stringAt,
  uniqueBy,
} from '../../core/values';
import { isHarmlessValue } from '../../files/harmless/values';
import type { OutputFile } from '../../files/output-folder';
import { mustExist, podGuards } from './guards';
import { jsonPatch, operation } from './json-patch';

interface Patch {
  readonly target: Json;
  readonly patch: string;
}

export const KUSTOMIZATION = 'kustomization.yaml';
const OBJECTS = 'objects.yaml';

/** A release may be given another namespace, so that is named only where it must be. To Kustomize, none is `default`. */
function idOf(object: Manifest, all: readonly Manifest[]): Record<string, string> {
  const hasTwin = all.some(
    (other) => other !== object && typeOf(other) === typeOf(object) && nameOf(other) === nameOf(object),
  );
  const group = groupOf(object.apiVersion);
  return {
    ...(group && { group }),
    kind: kindOf(object),
    name: nameOf(object),
    ...(hasTwin && { namespace: namespaceOf(object) || 'default' }),
  };
}

/** Kustomize takes each value of a patch's target for a regular expression. */
function targetOf(object: Manifest, all: readonly Manifest[]): Json {
  return Object.fromEntries(
    Object.entries(idOf(object, all)).map(([key, value]) => [key, value.replaceAll('.', '\\.')]),
  );
}

function refuseNameless(objects: readonly Manifest[]): void {
  const nameless = objects.find((object) => !nameOf(object));
  if (!nameless) return;
  const start = stringAt(nameless, ['metadata', 'generateName']);
  throw new InputError(
    `No Component was written: a ${kindOf(nameless)}${start ? ` with the generateName ${quote(start)}` : ''} has no name, and Kustomize reads no such object. Give it a name, or use inject without --component.`,
  );
}

/** A patch repeats each value that it extends or moves, and the input may have been rendered with secret values. */
function refuseCopiedSecrets(before: Manifest, after: Manifest): void {
  const texts = (value: unknown, key: string): [key: string, text: string][] =>
    typeof value === 'string'
      ? [[key, value]]
      : entriesIn(value).flatMap(([own, item]) =>
          texts(item, own === 'value' ? (stringAt(value, ['name']) ?? key) : typeof own === 'string' ? own : key),
        );
  for (const { path, value } of jsonPatch(before.spec, after.spec)) {
    const steps = path.split('/').slice(1);
    const name = steps.at(-1) === 'value' ? stringAt(before.spec, [...steps.slice(0, -1), 'name']) : undefined;
    const [key] =
      texts(value, name ?? steps.findLast((step) => /[a-z]/.test(step)) ?? '').find(
        ([own, text]) => !/^(name|key|path|mountPath)$|checksum$/.test(own) && !isHarmlessValue(own, text),
      ) ?? [];
    if (key)
      throw new InputError(
        `No Component was written: its patch for ${formatRef(refOf(before))} would copy ${key}, which may hold a secret. Have the container take that from a Secret. If it is harmless, add acknowledge: { 'exposed-credentials': 'the reason' } under the key workloads of the fleet file.`,
      );
  }
}

function partial({ apiVersion, kind, ...object }: Manifest, metadata: Json, rest: Json = {}): Json {
  return { apiVersion, kind, metadata: { name: nameOf(object), ...metadata }, ...rest };
}

/** Helm and Kustomize put annotations of their own beside the chart's, so these are merged and not replaced. */
function changesOf(before: Manifest, after: Manifest): unknown[] {
  const [old, next] = [annotationsOf(before), annotationsOf(after)];
  const annotations = Object.keys({ ...old, ...next }).flatMap((key) =>
    old[key] === next[key] ? [] : [[key, next[key] ?? null] as const],
  );
  const operations = jsonPatch({ ...before, metadata: undefined }, { ...after, metadata: undefined });
  const guarded = uniqueBy([...podGuards(before, after), ...operations], canonicalJson);
  return [
    ...(operations.length > 0 ? [guarded] : []),
    ...(annotations.length > 0 ? [partial(before, { annotations: Object.fromEntries(annotations) })] : []),
  ];
}

/** By name, the files of the Component's folder. `objects` are all of the input. */
export function componentFiles(
  objects: readonly Manifest[],
  { changed, added, removed }: Injected,
  allowsSecrets: boolean,
): Map<string, OutputFile> {
  refuseNameless([...changed.keys()]);
  if (!allowsSecrets) for (const [before, after] of changed) refuseCopiedSecrets(before, after);
  const patchOf = (object: Manifest, content: unknown): Patch => ({
    target: targetOf(object, objects),
    patch: dumpYaml(content),
  });
  const patches = [
    ...[...changed].flatMap(([before, after]) => changesOf(before, after).map((content) => patchOf(before, content))),
    ...removed.map((object) => patchOf(object, partial(object, {}, { $patch: 'delete' }))),
  ];
  const replacements = [...changed.keys()].map((object) => mustExist(idOf(object, objects)));
  const resources = added.length > 0 ? [OBJECTS] : [];
  const component = {
    apiVersion: 'kustomize.config.k8s.io/v1alpha1',
    kind: 'Component',
    resources,
    patches,
    replacements,
  };
  // A merge would replace the release's own post-renderers.
  const release = [operation('add', ['spec', 'postRenderers', '-'], { kustomize: { patches } })];
  const texts = {
    [KUSTOMIZATION]: dumpYaml(component),
    'helm-release.yaml': `# The HelmRelease must have spec.postRenderers, which may be [].\n${dumpYaml(release)}`,
    // It is written even when it is empty, as a kustomization of the user's may name it.
    [OBJECTS]: dumpDocuments(added),
  };
  return new Map(Object.entries(texts).map(([name, text]) => [name, { text, isSecret: allowsSecrets }]));
}
