/** The vocabulary that the cluster constructs share. */
import * as z from 'zod';
import type { NetworkRole } from '..';
import { hostIn } from '../../core/network';
import { caBundle, corporateProxy } from '../../core/props/corporate-proxy';
import { annotations, labels, taints } from '../../core/props/labels';
import * as s from '../../core/props/schema';
import type { Json } from '../../core/values';

const repository = s.matching(
  (text) =>
    /^[\w[*][\w.:/[\]-]*$/.test(text) && !text.includes('://') && hostIn(text.replace(/^\*\./, '')) !== undefined,
  'a registry or a repository',
  'Write it as mirror.example.net:8443/path, without a scheme.',
);

export const networkShape = {
  /**
   * The pod network: one CIDR, or one of each family with the primary first.
   * @default the platform's usual one
   */
  pods: s.cidrs.max(2).optional(),
  /**
   * The service network: one CIDR, or one of each family with the primary first.
   * @default the platform's usual one
   */
  services: s.cidrs.max(2).optional(),
  /**
   * The networks that the nodes are on.
   * @default unknown, which causes a warning, and on VKS an error
   */
  machines: s.cidrs.optional(),
  /**
   * The ranges from which the API server and other load balancers get their addresses.
   * @default none, and then `apiServer.host` is required behind a proxy
   */
  loadBalancers: s.ranges.optional(),
  /**
   * The cluster's DNS domain.
   * @default 'cluster.local'
   */
  serviceDomain: s.domainName.optional(),
};

/** For a construct that writes the networks into the cluster's spec. */
export const ownNetworkShape = {
  ...networkShape,
  /**
   * The pod network: one CIDR, or one of each family with the primary first.
   * @default the platform's usual one
   */
  pods: s.cidrsAsTyped.max(2).optional(),
  /**
   * The service network: one CIDR, or one of each family with the primary first.
   * @default the platform's usual one
   */
  services: s.cidrsAsTyped.max(2).optional(),
};

export const apiHostShape = {
  /**
   * The name or address at which nodes reach the API server.
   * @default any address of `network.loadBalancers`
   */
  host: s.host.optional(),
};

export const sharedShape = {
  /**
   * Labels and annotations for every object that the construct creates. Your Argo CD sync options are merged with those
   * that prevent pruning.
   * @default none
   */
  metadata: z.strictObject({ labels: labels.optional(), annotations: annotations.optional() }).optional(),
  /**
   * More `noProxy` entries, in addition to the proxy's own.
   * @default none
   */
  additionalNoProxy: s.entries.optional(),
  /**
   * The name of the CA's object.
   * @default a name with a hash of the content, because only a new name starts a rollout
   */
  trustedCaName: s.objectName.optional(),
  /**
   * Accepts findings: each rule's id, and the reason.
   * @default none
   */
  acknowledge: s.acknowledgements.optional(),
};

/** The props for writing a proxy, in a cluster construct and in `ClusterProxy` alike. */
export const proxyShape = {
  ...sharedShape,
  /**
   * Internal registries. Their hosts bypass the proxy, and a `HostedCluster` also pulls from them.
   * @default none
   */
  registryMirrors: z
    .array(
      z.strictObject({
        /** What is mirrored, such as `quay.io/openshift-release-dev`. */
        source: repository,
        /** The mirror's location, such as `mirror.example.net:8443/ocp`. */
        mirror: repository,
      }),
    )
    .optional(),
  /**
   * Further CAs for the nodes to trust, such as a mirror's. They need no proxy. In a fleet file: one path or a list.
   * @default none
   */
  additionalTrustedCa: caBundle.optional(),
  /**
   * A live cluster's `noProxy`. It is written byte for byte, so that no node rolls, and still checked.
   * @default the derived `noProxy`
   */
  pinnedNoProxy: z.union([z.string(), z.array(z.string())]).optional(),
  /**
   * Marks the cluster, its pools, and every other object that it needs, so that Argo CD and Flux do not prune them.
   * @default true
   */
  preventPruning: z.boolean().optional(),
};

export const clusterShape = {
  /**
   * The cluster's name.
   * @default the construct's id
   */
  name: s.label.optional(),
  /**
   * The namespace of its objects.
   * @default the chart's; if it has none, 'clusters' for a hosted cluster
   */
  namespace: s.label.optional(),
  /**
   * The proxy that the cluster is behind.
   * @default none: the manifests hold no proxy block
   */
  proxy: corporateProxy.optional(),
  ...proxyShape,
  /**
   * The cluster's sync wave in Argo CD. Its CAs and other ConfigMaps, Secrets and Roles come one wave earlier, and its
   * pools one wave later.
   * @default none
   */
  syncWave: z.int().optional(),
  /**
   * Merged into the cluster object, for every field that has no prop. Maps merge, lists of named items merge by name,
   * and other lists replace.
   * @default none
   */
  overrides: s.anyMap.optional(),
};

export const poolShape = {
  /** Unique within the cluster. */
  name: s.label,
  /**
   * How many nodes.
   * @default 2
   */
  replicas: z.int().min(0).optional(),
  /**
   * Taints for the nodes.
   * @default none
   */
  taints: taints.optional(),
};

export const DEFAULT_POOL = { name: 'workers' };

/** A pool that an autoscaler sizes gets no default count, whether a prop or an override says so. */
export function replicasOf(
  pool: { replicas?: number; autoScaling?: unknown },
  scaledByOverride: boolean,
): number | undefined {
  return pool.autoScaling ? undefined : (pool.replicas ?? (scaledByOverride ? undefined : 2));
}

/** What every kind's parsed props have in common. */
export type CommonProps = z.output<z.ZodObject<typeof clusterShape>> & {
  readonly network?: Partial<Record<NetworkRole, string[]>> & { serviceDomain?: string };
  readonly apiServer?: { host?: string };
  readonly nodePools?: {
    name: string;
    replicas?: number;
    autoScaling?: { min: number; max: number };
    overrides?: Json;
  }[];
};
