/** What a program gets from a cluster construct, and hands on to other code. */
import type { ApiObject, ApiObjectMetadataDefinition } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { CorporateProxy } from '../core/props/corporate-proxy';
import type { NoProxyList } from '../model';
import type {
  HostedIdentityProvider,
  HostedMachineConfig,
  HostedNodePool,
  KubeadmNodePool,
  VksNodePool,
} from './prop-types';

type WithoutName<T> = T extends unknown ? Omit<T, 'name'> : never;

export interface HostedNodePoolOptions extends WithoutName<HostedNodePool> {}
export interface VksNodePoolOptions extends WithoutName<VksNodePool> {}
export interface KubeadmNodePoolOptions extends WithoutName<KubeadmNodePool> {}
export interface MachineConfigOptions extends WithoutName<HostedMachineConfig> {}
export type IdentityProviderOptions = WithoutName<HostedIdentityProvider>;

/** A cluster's networks, with the platform's defaults. A list is empty if nothing names that network. */
export interface ClusterNetworks {
  readonly pods: readonly string[];
  readonly services: readonly string[];
  readonly machines: readonly string[];
  readonly loadBalancers: readonly string[];
  readonly serviceDomain: string;
}

/** The ConfigMap or Secret with a cluster's CA, in the cluster's namespace. */
export interface ITrustedCa {
  readonly name: string;
  /** The key that holds the certificates. VKS has a key for each, and this is the first. */
  readonly key: string;
  /** Absent for `CaBundle.existing`. */
  readonly apiObject: ApiObject | undefined;
}

export interface INodePool {
  /** The name of the pool's object or, on VKS, its name within the Cluster. */
  readonly name: string;
}

/** A pool with an object of its own: a NodePool or a MachineDeployment. */
export interface INodePoolObject extends INodePool {
  readonly apiObject: ApiObject;
  readonly metadata: ApiObjectMetadataDefinition;
}

export interface IHostedNodePool extends INodePoolObject {
  /** Adds to the pool's `machineConfigs`, which rolls this pool alone. */
  addMachineConfig(name: string, options: MachineConfigOptions): void;
}

/** Any cluster construct. Its attributes follow its overrides and patches. */
export interface ICluster extends IConstruct {
  readonly name: string;
  /** The namespace of its objects, unless they have none. */
  readonly namespace: string | undefined;
  /** The cluster object, for `addJsonPatch`. The rules run again on the patched JSON at synth. */
  readonly apiObject: ApiObject;
  /** The metadata of the cluster object only. The prop `metadata` applies to the other objects too. */
  readonly metadata: ApiObjectMetadataDefinition;
  readonly proxy: CorporateProxy | undefined;
  /** The `noProxy` that the construct wrote, with the reasons for each entry. Empty without a proxy. */
  readonly noProxy: NoProxyList;
  readonly network: ClusterNetworks;
  /** Unknown if a load balancer is yet to give it. */
  readonly apiHost: string | undefined;
  /** Such as `https://api.example.com:6443`, if both the host and the port are known. */
  readonly apiUrl: string | undefined;
  /** Absent without a CA, and where the certificates are inline in the nodes' configuration. */
  readonly trustedCa: ITrustedCa | undefined;
}

export interface IHostedCluster extends ICluster {
  readonly namespace: string;
  /** The domain of the cluster's Routes, such as `apps.blue.example.com`. It throws if the props do not determine it. */
  readonly appsDomain: string;
  /** Where its control plane runs on the management cluster. */
  readonly controlPlaneNamespace: string;
  /** Adds to `nodePools`, and changes nothing else. */
  addNodePool(name: string, options?: HostedNodePoolOptions): IHostedNodePool;
  /** Adds to `identityProviders`. */
  addIdentityProvider(name: string, options: IdentityProviderOptions): void;
}
