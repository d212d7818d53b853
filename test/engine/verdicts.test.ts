/** Each route gets one verdict, whichever command is asked. */
import { checkManifests, ClusterProxy } from 'cdk8s-noproxy';
import { loadAll } from 'js-yaml';
import { cli, cliJson } from '../support/cli';
import { deployment, hosted, include, kubeadm, proxy, PROXY_URL, synth, toEnv, vks } from '../support/clusters';
import { asInput, explain, objectsOf, routesOf } from '../support/commands';
import { incident } from '../support/files';
import { edited, fleetFile } from '../support/fleets';
import { changed } from '../support/objects';

const pod = (list, container = {}, annotations = {}) =>
  deployment(
    { env: toEnv({ http_proxy: PROXY_URL, https_proxy: PROXY_URL, no_proxy: list }), ...container },
    { metadata: { annotations } },
  );

test('of equal findings on a shared list the gravest stands, in either order', () => {
  const objects = objectsOf('shared-list');
  for (const input of [objects, objects.toReversed()])
    expect(checkManifests(input)).toMatchObject([{ severity: 'error', message: expect.stringContaining('cart:8080') }]);
});

test('explain shows the route of a second container that has the same list', () => {
  expect(routesOf(objectsOf('two-containers')).filter(({ verdict }) => verdict === 'wrong')).toMatchObject([
    { destination: 'cart', port: 8080, goes: 'proxy' },
  ]);
});

test('where the clients of one list part ways, each way has a row', () => {
  const objects = [
    pod(
      '10.0.0.0/8,.svc,.cluster.local,localhost,127.0.0.1',
      { args: ['http://10.1.2.3'] },
      { 'cdk8s-noproxy/clients': 'curl,python-urllib' },
    ),
  ];
  expect(routesOf(objects).filter(({ destination }) => destination === '10.1.2.3')).toMatchObject([
    { client: 'python-urllib', goes: 'proxy', verdict: 'wrong' },
    { client: 'curl', goes: 'direct', verdict: 'right' },
  ]);
});

test("a list of names alone misses the API server's Service, wherever that is", () => {
  const verdictWith = (list) => routesOf([pod(list)]).find(({ purpose }) => purpose === 'api-service').verdict;
  expect([verdictWith('.svc'), verdictWith('.svc,10.96.0.0/12')]).toEqual(['wrong', 'unknown']);
  expect(cli(['explain', '-'], asInput([pod('.svc,10.96.0.0/12')])).stdout).toMatch(
    /unknown .*lacks the address, which cdk8s-noproxy\/services can give/,
  );
});

describe('a route keeps its port', () => {
  const to = (purpose, objects) => routesOf(objects).filter((route) => route.purpose === purpose);

  test('to a mirror, which is there once though an annotation and a field name it', () => {
    const { objects } = hosted({ registryMirrors: [{ source: 'quay.io', mirror: 'mirror.example.net:8443/ocp' }] });
    expect(to('mirror', objects)).toMatchObject([{ destination: 'mirror.example.net', port: 8443, verdict: 'right' }]);
  });

  test("to an API server that is known only by its load balancers' range", () => {
    expect(to('api-server', vks().objects)).toMatchObject([{ destination: '10.20.30.0/24', port: 6443 }]);
    expect(cli(['explain', '-'], asInput(vks().objects)).stdout).toContain('10.20.30.0/24, port 6443');
  });

  test("to the infrastructure's API, where the port has a field of its own", () => {
    const platform = { nutanix: { prismCentral: { endpoint: { address: 'prism.example.net', port: 9440 } } } };
    const objects = changed(loadAll(incident('install-config-vcenter-not-exempt')), { '0.platform': platform });
    expect(to('infrastructure', objects)).toMatchObject([{ destination: 'prism.example.net', port: 9440 }]);
  });

  test('so an entry with that port covers it, for ClusterProxy too', () => {
    const mirror = {
      path: '/etc/containerd/certs.d/a/hosts.toml',
      content: '[host."https://mirror.example.net:8443"]',
    };
    const text = JSON.stringify(kubeadm({ files: [mirror] }).objects).replaceAll(
      'mirror.example.net,',
      'mirror.example.net:8443,',
    );
    expect(checkManifests(JSON.parse(text))).toEqual([]);
    const { objects } = synth((chart) => {
      include(chart, JSON.parse(text));
      new ClusterProxy(chart, 'proxy', { proxy, additionalNoProxy: ['new.example.org'] }).applyTo(chart);
    });
    expect(JSON.stringify(objects)).toContain('192.168.0.0/16,new.example.org');
  });
});

test('an identity provider is a route that the list sends either way, and is never added to it', () => {
  const identityProviders = [
    { name: 'staff', type: 'OpenID', openID: { issuer: 'https://sso.corp.example.com/realms/a' } },
    { name: 'code', type: 'GitLab', gitlab: { url: 'https://git.example.net:8443' } },
    { name: 'guests', type: 'GitHub', github: {} },
    { name: 'local', type: 'HTPasswd' },
  ];
  const { objects, construct } = hosted({ overrides: { spec: { configuration: { oauth: { identityProviders } } } } });
  expect(String(construct.noProxy)).toBe(String(hosted().construct.noProxy));
  expect(checkManifests(objects)).toEqual([]);
  const [{ routes, entries }] = explain(objects)[0].lists;
  expect(
    routes.filter(({ must }) => must === 'either').map((row) => [row.destination, row.port, row.goes, row.verdict]),
  ).toEqual([
    ['sso.corp.example.com', undefined, 'direct', 'right'],
    ['git.example.net', 8443, 'proxy', 'right'],
    ['github.com', undefined, 'proxy', 'right'],
  ]);
  expect(entries).toContainEqual({
    value: '.corp.example.com',
    reasons: [expect.stringContaining('identity provider')],
  });
});

describe('what is not in the input is unknown, and not clean', () => {
  const without = (...kinds) => kubeadm().objects.filter(({ kind }) => !kinds.includes(kind));
  const fromObject = (name) => [deployment({ envFrom: [{ configMapRef: { name } }] })];

  test.each([
    [
      'a control plane',
      without('KubeadmControlPlane', 'KubeadmConfigTemplate', 'MachineDeployment'),
      /KubeadmControlPlane red/,
    ],
    ["a pool's template", without('KubeadmConfigTemplate'), /KubeadmConfigTemplate red-workers/],
    ['a list with a placeholder', [pod('${NO_PROXY}')], /no_proxy of the container web has a placeholder/],
    ['variables from a ConfigMap that is named for a proxy', fromObject('site-proxy'), /ConfigMap site-proxy/],
  ])('%s', (_, objects, missing) => {
    expect(checkManifests(objects)).toMatchObject([
      { rule: 'not-judged', severity: 'info', message: expect.stringMatching(missing) },
    ]);
    expect(cli(['check', '-', '--fail-on', 'info'], asInput(objects))).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('Not checked: '),
    });
    const { stdout } = cli(['explain', '-'], asInput(objects));
    expect(stdout).toMatch(missing);
    expect(stdout).not.toContain('everything goes direct');
  });

  test.each([
    ['variables from any other ConfigMap', fromObject('settings'), '0 with a proxy and 1 unknown'],
    [
      'a class that is not understood',
      vks({ proxy: undefined, clusterClass: 'ours' }).objects,
      '0 with a proxy and 1 unknown',
    ],
    ['a CA that is only referred to', hosted().objects.filter(({ kind }) => kind !== 'ConfigMap'), 'Not checked: '],
  ])('%s is counted, and draws no finding', (_, objects, summary) => {
    expect(cli(['check', '-', '--fail-on', 'info'], asInput(objects))).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(summary),
    });
    expect(explain(objects)[0].missing).not.toHaveLength(0);
  });

  test('while a whole cluster leaves nothing open', () => {
    expect(cli(['check', '-'], asInput(kubeadm().objects)).stdout).toMatch(/nothing found\.\n$/);
    expect(explain(kubeadm({ proxy: undefined }).objects)[0]).toMatchObject({ apiServer: { via: 'direct' } });
  });
});

test('a fleet file is checked under the flags, as its output is', () => {
  const path = fleetFile(edited('    apiServer: { host: api.blue', '    pinnedNoProxy: .example.com\n$&'));
  const tunnel = (...flags) =>
    cliJson(['check', path, ...flags]).findings.flatMap(({ rule, severity }) =>
      rule === 'api-tunnel' ? severity : [],
    );
  expect([tunnel(), tunnel('--operator-version', '4.22'), tunnel('--operator-version', '4.23')]).toEqual([
    ['warning'],
    ['error'],
    [],
  ]);
});
