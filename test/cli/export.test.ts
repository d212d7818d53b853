import { parseEnv } from 'node:util';
import { checkManifests, exportProxy } from 'cdk8s-noproxy';
import { load, loadAll } from 'js-yaml';
import { cli } from '../support/cli';
import {
  ALLOW_PASSWORD,
  ENCODED_PASSWORD,
  errorOf,
  goes,
  PASSWORD,
  proxy,
  PROXY_URL,
  proxyWith,
  rulesOf,
  trustedCa,
} from '../support/clusters';
import { FLEET_FILE } from '../support/files';
import { fleetFile, WITH_LOGIN } from '../support/fleets';

const exported = (cluster, format, ...flags) =>
  cli(['export', FLEET_FILE, '--cluster', cluster, '--format', format, ...flags]);

test('dotenv is read back, with a password, and is spelled for any client', () => {
  const { stdout } = cli(['export', fleetFile(WITH_LOGIN), '--cluster', 'blue', '--format', 'dotenv'], {
    env: { PROXY_PASSWORD: PASSWORD },
  });
  const variables = parseEnv(stdout);
  expect(variables).toMatchObject({
    https_proxy: `http://jo:${ENCODED_PASSWORD}@proxy.example.com:8080`,
    no_proxy: variables.NO_PROXY,
  });
  expect(
    ['172.31.0.1', 'a.b.svc.cluster.local.', 'corp.example.com', 'api.blue.example.com', 'quay.io'].map((host) =>
      goes(variables.no_proxy, host, 'wget'),
    ),
  ).toEqual(['direct', 'direct', 'direct', 'direct', 'proxy']);
});

test("Docker's client passes the list into containers, so it has no IPv6 CIDR", () => {
  const { stdout, stderr } = exported('edge', 'docker');
  expect(goes(JSON.parse(stdout).proxies.default.noProxy, 'api.edge.example.com', 'python-httpx')).toBe('direct');
  expect(stderr).toContain('leaves out fd00:20::/64');
  expect(exported('edge', 'systemd').stdout).toContain('fd00:20::/64');
});

test("OpenShift's formats are ones that it accepts, with the CA", () => {
  const installConfig = {
    baseDomain: 'example.com',
    metadata: { name: 'blue' },
    ...load(exported('blue', 'install-config').stdout),
  };
  const [configMap, clusterProxy] = loadAll(exported('blue', 'openshift-proxy').stdout);
  const infraEnv = load(exported('edge', 'infra-env').stdout);
  expect(rulesOf(checkManifests([installConfig, configMap, clusterProxy, infraEnv]))).toEqual([]);
  expect([
    installConfig.additionalTrustBundle,
    configMap.data['ca-bundle.crt'],
    infraEnv.spec.additionalTrustBundle,
  ]).toEqual(Array(3).fill(trustedCa.pem));
  expect(clusterProxy.spec).toMatchObject({ httpsProxy: PROXY_URL, trustedCA: { name: configMap.metadata.name } });
  expect(infraEnv).toMatchObject({
    metadata: { name: 'edge', namespace: 'hardware' },
    spec: { pullSecretRef: { name: 'edge-pull-secret' } },
  });
});

test('a Docker bridge is covered, as addresses for a client that is blind to CIDRs', () => {
  const listFor = (...flags) =>
    /NO_PROXY=([^"]*)/.exec(exported('red', 'systemd', '--docker-bridge', '172.17.0.0/24', ...flags).stdout)[1];
  expect([goes(listFor(), '172.17.0.9'), listFor().includes('172.17.0.9')]).toEqual(['direct', false]);
  expect(goes(listFor('--clients', 'go-1.10'), '172.17.0.254', 'go-1.10')).toBe('direct');
  expect(exported('red', 'shell', '--docker-bridge', '172.17.0.0/16').stderr).toContain('up to 172.17.3.255');
});

test.each([
  ['blu', /Did you mean blue\?/],
  ['lab', /has no proxy/],
])('the cluster %s is refused', (cluster, cause) => {
  expect(exported(cluster, 'shell')).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(cause) });
});

test('the library writes a password only when that is acknowledged, and never from a Secret', () => {
  const props = {
    format: 'shell',
    noProxy: 'a.test',
    proxy: proxyWith({ credentials: { username: 'jo', password: PASSWORD } }),
  };
  expect(errorOf(() => exportProxy(props))).toMatch(/exposed-credentials/);
  expect(exportProxy({ ...props, acknowledge: ALLOW_PASSWORD }).text).toContain(ENCODED_PASSWORD);
  expect(errorOf(() => exportProxy({ ...props, proxy: proxyWith({ credentials: { secretName: 'a' } }) }))).toMatch(
    /from a Secret/,
  );
  expect(errorOf(() => exportProxy({ format: 'install-config', noProxy: 'a_b.test', proxy }))).toMatch(
    /noProxy: .*"a_b\.test".*rejected-by-platform/,
  );
});

test.each(['openshift-proxy', 'infra-env', 'install-config'])(
  '%s is not written with a CA that has expired',
  (format) => {
    jest.useFakeTimers({ now: new Date('2200-01-01') });
    const error = errorOf(() => exportProxy({ format, proxy: proxyWith(), noProxy: '.example.com' }));
    jest.useRealTimers();
    expect(error).toContain('[ca-expiry]');
  },
);

test("an InfraEnv without the hub's domain is written with a warning, as the given list may cover it", () => {
  const { findings } = exportProxy({ format: 'infra-env', proxy, noProxy: '.example.com' });
  expect(findings).toMatchObject([{ rule: 'unknown-destination', severity: 'warning', prop: 'managementAppsDomain' }]);
});
