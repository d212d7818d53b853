/** Writes the proxy into objects that have one proxy block: a hub's Proxy, and what it holds for its hosts and agents. */
import { annotate, ANNOTATIONS, type Inventory, LOGIN_REVISION } from '../core/documents';
import { kindOf, type Manifest, nameOf, namespaceOf, typeOf } from '../core/documents/manifest';
import { setAt, unique } from '../core/values';
import { entriesOf, type PlatformTopology, readPlatform, type Route, type Topology } from '../model';
import { coverageBy } from '../model/clients';
import { type CommonProps, listFor, type ProxyRequest, urlsFor } from '../model/writing';
import { type AnnotatedProp, type BlockKind, type Generated, NOTHING } from '../model/writing/kinds';
import { BLOCK_KINDS, MANAGEMENT_ANNOTATION, withInlineLogin } from '../platforms/generators';
import { isComplete } from './audit';
import { mirrorHostsOf, recordBeside } from './inputs';
import { cidrsOf } from './pods';

type BlockProps = Pick<CommonProps, 'network' | 'registryMirrors' | 'acknowledge'> & {
  readonly managementAppsDomain?: string;
};

interface Block {
  readonly kind: BlockKind;
  readonly topology: PlatformTopology;
}

/** What was written into one cluster or block. */
export interface Written extends Generated {
  readonly topology: PlatformTopology;
}

/** Each kind with its platform, as if that read nothing else. */
const BLOCKS = BLOCK_KINDS.map((kind) => {
  const readers = Object.entries(kind.platform.readers).filter(([type]) => type === kind.type);
  return { ...kind, platform: { ...kind.platform, readers: Object.fromEntries(readers) } };
});

export function blockKindsIn(inventory: Inventory): BlockKind[] {
  return BLOCKS.filter(({ type }) => inventory.ofType(type).length > 0);
}

export function readBlocks(inventory: Inventory): Block[] {
  return blockKindsIn(inventory).flatMap((kind) =>
    readPlatform(kind.platform, inventory).map((topology) => ({ kind, topology })),
  );
}

/** Whether one of some objects is a hub's Proxy, whose list depends on hosted clusters that may be elsewhere. */
export function hasHub(objects: readonly Manifest[]): boolean {
  return objects.some((object) => BLOCK_KINDS.some(({ type, serves }) => serves === 'hub' && type === typeOf(object)));
}

/** Agents run in the cluster that their namespace is named after, and a configuration elsewhere may serve any. */
function servicesOfAgents({ object }: Topology, clusters: readonly Topology[]): string[] {
  const named = clusters.filter((cluster) =>
    [nameOf(cluster.object), namespaceOf(cluster.object)].includes(namespaceOf(object) ?? ''),
  );
  return unique((named.length > 0 ? named : clusters).flatMap((each) => cidrsOf(each, 'services')[0] ?? []));
}

/** A site's networks are those of its clusters, and not of the hub. */
function inputsOf({ kind, topology }: Block, props: BlockProps, clusters: readonly Topology[]): AnnotatedProp[] {
  const { network = {}, managementAppsDomain } = props;
  const hub: AnnotatedProp = [MANAGEMENT_ANNOTATION, ['managementAppsDomain'], managementAppsDomain];
  const mirrors = mirrorHostsOf(props);
  switch (kind.serves) {
    case 'hub':
      return [hub, mirrors, [ANNOTATIONS.loadBalancers, ['network', 'loadBalancers'], network.loadBalancers]];
    case 'cluster':
      return [hub, mirrors];
    case 'hosts':
      return [hub, mirrors, [ANNOTATIONS.machines, ['network', 'machines'], network.machines]];
    case 'agents': {
      const services = network.services ?? (topology.networks.length > 0 ? [] : servicesOfAgents(topology, clusters));
      return [hub, [ANNOTATIONS.services, ['network', 'services'], services.join(',')]];
    }
  }
}

/** Each change of a hub's list reboots its nodes, so a domain of the user's own stands for all the hosts below it. */
function notCoveredBy({ ownRoutes }: ProxyRequest, routes: readonly Route[]): Route[] {
  const cover = coverageBy('go', entriesOf(ownRoutes).join(','));
  return routes.filter(({ destination }) => cover(destination).entry === undefined);
}

function writeBlock({ kind, topology }: Block, given: ProxyRequest): Generated {
  const { object, routes, settings } = topology;
  const { request, ...login } = withInlineLogin(object, given, `The kind ${kindOf(object)}`);
  const [httpProxy, httpsProxy] = urlsFor(settings[0], request);
  const noProxy = listFor(settings[0], kind.serves === 'hub' ? notCoveredBy(request, routes) : routes, request);
  for (const [key, value] of Object.entries({ httpProxy, httpsProxy, noProxy }))
    if (value) setAt(object, [...kind.path, key], value);
  annotate(object, LOGIN_REVISION, request.credentials?.revision);
  kind.enable?.(object);
  const { objects, diagnostics } = kind.trust(topology, request);
  return { objects: [...objects, ...login.objects], diagnostics: [...login.diagnostics, ...diagnostics] };
}

/** Changes the objects in place. `clusters` are those that the same step has configured, and that a pinned list is then for. */
export function configureBlocks(
  inventory: Inventory,
  props: BlockProps,
  request: ProxyRequest,
  clusters: readonly Topology[],
): Written[] {
  const found = readBlocks(inventory);
  if (found.length === 0) return [];
  const installed = [
    ...clusters,
    ...found.flatMap(({ kind, topology }) => (kind.serves === 'cluster' ? topology : [])),
  ];
  const recorded = found.map((block) =>
    recordBeside(block.topology.object, inputsOf(block, props, installed), props.acknowledge),
  );
  return readBlocks(inventory).map((block, index) => {
    const { kind, topology } = block;
    const isPinned = installed.length > 0 ? kind.serves === 'cluster' : found.length === 1 || kind.serves === 'hub';
    const own = isPinned ? request : { ...request, pinnedNoProxy: undefined };
    const { objects, diagnostics } = isComplete(topology, own) ? NOTHING : writeBlock(block, own);
    return { topology, objects, diagnostics: [...(recorded[index] ?? []), ...diagnostics] };
  });
}
