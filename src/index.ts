export { type ClientId, routeFor, type RouteQuery } from './model/clients';
export type { RouteResult } from './model/clients/model';
export { ClusterProxy, WorkloadProxy } from './constructs/rewriters';
export { HostedCluster, type HostedClusterProps, KubeadmCluster, VksCluster } from './constructs/clusters';
export { type ConstructFinding, findingsOf } from './constructs/findings';
export type * from './constructs/handles';
export type {
  ClusterPodProxyPolicyProps,
  ClusterWorkloadProxyPatchProps,
  ClusterWorkloadProxyProps,
} from './constructs/in-cluster';
export type * from './constructs/prop-types';
export type { DurationValue, NamedObject, SizeValue } from './core/props/objects';
export { Fleet } from './constructs/fleet';
export { HubProxy } from './constructs/hub-proxy';
export { ManagementProxy } from './constructs/management-proxy';
export { ImageSetControllerTrust, PodProxyPolicy, WorkloadProxyPatch } from './constructs/patches';
export { CaBundle } from './core/certificates/ca-bundle';
export { CorporateProxy, type CorporateProxyProps } from './core/props/corporate-proxy';
export type { Finding, Severity } from './core/documents/diagnostic';
export type { NoProxyEntry, NoProxyList } from './model/no-proxy-list';
export { InputError } from './core/values/errors';
export { checkManifests, type CheckOptions } from './audit/analyze';
export { type ExportedProxy, exportProxy } from './export';
export type { ExportProxyProps } from './export/props';
export { NoProxyValidation, type NoProxyValidationProps } from './check/validation-plugin';
export { refuseLeftoverExamples } from './platforms/example-values';
export type { ClusterProxyProps } from './platforms/generators';
export type { KubeadmClusterProps } from './platforms/cluster-api/kubeadm/props';
export type { HubProxyProps } from './platforms/openshift/hub/hub';
export type { ManagementProxyProps } from './platforms/workload/management';
export type { VksClusterProps } from './platforms/cluster-api/vks/props';
export type {
  ImageSetControllerTrustProps,
  PodProxyPolicyProps,
  WorkloadProxyPatchProps,
  WorkloadProxyProps,
} from './platforms/workload/props';
