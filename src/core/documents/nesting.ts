/** Objects that stand within another: in one of its fields, or in a text that it holds. */
import { formatPath, type Path, valueAt } from '../values';
import { kindOf, type Manifest, NO_KIND, type Place, POD_SPEC } from './manifest';

export interface Nesting {
  /** The field of the outer object. */
  readonly holder: Place;
  /** If that field is a string: the document within it, and the object's path in that document. */
  readonly document?: { readonly text: string; readonly value: unknown; readonly at: number; readonly path: Path };
  /** Values were filled in, so it is not what the file says and cannot be edited. */
  readonly isDerived?: boolean;
  /** Something else completes it, so what it lacks is unknown. */
  readonly isPartial?: boolean;
  /** It is applied where its holder is, and may refer to the objects around that. */
  readonly seesOutside?: boolean;
  /** Its holder only delivers it, so it counts as a document of its own. */
  readonly isDelivered?: boolean;
}

const nestings = new WeakMap<Manifest, Nesting>();
const openedFields = new WeakMap<Manifest, Set<string>>();

/** `object` must be new, and not a value of its holder. */
export function nest(object: Manifest, nesting: Nesting): Manifest {
  nestings.set(object, nesting);
  const { object: outer, path, at } = nesting.holder;
  // A text that is only a part of its field, as a script's here-document is, leaves the rest to be read.
  if (at === undefined) openedFields.set(outer, (openedFields.get(outer) ?? new Set<string>()).add(formatPath(path)));
  return object;
}

export function nestingOf(object: Manifest): Nesting | undefined {
  return nestings.get(object);
}

/** Whether an object is only a part of what holds it. */
export function isEnclosed(object: Manifest): boolean {
  return nestings.has(object) && !nestings.get(object)?.isDelivered;
}

/** Whether a field is read as objects of its own. */
export function isOpened(object: Manifest, path: Path): boolean {
  return openedFields.get(object)?.has(formatPath(path)) === true;
}

/** A place, and then the field that holds each object around it. */
export function placesAround(place: Place): Place[] {
  const holder = nestings.get(place.object)?.holder;
  return holder ? [place, ...placesAround(holder)] : [place];
}

export function rootOf(object: Manifest): Manifest {
  const holder = nestings.get(object)?.holder;
  return holder ? rootOf(holder.object) : object;
}

export function isInSecret(place: Place): boolean {
  return placesAround(place).some(({ object }) => object.kind === 'Secret');
}

/** Each map or list that a place lies in, with the key that leads on to it. The nearest comes first. */
export function ancestorsOf(place: Place): { value: unknown; key: string | number }[] {
  return placesAround(place).flatMap(({ object, path }) =>
    path.map((key, depth) => ({ value: valueAt(object, path.slice(0, depth)), key })).reverse(),
  );
}

/** A place's path from the nearest object that has a kind of its own, which is the one that reports name. */
export function pathInObject({ object, path }: Place): Path {
  const holder = [NO_KIND, POD_SPEC].includes(kindOf(object)) ? nestings.get(object)?.holder : undefined;
  return holder ? [...pathInObject(holder), ...path] : path;
}
