import { identityOf, type Manifest, nameOf } from '../../core/documents';
import { formatPath, numberAt, sameJson, stringAt, valueAt } from '../../core/values';
import type { Effect, Pool } from '../../model';
import {
  changedBeyondDefaults,
  changedPaths,
  gainsCertificates,
  poolEffects,
  refused,
  rolls,
  undeliveredCa,
} from '../../reading/effects';
import { fixedClusterFields } from '../shared/cluster-api';
import { CONFIG_REF, type KubeadmTopology, type Machines, machineTemplateRef } from './read';

const CONTROL_PLANE_FIXED = ['controlPlaneEndpoint', 'networking'].map(
  (key) => `spec.kubeadmConfigSpec.clusterConfiguration.${key}`,
);

function poolOf(owner: Manifest): Pool {
  return {
    name: owner.kind === 'KubeadmControlPlane' ? 'the control plane' : nameOf(owner),
    replicas: numberAt(owner, ['spec', 'replicas']),
  };
}

function pairs(before: readonly Manifest[], after: readonly Manifest[]): [Manifest, Manifest][] {
  const old = new Map(before.map((object) => [identityOf(object), object]));
  return after.flatMap((object) => {
    const previous = old.get(identityOf(object));
    return previous ? [[previous, object] as [Manifest, Manifest]] : [];
  });
}

function partEffects(before: Manifest, after: Manifest): Effect[] {
  const newTemplate = [before, after].map((owner) => stringAt(owner, [...machineTemplateRef(owner), 'name']));
  const template = newTemplate[0] === newTemplate[1] ? [] : ['the machine template'];
  const changed = (...paths: string[]): string[] => changedBeyondDefaults(before, after, paths);
  const pool = [poolOf(after)];
  if (after.kind === 'KubeadmControlPlane') {
    const fixed = refused(changed(...CONTROL_PLANE_FIXED), "Cluster API's webhook refuses it");
    return [...fixed, ...rolls(pool, [...changed('spec.kubeadmConfigSpec', 'spec.version'), ...template])];
  }
  if (after.kind === 'MachineDeployment' || after.kind === 'MachinePool') {
    const fields = [formatPath([...CONFIG_REF, 'name']), 'spec.template.spec.version'];
    return rolls(pool, [...changedPaths(before, after, fields), ...template]);
  }
  const why = `the provider's webhook refuses it on ${nameOf(after)}, so the template needs a new name`;
  return after.kind === 'VSphereMachineTemplate' ? refused(changed('spec.template.spec'), why) : [];
}

/** What the machines boot from, with the text of every Secret. */
function contentOf({ object, path, files }: Machines): unknown {
  return [valueAt(object, path), files.map(({ content }) => content?.value)];
}

/** A template or Secret that is edited under its old name is accepted, and reaches no running machine. */
function silentEffects(before: KubeadmTopology, after: KubeadmTopology): Effect[] {
  const stuck = after.machines.filter((machines) => {
    const old = before.machines.find(({ object }) => identityOf(object) === identityOf(machines.object));
    if (!old || sameJson(contentOf(old), contentOf(machines))) return false;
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

export function kubeadmEffects(before: KubeadmTopology, after: KubeadmTopology): Effect[] {
  return [
    ...fixedClusterFields(before.object, after.object),
    ...pairs([before.object, ...new Set(before.parts)], [after.object, ...new Set(after.parts)]).flatMap(
      ([old, next]) => partEffects(old, next),
    ),
    ...poolEffects(before.pools.map(poolOf), after.pools.map(poolOf)),
    ...silentEffects(before, after),
  ];
}
