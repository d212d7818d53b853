import type { Chart } from 'cdk8s';
import { HostedCluster } from 'cdk8s-noproxy';
import { proxy } from './site';

export function hostedClusters(chart: Chart): void {
  const shared = {
    proxy,
    namespace: 'clusters',
    releaseImage: 'quay.io/openshift-release-dev/ocp-release:4.20.4-multi',
    baseDomain: 'example.com',
  };

  new HostedCluster(chart, 'blue', {
    ...shared,
    managementAppsDomain: 'apps.mgmt.example.com',
    platform: { type: 'KubeVirt' },
    network: { machines: ['10.128.0.0/14'] }, // the VMs live on the management cluster's pod network
    apiServer: { host: 'api.blue.example.com' },
  });

  // Bare metal, dual stack, with its services on node ports and its images from a mirror.
  new HostedCluster(chart, 'edge', {
    ...shared,
    platform: { type: 'Agent', agentNamespace: 'hardware' },
    network: {
      pods: ['10.132.0.0/14', 'fd01::/48'],
      services: ['172.31.0.0/16', 'fd02::/112'],
      machines: ['192.168.20.0/24', 'fd00:20::/64'],
    },
    apiServer: { host: 'api.edge.example.com', nodePort: 30443 },
    secretEncryption: 'edge-etcd-encryption-key',
    registryMirrors: [{ source: 'quay.io/openshift-release-dev', mirror: 'mirror.example.net:8443/ocp' }],
    nodePools: [{ name: 'rack-1', replicas: 3, agentLabels: { rack: '1' } }],
  });
}
