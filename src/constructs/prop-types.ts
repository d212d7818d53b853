/** A name for each nested prop. The build writes them out, and uses them in the declarations of the props. */
import type { CorporateProxyProps } from '../core/props/corporate-proxy';
import type { PropsOf } from '../core/props/schema';
import type { KubeadmClusterProps } from '../platforms/cluster-api/kubeadm/props';
import type { VksClusterProps } from '../platforms/cluster-api/vks/props';
import type { ClusterProxyProps } from '../platforms/generators';
import type { hostedClusterSchema } from '../platforms/openshift/hosted/props';
import type { HubProxyProps } from '../platforms/openshift/hub/hub';
import type { ManagementProxyProps } from '../platforms/workload/management';
import type { WorkloadProxyPatchProps, WorkloadProxyProps } from '../platforms/workload/props';

type ItemOf<T> = T extends readonly (infer Item)[] ? Item : T;
/** A prop's type, or that of its items. */
type At<T, Key extends keyof T> = ItemOf<NonNullable<T[Key]>>;
type Hosted = PropsOf<typeof hostedClusterSchema>;

export type ProxyCredentials = At<CorporateProxyProps, 'credentials'>;
export type ObjectMetadata = At<Hosted, 'metadata'>;
export type RegistryMirror = At<Hosted, 'registryMirrors'>;
export type Taint = At<HostedNodePool, 'taints'>;

export type HostedPlatform = At<Hosted, 'platform'>;
export type HostedNetwork = At<Hosted, 'network'>;
export type HostedApiServer = At<Hosted, 'apiServer'>;
export type HostedPublishing = At<Hosted, 'publishing'>;
export type HostedEtcd = At<Hosted, 'etcd'>;
export type HostedToleration = At<Hosted, 'tolerations'>;
export type HostedCapabilities = At<Hosted, 'capabilities'>;
export type HostedConfiguration = At<Hosted, 'configuration'>;
export type HostedIdentityProvider = At<Hosted, 'identityProviders'>;
export type HostedNodePool = At<Hosted, 'nodePools'>;
export type KubeVirtPlatform = Extract<HostedPlatform, { type: 'KubeVirt' }>;
export type AgentPlatform = Extract<HostedPlatform, { type: 'Agent' }>;
export type HostedAutoScaling = At<HostedNodePool, 'autoScaling'>;
export type HostedMachineConfig = At<HostedNodePool, 'machineConfigs'>;
export type KubeVirtHostDevice = At<HostedNodePool, 'hostDevices'>;
export type KubeVirtNetwork = At<HostedNodePool, 'additionalNetworks'>;

export type VksNetwork = At<VksClusterProps, 'network'>;
export type VksApiServer = At<VksClusterProps, 'apiServer'>;
export type VksControlPlane = At<VksClusterProps, 'controlPlane'>;
export type VksNodePool = At<VksClusterProps, 'nodePools'>;
export type VksNodeImage = At<VksClusterProps, 'nodeImage'>;
export type AutoScaling = At<VksNodePool, 'autoScaling'>;

export type KubeadmPlatform = At<KubeadmClusterProps, 'platform'>;
export type KubeadmNetwork = At<KubeadmClusterProps, 'network'>;
export type KubeadmApiServer = At<KubeadmClusterProps, 'apiServer'>;
export type KubeadmControlPlane = At<KubeadmClusterProps, 'controlPlane'>;
export type KubeadmNodePool = At<KubeadmClusterProps, 'nodePools'>;
export type KubeadmFile = At<KubeadmClusterProps, 'files'>;
export type VSpherePlatform = Extract<KubeadmPlatform, { type: 'VSphere' }>;
export type ExternalPlatform = Extract<KubeadmPlatform, { type: 'External' }>;
export type KubeadmReference = At<KubeadmNodePool, 'machineTemplateRef'>;

export type ClusterProxyNetwork = At<ClusterProxyProps, 'network'>;
export type ClusterProxyApiServer = At<ClusterProxyProps, 'apiServer'>;
export type ClassVariable = At<ClusterProxyProps, 'variable'>;
export type ManagementProvider = At<ManagementProxyProps, 'providers'>;
export type HubNetwork = At<HubProxyProps, 'network'>;
export type HubApiServer = At<HubProxyProps, 'apiServer'>;
export type WorkloadNetwork = At<WorkloadProxyProps, 'network'>;
export type WorkloadApiServer = At<WorkloadProxyProps, 'apiServer'>;
export type WorkloadTrust = At<WorkloadProxyProps, 'trust'>;
export type WorkloadTarget = At<WorkloadProxyPatchProps, 'target'>;
