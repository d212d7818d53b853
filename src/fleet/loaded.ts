/** What the commands that take a fleet file share. */
import type { Analysis, CheckOptions } from '../audit/analyze';
import { type Diagnostic, errorsIn, type Manifest, type Severity, type SourceInfo } from '../core/documents';
import { parseEntries } from '../core/network';
import { count, InputError, type Path, unique } from '../core/values';
import type { SourceDocument } from '../files/source';
import { spanAt } from '../files/spans';
import { withGivenAddresses } from '../platforms/generators';
import { formatDiagnostics } from '../terminal/findings';
import type { FleetCluster } from './cluster';
import { generateEntry, generateFleet } from './generate';
import { locateInFleet } from './locate';
import { type FleetFile, parseFleet } from './read';

/** Shows those from a severity up, and returns the errors. */
export function showFleetDiagnostics(
  fleet: FleetFile,
  diagnostics: readonly Diagnostic[],
  mildest: Severity,
): Diagnostic[] {
  const located = locateInFleet(fleet, diagnostics, mildest);
  for (const text of formatDiagnostics(located, process.stderr)) process.stderr.write(`${text}\n`);
  return errorsIn(located);
}

/** For the commands that write no cluster. They can still describe one that `synth` finds unsafe to write. */
export function refuseErrors(fleet: FleetFile, diagnostics: readonly Diagnostic[]): void {
  const blocking = diagnostics.filter(({ isUnsafe }) => !isUnsafe);
  const errors = showFleetDiagnostics(fleet, blocking, 'error');
  if (errors.length > 0) throw new InputError(`${fleet.document.source.name} has ${count(errors.length, 'problem')}.`);
}

export function checkFleet(
  document: SourceDocument,
  options: CheckOptions,
): Pick<Analysis, 'diagnostics' | 'unknown'> & { clusters: number } {
  const fleet = parseFleet(document);
  const { diagnostics, unknown } = generateFleet(fleet, options);
  const clusters = fleet.clusters.length + (fleet.hub ? 1 : 0);
  return { clusters, diagnostics: locateInFleet(fleet, diagnostics, 'info'), unknown };
}

/** The objects of a fleet's clusters, for the controllers beside the file to be held against. */
export function clusterObjects(document: SourceDocument): [Manifest, SourceInfo][] {
  const fleet = parseFleet(document);
  return fleet.clusters
    .flatMap((cluster) => withGivenAddresses(generateEntry(fleet, cluster).objects, cluster.props))
    .map((object) => [object, { file: document.source.name }]);
}

function wantedOf({ props }: FleetCluster): SourceInfo['wanted'] {
  const { proxy, additionalNoProxy, pinnedNoProxy } = props;
  if (!proxy) return undefined;
  const entries = unique([...proxy.noProxy, ...parseEntries((additionalNoProxy ?? []) as string[])]);
  return { httpProxy: proxy.httpProxy, httpsProxy: proxy.httpsProxy, entries, isPinned: pinnedNoProxy != null };
}

/** What `synth` would write. */
export function fleetObjects(document: SourceDocument): [Manifest, SourceInfo][] {
  const fleet = parseFleet(document);
  const { clusters, patch, hub, management, diagnostics } = generateFleet(fleet);
  refuseErrors(fleet, diagnostics);
  const { name: file, inFolder } = document.source;
  const entryAt = (name: string, path: Path): SourceInfo['entry'] => ({
    name,
    span: () => spanAt({ document, path: [] }, path, undefined, true),
  });
  const from = (objects: readonly Manifest[], more?: SourceInfo): [Manifest, SourceInfo][] =>
    objects.map((object) => [object, { file, inFolder, ...more }]);
  const own = clusters.flatMap(({ cluster, objects }) => {
    const source = { wanted: wantedOf(cluster), entry: entryAt(cluster.name, ['clusters', cluster.index]) };
    return objects.flatMap(({ object }) => from([object], source));
  });
  const ofKeys = Object.entries({ management, hub }).flatMap(([key, each]) =>
    from(each, { entry: entryAt(key, [key]) }),
  );
  return [...own, ...from(patch), ...ofKeys];
}
