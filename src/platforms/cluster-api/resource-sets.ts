/** ClusterResourceSets: which of them select a cluster, and the cloud provider and the CSI driver in what they apply. */
import { dataKeys, dataOf, type Inventory, objectsIn } from '../../core/documents';
import { type Field, identityOf, type Manifest, nameOf, namespaceOf, typeOf } from '../../core/documents/manifest';
import { hostIn } from '../../core/network';
import { groupBy, memoize, parseYaml, rangesOfDocuments, remembered, unique } from '../../core/values';
import { isMap, listAt, mapAt, stringAt, valueAt } from '../../core/values/json';
import type { Applied } from '../../model';
import { CAPI_GROUP, CLUSTER } from '../shared/cluster-api';
import { findBeside } from './infrastructure';

const RESOURCE_SET = `ClusterResourceSet.addons.${CAPI_GROUP}`;
/** The controller reads no Secret of another type. */
export const RESOURCE_SET_SECRET = `addons.${CAPI_GROUP}/resource-set`;

export function matchesSelector(labels: unknown, selector: unknown): boolean {
  const equal = Object.entries(mapAt(selector, ['matchLabels'])).map(
    ([key, value]) => valueAt(labels, [key]) === value,
  );
  const expressions = listAt(selector, ['matchExpressions']).map((each) => {
    const [label, operator = ''] = [valueAt(labels, [stringAt(each, ['key']) ?? '']), stringAt(each, ['operator'])];
    const isFound = operator.endsWith('In') ? listAt(each, ['values']).includes(label) : label !== undefined;
    return isFound !== operator.includes('Not');
  });
  return [...equal, ...expressions].every(Boolean);
}

function selects(set: Manifest, cluster: Manifest): boolean {
  // The topology controller gives a cluster of a class this label.
  const implied = valueAt(cluster, ['spec', 'topology']) ? { [`${CAPI_GROUP}/cluster-name`]: nameOf(cluster) } : {};
  const labels = { ...implied, ...mapAt(cluster, ['metadata', 'labels']) };
  const selector = mapAt(set, ['spec', 'clusterSelector']);
  const namespaces = unique([set, cluster].flatMap((each) => namespaceOf(each) ?? []));
  // An empty selector selects nothing.
  const hasTerms = Object.values(selector).some((terms) => Object.keys(terms ?? {}).length > 0);
  return namespaces.length < 2 && hasTerms && matchesSelector(labels, selector);
}

/** Those of an inventory, which need not hold the cluster. */
export function resourceSetsOf(cluster: Manifest, inventory: Inventory): Manifest[] {
  if (typeOf(cluster) !== CLUSTER || inventory.ofType(RESOURCE_SET).length === 0) return [];
  // A repository may have one name once for each environment.
  const namesakes = remembered(inventory, 'clusters by name', () => groupBy(inventory.ofType(CLUSTER), identityOf));
  const isUnique = (namesakes.get(identityOf(cluster))?.length ?? 0) < 2;
  const sets = isUnique ? inventory.ofType(RESOURCE_SET) : inventory.beside(RESOURCE_SET, cluster);
  return sets.filter((set) => selects(set, cluster));
}

/** The ConfigMaps and Secrets that a set names, as far as they are in the inventory. */
export function holdersOf(set: Manifest, inventory: Inventory): Manifest[] {
  const resources = listAt(set, ['spec', 'resources']).filter(isMap);
  return resources.flatMap<Manifest>(({ kind, name }) => findBeside(String(kind), name, set, inventory) ?? []);
}

/** The sets that select a cluster and apply something with a proxy, and all that they apply. */
export function proxiedAddOnsOf(cluster: Manifest, inventory: Inventory): Manifest[] {
  return resourceSetsOf(cluster, inventory).flatMap((set) => {
    const holders = holdersOf(set, inventory);
    return holders.flatMap(textsOf).some(({ value }) => /https?_proxy/i.test(value)) ? [set, ...holders] : [];
  });
}

export function allHolders(inventory: Inventory): Manifest[] {
  return inventory.ofType(RESOURCE_SET).flatMap((set) => holdersOf(set, inventory));
}

export function textsOf(holder: Manifest): Field[] {
  return dataKeys(holder).flatMap((key) => dataOf(holder, key) ?? []);
}

/** A document that does not parse gives nothing. The clusters of a fleet often have the same texts. */
export const parseObjects = memoize((value): Manifest[] => {
  const documents = rangesOfDocuments(value).map(([start, end]) => parseYaml(value.slice(start, end)));
  return documents.flatMap((document) => [...objectsIn(document)].map(({ object }) => object));
}, 32);

/** What some ConfigMaps and Secrets apply. */
export function appliedBy(holders: readonly Manifest[]): Manifest[] {
  return holders.flatMap(textsOf).flatMap(({ value }) => parseObjects(value));
}

/** By a pod's name, images and arguments. */
const CLOUD_OR_STORAGE = /cloud-?(controller-manager|provider)|\bccm\b|\bcsi/;
/** Network plugins, and drivers that talk to their own storage. No list is known to cover what they dial. */
const LEFT_ALONE = /calico|cilium|antrea|ceph|longhorn|openebs|linstor|piraeus|trident|topolvm|nfs|smb|iscsi/;
/** Through a proxy govmomi does not check vCenter's thumbprint, and fails on its certificate (vmware/govmomi, issue 2494). */
const MUST_GO_DIRECT = /vsphere/;
const PUBLIC_CLOUD = /\b(aws|azure\w*|gcp|gce|hcloud|digitalocean|linode|oci)\b/;

export const POD_SPEC_PATH = ['spec', 'template', 'spec'];

/**
 * What a cloud provider or a CSI driver dials. `outside`: a public cloud's API. `site`: an API that it reaches without
 * the proxy, and that must stay direct. Nothing, for any other object, or one that is to get no proxy.
 */
export function addOnDials(object: Manifest): 'outside' | 'site' | 'unknown' | undefined {
  const { containers, nodeSelector, os, securityContext, affinity } = mapAt(object, POD_SPEC_PATH);
  const runs = listAt(containers, []).flatMap((each) => [
    // A registry's name tells nothing of what runs.
    stringAt(each, ['image'])?.replace(/^[^/]*[.:][^/]*\//, ''),
    ...listAt(each, ['args']).filter((arg) => String(arg).startsWith('--cloud-provider')),
  ]);
  const text = [nameOf(object), ...runs].join(' ');
  if (runs.length === 0 || !CLOUD_OR_STORAGE.test(text) || LEFT_ALONE.test(text)) return undefined;
  // The CA's mount and its variables are those of Linux.
  const placement = JSON.stringify([nodeSelector, os, securityContext, valueAt(affinity, ['nodeAffinity'])]);
  if (/"windows"|"hostProcess":true/.test(placement.replace(/"NotIn","values":\[[^\]]*\]/g, ''))) return undefined;
  return MUST_GO_DIRECT.test(text) ? 'site' : PUBLIC_CLOUD.test(text) ? 'outside' : 'unknown';
}

/** In the configurations of vSphere's and OpenStack's cloud providers and drivers, and in Proxmox's. */
const SERVER =
  /\[VirtualCenter "([^"]+)"|^\s*(?:- )?(?:server|auth[-_]url|url(?=.*api2))\s*[:=][ \t]*["']?([^\s"']+)/gim;

/** The hosts of the infrastructure's API that the add-ons' own configurations name. */
export function serversIn(holders: readonly Manifest[]): string[] {
  const texts = appliedBy(holders).flatMap(textsOf);
  const configurations = texts.filter(({ value }) => /vcenter|VirtualCenter|auth[-_]url|api2/i.test(value));
  const named = configurations.flatMap(({ value }) => [...value.matchAll(SERVER)]);
  return unique(named.flatMap(([, one, other]) => hostIn(one ?? other ?? '') ?? []));
}

const ONLY_ONCE =
  'has the strategy ApplyOnce, so running clusters miss the change. Delete it with --cascade=orphan, and create it again with strategy: Reconcile.';

/** How the objects within a ConfigMap or a Secret reach their clusters, if a set applies them. */
export function appliedBySet(holder: Manifest, inventory: Inventory): Applied | undefined {
  const sets = inventory.ofType(RESOURCE_SET).filter((set) => holdersOf(set, inventory).includes(holder));
  const once = sets.find((set) => stringAt(set, ['spec', 'strategy']) !== 'Reconcile');
  return sets.length > 0 ? { whyNotAgain: once && `The ClusterResourceSet ${nameOf(once)} ${ONLY_ONCE}` } : undefined;
}
