/** What a Flatcar node needs in the place of cloud-init's help. Under Ignition the commands run in kubeadm.service. */
import { osOfImage } from '../../../core/certificates';
import type { Json } from '../../../core/values';
import type { KubeadmProps } from './props';

export function isFlatcar({ os, platform }: KubeadmProps): boolean {
  return (os ?? (platform.type === 'VSphere' ? osOfImage(platform.template) : undefined)) === 'flatcar';
}

/** Cluster API's unit waits for neither. With Requires=, a restart of containerd would end kubeadm. */
const KUBEADM_ORDER = {
  path: '/etc/systemd/system/kubeadm.service.d/10-order.conf',
  owner: 'root:root',
  content: '[Unit]\nWants=containerd.service network-online.target\nAfter=containerd.service network-online.target\n',
};

/** Cluster API renders no Ignition config for a file without a mode. */
export function ignitionFiles(files: readonly Json[] = []): Json[] {
  return [KUBEADM_ORDER, ...files].map((file: Json) => ({ ...file, permissions: file.permissions ?? '0644' }));
}

/** The vSphere provider has the machine's name in guestinfo.metadata, and kubeadm names the node after the host. */
export const FLATCAR_VSPHERE_COMMANDS = [
  `node_name=$(PATH="$PATH:/usr/share/oem/bin" vmtoolsd --cmd 'info-get guestinfo.metadata' | base64 -d | sed -n 's/^local-hostname: *//p' | tr -d '"')`,
  'test -n "$node_name"',
  'hostnamectl set-hostname "$node_name"',
  'echo "127.0.0.1 $node_name" >> /etc/hosts',
];

export const FLATCAR_TEXTS = [KUBEADM_ORDER.content, ...FLATCAR_VSPHERE_COMMANDS];
