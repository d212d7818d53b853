/** Writes a proxy, its list and its CA into clusters: new ones, and those that the user has made. */

import { acknowledge, createInventory, Inventory, type Manifest } from '../core/documents';
import { annotate, annotation, annotationsOf, IMPORTED, LOGIN_REVISION } from '../core/documents/annotations';
import { type Diagnostic, invalidProp, withObject } from '../core/documents/diagnostic';
import { CorporateProxy } from '../core/props/corporate-proxy';
import { series, unique } from '../core/values';
import { isProxied, type PlatformTopology, readPlatform } from '../model';
import { allCertificates, type CommonProps, type ProxyRequest, requestFor, trustRequestFor } from '../model/writing';
import { Addition, type ClusterKind, type Generated, type Named, NOTHING } from '../model/writing/kinds';
import { validateCaBundles, validateNoPassword, validateProxyCa } from '../model/writing/proxy-request';
import { preventPruning } from '../model/writing/pruning';
import { BLOCK_KINDS, classWithoutCluster, isOfClass, OWN_KINDS } from '../platforms/generators';
import { configureAddOns } from './add-ons';
import { isComplete } from './audit';
import { blockKindsIn, configureBlocks, readBlocks, type Written } from './blocks';
import { deliver, hasChanged, snapshotOf } from './delivery';
import { mergeInputAnnotations, recordInputs } from './inputs';
import { membersOf, membersOfAll, otherClusters, unsupportedCluster } from './members';
import type { GenerateContext, Step } from './pipeline';
import { takeOver } from './takeover';

function writeNewCluster(
  kind: ClusterKind,
  topology: PlatformTopology,
  props: CommonProps,
  request?: ProxyRequest,
): Generated[] {
  const { inventory } = topology;
  if (!request) {
    if (!props.additionalTrustedCa) return [];
    const trust = trustRequestFor(undefined, props);
    for (const block of readBlocks(inventory)) block.kind.trust(block.topology, trust);
    return [kind.trust(topology, trust, inventory, props)];
  }
  if (topology.settings.every(({ isInherited }) => isInherited))
    return [kind.configure(topology, request, inventory), ...configureBlocks(inventory, props, request, [topology])];
  const message = 'The overrides, variables or files already set a proxy, which conflicts with this one.';
  const fix = 'Remove that proxy. To keep its noProxy unchanged, use pinnedNoProxy.';
  return [{ objects: [], diagnostics: [invalidProp(['proxy'], { id: 'second-proxy', message, fix })] }];
}

/** Changes the cluster that `build` has just made, whose own object comes first. */
export function configureNewCluster(kind: ClusterKind, props: Named<CommonProps>, objects: readonly Manifest[]): Step {
  const [cluster = {}] = objects;
  const inventory = createInventory(objects);
  const request = props.proxy && requestFor(props.proxy, props);
  if (request) recordInputs(kind, cluster, kind.addresses(cluster, inventory), props);
  const [topology] = readPlatform(kind.platform, inventory);
  if (request && topology?.object !== cluster) {
    const message = 'The overrides make the object something other than a cluster.';
    const fix = 'Remove apiVersion and kind from the overrides.';
    return { platforms: [], diagnostics: [invalidProp(['overrides'], { id: 'not-a-cluster', message, fix })] };
  }
  const written = topology ? writeNewCluster(kind, topology, props, request) : [];
  annotate(cluster, LOGIN_REVISION, request?.credentials?.revision);
  acknowledge(cluster, props.acknowledge);
  if (props.preventPruning ?? true) preventPruning(cluster);
  kind.nameByContent?.(objects, props);
  const blocks = blockKindsIn(inventory).map(({ platform }) => platform);
  return {
    diagnostics: [...validateProxyProps(props, request), ...written.flatMap(({ diagnostics }) => diagnostics)],
    wanted: written.flatMap((each) => each.objects.map((object) => ({ object, neededBy: cluster }))),
    platforms: [kind.platform, ...blocks],
    topologies: topology && blocks.length === 0 ? [topology] : undefined,
    request,
    propsByField: kind.propsByField,
  };
}

function validateProxyProps({ proxy, additionalTrustedCa }: CommonProps, request?: ProxyRequest): Diagnostic[] {
  const ofRequest = request ? [...validateNoPassword(request), ...validateProxyCa(request)] : [];
  return [...validateCaBundles(proxy?.trustedCa, additionalTrustedCa), ...ofRequest];
}

/** What was written into the user's clusters. `changed` are those that have changed, as they were read before. */
type OwnClusters = Pick<Step, 'diagnostics' | 'unused'> & { changed: PlatformTopology[]; written: Written[] };

/** Without a request, what is left of an imported proxy is taken out. */
function configureOwnClusters(objects: readonly Manifest[], props: CommonProps, request?: ProxyRequest): OwnClusters {
  const before = snapshotOf(objects);
  const trust = request ?? trustRequestFor(undefined, props);
  const inventory = createInventory(objects);
  const write = (kind: ClusterKind, topology: PlatformTopology, isImported: boolean): Generated => {
    if (request) {
      // What was imported stays as it runs until it falls short.
      const isLeft = (isImported || !kind.discard?.(topology)) && isComplete(topology, request);
      return isLeft ? NOTHING : kind.configure(topology, request, topology.inventory);
    }
    const needsCas = isImported && (kind.discard?.(topology) === true || allCertificates(trust).length > 0);
    return needsCas ? kind.trust(topology, trust, topology.inventory, props) : NOTHING;
  };
  const written = OWN_KINDS.flatMap((kind) => {
    const read = (from = inventory): PlatformTopology[] =>
      readPlatform(kind.platform, from).filter(({ object }) => !isOfClass(object, from));
    const found = read();
    const annotations = (): string => JSON.stringify(found.map(({ object }) => annotationsOf(object)));
    const annotated = annotations();
    const conflicts = found.map((topology) => (request ? mergeInputAnnotations(kind, topology, props) : []));
    const imported = new Set(found.map(({ object }) => object).filter((object) => annotation(object, IMPORTED)));
    const takeovers = found.map((topology) => takeOver(topology, request, trust));
    // The props reach the reader as annotations, and a cluster that was imported loses one.
    return (annotations() === annotated ? found : read(createInventory(objects))).map((topology, index): Written => {
      const own = write(kind, topology, imported.has(topology.object));
      annotate(topology.object, LOGIN_REVISION, request?.credentials?.revision);
      const diagnostics = [...(conflicts[index] ?? []), ...own.diagnostics, ...(takeovers[index]?.() ?? [])];
      return { topology, objects: own.objects, diagnostics };
    });
  });
  const delivered = deliver(before, request, trust);
  const changed = written
    .map(({ topology }) => topology)
    .filter(({ object, parts }) => [object, ...parts].some((part) => hasChanged(before, part)));
  return { written, changed, ...delivered };
}

function additionsOf({ topology, objects }: Written): Addition[] {
  return objects.map((object) => ({ object, neededBy: topology.object }));
}

/** For the user's clusters that are to have no proxy: they lose one that was imported, and are kept from pruning. */
export function unconfigureClusters(props: CommonProps, objects: readonly Manifest[]): Step {
  const { written, diagnostics, unused } = configureOwnClusters(objects, props);
  if (props.preventPruning !== false) for (const each of membersOfAll(createInventory(objects))) preventPruning(each);
  const wanted = written.flatMap(additionsOf);
  return { diagnostics: [...written.flatMap((each) => each.diagnostics), ...diagnostics], unused, wanted };
}

function nothingToConfigure(inventory: Inventory): Diagnostic {
  const ofClass = classWithoutCluster(inventory);
  if (ofClass) return invalidProp([], ofClass);
  const kindOfType = (type = ''): string => type.replace(/\..*/, '');
  const clusters = unique(OWN_KINDS.map(({ platform }) => kindOfType(Object.keys(platform.readers)[0])));
  const blocks = BLOCK_KINDS.map(({ type }) => kindOfType(type));
  const message = `There is no ${series(clusters, 'or')} under the construct, nor one of ${blocks.join(', ')}.`;
  return invalidProp([], { id: 'no-cluster', message, fix: 'Apply it to the chart or construct that holds them.' });
}

/** Changes every cluster and proxy block among some objects, or refuses it by name. */
export function configureClusters(
  props: CommonProps & { proxy: CorporateProxy },
  objects: readonly Manifest[],
  { neighbours = [], peers }: GenerateContext,
): Step {
  const request = requestFor(props.proxy, props);
  const { written: clusters, changed, ...delivered } = configureOwnClusters(objects, props, request);
  const inventory = createInventory(objects);
  const around = neighbours.length > 0 ? createInventory([...objects, ...neighbours]) : inventory;
  const installed = clusters.map(({ topology }) => topology);
  const written = [...clusters, ...configureBlocks(around, props, request, installed)];
  const found = written.map(({ topology }) => topology);
  const unsupported = otherClusters(inventory, found).map(([cluster]) => unsupportedCluster(cluster));
  if (unsupported.length > 0 || found.length === 0)
    return { platforms: [], diagnostics: unsupported.length > 0 ? unsupported : [nothingToConfigure(inventory)] };
  const addOns = configureAddOns(props.proxy, request, { topologies: installed, changed }, objects, peers);
  const own = new Set(objects);
  const membersIn = (topologies: readonly PlatformTopology[]): Manifest[] =>
    topologies.flatMap((topology) => membersOf({ ...topology, inventory })).filter((member) => own.has(member));
  for (const object of request.preventPruning ? membersIn(found) : []) preventPruning(object);
  const ofProps = validateProxyProps(props, request);
  return {
    diagnostics: written
      .flatMap(({ topology, diagnostics }) => withObject(topology.ref, [...ofProps, ...diagnostics]))
      .concat(delivered.diagnostics, addOns.diagnostics),
    unused: delivered.unused,
    wanted: [...written.flatMap(additionsOf), ...addOns.wanted],
    changed,
    platforms: unique(found.map(({ platform }) => platform)),
    request,
    running: new Set(membersIn(found.filter(isProxied))),
  };
}
