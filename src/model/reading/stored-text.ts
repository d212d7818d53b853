/** For a walk through any document: a field's text as the program that gets it sees it, and what to pass over. */
import { unescape } from 'node:querystring';
import { gunzipSync } from 'node:zlib';
import { LAST_APPLIED } from '..';
import { dataOf, type Field, fieldAt, type Manifest, type Place, placesAround, TEXT_FILE } from '../../core/documents';
import { mentionsProxy } from '../../core/environment';
import { hasPlaceholder, MAX_TEXT, type Path, stringAt } from '../../core/values';

/** The zipped fields that are larger than the limit, by their objects. */
const oversized = new WeakMap<Manifest, Path>();

/** A field of an object that a reader has passed over for its size. */
export function oversizedFieldOf(object: Manifest): Path | undefined {
  return oversized.get(object);
}

/** Nothing, if it does not decode. */
export function decodedField({ value, place }: Field, { base64 = true, gzip = false }): Field | undefined {
  if (hasPlaceholder(value) && base64) return undefined;
  try {
    const bytes = base64 ? Buffer.from(value, 'base64') : Buffer.from(unescape(value));
    const text = (gzip ? gunzipSync(bytes, { maxOutputLength: MAX_TEXT }) : bytes).toString();
    return { value: text, place: { ...place, encoded: true } };
  } catch (error) {
    const [outermost = place] = placesAround(place).slice(-1);
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE')
      oversized.set(outermost.object, outermost.path);
    return undefined;
  }
}

/** Decodes a Secret's data, a data URL as Ignition has them, and a file's content beside an `encoding`. */
export function storedText(object: Manifest, path: Path): Field | undefined {
  const field = fieldAt(object, path);
  if (!field) return undefined;
  if (object.kind === 'Secret' && path.length === 2 && path[0] === 'data') return dataOf(object, String(path[1]));
  const beside = (key: string): string => stringAt(object, [...path.slice(0, -1), key]) ?? '';
  const [header] = /^data:[\w/;=+-]*,/.exec(field.value) ?? [];
  if (header) {
    const how = { base64: header.endsWith(';base64,'), gzip: beside('compression') === 'gzip' };
    return decodedField({ ...field, value: field.value.slice(header.length) }, how);
  }
  const encoding = path.at(-1) === 'content' ? beside('encoding') : '';
  return /b(ase)?64/.test(encoding) ? decodedField(field, { gzip: encoding.startsWith('gz') }) : field;
}

/** The name of the file that a text becomes: from a field beside it, or from its key. Empty if nothing tells. */
export function fileNameOf({ object, path }: Place): string {
  if (object.kind === TEXT_FILE) return stringAt(object, ['path']) ?? '';
  const key = String(path.at(-1));
  const above = (levels: number, name: string): string | undefined =>
    stringAt(object, [...path.slice(0, -levels), name]);
  if (path.at(-3) === 'dropins') return `${above(3, 'name')}.d/${above(1, 'name')}`;
  if (path.at(-3) === 'units') return above(1, 'name') ?? '';
  if (path.at(-2) === 'contents') return above(2, 'path') ?? '';
  if (/^(contents?|line|block)$/.test(key)) return above(1, 'path') ?? above(1, 'dest') ?? '';
  return key.includes('.') ? key : '';
}

/** A part of a text, which starts at an offset. */
export function textWithin({ place }: Field, { value, at }: { value: string; at: number }): Field {
  return { value, place: { object: place.object, path: place.path, encoded: place.encoded, at: (place.at ?? 0) + at } };
}

/** What tells of an object, or what was observed of it. */
export const NOT_SETTINGS = ['status', 'description', 'managedFields', LAST_APPLIED];

/** A schema only describes settings. */
export function maySetProxy(object: Manifest): boolean {
  const has = (key: string): boolean => object[key] !== undefined;
  const isSchema =
    ((has('$schema') || object.type === 'object') && has('properties')) || has('openapi') || has('swagger');
  return !isSchema && object.kind !== 'CustomResourceDefinition' && mentionsProxy(JSON.stringify(object));
}

/** A policy's object that must not exist, or a patch that takes something away. */
export function isRemoval(value: unknown): boolean {
  const isForbidden = stringAt(value, ['complianceType'])?.toLowerCase() === 'mustnothave';
  return isForbidden || ['remove', 'test'].includes(stringAt(value, ['op']) ?? '');
}

export function namesList(value: unknown): boolean {
  return /no[_-]?proxy(?!\/)|nonProxyHosts/i.test(JSON.stringify(value ?? null));
}
