import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { recognize } from '../../src/egress/log/recognize';
import { SYMPTOMS } from '../../src/egress/log/symptoms';
import { cli, cliJson } from '../support/cli';
import { hosted } from '../support/clusters';
import { asYaml } from '../support/commands';
import { fixture, FLEET_FILE, read, ROOT, scratch } from '../support/files';
import { causesIn, symptomsIn } from '../support/logs';

const TRUTH = Object.values(JSON.parse(read(fixture('truth', 'symptoms.json')))).find(Array.isArray);
const OUTAGE = join(ROOT, 'examples', 'vks-outage.yaml');

test.each(TRUTH)('$id has the cause that its thread found, and its destination', ({ log, cause, destination }) => {
  const { causes, wanted } = recognize(log);
  expect([causes[0], wanted?.host, causes.length <= 3]).toEqual([[cause].flat()[0], destination, true]);
  // As journalctl -o json has it.
  expect(recognize(JSON.stringify({ _PID: '407', MESSAGE: log })).causes).toEqual(causes);
});

test.each(SYMPTOMS.flatMap((symptom) => symptom.shownAs.map((words) => [words, symptom])))(
  'the words of the manual, %j, are recognised as what it says',
  (words, symptom) => {
    expect(recognize(words).symptom).toBe(symptom);
  },
);

test.each([
  'Started kube-proxy, with 407 rules',
  'Jan 01 00:04:07 node systemd[1]: Started containerd.service.',
  '1700000284.431 89 10.1.1.1 TCP_TUNNEL/200 3692 CONNECT quay.io:443 - HIER_DIRECT/203.0.113.1 -',
  'Using proxy http://proxy.example.com:3128 for https://quay.io',
])('%j is no symptom', (line) => expect(recognize(line)).toBeUndefined());

test.each(
  [
    // Rancher's own tunnel, and no forward proxy.
    [
      'msg="Failed to connect to proxy" error="dial tcp 10.1.1.1:9345: connect: connection refused"',
      'not-proxy',
      '10.1.1.1',
    ],
    [
      'addrConn.createTransport failed to connect to {Addr: "repo:8081"}. Err: failed to do connect handshake, response: "HTTP/1.1 403 Forbidden',
      'missing-no-proxy',
      'repo',
    ],
    // A status text is the proxy's answer, so the client did reach it.
    ['Get "https://quay.io/v2/": proxyconnect tcp: Forbidden', 'denied-by-proxy', 'quay.io'],
    ['Get "https://10.96.0.1:443/api": proxyconnect tcp: 503 Service Unavailable', 'missing-no-proxy', '10.96.0.1'],
    ['proxyconnect tcp: dial tcp 10.1.1.1:3128: connectex: a way forbidden by its access', 'proxy-unreachable'],
    ['error: error upgrading connection: unable to upgrade connection: Forbidden', 'missing-no-proxy'],
    ['Error from server: error dialing backend: EOF', 'missing-no-proxy'],
    ['Error from server (InternalError): an error on the server ("<html><head>") has prevented', 'missing-no-proxy'],
    ['Get "https://api.corp.example:6443/api": Temporary Redirect', 'missing-no-proxy', 'api.corp.example'],
    ["curl: (7) Unsupported proxy scheme for 'https://10.20.0.8:80'", 'https-scheme'],
    ["curl: (7) Unsupported proxy scheme for 'htp://10.20.0.8:80'", 'bad-proxy-url'],
    ['Proxy is invalid (Excon::Errors::ProxyParseError)', 'bad-proxy-url'],
    ['Failed to establish a socket connection to proxies: ["PROXY 127.0.0.1:8889"]', 'proxy-unreachable'],
    ['Get "https://quay.io/v2/": remote error: tls: handshake failure', 'denied-by-proxy', 'quay.io'],
    ['[WARNING HTTPProxyCIDR]: connection to "10.96.0.0/12" uses proxy "http://10.20.0.8:3128"', 'missing-no-proxy'],
    [
      'Get "https://10.1.1.4:10250/x": proxy error from 127.0.0.1:9345 while dialing 10.1.1.4:10250, code 502: 502 Bad Gateway',
      'not-proxy',
      '10.1.1.4',
    ],
    [
      'pinging container registry 10.4.2.1:5000: invalid status code from registry 502 (Bad Gateway)',
      'missing-no-proxy',
      '10.4.2.1',
    ],
    ['tunneling socket could not be established, cause=connect EHOSTUNREACH 0.0.31.144:80', 'bad-proxy-url'],
    [
      'Liveness probe failed: Get "http://10.132.0.9:8081/": proxyconnect tcp: i/o timeout',
      'missing-no-proxy',
      '10.132.0.9',
    ],
    ['Readiness probe failed: Get "https://10.132.0.9:8443/": Forbidden', 'missing-no-proxy', '10.132.0.9'],
    [
      'Readiness probe failed: Get "https://10.132.0.9:8443/": dial tcp 10.132.0.9:8443: i/o timeout',
      'not-proxy',
      '10.132.0.9',
    ],
    [
      'Head "https://quay.io/v2/": x509: certificate relies on legacy Common Name field',
      'incomplete-certificate',
      'quay.io',
    ],
    ['proxyconnect tcp: x509: certificate relies on legacy Common Name field', 'incomplete-certificate'],
    ['Get "https://hook.a.svc/": x509: certificate relies on legacy Common Name field', 'not-proxy', 'hook.a.svc'],
    ['Get "https://cdn03.quay.io/x": Proxy Authentication Required', 'denied-by-proxy', 'cdn03.quay.io'],
    ['Get "https://quay.io/v2/": Proxy Authentication Required', 'login-needed', 'quay.io'],
    // A registry's own refusal, unlike that of the host to which it sends the client.
    ['GET request to https://quay.io/v2/a/blobs/sha256:ab: 403 Forbidden', 'not-proxy', 'quay.io'],
    ['GET request to https://cdn01.quay.io/sha256/ab/ab12?x=1: 403 Forbidden', 'denied-by-proxy', 'cdn01.quay.io'],
  ].map(([line, cause, destination]) => ({ line, cause, destination })),
)('$line is put down to $cause', ({ line, cause, destination }) => {
  const { causes, wanted } = recognize(line);
  expect([causes[0], wanted?.host]).toEqual([cause, destination]);
});

const PULL = 'Head "https://quay.io/v2/a/manifests/1": x509: certificate signed by unknown authority';
const TO_API = 'Get "https://10.20.30.4:6443/api/v1/nodes": net/http: TLS handshake timeout';

test('a journal gives each symptom once, however it was saved, and says what it does not recognise', () => {
  const journal = [
    'all is well',
    PULL,
    `Jan 1 later: \x1b[31m${PULL}\x1b[0m`,
    'error: the disk is full',
    `${'x'.repeat(1e6)} ${TO_API}`,
  ].join('\r\n');
  for (const input of [journal, Buffer.from(`\ufeff${journal}`, 'utf16le'), journal.replaceAll('\r\n', '\r')])
    expect(cliJson(['explain', '--log', '-'], { input })).toMatchObject({
      symptoms: [
        { line: 2, count: 2, destination: 'quay.io', causes: ['untrusted-ca'] },
        { line: 5, destination: '10.20.30.4', causes: ['missing-no-proxy', 'not-proxy'] },
      ],
      unrecognised: { count: 1, lines: [4] },
    });
  expect(cli(['explain', '--log', '-'], { input: 'error: the disk is full' }).stdout).toMatch(
    /^The line is not recognised/,
  );
  expect(cli(['explain', '--log', '-'], { input: 'http: TLS handshake error from 10.1.1.1:5: EOF' }).stdout).toContain(
    'The proxy is not the cause.',
  );
});

test('with manifests it decides, and names the list and its line', () => {
  expect(symptomsIn(TO_API, OUTAGE)).toMatchObject([
    { causes: ['missing-no-proxy'], lists: [{ goes: 'proxy', list: 'systemProxy.noProxy', file: OUTAGE, line: 26 }] },
  ]);
  const line = read(FLEET_FILE).split('\n').indexOf('    name: green');
  expect(symptomsIn(TO_API, FLEET_FILE)).toMatchObject([
    { causes: ['not-proxy'], lists: [{ goes: 'direct', entry: '10.20.30.0/24', object: { name: 'green' }, line }] },
  ]);
  expect(symptomsIn(TO_API, FLEET_FILE, '--cluster', 'red')[0].lists).toMatchObject([
    { goes: 'proxy', object: { name: 'red' } },
  ]);
  const refused = 'connect ECONNREFUSED gateway.example.com:81';
  const manifests = join(
    scratch({ 'a.yaml': read(OUTAGE).replaceAll(/proxy\.example\.com:\d+/g, 'gateway.example.com:81') }),
    'a.yaml',
  );
  expect([causesIn(refused), causesIn(refused, manifests)]).toEqual([['proxy-not-used'], ['proxy-unreachable']]);
});

test('an API that is meant to go through the proxy is not said to lack an entry', () => {
  const host = 'api.blue.corp.internal';
  const objects = hosted({ publishing: 'Route', apiServer: { host, via: 'proxy' } }).objects;
  const manifests = join(scratch({ 'a.yaml': asYaml(objects) }), 'a.yaml');
  const firstOf = (error, ...paths) => symptomsIn(`Get "https://${host}/healthz": ${error}`, ...paths)[0];
  expect(firstOf('Forbidden').causes[0]).toBe('missing-no-proxy');
  expect(firstOf('Forbidden', manifests).causes).toEqual(['denied-by-proxy']);
  expect(firstOf('Proxy Authentication Required', manifests).causes).toEqual(['login-needed']);
  expect(firstOf('x509: certificate signed by unknown authority', manifests)).toMatchObject({
    causes: ['untrusted-ca'],
    next: expect.stringContaining('exempt'),
  });
});

test('a direct dial that the manifests send to the proxy is put down to a program that does not read them', () => {
  const line = 'Get "https://quay.io/v2/": dial tcp 203.0.113.7:443: connect: network is unreachable';
  expect(symptomsIn(line, OUTAGE)).toMatchObject([
    { causes: ['proxy-not-used', 'not-proxy'], next: expect.stringContaining('does not read those settings') },
  ]);
});

test('no part of a password is shown, wherever the line quotes it', () => {
  const lines = (url) => [
    `parse "${url}": invalid URL escape "%zz"`,
    `bad URI(is not URI?): ${url}`,
    `curl: (5) Unsupported proxy syntax in '${url}'`,
    `Could not resolve proxy: ${url.slice(7)}`,
    `Invalid syntax, ignoring: "HTTP_PROXY=${url}"`,
  ];
  const password = fc
    .array(fc.constantFrom('s3cret', '1', '.', '@', '/', '#', ':', ' ', '%'), { maxLength: 6 })
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(password, (typed) =>
      lines(`http://jo:${typed}@proxy.example.com:8080`).every((line) => recognize(line)?.wanted === undefined),
    ),
  );
});

test.each([
  [['--log', 'gone.log'], '', /gone\.log: cannot be read/],
  [['--log', '-'], '', /is empty/],
  [['--log', '-'], gzipSync(PULL), /zcat/],
  [['--log', '-', '-'], PULL, /Only one/],
  [['--log', '-', '--cluster', 'a'], PULL, /needs a fleet file/],
])('%j is refused', (flags, input, cause) => {
  expect(cli(['explain', ...flags], { input })).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
});

test('a line without a destination is put down to a missing entry only beside manifests that lack one', () => {
  const input = 'Error from server (ServiceUnavailable): the server is currently unable to handle the request';
  const causes = (file) =>
    cliJson(['explain', '--log', '-', join(ROOT, 'examples', file)], { input }).symptoms[0].causes;
  expect(causes('vks-outage.yaml')).toEqual(['missing-no-proxy', 'not-proxy']);
  expect(causes('fleet.yaml')).toEqual(['not-proxy', 'missing-no-proxy']);
});

test('a line that was copied from a chat, with no-break spaces, reads like any other', () => {
  const line = 'Get "https://quay.io/v2/": x509: certificate signed by unknown authority';
  expect(causesIn(line.replaceAll(' ', '\u00a0'))).toEqual(['untrusted-ca']);
});

test.each([[['--log']], [[]]])('an error line in the place of a file, after %j, is not repeated', (flags) => {
  const { code, stderr } = cli(['explain', ...flags, 'Get "https://quay.io": token hunter2: Forbidden']);
  expect([code, stderr.includes('explain --log -'), stderr.includes('hunter2')]).toEqual([2, true, false]);
});
