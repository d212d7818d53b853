import { type ApiObject, Lazy } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { errorsIn, Manifest } from '../core/documents';
import { merge, type Path, valueAt } from '../core/values';
import { generate, type Result } from '../generate/pipeline';
import { managementRecipe } from '../generate/recipes';
import type { NoProxyList } from '../model';
import { MANAGED_ANNOTATION } from '../platforms/cluster-api/management/routes';
import type { ManagementProxyProps } from '../platforms/workload/management';
import { AuditedConstruct } from './findings';
import { constructsUnder, isApiObject, managedRoutesAmong } from './neighbours';
import { auditAtSynth, emitAll, throwOrWarn } from './output';
import { keptFromRewriters } from './rewriter';
import { ClusterProxy } from './rewriters';

/** Patches that put Cluster API's controllers behind the proxy, with a `NO_PROXY` that covers their connections to the app's clusters. */
export class ManagementProxy extends AuditedConstruct {
  /** Each provider's partial object, in the order of the props. */
  readonly apiObjects: readonly ApiObject[];
  private readonly scopes = new Set<IConstruct>();
  /** What the last validation made, which the synth after it writes. */
  private validated?: Result;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: ManagementProxyProps,
  ) {
    super(scope, id);
    const { objects, diagnostics } = generate(managementRecipe([]), props);
    throwOrWarn(this, 'ManagementProxy', errorsIn(diagnostics));
    const later = (...path: Path): unknown =>
      Lazy.any({ produce: () => valueAt((this.validated ?? this.generate()).objects, path) });
    const withLaterValues = (object: Manifest, index: number): Manifest => {
      const annotations = { [MANAGED_ANNOTATION]: later(index, 'metadata', 'annotations', MANAGED_ANNOTATION) };
      return object.spec
        ? { ...(merge(object, { metadata: { annotations } }) as Manifest), spec: later(index, 'spec') }
        : object;
    };
    const emitted = emitAll(this, objects.map(withLaterValues));
    this.apiObjects = emitted.filter(({ manifest }) => manifest.spec);
    for (const object of this.apiObjects) keptFromRewriters.add(object);
    auditAtSynth(this, 'ManagementProxy', emitted, () => (this.validated = this.generate()));
  }

  /** For an app with several management clusters: this one then serves only the clusters under the constructs that it is given. */
  applyTo(construct: IConstruct): void {
    this.scopes.add(construct);
  }

  /** The `NO_PROXY` for the clusters that are there now, with the reasons for each entry. */
  get noProxy(): NoProxyList {
    return this.generate().noProxy;
  }

  private generate(): Result {
    const { root } = this.node;
    // A ClusterProxy writes its addresses into the clusters when it is validated, which may otherwise come after this.
    for (const each of root.node.findAll()) if (each instanceof ClusterProxy) each.node.validate();
    const objects = constructsUnder(this.scopes, root).filter(isApiObject);
    return generate(managementRecipe(managedRoutesAmong(objects)), this.props);
  }
}
