import { ApiObject, Testing } from 'cdk8s';
import { CaBundle, CorporateProxy, HostedCluster, KubeadmCluster, routeFor, VksCluster } from 'cdk8s-noproxy';
import { loadAll } from 'js-yaml';
import { CA_FILE, fixture, read } from './files';

export const PROXY_URL = 'http://proxy.example.com:8080';
export const trustedCa = CaBundle.fromFile(CA_FILE);
export const proxyWith = (props = {}) =>
  new CorporateProxy({ httpProxy: PROXY_URL, noProxy: ['.corp.example.com'], trustedCa, ...props });
export const proxy = proxyWith();
export const PASSWORD = 'p@ss:w%rd $x#1';
export const ENCODED_PASSWORD = 'p%40ss%3Aw%25rd%20%24x%231';
export const ALLOW_PASSWORD = {
  'exposed-credentials': 'The output is encrypted.',
  'encoded-credentials': 'It is tested.',
};
/** What keeps an object from being pruned by Argo CD and Flux. */
export const KEPT = {
  'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
};
export const kept = (object) => ({
  ...object,
  metadata: { ...object.metadata, annotations: { ...object.metadata.annotations, ...KEPT } },
});

export const HOSTED = {
  proxy,
  namespace: 'clusters',
  releaseImage: 'quay.io/openshift-release-dev/ocp-release:4.20.4-multi',
  baseDomain: 'example.com',
  managementAppsDomain: 'apps.mgmt.example.com',
  platform: { type: 'KubeVirt' },
  network: { machines: ['10.128.0.0/14'] },
  apiServer: { host: 'api.blue.example.com' },
};

export const VKS = {
  proxy,
  namespace: 'team-a',
  clusterClass: 'builtin-generic-v3.4.0',
  kubernetesVersion: 'v1.33.1+vmware.1-fips-vkr.2',
  vmClass: 'best-effort-medium',
  storageClass: 'vsan-default',
  network: { machines: ['10.244.0.0/20'], loadBalancers: ['10.20.30.0/24'], supervisor: ['10.20.0.0/24'] },
};

export const KUBEADM = {
  proxy,
  namespace: 'team-b',
  kubernetesVersion: 'v1.33.1',
  platform: {
    type: 'VSphere',
    server: 'vcenter.example.net',
    thumbprint: Array(20).fill('AB').join(':'),
    datacenter: 'dc1',
    network: 'VM Network',
    template: 'node',
  },
  network: { machines: ['10.20.40.0/24'] },
  apiServer: { host: '10.20.40.10' },
};

const infrastructure = (kind) => ({ apiVersion: 'infrastructure.cluster.x-k8s.io/v1beta1', kind, name: 'own' });
export const EXTERNAL = {
  type: 'External',
  infrastructureRef: infrastructure('Metal3Cluster'),
  machineTemplateRef: infrastructure('Metal3MachineTemplate'),
};

/** Synthesizes what `build` adds to a chart. */
export function synth(build) {
  const chart = Testing.chart();
  const construct = build(chart);
  const objects = Testing.synth(chart);
  return {
    construct,
    objects,
    all: (kind) => objects.filter((object) => object.kind === kind),
    one: (kind) => objects.find((object) => object.kind === kind),
  };
}

export const hosted = (props = {}) => synth((chart) => new HostedCluster(chart, 'blue', { ...HOSTED, ...props }));
export const vks = (props = {}) => synth((chart) => new VksCluster(chart, 'green', { ...VKS, ...props }));
export const kubeadm = (props = {}) => synth((chart) => new KubeadmCluster(chart, 'red', { ...KUBEADM, ...props }));

export const include = (scope, objects) =>
  objects.map((object, index) => new ApiObject(scope, `own-${index}`, JSON.parse(JSON.stringify(object))));
export const goes = (noProxy, host, client = 'go') =>
  routeFor({ noProxy: String(noProxy), url: `https://${host}/`, client }).route;
export const rulesOf = (findings, mildest = 'warning') =>
  findings
    .filter(({ severity }) => mildest === 'info' || severity === 'error' || severity === mildest)
    .map(({ rule }) => rule);

export function errorOf(work) {
  try {
    work();
  } catch (error) {
    return error.message;
  }
  throw new Error('Nothing was thrown.');
}

export const deployment = (container = {}, rest = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web', namespace: 'shop', ...rest.metadata },
  spec: {
    selector: { matchLabels: rest.labels ?? { app: 'web' } },
    template: {
      metadata: { labels: rest.labels ?? { app: 'web' } },
      spec: { containers: [{ name: 'web', image: 'registry.example.com/web:1', ...container }], ...rest.pod },
    },
  },
});

export const envOf = ({ env = [] }) =>
  Object.fromEntries(env.map(({ name, value, valueFrom }) => [name, value ?? valueFrom]));
export const toEnv = (variables) => Object.entries(variables).map(([name, value]) => ({ name, value }));

/** A running kubeadm cluster whose drop-ins are in a Secret, with the login `jo` and `p@ss%word` in them. */
export const withLoginInDropIn = () => loadAll(read(fixture('inputs', 'login-in-drop-in.yaml')));
