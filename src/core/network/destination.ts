/** What is dialled: a host, a range, a domain, or something that no manifest shows. */
import type { Path } from '../values';
import { type Cidr, parseCidr } from './address';
import { joinHostPort, splitHostPort } from './host';

export type Destination =
  /** `isPlainHttp`: it is dialled by an http:// URL, and so through `httpProxy`. */
  | { readonly kind: 'host'; readonly host: string; readonly port?: number; readonly isPlainHttp?: boolean }
  | { readonly kind: 'network'; readonly cidr: Cidr; readonly port?: number }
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
      /** A placeholder stands for it. Only a generator has to ask, as its `noProxy` has no such placeholder. */
      readonly isFilledLater?: boolean;
      /** Where to look it up, as whole sentences. */
      readonly hint?: string;
    };

/** `scheme` is that of the URL that names it, if one does. */
export function host(name: string, port?: number, scheme?: string): Destination {
  return { kind: 'host', host: name, port, isPlainHttp: scheme ? scheme.toLowerCase() === 'http' : undefined };
}

/** Where no URL tells, port 80 is taken for plain HTTP. */
export function isPlainHttp(destination: Destination): boolean {
  return destination.kind === 'host' && (destination.isPlainHttp ?? destination.port === 80);
}

export function network(cidr: Cidr, port?: number): Destination {
  return { kind: 'network', cidr, port };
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

export function formatDestination(destination: Destination): string {
  if (destination.kind === 'host') return joinHostPort(destination.host, destination.port);
  if (destination.kind === 'network') return destination.cidr.text;
  return destination.kind === 'domain' ? `*${destination.suffix}` : 'an unknown address';
}
