import { ApiObject, Chart } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { type Diagnostic, errorsIn, invalidProp, type Manifest, objectsIn, withObject } from '../core/documents';
import { clone, setAt, without } from '../core/values';
import type { GenerateContext, Result } from '../generate/pipeline';
import { delivered } from '../platforms/generators';
import { AuditedConstruct, reportFindings } from './findings';
import { emit, throwOrWarn, validateAtSynth } from './output';
import { constructsUnder, isApiObject } from './neighbours';

interface Target {
  /** The object's `toJson` from before it was wrapped. */
  readonly render: () => Manifest;
  /** A construct of the same kind has wrapped it before. */
  readonly isShared: boolean;
  /** What it gave at the last run, as text, and what the run made of that. */
  input?: string;
  output?: Manifest;
}

/** `others` gives the objects in the rest of the app. */
type Configure = (objects: readonly Manifest[], context: GenerateContext, others: () => ApiObject[]) => Result;

const wrappers = new WeakMap<ApiObject, readonly string[]>();

/** The objects that are themselves made from the others at synth, and so cannot be among their inputs. */
export const keptFromRewriters = new WeakSet<ApiObject>();

/**
 * Changes objects that other constructs own. It wraps each one's `toJson` at synth, which is the one way to reach
 * cdk8s-plus, `Include` and `Helm` alike, and whatever is added after `applyTo`.
 */
export abstract class Rewriter extends AuditedConstruct {
  private readonly scopes = new Set<IConstruct>();
  private readonly targets = new Map<ApiObject, Target>();
  private readonly emitted = new Set<ApiObject>();
  private readonly unserved = new Set<ApiObject>();
  private diagnostics: readonly Diagnostic[] = [];
  /** The last run read objects outside its scopes, which another construct may have changed since. */
  private readsOthers = false;
  private isRunning = false;

  protected constructor(
    scope: Construct,
    id: string,
    private readonly kind: string,
    private readonly configure: Configure,
  ) {
    super(scope, id);
    reportFindings(this, () => {
      this.run();
      this.unserved.clear();
      return this.diagnostics;
    });
    validateAtSynth(this, () => {
      // cdk8s validates once for each chart. Until every object has been written, it is still the same synth.
      if (this.unserved.size === 0 || this.readsOthers || this.objects().some((object) => !this.targets.has(object)))
        this.run();
      throwOrWarn(this, kind, this.diagnostics);
    });
  }

  /** Configures everything under a construct, such as a chart or the app, and what is added there later. */
  applyTo(construct: IConstruct): void {
    this.scopes.add(construct);
  }

  private objects(): ApiObject[] {
    const all = constructsUnder(this.scopes).filter(isApiObject);
    return all.filter((each) => !this.emitted.has(each) && !keptFromRewriters.has(each));
  }

  private others(): ApiObject[] {
    this.readsOthers = true;
    return without(this.node.root.node.findAll().filter(isApiObject), this.objects());
  }

  private whileRunning(work: () => Result): Result {
    this.isRunning = true;
    try {
      return work();
    } finally {
      this.isRunning = false;
    }
  }

  private wrap(object: ApiObject): Target {
    const kinds = wrappers.get(object) ?? [];
    wrappers.set(object, [...kinds, this.kind]);
    const target: Target = {
      render: object.toJson.bind(object) as () => Manifest,
      isShared: kinds.includes(this.kind),
    };
    object.toJson = (): Manifest => {
      const current = target.render();
      // Two of these may each read what the other changes.
      if (this.isRunning) return current;
      if (JSON.stringify(current) !== target.input) {
        this.run();
        throwOrWarn(this, this.kind, this.diagnostics);
      }
      this.unserved.delete(object);
      return clone(target.output ?? current);
    };
    this.targets.set(object, target);
    return target;
  }

  private run(): void {
    if (this.scopes.size === 0) {
      const diagnostic = invalidProp([], {
        id: 'not-applied',
        message: `This ${this.kind} is applied to nothing, so the app's objects would be written without the proxy.`,
        fix: 'Call applyTo with a chart or the app.',
      });
      // In an app without objects, it may serve only for its list.
      const hasObjects = this.node.root.node.findAll().some(isApiObject);
      this.diagnostics = hasObjects ? withObject({ kind: this.kind, name: this.node.id }, [diagnostic]) : [];
      return;
    }
    const objects = this.objects();
    const targets = objects.map((object) => this.targets.get(object) ?? this.wrap(object));
    const inputs = targets.map(({ render }) => render());
    // A chart or a dump may hold its objects in a `kind: List`.
    const found = inputs.flatMap((input, owner) => [...objectsIn(input)].map((each) => ({ ...each, owner })));
    const charts = found.map(({ owner }) => Chart.of(objects[owner] ?? this));
    const shared = found.map(({ owner }) => targets[owner]?.isShared === true);
    const manifests = found.map(({ object }) => object);
    const result = this.whileRunning(() => this.configure(manifests, { charts, shared }, () => this.others()));
    const outputs = { list: inputs.map(clone) };
    found.forEach(({ owner, path }, index) =>
      setAt(outputs, ['list', owner, ...path], delivered(result.objects[index] ?? {})),
    );
    targets.forEach((target, index) =>
      Object.assign(target, { input: JSON.stringify(inputs[index]), output: outputs.list[index] }),
    );

    this.diagnostics = result.diagnostics;
    this.unserved.clear();
    if (errorsIn(result.diagnostics).length > 0) return;
    objects.forEach((object) => this.unserved.add(object));
    const chartOf = new Map(charts.map((chart, index) => [result.objects[index], chart]));
    for (const { object, neededBy } of result.added) this.emitted.add(emit(chartOf.get(neededBy) ?? this, object));
  }
}
