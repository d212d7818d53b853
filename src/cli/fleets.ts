/** What the commands that take a fleet file share. */
import { createInventory, type Manifest } from '../core/documents';
import { CorporateProxy } from '../core/props/corporate-proxy';
import { count, InputError } from '../core/values';
import { generateCluster } from '../engine/cluster';
import type { Located } from '../files/findings';
import { distinctReports, findCluster, generateFleet, locateReports, reportsOf } from '../files/fleet/generate';
import {
  type FleetCluster,
  type FleetFile,
  type FleetReport,
  parseFleet,
  readFleetDocument,
} from '../files/fleet/read';
import type { SourceDocument } from '../files/source';
import type { Topology } from '../model';
import { CLUSTER_KINDS } from '../platforms/generators';
import { formatLocated } from './reports/text';
import { colorsFor } from './terminal';

async function locateInFleet(fleet: FleetFile, reports: readonly FleetReport[]): Promise<Located[]> {
  return reports.length === 0 ? [] : locateReports(fleet, reports, (await import('../files/locate.js')).locate);
}

export async function showReports(fleet: FleetFile, reports: readonly FleetReport[]): Promise<void> {
  const colors = colorsFor(process.stderr);
  process.stderr.write(
    (await locateInFleet(fleet, reports)).map((located) => `${formatLocated(located, colors)}\n`).join(''),
  );
}

async function refuseErrors(fleet: FleetFile, reports: readonly FleetReport[]): Promise<void> {
  const errors = distinctReports(reports, 'error');
  if (errors.length === 0) return;
  await showReports(fleet, errors);
  throw new InputError(`${fleet.document.source.name} has ${count(errors.length, 'problem')}.`);
}

export async function fleetFindings(document: SourceDocument): Promise<{ clusters: number; located: Located[] }> {
  const fleet = parseFleet(document);
  return {
    clusters: fleet.clusters.length,
    located: await locateInFleet(fleet, distinctReports(generateFleet(fleet).reports, 'info')),
  };
}

/** What `synth` would write. */
export async function fleetObjects(document: SourceDocument): Promise<Manifest[]> {
  const fleet = parseFleet(document);
  const { clusters, patch, reports } = generateFleet(fleet);
  await refuseErrors(fleet, reports);
  return [...new Set(clusters.flatMap(({ objects }) => objects.map(({ object }) => object))), ...patch];
}

export interface ChosenCluster {
  readonly fleet: FleetFile;
  readonly cluster: FleetCluster;
  readonly topology: Topology;
  readonly proxy?: CorporateProxy;
}

/** The other clusters may have mistakes, or passwords that are not set here. */
export async function chooseCluster(path: string, name: string): Promise<ChosenCluster> {
  const fleet = parseFleet(readFleetDocument(path));
  await refuseErrors(fleet, fleet.reports);
  const cluster = findCluster(fleet, name);
  const generated = generateCluster(cluster.kind, cluster.props);
  await refuseErrors(fleet, reportsOf(fleet, cluster, generated));
  const [topology] = CLUSTER_KINDS[cluster.kind].platform.read(createInventory(generated.objects), {});
  if (!topology) throw new InputError(`The overrides of ${name} make it something other than a cluster.`);
  return { fleet, cluster, topology, proxy: cluster.props.proxy };
}
