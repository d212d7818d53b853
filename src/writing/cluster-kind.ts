import type * as z from 'zod';
import type { Diagnostic, Inventory, Manifest } from '../core/documents';
import type { Json, Path } from '../core/values';
import type { Platform, Topology } from '../model';
import type { CommonProps } from './cluster-props';
import type { ProxyRequest, TrustRequest } from './proxy-request';

export interface Generated {
  readonly objects: readonly Manifest[];
  readonly diagnostics: readonly Diagnostic[];
}

export type Named<P> = P & { readonly name: string };

/** How one kind of cluster is made. */
export interface ClusterKind<P extends CommonProps = CommonProps, S extends Topology = Topology> {
  readonly platform: Platform<S>;
  readonly schema: z.ZodType<P>;
  /** Valid values that take the place of faulty props, so that the others can still be checked. */
  readonly spareProps: Json;
  readonly defaultNamespace?: string;
  /** The kind of a pool's own object, if it has one. */
  readonly poolKind?: string;
  /** The cluster without a proxy, its own object first. */
  build(props: Named<P>): Generated;
  /** Writes the proxy and CA fields into a cluster's objects, and returns the objects to add. */
  configure(topology: S, request: ProxyRequest, inventory: Inventory): Generated;
  /** Writes the CAs alone, for a cluster without a proxy. */
  trust(topology: S, request: TrustRequest, inventory: Inventory): Generated;
  /** Names the objects whose names depend on their final content. */
  nameByContent?(objects: readonly Manifest[], props: Named<P>): void;
  /** The prop behind a field, for the fields that `Topology` does not describe. */
  readonly propsByField: readonly (readonly [field: string, prop: Path])[];
}
