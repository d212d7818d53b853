export { type ClientId, routeFor, type RouteQuery } from './clients';
export type { RouteResult } from './clients/model';
export { ClusterProxy } from './constructs/cluster-proxy';
export { HostedCluster, KubeadmCluster, VksCluster } from './constructs/clusters';
export { Fleet } from './constructs/fleet';
export { ImageSetControllerTrust, WorkloadProxyPatch } from './constructs/patches';
export { WorkloadProxy } from './constructs/workload-proxy';
export { CaBundle } from './core/ca-bundle';
export { CorporateProxy, type CorporateProxyProps } from './core/corporate-proxy';
export type { Finding, Severity } from './core/finding';
export type { NoProxyEntry, NoProxyList } from './core/no-proxy-list';
export { checkManifests, type CheckOptions } from './engine/check';
export { type ExportedProxy, exportProxy } from './files/export';
export type { ExportProxyProps } from './files/export/props';
export { NoProxyValidation, type NoProxyValidationProps } from './files/validation-plugin';
export type { ClusterProxyProps } from './platforms/cluster-props';
export type { HostedClusterProps } from './platforms/hypershift/props';
export type { KubeadmClusterProps } from './platforms/kubeadm/props';
export type { VksClusterProps } from './platforms/vks/props';
export type {
  ImageSetControllerTrustProps,
  WorkloadProxyPatchProps,
  WorkloadProxyProps,
} from './platforms/workload/props';
