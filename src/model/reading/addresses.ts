/** Reads the networks and the API endpoint that every platform has. */
import type { Address, Network, NetworkRole, ReadOptions, ValueOrigin } from '..';
import { annotation, annotationItems, ANNOTATIONS } from '../../core/documents/annotations';
import { type Field, fieldAt, fieldsAt, type Manifest } from '../../core/documents/manifest';
import { parseRange } from '../../core/network';
import { hasPlaceholder, type Path } from '../../core/values';

export const DEFAULT_SERVICE_DOMAIN = 'cluster.local';

export type ByRole<T> = Partial<Record<NetworkRole, T>>;

export function networksOf(role: NetworkRole, fields: readonly Field[], origin: ValueOrigin = 'field'): Network[] {
  return fields.flatMap(({ value, place }) => {
    const cidr = parseRange(value.trim());
    return cidr ? { role, cidr, place, origin } : [];
  });
}

/** The networks of a list in a manifest, at `inner` in each item, or the platform's default when the list is empty. */
export function networksAt(role: NetworkRole, object: Manifest, path: Path, inner: Path, fallback?: string): Network[] {
  const fields = fieldsAt(object, path, ...inner);
  if (fields.length > 0 || !fallback) return networksOf(role, fields);
  return networksOf(role, [{ value: fallback, place: { object, path } }], 'default');
}

export function annotatedNetworks(object: Manifest, ...roles: NetworkRole[]): Network[] {
  return roles.flatMap((role) => networksOf(role, annotationItems(object, ANNOTATIONS[role]), 'annotation'));
}

/** A cluster's own annotation wins over the ranges given for the whole run. */
export function loadBalancersOf(object: Manifest, options: ReadOptions): Network[] {
  const own = annotatedNetworks(object, 'loadBalancers');
  const given = (options.loadBalancers ?? []).map((value) => ({ value, place: { object, path: [] } }));
  return own.length > 0 ? own : networksOf('loadBalancers', given, 'flag');
}

function addressOf(object: Manifest, key: string, field: Field | undefined): Address | undefined {
  const found = field ?? annotation(object, key);
  return found && { origin: field ? 'field' : 'annotation', ...found };
}

/** The first of these that is set. The annotation counts if none is, or if that one is a placeholder. */
export function apiHostOf(object: Manifest, ...candidates: (Field | undefined)[]): Address | undefined {
  const field = candidates.find(Boolean);
  const annotated =
    field && hasPlaceholder(field.value) ? addressOf(object, ANNOTATIONS.apiHost, undefined) : undefined;
  return annotated ?? addressOf(object, ANNOTATIONS.apiHost, field);
}

export function defaultServiceDomain(object: Manifest): Address {
  return { value: DEFAULT_SERVICE_DOMAIN, place: { object, path: [] }, origin: 'default' };
}

/** The field at `path`; else the annotation; else the usual one. */
export function serviceDomainOf(object: Manifest, path?: Path): Address {
  return addressOf(object, ANNOTATIONS.serviceDomain, path && fieldAt(object, path)) ?? defaultServiceDomain(object);
}
