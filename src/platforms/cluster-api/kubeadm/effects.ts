import { identityOf, kindOf, type Manifest, nameOf, typeOf } from '../../../core/documents';
import { numberAt, sameJson, series, stringsIn, valueAt, words } from '../../../core/values';
import type { Comparison, Effect, FieldChanges } from '../../../model';
import { changeOf, dotted, poolEffects, refused, type SizedPool, sizeEffects } from '../../../model/reading';
import { boundsAt, sizedPool } from '../../shared/cluster-api';
import { classesUsing } from '../class/classes';
import {
  clusterEffects,
  holdOf,
  Holds,
  rollEffects,
  takeKnown,
  takeRolloutAfter,
  takeTemplate,
  WEBHOOK,
} from '../rollouts';
import { INIT, JOIN } from '../updates';
import type { KubeadmTopology, Machines } from './read';

export const A_SECRET = 'A Secret that holds a node file';
const BOOTSTRAP = 'spec.template.spec.bootstrap';
const REFERENCES: Readonly<Record<string, string>> = {
  infrastructureRef: 'the machine template',
  bootstrap: 'the bootstrap configuration',
};

function poolOf(owner: Manifest): SizedPool {
  const [name, usual] = kindOf(owner).endsWith('ControlPlane') ? ['the control plane', 1] : [nameOf(owner)];
  return sizedPool(name, numberAt(owner, ['spec', 'replicas']) ?? usual, owner);
}

/** Whether an object has a reference to another. */
function refersTo(owner: Manifest, part: Manifest): boolean {
  const isReference = ([path, text]: ReturnType<typeof stringsIn>[number]): boolean =>
    text === part.kind && valueAt(owner.spec, [...path.slice(0, -1), 'name']) === nameOf(part);
  return stringsIn(owner.spec).some(isReference);
}

/** matchesKubeadmConfig: the first machine is up to date, too, if it is set up like those that join. */
function firstMachineEffects({ before }: FieldChanges, holds: Holds): Effect[] {
  const setUp = (at: string): unknown =>
    words('nodeRegistration patches skipPhases').map((key) => valueAt(before, dotted(`${at}.${key}`)));
  if (sameJson(setUp(INIT), setUp(JOIN))) return changeOf([INIT], 'none', 'matters only when a cluster is created');
  return rollEffects({ name: "the control plane's first machine, if that still runs", replicas: 1 }, [INIT], holds);
}

/** AWS's provider refreshes a MachinePool for a new bootstrap Secret: ec2/launchtemplate.go. */
function isRefreshed(pool: Manifest, causes: readonly string[], parts: readonly Manifest[]): boolean {
  const group = parts.find((part) => part.kind === 'AWSMachinePool' && refersTo(pool, part));
  return (
    causes.includes(BOOTSTRAP) && group !== undefined && !valueAt(group, ['spec', 'refreshPreferences', 'disable'])
  );
}

/** Of a control plane or a pool. `cluster` is absent where that is not in the input. */
export function ownerEffects(fields: FieldChanges, cluster?: Comparison): Effect[] {
  const { before, after } = fields;
  const { causes, effects } = takeKnown(fields);
  const isResized = fields.take(...boundsAt([])).length > 0 || !fields.isFilledIn('spec.replicas');
  causes.push(...takeRolloutAfter(fields, ['spec'], after.spec));
  const refusals = effects.filter(({ impact }) => impact === 'refused');
  if (refusals.length > 0) return refusals;
  if (isResized) effects.push(...sizeEffects(poolOf(before), poolOf(after)));
  const holds = [holdOf(before.spec, before, cluster?.before.object), holdOf(after.spec, after, cluster?.after.object)];
  if (sameJson(causes, [INIT])) return [...effects, ...firstMachineEffects(fields, holds)];
  const names = causes.map((field) => REFERENCES[field.split('.').at(-1) ?? ''] ?? field);
  const isLeft = after.kind === 'MachinePool' && !isRefreshed(after, causes, cluster?.after.parts ?? []);
  return [...effects, ...rollEffects(poolOf(after), names, holds, isLeft)];
}

export function hasEditedSecret({ files, object }: Machines, before: KubeadmTopology): boolean {
  const old = before.machines.find((each) => identityOf(each.object) === identityOf(object));
  return files.some(({ path, holder, content }) => {
    const was = old?.files.find((file) => file.path === path);
    const keepsName = holder && was?.holder && nameOf(was.holder) === nameOf(holder);
    return keepsName && content && was.content && was.content.value !== content.value;
  });
}

/** What is edited under its old name reaches only machines made later. `waiting` are their pools, as far as they are known. */
export function undelivered(what: string, waiting: readonly string[] = []): Effect {
  const whose = waiting.length > 0 ? ` of ${series(waiting)}` : '';
  const reason = `${what} changes but keeps its name, so the running machines${whose} do not get the change. Give it a new name.`;
  return { impact: 'not-delivered', reason };
}

export function kubeadmEffects(comparison: Comparison<KubeadmTopology>): Effect[] {
  const { before, after, fields, parts } = comparison;
  const ofKind = (kind: RegExp): FieldChanges[] => [fields, ...parts].filter((each) => kind.test(kindOf(each.after)));
  const owners = ofKind(/(ControlPlane|^MachineDeployment|^MachinePool)$/);
  const effects = owners.flatMap((each) => ownerEffects(each, comparison));
  const rolling = effects.flatMap(({ pools = [] }) => pools.map(({ name }) => name));
  const usersOf = (part: Manifest): Manifest[] =>
    owners.map((each) => each.after).filter((owner) => identityOf(owner) === identityOf(part) || refersTo(owner, part));
  const missed = (what: string, users: readonly Manifest[]): Effect[] => {
    const waiting = users.map((owner) => poolOf(owner).name).filter((name) => !rolling.includes(name));
    return users.length > 0 && waiting.length === 0 ? [] : [undelivered(what, waiting)];
  };
  const ofTemplates = ofKind(/(Template|Config)$/).flatMap((template): Effect[] => {
    const [{ edited, refusals }, users] = [takeTemplate(template), usersOf(template.after)];
    if (edited.length === 0 || refusals.length > 0) return refusals;
    const [owner] = users.length === 0 ? classesUsing(template.after, after.inventory) : [];
    if (!owner) return missed(`The ${kindOf(template.after)} ${nameOf(template.after)}`, users);
    const reason = `The class ${nameOf(owner)} copies this template, so the pools that use it roll in each of its clusters.`;
    return [{ impact: 'rolls-nodes', reason }];
  });
  const readers = after.machines.filter((each) => hasEditedSecret(each, before)).map(({ object }) => object);
  const moved = before.pools.filter((pool) => {
    const next = after.inventory.find(typeOf(pool), nameOf(pool), after.object);
    return next && !after.pools.includes(next);
  });
  return [
    ...moved.flatMap((pool) => refused([`spec.clusterName of ${nameOf(pool)}`], `${WEBHOOK} refuses it`)),
    ...clusterEffects(fields),
    ...effects,
    ...poolEffects(before.pools.filter((pool) => !moved.includes(pool)).map(poolOf), after.pools.map(poolOf)),
    ...ofTemplates,
    ...(readers.length > 0 ? missed(A_SECRET, readers.flatMap(usersOf)) : []),
  ];
}
