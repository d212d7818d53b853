/** Finds the objects that a document holds: in a Policy, a Template, a chart's values, a patch or any other text. */
import { annotation, LOGIN_SECRET } from '../../core/documents/annotations';
import { createInventory, type Inventory, objectsIn, type SourceInfo } from '../../core/documents/inventory';
import {
  type Field,
  kindOf,
  type Manifest,
  NO_KIND,
  type Place,
  POD_SPEC,
  TEXT_FILE,
  typeOf,
} from '../../core/documents/manifest';
import { ancestorsOf, nest, nestingOf } from '../../core/documents/nesting';
import { dialectOf, mentionsProxy, parseShell } from '../../core/environment';
import { isMap, type Json, listAt, mapAt, type Path, startsWith, stringAt, valueAt } from '../../core/values/json';
import { type Budget, createBudget } from '../../core/values/limits';
import { loadYaml, rangesOfDocuments } from '../../core/values/yaml';
import { fileNameOf, isRemoval, maySetProxy, NOT_SETTINGS, storedText, textWithin } from '../../model/reading';
import { PLATFORMS } from '../../platforms';
import { mergingsOf } from './kustomize';

/** A first line that is a key, an item, a marker or a bracket. */
const STARTS_AS_YAML = /^(?:\s*(?:#|\{\{).*\n)*\s*(?:---|- |[{[]\s*["{[\w]|["']?[\w./-]+["']?:\s)/;

/** The same offsets, with a placeholder for each action of a template, and nothing for a line that is only actions. */
function withoutActions(text: string): string {
  return text
    .replace(/^[ \t]*(?:\{\{(?:(?!\}\}).){0,300}\}\}[ \t]*)+$/gm, (line) => ' '.repeat(line.length))
    .replace(/\{\{.{1,290}?\}\}/g, (action) => `$(${'_'.repeat(action.length - 3)})`);
}

function parsed(text: string, budget: Budget): unknown {
  try {
    const value = loadYaml(text);
    if (budget.takeExpansion(value, text)) return undefined;
    return JSON.stringify(value ?? null).includes('"[object Object]":') ? undefined : value;
  } catch {
    return undefined;
  }
}

function documentsIn(field: Field, budget: Budget, isWhole: boolean, isDerived = false): Manifest[] {
  const { value: whole, place: holder } = field;
  if (!STARTS_AS_YAML.test(whole.slice(0, 4096)) || /^\s*\[\w+\]/.test(whole)) return [];
  return rangesOfDocuments(whole).flatMap(([start, end]) => {
    const written = whole.slice(start, end);
    const plain = parsed(written, budget);
    const text = plain === undefined ? withoutActions(written) : written;
    const value = plain ?? parsed(text, budget);
    return [...objectsIn(value)].map(({ object, path }) =>
      nest((Array.isArray(object) ? [...object] : { ...object }) as Manifest, {
        holder,
        document: { text, value, at: (holder.at ?? 0) + start, path },
        isDerived: isDerived || text !== written,
        isPartial: kindOf(object) !== NO_KIND && (!isWhole || text !== written),
        seesOutside: !isWhole,
      }),
    );
  });
}

/** The YAML and JSON that a string holds, whole or in a script's here-documents. */
function objectsInText(text: Field, budget: Budget): Manifest[] {
  const dialect = dialectOf(fileNameOf(text.place), text.value);
  const own = dialect ? [] : documentsIn(text, budget, isAppliedWhole(text.place));
  if (own.length > 0 || (dialect ?? 'shell') !== 'shell' || !text.value.includes('<<')) return own;
  const files = (parseShell(text.value)?.written ?? []).filter(({ path = '', value }) => !dialectOf(path, value));
  return files.flatMap((file) => documentsIn(textWithin(text, file), budget, true, file.value !== file.source));
}

/** The keys under which an object is applied as it stands. Anywhere else something may be merged into it. */
const WHOLE_UNDER =
  /^(manifests|objects|items|resources|extra(Objects|Manifests|Deploy|Resources)|inlineManifests|data|stringData)$/;
/** No holder has more levels, and each level parses its text again. */
const MAX_LEVELS = 6;

/** That is told by what stands around an object. */
function isAppliedWhole(holder: Place): boolean {
  const around = ancestorsOf(holder);
  const compliance = around.map(({ value }) => stringAt(value, ['complianceType'])).find(Boolean);
  if (compliance) return compliance.toLowerCase() === 'mustonlyhave';
  return holder.object.kind === TEXT_FILE || around.slice(0, 3).some(({ key }) => WHOLE_UNDER.test(String(key)));
}

/** An OpenShift Template's object, with the defaults of its parameters. */
function withDefaults(value: Json, { object }: Place): Json | undefined {
  const parameters = typeOf(object).startsWith('Template') ? listAt(object, ['parameters']) : [];
  const defaults = new Map(parameters.map((each) => [stringAt(each, ['name']), stringAt(each, ['value'])]));
  const text = defaults.size > 0 ? JSON.stringify(value) : '';
  const filled = text.replace(/\$\{(\w+)\}/g, (reference, name: string) => {
    const given = defaults.get(name);
    return given && given.length < 10_000 ? JSON.stringify(given).slice(1, -1) : reference;
  });
  return filled === text ? undefined : (JSON.parse(filled) as Json);
}

function embedded(value: Json, holder: Place): Manifest | undefined {
  const hasType = kindOf(value) && stringAt(value, ['apiVersion']);
  if (hasType && ['metadata', 'spec', 'data'].some((key) => isMap(value[key]))) {
    if (annotation(value, LOGIN_SECRET)) return nest({ ...value }, { holder, isDelivered: true });
    const filled = withDefaults(value, holder);
    const isPartial = !isAppliedWhole(holder);
    return nest(filled ?? { ...value }, { holder, isDerived: filled !== undefined, isPartial });
  }
  const containers = listAt(value, ['containers']);
  if (!containers.some((each) => stringAt(each, ['name']))) return undefined;
  // An operator completes a container that has no image, as a chart does its values.
  const lacksImage = containers.some((each) => !stringAt(each, ['image']));
  const isPartial = lacksImage || !kindOf(holder.object) || nestingOf(holder.object)?.isPartial === true;
  const metadata = { ...mapAt(holder.object, ['metadata']), ownerReferences: undefined };
  return nest({ ...value, apiVersion: undefined, kind: POD_SPEC, metadata }, { holder, isPartial, seesOutside: true });
}

const READ_FIELDS = new Map(PLATFORMS.flatMap(({ readsOnly = {} }) => Object.entries(readsOnly)));

function directlyIn(object: Manifest, budget: Budget): Manifest[] {
  const read = READ_FIELDS.get(typeOf(object));
  const found: Manifest[] = [];
  const visit = (value: unknown, path: Path): void => {
    if (typeof value === 'string') {
      const text = storedText(object, path);
      if (text && mentionsProxy(text.value)) found.push(...objectsInText(text, budget));
      return;
    }
    if (typeof value !== 'object' || value === null || isRemoval(value) || (read && startsWith(path, read))) return;
    const own = isMap(value) && path.length > 0 ? embedded(value, { object, path }) : undefined;
    if (own) return void found.push(own);
    // No pair is made for each entry, as a map may have millions.
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value))
      if (!NOT_SETTINGS.includes(String(key))) visit(valueAt(value, [key]), [...path, key]);
  };
  visit(object, []);
  return found;
}

/** A platform reads these whole. */
const READ_TYPES = new Set(
  PLATFORMS.flatMap(({ readers }) => Object.keys(readers)).filter((type) => type !== NO_KIND && !READ_FIELDS.has(type)),
);

/** Each document of a run, followed by the objects within it. */
export function openInventory(
  documents: readonly Manifest[],
  about: (object: Manifest) => SourceInfo = () => ({}),
): Inventory {
  const budget = createBudget();
  const open = (object: Manifest, level: number): Manifest[] =>
    level < MAX_LEVELS && !READ_TYPES.has(typeOf(object)) && maySetProxy(object)
      ? [object, ...directlyIn(object, budget).flatMap((each) => open(each, level + 1))]
      : [object];
  const objects = documents.flatMap((object) => open(object, 0));
  return createInventory(objects, about, mergingsOf(objects, about));
}
