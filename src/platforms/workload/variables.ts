/** A container's variables, as the kubelet would put them together. */
import { dataKeys, dataOf, type Inventory, type Manifest, type Place } from '../../core/documents';
import { hasPlaceholder, itemPaths, type Path, stringAt, valueAt } from '../../core/values';
import type { MissingInput } from '../../model';
import type { Environment, Variable } from '../../model/reading';

const SOURCES = [
  ['ConfigMap', 'configMap'],
  ['Secret', 'secret'],
] as const;

function fromHolder(holder: Manifest | undefined, key: string, place: Place): Variable {
  if (!holder || !dataKeys(holder).includes(key)) return { place };
  const field = dataOf(holder, key);
  return field ? { ...field, value: field.value.startsWith('ENC[') ? undefined : field.value } : { value: '', place };
}

function readItem(
  object: Manifest,
  item: Path,
  earlier: ReadonlyMap<string, Variable>,
  inventory: Inventory,
): Variable {
  const from = valueAt(object, [...item, 'valueFrom']);
  if (from) {
    const [kind, key] = SOURCES.find(([, name]) => valueAt(from, [`${name}KeyRef`])) ?? SOURCES[0];
    const reference = valueAt(from, [`${key}KeyRef`]);
    const holder = inventory.find(kind, stringAt(reference, ['name']), object);
    return fromHolder(holder, stringAt(reference, ['key']) ?? '', { object, path: item });
  }
  const written = valueAt(object, [...item, 'value']);
  const text =
    typeof written === 'number' || typeof written === 'boolean' ? String(written) : (stringAt(written, []) ?? '');
  let budget = 128 * 1024;
  // What comes from a Secret stays a placeholder: it is not exposed here, and must not reach a message.
  const value = text.replace(/\$\((\w+)\)/g, (reference, name: string) => {
    const known = earlier.get(name);
    if (known?.value === undefined || known.place.object.kind === 'Secret' || hasPlaceholder(known.value))
      return reference;
    return (budget -= known.value.length) < 0 ? reference : known.value;
  });
  return { value, place: { object, path: [...item, 'value'] }, derived: value !== text };
}

/** What `envFrom` gives. The container's `env` may hide it. */
export function inheritedVariables(
  object: Manifest,
  container: Path,
  inventory: Inventory,
): { variables: Map<string, Variable>; gaps: MissingInput[] } {
  const variables = new Map<string, Variable>();
  const gaps: MissingInput[] = [];
  for (const item of itemPaths(object, [...container, 'envFrom'])) {
    const [kind, key] = SOURCES.find(([, name]) => valueAt(object, [...item, `${name}Ref`])) ?? SOURCES[0];
    const holderName = stringAt(object, [...item, `${key}Ref`, 'name']);
    const holder = inventory.find(kind, holderName, object);
    const prefix = stringAt(object, [...item, 'prefix']) ?? '';
    const missing = `The ${kind} ${holderName}, which may set the proxy variables, is not in the input.`;
    // Most such objects have nothing to do with a proxy, and few Secrets are in Git.
    const fix = /proxy/i.test(holderName ?? '') ? 'Include it in the input.' : undefined;
    if (!holder) gaps.push({ place: { object, path: item }, missing, fix });
    for (const name of holder ? dataKeys(holder) : [])
      variables.set(prefix + name, fromHolder(holder, name, { object, path: item }));
  }
  return { variables, gaps };
}

export function readVariables(
  object: Manifest,
  container: Path,
  inventory: Inventory,
): Environment & { gaps: MissingInput[] } {
  const { variables, gaps } = inheritedVariables(object, container, inventory);
  for (const item of itemPaths(object, [...container, 'env'])) {
    variables.set(stringAt(object, [...item, 'name']) ?? '', readItem(object, item, variables, inventory));
  }
  return { variables, partial: gaps.length > 0, gaps };
}
