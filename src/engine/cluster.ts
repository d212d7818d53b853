/** From one cluster's props to its objects and findings. */
import { acknowledge } from '../core/documents/annotations';
import { about, type Diagnostic, distinct, refusal } from '../core/documents/diagnostic';
import { createInventory } from '../core/documents/inventory';
import { kindOf, type Manifest, type ObjectRef, refOf } from '../core/documents/manifest';
import { hasHostBits, hostBitsFault, parseCidr } from '../core/network';
import { parseProps } from '../core/props/parse-props';
import { isMap, type Json, quote, startsWith, stringAt, withoutNulls } from '../core/values';
import { type NoProxyList, readPlatform } from '../model';
import { CLUSTER_KINDS, type ClusterKindName } from '../platforms/generators';
import type { ClusterKind, Named } from '../writing/cluster-kind';
import { type CommonProps, DEFAULT_POOL } from '../writing/cluster-props';
import { unknownFields } from '../writing/known-fields';
import { withOverrides } from '../writing/overrides';
import { joiningRefusal, type ProxyRequest, requestFor, trustRequestFor } from '../writing/proxy-request';
import { preventPruning } from '../writing/pruning';
import type { Analysis, CheckOptions } from './analyze';
import { auditClusters, explainedListOf } from './audit';
import { recordInputs } from './inputs';

interface GeneratedCluster {
  /** The cluster's own object comes first. They are of no use while there is an error. */
  readonly objects: readonly Manifest[];
  readonly diagnostics: readonly Diagnostic[];
  readonly noProxy: NoProxyList;
  /** Absent when the props make no cluster. */
  readonly analysis?: Analysis;
  /** The diagnostics for the same objects after someone has changed them. */
  recheck(objects: readonly Manifest[]): Diagnostic[];
}

function poolFaults({ name, nodePools }: Named<CommonProps>): Diagnostic[] {
  return (nodePools ?? [DEFAULT_POOL]).flatMap((pool, index, pools) => {
    const prop = nodePools ? ['nodePools', index, 'name'] : ['name'];
    if (pools.findIndex((other) => other.name === pool.name) < index)
      return refusal(prop, `Two pools are named ${quote(pool.name)}.`, 'Rename one.');
    const full = `${name}-${pool.name}`;
    return full.length > 63
      ? refusal(
          prop,
          `The pool's full name ${quote(full)} is longer than the 63 characters of a label.`,
          'Shorten the name of the cluster or the pool.',
        )
      : [];
  });
}

function scalingFaults({ nodePools = [] }: CommonProps): Diagnostic[] {
  return nodePools.flatMap(({ autoScaling, replicas }, index) => {
    if (!autoScaling || (replicas === undefined && autoScaling.min <= autoScaling.max)) return [];
    const message =
      replicas === undefined ? 'min is greater than max.' : 'replicas and autoScaling exclude each other.';
    return refusal(['nodePools', index, 'autoScaling'], message, 'Give either replicas, or a min up to max.');
  });
}

/** Host bits are mostly a slip, which a new cluster would keep for good. A running one may have them. */
function hostBitsFaults({ network = {} }: CommonProps): Diagnostic[] {
  return (['pods', 'services', 'machines'] as const).flatMap((role) =>
    (network[role] ?? []).flatMap((text, index): Diagnostic[] => {
      const cidr = parseCidr(text);
      if (!cidr || !hasHostBits(cidr)) return [];
      const { message, fix } = hostBitsFault(cidr);
      const running = "If a cluster already runs with it, set acknowledge: { 'host-bits': 'the reason' }.";
      return [
        { rule: 'host-bits', severity: 'error', prop: ['network', role, index], message, fix: `${fix} ${running}` },
      ];
    }),
  );
}

function overrideFaults(
  { poolKind = '', knownFields }: ClusterKind,
  cluster: Manifest,
  props: CommonProps,
): Diagnostic[] {
  return [
    ...unknownFields(kindOf(cluster), knownFields[kindOf(cluster)], props.overrides, ['overrides']),
    ...(props.nodePools ?? []).flatMap((pool, index) =>
      unknownFields(poolKind, knownFields[poolKind], pool.overrides, ['nodePools', index, 'overrides']),
    ),
  ];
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
    return [refusal(['overrides'], message, 'Leave apiVersion and kind alone.')];
  }
  if (topology.settings.length > 0) {
    const message = 'Overrides, variables or files set a proxy of their own beside this one.';
    return [refusal(['proxy'], message, 'Take that out. To keep a list as it is, use pinnedNoProxy.')];
  }
  const added = kind.configure(topology, request, inventory);
  objects.push(...added.objects);
  return added.diagnostics;
}

function addTrust(kind: ClusterKind, objects: Manifest[], props: CommonProps): Diagnostic[] {
  if (!props.additionalTrustedCa) return [];
  const inventory = createInventory(objects);
  return readPlatform(kind.platform, inventory).flatMap((topology) => {
    const added = kind.trust(topology, trustRequestFor(undefined, props), inventory, props);
    objects.push(...added.objects);
    return added.diagnostics;
  });
}

/** A spare value or a default takes the place of a faulty prop, and what rests on that would only mislead. */
function followsFrom(fault: Diagnostic, { prop = [], restsOn = [] }: Diagnostic): boolean {
  const faulty = fault.meant ?? fault.prop ?? [];
  return [prop, ...restsOn].some((each) => each.length > 0 && (startsWith(faulty, each) || startsWith(each, faulty)));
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
  const full = {
    ...given,
    name: given.name ?? defaults.name ?? '',
    namespace: given.namespace ?? defaults.namespace ?? kind.defaultNamespace,
  };
  const parsed = parseProps(kind.schema, full, { ...kind.spareProps, name: 'cluster', namespace: 'clusters' });
  if (!parsed.props) {
    const ref: ObjectRef = { kind: kindName, name: stringAt(full, ['name']) ?? '' };
    return {
      objects: [],
      diagnostics: about(ref, parsed.faults),
      noProxy: explainedListOf(undefined, undefined),
      recheck: () => [],
    };
  }

  const props = { ...parsed.props, name: parsed.props.name ?? '' };
  const built = kind.build(props);
  const objects = built.objects.map((object, index) =>
    index === 0 ? withOverrides(object, props.overrides) : withoutNulls(object),
  );
  const [cluster = {}] = objects;
  const request = props.proxy && requestFor(props.proxy, props);
  const diagnostics = [
    ...hostBitsFaults(props),
    ...poolFaults(props),
    ...scalingFaults(props),
    ...overrideFaults(kind, cluster, props),
    ...built.diagnostics,
    ...joiningRefusal(props.proxy?.trustedCa, props.additionalTrustedCa),
    ...(request ? addProxy(kind, objects, props, request) : addTrust(kind, objects, props)),
  ];
  acknowledge(cluster, props.acknowledge);
  if (props.preventPruning ?? true) preventPruning(cluster);
  kind.nameByContent?.(objects, props);

  const ref = refOf(cluster);
  const own = about(ref, diagnostics, props.acknowledge);
  const audit = auditClusters(
    kind,
    objects,
    { ...props, network: (given as CommonProps).network },
    request,
    own,
    options,
  );
  const found = [...own, ...audit.diagnostics].filter(
    (each) => !parsed.faults.some((fault) => followsFrom(fault, each)),
  );
  return {
    objects,
    diagnostics: distinct([...about(ref, parsed.faults), ...found], 'prop'),
    noProxy: explainedListOf(audit.topologies[0], request),
    analysis: audit,
    recheck: (changed) => distinct([...own, ...auditClusters(kind, changed, props, request, own).diagnostics], 'prop'),
  };
}
