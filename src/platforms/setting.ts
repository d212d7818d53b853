/** Reading a proxy block, and asking which way its routes go. */
import type { ClientId } from '../clients';
import { coverageBy, type Coverer } from '../clients/coverage';
import { formatPath, isMap, type Path, valueAt } from '../core/json';
import { type Field, fieldAt, fieldsAt, type Manifest, partOf, type Place } from '../core/manifest';
import { hasPlaceholder, replacePlaceholders } from '../core/placeholder';
import { unique } from '../core/text';
import type { ListField, ProxySetting, Subject } from './subject';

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

export function urlFields({ httpProxy, httpsProxy }: ProxySetting): Field[] {
  return [httpProxy, httpsProxy].filter((url) => url !== undefined);
}

export function isActive(setting: ProxySetting): boolean {
  return Boolean(setting.httpProxy ?? setting.httpsProxy ?? setting.hiddenUrls);
}

export function isProxied(subject: Subject): boolean {
  return subject.settings.some(isActive);
}

/** The pieces between the commas, untrimmed, less those with a placeholder. */
export function piecesOf({ text, incomplete }: ListField): string[] {
  if (text === '') return [];
  if (!incomplete) return text.split(',');
  return replacePlaceholders(text, '\0')
    .split(',')
    .filter((piece) => !piece.includes('\0'));
}

/** More would tell nobody anything, and each costs a search through the list. */
const MAX_FAULTY_PIECES = 100;

/** The distinct pieces of a list, trimmed, that a rule finds fault with. */
export function faultyPieces(list: ListField, isFaulty: (entry: string) => unknown): string[] {
  return unique(
    piecesOf(list)
      .map((piece) => piece.trim())
      .filter(isFaulty),
  ).slice(0, MAX_FAULTY_PIECES);
}

/** Where one piece of a list stands. */
export function placeOfPiece(list: ListField, piece: string): Place {
  const item = list.items?.find(({ value }) => value.includes(piece));
  return (
    item?.place ?? (piece.trim() ? partOf({ value: list.text, place: list.place }, piece.trim()).place : list.place)
  );
}

/** How a client of a setting sees its list, with what the platform adds. */
export function coverageOf({ noProxy, platformEntries }: ProxySetting, client: ClientId): Coverer {
  return coverageBy(client, platformEntries.length > 0 ? `${noProxy.text},${platformEntries.join(',')}` : noProxy.text);
}
