/** Reads the networks and the API endpoint that every platform has. */
import { annotation, annotationItems, ANNOTATIONS, type Field, fieldsAt, type Manifest } from '../core/documents';
import { parseCidr, parseRange } from '../core/network';
import type { Path } from '../core/values';
import type { Network, NetworkRole, ReadOptions } from '../model';

export const DEFAULT_SERVICE_DOMAIN = 'cluster.local';

export function networksOf(role: NetworkRole, fields: readonly Field[]): Network[] {
  return fields.flatMap(({ value, place }) => {
    const cidr = parseRange(value.trim());
    return cidr ? { role, cidr, place } : [];
  });
}

/** The networks of a list in a manifest, or the platform's default when the list is empty. */
export function networksAt(
  role: NetworkRole,
  object: Manifest,
  path: Path,
  inItem: Path,
  fallback?: string,
): Network[] {
  const fields = fieldsAt(object, path, ...inItem);
  const cidr = fields.length === 0 && fallback !== undefined ? parseCidr(fallback) : undefined;
  return cidr ? [{ role, cidr, place: { object, path } }] : networksOf(role, fields);
}

export function annotatedNetworks(object: Manifest, ...roles: NetworkRole[]): Network[] {
  return roles.flatMap((role) => networksOf(role, annotationItems(object, ANNOTATIONS[role])));
}

/** A cluster's own annotation wins over the ranges given for the whole run. */
export function loadBalancersOf(object: Manifest, options: ReadOptions): Network[] {
  const own = annotatedNetworks(object, 'loadBalancers');
  const given = (options.loadBalancers ?? []).map((value) => ({ value, place: { object, path: [] } }));
  return own.length > 0 ? own : networksOf('loadBalancers', given);
}

/** The first of these that is set; else the annotation. */
export function apiHostOf(object: Manifest, ...candidates: (Field | undefined)[]): Field | undefined {
  return candidates.find(Boolean) ?? annotation(object, ANNOTATIONS.apiHost);
}
