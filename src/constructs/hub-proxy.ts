import { ApiObject, Lazy } from 'cdk8s';
import { Construct, type IConstruct } from 'constructs';
import { type Diagnostic, errorsIn, type Finding, type Manifest, objectsIn, toFinding } from '../core/documents';
import { mapAt, unique } from '../core/values';
import { generate, type Result } from '../generate/pipeline';
import { HUB_PROXY } from '../generate/recipes';
import type { NoProxyList } from '../model';
import { concernsHub, type HubProxyProps } from '../platforms/openshift/hub/hub';
import { auditAtSynth, emitAll, throwOrWarn } from './output';
import { keepFromRewriters } from './rewriter';

/** The objects of an app that a hub's Proxy depends on. */
export function hubNeighboursAmong(constructs: readonly IConstruct[]): Manifest[] {
  return constructs
    .filter((each) => ApiObject.isApiObject(each))
    .filter(
      ({ apiVersion, kind, name }) => kind.endsWith('List') || concernsHub({ apiVersion, kind, metadata: { name } }),
    )
    .flatMap((each) => [...objectsIn(each.toJson())].map(({ object }) => object))
    .filter(concernsHub);
}

/** A management cluster's own Proxy and CA, with a list that covers what it dials in the app's hosted clusters. */
export class HubProxy extends Construct {
  /** The Proxy. */
  readonly apiObject: ApiObject;
  private readonly scopes = new Set<IConstruct>();
  private readonly diagnostics: () => readonly Diagnostic[];

  constructor(
    scope: Construct,
    id: string,
    private readonly props: HubProxyProps,
  ) {
    super(scope, id);
    const { objects, diagnostics } = generate(HUB_PROXY, props);
    // A hosted cluster that is added later may answer a warning, but no error.
    throwOrWarn(this, 'HubProxy', errorsIn(diagnostics));
    const [proxy = {}, ...others] = objects;
    const noProxy: unknown = Lazy.any({ produce: () => this.noProxy.toString() });
    const emitted = emitAll(this, [{ ...proxy, spec: { ...mapAt(proxy, ['spec']), noProxy } }, ...others]);
    [this.apiObject] = emitted;
    keepFromRewriters(this.apiObject);
    this.diagnostics = auditAtSynth(this, 'HubProxy', emitted, () => this.generate());
  }

  /** For an app with several hubs: this one then serves only the hosted clusters under the constructs that it is given. */
  applyTo(construct: IConstruct): void {
    this.scopes.add(construct);
  }

  /** The list for the hosted clusters that are there now, with the reasons for each entry. */
  get noProxy(): NoProxyList {
    return this.generate().noProxy;
  }

  /** What the rules say about the Proxy. Acknowledged findings are left out. */
  get findings(): readonly Finding[] {
    return this.diagnostics().map(toFinding);
  }

  private generate(): Result {
    const all = unique(
      [...(this.scopes.size > 0 ? this.scopes : [this.node.root])].flatMap(({ node }) => node.findAll()),
    );
    return generate(HUB_PROXY, this.props, [], { neighbours: hubNeighboursAmong(all) });
  }
}
