/** Random props for each kind of cluster. */
import fc from 'fast-check';
import { generateCluster } from '../../src/generate/recipes';
import { ALLOW_PASSWORD, EXTERNAL, HOSTED, KUBEADM, PASSWORD, proxyWith, trustedCa, VKS } from '../support/clusters';
import { AWS, azure, OPENSTACK, POWERVS } from '../support/platforms';

export const oneOf = (...values) => fc.constantFrom(...values);
const byte = fc.integer({ min: 1, max: 250 });
const label = fc.stringMatching(/^[a-z][a-z0-9]{0,8}$/);
const name = fc
  .tuple(label, oneOf('example.org', 'corp.test', 'apps.mgmt.example.com'))
  .map((parts) => parts.join('.'));
const address = fc.tuple(byte, byte).map(([a, b]) => `10.${200 + (a % 40)}.${a}.${b}`);
const cidr = (second) => byte.map((third) => `10.${second}.${third}.0/24`);
const entries = fc.array(
  fc.oneof(
    name,
    name.map((each) => `*.${each.toUpperCase()}`),
    address,
    cidr(77),
    oneOf('fd77::/64', 'fd77::1'),
  ),
  { maxLength: 4 },
);

export const network = fc
  .record({
    families: oneOf([4], [4], [4, 6], [6, 4], [6]),
    pods: byte.map((third) => `10.10.${third & ~1}.0/23`),
    services: cidr(20),
    machines: cidr(30),
    loadBalancers: fc.option(cidr(40), { nil: undefined }),
  })
  .map(({ families, loadBalancers, ...v4 }) => {
    const v6 = { pods: 'fd01::/48', services: 'fd02::/112', machines: 'fd03::/64' };
    const lists = Object.keys(v4).map((role) => [role, families.map((family) => (family === 4 ? v4 : v6)[role])]);
    return { ...Object.fromEntries(lists), loadBalancers: loadBalancers && [loadBalancers] };
  });

export const proxy = fc
  .record({
    noProxy: entries,
    trustedCa: oneOf(trustedCa, undefined),
    credentials: oneOf(
      undefined,
      undefined,
      undefined,
      { username: 'jo', password: PASSWORD },
      { placeholder: '${LOGIN}' },
    ),
  })
  .map(proxyWith);
const common = {
  name: label,
  proxy,
  network,
  additionalNoProxy: entries,
  acknowledge: oneOf(ALLOW_PASSWORD),
  registryMirrors: fc.array(
    name.map((host) => ({ source: 'quay.io', mirror: `${host}:5000/a` })),
    { maxLength: 2 },
  ),
};
const host = fc.oneof(
  { arbitrary: name, weight: 3 },
  { arbitrary: address, weight: 2 },
  oneOf(undefined, '2001:db8::7'),
);
const kindWith = (kind, base, own) => fc.record({ ...common, ...own }).map((props) => [kind, { ...base, ...props }]);

export const cluster = fc.oneof(
  kindWith('HostedCluster', HOSTED, {
    platform: oneOf(
      ...['KubeVirt', 'Agent', 'None', 'IBMCloud'].map((type) => ({ type })),
      { type: 'AWS', aws: AWS },
      { type: 'Azure', azure: azure() },
      { type: 'PowerVS', powervs: POWERVS },
      { type: 'OpenStack', openstack: OPENSTACK },
    ),
    apiServer: fc.record({ host, via: oneOf(undefined, 'direct', 'proxy'), port: oneOf(undefined, 7443) }),
    publishing: oneOf(undefined, undefined, 'NodePort', 'Route', { konnectivity: 'LoadBalancer' }),
  }),
  kindWith('VksCluster', VKS, {
    clusterClass: oneOf('tanzukubernetescluster', 'builtin-generic-v3.3.0', 'builtin-generic-v3.6.0', 'ours'),
    apiServer: fc.record({ host }),
  }),
  kindWith('KubeadmCluster', KUBEADM, {
    capiVersion: oneOf('v1beta1', 'v1beta2'),
    os: oneOf('ubuntu', 'rhel', 'photon'),
    platform: oneOf(KUBEADM.platform, EXTERNAL),
    apiServer: fc.record({ host, port: oneOf(undefined, 8443) }),
  }),
);

export const errors = (findings) => findings.filter(({ severity }) => severity === 'error');

/** fast-check fails the property if too few are accepted. */
export function accepted([kind, props]) {
  const generated = generateCluster(kind, props);
  fc.pre(errors(generated.diagnostics).length === 0);
  return generated;
}
