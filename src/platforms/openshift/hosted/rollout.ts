/** What HyperShift does with each field that may change. A source is a file of openshift/hypershift, 4.22 to 5.0. */
import type { Manifest } from '../../../core/documents';
import { stringAt, valueAt, words } from '../../../core/values';
import { type FieldChanges, type FieldPattern, isProxied } from '../../../model';
import { DEFAULTS, inSpec } from './immutable';
import { HYPERSHIFT_GROUP, type HostedTopology } from './read';
import { releaseVersion } from './versions';

/**
 * `config` is a pool's config hash, which gives it a new token and updates its nodes. `template` is its machine
 * template, `firstBoot` what a node gets only once, and `pods` are those of the control plane.
 */
export type Input = 'config' | 'template' | 'firstBoot' | 'pods' | 'nothing';

/** The first row that has a field, and whose condition holds, takes it. */
type Row = readonly [
  feeds: Input,
  fields: readonly FieldPattern[],
  source: string,
  when?: (cluster: HostedTopology) => boolean,
];

export const annotated = (names: string): string[][] =>
  words(names).map((name) => ['metadata', 'annotations', `${HYPERSHIFT_GROUP}/${name}`]);

/** The minor version of a release's tag, where 5.0 is 4.23 (normalizeToV4 in support/supportedversion). */
export function minorOf(object: Manifest): number {
  const release = releaseVersion(stringAt(object, ['spec', 'release', 'image']) ?? '');
  return release ? release.minor + (release.major === 5 ? 23 : 0) : NaN;
}

const POOLS = 'hypershift-operator/controllers/nodepool';
const PLANE = 'control-plane-operator/controllers/hostedcontrolplane';
const hasTlsOnNodes = ({ object, parts }: HostedTopology): boolean =>
  (parts.length > 0 ? parts : [object]).some((each) => minorOf(each) >= 23);

const CLUSTER_ROWS: readonly Row[] = [
  [
    'config',
    inSpec('configuration.proxy configuration.image pullSecret.name additionalTrustBundle.name'),
    `${POOLS}/config.go`,
  ],
  ['config', inSpec('configuration.apiServer.tlsSecurityProfile'), `${POOLS}/config.go`, hasTlsOnNodes],
  ['config', inSpec('imageContentSources fips'), `${PLANE}/ignition`],
  // The CRD lets these three be added or removed.
  ['config', inSpec('networking.machineNetwork'), 'support/globalconfig/proxy.go', isProxied],
  ['config', inSpec('networking.apiServer.port networking.apiServer.advertiseAddress'), `${POOLS}/apiserver-haproxy`],
  [
    'template',
    [...inSpec('platform.kubevirt.credentials'), ...annotated('kubevirt-vm-jsonpatch')],
    `${POOLS}/kubevirt`,
  ],
  ['template', inSpec('platform.openstack.identityRef'), `${POOLS}/openstack`],
  ['template', inSpec('platform.powervs.subnet platform.powervs.serviceInstanceID'), `${POOLS}/powervs.go`],
  ['template', inSpec('platform.azure.containerRegistry'), `${POOLS}/azure.go`],
  [
    'pods',
    [...inSpec('nodeSelector tolerations labels'), ...annotated('restart-date')],
    'support/controlplane-component',
  ],
  ['pods', inSpec('auditWebhook configuration.apiServer configuration.authentication'), `${PLANE}/v2/kas`],
  ['pods', inSpec('configuration.oauth'), `${PLANE}/v2/oauth`],
  ['pods', inSpec('configuration.scheduler'), `${PLANE}/v2/kube_scheduler`],
  ['pods', inSpec('updateService'), `${PLANE}/v2/cvo/deployment.go`],
  ['nothing', inSpec('channel'), `${PLANE}/v2/cvo/deployment.go`],
  ['nothing', inSpec('networking.machineNetwork'), 'support/globalconfig/proxy.go'],
  ['nothing', inSpec('platform.aws.resourceTags'), `${POOLS}/aws.go`],
];

const POOL_ROWS: readonly Row[] = [
  ['config', inSpec('osImageStream'), `${POOLS}/config.go`],
  ['config', annotated('haproxy-image'), `${POOLS}/nodepool_controller.go`],
  ['nothing', inSpec('platform.aws.resourceTags'), `${POOLS}/aws.go`],
  ['template', inSpec('platform'), `${POOLS}/capi.go`],
  ['template', annotated('kubevirt-vm-jsonpatch'), `${POOLS}/kubevirt`],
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
export function takeInputs(fields: FieldChanges, cluster?: HostedTopology): Record<Input, string[]> {
  const taken: Record<Input, string[]> = { config: [], template: [], firstBoot: [], pods: [], nothing: [] };
  fields.takeDefaults(IMPLIED);
  for (const [feeds, patterns, , when] of cluster ? CLUSTER_ROWS : POOL_ROWS)
    if (!cluster || (when?.(cluster) ?? true)) taken[feeds].push(...fields.take(...patterns));
  return taken;
}

/** support/util/pausereconcile.go: `true`, or a time that has not come yet. */
export function isPaused(object: Manifest | undefined): boolean {
  const until = String(valueAt(object, ['spec', 'pausedUntil']));
  return until === 'true' || Date.parse(until) > Date.now();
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
    return 'only the nodes that are made from now on get it';
  if (!hasMachines(pool))
    return 'HyperShift manages no machines there, so they keep the old settings until you boot them again from the new user data';
  if (isPaused(pool) || isPaused(cluster)) return 'they keep the old settings until the pause of pausedUntil ends';
  const isOnDelete = !isInPlace && stringAt(management, ['replace', 'strategy']) === 'OnDelete';
  return isOnDelete
    ? 'with the strategy OnDelete, they keep the old settings until you delete their machines'
    : undefined;
}
