/** Writes the proxy into the cloud provider and the CSI driver that a ClusterResourceSet applies. No node is ready without them. */
import { type Diagnostic, leftAlone, notWritten } from '../core/documents/diagnostic';
import { createInventory, type Inventory } from '../core/documents/inventory';
import { type Field, formatRef, kindOf, type Manifest, manifest, nameOf } from '../core/documents/manifest';
import { identityOf, namespaceOf, refOf } from '../core/documents/manifest';
import { parseEntries } from '../core/network/entry';
import { originOf } from '../core/network/proxy-url';
import type { CorporateProxy } from '../core/props/corporate-proxy';
import { clone, compareText, dumpDocuments, itemPaths, listAt, mapAt, sameJson, series, setAt } from '../core/values';
import { type Message, type Path, stringAt, unique, uniqueBy } from '../core/values';
import { rewriteObjects } from '../files/yaml/objects';
import { entriesOf, isProxied, type NetworkRole, type PlatformTopology } from '../model';
import { readPlatform, urlFields, withRole } from '../model';
import { type Addition, preventPruning, type ProxyRequest } from '../model/writing';
import {
  configureWorkloads,
  hasGateway,
  OWN_KINDS,
  planWorkloads,
  resourceSets,
  type WorkloadPlan,
} from '../platforms/generators';
import type { Clusters, GenerateContext } from './pipeline';

const {
  addOnOf,
  holdersOf,
  holdsProxy,
  needsProxy,
  objectsOf,
  POD_SPEC_PATH,
  RESOURCE_SET_SECRET,
  resourceSetsOf,
  serversIn,
  textsOf,
} = resourceSets;

/** A holder's keys are applied in their order, and an earlier one may make the namespace. */
const CA_KEY = 'zz-cdk8s-noproxy.yaml';

interface AddOnRun extends Clusters {
  readonly proxy: CorporateProxy;
  readonly request: ProxyRequest;
  readonly inventory: Inventory;
}

/** One list serves all the clusters that get a holder. Pods need what the nodes do, and the infrastructure's API. */
function planFor(served: readonly PlatformTopology[], servers: string[], { proxy }: AddOnRun): WorkloadPlan {
  const cidrs = (role: NetworkRole): string[] =>
    unique(served.flatMap(({ networks }) => withRole(networks, role).map(({ cidr }) => cidr.text)));
  const ofNodes = served.flatMap(({ settings, routes }) => [
    settings[0]?.noProxy.text ?? '',
    ...entriesOf(routes.filter(({ way, mayBePublic }) => way === 'direct' && !mayBePublic)),
  ]);
  const network = { pods: cidrs('pods'), services: cidrs('services'), machines: cidrs('machines') };
  return planWorkloads({
    proxy,
    clients: ['go'],
    network: { ...network, serviceDomain: served[0]?.serviceDomain?.value },
    additionalNoProxy: parseEntries([...ofNodes, ...servers]),
  });
}

/** The writer keeps a container's own proxy. One that is the nodes' old or new proxy is not its own. */
function dropOldProxy(workload: Manifest, changed: PlatformTopology[], { request }: AddOnRun): void {
  const old = changed
    .flatMap(({ settings }) => settings.flatMap(urlFields).map(({ value }) => value))
    .concat(request.httpProxy, request.httpsProxy)
    .map(originOf);
  const containers = ['initContainers', 'containers'].flatMap((key) => itemPaths(workload, [...POD_SPEC_PATH, key]));
  for (const path of containers.flatMap((container) => itemPaths(workload, [...container, 'env']))) {
    const [name = '', value] = ['name', 'value'].map((key) => stringAt(workload, [...path, key]));
    if (/^https?_proxy$/i.test(name) && value && old.includes(originOf(value))) setAt(workload, [...path, 'value'], '');
  }
}

function setText({ place: { object, path, encoded } }: Field, text: string): void {
  setAt(object, path, encoded ? Buffer.from(text).toString('base64') : text);
}

/** The login goes into a Secret beside the holder, which the same sets apply. Returns that Secret if it is new. */
function deliverLogin(holder: Manifest, secrets: Manifest[], sets: Manifest[], run: AddOnRun): Manifest[] {
  const reference = { kind: 'Secret', name: `${nameOf(holder)}-proxy-login` };
  const isOurs = (item: unknown): boolean => sameJson(item, reference);
  const stringData = secrets.length > 0 ? { 'login.yaml': dumpDocuments(secrets) } : {};
  const earlier = run.inventory.find('Secret', reference.name, holder);
  if (earlier) Object.assign(earlier, { data: undefined, stringData });
  for (const set of sets) {
    const resources = listAt(set, ['spec', 'resources']);
    if (resources.some(isOurs) === secrets.length > 0) continue;
    const next = secrets.length > 0 ? [...resources, reference] : resources.filter((item) => !isOurs(item));
    setAt(set, ['spec', 'resources'], next);
  }
  if (earlier || secrets.length === 0) return [];
  const secret = manifest('v1', 'Secret', reference.name, namespaceOf(holder), {
    type: RESOURCE_SET_SECRET,
    stringData,
  });
  if (run.request.preventPruning) preventPruning(secret);
  return [secret];
}

/** Why a holder cannot get this proxy, if it cannot. */
function obstacle(
  holder: Manifest,
  sets: Manifest[],
  served: PlatformTopology[],
  run: AddOnRun,
): [Path, Message] | undefined {
  const { credentials, httpsProxy } = run.request;
  const data = { holder: formatRef(refOf(holder)) };
  const strangers = served.filter(
    (each) =>
      !isProxied(each) ||
      each.settings.some(({ httpsProxy: url }) => url && originOf(url.value) !== originOf(httpsProxy)),
  );
  if (strangers.length > 0) {
    const names = series(strangers.map(({ ref }) => formatRef(ref)));
    const message = `The add-ons in the ${data.holder} get no proxy, as they also go to ${names}, which is not behind this proxy.`;
    const fix = `Give the clusters of each proxy a ClusterResourceSet and a ${kindOf(holder)} of their own.`;
    return [['proxy'], { id: 'shared-add-ons', data, message, fix }];
  }
  if (credentials?.kind !== 'secret') return undefined;
  const name = `${credentials.secretName}-add-ons`;
  if (sets.every((set) => listAt(set, ['spec', 'resources']).some((item) => stringAt(item, ['name']) === name)))
    return undefined;
  const message = `The add-ons in the ${data.holder} get no proxy, as the Secret ${credentials.secretName} with its login is not in the workload cluster.`;
  const fix = `Add { kind: Secret, name: ${name} } to the resources of its ClusterResourceSet. Give that Secret the type ${RESOURCE_SET_SECRET}, and as its text a Secret ${credentials.secretName} with the keys HTTP_PROXY and HTTPS_PROXY for each of the add-ons' namespaces.`;
  return [['proxy', 'credentials'], { id: 'add-on-login', data, message, fix }];
}

function configureHolder(holder: Manifest, run: AddOnRun): { added: Manifest[]; diagnostics: Diagnostic[] } {
  const { inventory } = run;
  const texts = textsOf(holder).filter(({ place }) => place.path.at(-1) !== CA_KEY);
  if (!texts.flatMap(objectsOf).some(addOnOf)) return { added: [], diagnostics: [] };
  const setsIn = ({ object }: PlatformTopology, from: Inventory): Manifest[] =>
    resourceSetsOf(object, from).filter((set) => holdersOf(set, inventory).includes(holder));
  const served = run.topologies
    .filter((each) => setsIn(each, inventory).length + setsIn(each, each.inventory).length > 0)
    .sort((a, b) => compareText(identityOf(a.object), identityOf(b.object)));
  const changed = run.changed.filter((old) => served.some(({ object }) => object === old.object));
  if (changed.length === 0) return { added: [], diagnostics: [] };
  const sets = unique(served.flatMap((each) => setsIn(each, inventory)));
  const siblings = served.flatMap((each) =>
    setsIn(each, each.inventory).flatMap((set) => holdersOf(set, each.inventory)),
  );
  const servers = serversIn([holder, ...siblings]);
  const knowsServer = ({ routes }: PlatformTopology): boolean =>
    servers.length > 0 || routes.some(({ purpose }) => purpose === 'infrastructure');
  const isChosen = (object: Manifest): boolean => {
    const addOn = addOnOf(object);
    // What dials only the site's API works as it is, and would fail with a list that lacks that.
    if (!addOn || (addOn.dials === 'site' && !served.every(knowsServer))) return false;
    // Clusters that run behind a proxy have shown that the others do without.
    return needsProxy(object) || !changed.every(isProxied);
  };
  const chosen = texts.flatMap(objectsOf).filter(isChosen);
  if (chosen.length === 0) return { added: [], diagnostics: [] };
  const why = obstacle(holder, sets, served, run);
  const fails = chosen.some(served.every(hasGateway) ? holdsProxy : needsProxy);
  if (why) return { added: [], diagnostics: [(fails ? notWritten : leftAlone)(...why)] };

  const plan = planFor(served, servers, run);
  // What a container takes from another object counts as its own.
  const referred = unique([holder, ...siblings].flatMap(textsOf).flatMap(objectsOf)).filter(isData);
  const [needed, diagnostics]: [Manifest[], Diagnostic[]] = [[], []];
  for (const text of texts) {
    const next = rewriteObjects(text.value, (object) => {
      if (!isChosen(object)) return;
      dropOldProxy(object, changed, run);
      const written = configureWorkloads([object, ...clone(referred)], plan);
      needed.push(...written.wanted.map((each) => each.object));
      // The cluster's own step has judged the login and the CA.
      diagnostics.push(
        ...written.diagnostics.filter(({ rule }) => !['exposed-credentials', 'ca-content'].includes(rule)),
      );
    });
    if (next !== text.value) setText(text, next);
  }
  const ofKind = (kind: string): Manifest[] => uniqueBy(needed, identityOf).filter((each) => each.kind === kind);
  const part = holder.kind === 'Secret' && !holder.data ? 'stringData' : 'data';
  const place = { object: holder, path: [part, CA_KEY], encoded: holder.kind === 'Secret' && part === 'data' };
  for (const key of ['data', 'stringData']) delete mapAt(holder, [key])[CA_KEY];
  if (ofKind('ConfigMap').length > 0) setText({ value: '', place }, dumpDocuments(ofKind('ConfigMap')));
  return { added: deliverLogin(holder, ofKind('Secret'), sets, run), diagnostics };
}

/** Their own record tells what an earlier run wrote, so they are written anew and not edited as text. */
export function hasWrittenAddOns(holder: Manifest): boolean {
  const texts = isData(holder) ? textsOf(holder).filter(({ value }) => value.includes('cdk8s-noproxy/own')) : [];
  return texts.flatMap(objectsOf).some(addOnOf);
}

function isData({ kind }: Manifest): boolean {
  return kind === 'ConfigMap' || kind === 'Secret';
}

/** A ConfigMap that by its name holds such an add-on, and that is not in the input. */
function missingHolders(set: Manifest, inventory: Inventory): Diagnostic[] {
  const found = holdersOf(set, inventory).map(nameOf);
  return listAt(set, ['spec', 'resources']).flatMap((item) => {
    const { kind, name } = mapAt(item, []);
    if (kind !== 'ConfigMap' || found.includes(String(name)) || !/ccm|cpi|csi|cloud/.test(String(name))) return [];
    const message = `The ConfigMap ${String(name)} of the ClusterResourceSet ${nameOf(set)} is not in the input, so its add-ons get no proxy.`;
    return leftAlone(['proxy'], { id: 'add-ons-missing', data: { name: String(name) }, message, fix: 'Include it.' });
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
  const setsOf = (clusters: readonly PlatformTopology[]): Manifest[] =>
    unique(clusters.flatMap(({ object }) => resourceSetsOf(object, inventory)));
  const sets = setsOf(own.topologies);
  if (sets.length === 0 || peers === null) return { wanted: [], diagnostics: [] };
  const after = OWN_KINDS.flatMap(({ platform }) => readPlatform(platform, inventory));
  const all = [{ ...own, topologies: after }, ...(peers?.() ?? [])];
  const [topologies, changed] = [all.flatMap((each) => each.topologies), all.flatMap((each) => each.changed)];
  const run = { proxy, request, inventory, topologies, changed };
  const holders = unique(sets.flatMap((set) => holdersOf(set, inventory)));
  const written = holders.map((holder) => ({ holder, ...configureHolder(holder, run) }));
  return {
    wanted: written.flatMap(({ holder, added }) => added.map((object) => ({ object, neededBy: holder }))),
    diagnostics: [
      ...setsOf(own.changed).flatMap((set) => missingHolders(set, inventory)),
      ...written.flatMap((each) => each.diagnostics),
    ],
  };
}
