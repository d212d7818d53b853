/** What all constructs of one app share: an object is written once a chart, and a warning is printed once. */
import { isDeepStrictEqual } from 'node:util';
import { Chart } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { type Diagnostic, invalidProp, messageKey, throwErrors } from '../core/documents/diagnostic';
import { formatRef, identityOf, kindOf, type Manifest, nameOf, namespaceOf, refOf } from '../core/documents/manifest';
import { formatPath, InputError, printable, remembered, sameJson } from '../core/values';
import type { Result } from '../generate/pipeline';
import { sharedBetween } from '../model/writing';
import { vcenterSecretOf } from '../platforms/generators';
import { reportFindings } from './findings';
import { GeneratedObject } from './generated-object';

interface AppState {
  readonly objects: Map<string, GeneratedObject>;
  readonly warnings: Set<string>;
  /** Who has what only one cluster may have: the Secret with a vCenter login, or a name on a hub. */
  readonly owners: Map<string, IConstruct>;
}

function stateOf({ node }: IConstruct): AppState {
  return remembered(node.root, 'output', () => ({ objects: new Map(), warnings: new Set(), owners: new Map() }));
}

export function isInTree({ node }: IConstruct): boolean {
  return node.scope === undefined || (node.scope.node.tryFindChild(node.id)?.node === node && isInTree(node.scope));
}

/** Each chart is a file of its own, and may be applied to a cluster of its own. */
function keyOf(scope: IConstruct, manifest: Manifest): string {
  return `${identityOf(manifest)} ${Chart.of(scope).node.path}`;
}

/** Adds an object, or returns the equal one that the chart has already. */
export function emit(scope: Construct, manifest: Manifest, id?: string): GeneratedObject {
  const { objects } = stateOf(scope);
  const key = keyOf(scope, manifest);
  const twin = objects.get(key);
  if (twin && isInTree(twin)) {
    if (sameJson(twin.manifest, manifest)) return twin;
    const shared = sharedBetween(twin.manifest, manifest);
    const both = `${scope.node.path} and ${twin.node.scope?.node.path} both make ${formatRef(refOf(manifest))}`;
    if (!shared) throw new InputError(`${both}, with different content. Give one of them another name or namespace.`);
    twin.update(shared);
    return twin;
  }
  id ??= [kindOf(manifest), namespaceOf(manifest), nameOf(manifest)].filter(Boolean).join('-');
  const object = new GeneratedObject(scope, id, manifest);
  objects.set(key, object);
  return object;
}

/** The first is the construct's default child, which `ApiObject.of` finds. */
export function emitAll(
  scope: Construct,
  [main = {}, ...others]: readonly Manifest[],
): [GeneratedObject, ...GeneratedObject[]] {
  return [emit(scope, main, 'Resource'), ...others.map((manifest) => emit(scope, manifest))];
}

/** For a construct that is made again. `objects` go from `before` to `after`, and each that stays keeps its handle. */
export function emitAgain(
  scope: Construct,
  objects: GeneratedObject[],
  before: readonly Manifest[],
  after: readonly Manifest[],
): void {
  const indexes = new Map(before.map((manifest, index) => [identityOf(manifest), index]));
  const emitted = after.map((manifest) => {
    const index = indexes.get(identityOf(manifest)) ?? -1;
    // A second object of that name is a new one, which `emit` refuses unless it is equal.
    indexes.delete(identityOf(manifest));
    return [objects[index] ?? emit(scope, manifest), manifest, before[index] ?? manifest] as const;
  });
  for (const [object, manifest, old] of emitted) if (!isDeepStrictEqual(old, manifest)) object.update(manifest);
  const kept = new Set(emitted.map(([object]) => object));
  for (const { node } of objects.filter((object) => !kept.has(object) && object.node.scope === scope))
    scope.node.tryRemoveChild(node.id);
  objects.splice(0, Infinity, ...emitted.map(([object]) => object));
}

/** Returns the cluster that has it already, if there is one. */
function claim(cluster: IConstruct, what: string, inAppOf = cluster): IConstruct | undefined {
  const { owners } = stateOf(inAppOf);
  const owner = owners.get(what);
  return owner && isInTree(owner) ? owner : void owners.set(what, cluster);
}

/** What a cluster's objects must not share with those of another in its chart or on its hub, even if they are equal. */
export function clashesOf(cluster: IConstruct, manifests: readonly Manifest[], hub?: IConstruct): Diagnostic[] {
  const [own = {}] = manifests;
  const twin = stateOf(cluster).objects.get(keyOf(cluster, own));
  const other =
    twin && isInTree(twin) ? twin.node.scope : hub && claim(cluster, `${identityOf(own)} ${hub.node.path}`, hub);
  if (other) {
    const message = `${other.node.path} makes ${formatRef(refOf(own))} too.`;
    const fix = "Give each cluster its own name, which is the construct's id by default.";
    return [invalidProp(['name'], { id: 'name-taken', data: { ...refOf(own) }, message, fix })];
  }
  return manifests.flatMap((manifest) => {
    const secret = vcenterSecretOf(manifest);
    const owner = secret && claim(cluster, secret.id);
    return owner ? secret.sharedWith(owner.node.path) : [];
  });
}

/** Throws one error for all the errors, or else prints the warnings that are new. `call` is the method that led to them. */
export function throwOrWarn(construct: IConstruct, kind: string, diagnostics: readonly Diagnostic[], call = ''): void {
  if (diagnostics.length === 0) return;
  const owner = `${kind} ${JSON.stringify(construct.node.path)}${call}`;
  throwErrors(owner, diagnostics);
  const { warnings } = stateOf(construct);
  for (const diagnostic of diagnostics) {
    const { severity, rule, prop = [], message, fix } = diagnostic;
    if (severity !== 'warning' || warnings.has(messageKey(diagnostic))) continue;
    warnings.add(messageKey(diagnostic));
    const where = prop.length > 0 ? `${formatPath(prop)}: ` : '';
    console.warn([`warning: ${owner}: ${where}${message} [${rule}]`, `  Fix: ${fix}`].map(printable).join('\n'));
  }
}

/** cdk8s gathers the messages of all validations into one error. */
export function validateAtSynth(construct: IConstruct, check: () => void): void {
  construct.node.addValidation({
    validate() {
      try {
        check();
        return [];
      } catch (error) {
        if (error instanceof InputError) return [error.message];
        throw error;
      }
    },
  });
}

/** Computes again only for other inputs. cdk8s validates the whole app once for each chart. */
export function lastResult<T>(): (inputs: readonly unknown[], compute: () => T) => T {
  let last: { inputs: readonly unknown[]; result: T } | undefined;
  return (inputs, compute) => {
    if (last?.inputs.length !== inputs.length || last.inputs.some((each, index) => each !== inputs[index]))
      last = { inputs, result: compute() };
    return last.result;
  };
}

/** Has a construct's objects audited as they finally are, patches included. */
export function auditAtSynth(
  construct: IConstruct,
  kind: string,
  objects: readonly GeneratedObject[],
  generated: () => Result,
): void {
  const audited = lastResult<readonly Diagnostic[]>();
  const diagnostics = (): readonly Diagnostic[] => {
    const result = generated();
    if (!objects.some(({ changed }) => changed)) return result.diagnostics;
    const patched = objects.map((object) => object.current());
    return audited([result, JSON.stringify(patched)], () => result.auditPatched(patched));
  };
  validateAtSynth(construct, () => throwOrWarn(construct, kind, diagnostics()));
  reportFindings(construct, diagnostics);
}
