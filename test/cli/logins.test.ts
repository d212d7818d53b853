/** A login goes only to the proxy that it was given for, and only where the user agreed to it. */
import { chmodSync, existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inspect } from 'node:util';
import { CorporateProxy, exportProxy } from 'cdk8s-noproxy';
import { dump, load, loadAll } from 'js-yaml';
import { cli } from '../support/cli';
import { deployment, errorOf, hosted, kubeadm, PROXY_URL, proxyWith, toEnv, trustedCa } from '../support/clusters';
import { FLEET_FILE, read, scratch } from '../support/files';
import { edited, FLEET, fleetFile, WITH_LOGIN } from '../support/fleets';

const SECRET = 'Zq7hunter2Kx';
const env = { PROXY_PASSWORD: SECRET };
const OTHER = 'http://other.example.com:3128';

describe('proxy.with', () => {
  const site = proxyWith({ trustedCa: undefined, credentials: { placeholder: '${LOGIN}' } });
  const split = proxyWith({ httpsProxy: 'http://proxy.example.com:8443', credentials: { placeholder: '${LOGIN}' } });
  const urlsOf = (proxy) => {
    const { httpProxy, httpsProxy } = hosted({ proxy }).one('HostedCluster').spec.configuration.proxy;
    return [httpProxy, httpsProxy];
  };
  const loggedIn = (url, login = '${LOGIN}') => url.replace('//', `//${login}@`);

  test.each([
    ['a CA', site, { trustedCa }, Array(2).fill(loggedIn(PROXY_URL))],
    [
      'entries',
      split,
      { noProxy: ['a.test'] },
      [PROXY_URL, 'http://proxy.example.com:8443'].map((url) => loggedIn(url)),
    ],
    ['another proxy', site, { httpProxy: OTHER }, [OTHER, OTHER]],
    ['another proxy in the place of two', split, { httpProxy: OTHER }, [OTHER, OTHER]],
    ['another proxy for HTTPS', site, { httpsProxy: OTHER }, [PROXY_URL, OTHER]],
    [
      'another proxy and its login',
      site,
      { httpProxy: OTHER, credentials: { placeholder: '${B}' } },
      Array(2).fill(loggedIn(OTHER, '${B}')),
    ],
    ['no login', site, { credentials: undefined }, [PROXY_URL, PROXY_URL]],
  ])('with %s', (_, proxy, changes, expected) => {
    expect(urlsOf(proxy.with(changes))).toEqual(expected);
  });

  test('keeps what is not named, checks what is, and leaves the original as it was', () => {
    expect(split.with({ httpProxy: OTHER })).toMatchObject({ noProxy: ['.corp.example.com'], trustedCa });
    expect(() => site.with({ httpProxy: 'proxy' })).toThrow('has no scheme');
    expect(site.httpProxy).toBe(PROXY_URL);
  });

  test('is what a spread is told to use, and no copy shows the password', () => {
    expect(() => new CorporateProxy({ ...site, trustedCa })).toThrow('proxy.with');
    const proxy = proxyWith({ credentials: { username: 'jo', password: SECRET } }).with({ noProxy: [] });
    expect(inspect(proxy, { showHidden: true, depth: 9 }) + JSON.stringify(proxy)).not.toContain(SECRET);
  });
});

test.each([`jo:${SECRET}`, `\${USER}:${SECRET}`, `${SECRET}:`, `${SECRET}9f2c41`])('%s is no placeholder', (login) => {
  expect(errorOf(() => proxyWith({ credentials: { placeholder: login } }))).toMatch(/^(?![^]*Zq7)[^]*a real login/);
  expect(() => kubeadm({ proxy: proxyWith({ httpProxy: `http://${login}@proxy.example.com` }) })).toThrow(
    'exposed-credentials',
  );
});

test.each(['LOGIN', 'jo:${A}', '$user:$word', 'PROXY_USER:PROXY_PASSWORD', '((user)):((word))'])(
  '%s is one',
  (placeholder) => {
    expect(JSON.stringify(kubeadm({ proxy: proxyWith({ credentials: { placeholder } }) }).objects)).toContain(
      placeholder,
    );
  },
);

test('synth writes a password only into files that no other user can read', () => {
  const cwd = dirname(fleetFile(WITH_LOGIN));
  const modes = () => ['blue', 'edge'].map((name) => statSync(join(cwd, 'dist', `${name}.clusters.yaml`)).mode & 0o044);
  cli(['synth', 'fleet.yaml'], { cwd, env });
  expect(modes()).toEqual([0, 0o044 & ~process.umask()]);
  // As a fresh checkout has it.
  chmodSync(join(cwd, 'dist', 'blue.clusters.yaml'), 0o644);
  cli(['synth', 'fleet.yaml'], { cwd, env });
  expect(modes()[0]).toBe(0);
});

test('a drop-in leaves the login to an environment file', () => {
  const proxy = proxyWith({ credentials: { username: 'jo', password: SECRET } });
  expect(exportProxy({ format: 'systemd', proxy, noProxy: '.svc' }).text).toBe(
    [
      '[Service]',
      'Environment="NO_PROXY=.corp.example.com,.svc"',
      'Environment="no_proxy=.corp.example.com,.svc"',
      'EnvironmentFile=/etc/cdk8s-noproxy/proxy.env\n',
    ].join('\n'),
  );
});

describe('inject', () => {
  const inject = (object, fleet, ...flags) => {
    const cwd = scratch();
    const result = cli(['inject', fleet, '--cluster', 'blue', ...flags], { cwd, env, input: dump(object) });
    const names = existsSync(join(cwd, 'proxy')) ? readdirSync(join(cwd, 'proxy')) : [];
    return { ...result, cwd, files: names.map((name) => read(cwd, 'proxy', name)).join('') };
  };
  const component = (container, fleet = FLEET_FILE) => inject(deployment(container), fleet, '--component', 'proxy');
  const AGREED = 'workloads: { acknowledge: { exposed-credentials: It is sealed. } }\n';

  test('gives a build no login, and takes out the one that an earlier run gave it', () => {
    const fleet = fleetFile(`${FLEET}workloads: { credentials: { secretName: login } }\n`);
    const strategy = { type: 'Docker', dockerStrategy: {} };
    const build = {
      apiVersion: 'build.openshift.io/v1',
      kind: 'BuildConfig',
      metadata: { name: 'a' },
      spec: { strategy },
    };
    const [earlier] = loadAll(inject(build, FLEET_FILE).stdout);
    earlier.metadata.annotations['cdk8s-noproxy/own'] = '{"":{"entries":[],"variables":[]}}';
    for (const item of earlier.spec.strategy.dockerStrategy.env.filter(({ name }) => /^http/i.test(name)))
      Object.assign(item, { value: undefined, valueFrom: { secretKeyRef: { name: 'login', key: 'HTTP_PROXY' } } });
    expect(load(inject(build, fleet).stdout).spec.strategy).toEqual(strategy);
    expect(JSON.stringify(load(inject(earlier, fleet).stdout).spec)).not.toMatch(/login|HTTP/);
  });

  test("takes a cluster's leave to write the password for no leave to commit it", () => {
    expect(component({}, fleetFile(WITH_LOGIN))).toMatchObject({ code: 1, files: '' });
    const { cwd, files } = component({}, fleetFile(WITH_LOGIN + AGREED));
    expect([files.includes(SECRET), statSync(join(cwd, 'proxy', 'objects.yaml')).mode & 0o077]).toEqual([true, 0]);
  });

  const LIST = '-Dhttp.nonProxyHosts=a|b';
  test.each([
    { env: toEnv({ JAVA_TOOL_OPTIONS: '-Xmx1g -Djavax.net.ssl.keyStorePassword=changeit' }) },
    { env: toEnv({ JAVA_TOOL_OPTIONS: `-Dany=${SECRET}` }) },
    { env: toEnv({ JAVA_OPTS: `${LIST} -Ddb.pw=changeit` }) },
    { env: toEnv({ HTTPS_PROXY: 'http://jo:changeit@own.example.com:1' }) },
    { command: ['java'], args: [LIST, `--db=${SECRET}`] },
  ])("copies no secret of a container's into a Component: %#", (container) => {
    const { code, files, stderr } = component(container);
    expect([code, files]).toEqual([2, '']);
    expect(stderr).toMatch(/^(?![^]*(Zq7|changeit))[^]*may hold a secret/);
  });

  test('copies what is harmless, and what the user has agreed to', () => {
    const withOptions = (options) => ({ env: toEnv({ A: SECRET, JAVA_TOOL_OPTIONS: options }) });
    const { code, files } = component(withOptions('-Xmx1g -XX:+UseG1GC -javaagent:/opt/a.jar -Dfile.encoding=UTF-8'));
    expect([code, files.includes(SECRET)]).toEqual([0, false]);
    expect(component(withOptions(`-Dany=${SECRET}`), fleetFile(FLEET + AGREED)).code).toBe(0);
  });
});

describe('--fix --dry-run', () => {
  const LIST = { HTTPS_PROXY: PROXY_URL, NO_PROXY: '10.0.0.*,.svc' };
  const pod = (variables, options) => dump(deployment({ env: toEnv(variables) }), options);
  test.each([
    ['the variable above', pod({ HTTPS_PROXY: PROXY_URL, DB: 'changeit', NO_PROXY: LIST.NO_PROXY })],
    ['the variable below', pod({ ...LIST, DB: 'changeit' })],
    ['a value that looks like a host', pod({ HTTPS_PROXY: PROXY_URL, DB: 'changeit.prod', NO_PROXY: LIST.NO_PROXY })],
    ['a key of any name', dump({ env: { ...LIST, magic: 'changeit' } })],
    ['a comment', dump({ env: LIST }).replace('  NO_PROXY', '  # changeit\n$&')],
    ['the same line', pod({ ...LIST, DB: 'changeit' }, { flowLevel: 6, lineWidth: -1 })],
    [
      'a Secret on one line',
      JSON.stringify({ apiVersion: 'v1', kind: 'Secret', stringData: { a: 'changeit', ...LIST } }),
    ],
  ])('does not show %s', (_, text) => {
    const { stdout, stderr } = cli(['check', 'a.yaml', '--fix', '--dry-run'], { cwd: scratch({ 'a.yaml': text }) });
    expect(stdout).toMatch(/^\+.*10\.0\.0\.0\/24/m);
    expect(stdout + stderr).not.toContain('changeit');
  });
});

const URL = `http://jo:${SECRET}@proxy.example.com:8080`;
test.each([
  ['check', '.', `--proxy=${URL}`],
  ['check', URL, '--format', 'sarif'],
  ['check', '.', '--fail-on', URL],
  ['check', FLEET_FILE, '--load-balancers', URL],
  ['synth', `http://jo:${SECRET} /a@git.example.com/fleet.yaml`],
  ['export', FLEET_FILE, '--format', 'shell', '--cluster', `jo:${SECRET}@proxy`],
  [URL],
])('wrong usage repeats no password: %#', (...parameters) => {
  const { code, stdout, stderr } = cli(parameters, { cwd: scratch({ a: '' }) });
  expect([code, (stdout + stderr).includes(SECRET)]).toEqual([2, false]);
});

test.each([
  '.corp.example.com',
  '10.128.0.0/14',
  'proxy-ca.pem',
  'api.blue.example.com',
  'KubeVirt',
  'v1.33.1\n',
  'blue\n',
])('a URL with a login in the place of %j is not repeated', (value) => {
  const file = fleetFile(edited(value, `'${URL}'${value.endsWith('\n') ? '\n' : ''}`));
  const { code, stdout, stderr } = cli(['check', file, '--format', 'json']);
  expect([code > 0, stdout + stderr + cli(['synth', file, '--out', scratch()]).stderr]).toEqual([
    true,
    expect.not.stringContaining(SECRET),
  ]);
});
