import type { Path } from './json';

/** Why a value is refused, and what to do about it. Both are whole sentences. */
export interface Fault {
  readonly message: string;
  readonly fix: string;
}

/** A fault of one prop. */
export interface PropFault extends Fault {
  readonly prop: Path;
  /** For a misspelled key, the prop that was probably meant. */
  readonly meant?: Path;
}

export function isFault(value: unknown): value is Fault {
  return typeof value === 'object' && value !== null && 'fix' in value && 'message' in value;
}

/** Input that cannot be used. Its message is all that a user needs, so it carries no stack trace. */
export class InputError extends Error {
  constructor(message: string) {
    super(message);
    this.stack = message;
  }
}
