/** Which objects Kustomize merges: its patches, what they change, and the files of its generators. */
import { posix } from 'node:path';
import { kindOf, type Manifest, type Merging, nameOf, nestingOf, type SourceInfo } from '../../core/documents';
import { groupBy, itemPaths, listAt, startsWith, stringAt, unique, uniqueBy, valueAt } from '../../core/values';
import { maySetProxy } from '../../model/reading';

export const KUSTOMIZATION = /(^|[/\\])(kustomization\.ya?ml|Kustomization)$/;

interface Build {
  readonly resources: ReadonlySet<Manifest>;
  /** Its own and those of its components, each with the kind and the name that it is for, as far as it says. */
  readonly patches: readonly { object: Manifest; target: unknown }[];
  readonly generated: readonly Manifest[];
}

function isTarget(patch: Manifest, target: unknown, resource: Manifest): boolean {
  const kind = target ? stringAt(target, ['kind']) : kindOf(patch);
  const name = target ? stringAt(target, ['name']) : nameOf(patch);
  return (!kind || kind === kindOf(resource)) && (!name || name === nameOf(resource) || /[*|(]/.test(name));
}

export function mergingsOf(objects: Manifest[], about: (object: Manifest) => SourceInfo): Map<Manifest, Merging> {
  const mergings = new Map<Manifest, Merging>();
  const pathOf = (object: Manifest): string => posix.normalize(about(object).file?.replaceAll('\\', '/') ?? '');
  const documents = objects.filter((object) => !nestingOf(object));
  const kustomizations = documents.filter((object) => KUSTOMIZATION.test(about(object).file ?? ''));
  if (kustomizations.length === 0) return mergings;
  const byFolder = groupBy(kustomizations, (each) => posix.dirname(pathOf(each)));
  const byFile = groupBy(documents, pathOf);
  const objectsOf = (files: string[]): Manifest[] => files.flatMap((file) => byFile.get(file) ?? []);
  const byHolder = groupBy(objects, (object) => nestingOf(object)?.holder.object);
  const builds = new Map<Manifest, Build>();

  const buildOf = (own: Manifest): Build => {
    const known = builds.get(own);
    if (known) return known;
    // A cycle ends here.
    builds.set(own, { resources: new Set(), patches: [], generated: [] });
    const resolve = (name: unknown): string => posix.join(posix.dirname(pathOf(own)), String(name), '.');
    const named = (key: string): string[] => listAt(own, [key]).map(resolve);
    const resources = ['resources', 'bases'].flatMap(named);
    const inner = [...resources, ...named('components')].flatMap((folder) => byFolder.get(folder) ?? []).map(buildOf);
    const patches = ['patches', 'patchesStrategicMerge', 'patchesJson6902'].flatMap((key) =>
      itemPaths(own, [key]).flatMap((item) => {
        const inline = (byHolder.get(own) ?? []).filter((each) => startsWith(nestingOf(each)?.holder.path ?? [], item));
        const inFile = objectsOf([resolve(stringAt(own, [...item, 'path']) ?? stringAt(own, item))]);
        return [...inline, ...inFile].map((object) => ({ object, target: valueAt(own, [...item, 'target']) }));
      }),
    );
    const generators = ['configMapGenerator', 'secretGenerator'].flatMap((key) => listAt(own, [key]));
    const envFiles = generators.flatMap((each) => [...listAt(each, ['envs']), valueAt(each, ['env'])]).map(resolve);
    const build = {
      resources: new Set([...objectsOf(resources), ...inner.flatMap((each) => [...each.resources])]),
      patches: uniqueBy([...patches, ...inner.flatMap((each) => each.patches)], ({ object }) => object),
      generated: objectsOf(envFiles),
    };
    builds.set(own, build);
    return build;
  };

  const add = (object: Manifest, as: Merging['as'], more: readonly Manifest[]): void => {
    const others = unique([...(mergings.get(object)?.others ?? []), ...more]).filter((each) => each !== object);
    mergings.set(object, { as, others });
  };
  for (const { resources, patches, generated } of kustomizations.map(buildOf)) {
    const proxied = patches.filter(({ object }) => maySetProxy(object));
    for (const patch of patches) add(patch.object, 'patch', []);
    for (const { object: patch, target } of proxied) {
      const bases = [...resources].filter((resource) => isTarget(patch, target, resource));
      add(patch, 'patch', [...bases, ...proxied.map(({ object }) => object)]);
      for (const base of bases) add(base, 'base', [patch]);
    }
    for (const file of generated) add(file, 'env', []);
  }
  return mergings;
}
