/** The table of what can be generated. It loads zod, so `check` keeps clear of it. */
import * as z from 'zod';
import { corporateProxy } from '../core/props/corporate-proxy';
import type * as s from '../core/props/schema';
import type { Platform } from '../model';
import { apiHostShape, type BlockKind, type ClusterKind, networkShape, proxyShape } from '../model/writing';
import { variableShape } from './cluster-api/class/fill';
import { classClusterKind } from './cluster-api/class/kind';
import { kubeadmClusterKind } from './cluster-api/kubeadm/kind';
import { osShape } from './cluster-api/kubeadm/props';
import { vksClusterKind } from './cluster-api/vks/kind';
import { supervisorShape } from './cluster-api/vks/props';
import { OPENSHIFT_BLOCKS } from './openshift/blocks';
import { hostedClusterKind } from './openshift/hosted/kind';
import { apiViaShape, managementShape } from './openshift/hosted/props';

/** A construct's name, which is a fleet file's `kind`. */
export type ClusterKindName = 'HostedCluster' | 'VksCluster' | 'KubeadmCluster';

export const CLUSTER_KINDS: Readonly<Record<ClusterKindName, ClusterKind>> = {
  HostedCluster: hostedClusterKind,
  VksCluster: vksClusterKind,
  KubeadmCluster: kubeadmClusterKind,
};

export const CLUSTER_KIND_NAMES = Object.keys(CLUSTER_KINDS) as ClusterKindName[];

/** Those, and the clusters that only `ClusterProxy` and `import` take. */
export const OWN_KINDS: readonly ClusterKind[] = [...Object.values(CLUSTER_KINDS), classClusterKind];

/** Nothing, if a platform's clusters can only be checked. */
export function kindReading(platform: Platform): ClusterKind | undefined {
  return OWN_KINDS.find((kind) => kind.platform === platform);
}

/** The objects with one proxy block that `ClusterProxy` also writes. */
export const BLOCK_KINDS: readonly BlockKind[] = OPENSHIFT_BLOCKS;

export const clusterProxySchema = z.strictObject({
  /** The proxy that the clusters are behind. */
  proxy: corporateProxy,
  /**
   * The networks that no manifest shows.
   * @default those in the manifests
   */
  network: z.strictObject({ ...networkShape, ...supervisorShape }).optional(),
  /**
   * The API endpoint, if no manifest shows it, and whether nodes reach it through the proxy.
   * @default the one in the manifests, reached direct
   */
  apiServer: z.strictObject({ ...apiHostShape, ...apiViaShape }).optional(),
  ...managementShape,
  ...osShape,
  ...variableShape,
  ...proxyShape,
});

/** Props of `ClusterProxy`. */
export interface ClusterProxyProps extends s.PropsOf<typeof clusterProxySchema> {}

// What the fleet file, `inject` and `export` generate beside clusters.
export { buildHub, concernsHub, hubSchema, PLATFORM_FORMATS } from './openshift/hub/hub';
export { asDeclared, delivered, policyCredentialsOf, unwrapped, withInlineLogin } from './openshift/policy';
export { leftoverExamples, STARTER_EXAMPLES } from './example-values';
export { classWithoutCluster, isOfClass } from './cluster-api/class/classes';
export { classesLackedBy } from './cluster-api/class/own-variable';
export { hasOurPatch, patchedOf } from './cluster-api/class/patch';
export { vcenterSecretOf } from './cluster-api/kubeadm/vsphere';
export * as resourceSets from './cluster-api/resource-sets';
export { proxiedAddOnsOf } from './cluster-api/resource-sets';
export { hasGateway } from './cluster-api/infrastructure';
export { BY_HAND, whyUnsupported } from './cluster-api/providers';
export { CLUSTER as CAPI_CLUSTER, partsOfCapiCluster } from './shared/cluster-api';
export { managedRoutes, withGivenAddresses } from './cluster-api/management/routes';
export { buildManagement, managementProxySchema } from './workload/management';
export { MANAGEMENT_ANNOTATION } from './openshift/hosted-endpoints';
export { workload, workloadsIn } from './workload';
export { buildPolicy, type PolicyContext } from './workload/admission/build';
export { isOptedIn, policyOver } from './workload/admission/read';
export { configureWorkloads, unconfigureWorkloads, withoutSkipped } from './workload/configure';
export { hasEarlierRun } from './workload/earlier-run';
export { isHook } from './workload/hooks';
export { buildImageSetControllerTrust, addSkipAnnotation, patchSkeleton } from './workload/patch';
export { planWorkloads, type WorkloadPlan } from './workload/plan';
export { layoutOf } from './workload/pods';
export {
  addingTrust,
  imageSetControllerSchema,
  imageSetControllerShape,
  injectedTrust,
  podPolicySchema,
  replacingTrust,
  workloadPatchSchema,
  workloadProxySchema,
  workloadShape,
} from './workload/props';
