import type { ObjectRef } from './manifest';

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
