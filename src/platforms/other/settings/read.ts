/** The settings of whatever no platform reads: values, custom resources, patches and the files of a machine. */
import { posix } from 'node:path';
import { fieldAt, type Inventory, type Manifest, TEXT_FILE } from '../../../core/documents';
import { groupBy, type Path, remembered, stringAt } from '../../../core/values';
import { type Consumer, isActive, type DetectedSetting, mergeRoutes, type Topology } from '../../../model';
import { fileNameOf, maySetProxy } from '../../../model/reading';
import { serviceOf } from './host-files';
import type { HostFile } from './scripts';
import { shapesIn } from './shapes';
import { createTexts } from './texts';
import { useOf } from './uses';

function hostFileOf(object: Manifest): HostFile[] {
  const text = fieldAt(object, ['content']);
  return text ? [{ name: fileNameOf(text.place).replaceAll('\\', '/'), text }] : [];
}

/** The other files of its service are its parts. Only the first of them has settings. */
function readTextFile(object: Manifest, inventory: Inventory): { found: DetectedSetting[]; parts: Manifest[] } {
  const serviceAt = (each: Manifest): string | undefined => serviceOf(stringAt(each, ['path']) ?? '');
  const service = serviceAt(object);
  const files = inventory.beside(TEXT_FILE, object);
  const [first = object, ...parts] =
    (service && remembered(files, 'by service', () => groupBy(files, serviceAt)).get(service)) || [];
  const texts = createTexts(inventory.mergingOf(object)?.as === 'env');
  for (const file of first === object ? [object, ...parts].flatMap(hostFileOf) : [])
    texts.addFile(file, posix.basename(file.name));
  return { found: texts.settings(), parts };
}

/** A chart may take its URLs in one place and its list in another, and a Secret need hold only what has the login. */
function withListsElsewhere(settings: readonly DetectedSetting[], { kind }: Manifest): DetectedSetting[] {
  const hasLoneList =
    kind === 'Secret' || settings.some((each) => !isActive(each) && each.noProxy.text !== '' && each.prefix === '');
  return settings.map((each) =>
    hasLoneList && each.audience === 'pods' && isActive(each) && each.noProxy.text === ''
      ? { ...each, noProxy: { ...each.noProxy, incomplete: true } }
      : each,
  );
}

export function readSettings(
  object: Manifest,
  paths: readonly Path[],
  inventory: Inventory,
  consumers: readonly Consumer[],
): Topology | undefined {
  const isFile = object.kind === TEXT_FILE;
  if (!isFile && !maySetProxy(object)) return undefined;
  const { found, parts } = isFile
    ? readTextFile(object, inventory)
    : { found: shapesIn(object, paths, inventory), parts: [] };
  const settings = withListsElsewhere(found, object).map((setting) => {
    const use = useOf(setting, consumers, inventory);
    return { ...setting, ...use, diagnostics: [...(setting.diagnostics ?? []), ...(use?.diagnostics ?? [])] };
  });
  const routes = mergeRoutes(settings.flatMap((setting) => setting.routes));
  return settings.length > 0
    ? { role: 'settings', object, parts, networks: [], routes, settings, trust: [] }
    : undefined;
}
