/** The one shape of "something is wrong", from a misspelled prop to a missing entry or a file that cannot be read. */
import { count, formatPath, InputError, type Message, type Path, printable, valueAt } from '../values';
import type { ObjectRef, Place } from './manifest';
import { pathInObject } from './nesting';

type Change =
  /** Adds to a text, a sequence or a field that is not there yet. Any other addition may make a last resort needless. */
  | { readonly kind: 'add-entry'; readonly entry: string; readonly sequence: boolean; readonly isLastResort: boolean }
  /** Replaces within the text at the place. */
  | { readonly kind: 'rewrite'; readonly rewrite: (text: string) => string }
  | { readonly kind: 'append'; readonly items: readonly string[] }
  | { readonly kind: 'rename-key'; readonly key: string };

/** A change to a manifest that is the one safe remedy of a problem. */
export type Edit = Change & { readonly place: Place };

/** A position in a file. */
export interface Span {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
  /** The file's text and the offset in it. Absent when the line must not be shown. */
  readonly excerpt?: { readonly text: string; readonly offset: number };
}

export interface Diagnostic extends Message {
  /** The rule's id, as `acknowledge` takes it. */
  readonly rule: string;
  readonly severity: Severity;
  readonly object?: ObjectRef;
  /** Where it is: in a document, in the props, in a fleet file, or in a file's text. Each layer adds what it knows. */
  readonly place?: Place;
  readonly prop?: Path;
  readonly fleetPath?: Path;
  readonly span?: Span;
  readonly edits?: readonly Edit[];
  /** One finding may stand for several faults, such as all the routes that need one entry. */
  readonly joins?: readonly Pick<Diagnostic, 'data' | 'severity'>[];
  /** For a misspelled key, the prop that was probably meant. */
  readonly meant?: Path;
  /** Further props that it follows from. While one of them is at fault, it would only mislead. */
  readonly dependsOn?: readonly Path[];
  /** It is about something that is not there, which a patch may leave to its base. */
  readonly isAbsence?: boolean;
  /** No reason lets it through. */
  readonly cannotBeAcknowledged?: boolean;
  /** A generator does not write what leads to it, however mild it is in manifests that others wrote. */
  readonly isUnsafe?: boolean;
}

/** A diagnostic as a rule gives it. The engine adds the rule's id and the object. */
export type Problem = Omit<Diagnostic, 'rule'> & { readonly place: Place };

export function invalidProp(prop: Path, message: Message): Diagnostic {
  return { ...message, rule: 'invalid-prop', severity: 'error', prop, cannotBeAcknowledged: true };
}

export function leftAlone(prop: Path, message: Message): Diagnostic {
  return { ...message, rule: 'left-alone', severity: 'warning', prop };
}

/** A diagnostic as an error, with the line that accepts it. */
export function untilAcknowledged(diagnostic: Diagnostic): Diagnostic {
  const fix = `${diagnostic.fix} To accept it instead, add acknowledge: { '${diagnostic.rule}': 'the reason' }.`;
  return { ...diagnostic, severity: 'error', fix, isUnsafe: true };
}

/** For something that the props ask for, and that the generator cannot write. */
export function notWritten(prop: Path, message: Message): Diagnostic {
  return untilAcknowledged(leftAlone(prop, message));
}

/** For the diagnostics of a part of the props. */
export function underProp(base: Path, diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.map((each) => ({ ...each, prop: [...base, ...(each.prop ?? [])] }));
}

export function errorsIn(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.filter(({ severity }) => severity === 'error');
}

/** Equal for the same fault, whatever its wording, its severity and its location. */
export function messageKey({ rule, id, data }: Diagnostic): string {
  return JSON.stringify([rule, id, data]);
}

/** Each fault that a diagnostic stands for. */
export function splitJoined(diagnostic: Diagnostic): Diagnostic[] {
  return diagnostic.joins?.map((each) => ({ ...diagnostic, id: 'joined', ...each })) ?? [diagnostic];
}

/** Each diagnostic once for each location, and of equal ones the gravest. */
export function distinct(diagnostics: readonly Diagnostic[], by: 'place' | 'prop' | 'fleetPath'): Diagnostic[] {
  const objects = new Map<unknown, number>();
  const gravest = new Map<string, Diagnostic>();
  for (const each of diagnostics) {
    const { object, path, text, at } = each.place ?? {};
    if (!objects.has(object)) objects.set(object, objects.size);
    const location = by === 'place' ? [objects.get(object), path, text, at] : (each[by] ?? []);
    const key = JSON.stringify(location) + splitJoined(each).map(messageKey).join();
    const known = gravest.get(key);
    if (!known || !atLeast(known.severity, each.severity)) gravest.set(key, each);
  }
  return [...gravest.values()];
}

export function toFinding({ rule, id, data, severity, message, fix, object, place, prop, span }: Diagnostic): Finding {
  return {
    rule,
    messageId: id,
    data: data ?? {},
    severity,
    message,
    fix,
    object: object ?? { kind: '', name: '' },
    ...(place && { path: formatPath(pathInObject(place)) }),
    ...(prop?.[0] !== undefined && { prop: formatPath(prop) }),
    ...(span && { file: span.file, line: span.line, column: span.column }),
  };
}

/** Throws the one error that lists every problem, if there is one. */
export function throwErrors(owner: string, diagnostics: readonly Diagnostic[], namesRules = true): void {
  const errors = errorsIn(diagnostics);
  const lines = errors.flatMap(({ prop = [], span, message, fix, rule }) => [
    `  - ${span ? formatSpan(span) : formatPath(prop) || 'props'}: ${message}${namesRules ? ` [${rule}]` : ''}`,
    `    Fix: ${fix}`,
  ]);
  if (errors.length > 0)
    throw new InputError([`${owner} has ${count(errors.length, 'problem')}:`, ...lines].map(printable).join('\n'));
}

export function formatSpan({ file, line, column }: Span): string {
  return [file, line, column].filter((part) => part !== undefined).join(':');
}

/** For the diagnostics that name no object yet. */
export function withObject(object: ObjectRef, diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.map((each) => (each.object ? each : { ...each, object }));
}

/** Less those that the prop `acknowledge` gives a reason for. The props need not have been parsed. */
export function withoutAcknowledged(diagnostics: readonly Diagnostic[], props: unknown): Diagnostic[] {
  return diagnostics.filter((each) => each.cannotBeAcknowledged || !valueAt(props, ['acknowledge', each.rule]));
}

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
  /** Which of the rule's messages it is. Match on this and on `data`, as `message` and `fix` may be reworded. */
  readonly messageId: string;
  /** What it is about, such as the entry that is missing. */
  readonly data: Readonly<Record<string, string | number | undefined>>;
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
