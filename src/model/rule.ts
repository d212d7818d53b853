import type { Inventory, Problem } from '../core/documents';
import type { Topology } from './topology';

interface RuleContext {
  readonly now: Date;
  readonly inventory: Inventory;
  /** The manifests are being made from props, where nothing has to stay unknown. */
  readonly generating: boolean;
  readonly ruleIds: readonly string[];
}

/** `summary` and `remedy` are what docs/rules.md and SARIF say about it. */
export interface RuleDescription {
  readonly id: string;
  readonly summary: string;
  readonly remedy: string;
}

export interface Rule extends RuleDescription {
  check(topology: Topology, context: RuleContext): Problem[];
}
