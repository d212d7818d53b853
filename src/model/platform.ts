/** What a platform's folder declares: its readers, its rules, the effects of a change, and its egress. */
import type { AnnotationValues } from '../core/documents/annotations';
import { atMost, type Problem } from '../core/documents/diagnostic';
import type { Inventory } from '../core/documents/inventory';
import type { Manifest, ObjectRef } from '../core/documents/manifest';
import { host } from '../core/network';
import type { Path } from '../core/values';
import type { FieldChanges } from './comparison';
import type { Outcome } from './evaluate';
import { type Call, type Route, routesTo } from './route';
import type { Consumer, ProxySetting } from './setting';
import type { Topology } from './topology';

/** What no manifest shows, given for a whole run. */
export interface ReadOptions {
  /** The HyperShift operator's version, such as `4.22`. Without it, both of its forwarder rules are applied. */
  readonly operatorVersion?: string;
  /** The ranges from which API servers get their addresses, for clusters that do not say. */
  readonly loadBalancers?: readonly string[];
}

export const IMPACTS = [
  'none',
  'restarts-pods',
  'unknown',
  'not-delivered',
  'rolls-nodes',
  'refused',
  'deletes',
] as const;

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

/** How the objects within another reach their clusters. */
export interface Applied {
  /** Present if a change of them does not: whole sentences. */
  readonly whyNotAgain?: string;
}

/** All that is known about one way of making clusters or running workloads. */
export interface Platform<T extends Topology = Topology> {
  /** Names it in diff's reports. */
  readonly id: string;
  /** One cluster may be read by any platform of a family, depending on what else the input has. */
  readonly family?: string;
  /** What messages call it. docs/formats.md says what is checked of it. */
  readonly name: string;
  /** By the type of object that starts a cluster or workload. One that is a part of an earlier one is passed over. */
  readonly readers: Readonly<Record<string, Reader<T>>>;
  /** By type, the one field that its reader takes. The objects in the rest are read as those in any holder. */
  readonly readsOnly?: Readonly<Record<string, Path>>;
  /** What a new read with the same options would give, where only the proxy settings and the CAs have changed since. */
  reread?(topology: T, inventory: Inventory): T;
  /** Reads, at some paths of any object, what no reader has checked. */
  readonly readRest?: (object: Manifest, paths: readonly Path[], inventory: Inventory) => T | undefined;
  /** What it knows of the settings that are found in that way. */
  readonly consumer?: Consumer;
  /** Matches the start of a line in files that mention no proxy, and that it still needs. Those of its readers' API groups are always read. */
  readonly companions?: RegExp;
  /** The same, by their paths. */
  readonly companionFiles?: RegExp;
  /** What happens when `after` is applied over `before`. A changed field that it does not take is unknown. */
  effects?(comparison: Comparison<T>): Effect[];
  /** One of its objects as `diff` compares it with `other`, which may be of another API version. Any other as it is. */
  converted?(object: Manifest, other: Manifest): Manifest;
  /** As `effects` by type, for a pool whose cluster is not in the input. */
  readonly poolEffects?: Readonly<
    Record<string, (fields: FieldChanges, inventories: readonly Inventory[]) => Effect[]>
  >;
  /** Nothing, unless it applies the objects that stand within `holder`. */
  readonly applies?: (holder: Manifest, inventory: Inventory) => Applied | undefined;
  /** What it pulls and dials beyond the site. Without this, that is unknown. */
  egress?(topology: PlatformTopology<T>): Egress;
  /** The API groups whose objects make or configure its machines. `diff` passes over none of them. */
  readonly machineGroups?: readonly string[];
  /** The commands and the node files that we write the same for every cluster, and that so hold no secret. */
  readonly ownTexts?: readonly string[];
  /** A change of a running cluster's proxy replaces or reboots its nodes. */
  readonly rollsOnChange?: boolean;
  /** The kinds that reach only later machines, beside those that end in `Template`. */
  readonly templateKinds?: readonly string[];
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
      if (!topology) return [];
      onRead?.(topology);
      for (const part of topology.parts) parts.add(part);
      return Object.assign(topology, { platform, inventory, ref: topology.ref ?? inventory.refTo(object) });
    }),
  );
}

export interface RuleContext {
  /** All that was read from the input. None while a generator checks its own output. */
  readonly topologies: readonly Topology[];
  readonly now: Date;
  readonly inventory: Inventory;
  /** Of every route, under each setting that has a proxy. */
  readonly outcomes: readonly Outcome[];
  /** The manifests are being made from props, where nothing has to stay unknown. */
  readonly generating: boolean;
  readonly ruleIds: readonly string[];
  /** The general ones and every platform's. */
  readonly annotations: AnnotationValues;
}

/** `summary` and `remedy` are what docs/rules.md and SARIF say about it. */
export interface RuleDescription {
  readonly id: string;
  readonly summary: string;
  readonly remedy: string;
}

export interface Rule<T extends Topology = Topology> extends RuleDescription {
  /** It goes only by what is written, so it holds for a patch too. */
  readonly checksPatches?: boolean;
  /** It speaks even of a file that was only found in a folder, and that mentions no proxy. */
  readonly findsAbsentProxy?: boolean;
  check(topology: T, context: RuleContext): Problem[];
}

/** A general rule, with what one platform adds to it. */
export function extend<T extends Topology>(rule: Rule, check: Rule<T>['check']): Rule<T> {
  return { ...rule, check: (topology, context) => [...rule.check(topology, context), ...check(topology, context)] };
}

/** A rule's check that looks at one setting at a time. */
export function eachSetting(
  check: (setting: ProxySetting, topology: Topology, context: RuleContext) => Problem[],
): Rule['check'] {
  return (topology, context) => topology.settings.flatMap((setting) => check(setting, topology, context));
}

/** For problems that may be meant. */
export function asWarnings(problems: readonly Problem[]): Problem[] {
  return problems.map((problem) => ({ ...problem, severity: atMost(problem.severity, 'warning') }));
}

export interface Pull {
  /** A reference, or with `isRepository` only the repository of images that no manifest names. */
  readonly image: string;
  readonly isRepository?: boolean;
  /** "the release". */
  readonly what: string;
  readonly required: boolean;
  /** Its platform asks a mirror for it even by its tag. */
  readonly takesAnyMirror?: boolean;
}

/** What a cluster or a workload needs from beyond its site. It is compared with no list, so only `allowlist` and `probe` ask. */
export interface Egress {
  readonly pulls?: readonly Pull[];
  /** One that is only an info is optional. */
  readonly calls?: readonly Route[];
  /** The registries and repositories whose images a mirror is asked for first. */
  readonly mirrored?: readonly Readonly<{ source: string; onlyByDigest?: boolean; onlyByTag?: boolean }>[];
  /**
   * The settings under which all of it is dialled.
   * @default each that has a proxy
   */
  readonly settings?: readonly ProxySetting[];
  /** Whole sentences on what is missing here. */
  readonly gaps?: readonly string[];
}

export function outsideCall(from: string, to: string, required: boolean): Call {
  const severity = required ? 'error' : 'info';
  return { from, to, purpose: 'outside', way: 'either', otherwise: 'that fails', severity };
}

/** A host may have `*` for any part of its name. */
export function outsideCalls(from: string, to: string, hosts: readonly string[], required: boolean): Route[] {
  const destinations = hosts.map((name) => host(name, 443));
  return routesTo(destinations, outsideCall(from, to, required));
}
