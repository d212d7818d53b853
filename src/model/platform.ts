import type { AnnotationValues, Inventory, Manifest, ObjectRef } from '../core/documents';
import type { Path } from '../core/values';
import type { FieldChanges } from './comparison';
import type { Egress } from './egress';
import type { Rule } from './rule';
import type { Consumer } from './setting';
import type { Topology } from './topology';

/** What no manifest shows, given for a whole run. */
export interface ReadOptions {
  /** The HyperShift operator's version, such as `4.22`. Without it, both of its forwarder rules are applied. */
  readonly operatorVersion?: string;
  /** The ranges from which API servers get their addresses, for clusters that do not say. */
  readonly loadBalancers?: readonly string[];
}

export const IMPACTS = ['none', 'restarts-pods', 'unknown', 'rolls-nodes', 'refused', 'deletes'] as const;

export type Impact = (typeof IMPACTS)[number];

/** One consequence of applying a change. */
export interface Effect {
  readonly impact: Impact;
  readonly reason: string;
  /** The pools whose machines are replaced. */
  readonly pools?: readonly Pool[];
}

/** Two versions of a cluster or a workload. */
export interface Comparison<T extends Topology = Topology> {
  readonly before: PlatformTopology<T>;
  readonly after: PlatformTopology<T>;
  /** Of its own object. */
  readonly fields: FieldChanges;
  /** Of each of its parts that both versions have. */
  readonly parts: readonly FieldChanges[];
  readonly options: ReadOptions;
}

export interface Pool {
  readonly name: string;
  readonly replicas?: number;
}

/** Gives nothing for an object that turns out to be another platform's. */
export type Reader<T extends Topology = Topology> = (
  object: Manifest,
  inventory: Inventory,
  options: ReadOptions,
) => T | undefined;

/** A row of docs/formats.md. */
export interface FormatDescription {
  readonly name: string;
  readonly judged: string;
  readonly notJudged: string;
}

/** All that is known about one way of making clusters or running workloads. */
export interface Platform<T extends Topology = Topology> {
  /** Names it in diff's reports. */
  readonly id: string;
  readonly formats: readonly FormatDescription[];
  /** By the type of object that starts a cluster or workload. One that is a part of an earlier one is passed over. */
  readonly readers: Readonly<Record<string, Reader<T>>>;
  /** Reads, at some paths of any object, what no reader has judged. */
  readonly readRest?: (object: Manifest, paths: readonly Path[], inventory: Inventory) => T | undefined;
  /** What it knows of the settings that are found in that way. */
  readonly consumer?: Consumer;
  /** Matches the start of a line in files that mention no proxy, and that it still needs. Those of its readers' API groups are always read. */
  readonly companions?: RegExp;
  /** The same, by their paths. */
  readonly companionFiles?: RegExp;
  /** What happens when `after` is applied over `before`. A changed field that it does not take is unknown. */
  effects?(comparison: Comparison<T>): Effect[];
  /** The same by type, for a pool whose cluster is not in the input. */
  readonly poolEffects?: Readonly<
    Record<string, (fields: FieldChanges, inventories: readonly Inventory[]) => Effect[]>
  >;
  /** What it pulls and dials beyond the site. Without this, that is unknown. */
  egress?(topology: PlatformTopology<T>): Egress;
  /** The API groups whose objects make or configure its machines. `diff` passes over none of them. */
  readonly machineGroups?: readonly string[];
  /** A change of a running cluster's proxy replaces or reboots its nodes. */
  readonly rollsOnChange?: boolean;
  /** They run beside the general rules. One with the id of a general rule takes its place. */
  readonly rules?: readonly Rule<T>[];
  readonly annotations?: AnnotationValues;
  /** Throws for an option of its own that cannot be used. */
  assertOptions?(options: ReadOptions): void;
}

/** A topology, with the platform that read it. */
export type PlatformTopology<T extends Topology = Topology> = T & {
  readonly platform: Platform<T>;
  readonly ref: ObjectRef;
  readonly inventory: Inventory;
};

export function readPlatform<T extends Topology>(
  platform: Platform<T>,
  inventory: Inventory,
  options: ReadOptions = {},
  onRead?: (topology: T) => void,
): PlatformTopology<T>[] {
  const parts = new Set<Manifest>();
  return Object.entries(platform.readers).flatMap(([type, read]) =>
    inventory.ofType(type).flatMap((object) => {
      const topology = parts.has(object) ? undefined : read(object, inventory, options);
      if (topology) onRead?.(topology);
      topology?.parts.forEach((part) => parts.add(part));
      return topology
        ? Object.assign(topology, { platform, inventory, ref: topology.ref ?? inventory.refTo(object) })
        : [];
    }),
  );
}
