/** The expected hosts are those of each registry's and platform's own list, which the table in the source names. */
import { loadAll } from 'js-yaml';
import { cli, cliJson } from '../support/cli';
import { deployment, hosted, kubeadm, PASSWORD, PROXY_URL, proxyWith, toEnv } from '../support/clusters';
import { asInput } from '../support/commands';
import { FLEET_FILE, incident } from '../support/files';
import { FLEET, fleetFile, WITH_LOGIN } from '../support/fleets';

const allowlist = (objects) => cliJson(['allowlist', '-'], asInput(objects));
const named = (rows, required) =>
  rows.filter((row) => row.required === required).map(({ host, port }) => `${host}:${port}`);
const requiredOf = ({ proxies }) => named(proxies[0].destinations, true);
const running = (...images) =>
  images.map((image, index) => deployment({ image }, { metadata: { name: `web-${index}` } }));

test('each proxy of a fleet has its sources and hosts, and the firewall its direct flows', () => {
  const { proxies, direct, incomplete } = cliJson(['allowlist', FLEET_FILE]);
  const [edge, main] = proxies;
  expect(proxies.map(({ url, sources }) => [url, sources])).toEqual([
    ['http://edge-proxy.example.com:3128', ['192.168.20.0/24', 'fd00:20::/64']],
    [PROXY_URL, ['10.20.40.0/24', '10.128.0.0/14', '10.244.0.0/20']],
  ]);
  expect(named(main.destinations, true)).toEqual(
    expect.arrayContaining(
      ['quay.io', 'cdn06.quay.io', 'api.openshift.com', 'registry.k8s.io', 'ghcr.io', 'github.com'].map(
        (host) => `${host}:443`,
      ),
    ),
  );
  expect(named(main.destinations, false)).toContain('infogw.api.openshift.com:443');
  // Its release is mirrored.
  expect(named(edge.destinations, true)).not.toContain('quay.io:443');
  expect(direct.map(({ from, host, port }) => `${from} ${host} ${port}`)).toEqual(
    expect.arrayContaining([
      '10.128.0.0/14 api.blue.example.com 6443',
      '192.168.20.0/24 mirror.example.net 8443',
      '10.20.40.0/24 proxy.example.com 8080',
      '10.244.0.0/20 10.20.30.0/24 6443',
    ]),
  );
  expect(JSON.stringify([proxies, direct])).not.toMatch(/localhost|\.svc|10\.96\.0/);
  expect(incomplete.join()).toMatch(/registry\.k8s\.io has no stable list[^]*may be incomplete/);
});

test('--cluster narrows it, the hub has its own needs, and no login is shown', () => {
  expect(cliJson(['allowlist', FLEET_FILE, '--cluster', 'team-b/red']).proxies).toMatchObject([
    { sources: ['10.20.40.0/24'] },
  ]);
  const hub = cliJson([
    'allowlist',
    fleetFile(`${FLEET}hub: { network: { machines: [10.1.0.0/24] } }\n`),
    '--cluster',
    'hub',
  ]);
  expect([hub.proxies[0].sources, requiredOf(hub)]).toEqual([
    ['10.1.0.0/24'],
    expect.arrayContaining(['github.com:443', 'quay.io:443']),
  ]);
  expect(cli(['allowlist', FLEET_FILE, '--cluster', 'blu'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean blue?'),
  });
  expect(cli(['allowlist', fleetFile(WITH_LOGIN)], { env: { PROXY_PASSWORD: PASSWORD } }).stdout).toMatch(
    /^(?![^]*jo:)[^]*The proxy/,
  );
  expect(cli(['allowlist', '-'], { input: 'kind: Nothing' }).code).toBe(2);
});

test("a container's image brings its registry's hosts, unless the list sends it direct", () => {
  const images = [
    'nginx',
    '1.dkr.ecr.eu-west-1.amazonaws.com/a:1',
    'harbor.corp.example.com:8443/a',
    'other.test:5000/a',
    '${IMAGE}',
  ];
  const result = allowlist([...kubeadm().objects, ...running(...images)]);
  expect(requiredOf(result)).toEqual(
    expect.arrayContaining([
      'registry-1.docker.io:443',
      'auth.docker.io:443',
      'prod-eu-west-1-starport-layer-bucket.s3.eu-west-1.amazonaws.com:443',
      'other.test:5000',
    ]),
  );
  expect([requiredOf(result).join().includes('harbor'), named(result.direct, true)]).toEqual([
    false,
    expect.arrayContaining(['harbor.corp.example.com:8443']),
  ]);
  expect(result.incomplete.filter((each) => /other\.test|harbor|IMAGE/.test(each))).toHaveLength(2);
});

test("without a cluster, a pod's calls go to its own proxy, and its node's pulls to one that is unknown", () => {
  const env = toEnv({
    HTTPS_PROXY: 'http://own.test:3128',
    WEBHOOK: 'https://hooks.example.org/a',
    PEER: 'http://peer',
  });
  expect(
    allowlist([deployment({ env }), ...running('ghcr.io/a/b')]).proxies.map(({ url, destinations }) => [
      url,
      destinations.map(({ host }) => host).sort(),
    ]),
  ).toEqual([
    ['http://own.test:3128', ['hooks.example.org']],
    ['unknown', ['ghcr.io', 'pkg-containers.githubusercontent.com', 'registry.example.com']],
  ]);
});

test('a mirror spares only what it really serves', () => {
  const files = [
    { path: '/etc/containerd/certs.d/registry.k8s.io/hosts.toml', content: '[host."https://mirror.example.net"]\n' },
  ];
  const registryMirrors = [{ source: 'registry.k8s.io', mirror: 'mirror.example.net' }];
  expect(
    [{ registryMirrors }, { registryMirrors, files }].map((props) =>
      requiredOf(allowlist(kubeadm(props).objects)).includes('registry.k8s.io:443'),
    ),
  ).toEqual([true, false]);
  // OpenShift asks a mirror only for a digest.
  const { objects } = hosted({ registryMirrors: [{ source: 'ghcr.io/team', mirror: 'mirror.example.net' }] });
  const digest = `@sha256:${'a'.repeat(64)}`;
  expect(
    [`team/a${digest}`, 'team/a:1', `teams/a${digest}`].map((image) =>
      requiredOf(allowlist([...objects, ...running(`ghcr.io/${image}`)])).includes('ghcr.io:443'),
    ),
  ).toEqual([false, true, true]);
});

test('the API tunnel must not be re-signed, and an identity provider goes where the list sends it', () => {
  const identityProviders = ['id.example.org', 'id.corp.example.com'].map((host) => ({
    name: host,
    type: 'OpenID',
    openID: { issuer: `https://${host}` },
  }));
  const { objects } = hosted({
    proxy: proxyWith(),
    apiServer: { host: 'api.blue.example.net', via: 'proxy' },
    overrides: { spec: { configuration: { oauth: { identityProviders } } } },
  });
  const result = allowlist(objects);
  expect(result.proxies[0].destinations).toContainEqual(
    expect.objectContaining({ host: 'api.blue.example.net', port: 6443, required: true, mustNotBeResigned: true }),
  );
  expect([requiredOf(result), named(result.direct, true)]).toEqual([
    expect.arrayContaining(['id.example.org:443']),
    expect.arrayContaining(['id.corp.example.com:443']),
  ]);
  expect(cli(['allowlist', '-', '--format', 'squid'], asInput(objects)).stdout).toMatch(/^ssl_bump splice /m);
});

test("a cloud's API is listed for its region, and what a list misses is still the firewall's", () => {
  const installConfig = {
    baseDomain: 'example.com',
    metadata: { name: 'a' },
    platform: { aws: { region: 'eu-west-1' } },
    proxy: { httpsProxy: PROXY_URL },
  };
  expect(requiredOf(allowlist([installConfig]))).toEqual(
    expect.arrayContaining(['sts.amazonaws.com:443', 'sts.eu-west-1.amazonaws.com:443']),
  );
  const broken = allowlist(loadAll(incident('vks-api-endpoint-not-exempt')));
  expect([requiredOf(broken), named(broken.direct, true)]).toEqual([[], expect.arrayContaining(['10.60.4.10:6443'])]);
});

test("a user's text stays text in each format", () => {
  const [cluster, ...rest] = hosted().objects;
  const objects = [{ ...cluster, metadata: { ...cluster.metadata, name: '=a",|\nhttp_access allow all' } }, ...rest];
  const output = (format) => cli(['allowlist', '-', '--format', format], asInput(objects)).stdout.trimEnd().split('\n');
  expect(output('csv').filter((line) => !/^("(?![=+@-])([^"]|"")*",){5}"(?![=+@-])([^"]|"")*"$/.test(line))).toEqual(
    [],
  );
  expect(output('squid').filter((line) => line.startsWith('http_access allow all'))).toEqual([]);
  expect(
    output('markdown').filter((line) => line.startsWith('|') && ![5, 6].includes(line.match(/(?<!\\)\|/g).length)),
  ).toEqual([]);
});

test('a plain URL belongs to the HTTP proxy on any port, and the firewall must let both proxies be reached', () => {
  const proxy = proxyWith({ httpProxy: 'http://plain.test:8080', httpsProxy: 'http://secure.test:3128' });
  const identityProviders = [{ name: 'a', type: 'Keystone', keystone: { url: 'http://id.example.org:5000' } }];
  const { proxies } = allowlist(
    hosted({ proxy, overrides: { spec: { configuration: { oauth: { identityProviders } } } } }).objects,
  );
  expect(proxies[0]).toMatchObject({
    url: 'http://plain.test:8080',
    destinations: [{ host: 'id.example.org', port: 5000, plainHttp: true }],
  });
  expect(named(allowlist(hosted({ proxy }).objects).direct, true)).toEqual(
    expect.arrayContaining(['plain.test:8080', 'secure.test:3128']),
  );
});

test("an image volume is pulled as a container's image is", () => {
  const [object] = running('ghcr.io/a/b');
  object.spec.template.spec.volumes = [{ name: 'model', image: { reference: 'models.test/a:1' } }];
  expect(requiredOf(allowlist([object]))).toContain('models.test:443');
});

test("an OpenShift cluster's mirrors, catalogs and identity providers are read from the objects beside its Proxy", () => {
  const object = (kind, spec, apiVersion = 'config.openshift.io/v1') => ({
    apiVersion,
    kind,
    metadata: { name: 'cluster' },
    spec,
  });
  const result = allowlist([
    object('Proxy', { httpProxy: PROXY_URL, httpsProxy: PROXY_URL, noProxy: '.corp.test' }),
    object('ImageDigestMirrorSet', {
      imageDigestMirrors: [{ source: 'quay.io/openshift-release-dev', mirrors: ['partner.test:5000'] }],
    }),
    object('ImageTagMirrorSet', {
      imageTagMirrors: [
        { source: 'ghcr.io', mirrors: ['tags.corp.test/a'] },
        { source: 'other.test', mirrors: ['tags.corp.test/b'] },
      ],
    }),
    object('OAuth', {
      identityProviders: [
        { type: 'GitHub', github: {} },
        { type: 'OpenID', openID: { issuer: 'https://id.test' } },
        { type: 'LDAP' },
      ],
    }),
    object('CatalogSource', { image: 'catalog.test/a:1' }, 'operators.coreos.com/v1alpha1'),
    ...running('ghcr.io/a/b:1', `other.test/a@sha256:${'a'.repeat(64)}`),
  ]);
  expect(requiredOf(result)).toEqual(
    expect.arrayContaining([
      'partner.test:5000',
      'catalog.test:443',
      'id.test:443',
      'github.com:443',
      'api.github.com:443',
      'other.test:443',
    ]),
  );
  expect(requiredOf(result)).not.toContain('ghcr.io:443');
  expect(named(result.direct, true)).toContain('tags.corp.test:443');
  expect(result.incomplete.join()).toContain('LDAP');
});

test('a mirror at a public registry is required, with its blob hosts', () => {
  const imageContentSources = [{ source: 'quay.io/openshift-release-dev', mirrors: ['ghcr.io/team/release'] }];
  expect(requiredOf(allowlist(hosted({ overrides: { spec: { imageContentSources } } }).objects))).toEqual(
    expect.arrayContaining(['ghcr.io:443', 'pkg-containers.githubusercontent.com:443']),
  );
});

test.each([
  [
    { aws: { region: 'cn-north-1' } },
    /ec2\.cn-north-1\.amazonaws\.com\.cn:443/,
    /(sts|north-1)\.amazonaws\.com:/,
    true,
  ],
  [{ aws: { region: 'us-gov-west-1' } }, /sts\.us-gov-west-1\.amazonaws\.com:443/, /iam\.amazonaws/, true],
  [{ azure: { cloudName: 'AzureUSGovernmentCloud' } }, /quay/, /azure\.com/, true],
  [
    { aws: { region: 'eu-west-1', serviceEndpoints: [{ url: 'https://ec2.partner.test' }] } },
    /ec2\.partner\.test:443/,
    /\.cn/,
    false,
  ],
])('the cloud %j gets no host of another, and a gap is told', (platform, listed, unlisted, hasGap) => {
  const result = allowlist([
    { baseDomain: 'example.com', metadata: { name: 'a' }, platform, proxy: { httpsProxy: PROXY_URL } },
  ]);
  expect(requiredOf(result).join()).toMatch(listed);
  expect(requiredOf(result).join()).not.toMatch(unlisted);
  expect(result.incomplete.some((each) => each.includes('hosts of the API'))).toBe(hasGap);
});

test("the layers of Red Hat's images need Quay's hosts", () => {
  expect(requiredOf(allowlist(running('registry.redhat.io/ubi9/ubi:1')))).toEqual(
    expect.arrayContaining(['cdn.quay.io:443', 'cdn01.quay.io:443', 'cdn06.quay.io:443']),
  );
});

test('a proxy that is a Service needs no firewall rule', () => {
  expect(allowlist([deployment({ env: toEnv({ HTTPS_PROXY: 'http://squid.egress.svc:3128' }) })]).direct).toEqual([]);
});

test.each(['a.example.net:84430', 'a.example.net:0', '.example.net', '*.example.net', '-a.example.net'])(
  'the mistyped address %s reaches no rule',
  (address) => {
    const env = toEnv({ HTTPS_PROXY: PROXY_URL, API_URL: `https://${address}`, FEED_URL: 'https://b.example.org' });
    const { proxies, incomplete } = allowlist([deployment({ env })]);
    expect(named(proxies.find(({ url }) => url === PROXY_URL).destinations, false)).toEqual(['b.example.org:443']);
    if (address.endsWith('0')) expect(incomplete.join()).toContain(address);
  },
);

describe('one site among many', () => {
  const OTHER = 'http://proxy.ams.test:3128';
  const network = { machines: ['10.20.50.0/24'] };
  const pink = kubeadm({
    name: 'pink',
    proxy: proxyWith({ httpProxy: OTHER }),
    network,
    apiServer: { host: '10.20.50.10' },
  });
  const agents = (kind, spec, httpsProxy) => ({
    apiVersion: `${kind.startsWith('AddOn') ? 'addon' : 'agent'}.open-cluster-management.io/v1`,
    kind,
    metadata: { name: 'a', namespace: spec.clusterName },
    spec: { ...spec, proxyConfig: { httpsProxy } },
  });
  const listOf = (cluster, ...more) =>
    cliJson(['allowlist', '-', '--cluster', cluster], asInput([...kubeadm().objects, ...pink.objects, ...more]));

  test.each([
    ["a cluster's add-ons", agents('KlusterletAddonConfig', { clusterName: 'pink' }, 'http://add-ons.ams.test:1')],
    ["its site's add-ons", agents('AddOnDeploymentConfig', {}, OTHER)],
    ["its site's workload", deployment({ image: 'images.ams.test/a', env: toEnv({ HTTPS_PROXY: OTHER }) })],
  ])('%s are listed only there', (_, object) => {
    expect(JSON.stringify(listOf('red', object))).not.toContain('ams.test');
    expect(JSON.stringify(listOf('pink', object))).toContain(object.kind === 'Deployment' ? 'images.ams' : object.kind);
  });

  test('add-ons have the addresses of their cluster, and those of a cluster that is not in the input are left out', () => {
    const addOns = ['pink', 'gone'].map((name) =>
      agents('KlusterletAddonConfig', { clusterName: name }, `http://${name}.test:1`),
    );
    expect(listOf('pink', ...addOns).proxies).toMatchObject([
      { url: OTHER },
      { url: 'http://pink.test:1', sources: network.machines },
    ]);
  });
});

test('hosts in discovery run no pods, so the pulls of a workload next to them are still listed', () => {
  const infraEnv = {
    apiVersion: 'agent-install.openshift.io/v1beta1',
    kind: 'InfraEnv',
    metadata: { name: 'hosts' },
    spec: { proxy: { httpsProxy: PROXY_URL } },
  };
  const { proxies } = allowlist([infraEnv, ...running('images.test/a')]);
  expect(proxies.find(({ url }) => url === 'unknown').destinations).toMatchObject([{ host: 'images.test' }]);
});
