/** `WorkloadProxy` as a filter on YAML text. */
import {
  createInventory,
  type Diagnostic,
  formatRef,
  INJECT_NAMESPACE,
  leftAlone,
  type Manifest,
  nameOf,
  namespaceOf,
  refOf,
  typeOf,
} from '../core/documents';
import {
  clone,
  dumpYaml,
  groupBy,
  InputError,
  listAt,
  mapAt,
  newlineOf,
  sameJson,
  series,
  valueAt,
} from '../core/values';
import type { Input } from '../files/input';
import {
  assertNoBytesLost,
  type ObjectChange,
  positionAt,
  replaceDocuments,
  type SourceDocument,
} from '../files/source';
import { rewriteDespiteAnchors } from '../files/yaml/rewrite';
import { generate } from '../generate/pipeline';
import { generateWorkloads, NO_WORKLOAD_PROXY } from '../generate/recipes';
import { isOptedIn, policyOver, type WorkloadPlan, workloadsIn } from '../platforms/generators';

export const RESOURCE_LIST = 'ResourceList';

/** An input's objects, and what they become. */
export interface Injected {
  readonly changed: ReadonlyMap<Manifest, Manifest>;
  readonly added: readonly Manifest[];
  /** What an earlier run added, and nothing needs any more. */
  readonly removed: ReadonlySet<Manifest>;
  readonly diagnostics: readonly Diagnostic[];
}

const FOR_FLUX =
  'Pipe helm template of that chart into inject --component, and give the HelmRelease the postRenderers that it writes.';
const FOR_ARGO_CD =
  'For a Kustomize source, add the Component that inject --component writes. For a chart, add the output of export --format helm-values to its values.';

/** These name a chart that is rendered later, where no filter runs. */
const RENDERED_LATER = new Map([
  ['HelmRelease.helm.toolkit.fluxcd.io', FOR_FLUX],
  ['Application.argoproj.io', FOR_ARGO_CD],
  ['ApplicationSet.argoproj.io', FOR_ARGO_CD],
]);

function passedOver(object: Manifest): Diagnostic[] {
  const [name, fix] = [formatRef(refOf(object)), RENDERED_LATER.get(typeOf(object))];
  const message = `${name} was skipped, so its pods get no proxy: they are rendered later, and are not in the input.`;
  return fix ? [leftAlone([], { id: 'rendered-later', data: { object: name }, message, fix })] : [];
}

/** The keys by which a custom resource shows that its operator makes pods of it, and the kinds that may show none. */
const OF_PODS =
  /"(containers?|steps|image|imageName|replicas|instances|nodeSets|podTemplate|podSpec|jobTargetRef|package)":/;
const MAKES_PODS =
  /^(Prometheus(Agent)?|Alertmanager|ThanosRuler)\.monitoring|^Kafka(Connect|Bridge|MirrorMaker2)?\.kafka|Run\.tekton|Workflow\.argoproj/;
/** Kubernetes' own groups, and those whose replicas are machines. */
const MAKES_NONE = /^[^.]*$|\.(apps|batch|autoscaling|policy)$|[.-]k8s\.io$|\.openshift\.io$/;

/** One warning for all, unless their namespace has opted in to the admission policy. */
function unreached(given: readonly Manifest[]): Diagnostic[] {
  const inventory = createInventory(given);
  const reached = new Set(workloadsIn(given).map(({ object }) => object));
  const optedIn = given.filter(isOptedIn).map(nameOf);
  const names = given
    .filter((object) => !reached.has(object) && !RENDERED_LATER.has(typeOf(object)) && !MAKES_NONE.test(typeOf(object)))
    .filter((object) => MAKES_PODS.test(typeOf(object)) || OF_PODS.test(JSON.stringify(object.spec ?? '')))
    .filter((object) => !optedIn.includes(namespaceOf(object) ?? '') && !policyOver(object, inventory))
    .map((object) => formatRef(refOf(object)));
  const message = `The pods of ${series(names)} get no proxy: an operator creates them later, and they are not in the input.`;
  const fix = `Apply the output of export --format admission-policy or kyverno-policy, and label their namespace ${INJECT_NAMESPACE}=true.`;
  return names.length > 0
    ? [leftAlone([], { id: 'made-by-operator', data: { objects: names.join() }, message, fix })]
    : [];
}

/** Without a plan, what an earlier run wrote is taken out. */
export function inject(given: readonly Manifest[], plan: WorkloadPlan | undefined): Injected {
  const { objects, unused, diagnostics } = plan
    ? generateWorkloads(given, plan)
    : generate(NO_WORKLOAD_PROXY, {}, given);
  const pairs = given.map((before, index) => [before, objects[index] ?? before] as const);
  const isUnused = new Set(unused);
  return {
    changed: new Map(pairs.filter(([before, after]) => !sameJson(clone(before), after))),
    added: objects.slice(given.length),
    removed: new Set(pairs.filter(([, after]) => isUnused.has(after)).map(([before]) => before)),
    diagnostics: [...diagnostics, ...(plan ? [...given.flatMap(passedOver), ...unreached(given)] : [])],
  };
}

function rewritten(document: SourceDocument, changes: readonly ObjectChange[]): string {
  const text = rewriteDespiteAnchors(document, changes);
  if (text !== undefined) return text;
  const where = `${document.source.name}:${positionAt(document.source, document.offset).line}`;
  throw new InputError(`${where}: this document cannot be edited in place. Pass it through kustomize build first.`);
}

/** The input's text with the changes made. What a Kustomize function adds belongs in the list that it was given. */
export function injectedText({ files, documents, origins }: Input, { changed, added, removed }: Injected): string {
  for (const file of files) assertNoBytesLost(file, file.source.text);
  const resourceList = documents.find(({ value }) => valueAt(value, ['kind']) === RESOURCE_LIST);
  const byDocument = groupBy(origins, ([, { document }]) => document);
  const replacements = documents.flatMap((document): [SourceDocument, string][] => {
    const own = byDocument.get(document) ?? [];
    const gone = own.find(([object]) => removed.has(object));
    if (gone?.[1].path.length === 0) return [[document, '']];
    if (gone?.[1].path[0] === 'items' || document === resourceList) {
      // A List that gains or loses items is one change.
      const kept = (listAt(document.value, ['items']) as Manifest[]).filter((item) => !removed.has(item));
      const items = [...kept.map((item) => changed.get(item) ?? item), ...(document === resourceList ? added : [])];
      return [[document, rewritten(document, [{ path: [], after: { ...mapAt(document.value, []), items } }])]];
    }
    const changes = own.flatMap(([object, { path }]) => {
      const after = changed.get(object);
      return after ? { path, after } : [];
    });
    return changes.length > 0 ? [[document, rewritten(document, changes)]] : [];
  });
  const text = replaceDocuments(files[0]?.source.text ?? '', new Map(replacements));
  // kubectl 1.32 reads a stream that starts with a brace as JSON to its end.
  const isJson = /^\s*\{\s*"/.test(text) && !/^---/m.test(text);
  const additions = (resourceList ? [] : added)
    .map((object) => (isJson ? `${JSON.stringify(object, null, 2)}\n` : `---\n${dumpYaml(object)}`))
    .join('');
  const newline = newlineOf(text);
  return additions === '' ? text : text + (/[\r\n]$/.test(text) ? '' : newline) + additions.replaceAll('\n', newline);
}
