/** Folders in the layouts of `hypershift dump` and of a must-gather. */
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { cli, cliJson } from '../support/cli';
import { toEnv } from '../support/clusters';
import { asYaml } from '../support/commands';
import { scratch } from '../support/files';
import { symptomsIn } from '../support/logs';
import { changed } from '../support/objects';

const URL = 'http://jo:s3cret@proxy.example.com:8080';
const ADDED = '.cluster.local,.svc,10.128.0.0/14,127.0.0.1,172.30.0.0/16,localhost';
const HUB = "spec.noProxy of the hub's Proxy";
const GUEST = 'spec.configuration.proxy.noProxy of HostedCluster clusters/kv';
const HEALTH =
  'health check to APIServer endpoint 10.20.30.7 failed: Get "https://10.20.30.7:6443/healthz?verbose": Forbidden';
const NOISE = [
  'E0101 10:00:00.000000 1 a.go:1] Get "https://quay.io/": proxyconnect tcp: dial tcp 127.0.0.1:8092: connection refused',
  'E0101 10:00:01.000000 1 lease.go:1] error retrieving resource lock: context deadline exceeded',
  'E0101 10:00:02.000000 1 a.go:1] failed: Get "https://kube-apiserver:6443/api": net/http: TLS handshake timeout',
].join('\n');
const PLANE = 'namespaces/clusters-kv';
const OPERATOR = 'control-plane-operator-7d9c7b8f5-x2x7q';

const live = (apiVersion, kind, namespace, name, rest) => ({
  apiVersion,
  kind,
  metadata: { name, namespace, uid: name },
  ...rest,
});
const cluster = (conditions = []) =>
  live('hypershift.openshift.io/v1beta1', 'HostedCluster', 'clusters', 'kv', {
    spec: {
      ...loadAll(`
        release: { image: 'quay.io/openshift-release-dev/ocp-release:4.20.4-multi' }
        pullSecret: { name: pull-secret }
        dns: { baseDomain: apps.hub.example.net }
        platform: { type: KubeVirt, kubevirt: { baseDomainPassthrough: true } }
        networking: { machineNetwork: [{ cidr: 10.128.0.0/14 }] }
        configuration:
          proxy:
            httpProxy: http://proxy.example.com:8080
            httpsProxy: http://proxy.example.com:8080
            noProxy: .apps.hub.example.net,10.20.30.0/24,172.20.0.1`)[0],
      services: ['APIServer', 'Ignition', 'Konnectivity', 'OAuthServer'].map((service, index) => ({
        service,
        servicePublishingStrategy: { type: index === 0 ? 'LoadBalancer' : 'Route' },
      })),
    },
    status: { controlPlaneEndpoint: { host: '10.20.30.7', port: 6443 }, conditions },
  });
const deployment = (namespace, name, variables, container = name) =>
  live('apps/v1', 'Deployment', namespace, name, {
    spec: { template: { spec: { containers: [{ name: container, image: 'quay.io/a/b:1', env: toEnv(variables) }] } } },
  });
const under = (list, url = URL) => ({ HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: list });
const proxy = (noProxy) =>
  live('config.openshift.io/v1', 'Proxy', undefined, 'cluster', {
    spec: { httpProxy: 'http://proxy.example.com:8080', httpsProxy: 'http://proxy.example.com:8080', noProxy },
    status: { noProxy: `${ADDED},${noProxy}` },
  });
const list = (kind, ...items) => asYaml([{ apiVersion: items[0].apiVersion, kind: `${kind}List`, items }]);
const UNAVAILABLE = [
  { type: 'Available', status: 'False', reason: 'KASLoadBalancerNotReachable', message: HEALTH },
  { type: 'Progressing', status: 'False', reason: 'AsExpected' },
];

function dump({ hubList = ADDED, conditions = [], files = {} }) {
  const operator = deployment('clusters-kv', 'control-plane-operator', under(`${hubList},kube-apiserver`));
  const oauth = deployment('clusters-kv', 'oauth-openshift', under('kube-apiserver', 'http://127.0.0.1:8092'));
  return scratch({
    '.gitignore': '*.log',
    'namespaces/clusters/hypershift.openshift.io/hostedclusters/kv.yaml': asYaml([cluster(conditions)]),
    [`${PLANE}/apps/deployments.yaml`]: list('Deployment', operator, oauth),
    [`${PLANE}/core/pods/logs/${OPERATOR}-control-plane-operator.log`]: NOISE,
    [`${PLANE}/core/pods/logs/etcd-0-etcd.log`]: NOISE,
    'hostedcluster-kv/cluster-scoped-resources/config.openshift.io/proxies/cluster.yaml': asYaml([
      proxy('.apps.hub.example.net'),
    ]),
    ...files,
  });
}
const GOOD = `${ADDED},10.20.30.0/24`;
const serious = (...paths) =>
  JSON.parse(cli(['check', ...paths, '--format', 'json']).stdout).findings.filter(
    ({ severity, rule }) => severity !== 'info' && rule !== 'exposed-credentials',
  );

test("a healthy dump has no finding and no symptom, and its guest's Proxy is no hub", () => {
  const folder = dump({ hubList: GOOD });
  expect(serious(folder)).toEqual([]);
  expect(cliJson(['explain', '--log', folder])).toMatchObject({ symptoms: [], conditions: [], logs: 2, lines: 6 });
});

test("the hub's list is read from the control plane operator", () => {
  expect(serious(dump({}))).toMatchObject([
    { rule: 'missing-destination', fix: expect.stringContaining(`Add 10.20.30.7 to ${HUB}.`) },
  ]);
});

test('an outage has its condition, its pod, its list and its entry, and no login', () => {
  const log = `${NOISE}\n${`{"level":"error","error":${JSON.stringify(`${HEALTH} via ${URL}`)}}\n`.repeat(3)}`;
  const folder = dump({
    conditions: UNAVAILABLE,
    files: { [`${PLANE}/core/pods/logs/${OPERATOR}-control-plane-operator-previous.log`]: log },
  });
  const seen = { destination: '10.20.30.7', runsUnder: HUB, add: '10.20.30.7', cluster: { name: 'kv' } };
  expect(cliJson(['explain', '--log', folder, '--cluster', 'kv'])).toMatchObject({
    conditions: [{ type: 'Available', reason: 'KASLoadBalancerNotReachable' }],
    symptoms: [
      seen,
      { ...seen, pod: `clusters-kv/${OPERATOR}`, container: 'control-plane-operator', line: 4, count: 3 },
    ],
  });
  const [finding] = serious(folder);
  expect(finding).toMatchObject({ rule: 'failing-call', severity: 'error', fix: `Add 10.20.30.7 to ${HUB}.` });
  expect(finding.message).toMatch(new RegExp(`KASLoadBalancerNotReachable.*${OPERATOR}`));
  for (const command of [['check'], ['explain', '--log']])
    expect(cli([...command, folder]).stdout).not.toContain('s3cret');
});

test("a sidecar's pod, a guest's pod and a node run under the hosted cluster's list, and a workload under its own", () => {
  const line = (host) => `E0101 failed: Get "https://${host}/": Service Unavailable`;
  const folder = dump({
    hubList: GOOD,
    files: {
      [`${PLANE}/core/pods/logs/oauth-openshift-abcde-fghij-oauth-openshift.log`]: line('sso.corp.internal'),
      'hostedcluster-kv/namespaces/openshift-console/pods/console-1/console/console/logs/current.log': line('10.1.1.2'),
      'hostedcluster-kv/worker.nodes.log': line('10.1.1.3'),
      'hostedcluster-kv/namespaces/shop/apps/deployments.yaml': list(
        'Deployment',
        deployment('shop', 'web', under(ADDED)),
      ),
      'hostedcluster-kv/namespaces/shop/pods/web-1-a/web/web/logs/current.log': line('10.1.1.4'),
    },
  });
  const { symptoms } = cliJson(['explain', '--log', folder]);
  expect(Object.fromEntries(symptoms.map(({ add, runsUnder }) => [add, runsUnder]))).toEqual({
    'sso.corp.internal': GUEST,
    '10.1.1.2': GUEST,
    '10.1.1.3': GUEST,
    '10.1.1.4': expect.stringMatching(/^NO_PROXY .* Deployment shop\/web$/),
  });
});

test("OAuth runs under the hosted cluster's list, also in a dump without its Deployment", () => {
  const operator = deployment('clusters-kv', 'control-plane-operator', under(`${GOOD},kube-apiserver`));
  const files = {
    [`${PLANE}/apps/deployments.yaml`]: list('Deployment', operator),
    [`${PLANE}/core/pods/logs/oauth-openshift-7d9c7b8f5-x2x7q-oauth-openshift.log`]:
      'E0101 failed: Get "https://sso.corp.internal/": Service Unavailable',
  };
  expect(cliJson(['explain', '--log', dump({ files })]).symptoms).toMatchObject([{ runsUnder: GUEST }]);
});

test('a refused name that may be at the site also gets the entry to add', () => {
  const log = 'E0101 failed: Get "https://mirror.example.net/v2/": Forbidden';
  const files = { [`${PLANE}/core/pods/logs/${OPERATOR}-control-plane-operator.log`]: log };
  const [{ fix }] = serious(dump({ hubList: GOOD, files }));
  expect(fix).toMatch(/^Ask the proxy's team/);
  expect(fix).toContain(`add mirror.example.net to ${HUB}`);
});

test('a line from before the entry was added is no finding', () => {
  const files = { [`${PLANE}/core/pods/logs/${OPERATOR}-control-plane-operator-previous.log`]: HEALTH };
  expect(serious(dump({ hubList: GOOD, files }))).toEqual([]);
});

test('a condition that still fails after the entry was added asks for a restart', () => {
  expect(serious(dump({ hubList: GOOD, conditions: UNAVAILABLE }))).toMatchObject([
    { rule: 'failing-call', fix: expect.stringContaining('Restart') },
  ]);
});

test('a must-gather has its Proxy twice and its clusters in other folders, and each fault is reported once', () => {
  const hub = proxy('.apps.hub.example.net');
  const degraded = { type: 'Degraded', status: 'True', message: 'Get "https://10.9.9.9/sdk": Service Unavailable' };
  const folder = scratch({
    'image/cluster-scoped-resources/config.openshift.io/proxies.yaml': list('Proxy', hub),
    'image/cluster-scoped-resources/config.openshift.io/proxies/cluster.yaml': asYaml([hub]),
    'image/cluster-scoped-resources/config.openshift.io/clusteroperators/storage.yaml': asYaml([
      live('config.openshift.io/v1', 'ClusterOperator', undefined, 'storage', { status: { conditions: [degraded] } }),
    ]),
    'image/namespaces/clusters/hypershift.openshift.io/hostedclusters/kv.yaml': asYaml([cluster()]),
  });
  expect(serious(folder).map(({ severity, fix }) => `${severity} ${fix.split('.spec')[0].split(' to ')[0]}`)).toEqual([
    'error Add 10.9.9.9',
    'warning Add 10.20.30.7',
  ]);
});

test('two dumps in one folder are not mixed', () => {
  const [broken, healthy] = [dump({ conditions: UNAVAILABLE }), dump({ hubList: GOOD })];
  expect(serious(broken, healthy).map(({ file }) => file.startsWith(broken))).toEqual([true, true]);
});

test('a hook that hangs is tied to the finding of check about the port', () => {
  const changes = {
    '0.spec.networking.apiServer': { port: 2040 },
    '0.spec.release.image': 'quay.io/a/ocp-release:4.20.0-rc.1-multi',
  };
  const manifests = join(scratch({ 'a.yaml': asYaml(changed([cluster()], changes)) }), 'a.yaml');
  expect(symptomsIn('Warning FailedPostStartHook pod/kube-apiserver-1', manifests)[0].next).toContain('api-port-hook');
});

test("a line break in a log's name starts no workflow command", () => {
  const folder = scratch({ 'a\n::error::b.log': Buffer.from([0x1f, 0x8b, 0]), 'c\n::error::d.log': HEALTH });
  const { stdout, stderr } = cli(['explain', '--log', folder]);
  expect(stderr).toContain('skipped');
  expect(stdout + stderr).not.toMatch(/^\s*::error/m);
});

test('a folder of plain logs is read file by file, and an empty one is refused', () => {
  const folder = scratch({ 'a/node.log': HEALTH, 'b.log': Buffer.from([0x1f, 0x8b, 0]) });
  expect(cliJson(['explain', '--log', folder]).symptoms).toMatchObject([{ file: join(folder, 'a', 'node.log') }]);
  expect(cli(['explain', '--log', scratch({ 'dump.tar.gz': '' })]).code).toBe(2);
});
