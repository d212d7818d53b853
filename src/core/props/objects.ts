/** The props that a program may give as an object of cdk8s. Each is told by its shape, as nothing here may load cdk8s. */
import * as z from 'zod';
import { isMap } from '../values';
import { matching, objectName } from './schema';

/** Any object with a name, such as a `Secret` of cdk8s-plus or an `ApiObject`. */
export interface NamedObject {
  readonly name: string;
}

/** A `Size` of cdk8s. */
export interface SizeValue {
  asString(): string;
}

/** A `Duration` of cdk8s. */
export interface DurationValue {
  toMilliseconds(): number;
}

export const reference = z.preprocess(
  (value: string | NamedObject) => (isMap(value) && typeof value.name === 'string' ? value.name : value),
  objectName,
);

export const size = z.preprocess(
  (value: string | SizeValue) =>
    typeof value === 'object' && typeof value?.asString === 'function' ? value.asString() : value,
  matching((text) => /^\d+(\.\d+)?[KMGT]i?$/.test(text), 'a size', 'Write it as 8Gi.'),
);

/** As Go writes it, since a controller that saves the object would otherwise put it out of sync. */
function inGoSpelling(milliseconds: number): string {
  const [hours, minutes] = [Math.floor(milliseconds / 3_600_000), Math.floor(milliseconds / 60_000)];
  return `${hours ? `${hours}h` : ''}${minutes ? `${minutes % 60}m` : ''}${(milliseconds % 60_000) / 1000}s`;
}

export const duration = z.preprocess(
  (value: string | DurationValue) =>
    typeof value === 'object' && typeof value?.toMilliseconds === 'function'
      ? inGoSpelling(value.toMilliseconds())
      : value,
  matching((text) => /^(\d+(\.\d+)?(ms|[smh]))+$/.test(text), 'a duration', 'Write it as 90s, 10m or 1h30m.'),
);
