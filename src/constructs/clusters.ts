import { type ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { type Diagnostic, errorsIn, type Finding, toFinding, withoutAcknowledged } from '../core/documents';
import { generateCluster } from '../generate/recipes';
import type { NoProxyList } from '../model';
import type { KubeadmClusterProps } from '../platforms/cluster-api/kubeadm/props';
import type { VksClusterProps } from '../platforms/cluster-api/vks/props';
import { CLUSTER_KINDS, type ClusterKindName } from '../platforms/generators';
import type { HostedClusterProps } from '../platforms/openshift/hosted/props';
import { givenProps } from './managed-clusters';
import { auditAtSynth, clashesOf, emitAll, throwOrWarn } from './output';

/** What the three cluster constructs have in common. */
export abstract class ClusterConstruct extends Construct {
  /** The cluster's name. */
  readonly name: string;
  /** The namespace of its objects, unless they have none. */
  readonly namespace: string | undefined;
  /** The cluster object, for `addJsonPatch`. The rules run again on the patched JSON at synth. */
  readonly apiObject: ApiObject;
  /** Each pool's NodePool or MachineDeployment, in the order of the props. A VKS pool has no object of its own. */
  readonly nodePools: readonly ApiObject[];
  /** The list as the construct wrote it, with the reasons for each entry. Empty without a proxy. */
  readonly noProxy: NoProxyList;
  private readonly diagnostics: () => readonly Diagnostic[];

  protected constructor(scope: Construct, id: string, kind: ClusterKindName, props: unknown) {
    super(scope, id);
    const generated = generateCluster(kind, props, { name: id, namespace: Chart.of(this).namespace });
    // A patch may yet set a host prefix, a node mask or a cloud's field, so these errors alone wait for the synth.
    const canWait = errorsIn(generated.diagnostics).every(({ rule }) =>
      ['network-size', 'missing-cloud-field'].includes(rule),
    );
    throwOrWarn(
      this,
      kind,
      generated.diagnostics.filter(({ severity }) => !canWait || severity !== 'error'),
    );
    throwOrWarn(this, kind, withoutAcknowledged(clashesOf(this, generated.objects), props));
    const objects = emitAll(this, generated.objects);
    [this.apiObject] = objects;
    givenProps.set(this.apiObject, props);
    this.name = this.apiObject.name;
    this.namespace = this.apiObject.metadata.namespace;
    this.nodePools = objects.filter((object) => object.kind === CLUSTER_KINDS[kind].poolKind);
    this.noProxy = generated.noProxy;
    this.diagnostics = auditAtSynth(this, kind, objects, () => generated);
  }

  /** What the rules say about the objects as they are now. Acknowledged findings are left out. */
  get findings(): readonly Finding[] {
    return this.diagnostics().map(toFinding);
  }
}

/** A HyperShift hosted cluster: the HostedCluster, its NodePools, its CA, and what its platform needs beside them. */
export class HostedCluster extends ClusterConstruct {
  constructor(scope: Construct, id: string, props: HostedClusterProps) {
    super(scope, id, 'HostedCluster', props);
  }
}

/** A cluster of vSphere Kubernetes Service: a Cluster made from a ClusterClass, and its CA. */
export class VksCluster extends ClusterConstruct {
  constructor(scope: Construct, id: string, props: VksClusterProps) {
    super(scope, id, 'VksCluster', props);
  }
}

/** A whole Cluster API cluster with kubeadm bootstrap, on vSphere or any other provider. */
export class KubeadmCluster extends ClusterConstruct {
  constructor(scope: Construct, id: string, props: KubeadmClusterProps) {
    super(scope, id, 'KubeadmCluster', props);
  }
}
