/** `probe` against a real Squid and a real registry. */
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { cli } from '../support/cli';
import { ALLOW_PASSWORD, deployment, ENCODED_PASSWORD, KUBEADM, PASSWORD } from '../support/clusters';
import { asYaml } from '../support/commands';
import { CA_FILE, read, scratch } from '../support/files';
import { useRegistry } from './registry';
import { API, LOGIN_PROXY, PASSING_PROXY, PROXY, TLS_PROXY, useSite } from './site';

const site = useSite({ hasClients: false });
const registry = useRegistry(site);
const IMAGE = 'registry.test/team/app:1';
const publicCa = join(site.folder, 'public.pem');
const NO_PROXY_SET = { https_proxy: '', HTTPS_PROXY: '', http_proxy: '', HTTP_PROXY: '' };

function probe(flags, env = {}) {
  const { code, stdout, stderr } = cli(['probe', ...flags, '--format', 'json'], { env: { ...NO_PROXY_SET, ...env } });
  expect(stdout + stderr).not.toMatch(/p%40ss|p@ss|s3cret|eyJ/);
  const { checks, notes } = JSON.parse(stdout);
  return {
    code,
    checks,
    notes,
    causes: Object.fromEntries(checks.map(({ host, ok, cause }) => [host, ok ? 'ok' : cause])),
  };
}
const pull = (proxy, { ca = site.caFile, env = {}, more = [] } = {}) =>
  probe(['--proxy', proxy, '--ca', ca, '--image', IMAGE, ...more], env);
const withLogin = (password) => ({ env: { https_proxy: LOGIN_PROXY.replace('//', `//jo:${password}@`) } });
const SOUND = { code: 0, causes: { 'registry.test': 'ok', 'tokens.test': 'ok', 'blobs.test': 'ok' } };
const logSince = (start) => read(site.folder, 'access.log').slice(start);

beforeEach(() => {
  registry.redirectTo('');
  registry.requests();
});

test.each([
  ['re-signs', PROXY, () => ({}), true],
  ['asks for a login', LOGIN_PROXY, () => withLogin(ENCODED_PASSWORD), true],
  ['passes TLS through', PASSING_PROXY, () => ({ ca: publicCa }), undefined],
  [
    'speaks TLS itself',
    TLS_PROXY,
    () => ({ ca: join(scratch({ ca: read(publicCa) + read(site.caFile) }), 'ca') }),
    undefined,
  ],
])(
  'a sound site whose proxy %s gives each host of a pull, and no token or login leaves its place',
  (_, proxy, options, resigned) => {
    const result = pull(proxy, options());
    expect(result).toMatchObject(SOUND);
    if (resigned) expect(result.checks[0]).toMatchObject({ resigned, issuer: 'O=Test, CN=corporate' });
    const requests = registry.requests();
    expect(requests.map(({ host, range }) => [host, range])).toEqual([
      ['tokens.test', undefined],
      ['blobs.test', 'bytes=0-0'],
    ]);
    expect(requests.flatMap(Object.keys).filter((name) => name.endsWith('authorization'))).toEqual([]);
  },
);

test("a wrong CA is named by the issuer's fingerprint, and nothing is sent, whatever this machine trusts", () => {
  const start = logSince(0).length;
  const env = { NODE_EXTRA_CA_CERTS: site.caFile, SSL_CERT_FILE: site.caFile, NODE_TLS_REJECT_UNAUTHORIZED: '0' };
  const { fingerprint256: fingerprint } = new X509Certificate(read(site.caFile));
  expect(pull(PROXY, { ca: CA_FILE, env })).toMatchObject({
    code: 1,
    checks: [
      {
        host: 'registry.test',
        port: 443,
        ok: false,
        cause: 'untrusted-ca',
        issuer: 'O=Test, CN=corporate',
        fingerprint,
      },
    ],
  });
  expect(logSince(start)).not.toContain('GET');
});

test.each([
  ['https:// on a plain port', 'https-scheme', PROXY.replace('http', 'https'), {}],
  ['http:// on a TLS port', 'bad-proxy-url', TLS_PROXY.replace('https', 'http'), {}],
  ['no login', 'login-needed', LOGIN_PROXY, {}],
  ['a wrong login', 'login-needed', LOGIN_PROXY, withLogin('s3cret')],
  [
    "another proxy's login",
    'login-needed',
    LOGIN_PROXY,
    { env: { https_proxy: `http://jo:${ENCODED_PASSWORD}@other.test:3129` } },
  ],
  ['a closed port', 'proxy-unreachable', 'http://proxy.site.test:3199', {}],
  ['a name that does not resolve', 'proxy-unreachable', 'http://gone.site.test:3128', {}],
])('%s is %s', (_, cause, proxy, options) => {
  expect(pull(proxy, options)).toMatchObject({ code: 1, checks: [{ host: 'registry.test', ok: false, cause }] });
});

test('a wrong login is tried once, however many hosts there are', () => {
  const start = logSince(0).length;
  const urls = ['tokens', 'blobs', 'outside'].flatMap((name) => ['--url', `${name}.test`]);
  expect(new Set(Object.values(pull(LOGIN_PROXY, { ...withLogin('s3cret'), more: urls }).causes))).toEqual(
    new Set(['login-needed']),
  );
  expect(logSince(start).match(/ 407 /g)).toHaveLength(1);
});

test('a host that Squid denies to a right login, with status 407, is denied, and the run goes on', () => {
  const urls = ['outside', 'restricted', 'notoutside'].flatMap((name) => ['--url', `${name}.test`]);
  const start = logSince(0).length;
  expect(pull(LOGIN_PROXY, { ...withLogin(ENCODED_PASSWORD), more: urls }).causes).toEqual({
    ...SOUND.causes,
    'outside.test': 'ok',
    'restricted.test': 'denied-by-proxy',
    'notoutside.test': 'ok',
  });
  expect(logSince(start)).toContain('restricted.test:443 407 jo');
});

test('a proxy that never answers is given up', async () => {
  // The kernel takes the connections while this process waits for the command.
  const silent = createServer((socket) => socket.destroy()).listen(3198, '127.0.0.1');
  await once(silent, 'listening');
  const urls = Array.from({ length: 200 }, (_, index) => `--url=h${index}.test`);
  const { code, checks } = pull('http://127.0.0.1:3198', { more: ['--timeout', '1', ...urls] });
  silent.close();
  expect([code, checks.length, new Set(checks.map(({ cause }) => cause))]).toEqual([
    1,
    201,
    new Set(['proxy-unreachable']),
  ]);
});

test.each([
  [PROXY, () => site.caFile],
  [PASSING_PROXY, () => publicCa],
])(
  "through %s, a denied blob host is named beside every other denied host, and a host's own 403 is not",
  (proxy, ca) => {
    registry.redirectTo('denied.test');
    const more = [
      'https://notlisted.test',
      'http://denied.test:8080/',
      'http://outside.test',
      'https://tokens.test/closed',
    ].flatMap((url) => ['--url', url]);
    const { code, checks } = pull(proxy, { ca: ca(), more });
    expect([code, checks.filter(({ ok }) => !ok).map(({ host, port, cause }) => `${host}:${port} ${cause}`)]).toEqual([
      1,
      ['denied.test:443 denied-by-proxy', 'denied.test:8080 denied-by-proxy', 'notlisted.test:443 denied-by-proxy'],
    ]);
  },
);

test("redirects without end, and an image that is not there, are not the proxy's doing", () => {
  registry.redirectTo('blobs.test');
  expect(pull(PROXY).checks[0]).toMatchObject({
    cause: 'not-proxy',
    detail: expect.stringContaining('redirects more than 5 times'),
  });
  expect(probe(['--proxy', PROXY, '--ca', site.caFile, '--image', 'registry.test/team/gone']).checks[0]).toMatchObject({
    cause: 'not-proxy',
    detail: expect.stringContaining('status 404'),
  });
});

describe('from a fleet file', () => {
  const cwd = scratch({ 'app.yaml': asYaml([deployment({ image: IMAGE })]) });
  const fleet = (cluster, proxy = {}) => {
    const file = {
      version: 1,
      proxy: { httpProxy: PROXY, trustedCa: site.caFile, ...proxy },
      clusters: [{ name: 'a', ...cluster }],
    };
    writeFileSync(join(cwd, 'fleet.yaml'), JSON.stringify(file));
    return [join(cwd, 'fleet.yaml'), join(cwd, 'app.yaml')];
  };
  const red = {
    ...KUBEADM,
    proxy: undefined,
    kind: 'KubeadmCluster',
    network: { machines: ['172.31.0.0/24'] },
    apiServer: { host: API, port: 443 },
  };

  test("it takes the login and the CA, walks the workloads' pulls, and dials nothing else unless it is told to", () => {
    const paths = fleet(
      { ...red, acknowledge: ALLOW_PASSWORD },
      { httpProxy: LOGIN_PROXY, credentials: { username: 'jo', passwordEnv: 'PASSWORD' } },
    );
    const { code, causes, notes } = probe(paths, { PASSWORD });
    expect([code, causes]).toEqual([
      1,
      expect.objectContaining({ ...SOUND.causes, 'registry.k8s.io': 'denied-by-proxy', 'ghcr.io': 'denied-by-proxy' }),
    ]);
    expect([API in causes, notes.join()]).toEqual([
      false,
      expect.stringMatching(/pkg\.dev[^]*may treat the nodes differently/),
    ]);
    expect(probe([...paths, '--direct'], { PASSWORD }).causes).toMatchObject({
      [API]: 'ok',
      'vcenter.example.net': 'not-proxy',
    });
    expect(probe([...paths, '--url', 'outside.test', '--url', API], { PASSWORD })).toMatchObject({
      code: 0,
      checks: [{ host: 'outside.test' }],
    });
  });

  test('a wrong login is tried once, also for clusters with different bundles', () => {
    const proxy = { httpProxy: LOGIN_PROXY, trustedCa: site.caFile };
    const clusters = [
      { ...red, name: 'a' },
      { ...red, name: 'b', proxy: { trustedCa: CA_FILE } },
    ];
    const file = join(scratch({ 'fleet.yaml': JSON.stringify({ version: 1, proxy, clusters }) }), 'fleet.yaml');
    const start = logSince(0).length;
    expect(probe([file, '--url', 'outside.test'], withLogin('s3cret').env).causes).toEqual({
      'outside.test': 'login-needed',
    });
    expect(logSince(start).match(/ 407 /g)).toHaveLength(1);
  });

  test('a refusal of a blob within TLS fails the host that gave it, and the run', () => {
    registry.redirectTo('tokens.test/closed?');
    const env = [{ name: 'HTTPS_PROXY', value: PROXY }];
    const app = join(scratch({ 'app.yaml': asYaml([deployment({ image: IMAGE, env })]) }), 'app.yaml');
    expect(probe([app, '--ca', site.caFile])).toMatchObject({
      code: 1,
      causes: { ...SOUND.causes, 'tokens.test': 'denied-by-proxy' },
    });
  });

  test('each scheme is asked of its own proxy', () => {
    const closed = 'http://proxy.site.test:3199';
    const paths = fleet(red, { httpProxy: closed, httpsProxy: PROXY });
    expect(probe([...paths, '--url', 'http://outside.test', '--url', 'outside.test']).checks).toMatchObject([
      { port: 80, via: closed, cause: 'proxy-unreachable' },
      { port: 443, via: PROXY, ok: true },
    ]);
  });

  test('a run that tried no host is not a success', () => {
    expect(probe([...fleet(red), '--url', API])).toMatchObject({ code: 2, checks: [] });
  });

  test('an API tunnel must not be re-signed', () => {
    const tunnelled = (host) => ({
      kind: 'HostedCluster',
      releaseImage: 'release.test/a:4.20.4-multi',
      baseDomain: 'example.com',
      managementAppsDomain: 'apps.mgmt.example.com',
      platform: { type: 'KubeVirt' },
      publishing: 'Route',
      apiServer: { host, via: 'proxy' },
    });
    for (const isNamed of [false, true]) {
      const checkOf = (host) =>
        probe([...fleet(tunnelled(host)), ...(isNamed ? ['--url', host] : [])]).checks.find(
          (each) => each.host === host,
        );
      expect(['outside.test', 'uninspected.test'].map(checkOf)).toMatchObject([
        { cause: 'untrusted-ca', next: expect.stringContaining('exempt') },
        { ok: true },
      ]);
    }
  });
});
