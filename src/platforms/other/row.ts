/** Makes a platform of a row of data: where its settings and addresses stand, and what is dialled under each setting. */
import { type Field, fieldAt, type Inventory, type Manifest, NO_KIND, typeOf } from '../../core/documents';
import { entriesIn, isMap, type Path, valueAt } from '../../core/values';
import type { Platform, Reader } from '../../model/platform';
import { annotatedNetworks, apiHostOf, type ByRole } from '../../model/reading/addresses';
import { type BlockShape, readBlock, readList, USUAL_BLOCK } from '../../model/reading/block';
import { dotted } from '../../model/reading/effects';
import { variablesAt } from '../../model/reading/environment';
import { apiDestinations, apiServerRoutes, asGeneric, mirrorRoutes, NODES_TO_API } from '../../model/reading/routes';
import { mergeRoutes, type Route, routesTo } from '../../model/route';
import { inlineTrust, type Topology } from '../../model/topology';
import { API_PORT, CLUSTER_NETWORK, clusterNetworks, ENDPOINT } from '../shared/cluster-api';
import {
  capAtWarning,
  clusterOf,
  endpointRoutes,
  fieldNear,
  networksIn,
  nodeRoutes,
  runtimeRoutes,
} from '../shared/hosts';

/** A dotted path in the object, where `*` is every item, or one that `beside` gives. */
type Location = string | ((object: Manifest, inventory: Inventory) => Field | Field[] | undefined);

/** A dotted path in the object, or else in the documents of a type beside it. */
export function beside(type: string, at: string): Location {
  const path = at.split('.').map((key) => (/^\d+$/.test(key) ? Number(key) : key));
  return (object, inventory) => fieldNear(object, type, path, inventory);
}

/** A key of `ROUTES`, or those who dial the nodes' own addresses. */
export type Dial = keyof typeof ROUTES | { readonly from: string; readonly otherwise: string };

/** A setting at a dotted path of one type of object. It holds variables, unless it is a `block`. */
interface SettingRow {
  readonly type: string;
  readonly at: string;
  /** How it differs from the usual block, which has `httpProxy`, `httpsProxy` and a string `noProxy`. */
  readonly block?: Partial<BlockShape>;
  readonly dials: readonly Dial[];
}

/** Of the locations of one address, the first that is set counts. */
type Locations = Partial<Record<'pods' | 'services' | 'machines' | 'endpoint' | 'mirrors', readonly Location[]>>;

/** A platform that needs code brings its own `readers` in the place of `settings`, and a `consumer` for a machine's files. */
export interface Row extends Partial<Platform>, Locations {
  readonly id: string;
  readonly name: string;
  readonly settings?: readonly SettingRow[];
  readonly defaults?: ByRole<string>;
  /** Without an endpoint the object may be a patch, which does not show whether the defaults hold. */
  readonly mayBePatch?: boolean;
  /** It is the `infrastructureRef` of a Cluster, so Cluster API says where its endpoint and networks are. */
  readonly isInfrastructure?: boolean;
  /** All of these that a list misses are one finding. */
  readonly generic?: readonly Dial[];
  /** Fields with a PEM, in each document of their type beside the object. */
  readonly cas?: readonly Pick<SettingRow, 'type' | 'at'>[];
  readonly topology?: Pick<Topology, 'isTemplate' | 'unreadPaths'>;
}

interface Cluster extends Pick<Topology, 'object' | 'networks' | 'apiHost'> {
  readonly endpoint?: Field;
  readonly mirrors?: readonly Field[];
}

/** `loadBalancer` is the endpoint of a row with `isInfrastructure`, which may not have its address yet. */
const ROUTES = {
  endpoint: ({ endpoint }: Cluster) => endpointRoutes(endpoint),
  loadBalancer: ({ apiHost, networks }: Cluster) =>
    capAtWarning(routesTo(apiDestinations(apiHost, API_PORT, networks), NODES_TO_API)),
  mirrors: ({ object, mirrors }: Cluster) => mirrorRoutes(object, mirrors),
  asRuntime: ({ networks }: Cluster) => runtimeRoutes(networks),
  asApiServer: ({ networks }: Cluster) => capAtWarning(apiServerRoutes(networks)),
};

export function fieldsMatching(object: Manifest, [key, ...rest]: Path, path: Path = []): Field[] {
  if (key === undefined) return [fieldAt(object, path) ?? []].flat();
  const keys = key === '*' ? entriesIn(valueAt(object, path)).map(([each]) => each) : [key];
  return keys.flatMap((each) => fieldsMatching(object, rest, [...path, each]));
}

function readCluster(row: Row, object: Manifest, inventory: Inventory): Cluster {
  const fieldsOf = (at: Location): Field[] =>
    typeof at === 'string' ? fieldsMatching(object, dotted(at)) : [at(object, inventory) ?? []].flat();
  const lookUp = (key: keyof Locations): Field[] => row[key]?.map(fieldsOf).find(({ length }) => length > 0) ?? [];
  const mirrors = lookUp('mirrors');
  if (row.isInfrastructure) {
    const inner = clusterNetworks(clusterOf(object, 'infrastructureRef', inventory) ?? {}, CLUSTER_NETWORK);
    const networks = [...inner, ...annotatedNetworks(object, 'machines', 'loadBalancers')];
    return { object, networks, mirrors, apiHost: apiHostOf(object, fieldAt(object, [...ENDPOINT, 'host'])) };
  }
  const [endpoint] = lookUp('endpoint');
  const fields = { pods: lookUp('pods'), services: lookUp('services'), machines: lookUp('machines') };
  const networks = networksIn(fields, { object, path: [] }, row.mayBePatch && !endpoint ? {} : row.defaults);
  return { object, networks, mirrors, endpoint };
}

function readTopology(row: Row, own: readonly SettingRow[], object: Manifest, inventory: Inventory): Topology {
  const cluster = readCluster(row, object, inventory);
  const { networks, apiHost } = cluster;
  const routesOf = (dial: Dial, list: string): Route[] => {
    if (typeof dial !== 'string') return nodeRoutes(dial.from, networks, list, dial.otherwise);
    return row.generic?.includes(dial) ? asGeneric(ROUTES[dial](cluster)) : ROUTES[dial](cluster);
  };
  const found = own.map(({ at, block, dials }) => {
    const path = dotted(at);
    const routesFor = (list: string): Route[] => mergeRoutes(dials.flatMap((dial) => routesOf(dial, list)));
    if (!block) {
      const settings = variablesAt(object, path, routesFor);
      return { settings, routes: settings.flatMap(({ routes }) => routes) };
    }
    const shape = { ...USUAL_BLOCK, ...block };
    const routes = routesFor(readList(object, [...path, shape.keys[2]], shape.sequence).text);
    return { settings: readBlock(object, path, shape, { routes }), routes };
  });
  const settings = found.flatMap((each) => each.settings);
  const routes = mergeRoutes(found.flatMap((each) => each.routes));
  const trust = (row.cas ?? []).flatMap(({ type, at }) =>
    inventory.beside(type, object).flatMap((each) => inlineTrust(fieldAt(each, dotted(at)))),
  );
  return { role: 'cluster', object, parts: [], networks, apiHost, routes, settings, trust, ...row.topology };
}

export function platformOf(row: Row): Platform {
  const read: Reader = (object, inventory) => {
    const own = row.settings?.filter(({ type }) => type === typeOf(object)) ?? [];
    // A document without a kind is told by its content.
    const isOwn = own.some(({ type, at }) => type !== NO_KIND || isMap(valueAt(object, dotted(at))));
    return isOwn ? readTopology(row, own, object, inventory) : undefined;
  };
  const readers = Object.fromEntries((row.settings ?? []).map(({ type }) => [type, read]));
  return { readers, ...row };
}
