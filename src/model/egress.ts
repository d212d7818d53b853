/** What a cluster or a workload needs from beyond its site. No list is held against it, so only `allowlist` and `probe` ask. */
import { host } from '../core/network';
import { type Call, type Route, routesTo } from './route';
import type { ProxySetting } from './setting';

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

/** A registry or a repository whose images a mirror is asked for first. */
export interface Mirrored {
  readonly source: string;
  readonly onlyByDigest?: boolean;
  readonly onlyByTag?: boolean;
}

export interface Egress {
  readonly pulls?: readonly Pull[];
  /** One that is only an info is optional. */
  readonly calls?: readonly Route[];
  readonly mirrored?: readonly Mirrored[];
  /**
   * The settings under which all of it is dialled.
   * @default each that has a proxy
   */
  readonly settings?: readonly ProxySetting[];
  /** Whole sentences on what is missing here. */
  readonly gaps?: readonly string[];
}

export function outsideCall(from: string, to: string, required: boolean): Call {
  return {
    from,
    to,
    purpose: 'outside',
    way: 'either',
    otherwise: 'that fails',
    severity: required ? 'error' : 'info',
  };
}

/** A host may have `*` for any part of its name. */
export function outsideCalls(from: string, to: string, hosts: readonly string[], required: boolean): Route[] {
  return routesTo(
    hosts.map((name) => host(name, 443)),
    outsideCall(from, to, required),
  );
}
