/** The platforms that are checked, and not generated. One that is only paths and default networks is just its row. */
import { Field, Inventory, Manifest, NO_KIND } from '../../core/documents';
import { valueAt } from '../../core/values';
import { dotted } from '../../model/reading';
import { DEFAULT_SERVICES } from '../shared/cluster-api';
import { KUBEADM_CONFIGURATION } from '../shared/hosts';
import { kubeadmUse, localClusterUse, MICROK8S_NETWORKS, microK8sUse } from './consumers';
import { eksAnywhere } from './eks-anywhere';
import { kubespray } from './kubespray';
import { rancher } from './rancher';
import { beside, fieldsMatching, type Dial, type Row } from './row';
import { tkg } from './tkg';

const LOGS_AND_EXEC: Dial = { from: 'API servers', otherwise: 'logs and exec fail' };
const OTHER_NODES: Dial = { from: 'API servers', otherwise: 'logs and exec fail on the other nodes' };
const CONTROLLERS: Dial = { from: 'controllers', otherwise: 'they cannot reach the API server' };
const ETCD: Dial = { from: 'etcd members', otherwise: 'they never form a cluster' };
const TALOS_NODE: Dial[] = ['endpoint', ETCD, 'asRuntime', 'mirrors'];

/** A machine's documents are in its own file, or in patches next to it. A file with `machine.type` is another machine's. */
function talosMirrors(object: Manifest, inventory: Inventory): Field[] {
  const fileOf = (each: Manifest): string | undefined => inventory.sourceOf(each).file;
  const configs = inventory.beside(NO_KIND, object);
  const whole = configs.filter((each) => valueAt(each, ['machine', 'type'])).map(fileOf);
  return [...configs, ...inventory.beside('RegistryMirrorConfig', object)]
    .filter((each) => fileOf(each) === fileOf(object) || !whole.includes(fileOf(each)))
    .flatMap((each) =>
      fieldsMatching(each, dotted(each.kind ? 'endpoints.*.url' : 'machine.registries.mirrors.*.endpoints.*')),
    );
}

export const ROWS: readonly Row[] = [
  eksAnywhere,
  rancher,
  kubespray,
  // It adds nothing, and its daemon, containerd, the kubelet and etcd all get the variables.
  {
    id: 'talos',
    name: "Talos's machine config",
    settings: [
      { type: NO_KIND, at: 'machine.env', dials: TALOS_NODE },
      { type: NO_KIND, at: 'cluster.apiServer.env', dials: ['asApiServer'] },
      { type: 'EnvironmentConfig', at: 'variables', dials: TALOS_NODE },
    ],
    endpoint: [beside(NO_KIND, 'cluster.controlPlane.endpoint'), beside('KubeClusterConfig', 'endpoint')],
    pods: [beside(NO_KIND, 'cluster.network.podSubnets.0'), beside('KubeNetworkConfig', 'podSubnets.0')],
    services: [beside(NO_KIND, 'cluster.network.serviceSubnets.0'), beside('KubeNetworkConfig', 'serviceSubnets.0')],
    machines: ['machine.kubelet.nodeIP.validSubnets.*'],
    mirrors: [talosMirrors],
    defaults: { pods: '10.244.0.0/16', services: '10.96.0.0/12' },
    mayBePatch: true,
    cas: [{ type: 'TrustedRootsConfig', at: 'certificates' }],
    topology: { unreadPaths: ['cluster.inlineManifests', 'machine.files'].map(dotted) },
    companions:
      / +(podSubnets|serviceSubnets|controlPlane|registries):|kind: (TrustedRoots|KubeNetwork|KubeCluster|RegistryMirror)Config/,
  },
  tkg,
  {
    id: 'microk8s',
    name: 'MicroK8s',
    // The bootstrap provider writes the three values into containerd's environment, and adds nothing.
    settings: Object.entries({
      'MicroK8sControlPlane.controlplane.cluster.x-k8s.io': 'spec.controlPlaneConfig.initConfiguration',
      'MicroK8sConfigTemplate.bootstrap.cluster.x-k8s.io': 'spec.template.spec.initConfiguration',
      'MicroK8sConfig.bootstrap.cluster.x-k8s.io': 'spec.initConfiguration',
    }).map(([type, at]) => ({ type, at, block: {}, dials: ['asRuntime', 'mirrors'] })),
    consumer: microK8sUse,
    defaults: MICROK8S_NETWORKS,
    topology: { isTemplate: true },
  },
  {
    id: 'plain-kubeadm',
    name: 'Plain kubeadm',
    settings: [
      { type: KUBEADM_CONFIGURATION, at: 'apiServer.extraEnvs', dials: ['asApiServer', OTHER_NODES] },
      { type: KUBEADM_CONFIGURATION, at: 'controllerManager.extraEnvs', dials: [CONTROLLERS] },
      { type: KUBEADM_CONFIGURATION, at: 'scheduler.extraEnvs', dials: [CONTROLLERS] },
    ],
    pods: ['networking.podSubnet'],
    services: ['networking.serviceSubnet'],
    defaults: { services: DEFAULT_SERVICES },
    generic: ['asApiServer'],
    consumer: kubeadmUse,
  },
  // Cluster API's provider gives the proxy to containerd and to the shell that runs kubeadm, and adds nothing.
  {
    id: 'cloud-director',
    name: 'Cloud Director',
    settings: [
      {
        type: 'VCDCluster.infrastructure.cluster.x-k8s.io',
        at: 'spec.proxyConfigSpec',
        block: {
          percentHazard: "the provider does not double the % in containerd's drop-in, so systemd may drop the variable",
        },
        dials: ['loadBalancer', 'asRuntime', 'asApiServer', LOGS_AND_EXEC],
      },
    ],
    isInfrastructure: true,
    generic: ['asRuntime', 'asApiServer'],
  },
  {
    id: 'local-clusters',
    name: 'kind, k3d, minikube, and a kubeconfig next to a script',
    consumer: localClusterUse,
    companions: /current-context:/,
  },
];
