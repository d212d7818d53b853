/** Reads a proxy block: a map with two URLs and a list. */
import { isActive, type ListField, type ProxySetting } from '..';
import { type Diagnostic, fieldAt, fieldsAt, type Manifest, type Problem } from '../../core/documents';
import { formatPath, hasPlaceholder, isMap, mapAt, type Path, quote, valueAt } from '../../core/values';
import type { ClientId } from '../clients';

export const NODE_CLIENTS: readonly ClientId[] = ['go'];

export function readList(object: Manifest, path: Path, sequence: boolean, label = formatPath(path)): ListField {
  const value = valueAt(object, path);
  const place = { object, path };
  const isSequence = value === undefined ? sequence : Array.isArray(value);
  const items = isSequence ? fieldsAt(object, path) : undefined;
  const text = items?.map((item) => item.value).join(',') ?? (typeof value === 'string' ? value : '');
  return { label, text, place, items, incomplete: hasPlaceholder(text), copies: [place] };
}

/** How a platform writes its block, and what it declares about it. */
export interface BlockShape extends Pick<
  ProxySetting,
  'takesSecret' | 'schemeIsOptional' | 'percentHazard' | 'addsHiddenNetworks'
> {
  readonly keys: readonly [http: string, https: string, list: string];
  /** The list is a sequence, and not one string with commas. */
  readonly sequence: boolean;
  /** @default Go */
  readonly clients?: readonly ClientId[];
  /** The platform's own validation. It also sees an empty block. */
  readonly validate?: (setting: ProxySetting) => Problem[];
}

export const USUAL_BLOCK: BlockShape = { keys: ['httpProxy', 'httpsProxy', 'noProxy'], sequence: false };

/** The API server drops a key that it does not know, and nothing says so. */
function misspelledKeys(object: Manifest, path: Path, keys: readonly string[]): Diagnostic[] {
  const letters = (key: string): string => key.toLowerCase().replace(/[^a-z]|(?<=proxy)(s|list|url)$/g, '');
  const plain = (key: string): string => letters(key).replace(/ies$/, 'y');
  const block = mapAt(object, path);
  return Object.keys(block).flatMap((key): Diagnostic[] => {
    const meant = !keys.includes(key) && keys.find((known) => plain(known) === plain(key) && !(known in block));
    if (!meant) return [];
    const [message, fix] = [`The key ${quote(key)} is not read, so its value is lost.`, `Write ${meant}.`];
    const place = { object, path: [...path, key] };
    return [{ rule: 'file-syntax', id: 'misspelled-key', data: { key }, severity: 'warning', message, fix, place }];
  });
}

/** Nothing, if the block is not there, or is empty and may be. */
export function readBlock(
  object: Manifest,
  path: Path,
  { keys, sequence, validate, clients = NODE_CLIENTS, ...declared }: BlockShape,
  rest: Pick<ProxySetting, 'routes'> & Partial<Pick<ProxySetting, 'id' | 'label' | 'platformEntries'>>,
): ProxySetting[] {
  if (!isMap(valueAt(object, path))) return [];
  const { id = formatPath(path), label = formatPath(path), routes, platformEntries = [] } = rest;
  const httpProxy = fieldAt(object, [...path, keys[0]]);
  const httpsProxy = fieldAt(object, [...path, keys[1]]);
  const noProxy = readList(object, [...path, keys[2]], sequence, label ? `${label}.${keys[2]}` : keys[2]);
  const diagnostics = misspelledKeys(object, path, keys);
  const about = { id, label: label || keys[0], place: { object, path } };
  const setting = { ...about, httpProxy, httpsProxy, noProxy, clients, routes, platformEntries, diagnostics };
  const rejections = validate?.(setting) ?? [];
  const isEmpty = !isActive(setting) && noProxy.text === '' && rejections.length + diagnostics.length === 0;
  return isEmpty ? [] : [{ rejections, ...setting, ...declared }];
}
