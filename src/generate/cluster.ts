/** From one cluster's props to its objects and findings. */
import type { Analysis, CheckOptions } from '../audit/analyze';
import { acknowledge } from '../core/documents/annotations';
import { withObject, type Diagnostic, distinct, invalidProp } from '../core/documents/diagnostic';
import { createInventory } from '../core/documents/inventory';
import { type Manifest, refOf } from '../core/documents/manifest';
import { parseProps } from '../core/props/parse-props';
import { isMap, type Json, startsWith, stringAt, withoutNulls } from '../core/values';
import { type NoProxyList, readPlatform } from '../model';
import type { ClusterKind } from '../model/writing/cluster-kind';
import type { CommonProps } from '../model/writing/cluster-props';
import { commonFaults } from '../model/writing/common-faults';
import { withOverrides } from '../model/writing/overrides';
import { validateCaBundles, type ProxyRequest, requestFor, trustRequestFor } from '../model/writing/proxy-request';
import { preventPruning } from '../model/writing/pruning';
import { CLUSTER_KINDS, type ClusterKindName } from '../platforms/generators';
import { auditClusters, explainedListOf, refuseUnsafe } from './audit';
import { auditBlocks, configureBlocks, readBlocks } from './blocks';
import { recordInputs } from './inputs';

export interface GeneratedCluster {
  /** The cluster's own object comes first. They are of no use while there is an error. */
  readonly objects: readonly Manifest[];
  readonly diagnostics: readonly Diagnostic[];
  readonly noProxy: NoProxyList;
  /** Absent when the props make no cluster. */
  readonly analysis?: Analysis;
  /** The diagnostics for the same objects after someone has changed them. */
  recheck(objects: readonly Manifest[]): Diagnostic[];
}

function addProxy(
  kind: ClusterKind,
  objects: Manifest[],
  props: CommonProps,
  request: ProxyRequest,
): readonly Diagnostic[] {
  const [cluster = {}] = objects;
  const inventory = createInventory(objects);
  recordInputs(kind, cluster, kind.addresses(cluster, inventory), props);
  const [topology] = readPlatform(kind.platform, inventory);
  if (topology?.object !== cluster) {
    const message = 'The overrides make the object something other than a cluster.';
    return [invalidProp(['overrides'], { message, fix: 'Leave apiVersion and kind alone.' })];
  }
  if (topology.settings.length > 0) {
    const message = 'Overrides, variables or files set a proxy of their own beside this one.';
    return [invalidProp(['proxy'], { message, fix: 'Take that out. To keep a list as it is, use pinnedNoProxy.' })];
  }
  const added = kind.configure(topology, request, inventory, true);
  objects.push(...added.objects);
  return [
    ...added.diagnostics,
    ...configureBlocks(inventory, props, request, [topology]).flatMap(({ diagnostics }) => diagnostics),
  ];
}

function addTrust(kind: ClusterKind, objects: Manifest[], props: CommonProps): Diagnostic[] {
  if (!props.additionalTrustedCa) return [];
  const inventory = createInventory(objects);
  const request = trustRequestFor(undefined, props);
  for (const block of readBlocks(inventory)) block.kind.trust(block.topology, request);
  return readPlatform(kind.platform, inventory).flatMap((topology) => {
    const added = kind.trust(topology, request, inventory, props);
    objects.push(...added.objects);
    return added.diagnostics;
  });
}

/** A spare value or a default takes the place of a faulty prop, and what rests on that would only mislead. */
function followsFrom(fault: Diagnostic, { prop = [], dependsOn = [] }: Diagnostic): boolean {
  const faulty = fault.meant ?? fault.prop ?? [];
  return [prop, ...dependsOn].some((each) => each.length > 0 && (startsWith(faulty, each) || startsWith(each, faulty)));
}

/** `defaults` come from the construct's place in its tree, and `options` are for the rules alone. */
export function generateCluster(
  kindName: ClusterKindName,
  input: unknown,
  defaults: { name?: string; namespace?: string } = {},
  options?: CheckOptions,
): GeneratedCluster {
  const kind = CLUSTER_KINDS[kindName];
  const given: Json = isMap(input) ? input : {};
  const name = given.name ?? defaults.name ?? '';
  const full = { ...given, name, namespace: given.namespace ?? defaults.namespace ?? kind.defaultNamespace };
  const parsed = parseProps(kind.schema, full, { ...kind.fallbackProps, name: 'cluster', namespace: 'clusters' });
  if (!parsed.props) {
    const diagnostics = withObject({ kind: kindName, name: stringAt(full, ['name']) ?? '' }, parsed.faults);
    return { objects: [], diagnostics, noProxy: explainedListOf(undefined, undefined), recheck: () => [] };
  }
  const props = { ...parsed.props, name: parsed.props.name ?? '' };
  const built = kind.build(props);
  const objects = built.objects.map((object, index) =>
    index === 0 ? withOverrides(object, props.overrides) : withoutNulls(object),
  );
  const [cluster = {}] = objects;
  const request = props.proxy && requestFor(props.proxy, props);
  const diagnostics = [
    ...commonFaults(kind, cluster, props),
    ...built.diagnostics,
    ...validateCaBundles(props.proxy?.trustedCa, props.additionalTrustedCa),
    ...(request ? addProxy(kind, objects, props, request) : addTrust(kind, objects, props)),
  ];
  acknowledge(cluster, props.acknowledge);
  if (props.preventPruning ?? true) preventPruning(cluster);
  kind.nameByContent?.(objects, props);

  const ref = refOf(cluster);
  const own = withObject(ref, diagnostics, props.acknowledge);
  const asWritten = { ...props, network: (given as CommonProps).network };
  const audit = auditClusters(kind, objects, asWritten, request, own, options);
  const ofBlocks = (all: readonly Manifest[]): Diagnostic[] =>
    auditBlocks(all, props, request, own, options).flatMap((each) => each.diagnostics);
  const found = refuseUnsafe([...own, ...audit.diagnostics, ...ofBlocks(objects)]).filter(
    (each) => !parsed.faults.some((fault) => followsFrom(fault, each)),
  );
  return {
    objects,
    diagnostics: distinct([...withObject(ref, parsed.faults), ...found], 'prop'),
    noProxy: explainedListOf(audit.topologies[0], request),
    analysis: audit,
    recheck: (changed) =>
      distinct(
        refuseUnsafe([...own, ...auditClusters(kind, changed, props, request, own).diagnostics, ...ofBlocks(changed)]),
        'prop',
      ),
  };
}
