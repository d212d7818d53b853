import type { Manifest } from '../../../core/documents';
import { itemPaths, namedItem, type Path, stringAt } from '../../../core/values';
import { TOPOLOGY, type VariablePath, VARIABLES } from './classes';

/** A list of variables: the cluster's, or one pool's overrides, each of which replaces a whole variable. */
export interface Scope {
  /** Absent for the cluster's own. */
  readonly pool?: string;
  readonly path: Path;
}

const CONTROL_PLANE = 'the control plane';

/** The control plane and each pool, with the path of its entry in the topology. */
export function poolEntries(cluster: Manifest): Required<Scope>[] {
  const workers = ['machineDeployments', 'machinePools'].flatMap((key) =>
    itemPaths(cluster, [...TOPOLOGY, 'workers', key]),
  );
  return [
    { pool: CONTROL_PLANE, path: [...TOPOLOGY, 'controlPlane'] },
    ...workers.map((path) => ({ pool: stringAt(cluster, [...path, 'name']) ?? 'a pool', path })),
  ];
}

export function scopesOf(cluster: Manifest): Scope[] {
  return [
    { path: VARIABLES },
    ...poolEntries(cluster).map(({ pool, path }) => ({ pool, path: [...path, 'variables', 'overrides'] })),
  ];
}

/** Nothing, if the scope does not set that variable. */
export function pathIn(cluster: Manifest, scope: Scope, [name, ...inner]: VariablePath): Path | undefined {
  const item = namedItem(cluster, scope.path, name);
  return item && [...item, 'value', ...inner];
}
