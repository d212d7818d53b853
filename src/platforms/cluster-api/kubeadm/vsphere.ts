import { type Diagnostic, untilAcknowledged } from '../../../core/documents';
import { type Manifest, manifest, nameOf, namespaceOf } from '../../../core/documents/manifest';
import { parseCidr } from '../../../core/network';
import { canonicalJson, mapAt, shortHash } from '../../../core/values';
import type { Named } from '../../../model/writing';
import { CAPI_GROUP } from '../../shared/cluster-api';
import type { KubeadmProps, MachineProps } from './props';

type VSphere = Extract<KubeadmProps['platform'], { type: 'VSphere' }>;

function apiVersion(props: KubeadmProps): string {
  return `infrastructure.${CAPI_GROUP}/${props.infrastructureVersion ?? props.capiVersion ?? 'v1beta2'}`;
}

export function vsphereCluster(props: Named<KubeadmProps>, platform: VSphere, controlPlaneEndpoint: unknown): Manifest {
  const identityRef = { kind: 'Secret', name: platform.credentialsSecret ?? `${props.name}-vcenter` };
  const spec = { server: platform.server, thumbprint: platform.thumbprint, controlPlaneEndpoint, identityRef };
  return manifest(apiVersion(props), 'VSphereCluster', props.name, props.namespace, { spec });
}

/**
 * The Secret that a VSphereCluster takes for its own, and the error for a second one that names it. The provider makes
 * the first the Secret's owner, and deletes the Secret with either: reconcileIdentitySecret and reconcileDelete.
 */
export function vcenterSecretOf(object: Manifest): { id: string; sharedWith(other: string): Diagnostic } | undefined {
  const { kind, name } = mapAt(object, ['spec', 'identityRef']);
  if (object.kind !== 'VSphereCluster' || kind !== 'Secret' || typeof name !== 'string') return undefined;
  const sharedWith = (other: string): Diagnostic => {
    const message = `The clusters ${other} and ${nameOf(object)} both take their vCenter login from the Secret ${name}. The provider creates only one of them, and deletes the Secret when either is deleted.`;
    const fix = 'Give each cluster its own credentialsSecret, or leave that prop out.';
    const problem = { id: 'vcenter-login', data: { secret: name, cluster: nameOf(object) }, message, fix };
    const prop = ['platform', 'credentialsSecret'];
    return untilAcknowledged({ ...problem, rule: 'shared-secret', severity: 'error', prop });
  };
  return { id: `${namespaceOf(object) ?? ''}/${name}`, sharedWith };
}

/** Its spec is immutable, so a change must be a new object. */
export function vsphereTemplate(props: KubeadmProps, platform: VSphere, prefix: string, size: MachineProps): Manifest {
  const { server, datacenter, datastore, folder, resourcePool, template, thumbprint } = platform;
  const placement = { server, thumbprint, datacenter, datastore, folder, resourcePool, template };
  const { pods = [], services = [], machines = [] } = props.network ?? {};
  const families = [...pods, ...services, ...machines].map((cidr) => parseCidr(cidr)?.family);
  const dhcp4 = families.length === 0 || families.includes(4) || undefined;
  const device = { networkName: platform.network, dhcp4, dhcp6: families.includes(6) || undefined };
  const spec = {
    ...placement,
    // A linked clone, the provider's default, ignores the disk size.
    cloneMode: platform.cloneMode ?? 'fullClone',
    powerOffMode: platform.powerOffMode,
    storagePolicyName: platform.storagePolicy,
    numCPUs: size.cpus ?? 2,
    memoryMiB: size.memoryMiB ?? 8192,
    diskGiB: size.diskGiB ?? 25,
    network: { devices: [device] },
  };
  const name = `${prefix}-${shortHash(canonicalJson(spec))}`;
  return manifest(apiVersion(props), 'VSphereMachineTemplate', name, props.namespace, { spec: { template: { spec } } });
}

/** A clone keeps its template's host name until it is told its own. */
export const VSPHERE_COMMANDS = [
  'hostnamectl set-hostname "{{ ds.meta_data.hostname }}"',
  'echo "127.0.0.1 {{ ds.meta_data.hostname }} {{ local_hostname }}" >> /etc/hosts',
];
