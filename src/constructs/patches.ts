import { type ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { type Finding, toFinding } from '../core/documents';
import { type GeneratedPatch, generateImageSetControllerTrust, generateWorkloadPatch } from '../generate/patch';
import type { ImageSetControllerTrustProps, WorkloadProxyPatchProps } from '../platforms/workload/props';
import { emitAll, throwOrWarn } from './output';

/** A partial object for server-side apply, which Argo CD and Flux never prune. */
export abstract class PatchConstruct extends Construct {
  /** The partial object. */
  readonly apiObject: ApiObject;
  readonly findings: readonly Finding[];

  protected constructor(scope: Construct, id: string, kind: string, { objects, diagnostics }: GeneratedPatch) {
    super(scope, id);
    throwOrWarn(this, kind, diagnostics);
    [this.apiObject] = emitAll(this, objects);
    this.findings = diagnostics.map(toFinding);
  }
}

/** Makes the multicluster engine's image set controller trust a proxy that re-signs TLS. */
export class ImageSetControllerTrust extends PatchConstruct {
  constructor(scope: Construct, id: string, props: ImageSetControllerTrustProps) {
    super(scope, id, 'ImageSetControllerTrust', generateImageSetControllerTrust(props));
  }
}

/** What `WorkloadProxy` does, as a patch for a workload that an operator or another team owns. */
export class WorkloadProxyPatch extends PatchConstruct {
  constructor(scope: Construct, id: string, props: WorkloadProxyPatchProps) {
    super(scope, id, 'WorkloadProxyPatch', generateWorkloadPatch(props, Chart.of(scope).namespace));
  }
}
