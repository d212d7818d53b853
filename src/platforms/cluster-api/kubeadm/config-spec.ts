/** The KubeadmConfigSpec of a control plane or a pool, without the proxy. */
import type { Json } from '../../../core/values';
import { API_PORT } from '../../shared/cluster-api';
import { kubeVipCommands, kubeVipFiles } from './kube-vip';
import type { KubeadmProps, MachineProps } from './props';
import { VSPHERE_COMMANDS } from './vsphere';

/** v1beta2 rejects an empty list. */
function joined<T>(...lists: (readonly T[] | undefined)[]): T[] | undefined {
  const all = lists.flatMap((list) => list ?? []);
  return all.length > 0 ? all : undefined;
}

function extraArgs(props: KubeadmProps, flags: Readonly<Record<string, string>>): unknown {
  const entries = Object.entries(flags).sort(([a], [b]) => (a < b ? -1 : 1));
  if (entries.length === 0) return undefined;
  return props.capiVersion === 'v1beta1'
    ? Object.fromEntries(entries)
    : entries.map(([name, value]) => ({ name, value }));
}

function cloudProvider({ platform }: KubeadmProps): Record<string, string> {
  return platform.type === 'VSphere' ? { 'cloud-provider': 'external' } : {};
}

function nodeRegistration(props: KubeadmProps, machines: MachineProps): Json {
  const flags = { ...cloudProvider(props), ...props.kubeletExtraArgs, ...machines.kubeletExtraArgs };
  return { name: props.nodeName ?? '{{ local_hostname }}', kubeletExtraArgs: extraArgs(props, flags) };
}

function commonSpec(props: KubeadmProps, machines: MachineProps, files: Json[] = [], commands: string[] = []): Json {
  const { sshAuthorizedKeys, platform } = props;
  return {
    files: joined<Json>(files, props.files, machines.files),
    preKubeadmCommands: joined(
      platform.type === 'VSphere' ? VSPHERE_COMMANDS : [],
      commands,
      props.preKubeadmCommands,
      machines.preKubeadmCommands,
    ),
    postKubeadmCommands: joined(props.postKubeadmCommands, machines.postKubeadmCommands),
    users: sshAuthorizedKeys && [{ name: 'capi', sudo: 'ALL=(ALL) NOPASSWD:ALL', sshAuthorizedKeys }],
  };
}

export function workerSpec(props: KubeadmProps, machines: MachineProps): Json {
  return { joinConfiguration: { nodeRegistration: nodeRegistration(props, machines) }, ...commonSpec(props, machines) };
}

export function controlPlaneSpec(props: KubeadmProps, machines: MachineProps): Json {
  const { platform, apiServer: { host, port = API_PORT } = {} } = props;
  const kubeVip = platform.type === 'VSphere' && (platform.kubeVip ?? true);
  const options = typeof kubeVip === 'object' ? kubeVip : {};
  const [files, commands] =
    kubeVip && host ? [kubeVipFiles(host, port, options), kubeVipCommands(props.kubernetesVersion)] : [];
  const localAPIEndpoint = { bindPort: port };
  const flags = extraArgs(props, cloudProvider(props));
  return {
    clusterConfiguration: flags && { controllerManager: { extraArgs: flags } },
    initConfiguration: { localAPIEndpoint, nodeRegistration: nodeRegistration(props, machines) },
    joinConfiguration: { controlPlane: { localAPIEndpoint }, nodeRegistration: nodeRegistration(props, machines) },
    ...commonSpec(props, machines, files, commands),
  };
}
