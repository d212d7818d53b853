/** An error or a warning needs evidence in the input. Each row is a file, and the rules that must speak up about it. */
import { cliJson } from '../support/cli';
import { scratch } from '../support/files';

const P = 'http://proxy.example.com:3128';
const WHOLE = '.svc,.cluster.local,10.96.0.0/12';
const variables = (list, more = {}) => ({ HTTP_PROXY: P, HTTPS_PROXY: P, NO_PROXY: list, ...more });
const values = (list, more, rest = {}) => ({ 'values.yaml': [{ env: variables(list, more), ...rest }] });

function pod(list, { env, ...container } = {}, spec = {}, ...others) {
  const items = Object.entries(variables(list, env)).map(([name, value]) => ({ name, value }));
  const containers = [{ name: 'web', image: 'example.com/web:1', env: items, ...container }];
  return { 'a.yaml': [{ ...core('Pod', 'web'), spec: { containers, ...spec } }, ...others] };
}

function core(kind, name) {
  return { apiVersion: 'v1', kind, metadata: { name, namespace: 'shop' } };
}

const configured = (text) =>
  pod(
    WHOLE,
    { volumeMounts: [{ name: 'c', mountPath: '/etc/web' }] },
    { volumes: [{ name: 'c', configMap: { name: 'c' } }] },
    { ...core('ConfigMap', 'c'), data: { 'web.yaml': text } },
    { ...core('Service', 'auth'), spec: { ports: [{ port: 3025 }] } },
  );
const withUrl = (url) => pod(WHOLE, { env: { HTTP_PROXY: url, HTTPS_PROXY: url } });
const MISSING = ['warning missing-destination'];
const MISTYPED = ['error invalid-proxy-url'];

const CASES = Object.entries({
  'a pod that shows no call': [pod('.example.com'), []],
  'a controller that has the API server': [pod('10.0.0.0/8', { args: ['--leader-elect'] }), []],
  'a controller that has not': [pod('.svc', { args: ['--leader-elect'] }), ['error missing-destination']],
  'a URL of a Service': [pod('.example.com', { env: { ORDERS: 'http://orders.shop.svc' } }), MISSING],
  'a peer in a mounted file': [configured('auth:\n  server_addr: auth:3025\n'), MISSING],
  'an advertised address in a mounted file': [configured('auth:\n  public_addr: auth:3025\n'), []],
  'an advertised address in a flag': [pod(WHOLE, { args: ['--advertise-url', 'http://web:80'] }), []],
  'an advertised address in a variable': [pod(WHOLE, { env: { PUBLIC_URL: 'http://10.1.2.3' } }), []],
  'a sidecar of a pod': [pod(WHOLE, { env: { SEARCH: 'http://127.0.0.1:9200' } }), MISSING],
  'a sidecar in values': [values(WHOLE, { SEARCH: 'http://localhost:9200/a' }), MISSING],
  'a sidecar that is listed': [values(`${WHOLE},localhost`, { SEARCH: 'http://localhost:9200/a' }), []],
  'a database on localhost': [values(WHOLE, { DB_HOST: 'localhost:5432' }), []],
  'values that show no call': [values('.example.com'), []],
  'values that make a role': [values('.example.com', {}, { rbac: { create: true } }), MISSING],
  "one connection's proxy": [{ 'values.yaml': [{ controller: { weather: { proxies: { https: P } } } }] }, []],
  "a controller's values": [{ 'values.yaml': [{ controller: { env: variables('.example.com') } }] }, MISSING],
  'the values of what a controller starts': [
    { 'values.yaml': [{ controller: { config: { lab: { env: variables('.example.com') } } } }] },
    [],
  ],
  Keycloak: [pod(WHOLE, { image: 'example.com/keycloak:26' }), []],
  Tomcat: [pod(WHOLE, { image: 'example.com/tomcat:10' }), ['warning java-properties']],
  'host bits in a private range': [values(`${WHOLE},10.100.200.0/16,127.0.0.1/8`), []],
  'host bits that reach public addresses': [values(`${WHOLE},172.30.0.0/8`), ['warning host-bits']],
  'an unknown scheme': [withUrl('htp://proxy.example.com:3128'), MISTYPED],
  'a scheme without its colon': [withUrl('http//proxy.example.com:3128'), MISTYPED],
  'a scheme with one slash': [withUrl('http:/proxy.example.com:3128'), MISTYPED],
  'two schemes': [withUrl('http://http://proxy.example.com:3128'), MISTYPED],
  SOCKS: [withUrl('socks5h://proxy.example.com:1080'), []],
});

let findings;
beforeAll(() => {
  const files = CASES.flatMap(([, [own]], index) =>
    Object.entries(own).map(([name, all]) => [
      `${index}/${name}`,
      all.map((each) => JSON.stringify(each)).join('\n---\n'),
    ]),
  );
  ({ findings } = cliJson(['check', '.'], { cwd: scratch(Object.fromEntries(files)) }));
});

test.each(CASES.map(([name, [, expected]], index) => [name, expected, index]))('%s', (_, expected, index) => {
  const own = findings.filter(({ file, severity }) => file.startsWith(`${index}/`) && severity !== 'info');
  expect([...new Set(own.map(({ severity, rule }) => `${severity} ${rule}`))]).toEqual(expected);
});

test("empty quotes in a generator's file set no proxy, and are only an info", () => {
  const cwd = scratch({
    'kustomization.yaml': 'configMapGenerator:\n- name: a\n  envs: [a.env]\n',
    'a.env': 'HTTP_PROXY=""\n',
  });
  expect(cliJson(['check', '.'], { cwd }).findings.filter(({ severity }) => severity !== 'info')).toEqual([]);
});

test('values that only pass variables on get no finding', () => {
  const cwd = scratch({ 'a.yaml': 'environment:\n  HTTPS_PROXY: "{{ proxy }}"\n  NO_PROXY: "{{ no_proxy }}"\n' });
  expect(cliJson(['check', '.'], { cwd }).findings).toEqual([]);
});

test("explain counts the networks that OpenShift adds to a Proxy's noProxy", () => {
  const object = (kind, spec) =>
    JSON.stringify({ apiVersion: 'config.openshift.io/v1', kind, metadata: { name: 'cluster' }, spec });
  const cwd = scratch({
    'proxy.json': object('Proxy', { httpProxy: P, httpsProxy: P, noProxy: '.example.com' }),
    'network.json': object('Network', { serviceNetwork: ['172.30.0.0/16'] }),
  });
  const verdict = (path, url) => cliJson(['explain', path, '--url', url], { cwd }).verdict;
  expect(verdict('.', '172.30.0.1')).toContain('direct');
  expect(verdict('proxy.json', '172.30.0.1')).not.toMatch(/direct|through the proxy/);
  expect(verdict('proxy.json', '203.0.113.9')).toContain('through the proxy');
});
