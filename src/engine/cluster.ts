/** From one cluster's props to its objects and findings. */
import {
  acknowledge,
  annotate,
  ANNOTATIONS,
  createInventory,
  kindOf,
  type Manifest,
  type ObjectRef,
  refOf,
} from '../core/documents';
import { hasHostBits, hostBitsFault, parseCidr } from '../core/network';
import { parseProps } from '../core/props/parse-props';
import { isMap, type Json, type PropFault, quote, startsWith, stringAt, withoutNulls } from '../core/values';
import type { NoProxyList } from '../model';
import { CLUSTER_KINDS, type ClusterKindName } from '../platforms/generators';
import {
  type ClusterKind,
  type CommonProps,
  DEFAULT_POOL,
  joiningRefusal,
  type Named,
  type Notice,
  preventPruning,
  type ProxyRequest,
  refusal,
  requestFor,
  trustRequestFor,
  unknownFields,
  withOverrides,
} from '../writing';
import { recordInputs } from './inputs';
import { auditClusters, explainedListOf } from './proxy-step';
import { distinct, fromFaults, fromNotices, type Report } from './report';

interface GeneratedCluster {
  /** The cluster's own object comes first. They are of no use while a report is an error. */
  readonly objects: readonly Manifest[];
  readonly reports: readonly Report[];
  readonly noProxy: NoProxyList;
  /** The reports for the same objects after someone has changed them. */
  recheck(objects: readonly Manifest[]): Report[];
}

function poolFaults({ name, nodePools }: Named<CommonProps>): Notice[] {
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

function scalingFaults({ nodePools = [] }: CommonProps): Notice[] {
  return nodePools.flatMap(({ autoScaling, replicas }, index) => {
    if (!autoScaling || (replicas === undefined && autoScaling.min <= autoScaling.max)) return [];
    const message =
      replicas === undefined ? 'min is greater than max.' : 'replicas and autoScaling exclude each other.';
    return refusal(['nodePools', index, 'autoScaling'], message, 'Give either replicas, or a min up to max.');
  });
}

/** Host bits are mostly a slip, which a new cluster would keep for good. A running one may have them. */
function hostBitsFaults({ network = {} }: CommonProps): Notice[] {
  return (['pods', 'services', 'machines'] as const).flatMap((role) =>
    (network[role] ?? []).flatMap((text, index): Notice[] => {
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

function overrideFaults({ poolKind = '' }: ClusterKind, cluster: Manifest, props: CommonProps): Notice[] {
  return [
    ...unknownFields(kindOf(cluster), props.overrides, ['overrides']),
    ...(props.nodePools ?? []).flatMap((pool, index) =>
      unknownFields(poolKind, pool.overrides, ['nodePools', index, 'overrides']),
    ),
  ];
}

function addProxy(kind: ClusterKind, objects: Manifest[], props: Named<CommonProps>, request: ProxyRequest): Notice[] {
  const inventory = createInventory(objects);
  const [plain] = kind.platform.read(inventory, {});
  if (!plain)
    return [
      refusal(
        ['overrides'],
        'The overrides make the object something other than a cluster.',
        'Leave apiVersion and kind alone.',
      ),
    ];
  if (plain.settings.length > 0) {
    return [
      refusal(
        ['proxy'],
        'Overrides, variables or files set a proxy of their own beside this one.',
        'Take that out. To keep a list as it is, use pinnedNoProxy.',
      ),
    ];
  }
  // The way is always written down: without it, `check` allows that a cloud's API may be meant to go through the proxy.
  recordInputs(plain, { ...props, apiServer: { ...props.apiServer, via: props.apiServer?.via ?? 'direct' } });
  const [topology = plain] = kind.platform.read(inventory, {});
  const added = kind.configure(topology, request, inventory);
  objects.push(...added.objects);
  return [...added.notices];
}

function addTrust(kind: ClusterKind, objects: Manifest[], props: CommonProps): Notice[] {
  if (!props.additionalTrustedCa) return [];
  const inventory = createInventory(objects);
  return kind.platform.read(inventory, {}).flatMap((topology) => {
    if (topology.platform === 'kubeadm') annotate(topology.object, ANNOTATIONS.os, props.os);
    const added = kind.trust(topology, trustRequestFor(undefined, props), inventory);
    objects.push(...added.objects);
    return added.notices;
  });
}

/** A stand-in or a default takes the place of a faulty prop, and the findings that it causes would only mislead. */
function followsFrom(fault: PropFault, { prop, rule, message }: Report): boolean {
  const faulty = fault.meant ?? fault.prop;
  const [top, role] = faulty;
  if (prop.length > 0 && (startsWith(faulty, prop) || startsWith(prop, faulty))) return true;
  if (top === 'platform' || top === 'publishing') return rule === 'invalid-prop' || rule === 'unknown-destination';
  if (top !== 'network') return false;
  if (rule === 'unknown-destination') return role === undefined || role === 'loadBalancers';
  const replaced = { pods: 'pod network', services: 'service network' }[String(role)];
  return (
    replaced !== undefined && (rule === 'address-family' || (rule === 'network-overlap' && message.includes(replaced)))
  );
}

/** `defaults` come from the construct's place in its tree. */
export function generateCluster(
  kindName: ClusterKindName,
  input: unknown,
  defaults: { name?: string; namespace?: string } = {},
): GeneratedCluster {
  const kind: ClusterKind = CLUSTER_KINDS[kindName];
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
      reports: fromFaults(parsed.faults, ref),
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
  const notices = [
    ...hostBitsFaults(props),
    ...poolFaults(props),
    ...scalingFaults(props),
    ...overrideFaults(kind, cluster, props),
    ...built.notices,
    ...joiningRefusal(props.proxy?.trustedCa, props.additionalTrustedCa),
    ...(request ? addProxy(kind, objects, props, request) : addTrust(kind, objects, props)),
  ];
  acknowledge(cluster, props.acknowledge);
  if (props.preventPruning ?? true) preventPruning(cluster);
  kind.nameByContent?.(objects, props);

  const ref = refOf(cluster);
  const own = fromNotices(notices, ref, props.acknowledge);
  const refusedProxy = own.some(
    ({ severity, prop }) => severity === 'error' && ['proxy', 'trustedCaName'].includes(String(prop[0])),
  );
  const audit = auditClusters(kind, objects, props, request, full);
  const found = [...own, ...audit.reports.filter(({ rule }) => !refusedProxy || rule !== 'invalid-prop')];
  return {
    objects,
    reports: distinct([
      ...fromFaults(parsed.faults, ref),
      ...found.filter((report) => !parsed.faults.some((fault) => followsFrom(fault, report))),
    ]),
    noProxy: explainedListOf(audit.topologies[0], request),
    recheck: (changed) => distinct([...own, ...auditClusters(kind, changed, props, request).reports]),
  };
}
