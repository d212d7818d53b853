/** A container's variables, as the kubelet would put them together. */
import { dataKeys, dataOf, type Manifest, type Place } from '../../core/documents';
import { hasPlaceholder, itemPaths, type Path, stringAt, valueAt } from '../../core/values';
import type { MissingInput } from '../../model';
import type { Environment, Variable } from '../../model/reading';
import type { PodContainer } from './pods';

export interface ContainerEnvironment extends Environment {
  /** The objects of `envFrom` that are not in the input. */
  readonly gaps: readonly MissingInput[];
}

/** What a reference such as `secretKeyRef` or `configMapRef` names. */
function referenceIn(source: unknown, suffix: 'KeyRef' | 'Ref'): { kind: string; name?: string; key: string } {
  const configMap = valueAt(source, [`configMap${suffix}`]);
  const secret = configMap ? undefined : valueAt(source, [`secret${suffix}`]);
  const [name, key = ''] = ['name', 'key'].map((field) => stringAt(secret ?? configMap, [field]));
  return { kind: secret ? 'Secret' : 'ConfigMap', name, key };
}

function fromHolder(holder: Manifest | undefined, key: string, place: Place): Variable {
  if (!holder || !dataKeys(holder).includes(key)) return { place };
  const field = dataOf(holder, key);
  return field ? { ...field, value: field.value.startsWith('ENC[') ? undefined : field.value } : { value: '', place };
}

function readItem({ object, inventory }: PodContainer, item: Path, earlier: ReadonlyMap<string, Variable>): Variable {
  const source = valueAt(object, [...item, 'valueFrom']);
  if (source) {
    const { kind, name, key } = referenceIn(source, 'KeyRef');
    return fromHolder(inventory.find(kind, name, object), key, { object, path: item });
  }
  const written = valueAt(object, [...item, 'value']);
  const text = ['string', 'number', 'boolean'].includes(typeof written) ? String(written) : '';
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

/** `sources` tells which lists to read. A variable of `env` hides one of `envFrom`. */
export function readVariables(container: PodContainer, sources: 'all' | 'envFrom' = 'all'): ContainerEnvironment {
  const { object, path, inventory } = container;
  const variables = new Map<string, Variable>();
  const gaps: MissingInput[] = [];
  for (const item of itemPaths(object, [...path, 'envFrom'])) {
    const { kind, name } = referenceIn(valueAt(object, item), 'Ref');
    const holder = inventory.find(kind, name, object);
    const [place, prefix] = [{ object, path: item }, stringAt(object, [...item, 'prefix']) ?? ''];
    const missing = `The ${kind} ${name}, which may set the proxy variables, is not in the input.`;
    // Most such objects have nothing to do with a proxy, and few Secrets are in Git.
    if (!holder) gaps.push({ place, missing, fix: /proxy/i.test(name ?? '') ? 'Include it in the input.' : undefined });
    else for (const key of dataKeys(holder)) variables.set(prefix + key, fromHolder(holder, key, place));
  }
  for (const item of sources === 'all' ? itemPaths(object, [...path, 'env']) : [])
    variables.set(stringAt(object, [...item, 'name']) ?? '', readItem(container, item, variables));
  return { variables, partial: gaps.length > 0, gaps };
}
