/** Finds the objects that a document holds: in a Policy, a Template, a chart's values, a patch or any other text. */
import {
  ancestorsOf,
  kindOf,
  type Manifest,
  nest,
  nestingOf,
  type Place,
  POD_SPEC,
  TEXT_FILE,
  typeOf,
} from '../../core/documents';
import { mentionsProxy } from '../../core/environment';
import {
  type Budget,
  createBudget,
  isMap,
  type Json,
  listAt,
  mapAt,
  type Path,
  stringAt,
  valueAt,
} from '../../core/values';
import { isRemoval, maySetProxy, NOT_SETTINGS, storedText } from '../../model/reading';
import { objectsInText } from './texts';

/** The keys under which an object is applied as it stands. Anywhere else something may be merged into it. */
const WHOLE_UNDER =
  /^(manifests|objects|items|resources|extra(Objects|Manifests|Deploy|Resources)|inlineManifests|data|stringData)$/;
/** No holder has more levels, and each level parses its text again. */
const MAX_LEVELS = 6;

function isObject(value: Json): boolean {
  return (
    Boolean(kindOf(value) && stringAt(value, ['apiVersion'])) &&
    ['metadata', 'spec', 'data'].some((key) => isMap(value[key]))
  );
}

/** Whether an object is applied whole, by what stands around it. */
function isWhole(holder: Place): boolean {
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
  if (isObject(value)) {
    const filled = withDefaults(value, holder);
    return nest(filled ?? { ...value }, { holder, isDerived: filled !== undefined, isPartial: !isWhole(holder) });
  }
  const containers = listAt(value, ['containers']);
  if (!containers.some((each) => stringAt(each, ['name']))) return undefined;
  // An operator completes a container that has no image, as a chart does its values.
  const isPartial =
    !kindOf(holder.object) ||
    nestingOf(holder.object)?.isPartial === true ||
    !containers.every((each) => stringAt(each, ['image']));
  const metadata = { ...mapAt(holder.object, ['metadata']), ownerReferences: undefined };
  return nest({ ...value, apiVersion: undefined, kind: POD_SPEC, metadata }, { holder, isPartial, seesOutside: true });
}

function directlyIn(object: Manifest, budget: Budget): Manifest[] {
  const found: Manifest[] = [];
  const visit = (value: unknown, path: Path): void => {
    if (typeof value === 'string') {
      const text = storedText(object, path);
      if (text && mentionsProxy(text.value)) found.push(...objectsInText(text, budget, isWhole(text.place)));
      return;
    }
    if (typeof value !== 'object' || value === null || isRemoval(value)) return;
    const own = isMap(value) && path.length > 0 ? embedded(value, { object, path }) : undefined;
    if (own) return void found.push(own);
    // No pair is made for each entry, as a map may have millions.
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value))
      if (!NOT_SETTINGS.includes(String(key))) visit(valueAt(value, [key]), [...path, key]);
  };
  visit(object, []);
  return found;
}

/** Each object, followed by those within it. `isRead` tells the objects that a platform reads whole. */
export function withNested(objects: readonly Manifest[], isRead: (object: Manifest) => boolean): Manifest[] {
  const budget = createBudget();
  const open = (object: Manifest, level: number): Manifest[] =>
    level < MAX_LEVELS && !isRead(object) && maySetProxy(object)
      ? [object, ...directlyIn(object, budget).flatMap((each) => open(each, level + 1))]
      : [object];
  return objects.flatMap((object) => open(object, 0));
}
