/** Reads a cluster's infrastructure by its provider's row. */
import { dataOf, type Field, fieldAt, groupOf, type Inventory, kindOf, type Manifest } from '../../core/documents';
import { BITS, type Cidr, cidrOf, overlaps, parseRange } from '../../core/network';
import { isMap, listAt, parseYaml, type Path, stringAt, stringsIn, uniqueBy, valueAt } from '../../core/values';
import type { Network, Topology } from '../../model';
import { annotatedNetworks } from '../../model/reading';
import { ADDRESS_POOLS, type LaterEndpoint, type Provider, PROVIDERS } from './providers';

export interface ProviderFacts {
  /** That of the provider's cluster object, even if only the reference to it is in the input. */
  readonly kind: string;
  readonly row?: Provider;
  /** The spec of that object. */
  readonly spec?: unknown;
  /** vCenter, Keystone, Prism and their like, each as a host or a URL. */
  readonly servers: readonly Field[];
  /** The machine networks, less those that the user's own stand for. */
  readonly networks: readonly Network[];
  readonly machineTemplates: readonly Manifest[];
  readonly endpoint: LaterEndpoint & { readonly host?: Field };
}

export function hasGateway({ provider }: Topology & { readonly provider?: ProviderFacts }): boolean {
  return provider?.spec !== undefined && provider.row?.makesGateway?.(provider.spec) === true;
}

/** An object without a namespace is cluster-wide, or gets one when it is applied. */
export function findBeside(type: string, name: unknown, from: Manifest, all: Inventory): Manifest | undefined {
  return typeof name === 'string' ? (all.find(type, name, from) ?? all.find(type, name, from, '')) : undefined;
}

/** Of a reference of either API version, or of an object. Templates that were converted by hand have a version in `apiGroup`. */
function typeIn(reference: unknown): string {
  const group = stringAt(reference, ['apiGroup'])?.split('/')[0] ?? groupOf(valueAt(reference, ['apiVersion']));
  return `${stringAt(reference, ['kind']) ?? ''}.${group}`;
}

export function follow(from: Manifest, path: Path, inventory: Inventory): Manifest | undefined {
  const reference = valueAt(from, path);
  return inventory.find(typeIn(reference), stringAt(reference, ['name']), from);
}

/** A control plane's or a pool's. Each provider and API version has the reference at another depth. */
export function machineTemplateOf(owner: Manifest, inventory: Inventory): Manifest | undefined {
  const holders = [['machineTemplate', 'spec'], ['machineTemplate'], ['template', 'spec'], []];
  const path = holders.map((each) => ['spec', ...each, 'infrastructureRef']).find((each) => valueAt(owner, each));
  return path && kindOf(owner) !== 'Cluster' ? follow(owner, path, inventory) : undefined;
}

/** The paths that a dotted one stands for. */
function expand(object: Manifest, dotted: string): Path[] {
  const step = (path: Path, key: string): Path[] =>
    key === '*' ? listAt(object, path).map((_, index) => [...path, index]) : [[...path, key]];
  return dotted.split('.').reduce<Path[]>((paths, key) => paths.flatMap((path) => step(path, key)), [[]]);
}

/** The smallest CIDR of at most that prefix length around an address, a CIDR, or `first-last`. */
function cidrAround(text: string, prefix: number): Cidr[] {
  const [first, last = first] = text.split('-').map((part) => parseRange(part.trim()));
  if (!first || first.family !== last?.family) return [];
  const differing = first.first ^ last.last;
  const shared = BITS[first.family] - (differing === 0n ? 0 : differing.toString(2).length);
  const { text: canonical } = cidrOf(first.written, prefix > 0 ? Math.min(prefix, shared) : shared);
  return [parseRange(canonical) ?? first];
}

/** Of a CIDR, or of a pool: its nodes are on the whole subnet that its prefix gives them. */
function networksAt(object: Manifest, path: Path): Network[] {
  const value = valueAt(object, path);
  const range = ['start', 'end'].flatMap((key) => stringAt(value, [key]) ?? []).join('-');
  const texts = isMap(value) ? [...listAt(value, ['addresses']), value.subnet ?? range] : [value];
  const prefix = Number(valueAt(value, ['prefix']) ?? valueAt(object, ['spec', 'prefix']));
  const cidrs = texts.flatMap((text) => (typeof text === 'string' ? cidrAround(text, prefix) : []));
  return cidrs.map((cidr) => ({ role: 'machines', cidr, place: { object, path }, origin: 'provider' }));
}

/** A pool is often named without its kind, and on Metal3 by a template of its own. */
function poolNetworks(templates: readonly Manifest[], inventory: Inventory): Network[] {
  const namedBy = (objects: readonly Manifest[], type: string): Manifest[] =>
    (inventory.ofType(type).length > 0 ? objects : []).flatMap((object) =>
      stringsIn(object.spec)
        .filter(([path]) => /pool|dataTemplate/i.test(path.join()))
        .flatMap<Manifest>(([, name]) => findBeside(type, name, object, inventory) ?? []),
    );
  const users = [...templates, ...namedBy(templates, 'Metal3DataTemplate.infrastructure.cluster.x-k8s.io')];
  return Object.entries(ADDRESS_POOLS).flatMap(([type, at]) =>
    namedBy(users, type).flatMap((pool) => expand(pool, at).flatMap((path) => networksAt(pool, path))),
  );
}

function serverInSecret(row: Provider | undefined, object: Manifest, inventory: Inventory): Field | undefined {
  const [nameAt, key = '', ...path] = row?.secret?.(object.spec) ?? [];
  const reference = nameAt ? fieldAt(object, ['spec', ...nameAt.split('.')]) : undefined;
  const secret = reference && findBeside('Secret', reference.value, object, inventory);
  const value = secret && stringAt(parseYaml(dataOf(secret, key)?.value ?? ''), path);
  // The place is that of the reference, as nothing else of the Secret may be shown.
  return value ? { value, place: reference.place } : undefined;
}

/** `infrastructure` is the provider's cluster object, and `owners` are the control plane and the pools. */
export function providerFacts(
  cluster: Manifest,
  infrastructure: Manifest | undefined,
  owners: readonly Manifest[],
  inventory: Inventory,
): ProviderFacts {
  const object = infrastructure ?? {};
  const type = typeIn(infrastructure ?? valueAt(cluster, ['spec', 'infrastructureRef']));
  const [row, { spec }] = [PROVIDERS[type], object];
  const paths = (dotted: readonly string[] = []): Path[] => dotted.flatMap((each) => expand(object, `spec.${each}`));
  const machineTemplates = owners.flatMap<Manifest>((owner) => machineTemplateOf(owner, inventory) ?? []);

  const own = paths(row?.networks?.(spec)).flatMap((path) => networksAt(object, path));
  for (const cidr of cidrAround((infrastructure && row?.defaultNetwork?.(spec)) ?? '', 0))
    own.push({ role: 'machines', cidr, place: { object, path: ['spec'] }, origin: 'provider' });
  const given = annotatedNetworks(cluster, 'machines');
  const networks = uniqueBy([...own, ...poolNetworks(machineTemplates, inventory)], ({ cidr }) => cidr.text);

  const servers = [
    ...paths(row ? row.servers : ['server']).map((path) => fieldAt(object, path)),
    // A machine may be in another vCenter than its cluster.
    ...machineTemplates.map((template) => fieldAt(template, ['spec', 'template', 'spec', 'server'])),
    serverInSecret(row, object, inventory),
  ].filter((field) => field !== undefined);
  const endpoint = row?.endpoint?.(spec) ?? {};
  const [host] = paths(endpoint.at ? [endpoint.at] : []).map((path) => fieldAt(object, path));
  return {
    kind: type.replace(/\..*/, ''),
    row,
    spec,
    servers: uniqueBy(servers, ({ value }) => value),
    networks: networks.filter(({ cidr }) => !given.some((other) => overlaps(other.cidr, cidr))),
    machineTemplates,
    endpoint: { ...endpoint, host },
  };
}
