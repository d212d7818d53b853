/** What a platform declares so that it can be generated: a kind of cluster, a kind of proxy block, or a format of `export`. */
import type * as z from 'zod';
import { type Addresses, isHidden, notYetTrusted, type Platform, type Route, type Topology, type Trust } from '..';
import { toPem } from '../../core/certificates';
import { type Diagnostic, leftAlone, notWritten, type Severity } from '../../core/documents/diagnostic';
import type { Inventory } from '../../core/documents/inventory';
import type { Manifest } from '../../core/documents/manifest';
import type { ProxyValues } from '../../core/environment';
import type { Json, Message, Path } from '../../core/values';
import type { ClientId } from '../clients';
import type { CommonProps } from './cluster-props';
import type { KnownFields } from './overrides';
import { allCertificates, type ProxyRequest, type TrustRequest } from './proxy-request';

export interface Generated {
  readonly objects: readonly Manifest[];
  readonly diagnostics: readonly Diagnostic[];
}

/** An object to add, and the one that needs it. */
export interface Addition {
  readonly object: Manifest;
  readonly neededBy: Manifest;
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
  /** Writes the proxy and CA fields into a cluster's objects, and returns the objects to add. */
  configure(topology: T, request: ProxyRequest, inventory: Inventory): Generated;
  /** Takes out a value that an earlier run wrote whole, and tells whether there was one. */
  discard?(topology: T): boolean;
  /** Writes the CAs alone, for a cluster without a proxy. */
  trust(topology: T, request: TrustRequest, inventory: Inventory, props: P): Generated;
  /** Its own props that travel in annotations. `isNew`: a cluster construct makes the cluster, and not the user. */
  annotatedProps?(props: Partial<P>, isNew: boolean): AnnotatedProp[];
  /** What `import` needs to know of a running cluster. */
  readonly running: {
    /** The resources that `kubectl get` must list for a whole cluster. */
    readonly resources: string;
    /** The annotations that keep what `import` has found out, such as what only the status shows. */
    annotationsFor?(topology: T): Readonly<Record<string, string | undefined>>;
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

/** An object of the user's that has one proxy block, and that no construct makes whole. */
export interface BlockKind {
  readonly platform: Platform;
  readonly type: string;
  readonly path: Path;
  /** Who is behind its proxy. That decides which of a site's props concern it. */
  readonly serves: 'hub' | 'cluster' | 'hosts' | 'agents';
  /** Writes the CAs, and returns the objects to add. */
  trust(topology: Topology, request: TrustRequest): Generated;
  /** Sets what else its reader needs before it uses the block. */
  enable?(object: Manifest): void;
}

export const NOTHING: Generated = { objects: [], diagnostics: [] };

/** Without a `severity`, the CA cannot be written, which is refused. */
export function caLeftAlone(message: Message, severity?: Severity): Generated {
  const prop = ['proxy', 'trustedCa'];
  const diagnostic = severity ? { ...leftAlone(prop, message), severity } : notWritten(prop, message);
  return { objects: [], diagnostics: [diagnostic] };
}

/** For a field that holds the certificates themselves. `write` gets its text with those that it lacked at the end. */
export function trustInline({ trust }: Topology, request: TrustRequest, write: (pem: string) => void): Generated {
  if (request.existingCaName) {
    const message = 'The CA refers to an existing object, but this object needs the certificates themselves.';
    return caLeftAlone({ id: 'ca-only-referred-to', message, fix: 'Give them with CaBundle.fromFile.' });
  }
  const missing = notYetTrusted(allCertificates(request), trust);
  if (missing.length === 0) return NOTHING;
  const message = "Its CA is a placeholder, and may lack the proxy's.";
  if (trust.some(isHidden))
    return caLeftAlone({ id: 'ca-placeholder', message, fix: "Add the proxy's CA to what fills it in." });
  write(`${trust.map(({ pem }) => `${pem?.value.trimEnd()}\n`).join('')}${toPem(missing)}`);
  return NOTHING;
}

export interface ExportedSettings {
  readonly values: Required<ProxyValues>;
  readonly pem?: string;
  readonly name: string;
  readonly namespace?: string;
  readonly pullSecret: string;
}

/** One format of `export`. */
export interface ExportWriter {
  /** Whom the list is spelled for, unless the user says. Absent where the format has one reader. */
  readonly clients?: readonly ClientId[];
  /** What its reader dials, beside what the list is given for. */
  routes?(managementAppsDomain: string | undefined): Route[];
  /** The document that is audited. With `needsProxy`, the proxy is still to be written into it. */
  build(settings: ExportedSettings): Manifest;
  readonly needsProxy?: boolean;
  /** It holds the certificates themselves, though that document can refer to them. */
  readonly needsPem?: boolean;
  /** The text, from that document and what was added to it. */
  print(objects: readonly Manifest[], settings: ExportedSettings): string;
}
