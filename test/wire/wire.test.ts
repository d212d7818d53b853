/** Real clients, with what the synthesized manifests give them, through a real proxy. Its log is the judge. */
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CaBundle, checkManifests, CorporateProxy, routeFor, WorkloadProxy } from 'cdk8s-noproxy';
import fc from 'fast-check';
import { ALLOW_PASSWORD, deployment, envOf, include, PASSWORD, rulesOf, synth } from '../support/clusters';
import { read, scratch } from '../support/files';
import { symptomsIn } from '../support/logs';
import { tool } from '../support/tools';
import { CLIENTS } from './clients';
import { API, LOGIN_PROXY, PASSING_PROXY, NETWORK, OUTSIDE, OUTSIDE_V6, POD, PROXY, SERVICE, useSite } from './site';

const site = useSite();

/** Does the kubelet's part: resolves the container's variables, and fills its mount. */
function startPod({ mode = 'add', proxy = {}, ...props } = {}) {
  const mountPath = scratch();
  const { objects, one } = synth((chart) => {
    include(chart, [deployment({ env: [{ name: 'JAVA_TOOL_OPTIONS', value: '-Xmx64m' }] })]);
    new WorkloadProxy(chart, 'proxy', {
      proxy: new CorporateProxy({
        httpProxy: PROXY,
        noProxy: '.corp.test',
        trustedCa: CaBundle.fromFile(site.caFile),
        ...proxy,
      }),
      network: NETWORK,
      trust: { mode, mountPath, ...(mode === 'replace' && { publicRoots: CaBundle.fromFile(site.systemRoots) }) },
      ...props,
    }).applyTo(chart);
  });
  const { data = {}, binaryData = {} } = one('ConfigMap') ?? {};
  for (const [name, text] of Object.entries(data)) writeFileSync(join(mountPath, name), text);
  for (const [name, text] of Object.entries(binaryData))
    writeFileSync(join(mountPath, name), Buffer.from(text, 'base64'));
  const variables = Object.entries(envOf(one('Deployment').spec.template.spec.containers[0])).map(([name, value]) => [
    name,
    value.secretKeyRef ? one('Secret').stringData[value.secretKeyRef.key] : value,
  ]);
  return { objects, variables: Object.fromEntries(variables) };
}

function predicted(client, variables, url) {
  const noProxy = client === 'java' ? /nonProxyHosts=(\S+)/.exec(variables.JAVA_TOOL_OPTIONS)[1] : variables.no_proxy;
  return routeFor({ client: CLIENTS[client][0], noProxy, url }).route;
}

/** The way that a request took by the log, which must also be the way that the model predicts. */
async function attempt(client, variables, url) {
  const { ok, logged } = await site.observe(client, variables, url);
  const way = logged.length > 0 ? 'proxy' : 'direct';
  expect([url, way]).toEqual([url, predicted(client, variables, url)]);
  return { url, ok, way, logged };
}

const ALL = Object.keys(CLIENTS).filter((client) => CLIENTS[client][0]);
const CANNOT_ADD = ['requests', 'java'];
const SEES_CIDRS = ['curl', "Debian's curl", 'git', 'requests', 'ruby', 'java', 'go'];

describe.each(['add', 'replace'])('with the trust mode %s', (mode) => {
  let variables;
  beforeAll(() => ({ variables } = startPod({ mode })));
  const trusting = ALL.filter((client) => mode === 'replace' || !CANNOT_ADD.includes(client));

  test.each(trusting)(
    '%s reaches the outside through the proxy, which decrypts it, and the inside without it',
    async (client) => {
      const outside = await attempt(client, variables, 'https://www.outside.test/repo');
      expect(outside).toMatchObject({
        ok: true,
        way: 'proxy',
        logged: expect.arrayContaining([expect.stringMatching(/^GET https:\/\/www\.outside\.test\/repo.* 200/)]),
      });
      const inside = [
        `https://${API}/`,
        'https://kubernetes.default/',
        'https://kubernetes.default.svc/',
        'http://web.shop.svc.cluster.local/',
        'https://git.corp.test/',
        'http://localhost:8080/',
      ];
      for (const url of [
        ...inside,
        ...(SEES_CIDRS.includes(client) ? [`http://${SERVICE}/`, `http://${POD}:8080/`] : []),
      ]) {
        expect(await attempt(client, variables, url)).toMatchObject({ url, ok: true, way: 'direct' });
      }
    },
  );

  // Node adds to the roots that are built into it, which cannot be given a stand-in.
  test.each(trusting.filter((client) => mode === 'replace' || client !== 'node'))(
    '%s still trusts a public site that the proxy does not re-sign',
    (client) => {
      expect(site.fetchWith(client, variables, 'https://uninspected.test/')).toBeDefined();
    },
  );
});

// Like Red Hat's, conda-forge's git uses OpenSSL and has its roots in one file. The mounts take Debian's away.
test("git trusts the proxy and the public roots in an image without Debian's files", () => {
  const git = tool('git', 'git');
  const script = `mount --bind ${site.systemRoots} ${join(git, '../../ssl/cacert.pem')}
    for folder in /etc/ssl/certs /usr/share; do mount -t tmpfs none $folder; done
    exec ${git} ls-remote "$0"`;
  const reaches = (variables, url) =>
    spawnSync('unshare', ['--mount', 'sh', '-ec', script, url], { env: { PATH: '/usr/bin:/bin', ...variables } })
      .status === 0;
  const urls = ['https://www.outside.test/repo', 'https://uninspected.test/'];
  const pods = [startPod(), startPod({ proxy: { trustedCa: undefined } })];
  expect(pods.map(({ variables }) => urls.map((url) => reaches(variables, url)))).toEqual([
    [true, true],
    [false, true],
  ]);
});

test.each(['Node 22', 'node'])('%s goes direct with a list that is spelled for node alone', async (client) => {
  const { variables } = startPod({ clients: ['node'], proxy: { noProxy: 'outside.test' } });
  for (const url of ['http://outside.test/', 'http://www.outside.test/', 'http://web.shop.svc.cluster.local/'])
    expect([url, await site.observe(client, variables, url)]).toEqual([url, { ok: true, logged: [] }]);
});

test.each(ALL)('without the CA, %s does not trust the proxy', (client) => {
  expect(
    site.fetchWith(client, startPod({ proxy: { trustedCa: undefined } }).variables, 'https://www.outside.test/'),
  ).toBeUndefined();
});

test.each(CANNOT_ADD)('%s cannot add a CA, as its finding says', (client) => {
  expect(site.fetchWith(client, startPod().variables, 'https://www.outside.test/')).toBeUndefined();
});

test.each(ALL.filter((client) => !SEES_CIDRS.includes(client)))(
  '%s is blind to the pod network until it is written out',
  async (client) => {
    const url = `http://${POD}:8080/`;
    expect(await attempt(client, startPod().variables, url)).toMatchObject({ ok: false, way: 'proxy' });
    expect(await attempt(client, startPod({ expandCidrs: ['10.132.0.0/28'] }).variables, url)).toMatchObject({
      ok: true,
      way: 'direct',
    });
  },
);

test.each([
  ["the API server's entries", /,172\.31\.0\.[01](\/16)?/g, `https://${API}/`],
  ['the pod network', /,10\.132\.0\.0\/14/g, `http://${POD}:8080/`],
])('without %s the known outage happens, and check had said so', async (_, entries, url) => {
  const { objects, variables } = JSON.parse(JSON.stringify(startPod()).replace(entries, ''));
  expect(await attempt('go', variables, url)).toMatchObject({ ok: false, way: 'proxy' });
  // It is only an info until the pod's manifest shows the call.
  expect([rulesOf(checkManifests(objects)), rulesOf(checkManifests(objects), 'info')]).toEqual([
    [],
    expect.arrayContaining(['missing-destination']),
  ]);
  const [container] = objects.find(({ kind }) => kind === 'Deployment').spec.template.spec.containers;
  container.env.push({ name: 'TARGET_URL', value: url });
  expect(rulesOf(checkManifests(objects))).toContain('missing-destination');
});

describe('a proxy that asks for a login', () => {
  const loggingIn = (password) =>
    startPod({
      mode: 'replace',
      proxy: { httpProxy: LOGIN_PROXY, credentials: { username: 'jo', password } },
      acknowledge: ALLOW_PASSWORD,
    }).variables;

  test.each(ALL.filter((client) => client !== 'java'))(
    `%s gets through with the password ${PASSWORD.replace('%', '%%')}`,
    async (client) => {
      const { ok, logged } = await attempt(client, loggingIn(PASSWORD), 'https://www.outside.test/repo');
      expect([ok, logged]).toEqual([true, expect.arrayContaining([expect.stringMatching(/ 200 jo$/)])]);
    },
  );

  test('a wrong password does not', () => {
    expect(site.fetchWith('curl', loggingIn('wrong'), 'https://www.outside.test/')).toBeUndefined();
  });
});

// Debian's curl and git are older than the model, and match IPv6 as text.
test.each(['curl', 'wget', 'urllib', 'requests', 'httpx', 'ruby', 'go', 'node'])(
  'the model of %s predicts it on lists that are not in the truth table',
  async (client) => {
    const name = fc.tuple(
      fc.constantFrom('', '', '.', '*.', '*', 'http://'),
      fc.constantFrom('outside.test', 'www.outside.test', 'OUTSIDE.test', 'test', 'side.test'),
      fc.constantFrom('', '', '', '.', ':80', ':8080'),
    );
    // Ruby would hold these against the address that a name resolves to, which no model knows.
    const ranges =
      client === 'ruby'
        ? []
        : [OUTSIDE, '198.18.0.0/15', '198.18.0.10/32', '198.18.0.9/24', '0.0.0.0/0', `${OUTSIDE}:8080`];
    const other = fc.constantFrom(
      ...ranges,
      '0.10',
      '198.18',
      '198.19.0.0/24',
      OUTSIDE_V6,
      `[${OUTSIDE_V6}]`,
      `[${OUTSIDE_V6}]:8080`,
      'fd18::/64',
      'fd18:0::10',
      'FD18::10',
      'fd18:',
      '*',
      '',
    );
    const list = fc
      .tuple(
        fc.array(
          fc.oneof(
            name.map((parts) => parts.join('')),
            other,
          ),
          { minLength: 1, maxLength: 3 },
        ),
        fc.constantFrom(',', ',', ', ', ' '),
      )
      .map(([entries, separator]) => entries.join(separator));
    const url = fc
      .tuple(
        fc.constantFrom(
          'outside.test',
          'www.outside.test',
          'a.www.outside.test',
          'notoutside.test',
          OUTSIDE,
          `[${OUTSIDE_V6}]`,
        ),
        fc.constantFrom('', ':80', ':8080'),
      )
      .map((parts) => `http://${parts.join('')}/`);
    const wrong = [];
    for (const [noProxy, target] of fc.sample(fc.tuple(list, url), fc.readConfigureGlobal().numRuns / 5)) {
      // httpx cannot send this one to a proxy at all, whatever the list.
      if (client === 'httpx' && target.endsWith(']:8080/')) continue;
      const variables = { http_proxy: PROXY, no_proxy: noProxy, NODE_USE_ENV_PROXY: '1' };
      const { ok, logged } = await site.observe(client, variables, target);
      const actual = logged.length > 0 ? 'proxy' : ok ? 'direct' : 'error';
      if (actual !== predicted(client, variables, target))
        wrong.push(`${JSON.stringify(noProxy)} ${target} went ${actual}`);
    }
    expect(wrong).toEqual([]);
  },
);

describe('what a failing client prints', () => {
  const through = (url, more = {}) => {
    const { variables } = startPod({ mode: 'replace', proxy: { httpProxy: url, ...more } });
    return variables;
  };
  const withoutProxy = (variables) =>
    Object.fromEntries(Object.entries(variables).filter(([name]) => !/proxy|java/i.test(name)));
  const FAILURES = [
    ['untrusted-ca', () => startPod({ proxy: { trustedCa: undefined } }).variables, 'https://www.outside.test/'],
    ['login-needed', () => through(LOGIN_PROXY), 'https://www.outside.test/'],
    ['denied-by-proxy', () => through(PASSING_PROXY), 'https://denied.test/'],
    [
      'missing-no-proxy',
      () => JSON.parse(JSON.stringify(through(PASSING_PROXY)).replace(/[,|]172\.31\.(\*|0\.[01](\/16)?)/g, '')),
      `https://${API}/api`,
    ],
    ['proxy-unreachable', () => through('http://proxy.site.test:3199'), 'https://www.outside.test/'],
    [
      'https-scheme',
      () => ({
        ...through(PROXY),
        ...Object.fromEntries(['https_proxy', 'HTTPS_PROXY'].map((name) => [name, PROXY.replace('http', 'https')])),
      }),
      'https://www.outside.test/',
    ],
    ['proxy-not-used', () => withoutProxy(through(PROXY)), 'https://unknown.test/'],
  ];

  test("Squid's own log is explained too", async () => {
    for (const url of [`https://${API}/`, 'https://denied.test/'])
      await site.observe('curl', { https_proxy: PASSING_PROXY }, url);
    const seen = symptomsIn(read(site.folder, 'native.log')).map(
      ({ destination, causes }) => `${destination} ${causes[0]}`,
    );
    expect(seen).toEqual(expect.arrayContaining([`${API} missing-no-proxy`, 'denied.test denied-by-proxy']));
  });

  test.each(FAILURES)('is explained as %s', (cause, variablesOf, url) => {
    const variables = variablesOf();
    const failed = ALL.map((client) => ({ client, ...site.runClient(client, variables, url) })).filter(
      ({ status }) => status !== 0,
    );
    // These name both the URL and what stopped it. Of the others, some print too little to tell two causes apart.
    const named = (client, stderr) =>
      symptomsIn(stderr).flatMap(({ causes }) => (['go', 'git', 'requests'].includes(client) ? causes[0] : causes));
    const missed = failed.filter(({ client, stderr }) => !named(client, stderr).includes(cause));
    expect([failed.length > 6, missed.map(({ client, stderr }) => `${client}: ${stderr}`)]).toEqual([true, []]);
  });
});
