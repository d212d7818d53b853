import { ApiObject, Lazy } from 'cdk8s';
import { Construct, type IConstruct } from 'constructs';
import {
  annotation,
  type Diagnostic,
  errorsIn,
  type Finding,
  invalidProp,
  type Manifest,
  objectsIn,
  throwErrors,
  toFinding,
} from '../core/documents';
import { domainName } from '../core/props/schema';
import { mapAt, unique } from '../core/values';
import { generate, type Result } from '../generate/pipeline';
import { HUB_PROXY } from '../generate/recipes';
import type { NoProxyList } from '../model';
import { MANAGEMENT_ANNOTATION, unwrapped } from '../platforms/generators';
import { concernsHub, type HubProxyProps } from '../platforms/openshift/hub/hub';
import { type GeneratedObject, isGenerated } from './generated-object';
import type { IHostedCluster } from './handles';
import { auditAtSynth, emitAll, isInTree, lastResult, throwOrWarn } from './output';
import { keepFromRewriters } from './rewriter';

/** Each hosted cluster construct, with the hub that it names. */
const hubs = new WeakMap<IConstruct, HubProxy | undefined>();
/** By their namespaces and names, the clusters that name a hub. */
const members = new WeakMap<HubProxy, Map<string, IHostedCluster>>();

const managementDomainOf = (object: Manifest): string | undefined => annotation(object, MANAGEMENT_ANNOTATION)?.value;

function isSameDomain(a: string | undefined, b: string | undefined): boolean {
  const [first, second] = [a, b].map((domain) => domainName.safeParse(domain).data);
  return !first || !second || first === second;
}

export function withHubsDomain<P extends { managementAppsDomain?: string }>(owner: string, props: P, hub: unknown): P {
  if (hub === undefined || hub === null) return props;
  const refuse = (id: string, message: string, fix: string): void =>
    throwErrors(owner, [invalidProp(['hub'], { id, message, fix })]);
  if (!(hub instanceof HubProxy))
    refuse('wrong-type', 'This is not a HubProxy.', 'Pass the construct, or give managementAppsDomain.');
  const { appsDomain } = hub as HubProxy;
  if (!isSameDomain(appsDomain, props.managementAppsDomain))
    refuse(
      'other-domain',
      `Its appsDomain is ${appsDomain}, and managementAppsDomain is another.`,
      'Leave managementAppsDomain out.',
    );
  return { ...props, managementAppsDomain: props.managementAppsDomain ?? appsDomain };
}

/** Two charts may each have a cluster of one name, but not for one hub, where the second would overwrite the first. */
export function joinHub(cluster: IHostedCluster, hub: HubProxy | undefined): void {
  hubs.set(cluster, hub ?? undefined);
  const own = hub && members.get(hub);
  const key = `${cluster.namespace}/${cluster.name}`;
  const twin = own?.get(key);
  if (twin && isInTree(twin)) {
    const message = `${twin.node.path} makes the HostedCluster ${key} on this hub too.`;
    const fix = "Give each cluster its own name, which is the construct's id by default.";
    throwOrWarn(cluster, 'HostedCluster', [invalidProp(['name'], { id: 'name-taken', message, fix })]);
  }
  own?.set(key, cluster);
}

function concerningHub(constructs: readonly IConstruct[]): ApiObject[] {
  return constructs
    .filter((each) => ApiObject.isApiObject(each))
    .filter(
      ({ apiVersion, kind, name }) => kind.endsWith('List') || concernsHub({ apiVersion, kind, metadata: { name } }),
    );
}

/** The objects of an app that a hub's Proxy depends on. */
export function hubNeighboursAmong(constructs: readonly IConstruct[]): Manifest[] {
  return concerningHub(constructs)
    .flatMap((each) => [...objectsIn(each.toJson())].map(({ object }) => unwrapped(object)))
    .filter(concernsHub);
}

/** Equal for as long as an object's JSON is. A `ClusterProxy` changes an object by giving it another `toJson`. */
function versionOf(object: ApiObject): unknown {
  const isAsMade = isGenerated(object) && !object.changed && !Object.hasOwn(object, 'toJson');
  return isAsMade ? object.manifest : JSON.stringify(object.toJson());
}

/** A management cluster's own Proxy and CA, with a list that covers what it dials in the app's hosted clusters. */
export class HubProxy extends Construct {
  /** The Proxy. */
  readonly apiObject: ApiObject;
  /** As it was given. */
  readonly appsDomain: string | undefined;

  private readonly generated = lastResult<Result>();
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
    this.appsDomain = managementDomainOf(proxy);
    members.set(this, new Map());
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

  /** The hosted cluster constructs that it serves, in the order of the tree. */
  get clusters(): readonly IHostedCluster[] {
    const clusters = this.served().filter((each): each is IHostedCluster => hubs.has(each));
    return clusters.filter(({ apiObject }) =>
      isSameDomain(this.appsDomain, managementDomainOf((apiObject as GeneratedObject).manifest)),
    );
  }

  /** The list for the hosted clusters that are there now, with the reasons for each entry. */
  get noProxy(): NoProxyList {
    return this.generate().noProxy;
  }

  /** What the rules say about the Proxy. Acknowledged findings are left out. */
  get findings(): readonly Finding[] {
    return this.diagnostics().map(toFinding);
  }

  /** What lies in its scopes or names it, less what names another hub. */
  private served(): IConstruct[] {
    const named = [...(members.get(this)?.values() ?? [])].filter(isInTree);
    const scopes = this.scopes.size > 0 ? [...this.scopes, ...named] : [this.node.root, ...named];
    const isForeign = (each: IConstruct | undefined): boolean => ((each && hubs.get(each)) ?? this) !== this;
    return unique(scopes.flatMap(({ node }) => node.findAll())).filter(
      (each) => !isForeign(each) && !isForeign(each.node.scope),
    );
  }

  private generate(): Result {
    const objects = concerningHub(this.served());
    return this.generated(objects.map(versionOf), () =>
      generate(HUB_PROXY, this.props, [], { neighbours: hubNeighboursAmong(objects) }),
    );
  }
}
