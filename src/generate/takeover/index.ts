/** Makes what is declared the whole truth for a cluster that has settings already: nothing old stays beside the new. */

import { Diagnostic, Place, typeOf } from '../../core/documents';
import { sortEntries } from '../../core/network';
import { quote, unique } from '../../core/values';
import { certificatesIn, isActive, PlatformTopology, ProxySetting, Topology, Trust } from '../../model';
import { coverageBy } from '../../model/clients';
import { entriesOf, entryOf, Route } from '../../model/route';
import { allCertificates, ProxyRequest, TrustRequest } from '../../model/writing';
import { isOfClass } from '../../platforms/generators';
import { hasWrittenAddOns, unconfigureAddOns } from '../add-ons';
import { membersOf } from '../members';
import { certificatesLeft, replaceCertificates } from './certificates';
import { addEntries, entriesLeft, removeEntries } from './entries';
import { Dropped, droppedFrom, ImportRecord, ownEntries, takeRecord } from './record';
import { cannotRewrite, REMOVE_OR_DECLARE, sweep, Text, textsIn } from './texts';
import { formerProxy, removeSettings, replaceSecret, rewriteUrls } from './urls';

/** The old values that a cluster gets from its class, which serves others too and is not rewritten. */
function leftInClass(before: PlatformTopology, dropped: Dropped, hasProxy: boolean): Diagnostic[] {
  const { object, platform, inventory } = before;
  const after = { ...before, ...platform.readers[typeOf(object)]?.(object, inventory, {}) };
  const left = (place: Place, what: string, text?: string): Diagnostic => {
    const message = `Its class still gives the nodes ${what}, which is no longer declared. The class is not edited, because other clusters use it too.`;
    const problem = { id: 'class', data: { what }, message, fix: REMOVE_OR_DECLARE };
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

/** The declared entries that the cluster is about to gain. */
function newEntries({ settings }: Topology, request: ProxyRequest, record?: ImportRecord): string[] {
  const covers = settings.filter(isActive).map(({ noProxy }) => coverageBy('go', noProxy.text));
  const isNew = (route: Route): boolean =>
    record
      ? !record.entries.includes(entryOf(route) ?? '')
      : covers.some((cover) => cover(route.destination).way === 'proxy');
  return sortEntries(unique(entriesOf(request.ownRoutes.filter(isNew))));
}

/** With the places that the input has, where a class has rendered it. */
function trustAsWritten({ trust, originOf = (place) => place }: Topology): Topology['trust'] {
  const moved = <T extends { place: Place }>(each: T): T => ({ ...each, place: originOf(each.place) });
  return trust.map((each) => ({ ...moved(each), pem: each.pem && moved(each.pem) }));
}

/**
 * Takes out of a cluster's objects what `import` has recorded, and is no longer declared. Without a request the cluster has
 * no proxy any more, and keeps only the CAs of `trust`. The function that it returns is for when the platform has written
 * its own fields: it brings every other place in line with them, and tells those that cannot be.
 */
export function takeOver(
  topology: PlatformTopology,
  request: ProxyRequest | undefined,
  trust: TrustRequest,
): () => Diagnostic[] {
  const record = takeRecord(topology.object);
  if (!record && !request) return () => [];
  if (!request) unconfigureAddOns(membersOf(topology));
  const all = membersOf(topology).filter((member) => !hasWrittenAddOns(member));
  const members = all.filter((member) => !isOfClass(member, topology.inventory));
  const former = formerProxy(topology, members, record?.proxies);
  const added = request && request.pinnedNoProxy === undefined ? newEntries(topology, request, record) : [];
  const rewrite = (): Diagnostic[] => {
    addEntries(members, added, topology.settings);
    return rewriteUrls(members, former, request);
  };
  if (!record) return rewrite;

  const dropped = droppedFrom(record, request, trust);
  replaceCertificates(members, trustAsWritten(topology), record.certificates, allCertificates(trust));
  const ofSecret = replaceSecret(members, record, request);
  removeEntries(members, dropped.entries);
  if (!request) removeSettings(members, former);
  members.forEach(sweep);
  const leftIn = (text: Text): Diagnostic[] => [
    ...entriesLeft(text, dropped.entries),
    ...certificatesLeft(text, dropped.certificates),
  ];
  return () => [
    ...ofSecret,
    ...rewrite(),
    ...textsIn(dropped.entries.length + dropped.certificates.length > 0 ? members : []).flatMap(leftIn),
    ...(members.length < all.length ? leftInClass(topology, dropped, request !== undefined) : []),
  ];
}
