/**
 * What `import` moved from a cluster's manifests into the fleet file. Whatever of it the fleet file no longer declares is
 * taken out of the manifests. All else in them is their author's, and stays.
 */

import { canonicalCertificates, Certificate } from '../../core/certificates';
import { annotate, annotation, annotationsOf, IMPORTED, Manifest } from '../../core/documents';
import { destinationOf, parseEntries } from '../../core/network';
import { canonicalJson, intersection, isMap, listAt, mapAt, parseJson, stringAt } from '../../core/values';
import { certificatesIn, entriesOf, isActive, piecesOf, PlatformTopology, Topology } from '../../model';
import { coverageBy } from '../../model/clients';
import { allCertificates, ProxyRequest, TrustRequest } from '../../model/writing';
import { kindReading } from '../../platforms/generators';

export interface ImportRecord {
  /** Without a login. */
  readonly proxies: readonly string[];
  readonly entries: readonly string[];
  /** Their SHA-256 fingerprints. */
  readonly certificates: readonly string[];
  readonly secretName?: string;
}

export type Dropped = Pick<ImportRecord, 'entries' | 'certificates'>;

export function writeRecord(cluster: Manifest, record: ImportRecord): void {
  annotate(cluster, IMPORTED, canonicalJson(record));
}

/** Removes it too: in the output it would be a trace of the old values. */
export function takeRecord(cluster: Manifest): ImportRecord | undefined {
  const record = parseJson(annotation(cluster, IMPORTED)?.value ?? '');
  if (!isMap(record)) return undefined;
  delete annotationsOf(cluster)[IMPORTED];
  if (Object.keys(annotationsOf(cluster)).length === 0) delete mapAt(cluster, ['metadata']).annotations;
  const strings = (key: string): string[] => listAt(record, [key]).map(String);
  const lists = { proxies: strings('proxies'), entries: strings('entries'), certificates: strings('certificates') };
  return { ...lists, secretName: stringAt(record, ['secretName']) };
}

/** What of a record is no longer declared. Without a proxy no list stays, and a pinned one stays as it is. */
export function droppedFrom(record: ImportRecord, request: ProxyRequest | undefined, trust: TrustRequest): Dropped {
  const declared = [...entriesOf(request?.ownRoutes ?? []), ...allCertificates(trust).map((each) => each.fingerprint)];
  const isDropped = (value: string): boolean => !declared.includes(value);
  const entries = request && request.pinnedNoProxy === undefined ? record.entries.filter(isDropped) : [];
  return { entries, certificates: record.certificates.filter(isDropped) };
}

/** The entries that work in all of a cluster's lists, and that no route of its own asks for. */
export function ownEntries({ settings, routes }: Topology): string[] {
  const derived = new Set([...entriesOf(routes), 'localhost', '127.0.0.1', '::1']);
  const isDerived = (entry: string): boolean => derived.has(entry) || /^\.?(svc|cluster\.local)\b/.test(entry);
  const lists = settings.filter(isActive).map(({ noProxy }) => {
    const cover = coverageBy('go', noProxy.text);
    // No Secret is imported, so a list in one cannot be changed later.
    const entries = noProxy.place.object.kind === 'Secret' ? [] : parseEntries(piecesOf(noProxy));
    return entries.filter((entry) => cover(destinationOf(entry)).way === 'direct');
  });
  return intersection(lists).filter((entry) => !isDerived(entry));
}

/** The CAs of a running cluster that are taken for its proxy's. */
export function proxyCertificates(topology: PlatformTopology): Certificate[] {
  const all = certificatesIn(kindReading(topology.platform)?.running.proxyTrust?.(topology) ?? topology.trust);
  return canonicalCertificates(all.filter(({ isCa, notAfter }) => isCa && notAfter > new Date()));
}
