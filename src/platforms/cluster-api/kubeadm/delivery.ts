/** Makes a change reach the machines that run, and names those that it cannot reach. */
import { type Diagnostic, notWritten } from '../../../core/documents/diagnostic';
import type { Inventory } from '../../../core/documents/inventory';
import { kindOf, type Manifest, nameOf, namespaceOf } from '../../../core/documents/manifest';
import { canonicalJson, mapAt, setAt, shortHash, stringAt } from '../../../core/values';
import { BOOKKEEPING, isLive } from '../../../model';
import { type CommonProps, preventPruning } from '../../../model/writing';
import { providerOf } from './bootstrap';
import { CONFIG_REF, CONTROL_PLANE_REF, type KubeadmTopology, POOL_TYPES } from './read';

/** An edited KubeadmConfigTemplate rolls nothing, so its name follows its content. */
export function nameTemplatesByContent(objects: readonly Manifest[], props: CommonProps): void {
  const deployments = objects.filter(({ kind }) => kind === 'MachineDeployment');
  for (const config of objects.filter(({ kind }) => kind === 'KubeadmConfigTemplate')) {
    const name = `${nameOf(config)}-${shortHash(canonicalJson(config.spec))}`;
    const deployment = deployments.find((candidate) => stringAt(candidate, [...CONFIG_REF, 'name']) === nameOf(config));
    if (deployment) setAt(deployment, [...CONFIG_REF, 'name'], name);
    setAt(config, ['metadata', 'name'], name);
  }
  for (const each of props.preventPruning === false ? [] : objects)
    preventPruning(each, kindOf(each).endsWith('Template'));
}

function renameTemplate(object: Manifest, keepsFromPruning: boolean, inventory: Inventory): Diagnostic[] {
  const old = nameOf(object);
  const pools = POOL_TYPES.flatMap((type) => inventory.ofType(type)).filter((pool) => {
    const { kind, name } = mapAt(pool, CONFIG_REF);
    return name === old && kind === object.kind && namespaceOf(pool) === namespaceOf(object);
  });
  if (pools.length === 0) {
    const message = `The ${kindOf(object)} ${old} changes, but its pools are not in the input, so no running machine gets the change.`;
    const fix = 'Include its MachineDeployments.';
    return isLive(object) ? [notWritten(['proxy'], { id: 'pools-missing', data: { name: old }, message, fix })] : [];
  }
  // A hash of a password would give it away.
  const content = canonicalJson(object.spec).replace(/[^\s"/=]+(?=@)/g, '');
  const name = `${old.replace(/-[0-9a-f]{8}$/, '')}-${shortHash(content)}`;
  setAt(object, ['metadata', 'name'], name);
  for (const key of BOOKKEEPING) delete mapAt(object, ['metadata'])[key];
  for (const pool of pools) setAt(pool, [...CONFIG_REF, 'name'], name);
  if (keepsFromPruning) preventPruning(object, true);
  return [];
}

/** The same for each template of the user's that has changed, with the pools that refer to it. */
export function renameChangedTemplates(
  changed: readonly Manifest[],
  inventory: Inventory,
  keepsFromPruning: boolean,
): Diagnostic[] {
  const templates = changed.filter((object) => kindOf(object).endsWith('ConfigTemplate'));
  return templates.flatMap((object) => renameTemplate(object, keepsFromPruning, inventory));
}

/** The machines whose configuration is missing from the input, or is another provider's. */
export function unreachedMachines({ object, pools, gaps = [] }: KubeadmTopology): Diagnostic[] {
  const unreached = (id: string, data: Diagnostic['data'], reason: string): Diagnostic => {
    const fix = 'Include every kubeadm or RKE2 configuration of the cluster, and set the proxy of any other by hand.';
    return notWritten(['proxy'], { id, data, message: `${reason} Those machines would not get the proxy.`, fix });
  };
  const found = gaps.map(({ data, missing }) => unreached('config-missing', data, missing));
  const plane = stringAt(object, [...CONTROL_PLANE_REF, 'kind']) ?? 'KubeadmControlPlane';
  if (!providerOf(plane))
    found.push(unreached('control-plane-not-kubeadm', { kind: plane }, `Its control plane is a ${plane}.`));
  for (const pool of pools.filter((each) => !providerOf(stringAt(each, [...CONFIG_REF, 'kind'])))) {
    const data = { kind: kindOf(pool), name: nameOf(pool) };
    const reason = `The ${data.kind} ${data.name} does not boot from a kubeadm or RKE2 configuration.`;
    found.push(unreached('pool-not-kubeadm', data, reason));
  }
  return found;
}
