import type { Chart } from 'cdk8s';
import { WorkloadProxy } from 'cdk8s-noproxy';
import { Deployment } from 'cdk8s-plus-28';
import { proxy } from './site';

export const network = { pods: ['10.132.0.0/14'], services: ['172.31.0.0/16'] };

export function workload(chart: Chart): void {
  new WorkloadProxy(chart, 'proxy', { proxy, network }).applyTo(chart);

  new Deployment(chart, 'web', {
    metadata: { name: 'web', namespace: 'shop' },
    containers: [{ name: 'web', image: 'registry.example.com/shop/web:1.4.0' }],
  });
}
