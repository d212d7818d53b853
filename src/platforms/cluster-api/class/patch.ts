/**
 * The variable and the patch that a class gets. They follow from the class alone, as its clusters may be written by
 * different runs. An operation adds one item to a list, and a patch has one condition, so the number of items is fixed.
 */
import { type Manifest, typeOf } from '../../../core/documents';
import { groupBy, type Json, unique } from '../../../core/values';
import { listAt, mapAt, type Path, sameJson, setAt, startsWith, stringAt, valueAt } from '../../../core/values/json';
import { CONFIG_PATHS, providerOf } from '../kubeadm/bootstrap';
import { DEFINITIONS, operationsFor, PATCHES, pathOf, type TemplateUse } from './classes';
import { UNKNOWN } from './go-template';
import { type Rendered, valueOf } from './render';

export const VARIABLE = 'cdk8sNodeProxy';
/** The keys under which the variable holds the files. */
export const FILE_SLOTS = Array.from({ length: 10 }, (_, index) => `file${index + 1}`);

/** Whether nodes boot from a template in a way that is known. */
export function isBootstrap({ ref }: TemplateUse): boolean {
  return typeOf(ref) in CONFIG_PATHS;
}

/** Each command's key in the variable, the list that it goes into, and at which end. */
export function commandSlots({ ref }: TemplateUse): [key: string, list: string, end: '0' | '-'][] {
  const { before = '', after = '' } = providerOf(ref.kind) ?? {};
  return [
    ['bootCommand', 'bootCommands', '0'],
    ['firstCommand', before, '0'],
    ['lastCommand', before, '-'],
    ['postCommand', after, '0'],
  ];
}

/** The part of the variable that some machines read. */
export function partFor({ role }: TemplateUse): string {
  return role === 'controlPlane' ? role : 'workers';
}

function isOurs(item: unknown): boolean {
  return stringAt(item, ['name'])?.split('-')[0] === VARIABLE;
}

/** Takes our variable or our patches out of a list. v1beta2 refuses an empty one. */
export function removeOurs(object: Manifest, path: Path): void {
  const list = listAt(object, path);
  if (!list.some(isOurs)) return;
  if (list.every(isOurs)) delete mapAt(object, path.slice(0, -1))[String(path.at(-1))];
  else setAt(object, path, list.filter((item) => !isOurs(item))); // prettier-ignore
}

export function withoutOurPatch(owner: Manifest): Manifest {
  const copy = { ...owner, spec: { ...mapAt(owner, ['spec']) } };
  for (const path of [DEFINITIONS, PATCHES]) removeOurs(copy, path);
  return copy;
}

export function hasOurPatch(object: Manifest): boolean {
  return listAt(object, PATCHES).some(isOurs);
}

/** The variable lacks something that our patch reads, or a list is not there to add to. */
export function patchFails({ skipped }: Rendered): boolean {
  return skipped.some(({ place }) => isOurs(valueAt(place.object, place.path.slice(0, 3))));
}

/** Of two copies of a class that differ only in our patch, the one that has it. It does nothing without the variable. */
export function patchedOf(a: Manifest, b: Manifest): Manifest | undefined {
  return sameJson(withoutOurPatch(a), b) ? a : sameJson(withoutOurPatch(b), a) ? b : undefined;
}

/** Whether an operation's value has a path, for any cluster. Where this is wrong, the cluster is refused. */
function writes(operation: Json, inner: Path): boolean {
  const { value } = valueOf(operation, UNKNOWN);
  const lines = stringAt(operation, ['valueFrom', 'template'])?.split('\n') ?? [];
  if (value !== UNKNOWN) return inner.length === 0 || valueAt(value, inner) !== undefined;
  return inner.every((key, depth) => lines.some((line) => line.startsWith(`${'  '.repeat(depth)}${key}:`)));
}

/**
 * After which of the class's patches a list or a map has to be made, where -1 stands for the template. Adding to one that
 * is absent fails, and making one that is there erases it. So where that depends on the cluster, it is made as early as it
 * is lacking, and the class's own patches are free to replace it.
 */
function whereToMake(path: Path, use: TemplateUse, patches: readonly unknown[]): number[] {
  let states = [{ index: -1, exists: valueAt(use.template, path) !== undefined }];
  patches.forEach((patch, index) => {
    const operations = operationsFor(patch, use).map((at) => mapAt(patch, at));
    const last = operations.findLast((operation) => startsWith(path, pathOf(operation)));
    if (valueAt(patch, ['external'])) states.push({ index, exists: true });
    if (!last) return;
    const state = { index, exists: last.op !== 'remove' && writes(last, path.slice(pathOf(last).length)) };
    states = stringAt(patch, ['enabledIf']) ? [...states, state] : [state];
  });
  const lacking = states.filter(({ exists }) => !exists).map(({ index }) => index);
  return lacking.length === states.length ? [patches.length] : lacking;
}

/** Each with the index of the patch that it follows. Values are only ever taken from the variable, so they stay text. */
function operationsOf(use: TemplateUse, patches: readonly unknown[]): { after: number; operation: Json }[] {
  const config = CONFIG_PATHS[typeOf(use.ref)] ?? [];
  const add = (path: Path, source: Json): Json => ({ op: 'add', path: `/${path.join('/')}`, ...source });
  // The other lists need a command only for a download of their own. Ignition refuses even empty bootCommands.
  const isNeeded = (list: string): boolean => {
    const lacking = whereToMake([...config, list], use, patches);
    return list.startsWith('pre') || (list === 'bootCommands' ? lacking.length === 0 : lacking[0] !== patches.length);
  };
  const commands = commandSlots(use).filter(([, list]) => isNeeded(list));
  const slots = [...FILE_SLOTS.map((key) => [key, 'files', '-'] as const), ...commands];
  const lists = unique(slots.map(([, list]) => list)).map((list) => [...config, list]);
  const made = [...config.map((_, depth) => config.slice(0, depth + 1)), ...lists].flatMap((path) => {
    const operation = add(path, { value: lists.includes(path) ? [] : {} });
    return whereToMake(path, use, patches).map((after) => ({ after, operation }));
  });
  const added = slots.map(([key, ...at]) => {
    const valueFrom = { variable: `${VARIABLE}.${partFor(use)}.${key}` };
    return { after: patches.length, operation: add([...config, ...at], { valueFrom }) };
  });
  return [...made, ...added];
}

/** Worker classes that need the same share a definition. */
function definitionsOf(uses: readonly TemplateUse[], operations: (use: TemplateUse) => Json[]): Json[] {
  const needy = uses.filter((use) => operations(use).length > 0);
  const groups = groupBy(needy, (use) => JSON.stringify([use.ref.apiVersion, use.ref.kind, operations(use)]));
  return [...groups.values()].map((group) => {
    const [{ ref }] = group;
    const roles = [...groupBy(group, ({ role }) => role)];
    const matchResources = Object.fromEntries(
      roles.map(([role, own]) => [role, role === 'controlPlane' || { names: own.map(({ name }) => name) }]),
    );
    const selector = { apiVersion: ref.apiVersion, kind: ref.kind, matchResources };
    return { selector, jsonPatches: operations(group[0]) };
  });
}

/** A cluster without the variable renders as it did before. */
export function addPatch(owner: Manifest, all: readonly TemplateUse[]): void {
  const plain = withoutOurPatch(owner);
  const [patches, uses] = [listAt(plain, PATCHES), all.filter(isBootstrap)];
  const operations = new Map(uses.map((use) => [use, operationsOf(use, patches)]));
  const ours = (index: number, name: string, condition = 'true'): Json[] => {
    const definitions = definitionsOf(uses, (use) =>
      (operations.get(use) ?? []).flatMap(({ after, operation }) => (after === index ? [operation] : [])),
    );
    const enabledIf = `{{ if .${VARIABLE} }}${condition}{{ end }}`;
    return definitions.length > 0 ? [{ name, enabledIf, definitions }] : [];
  };
  const description = 'What gives the nodes their proxy. cdk8s-noproxy writes it.';
  const schema = { openAPIV3Schema: { type: 'object', description, 'x-kubernetes-preserve-unknown-fields': true } };
  setAt(owner, DEFINITIONS, [...listAt(plain, DEFINITIONS), { name: VARIABLE, required: false, schema }]);
  setAt(owner, PATCHES, [
    ...ours(-1, `${VARIABLE}-lists`),
    ...patches.flatMap((patch, index) => [
      patch,
      ...ours(index, `${VARIABLE}-lists-${index + 1}`, stringAt(patch, ['enabledIf'])),
    ]),
    ...ours(patches.length, VARIABLE),
  ]);
}
