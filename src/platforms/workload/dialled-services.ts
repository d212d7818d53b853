/** The short names of the cluster's Services that a container dials, beyond the URLs in its own arguments and variables. */
import { dataKeys, dataOf, type Inventory, type Manifest, nameOf, namespaceOf, typeOf } from '../../core/documents';
import { groupBy, memoize, remembered, unique } from '../../core/values/collections';
import {
  isMap,
  type Json,
  listAt,
  mapAt,
  namedItem,
  numberAt,
  type Path,
  stringAt,
  valueAt,
} from '../../core/values/json';
import { replacePlaceholders } from '../../core/values/text';
import { type Environment, serviceDomainOf } from '../../model/reading';
import { isClusterName, OWN_ADDRESS_KEY, mentionsIn, NOT_HTTP } from '../shared/pod-routes';
import { contentOf, isWithin } from './mounts';
import { HANDLERS, inNamespace, type PodContainer, WORKLOAD_TYPES } from './pods';

/** Whose text it is. */
interface Reader {
  readonly namespace: string | undefined;
  readonly inventory: Inventory;
  /** Only a scheme shows that a name is dialled. */
  readonly onlyUrls?: boolean;
  /** For a pod's arguments and variables: its labels. */
  readonly labels?: Json;
}

/** Comments, and what nginx dials: it reads no proxy variable. */
const NOT_DIALLED = /^[ \t]*(?:#|\/\/|;).*|\b(?:proxy|grpc|fastcgi)_pass\s.*/gm;
/** The name of a ConfigMap or a Secret, in a pod's spec as JSON. */
const REFERENCE = /"(?:(?:configMap|secret)\w*":\{[^{}]*"name|secretName)":"([^"]+)"/g;
/** Stands for what is filled in later. */
const LATER = '\0';
const NAME = /(?<![\w.\0-])[a-z0-9\0][a-z0-9.\0-]{0,252}(?![\w.\0-])/g;
const SCHEME = /([a-z][a-z0-9+]*):\/\/\/?(?:[^\s/]*@)?$/i;
const PROXIED_SCHEMES = /^(https?|grpcs?|wss?|h2c|dns)$/i;
const AFTER_CLIENT = /\b(?:curl|wget) [^|;&\n]*(?<= )$/i;
/** A second label that is more likely the end of a public name than a namespace. */
const PUBLIC_SUFFIX = /^([a-z]{2}|com|net|org|edu|gov|mil|int|info|biz)$/;

/** A key, and as the first group its value: one host, or a list of them with commas or in YAML's dashes. */
function valuesOf(keys: string): RegExp {
  const item = String.raw`[\w.\0-]{1,253}(?::\d{1,5})?`;
  const dash = String.raw`\r?\n\s{0,80}- ["']?`;
  const next = String.raw`["']?(?: ?[,;]\s{0,80}["']?|[ \t]{0,80}${dash})`;
  const start = String.raw`(?::[ \t]{0,80}${dash}|\s{0,80}[:= ][\s["']{0,80})`;
  return new RegExp(String.raw`(?:${keys})s?(?=["']?${start}(${item}(?:${next}${item}){0,200}))`, 'dgi');
}

const VALUES = {
  hosts: valuesOf('host|hostname|server|addr|address|addresse|endpoint|url'),
  // With one of these, a program may as well be told its own name.
  peers: valuesOf('(?:service|svc)(?:[_-]?name)?|target|backend|upstream|peer|seed|node|uri'),
};

function servicesNamed(inventory: Inventory): ReadonlyMap<string, readonly Manifest[]> {
  return remembered(inventory, 'services', () => groupBy(inventory.ofType('Service'), nameOf));
}

/** Those that may speak HTTP or gRPC. */
function portsOf(service: Manifest): number[] {
  const ports = listAt(service, ['spec', 'ports']).flatMap((item) => numberAt(item, ['port']) ?? []);
  return ports.length > 0 ? ports.filter((port) => !NOT_HTTP.includes(port)) : [80];
}

/** Where no manifest names the release's namespace, `web.shop` must be told from a public site by how it is dialled. */
function mayBeNamespace(label: string, service: Manifest, port: number | undefined): boolean {
  if (label === 'svc' || label.includes(LATER)) return false;
  if (label === 'default') return true;
  if (port === undefined) return !PUBLIC_SUFFIX.test(label);
  return portsOf(service).includes(port) && port !== 443 && (port !== 80 || !PUBLIC_SUFFIX.test(label));
}

/** `web`, `web.shop`, and for a headless Service each with a pod's name in front. */
function serviceAt(name: string, port: number | undefined, { namespace, inventory }: Reader): Manifest | undefined {
  const labels = name.split('.');
  const readings = [0, 1].filter((start) => [1, 2].includes(labels.length - start));
  return readings.flatMap<Manifest>((start) => {
    const all = servicesNamed(inventory).get(labels[start] ?? '') ?? [];
    const wanted = labels[start + 1] ?? namespace;
    // A chart may leave the namespace to its release.
    const isThere = (service: Manifest): boolean =>
      namespace === undefined ? mayBeNamespace(wanted ?? '', service, port) : namespace === wanted;
    const found =
      wanted === undefined ? all : [...inNamespace(all, wanted), ...inNamespace(all, undefined).filter(isThere)];
    return found.find((service) => start === 0 || stringAt(service, ['spec', 'clusterIP']) === 'None') ?? [];
  })[0];
}

/** With XML's elements as keys, JSON's slashes bare, and one mark for whatever is filled in later. */
function plainText(written: string): string {
  const text = written
    .replace(/<([\w.-]{1,80})>([^<>]{1,300})<\/\1>/g, ' $1: $2\n')
    .replaceAll('\\/', '/')
    // Neither a key in capitals nor a shell's command in $( ) is a placeholder.
    .replace(/\b[A-Z][A-Z0-9_]{0,100}(?=: )/g, (key) => key.toLowerCase())
    .replace(/\$\((?=\w+ )/g, '(');
  return replacePlaceholders(text, LATER).replace(/\$\w+|\{\d+(?:\.{2,3}\d+|(?:,\d+)+)\}|%[ds](?=\.)/g, LATER);
}

/** Where a text names a Service of the input as something to dial. */
function servicesIn(written: string, reader: Reader): string[] {
  const { inventory, labels, onlyUrls } = reader;
  if (servicesNamed(inventory).size === 0) return [];
  const text = plainText(written);
  const spans = memoize((key: 'hosts' | 'peers') => [...text.matchAll(VALUES[key])].map(({ indices }) => indices?.[1]));
  return [...text.matchAll(NAME)].flatMap(({ 0: name, index }) => {
    if (!name.split('.', 2).some((label) => servicesNamed(inventory).has(label))) return [];
    const before = text.slice(Math.max(0, index - 200), index);
    const after = text.slice(index + name.length, index + name.length + 7);
    const scheme = SCHEME.exec(before)?.[1];
    const port = /^:(\d+)/.exec(after)?.[1];
    const usualPort = scheme === undefined ? undefined : /^(https|wss|grpcs)$/i.test(scheme) ? 443 : 80;
    const service = serviceAt(name, port ? Number(port) : usualPort, reader);
    if (!service) return [];
    const isValue = (key: 'hosts' | 'peers'): boolean =>
      !/^:(\s|$)/.test(after) && spans(key).some((span) => span && span[0] <= index && index < span[1]);
    const selector = Object.entries(mapAt(service, ['spec', 'selector']));
    const isOwn = selector.length > 0 && selector.every(([key, value]) => labels?.[key] === value);
    const isPeer = (): boolean => labels !== undefined && !isOwn && !after.startsWith('/') && isValue('peers');
    const isBareHost = (): boolean =>
      port
        ? portsOf(service).includes(Number(port)) && !/[/@]$/.test(before)
        : portsOf(service).length > 0 && (isValue('hosts') || AFTER_CLIENT.test(before) || isPeer());
    const isDialled = scheme ? PROXIED_SCHEMES.test(scheme) : !onlyUrls && isBareHost();
    // A pod's name that is filled in later may be any.
    return isDialled ? name.replace(/^[^.]*\0[^.]*/, '') : [];
  });
}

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
    return sources.flatMap((source) => {
      const { holder, files = [] } = contentOf(container, source) ?? {};
      const keys = files.filter(([name]) => !subPath || isWithin(name, subPath)).map(([, key]) => key);
      return holder ? { holder, texts: textsOf(holder, keys) } : [];
    });
  });
}

/** Puts the pod's namespace in the place of the variables that get it from the downward API. */
function namespaceFiller({ object, path }: PodContainer): (text: string) => string {
  const namespace = namespaceOf(object);
  const names = listAt(object, [...path, 'env'])
    .filter((item) => stringAt(item, ['valueFrom', 'fieldRef', 'fieldPath']) === 'metadata.namespace')
    .map((item) => stringAt(item, ['name']));
  const fill = (reference: string): string => (names.includes(reference.replace(/\W/g, '')) && namespace) || reference;
  // Only as a later label of a host: a namespace is often named as one of its Services is.
  return (text) => (names.length > 0 ? text.replace(/(?<=\.)\$(?:\(\w+\)|\{\w+\}|\w+)/g, fill) : text);
}

const OWN_ADDRESS = new RegExp(
  String.raw`(?:${OWN_ADDRESS_KEY.source})[\w-]{0,40}["']?(?::\s{0,80}(?:- )?|[= ])\S+`,
  'gi',
);

/** A text without the settings that tell a server its own address. */
export function withoutOwnAddresses(text: string): string {
  return text.replace(OWN_ADDRESS, '');
}

/**
 * Hosts as they are dialled. One that starts with a dot stands for each pod of a headless Service.
 * A generated list takes every such name, while a finding needs a call, so `check` narrows each text first.
 */
export function dialledServices(
  container: PodContainer,
  { variables }: Environment,
  narrow = (text: string): string => text,
): string[] {
  const { object, layout, inventory } = container;
  const mounted = mountedTexts(container).map(({ holder, texts }) => ({ holder, texts: texts.map(narrow) }));
  const paths = [['command'], ['args'], ...HANDLERS.map((handler) => [...handler, 'exec', 'command'])];
  const commands = paths.map((path) => listAt(object, [...container.path, ...path]).join(' '));
  const values = [...variables].flatMap(([name, { value }]) =>
    value && !/_proxy$/i.test(name) ? `${name}=${value.replace(/nonProxyHosts=\S*/, '')}` : [],
  );
  const reader = { namespace: namespaceOf(object), inventory };
  const labels = mapAt(object, [...(layout.metadata ?? ['metadata']), 'labels']);
  const fill = namespaceFiller(container);
  const ofInput = [
    ...[...commands, ...values].flatMap((text) => servicesIn(fill(narrow(text)), { ...reader, labels })),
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
