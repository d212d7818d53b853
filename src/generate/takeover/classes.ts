/** Tells the old values that a cluster gets from its class, which serves others too and is not rewritten. */
import { type Diagnostic, Place, typeOf } from '../../core/documents';
import { quote } from '../../core/values';
import { certificatesIn, entriesOf, isActive, type PlatformTopology } from '../../model';
import { allCertificates, type ProxyRequest, type TrustRequest } from '../../model/writing';
import { type ImportRecord, ownEntries } from './record';
import { cannotRewrite } from './texts';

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
  const left = (place: Place, what: string, text?: string): Diagnostic => {
    const message = `Its class still gives the nodes ${what}, which is no longer declared. A class is not rewritten, as it serves other clusters too.`;
    const problem = { id: 'class', data: { what }, message, fix: 'Take it out here, or declare it again.' };
    return cannotRewrite({ place: after.originOf?.(place) ?? place }, text, problem);
  };
  const entries = request?.pinnedNoProxy === undefined ? ownEntries(after).filter(isOld) : [];
  return [
    ...after.settings
      .filter(isActive)
      .flatMap(({ place, noProxy }) =>
        request ? entries.map((entry) => left(noProxy.place, entry, entry)) : left(place, 'a proxy'),
      ),
    ...after.trust.flatMap((each) =>
      certificatesIn([each]).flatMap(({ fingerprint, name }) =>
        isOld(fingerprint) ? left(each.place, `the CA ${quote(name)}`) : [],
      ),
    ),
  ];
}
