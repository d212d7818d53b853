/** The short names of the cluster's Services that a container dials, beyond the URLs in its own arguments and variables. */
import { dataKeys, dataOf, type Inventory, type Manifest, nameOf, namespaceOf, typeOf } from '../../core/documents';
import { isMap, listAt, mapAt, namedItem, remembered, stringAt, unique, valueAt } from '../../core/values';
import { type Environment, serviceDomainOf } from '../../model/reading';
import { isClusterName, mentionsIn } from '../shared/pod-routes';
import { isWithin } from './mounts';
import { type ContainerSlot, HANDLERS, type PodLayout, WORKLOAD_TYPES } from './pods';
import { servicesIn } from './service-mentions';

/** Comments, and what nginx dials: it reads no proxy variable. */
const NOT_DIALLED = /^[ \t]*(?:#|\/\/|;).*|\b(?:proxy|grpc|fastcgi)_pass\s.*/gm;

function textsOf(holder: Manifest, keys: readonly string[]): string[] {
  const texts = keys.flatMap((key) => dataOf(holder, key)?.value ?? []);
  return texts.filter((text) => !text.includes('\0')).map((text) => text.replace(NOT_DIALLED, ''));
}

/** A container also reads what another of its pod may have copied into a volume that they share. */
function mountedTexts(
  object: Manifest,
  { spec, containers }: PodLayout,
  own: ContainerSlot,
  inventory: Inventory,
): { holder: Manifest; texts: string[] }[] {
  const mountsOf = ({ path }: ContainerSlot): readonly unknown[] => listAt(object, [...path, 'volumeMounts']);
  const volumeOf = (mount: unknown): unknown =>
    valueAt(object, namedItem(object, [...(spec ?? []), 'volumes'], stringAt(mount, ['name']) ?? '') ?? ['']);
  const scratch = mountsOf(own)
    .map(volumeOf)
    .filter((volume) => isMap(volume) && 'emptyDir' in volume);
  const preparing = containers.filter(
    (other) =>
      other.path.includes('initContainers') && mountsOf(other).some((mount) => scratch.includes(volumeOf(mount))),
  );
  return [own, ...preparing].flatMap(mountsOf).flatMap((mount) => {
    const volume = volumeOf(mount);
    return [volume, ...listAt(volume, ['projected', 'sources'])].flatMap((each) => {
      const source = valueAt(each, ['configMap']) ?? valueAt(each, ['secret']);
      const name = stringAt(source, ['secretName']) ?? stringAt(source, ['name']);
      const holder = inventory.find(valueAt(each, ['secret']) ? 'Secret' : 'ConfigMap', name, object);
      if (!holder) return [];
      const items = listAt(source, ['items']).map((item) => ['key', 'path'].map((key) => stringAt(item, [key]) ?? ''));
      const subPath = stringAt(mount, ['subPath']);
      const files = (items.length > 0 ? items : dataKeys(holder).map((key) => [key, key])).filter(
        ([, path = '']) => !subPath || isWithin(path, subPath),
      );
      return {
        holder,
        texts: textsOf(
          holder,
          files.map(([key = '']) => key),
        ),
      };
    });
  });
}

/** Puts the pod's namespace in the place of the variables that get it from the downward API. */
function namespaceFiller(object: Manifest, { path }: ContainerSlot): (text: string) => string {
  const namespace = namespaceOf(object);
  const names = listAt(object, [...path, 'env'])
    .filter((item) => stringAt(item, ['valueFrom', 'fieldRef', 'fieldPath']) === 'metadata.namespace')
    .map((item) => stringAt(item, ['name']));
  if (!namespace || names.length === 0) return (text) => text;
  // Only as a later label of a host: a namespace is often named as one of its Services is.
  return (text) =>
    text.replace(/(?<=\.)\$(?:\(\w+\)|\{\w+\}|\w+)/g, (reference) =>
      names.includes(reference.replace(/\W/g, '')) ? namespace : reference,
    );
}

/** Hosts as they are dialled. One that starts with a dot stands for each pod of a headless Service. */
export function dialledServices(
  object: Manifest,
  layout: PodLayout,
  slot: ContainerSlot,
  { variables }: Environment,
  inventory: Inventory,
): string[] {
  const mounted = mountedTexts(object, layout, slot, inventory);
  const commands = [['command'], ['args'], ...HANDLERS.map((handler) => [...handler, 'exec', 'command'])].map((path) =>
    listAt(object, [...slot.path, ...path]).join(' '),
  );
  const values = [...variables].flatMap(([name, { value }]) =>
    value && !/_proxy$/i.test(name) ? `${name}=${value.replace(/nonProxyHosts=\S*/, '')}` : [],
  );
  const reader = { namespace: namespaceOf(object), inventory };
  const labels = mapAt(object, [...(layout.metadata ?? ['metadata']), 'labels']);
  const fill = namespaceFiller(object, slot);
  const ofInput = [
    ...[...commands, ...values].flatMap((text) => servicesIn(fill(text), { ...reader, labels })),
    ...mounted.flatMap(({ texts }) => texts).flatMap((text) => servicesIn(fill(text), reader)),
  ];
  // Another chart's Service is known by its name alone, which is not taken from a Secret, as it would be shown.
  const open = mounted.flatMap(({ holder, texts }) => (holder.kind === 'Secret' ? [] : texts));
  const others = mentionsIn([...open, ...commands.slice(2)]).filter(
    (target) =>
      !target.isGuessed &&
      !target.bare &&
      !/^localhost$|\.svc\b/.test(target.host) &&
      isClusterName(target, serviceDomainOf(object).value, object, inventory),
  );
  return unique([...ofInput, ...others.map(({ host }) => host)]);
}

/** The Services that are named by URL in a namespace's objects which no pod mounts. A controller reads those from the API. */
export function servicesInSettings(namespace: string | undefined, inventory: Inventory): string[] {
  return remembered(inventory, `services in the settings of ${namespace}`, () => {
    const objects = inventory.objects.filter((object) => namespaceOf(object) === namespace);
    const isWorkload = (object: Manifest): boolean => WORKLOAD_TYPES.includes(typeOf(object));
    const references = objects
      .filter(isWorkload)
      .map(({ spec }) => JSON.stringify(spec))
      .join();
    const mounted = new Set(
      [...references.matchAll(/"(?:(?:configMap|secret)\w*":\{[^{}]*"name|secretName)":"([^"]+)"/g)].map(
        ([, name]) => name,
      ),
    );
    const texts = objects.flatMap((object) => {
      if (['ConfigMap', 'Secret'].includes(typeOf(object)))
        return mounted.has(nameOf(object)) ? [] : textsOf(object, dataKeys(object));
      return isWorkload(object) ? [] : JSON.stringify(object.spec ?? '');
    });
    return unique(texts.flatMap((text) => servicesIn(text, { namespace, inventory, onlyUrls: true })));
  });
}
