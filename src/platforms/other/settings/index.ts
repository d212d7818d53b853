/** The settings of whatever no platform reads: values, custom resources, patches and the files of a machine. */
import { posix } from 'node:path';
import { fieldAt, type Inventory, type Manifest, TEXT_FILE } from '../../../core/documents';
import { groupBy, remembered, stringAt } from '../../../core/values';
import { type DetectedSetting, isActive, mergeRoutes, type Platform } from '../../../model';
import { fileNameOf, maySetProxy } from '../../../model/reading';
import { serviceOf } from './host-files';
import { shapesIn } from './shapes';
import { settingsInTexts } from './texts';
import { sourceEgress } from '../../workload/controllers';
import { withUse } from './uses';

/** The other files of its service are its parts. Only the first of them has settings. */
function readTextFile(object: Manifest, inventory: Inventory): [DetectedSetting[], parts: Manifest[]] {
  const serviceAt = (each: Manifest): string | undefined => serviceOf(stringAt(each, ['path']) ?? '');
  const service = serviceAt(object);
  const files = inventory.beside(TEXT_FILE, object);
  const [first = object, ...parts] =
    (service && remembered(files, 'by service', () => groupBy(files, serviceAt)).get(service)) || [];
  const contents = first === object ? [object, ...parts].flatMap((each) => fieldAt(each, ['content']) ?? []) : [];
  const texts = contents.map((text) => {
    const name = fileNameOf(text.place).replaceAll('\\', '/');
    return { name, text, label: posix.basename(name) };
  });
  return [settingsInTexts(texts, inventory.mergingOf(object)?.as === 'env'), parts];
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

/** `platforms` may know some of the settings that it finds. */
export function settings(platforms: readonly Platform[]): Platform {
  const consumers = platforms.flatMap(({ consumer }) => consumer ?? []);
  return {
    id: 'settings',
    name: 'Helm values and node files',
    readers: {},
    readRest(object, paths, inventory) {
      const isFile = object.kind === TEXT_FILE;
      if (!isFile && !maySetProxy(object)) return undefined;
      const [found, parts] = isFile ? readTextFile(object, inventory) : [shapesIn(object, paths, inventory), []];
      if (found.length === 0) return undefined;
      const settings = withListsElsewhere(found, object).map((setting) => withUse(setting, consumers, inventory));
      const routes = mergeRoutes(settings.flatMap((setting) => setting.routes));
      return { role: 'settings', object, parts, networks: [], routes, settings, trust: [] };
    },
    egress: sourceEgress,
  };
}
