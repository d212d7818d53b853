/** What a reader finds in manifests. Rules, `explain`, `diff` and the proxy step all work on this. */
import type { Field, Manifest, Place } from '../core/documents';
import type { Cidr } from '../core/network';
import type { Path } from '../core/values';
import type { Route } from './route';
import { isActive, type ProxySetting } from './setting';
import type { Trust } from './trust';

export type NetworkRole = 'pods' | 'services' | 'machines' | 'loadBalancers' | 'supervisor';

export interface Network {
  readonly role: NetworkRole;
  readonly cidr: Cidr;
  readonly place: Place;
}

/** A cluster or a workload. */
export interface Topology {
  readonly platform: string;
  readonly role: 'cluster' | 'workload';
  readonly object: Manifest;
  /** What it needs behind a proxy, whether or not it has one. */
  readonly routes: readonly Route[];
  readonly settings: readonly ProxySetting[];
  readonly networks: readonly Network[];
  readonly trust: readonly Trust[];
  readonly apiHost?: Field;
  /** The other objects that make it up, such as its pools. */
  readonly parts: readonly Manifest[];
}

export function isProxied(topology: Topology): boolean {
  return topology.settings.some(isActive);
}

export function withRole(networks: readonly Network[], role: NetworkRole): Network[] {
  return networks.filter((candidate) => candidate.role === role);
}

/** The cluster is made with it. Of any other, an annotation or a flag only tells. */
export function isInSpec({ place }: Network): boolean {
  return place.path[0] === 'spec';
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

/** A default takes the place of a faulty pod or service network, so what is said of one rests on its prop. */
export function propsOfNetworks(networks: readonly Network[]): Path[] {
  return networks.filter(isVirtual).map(({ role }) => ['network', role]);
}
