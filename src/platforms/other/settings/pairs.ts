/** Names with values, from each of the shapes in which people write them. */
import { type Field, fieldsAt, type Manifest } from '../../../core/documents';
import { type Assignment, type ShellWord, withoutOuterQuotes } from '../../../core/environment';
import { isMap, mapAt, type Path, stringAt, valueAt } from '../../../core/values';
import { isRemoval, placeOfAssignment, storedText, type Variable } from '../../../model/reading';
import { isBlockName, meaningOf } from './names';

export interface Pair extends Variable {
  readonly name: string;
  /** The value is a sequence. */
  readonly items?: readonly Field[];
}

function pairAt(object: Manifest, path: Path, name: string): Pair[] {
  const raw = valueAt(object, path);
  const place = { object, path };
  if (Array.isArray(raw)) {
    const items = fieldsAt(object, path);
    return items.length < raw.length ? [] : [{ name, place, items, value: items.map(({ value }) => value).join(',') }];
  }
  // A list that is a map is a chart's own way to put one together.
  if (isMap(raw))
    return 'valueFrom' in raw || 'secretKeyRef' in raw || meaningOf(name)?.purpose === 'list'
      ? [{ name, place }]
      : ['value', 'url']
          .flatMap((key) => (isBlockName(name) && key === 'url' ? [] : pairAt(object, [...path, key], name)))
          .filter(({ value }) => value);
  if (typeof raw !== 'string') return raw === undefined ? [{ name, place, value: '' }] : [];
  return [{ name, value: '', place, ...storedText(object, path) }];
}

export function pairsInMap(object: Manifest, path: Path): Pair[] {
  const inBlock = isBlockName(path.at(-1));
  return Object.keys(mapAt(object, path)).flatMap((key) =>
    meaningOf(key, inBlock) ? pairAt(object, [...path, key], key) : [],
  );
}

/** `{name, value}`, which a JSON patch has one level down. */
export function pairOfItem(object: Manifest, item: Path): Pair[] {
  const operation = stringAt(object, [...item, 'op']);
  if (isRemoval(valueAt(object, item))) return [];
  const name = stringAt(object, [...item, 'name']) ?? stringAt(object, [...item, 'key']);
  if (operation) {
    const key =
      stringAt(object, [...item, 'path'])
        ?.split('/')
        .at(-1) ?? '';
    return meaningOf(key) ? pairAt(object, [...item, 'value'], key) : pairOfItem(object, [...item, 'value']);
  }
  if (name === undefined) return [];
  if (valueAt(object, [...item, 'valueFrom'])) return [{ name, place: { object, path: item } }];
  const key = ['value', 'default'].find((each) => valueAt(object, [...item, each]) !== undefined);
  return key ? pairAt(object, [...item, key], name) : [];
}

/** `NAME=value`, as a shell, systemd or an env file gives it. Only what stands there letter for letter can be edited. */
export function pairOfAssignment(text: Field, assignment: Assignment): Pair {
  const { name, value, source } = assignment;
  const place = placeOfAssignment(text, assignment);
  return {
    name,
    value,
    place,
    derived: source.slice(place.lead) !== value.replaceAll('%', source.includes('%%') ? '%%' : '%'),
  };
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

/** `NAME=value` alone or after a flag, `--name=value` and `--name value`. */
export function pairsInWords(words: readonly Word[]): Pair[] {
  return words.flatMap((word, index) => {
    const next = words[index + 1];
    const name = /^--([\w-]+)$/.exec(word.value)?.[1];
    if (!name || !next || next.value.startsWith('-') || !meaningOf(name)) return pairOfWord(word);
    return pairOfAssignment(next.text, { name, value: next.value, ...withoutOuterQuotes(next.source, next.at) });
  });
}
