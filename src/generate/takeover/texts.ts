/** Reads and edits every text of a cluster's objects, through whatever encodes it. */
import { isUtf8 } from 'node:buffer';
import { unescape } from 'node:querystring';
import { gunzipSync, gzipSync } from 'node:zlib';
import { Diagnostic, Manifest, nameOf, Place, untilAcknowledged } from '../../core/documents';
import { percentEncode } from '../../core/network';
import { MAX_TEXT, Message, words } from '../../core/values';
import { entriesIn, formatPath, parseJson, Path, setAt, stringAt, stringsIn } from '../../core/values/json';
import { fileNameOf, NOT_SETTINGS } from '../../model/reading';

export interface Text {
  /** Decoded. The value of a variable or a key that speaks of a proxy has its name before it, as a line of a file would. */
  readonly value: string;
  readonly place: Place;
  /** A program, in which no line can be changed without knowing what the others do. */
  readonly isScript: boolean;
}

/** Stands in the place of a value that `sweep` is to take out. */
export const GONE = '\0gone';

const BASE64 = /^[\w+/\r\n]{16,}={0,2}\s*$|(?<=base64,|[ "'])[A-Za-z\d+/]{40,}={0,2}/g;
const DATA_URL = /(?<=\bdata:[\w/;=+-]{0,80},)(?<!base64,)[^\s"']+/g;
const MAX_DEPTH = 4;
const PROXY_NAME = /(https?|ftp|all|no)[-_]?proxy$|^(proxy|additionalNo|https?)$/i;

function unzipped(bytes: Buffer): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_TEXT });
  } catch {
    return bytes;
  }
}

/** The same bytes on every system and in every release of zlib, as a changed one replaces nodes. */
function zipped(text: string): Buffer {
  return gzipSync(text, { level: 0 }).fill(3, 9, 10);
}

/** Applies an edit to a text, and to each text that stands in it as base64, zipped or not, or as a data URL. */
export function editDecoded(text: string, edit: (text: string, isEncoded: boolean) => string, depth = 0): string {
  const within = (whole: string, plain: string, encode: (text: string) => string): string => {
    const next = depth < MAX_DEPTH ? editDecoded(plain, edit, depth + 1) : plain;
    return next === plain ? whole : next && encode(next);
  };
  const inBase64 = (whole: string): string => {
    const bytes = Buffer.from(whole, 'base64');
    const plain = bytes[0] === 0x1f ? unzipped(bytes) : bytes;
    const encode = (next: string): string => (plain === bytes ? Buffer.from(next) : zipped(next)).toString('base64');
    return isUtf8(plain) ? within(whole, plain.toString(), encode) : whole;
  };
  const own = text.replace(BASE64, inBase64).replace(DATA_URL, (url) => within(url, unescape(url), percentEncode));
  return edit(own, depth > 0);
}

function nameOfValue(object: Manifest, path: Path): string {
  const key = String(path.findLast((each) => typeof each === 'string'));
  return key === 'value' ? (stringAt(object, [...path.slice(0, -1), 'name']) ?? '') : key;
}

/** A profile is run by a shell, but people write only assignments into it. */
function isScript(place: Place, text: string): boolean {
  const file = fileNameOf(place);
  if (file.startsWith('/etc/profile.d/')) return false;
  return text.startsWith('#!') || file.endsWith('.sh') || place.path.some((key) => /commands?$/i.test(String(key)));
}

export function withoutComments(text: string): string {
  return text.replace(/^[ \t]*#.*/gm, '');
}

/** A text that an edit leaves empty is marked as `GONE`. */
export function editTexts(objects: readonly Manifest[], edit: (text: Text) => string): void {
  for (const object of objects)
    for (const [path, stored] of stringsIn(object)) {
      if (stored === GONE || path.some((key) => NOT_SETTINGS.includes(String(key)))) continue;
      const name = PROXY_NAME.exec(nameOfValue(object, path))?.[0].replace('-', '_');
      const lead = name ? `${name}=` : '';
      const next = editDecoded(stored, (value, encoded) => {
        const [place, own] = [{ object, path, encoded }, encoded ? '' : lead];
        return edit({ value: own + value, place, isScript: isScript(place, value) }).slice(own.length);
      });
      if (next !== stored) setAt(object, path, next || GONE);
    }
}

export function textsIn(objects: readonly Manifest[]): Text[] {
  const texts: Text[] = [];
  editTexts(objects, (text) => {
    texts.push(text);
    return text.value;
  });
  return texts;
}

/** A file, a variable or a reference is nothing without its content, whichever of these keys it still has. */
const DESCRIPTIVE = new Set(words('name key path owner permissions encoding append'));
const REQUIRED = /^(spec|template|metadata|\w+Spec)$/;

/** Takes out what is marked, and each list or map that is of no use without it. v1beta2 rejects an empty one. */
export function sweep(object: Manifest): void {
  const swept = (value: unknown, key: string | number): unknown => {
    const entries = entriesIn(value).map(([own, item]) => [own, swept(item, own)] as const);
    const kept = entries.filter(([, item]) => item !== GONE);
    if (entries.length === 0) return value;
    const isEmptied = kept.length < entries.length && kept.every(([own]) => DESCRIPTIVE.has(String(own)));
    // Cluster API's webhook lets no such map go, so it keeps the names of its variables.
    if (isEmptied && /^\w+Configuration$/.test(String(key)))
      return parseJson(JSON.stringify(value, (_, item: unknown) => (item === GONE ? undefined : item)));
    if (isEmptied && !REQUIRED.test(String(key))) return GONE;
    return Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
  };
  if (!stringsIn(object).some(([, text]) => text === GONE)) return;
  for (const [key, value] of Object.entries(object)) object[key] = swept(value, key);
  for (const key of Object.keys(object)) if (object[key] === GONE) delete object[key];
}

export const REMOVE_OR_DECLARE = 'Remove it here, or declare it again.';

/** For something old that stands where it cannot be rewritten. `text` is the part of it to point at. */
export function cannotRewrite({ place }: Pick<Text, 'place'>, text: string | undefined, message: Message): Diagnostic {
  const about = { ...message, data: { ...message.data, field: formatPath(place.path), object: nameOf(place.object) } };
  const at = { ...place, text: place.encoded ? undefined : text };
  return untilAcknowledged({ ...about, rule: 'old-setting', severity: 'error', place: at, prop: ['proxy'] });
}
