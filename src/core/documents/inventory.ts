import { dirname } from 'node:path';
import { formatPath, groupBy, isMap, listAt, memoize, type Path, pushTo, remembered, stringAt } from '../values';
import type { Span } from './diagnostic';
import {
  FILE_KIND,
  kindOf,
  type Manifest,
  namespaceOf,
  NO_KIND,
  type ObjectRef,
  POD_SPEC,
  refOf,
  TEXT_FILE,
  typeOf,
} from './manifest';
import { isEnclosed, nestingOf, rootOf } from './nesting';

/** What only an object's file tells of it. */
export interface SourceInfo {
  readonly file?: string;
  /** If its file was not named: the file's path within the folder that was. */
  readonly inFolder?: string;
  /** If it is in a folder that `oc adm inspect` wrote: that folder, which holds one cluster. */
  readonly dump?: string;
  /** For a cluster of a fleet file: what that asks for, whether or not its manifests show it. */
  readonly wanted?: {
    readonly httpProxy: string;
    readonly httpsProxy: string;
    readonly entries: readonly string[];
    readonly isPinned: boolean;
  };
  /** For an object that a fleet file makes: the cluster or the hub that it belongs to, and where that is written. */
  readonly entry?: { readonly name: string; span(): Span };
  /** Tells its document from the others, and is the same in two versions of a folder. */
  readonly key?: string;
  /** Its file mentions no proxy, and is read only for the sake of those that do. */
  readonly isIncidental?: boolean;
  /** Whether its file has a proxy's URL anywhere, even where nothing reads it. */
  readonly hasProxyUrl?: () => boolean;
  /** The rules that a comment acknowledges. */
  readonly acknowledged?: readonly string[];
}

/** An object or a file that is merged with others before it is applied. */
export interface Merging {
  /** `patch`: it is applied over others. `base`: a patch changes its proxy. `env`: its lines become a ConfigMap's keys, as they are. */
  readonly as: 'patch' | 'base' | 'env';
  /** Those of the others that are in the input. */
  readonly others: readonly Manifest[];
}

/** A set of manifests, indexed so that following a reference takes constant time. */
export interface Inventory {
  readonly objects: readonly Manifest[];
  ofType(type: string): readonly Manifest[];
  /** The objects of a type, in the namespace of `from`, that hold `value` at `path`. */
  where(type: string, path: Path, value: string, from: Manifest, namespace?: string): readonly Manifest[];
  /** The objects of a type in the same folder as `from`, or in the same copy of a machine's file system. */
  beside(type: string, from: Manifest): readonly Manifest[];
  /** That folder, with a final slash. */
  siteOf(object: Manifest): string;
  /** The object that `from` refers to by name. */
  find(type: string, name: string | undefined, from: Manifest, namespace?: string): Manifest | undefined;
  /** Whether another file in its folder defines it too, so that the folder holds variants. */
  hasVariant(object: Manifest): boolean;
  sourceOf(object: Manifest): SourceInfo;
  mergingOf(object: Manifest): Merging | undefined;
  /** What reports call it. One without a kind goes by its holder, or its file. */
  refTo(object: Manifest): ObjectRef;
}

/** The usual places of a machine's files. Not /var or /root alone, under which a whole repository may lie. */
const MACHINE_PATH =
  /\/(etc|var\/snap|var\/lib\/(rancher|kubelet)|((usr\/)?(local\/)?lib|run)\/systemd|((home\/[^/]+|root)\/)?\.(kube|docker)|[^/]+\.service\.d)\/(?!.*\/etc\/).*|\/(root|home\/[^/]+)\/$/;

/** A file's folder or, for one under its path on a machine, the folder that stands for that machine's root. */
function siteOf(file: string): string {
  const folder = `/${dirname(file).replaceAll('\\', '/')}/`.replace(/^\/\.\//, '/');
  return folder.replace(MACHINE_PATH, '/');
}

const NAME = ['metadata', 'name'];

/**
 * A repository often holds one name several times, once per environment or variant. So a reference is looked up in its
 * own file, then in its folder, then anywhere. A name that two files there define pairs nothing, as that would be a guess.
 */
export function createInventory(
  objects: readonly Manifest[],
  whereabouts: (object: Manifest) => SourceInfo = () => ({}),
  mergings: ReadonlyMap<Manifest, Merging> = new Map(),
): Inventory {
  const byType = groupBy(objects, typeOf);
  const sourceOf = (object: Manifest): SourceInfo => whereabouts(rootOf(object));
  const fileOf = (object: Manifest): string | undefined => sourceOf(object).file;
  const ofType = (type: string): Manifest[] => byType.get(type) ?? [];
  const homeOf = (object: Manifest): string => sourceOf(object).dump ?? siteOf(fileOf(object) ?? '');
  const sites = memoize((type) => groupBy(ofType(type), homeOf));

  const outerScopes = (object: Manifest): unknown[] => {
    const { file, dump } = sourceOf(object);
    // A dump is one whole cluster, and may lie next to that of another.
    if (dump !== undefined) return [`${dump}//`];
    return file === undefined ? [''] : [file, `${dirname(file)}/`, ''];
  };
  // What is nested is seen only from within its holder, and a patch is not the object that it names.
  const visibleIn = (object: Manifest): unknown[] =>
    isEnclosed(object) ? [rootOf(object)] : mergings.get(object)?.as === 'patch' ? [] : outerScopes(object);
  const seenFrom = (object: Manifest): unknown[] => {
    const nesting = nestingOf(object);
    if (!nesting || nesting.isDelivered) return outerScopes(object);
    return [rootOf(object), ...(nesting.seesOutside ? seenFrom(nesting.holder.object) : [])];
  };

  const indexOf = (type: string, path: Path): Map<unknown, Map<string, Manifest[]>> => {
    const index = new Map<unknown, Map<string, Manifest[]>>();
    for (const object of ofType(type)) {
      for (const scope of visibleIn(object)) {
        const own = index.get(scope) ?? new Map<string, Manifest[]>();
        index.set(scope, own);
        pushTo(own, `${namespaceOf(object) ?? ''}\n${stringAt(object, path)}`, object);
      }
    }
    return index;
  };

  const inScope = (scope: unknown, type: string, path: Path, namespace = '', value = ''): Manifest[] | undefined =>
    remembered(byType, `${type} ${formatPath(path)}`, () => indexOf(type, path))
      .get(scope)
      ?.get(`${namespace}\n${value}`);
  const isDefinedTwice = (object: Manifest, scope: unknown): boolean =>
    inScope(scope, typeOf(object), NAME, namespaceOf(object), stringAt(object, NAME))?.some(
      (other) => fileOf(other) !== fileOf(object),
    ) === true;

  const where: Inventory['where'] = (type, path, value, from, namespace = namespaceOf(from)) => {
    const [only, other] = ofType(type);
    if (!only) return [];
    // A construct's own few objects are not worth an index.
    if (!other && fileOf(only) === fileOf(from) && !nestingOf(only) && !nestingOf(from) && !mergings.has(only))
      return (namespaceOf(only) ?? '') === (namespace ?? '') && stringAt(only, path) === value ? [only] : [];
    const pointsBack = path[0] !== 'metadata' && value === stringAt(from, NAME);
    for (const scope of seenFrom(from)) {
      const found = inScope(scope, type, path, namespace, value);
      if (found)
        return pointsBack && isDefinedTwice(from, scope) ? [] : found.filter((each) => !isDefinedTwice(each, scope));
    }
    return [];
  };

  const refTo = (object: Manifest): ObjectRef => {
    if (![NO_KIND, TEXT_FILE, POD_SPEC].includes(kindOf(object))) return refOf(object);
    const holder = nestingOf(object)?.holder;
    return holder ? refTo(holder.object) : { kind: FILE_KIND, name: fileOf(object) ?? '' };
  };

  return {
    objects,
    ofType,
    where,
    beside: (type, from) => (byType.has(type) ? (sites(type).get(homeOf(from)) ?? []) : []),
    siteOf: homeOf,
    find: (type, name, from, namespace) =>
      name === undefined ? undefined : where(type, NAME, name, from, namespace).at(-1),
    hasVariant: (object) => isDefinedTwice(object, `${dirname(fileOf(object) ?? '')}/`),
    sourceOf,
    mergingOf: (object) =>
      mergings.get(object) ?? (nestingOf(object)?.isPartial ? { as: 'patch', others: [] } : undefined),
    refTo,
  };
}

/** The maps among some values, with every `kind: List` opened, and where each stood. */
export function* objectsIn(value: unknown, path: Path = []): Generator<{ object: Manifest; path: Path }> {
  const isList = isMap(value) && kindOf(value).endsWith('List') && Array.isArray(value.items);
  const isObject = (item: unknown): unknown => stringAt(item, ['kind']) ?? stringAt(item, ['baseDomain']);
  // A JSON patch or a playbook is one document, and is read by its paths as a map is.
  if (Array.isArray(value) && value.some(isMap) && !value.some(isObject)) {
    yield { object: value as unknown as Manifest, path };
  } else if (isList || Array.isArray(value)) {
    const inner = isList ? ['items'] : [];
    // The API server names the kind only on the list, as in ClusterList.
    const kind = isList && kindOf(value).slice(0, -'List'.length);
    for (const [index, item] of listAt(value, inner).entries()) {
      const isBare = kind && isMap(item) && !item.kind && !item.apiVersion;
      yield* objectsIn(isBare ? { apiVersion: value.apiVersion, kind, ...item } : item, [...path, ...inner, index]);
    }
  } else if (isMap(value)) {
    yield { object: value, path };
  }
}

/** The path of an object's file, with forward slashes on every system. Empty if it has none. */
export function filePathOf(object: Manifest, inventory: Inventory): string {
  return inventory.sourceOf(object).file?.replaceAll('\\', '/') ?? '';
}
