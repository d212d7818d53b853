import type { Chart } from 'cdk8s';
import { KubeadmCluster } from 'cdk8s-noproxy';
import { proxy } from './site';

export function kubeadmCluster(chart: Chart): void {
  new KubeadmCluster(chart, 'red', {
    proxy,
    namespace: 'team-b',
    kubernetesVersion: 'v1.33.1',
    os: 'ubuntu',
    platform: {
      type: 'VSphere',
      server: 'vcenter.example.net',
      thumbprint: '5F:6B:2E:11:22:33:44:55:66:77:88:99:AA:BB:CC:DD:EE:FF:00:01',
      datacenter: 'dc1',
      datastore: 'ds1',
      network: 'VM Network',
      template: 'ubuntu-2404-kube-v1.33.1',
    },
    network: { machines: ['10.20.40.0/24'] },
    apiServer: { host: '10.20.40.10', port: 8443 },
  });
}
