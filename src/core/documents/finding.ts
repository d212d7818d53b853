import type { Fault, Path } from '../values';
import type { ObjectRef, Place } from './manifest';

/** `error`: it will fail, or be refused. `warning`: it may fail, or it leaks. `info`: worth knowing. */
export type Severity = 'error' | 'warning' | 'info';

export const SEVERITIES: readonly Severity[] = ['error', 'warning', 'info'];

export function atLeast(severity: Severity, threshold: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(threshold);
}

/** The milder of two. */
export function atMost(severity: Severity, ceiling: Severity): Severity {
  return atLeast(severity, ceiling) ? ceiling : severity;
}

/** Something that is wrong, or may be, and what to do about it. */
export interface Finding {
  /** The rule's id, as `acknowledge` takes it. */
  readonly rule: string;
  readonly severity: Severity;
  readonly message: string;
  readonly fix: string;
  readonly object: ObjectRef;
  /** The field of the object, such as `spec.configuration.proxy.noProxy`. */
  readonly path?: string;
  /** The prop behind that field, when a construct reports it. */
  readonly prop?: string;
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
}

/** A change to a manifest that is the one safe remedy of a problem. */
export type Edit =
  /** Adds to a list: the text at the place, a sequence, or a field that is not there yet. */
  | { readonly kind: 'add-entry'; readonly place: Place; readonly entry: string; readonly sequence: boolean }
  /** Replaces within the text at the place. */
  | { readonly kind: 'rewrite'; readonly place: Place; readonly rewrite: (text: string) => string }
  | { readonly kind: 'append'; readonly place: Place; readonly items: readonly string[] }
  | { readonly kind: 'rename-key'; readonly place: Place; readonly key: string };

/** What a rule reports. */
export interface Problem extends Fault {
  readonly severity: Severity;
  readonly place: Place;
  readonly edits?: readonly Edit[];
  /** The prop to blame, where the place does not tell. */
  readonly prop?: Path;
}
