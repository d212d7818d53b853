/** From a prop to where the fleet file has it. */
import type { Diagnostic } from '../core/documents';
import { type Path, valueAt } from '../core/values';
import type { SourceDocument } from '../files/source';
import type { FleetCluster } from './cluster';

const FILE = { kind: 'Fleet', name: '' };

/** Where the hub's props may be written. */
export const HUB = { bases: [['hub'], []] };

export function fileFaults(faults: readonly Diagnostic[], base: Path = []): Diagnostic[] {
  return faults.map((fault) => ({ object: FILE, ...fault, fleetPath: [...base, ...(fault.prop ?? [])] }));
}

/** Where a cluster's prop was written: in the cluster, in its site, in the defaults, or in the fleet's proxy. */
export function withFleetPath(
  { value }: SourceDocument,
  { bases: all }: Pick<FleetCluster, 'bases'>,
  diagnostic: Diagnostic,
): Diagnostic {
  const { prop = [] } = diagnostic;
  const [own = []] = all;
  const isProxy = prop[0] === 'proxy';
  const bases = all.filter((base) => isProxy || base === own || base.at(-2) === 'defaults');
  // An httpsProxy that is not written is the httpProxy.
  const props = prop[1] === 'httpsProxy' ? [prop, ['proxy', 'httpProxy']] : [prop];
  const written = props
    .flatMap((each) => bases.map((base) => [...base, ...each]))
    .find((path) => valueAt(value, path) !== undefined);
  const nearest = isProxy ? (bases.find((base) => valueAt(value, [...base, 'proxy']) !== undefined) ?? []) : own;
  return {
    object: FILE,
    ...diagnostic,
    fleetPath: written ?? [...(nearest.at(-2) === 'defaults' ? own : nearest), ...prop],
  };
}
