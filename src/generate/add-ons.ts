/** Writes the proxy into the cloud provider and the CSI driver that a ClusterResourceSet applies. No node is ready without them. */
import { annotation, createInventory, formatRef, identityOf, type Inventory } from '../core/documents';
import { type Diagnostic, leftAlone, notWritten } from '../core/documents/diagnostic';
import { kindOf, type Manifest, manifest, nameOf, namespaceOf, type Place, refOf } from '../core/documents/manifest';
import { originOf, parseEntries } from '../core/network';
import type { CorporateProxy } from '../core/props/corporate-proxy';
import { compareText, dumpDocuments, type Message, series, unique, uniqueBy } from '../core/values';
import { clone, listAt, mapAt, namedItem, type Path, setAt, stringAt, stringsIn, upsert } from '../core/values/json';
import { nameAt } from '../files/harmless/objects';
import { rewriteObjects } from '../files/edits';
import { entriesOf, isProxied, type NetworkRole, ProxySetting, readPlatform, type Topology, urlFields } from '../model';
import { type Addition, type Generated, NOTHING, preventPruning, type ProxyRequest } from '../model/writing';
import {
  configureWorkloads,
  hasGateway,
  OWN_KINDS,
  planWorkloads,
  resourceSets,
  unconfigureWorkloads,
  type WorkloadPlan,
} from '../platforms/generators';
import type { Clusters, GenerateContext } from './pipeline';
import { cidrsOf } from './pods';

const { addOnDials, appliedBy, holdersOf, RESOURCE_SET_SECRET, resourceSetsOf, serversIn, textsOf } = resourceSets;

/** A holder's keys are applied in their order, and an earlier one may make the namespace. */
const CA_KEY = 'zz-cdk8s-noproxy.yaml';
const RESOURCES = ['spec', 'resources'];
const JUDGED_FOR_NODES = ['exposed-credentials', 'ca-content'];

interface AddOnRun extends Clusters {
  readonly proxy: CorporateProxy;
  readonly request: ProxyRequest;
  readonly inventory: Inventory;
}

/** One list serves all the clusters that get a holder. Pods need what the nodes do, and the infrastructure's API. */
function planFor(served: readonly Topology[], servers: string[], { proxy }: AddOnRun): WorkloadPlan {
  const cidrs = (role: NetworkRole): string[] => unique(served.flatMap((each) => cidrsOf(each, role)));
  const ofNodes = served.flatMap(({ settings, routes }) => [
    settings[0]?.noProxy.text ?? '',
    ...entriesOf(routes.filter(({ way, mayBePublic }) => way === 'direct' && !mayBePublic)),
  ]);
  const serviceDomain = served[0]?.serviceDomain?.value;
  const network = { pods: cidrs('pods'), services: cidrs('services'), machines: cidrs('machines'), serviceDomain };
  return planWorkloads({ proxy, clients: ['go'], network, additionalNoProxy: parseEntries([...ofNodes, ...servers]) });
}

/** The writer keeps a container's own proxy. One that is the nodes' old or new proxy is not its own. */
function dropOldProxy(workload: Manifest, changed: Topology[], { request }: AddOnRun): void {
  const urls = changed.flatMap(({ settings }) => settings.flatMap(urlFields).map(({ value }) => value));
  const old = [...urls, request.httpProxy, request.httpsProxy].map(originOf);
  for (const [path, value] of stringsIn(workload))
    if (/^https?_proxy$/i.test(nameAt(workload, path)) && old.includes(originOf(value))) setAt(workload, path, '');
}

function setText({ object, path, encoded }: Place, text: string): void {
  setAt(object, path, encoded ? Buffer.from(text).toString('base64') : text);
}

function loginName(holder: Manifest): string {
  return `${nameOf(holder)}-proxy-login`;
}

function dropLogin(set: Manifest, holder: Manifest): void {
  const others = listAt(set, RESOURCES).filter((item) => stringAt(item, ['name']) !== loginName(holder));
  setAt(set, RESOURCES, others);
}

/** The login goes into a Secret beside the holder, which the same sets apply. Returns that Secret if it is new. */
function deliverLogin(holder: Manifest, secrets: Manifest[], sets: Manifest[], run: AddOnRun): Manifest[] {
  const name = loginName(holder);
  const stringData = secrets.length > 0 ? { 'login.yaml': dumpDocuments(secrets) } : {};
  const earlier = run.inventory.find('Secret', name, holder);
  if (earlier) Object.assign(earlier, { data: undefined, stringData });
  for (const set of sets)
    if (secrets.length > 0) upsert(set, RESOURCES, { kind: 'Secret', name });
    else dropLogin(set, holder);
  if (earlier || secrets.length === 0) return [];
  const secret = manifest('v1', 'Secret', name, namespaceOf(holder), { type: RESOURCE_SET_SECRET, stringData });
  if (run.request.preventPruning) preventPruning(secret);
  return [secret];
}

/** Why a holder cannot get this proxy, if it cannot. */
function obstacle(holder: Manifest, sets: Manifest[], served: Topology[], run: AddOnRun): [Path, Message] | undefined {
  const { credentials, httpsProxy } = run.request;
  const data = { holder: formatRef(refOf(holder)) };
  const isOther = ({ httpsProxy: url }: ProxySetting): unknown => url && originOf(url.value) !== originOf(httpsProxy);
  const strangers = served.filter((each) => !isProxied(each) || each.settings.some(isOther));
  if (strangers.length > 0) {
    const names = series(strangers.map(({ object }) => formatRef(refOf(object))));
    const message = `The add-ons in the ${data.holder} get no proxy, as they are also applied to ${names}, which is not behind this proxy.`;
    const fix = `Give the clusters of each proxy a ClusterResourceSet and a ${kindOf(holder)} of their own.`;
    return [['proxy'], { id: 'shared-add-ons', data, message, fix }];
  }
  if (credentials?.kind !== 'secret') return undefined;
  const name = `${credentials.secretName}-add-ons`;
  if (sets.every((set) => namedItem(set, RESOURCES, name))) return undefined;
  const message = `The add-ons in the ${data.holder} get no proxy, as the Secret ${credentials.secretName} with its login is not in the workload cluster.`;
  const fix = `Add { kind: Secret, name: ${name} } to the resources of its ClusterResourceSet. That Secret must have the type ${RESOURCE_SET_SECRET}, and hold the manifest of a Secret ${credentials.secretName} with the keys HTTP_PROXY and HTTPS_PROXY for each of the add-ons' namespaces.`;
  return [['proxy', 'credentials'], { id: 'add-on-login', data, message, fix }];
}

function hasProxy(workload: Manifest): boolean {
  return /_proxy"/i.test(JSON.stringify(workload));
}

/** It dials a public cloud, or has a proxy that must follow the nodes'. */
function needsProxy(workload: Manifest): boolean {
  return addOnDials(workload) === 'outside' || hasProxy(workload);
}

function configureHolder(holder: Manifest, run: AddOnRun): Generated {
  if (!appliedBy([holder]).some(addOnDials)) return NOTHING;
  const setsIn = ({ object }: Topology, from: Inventory): Manifest[] =>
    resourceSetsOf(object, from).filter((set) => holdersOf(set, run.inventory).includes(holder));
  const served = run.topologies
    .filter((each) => setsIn(each, run.inventory).length + setsIn(each, each.inventory).length > 0)
    .sort((a, b) => compareText(identityOf(a.object), identityOf(b.object)));
  const changed = run.changed.filter((old) => served.some(({ object }) => object === old.object));
  const sets = unique(served.flatMap((each) => setsIn(each, run.inventory)));
  const siblings = served.flatMap((each) =>
    setsIn(each, each.inventory).flatMap((set) => holdersOf(set, each.inventory)),
  );
  const servers = serversIn([holder, ...siblings]);
  const knowsServer = ({ routes }: Topology): boolean =>
    servers.length > 0 || routes.some(({ purpose }) => purpose === 'infrastructure');
  const isChosen = (object: Manifest): boolean => {
    const dials = addOnDials(object);
    // What dials only the site's API works as it is, and would fail with a list that lacks that.
    if (!dials || (dials === 'site' && !served.every(knowsServer))) return false;
    // Clusters that run behind a proxy have shown that the others do without.
    return needsProxy(object) || !changed.every(isProxied);
  };
  const chosen = appliedBy([holder]).filter(isChosen);
  if (changed.length === 0 || chosen.length === 0) return NOTHING;
  const [prop = [], why] = obstacle(holder, sets, served, run) ?? [];
  if (why && chosen.some(served.every(hasGateway) ? hasProxy : needsProxy))
    return { objects: [], diagnostics: [notWritten(prop, why)] };
  const fix = `${why?.fix} If they reach their API without a proxy, acknowledge left-alone instead.`;
  if (why) return { objects: [], diagnostics: [leftAlone(prop, { ...why, fix })] };

  const plan = planFor(served, servers, run);
  for (const key of ['data', 'stringData']) delete mapAt(holder, [key])[CA_KEY];
  // What a container takes from another object counts as its own.
  const referred = unique(appliedBy([holder, ...siblings])).filter(isData);
  const [needed, diagnostics]: [Manifest[], Diagnostic[]] = [[], []];
  for (const text of textsOf(holder)) {
    const next = rewriteObjects(text.value, (object) => {
      if (!isChosen(object)) return;
      dropOldProxy(object, changed, run);
      const written = configureWorkloads([object, ...clone(referred)], plan);
      needed.push(...written.wanted.map((each) => each.object));
      diagnostics.push(...written.diagnostics.filter(({ rule }) => !JUDGED_FOR_NODES.includes(rule)));
    });
    if (next !== text.value) setText(text.place, next);
  }
  const ofKind = (kind: string): Manifest[] => uniqueBy(needed, identityOf).filter((each) => each.kind === kind);
  const part = holder.kind === 'Secret' && !holder.data ? 'stringData' : 'data';
  const place = { object: holder, path: [part, CA_KEY], encoded: holder.kind === 'Secret' && part === 'data' };
  if (ofKind('ConfigMap').length > 0) setText(place, dumpDocuments(ofKind('ConfigMap')));
  return { objects: deliverLogin(holder, ofKind('Secret'), sets, run), diagnostics };
}

/** Their own record tells what an earlier run wrote, so they are written anew and not edited as text. */
export function hasWrittenAddOns(holder: Manifest): boolean {
  const objects = isData(holder) ? appliedBy([holder]) : [];
  return objects.some((each) => addOnDials(each) && annotation(each, 'cdk8s-noproxy/own'));
}

/** For a cluster that no longer has a proxy: takes out of the add-ons among its objects what an earlier run wrote. */
export function unconfigureAddOns(objects: readonly Manifest[]): void {
  const unconfigure = (object: Manifest): void => void unconfigureWorkloads([object]);
  for (const holder of objects.filter(hasWrittenAddOns)) {
    for (const key of ['data', 'stringData']) delete mapAt(holder, [key])[CA_KEY];
    for (const { place, value } of textsOf(holder)) setText(place, rewriteObjects(value, unconfigure));
    for (const set of objects.filter((each) => namedItem(each, RESOURCES, loginName(holder)))) dropLogin(set, holder);
  }
}

function isData({ kind }: Manifest): boolean {
  return kind === 'ConfigMap' || kind === 'Secret';
}

/** A ConfigMap that by its name holds such an add-on, and that is not in the input. */
function missingHolders(set: Manifest, inventory: Inventory): Diagnostic[] {
  return listAt(set, RESOURCES).flatMap((item) => {
    const [kind, name = ''] = ['kind', 'name'].map((key) => stringAt(item, [key]));
    const isThere = holdersOf(set, inventory).map(nameOf).includes(name);
    if (kind !== 'ConfigMap' || isThere || !/ccm|cpi|csi|cloud/.test(name)) return [];
    const message = `The ConfigMap ${name} of the ClusterResourceSet ${nameOf(set)} is not in the input, so its add-ons get no proxy.`;
    return leftAlone(['proxy'], { id: 'add-ons-missing', data: { name }, message, fix: 'Include it.' });
  });
}

/** Changes the sets and their ConfigMaps and Secrets in place, unless every cluster that they serve is left as it is. */
export function configureAddOns(
  proxy: CorporateProxy,
  request: ProxyRequest,
  own: Clusters,
  objects: readonly Manifest[],
  peers: GenerateContext['peers'],
): { wanted: Addition[]; diagnostics: Diagnostic[] } {
  const inventory = createInventory(objects);
  const setsOf = (clusters: readonly Topology[]): Manifest[] =>
    unique(clusters.flatMap(({ object }) => resourceSetsOf(object, inventory)));
  const sets = setsOf(own.topologies);
  if (sets.length === 0 || peers === null) return { wanted: [], diagnostics: [] };
  const after = OWN_KINDS.flatMap(({ platform }) => readPlatform(platform, inventory));
  const all = [{ ...own, topologies: after }, ...(peers?.() ?? [])];
  const [topologies, changed] = [all.flatMap((each) => each.topologies), all.flatMap((each) => each.changed)];
  const run = { proxy, request, inventory, topologies, changed };
  const holders = unique(sets.flatMap((set) => holdersOf(set, inventory)));
  const written = holders.map((holder) => ({ holder, ...configureHolder(holder, run) }));
  const missing = setsOf(own.changed).flatMap((set) => missingHolders(set, inventory));
  return {
    wanted: written.flatMap(({ holder, objects: added }) => added.map((object) => ({ object, neededBy: holder }))),
    diagnostics: [...missing, ...written.flatMap((each) => each.diagnostics)],
  };
}
