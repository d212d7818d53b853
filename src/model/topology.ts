/** What a reader finds in manifests. Rules, `explain`, `diff` and the writers all work on this. */
import { type Certificate, parsePem } from '../core/certificates';
import { dataOf, type Field, fromBase64, type Manifest, type ObjectRef, type Place } from '../core/documents';
import { type Cidr, contains, parseIp } from '../core/network';
import { hasPlaceholder, type Message, type Path } from '../core/values';
import type { Route } from './route';
import { isActive, type ProxySetting } from './setting';

export type NetworkRole = 'pods' | 'services' | 'machines' | 'loadBalancers' | 'supervisor';

/** Where a value came from. A cluster is made with a `field` or a `default`; the others only tell about it. */
export type ValueOrigin = 'field' | 'default' | 'annotation' | 'flag' | 'prop' | 'provider';

export interface Address extends Field {
  readonly origin: ValueOrigin;
}

export interface Network {
  readonly role: NetworkRole;
  readonly cidr: Cidr;
  readonly place: Place;
  readonly origin: ValueOrigin;
}

/** Where a cluster is. Its routes follow from this. */
export interface Addresses {
  readonly networks: readonly Network[];
  readonly apiHost?: Address;
  readonly serviceDomain?: Address;
}

/** A forwarder on each node that carries pods' API traffic. The platform picks its way by looking at the list. */
export interface ApiForwarder {
  readonly way: 'direct' | 'proxy' | 'unknown';
  /** Who picks: "the HyperShift operator". */
  readonly decider: string;
  /** The entries that make it go direct. */
  readonly entries: readonly string[];
}

/** Something that the input does not show, so that what depends on it is neither right nor wrong. */
export interface MissingInput extends Partial<Pick<Message, 'id' | 'data'>> {
  readonly place: Place;
  /** A whole sentence. */
  readonly missing: string;
  /** How to supply it. Without one it is only counted, as input of its kind is seldom whole. */
  readonly fix?: string;
}

/** A cluster, a workload, or the settings of a document that is neither. */
export interface Topology extends Addresses {
  readonly role: 'cluster' | 'workload' | 'settings';
  readonly object: Manifest;
  /** What reports call it, if its document has no kind or no name. */
  readonly ref?: ObjectRef;
  /** What it needs behind a proxy, whether or not it has one. */
  readonly routes: readonly Route[];
  readonly settings: readonly ProxySetting[];
  readonly trust: readonly Trust[];
  /** The other objects that make it up, such as its pools. */
  readonly parts: readonly Manifest[];
  /** It only describes machines that something else makes, so none is lost with it. */
  readonly isTemplate?: boolean;
  /** It is applied over a running workload, which it neither makes nor takes away. */
  readonly patchesRunning?: boolean;
  /** The name of the one cluster that a workload is for. */
  readonly runsOn?: string;
  /** It changes pods as they are made, and none that runs. */
  readonly actsAtAdmission?: boolean;
  /** It is merged with other objects before it is applied. */
  readonly isPartial?: boolean;
  /** Fields of its object that its reader does not check, and that may hold further settings. */
  readonly unreadPaths?: readonly Path[];
  readonly apiForwarder?: ApiForwarder;
  /** If it was read from objects that no file holds: where the input has, or makes, what stands at a place in those. */
  readonly originOf?: (place: Place) => Place;
  /** The objects that it refers to, that may hold a proxy setting, and that are not in the input. */
  readonly gaps?: readonly MissingInput[];
}

export function isProxied(topology: Topology): boolean {
  return topology.settings.some(isActive);
}

export function withRole(networks: readonly Network[], role: NetworkRole): Network[] {
  return networks.filter((candidate) => candidate.role === role);
}

/** Whether the object itself is made with a value. */
export function isInSpec({ origin }: { origin: ValueOrigin }): boolean {
  return origin === 'field' || origin === 'default';
}

const NETWORK_NAMES: Readonly<Record<NetworkRole, string>> = {
  pods: 'pod network',
  services: 'service network',
  machines: 'machine network',
  loadBalancers: 'load balancer range',
  supervisor: "Supervisor's range",
};

export function describeNetwork({ role, cidr }: Network): string {
  return `${NETWORK_NAMES[role]} ${cidr.written.text}/${cidr.prefix}`;
}

/** The networks that exist only within the cluster, and hide whatever else has their addresses. */
export function isVirtual({ role }: Network): boolean {
  return role === 'pods' || role === 'services';
}

/** A default takes the place of an invalid pod or service network, so what is said of one rests on its prop. */
export function propsOfNetworks(networks: readonly Network[]): Path[] {
  return networks.filter(isVirtual).map(({ role }) => ['network', role]);
}

/** The first of some networks that holds an address. Nothing for a name. */
export function networkAround(address: string | undefined, networks: readonly Network[]): Network | undefined {
  const ip = parseIp(address ?? '');
  return ip && networks.find(({ cidr }) => contains(cidr, ip));
}

export function networksInSpec({ networks }: Topology, role: NetworkRole): Network[] {
  return withRole(networks, role).filter(isInSpec);
}

/** A CA that a cluster or workload is told to trust. With neither `holder` nor `pem`, its object is not in the input. */
export interface Trust {
  /** Where it is referred to. */
  readonly place: Place;
  /** The ConfigMap or Secret that should have it under `key`. */
  readonly holder?: Manifest;
  readonly key?: string;
  /** What the platform gets after its own decoding. */
  readonly pem?: Field;
  /** How the platform wants it stored, for the fix of one that does not decode. */
  readonly encoding?: string;
  /** The platform reads this key and no other, so a holder that has another one is what is wrong. */
  readonly keyIsFixed?: boolean;
  /** A controller fills the holder later. */
  readonly isFilledLater?: boolean;
}

/** The key that OpenShift reads, and that this package uses wherever it has the choice. */
export const CA_KEY = 'ca-bundle.crt';

export function trustIn(holder: Manifest | undefined, key: string, place: Place): Trust {
  return { place, holder, key, pem: holder && dataOf(holder, key) };
}

/** Whether the manifests do not show what a trust holds. */
export function isHidden({ holder, pem }: Trust): boolean {
  return pem ? !pem.value.includes('-----BEGIN') && hasPlaceholder(pem.value) : !holder;
}

export function certificatesIn(trust: readonly Trust[]): Certificate[] {
  return trust.flatMap(({ pem }) => (pem ? parsePem(pem.value).certificates : []));
}

export function notYetTrusted(wanted: readonly Certificate[], trust: readonly Trust[]): Certificate[] {
  const trusted = new Set(certificatesIn(trust).map(({ fingerprint }) => fingerprint));
  return wanted.filter(({ fingerprint }) => !trusted.has(fingerprint));
}

/** Every system's store has over a hundred roots, and no company has a fifth of that. */
export function isPublicBundle(certificates: readonly Certificate[]): boolean {
  return certificates.length >= 20;
}

/** A CA that stands in the field itself. */
export function inlineTrust(pem: Field | undefined): Trust[] {
  return pem ? [{ place: pem.place, pem }] : [];
}

/** The same, for a field that takes the PEM as base64. */
export function base64Trust(field: Field | undefined): Trust[] {
  return field ? [{ place: field.place, pem: fromBase64(field), encoding: 'base64' }] : [];
}
