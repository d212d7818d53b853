/** Makes what is declared the whole truth for a cluster that has settings already: nothing old stays beside the new. */

import { Diagnostic } from '../../core/documents';
import { sortEntries } from '../../core/network';
import { unique } from '../../core/values';
import { Topology, isActive, Route, entryOf, entriesOf, PlatformTopology } from '../../model';
import { coverageBy } from '../../model/clients';
import { ProxyRequest, TrustRequest, allCertificates } from '../../model/writing';
import { isOfClass } from '../../platforms/generators';
import { hasWrittenAddOns, unconfigureAddOns } from '../add-ons';
import { membersOf } from '../members';
import { certificatesLeft, replaceCertificates } from './certificates';
import { leftInClass } from './classes';
import { removeEntries, addEntries, entriesLeft } from './entries';
import { droppedFrom, ImportRecord, takeRecord } from './record';
import { replaceSecret } from './secret';
import { sweep, Text, textsIn } from './texts';
import { formerProxy, removeSettings, rewriteUrls } from './urls';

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
  return trust.map(({ place, pem, ...rest }) => ({
    ...rest,
    place: originOf(place),
    pem: pem && { ...pem, place: originOf(pem.place) },
  }));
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
