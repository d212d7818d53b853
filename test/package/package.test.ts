/** The package as a user gets it: installed outside the checkout. */
import { cpSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { execute, succeed } from '../support/cli';
import { CA_FILE, FLEET_FILE, read, ROOT, scratch } from '../support/files';
import { blocksOf } from '../support/manual';
import { tool, until } from '../support/tools';

const { version } = JSON.parse(read(ROOT, 'package.json'));
const MAIN = join(ROOT, 'lib', 'cli', 'main.js');
const install = (cwd, ...packages) => succeed('npm', ['install', '--prefer-offline', ...packages], { cwd });

function fromTarball() {
  const folder = scratch();
  succeed('npm', ['pack', '--ignore-scripts', '--pack-destination', folder], { cwd: ROOT });
  return join(folder, `cdk8s-noproxy-${version}.tgz`);
}

/** A repository of the files as they are now, committed or not. */
function fromGit() {
  const cwd = scratch();
  const files = succeed('git', ['ls-files', '--cached', '--others', '--exclude-standard'], { cwd: ROOT }).split('\n');
  for (const file of files.filter((name) => name && existsSync(join(ROOT, name))))
    cpSync(join(ROOT, file), join(cwd, file));
  for (const command of ['init -q', 'add .', '-c user.name=test -c user.email=test@example.com commit -qm test'])
    succeed('git', command.split(' '), { cwd });
  return `git+file://${cwd}`;
}

const USE = `const proxy = new CorporateProxy({ httpProxy: 'http://proxy.example.com:8080' });
console.log(proxy.httpsProxy, routeFor({ client: 'go', noProxy: '.svc', url: 'http://a.svc' }).route);`;
const TYPED = `import { Testing } from 'cdk8s';
import { CorporateProxy, HostedCluster, routeFor } from 'cdk8s-noproxy';
${USE}
new HostedCluster(Testing.chart(), 'a', { proxy, releaseImage: 'a', platform: { type: 'KubeVirt' } }).noProxy.entries[0]?.reasons;
// @ts-expect-error: there is no such platform
new HostedCluster(Testing.chart(), 'b', { releaseImage: 'a', platform: { type: 'Metal' } });
`;

describe.each([
  ['npm pack', fromTarball],
  ['a git URL', fromGit],
])('installed from %s', (source, locate) => {
  const cwd = scratch({ 'package.json': '{ "private": true }' });
  const bin = join(cwd, 'node_modules', '.bin', 'cdk8s-noproxy');
  beforeAll(() => install(cwd, locate(), 'typescript@~6.0', '@types/node@20'), 600_000);

  test('it holds no tests, fixtures or sources', () => {
    const files = readdirSync(join(cwd, 'node_modules', 'cdk8s-noproxy')).filter((name) => name !== 'node_modules');
    expect(files.sort()).toEqual([
      'CHANGELOG.md',
      'LICENSE',
      'README.md',
      'docs',
      'examples',
      'fleet.schema.json',
      'lib',
      'package.json',
      'plugin.yaml',
      'templates',
    ]);
  });

  test('its code is one bundle with its launchers and licences, and one declaration file', () => {
    const lib = join(cwd, 'node_modules', 'cdk8s-noproxy', 'lib');
    const launchers = ['cli/kustomize-function.js', 'cli/main.js', 'cli/post-renderer.js', 'index.js'];
    expect(readdirSync(lib, { recursive: true }).sort()).toEqual(
      ['LICENSES.txt', 'bundle.js', 'cli', 'index.d.ts', ...launchers].sort(),
    );
    for (const name of launchers) expect(read(lib, name).length).toBeLessThan(2000);
    for (const name of ['zod', 'js-yaml', 'commander', 'unbash', '@secretlint/core'])
      expect(read(lib, 'LICENSES.txt')).toContain(`# ${name}\n`);
  });

  test('it runs synth and check, and writes the pinned bytes', () => {
    succeed(bin, ['synth', FLEET_FILE], { cwd });
    expect(succeed(bin, ['check', 'dist'], { cwd })).toContain('Checked 5 clusters');
    const out = scratch();
    succeed(bin, ['synth', join(ROOT, 'test', 'pinned', 'fleet.yaml'), '--out', out], { cwd });
    const names = readdirSync(out, { recursive: true }).filter((name) => name.endsWith('.yaml'));
    const texts = names.sort().map((name) => read(out, name));
    expect(texts.join('---\n')).toBe(read(ROOT, 'test', 'pinned', 'golden', 'synth.yaml'));
  });

  test("it runs the README's example", () => {
    const [{ code, output }] = blocksOf('ts', ['README.md']);
    cpSync(join(cwd, 'node_modules', 'cdk8s-noproxy', 'examples'), join(cwd, 'examples'), { recursive: true });
    writeFileSync(join(cwd, 'readme.mjs'), code);
    const printed = succeed('node', ['readme.mjs'], { cwd, env: { CDK8S_OUTDIR: 'readme' } });
    expect(printed.split('\n')).toEqual(expect.arrayContaining(output.split('\n').filter((line) => line !== '...')));
    expect(succeed(bin, ['check', 'readme'], { cwd })).toContain('Checked 1 cluster');
  });

  test('its command line runs where cdk8s is not installed', () => {
    const bare = scratch();
    const filter = (path) => !/node_modules.(cdk8s|constructs|typescript)$/.test(path);
    cpSync(join(cwd, 'node_modules'), join(bare, 'node_modules'), { recursive: true, verbatimSymlinks: true, filter });
    const run = (...parameters) => succeed(bin.replace(cwd, bare), parameters, { cwd: bare });
    run('synth', FLEET_FILE);
    run('import', 'dist', '--out', 'imported');
    expect(run('check', 'dist')).toContain('Checked 5 clusters');
  });

  test('it is imported from CommonJS and ES modules, with its types', () => {
    const files = {
      'a.cjs': `const { CorporateProxy, routeFor } = require('cdk8s-noproxy');\n${USE}`,
      'a.mjs': `import { CorporateProxy, routeFor } from 'cdk8s-noproxy';\n${USE}`,
      'b.cts': TYPED,
      'b.mts': TYPED,
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
    expect(['a.cjs', 'a.mjs'].map((name) => succeed('node', [name], { cwd }))).toEqual(
      Array(2).fill('http://proxy.example.com:8080 direct\n'),
    );
    succeed('npx', ['tsc', '--noEmit', '--strict', '--module', 'node16', '--types', 'node', 'b.cts', 'b.mts'], { cwd });
  });

  test('an editor shows the doc comment of a prop', () => {
    const text = `import { HostedClusterProps } from 'cdk8s-noproxy';\ndeclare const props: HostedClusterProps;\nprops.network?.loadBalancers`;
    writeFileSync(join(cwd, 'c.ts'), text);
    const hover = `const ts = require('typescript');
      const host = { ...ts.sys, useCaseSensitiveFileNames: () => true, getScriptFileNames: () => ['c.ts'], getScriptVersion: () => '1',
        getScriptSnapshot: (name) => ts.ScriptSnapshot.fromString(ts.sys.readFile(name) ?? ''), getCompilationSettings: () => ({ module: ts.ModuleKind.Node16 }), getDefaultLibFileName: ts.getDefaultLibFilePath };
      console.log(ts.displayPartsToString(ts.createLanguageService(host).getQuickInfoAtPosition('c.ts', ${text.length - 1}).documentation));`;
    expect(succeed('node', ['-e', hover], { cwd })).toMatch(/^The ranges from which the API server/);
  });

  test.each(source === 'npm pack' ? ['hosted-cluster', 'vks', 'kubeadm', 'workload', 'fleet'] : ['fleet'])(
    'its %s starter installs, synthesizes and checks clean',
    (template) => {
      const project = { cwd: join(scratch(), 'new') };
      succeed(bin, ['init', template, project.cwd]);
      install(project.cwd);
      succeed('npm', ['run', 'synth'], project);
      expect(succeed('npm', ['run', 'check'], project)).toContain('1 with a proxy, in 1 file: nothing found');
      expect(succeed('npm', ['run', 'explain'], project)).toContain('localhost');
      succeed('npm', ['run', 'typecheck', '--if-present'], project);
    },
    600_000,
  );

  test('it is a validation plugin of the real cdk8s synth', () => {
    const plugin = /```yaml\n(validations:[^`]*)```/
      .exec(read(ROOT, 'docs', 'gating.md'))[1]
      .replace(/version: .*/, `version: ${version}`);
    const app = (file) =>
      `const { App, Chart, Include } = require('cdk8s');\nconst app = new App();\nnew Include(new Chart(app, 'a'), 'b', { url: ${JSON.stringify(join(ROOT, 'examples', file))} });\napp.synth();`;
    const synth = (file) => {
      writeFileSync(join(cwd, 'cdk8s.yaml'), `app: node app.js\n${plugin}`);
      writeFileSync(join(cwd, 'app.js'), app(file));
      return execute(join(ROOT, 'node_modules', '.bin', 'cdk8s'), ['synth', '--no-check-upgrade', '--output', 'app'], {
        cwd,
      });
    };
    expect(synth('vks-outage.yaml')).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(/missing-destination[^]*Resource Name: green[^]*Add 10\.20\.30\.4/),
    });
    expect(synth('own-cluster.yaml').code).toBe(0);
  });
});

test("a starter's pipeline passes actionlint, and on a pull request says what will roll", () => {
  const [cwd, temporary] = [scratch(), scratch()];
  const git = (command) =>
    succeed('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...command.split(' ')], { cwd });
  succeed('node', [MAIN, 'init', 'fleet', '--kind', 'kubeadm'], { cwd });
  install(cwd);
  // The user keeps every example, and says so by deleting its mark.
  writeFileSync(join(cwd, 'fleet.yaml'), read(cwd, 'fleet.yaml').replace(/ +# EXAMPLE.*/g, ''));
  for (const command of ['init -q', 'add .', 'commit -qm base']) git(command);
  succeed(tool('pipelines', 'actionlint'), ['-shellcheck', tool('pipelines', 'shellcheck')], { cwd });

  writeFileSync(join(cwd, 'fleet.yaml'), read(cwd, 'fleet.yaml').replace(':8080', ':3128'));
  const env = {
    BASE: git('rev-parse HEAD').trim(),
    RUNNER_TEMP: temporary,
    GITHUB_STEP_SUMMARY: join(temporary, 'summary'),
    npm_config_prefer_offline: 'true',
  };
  const { steps } = load(read(cwd, '.github', 'workflows', 'proxy.yaml')).jobs.manifests;
  for (const { run } of steps.filter((step) => step.run)) succeed('bash', ['-ec', run], { cwd, env });
  expect(read(temporary, 'summary')).toMatch(/team-b\/red.*rolls/);
}, 600_000);

test.each([
  'check examples/vks-outage.yaml',
  'explain examples/fleet.yaml --cluster blue',
  'allowlist examples/fleet.yaml',
  'explain --log examples/node.log',
  'diff examples/fleet.yaml "$NEXT"',
  'init --help',
])('in 80 columns, no line of %s runs over the edge', async (command) => {
  const folder = scratch();
  const env = { NEXT: join(folder, 'next.yaml') };
  cpSync(CA_FILE, join(folder, 'proxy-ca.pem'));
  writeFileSync(env.NEXT, read(FLEET_FILE).replace('noProxy: [', 'noProxy: [git.example.net, '));
  const tmux = (...parameters) => succeed('tmux', ['-S', join(folder, 'tmux'), ...parameters], { cwd: ROOT, env });
  // -J joins what the terminal itself had to break.
  const lines = () =>
    tmux('capture-pane', '-p', '-J', '-S', '-')
      .split('\n')
      .map((line) => line.trimEnd());
  tmux('new-session', '-d', '-x', '80', '-y', '50', `node ${MAIN} ${command}; echo THE END; sleep 60`);
  try {
    await until('the end', () => lines().includes('THE END'), 20);
    expect(lines().filter(Boolean).length).toBeGreaterThan(6);
    expect(lines().filter((line) => line.length > 80)).toEqual([]);
  } finally {
    tmux('kill-server');
  }
});

test("on a terminal init asks, offers the shell's proxy without its login, and checks each answer at once", async () => {
  const cwd = scratch();
  const env = {
    https_proxy: 'http://jo:s3cret@shell.test:3128',
    no_proxy: '*.site.test',
    http_proxy: '',
    HTTP_PROXY: '',
    CI: undefined,
  };
  const tmux = (...parameters) => succeed('tmux', ['-S', join(cwd, 'tmux'), ...parameters], { cwd, env });
  const screen = () => tmux('capture-pane', '-p');
  const answer = async (prompt, ...keys) => {
    await until(prompt, () => screen().includes(prompt), 20);
    tmux('send-keys', ...keys, 'Enter');
  };
  tmux('new-session', '-d', '-x', '200', '-y', '50', `node ${MAIN} init workload new --name shop; sleep 60`);
  try {
    await answer('The proxy URL: (http://shell.test:3128)');
    await answer('The proxy URL for HTTPS');
    await answer('bypass the proxy: (.site.test)');
    await answer("the proxy's CA", CA_FILE);
    await answer("the proxy's login", 'secret');
    await answer('The pod network', '10.244.0.1/16');
    await answer('has host bits set', 'C-e', 'C-u', '10.200.0.0/16');
    await answer('The service network');
    await until('the end', () => screen().includes('npm run synth'), 20);
  } finally {
    tmux('kill-server');
  }
  expect(read(cwd, 'new', 'main.ts')).toMatch(
    /'http:\/\/shell\.test:3128',\n {2}noProxy: \['\.site\.test'\],\n {2}trustedCa[^]*secretName[^]*pods: \['10\.200\.0\.0\/16'\],\n/,
  );
});
