/** From a prop to where the fleet file has it. */

import { atLeast, type Diagnostic, distinct, type Manifest, type Severity } from '../core/documents';
import { formatPath, type Path, valueAt } from '../core/values';
import type { Origin, SourceDocument } from '../files/source';
import { byPosition, spanAt, withSpans } from '../files/spans';

type Located = Readonly<{
  document: SourceDocument;
  clusters: readonly { manifests: ReadonlyMap<Manifest, Origin> }[];
}>;

const FILE = { kind: 'Fleet', name: '' };

/** For the diagnostics of the map at `base`. */
export function atFleetPath(base: Path, diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.map((each) => ({ object: FILE, ...each, fleetPath: [...base, ...(each.prop ?? [])] }));
}

/** Finds where each prop was written. `layers` are a cluster's or the hub's places in the file, the strongest first. */
export function inLayers(file: unknown, layers: readonly Path[], diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const [own = []] = layers;
  const isWritten = (path: Path): boolean => valueAt(file, path) !== undefined;
  return diagnostics.map((diagnostic) => {
    const { prop = [] } = diagnostic;
    const isProxy = prop[0] === 'proxy';
    const bases = layers.filter((base) => isProxy || base === own || base.at(-2) === 'defaults');
    // An httpsProxy that is not written is the httpProxy.
    const props = prop[1] === 'httpsProxy' ? [prop, ['proxy', 'httpProxy']] : [prop];
    const written = props.flatMap((each) => bases.map((base) => [...base, ...each])).find(isWritten);
    const nearest = isProxy ? (bases.find((base) => isWritten([...base, 'proxy'])) ?? []) : own;
    const fleetPath = written ?? [...(nearest.at(-2) === 'defaults' ? own : nearest), ...prop];
    return { object: FILE, ...diagnostic, fleetPath };
  });
}

/**
 * Those from a severity up, each with its line: in the order of the file, and then those in the user's manifests. A
 * mistake in the defaults is reported once, not for each cluster.
 */
export function locateInFleet(fleet: Located, diagnostics: readonly Diagnostic[], mildest: Severity): Diagnostic[] {
  const origins = new Map(fleet.clusters.flatMap(({ manifests }) => [...manifests]));
  const severe = diagnostics.filter(({ severity }) => atLeast(severity, mildest));
  const shown = distinct(severe, 'fleetPath').map((each): Diagnostic => ({ ...each, edits: undefined }));
  const isInManifests = ({ place }: Diagnostic): boolean => place !== undefined && origins.has(place.object);
  const inFleet = shown
    .filter((each) => !isInManifests(each))
    .map(({ fleetPath = [], ...each }) => {
      if (each.span) return each;
      const span = spanAt(
        { document: fleet.document, path: [] },
        fleetPath,
        undefined,
        fleetPath.includes('credentials'),
      );
      return { ...each, message: `${formatPath(fleetPath)}: ${each.message}`, span };
    });
  return [...inFleet.sort(byPosition), ...withSpans({ origins }, shown.filter(isInManifests))];
}
