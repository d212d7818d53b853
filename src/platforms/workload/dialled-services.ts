/** The short names of the cluster's Services that a container dials, beyond the URLs in its own arguments and variables. */
import { dataKeys, dataOf, type Inventory, type Manifest, nameOf, namespaceOf, typeOf } from '../../core/documents';
import { isMap, listAt, mapAt, namedItem, type Path, remembered, stringAt, unique, valueAt } from '../../core/values';
import { type Environment, serviceDomainOf } from '../../model/reading';
import { isClusterName, mentionsIn } from '../shared/pod-routes';
import { contentOf, isWithin } from './mounts';
import { HANDLERS, inNamespace, type PodContainer, WORKLOAD_TYPES } from './pods';
import { servicesIn } from './service-mentions';

/** Comments, and what nginx dials: it reads no proxy variable. */
const NOT_DIALLED = /^[ \t]*(?:#|\/\/|;).*|\b(?:proxy|grpc|fastcgi)_pass\s.*/gm;
/** The name of a ConfigMap or a Secret, in a pod's spec as JSON. */
const REFERENCE = /"(?:(?:configMap|secret)\w*":\{[^{}]*"name|secretName)":"([^"]+)"/g;

function textsOf(holder: Manifest, keys: readonly string[]): string[] {
  const texts = keys.flatMap((key) => dataOf(holder, key)?.value ?? []);
  return texts.filter((text) => !text.includes('\0')).map((text) => text.replace(NOT_DIALLED, ''));
}

/** A container also reads what another of its pod may have copied into a volume that they share. */
function mountedTexts(container: PodContainer): { holder: Manifest; texts: string[] }[] {
  const { object, layout } = container;
  const mountsOf = ({ path }: { path: Path }): readonly unknown[] => listAt(object, [...path, 'volumeMounts']);
  const volumeOf = (mount: unknown): unknown =>
    valueAt(object, namedItem(object, [...(layout.spec ?? []), 'volumes'], stringAt(mount, ['name']) ?? '') ?? ['']);
  const volumes = mountsOf(container).map(volumeOf);
  const isShared = (volume: unknown): boolean => isMap(volume) && 'emptyDir' in volume && volumes.includes(volume);
  const preparing = layout.containers.filter(
    (other) => other.path.includes('initContainers') && mountsOf(other).map(volumeOf).some(isShared),
  );
  return [container, ...preparing].flatMap(mountsOf).flatMap((mount) => {
    const [volume, subPath] = [volumeOf(mount), stringAt(mount, ['subPath'])];
    const sources = [volume, ...listAt(volume, ['projected', 'sources'])];
    return sources
      .flatMap((source) => contentOf(container, source) ?? [])
      .map(({ holder, files }) => {
        const keys = files.filter(([name]) => !subPath || isWithin(name, subPath)).map(([, key]) => key);
        return { holder, texts: textsOf(holder, keys) };
      });
  });
}

/** Puts the pod's namespace in the place of the variables that get it from the downward API. */
function namespaceFiller({ object, path }: PodContainer): (text: string) => string {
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
export function dialledServices(container: PodContainer, { variables }: Environment): string[] {
  const { object, layout, inventory } = container;
  const mounted = mountedTexts(container);
  const commands = [['command'], ['args'], ...HANDLERS.map((handler) => [...handler, 'exec', 'command'])].map((path) =>
    listAt(object, [...container.path, ...path]).join(' '),
  );
  const values = [...variables].flatMap(([name, { value }]) =>
    value && !/_proxy$/i.test(name) ? `${name}=${value.replace(/nonProxyHosts=\S*/, '')}` : [],
  );
  const reader = { namespace: namespaceOf(object), inventory };
  const labels = mapAt(object, [...(layout.metadata ?? ['metadata']), 'labels']);
  const fill = namespaceFiller(container);
  const ofInput = [
    ...[...commands, ...values].flatMap((text) => servicesIn(fill(text), { ...reader, labels })),
    ...mounted.flatMap(({ texts }) => texts).flatMap((text) => servicesIn(fill(text), reader)),
  ];
  // Another chart's Service is known by its name alone, which is not taken from a Secret, as it would be shown.
  const open = mounted.flatMap(({ holder, texts }) => (holder.kind === 'Secret' ? [] : texts));
  const others = mentionsIn([...open, ...commands.slice(2)])
    .filter(({ isGuessed, bare, host }) => !isGuessed && !bare && !/^localhost$|\.svc\b/.test(host))
    .filter((target) => isClusterName(target, serviceDomainOf(object).value, object, inventory));
  return unique([...ofInput, ...others.map(({ host }) => host)]);
}

/** The Services that are named by URL in a namespace's objects which no pod mounts. A controller reads those from the API. */
export function servicesInSettings(namespace: string | undefined, inventory: Inventory): string[] {
  return remembered(inventory, `services in the settings of ${namespace}`, () => {
    const objects = inNamespace(inventory.objects, namespace);
    const isWorkload = (object: Manifest): boolean => WORKLOAD_TYPES.includes(typeOf(object));
    const specs = JSON.stringify(objects.filter(isWorkload).map(({ spec }) => spec));
    const mounted = new Set([...specs.matchAll(REFERENCE)].map(([, name]) => name));
    const texts = objects.flatMap((object) => {
      if (['ConfigMap', 'Secret'].includes(typeOf(object)))
        return mounted.has(nameOf(object)) ? [] : textsOf(object, dataKeys(object));
      return isWorkload(object) ? [] : JSON.stringify(object.spec ?? '');
    });
    return unique(texts.flatMap((text) => servicesIn(text, { namespace, inventory, onlyUrls: true })));
  });
}
