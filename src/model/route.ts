import type { Severity } from '../core/documents';
import { type Destination, formatDestination } from '../core/network';
import { type Path, uniqueBy } from '../core/values';
import type { ClientId } from './clients';

/** Who dials what, which way that must go, and why. */
export interface Route {
  /** A plural: "nodes". */
  readonly from: string;
  /** What is dialled, as an id for code to go by: `api-server`, `loopback`. The sentences are only shown. */
  readonly purpose: string;
  /** "the API server". */
  readonly to: string;
  readonly destination: Destination;
  /** `either`: it is dialled under the list, and only the site knows which way is right. */
  readonly way: 'direct' | 'proxy' | 'either';
  /** What follows when it goes the other way: "they never join". */
  readonly otherwise: string;
  /** How bad that is. */
  readonly severity: Severity;
  /** The entry to list for it, where that is not the destination itself. */
  readonly entry?: string;
  /** The proxy may well be the right way to it, so `check --fix` leaves it to a person. */
  readonly mayBePublic?: boolean;
  /** Nothing that reads this list is known to dial it. `otherwise` then says why not. */
  readonly isPrecaution?: boolean;
  /** Only a precaution in `check`, but a generator refuses a list without it. */
  readonly isUnsafe?: boolean;
  /** Checked as this client, where the program is unknown and the setting's clients would hide the fault. */
  readonly client?: ClientId;
  /** Its reader has found that the list misses it, where matching alone would say "partly" or "unknown". */
  readonly isMissed?: boolean;
  /** Every list of its kind needs it, whatever runs there. All of these that a list misses are one finding. */
  readonly isGeneric?: boolean;
  /** A known controller makes this call, so it keeps its severity in a patch. */
  readonly isCertain?: boolean;
  /** A generator refuses to write a list while its destination is unknown. */
  readonly mustBeKnown?: boolean;
  /** The props that decide whether a construct has this route at all. */
  readonly dependsOn?: readonly Path[];
}

/** A route less its destination. It must go direct unless it says otherwise. */
export type Call = Pick<Route, 'from' | 'purpose' | 'to' | 'otherwise' | 'severity'> &
  Partial<Pick<Route, 'way' | 'entry' | 'mayBePublic' | 'mustBeKnown' | 'dependsOn'>>;

export function routesTo(destinations: readonly Destination[], call: Call): Route[] {
  // Spelled out, so that all routes have one shape, which V8 reads faster.
  const { from, purpose, to, way = 'direct', otherwise, severity, entry, mayBePublic, mustBeKnown, dependsOn } = call;
  return destinations.map((destination) => {
    return { from, purpose, to, destination, way, otherwise, severity, entry, mayBePublic, mustBeKnown, dependsOn };
  });
}

/** "nodes connect to the API server at 10.20.30.4:6443". */
export function describeRoute({ from, to, destination }: Route, verb = 'connect'): string {
  return `${from} ${verb} to ${to} at ${formatDestination(destination)}`;
}

export function routeId({ from, purpose, destination, mayBePublic = false }: Route): string {
  return `${from} ${purpose} ${formatDestination(destination)} ${mayBePublic}`;
}

/** The routes of several lists as one: each once, and no precaution for a destination that one of them really needs. */
export function mergeRoutes(routes: readonly Route[]): Route[] {
  const needed = routes.filter(({ severity, mayBePublic }) => severity !== 'info' && !mayBePublic);
  const destinations = new Set(needed.map(({ destination }) => formatDestination(destination)));
  const isCovered = ({ destination }: Route): boolean =>
    destination.kind !== 'unknown' && destinations.has(formatDestination(destination));
  const kept = routes.filter((route) => !route.isPrecaution || !isCovered(route));
  return uniqueBy(kept, routeId);
}

/** The entry that sends a route direct. It never has a port, which most clients and OpenShift do not take. */
export function entryOf({ destination, entry }: Route): string | undefined {
  if (destination.kind === 'host') return entry ?? destination.host;
  if (destination.kind === 'network') return destination.cidr.text;
  return destination.kind === 'domain' ? destination.suffix : undefined;
}

/** The entry of each route whose destination is known. */
export function entriesOf(routes: readonly Route[]): string[] {
  return routes.flatMap((route) => entryOf(route) ?? []);
}
