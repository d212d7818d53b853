import { join } from 'node:path';
import Ajv from 'ajv/dist/2020';
import { dump, loadAll } from 'js-yaml';
import { cli, cliJson } from '../support/cli';
import { deployment, KUBEADM, VKS } from '../support/clusters';
import { read, ROOT, scratch } from '../support/files';

const { proxy, name, namespace, ...defaults } = VKS;
const FRA = 'http://fra.example.com:3128';
const FLEET = {
  version: 1,
  'x-free': 1,
  proxy: {
    httpProxy: 'http://main.example.com:1',
    httpsProxy: 'http://main.example.com:2',
    noProxy: ['.all.test'],
    credentials: { placeholder: '${MAIN}' },
  },
  defaults: { VksCluster: { ...defaults, namespace: 'a', additionalNoProxy: ['default.test'] } },
  workloads: { clients: ['go'] },
  sites: {
    fra: {
      'x-free': 1,
      proxy: { httpProxy: FRA, noProxy: ['.fra.test'] },
      defaults: { VksCluster: { vmClass: 'of-fra' } },
      workloads: { credentials: { secretName: 'login' } },
    },
    annex: { proxy: { noProxy: ['.annex.test'] } },
  },
};
const fleetOf = (cluster, more = {}) => ({
  ...FLEET,
  ...more,
  clusters: [{ kind: 'VksCluster', name: 'c', 'x-free': 1, ...cluster }],
});

function made(cluster, more = {}) {
  const cwd = scratch({ 'fleet.yaml': dump(fleetOf(cluster, more)) });
  const result = cli(['synth', 'fleet.yaml'], { cwd });
  const variables = result.code === 0 ? loadAll(read(cwd, 'dist', 'c.a.yaml'))[0].spec.topology.variables : [];
  const values = Object.fromEntries(variables.map((each) => [each.name, each.value]));
  return { ...result, cwd, vmClass: values.vmClass, ...values.osConfiguration?.systemProxy };
}

test("a site has its own proxy and defaults, the fleet's entries, and neither its HTTPS proxy nor its login", () => {
  expect(made({ site: 'fra' })).toMatchObject({
    http: FRA,
    https: FRA,
    vmClass: 'of-fra',
    noProxy: expect.arrayContaining(['.all.test', '.fra.test', 'default.test']),
  });
  expect(made({ site: 'annex' })).toMatchObject({
    https: 'http://${MAIN}@main.example.com:2',
    noProxy: expect.arrayContaining(['.all.test', '.annex.test']),
  });
});

test("a cluster with a proxy of its own is refused the other's HTTPS proxy and login, with the lines that settle it", () => {
  expect(made({ proxy: { httpProxy: FRA } })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Add httpsProxy: "http:\/\/fra\.example\.com:3128"[^]*Add credentials: false/),
  });
  expect(made({ proxy: { httpProxy: FRA, httpsProxy: FRA, credentials: false } })).toMatchObject({
    http: FRA,
    https: FRA,
  });
  expect(made({ proxy: { httpProxy: 'http://MAIN.example.com:1/' } }).code).toBe(0);
});

const OWN = { httpProxy: FRA, httpsProxy: FRA };
const fromEnvironment = {
  httpProxy: 'http://main.example.com:1',
  credentials: { username: 'jo', passwordEnv: 'HOME' },
};
test.each([
  ['another port', { proxy: { httpProxy: 'http://main.example.com:3', httpsProxy: 'http://main.example.com:3' } }, {}],
  ['an HTTPS proxy alone', { proxy: { httpsProxy: FRA } }, {}],
  ['the defaults', {}, { defaults: { VksCluster: { ...FLEET.defaults.VksCluster, proxy: OWN } } }],
  ["a site's defaults", { site: 'a' }, { sites: { a: { defaults: { VksCluster: { proxy: OWN } } } } }],
  ['the hub', {}, { hub: { proxy: OWN } }],
  ['a user name alone', { proxy: { ...OWN, credentials: { username: 'al' } } }, { proxy: fromEnvironment }],
])('the login does not follow another proxy that is named by %s', (_, cluster, more) => {
  expect(made(cluster, more)).toMatchObject({ code: 1, stderr: expect.stringContaining('inherits credentials') });
});

test("the pods' login does not follow a cluster to another proxy", () => {
  const secretsFor = (cluster) => {
    const { cwd } = made(cluster, { workloads: { credentials: { placeholder: '${PODS}' } } });
    const { code, stdout } = cli(['inject', 'fleet.yaml', '--cluster', 'c'], { cwd, input: dump(deployment()) });
    return [code, stdout.includes('${PODS}')];
  };
  expect(secretsFor({})).toEqual([0, true]);
  expect(secretsFor({ proxy: { ...OWN, credentials: false } })).toEqual([0, false]);
});

test.each([
  ['control-plane-kubelet', 'rolls the control plane'],
  ['login-file', 'rolls every machine'],
  ['kube-vip-lease', 'rolls the control plane'],
  ['trust-bundle', 'rolls every NodePool'],
  ['hub-objects', "rolls the hub's nodes"],
  ['completion', 'left as it is by default'],
])('a stored file with postpone: [%s] opens, gives what it would without, and is told what rolls', (value, told) => {
  const output = ({ cwd }) => read(cwd, 'dist', 'c.a.yaml');
  const stored = made({ postpone: [value] });
  expect(stored).toMatchObject({ code: 0, stderr: expect.stringContaining(told) });
  expect(stored.stderr).toContain('clusters[0].postpone');
  expect(output(stored)).toEqual(output(made({})));
});

test('postpone opens in defaults too, used or not, and a value that never existed is refused', () => {
  const postpone = ['completion'];
  const defaults = { VksCluster: { ...FLEET.defaults.VksCluster, postpone }, ClusterProxy: { postpone } };
  expect(made({}, { defaults })).toMatchObject({ code: 0, stderr: expect.stringContaining('[removed-key]') });
  expect(made({ postpone: ['login'] })).toMatchObject({ code: 2, stderr: expect.stringContaining('login-file?') });
});

test('null drops what a key would inherit, but a null proxy is the inherited one', () => {
  const { noProxy, http } = made({ additionalNoProxy: null, proxy: null });
  expect([noProxy.includes('default.test'), http]).toEqual([false, 'http://${MAIN}@main.example.com:1']);
  expect(made({ proxy: { credentials: null } }).http).toBe('http://main.example.com:1');
});

test("pods take their login from the workloads' own Secret", () => {
  const { stdout } = cli(['inject', 'fleet.yaml', '--cluster', 'c'], {
    cwd: made({ site: 'fra' }).cwd,
    input: dump(deployment()),
  });
  const { env } = loadAll(stdout)[0].spec.template.spec.containers[0];
  expect(env).toContainEqual({
    name: 'HTTPS_PROXY',
    valueFrom: { secretKeyRef: { name: 'login', key: 'HTTPS_PROXY' } },
  });
});

test.each([
  [{ site: 'fre' }, {}, /clusters\[0\]\.site: There is no site "fre"[^]*Did you mean fra/],
  [{ site: 'a' }, { sites: { a: { proxy: { httpProxy: 'a' } } } }, /sites\.a\.proxy\.httpProxy: /],
  [
    {},
    { sites: { unused: { proxy: { noProxy: ['*'] }, defaults: { VksCluster: { vmclass: 1 } } } } },
    /sites\.unused\.(proxy|defaults)[^]*sites\.unused\./,
  ],
  [{ kind: 'ClusterProxy' }, {}, /manifests: This is required/],
  [{ kind: 'ClusterProxy', manifests: 'gone.yaml' }, {}, /manifests: gone\.yaml: cannot be read/],
])('mistake %# is named at its place', (cluster, more, message) => {
  expect(made(cluster, more)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

test('the JSON Schema takes sites, free keys and a ClusterProxy', () => {
  const validate = new Ajv({ strict: false }).compile(JSON.parse(read(ROOT, 'fleet.schema.json')));
  const fits = (cluster) => validate(JSON.parse(JSON.stringify(fleetOf(cluster))));
  expect([{ site: 'fra' }, { kind: 'ClusterProxy', manifests: 'a.yaml' }, { manifests: 'a.yaml' }].map(fits)).toEqual([
    true,
    true,
    false,
  ]);
});

test('diff tells of what the manifests hide: a URL in a Secret, and an entry behind a pin', () => {
  const { proxy: _, ...props } = KUBEADM;
  const file = (own, cluster = {}) =>
    join(
      scratch({
        'f.yaml': dump({
          version: 1,
          proxy: { httpProxy: FRA, ...own },
          clusters: [{ ...props, kind: 'KubeadmCluster', name: 'c', ...cluster }],
        }),
      }),
      'f.yaml',
    );
  const credentials = { secretName: 'login' };
  expect(
    cliJson(['diff', file({ credentials }), file({ credentials, httpProxy: 'http://new.test:1' })]).changes,
  ).toMatchObject([
    {
      impact: 'not-delivered',
      reason: expect.stringContaining('Secret'),
      proxies: [{ from: FRA, to: 'http://new.test:1' }, {}],
    },
  ]);
  const pin = { pinnedNoProxy: '10.0.0.0/8,192.168.0.0/16,.svc,.example.net' };
  expect(cliJson(['diff', file({}, pin), file({ noProxy: ['a.test'] }, pin)]).changes).toMatchObject([
    { impact: 'not-delivered', reason: expect.stringMatching(/a\.test.*pinnedNoProxy/) },
  ]);
});

test("a folder's check judges a ClusterProxy's manifests through the fleet file, whichever layer names them", () => {
  const own = { manifests: 'own.yaml' };
  const defaults = { ClusterProxy: own };
  const errorsWith = (cluster, more) => {
    const clusters = [{ kind: 'ClusterProxy', name: 'green', ...cluster }];
    const cwd = scratch({
      'own.yaml': read(ROOT, 'examples', 'vks-outage.yaml'),
      'fleet.yaml': dump({ version: 1, proxy: { httpProxy: 'http://proxy.example.com:8080' }, clusters, ...more }),
    });
    return cliJson(['check', '.'], { cwd }).findings.filter(({ severity }) => severity === 'error');
  };
  // Alone, own.yaml lacks the API server's entry. The fleet file adds that.
  expect(cli(['check', join(ROOT, 'examples', 'vks-outage.yaml')]).code).toBe(1);
  expect(errorsWith(own, {})).toEqual([]);
  expect(errorsWith({}, { defaults })).toEqual([]);
  expect(errorsWith({ site: 'fra' }, { sites: { fra: { defaults } } })).toEqual([]);
});
