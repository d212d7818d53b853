/** Finds the shapes of a proxy setting at any depth of a document. */
import {
  Diagnostic,
  type Field,
  fieldsAt,
  type Inventory,
  isOpened,
  type Manifest,
  pathInObject,
} from '../../../core/documents';
import { mentionsProxy } from '../../../core/environment';
import { entriesIn, formatPath, isFalse, isMap, listAt, type Path, valueAt } from '../../../core/values';
import type { DetectedSetting } from '../../../model';
import { fileNameOf, isRemoval, NOT_SETTINGS, readJavaProperties, storedText } from '../../../model/reading';
import { audienceAt, hasOtherValues, holdsVariables } from './audience';
import { dockerSlips } from './docker';
import { javaSettings, settingsIn } from './group';
import { byParent } from './helm-flags';
import { ENTRY, isBlockName, meaningOf } from './names';
import { type Pair, pairOfItem, pairsInMap, pairsInWords, type Word } from './pairs';
import { createTexts } from './texts';

const COMMAND_KEYS = /(^|_)(runcmd|bootcmd|script|cmds?)$|commands$/i;

function isSwitchedOff(map: unknown, path: Path): boolean {
  const keys = isBlockName(path.at(-1)) ? /^enabled?$/ : /^((use|enable)_?proxy|(http_?)?proxy_?enabled?)$/i;
  return entriesIn(map).some(([key, value]) => keys.test(String(key)) && isFalse(value));
}

function wordOf(text: Field): Word {
  // Kustomize takes the quotes off a literal's value.
  const value =
    text.place.path.at(-2) === 'literals' ? text.value.replace(/^(\w+=)(["'])(.*)\2$/s, '$1$3') : text.value;
  return { text, value, source: text.value, at: 0 };
}

/** In `[NO_PROXY=a,b]` YAML ends the item at the comma. */
function splitByYaml(words: readonly Word[]): Diagnostic[] {
  return words.flatMap(({ value, text }, index): Diagnostic[] => {
    const isCut = /^no_proxy=[^,]*$/i.test(value) && ENTRY.test(words[index + 1]?.value ?? '');
    const message = 'YAML ends this item at its comma, so the list has only its first entry.';
    return isCut && /^(literals|env|environment)$/.test(String(text.place.path.at(-2)))
      ? [
          {
            rule: 'file-syntax',
            id: 'comma-ends-item',
            severity: 'error',
            message,
            fix: 'Put the item in quotes.',
            place: text.place,
          },
        ]
      : [];
  });
}

export function shapesIn(object: Manifest, paths: readonly Path[], inventory: Inventory): DetectedSetting[] {
  const found: DetectedSetting[] = [];
  const texts = createTexts(false);
  const add = (path: Path, pairs: readonly Pair[], diagnostics: readonly Diagnostic[] = []): void => {
    if (diagnostics.length === 0 && !pairs.some(({ name }) => meaningOf(name, isBlockName(path.at(-1))))) return;
    const place = { object, path };
    const label = formatPath(pathInObject(place));
    const isDisabled = isSwitchedOff(valueAt(object, path), path);
    const group = {
      id: label,
      label,
      isDisabled,
      audience: audienceAt(place, pairs, inventory),
      isPartial: hasOtherValues(place, inventory),
    };
    // Argo CD's parameters, and the `set` of a HelmChart, have dotted paths for names.
    for (const [parent, own] of new Map([['', []], ...byParent(pairs)]))
      found.push(
        ...settingsIn(
          { ...group, id: `${label} ${parent}`, pairs: own, diagnostics: parent ? [] : diagnostics },
          holdsVariables(place),
          isBlockName(parent ? parent.split('.').at(-1) : path.at(-1)),
        ),
      );
  };
  const visitText = (path: Path): void => {
    const text = storedText(object, path);
    if (text && mentionsProxy(text.value))
      texts.addFile(
        { name: fileNameOf(text.place), text, isPiece: /^(line|block)$/.test(String(path.at(-1))) },
        formatPath(pathInObject(text.place)),
      );
  };
  const visitList = (path: Path): void => {
    const strings = fieldsAt(object, path);
    const isScript = COMMAND_KEYS.test(String(path.at(-1))) || strings.some(({ value }) => /^export /.test(value));
    if (isScript && strings.some(({ value }) => mentionsProxy(value))) texts.addCommands(strings, formatPath(path));
    const isWord = ({ value }: Field): boolean => !/\s/.test(value) || /^(--)?[\w-]+=[^\n=]*$/.test(value);
    const words = isScript ? [] : strings.filter(isWord).map(wordOf);
    const list = listAt(object, path);
    const named = list.flatMap((item, index) => (isMap(item) ? pairOfItem(object, [...path, index]) : []));
    add(path, [...pairsInWords(words), ...named], splitByYaml(words));
    if (words[0])
      found.push(
        ...javaSettings(readJavaProperties(words.map(({ text }) => text)), formatPath(path), words[0].text.place),
      );
    for (const [index, value] of list.entries()) {
      const item = [...path, index];
      if (typeof value !== 'string' || (!isScript && !isWord({ value, place: { object, path: item } }))) visit(item);
    }
  };
  const visit = (path: Path): void => {
    const value = valueAt(object, path);
    if (isOpened(object, path) || isRemoval(value)) return;
    if (typeof value === 'string')
      return meaningOf(String(path.at(-1)))?.purpose === 'list' ? undefined : visitText(path);
    if (Array.isArray(value)) return visitList(path);
    if (!isMap(value)) return;
    add(path, pairsInMap(object, path), path.length === 0 ? dockerSlips(object, inventory) : []);
    for (const key of Object.keys(value)) if (!NOT_SETTINGS.includes(key)) visit([...path, key]);
  };
  paths.forEach(visit);
  return [...found, ...texts.settings()];
}
