/** Tells the old values that a cluster gets from its class, which serves others too and is not rewritten. */
import { type Diagnostic, typeOf, untilAcknowledged } from '../../core/documents';
import { quote, series } from '../../core/values';
import { entriesOf, isProxied, type PlatformTopology } from '../../model';
import { allCertificates, type ProxyRequest, type TrustRequest } from '../../model/writing';
import { type ImportRecord, ownEntries, proxyCertificates } from './record';

export function leftInClass(
  before: PlatformTopology,
  record: ImportRecord,
  request: ProxyRequest | undefined,
  trust: TrustRequest,
): Diagnostic[] {
  const { object, platform, inventory } = before;
  const after = { ...before, ...platform.readers[typeOf(object)]?.(object, inventory, {}) };
  const declared = [...entriesOf(request?.ownRoutes ?? []), ...allCertificates(trust).map((each) => each.fingerprint)];
  const isOld = (value: string): boolean =>
    [...record.entries, ...record.certificates].includes(value) && !declared.includes(value);
  const ofLists = request?.pinnedNoProxy === undefined ? ownEntries(after).filter(isOld) : [];
  const left = [
    ...(request ? ofLists : isProxied(after) ? ['a proxy'] : []),
    ...proxyCertificates(after).flatMap(({ fingerprint, name }) => (isOld(fingerprint) ? `the CA ${quote(name)}` : [])),
  ];
  const message = `Its class still gives the nodes ${series(left)}, which is no longer declared. A class is not rewritten, as it serves other clusters too.`;
  const problem = { id: 'class', message, fix: 'Take it out of the class, or declare it again.', prop: ['proxy'] };
  return left.length > 0 ? [untilAcknowledged({ ...problem, rule: 'old-setting', severity: 'error' })] : [];
}
