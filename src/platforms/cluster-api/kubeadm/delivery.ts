/** Makes a change reach the machines that run, and names those that it cannot reach. */
import { type Diagnostic, notWritten } from '../../../core/documents/diagnostic';
import { kindOf, type Manifest, nameOf } from '../../../core/documents/manifest';
import { canonicalJson, setAt, shortHash, stringAt } from '../../../core/values';
import { type CommonProps, preventPruning } from '../../../model/writing';
import { providerOf } from './bootstrap';
import { CONFIG_REF, CONTROL_PLANE_REF, type KubeadmTopology } from './read';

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
