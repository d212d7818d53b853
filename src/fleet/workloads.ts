/** The cluster that `--cluster` names in a fleet file, and the plan for its workloads. */
import type { Diagnostic } from '../core/documents';
import type { CorporateProxy } from '../core/props/corporate-proxy';
import { parsePropsOrThrow } from '../core/props/parse-props';
import { InputError, remembered } from '../core/values';
import type { PlatformTopology, Route } from '../model';
import { planWorkloads, type WorkloadPlan, workloadProxySchema } from '../platforms/generators';
import type { FleetCluster } from './cluster';
import { generateEntry } from './generate';
import { refuseErrors } from './loaded';
import { findCluster, podProps, routesOfControllers, topologyOf } from './pods';
import { type FleetFile, parseFleet, readFleetDocument } from './read';

export interface ChosenCluster {
  readonly fleet: FleetFile;
  readonly cluster: FleetCluster;
  readonly topology: PlatformTopology;
  readonly proxy?: CorporateProxy;
}

/** The other clusters may have mistakes, or passwords that are not set here. */
export function chooseCluster(path: string, name: string): ChosenCluster {
  const fleet = parseFleet(readFleetDocument(path));
  // What is wrong with the file as a whole, such as a leftover example, would reach the pods too.
  const ofFile = fleet.diagnostics.map((each) => ({ ...each, isUnsafe: false }));
  refuseErrors(fleet, ofFile);
  const cluster = findCluster(fleet.clusters, name);
  if (Array.isArray(cluster)) throw new InputError(`${fleet.document.source.name} ${cluster.join(' ')}`);
  const generated = generateEntry(fleet, cluster);
  refuseErrors(fleet, generated.diagnostics);
  const topology = topologyOf(cluster, generated);
  if (!topology) throw new InputError(`The overrides or the manifests of ${name} do not define a cluster.`);
  return { fleet, cluster, topology, proxy: cluster.props.proxy };
}

/** A mistake in another cluster matters to the controllers if it may hide an address. A missing secret does not. */
function mayHideAddress({ rule, id, prop = [] }: Diagnostic): boolean {
  return rule === 'invalid-prop' && prop[0] !== 'proxy' && !['unset-variable', 'unsupported-cluster'].includes(id);
}

function managedIn(fleet: FleetFile): Route[] {
  const entries = fleet.clusters.map((cluster) => ({ cluster, generated: generateEntry(fleet, cluster) }));
  refuseErrors(fleet, entries.flatMap(({ generated }) => generated.diagnostics).filter(mayHideAddress));
  return routesOfControllers(fleet, entries);
}

export function planFor(
  { fleet, cluster, topology }: ChosenCluster,
  clients: readonly string[] | undefined,
  prefix: string,
  isForGit: boolean,
): WorkloadPlan {
  const { props, diagnostics } = podProps(cluster, topology, isForGit);
  refuseErrors(fleet, diagnostics);
  const parsed = parsePropsOrThrow('inject', workloadProxySchema, { ...props, ...(clients && { clients }) });
  return { ...planWorkloads(parsed, prefix), managed: () => remembered(fleet, 'managed', () => managedIn(fleet)) };
}
