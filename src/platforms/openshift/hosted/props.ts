import * as z from 'zod';
import { isObjectName } from '../../../core/documents';
import { reference } from '../../../core/props/objects';
import * as s from '../../../core/props/schema';
import { apiHostShape, clusterShape, ownNetworkShape } from '../../../model/writing';
import { STRATEGIES } from '../hosted-endpoints';
import { controlPlaneShape } from './control-plane-props';
import { identityProviders } from './identity-providers';
import { cloudBlock, nodePool } from './pool-props';

export const apiViaShape = {
  /**
   * Whether the nodes of a hosted cluster reach its API server directly or through the proxy.
   * @default 'direct'
   */
  via: z.enum(['direct', 'proxy']).optional(),
};

export const managementShape = {
  /**
   * The management cluster's ingress domain, under which Routes without a host are published.
   * @default none, so behind a proxy every Route needs its own host
   */
  managementAppsDomain: s.domainName.optional(),
  /**
   * The ingress domain of the cluster that runs the machines, for KubeVirt with external infrastructure and no
   * `baseDomain`. The hosted cluster's Routes are then under this domain.
   * @default unknown, which causes a warning
   */
  infrastructureAppsDomain: s.domainName.optional(),
};

const infraId = s.matching(
  (text) => isObjectName(text) && !text.includes('.'),
  'an infraID',
  'Use lower-case letters, digits and hyphens, with no hyphen at either end.',
);
const issuer = s.matching(
  (text) => /^https:\/\/[^\s@]{1,247}$/.test(text) && URL.canParse(text),
  'an issuer',
  'Write it as https://oidc.example.com/cluster, in at most 255 characters.',
);
const platform = z.discriminatedUnion('type', [
  z.strictObject({
    /** Nodes are virtual machines on the management cluster, or on another one. */
    type: z.literal('KubeVirt'),
    /**
     * Runs the machines on another cluster.
     * @default the management cluster
     */
    infrastructure: z
      .strictObject({
        /** A Secret with that cluster's kubeconfig under the key `kubeconfig`. */
        kubeconfigSecret: reference,
        /** The namespace of the machines there. */
        namespace: s.label,
      })
      .optional(),
  }),
  z.strictObject({
    /** Nodes are hosts that have booted the discovery image. */
    type: z.literal('Agent'),
    /**
     * The namespace of the Agent objects.
     * @default the cluster's
     */
    agentNamespace: s.label.optional(),
    /**
     * Also writes the InfraEnv whose discovery image the hosts boot, into that namespace.
     * @default false
     */
    infraEnv: z
      .union([
        z.boolean(),
        z.strictObject({
          /** @default the cluster's */
          name: s.objectName.optional(),
          /**
           * A pull secret in the Agents' namespace.
           * @default the same name as the cluster's pull secret
           */
          pullSecret: reference.optional(),
          /**
           * Merged into the InfraEnv, for `sshAuthorizedKey`, `cpuArchitecture` and its other fields.
           * @default none
           */
          overrides: s.anyMap.optional(),
        }),
      ])
      .optional(),
  }),
  z.strictObject({
    /** You boot the nodes yourself. */
    type: z.literal('None'),
  }),
  z.strictObject({
    type: z.literal('IBMCloud'),
    /**
     * With `UPI` no machines are managed.
     * @default 'UPI'
     */
    providerType: z.enum(['Classic', 'VPC', 'UPI']).optional(),
  }),
  z.strictObject({
    type: z.literal('AWS'),
    /** The HostedCluster's `spec.platform.aws`, with upstream's keys or as the type that `cdk8s import` makes. */
    aws: cloudBlock,
  }),
  z.strictObject({
    type: z.literal('Azure'),
    /** The HostedCluster's `spec.platform.azure`, with upstream's keys or as the type that `cdk8s import` makes. */
    azure: cloudBlock,
  }),
  z.strictObject({
    type: z.literal('PowerVS'),
    /** The HostedCluster's `spec.platform.powervs`, with upstream's keys or as the type that `cdk8s import` makes. */
    powervs: cloudBlock,
  }),
  z.strictObject({
    /** The default CRDs reject this type: the operator must be installed with its tech preview. */
    type: z.literal('OpenStack'),
    /** The HostedCluster's `spec.platform.openstack`, with upstream's keys or as the type that `cdk8s import` makes. */
    openstack: cloudBlock,
  }),
]);

const availability = z.enum(['HighlyAvailable', 'SingleReplica']);

const strategyType = z.enum(STRATEGIES);

const strategy = z.union([
  strategyType,
  z.strictObject({
    type: strategyType,
    /**
     * The name of the Route or load balancer, or the address of the node port.
     * @default for a node port `apiServer.host`; for a Route, a name under `managementAppsDomain`
     */
    host: s.host.optional(),
    /**
     * The node port.
     * @default any free one
     */
    nodePort: s.port.optional(),
  }),
]);

export const hostedClusterSchema = z.strictObject({
  ...clusterShape,
  ...managementShape,
  /** The OpenShift release, such as `quay.io/openshift-release-dev/ocp-release:4.20.4-multi`. */
  releaseImage: s.image,
  /**
   * The cluster's routes are `*.apps.<name>.<baseDomain>`.
   * @default on KubeVirt, the ingress domain of the cluster that runs the machines; elsewhere it is required
   */
  baseDomain: s.domainName.optional(),
  /** The platform that the NodePools run on. */
  platform,
  /**
   * The cluster's networks. They cannot be changed later.
   * @default pods 10.132.0.0/14 and services 172.31.0.0/16; for IPv6, fd01::/48 and fd02::/112
   */
  network: z
    .strictObject({
      ...ownNetworkShape,
      /**
       * The networks that the nodes are on; on KubeVirt, the management cluster's pod network.
       * @default unknown, which causes a warning
       */
      machines: s.cidrsAsTyped.max(2).optional(),
      /** OpenShift supports no other service domain. */
      serviceDomain: z.literal('cluster.local').optional(),
    })
    .optional(),
  /** The API endpoint, and how nodes reach it. */
  apiServer: z
    .strictObject({
      ...apiHostShape,
      ...apiViaShape,
      /**
       * Upstream's `networking.apiServer.port`: the port within the cluster, not the external one.
       * @default 6443; on IBMCloud 2040
       */
      port: s.port.optional(),
      /**
       * The external port, when the API server is published as a node port.
       * @default any free one
       */
      nodePort: s.port.optional(),
      /**
       * The address of each node's API forwarder. It must lie outside the cluster's networks.
       * @default 172.20.0.1, or fd00::1 when IPv6 is primary
       */
      advertiseAddress: s.address.optional(),
    })
    .optional(),
  /**
   * How each service of the control plane is published, or one strategy for all. It cannot be changed later.
   * @default node ports on Agent, None and IBMCloud; Routes on Azure; otherwise a load balancer and three Routes
   */
  publishing: z
    .union([
      strategyType,
      z.strictObject({
        /** Its host and port are `apiServer.host` and `apiServer.nodePort`. */
        apiServer: strategyType.optional(),
        ignition: strategy.optional(),
        konnectivity: strategy.optional(),
        oauth: strategy.optional(),
      }),
    ])
    .optional(),
  /**
   * The pull secret: its name, or an object with a name.
   * @default '<name>-pull-secret'
   */
  pullSecret: reference.optional(),
  /**
   * A Secret with public keys under `id_rsa.pub`.
   * @default no SSH access
   */
  sshKey: reference.optional(),
  /**
   * A Secret with 32 random bytes under `key`, with which the cluster's Secrets are encrypted in etcd.
   * @default on KubeVirt the operator makes one; elsewhere Secrets are stored in clear text
   */
  secretEncryption: reference.optional(),
  /**
   * Runs the nodes in FIPS mode. It cannot be changed later.
   * @default false
   */
  fips: z.boolean().optional(),
  /**
   * The prefix of the cloud resources that were made for the cluster beforehand. It cannot be changed later.
   * @default a random id, so on AWS and Azure those resources are not found
   */
  infraID: infraId.optional(),
  /**
   * The issuer of service account tokens, which a cloud must be able to verify. It cannot be changed later.
   * @default 'https://kubernetes.default.svc', which only the cluster itself can verify
   */
  issuerURL: issuer.optional(),
  /**
   * How many copies of the control plane's pods run. It cannot be changed later.
   * @default 'HighlyAvailable'
   */
  controllerAvailabilityPolicy: availability.optional(),
  /**
   * How many copies of the router and the registry run on the nodes.
   * @default 'SingleReplica'
   */
  infrastructureAvailabilityPolicy: availability.optional(),
  ...controlPlaneShape,
  /**
   * The providers that users log in with.
   * @default none, so only kubeadmin can log in
   */
  identityProviders: identityProviders.optional(),
  /**
   * The NodePools, each named `<cluster>-<name>`.
   * @default one pool, `workers`
   */
  nodePools: z.array(nodePool).optional(),
});

export type HostedProps = z.output<typeof hostedClusterSchema> & { readonly name: string };
