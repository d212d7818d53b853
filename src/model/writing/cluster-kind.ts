import type * as z from 'zod';
import type { Addresses, Platform, Topology, Trust } from '..';
import type { Diagnostic, Inventory, Manifest } from '../../core/documents';
import type { Json, Path } from '../../core/values';
import type { CommonProps } from './cluster-props';
import type { KnownFields } from './overrides';
import type { ProxyRequest, TrustRequest } from './proxy-request';

export interface Generated {
  readonly objects: readonly Manifest[];
  readonly diagnostics: readonly Diagnostic[];
}

export type Named<P> = P & { readonly name: string };

/** A prop that no manifest has a field for, and the annotation that it travels in. */
export type AnnotatedProp = readonly [annotation: string, prop: Path, value: string | readonly string[] | undefined];

/** How one kind of cluster is made. */
export interface ClusterKind<P extends CommonProps = CommonProps, T extends Topology = Topology> {
  readonly platform: Platform<T>;
  readonly schema: z.ZodType<P>;
  /** Valid values that take the place of faulty props, so that the others can still be checked. */
  readonly fallbackProps: Json;
  readonly defaultNamespace?: string;
  /** The kind of a pool's own object, if it has one. */
  readonly poolKind?: string;
  /** The first step of the platform's reader, which tells the props that the manifests do not show. */
  addresses(cluster: Manifest, inventory: Inventory): Addresses;
  /** The cluster without a proxy, its own object first. */
  build(props: Named<P>): Generated;
  /** Writes the proxy and CA fields into a cluster's objects, and returns the objects to add. `isNew`: `build` made them. */
  configure(topology: T, request: ProxyRequest, inventory: Inventory, isNew?: boolean): Generated;
  /** Writes the CAs alone, for a cluster without a proxy. */
  trust(topology: T, request: TrustRequest, inventory: Inventory, props: P): Generated;
  /** Its own props that travel in annotations. `isNew`: a cluster construct makes the cluster, and not the user. */
  annotatedProps?(props: Partial<P>, isNew: boolean): AnnotatedProp[];
  /** What `import` needs to know of a running cluster. */
  readonly running: {
    /** The resources that `kubectl get` must list for a whole cluster. */
    readonly resources: string;
    /** The annotations that keep what only its status shows, beside the API's host. */
    fromStatus?(cluster: Manifest): Readonly<Record<string, string | undefined>>;
    /** Those of its CAs that are the proxy's. Without this, all are. */
    proxyTrust?(topology: T): readonly Trust[];
    /** The objects that it needs, beside those that its reader takes up. */
    otherParts?(topology: T, inventory: Inventory): readonly Manifest[];
  };
  /** What `export` takes from the cluster's object. */
  exportProps?(cluster: Manifest): { namespace?: string; pullSecret?: string; managementAppsDomain?: string };
  /** By the kind of each object that takes `overrides`. */
  readonly knownFields: Readonly<Record<string, KnownFields>>;
  /** Names the objects whose names depend on their final content. */
  nameByContent?(objects: readonly Manifest[], props: Named<P>): void;
  /** The prop behind a field, for the fields that `Topology` does not describe. */
  readonly propsByField: readonly (readonly [field: string, prop: Path])[];
}
