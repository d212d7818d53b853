/** From a fleet file to objects, with every mistake and its line. */
import { atLeast, formatRef, identityOf, type Manifest, refOf, type Severity } from '../../core/documents';
import { count, formatPath, InputError, quote, suggest, uniqueBy } from '../../core/values';
import { generateCluster } from '../../engine/cluster';
import { generateImageSetControllerTrust } from '../../engine/patch';
import { toPublic } from '../../engine/report';
import type { Located } from '../findings';
import { dumpObject } from '../yaml';
import { fileFaults, type FleetCluster, type FleetFile, type FleetReport, withFleetPath } from './read';

export interface FleetObject {
  readonly object: Manifest;
  readonly yaml: string;
  /** More than one cluster makes it. */
  shared: boolean;
}

export interface GeneratedFleet {
  readonly clusters: readonly { readonly cluster: FleetCluster; readonly objects: readonly FleetObject[] }[];
  readonly patch: readonly Manifest[];
  readonly reports: readonly FleetReport[];
}

export function reportsOf(
  fleet: FleetFile,
  cluster: FleetCluster,
  generated: ReturnType<typeof generateCluster>,
): FleetReport[] {
  return [...cluster.reports, ...generated.reports.map((report) => withFleetPath(fleet.document, cluster, report))];
}

export function generateFleet(fleet: FleetFile, onProgress?: (done: number, total: number) => void): GeneratedFleet {
  const reports = [...fleet.reports];
  const names = new Map<string, FleetCluster>();
  const made = new Map<string, FleetObject & { owner: FleetCluster }>();
  const refuse = ({ index }: FleetCluster, message: string): number =>
    reports.push(
      ...fileFaults(
        [{ prop: ['name'], message, fix: 'Give one of them another name or namespace.' }],
        ['clusters', index],
      ),
    );

  const clusters = fleet.clusters.map((cluster, done) => {
    onProgress?.(done, fleet.clusters.length);
    const generated = generateCluster(cluster.kind, cluster.props);
    reports.push(...reportsOf(fleet, cluster, generated));
    const id = `${cluster.namespace ?? ''}/${cluster.name}`;
    const twin = names.get(id);
    if (twin)
      refuse(
        cluster,
        `Two clusters are named ${quote(cluster.name)} in the same namespace: this and clusters[${twin.index}].`,
      );
    else names.set(id, cluster);
    const objects = (twin ? [] : generated.objects).map((object) => {
      const own = { object, yaml: dumpObject(object), shared: false, owner: cluster };
      const first = made.get(identityOf(object));
      if (!first) made.set(identityOf(object), own);
      else if (first.yaml === own.yaml) first.shared = true;
      else
        refuse(
          cluster,
          `This cluster and ${first.owner.name} both make ${formatRef(refOf(object))}, with different content.`,
        );
      return first ?? own;
    });
    return { cluster, objects };
  });

  const patch = fleet.imageSetControllerTrust && generateImageSetControllerTrust(fleet.imageSetControllerTrust);
  for (const report of patch?.reports ?? [])
    reports.push({
      ...report,
      at: report.prop[0] === 'proxy' ? report.prop : ['imageSetControllerTrust', ...report.prop],
    });
  return { clusters, patch: patch?.objects ?? [], reports };
}

/** A mistake in the defaults is told once, and not once for each cluster. */
export function distinctReports(reports: readonly FleetReport[], mildest: Severity): FleetReport[] {
  return uniqueBy(
    reports.filter(({ severity }) => atLeast(severity, mildest)),
    ({ at, message }) => `${formatPath(at)} ${message}`,
  );
}

type Locate = typeof import('../locate').locate;

/** In the order of the file. `locate` is passed in, as its parser is worth loading only when there is something to report. */
export function locateReports({ document }: FleetFile, reports: readonly FleetReport[], locate: Locate): Located[] {
  return reports
    .map((report) => {
      const { offset, ...position } = locate({ document, path: [] }, report.at);
      const finding = { ...toPublic(report), message: `${formatPath(report.at)}: ${report.message}`, ...position };
      return {
        finding,
        at: report.at.includes('credentials') ? undefined : { source: document.source, offset },
        offset,
      };
    })
    .sort((a, b) => a.offset - b.offset);
}

/** `wanted` is a name, or `namespace/name`. */
export function findCluster({ clusters, document }: FleetFile, wanted: string): FleetCluster {
  const full = ({ namespace, name }: FleetCluster): string => `${namespace ?? ''}/${name}`;
  const found = clusters.filter((cluster) => cluster.name === wanted || full(cluster) === wanted);
  if (found[0] && found.length === 1) return found[0];
  const problem =
    found.length > 1
      ? `has ${count(found.length, 'cluster')} named ${quote(wanted)}. Use one of ${found.map(full).join(', ')}.`
      : `has no cluster ${quote(wanted)}. ${
          clusters.length > 0
            ? suggest(
                wanted,
                clusters.map(({ name }) => name),
              ).slice(0, 300)
            : 'Add it.'
        }`;
  throw new InputError(`${document.source.name} ${problem}`);
}
