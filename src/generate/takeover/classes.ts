/** Tells the old values that a cluster gets from its class, which serves others too and is not rewritten. */
import { type Diagnostic, Place, typeOf } from '../../core/documents';
import { quote } from '../../core/values';
import { certificatesIn, isActive, ProxySetting, Trust, type PlatformTopology } from '../../model';
import { Dropped, ownEntries } from './record';
import { cannotRewrite } from './texts';

export function leftInClass(before: PlatformTopology, dropped: Dropped, hasProxy: boolean): Diagnostic[] {
  const { object, platform, inventory } = before;
  const after = { ...before, ...platform.readers[typeOf(object)]?.(object, inventory, {}) };
  const left = (place: Place, what: string, text?: string): Diagnostic => {
    const message = `Its class still gives the nodes ${what}, which is no longer declared. The class is not edited, because other clusters use it too.`;
    const problem = { id: 'class', data: { what }, message, fix: 'Remove it here, or declare it again.' };
    return cannotRewrite({ place: after.originOf?.(place) ?? place }, text, problem);
  };
  const entries = ownEntries(after).filter((entry) => dropped.entries.includes(entry));
  const inSetting = ({ place, noProxy }: ProxySetting): Diagnostic[] =>
    hasProxy ? entries.map((entry) => left(noProxy.place, entry, entry)) : [left(place, 'a proxy')];
  const inTrust = (trust: Trust): Diagnostic[] =>
    certificatesIn([trust])
      .filter(({ fingerprint }) => dropped.certificates.includes(fingerprint))
      .map(({ name }) => left(trust.place, `the CA ${quote(name)}`));
  return [...after.settings.filter(isActive).flatMap(inSetting), ...after.trust.flatMap(inTrust)];
}
