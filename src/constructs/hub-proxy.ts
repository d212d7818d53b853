import { ApiObject, Lazy } from 'cdk8s';
import { Construct, type IConstruct } from 'constructs';
import { errorsIn, type Finding, toFinding } from '../core/documents';
import { mapAt, unique } from '../core/values';
import { generateHub } from '../generate/hub';
import type { NoProxyList } from '../model';
import type { HubProxyProps } from '../platforms/openshift/hub/hub';
import { hubNeighboursAmong } from './hub-neighbours';
import { emitAll, throwOrWarn, validateAtSynth } from './output';
import { keepFromRewriters } from './rewriter';

/** A management cluster's own Proxy and CA, with a list that covers what it dials in the app's hosted clusters. */
export class HubProxy extends Construct {
  /** The Proxy. */
  readonly apiObject: ApiObject;
  private readonly scopes = new Set<IConstruct>();

  constructor(
    scope: Construct,
    id: string,
    private readonly props: HubProxyProps,
  ) {
    super(scope, id);
    const { objects, diagnostics } = generateHub(props, []);
    // A hosted cluster that is added later may answer a warning, but no error.
    throwOrWarn(this, 'HubProxy', errorsIn(diagnostics));
    const [proxy = {}, ...others] = objects;
    const noProxy: unknown = Lazy.any({ produce: () => this.noProxy.toString() });
    [this.apiObject] = emitAll(this, [{ ...proxy, spec: { ...mapAt(proxy, ['spec']), noProxy } }, ...others]);
    keepFromRewriters(this.apiObject);
    validateAtSynth(this, () => throwOrWarn(this, 'HubProxy', this.generate().diagnostics));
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
    return this.generate().diagnostics.map(toFinding);
  }

  private generate(): ReturnType<typeof generateHub> {
    const all = unique(
      [...(this.scopes.size > 0 ? this.scopes : [this.node.root])].flatMap(({ node }) => node.findAll()),
    );
    return generateHub(this.props, hubNeighboursAmong(all));
  }
}
