/** Makes a change reach the machines that run, and names those that it cannot reach. */
import { type Diagnostic, notWritten } from '../../../core/documents/diagnostic';
import type { Inventory } from '../../../core/documents/inventory';
import { kindOf, nameOf, namespaceOf } from '../../../core/documents/manifest';
import { canonicalJson, mapAt, setAt, shortHash, stringAt } from '../../../core/values';
import { BOOKKEEPING, isLive } from '../../../model';
import { preventPruning } from '../../../model/writing';
import type { ProxyRequest } from '../../../model/writing/proxy-request';
import { CAPI_GROUP } from '../../shared/cluster-api';
import { CONTROL_PLANE_REF } from './addresses';
import { CONFIG_REF, type KubeadmTopology, type Machines } from './read';

/** Editing a template under its name replaces no machine, so one that has changed is renamed, with what refers to it. */
export function renameTemplate({ object }: Machines, request: ProxyRequest, inventory: Inventory): Diagnostic[] {
  const old = nameOf(object);
  const pools = ['MachineDeployment', 'MachinePool']
    .flatMap((kind) => inventory.ofType(`${kind}.${CAPI_GROUP}`))
    .filter((pool) => namespaceOf(pool) === namespaceOf(object))
    .filter(
      (pool) =>
        stringAt(pool, [...CONFIG_REF, 'name']) === old && stringAt(pool, [...CONFIG_REF, 'kind']) === object.kind,
    );
  if (pools.length === 0) {
    const message = `The ${kindOf(object)} ${old} changes, but its pools are not in the input, so no running machine gets the change.`;
    return isLive(object) ? [notWritten(['proxy'], { message, fix: 'Include its MachineDeployments.' })] : [];
  }
  // A hash of a password would give it away.
  const content = canonicalJson(object.spec).replace(/[^\s"/=]+(?=@)/g, '');
  const name = `${old.replace(/-[0-9a-f]{8}$/, '')}-${shortHash(content)}`;
  setAt(object, ['metadata', 'name'], name);
  for (const key of BOOKKEEPING) delete mapAt(object, ['metadata'])[key];
  for (const pool of pools) setAt(pool, [...CONFIG_REF, 'name'], name);
  if (request.preventPruning) preventPruning(object, true);
  return [];
}

/** The machines whose configuration is missing from the input, or is not kubeadm's. */
export function unreachedMachines(topology: KubeadmTopology): Diagnostic[] {
  const foreign = topology.pools
    .filter((pool) => !stringAt(pool, [...CONFIG_REF, 'kind'])?.startsWith('Kubeadm'))
    .map((pool) => `The ${kindOf(pool)} ${nameOf(pool)} does not boot from a kubeadm configuration.`);
  const plane = stringAt(topology.object, [...CONTROL_PLANE_REF, 'kind']) ?? 'KubeadmControlPlane';
  const reasons = [
    ...(topology.gaps ?? []).map(({ missing }) => missing),
    ...(plane === 'KubeadmControlPlane' ? [] : [`Its control plane is a ${plane}.`]),
    ...foreign,
  ];
  const fix = 'Include every kubeadm configuration of the cluster, and set the proxy of any other by hand.';
  return reasons.map((reason) =>
    notWritten(['proxy'], { message: `${reason} Those machines would not get the proxy.`, fix }),
  );
}
