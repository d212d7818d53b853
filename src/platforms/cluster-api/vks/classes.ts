/** What a ClusterClass's name tells, and where each family of classes keeps the proxy. Their schemas are not public. */
import { annotation, type Manifest } from '../../../core/documents';
import { itemPaths, namedItem, type Path, stringAt, upsert } from '../../../core/values';
import { USUAL_BLOCK } from '../../../model/reading';

export const SHAPE_ANNOTATION = 'cdk8s-noproxy/variable-shape';
export const OS_IMAGE = 'run.tanzu.vmware.com/resolve-os-image';

export const TOPOLOGY: Path = ['spec', 'topology'];
export const VARIABLES: Path = [...TOPOLOGY, 'variables'];

export type ShapeName = 'current' | 'legacy';

/** A variable's name, and the path within its value. */
export type VariablePath = readonly [name: string, ...path: string[]];

/** The variables with the proxy and the CAs, and how the proxy's block is written. */
export const SHAPES = {
  current: {
    proxy: ['osConfiguration', 'systemProxy'],
    keys: ['http', 'https', 'noProxy'],
    sequence: true,
    trust: ['osConfiguration', 'trust', 'additionalTrustedCAs'],
  },
  legacy: { proxy: ['proxy'], keys: USUAL_BLOCK.keys, sequence: true, trust: ['trust', 'additionalTrustedCAs'] },
  nutanix: { proxy: ['clusterConfig', 'proxy'], keys: ['http', 'https', 'additionalNo'], sequence: true },
} as const;

export function classNameOf(cluster: Manifest): string {
  return stringAt(cluster, [...TOPOLOGY, 'classRef', 'name']) ?? stringAt(cluster, [...TOPOLOGY, 'class']) ?? '';
}

/** Whether a class is `builtin-generic` of at least version 3.`minor`. */
export function isBuiltinSince(className: string, minor: number): boolean {
  const [, major = 0, itsMinor = 0] = /builtin-generic-v(\d+)\.(\d+)/.exec(className)?.map(Number) ?? [];
  return major > 3 || (major === 3 && itsMinor >= minor);
}

export function shapeOfClass(className: string): ShapeName | undefined {
  if (isBuiltinSince(className, 2)) return 'current';
  return isBuiltinSince(className, 0) || className === 'tanzukubernetescluster' ? 'legacy' : undefined;
}

export function shapeOf(cluster: Manifest): ShapeName | undefined {
  const given = annotation(cluster, SHAPE_ANNOTATION)?.value;
  return given === 'current' || given === 'legacy' ? given : shapeOfClass(classNameOf(cluster));
}

/** The legacy classes read this Secret and no other. */
export function legacySecretName(clusterName: string): string {
  return `${clusterName}-user-trusted-ca-secret`;
}

/** A list of variables: the cluster's, or one pool's overrides, each of which replaces a whole variable. */
export interface Scope {
  /** Absent for the cluster's own. */
  readonly pool?: string;
  readonly path: Path;
}

/** The control plane and each pool, with the path of its entry in the topology. */
export function poolEntries(cluster: Manifest): Required<Scope>[] {
  const lists = ['machineDeployments', 'machinePools'].map((key) => [...TOPOLOGY, 'workers', key]);
  const workers = lists.flatMap((list) => itemPaths(cluster, list));
  return [
    { pool: 'the control plane', path: [...TOPOLOGY, 'controlPlane'] },
    ...workers.map((path) => ({ pool: stringAt(cluster, [...path, 'name']) ?? 'a pool', path })),
  ];
}

export function scopesOf(cluster: Manifest): Scope[] {
  const pools = poolEntries(cluster).map(({ pool, path }) => ({ pool, path: [...path, 'variables', 'overrides'] }));
  return [{ path: VARIABLES }, ...pools];
}

/** Nothing, if that list of variables does not set it. */
export function pathIn(cluster: Manifest, list: Path, [name, ...inner]: VariablePath): Path | undefined {
  const item = namedItem(cluster, list, name);
  return item && [...item, 'value', ...inner];
}

/** Where a value has to be: in the cluster's variable, which is made if need be, and in each override of it. */
export function placesOf(cluster: Manifest, variable: VariablePath): Path[] {
  if (!pathIn(cluster, VARIABLES, variable)) upsert(cluster, VARIABLES, { name: variable[0], value: {} });
  const paths = scopesOf(cluster).map(({ path }) => pathIn(cluster, path, variable));
  return paths.filter((path) => path !== undefined);
}
