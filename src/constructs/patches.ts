/** The constructs that write objects of their own to change pods that others own: patches, and the admission policy. */
import { type ApiObject, Chart } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { errorsIn, type Manifest } from '../core/documents';
import { clone } from '../core/values';
import { generate, type Result } from '../generate/pipeline';
import { IMAGE_SET_CONTROLLER_TRUST, podPolicyRecipe, workloadPatchRecipe } from '../generate/recipes';
import type {
  ImageSetControllerTrustProps,
  PodProxyPolicyProps,
  WorkloadProxyPatchProps,
} from '../platforms/workload/props';
import { topologyOf } from './cluster-construct';
import { AuditedConstruct } from './findings';
import { type ClusterPodProxyPolicyProps, type ClusterWorkloadProxyPatchProps, withoutCluster } from './in-cluster';
import { auditAtSynth, emitAgain, emitAll, throwOrWarn } from './output';
import { isApiObject, constructsUnder } from './neighbours';

/** Objects that are made again at synth. A patch is a partial object for server-side apply, which is never pruned. */
abstract class PatchConstruct extends AuditedConstruct {
  /** The partial object, or the policy. */
  readonly apiObject: ApiObject;

  protected constructor(scope: Construct, id: string, kind: string, generate: () => Result) {
    super(scope, id);
    let generated = generate();
    throwOrWarn(this, kind, generated.diagnostics);
    const objects = emitAll(this, generated.objects);
    [this.apiObject] = objects;
    auditAtSynth(this, kind, objects, () => {
      const next = generate();
      if (next !== generated) emitAgain(this, objects, generated.objects, next.objects);
      return (generated = next);
    });
  }
}

/** Makes the multicluster engine's image set controller trust a proxy that re-signs TLS. */
export class ImageSetControllerTrust extends PatchConstruct {
  constructor(scope: Construct, id: string, props: ImageSetControllerTrustProps) {
    const generated = generate(IMAGE_SET_CONTROLLER_TRUST, props);
    super(scope, id, 'ImageSetControllerTrust', () => generated);
  }
}

/** What `WorkloadProxy` does, as a patch for a workload that an operator or another team owns. */
export class WorkloadProxyPatch extends PatchConstruct {
  constructor(scope: Construct, id: string, props: WorkloadProxyPatchProps | ClusterWorkloadProxyPatchProps) {
    const given = clone({ ...props });
    const recipe = workloadPatchRecipe(Chart.of(scope).namespace);
    const generateNow = (): Result =>
      generate(recipe, withoutCluster(`WorkloadProxyPatch ${JSON.stringify(id)}`, given));
    const fixed = 'cluster' in given ? undefined : generateNow();
    super(scope, id, 'WorkloadProxyPatch', () => fixed ?? generateNow());
  }
}

/** Not by `toJson`, which would run the constructs that rewrite them. */
function namespacesAndServices(constructs: readonly IConstruct[]): Manifest[] {
  return constructs
    .filter(isApiObject)
    .filter(({ kind }) => ['Namespace', 'Service'].includes(kind))
    .map(({ apiVersion, kind, metadata }) => ({ apiVersion, kind, metadata: metadata.toJson() as unknown }));
}

/** An admission policy that gives the proxy and its CA to every new pod in the namespaces that opt in, whoever makes it. */
export class PodProxyPolicy extends PatchConstruct {
  private readonly scopes: IConstruct[];

  constructor(scope: Construct, id: string, props: PodProxyPolicyProps | ClusterPodProxyPolicyProps) {
    const given = clone({ ...props });
    const scopes: IConstruct[] = [];
    let isConstructed = false;
    super(scope, id, 'PodProxyPolicy', (): Result => {
      // The app is complete only at synth, so what is said of its namespaces waits until then.
      const manifests = isConstructed ? namespacesAndServices(constructsUnder(scopes, scope.node.root)) : [];
      const recipe = podPolicyRecipe({
        cluster: 'cluster' in given ? topologyOf(given.cluster) : undefined,
        manifests,
      });
      const result = generate(recipe, withoutCluster(`PodProxyPolicy ${JSON.stringify(id)}`, given));
      return isConstructed ? result : { ...result, diagnostics: errorsIn(result.diagnostics) };
    });
    [this.scopes, isConstructed] = [scopes, true];
  }

  /** For an app with several clusters: the policy then takes its Namespaces and Services only from these constructs. */
  applyTo(construct: IConstruct): void {
    this.scopes.push(construct);
  }
}
