/** The props of a hosted cluster's pool, and upstream's block for a cloud, which the cluster takes too. */
import * as z from 'zod';
import * as s from '../../../core/props/schema';
import { duration, reference, size } from '../../../core/props/objects';
import { entriesIn, isLazy, isMap, isPlain, type Json, LAZY_VALUE, words } from '../../../core/values';
import { poolShape } from '../../../model/writing';
import { ARCHITECTURES } from './versions';

/** The keys in which `cdk8s import` writes an acronym as a word: `ingressARN` becomes `ingressArn`. */
const KEYS_WITH_ACRONYMS = `
  accountID cisInstanceCRN clientID controlPlaneARN controlPlaneOperatorARN defaultWorkerSecurityGroupID diskMSIClientID
  encryptionSetID fileMSIClientID gatewayIP imageID imageRegistryARN imageRegistryMSIClientID ingressARN ingressFloatingIP
  ipv6RAMode kubeCloudControllerARN localZoneID natSubnetID networkARN networkMTU nodePoolManagementARN projectID resourceID
  securityGroupID serviceInstanceID sharedVPC storageARN storageAccountURI subnetID subscriptionID tenantID
  terminationHandlerQueueURL vnetID`;

const UPSTREAM_KEYS = new Map(words(KEYS_WITH_ACRONYMS).map((key) => [key.toLowerCase(), key]));

function inUpstreamSpelling(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(inUpstreamSpelling);
  // An imported number-or-string is an instance with only this field. Any other instance is left to cdk8s.
  if (!isPlain(value)) return isMap(value) && Object.keys(value).join() === 'value' ? value.value : value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [UPSTREAM_KEYS.get(key.toLowerCase()) ?? key, inUpstreamSpelling(item)]),
  );
}

/** Its values are `any` and not `unknown`, as TypeScript assigns an interface to no other kind of map. */
export const cloudBlock = z.record(z.string(), z.any()).transform((block) => inUpstreamSpelling(block) as Json);

const anyLabels = z.record(z.string(), z.string());

const file = z.strictObject({
  path: s.absolutePath,
  /** The file's content, as plain text. */
  content: z.string(),
  /** @default '0644' */
  permissions: s.fileMode.optional(),
});

const unit = z.strictObject({
  name: s.spelledLike('example.service', 'a unit', /^[\w:.@\\-]+\.[a-z]+$/),
  /** @default true */
  enabled: z.boolean().optional(),
  /** @default the node's own unit of that name */
  content: z.string().optional(),
});

const hostDevice = z.strictObject({
  /** A device that the HyperConverged object permits, such as `example.com/gpu`. */
  deviceName: s.text,
  /** @default 1 */
  count: z.int().min(1).optional(),
});

const network = z.strictObject({
  /** A NetworkAttachmentDefinition, as `namespace/name`. */
  name: s.spelledLike('namespace/name', 'a network', /^[a-z\d-]+\/[a-z\d.-]+$/),
});

/** A MachineConfig is written as text, in which cdk8s resolves nothing. */
const holdsLazy = (value: unknown): boolean => isLazy(value) || entriesIn(value).some(([, item]) => holdsLazy(item));

const machineConfig = z.strictObject({
  /** Unique within the pool. MachineConfigs apply in the order of their names. */
  name: s.label,
  kernelArguments: z.array(s.text).optional(),
  kernelType: z.enum(['default', 'realtime', '64k-pages']).optional(),
  /** RHCOS extensions, such as `usbguard`. */
  extensions: z.array(s.text).optional(),
  files: z.array(file).optional(),
  /** The systemd units. */
  units: z.array(unit).optional(),
  /**
   * Merged into the MachineConfig.
   * @default none
   */
  overrides: s.anyMap.superRefine(s.refusing(holdsLazy, { ...LAZY_VALUE, fix: 'Give the value itself.' })).optional(),
});

export const nodePool = z.strictObject({
  ...poolShape,
  /**
   * Bounds for the autoscaler. Use it instead of `replicas`.
   * @default a fixed size
   */
  autoScaling: z.strictObject({ min: z.int().min(1), max: z.int().min(1) }).optional(),
  /**
   * The machines' CPU architecture. It cannot be changed later.
   * @default what the release's tag names; with a `-multi` release 'amd64', and on PowerVS 'ppc64le'
   */
  arch: z.enum(ARCHITECTURES).optional(),
  /**
   * How a change reaches the nodes. It cannot be changed later.
   * @default 'InPlace' for Agent, None and IBMCloud; otherwise 'Replace'
   */
  upgradeType: z.enum(['Replace', 'InPlace']).optional(),
  /**
   * Labels for the nodes.
   * @default none
   */
  nodeLabels: anyLabels.optional(),
  /**
   * The nodes' release. It must not be newer than the cluster's, or more than three minor versions older.
   * @default the cluster's
   */
  releaseImage: s.image.optional(),
  /**
   * Replaces a node that stays unhealthy.
   * @default false
   */
  autoRepair: z.boolean().optional(),
  /**
   * How long a node that is removed may take to drain, such as `10m`.
   * @default no limit
   */
  nodeDrainTimeout: duration.optional(),
  /**
   * How long its volumes may then take to detach.
   * @default no limit
   */
  nodeVolumeDetachTimeout: duration.optional(),
  /**
   * Each is written into a ConfigMap that the pool names. A change rolls this pool.
   * @default none
   */
  machineConfigs: z.array(machineConfig).max(10).superRefine(s.distinctBy('name')).optional(),
  /**
   * KubeVirt: each machine's cores.
   * @default 2
   */
  cores: z.int().min(1).optional(),
  /**
   * KubeVirt: each machine's memory.
   * @default '8Gi'
   */
  memory: size.optional(),
  /**
   * KubeVirt: each machine's disk.
   * @default '32Gi'
   */
  rootVolumeSize: size.optional(),
  /**
   * KubeVirt: that disk's storage class.
   * @default the default class
   */
  storageClass: reference.optional(),
  /**
   * KubeVirt: the devices, such as GPUs, that each machine is given.
   * @default none
   */
  hostDevices: z.array(hostDevice).max(10).optional(),
  /**
   * KubeVirt: further networks of each machine. Put the one that holds the nodes into `network.machines`.
   * @default none
   */
  additionalNetworks: z.array(network).max(20).optional(),
  /**
   * KubeVirt: whether the machines are on the pod network too. `false` needs `additionalNetworks`.
   * @default true
   */
  attachDefaultNetwork: z.boolean().optional(),
  /**
   * Agent: the labels of the hosts to take.
   * @default any host
   */
  agentLabels: anyLabels.optional(),
  /** AWS: the NodePool's `spec.platform.aws`, with upstream's keys or as the type that `cdk8s import` makes. */
  aws: cloudBlock.optional(),
  /** Azure: the NodePool's `spec.platform.azure`, with upstream's keys or as the type that `cdk8s import` makes. */
  azure: cloudBlock.optional(),
  /** PowerVS: the NodePool's `spec.platform.powervs`, with upstream's keys or as the type that `cdk8s import` makes. */
  powervs: cloudBlock.optional(),
  /** OpenStack: the NodePool's `spec.platform.openstack`, with upstream's keys or as the type that `cdk8s import` makes. */
  openstack: cloudBlock.optional(),
  /**
   * Merged into the NodePool.
   * @default none
   */
  overrides: s.anyMap.optional(),
});

export type PoolProps = z.output<typeof nodePool>;
export type MachineConfigProps = z.output<typeof machineConfig>;
