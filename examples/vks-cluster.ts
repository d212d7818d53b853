import type { Chart } from 'cdk8s';
import { VksCluster } from 'cdk8s-noproxy';
import { proxy } from './site';

export function vksCluster(chart: Chart): void {
  new VksCluster(chart, 'green', {
    proxy,
    namespace: 'team-a',
    clusterClass: 'builtin-generic-v3.4.0',
    kubernetesVersion: 'v1.33.1+vmware.1-fips-vkr.2',
    vmClass: 'best-effort-medium',
    storageClass: 'vsan-default',
    network: {
      pods: ['192.168.128.0/18'],
      services: ['10.96.0.0/16'],
      machines: ['10.244.0.0/20'],
      loadBalancers: ['10.20.30.0/24'], // the API server gets its address from here
      supervisor: ['10.20.0.0/24'],
    },
    nodePools: [{ name: 'workers', replicas: 3 }],
  });
}
