/** Nothing of the user's is overwritten or deleted, and no empty input passes for a clean one. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { dump, load, loadAll } from 'js-yaml';
import { CLI, cli, succeed } from '../support/cli';
import { deployment, envOf, kubeadm, PROXY_URL, toEnv } from '../support/clusters';
import { FLEET_FILE, incident, read, scratch } from '../support/files';
import { edited, FLEET, fleetFile } from '../support/fleets';

const stream = (...objects) => objects.map((object) => dump(object)).join('---\n');
const contentOf = (folder) =>
  Object.fromEntries(
    fs
      .readdirSync(folder, { recursive: true })
      .flatMap((name) => (fs.statSync(join(folder, name)).isFile() ? [[name, read(folder, name)]] : [])),
  );
const fleetOf = (...names) => {
  const { clusters, defaults } = load(FLEET);
  return dump({ version: 1, defaults, clusters: names.map((name) => ({ ...clusters[1], name, proxy: undefined })) });
};

describe('synth', () => {
  test("leaves a user's dot files and folders alone", () => {
    const own = {
      '.cdk8s-noproxy-backup/a': 'a',
      '.cdk8s-noproxy-config': 'b',
      '.cdk8s-noproxy-4194399-0.tmp/c': 'c',
      '.gitignore': 'd',
    };
    const out = scratch(own);
    expect(cli(['synth', FLEET_FILE, '--out', out, '--prune']).code).toBe(0);
    expect(contentOf(out)).toMatchObject(own);
  });

  test.each([
    ['of another name', ['prod.yaml', 'lab.yaml'], ['a', 'a'], false],
    ['of the same name and other clusters', ['prod/fleet.yaml', 'lab/fleet.yaml'], ['a', 'b'], false],
    ['in another folder of the repository', ['prod/fleet.yaml', 'lab/fleet.yaml'], ['a', 'a'], true],
  ])('does not take the folder of a fleet file %s', (_, [first, second], [one, other], isRepository) => {
    const cwd = scratch({ [first]: fleetOf(one), [second]: fleetOf(other) });
    if (isRepository) succeed('git', ['init', '-q'], { cwd });
    cli(['synth', first], { cwd });
    const before = contentOf(join(cwd, 'dist'));
    expect(cli(['synth', second, '--prune'], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('another fleet file'),
    });
    expect(contentOf(join(cwd, 'dist'))).toEqual(before);
    expect(cli(['synth', join(cwd, first), '--out', join(cwd, 'dist')]).stderr).toContain('0 files written');
  });

  test('tells the fleet files of two repositories apart, and lets a fleet rename its only cluster', () => {
    const cwd = scratch({ 'a/fleet.yaml': fleetOf('a'), 'b/fleet.yaml': fleetOf('b') });
    for (const name of ['a', 'b']) succeed('git', ['init', '-q', name], { cwd });
    const codeOf = (fleet, out) => cli(['synth', `${fleet}/fleet.yaml`, '--out', out, '--prune'], { cwd }).code;
    expect([codeOf('a', 'out'), codeOf('b', 'out'), codeOf('a', 'a/dist'), codeOf('b', 'a/dist')]).toEqual([
      0, 2, 0, 2,
    ]);
    fs.writeFileSync(join(cwd, 'a', 'fleet.yaml'), fleetOf('c'));
    expect(codeOf('a', 'a/dist')).toBe(0);
  });

  test('takes up the folder that an earlier release wrote, if it has one of its clusters', () => {
    const cwd = dirname(fleetFile());
    cli(['synth', 'fleet.yaml'], { cwd });
    const now = contentOf(join(cwd, 'dist'));
    for (const [name, text] of Object.entries(now))
      fs.writeFileSync(join(cwd, 'dist', name), text.replace(/# Fleet file.*\n/, ''));
    fs.writeFileSync(join(cwd, 'other.yaml'), fleetOf('other'));
    expect(cli(['synth', 'other.yaml'], { cwd }).code).toBe(2);
    expect([cli(['synth', 'fleet.yaml'], { cwd }).code, contentOf(join(cwd, 'dist'))]).toEqual([0, now]);
  });

  test('does not read its own output as manifests', () => {
    const fleetWith = (manifests) =>
      `version: 1\nclusters: [{ kind: ClusterProxy, name: red, manifests: ${manifests} }]`;
    const cwd = scratch({ 'fleet.yaml': fleetWith('.'), 'red.yaml': stream(...kubeadm().objects) });
    cli(['synth', 'fleet.yaml'], { cwd });
    const first = contentOf(join(cwd, 'dist'));
    expect([cli(['synth', 'fleet.yaml', '--prune'], { cwd }).code, contentOf(join(cwd, 'dist'))]).toEqual([0, first]);
    fs.writeFileSync(join(cwd, 'fleet.yaml'), fleetWith('dist'));
    expect(cli(['synth', 'fleet.yaml'], { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining('both') });
  });

  test('waits for a run that is held up, and goes on after one that was killed', async () => {
    const names = Array.from({ length: 400 }, (_, index) => `c${index}`);
    const cwd = scratch({ 'fleet.yaml': fleetOf(...names), 'dist/.keep': '' });
    const first = spawn(process.execPath, [CLI, 'synth', 'fleet.yaml'], { cwd, stdio: 'ignore' });
    const watcher = fs.watch(join(cwd, 'dist'));
    await once(watcher, 'change');
    first.kill('SIGSTOP');
    watcher.close();
    const second = cli(['synth', 'fleet.yaml'], { cwd });
    first.kill('SIGKILL');
    await once(first, 'exit');
    expect(second).toMatchObject({ code: 2, stderr: expect.stringContaining('Another run is writing') });
    expect(cli(['synth', 'fleet.yaml'], { cwd }).code).toBe(0);
    expect(fs.readdirSync(join(cwd, 'dist')).filter((name) => !name.endsWith('.yaml'))).toEqual(['.keep']);
  });
});

describe('--fix', () => {
  const BROKEN = incident('vks-api-endpoint-not-exempt');

  test('leaves a file alone that was saved while it ran', async () => {
    const cwd = scratch({ 'a.yaml': BROKEN });
    succeed('mkfifo', ['slow.yaml'], { cwd });
    const run = spawn(process.execPath, [CLI, 'check', 'a.yaml', 'slow.yaml', '--fix'], { cwd, stdio: 'ignore' });
    // The pipe opens once the run has read the file before it.
    const pipe = await fs.promises.open(join(cwd, 'slow.yaml'), 'w');
    fs.appendFileSync(join(cwd, 'a.yaml'), '# saved\n');
    await pipe.writeFile('a: b\n');
    await pipe.close();
    expect([(await once(run, 'exit'))[0], read(cwd, 'a.yaml')]).toEqual([2, `${BROKEN}# saved\n`]);
  });

  test.each([
    [
      'Windows-1252 after a mark of UTF-8',
      Buffer.concat([Buffer.from('\xef\xbb\xbf# Gr\xfc\xdfe\n', 'latin1'), Buffer.from(BROKEN)]),
    ],
    ['UTF-16 with half a character', Buffer.concat([Buffer.from(`\ufeff${BROKEN}`, 'utf16le'), Buffer.from('\n')])],
  ])('keeps every byte of %s', (_, bytes) => {
    const cwd = scratch({ 'a.yaml': bytes });
    expect(cli(['check', 'a.yaml', '--fix'], { cwd }).stderr).toContain('is left alone');
    expect(fs.readFileSync(join(cwd, 'a.yaml'))).toEqual(bytes);
  });

  test("changes a test's input only if it is named, and does not judge a chart's unit test", () => {
    const set = { env: { HTTPS_PROXY: PROXY_URL, NO_PROXY: '10.0.0.*' } };
    const fixtures = {
      'chart/unit/a_test.yaml': dump({ suite: 'a', tests: [{ it: 'a', set, asserts: [{ matchSnapshot: {} }] }] }),
      'pkg/testdata/a.yaml': BROKEN,
      'tests/configs/a.yaml': BROKEN,
    };
    const cwd = scratch({ ...fixtures, 'overlays/test/a.yaml': BROKEN });
    const { stdout } = cli(['check', '.', '--fix'], { cwd });
    expect(contentOf(cwd)).toEqual({ ...fixtures, 'overlays/test/a.yaml': expect.stringContaining('- 10.60.4.10') });
    expect(stdout).not.toMatch(/a_test\.yaml.*(warning|error)/);
    cli(['check', 'tests/configs/a.yaml', '--fix'], { cwd });
    expect(read(cwd, 'tests/configs/a.yaml')).not.toBe(BROKEN);
  });
});

describe('inject', () => {
  const inject = (input, fleet = FLEET_FILE, ...flags) =>
    cli(['inject', fleet, '--cluster', 'blue', ...flags], { input });
  const variablesIn = (text) => envOf(loadAll(text)[0].spec.template.spec.containers[0]);
  const moved = fleetFile(edited('.corp.example.com', '.next.example.com'));
  const first = inject(stream(deployment({ image: 'eclipse-temurin:21' }))).stdout;

  test.each([
    ['in the middle', (text) => text.replaceAll(',kubernetes,', ',git.example.net,kubernetes,'), 'NO_PROXY'],
    ['at the end', (text) => text.replaceAll(/172\.31\.0\.1$/gm, '$&,git.example.net'), 'NO_PROXY'],
    ['in one letter case', (text) => text.replace(/(name: no_proxy\s+value: )/, '$1git.example.net,'), 'NO_PROXY'],
    ["in Java's list", (text) => text.replace('nonProxyHosts=', '$&git.example.net|'), 'JAVA_TOOL_OPTIONS'],
  ])('keeps an entry that was added by hand %s, and drops one that left the fleet file', (_, edit, name) => {
    const second = inject(edit(first), moved).stdout;
    expect(variablesIn(second)[name]).toMatch(/^(?!.*corp\.example)(?=.*next\.example).*git\.example\.net/);
    expect(inject(second, moved).stdout).toBe(second);
  });

  test('keeps a URL that was changed by hand, and replaces its own in a container that was renamed', () => {
    const elsewhere = fleetFile(edited(PROXY_URL, 'http://next.example.com:1'));
    const byHand = first.replace(/(name: HTTPS_PROXY\s+value: ).*/, '$1http://own.example.com:1');
    expect(variablesIn(inject(byHand, elsewhere).stdout)).toMatchObject({
      HTTP_PROXY: 'http://next.example.com:1',
      HTTPS_PROXY: 'http://own.example.com:1',
    });
    const renamed = first.replace('- name: web', '- name: app');
    expect(variablesIn(inject(renamed, elsewhere).stdout).HTTPS_PROXY).toBe('http://next.example.com:1');
  });

  test('refuses output that has no record, of which it could not tell its own entries from the rest', () => {
    const older = first.replace(/ +cdk8s-noproxy\/own: .*\n/, '');
    expect(older).not.toBe(first);
    expect(inject(older, moved)).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('Render it again'),
    });
  });

  test.each([
    [{ configMapRef: { name: 'own' } }, 1],
    [{ secretRef: { name: 'own', optional: true } }, 1],
    [{ secretRef: { name: 'own' }, prefix: 'DB_' }, 0],
  ])('with the unseen %j ends with %d', (source, code) => {
    const input = stream(deployment({ envFrom: [source] }));
    expect(inject(input).code).toBe(code);
    expect(inject(input, fleetFile(`${FLEET}workloads: { acknowledge: { unseen-env-from: No proxy. } }\n`)).code).toBe(
      0,
    );
  });

  test('extends what an envFrom in the input gives', () => {
    const settings = {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'own', namespace: 'shop' },
      data: { JAVA_TOOL_OPTIONS: '-Xmx2g' },
    };
    const { stdout } = inject(stream(deployment({ envFrom: [{ configMapRef: { name: 'own' } }] }), settings));
    expect(variablesIn(stdout).JAVA_TOOL_OPTIONS).toMatch(/^-Xmx2g -Dhttp\.proxyHost=/);
  });

  test.each(['kustomization.yaml', 'kustomization.yml', 'Kustomization'])(
    "writes no Component beside a user's %s",
    (name) => {
      const folder = scratch({ [name]: 'resources: []' });
      expect(inject(stream(deployment({ env: toEnv({}) })), FLEET_FILE, '--component', folder).code).toBe(2);
      expect(fs.readdirSync(folder)).toEqual([name]);
    },
  );
});

test.each([
  'check empty.yaml',
  'check comments.yaml',
  'check empty.sh',
  'check folder',
  'check list.yaml',
  `diff ${FLEET_FILE} folder`,
  `check ${FLEET_FILE} empty.yaml`,
  'explain empty.yaml',
  `diff ${FLEET_FILE} empty.yaml`,
  'import empty.yaml --out out',
])('empty input is an error: %s', (command) => {
  const cwd = scratch({
    'empty.yaml': '',
    'comments.yaml': '# Source: a\n---\n',
    'empty.sh': '\n',
    'list.yaml': 'kind: List\nitems: []\n',
    'folder/out.yaml': '',
  });
  expect(cli(command.split(' '), { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining('is empty') });
});

describe('limits', () => {
  const HEAD = `http_proxy: ${PROXY_URL}\n`;
  const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('');

  // A heap of 128 MB takes 447,392 values.
  test.each([
    ['small maps', 3, (count) => `items:\n${'- {}\n'.repeat(count)}`],
    ['keys', 2, (count) => lines(count, (index) => `k${index}: a\n`)],
    ['nested lists', 9, (count) => `items:\n${'- - - - - - - - a\n'.repeat(count)}`],
    ['pairs in brackets', 2, (count) => `items: [${'a: b,'.repeat(count)}]\n`],
  ])('%s fit into the heap just below the limit, and are refused above it', (_, each, body) => {
    const codeFor = (values) => {
      const cwd = scratch({ 'values.yaml': HEAD + body(Math.floor(values / each)) });
      return cli(['check', 'values.yaml'], { cwd, env: { NODE_OPTIONS: '--max-old-space-size=128' } }).code;
    };
    expect([codeFor(445_000), codeFor(450_000)]).toEqual([0, 2]);
  });

  const LONG = `export http_proxy=${PROXY_URL}\n${'echo hello\n'.repeat(100_000)}`;
  const zipped = () => {
    const { objects, one } = kubeadm();
    const file = one('KubeadmControlPlane').spec.kubeadmConfigSpec.files.find(({ path }) =>
      path.includes('containerd'),
    );
    Object.assign(file, { encoding: 'gzip+base64', content: gzipSync(LONG).toString('base64') });
    return stream(...objects);
  };
  test.each([
    ['a.sh', () => LONG],
    ['a.yaml', zipped],
  ])('a text past 1 MiB in %s is named for its size', (name, text) => {
    expect(cli(['check', name], { cwd: scratch({ [name]: text() }) }).stdout).toContain(
      'larger than the limit of 1 MiB',
    );
  });
});
