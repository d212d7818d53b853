import type { Inventory } from '../core/documents';
import type { Topology } from './topology';

/** What no manifest shows, given for a whole run. */
export interface ReadOptions {
  /** The HyperShift operator's version, such as `4.22`. Without it, both of its forwarder rules are applied. */
  readonly operatorVersion?: string;
  /** The ranges from which API servers get their addresses, for clusters that do not say. */
  readonly loadBalancers?: readonly string[];
}

export const IMPACTS = ['none', 'restarts-pods', 'rolls-nodes', 'refused', 'deletes'] as const;

export type Impact = (typeof IMPACTS)[number];

/** One consequence of applying a change. */
export interface Effect {
  readonly impact: Impact;
  readonly reason: string;
  /** The pools whose machines are replaced. */
  readonly pools?: readonly Pool[];
}

export interface Pool {
  readonly name: string;
  readonly replicas?: number;
}

export interface Platform<S extends Topology = Topology> {
  read(inventory: Inventory, options: ReadOptions): S[];
  /** What happens when `after` is applied over `before`. */
  effects(before: S, after: S): Effect[];
}
