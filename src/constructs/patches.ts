import { type ApiObject, Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import { clone } from '../core/values';
import { generate, type Result } from '../generate/pipeline';
import { IMAGE_SET_CONTROLLER_TRUST, workloadPatchRecipe } from '../generate/recipes';
import type { ImageSetControllerTrustProps, WorkloadProxyPatchProps } from '../platforms/workload/props';
import { AuditedConstruct } from './findings';
import { type ClusterWorkloadProxyPatchProps, withoutCluster } from './in-cluster';
import { auditAtSynth, emitAgain, emitAll, throwOrWarn } from './output';

/** Objects that are made again at synth. A patch is a partial object for server-side apply, which is never pruned. */
export abstract class PatchConstruct extends AuditedConstruct {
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
