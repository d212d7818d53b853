/** What HyperShift does with each field that may change. A source is a file of openshift/hypershift, 4.22 to 5.0. */
import type { Manifest } from '../../../core/documents';
import { stringAt, valueAt } from '../../../core/values';
import { type FieldChanges, isProxied } from '../../../model';
import { FieldRow, below, takeRows } from '../../../model/reading';
import { DEFAULTS, inSpec } from './immutable';
import { HYPERSHIFT_GROUP, type HostedTopology } from './read';
import { minorOf } from './versions';

/**
 * `config` is a pool's config hash, which gives it a new token and updates its nodes. `template` is its machine template,
 * `firstBoot` what a node gets only once, `creation` what the cluster does, and `pods` are those of the control plane.
 */
const INPUTS = ['config', 'template', 'firstBoot', 'creation', 'pods', 'nothing'] as const;
type Input = (typeof INPUTS)[number];
export type Inputs = Record<Input, string[]>;

const POOLS = 'hypershift-operator/controllers/nodepool';
const PLANE = 'control-plane-operator/controllers/hostedcontrolplane';
const JSON_PATCH = `${HYPERSHIFT_GROUP}/kubevirt-vm-jsonpatch`;

function clusterRows(cluster: HostedTopology): FieldRow<Input>[] {
  const pools = cluster.parts.length > 0 ? cluster.parts : [cluster.object];
  const hasTlsOnNodes = pools.some((each) => minorOf(each) >= 23);
  return [
    ['config', inSpec('configuration.proxy configuration.image'), `${POOLS}/config.go`],
    ['config', inSpec('pullSecret.name additionalTrustBundle.name'), `${POOLS}/config.go`],
    ['config', hasTlsOnNodes ? inSpec('configuration.apiServer.tlsSecurityProfile') : [], `${POOLS}/config.go`],
    ['config', inSpec('imageContentSources fips'), `${PLANE}/hostedcontrolplane_controller.go`],
    // The CRD lets these three be added or removed.
    [isProxied(cluster) ? 'config' : 'nothing', inSpec('networking.machineNetwork'), 'support/globalconfig/proxy.go'],
    ['config', below('spec.networking.apiServer', 'port advertiseAddress'), `${POOLS}/apiserver-haproxy/haproxy.go`],
    ['template', ['spec.platform.kubevirt.credentials', JSON_PATCH], `${POOLS}/kubevirt/kubevirt.go`],
    ['template', inSpec('platform.openstack.identityRef'), `${POOLS}/openstack/openstack.go`],
    ['template', inSpec('platform.powervs.subnet platform.powervs.serviceInstanceID'), `${POOLS}/powervs.go`],
    ['template', inSpec('platform.azure.containerRegistry'), `${POOLS}/azure.go`],
    ['creation', inSpec('etcd.managed.storage.persistentVolume.storageClassName'), `${PLANE}/v2/etcd/statefulset.go`],
    ['pods', inSpec('nodeSelector tolerations labels'), 'support/controlplane-component/defaults.go'],
    ['pods', [`${HYPERSHIFT_GROUP}/restart-date`], 'support/controlplane-component/defaults.go'],
    ['pods', inSpec('auditWebhook configuration.apiServer configuration.authentication'), `${PLANE}/v2/kas`],
    ['pods', inSpec('configuration.oauth'), `${PLANE}/v2/oauth`],
    ['pods', inSpec('configuration.scheduler'), `${PLANE}/v2/kube_scheduler/config.go`],
    ['pods', inSpec('updateService'), `${PLANE}/v2/cvo/deployment.go`],
    ['nothing', inSpec('channel'), 'control-plane-operator/hostedclusterconfigoperator/controllers/resources'],
    ['nothing', inSpec('platform.aws.resourceTags'), `${POOLS}/aws.go`],
  ];
}

const POOL_ROWS: readonly FieldRow<Input>[] = [
  ['config', inSpec('osImageStream'), `${POOLS}/config.go`],
  ['config', [`${HYPERSHIFT_GROUP}/haproxy-image`], `${POOLS}/nodepool_controller.go`],
  ['nothing', inSpec('platform.aws.resourceTags'), `${POOLS}/aws.go`],
  ['template', inSpec('platform'), `${POOLS}/capi.go`],
  ['template', [JSON_PATCH], `${POOLS}/kubevirt/kubevirt.go`],
  ['firstBoot', inSpec('nodeLabels taints'), 'api/hypershift/v1beta1/nodepool_types.go'],
  ['nothing', inSpec('replicas autoScaling nodeDrainTimeout nodeVolumeDetachTimeout management'), `${POOLS}/capi.go`],
];

/** What the CRDs or the operator take for a field that is left out, beside the defaults of the immutable ones. */
const IMPLIED: Readonly<Record<string, unknown>> = {
  ...DEFAULTS,
  'spec.fips': false,
  'spec.networking.apiServer.port': 6443,
  'spec.configuration.apiServer.audit.profile': 'Default',
  'spec.platform.aws.endpointAccess': 'Public',
  'spec.platform.azure.encryptionAtHost': 'Enabled',
  'spec.platform.kubevirt.attachDefaultNetwork': true,
  'spec.platform.kubevirt.compute.memory': '8Gi',
  'spec.platform.kubevirt.compute.qosClass': 'Burstable',
  'spec.platform.kubevirt.hostDevices.*.count': 1,
  'spec.platform.kubevirt.networkInterfaceMultiqueue': 'Enable',
  'spec.platform.kubevirt.rootVolume.type': 'Persistent',
  'spec.platform.kubevirt.rootVolume.persistent.size': '32Gi',
};

/** The changed fields of a cluster or, without one, of a pool, by what they feed. */
export function takeInputs(fields: FieldChanges, cluster?: HostedTopology): Inputs {
  fields.takeDefaults(IMPLIED);
  const changed = takeRows(fields, cluster ? clusterRows(cluster) : POOL_ROWS);
  return Object.fromEntries(INPUTS.map((input) => [input, changed(input)])) as Inputs;
}

/** support/util/pausereconcile.go: `true`, or a time that has not come yet. */
export function isPaused(object: Manifest | undefined): boolean {
  const until = String(valueAt(object, ['spec', 'pausedUntil']));
  return until.toLowerCase() === 'true' || Date.parse(until) > Date.now();
}

/** isAutomatedMachineManagement in nodepool_controller.go. */
export function hasMachines(object: Manifest): boolean {
  const platform = valueAt(object, ['spec', 'platform']);
  return stringAt(platform, ['type']) !== 'None' && stringAt(platform, ['ibmcloud', 'providerType']) !== 'UPI';
}

/** Why the running nodes of a pool miss a new input, if they do. capi.go. */
export function obstacleTo(input: Input, pool: Manifest, cluster?: Manifest): string | undefined {
  const management = valueAt(pool, ['spec', 'management']);
  const isInPlace = stringAt(management, ['upgradeType']) === 'InPlace';
  if (input === 'firstBoot' || (input === 'template' && isInPlace))
    return 'only the nodes that are created from now on get it';
  if (!hasMachines(pool))
    return 'HyperShift manages no machines there, so they keep the old settings until you boot them again from the new user data';
  if (isPaused(pool) || isPaused(cluster)) return 'they keep the old settings until the pause set by pausedUntil ends';
  const isOnDelete = !isInPlace && stringAt(management, ['replace', 'strategy']) === 'OnDelete';
  return isOnDelete ? 'they keep the old settings until you delete them, as the strategy is OnDelete' : undefined;
}
