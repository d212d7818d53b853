/** One cluster of a fleet file, with its proxy, its CAs and its manifests read. */

import { type Diagnostic, underProp, withoutAcknowledged } from '../core/documents/diagnostic';
import { kindOf, type Manifest, nameOf, namespaceOf } from '../core/documents/manifest';
import { withUserinfo } from '../core/network';
import { CorporateProxy } from '../core/props/corporate-proxy';
import { clone, isMap, itemPaths, type Json, type Path, setAt, stringAt, valueAt } from '../core/values';
import type { Origin } from '../files/source';
import { OWN_CLUSTER } from '../generate/recipes';
import { CLUSTER_KINDS } from '../platforms/generators';
import { isForeignTo, layersOf, validateInheritance } from './layers';
import { atFleetPath } from './locate';
import { readManifests } from './manifests';
import type { OwnManifests } from './marks';
import { migratePostpone } from './migrate';
import type { Resolvers } from './proxies';
import type { FleetKind } from './schema';

export interface FleetCluster {
  readonly kind: FleetKind;
  readonly name: string;
  readonly namespace?: string;
  readonly index: number;
  /** Where its props may be written in the file, the strongest first. */
  readonly layers: readonly Path[];
  /** The user's own, for a `ClusterProxy`. */
  readonly manifests: ReadonlyMap<Manifest, Origin>;
  /** What was filled into them. */
  readonly marks: Pick<OwnManifests, 'filled' | 'isPrivate'>;
  /** The props of `WorkloadProxy` less the network, and what is wrong with them. Only `inject` asks for them. */
  workloads(): { props: Json & { proxy?: CorporateProxy }; diagnostics: Diagnostic[] };
  /** As its construct takes them. */
  readonly props: Json & { readonly proxy?: CorporateProxy };
  /** What is wrong with its proxy and its files, which its props no longer show. */
  readonly diagnostics: readonly Diagnostic[];
}

/** What all clusters of a file share. */
export interface Context extends Resolvers {
  readonly file: unknown;
  readonly folder: string;
  workloadsOf(site: string | undefined): Json;
}

const NO_MANIFESTS: OwnManifests = { objects: new Map(), faults: [] };

/** The props that a cluster and the hub both have as maps and paths, as their constructs take them. */
export function resolveProps(
  { resolve, resolveBundle }: Context,
  given: Json,
  proxy: unknown,
  proxies: readonly unknown[],
): Pick<FleetCluster, 'props' | 'diagnostics'> {
  const resolved = proxy === undefined || proxy === false ? undefined : resolve(proxy);
  const props: Json = { ...given, identityProviders: clone(given.identityProviders), proxy: resolved?.proxy };
  if (!props.identityProviders) delete props.identityProviders;
  const paths = [['additionalTrustedCa'], ...itemPaths(given, ['identityProviders']).map((item) => [...item, 'ca'])];
  const faults = paths
    .filter((path) => valueAt(given, path) !== undefined)
    .flatMap((path) => {
      const { bundle, faults } = resolveBundle(valueAt(given, path));
      setAt(props, path, bundle);
      return underProp(path, faults);
    });
  const inherited = withoutAcknowledged(validateInheritance(proxy, proxies), given);
  return { props, diagnostics: [...underProp(['proxy'], resolved?.faults ?? []), ...faults, ...inherited] };
}

function namespaceIn(manifests: Iterable<Manifest>, name: string): string | undefined {
  const clusters = [...manifests].filter((object) => kindOf(object).endsWith('Cluster'));
  return namespaceOf(clusters.find((object) => nameOf(object) === name) ?? clusters[0] ?? {});
}

export function readCluster(context: Context, index: number, kind: FleetKind, name: string): FleetCluster {
  const { layers, props: merged, proxy, proxies } = layersOf(context.file, index, kind);
  const { postpone, ...given } = merged;
  const own = kind === OWN_CLUSTER ? readManifests(given.manifests, context.folder) : NO_MANIFESTS;
  if (kind === OWN_CLUSTER) delete given.manifests;
  const { props, diagnostics } = resolveProps(context, { ...given, name }, proxy, proxies);
  const workloads: FleetCluster['workloads'] = () => {
    const { credentials, ...rest } = context.workloadsOf(stringAt(context.file, ['clusters', index, 'site']));
    // That login is for the proxy of the site or the fleet. A Secret's name holds none.
    const [, , ofSite, , ofFleet] = proxies;
    const isForAnother = isMap(credentials) && !credentials.secretName && isForeignTo(proxy, [ofSite, ofFleet]);
    if (!isMap(proxy) || credentials === undefined || isForAnother)
      return { props: { ...rest, proxy: props.proxy }, diagnostics: [] };
    const [httpProxy, httpsProxy] = [proxy.httpProxy, proxy.httpsProxy].map((url) =>
      typeof url === 'string' ? withUserinfo(url, undefined) : url,
    );
    const forPods = context.resolve({ ...proxy, httpProxy, httpsProxy, credentials });
    return { props: { ...rest, proxy: forPods.proxy }, diagnostics: atFleetPath(['workloads'], forPods.faults) };
  };
  const namespace =
    stringAt(given, ['namespace']) ??
    (kind === OWN_CLUSTER ? namespaceIn(own.objects.keys(), name) : CLUSTER_KINDS[kind].defaultNamespace);
  const found = [...diagnostics, ...own.faults, ...migratePostpone(postpone)];
  const identity = { kind, name, namespace, index, layers };
  return { ...identity, workloads, props, manifests: own.objects, marks: own, diagnostics: found };
}
