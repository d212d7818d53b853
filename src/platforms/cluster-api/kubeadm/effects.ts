import { identityOf, type Manifest, nameOf } from '../../../core/documents';
import { numberAt, sameJson, stringAt, unique, valueAt, words } from '../../../core/values';
import type { Comparison, Effect, FieldChanges } from '../../../model';
import { poolEffects, refused, rolls, type SizedPool, sizeEffects, undeliveredCa } from '../../../model/reading';
import { boundsAt, fixedClusterFields, IN_PLACE, minorStep, sizedPool } from '../../shared/cluster-api';
import type { KubeadmTopology } from './read';

const ROLLOUT_AFTER = ['spec.rolloutAfter', 'spec.rollout.after'];
const WEBHOOK = "Cluster API's webhook";

/** The fields of a map, from their keys with spaces between them. */
function fieldsOf(parent: string, keys: string): string[] {
  return words(keys).map((key) => `${parent}.${key}`);
}

function poolOf(owner: Manifest): SizedPool {
  const name = owner.kind === 'KubeadmControlPlane' ? 'the control plane' : nameOf(owner);
  return sizedPool(name, numberAt(owner, ['spec', 'replicas']), owner);
}

function machineEffects({ before, after }: FieldChanges, causes: readonly string[]): Effect[] {
  return [...rolls([poolOf(after)], causes), ...sizeEffects(poolOf(before), poolOf(after))];
}

/** Of a reference, only the kind and the name count. */
function takeTemplate(fields: FieldChanges, spec: string): string[] {
  fields.take(...IN_PLACE.map((key) => `${spec}.${key}`), ...fieldsOf(`${spec}.*`, 'apiVersion namespace'));
  return fields.takeBelow(`${spec}.infrastructureRef`).length > 0 ? ['the machine template'] : [];
}

function controlPlaneEffects(fields: FieldChanges): Effect[] {
  const config = 'spec.kubeadmConfigSpec';
  const immutable = fieldsOf(`${config}.clusterConfiguration`, 'controlPlaneEndpoint networking');
  const fixed = immutable.filter((field) => fields.takeBelow(field).length > 0);
  const step = minorStep(stringAt(fields.before, ['spec', 'version']), stringAt(fields.after, ['spec', 'version']));
  fields.take(...fieldsOf('spec', 'replicas machineTemplate.metadata rolloutStrategy rollout.strategy'));
  const template = ['spec.machineTemplate.spec', 'spec.machineTemplate'].flatMap((spec) => takeTemplate(fields, spec));
  // The server fills no list in, so these count beside a live object too.
  const lists = fields.take(...fieldsOf(config, 'files preKubeadmCommands postKubeadmCommands users'));
  const others = [...fields.takeBelow(config), ...fields.take('spec.version', ...ROLLOUT_AFTER)];
  return [
    ...refused(fixed, `${WEBHOOK} refuses it`),
    ...refused(step > 1 ? ['spec.version'] : [], `${WEBHOOK} lets it go up by one minor version at a time`),
    ...machineEffects(fields, [...lists, ...others, ...unique(template)]),
  ];
}

/** MachineTemplateUpToDate: any other change of the template makes new machines. */
export function deploymentEffects(fields: FieldChanges): Effect[] {
  const spec = 'spec.template.spec';
  const moved = fields.take('spec.clusterName');
  fields.take(...fieldsOf('spec', 'replicas template.metadata strategy rollout.strategy minReadySeconds deletion'));
  fields.take(...boundsAt([]), ...fieldsOf(`${spec}.bootstrap.configRef`, 'apiVersion namespace'));
  const template = takeTemplate(fields, spec);
  const others = [...fields.take(`${spec}.bootstrap.configRef.name`, ...ROLLOUT_AFTER), ...fields.takeBelow(spec)];
  return [...refused(moved, `${WEBHOOK} refuses it`), ...machineEffects(fields, [...others, ...template])];
}

function partEffects(fields: FieldChanges): Effect[] {
  const { kind } = fields.after;
  if (kind === 'KubeadmControlPlane') return controlPlaneEffects(fields);
  if (kind === 'MachineDeployment' || kind === 'MachinePool') return deploymentEffects(fields);
  // What an edit under the old name does is told by its machines.
  if (kind === 'KubeadmConfigTemplate') fields.take('spec.template.spec');
  if (kind !== 'VSphereMachineTemplate' || fields.takeBelow('spec.template.spec').length === 0) return [];
  const why = `the provider's webhook refuses it on ${nameOf(fields.after)}, so the template needs a new name`;
  return refused(['spec.template.spec'], why);
}

/** A template or Secret that is edited under its old name is accepted, and reaches no running machine. */
function undeliveredEffects(before: KubeadmTopology, after: KubeadmTopology): Effect[] {
  const effects = after.machines.flatMap(({ object, path, files, label, isControlPlane }): Effect[] => {
    const old = before.machines.find((each) => identityOf(each.object) === identityOf(object));
    if (!old) return [];
    // With the same spec, only the text of a Secret that both versions show can differ.
    const isUndelivered = sameJson(valueAt(old.object, old.path), valueAt(object, path))
      ? files.some(({ content }, index) => content && (old.files[index]?.content ?? content).value !== content.value)
      : !isControlPlane;
    const reason = `The configuration of ${label} changes under its old name: nothing rolls, and only machines made later get it.`;
    return isUndelivered ? [{ impact: 'none', reason }] : [];
  });
  return effects.length > 0 ? [...effects, ...undeliveredCa(before, after)] : [];
}

export function kubeadmEffects({ before, after, fields, parts }: Comparison<KubeadmTopology>): Effect[] {
  return [
    ...fixedClusterFields(fields),
    ...[fields, ...parts].flatMap(partEffects),
    ...poolEffects(before.pools.map(poolOf), after.pools.map(poolOf)),
    ...undeliveredEffects(before, after),
  ];
}
