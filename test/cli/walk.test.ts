/** `check .` in a repository. */
import { chmodSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { applyPatch } from 'diff';
import { CLI, cli, cliJson, execute } from '../support/cli';
import { hosted } from '../support/clusters';
import { incident, read, scratch } from '../support/files';

const [BAD, GOOD] = ['bad', 'good'].map((which) => incident('openshift-proxy-wildcard-domain', which));
const check = (files, ...flags) => cli(['check', '.', ...flags], { cwd: scratch(files) });
const filesIn = (cwd, ...parameters) => [
  ...new Set(cliJson(['check', ...parameters], { cwd }).findings.map(({ file }) => file)),
];

/** Root may read and write anything, so the command becomes nobody. It starts as root, as Node may lie in root's home. */
function asUser(cwd, ...parameters) {
  chmodSync(cwd, 0o777);
  const drop = 'data:text/javascript,process.setgroups([]);process.setgid(65534);process.setuid(65534)';
  return execute(process.execPath, [...(process.getuid() === 0 ? ['--import', drop] : []), CLI, ...parameters], {
    cwd,
  });
}

test('what has nothing to do with a proxy changes not a byte of the report', () => {
  const unrelated = {
    'chart/templates/a.yaml': 'kind: Pod\n{{- if .Values.a }}\n',
    'broken.yaml': 'apiVersion: v1\nkind: [\n',
    'web.yaml':
      'apiVersion: v1\nkind: Pod\nmetadata: { name: kube-proxy }\nspec: { containers: [{ name: a, envFrom: [{ secretRef: { name: b } }] }] }\n',
    'cluster.yaml':
      'apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: { name: a }\nspec: { controlPlaneRef: { kind: KubeadmControlPlane, name: a } }\n',
    'package.json': '{"dependencies": {"cdk8s-noproxy": "file:vendor/a.tgz"}}',
    'package.json.tmpl': '{"cdk8s-noproxy": "{{ version }}"}',
    'README.md': 'export HTTP_PROXY=http://a:b\n',
    'a.bin': Buffer.from('\0\0\0\0HTTP_PROXY=http://a:1'),
    'deep.json': '['.repeat(100_000),
  };
  expect(check({ 'a.yaml': GOOD, ...unrelated }, '--fail-on', 'info')).toEqual(
    check({ 'a.yaml': GOOD }, '--fail-on', 'info'),
  );
  expect([check(unrelated).code, check(unrelated, '--fail-on', 'info').code]).toEqual([0, 1]);
});

test('a file that sets a proxy and is not judged is named, as an info', () => {
  const files = {
    'a.conf.j2': 'Environment="HTTP_PROXY={{ proxy }}"\n',
    'b/templates/c.yaml': '{{- if .Values.a }}\n- name: HTTPS_PROXY\n  value: {{ .Values.a }}\n{{- end }}\n',
    'c.tf': '# A\nhttps_proxy = "http://p.test:1"\n',
    'd.yaml': 'https_proxy: http://p.test:1\na: [\n',
  };
  const { code, stdout } = check(files, '--format', 'json');
  expect(code).toBe(0);
  expect(
    JSON.parse(stdout).findings.map(({ file, line, severity, rule }) => `${file}:${line} ${severity} ${rule}`),
  ).toEqual(['a.conf.j2:1', 'b/templates/c.yaml:2', 'c.tf:2', 'd.yaml:1'].map((place) => `${place} info not-judged`));
  expect(check({ 'a.yaml': `${GOOD} noProxy: [` }).code).toBe(2);
});

describe('the inputs of tests', () => {
  const skipped = [
    'pkg/testdata/a.yaml',
    'web/test/a.yaml',
    'chart/ci/a.yaml',
    'tests/a.yaml',
    'e2e/fixtures/a.yaml',
    'a_test.yaml',
  ];
  const checked = [
    'clusters/e2e/a.yaml',
    'clusters/test/a.yaml',
    'infra/tests/a.yaml',
    'site/test/a.yaml',
    'site/values_test.yaml',
  ];
  const cwd = scratch({
    ...Object.fromEntries([...skipped, ...checked].map((name) => [name, BAD])),
    'web/go.mod': 'module a\n',
    'a_test.go': 'package a\n',
    'chart/Chart.yaml': 'name: a\n',
    'infra/prod/a.yaml': GOOD,
    'tests/unrelated.yaml': 'a: b\n',
  });

  test('are skipped and counted, while an environment of such a name is checked', () => {
    expect(filesIn(cwd, '.')).toEqual(checked);
    expect(cli(['check', '.'], { cwd }).stdout).toContain(
      'Not checked: 6 test files (a_test.yaml, chart/ci, e2e and 3 more)',
    );
    expect(cli(['explain', 'pkg'], { cwd }).stderr).toContain('Skipped the test files in pkg/testdata');
  });

  test('are checked when named, also next to the folder that holds them', () => {
    expect(filesIn(cwd, 'e2e', 'a_test.yaml')).toEqual(['e2e/fixtures/a.yaml', 'a_test.yaml']);
    expect(filesIn(cwd, 'pkg', 'pkg/testdata')).toEqual(['pkg/testdata/a.yaml']);
  });

  test('are not lost to import', () => {
    const root = scratch({ 'in/tests/a.json': JSON.stringify(hosted().objects) });
    cli(['import', 'in', '--out', 'out'], { cwd: root });
    expect(read(root, 'out/fleet.yaml')).toContain('name: blue');
  });
});

test('what was not checked is one line, whose advice fits, and --verbose has the details', () => {
  const template = '{{- if .Values.a }}\nhttps_proxy: http://p.test:1\n{{- end }}\n';
  const [jinja, chart] = [{ 'a.j2': template }, { 'c/Chart.yaml': 'name: c\n', 'c/templates/a.yaml': template }];
  expect(check({ 'a.yaml': GOOD, ...jinja, 'b.j2': 'HTTP_PROXY={{ a }}\n' }).stdout).toMatch(
    /^Checked .*\nNot checked: 2 templates \(a\.j2\).*--verbose.*\n$/,
  );
  expect(check(jinja, '--verbose').stdout).toMatch(/^a\.j2:2:1: info(?![^]*helm)/);
  expect(check(chart, '--verbose').stdout).toContain('helm template c | cdk8s-noproxy check -');
});

test('a file that sets no proxy never fails the run, and one that does and is broken always', () => {
  const pod = (labels, name) =>
    `apiVersion: v1\nkind: Pod\nmetadata: { labels: ${labels} }\nenv:\n- name: ${name}\n  value: http://p.test:1\n`;
  const overlap = (proxy) =>
    `apiVersion: v1\nbaseDomain: a.test\nmetadata: { name: a }\nproxy: ${proxy}\nnetworking:\n  machineNetwork: [{ cidr: 10.0.0.0/16 }]\n  serviceNetwork: [10.0.0.0/16]\n`;
  const texts = [
    [pod('{ a: ${A} }', 'HTTPS_PROXY'), 0],
    [pod('{ a: [', 'REST_PROXY_URL'), 0],
    [pod('{ a: [', 'HTTPS_PROXY'), 2],
    [Buffer.from('a: b\nc: d\n', 'utf16le'), 0],
    [overlap("{ httpProxy: '', noProxy: a.test }"), 0],
    [overlap("{ httpProxy: 'http://p.test:1', noProxy: a.test }"), 1],
  ];
  expect(texts.map(([text]) => check({ 'a.yaml': text }).code)).toEqual(texts.map(([, code]) => code));
});

test('a pod that gets only a CA is checked in a folder too', () => {
  const container = `{ name: a, env: [{ name: SSL_CERT_FILE, value: /c/b.pem }], volumeMounts: [{ name: c, mountPath: /c }] }`;
  const cwd = scratch({
    'a.yaml': `apiVersion: v1\nkind: Pod\nmetadata: { name: a }\nspec:\n  containers: [${container}]\n  volumes: [{ name: c, configMap: { name: c } }]\n`,
    'c.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: c }\ndata: { other: a }\n',
  });
  expect(cliJson(['check', '.'], { cwd }).findings).toMatchObject([{ rule: 'ca-key', severity: 'warning' }]);
});

test('a name that two files define pairs nothing', () => {
  const capi = (kind, spec, group = '') =>
    `apiVersion: ${group}cluster.x-k8s.io/v1beta1\nkind: ${kind}\nmetadata: { name: a }\nspec: ${JSON.stringify(spec)}\n---\n`;
  const ref = (group, kind) => ({ apiVersion: `${group}.cluster.x-k8s.io/v1beta1`, kind, name: 'a' });
  const dropIn = {
    path: '/etc/systemd/system/containerd.service.d/p.conf',
    content: '[Service]\nEnvironment=HTTPS_PROXY=http://p.test:1\n',
  };
  const plane = (files) =>
    capi('Cluster', { controlPlaneRef: ref('controlplane', 'KubeadmControlPlane') }) +
    capi('KubeadmControlPlane', { kubeadmConfigSpec: { files } }, 'controlplane.');
  const bootstrap = { configRef: ref('bootstrap', 'KubeadmConfigTemplate') };
  const pool =
    capi('MachineDeployment', { clusterName: 'a', template: { spec: { bootstrap } } }) +
    capi('KubeadmConfigTemplate', { template: { spec: {} } }, 'bootstrap.');
  const isBlamed = (more) =>
    cliJson(['check', '.'], { cwd: scratch({ 'a.yaml': plane([dropIn]), 'b.yaml': pool, ...more }) }).findings.some(
      ({ rule }) => rule === 'unproxied-pool',
    );
  expect([{}, { 'c.yaml': plane([]) }, { 'c.yaml': pool }].map(isBlamed)).toEqual([true, false, false]);
  const proxied = pool.replace('{"template":{"spec":{}}}', JSON.stringify({ template: { spec: { files: [dropIn] } } }));
  expect(check({ 'a.yaml': pool, 'b.yaml': proxied }).stdout).not.toContain('missing-proxy');
});

test('.gitignore counts as it does for Git, unless what it hides is named', () => {
  const names = [
    'a.yaml',
    'a.gen.yaml',
    'dist/a.yaml',
    'sub/a.yaml',
    'sub/b.gen.yaml',
    'sub/keep.gen.yaml',
    'sub/own.yaml',
  ];
  const cwd = scratch({
    '.git/HEAD': '',
    '.gitignore': 'dist/\r\n*.gen.yaml\r\n',
    'sub/.gitignore': '!keep.*\n/own.yaml\n',
    ...Object.fromEntries(names.map((name) => [name, BAD])),
  });
  expect(filesIn(cwd, '.')).toEqual(['a.yaml', 'sub/a.yaml', 'sub/keep.gen.yaml']);
  expect(filesIn(cwd, 'sub/')).toEqual(['sub/a.yaml', 'sub/keep.gen.yaml']);
  expect(filesIn(cwd, 'dist', 'a.gen.yaml')).toEqual(['dist/a.yaml', 'a.gen.yaml']);
});

test('--exclude leaves paths out of check, explain and diff', () => {
  const cwd = scratch({ 'r/a.yaml': GOOD, 'r/test/b.yaml': BAD, 'old/a.yaml': GOOD });
  for (const pattern of ['test', 'test/**', 'r/test/', './r/test', '**/b.*', join(cwd, 'r/test')])
    expect([pattern, cli(['check', 'r', '--exclude', 'x', '--exclude', pattern], { cwd }).code]).toEqual([pattern, 0]);
  expect(filesIn(cwd, 'r/test/b.yaml', '--exclude', 'b.yaml')).toEqual([]);
  expect(filesIn(cwd, 'r')).toEqual(['r/test/b.yaml']);
  expect(cliJson(['explain', 'r', '--exclude', 'test'], { cwd }).clusters).toHaveLength(1);
  expect(cliJson(['diff', 'old', 'r', '--exclude', 'test'], { cwd }).changes).toEqual([]);
});

test('a folder that cannot be opened is exit code 2, and a link that leads nowhere is nothing', () => {
  const cwd = scratch({ 'a.yaml': GOOD, 'prod/a.yaml': GOOD });
  symlinkSync('gone/a.yaml', join(cwd, 'b.yaml'));
  expect(asUser(cwd, 'check', '.').code).toBe(0);
  chmodSync(join(cwd, 'prod'), 0);
  expect(asUser(cwd, 'check', '.')).toMatchObject({ code: 2, stderr: expect.stringContaining('prod: cannot be read') });
  chmodSync(join(cwd, 'prod'), 0o755);
});

test('a comment acknowledges a rule for its document, or from the head for its file', () => {
  const [values, comment] = [
    'https_proxy: http://p.test:1\n',
    '# cdk8s-noproxy/acknowledge.missing-destination: the chart adds it\n',
  ];
  const linesOf = (text) =>
    cliJson(['check', '.'], { cwd: scratch({ 'values.yaml': text }) }).findings.map(
      ({ line, rule }) => `${line} ${rule}`,
    );
  expect(linesOf(`${values}---\n${comment}${values}`)).toEqual(['1 missing-destination']);
  expect(linesOf(`${comment}---\n${values}---\n${values}`)).toEqual([]);
  expect(linesOf(comment.replace(/: .*/, '') + values)).toEqual(['2 missing-destination', '1 invalid-annotation']);
  expect(
    check({ 'a.j2': '{# cdk8s-noproxy/acknowledge.not-judged: rendered in CI #}\nHTTP_PROXY={{ a }}\n' }).stdout,
  ).not.toContain('a.j2');
});

describe('--fix', () => {
  test('shows its edits and what they roll, and writes nothing, with --dry-run', () => {
    const cwd = scratch({ 'a.yaml': BAD });
    const { code, stdout, stderr } = cli(['check', '--fix', '--dry-run', '.'], { cwd });
    expect([code, read(cwd, 'a.yaml'), readdirSync(cwd)]).toEqual([1, BAD, ['a.yaml']]);
    expect(applyPatch(BAD, stdout.slice(0, stdout.search(/^a\.yaml:/m)))).toBe(GOOD);
    expect(stderr).toContain('rolls its nodes');
  });

  test('shows no neighbour of an edit that may be secret', () => {
    const files = {
      'a.env': 'HTTPS_PROXY=http://jo:s3cret@p.test:1\nNO_PROXY=http://a.test\nDB=s3cret\n',
      'b.env': 'https_proxy=http://p.test:1\nno_proxy=http://a.test\nDB=s3cret\n',
    };
    const { stdout, stderr } = check(files, '--fix', '--dry-run');
    expect(stdout).toMatch(/^\+NO_PROXY=a\.test$/m);
    expect(stdout + stderr).not.toContain('s3cret');
  });

  test('leaves a SOPS file and a link out of the tree alone, and goes on past a file that it cannot write', () => {
    const sops = `${BAD}sops:\n  mac: ENC[AES256_GCM,data:a]\n`;
    const root = scratch({ 'out.yaml': BAD, 'r/a.yaml': BAD, 'r/b.yaml': BAD, 'r/c.yaml': sops });
    const cwd = join(root, 'r');
    symlinkSync('../out.yaml', join(cwd, 'd.yaml'));
    chmodSync(root, 0o777);
    chmodSync(join(cwd, 'a.yaml'), 0o444);
    for (const name of ['b.yaml', 'c.yaml', 'd.yaml']) chmodSync(join(cwd, name), 0o666);
    const { code, stderr } = asUser(cwd, 'check', '--fix', '.');
    expect(['a', 'b', 'c', 'd'].map((name) => read(cwd, `${name}.yaml`))).toEqual([BAD, GOOD, sops, BAD]);
    expect([code, stderr]).toEqual([
      2,
      expect.stringMatching(/c\.yaml is left alone, as SOPS[^]*d\.yaml is left alone[^]*a\.yaml is unchanged/),
    ]);
  });
});

describe('reports', () => {
  const fleet = Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`site-${index}.yaml`, BAD]));

  test('text shows equal findings once, with each place', () => {
    const { stdout } = check(fleet);
    expect(stdout.split('\n').length).toBeLessThan(25);
    for (const name of Object.keys(fleet)) expect(stdout).toContain(`${name}:`);
  });

  test("GitHub's log names the file and the object", () => {
    expect(check({ 'a.yaml': BAD }, '--format', 'github').stdout).toMatch(
      /::.*%0AAt a\.yaml:\d+:\d+, in Proxy cluster\n/,
    );
  });

  test('SARIF fits its schema, and a fingerprint outlives a move of its line', () => {
    const sarifOf = (text) =>
      JSON.parse(
        check({ 'a.yaml': text, 'b.tf': 'no_proxy = "localhost"', 'c.yaml': `${GOOD} [` }, '--format', 'sarif').stdout,
      );
    const { $schema, id, ...schema } = JSON.parse(
      read(require.resolve('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json')),
    );
    const validate = new Ajv({ strict: false, validateFormats: false, unicodeRegExp: false }).compile(schema);
    const sarif = sarifOf(BAD);
    expect([validate(sarif), validate.errors]).toEqual([true, null]);
    expect(validate({ ...sarif, runs: [{ ...sarif.runs[0], results: [{ level: 'info' }] }] })).toBe(false);
    const prints = ({ runs }) =>
      runs[0].results.map(({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash);
    expect(new Set(prints(sarif)).size).toBe(2);
    expect(prints(sarifOf(`\n\n${BAD}`))).toEqual(prints(sarif));
    for (const rule of sarif.runs[0].tool.driver.rules) expect(rule.fullDescription.text.length).toBeLessThan(1024);
  });
});

test('more findings than a small heap holds are refused by name', () => {
  const cwd = scratch({ 'all.yaml': Array(10_000).fill('https_proxy: http://p.test:1\n').join('---\n') });
  expect(cli(['check', 'all.yaml'], { cwd, env: { NODE_OPTIONS: '--max-old-space-size=64' } })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/all\.yaml: .*limit of \d+/),
  });
});
