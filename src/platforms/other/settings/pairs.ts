/** Names with values, from each of the shapes in which people write them, and what each name means. */
import { type Field, fieldsAt, type Manifest } from '../../../core/documents';
import { type Assignment, type ShellWord, withoutOuterQuotes } from '../../../core/environment';
import { isMap, mapAt, type Path, pushTo, stringAt, valueAt } from '../../../core/values';
import { isRemoval, placeOfAssignment, storedText, type Variable } from '../../../model/reading';

/** `both` is one URL for both schemes. */
export type Purpose = 'http' | 'https' | 'both' | 'list';

export interface Meaning {
  readonly purpose: Purpose;
  /** Tells two settings in one map apart, as `CONTAINERD` does. In lower case. */
  readonly prefix: string;
}

const NAMED =
  /^(?:(.*)_)??(?:(https?|no)_?prox(?:y|ies)|proxy_(https?|no)(?:_proxy)?)(?:_(?:url|uri|list|addresses|cidrs|domains)s?)?$/;
const SINGLE = /^(?:(.*)_)?proxy_(?:url|uri|server)$|^proxy$/;
const LIST = /^(?:(.*)_)?(?:no_proxy_hosts|proxy_(?:bypass|exceptions|exclusions|excludes?)(?:_list)?)$/;

/** The words before `proxy` in the address of a server that is called, such as Kafka's REST proxy. */
const REVERSE_PROXY = /(^|_)(rest|reverse|o?auth2?|kube|api|sql|grpc)$/;

/** `httpProxy`, `http-proxy` and `HTTP_PROXY` alike. */
function snakeCase(name: string): string {
  return name.replace(/(?<=[a-z\d])(?=[A-Z])|[-. ]/g, '_').toLowerCase();
}

/** `inBlock`: its map is named after the proxy, so `http` or `url` is enough. */
export function meaningOf(name: string, inBlock = false): Meaning | undefined {
  if (name.length > 100 || name === 'cdk8s-noproxy' || !(inBlock || /prox/i.test(name))) return undefined;
  const snake = snakeCase(name);
  const [, prefix = '', before, after] = NAMED.exec(snake) ?? [];
  const word = before ?? after;
  if (word) return { purpose: word === 'http' || word === 'https' ? word : 'list', prefix };
  const [list, single] = [LIST.exec(snake), SINGLE.exec(snake)];
  if (list) return { purpose: 'list', prefix: list[1] ?? '' };
  if (single) return REVERSE_PROXY.test(single[1] ?? '') ? undefined : { purpose: 'both', prefix: single[1] ?? '' };
  return inBlock && !snake.includes('prox') ? meaningOf(`proxy_${snake}`) : undefined;
}

export function isBlockName(key: unknown): boolean {
  return /^((https?|outbound|corporate|global|system|egress)_)?prox(y|ies)(_(config|configuration|settings))?$/.test(
    snakeCase(String(key)),
  );
}

/** What can only be an entry of a list, and neither a program nor a variable's name. */
export const ENTRY = /^(localhost|(?!\.+\/)[\w*-]*(\.[\w*-]+)+(?<!\.sh)([/:]\d+)?)$/;

export interface Pair extends Variable {
  readonly name: string;
  /** The value is a sequence. */
  readonly items?: readonly Field[];
  /** A script's own variable, which it does not export. */
  readonly isLocal?: boolean;
}

/** A list for `helm --set` has a backslash before each comma. */
export function withoutHelmEscapes(pair: Pair): Pair {
  return pair.value?.includes('\\,') ? { ...pair, value: pair.value.replace(/\\+,/g, ','), derived: true } : pair;
}

function pairAt(object: Manifest, path: Path, name: string): Pair[] {
  const raw = valueAt(object, path);
  const place = { object, path };
  if (Array.isArray(raw)) {
    const items = fieldsAt(object, path);
    return items.length < raw.length ? [] : [{ name, place, items, value: items.map(({ value }) => value).join(',') }];
  }
  // A list that is a map is a chart's own way to put one together.
  if (isMap(raw) && ('valueFrom' in raw || 'secretKeyRef' in raw || meaningOf(name)?.purpose === 'list'))
    return [{ name, place }];
  if (raw === undefined || typeof raw === 'string') return [{ name, value: '', place, ...storedText(object, path) }];
  const keys = isMap(raw) ? ['value', ...(isBlockName(name) ? [] : ['url'])] : [];
  return keys.flatMap((key) => pairAt(object, [...path, key], name)).filter(({ value }) => value);
}

export function pairsInMap(object: Manifest, path: Path): Pair[] {
  const inBlock = isBlockName(path.at(-1));
  return Object.keys(mapAt(object, path)).flatMap((key) =>
    meaningOf(key, inBlock) ? pairAt(object, [...path, key], key) : [],
  );
}

/** `{name, value}`, which a JSON patch has one level down. */
export function pairOfItem(object: Manifest, item: Path): Pair[] {
  const text = (key: string): string | undefined => stringAt(object, [...item, key]);
  if (isRemoval(valueAt(object, item))) return [];
  if (text('op')) {
    const key = text('path')?.split('/').at(-1) ?? '';
    return meaningOf(key) ? pairAt(object, [...item, 'value'], key) : pairOfItem(object, [...item, 'value']);
  }
  const name = text('name') ?? text('key');
  if (name === undefined) return [];
  if (valueAt(object, [...item, 'valueFrom'])) return [{ name, place: { object, path: item } }];
  const key = ['value', 'default'].find((each) => valueAt(object, [...item, each]) !== undefined);
  return key ? pairAt(object, [...item, key], name) : [];
}

/** `NAME=value`, as a shell, systemd or an env file gives it. Only what stands there letter for letter can be edited. */
export function pairOfAssignment(text: Field, assignment: Assignment): Pair {
  const { name, value, source } = assignment;
  const place = placeOfAssignment(text, assignment);
  const derived = source.slice(place.lead) !== value.replaceAll('%', source.includes('%%') ? '%%' : '%');
  return { name, value, place, derived };
}

/** One word of a command line, or one string of a list. */
export interface Word extends ShellWord {
  readonly text: Field;
}

export function pairOfWord({ text, value: word, source, at }: Word): Pair[] {
  const [, lead = '', name, value = ''] = /^(--?[\w-]+=(?=[\w.-]+=)|--?)?([\w.-]+)=(.*)$/s.exec(word) ?? [];
  if (name === undefined || word.startsWith('-D')) return [];
  const start = Math.max(source.indexOf(`${name}=`, lead.length), 0);
  return [pairOfAssignment(text, { name, value, ...withoutOuterQuotes(source.slice(start), at + start) })];
}

/** A name whose value is a word of its own. */
export function pairWith(name: string, { text, value, source, at }: Word): Pair {
  return pairOfAssignment(text, { name, value, ...withoutOuterQuotes(source, at) });
}

/** `NAME=value` alone or after a flag, `--name=value` and `--name value`. */
export function pairsInWords(words: readonly Word[]): Pair[] {
  return words.flatMap((word, index) => {
    const next = words[index + 1];
    const name = /^--([\w-]+)$/.exec(word.value)?.[1];
    return name && next && !next.value.startsWith('-') && meaningOf(name) ? pairWith(name, next) : pairOfWord(word);
  });
}

/** By the map that each would be in. `env[0].name=A` and `env[0].value=b` become the variable A. */
export function byParent(pairs: readonly Pair[]): Map<string, Pair[]> {
  const byName = new Map(pairs.map((pair) => [pair.name, pair]));
  const parents = new Map<string, Pair[]>([['', []]]);
  for (const pair of pairs) {
    const [, list, index] = /^(.*)(\[\d+\])\.value$/.exec(pair.name) ?? [];
    const variable = list && byName.get(`${list}${index}.name`)?.value;
    const dot = pair.name.lastIndexOf('.');
    if (list && variable) pushTo(parents, list, { ...pair, name: variable });
    else pushTo(parents, pair.name.slice(0, Math.max(dot, 0)), { ...pair, name: pair.name.slice(dot + 1) });
  }
  return parents;
}
