import { dump } from 'js-yaml';
import { PROXY_URL } from './clusters';
import { fleetFile } from './fleets';

export const entry = (name, subnet, more = {}) => ({
  kind: 'KubeadmCluster',
  name,
  namespace: 'team-b',
  kubernetesVersion: 'v1.33.1',
  platform: {
    type: 'VSphere',
    server: `vcenter-${name}.example.net`,
    thumbprint: Array(20).fill('AB').join(':'),
    datacenter: 'dc1',
    network: 'VM Network',
    template: 'node',
  },
  network: { machines: [`10.20.${subnet}.0/24`] },
  apiServer: { host: `10.20.${subnet}.10` },
  ...more,
});

/** A fleet file in which mgmt manages shop. Without `management` it has no such key. */
export const managedFleet = ({ management, clusters = [], ...rest } = {}) =>
  fleetFile(
    dump(
      {
        version: 1,
        proxy: { httpProxy: PROXY_URL, trustedCa: 'proxy-ca.pem' },
        clusters: [entry('mgmt', 10), entry('shop', 40), ...clusters],
        management: management && {
          cluster: 'mgmt',
          providers: ['cluster-api', 'infrastructure-vsphere'],
          ...management,
        },
        ...rest,
      },
      { skipInvalid: true, noRefs: true },
    ),
  );

/** A provider's Deployment, in the shape that clusterctl installs. */
export function controller(prefix = 'capi', provider = 'cluster-api', env = []) {
  const labels = { 'cluster.x-k8s.io/provider': provider };
  const manager = {
    name: 'manager',
    image: `registry.example.com/${prefix}:v1`,
    args: ['--leader-elect'],
    env: [{ name: 'POD_NAME', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }, ...env],
    volumeMounts: [{ name: 'cert', mountPath: '/tmp/serving-certs' }],
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: `${prefix}-controller-manager`, namespace: `${prefix}-system`, labels },
    spec: {
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: { containers: [manager], volumes: [{ name: 'cert', secret: { secretName: 'webhook-cert' } }] },
      },
    },
  };
}

export const managerOf = ({ spec }) =>
  (spec.deployment ?? spec.template.spec).containers.find(({ name }) => name === 'manager');
