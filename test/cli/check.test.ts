import { symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { dump, loadAll } from 'js-yaml';
import { cli, cliJson, succeed } from '../support/cli';
import { FLEET_FILE, incident, read, ROOT, scratch } from '../support/files';

const BAD = incident('vks-api-endpoint-not-exempt');
const [cluster] = loadAll(BAD);
const inFolder = (files, ...parameters) => cli(['check', '.', ...parameters], { cwd: scratch(files) });
const errorsIn = (input) => cliJson(['check', '-'], { input }).findings.filter(({ severity }) => severity === 'error');
const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=512' };

test('the text shows the line, the fix beneath it, and what was checked', () => {
  const { code, stdout } = inFolder({ 'a.yaml': BAD });
  expect(code).toBe(1);
  expect(stdout).toContain(`a.yaml:33:13: error [missing-destination] in Cluster team-a/orders
  Nodes connect to the API server at 10.60.4.10:6443 through the proxy, so they never join.
  33 |             noProxy:
     |             ^
  Fix: Add 10.60.4.10 to systemProxy.noProxy.
`);
  expect(stdout).toMatch(
    /\nChecked 1 cluster and 0 workloads, 1 with a proxy, in 1 file: 1 error, 0 warnings, 2 infos\./,
  );
});

test('nothing found differs from nothing read', () => {
  expect(
    inFolder({ 'a.yaml': incident('workload-node-ignores-cidr', 'good').replace(/10\.96\.0\.0\/12,/g, '') }),
  ).toMatchObject({ code: 0, stdout: expect.stringContaining('nothing found') });
  const other = {
    'ci.yml': 'on: push\nrun: ${{ a }}\n',
    'stack.yaml': 'a: !Ref b\nc: !!python/tuple [1]\n',
    'tsconfig.json': '{ // a\n}',
    'empty.yaml': '',
    'a.txt': ': [',
  };
  expect(inFolder(other)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Nothing was checked'),
    stderr: '',
  });
  expect(cli(['check', '-'], { input: '' })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('standard input is empty'),
  });
});

test.each([
  ['a BOM and CRLF', `\ufeff${BAD.replaceAll('\n', '\r\n')}`, 33],
  ['UTF-16', Buffer.from(`\ufeff${BAD}`, 'utf16le'), 33],
  ['big-endian UTF-16', Buffer.from(`\ufeff${BAD}`, 'utf16le').swap16(), 33],
  ['Latin-1', Buffer.from(`# caf\xe9\n${BAD}`, 'latin1'), 34],
  ['several documents', `%YAML 1.2\n---\na: 1\n...\n--- # b\n\n---\n${BAD}`, 40],
  ['a List', `kind: List\nitems:\n- ${BAD.replaceAll('\n', '\n  ')}`, 35],
  ['JSON', JSON.stringify({ kind: 'List', items: [cluster] }), 1],
  ['a repeated key', `kind: Secret\n${BAD}`, 34],
  ['a comment on the marker', `a: 1\n---# b\n${BAD}`, 35],
  ['a BOM after the marker', `a: 1\n---\n\ufeff${BAD}`, 35],
  ['JSON values', `{"a": "}{"}\n\n{"b": 1} ${JSON.stringify(cluster)}\n`, 3],
  [
    'a typed list',
    JSON.stringify({
      apiVersion: cluster.apiVersion,
      kind: 'ClusterList',
      items: [{ metadata: cluster.metadata, spec: cluster.spec }],
    }),
    1,
  ],
  ['brackets without indentation', `x:\n  y: [ # z\n  "a"\n  ]\n  "z": '[\n  ]'\n${BAD}`, 39],
  ['a merge key', `x: &proxy\n  noProxy: [a]\n${BAD.replace(/noProxy:[^]*/, '<<: *proxy\n')}`, 2],
])('%s gives the same finding, at its line', (_, input, line) => {
  expect(errorsIn(input)).toMatchObject([
    {
      rule: 'missing-destination',
      object: { kind: 'Cluster', name: 'orders', namespace: 'team-a' },
      file: '<stdin>',
      line,
    },
  ]);
});

test.each([
  ['YAML', (value) => dump(value, { noRefs: true, noArrayIndent: true })],
  ['JSON', (value) => JSON.stringify(value, null, 4)],
])('in a large %s dump each finding has its own line', (_, write) => {
  const text = write({
    kind: 'List',
    items: Array.from({ length: 400 }, (__, index) => ({ ...cluster, metadata: { name: `c${index}` } })),
  });
  const lines = text
    .split('\n')
    .flatMap((line, index) => (line.includes('noProxy') ? [[index + 1, line.search(/\S/) + 1]] : []));
  expect(errorsIn(text).map(({ line, column }) => [line, column])).toEqual(lines);
});

test('references are followed across files', () => {
  const [proxy, configMap] = incident('openshift-proxy-ca-wrong-key').split(/^---\n/m);
  expect(inFolder({ 'a/proxy.yaml': proxy, 'b/ca.yaml': configMap }).stdout).toMatch(
    /^b\/ca\.yaml:7:3: error \[ca-key\]/,
  );
});

test('what cannot be read is named, and the rest is still checked', () => {
  const files = {
    'a.yaml': 'a: 1\n---\nb: [\n  c: d\ne: f\n',
    'b.yaml': BAD,
    'c.yaml': 'kind: Pod\n{{- if .Values.a }}\nb: c\n{{- end }}\n',
    'd.yaml': 'kind: Pod\nname: {{ .Values.name }}\n',
  };
  const { code, stdout, stderr } = inFolder(files, 'gone.yaml', 'a.yaml', 'c.yaml', 'd.yaml');
  expect(code).toBe(2);
  expect(stderr).toMatch(
    /gone\.yaml: cannot be read[^]*a\.yaml:5: not valid YAML[^]*c\.yaml:2: this is a template.*Render it first[^]*d\.yaml:2: this is a template/,
  );
  expect(stdout).toMatch(/10\.60\.4\.10[^]*4 files could not be read/);
});

test.each([
  ['nesting', '['.repeat(100_000), /nested deeper/],
  ['nesting in JSON', '['.repeat(100_000) + ']'.repeat(100_000), /nested deeper/],
  ['an alias to itself', '&a [*a]', /refers to itself/],
  [
    'aliases',
    Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [${n ? Array(9).fill(`*a${n}`) : 1}]`).join('\n'),
    /aliases expand/,
  ],
  ['values', `[${'{},'.repeat(8_000_000)}]`, /lines and values/],
])('too much %s is refused', (_, input, cause) => {
  expect(cli(['check', '-'], { input, env: SMALL_HEAP })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(cause),
  });
});

test.each([
  [`\`\`\`yaml\n${BAD}\`\`\`\n`, /:1: .*Markdown fence/],
  [BAD.replace('kind: ', 'kind:\u00a0'), /:2: .*no-break space/],
  [BAD.replace('kind: Cluster', 'kind: cluster'), /:2: "cluster" cannot be a kind/],
  ['version: 1\nclusters: []\nclusters: []\n', /:3: .*duplicated mapping key/],
])('slip %# is named, and not passed over', (input, cause) => {
  expect(cli(['check', '-'], { input })).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
});

test('an endless list gives a bounded report', () => {
  const noProxy = Array.from({ length: 100_000 }, (_, index) => `*.a${index}.test`).join();
  const input = JSON.stringify({
    apiVersion: 'config.openshift.io/v1',
    kind: 'Proxy',
    metadata: { name: 'cluster' },
    spec: { httpsProxy: 'http://proxy:1', noProxy },
  });
  expect(cliJson(['check', '-'], { input, env: SMALL_HEAP }).findings).toHaveLength(100);
});

test('one huge value does not exhaust a small heap', () => {
  const input = BAD.replace('- .svc', `- "${'a'.repeat(20_000_000)}"`);
  expect(cli(['check', '-'], { input, env: SMALL_HEAP })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('10.60.4.10'),
  });
});

test('a huge file is refused unread, and a cycle of links ends', () => {
  const cwd = scratch({ 'huge.yaml': 'noProxy: a\n'.repeat(50_000), 'a/b.yaml': BAD });
  truncateSync(join(cwd, 'huge.yaml'), 2 ** 31);
  symlinkSync('..', join(cwd, 'a', 'up'));
  symlinkSync('self.yaml', join(cwd, 'self.yaml'));
  expect(cli(['check', '.'], { cwd, env: SMALL_HEAP })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^error: huge\.yaml: .*limit of \d+ MiB.*\n$/),
    stdout: expect.stringContaining('Checked 1 cluster'),
  });
});

test('--fail-on sets the exit code, and wrong usage gives 2', () => {
  const input = incident('vks-https-scheme-for-plain-proxy');
  const codes = [[], ['--fail-on', 'warning'], ['--fail-on', 'never'], ['--load-balancers', 'x'], ['--fix']].map(
    (flags) => cli(['check', '-', ...flags], { input }).code,
  );
  expect([...codes, cli([]).code, cli(['chek']).code]).toEqual([0, 1, 2, 2, 2, 2, 2]);
});

test('SARIF and GitHub annotations carry the place', () => {
  const { version, runs } = JSON.parse(inFolder({ 'a b.yaml': BAD }, '--format', 'sarif').stdout);
  const [result] = runs[0].results;
  expect([version, result.level, runs[0].tool.driver.rules[result.ruleIndex].id]).toEqual([
    '2.1.0',
    'error',
    'missing-destination',
  ]);
  expect(result.locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: 'a%20b.yaml' },
    region: { startLine: 33, startColumn: 13, endLine: 33, endColumn: 14 },
  });
  expect(inFolder({ 'a,b.yaml': BAD }, '--format', 'github').stdout).toMatch(
    /^::error file=a%2Cb\.yaml,line=33,col=13,title=missing-destination::Nodes .*%0AFix: Add/,
  );
});

describe.each([
  ['check', 'text'],
  ['check', 'json'],
  ['check', 'sarif'],
  ['check', 'github'],
  ['explain', 'text'],
  ['explain', 'json'],
  ['explain', 'markdown'],
])('%s as %s', (command, format) => {
  const report = (input) => cli([command, '-', '--format', format], { input }).stdout;

  test('shows no password', () => {
    const input = [
      incident('workload-proxy-password-in-manifest'),
      incident('kubeadm-percent-in-systemd-drop-in'),
      BAD.replaceAll('http://', 'http://jo:a placeholder/#@'),
    ].join('---\n');
    const output = report(input.replaceAll('placeholder', 's3cret'));
    expect(output).toContain('10.60.4.10');
    expect(output).not.toContain('s3cret');
  });

  test('keeps control characters and markup as text', () => {
    const nasty = '"\\e[2J\\x9b\\u202e\\n::error::<img>|`x`"';
    const output = report(
      BAD.replace('orders', nasty).replace(
        '- .svc',
        `- ${nasty}\n              - "\\e[2J\\n::error::"\n              - "\\e[2J"`,
      ),
    );
    expect(output).toContain('2J');
    expect(output.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(output).not.toMatch(format === 'markdown' ? /<img>|[^\\]`x/ : /^::error::/m);
  });
});

test('a fleet file is checked as what it describes', () => {
  expect(cli(['check', FLEET_FILE])).toMatchObject({ code: 0, stdout: expect.stringContaining('Checked 5 clusters') });
});

test('check loads neither cdk8s nor the slow parser, and nothing that it runs imports zod', () => {
  const { stderr } = cli(['check', '-'], {
    input: incident('openshift-proxy-wildcard-domain', 'good'),
    env: { NODE_DEBUG: 'module' },
  });
  expect(stderr).toMatch(/load ".*main\.js"/);
  expect(stderr).not.toMatch(/load ".*node_modules/);
  // In the bundle, what is imported on demand is run on demand.
  const entryPoints = ['cli/main', 'check/command'].map((name) => join(ROOT, 'src', `${name}.ts`));
  const bundle = `require('esbuild').buildSync(${JSON.stringify({ entryPoints, bundle: true, platform: 'node', packages: 'external', outdir: 'unused', write: false, metafile: true })}).metafile.inputs`;
  // Through a file, as node -p may end before a full pipe has taken all that it printed.
  const file = join(scratch(), 'inputs.json');
  succeed(process.execPath, ['-e', `fs.writeFileSync(process.argv[1], JSON.stringify(${bundle}))`, file], {
    cwd: ROOT,
  });
  const inputs = JSON.parse(read(file));
  const loaded = new Set(['src/cli/main.ts', 'src/check/command.ts']);
  for (const path of loaded)
    for (const each of inputs[path]?.imports ?? []) if (each.kind === 'import-statement') loaded.add(each.path);
  expect(loaded).toContain('js-yaml');
  expect(loaded).not.toContain('zod');
});

test.each(['check', 'explain', 'init', 'synth', 'import', 'diff', 'export', 'inject', 'allowlist', 'probe'])(
  '%s --help has an example',
  (command) => {
    expect(cli([command, '--help'])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(new RegExp(`Example:\n.*cdk8s-noproxy ${command} `)),
    });
  },
);
