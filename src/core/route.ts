import { type Cidr, parseCidr } from './address';
import type { Severity } from './finding';
import { joinHostPort, splitHostPort } from './host';
import type { Path } from './json';
import { uniqueBy } from './text';

export type Destination =
  | { readonly kind: 'host'; readonly host: string; readonly port?: number }
  | { readonly kind: 'network'; readonly cidr: Cidr }
  /** Every name that ends in `suffix`; `sample` is one of them, to try on a list. */
  | { readonly kind: 'domain'; readonly suffix: string; readonly sample: string }
  /** No manifest shows it: `annotation` supplies it to `check`, and one of `props` to a construct. */
  | {
      readonly kind: 'unknown';
      readonly annotation: string;
      readonly props: readonly Path[];
      /** It is known to be an address, so a list of names cannot cover it. */
      readonly isAddress?: boolean;
      /** A construct only warns when it is not given, however grave the route is. */
      readonly isOptional?: boolean;
    };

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
}

export function host(name: string, port?: number): Destination {
  return { kind: 'host', host: name, port };
}

export function network(cidr: Cidr): Destination {
  return { kind: 'network', cidr };
}

export function domain(suffix: string, sampleLabels = 'host'): Destination {
  return { kind: 'domain', suffix, sample: `${sampleLabels}${suffix}` };
}

export function unknown(annotation: string, ...props: Path[]): Destination {
  return { kind: 'unknown', annotation, props };
}

/** What a canonical entry stands for. */
export function destinationOf(entry: string): Destination {
  const cidr = parseCidr(entry);
  if (cidr) return network(cidr);
  const { host: name, port } = splitHostPort(entry);
  return name.startsWith('.') ? domain(name) : host(name, port ? Number(port) : undefined);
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

export function formatDestination(destination: Destination): string {
  switch (destination.kind) {
    case 'host':
      return joinHostPort(destination.host, destination.port);
    case 'network':
      return destination.cidr.text;
    case 'domain':
      return `*${destination.suffix}`;
    case 'unknown':
      return 'an unknown address';
  }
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
