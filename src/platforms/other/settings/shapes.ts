/** Finds the shapes of a proxy setting at any depth of a document. */
import type { Diagnostic } from '../../../core/documents/diagnostic';
import type { Inventory } from '../../../core/documents/inventory';
import { type Field, fieldsAt, type Manifest } from '../../../core/documents/manifest';
import { isOpened, nestingOf, pathInObject } from '../../../core/documents/nesting';
import { mentionsProxy } from '../../../core/environment';
import { formatPath, isFalse, isMap, listAt, mapAt, type Path, valueAt } from '../../../core/values';
import type { DetectedSetting } from '../../../model';
import { fileNameOf, isRemoval, NOT_SETTINGS, storedText } from '../../../model/reading';
import { audienceAt, hasOtherValues, holdsVariables } from './audience';
import { javaSettings, settingsByParent, syntaxError } from './group';
import {
  ENTRY,
  isBlockName,
  meaningOf,
  type Pair,
  pairOfItem,
  pairsInMap,
  pairsInWords,
  withoutHelmEscapes,
  type Word,
} from './pairs';
import { settingsInTexts, type Text } from './texts';

const COMMAND_KEYS = /(^|_)(runcmd|bootcmd|script|cmds?)$|commands$/i;

/** k3d gives the node this `NAME=value` as it is. No shell takes its quotes off. */
const K3D_VARIABLE = 'envVar';

function wordOf(text: Field): Word {
  // Kustomize takes the quotes off a literal's value.
  const unquoted = text.value.replace(/^(\w+=)(["'])(.*)\2$/s, '$1$3');
  return { text, value: text.place.path.at(-2) === 'literals' ? unquoted : text.value, source: text.value, at: 0 };
}

/** In `[NO_PROXY=a,b]` YAML ends the item at the comma. */
function splitByYaml(words: readonly Word[]): Diagnostic[] {
  const message = 'YAML ends this item at its comma, so NO_PROXY gets only its first entry.';
  return words.flatMap(({ value, text: { place } }, index) => {
    const isCut = /^no_proxy=[^,]*$/i.test(value) && ENTRY.test(words[index + 1]?.value ?? '');
    if (!isCut || !/^(literals|env|environment)$/.test(String(place.path.at(-2)))) return [];
    return syntaxError('comma-ends-item', { message, fix: 'Put the item in quotes.', place });
  });
}

/** Docker's two JSON files spell the block `proxies` in two ways. */
const DOCKER_FILES = [
  {
    id: 'client-keys-in-daemon-json',
    file: /daemon\.json$/,
    isWrong: (key: string) => !/^(https?|no)-proxy$/.test(key),
    message:
      "These are the keys of the Docker client's config.json. dockerd does not read them, so it pulls images without the proxy.",
    fix: 'Write http-proxy, https-proxy and no-proxy directly under proxies.',
  },
  {
    id: 'daemon-keys-in-config-json',
    file: /(^|[/\\])config\.json$/,
    isWrong: (key: string, value: unknown) => meaningOf(key) ?? Object.keys(mapAt(value, [])).join().includes('-'),
    message: 'These are the keys of daemon.json. The Docker client does not read them, so containers get no proxy.',
    fix: 'Write httpProxy, httpsProxy and noProxy under proxies.default.',
  },
];

function validateDockerFile(object: Manifest, inventory: Inventory): Diagnostic[] {
  const holder = nestingOf(object)?.holder;
  const name = holder ? fileNameOf(holder) : (inventory.sourceOf(object).file ?? '');
  return DOCKER_FILES.filter(({ file }) => file.test(name)).flatMap(({ id, isWrong, message, fix }) => {
    const [key] = Object.entries(mapAt(object, ['proxies'])).find((entry) => isWrong(entry[0], entry[1])) ?? [];
    if (key === undefined) return [];
    return syntaxError(id, { severity: 'warning', message, fix, place: { object, path: ['proxies', key] } });
  });
}

export function shapesIn(object: Manifest, paths: readonly Path[], inventory: Inventory): DetectedSetting[] {
  const found: DetectedSetting[] = [];
  const texts: Text[] = [];
  const add = (path: Path, pairs: readonly Pair[], diagnostics: readonly Diagnostic[] = []): void => {
    const isBlock = isBlockName(path.at(-1));
    if (diagnostics.length === 0 && !pairs.some(({ name }) => meaningOf(name, isBlock))) return;
    const place = { object, path };
    const label = formatPath(pathInObject(place));
    // Argo CD's parameters and a HelmChart's set become the arguments of --set.
    const own = /^(parameters|set)$/.test(String(path.at(-1))) ? pairs.map(withoutHelmEscapes) : pairs;
    const group = { id: label, label, isBlock, pairs: own, diagnostics, isEnvironment: holdsVariables(place) };
    const [audience, isPartial] = [audienceAt(place, pairs, inventory), hasOtherValues(place, inventory)];
    const toggle = isBlock ? /^enabled?$/ : /^((use|enable)_?proxy|(http_?)?proxy_?enabled?)$/i;
    const isDisabled = Object.entries(mapAt(object, path)).some(([key, value]) => toggle.test(key) && isFalse(value));
    found.push(...settingsByParent({ ...group, audience, isPartial, isDisabled }));
  };
  const visitText = (path: Path): void => {
    const text = storedText(object, path);
    if (!text || !mentionsProxy(text.value)) return;
    const isPiece = /^(line|block)$/.test(String(path.at(-1)));
    texts.push({ name: fileNameOf(text.place), text, isPiece, label: formatPath(pathInObject(text.place)) });
  };
  const visitList = (path: Path): void => {
    const [strings, label] = [[...fieldsAt(object, path), ...fieldsAt(object, path, K3D_VARIABLE)], formatPath(path)];
    const isScript = COMMAND_KEYS.test(String(path.at(-1))) || strings.some(({ value }) => /^export /.test(value));
    if (isScript && strings.some(({ value }) => mentionsProxy(value))) texts.push({ commands: strings, label });
    const isWord = (value: string): boolean => !/\s/.test(value) || /^(--)?[\w-]+=[^\n=]*$/.test(value);
    const words = isScript ? [] : strings.filter(({ value }) => isWord(value)).map(wordOf);
    const list = listAt(object, path);
    const named = list.flatMap((item, index) => (isMap(item) ? pairOfItem(object, [...path, index]) : []));
    add(path, [...pairsInWords(words), ...named], splitByYaml(words));
    const options = words.map(({ text }) => text);
    found.push(...javaSettings(options, label));
    for (const [index, value] of list.entries())
      if (typeof value !== 'string' || (!isScript && !isWord(value))) visit([...path, index]);
  };
  const visit = (path: Path): void => {
    const value = valueAt(object, path);
    const isReadWithList = path.at(-1) === K3D_VARIABLE && typeof path.at(-2) === 'number' && typeof value === 'string';
    if (isOpened(object, path) || isRemoval(value) || isReadWithList) return;
    if (typeof value === 'string')
      return meaningOf(String(path.at(-1)))?.purpose === 'list' ? undefined : visitText(path);
    if (Array.isArray(value)) return visitList(path);
    if (!isMap(value)) return;
    add(path, pairsInMap(object, path), path.length === 0 ? validateDockerFile(object, inventory) : []);
    for (const key of Object.keys(value)) if (!NOT_SETTINGS.includes(key)) visit([...path, key]);
  };
  paths.forEach(visit);
  return [...found, ...settingsInTexts(texts)];
}
