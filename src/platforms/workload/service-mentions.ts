/** Where a text names a Service of the input as something to dial. */
import { type Inventory, type Manifest, nameOf } from '../../core/documents';
import { groupBy, memoize, remembered } from '../../core/values/collections';
import { type Json, listAt, mapAt, numberAt, stringAt } from '../../core/values/json';
import { replacePlaceholders } from '../../core/values/text';
import { NOT_HTTP } from '../shared/pod-routes';
import { inNamespace } from './pods';

/** Whose text it is. */
interface Reader {
  readonly namespace: string | undefined;
  readonly inventory: Inventory;
  /** Only a scheme shows that a name is dialled. */
  readonly onlyUrls?: boolean;
  /** For a pod's arguments and variables: its labels. */
  readonly labels?: Json;
}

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

const HOST_VALUES = valuesOf('host|hostname|server|addr|address|addresse|endpoint|url');
/** With one of these, a program may as well be told its own name. */
const PEER_VALUES = valuesOf('(?:service|svc)(?:[_-]?name)?|target|backend|upstream|peer|seed|node|uri');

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

function spansOf(text: string, values: RegExp): (readonly [number, number])[] {
  return [...text.matchAll(values)].flatMap(({ indices }) => (indices?.[1] ? [indices[1]] : []));
}

function selects(service: Manifest, labels: Json): boolean {
  const wanted = Object.entries(mapAt(service, ['spec', 'selector']));
  return wanted.length > 0 && wanted.every(([key, value]) => labels[key] === value);
}

/** The hosts, as they are dialled. One that starts with a dot stands for each pod of a headless Service. */
export function servicesIn(written: string, reader: Reader): string[] {
  const { inventory, labels, onlyUrls } = reader;
  if (servicesNamed(inventory).size === 0) return [];
  const text = plainText(written);
  const spans = memoize((key: 'hosts' | 'peers') => spansOf(text, key === 'hosts' ? HOST_VALUES : PEER_VALUES));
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
      !/^:(\s|$)/.test(after) && spans(key).some(([start, end]) => start <= index && index < end);
    const isPeer = (): boolean =>
      labels !== undefined && !selects(service, labels) && !after.startsWith('/') && isValue('peers');
    const isBareHost = (): boolean =>
      port
        ? portsOf(service).includes(Number(port)) && !/[/@]$/.test(before)
        : portsOf(service).length > 0 && (isValue('hosts') || AFTER_CLIENT.test(before) || isPeer());
    const isDialled = scheme ? PROXIED_SCHEMES.test(scheme) : !onlyUrls && isBareHost();
    // A pod's name that is filled in later may be any.
    return isDialled ? name.replace(/^[^.]*\0[^.]*/, '') : [];
  });
}
