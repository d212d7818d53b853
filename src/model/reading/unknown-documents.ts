/** What a walk through a document of an unknown kind passes over. */
import type { Manifest } from '../../core/documents';
import { mentionsProxy } from '../../core/environment';
import { stringAt } from '../../core/values';

/** What tells of an object, or what was observed of it. */
export const NOT_SETTINGS = [
  'status',
  'description',
  'managedFields',
  'kubectl.kubernetes.io/last-applied-configuration',
];

/** A schema only describes settings. */
export function maySetProxy(object: Manifest): boolean {
  const isSchema =
    object.kind === 'CustomResourceDefinition' ||
    (object.$schema !== undefined && object.properties !== undefined) ||
    object.openapi !== undefined ||
    object.swagger !== undefined;
  return !isSchema && mentionsProxy(JSON.stringify(object));
}

/** A policy's object that must not exist, or a patch that takes something away. */
export function isRemoval(value: unknown): boolean {
  return (
    stringAt(value, ['complianceType'])?.toLowerCase() === 'mustnothave' ||
    ['remove', 'test'].includes(stringAt(value, ['op']) ?? '')
  );
}

export function namesList(value: unknown): boolean {
  return /no[_-]?proxy(?!\/)|nonProxyHosts/i.test(JSON.stringify(value ?? null));
}
