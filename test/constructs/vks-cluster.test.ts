import { CaBundle } from 'cdk8s-noproxy';
import { errorOf, goes, PROXY_URL, proxyWith, trustedCa, VKS, vks } from '../support/clusters';

const variable = (list, name) => list.find((each) => each.name === name)?.value;
const twiceDecoded = (text) => atob(atob(text));
const LIST = [
  '.cluster.local',
  '.corp.example.com',
  '.svc',
  'localhost',
  '10.20.0.0/24',
  '10.20.30.0/24',
  '10.96.0.0/12',
  '10.244.0.0/20',
  '127.0.0.1',
  '192.168.0.0/16',
];

test('a current class gets osConfiguration, and a Secret with the PEM in base64 twice', () => {
  const { one, construct } = vks();
  const { systemProxy, trust } = variable(one('Cluster').spec.topology.variables, 'osConfiguration');
  expect(systemProxy).toEqual({ http: PROXY_URL, https: PROXY_URL, noProxy: LIST });
  const { name, key } = trust.additionalTrustedCAs[0].caCert.secretRef;
  expect(one('Secret').metadata.name).toBe(name);
  expect(twiceDecoded(one('Secret').data[key])).toBe(trustedCa.pem);
  expect(construct.findings).toEqual([]);
});

test.each([
  { clusterClass: 'tanzukubernetescluster' },
  { clusterClass: 'builtin-generic-v3.1.0' },
  { clusterClass: 'ours', variableShape: 'legacy' },
])('%j gets the legacy variables', (props) => {
  const { one } = vks(props);
  const { variables, classNamespace } = one('Cluster').spec.topology;
  expect(variable(variables, 'proxy')).toEqual({ httpProxy: PROXY_URL, httpsProxy: PROXY_URL, noProxy: LIST });
  expect(one('Secret').metadata.name).toBe('green-user-trusted-ca-secret');
  expect(twiceDecoded(one('Secret').data[variable(variables, 'trust').additionalTrustedCAs[0].name])).toBe(
    trustedCa.pem,
  );
  expect([classNamespace, variable(variables, 'osConfiguration')]).toEqual([undefined, undefined]);
});

test.each([
  [{ clusterClass: 'builtin-generic-v3.4.0' }, 'v1beta1', 'class'],
  [{ clusterClass: 'builtin-generic-v3.5.0' }, 'v1beta2', 'classRef'],
  [{ clusterClass: 'builtin-generic-v3.10.0' }, 'v1beta2', 'classRef'],
  [{ clusterClass: 'builtin-generic-v3.4.0', capiVersion: 'v1beta2' }, 'v1beta2', 'classRef'],
])('%j is %s', (props, version, field) => {
  const { apiVersion, spec } = vks(props).one('Cluster');
  expect(apiVersion).toBe(`cluster.x-k8s.io/${version}`);
  expect(spec.topology).toHaveProperty(field);
});

test.each([
  ['builtin-generic-v3.2.0', undefined],
  ['builtin-generic-v3.3.0', 'vmware-system-vks-public'],
])('the class %s is in the namespace %s', (clusterClass, namespace) => {
  expect(vks({ clusterClass }).one('Cluster').spec.topology.classNamespace).toBe(namespace);
});

test("a pool's override replaces the whole variable, so it gets the proxy and the CA too", () => {
  const ntp = { servers: ['ntp.example.com'] };
  const { topology } = vks({
    nodePools: [{ name: 'a', vmClass: 'large', variables: { osConfiguration: { ntp } } }],
  }).one('Cluster').spec;
  const { overrides } = topology.workers.machineDeployments[0].variables;
  expect(variable(overrides, 'osConfiguration')).toEqual({ ...variable(topology.variables, 'osConfiguration'), ntp });
  expect(variable(overrides, 'vmClass')).toBe('large');
});

test('overrides add to the variables and drop none', () => {
  const { variables } = vks({ overrides: { spec: { topology: { variables: [{ name: 'volumes', value: [] }] } } } }).one(
    'Cluster',
  ).spec.topology;
  expect(variables.map(({ name }) => name)).toEqual(['vmClass', 'storageClass', 'volumes', 'osConfiguration']);
});

test('a known endpoint goes into the list and never into the Cluster', () => {
  const { one, construct } = vks({
    apiServer: { host: '10.60.4.10' },
    network: { ...VKS.network, loadBalancers: undefined },
    registryMirrors: [{ source: 'docker.io', mirror: 'harbor.example.net/hub' }],
  });
  expect(one('Cluster').spec.controlPlaneEndpoint).toBeUndefined();
  expect(['10.60.4.10', 'harbor.example.net'].map((host) => goes(construct.noProxy, host))).toEqual([
    'direct',
    'direct',
  ]);
});

test('an existing Secret is only referred to', () => {
  const proxy = proxyWith({ trustedCa: CaBundle.existing('site-ca') });
  const { objects } = vks({ proxy });
  expect(objects).toHaveLength(1);
  expect(variable(objects[0].spec.topology.variables, 'osConfiguration').trust.additionalTrustedCAs).toEqual([
    { caCert: { secretRef: { name: 'site-ca', key: 'ca-bundle.crt' } } },
  ]);
  expect(errorOf(() => vks({ proxy, clusterClass: 'tanzukubernetescluster' }))).toMatch(
    /1 problem[^]*reads only the Secret green-user-trusted-ca-secret/,
  );
});

test.each([
  [{ network: { ...VKS.network, pods: ['10.0.0.0/8'] } }, /overlaps the load balancer range/],
  [{ controlPlane: { replicas: 2 } }, /controlPlane\.replicas: 2 is not a known value/],
  [{ apiServer: { port: 8443 } }, /apiServer\.port/],
  [{ kubernetesVersion: 1.3 }, /quotes/],
])('case %# is refused', (props, cause) => {
  expect(errorOf(() => vks(props))).toMatch(cause);
});
