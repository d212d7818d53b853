/** One cluster of a fleet file, with its proxy, its CAs and its manifests read. */
import {
  withObject,
  type Diagnostic,
  kindOf,
  type Manifest,
  nameOf,
  namespaceOf,
  underProp,
  withoutAcknowledged,
} from '../core/documents';
import { withUserinfo } from '../core/network';
import type { CorporateProxy } from '../core/props/corporate-proxy';
import { isMap, type Json, type Path, stringAt } from '../core/values';
import type { Origin, SourceDocument } from '../files/source';
import { OWN_CLUSTER } from '../generate/recipes';
import { CLUSTER_KINDS } from '../platforms/generators';
import { fileFaults, withFleetPath } from './blame';
import { inheritedFaults, isForeignTo, layersOf } from './layers';
import { readManifests } from './manifests';
import type { OwnManifests } from './marks';
import { migratePostpone } from './migrate';
import type { bundleResolver, proxyResolver } from './proxies';
import type { FleetKind } from './schema';

export interface FleetCluster {
  readonly kind: FleetKind;
  readonly name: string;
  readonly namespace?: string;
  readonly index: number;
  /** Where its props may be written in the file, the strongest first. */
  readonly bases: readonly Path[];
  /** The user's own, for a `ClusterProxy`. */
  readonly manifests: ReadonlyMap<Manifest, Origin>;
  /** What was filled into them. */
  readonly marks: Pick<OwnManifests, 'filled' | 'isPrivate'>;
  /** The props of `WorkloadProxy` less the network, and where they are at fault. Only `inject` asks for them. */
  workloads(): { props: Json & { proxy?: CorporateProxy }; diagnostics: Diagnostic[] };
  /** As its construct takes them. */
  readonly props: Json & { readonly proxy?: CorporateProxy };
  /** The faults of its proxy and its CA files, which its props no longer have. */
  readonly diagnostics: readonly Diagnostic[];
}

/** What all clusters of a file share. */
export interface Context {
  readonly document: SourceDocument;
  readonly folder: string;
  readonly resolve: ReturnType<typeof proxyResolver>;
  readonly resolveBundle: ReturnType<typeof bundleResolver>;
  workloadsOf(site: string | undefined): Json;
}

export function readCluster(context: Context, index: number, kind: FleetKind, name: string): FleetCluster {
  const { document, folder, resolve, resolveBundle } = context;
  const { bases, props: given, proxy, proxies } = layersOf(document.value, index, kind);
  const resolved = proxy === undefined || proxy === false ? undefined : resolve(proxy);
  const further = resolveBundle(given.additionalTrustedCa);

  const { postpone, ...current } = given;
  const { manifests, ...rest } = current;
  const own: OwnManifests =
    kind === OWN_CLUSTER ? readManifests(manifests, folder) : { objects: new Map<Manifest, Origin>(), faults: [] };
  const main = [...own.objects.keys()]
    .filter((object) => kindOf(object).endsWith('Cluster'))
    .sort((a, b) => Number(nameOf(b) === name) - Number(nameOf(a) === name))[0];
  const located = (diagnostics: readonly Diagnostic[]): Diagnostic[] =>
    diagnostics.map((each) => withFleetPath(document, { bases }, each));
  const inherited = inheritedFaults(proxy, proxies);
  const workloads: FleetCluster['workloads'] = () => {
    const { credentials: login, ...props } = context.workloadsOf(stringAt(document.value, ['clusters', index, 'site']));
    // That login is for the proxy of the site or the fleet. A Secret's name holds none.
    const [, , ofSite, , ofFleet] = proxies;
    const isForAnother = isMap(login) && !login.secretName && isForeignTo(proxy, [ofSite, ofFleet]);
    const credentials = isForAnother ? undefined : login;
    const forPods =
      resolved && credentials !== undefined ? resolve({ ...withoutLogins(proxy as Json), credentials }) : resolved;
    return {
      props: { ...props, proxy: forPods?.proxy },
      diagnostics: fileFaults(forPods === resolved ? [] : (forPods?.faults ?? []), ['workloads']),
    };
  };
  return {
    kind,
    name,
    index,
    bases,
    workloads,
    manifests: own.objects,
    marks: own,
    namespace:
      stringAt(given, ['namespace']) ??
      (kind === OWN_CLUSTER ? main && namespaceOf(main) : CLUSTER_KINDS[kind].defaultNamespace),
    props: {
      ...(kind === OWN_CLUSTER ? rest : current),
      name,
      proxy: resolved?.proxy,
      additionalTrustedCa: further.bundle,
    },
    diagnostics: located([
      ...underProp(['proxy'], resolved?.faults ?? []),
      ...further.faults,
      ...own.faults,
      ...withObject({ kind, name }, withoutAcknowledged([...migratePostpone(postpone), ...inherited], given)),
    ]),
  };
}

function withoutLogins(proxy: Json): Json {
  const bare = (key: string): unknown =>
    typeof proxy[key] === 'string' ? withUserinfo(proxy[key], undefined) : proxy[key];
  return { ...proxy, httpProxy: bare('httpProxy'), httpsProxy: bare('httpsProxy') };
}
