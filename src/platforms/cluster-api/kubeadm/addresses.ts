/** Where a kubeadm cluster is, from the Cluster and what it refers to. */
import { type Field, fieldAt, groupOf, type Inventory, type Manifest, partOf } from '../../../core/documents';
import { splitHostPort } from '../../../core/network';
import { numberAt, type Path, stringAt, valueAt } from '../../../core/values';
import { type Address, type Addresses, type ReadOptions, withRole } from '../../../model';
import { annotatedNetworks, apiHostOf, loadBalancersOf, serviceDomainOf } from '../../../model/reading';
import { CLUSTER_NETWORK, clusterNetworks, DEFAULT_SERVICES, ENDPOINT, SERVICE_DOMAIN } from '../../shared/cluster-api';

export const CONTROL_PLANE_REF: Path = ['spec', 'controlPlaneRef'];

/** Follows a reference of either API version. */
export function follow(from: Manifest, path: Path, inventory: Inventory): Manifest | undefined {
  const reference = valueAt(from, path);
  const group = stringAt(reference, ['apiGroup']) ?? groupOf(valueAt(reference, ['apiVersion']));
  return inventory.find(`${stringAt(reference, ['kind'])}.${group}`, stringAt(reference, ['name']), from);
}

function endpointOf(
  holders: readonly Manifest[],
  controlPlane: Manifest | undefined,
): { host?: Field; port?: Field<number> } {
  for (const object of holders) {
    const [host, port] = [fieldAt(object, [...ENDPOINT, 'host']), numberAt(object, [...ENDPOINT, 'port'])];
    if (host) return { host, port: port ? { value: port, place: { object, path: [...ENDPOINT, 'port'] } } : undefined };
  }
  const joined =
    controlPlane &&
    fieldAt(controlPlane, ['spec', 'kubeadmConfigSpec', 'clusterConfiguration', 'controlPlaneEndpoint']);
  if (!joined) return {};
  const { host, port } = splitHostPort(joined.value);
  return { host: partOf(joined, host), port: Number(port) ? { value: Number(port), place: joined.place } : undefined };
}

export interface KubeadmAddresses extends Addresses {
  readonly serviceDomain: Address;
  readonly endpointPort?: Field<number>;
  /** The provider's cluster object. */
  readonly infrastructure?: Manifest;
}

/** `object` is the Cluster, or a configuration whose Cluster is not in the input. */
export function kubeadmAddresses(object: Manifest, inventory: Inventory, options: ReadOptions = {}): KubeadmAddresses {
  const isCluster = object.kind === 'Cluster';
  const infrastructure = isCluster ? follow(object, ['spec', 'infrastructureRef'], inventory) : undefined;
  const controlPlane = isCluster ? follow(object, CONTROL_PLANE_REF, inventory) : object;
  const { host, port } = endpointOf(infrastructure ? [object, infrastructure] : [object], controlPlane);
  const own = [...clusterNetworks(object, CLUSTER_NETWORK), ...annotatedNetworks(object, 'pods', 'services')];
  const lacksServices = isCluster && withRole(own, 'services').length === 0;
  const assumed = lacksServices
    ? withRole(clusterNetworks(object, CLUSTER_NETWORK, { services: DEFAULT_SERVICES }), 'services')
    : [];
  const networks = [...own, ...assumed, ...annotatedNetworks(object, 'machines'), ...loadBalancersOf(object, options)];
  const serviceDomain = serviceDomainOf(object, SERVICE_DOMAIN);
  return { networks, apiHost: apiHostOf(object, host), serviceDomain, endpointPort: port, infrastructure };
}
