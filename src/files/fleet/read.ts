/** From a fleet file to each cluster's props. */
import { dirname } from 'node:path';
import * as z from 'zod';
import { type Diagnostic, refusal, underProp } from '../../core/documents';
import { CorporateProxy } from '../../core/props/corporate-proxy';
import { parseProps } from '../../core/props/parse-props';
import { label } from '../../core/props/schema';
import { InputError, isMap, type Json, listAt, mapAt, merge, type Path, stringAt, valueAt } from '../../core/values';
import { CLUSTER_KIND_NAMES, CLUSTER_KINDS, type ClusterKindName } from '../../platforms/generators';
import { readInput } from '../input';
import { formatUnreadable, type SourceDocument } from '../source';
import { bundleResolver, mergeProxy, proxyResolver, readCaFiles } from './proxies';
import { FLEET_VERSION, fleetOutlineSchema } from './schema';

export interface FleetCluster {
  readonly kind: ClusterKindName;
  readonly name: string;
  readonly namespace?: string;
  readonly index: number;
  /** As its construct takes them. */
  readonly props: Json & { readonly proxy?: CorporateProxy };
  /** The faults of its proxy and its CA files, which its props no longer have. */
  readonly diagnostics: readonly Diagnostic[];
}

export interface FleetFile {
  readonly document: SourceDocument;
  readonly clusters: readonly FleetCluster[];
  readonly imageSetControllerTrust?: Json;
  /** The props of `WorkloadProxy`, less the proxy and the network. */
  readonly workloads: Json;
  /** Those that belong to no single cluster. */
  readonly diagnostics: readonly Diagnostic[];
}

const FILE = { kind: 'Fleet', name: '' };
const identity = z.looseObject({ kind: z.enum(CLUSTER_KIND_NAMES), name: label });

export function fileFaults(faults: readonly Diagnostic[], base: Path = []): Diagnostic[] {
  return faults.map((fault) => ({ object: FILE, ...fault, fleetPath: [...base, ...(fault.prop ?? [])] }));
}

/** Where a cluster's prop was written: in the cluster, in its kind's defaults, or in the fleet's proxy. */
export function withFleetPath(
  { value }: SourceDocument,
  { kind, index }: Pick<FleetCluster, 'kind' | 'index'>,
  diagnostic: Diagnostic,
): Diagnostic {
  const { prop = [] } = diagnostic;
  const bases: Path[] = [['clusters', index], ['defaults', kind], ...(prop[0] === 'proxy' ? [[]] : [])];
  // An httpsProxy that is not written is the httpProxy.
  const props = prop[1] === 'httpsProxy' ? [prop, ['proxy', 'httpProxy']] : [prop];
  const written = props
    .flatMap((each) => bases.map((base) => [...base, ...each]))
    .find((path) => valueAt(value, path) !== undefined);
  const inherited =
    prop[0] === 'proxy' && bases.slice(0, 2).every((base) => valueAt(value, [...base, 'proxy']) === undefined);
  return { object: FILE, ...diagnostic, fleetPath: written ?? (inherited ? prop : ['clusters', index, ...prop]) };
}

export function readFleetDocument(path: string): SourceDocument {
  const { documents, unreadable } = readInput([path]);
  if (unreadable.length > 0) throw new InputError(unreadable.map(formatUnreadable).join('\n'));
  const [document] = documents;
  if (document && documents.length === 1 && isMap(document.value) && document.value.apiVersion === undefined)
    return document;
  throw new InputError(
    `${path}: this is no fleet file, which is one YAML document with "version: ${FLEET_VERSION}" and "clusters". Start one with: cdk8s-noproxy init fleet`,
  );
}

/** Defaults that no cluster uses are checked all the same, as far as they go. */
function unusedDefaultFaults(file: unknown, used: ReadonlySet<string>): Diagnostic[] {
  return CLUSTER_KIND_NAMES.filter((kind) => !used.has(kind)).flatMap((kind) => {
    const { proxy, additionalTrustedCa, ...defaults } = mapAt(file, ['defaults', kind]);
    const faults =
      Object.keys(defaults).length > 0 ? parseProps<unknown>(CLUSTER_KINDS[kind].schema, defaults).faults : [];
    return fileFaults(
      faults.filter(({ prop = [] }) => valueAt(defaults, prop) !== undefined),
      ['defaults', kind],
    );
  });
}

export function parseFleet(document: SourceDocument): FleetFile {
  const file = document.value;
  const version = valueAt(file, ['version']);
  if (typeof version === 'number' && version > FLEET_VERSION) {
    const message = `This file has version ${version}, and this release reads up to ${FLEET_VERSION}.`;
    const fault = refusal(['version'], message, 'Upgrade cdk8s-noproxy.');
    return { document, clusters: [], workloads: {}, diagnostics: fileFaults([fault]) };
  }
  const folder = dirname(document.source.name);
  const resolve = proxyResolver(folder);
  const resolveBundle = bundleResolver(folder);
  const outline = parseProps(fleetOutlineSchema, file, { version: FLEET_VERSION, clusters: [] });
  const faults = [...outline.faults];
  const fleetProxy = outline.props?.proxy;
  const diagnostics: Diagnostic[] = [];

  const clusters = listAt(file, ['clusters']).flatMap((item, index): FleetCluster[] => {
    const identified = parseProps(identity, item);
    diagnostics.push(...fileFaults(identified.faults, ['clusters', index]));
    const kind = CLUSTER_KIND_NAMES.find((known) => known === valueAt(item, ['kind']));
    if (!kind) return [];
    const defaults = mapAt(file, ['defaults', kind]);
    const { kind: _, proxy: __, ...props } = merge(defaults, item) as Json;
    const own = valueAt(item, ['proxy']);
    const given = mergeProxy(
      mergeProxy(fleetProxy, isMap(own) && defaults.proxy === false ? undefined : defaults.proxy),
      own,
    );
    const resolved = given === undefined || given === false ? undefined : resolve(given);
    const name = identified.props?.name ?? `unnamed-${index}`;
    const proxyFaults = underProp(['proxy'], resolved?.faults ?? []);
    const further = resolveBundle(props.additionalTrustedCa);
    return [
      {
        kind,
        name,
        index,
        namespace: stringAt(props, ['namespace']) ?? CLUSTER_KINDS[kind].defaultNamespace,
        props: { ...props, name, proxy: resolved?.proxy, additionalTrustedCa: further.bundle },
        diagnostics: [...proxyFaults, ...further.faults].map((each) => withFleetPath(document, { kind, index }, each)),
      },
    ];
  });

  const trust = outline.props?.imageSetControllerTrust;
  const trustProxy = trust && fleetProxy ? resolve(fleetProxy) : undefined;
  if (trust && !fleetProxy)
    faults.push(refusal(['imageSetControllerTrust'], 'The fleet has no proxy.', 'Give one at the top of the file.'));
  const workloads: Json = { ...outline.props?.workloads };
  const roots = outline.props?.workloads?.trust;
  if (roots?.mode === 'replace' && roots.publicRoots) {
    workloads.trust = {
      ...roots,
      publicRoots: readCaFiles(roots.publicRoots, folder, ['workloads', 'trust', 'publicRoots'], faults),
    };
  }
  return {
    document,
    clusters,
    workloads,
    imageSetControllerTrust: trustProxy && { ...(isMap(trust) ? trust : {}), proxy: trustProxy.proxy },
    diagnostics: [
      ...fileFaults(faults),
      ...diagnostics,
      ...fileFaults(trustProxy?.faults ?? [], ['proxy']),
      ...unusedDefaultFaults(file, new Set(clusters.map(({ kind }) => kind))),
    ],
  };
}
