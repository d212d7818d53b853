/** Each format through the command line: its fault is found at its line, and its mended twin is clean. */
import { join } from 'node:path';
import { EXPORT_FORMATS } from '../../src/export/format-names';
import { cli, cliJson } from '../support/cli';
import { FLEET_FILE, read, scratch } from '../support/files';
import { FORMAT_CASES, P, version } from '../support/formats';
import { mendedText } from '../support/inputs';

// The folder's name shows that values are a controller's, which calls the API server.
const cases = Object.entries(FORMAT_CASES).map(([name, row], index) => [name, `${index}-operator/`, ...row]);
const tree = (which, change = (text) => text) =>
  scratch(
    Object.fromEntries(
      cases.flatMap(([, folder, files]) =>
        Object.entries(version(files, which)).map(([name, text]) => [folder + name, change(text)]),
      ),
    ),
  );
const seriousIn = (cwd) => cliJson(['check', '.'], { cwd }).findings.filter(({ severity }) => severity !== 'info');
const [badTree, fixedTree] = [tree('bad'), tree('bad')];
let bad, good;
beforeAll(() => {
  [bad, good] = [badTree, tree('good')].map(seriousIn);
  cli(['check', '--fix', '.'], { cwd: fixedTree });
});

test.each(cases)('%s', (_, folder, files, rule, severity, which) => {
  const own = (findings) => findings.filter(({ file }) => file.startsWith(folder));
  expect(own(good)).toEqual([]);
  expect(own(bad)).toMatchObject([{ rule, severity }]);
  const [{ message, fix, file, line, column }] = own(bad);
  if (typeof which === 'string') expect(`${message} ${fix}`).toContain(which);
  else expect(own(bad)).toMatchObject([which]);
  const text = read(badTree, file).split('\n')[line - 1];
  expect(text).toMatch(/prox|^env|source:|value:|caBundleRef|literals/i);
  expect(text.charAt(column - 1)).toMatch(/\S/);
});

test.each(cases.filter(([, , , rule]) => /^(invalid-entry|drop-in-syntax|rejected-by-platform)$/.test(rule)))(
  '--fix makes %s its twin, unless the file does not have the value as it is',
  (name, folder, files) => {
    const isHidden = /zipped|switched|escaped|envVar|default$|policy's text/.test(name);
    const wanted = name.includes('must not')
      ? { 'a.yaml': version(files, 'bad')['a.yaml'].replace('*.b', '.b') }
      : version(files, isHidden ? 'bad' : 'good');
    for (const [file, text] of Object.entries(wanted)) expect(read(fixedTree, folder, file)).toBe(text);
  },
);

test('a BOM and CRLF change no finding', () => {
  expect(seriousIn(tree('bad', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`))).toEqual(bad);
});

test('--fix adds an item to a sequence within nested text', () => {
  const text = (more) => `apiVersion: helm.cattle.io/v1
kind: HelmChart
metadata:
  name: cert-manager
  annotations: { cdk8s-noproxy/services: 10.43.0.0/16 }
spec:
  valuesContent: |
    httpsProxy: ${P}
    noProxy:
      - .svc
      - .cluster.local${more}
    last: 1
`;
  expect(mendedText(text(''))).toBe(text('\n      - 10.43.0.1'));
});

test.each(EXPORT_FORMATS)('export as %s is read back, whatever its name', (format) => {
  const input = cli(['export', FLEET_FILE, '--cluster', 'blue', '--format', format]).stdout;
  const cwd = scratch({ out: input.replaceAll('8080', '80800') });
  expect(cli(['check', '-', '--fail-on', 'warning'], { input })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Checked 1 /m),
  });
  expect(cliJson(['check', join(cwd, 'out')]).findings).toContainEqual(
    expect.objectContaining({ severity: 'error', message: expect.stringContaining('port') }),
  );
});

test.each([
  [
    'empty defaults',
    'values.yaml',
    'http_proxy: ""\nhttps_proxy:\nno_proxy: 127.0.0.1,localhost\nhttpProxy: { enabled: true }\n',
  ],
  [
    'other proxies',
    'values.yaml',
    'proxy: { image: a, https: { enabled: true } }\ncasino_proxy: a b\nkube_proxy: ipvs\n',
  ],
  ['a variable that is passed on', 'compose.yaml', 'services: { a: { environment: [NO_PROXY=a.test, HOME] } }'],
  ['a final comma', 'a.sh', 'no_proxy=a.test, curl a.test\n'],
  ['a package', 'package.json', '{"dependencies": {"http-proxy": "^1.18.1", "https-proxy": "0.0.2"}}'],
  ['a sample', 'a.env', 'HTTPS_PROXY=http://USER:PASSWORD@PROXY_HOST:PORT\nHTTP_PROXY=http://((host)):{port}\n'],
  ["a pipeline's variables", 'ci.yml', `jobs:\n  a:\n    env:\n      HTTPS_PROXY: ${P}\n`],
  [
    'values from elsewhere',
    'a.yaml',
    `apiVersion: a.test/v1\nkind: HelmRelease\nspec:\n  valuesFrom: [{ name: a }]\n  values: { https_proxy: '${P}' }\n`,
  ],
  [
    'what is computed',
    'a.sh',
    'export https_proxy="$(cat a)" no_proxy=$no_proxy,`hostname -I`\necho "set no_proxy=a, b"\n',
  ],
])('%s is no fault', (_, name, text) => {
  expect(cli(['check', '.', '--fail-on', 'warning'], { cwd: scratch({ [name]: text }) }).code).toBe(0);
});
