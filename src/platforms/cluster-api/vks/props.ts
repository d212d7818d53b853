import * as z from 'zod';
import * as s from '../../../core/props/schema';
import { reference } from '../../../core/props/objects';
import { apiHostShape, clusterShape, ownNetworkShape, poolShape } from '../../../model/writing';
import { capiVersion, controlPlaneShape, workersShape } from '../props';

export const supervisorShape = {
  /**
   * The Supervisor's ranges: its API address and, on NSX, its pod, ingress and egress CIDRs.
   * @default none. A new VKS cluster behind a proxy needs it
   */
  supervisor: s.ranges.optional(),
};

const selectorValue = s.spelledLike('ubuntu or 24.04', 'a label value', /^\w[\w.-]*$/);

const nodeImage = z.strictObject({
  /** Such as `photon`, `ubuntu` or `windows`. */
  os: selectorValue,
  /** Such as '24.04'. */
  version: selectorValue.optional(),
  /** The id of the content library, such as `cl-1a2b3c`, if several have such an image. */
  contentLibrary: selectorValue.optional(),
});

const machineShape = {
  /**
   * Its own node image.
   * @default the cluster's
   */
  nodeImage: nodeImage.optional(),
  /**
   * Its own VM class.
   * @default the cluster's
   */
  vmClass: reference.optional(),
  /**
   * Its own storage class.
   * @default the cluster's
   */
  storageClass: reference.optional(),
  /**
   * Its own values of the class's variables. An `osConfiguration` here is merged over the cluster's, and its CAs are added to the cluster's. A `null` in it drops one of the cluster's keys.
   * @default none
   */
  variables: s.anyMap.optional(),
};

export const vksClusterSchema = z.strictObject({
  ...clusterShape,
  /** The ClusterClass, such as `builtin-generic-v3.4.0`. */
  clusterClass: s.objectName,
  /**
   * The class's namespace.
   * @default 'vmware-system-vks-public' from builtin-generic-v3.3.0 on; otherwise the cluster's
   */
  clusterClassNamespace: s.label.optional(),
  /**
   * Where the class keeps the proxy: in `osConfiguration`, or in the legacy variables `proxy` and `trust`.
   * @default 'legacy' for tanzukubernetescluster and builtin-generic-v3.1.0; otherwise 'current'
   */
  variableShape: z.enum(['current', 'legacy']).optional(),
  /**
   * The API version of the Cluster. Set it if your Supervisor's VKS release does not serve the default.
   * @default 'v1beta2' from builtin-generic-v3.5.0 on; otherwise 'v1beta1'
   */
  capiVersion: capiVersion.optional(),
  /** A Kubernetes release of the Supervisor, such as `v1.33.1+vmware.1-fips-vkr.2`. */
  kubernetesVersion: s.matching(
    (text) => /^v\d+\.\d+(\.\d+([-+][\w.+-]+)?)?$/.test(text),
    'a Kubernetes release',
    'Write it with its v, as `kubectl get kubernetesreleases` shows it.',
  ),
  /**
   * Chooses among the node images of that release.
   * @default the class's, which is Photon
   */
  nodeImage: nodeImage.optional(),
  /** The VM class of the nodes. */
  vmClass: reference,
  /** The storage class of their disks. */
  storageClass: reference,
  /**
   * The cluster's networks, and the Supervisor's.
   * @default pods 192.168.0.0/16 and services 10.96.0.0/12
   */
  network: z.strictObject({ ...ownNetworkShape, ...supervisorShape }).optional(),
  /**
   * The address that a running cluster was given. It is only added to `noProxy`: with a `controlPlaneEndpoint`, the Supervisor would create no load balancer.
   * @default any address of `network.loadBalancers`
   */
  apiServer: z
    .strictObject({
      ...apiHostShape,
      /** VKS supports no other port. */
      port: z.literal(6443).optional(),
    })
    .optional(),
  /**
   * The control plane's machines.
   * @default three
   */
  controlPlane: z.strictObject({ ...controlPlaneShape, ...machineShape }).optional(),
  /**
   * The pools of workers.
   * @default one pool, `workers`
   */
  nodePools: z
    .array(
      z.strictObject({
        ...poolShape,
        ...workersShape,
        ...machineShape,
        /**
         * Its vSphere Zone.
         * @default the namespace's
         */
        failureDomain: s.text.optional(),
      }),
    )
    .optional(),
  /**
   * Further variables of the class, by name.
   * @default none
   */
  variables: s.anyMap.optional(),
});

/** Props of `VksCluster`. */
export interface VksClusterProps extends s.PropsOf<typeof vksClusterSchema> {}

export type VksProps = z.output<typeof vksClusterSchema>;
