/** The files that `import` writes: a fleet file that says each thing once, the CAs, and each cluster's manifests. */
import { toPem } from '../core/certificates';
import { hostIn, parseIp, portOf, sortEntries, splitProxyUrl } from '../core/network';
import { commonest, dumpObject, dumpYaml, groupBy, intersection, unique } from '../core/values';
import { type Json, listAt, stringAt, withoutNulls } from '../core/values/json';
import { FLEET_VERSION } from '../fleet/schema';
import { OWN_CLUSTER } from '../generate/recipes';
import { ImportRecord, writeRecord } from '../generate/takeover/record';
import type { FoundProxy, ImportedCluster } from './cluster';
import { Secrets } from './secrets';

const HEADER = `# yaml-language-server: $schema=./node_modules/cdk8s-noproxy/fleet.schema.json
# A proxy, an entry or a CA that you add here reaches each cluster, and one that you take out leaves it.
# Either rolls the cluster's nodes, so run cdk8s-noproxy diff before you apply.
`;

const REASON = 'It ran so when it was imported. Without this line, synth fixes it, which rolls nodes.';

/** Gives each a name that no earlier one has. */
function namer(): (wish: string, second?: string) => string {
  const taken = new Set<string>();
  return (wish, second = wish) => {
    let name = taken.has(wish) ? second : wish;
    for (let number = 2; taken.has(name); number++) name = `${wish}-${number}`;
    taken.add(name);
    return name;
  };
}

function asLabel(text: string): string {
  const dashed = text.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  return dashed.slice(0, 63).replace(/^-|-$/g, '') || 'unnamed';
}

function sharedEntries(proxies: readonly FoundProxy[]): string[] {
  return sortEntries(intersection(proxies.map(({ entries }) => entries)));
}

/** The first label in which a proxy's host differs from the others: `fra` for proxy.fra.example.com. */
function siteName(url: string, urls: readonly string[]): string {
  const labelsOf = (each: string): string[] => (hostIn(each) ?? '').split('.');
  const own = labelsOf(url).find((label) => !urls.every((other) => labelsOf(other).includes(label)));
  if (parseIp(hostIn(url) ?? '')) return asLabel(`proxy-${hostIn(url)}`);
  return asLabel(own ?? `${labelsOf(url)[0]}-${portOf(splitProxyUrl(url))}`);
}

const PLAIN_LIST = /^( *)(\w+):\n((?:\1 {2}- [\w./-]+\n)+)(?!\1 {2}- )/gm;

/** Short lists stand on one line. */
function fleetText(fleet: Json): string {
  const onOneLine = (whole: string, indent: string, key: string, items: string): string => {
    const line = `${indent}${key}: [${items.match(/\S+$/gm)?.join(', ')}]\n`;
    return line.length <= 120 ? line : whole;
  };
  return HEADER + dumpYaml(withoutNulls(fleet)).replace(PLAIN_LIST, onOneLine);
}

function recordOf({ httpProxy, httpsProxy = httpProxy, credentials, entries, certificates }: FoundProxy): ImportRecord {
  return {
    proxies: unique([httpProxy, httpsProxy]),
    entries: sortEntries(entries),
    certificates: certificates.map(({ fingerprint }) => fingerprint),
    // What a policy fills in is only the login.
    secretName: credentials?.deliver ? undefined : stringAt(credentials, ['secretName']),
  };
}

/** By path within the folder. `flagged` are the texts that a scanner takes for secret. */
export function layOut(clusters: ImportedCluster[], secrets: Secrets, flagged: Set<string>): Map<string, string> {
  const files = new Map([['fleet.yaml', '']]);
  const [nameCa, nameSite, nameFile] = [namer(), namer(), namer()];
  const caFiles = new Map<string, string>();
  const caFileOf = ({ certificates }: FoundProxy): string | undefined => {
    const pem = toPem(certificates);
    if (pem === '' || caFiles.has(pem)) return caFiles.get(pem);
    const path = `ca/${nameCa(certificates.length > 2 ? 'bundle' : asLabel(certificates[0]?.name ?? ''))}.pem`;
    files.set(path, pem);
    return caFiles.set(pem, path).get(pem);
  };

  const proxies = clusters.flatMap(({ proxy }) => proxy ?? []);
  const keyOf = (each: FoundProxy): string => JSON.stringify([each.httpProxy, each.httpsProxy, each.credentials]);
  const groups = groupBy(proxies, keyOf);
  const everywhere = sharedEntries(proxies);
  const urls = [...groups.values()].map(([first]) => first?.httpProxy ?? '');
  const sites = new Map<string, { name?: string; proxy: Json }>();
  for (const [key, own] of groups) {
    const { httpProxy, httpsProxy, credentials } = own[0];
    const entries = sharedEntries(own).filter((entry) => groups.size === 1 || !everywhere.includes(entry));
    const noProxy = entries.length > 0 ? entries : undefined;
    const proxy = { httpProxy, httpsProxy, credentials, noProxy, trustedCa: commonest(own.map(caFileOf)) };
    sites.set(key, { name: groups.size > 1 ? nameSite(siteName(httpProxy, urls)) : undefined, proxy });
  }

  const entries = clusters.map(({ ref, objects, proxy, acknowledged = [] }) => {
    const site = proxy && sites.get(keyOf(proxy));
    const name = nameFile(asLabel(ref.name), `${asLabel(ref.name)}.${asLabel(ref.namespace ?? '')}`);
    const manifests = `clusters/${name}.yaml`;
    const stored = secrets.takeOut(objects, name, flagged);
    if (proxy && stored[0]) writeRecord(stored[0], recordOf(proxy));
    files.set(manifests, stored.map(dumpObject).join('---\n'));
    const shared = [...everywhere, ...listAt(site?.proxy, ['noProxy'])];
    const additionalNoProxy = sortEntries((proxy?.entries ?? []).filter((entry) => !shared.includes(entry)));
    const trustedCa = proxy && caFileOf(proxy);
    const ownCa = trustedCa === site?.proxy.trustedCa ? undefined : { trustedCa: trustedCa ?? false };
    return {
      kind: OWN_CLUSTER,
      name: asLabel(ref.name),
      site: site?.name,
      manifests,
      proxy: proxy ? ownCa : sites.size > 0 ? false : undefined,
      additionalNoProxy: additionalNoProxy.length > 0 ? additionalNoProxy : undefined,
      acknowledge: acknowledged.length > 0 ? Object.fromEntries(acknowledged.map((rule) => [rule, REASON])) : undefined,
    };
  });

  const all = [...sites.values()];
  const bySite = Object.fromEntries(all.map(({ name = '', proxy }) => [name, { proxy }]));
  const common = everywhere.length > 0 ? { noProxy: everywhere } : undefined;
  const shared = all.length > 1 ? { proxy: common, sites: bySite } : { proxy: all[0]?.proxy };
  return files.set('fleet.yaml', fleetText({ version: FLEET_VERSION, ...shared, clusters: entries }));
}
