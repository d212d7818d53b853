import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cli, execute } from '../support/cli';
import { CA_FILE, read, ROOT, scratch } from '../support/files';

/** Runs a starter's app against this checkout. The package suite installs each for real. */
function synthesize(folder) {
  if (mkdirSync(join(folder, 'node_modules'), { recursive: true })) {
    symlinkSync(ROOT, join(folder, 'node_modules', 'cdk8s-noproxy'));
    symlinkSync(join(ROOT, 'node_modules', 'cdk8s'), join(folder, 'node_modules', 'cdk8s'));
  }
  const options = { cwd: folder };
  return existsSync(join(folder, 'main.ts'))
    ? execute(process.execPath, [require.resolve('tsx/cli'), 'main.ts'], options)
    : cli(['synth', 'fleet.yaml'], options);
}

test.each(['hosted-cluster', 'vks', 'kubeadm', 'workload', 'fleet', 'fleet --kind vks', 'fleet --kind kubeadm'])(
  'the %s starter has the answers, marks the examples, and checks clean',
  (starter) => {
    const [template, ...kind] = starter.split(' ');
    const folder = join(scratch(), 'new');
    const flags = [
      '--http-proxy',
      'http://10.1.1.1:3128',
      '--no-proxy',
      '*.Site.test',
      '--ca',
      CA_FILE,
      '--name',
      'mine',
      ...kind,
    ];
    expect(cli(['init', template, folder, ...flags], { env: { https_proxy: 'http://shell.test:1' } }).code).toBe(0);
    const source = read(folder, template === 'fleet' ? 'fleet.yaml' : 'main.ts');
    expect(source).toMatch(/'http:\/\/10\.1\.1\.1:3128',?\n.*\['\.site\.test'\][^]*services: .* EXAMPLE/);
    expect(source + read(folder, 'README.md') + read(folder, 'package.json')).not.toMatch(/\{\{|shell\.test/);
    expect(readdirSync(folder)).toEqual(
      expect.arrayContaining(['.gitignore', 'README.md', 'cdk8s.yaml', 'package.json', 'proxy-ca.pem', 'vendor']),
    );
    // With a real proxy it is no demo, so each marked line is named until its value or its mark is gone.
    const file = join(folder, template === 'fleet' ? 'fleet.yaml' : 'main.ts');
    const marked = source.split('\n').flatMap((line, index) => (line.endsWith(' EXAMPLE') ? index + 1 : []));
    const refused = synthesize(folder);
    expect(refused.code).toBe(1);
    expect(
      Array.from(refused.stderr.matchAll(/\.(?:ts|yaml):(\d+):.*example-value/g), ([, line]) => Number(line)),
    ).toEqual(marked);
    expect(existsSync(join(folder, 'dist'))).toBe(false);
    writeFileSync(file, source.replace(/ (#|\/\/) EXAMPLE$/gm, ''));
    expect(synthesize(folder).code).toBe(0);
    expect(cli(['check', join(folder, 'dist'), '--fail-on', 'warning'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('1 with a proxy'),
    });
  },
);

test.each([
  ['fleet --kind vks --login placeholder', 'kind: Cluster', 'http://<path:secret/data/proxy#login>@proxy'],
  ['fleet --kind kubeadm --login secret', 'kind: KubeadmControlPlane', 'name: proxy-login'],
  ['hosted-cluster --login placeholder', 'kind: HostedCluster', 'http://<path:secret/data/proxy#login>@proxy'],
  ['workload --login secret', 'kind: Deployment', 'name: proxy-login'],
])('init %s reaches the manifests', (command, ...texts) => {
  const cwd = scratch();
  expect([cli(['init', ...command.split(' ')], { cwd }).code, synthesize(cwd).code]).toEqual([0, 0]);
  const output = readdirSync(join(cwd, 'dist'))
    .map((name) => read(cwd, 'dist', name))
    .join();
  for (const text of texts) expect(output).toContain(text);
});

test('when a write fails midway, neither a file nor a folder is left', () => {
  const cwd = scratch();
  symlinkSync('nowhere', join(cwd, '.github'));
  expect(cli(['init', 'fleet'], { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining('Cannot write') });
  expect(readdirSync(cwd)).toEqual(['.github']);
});

test('it overwrites nothing', () => {
  const folder = scratch({ 'README.md': 'mine' });
  expect(cli(['init', 'vks', folder])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('already has README.md'),
  });
  expect([readdirSync(folder), read(folder, 'README.md')]).toEqual([['README.md'], 'mine']);
});

test.each([
  [
    ['vks', '--pods', '10.0.0.1/8', '--ca', 'gone.pem', '--http-proxy', 'proxy'],
    /--http-proxy: .*\n--ca: .*\n--pods: .*host bits/,
  ],
  [['vks', '--api-host', 'a.test'], /does not use that flag/],
  [['kubeadm', '--machines', '192.168.1.0/24'], /do not work together[^]*overlaps/],
  [['fleet', '--http-proxy', 'http://jo:s3cret@proxy:1'], /^(?![^]*s3cret).*Remove the login/],
  [['vks', '--kind', 'kubeadm'], /init fleet --kind kubeadm/],
  [['fleet', '--login', 'secret'], /Use --login placeholder/],
  [['kubeadm', '--login', 'jo:s3cret'], /^(?![^]*s3cret).*--login: .*placeholder/],
  [['eks'], /Allowed choices are hosted-cluster/],
])('%j is refused before anything is written', (parameters, cause) => {
  const cwd = scratch();
  expect(cli(['init', ...parameters], { cwd })).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
  expect(readdirSync(cwd)).toEqual([]);
});

test.each([
  [
    'one value is changed under its mark',
    (text) => text.replace('10.128.0.0/14', '10.64.0.0/14'),
    /^(?![^]*10\.64)[^]*"blue" is still/,
  ],
  [
    'one value is replaced with its mark',
    (text) => text.replace('example.com # EXAMPLE', 'example.org'),
    /"blue" is still/,
  ],
  [
    'only the proxy is forgotten',
    (text) => text.replace(/(?<!:8080') # EXAMPLE$/gm, ''),
    /8080" is still[^]*has 1 problem/,
  ],
])('a starter is no demo once %s', (_, edit, expected) => {
  const cwd = scratch();
  cli(['init', 'fleet'], { cwd });
  writeFileSync(join(cwd, 'fleet.yaml'), edit(read(cwd, 'fleet.yaml')).replaceAll('\n', '\r\n'));
  expect(synthesize(cwd)).toMatchObject({ code: 1, stderr: expect.stringMatching(expected) });
  expect(cli(['check', 'fleet.yaml'], { cwd }).code).toBe(1);
});
