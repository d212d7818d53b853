import { ApiObject, Lazy } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { annotation, errorsIn, invalidProp, type Manifest, throwErrors } from '../core/documents';
import { domainName } from '../core/props/schema';
import { mapAt, unique } from '../core/values';
import { generate, type Result } from '../generate/pipeline';
import { HUB_PROXY } from '../generate/recipes';
import type { NoProxyList } from '../model';
import { MANAGEMENT_ANNOTATION } from '../platforms/generators';
import { type HubProxyProps } from '../platforms/openshift/hub/hub';
import { AuditedConstruct } from './findings';
import { type GeneratedObject, isGenerated } from './generated-object';
import type { IHostedCluster } from './handles';
import { constructsUnder, hubNeighboursAmong, isApiObject, mayConcernHub } from './neighbours';
import { auditAtSynth, emitAll, isInTree, lastResult, throwOrWarn } from './output';
import { keptFromRewriters } from './rewriter';

/** Each hosted cluster construct, with the hub that it names. */
const hubs = new WeakMap<IConstruct, HubProxy | undefined>();
/** The clusters that name a hub, which may be in other apps. */
const members = new WeakMap<HubProxy, IConstruct[]>();

export function joinHub(cluster: IHostedCluster, hub: HubProxy | undefined): void {
  hubs.set(cluster, hub);
  if (hub) members.set(hub, [...(members.get(hub) ?? []), cluster]);
}

const managementDomainOf = (object: Manifest): string | undefined => annotation(object, MANAGEMENT_ANNOTATION)?.value;

function isSameDomain(a: string | undefined, b: string | undefined): boolean {
  const [first, second] = [a, b].map((domain) => domainName.safeParse(domain).data);
  return !first || !second || first === second;
}

/** A hosted cluster's props, with the domain of its hub. */
export function onHub(owner: string, props: { managementAppsDomain?: string }, hub: unknown): object {
  if (hub instanceof HubProxy && isSameDomain(hub.appsDomain, props.managementAppsDomain))
    return { ...props, managementAppsDomain: props.managementAppsDomain ?? hub.appsDomain };
  const [id, message, fix] =
    hub instanceof HubProxy
      ? [
          'other-domain',
          `managementAppsDomain differs from this hub's appsDomain, ${hub.appsDomain}.`,
          'Leave managementAppsDomain out.',
        ]
      : ['wrong-type', 'This is not a HubProxy.', 'Pass the construct, or give managementAppsDomain.'];
  throwErrors(owner, [invalidProp(['hub'], { id, message, fix })]);
  return props;
}

/** Equal for as long as an object's JSON is. A `ClusterProxy` changes an object by giving it another `toJson`. */
function versionOf(object: ApiObject): unknown {
  const isAsMade = isGenerated(object) && !object.changed && !Object.hasOwn(object, 'toJson');
  return isAsMade ? object.manifest : JSON.stringify(object.toJson());
}

/** A management cluster's own Proxy and CA, with a `noProxy` that covers its connections to the app's hosted clusters. */
export class HubProxy extends AuditedConstruct {
  /** The Proxy. */
  readonly apiObject: ApiObject;
  /** The hub's ingress domain, if the props give it. */
  readonly appsDomain: string | undefined;

  private readonly generated = lastResult<Result>();
  private readonly scopes = new Set<IConstruct>();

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
    this.appsDomain = managementDomainOf(proxy);
    const noProxy: unknown = Lazy.any({ produce: () => this.noProxy.toString() });
    const emitted = emitAll(this, [{ ...proxy, spec: { ...mapAt(proxy, ['spec']), noProxy } }, ...others]);
    [this.apiObject] = emitted;
    keptFromRewriters.add(this.apiObject);
    auditAtSynth(this, 'HubProxy', emitted, () => this.generate());
  }

  /** For an app with several hubs: this one then serves only the hosted clusters under the constructs that it is given. */
  applyTo(construct: IConstruct): void {
    this.scopes.add(construct);
  }

  /** The hosted cluster constructs that it serves, in the order of the tree. */
  get clusters(): readonly IHostedCluster[] {
    const clusters = this.served().filter((each): each is IHostedCluster => hubs.has(each));
    return clusters.filter(({ apiObject }) =>
      isSameDomain(this.appsDomain, managementDomainOf((apiObject as GeneratedObject).manifest)),
    );
  }

  /** The `noProxy` for the hosted clusters that are there now, with the reasons for each entry. */
  get noProxy(): NoProxyList {
    return this.generate().noProxy;
  }

  /** What lies in its scopes or names it, less what names another hub. */
  private served(): IConstruct[] {
    const named = (members.get(this) ?? []).filter(isInTree);
    const all = unique([...constructsUnder(this.scopes, this.node.root), ...constructsUnder(named)]);
    const hubOf = (each: IConstruct): HubProxy => hubs.get(each) ?? hubs.get(each.node.scope ?? each) ?? this;
    return all.filter((each) => hubOf(each) === this);
  }

  private generate(): Result {
    const objects = this.served().filter(isApiObject).filter(mayConcernHub);
    return this.generated(objects.map(versionOf), () =>
      generate(HUB_PROXY, this.props, [], { neighbours: hubNeighboursAmong(objects) }),
    );
  }
}
