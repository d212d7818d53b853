/** A person's own shell: the clusters that kind, k3d and minikube make from it, and the kubeconfig beside it. */
import { fieldsAt, type Inventory, type Manifest } from '../../core/documents';
import { hostIn, isPrivate, parseIp } from '../../core/network';
import type { Consumer, Platform, Route } from '../../model';
import { endpointRoutes, nodeRoutes, runs } from '../shared/hosts';

const IN_CONTAINER = {
  is: "a node's container and not your machine, so no image can be pulled",
  severity: 'warning',
} as const;

/** A name may be public, and then the proxy is the way to it. */
function kubectlRoutes(object: Manifest, inventory: Inventory): Route[] {
  const servers = inventory
    .beside('Config', object)
    .flatMap((config) => fieldsAt(config, ['clusters'], 'cluster', 'server'));
  const local = servers.filter(({ value }) => {
    const ip = parseIp(hostIn(value) ?? '');
    return ip && (isPrivate(ip) || ip.value === 0n);
  });
  return local.flatMap((server) =>
    endpointRoutes(server, { from: 'kubectl and helm', otherwise: 'they cannot reach the cluster' }),
  );
}

const consumer: Consumer = (setting, inventory) => {
  const { audience, prefix, place, noProxy } = setting;
  const makesCluster = runs(setting, /\b(kind create cluster|k3d cluster create|minikube start)\b/);
  if (prefix !== '' || (audience !== 'shell' && !makesCluster)) return undefined;
  const machine = runs(setting, /\bminikube start\b(?!.*driver[= ]none)/)
    ? nodeRoutes('minikube and kubectl', [], noProxy.text, 'the cluster never comes up')
    : [];
  const routes = [...machine, ...(audience === 'shell' ? kubectlRoutes(place.object, inventory) : [])];
  return { routes, loopback: makesCluster && !runs(setting, /driver[= ]none/) ? IN_CONTAINER : undefined };
};

export const localClusters: Platform = {
  id: 'local-clusters',
  formats: [
    {
      name: 'kind, k3d, minikube, and a kubeconfig beside a script',
      judged: 'a proxy on loopback; a private API address',
      notJudged: 'what each tool adds to the list',
    },
  ],
  readers: {},
  consumer,
  companions: /current-context:/,
};
