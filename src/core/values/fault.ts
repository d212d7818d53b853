/** Why a value is refused, and what to do about it. Both are whole sentences. */
export interface Fault {
  readonly message: string;
  readonly fix: string;
  /** For the code that has to tell it from others, which never reads the sentences. */
  readonly code?: string;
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
