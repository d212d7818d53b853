import { join } from 'node:path';
import { type Chart, Include } from 'cdk8s';
import { ClusterProxy } from 'cdk8s-noproxy';
import { proxy } from './site';

export function clusterProxy(chart: Chart): void {
  new Include(chart, 'amber', { url: join(__dirname, 'own-cluster.yaml') });

  // The networks are read from the manifest. Only what it cannot show is given here.
  new ClusterProxy(chart, 'proxy', {
    proxy,
    managementAppsDomain: 'apps.mgmt.example.com',
    network: { loadBalancers: ['10.20.30.0/24'] },
  }).applyTo(chart);
}
