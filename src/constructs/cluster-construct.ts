/** What the three cluster constructs have in common. An `add` method adds to the props, and the cluster is made again. */
import { type ApiObject, type ApiObjectMetadataDefinition, Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import { type Diagnostic, errorsIn, identityOf, invalidProp, withoutAcknowledged } from '../core/documents';
import { joinHostPort } from '../core/network';
import type { CorporateProxy } from '../core/props/corporate-proxy';
import {
  clone,
  entriesIn,
  isPlain,
  type Json,
  listAt,
  type Path,
  quote,
  setAt,
  startsWith,
  stringAt,
  valueAt,
} from '../core/values';
import { readAlone } from '../generate/inputs';
import type { Result } from '../generate/pipeline';
import { cidrsOf } from '../generate/pods';
import { generateCluster } from '../generate/recipes';
import { CA_KEY, type NoProxyList, type Topology } from '../model';
import { DEFAULT_POOL } from '../model/writing';
import { CLUSTER_KINDS, type ClusterKindName } from '../platforms/generators';
import { AuditedConstruct } from './findings';
import type { GeneratedObject } from './generated-object';
import type { ClusterNetworks, ICluster, INodePoolObject, ITrustedCa } from './handles';
import { givenProps } from './neighbours';
import { auditAtSynth, clashesOf, emitAgain, emitAll, throwOrWarn } from './output';

/** A patch may yet set a host prefix, a node mask or a cloud's field, so these errors alone wait for the synth. */
function dueNow({ diagnostics }: Result): readonly Diagnostic[] {
  const canWait = errorsIn(diagnostics).every(({ rule }) => ['network-size', 'missing-cloud-field'].includes(rule));
  return diagnostics.filter(({ severity }) => !canWait || severity !== 'error');
}

/** Only the name of an object is written, so one of another namespace would never be found. */
function foreignReferences(value: unknown, prop: Path, namespace: string | undefined): Diagnostic[] {
  // An InfraEnv lies in the namespace of the Agents.
  if (['overrides', 'variables', 'infraEnv'].includes(String(prop.at(-1)))) return [];
  if (isPlain(value) || Array.isArray(value))
    return entriesIn(value).flatMap(([key, item]) => foreignReferences(item, [...prop, key], namespace));
  const own = stringAt(value, ['metadata', 'namespace']);
  if (!own || !namespace || own === namespace) return [];
  const message = `This object is in the namespace ${own}, but the cluster looks for it in ${namespace}.`;
  return [
    invalidProp(prop, { id: 'other-namespace', data: { namespace: own }, message, fix: `Create it in ${namespace}.` }),
  ];
}

/** As in the CDK, these ids stand for the construct around them. */
function defaultName({ node }: Construct): string {
  return node.scopes.map((each) => each.node.id).findLast((id) => id !== 'Resource' && id !== 'Default') ?? '';
}

/** Nothing, for what is no cluster construct. */
export function topologyOf(cluster: unknown): Topology | undefined {
  return cluster instanceof ClusterConstruct ? cluster['topology'] : undefined;
}

export abstract class ClusterConstruct extends AuditedConstruct implements ICluster {
  readonly name: string;
  readonly namespace: string | undefined;
  readonly apiObject: ApiObject;
  readonly proxy: CorporateProxy | undefined;

  private props: Json;
  private generated: Result;
  private readonly objects: GeneratedObject[];
  private isReading = false;

  protected constructor(
    scope: Construct,
    id: string,
    private readonly kind: ClusterKindName,
    props: unknown,
    hub?: Construct,
  ) {
    super(scope, id);
    // The caller may go on to change its own object, for the next cluster.
    this.props = clone({ ...(props as Json) });
    this.generated = this.generate(this.props, (diagnostics) => throwOrWarn(this, kind, diagnostics));
    throwOrWarn(this, kind, withoutAcknowledged(clashesOf(this, this.generated.objects, hub), props));
    const objects = emitAll(this, this.generated.objects);
    this.objects = objects;
    [this.apiObject] = objects;
    givenProps.set(this.apiObject, this.props);
    this.name = this.apiObject.name;
    this.namespace = this.apiObject.metadata.namespace;
    this.proxy = (this.props.proxy ?? undefined) as CorporateProxy | undefined;
    auditAtSynth(this, kind, this.objects, () => this.generated);
  }

  get metadata(): ApiObjectMetadataDefinition {
    return this.apiObject.metadata;
  }

  /** Each pool's NodePool or MachineDeployment, in the order in which they were given. A VKS pool has no object of its own. */
  get nodePools(): readonly ApiObject[] {
    return this.objects.filter(({ kind }) => kind === CLUSTER_KINDS[this.kind].poolKind);
  }

  get noProxy(): NoProxyList {
    return this.generated.noProxy;
  }

  get network(): ClusterNetworks {
    const { topology } = this;
    return {
      pods: cidrsOf(topology, 'pods'),
      services: cidrsOf(topology, 'services'),
      machines: cidrsOf(topology, 'machines'),
      loadBalancers: cidrsOf(topology, 'loadBalancers'),
      serviceDomain: topology.serviceDomain?.value ?? 'cluster.local',
    };
  }

  get apiHost(): string | undefined {
    return this.topology.apiHost?.value;
  }

  get apiUrl(): string | undefined {
    const to = this.topology.routes.find(({ purpose }) => purpose === 'api-server')?.destination;
    return to?.kind === 'host' && to.port ? `https://${joinHostPort(to.host, to.port)}` : undefined;
  }

  get trustedCa(): ITrustedCa | undefined {
    const { holder, key = CA_KEY } = this.topology.trust.find((each) => each.holder) ?? {};
    const existing = this.proxy?.trustedCa?.existingName;
    if (existing) return { name: existing, key: CA_KEY, apiObject: undefined };
    const apiObject = holder && this.objects.find(({ manifest }) => identityOf(manifest) === identityOf(holder));
    return apiObject && { name: apiObject.name, key, apiObject };
  }

  /** The objects as they are now. */
  protected get topology(): Topology {
    const [known] = this.generated.topologies;
    // A Lazy among the overrides may itself ask for an attribute.
    const isPatched = !this.isReading && this.objects.some(({ changed }) => changed);
    if (known && this.proxy && !isPatched) return known;
    const wasReading = this.isReading;
    this.isReading = true;
    try {
      const objects = isPatched ? this.objects.map((object) => object.current()) : this.generated.objects;
      return readAlone(CLUSTER_KINDS[this.kind], objects, this.props);
    } finally {
      this.isReading = wasReading;
    }
  }

  /** Returns its path among the props. The default pool stays, as losing it would delete its nodes. */
  protected addPool(name: string, options: object): Path {
    const hasDefault = this.nodePools.length > 0 || !CLUSTER_KINDS[this.kind].poolKind;
    return this.add('addNodePool', ['nodePools'], { ...options, name }, hasDefault ? [DEFAULT_POOL] : []);
  }

  protected poolObject(pool: Path): INodePoolObject {
    const apiObject = this.nodePools[Number(pool.at(-1))] as ApiObject;
    return { name: apiObject.name, apiObject, metadata: apiObject.metadata };
  }

  /** Appends to a list of the props, and returns the item's path. If that throws, the cluster is as it was. */
  protected add(method: string, list: Path, item: Json, byDefault: readonly unknown[] = []): Path {
    const props = clone(this.props);
    const isGiven = valueAt(props, list) !== undefined;
    const items = [...(isGiven ? listAt(props, list) : byDefault), clone(item)];
    setAt(props, list, items);
    const path = [...list, items.length - 1];
    const inCall = (each: Diagnostic): Diagnostic => {
      const { prop = [], id } = each;
      const fix =
        id === 'duplicate-pool' && item.name === DEFAULT_POOL.name && items[0] === DEFAULT_POOL
          ? 'Give the cluster nodePools: [], so that it has no default pool.'
          : each.fix;
      return { ...each, fix, prop: startsWith(prop, path) ? prop.slice(path.length) : prop };
    };
    const call = `.${method}(${quote(String(item.name))})`;
    const generated = this.generate(props, (found) => throwOrWarn(this, this.kind, found.map(inCall), call));
    emitAgain(this, this.objects, this.generated.objects, generated.objects);
    [this.props, this.generated] = [props, generated];
    return path;
  }

  private generate(props: Json, report: (diagnostics: readonly Diagnostic[]) => void): Result {
    const generated = generateCluster(this.kind, props, {
      name: defaultName(this),
      namespace: Chart.of(this).namespace,
    });
    const namespace = stringAt(generated.objects[0], ['metadata', 'namespace']);
    report([...dueNow(generated), ...foreignReferences(props, [], namespace)]);
    return generated;
  }
}
