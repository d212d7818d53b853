import * as z from 'zod';
import * as s from '../../../core/props/schema';
import { reference as byName } from '../../../core/props/objects';
import { isMap, isPlain } from '../../../core/values';
import { apiHostShape, clusterShape, ownNetworkShape, poolShape } from '../../../model/writing';
import { capiVersion, controlPlaneShape, workersShape } from '../props';

export const osShape = {
  /**
   * The nodes' operating system, which decides how the CA is installed. Use `rhel` for its relatives too. `KubeadmCluster` boots `flatcar` with Ignition.
   * @default detected from the image's name or the configuration; otherwise 'ubuntu', or with Ignition 'flatcar' ('suse' for RKE2)
   */
  os: z.enum(['ubuntu', 'rhel', 'photon', 'flatcar', 'suse']).optional(),
  /**
   * The container runtime of kubeadm nodes. A CRI socket in their configuration takes precedence.
   * @default detected from the configuration or the image's name; otherwise 'containerd'
   */
  runtime: z.enum(['containerd', 'crio']).optional(),
};

const typedName = z.strictObject({
  /** Such as `infrastructure.cluster.x-k8s.io/v1beta1`. */
  apiVersion: s.spelledLike('infrastructure.cluster.x-k8s.io/v1beta1', 'a group and version', /^[a-z0-9.-]+\/v\w+$/),
  kind: s.spelledLike('MetalCluster', 'a kind', /^[A-Z][A-Za-z0-9]*$/),
  name: s.objectName,
});

const isInstance = (value: unknown): boolean => isMap(value) && !isPlain(value);

/** An `ApiObject` has these keys among many others. */
const reference = z.preprocess(
  (value: z.input<typeof typedName>) =>
    isInstance(value) ? { apiVersion: value.apiVersion, kind: value.kind, name: value.name } : value,
  typedName,
);

const kubeVip = z.strictObject({
  /** @default 'ghcr.io/kube-vip/kube-vip:v0.6.4' */
  image: s.image.optional(),
  /** @default the interface that has the default route */
  interface: s.spelledLike('eth0', 'an interface', /^[\w.-]+$/).optional(),
  /**
   * More variables, such as `svc_enable` and `svc_election` for LoadBalancer Services. They override the generated ones.
   * @default none
   */
  env: z.record(z.string().regex(/^[A-Za-z_]\w*$/), z.string()).optional(),
});

const platform = z.discriminatedUnion('type', [
  z.strictObject({
    /** Cluster API's vSphere provider, with kube-vip. */
    type: z.literal('VSphere'),
    /** vCenter's host. */
    server: s.host,
    datacenter: s.text,
    /** The port group of the machines, which must have DHCP. */
    network: s.text,
    /** The VM template, with kubeadm and the runtime installed. */
    template: s.text,
    /** @default vCenter's choice */
    datastore: s.text.optional(),
    /** @default vCenter's choice */
    folder: s.text.optional(),
    /** @default vCenter's choice */
    resourcePool: s.text.optional(),
    /** @default none */
    storagePolicy: s.text.optional(),
    /**
     * A linked clone starts sooner, but needs a snapshot of the template and ignores `diskGiB`.
     * @default 'fullClone'
     */
    cloneMode: z.enum(['fullClone', 'linkedClone']).optional(),
    /**
     * How a VM is powered off when its Machine is deleted.
     * @default 'hard'
     */
    powerOffMode: z.enum(['hard', 'soft', 'trySoft']).optional(),
    /**
     * The SHA-1 fingerprint of vCenter's certificate.
     * @default none, which is refused until you acknowledge `unverified-vcenter`, as the provider then skips TLS verification
     */
    thumbprint: s.text.optional(),
    /**
     * A Secret with the keys `username` and `password`. Each cluster needs its own, as the provider deletes it with the cluster.
     * @default '<name>-vcenter'
     */
    credentialsSecret: byName.optional(),
    /**
     * Serves `apiServer.host` from a control plane node. Set it to `false` if a load balancer does that.
     * @default on
     */
    kubeVip: z.union([z.boolean(), kubeVip]).optional(),
  }),
  z.strictObject({
    /** Any other provider. You create its objects yourself. */
    type: z.literal('External'),
    /** The provider's cluster object. */
    infrastructureRef: reference,
    /** The machine template of the control plane, and of each pool that names none. */
    machineTemplateRef: reference,
    /**
     * The provider's own hosts that nodes connect to, such as its API or a metadata address.
     * @default none
     */
    hosts: z.array(s.host).optional(),
  }),
]);

const file = z.strictObject({
  path: s.spelledLike('/etc/motd', "a file's absolute path", /^\/[^\p{Cc}]*[^/\p{Cc}]$/u),
  /** At most 10,240 characters. */
  content: z.string().max(10240).optional(),
  /** Reads the file from a Secret, instead of `content`. */
  contentFrom: z.strictObject({ secret: z.strictObject({ name: byName, key: s.text }) }).optional(),
  encoding: z.enum(['base64', 'gzip', 'gzip+base64']).optional(),
  owner: s.text.optional(),
  /** Such as '0644'. */
  permissions: s.fileMode.optional(),
  append: z.boolean().optional(),
});

const commands = z.array(z.string().min(1).max(10240));

const bootstrapShape = {
  /**
   * Your own files.
   * @default none
   */
  files: z.array(file).optional(),
  /**
   * Your own commands. They run once the proxy and the CA are in place.
   * @default none
   */
  preKubeadmCommands: commands.optional(),
  /**
   * Your own commands, which run after kubeadm.
   * @default none
   */
  postKubeadmCommands: commands.optional(),
  /**
   * The kubelet's flags, without their dashes.
   * @default on vSphere, cloud-provider=external
   */
  kubeletExtraArgs: z.record(z.string(), z.string()).optional(),
};

const machineShape = {
  ...bootstrapShape,
  /**
   * vSphere: each machine's CPUs.
   * @default 2
   */
  cpus: z.int().min(2).optional(),
  /**
   * vSphere: each machine's memory.
   * @default 8192
   */
  memoryMiB: z.int().min(2048).optional(),
  /**
   * vSphere: each machine's disk.
   * @default 25
   */
  diskGiB: z.int().min(1).optional(),
  /**
   * External: these machines' own template.
   * @default the platform's
   */
  machineTemplateRef: reference.optional(),
  /**
   * Fields to merge into the KubeadmControlPlane or the pool's MachineDeployment, such as `nodeDeletionTimeoutSeconds`.
   * @default none
   */
  overrides: s.anyMap.optional(),
};

export const kubeadmClusterSchema = z.strictObject({
  ...clusterShape,
  ...bootstrapShape,
  ...osShape,
  /**
   * The API version of Cluster API's own objects. Use v1beta1 up to its release 1.10.
   * @default 'v1beta2'
   */
  capiVersion: capiVersion.optional(),
  /**
   * The API version of the vSphere provider's objects. Use v1beta1 up to its release 1.15.
   * @default capiVersion
   */
  infrastructureVersion: capiVersion.optional(),
  /** Such as `v1.33.1`. */
  kubernetesVersion: s.matching(
    (text) => /^v\d+\.\d+\.\d+([-+][\w.+-]+)?$/.test(text),
    'a full Kubernetes version',
    'Write it as v1.33.1, with the v and the patch number.',
  ),
  /**
   * Turns on the feature gate and the API that `PodProxyPolicy` needs before Kubernetes 1.36. That rolls the control plane.
   * @default false
   */
  mutatingAdmissionPolicy: z.boolean().optional(),
  /** Where the nodes run. */
  platform,
  /**
   * The cluster's networks.
   * @default pods 192.168.0.0/16 and services 10.96.0.0/12
   */
  network: z.strictObject(ownNetworkShape).optional(),
  /** The API endpoint. On vSphere its host is required. */
  apiServer: z
    .strictObject({
      ...apiHostShape,
      /**
       * The port of the endpoint. It is also written to kube-vip and to both `bindPort` fields.
       * @default 6443
       */
      port: s.port.optional(),
    })
    .optional(),
  /**
   * The control plane's machines. Their files and commands come after the cluster's.
   * @default three
   */
  controlPlane: z.strictObject({ ...controlPlaneShape, ...machineShape }).optional(),
  /**
   * The MachineDeployments, each named `<cluster>-<name>`. Their files and commands come after the cluster's.
   * @default one pool, `workers`
   */
  nodePools: z.array(z.strictObject({ ...poolShape, ...workersShape, ...machineShape })).optional(),
  /**
   * Each node's name, as a cloud-init template.
   * @default '{{ local_hostname }}', and on Flatcar the host's name
   */
  nodeName: s.text.optional(),
  /**
   * Public keys for the user `capi`, who may use sudo.
   * @default no SSH access
   */
  sshAuthorizedKeys: z.array(s.text).min(1).optional(),
});

/** Props of `KubeadmCluster`. */
export interface KubeadmClusterProps extends s.PropsOf<typeof kubeadmClusterSchema> {}

export type KubeadmProps = z.output<typeof kubeadmClusterSchema>;
export type MachineProps = Omit<NonNullable<KubeadmProps['controlPlane']>, 'replicas'>;
export type Reference = z.output<typeof reference>;
export type KubeVipProps = z.output<typeof kubeVip>;
