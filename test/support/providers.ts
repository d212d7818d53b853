/** A cluster of any infrastructure provider, as small as ClusterProxy takes it. */
import { ClusterProxy } from 'cdk8s-noproxy';
import { include, proxy, synth } from './clusters';

export const INFRASTRUCTURE = 'infrastructure.cluster.x-k8s.io';
export const object = (apiVersion, kind, name, body) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'prod' },
  ...body,
});

export function clusterOn(kind, spec, { name = 'shop', machine = {}, group = INFRASTRUCTURE, network = {} } = {}) {
  const template = kind.replace('Cluster', 'MachineTemplate');
  return [
    {
      ...object('cluster.x-k8s.io/v1beta2', 'Cluster', name, {}),
      metadata: { name, namespace: 'prod', labels: { addons: 'cloud' } },
      spec: {
        clusterNetwork: { pods: { cidrBlocks: ['192.168.0.0/16'] }, ...network },
        controlPlaneRef: { apiGroup: 'controlplane.cluster.x-k8s.io', kind: 'KubeadmControlPlane', name },
        infrastructureRef: { apiGroup: group, kind, name },
      },
    },
    object('controlplane.cluster.x-k8s.io/v1beta2', 'KubeadmControlPlane', name, {
      spec: {
        replicas: 3,
        version: 'v1.34.1',
        machineTemplate: { spec: { infrastructureRef: { apiGroup: group, kind: template, name } } },
      },
    }),
    object(`${group}/v1beta2`, kind, name, { spec }),
    object(`${group}/v1beta2`, template, name, { spec: { template: { spec: machine } } }),
  ];
}

export function through(objects, props = {}) {
  let construct;
  const result = synth((chart) => {
    include(chart, objects);
    construct = new ClusterProxy(chart, 'proxy', { proxy, os: 'ubuntu', ...props });
    construct.applyTo(chart);
  });
  return { ...result, findings: construct.findings };
}

/** The entries of a unit's list on the control plane. */
export function nodeList({ one }, unit = 'containerd') {
  const file = one('KubeadmControlPlane').spec.kubeadmConfigSpec.files.find(({ path }) => path.includes(unit));
  return file && /NO_PROXY=([^"]*)/.exec(file.content)[1].split(',');
}
