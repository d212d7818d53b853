import type { Construct } from 'constructs';
import type { PropsOf } from '../core/props/schema';
import { formatPath, InputError } from '../core/values';
import type { KubeadmClusterProps } from '../platforms/cluster-api/kubeadm/props';
import type { VksClusterProps } from '../platforms/cluster-api/vks/props';
import type { hostedClusterSchema } from '../platforms/openshift/hosted/props';
import { ClusterConstruct } from './cluster-construct';
import type {
  HostedNodePoolOptions,
  IdentityProviderOptions,
  IHostedCluster,
  IHostedNodePool,
  INodePool,
  INodePoolObject,
  KubeadmNodePoolOptions,
  VksNodePoolOptions,
} from './handles';
import { type HubProxy, joinHub, onHub } from './hub-proxy';

/** Props of `HostedCluster`. */
export interface HostedClusterProps extends PropsOf<typeof hostedClusterSchema> {
  /**
   * The `HubProxy` of the management cluster; not for fleet files. It supplies `managementAppsDomain`, and no other hub adds this cluster to its `noProxy`.
   * @default every hub of the app, except those with a different `appsDomain`
   */
  readonly hub?: HubProxy;
}

/** A HyperShift hosted cluster: the HostedCluster, its NodePools, its CA, and the other objects that its platform needs. */
export class HostedCluster extends ClusterConstruct implements IHostedCluster {
  declare readonly namespace: string;

  constructor(scope: Construct, id: string, props: HostedClusterProps) {
    const { hub, ...own } = { ...props };
    super(scope, id, 'HostedCluster', hub ? onHub(`HostedCluster ${JSON.stringify(id)}`, own, hub) : own, hub);
    joinHub(this, hub);
  }

  get appsDomain(): string {
    const to = this.topology.routes.find(({ purpose }) => purpose === 'ingress')?.destination;
    if (to?.kind === 'domain') return to.suffix.slice(1);
    const fix =
      to?.kind === 'unknown' ? `Give baseDomain or ${to.props.map(formatPath).join(' or ')}.` : 'It has no ingress.';
    throw new InputError(`The appsDomain of HostedCluster ${JSON.stringify(this.node.path)} is not known. ${fix}`);
  }

  get controlPlaneNamespace(): string {
    return `${this.namespace}-${this.name}`;
  }

  addNodePool(name: string, options: HostedNodePoolOptions = {}): IHostedNodePool {
    const pool = this.addPool(name, options);
    return {
      ...this.poolObject(pool),
      addMachineConfig: (name, options) =>
        void this.add('addMachineConfig', [...pool, 'machineConfigs'], { ...options, name }),
    };
  }

  addIdentityProvider(name: string, options: IdentityProviderOptions): void {
    this.add('addIdentityProvider', ['identityProviders'], { ...options, name });
  }
}

/** A cluster of vSphere Kubernetes Service: a Cluster made from a ClusterClass, and its CA. */
export class VksCluster extends ClusterConstruct {
  constructor(scope: Construct, id: string, props: VksClusterProps) {
    super(scope, id, 'VksCluster', props);
  }

  /** Adds to `nodePools`, and changes nothing else. */
  addNodePool(name: string, options: VksNodePoolOptions = {}): INodePool {
    this.addPool(name, options);
    return { name };
  }
}

/** A whole Cluster API cluster with kubeadm bootstrap, on vSphere or any other provider. */
export class KubeadmCluster extends ClusterConstruct {
  constructor(scope: Construct, id: string, props: KubeadmClusterProps) {
    super(scope, id, 'KubeadmCluster', props);
  }

  /** Adds to `nodePools`, and changes nothing else. */
  addNodePool(name: string, options: KubeadmNodePoolOptions = {}): INodePoolObject {
    return this.poolObject(this.addPool(name, options));
  }
}
