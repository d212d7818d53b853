import type { Severity } from '../core/documents';
import { type Destination, formatDestination } from '../core/network';
import { type Path, uniqueBy } from '../core/values';

/** Who dials what, which way that must go, and why. */
export interface Route {
  /** A plural: "nodes". */
  readonly from: string;
  /** "the API server". */
  readonly to: string;
  readonly destination: Destination;
  readonly way: 'direct' | 'proxy';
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
  /** Lists are given its entry however mild its loss is, since taking a released entry away would roll nodes. */
  readonly alwaysListed?: boolean;
  /** Its reader has found that the list misses it, where matching alone would say "partly" or "unknown". */
  readonly isMissed?: boolean;
  /** The props that decide whether a construct has this route at all. */
  readonly restsOn?: readonly Path[];
}

export function direct(
  from: string,
  to: string,
  destination: Destination,
  otherwise: string,
  severity: Severity = 'error',
  entry?: string,
): Route {
  return { from, to, destination, way: 'direct', otherwise, severity, entry };
}

/** `whyHarmless` follows "…, but". */
export function asPrecaution(route: Route, whyHarmless: string): Route {
  const alwaysListed = route.severity !== 'info';
  return { ...route, otherwise: whyHarmless, severity: 'info', isPrecaution: true, alwaysListed };
}

/** "nodes dial the API server at 10.20.30.4:6443". */
export function describeRoute({ from, to, destination }: Route): string {
  return `${from} dial ${to} at ${formatDestination(destination)}`;
}

/** The routes of several lists as one: each once, and no precaution for a destination that one of them really needs. */
export function mergeRoutes(routes: readonly Route[]): Route[] {
  const needed = routes.filter(({ severity, mayBePublic }) => severity !== 'info' && !mayBePublic);
  const destinations = new Set(needed.map(({ destination }) => formatDestination(destination)));
  const kept = routes.filter(
    ({ isPrecaution, destination }) =>
      !isPrecaution || destination.kind === 'unknown' || !destinations.has(formatDestination(destination)),
  );
  return uniqueBy(kept, (route) => `${describeRoute(route)} ${route.mayBePublic}`);
}

/** The entry that sends a route direct. It never has a port, which most clients and OpenShift do not take. */
export function entryOf({ destination, entry }: Route): string | undefined {
  switch (destination.kind) {
    case 'host':
      return entry ?? destination.host;
    case 'network':
      return destination.cidr.text;
    case 'domain':
      return destination.suffix;
    case 'unknown':
      return undefined;
  }
}

/** The entry of each route whose destination is known. */
export function entriesOf(routes: readonly Route[]): string[] {
  return routes.flatMap((route) => entryOf(route) ?? []);
}
