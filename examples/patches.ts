import type { Chart } from 'cdk8s';
import { ImageSetControllerTrust, WorkloadProxyPatch } from 'cdk8s-noproxy';
import { proxy } from './site';
import { network } from './workload';

/** Partial objects, in a chart of their own: apply it with --server-side. */
export function patches(chart: Chart): void {
  new ImageSetControllerTrust(chart, 'image-sets', { proxy });

  new WorkloadProxyPatch(chart, 'cert-manager', {
    proxy,
    network,
    clients: ['go'],
    target: { name: 'cert-manager', namespace: 'cert-manager', containers: ['cert-manager-controller'] },
  });
}
