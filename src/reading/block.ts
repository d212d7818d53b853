/** Reads a proxy block: a map with two URLs and a list. */
import type { ClientId } from '../clients';
import { fieldAt, fieldsAt, type Manifest } from '../core/documents';
import { formatPath, hasPlaceholder, isMap, type Path, valueAt } from '../core/values';
import type { ListField, ProxySetting } from '../model';

export const NODE_CLIENTS: readonly ClientId[] = ['go'];

export function readList(object: Manifest, path: Path, sequence: boolean, label = formatPath(path)): ListField {
  const value = valueAt(object, path);
  const place = { object, path };
  const isSequence = value === undefined ? sequence : Array.isArray(value);
  const items = isSequence ? fieldsAt(object, path) : undefined;
  const text = items?.map((item) => item.value).join(',') ?? (typeof value === 'string' ? value : '');
  return { label, text, place, items, incomplete: hasPlaceholder(text), copies: [place] };
}

export interface BlockShape {
  readonly keys: readonly [http: string, https: string, list: string];
  readonly sequence: boolean;
}

export const OPENSHIFT_BLOCK: BlockShape = { keys: ['httpProxy', 'httpsProxy', 'noProxy'], sequence: false };

/** A map with two URLs and a list, as most platforms have it. Nothing, if none of the three is set. */
export function readBlock(
  object: Manifest,
  path: Path,
  { keys, sequence }: BlockShape,
  rest: Pick<ProxySetting, 'routes' | 'platformEntries' | 'validator'> & { label?: string },
): ProxySetting[] {
  if (!isMap(valueAt(object, path))) return [];
  const label = rest.label ?? formatPath(path);
  const httpProxy = fieldAt(object, [...path, keys[0]]);
  const httpsProxy = fieldAt(object, [...path, keys[1]]);
  const noProxy = readList(object, [...path, keys[2]], sequence, `${label}.${keys[2]}`);
  // The installer rejects even an empty block.
  if (!httpProxy && !httpsProxy && noProxy.text === '' && rest.validator !== 'installer') return [];
  return [{ place: { object, path }, httpProxy, httpsProxy, noProxy, clients: NODE_CLIENTS, ...rest, label }];
}
