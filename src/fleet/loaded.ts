/** What the commands that take a fleet file share. */
import type { CheckOptions } from '../audit/analyze';
import {
  type Diagnostic,
  errorsIn,
  kindOf,
  type Manifest,
  nameOf,
  type Severity,
  type SourceInfo,
} from '../core/documents';
import { parseEntries } from '../core/network';
import type { CorporateProxy } from '../core/props/corporate-proxy';
import { count, InputError, type Path, unique } from '../core/values';
import type { SourceDocument } from '../files/source';
import { spanAt } from '../files/spans';
import type { PlatformTopology, Topology } from '../model';
import { formatDiagnostics } from '../terminal/findings';
import type { FleetCluster } from './cluster';
import { findCluster, generateEntry, generateFleet, locateInFleet } from './generate';
import { type FleetFile, parseFleet, readFleetDocument } from './read';

/** Shows those from a severity up, and returns the errors. */
export function showFleetDiagnostics(
  fleet: FleetFile,
  diagnostics: readonly Diagnostic[],
  mildest: Severity,
): Diagnostic[] {
  const located = locateInFleet(fleet, diagnostics, mildest);
  process.stderr.write(
    formatDiagnostics(located, process.stderr)
      .map((text) => `${text}\n`)
      .join(''),
  );
  return errorsIn(located);
}

/** For the commands that write no cluster. They can still describe one that `synth` finds unsafe to write. */
export function refuseErrors(fleet: FleetFile, diagnostics: readonly Diagnostic[]): void {
  const errors = showFleetDiagnostics(
    fleet,
    diagnostics.filter(({ isUnsafe }) => !isUnsafe),
    'error',
  );
  if (errors.length > 0) throw new InputError(`${fleet.document.source.name} has ${count(errors.length, 'problem')}.`);
}

export function checkFleet(
  document: SourceDocument,
  options: CheckOptions,
): { clusters: number; diagnostics: Diagnostic[]; unknown: number } {
  const fleet = parseFleet(document);
  const { diagnostics, unknown } = generateFleet(fleet, options);
  return {
    clusters: fleet.clusters.length + (fleet.hub ? 1 : 0),
    diagnostics: locateInFleet(fleet, diagnostics, 'info'),
    unknown,
  };
}

function wantedOf({ props }: FleetCluster): SourceInfo['wanted'] {
  const { proxy, additionalNoProxy, pinnedNoProxy } = props;
  const entries = [...(proxy?.noProxy ?? []), ...parseEntries((additionalNoProxy ?? []) as string[])];
  return (
    proxy && {
      httpProxy: proxy.httpProxy,
      httpsProxy: proxy.httpsProxy,
      entries: unique(entries),
      isPinned: pinnedNoProxy != null,
    }
  );
}

/** What `synth` would write. */
export function fleetObjects(document: SourceDocument): [Manifest, SourceInfo][] {
  const fleet = parseFleet(document);
  const { clusters, patch, hub, diagnostics } = generateFleet(fleet);
  refuseErrors(fleet, diagnostics);
  const { name: file, inFolder } = document.source;
  const entryAt = (name: string, path: Path): SourceInfo['entry'] => ({
    name,
    span: () => spanAt({ document, path: [] }, path, undefined, true),
  });
  const own = clusters.flatMap(({ cluster, objects }) => {
    const about = {
      file,
      inFolder,
      wanted: wantedOf(cluster),
      entry: entryAt(cluster.name, ['clusters', cluster.index]),
    };
    return objects.map(({ object }): [Manifest, SourceInfo] => [object, about]);
  });
  const others = (objects: readonly Manifest[], entry?: SourceInfo['entry']): [Manifest, SourceInfo][] =>
    objects.map((object) => [object, { file, inFolder, entry }]);
  return [...own, ...others(patch), ...others(hub, entryAt('hub', ['hub']))];
}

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
  refuseErrors(
    fleet,
    fleet.diagnostics.map((each) => ({ ...each, isUnsafe: false })),
  );
  const cluster = findCluster(fleet, name);
  const generated = generateEntry(fleet, cluster);
  refuseErrors(fleet, generated.diagnostics);
  // Manifests may hold several clusters, and templates or blocks beside them.
  const rank = ({ object }: Topology): number =>
    Number(nameOf(object) === cluster.name) + 2 * Number(kindOf(object).endsWith('Cluster'));
  const [topology] = generated.topologies.filter(({ role }) => role === 'cluster').sort((a, b) => rank(b) - rank(a));
  if (!topology) throw new InputError(`The overrides or the manifests of ${name} make no cluster.`);
  return { fleet, cluster, topology, proxy: cluster.props.proxy };
}
