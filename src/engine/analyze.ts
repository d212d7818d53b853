/** From objects to findings. */
import {
  createInventory,
  type Diagnostic,
  distinct,
  type Finding,
  type Inventory,
  isAcknowledged,
  objectsIn,
  type Place,
  refOf,
  toFinding,
} from '../core/documents';
import { parseRange } from '../core/network';
import { InputError, type Path, quote } from '../core/values';
import type { Platform, ReadOptions, Topology } from '../model';
import { readTopologies } from '../platforms';
import { forwarderRuleOf } from '../platforms/hypershift/versions';
import { RULE_DESCRIPTIONS, RULES } from '../rules';

/** Options of `checkManifests`. */
export interface CheckOptions extends ReadOptions {
  /**
   * The time against which certificates are held.
   * @default the current time
   */
  readonly now?: Date;
}

const RULE_IDS = RULE_DESCRIPTIONS.map(({ id }) => id);

export function assertOptions({ operatorVersion, loadBalancers = [] }: ReadOptions): void {
  if (operatorVersion !== undefined && !forwarderRuleOf(String(operatorVersion))) {
    throw new InputError(
      `${quote(String(operatorVersion))} is not a version of the HyperShift operator. Write it as 4.22 or v0.1.76.`,
    );
  }
  const wrong = loadBalancers.find((range) => !parseRange(range));
  if (wrong !== undefined)
    throw new InputError(`The load balancer range ${quote(wrong)} is not a CIDR. Write it as 10.20.30.0/24.`);
}

/** What the audit of a generator's own output knows beyond the objects. */
interface Generation<T extends Topology> {
  readonly platform: Platform<T>;
  /** What to hold against the rules, if that is not the topology as it was read. */
  audited?(topology: T): T[];
  /** The prop that a place came from. */
  propAt(place: Place, topology: T): Path;
}

export interface Analysis {
  readonly topologies: readonly Topology[];
  /** What several clusters or workloads share, such as a CA, is reported once. */
  readonly diagnostics: readonly Diagnostic[];
  /** How many more were acknowledged. */
  readonly acknowledged: number;
}

/** Reads the objects, and runs the rules on them. Every command and construct judges through this. */
export function analyze<T extends Topology>(
  inventory: Inventory,
  options: CheckOptions,
  generation?: Generation<T>,
): Analysis {
  const context = {
    now: options.now ?? new Date(),
    inventory,
    generating: generation !== undefined,
    ruleIds: RULE_IDS,
  };
  const topologies = generation
    ? generation.platform.read(inventory, options)
    : (readTopologies(inventory, options) as T[]);
  const [open, accepted]: [Diagnostic[], Diagnostic[]] = [[], []];
  for (const topology of topologies.flatMap((each) => generation?.audited?.(each) ?? [each])) {
    for (const rule of RULES) {
      for (const problem of rule.check(topology, context)) {
        const { place, cannotBeAcknowledged } = problem;
        const prop = generation && (problem.prop ?? generation.propAt(place, topology));
        const hasReason = [topology.object, place.object].some((object) => isAcknowledged(object, rule.id));
        const diagnostic = { ...problem, rule: rule.id, object: refOf(place.object), prop };
        (hasReason && !cannotBeAcknowledged ? accepted : open).push(diagnostic);
      }
    }
  }
  return { topologies, diagnostics: distinct(open, 'place'), acknowledged: distinct(accepted, 'place').length };
}

/** The findings for plain objects, such as parsed YAML. Lists are opened, and what is not understood is passed over. */
export function checkManifests(objects: readonly unknown[], options: CheckOptions = {}): Finding[] {
  assertOptions(options);
  const inventory = createInventory([...objectsIn(objects)].map(({ object }) => object));
  return analyze(inventory, options).diagnostics.map(toFinding);
}
