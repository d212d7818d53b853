/** What a ClusterClass's name tells, and where each family of classes keeps the proxy. Their schemas are not public. */
import { annotation, type Manifest } from '../../../core/documents';
import { type Path, stringAt } from '../../../core/values';
import { type BlockShape, USUAL_BLOCK } from '../../../model/reading';

export const SHAPE_ANNOTATION = 'cdk8s-noproxy/variable-shape';

export const TOPOLOGY: Path = ['spec', 'topology'];
export const VARIABLES: Path = [...TOPOLOGY, 'variables'];

export type ShapeName = 'current' | 'legacy';

/** A variable's name, and the path within its value. */
export type VariablePath = readonly [name: string, ...path: string[]];

interface VariableShape extends BlockShape {
  readonly proxy: VariablePath;
  readonly trust?: VariablePath;
}

export const SHAPES = {
  current: {
    proxy: ['osConfiguration', 'systemProxy'],
    keys: ['http', 'https', 'noProxy'],
    sequence: true,
    trust: ['osConfiguration', 'trust', 'additionalTrustedCAs'],
  },
  legacy: { proxy: ['proxy'], keys: USUAL_BLOCK.keys, sequence: true, trust: ['trust', 'additionalTrustedCAs'] },
  nutanix: { proxy: ['clusterConfig', 'proxy'], keys: ['http', 'https', 'additionalNo'], sequence: true },
} as const satisfies Record<string, VariableShape>;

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
