/** From objects to findings. */
import {
  createInventory,
  type Finding,
  type Inventory,
  isAcknowledged,
  type Manifest,
  objectsIn,
  type Problem,
  refOf,
} from '../core/documents';
import { parseRange } from '../core/network';
import { formatPath, InputError, quote } from '../core/values';
import type { ReadOptions, Topology } from '../model';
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

export interface Diagnosis extends Problem {
  readonly rule: string;
  readonly topology: Topology;
  readonly acknowledged: boolean;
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

/** Runs every rule. What several topologies share, such as a CA, is reported once. */
export function diagnose(
  topologies: Iterable<Topology>,
  inventory: Inventory,
  { now = new Date(), generating = false } = {},
): Diagnosis[] {
  const context = { now, inventory, generating, ruleIds: RULE_IDS };
  const diagnoses: Diagnosis[] = [];
  const seen = new Map<Manifest, Set<string>>();
  for (const topology of topologies) {
    for (const rule of RULES) {
      for (const problem of rule.check(topology, context)) {
        const { object, path, text } = problem.place;
        const acknowledged = isAcknowledged(topology.object, rule.id) || isAcknowledged(object, rule.id);
        const key = [rule.id, acknowledged, problem.message, formatPath(path), text].join('\n');
        const known = seen.get(object) ?? new Set();
        if (!known.has(key)) diagnoses.push({ ...problem, rule: rule.id, topology, acknowledged });
        seen.set(object, known.add(key));
      }
    }
  }
  return diagnoses;
}

export function toFinding({ rule, severity, message, fix, place }: Diagnosis): Finding {
  return { rule, severity, message, fix, object: refOf(place.object), path: formatPath(place.path) };
}

/** The findings for plain objects, such as parsed YAML. Lists are opened, and what is not understood is passed over. */
export function checkManifests(objects: readonly unknown[], options: CheckOptions = {}): Finding[] {
  assertOptions(options);
  const inventory = createInventory([...objectsIn(objects)].map(({ object }) => object));
  return diagnose(readTopologies(inventory, options), inventory, { now: options.now })
    .filter(({ acknowledged }) => !acknowledged)
    .map(toFinding);
}
