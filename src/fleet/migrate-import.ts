/**
 * A folder from `import` whose manifests have no record of what it moved into the fleet file. It moved each cluster's CAs,
 * and the entries that all clusters of a site have. So one of those that the file lacks has been taken out of it.
 */

import { type Certificate, certificatesOf } from '../core/certificates';
import {
  annotation,
  type Diagnostic,
  IMPORTED,
  kindOf,
  untilAcknowledged,
  withoutAcknowledged,
} from '../core/documents';
import { parseEntries } from '../core/network';
import type { CorporateProxy } from '../core/props/corporate-proxy';
import { quote, stringAt, groupBy, intersection } from '../core/values';
import type { SourceDocument } from '../files/source';
import { ownEntries, proxyCertificates } from '../generate/takeover/record';
import type { PlatformTopology } from '../model';
import { commaSeparated } from '../model/clients/model';
import type { CommonProps } from '../model/writing';
import type { FleetCluster } from './cluster';
import { atFleetPath } from './locate';
import type { Entry } from './pods';

/** Such a folder's fleet file is recognised by its second line. */
export const hasUnrecordedImports = ({ text }: SourceDocument): boolean =>
  text.slice(0, 1000).includes('\n# Each cluster keeps its own list.');

interface Undeclared {
  readonly cluster: FleetCluster;
  readonly entries: readonly string[];
  readonly certificates: readonly Certificate[];
}

function undeclaredIn(cluster: FleetCluster, topology: PlatformTopology, proxy: CorporateProxy): Undeclared {
  const { additionalNoProxy = [], additionalTrustedCa, pinnedNoProxy } = cluster.props as CommonProps;
  const declared = parseEntries([proxy.noProxy, additionalNoProxy].flat());
  const written = topology.settings.flatMap(({ noProxy }) => commaSeparated(noProxy.text));
  const entries = pinnedNoProxy
    ? []
    : ownEntries(topology).filter((each) => written.includes(each) && !declared.includes(each));
  const trusted = [proxy.trustedCa, additionalTrustedCa].flatMap(certificatesOf).map(({ fingerprint }) => fingerprint);
  const held = proxy.trustedCa?.existingName ? [] : proxyCertificates(topology);
  return { cluster, entries, certificates: held.filter(({ fingerprint }) => !trusted.includes(fingerprint)) };
}

function stillThere({ cluster, certificates }: Undeclared, entries: readonly string[], file: string): Diagnostic[] {
  const stays = (id: string, value: string, what: string, keep: string): Diagnostic => {
    const message = `${what} was removed from this file, but ${file} still has it, so the cluster would keep it.`;
    const fix = `To drop it, delete it there. To keep it, add ${keep} to the cluster.`;
    const object = { kind: cluster.kind, name: cluster.name };
    return untilAcknowledged({ rule: 'old-setting', id, data: { value }, severity: 'error', object, message, fix });
  };
  const found = [
    ...entries.map((entry) => stays('unrecorded-entry', entry, entry, `additionalNoProxy: [${quote(entry)}]`)),
    ...certificates.map(({ name, fingerprint }) =>
      stays('unrecorded-ca', fingerprint, `The CA ${quote(name)}`, 'additionalTrustedCa with its file'),
    ),
  ];
  return atFleetPath(['clusters', cluster.index], withoutAcknowledged(found, cluster.props));
}

/** What was removed from the fleet file, and would silently stay in the clusters. */
export function unrecordedRemovals(document: SourceDocument, entries: readonly Entry[]): Diagnostic[] {
  const keyOf = ({ index }: FleetCluster, key: string): string =>
    stringAt(document.value, ['clusters', index, key]) ?? '';
  const all = (hasUnrecordedImports(document) ? entries : []).flatMap(({ cluster, generated }) => {
    const { proxy } = cluster.props;
    if (!proxy || !keyOf(cluster, 'manifests').startsWith('clusters/')) return [];
    const topology = generated.topologies.find(({ object }) => kindOf(object).endsWith('Cluster'));
    const hasRecord = [...cluster.manifests.keys()].some((object) => annotation(object, IMPORTED));
    return topology && !hasRecord ? undeclaredIn(cluster, topology, proxy) : [];
  });
  return [...groupBy(all, ({ cluster }) => keyOf(cluster, 'site')).values()].flatMap((site) => {
    const shared = intersection(site.map(({ entries }) => entries));
    return site.flatMap((each) => stillThere(each, shared, keyOf(each.cluster, 'manifests')));
  });
}
