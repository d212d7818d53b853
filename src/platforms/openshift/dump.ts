/** What `hypershift dump` and must-gather write: whose noProxy each pod, node and condition in such a folder runs under. */
import { join, sep } from 'node:path';
import {
  formatRef,
  type Inventory,
  type Manifest,
  nameOf,
  namespaceOf,
  type Place,
  rootOf,
  typeOf,
} from '../../core/documents';
import { itemPaths, type Path, remembered, stringAt } from '../../core/values';
import { isOnLoopback, type Platform, type PlatformTopology, type Topology, urlFields } from '../../model';
import { variablesAt } from '../../model/reading';
import { PROXY_TYPE } from './common';
import { HOSTED_CLUSTER_TYPE, hubProxyOf, isGuestProxy, routesToHosted } from './management-cluster';

const HUB_LIST = "spec.noProxy of the hub's Proxy";
const HOSTED_LIST = 'spec.configuration.proxy.noProxy';
const OWN_NAMESPACE = /^(openshift(-|$)|kube-|open-cluster-management|(hypershift|multicluster-engine)$)/;

/** The HostedCluster whose control plane runs in a namespace. */
function hostedIn(namespace: string | undefined, inventory: Inventory, dump?: string): Manifest | undefined {
  const keyOf = (each: Manifest): string =>
    `${inventory.sourceOf(each).dump} ${namespaceOf(each)}-${nameOf(each).replaceAll('.', '-')}`;
  const index = (): Map<string, Manifest> =>
    new Map(inventory.ofType(HOSTED_CLUSTER_TYPE).map((it) => [keyOf(it), it]));
  return remembered(inventory, 'control planes', index).get(`${dump} ${namespace}`);
}

function containersOf(object: Manifest): Path[] {
  const spec = object.kind === 'Pod' ? ['spec'] : ['spec', 'template', 'spec'];
  return ['containers', 'initContainers'].flatMap((key) => itemPaths(object, [...spec, key]));
}

/** `hypershift dump` leaves the hub's Proxy out. HyperShift copies its status into this Deployment: support/proxy/proxy.go. */
function readOperator(object: Manifest, inventory: Inventory): Topology | undefined {
  if (nameOf(object) !== 'control-plane-operator') return undefined;
  const cluster = hostedIn(namespaceOf(object), inventory, inventory.sourceOf(object).dump);
  if (!cluster || hubProxyOf(cluster, inventory)) return undefined;
  const routes = routesToHosted(cluster, [], inventory).filter(({ destination }) => destination.kind !== 'unknown');
  const [found] = containersOf(object).flatMap((path) => variablesAt(object, [...path, 'env'], () => routes));
  if (!found) return undefined;
  // The operator would undo an edit here.
  const settings = [{ ...found, label: "the hub's Proxy", noProxy: { ...found.noProxy, label: HUB_LIST, copies: [] } }];
  return { role: 'cluster', object, parts: [], networks: [], routes, settings, trust: [] };
}

export const dumpedHub: Platform = {
  id: 'dumped-hub',
  name: "the hub's Proxy, in a dump",
  readers: { 'Deployment.apps': readOperator },
  rollsOnChange: true,
};

/** An operator writes its proxy from a Proxy or a HostedCluster, so a finding about it would name the wrong place to edit. */
export function isOperatorsCopy({ object, role, inventory, platform }: PlatformTopology): boolean {
  const outer = rootOf(object);
  const [{ dump }, namespace] = [inventory.sourceOf(object), namespaceOf(outer)];
  if (hostedIn(namespace, inventory, dump)) return platform !== dumpedHub;
  if (dump === undefined || outer.kind === 'Subscription' || (role === 'cluster' && outer === object)) return false;
  return namespace ? OWN_NAMESPACE.test(namespace) : role === 'settings' || outer !== object;
}

/** The program that wrote a log or a condition. */
export interface Author {
  /** The cluster that it is a part of. */
  readonly cluster?: PlatformTopology;
  readonly pod?: string;
  readonly container?: string;
  /** Where its noProxy is edited, as a fix names it. */
  readonly list?: string;
  /** What holds that list, if it is in the input. */
  readonly owner?: PlatformTopology;
  /** It is known to have a proxy. If not, `list` holds only for the lines that show one. */
  readonly hasProxy: boolean;
}

type Clusters = readonly PlatformTopology[];

function underOwnList(cluster: PlatformTopology): Author {
  const list = `${HOSTED_LIST} of ${formatRef(cluster.ref)}`;
  return { cluster, list, owner: cluster, hasProxy: cluster.settings.length > 0 };
}

function underProxy(dump: string | undefined, all: Clusters, hosted?: PlatformTopology): Author {
  const proxy = hosted && hubProxyOf(hosted.object, hosted.inventory);
  const near = all.filter(({ object, inventory }) => inventory.sourceOf(object).dump === dump);
  const operators = near.filter(({ platform }) => platform === dumpedHub);
  const owner = hosted
    ? (all.find(({ object }) => object === proxy) ??
      operators.find(({ object, inventory }) => hostedIn(namespaceOf(object), inventory, dump) === hosted.object))
    : (near.find(({ object }) => typeOf(object) === PROXY_TYPE) ?? operators[0]);
  const [only, other] = near.filter(({ object }) => typeOf(object) === HOSTED_CLUSTER_TYPE);
  const isGuest = owner && isGuestProxy(owner.object, owner.inventory);
  const ofCluster = isGuest ? `${HOSTED_LIST} of its HostedCluster` : "spec.noProxy of the cluster's Proxy";
  const cluster = hosted ?? (only && !other && owner?.platform === dumpedHub ? only : (owner ?? only));
  return { cluster, list: (hosted ?? only) ? HUB_LIST : ofCluster, owner, hasProxy: Boolean(owner?.settings.length) };
}

/** The paths of `oc adm inspect`, and of outputLogs in HyperShift's cmd/cluster/core/dump.go. */
const POD_LOG = /namespaces\/([^/]+)\/(?:pods\/([^/]+)\/([^/]+)\/|core\/pods\/logs\/([^/]+?)(?:-previous)?\.log$)/;
const GENERATED_NAME = /^(.+?-(?:[b-df-hj-np-tv-z\d]{6,10}-[a-z\d]{5}|\d+))-(.+)$/;
/** The pods of a control plane whose proxy is their konnectivity sidecar, for a dump that lacks their manifests. */
const BEHIND_SIDECAR = /^(oauth-openshift|openshift-(oauth-)?apiserver|ingress-operator)-/;
const POD_HOLDERS = ['Pod', 'Deployment.apps', 'StatefulSet.apps', 'DaemonSet.apps'];

/** A pod's name starts with that of its workload. */
function isNamedBy(name: string, namespace: string, object: Manifest, inventory: Inventory, dump?: string): boolean {
  const isInNamespace = namespaceOf(object) === namespace && name.startsWith(`${nameOf(object)}-`);
  return isInNamespace && inventory.sourceOf(object).dump === dump;
}

/** The container that wrote a log, in its Pod or else in the workload with the longest name that fits. */
function containerOf(name: string, namespace: string, inventory: Inventory, dump?: string): Place | undefined {
  const places = POD_HOLDERS.flatMap((type) => inventory.ofType(type))
    .filter((each) => isNamedBy(name, namespace, each, inventory, dump))
    .flatMap((object) => containersOf(object).map((path) => ({ object, path })))
    .filter((place) => name.endsWith(`-${nameAt(place)}`));
  const lengthOf = (place: Place): number => nameOf(place.object).length + nameAt(place).length;
  return places.sort((a, b) => lengthOf(b) - lengthOf(a))[0];
}

const nameAt = ({ object, path }: Place): string => stringAt(object, [...path, 'name']) ?? '';

/** `dump` is the folder that holds the log's `namespaces`. */
export function authorOfLog(file: string, dump: string, all: Clusters, inventory: Inventory): Author {
  const [, namespace, podName, containerName, joined] = POD_LOG.exec(file.replaceAll(sep, '/')) ?? [];
  const hosted = all.filter(({ object }) => typeOf(object) === HOSTED_CLUSTER_TYPE);
  const guest = hosted.find(({ object }) =>
    file.startsWith(join(inventory.sourceOf(object).dump ?? '', `hostedcluster-${nameOf(object)}`, sep)),
  );
  const plane = hosted.find(({ object }) => object === hostedIn(namespace, inventory, dump));
  const usual = guest ? underOwnList(guest) : underProxy(dump, all, plane);
  if (!namespace) return usual;
  const name = joined ?? `${podName}-${containerName}`;
  const place = containerOf(name, namespace, inventory, dump);
  const container = containerName ?? (place ? nameAt(place) : GENERATED_NAME.exec(name)?.[2]);
  const about = { pod: `${namespace}/${container ? name.slice(0, -container.length - 1) : name}`, container };
  // This sidecar has the hosted cluster's list as an argument, and applies it to its pod's calls.
  if (plane && /konnectivity-(proxy-https|https-proxy)$/.test(name)) return { ...underOwnList(plane), ...about };
  if (!place)
    return { ...(plane && BEHIND_SIDECAR.test(name) ? underOwnList(plane) : usual), ...about, hasProxy: false };
  const { object, path } = place;
  const workload = all.find(
    (each) =>
      each.role === 'workload' && each.settings.length > 0 && isNamedBy(name, namespace, each.object, inventory, dump),
  );
  const settings = workload?.settings.filter(({ id }) => id.startsWith(`${container} `)) ?? [];
  if (workload && settings[0]) {
    const list = `${settings[0].noProxy.label} in ${workload.ref.kind} ${namespace}/${workload.ref.name}`;
    return { ...usual, ...about, list, owner: { ...workload, settings }, hasProxy: true };
  }
  const [own] = variablesAt(object, [...path, 'env'], () => []);
  const usesSidecar = own !== undefined && urlFields(own).some(isOnLoopback);
  const { owner, ...author } = plane && usesSidecar ? underOwnList(plane) : usual;
  // HyperShift adds entries for single containers, such as the guest's networks for the API server.
  const further = own?.noProxy.text.split(',') ?? [];
  const wider = owner?.settings.map((each) => ({ ...each, platformEntries: [...each.platformEntries, ...further] }));
  const hasProxy = usesSidecar ? author.hasProxy : own !== undefined;
  return { ...author, ...about, owner: owner && { ...owner, settings: wider ?? [] }, hasProxy };
}

export interface Condition extends Place, Author {
  readonly type: string;
  readonly status: string;
  readonly reason?: string;
  readonly message: string;
}

const BAD_IF_TRUE = /(Degraded|Failing)$/;
const BAD_IF_FALSE = /^(Valid|Reached)|(Available|Ready|Reachable|Healthy|Succeeded|Succeeding|Accepted)$/;
/** These repeat what the guest's operators say, or the result of a call through konnectivity. */
const OF_GUEST = /^(ClusterVersion|ValidIDP)/;

function failingIn(object: Manifest, authorOf: (type: string) => Author): Condition[] {
  return itemPaths(object, ['status', 'conditions']).flatMap((path) => {
    // A reason is one word. Anything else may hold a password, as the message may.
    const word = (key: string): string | undefined => /^\w+$/.exec(stringAt(object, [...path, key]) ?? '')?.[0];
    const [type = '', status = '', reason] = ['type', 'status', 'reason'].map(word);
    if (status !== (BAD_IF_TRUE.test(type) ? 'True' : BAD_IF_FALSE.test(type) && 'False')) return [];
    const message = stringAt(object, [...path, 'message']) ?? '';
    return { ...authorOf(type), object, path: [...path, 'type'], type, status, reason, message };
  });
}

/** Of each HostedCluster, its NodePools, and the ClusterOperators in a dump. */
export function failingConditions(all: Clusters, inventory: Inventory): Condition[] {
  const ofHosted = all
    .filter(({ object }) => typeOf(object) === HOSTED_CLUSTER_TYPE)
    .flatMap((cluster) => {
      const { dump } = inventory.sourceOf(cluster.object);
      const authorOf = (type: string): Author =>
        OF_GUEST.test(type) ? underOwnList(cluster) : underProxy(dump, all, cluster);
      return [cluster.object, ...cluster.parts].flatMap((object) => failingIn(object, authorOf));
    });
  const ofOperators = inventory.ofType('ClusterOperator.config.openshift.io').flatMap((object) => {
    const { file = '', dump } = inventory.sourceOf(object);
    return dump === undefined ? [] : failingIn(object, () => authorOfLog(file, dump, all, inventory));
  });
  return [...ofHosted, ...ofOperators];
}
