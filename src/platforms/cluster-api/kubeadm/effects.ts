import { identityOf, type Manifest, nameOf } from '../../../core/documents';
import { formatPath, numberAt, sameJson, stringAt, unique, valueAt } from '../../../core/values';
import type { Comparison, Effect, FieldChanges } from '../../../model';
import { type NodeFile, type SizedPool, sizeEffects } from '../../../model/reading';
import { gainsCertificates, poolEffects, refused, rolls, undeliveredCa } from '../../../model/reading/effects';
import { boundsAt, fixedClusterFields, IN_PLACE, minorStep, sizedPool } from '../../shared/cluster-api';
import { CONFIG_REF, type KubeadmTopology, type Machines } from './read';

const CONTROL_PLANE_FIXED = ['controlPlaneEndpoint', 'networking'].map(
  (key) => `spec.kubeadmConfigSpec.clusterConfiguration.${key}`,
);

const ROLLOUT_AFTER = ['spec.rolloutAfter', 'spec.rollout.after'];

function poolOf(owner: Manifest): SizedPool {
  return sizedPool(
    owner.kind === 'KubeadmControlPlane' ? 'the control plane' : nameOf(owner),
    numberAt(owner, ['spec', 'replicas']),
    owner,
  );
}

/** Of a reference, only the kind and the name count. */
function takeTemplate(fields: FieldChanges, spec: string, reference: string): string[] {
  fields.take(
    ...IN_PLACE.map((key) => `${spec}.${key}`),
    ...['apiVersion', 'namespace'].map((key) => `${spec}.*.${key}`),
  );
  return fields.takeBelow(`${spec}.${reference}`).length > 0 ? ['the machine template'] : [];
}

function controlPlaneEffects(fields: FieldChanges): Effect[] {
  const { before, after } = fields;
  const fixed = CONTROL_PLANE_FIXED.filter((field) => fields.takeBelow(field).length > 0);
  const skips = minorStep(stringAt(before, ['spec', 'version']), stringAt(after, ['spec', 'version'])) > 1;
  fields.take('spec.replicas', 'spec.machineTemplate.metadata', 'spec.rolloutStrategy', 'spec.rollout.strategy');
  const template = ['spec.machineTemplate.spec', 'spec.machineTemplate'].flatMap((spec) =>
    takeTemplate(fields, spec, 'infrastructureRef'),
  );
  // The server fills no list in, so these count beside a live object too.
  const lists = fields.take(
    ...['files', 'preKubeadmCommands', 'postKubeadmCommands', 'users'].map((key) => `spec.kubeadmConfigSpec.${key}`),
  );
  const causes = [
    ...lists,
    ...fields.takeBelow('spec.kubeadmConfigSpec'),
    ...fields.take('spec.version', ...ROLLOUT_AFTER),
    ...unique(template),
  ];
  return [
    ...refused(fixed, "Cluster API's webhook refuses it"),
    ...refused(skips ? ['spec.version'] : [], "Cluster API's webhook lets it go up by one minor version at a time"),
    ...rolls([poolOf(after)], causes),
    ...sizeEffects(poolOf(before), poolOf(after)),
  ];
}

/** MachineTemplateUpToDate: any other change of the template makes new machines. */
export function deploymentEffects(fields: FieldChanges): Effect[] {
  const { before, after } = fields;
  const spec = 'spec.template.spec';
  const moved = fields.take('spec.clusterName');
  fields.take(
    'spec.replicas',
    ...boundsAt([]),
    'spec.template.metadata',
    'spec.strategy',
    'spec.rollout.strategy',
    'spec.minReadySeconds',
    'spec.deletion',
  );
  fields.take(...['apiVersion', 'namespace'].map((key) => `${spec}.bootstrap.configRef.${key}`));
  const template = takeTemplate(fields, spec, 'infrastructureRef');
  const causes = [
    ...fields.take(formatPath([...CONFIG_REF, 'name']), ...ROLLOUT_AFTER),
    ...fields.takeBelow(spec),
    ...template,
  ];
  return [
    ...refused(moved, "Cluster API's webhook refuses it"),
    ...rolls([poolOf(after)], causes),
    ...sizeEffects(poolOf(before), poolOf(after)),
  ];
}

function partEffects(fields: FieldChanges): Effect[] {
  const { kind } = fields.after;
  if (kind === 'KubeadmControlPlane') return controlPlaneEffects(fields);
  if (kind === 'MachineDeployment' || kind === 'MachinePool') return deploymentEffects(fields);
  // What an edit under the old name does is told by its machines.
  if (kind === 'KubeadmConfigTemplate') fields.take('spec.template.spec');
  if (kind !== 'VSphereMachineTemplate' || fields.takeBelow('spec.template.spec').length === 0) return [];
  return refused(
    ['spec.template.spec'],
    `the provider's webhook refuses it on ${nameOf(fields.after)}, so the template needs a new name`,
  );
}

/** Whether they boot from the same, with the text of each Secret that both versions show. */
function bootAlike(old: Machines, next: Machines): boolean {
  const isSameText = ({ content }: NodeFile, index: number): boolean =>
    !content || (old.files[index]?.content ?? content).value === content.value;
  return sameJson(valueAt(old.object, old.path), valueAt(next.object, next.path)) && next.files.every(isSameText);
}

/** A template or Secret that is edited under its old name is accepted, and reaches no running machine. */
function silentEffects(before: KubeadmTopology, after: KubeadmTopology): Effect[] {
  const stuck = after.machines.filter((machines) => {
    const old = before.machines.find(({ object }) => identityOf(object) === identityOf(machines.object));
    if (!old || bootAlike(old, machines)) return false;
    return !machines.isControlPlane || sameJson(valueAt(old.object, old.path), valueAt(machines.object, machines.path));
  });
  return [
    ...stuck.map(({ label }): Effect => ({
      impact: 'none',
      reason: `The configuration of ${label} changes under its old name: nothing rolls, and only machines made later get it.`,
    })),
    ...(stuck.length > 0 && gainsCertificates(before, after) ? [undeliveredCa()] : []),
  ];
}

export function kubeadmEffects({ before, after, fields, parts }: Comparison<KubeadmTopology>): Effect[] {
  return [
    ...fixedClusterFields(fields),
    ...[fields, ...parts].flatMap(partEffects),
    ...poolEffects(before.pools.map(poolOf), after.pools.map(poolOf)),
    ...silentEffects(before, after),
  ];
}
