import { cli, cliJson } from '../support/cli';
import { deployment, toEnv } from '../support/clusters';
import { asInput, rowsOf } from '../support/commands';
import { FLEET_FILE, incident } from '../support/files';

const input = incident('vks-api-endpoint-not-exempt');

test('each entry has its reason, and each route its way', () => {
  const [cluster] = cliJson(['explain', '-'], { input }).clusters;
  expect(cluster).toMatchObject({ kind: 'Cluster', name: 'orders', namespace: 'team-a', apiServer: { via: 'proxy' } });
  expect(cluster.lists[0].entries).toContainEqual({
    value: '.corp.example',
    reasons: [expect.stringMatching(/^Your own entry/)],
  });
  expect(cluster.lists[0].entries).toContainEqual({
    value: '10.244.0.0/16',
    reasons: [expect.stringMatching(/^A precaution, in case nodes connect to pods/)],
  });
  expect(cluster.lists[0].routes[0]).toMatchObject({
    destination: '10.60.4.10',
    port: 6443,
    must: 'direct',
    goes: 'proxy',
  });
  expect(cli(['explain', '-'], { input }).stdout).toMatch(
    /proxy +nodes -> the API server +10\.60\.4\.10:6443 +WRONG: it must go direct/,
  );
});

test("a hosted cluster's way depends on the operator", () => {
  const via = (...flags) =>
    cliJson(['explain', '-', ...flags], { input: incident('hostedcluster-api-tunnelled-through-proxy') }).clusters[0]
      .apiServer.via;
  expect([via(), via('--operator-version', '4.22'), via('--operator-version', '4.23')]).toEqual([
    'unknown',
    'proxy',
    'direct',
  ]);
});

test('a URL gets one row a client', () => {
  const { clients } = cliJson(['explain', '--no-proxy', '10.96.0.0/12,fd00::/8', '--url', 'https://10.96.0.1']);
  expect(clients).toHaveLength(13);
  expect(clients).toEqual(
    expect.arrayContaining([
      { client: 'go', route: 'direct', entry: '10.96.0.0/12' },
      { client: 'wget', route: 'proxy' },
      { client: 'python-httpx', route: 'error', entry: 'fd00::/8' },
    ]),
  );
  expect(cli(['explain', '-', '--url', 'http://a.corp.example'], { input }).stdout).toMatch(
    /curl +direct +\.corp\.example/,
  );
  expect([cli(['explain']).code, cli(['explain', '--no-proxy', 'a', '--url', 'ftp://a']).code]).toEqual([2, 2]);
});

test('Markdown has a diagram with the wrong route crossed out', () => {
  expect(cli(['explain', '-', '--format', 'markdown'], { input }).stdout).toMatch(
    /```mermaid\nflowchart LR\n[^`]*t0\["the API server: 10\.60\.4\.10:6443"\][^`]*proxy --x\|must go direct\| t0[^`]*```/,
  );
});

test('in a fleet every route goes the way that it must', () => {
  const { clusters } = cliJson(['explain', FLEET_FILE]);
  expect(clusters.map(({ apiServer }) => apiServer.via)).toEqual(Array(5).fill('direct'));
  expect(rowsOf(clusters).filter(({ goes, must }) => goes !== must)).toEqual([]);
});

test('--url takes a bare host, and leads with the verdict', () => {
  const first = (...flags) => cli(['explain', ...flags], { input }).stdout.split('\n')[0];
  expect(first('-', '--url', '10.60.4.10:6443')).toBe(
    '10.60.4.10 goes through the proxy, though it must go direct, in Cluster team-a/orders.',
  );
  expect(first(FLEET_FILE, '--cluster', 'red', '--url', 'git.corp.example.com')).toBe(
    'git.corp.example.com goes direct, by the entry .corp.example.com, in Cluster team-b/red.',
  );
  expect(first('--no-proxy', 'a.test', '--url', 'a.test')).toBe(
    'a.test goes through the proxy for busybox-wget, and goes direct for the others.',
  );
});

test.each([
  ['10.96.0.0/12', /is a range/],
  ['fd00::/8', /is a range/],
  ['a.test:70000', /no such port/],
])('--url %s is refused', (url, cause) => {
  expect(cli(['explain', '--no-proxy', 'a.test', '--url', url])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(cause),
  });
});

test("--url names the proxy of the URL's scheme", () => {
  const env = toEnv({ HTTP_PROXY: 'http://plain.test:80', HTTPS_PROXY: 'http://secure.test:80' });
  const proxyFor = (url) =>
    cliJson(['explain', '-', '--url', url], asInput([deployment({ env })])).workloads[0].lists[0].proxy;
  expect(['http://a.test', 'a.test'].map(proxyFor)).toEqual(['http://plain.test:80', 'http://secure.test:80']);
});
