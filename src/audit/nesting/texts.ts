/** The YAML and JSON that a string holds, whole or in a script's here-documents. */
import { type Field, kindOf, type Manifest, nest, NO_KIND, objectsIn } from '../../core/documents';
import { dialectOf, parseShell } from '../../core/environment';
import { type Budget, loadYaml, rangesOfDocuments } from '../../core/values';
import { fileNameOf, textWithin } from '../../model/reading';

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
    return budget.takeExpansion(value, text) || JSON.stringify(value ?? null).includes('"[object Object]":')
      ? undefined
      : value;
  } catch {
    return undefined;
  }
}

function documentsIn(
  { value: whole, place: holder }: Field,
  budget: Budget,
  isWhole: boolean,
  isDerived = false,
): Manifest[] {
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

/** `isWhole`: the objects of this text are applied as they stand. */
export function objectsInText(text: Field, budget: Budget, isWhole: boolean): Manifest[] {
  const dialect = dialectOf(fileNameOf(text.place), text.value);
  const own = dialect ? [] : documentsIn(text, budget, isWhole);
  if (own.length > 0 || (dialect ?? 'shell') !== 'shell' || !text.value.includes('<<')) return own;
  return (parseShell(text.value)?.written ?? []).flatMap((written) =>
    dialectOf(written.path ?? '', written.value)
      ? []
      : documentsIn(textWithin(text, written), budget, true, written.value !== written.source),
  );
}
