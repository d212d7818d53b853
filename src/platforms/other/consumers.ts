/** What kubeadm, MicroK8s and the tools for local clusters dial under a setting that was detected by its shape. */
import { type Field, fieldsAt, type Inventory, type Manifest } from '../../core/documents';
import { hostIn, isPrivate, parseIp, splitEntries } from '../../core/network';
import { type Consumer, type Route } from '../../model';
import { apiServerRoutes, asGeneric } from '../../model/reading';
import { DEFAULT_SERVICES } from '../shared/cluster-api';
import {
  capAtWarning,
  endpointRoutes,
  fieldNear,
  flagIn,
  KUBEADM_CONFIGURATION,
  networksIn,
  nodeRoutes,
  runs,
  runtimeRoutes,
} from '../shared/hosts';

/** Nodes that are set up by hand: the units beside kubeadm's configuration, and the shell that runs it. */
export const kubeadmUse: Consumer = (setting, inventory) => {
  const { service = '', file = '', prefix, place, noProxy, commands } = setting;
  const hasConfiguration = inventory.beside(KUBEADM_CONFIGURATION, place.object).length > 0;
  // Every login has these, also the one that runs kubeadm.
  const isInit = runs(setting, /\bkubeadm init\b/) || (hasConfiguration && /etc\/(environment|profile)/.test(file));
  const joined = /\bkubeadm join ([^\s-]\S*)/.exec(commands.join('\n'))?.[1];
  if (prefix !== '' || !(isInit || joined || ['containerd', 'crio', 'kubelet'].includes(service))) return undefined;
  const option = (flag: string, path: string[], type = KUBEADM_CONFIGURATION): Field | undefined =>
    flagIn(setting, flag) ?? fieldNear(place.object, type, path, inventory);
  // The default holds only if kubeadm's configuration, or its whole command, is in the input.
  const fallback = hasConfiguration || (isInit && !flagIn(setting, 'config')) ? DEFAULT_SERVICES : undefined;
  const pods = option('pod-network-cidr', ['networking', 'podSubnet']);
  const services = option('service-cidr', ['networking', 'serviceSubnet']);
  const networks = networksIn({ pods, services }, place, { services: fallback });
  if (service !== '' && service !== 'kubelet') return { routes: runtimeRoutes(networks) };
  const advertised = ['localAPIEndpoint', 'advertiseAddress'];
  const address = option('apiserver-advertise-address', advertised, 'InitConfiguration.kubeadm.k8s.io');
  const endpoint = endpointRoutes(
    joined ? { value: joined, place } : (option('control-plane-endpoint', ['controlPlaneEndpoint']) ?? address),
  );
  if (!isInit) {
    const otherwise = 'they never join, unless they connect to the API server by a name that is in NO_PROXY';
    return { routes: endpoint.length > 0 ? endpoint : nodeRoutes('kubelets', networks, noProxy.text, otherwise) };
  }
  // kubeadm copies the variables of its shell into the control plane's pods.
  const ofOthers = splitEntries(noProxy.text).filter((entry) => entry !== address?.value);
  const nodes = nodeRoutes('API servers', networks, ofOthers.join(','), 'logs and exec fail on the other nodes');
  return { routes: [...endpoint, ...asGeneric(capAtWarning(apiServerRoutes(networks))), ...nodes] };
};

export const MICROK8S_NETWORKS = { pods: '10.1.0.0/16', services: '10.152.183.0/24' };

export const microK8sUse: Consumer = (setting) => {
  const { file = '', service = '', prefix, place, noProxy } = setting;
  const networks = networksIn({}, place, MICROK8S_NETWORKS);
  if (file.endsWith('containerd-env') || service.startsWith('microk8s.daemon-containerd'))
    return { routes: runtimeRoutes(networks) };
  // Every daemon of the snap reads /etc/environment, so a script that sets it up there gives the API server the proxy too.
  if (prefix !== '' || !(file.includes('microk8s') || runs(setting, /\bsnap install microk8s\b/))) return undefined;
  const nodes = nodeRoutes('API servers', networks, noProxy.text, 'logs and exec fail');
  return { routes: [...asGeneric(capAtWarning(apiServerRoutes(networks))), ...nodes] };
};

/** A name without a dot, or under a domain that is never delegated. */
const PRIVATE_NAME = /^[^.]+$|\.(internal|local|localdomain|lan|home|corp|intranet|private|home\.arpa)$/;

/** To the private servers of the kubeconfigs next to a script. Any other may be public, and then the proxy is the way to it. */
function kubectlRoutes(object: Manifest, inventory: Inventory): Route[] {
  const call = { from: 'kubectl and helm', otherwise: 'they cannot reach the cluster' };
  const configs = inventory.beside('Config', object);
  const servers = configs.flatMap((config) => fieldsAt(config, ['clusters'], 'cluster', 'server'));
  return servers.flatMap((server) => {
    const name = hostIn(server.value) ?? '';
    const ip = parseIp(name);
    return (ip ? isPrivate(ip) || ip.value === 0n : PRIVATE_NAME.test(name)) ? endpointRoutes(server, call) : [];
  });
}

/** A person's own shell, and the clusters that kind, k3d and minikube make from it. */
export const localClusterUse: Consumer = (setting, inventory) => {
  const { audience, prefix, place, noProxy } = setting;
  const makesCluster = runs(setting, /\b(kind create cluster|k3d cluster create|minikube start)\b/);
  if (prefix !== '' || (audience !== 'shell' && !makesCluster)) return undefined;
  const machine = runs(setting, /\bminikube start\b(?!.*driver[= ]none)/)
    ? nodeRoutes('minikube and kubectl', [], noProxy.text, 'the cluster never comes up')
    : [];
  const routes = [...machine, ...(audience === 'shell' ? kubectlRoutes(place.object, inventory) : [])];
  const is = "the node's own container, not your machine, so no image can be pulled";
  if (!makesCluster || runs(setting, /driver[= ]none/)) return { routes };
  return { routes, loopback: { is, severity: 'warning' } };
};
