import { setAt, valueAt } from '../../src/core/values';

const toPath = (text) => text.split('.').map((key) => (/^\d+$/.test(key) ? Number(key) : key));

/** A copy with some fields set, each to a value or by a function of the old one. A path starts with its object's index. */
export function changed(objects, changes) {
  const result = JSON.parse(JSON.stringify(objects));
  for (const [path, value] of Object.entries(changes))
    setAt(result, toPath(path), typeof value === 'function' ? value(valueAt(result, toPath(path))) : value);
  return JSON.parse(JSON.stringify(result));
}
