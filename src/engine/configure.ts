/** Configuring objects that the user has made. */
import { createInventory, formatRef, identityOf, type Manifest, refOf } from '../core/documents';
import { CorporateProxy } from '../core/props/corporate-proxy';
import { sameJson, uniqueBy, withoutNulls } from '../core/values';
import { isProxied, lazyList, type NoProxyList } from '../model';
import { CLUSTER_KINDS } from '../platforms/generators';
import { configureWorkload, type WorkloadPlan } from '../platforms/workload/configure';
import { optsOut } from '../platforms/workload/pods';
import { readWorkloads } from '../platforms/workload/read';
import { type ClusterKind, type CommonProps, joiningRefusal, refusal, requestFor } from '../writing';
import { diagnose } from './check';
import { explainEntries } from './explain';
import { recordBesideOwn } from './inputs';
import { auditClusters } from './proxy-step';
import { distinct, fromDiagnoses, fromNotices, passwordReport, type Report } from './report';

interface Addition {
  readonly object: Manifest;
  /** The index of the object that needs it. */
  readonly neededBy: number;
}

export interface Configured {
  /** Copies of the given objects, in their order. */
  readonly objects: readonly Manifest[];
  readonly added: readonly Addition[];
  readonly reports: readonly Report[];
}

/** Drops what is there already, and refuses what would take the name of something else. */
function reconcile(
  objects: readonly Manifest[],
  wanted: readonly Addition[],
): { added: Addition[]; reports: Report[] } {
  const known = new Map(objects.map((object) => [identityOf(object), object]));
  const content = ({ data, stringData, binaryData }: Manifest): unknown => [data, stringData, binaryData];
  const reports = uniqueBy(wanted, ({ object }) => identityOf(object)).flatMap(({ object }) => {
    const twin = known.get(identityOf(object));
    if (!twin || sameJson(content(twin), content(object))) return [];
    const notice = refusal(
      ['trustedCaName'],
      `There is already a different ${formatRef(refOf(twin))}.`,
      'Choose another name, or refer to that object with CaBundle.existing.',
    );
    return fromNotices([notice], refOf(twin), undefined);
  });
  return { added: wanted.filter(({ object }) => !known.has(identityOf(object))), reports };
}

function withAdded(objects: readonly Manifest[], added: readonly Addition[]): Manifest[] {
  return [
    ...objects,
    ...uniqueBy(
      added.map(({ object }) => object),
      identityOf,
    ),
  ];
}

/** One construct may serve many objects, so each message says which it is about. */
function named(report: Report): Report {
  return { ...report, message: `${formatRef(report.object)}: ${report.message}` };
}

export function configureClusters(
  given: readonly Manifest[],
  props: CommonProps & { proxy: CorporateProxy },
): Configured {
  const objects = given.map(withoutNulls);
  const positions = new Map(objects.map((object, index) => [object, index]));
  const inventory = createInventory(objects);
  const request = requestFor(props.proxy, props);
  const kinds: ClusterKind[] = Object.values(CLUSTER_KINDS);
  const wanted: Addition[] = [];
  const own = { kind: 'ClusterProxy', name: '' };
  const reports = fromNotices(joiningRefusal(props.proxy.trustedCa, props.additionalTrustedCa), own, undefined);
  let found = 0;
  const working = new Set<string>();
  for (const kind of kinds) {
    for (const topology of kind.platform.read(inventory, {}))
      reports.push(...fromNotices(recordBesideOwn(topology, props), refOf(topology.object), props.acknowledge));
    for (const topology of kind.platform.read(inventory, {})) {
      const result = kind.configure(topology, request, inventory);
      wanted.push(...result.objects.map((object) => ({ object, neededBy: positions.get(topology.object) ?? 0 })));
      reports.push(...fromNotices(result.notices, refOf(topology.object), props.acknowledge));
      found++;
      if (isProxied(topology)) working.add(formatRef(refOf(topology.object)));
    }
  }
  if (found === 0) {
    const notice = refusal(
      [],
      'There is no HostedCluster, Cluster or kubeadm object under the construct.',
      'Apply it to the chart or construct that holds them.',
    );
    return { objects, added: [], reports: fromNotices([notice], own, undefined) };
  }
  const { added, reports: clashes } = reconcile(objects, wanted);
  const refused = reports.some(({ severity }) => severity === 'error');
  const audits = kinds.flatMap((kind) => auditClusters(kind, withAdded(objects, added), props, request).reports);
  // A cluster that has a list already may well cover the Routes whose hosts no manifest shows.
  const softenedForRunning = (report: Report): Report =>
    report.rule === 'unknown-destination' && report.prop[0] !== 'apiServer' && working.has(formatRef(report.object))
      ? { ...report, severity: 'warning' }
      : report;
  const all = [...reports, ...audits.filter(({ rule }) => !refused || rule !== 'invalid-prop').map(softenedForRunning)];
  return { objects, added, reports: distinct([...clashes, ...all.map(named)]) };
}

export function configureWorkloads(given: readonly Manifest[], plan: WorkloadPlan): Configured {
  const { props, request } = plan;
  const objects = given.map(withoutNulls);
  const positions = new Map(objects.map((object, index) => [object, index]));
  const wanted: Addition[] = [];
  const reports: Report[] = [];
  for (const topology of readWorkloads(createInventory(objects))) {
    const ref = refOf(topology.object);
    const result = configureWorkload(topology, plan);
    wanted.push(...result.objects.map((object) => ({ object, neededBy: positions.get(topology.object) ?? 0 })));
    reports.push(
      ...passwordReport(request, ref, props.acknowledge),
      ...fromNotices([...plan.list.notices, ...result.notices], ref, props.acknowledge),
    );
  }
  const { added, reports: clashes } = reconcile(objects, wanted);
  const inventory = createInventory(withAdded(objects, added));
  const configured = readWorkloads(inventory).flatMap((topology) => {
    const containers = topology.containers.filter((container) => !optsOut(topology.object, topology.layout, container));
    return containers.length === 0
      ? []
      : { ...topology, containers, settings: containers.flatMap(({ settings }) => settings) };
  });
  // The notices have said what the named clients cannot do, once and not for each container.
  const diagnoses = diagnose(configured, inventory, { generating: true }).filter(
    ({ rule, severity }) => rule !== 'client-dialect' || severity === 'error',
  );
  const shared = (report: Report): boolean =>
    report.prop[0] === 'trust' || (report.prop[0] === 'proxy' && report.prop[1] !== 'noProxy');
  const audits = fromDiagnoses(diagnoses, props).map((report) => (shared(report) ? report : named(report)));
  return { objects, added, reports: distinct([...reports, ...clashes, ...audits]) };
}

export function podListOf({ list, routes, request }: WorkloadPlan): NoProxyList {
  const text = list.entries.join(',');
  return lazyList(text, () => explainEntries(text, [...routes, ...request.ownRoutes]));
}
