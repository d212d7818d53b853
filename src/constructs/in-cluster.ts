/** The props of the workloads' constructs, with a cluster construct in the place of the proxy and the networks. */
import { invalidProp, throwErrors } from '../core/documents';
import { CorporateProxy } from '../core/props/corporate-proxy';
import { type Json, merge } from '../core/values';
import { inCluster } from '../generate/pods';
import type { PodProxyPolicyProps, WorkloadProxyPatchProps, WorkloadProxyProps } from '../platforms/workload/props';
import { topologyOf } from './cluster-construct';
import type { ICluster } from './handles';
import type { WorkloadNetwork } from './prop-types';

interface InCluster {
  /** The cluster construct that the pods run in. It supplies the proxy, the CA, the networks, the API host and `noProxy`. */
  readonly cluster: ICluster;
  /** @default the cluster's */
  readonly proxy?: CorporateProxy;
  /** @default the cluster's */
  readonly network?: Partial<WorkloadNetwork>;
}

/** Props of `WorkloadProxy`, for the pods of a cluster construct. */
export interface ClusterWorkloadProxyProps extends InCluster, Omit<WorkloadProxyProps, keyof InCluster> {}

/** Props of `WorkloadProxyPatch`, for the pods of a cluster construct. */
export interface ClusterWorkloadProxyPatchProps extends InCluster, Omit<WorkloadProxyPatchProps, keyof InCluster> {}

/** Props of `PodProxyPolicy`, for the pods of a cluster construct. */
export interface ClusterPodProxyPolicyProps extends InCluster, Omit<PodProxyPolicyProps, keyof InCluster> {}

/** The same props without `cluster`, for the cluster as it is now. */
export function withoutCluster(owner: string, props: object): Json {
  const { cluster, ...given } = { ...props } as Json & Partial<InCluster>;
  if (!cluster) return given;
  const [topology, proxy] = [topologyOf(cluster), given.proxy ?? cluster.proxy];
  if (topology && proxy) {
    const own = merge({ proxy, network: { serviceDomain: topology.serviceDomain?.value } }, given) as Json;
    return inCluster(topology, own, proxy instanceof CorporateProxy ? proxy : undefined);
  }
  const [id, message, fix] = topology
    ? ['no-proxy', `The cluster ${cluster.name} has no proxy.`, 'Create this construct only when cluster.proxy is set.']
    : ['wrong-type', 'This is not a cluster construct.', 'Pass a HostedCluster, a VksCluster or a KubeadmCluster.'];
  throwErrors(owner, [invalidProp(['cluster'], { id, message, fix })]);
  return given;
}
