import { identityOf, type Inventory, kindOf, type Manifest, nameOf, typeOf } from '../../../core/documents';
import { numberAt, sameJson, series, stringsIn, valueAt, words } from '../../../core/values';
import type { Comparison, Effect, FieldChanges } from '../../../model';
import { dotted, harmless, poolEffects, refused, restarts, type SizedPool, sizeEffects } from '../../../model/reading';
import { boundsAt, sizedPool } from '../../shared/cluster-api';
import { classesUsing } from '../class/classes';
import {
  clusterEffects,
  holdOf,
  immutableEffects,
  leftToProvider,
  rollEffects,
  takeKnown,
  takeRolloutAfter,
  takeTemplate,
  WEBHOOK,
  webhookEffects,
} from '../rollouts';
import { CONFIG } from '../updates';
import type { KubeadmTopology, Machines } from './read';

const [INIT, JOIN] = [`${CONFIG}.initConfiguration`, `${CONFIG}.joinConfiguration`];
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
function firstMachineEffects({ before }: FieldChanges, holds: (string | undefined)[]): Effect[] {
  const setUp = (at: string): unknown =>
    words('nodeRegistration patches skipPhases').map((key) => valueAt(before, dotted(`${at}.${key}`)));
  if (sameJson(setUp(INIT), setUp(JOIN))) return harmless([INIT], 'is read only when a cluster is made');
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
  const known = takeKnown(fields);
  const isResized = fields.take(...boundsAt([])).length > 0 || !fields.isFilledIn('spec.replicas');
  const causes = [...known.rolls, ...takeRolloutAfter(fields, ['spec'], after.spec)];
  const refusals = [...refused(known.refused, `${WEBHOOK} refuses it`), ...webhookEffects(fields)];
  if (refusals.length > 0) return refusals;
  const holds = [holdOf(before.spec, before, cluster?.before.object), holdOf(after.spec, after, cluster?.after.object)];
  const names = causes.map((field) => REFERENCES[field.split('.').at(-1) ?? ''] ?? field);
  const effects = [
    ...restarts("CoreDNS's pods", known['restarts-dns']),
    ...(isResized ? sizeEffects(poolOf(before), poolOf(after)) : []),
  ];
  if (sameJson(causes, [INIT])) return [...effects, ...firstMachineEffects(fields, holds)];
  const isLeft = after.kind === 'MachinePool' && !holds[1] && !isRefreshed(after, causes, cluster?.after.parts ?? []);
  return [...effects, ...(isLeft ? leftToProvider(poolOf(after), names) : rollEffects(poolOf(after), names, holds))];
}

export function hasEditedSecret({ files, object }: Machines, before: KubeadmTopology): boolean {
  const old = before.machines.find((each) => identityOf(each.object) === identityOf(object));
  return files.some(({ path, holder, content }) => {
    const was = old?.files.find((file) => file.path === path);
    return (
      holder &&
      content &&
      was?.holder &&
      nameOf(was.holder) === nameOf(holder) &&
      (was.content ?? content).value !== content.value
    );
  });
}

/** What is edited under its old name reaches only machines made later. `owners` is empty where they are not in the input. */
export function undelivered(what: string, owners: readonly Manifest[], rolling: ReadonlySet<string>): Effect[] {
  const waiting = owners.map((owner) => poolOf(owner).name).filter((name) => !rolling.has(name));
  const whose = waiting.length > 0 ? ` of ${series(waiting)}` : '';
  const reason = `${what} changes under its old name, so the running machines${whose} do not get the change. Give it a new name.`;
  return owners.length > 0 && waiting.length === 0 ? [] : [{ impact: 'not-delivered', reason }];
}

function templateEffects(
  fields: FieldChanges,
  owners: readonly Manifest[],
  rolling: ReadonlySet<string>,
  inventory: Inventory,
): Effect[] {
  const { after } = fields;
  // Metal3's controllers read these from the template itself.
  fields.take('spec.nodeReuse', 'spec.template.spec.automatedCleaningMode');
  const edited = takeTemplate(fields);
  const refusals = [...immutableEffects(fields, edited), ...webhookEffects(fields)];
  if (edited.length === 0 || refusals.length > 0) return refusals;
  const [owner] = owners.length === 0 ? classesUsing(after, inventory) : [];
  const reason = `The class ${nameOf(owner ?? {})} copies this template, so the pools that use it roll in each of its clusters.`;
  if (owner) return [{ impact: 'rolls-nodes', reason }];
  return undelivered(`The ${kindOf(after)} ${nameOf(after)}`, owners, rolling);
}

export function kubeadmEffects(comparison: Comparison<KubeadmTopology>): Effect[] {
  const { before, after, fields, parts } = comparison;
  const all = [fields, ...parts];
  const owners = all.filter((each) => /(ControlPlane|^MachineDeployment|^MachinePool)$/.test(kindOf(each.after)));
  const effects = owners.flatMap((each) => ownerEffects(each, comparison));
  const rolling = new Set(effects.flatMap(({ pools = [] }) => pools.map(({ name }) => name)));
  const usersOf = (part: Manifest): Manifest[] =>
    owners.map((each) => each.after).filter((owner) => identityOf(owner) === identityOf(part) || refersTo(owner, part));
  const templates = all.filter((each) => /(Template|Config)$/.test(kindOf(each.after)));
  const secrets = after.machines.filter((each) => hasEditedSecret(each, before));
  const moved = before.pools.filter((pool) => {
    const next = after.inventory.find(typeOf(pool), nameOf(pool), after.object);
    return next && !after.pools.includes(next);
  });
  return [
    ...refused(
      moved.map((pool) => `spec.clusterName of ${nameOf(pool)}`),
      `${WEBHOOK} refuses it`,
    ),
    ...clusterEffects(fields),
    ...effects,
    ...poolEffects(before.pools.filter((pool) => !moved.includes(pool)).map(poolOf), after.pools.map(poolOf)),
    ...templates.flatMap((each) => templateEffects(each, usersOf(each.after), rolling, after.inventory)),
    ...secrets.flatMap(({ object }) => undelivered('A Secret with one of the files', usersOf(object), rolling)),
  ];
}
