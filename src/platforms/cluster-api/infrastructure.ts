/** Reads a cluster's infrastructure by its provider's row. */
import { dataOf, type Field, fieldAt, groupOf, type Inventory, kindOf, type Manifest } from '../../core/documents';
import { BITS, type Cidr, cidrOf, overlaps, parseRange } from '../../core/network/address';
import { isMap, listAt, loadYaml, type Path, stringAt, stringsIn, uniqueBy, valueAt } from '../../core/values';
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
  /** Those that the control plane may be on. */
  readonly controlPlaneNetworks: readonly Network[];
  readonly machineTemplates: readonly Manifest[];
  readonly endpoint: LaterEndpoint & { readonly host?: Field };
}

export function hasGateway({ provider }: Topology & { readonly provider?: ProviderFacts }): boolean {
  return provider?.spec !== undefined && provider.row?.makesGateway?.(provider.spec) === true;
}

/** An object without a namespace is cluster-wide, or gets one when it is applied. */
export function findBeside(type: string, name: string | undefined, from: Manifest, all: Inventory): Manifest[] {
  const found = all.find(type, name, from) ?? all.find(type, name, from, '');
  return found ? [found] : [];
}

/** Of a reference of either API version, or of an object. Templates that were converted by hand have a version in `apiGroup`. */
export function typeIn(reference: unknown): string {
  const group = stringAt(reference, ['apiGroup'])?.split('/')[0] ?? groupOf(valueAt(reference, ['apiVersion']));
  return `${stringAt(reference, ['kind']) ?? ''}.${group}`;
}

/** The paths that a dotted one stands for. */
function expand(object: Manifest, base: Path, dotted: string): Path[] {
  const step = (path: Path, key: string): Path[] =>
    key === '*' ? listAt(object, path).map((_, index) => [...path, index]) : [[...path, key]];
  return dotted.split('.').reduce((paths, key) => paths.flatMap((path) => step(path, key)), [base]);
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

/** A control plane's or a pool's. Each provider and API version has the reference at another depth. */
function machineTemplatesOf(owner: Manifest, inventory: Inventory): Manifest[] {
  const holders = [['machineTemplate', 'spec'], ['machineTemplate'], ['template', 'spec'], []];
  const references = holders.map((path) => valueAt(owner, ['spec', ...path, 'infrastructureRef'])).filter(isMap);
  return references.flatMap((each) => findBeside(typeIn(each), stringAt(each, ['name']), owner, inventory));
}

/** A pool is often named without its kind, and on Metal3 by a template of its own. */
function poolNetworks(templates: readonly Manifest[], inventory: Inventory): Network[] {
  const namedBy = (objects: readonly Manifest[], type: string): Manifest[] =>
    (inventory.ofType(type).length > 0 ? objects : []).flatMap((object) =>
      stringsIn(object.spec)
        .filter(([path]) => /pool|dataTemplate/i.test(path.join()))
        .flatMap(([, name]) => findBeside(type, name, object, inventory)),
    );
  const users = [...templates, ...namedBy(templates, 'Metal3DataTemplate.infrastructure.cluster.x-k8s.io')];
  return Object.entries(ADDRESS_POOLS).flatMap(([type, at]) =>
    namedBy(users, type).flatMap((pool) => expand(pool, [], at).flatMap((path) => networksAt(pool, path))),
  );
}

function serverInSecret(row: Provider | undefined, object: Manifest, base: Path, inventory: Inventory): Field[] {
  const [nameAt, key = '', ...path] = row?.secret?.(valueAt(object, base)) ?? [];
  const name = nameAt && stringAt(object, [...base, ...nameAt.split('.')]);
  const [field] = findBeside('Secret', name, object, inventory).map((secret) => dataOf(secret, key));
  try {
    const value = field && stringAt(loadYaml(field.value), path);
    // The place is that of the reference, as nothing else of the Secret may be shown.
    return value && nameAt ? [{ value, place: { object, path: [...base, ...nameAt.split('.')] } }] : [];
  } catch {
    return [];
  }
}

/** `infrastructure` is the provider's cluster object, or a class's template of it. */
export function providerFacts(
  cluster: Manifest,
  infrastructure: Manifest | undefined,
  { controlPlane, pools = [] }: { controlPlane?: Manifest; pools?: readonly Manifest[] },
  inventory: Inventory,
): ProviderFacts {
  const object = infrastructure ?? {};
  const type = typeIn(infrastructure ?? valueAt(cluster, ['spec', 'infrastructureRef'])).replace('Template.', '.');
  const base = kindOf(object).endsWith('Template') ? ['spec', 'template', 'spec'] : ['spec'];
  const [row, spec] = [PROVIDERS[type], valueAt(object, base)];
  const paths = (dotted: readonly string[] = []): Path[] => dotted.flatMap((each) => expand(object, base, each));
  const [ofPlane = [], ofPools = []] = [controlPlane ? [controlPlane] : [], pools].map((owners) =>
    owners.flatMap((owner) => machineTemplatesOf(owner, inventory)),
  );

  const own = paths(row?.networks?.(spec)).flatMap((path) => networksAt(object, path));
  for (const cidr of cidrAround((infrastructure && row?.defaultNetwork?.(spec)) ?? '', 0))
    own.push({ role: 'machines', cidr, place: { object, path: base }, origin: 'provider' });
  const given = annotatedNetworks(cluster, 'machines');
  const networksOf = (templates: readonly Manifest[]): Network[] =>
    uniqueBy([...own, ...poolNetworks(templates, inventory)], ({ cidr }) => cidr.text).filter(
      ({ cidr }) => !given.some((other) => overlaps(other.cidr, cidr)),
    );

  const servers = [
    ...paths(row ? row.servers : ['server']).map((path) => fieldAt(object, path)),
    // A machine may be in another vCenter than its cluster.
    ...[...ofPlane, ...ofPools].map((template) => fieldAt(template, ['spec', 'template', 'spec', 'server'])),
    ...serverInSecret(row, object, base, inventory),
  ].filter((field) => field !== undefined);
  const endpoint = row?.endpoint?.(spec) ?? {};
  const [host] = paths(endpoint.at ? [endpoint.at] : []).map((path) => fieldAt(object, path));
  return {
    kind: type.replace(/\..*/, ''),
    row,
    spec,
    servers: uniqueBy(servers, ({ value }) => value),
    networks: networksOf([...ofPlane, ...ofPools]),
    controlPlaneNetworks: networksOf(ofPlane),
    machineTemplates: [...ofPlane, ...ofPools],
    endpoint: { ...endpoint, host },
  };
}
