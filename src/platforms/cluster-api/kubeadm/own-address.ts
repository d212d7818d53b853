/**
 * From Kubernetes 1.31 Cluster API turns on kubeadm's ControlPlaneKubeletLocalMode, with which a control plane's kubelet
 * dials the API server at its own node's address, and not at the endpoint. No manifest holds that address.
 */
import { type Cidr, contains, isLoopback, overlaps, parseIp, parseRange, sizeOf } from '../../../core/network/address';
import { splitHostPort } from '../../../core/network/host';
import { numberAt, stringAt, valueAt } from '../../../core/values';
import { type Addresses, entryOf, type ListField, type Route, withRole } from '../../../model';
import { commaSeparated } from '../../../model/clients/model';
import { precautions } from '../../../model/reading';
import { type Bootstrap, scriptOf } from './bootstrap';
import { hasKubeVip } from './kube-vip';
import { type KubeadmRoutes, workerRoutes } from './routes';

const NEVER_REGISTERS = "a control plane never registers: its kubelet dials the API server at its own node's address";

/** Nothing, if the version is not known. */
export function dialsOwnAddress({ object, path }: Bootstrap): boolean | undefined {
  const gate = valueAt(object, [...path, 'clusterConfiguration', 'featureGates', 'ControlPlaneKubeletLocalMode']);
  if (typeof gate === 'boolean') return gate;
  const minor = /^v?1\.(\d+)/.exec(stringAt(object, ['spec', 'version']) ?? '')?.[1];
  return minor === undefined ? undefined : Number(minor) >= 31;
}

/** Whether some entry of a list may be the address of a control plane's node. */
export function mayListNodes(list: string, { networks, apiHost }: Addresses, plane: Bootstrap): boolean {
  const machines = withRole(networks, 'machines');
  const virtual = [...withRole(networks, 'pods'), ...withRole(networks, 'services')];
  // A control plane that asks for one node, and has no kube-vip, may have that node's address as its endpoint.
  const endpointIsNoNode = hasKubeVip(plane.files) || numberAt(plane.object, ['spec', 'replicas']) !== 1;
  const mayBeNode = (range: Cidr): boolean => {
    const isEndpoint = sizeOf(range) === 1n && range.written.text === parseIp(apiHost?.value ?? '')?.text;
    if (isLoopback(range.written.text) || (isEndpoint && endpointIsNoNode)) return false;
    return machines.length > 0
      ? machines.some(({ cidr }) => overlaps(cidr, range))
      : !virtual.some(({ cidr }) => overlaps(cidr, range) && cidr.prefix <= range.prefix);
  };
  return commaSeparated(list).some((entry) => {
    const range = parseRange(splitHostPort(entry).host);
    return range ? mayBeNode(range) : entry === '*';
  });
}

/** The kubelet does not dial the endpoint. But one that lies in the machine network stands for that network. */
function endpointRoutes({ endpoint }: KubeadmRoutes, { networks }: Addresses, plane: Bootstrap): Route[] {
  const machines = withRole(networks, 'machines');
  return endpoint.flatMap((route) => {
    const ip = parseIp(entryOf(route) ?? '');
    if (ip && machines.some(({ cidr }) => contains(cidr, ip))) return route;
    if (ip && machines.length === 0) return { ...route, severity: hasKubeVip(plane.files) ? 'error' : 'warning' };
    return precautions([route], "a control plane's kubelet dials its own node instead");
  });
}

export function controlPlaneRoutes(
  routes: KubeadmRoutes,
  addresses: Addresses,
  plane: Bootstrap,
  list: ListField,
): Route[] {
  const local = dialsOwnAddress(plane);
  if (local === false) return workerRoutes(routes);
  // A command may add the node's address at boot.
  const isSure = local === true && !/no_proxy|kubelet\.service\.d/i.test(scriptOf(plane));
  const isMissed = isSure && !list.incomplete && !mayListNodes(list.text, addresses, plane);
  // Of several machine networks, the control plane is on one.
  const severity = isMissed || (isSure && routes.machines.length === 1) ? 'error' : 'warning';
  const own = routes.machines.map(({ purpose, to, destination, way }): Route => ({
    from: 'kubelets',
    purpose,
    to,
    destination: destination.kind === 'unknown' ? { ...destination, isOptional: true } : destination,
    way,
    otherwise: NEVER_REGISTERS,
    severity,
    isMissed,
  }));
  return [...own, ...(local ? endpointRoutes(routes, addresses, plane) : routes.endpoint), ...routes.shared];
}
