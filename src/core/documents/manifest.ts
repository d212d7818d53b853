import { hasPlaceholder, isMap, type Json, listAt, type Path, sameJson, stringAt } from '../values';

/** A parsed document as plain JSON. Most are Kubernetes objects. */
export type Manifest = Json;

/** Names a Kubernetes object. */
export interface ObjectRef {
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
}

/** Where something stands in a manifest. */
export interface Place {
  readonly object: Manifest;
  readonly path: Path;
  /** The part of a longer string that is meant. */
  readonly text?: string;
  /** Where in the string to start looking for that part, which may stand there several times. */
  readonly at?: number;
  /** How much of that part stands before the value, such as `NO_PROXY=`, and is no edit's business. */
  readonly lead?: number;
  /** The value is stored encoded, so the file's text can be neither shown nor edited. */
  readonly encoded?: boolean;
}

/** A value and where it was read. */
export interface Field<T = string> {
  readonly value: T;
  readonly place: Place;
}

export function fieldAt(object: Manifest, path: Path): Field | undefined {
  const value = stringAt(object, path);
  return value === undefined ? undefined : { value, place: { object, path } };
}

/** The strings of a list, or one field of each of its maps. */
export function fieldsAt(object: Manifest, path: Path, ...inItem: Path): Field[] {
  return listAt(object, path).flatMap((_, index) => fieldAt(object, [...path, index, ...inItem]) ?? []);
}

/** A part of a field's text, as a field of its own. */
export function partOf(field: Field, value: string, text = value): Field {
  return { value, place: { ...field.place, text } };
}

export function nameOf(object: Manifest): string {
  return stringAt(object, ['metadata', 'name']) ?? '';
}

export function namespaceOf(object: Manifest): string | undefined {
  return stringAt(object, ['metadata', 'namespace']);
}

export function groupOf(apiVersion: unknown): string {
  return typeof apiVersion === 'string' && apiVersion.includes('/') ? apiVersion.slice(0, apiVersion.indexOf('/')) : '';
}

/** Empty for a document that is no Kubernetes object. */
export function kindOf(object: Manifest): string {
  return stringAt(object, ['kind']) ?? '';
}

/** The type of such a document. Each reader that asks for them tells its own by their content. */
export const NO_KIND = '';

/** `Kind.group`, as kubectl writes it: several groups have a kind named Cluster. */
export function typeOf(object: Manifest): string {
  const group = groupOf(object.apiVersion);
  const kind = kindOf(object);
  return group && kind ? `${kind}.${group}` : kind;
}

/** Equal for two versions of one object. */
export function identityOf(object: Manifest): string {
  return `${typeOf(object)}/${namespaceOf(object) ?? ''}/${nameOf(object)}`;
}

export function refOf(object: Manifest): ObjectRef {
  const namespace = namespaceOf(object);
  return { kind: kindOf(object), name: nameOf(object), ...(namespace && { namespace }) };
}

export function formatRef({ kind, name, namespace }: ObjectRef): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`.trim();
}

export function manifest(
  apiVersion: string,
  kind: string,
  name: string,
  namespace: string | undefined,
  body: Json,
): Manifest {
  return { apiVersion, kind, metadata: namespace ? { name, namespace } : { name }, ...body };
}

export function isSameField(place: Place, other: Place | undefined): boolean {
  return place.object === other?.object && sameJson(place.path, other.path);
}

/** The same field, and the same part of its text. */
export function isSamePlace(place: Place, other: Place): boolean {
  return isSameField(place, other) && place.text === other.text && place.at === other.at;
}

/** The kind of a file that is no YAML. Its text is its `content`, and its name its `path`. */
export const TEXT_FILE = 'TextFile';

/** The kind that is lent to a pod's spec which stands in a custom resource. */
export const POD_SPEC = 'PodSpec';

/** What reports call a document that has no kind. Its name is then that of its file. */
export const FILE_KIND = 'File';

/** Kubernetes' rule for a name within DNS. */
export function isLabel(name: string): boolean {
  return /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(name);
}

export function isObjectName(name: string): boolean {
  return name.length <= 253 && name.split('.').every((part) => /^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/.test(part));
}

function decodeBase64(field: Field): Field {
  return { value: Buffer.from(field.value, 'base64').toString(), place: { ...field.place, encoded: true } };
}

/** A placeholder stays as it is. */
export function fromBase64(field: Field | undefined): Field | undefined {
  return field && (hasPlaceholder(field.value) ? field : decodeBase64(field));
}

export function dataKeys(holder: Manifest): string[] {
  return ['data', 'stringData', 'binaryData'].flatMap((part) => (isMap(holder[part]) ? Object.keys(holder[part]) : []));
}

/** The text that a ConfigMap or Secret holds under a key. */
export function dataOf(holder: Manifest, key: string): Field | undefined {
  const [plainPart, encodedPart] = holder.kind === 'Secret' ? ['stringData', 'data'] : ['data', 'binaryData'];
  const encoded = fieldAt(holder, [encodedPart, key]);
  // SOPS leaves the keys readable and encrypts the values, which then are no base64.
  const decoded = encoded && (/^[\w+/=\s-]*$/.test(encoded.value) ? decodeBase64(encoded) : encoded);
  return fieldAt(holder, [plainPart, key]) ?? decoded;
}
