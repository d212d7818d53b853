import type { ClusterKind } from '../writing';
import { hostedClusterKind } from './hypershift/kind';
import { kubeadmClusterKind } from './kubeadm/kind';
import { vksClusterKind } from './vks/kind';

/** The platforms that can also be generated, keyed by the construct's name, which is a fleet file's `kind`. */
export const CLUSTER_KINDS = {
  HostedCluster: hostedClusterKind,
  VksCluster: vksClusterKind,
  KubeadmCluster: kubeadmClusterKind,
} satisfies Record<string, ClusterKind>;

export type ClusterKindName = keyof typeof CLUSTER_KINDS;

export const CLUSTER_KIND_NAMES = Object.keys(CLUSTER_KINDS) as ClusterKindName[];
