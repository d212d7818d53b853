/** What a reader finds in manifests. Rules, `explain`, `diff` and the proxy step all work on this. */
import type { ClientId } from '../clients';
import type { Cidr } from '../core/address';
import type { Inventory } from '../core/inventory';
import type { Field, Manifest, Place } from '../core/manifest';
import type { Route } from '../core/route';

/** A noProxy list as it stands in a manifest. */
export interface ListField {
  /** What a fix calls it: `systemProxy.noProxy`. */
  readonly label: string;
  /** Joined by commas, and empty when there is none. */
  readonly text: string;
  readonly place: Place;
  /** The items, when the platform takes a sequence. */
  readonly items?: readonly Field[];
  /** Some of it is a placeholder, or lies in an object that is not in the input. */
  readonly incomplete: boolean;
  /** Every copy that an edit has to change, such as both letter cases. Empty when it cannot be edited. */
  readonly copies: readonly Place[];
}

/** One place where a proxy is configured. */
export interface ProxySetting {
  /** Whose it is: `containerd on the control plane`. */
  readonly label: string;
  readonly place: Place;
  readonly httpProxy?: Field;
  readonly httpsProxy?: Field;
  /** The URLs lie in an object that is not in the input. */
  readonly hiddenUrls?: boolean;
  readonly noProxy: ListField;
  /** What the platform adds to the list by itself. */
  readonly platformEntries: readonly string[];
  readonly clients: readonly ClientId[];
  readonly routes: readonly Route[];
  /** The upstream code that accepts or rejects the three values. */
  readonly validator?: 'network-operator' | 'installer';
}

export type NetworkRole = 'pods' | 'services' | 'machines' | 'loadBalancers' | 'supervisor';

export interface Network {
  readonly role: NetworkRole;
  readonly cidr: Cidr;
  readonly place: Place;
}

/** A CA that a subject is told to trust. With neither `holder` nor `pem`, its object is not in the input. */
export interface Trust {
  /** Where it is referred to. */
  readonly place: Place;
  /** The ConfigMap or Secret that should have it under `key`. */
  readonly holder?: Manifest;
  readonly key?: string;
  /** What the platform gets after its own decoding. */
  readonly pem?: Field;
  /** How the platform wants it stored, for the fix of one that does not decode. */
  readonly encoding?: string;
}

/** A cluster or a workload. */
export interface Subject {
  readonly platform: string;
  readonly role: 'cluster' | 'workload';
  readonly object: Manifest;
  /** What it needs behind a proxy, whether or not it has one. */
  readonly routes: readonly Route[];
  readonly settings: readonly ProxySetting[];
  readonly networks: readonly Network[];
  readonly trust: readonly Trust[];
  readonly apiHost?: Field;
  /** The other objects that make it up, such as its pools. */
  readonly parts: readonly Manifest[];
}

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

export interface Platform<S extends Subject = Subject> {
  read(inventory: Inventory, options: ReadOptions): S[];
  /** What happens when `after` is applied over `before`. */
  effects(before: S, after: S): Effect[];
}
