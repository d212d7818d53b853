/** An admission policy, and the shapes of pod that it must handle. */
import { PodProxyPolicy } from 'cdk8s-noproxy';
import { include, proxy, synth } from './clusters';

export const core = (kind, name, namespace = undefined, body = {}) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name, namespace },
  ...body,
});
export const optedIn = (name) => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name, labels: { 'cdk8s-noproxy/inject': 'true' } },
});

export const POLICY = { proxy, network: { services: ['10.96.0.0/24'] }, kubernetesVersion: '1.36' };

/** The policy's own objects, for the namespace `shop` with the Service `db`. */
export function policy(props = {}, manifests = [optedIn('shop'), core('Service', 'db', 'shop')]) {
  const result = synth((chart) => {
    const construct = new PodProxyPolicy(chart, 'pods', { ...POLICY, ...props });
    include(chart, manifests);
    return construct;
  });
  return { ...result, objects: result.objects.filter(({ kind }) => kind !== 'Namespace' && kind !== 'Service') };
}

const container = (name, fields = {}) => ({ name, image: 'registry.example.com/web:1', ...fields });

export const podWith = (fields = {}, spec = {}, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'web', namespace: 'shop', ...metadata },
  spec: { containers: [container('web', fields)], ...spec },
});

const env = (values) => ({ env: Object.entries(values).map(([name, value]) => ({ name, value })) });
const annotated = (annotations, spec = {}) => podWith({}, spec, { annotations });
const mounted = (mountPath, name = 'own') =>
  podWith({ volumeMounts: [{ name, mountPath }] }, { volumes: [{ name, emptyDir: {} }] });
const os = { key: 'kubernetes.io/os', operator: 'In', values: ['windows'] };
const required = {
  requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions: [os] }] },
};
const others = { initContainers: [container('init'), container('sidecar', { restartPolicy: 'Always' })] };
const fromSecret = { name: 'https_proxy', valueFrom: { secretKeyRef: { name: 'own', key: 'url' } } };

/** Each with what its containers get, init containers first: the proxy, the CA, both or nothing. */
export const SHAPES = Object.entries({
  plain: [podWith(), 'both'],
  'init-and-sidecar': [podWith({}, others), 'both both both'],
  'other-variables': [
    podWith({
      env: [
        { name: 'A', value: '$(HTTPS_PROXY)' },
        { name: 'A' },
        { name: 'B', valueFrom: { resourceFieldRef: { resource: 'limits.cpu', divisor: '1m' } } },
      ],
    }),
    'both',
  ],
  'own-proxy': [podWith(env({ HTTPS_PROXY: 'http://own.example.com:3128' })), 'ca'],
  'own-proxy-from-secret': [podWith({ env: [fromSecret] }), 'ca'],
  'own-list': [podWith(env({ no_proxy: 'own.example.com' })), 'ca'],
  'empty-proxy': [podWith(env({ HTTP_PROXY: '' })), 'ca'],
  'own-trust': [podWith(env({ SSL_CERT_DIR: '/own', NODE_USE_ENV_PROXY: '0' })), 'both'],
  'env-from': [podWith({ envFrom: [{ secretRef: { name: 'own' } }] }), 'both'],
  'short-urls': [
    podWith({ args: ['--to=http://queue:8080/a', 'https://www.example.org'], ...env({ A: 'grpc://cache' }) }),
    'both',
  ],
  'other-mount': [mounted('/etc/proxy-ca-own'), 'both'],
  'same-mount': [mounted('/etc/proxy-ca'), 'proxy'],
  'same-mount-with-slash': [mounted('/etc/proxy-ca/'), 'proxy'],
  'mount-within': [mounted('/etc/proxy-ca/own'), 'proxy'],
  'mount-around': [mounted('/etc'), 'proxy'],
  'mount-over-roots': [mounted('/etc/ssl/certs'), 'both'],
  'same-volume-name': [mounted('/own', 'cdk8s-noproxy-admitted-ca'), 'proxy'],
  'full-annotations': [annotated({ big: 'é'.repeat(131_000) }), 'proxy'],
  skipped: [annotated({ 'cdk8s-noproxy/skip': 'true' }), 'nothing'],
  'skipped-containers': [annotated({ 'cdk8s-noproxy/skip': 'init, web' }, others), 'nothing both nothing'],
  mirror: [annotated({ 'kubernetes.io/config.mirror': 'a' }, { nodeName: 'node' }), 'nothing'],
  windows: [podWith({}, { os: { name: 'windows' } }), 'nothing'],
  'windows-by-selector': [podWith({}, { nodeSelector: { 'kubernetes.io/os': 'windows' } }), 'nothing'],
  'windows-by-affinity': [podWith({}, { affinity: { nodeAffinity: required } }), 'nothing'],
  linux: [podWith({}, { os: { name: 'linux' }, nodeSelector: { 'kubernetes.io/os': 'linux' } }), 'both'],
}).map(([name, [pod, gets]]) => [name, { ...pod, metadata: { ...pod.metadata, name } }, gets]);

export const containersOf = ({ spec }) => [...(spec.initContainers ?? []), ...spec.containers];

/** In the words of SHAPES. */
export function gotten(pod) {
  const words = containersOf(pod).map(({ env = [], volumeMounts = [] }) => {
    const hasProxy = env.some(({ name, value }) => name === 'NO_PROXY' && value.includes('10.96.0.1'));
    const hasCa = volumeMounts.some(({ mountPath, readOnly }) => mountPath === '/etc/proxy-ca' && readOnly);
    return hasProxy ? (hasCa ? 'both' : 'proxy') : hasCa ? 'ca' : 'nothing';
  });
  return words.join(' ');
}
