import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as library from 'cdk8s-noproxy';
import { KNOWN_NAMES } from '../../src/audit/rules';
import { CLI, execute, succeed } from '../support/cli';
import { read, ROOT, scratch } from '../support/files';
import { blocksOf, PAGES } from '../support/manual';

/** A project with the examples, in which this checkout is the installed package. */
function project() {
  const folder = scratch();
  cpSync(join(ROOT, 'examples'), join(folder, 'examples'), { recursive: true });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules', 'cdk8s-noproxy'));
  for (const name of ['cdk8s', 'cdk8s-plus-28', 'constructs', '@types'])
    symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name));
  return folder;
}

const asPattern = (shown) =>
  new RegExp(
    `^${shown
      .split('\n')
      .slice(0, -1)
      .map((line) => (line === '...' ? '(.*\\n)*' : `${line.replace(/[^\w\s]/g, '\\$&')}\\n`))
      .join('')}\\s*$`,
  );

const GIVEN = `import { App, Chart, Include } from 'cdk8s';
import { ${Object.keys(library)} } from 'cdk8s-noproxy';
import { proxy } from './examples/site';
const app = new App();
const chart = new Chart(app, 'example');
`;

/** The compiler fails unless each marked line has an error. */
const MISSPELT = `import type { HostedConfiguration, IHostedCluster, WorkloadProxy } from 'cdk8s-noproxy';
declare const cluster: IHostedCluster;
// @ts-expect-error
export const configuration: HostedConfiguration = { oauth: { identityProvidrs: 7 } };
// @ts-expect-error
cluster.addNodePool('a', { taints: [{ key: 'a', efect: 'NoSchedule' }] });
// @ts-expect-error
cluster.addIdentityProvider('a', { type: 'HTPasswd', fileData: 'a', issuer: 'https://a.test' });
// @ts-expect-error
export const props: ConstructorParameters<typeof WorkloadProxy>[2] = { proxy: cluster.proxy! };
`;

describe('TypeScript', () => {
  const blocks = blocksOf('ts').map((block, index) => ({ ...block, name: `block-${index}` }));
  const cwd = project();

  // The examples folder is compiled with them, so that its types are checked too.
  beforeAll(() => {
    for (const { name, code } of blocks)
      writeFileSync(join(cwd, `${name}.ts`), code.startsWith('import') ? code : `${GIVEN}${code}app.synth();\n`);
    const files = [
      ...blocks.map(({ name }) => `${name}.ts`),
      'examples/main.ts',
      'examples/platform-team.ts',
      'misspelt.ts',
    ];
    writeFileSync(join(cwd, 'misspelt.ts'), MISSPELT);
    succeed(
      process.execPath,
      [
        require.resolve('typescript/bin/tsc'),
        '--strict',
        '--skipLibCheck',
        '--module',
        'node16',
        '--types',
        'node',
        ...files,
      ],
      { cwd },
    );
  });

  test.each(blocks)('$name, in $page, runs without a warning and prints what is shown', ({ name, output = '' }) => {
    expect(execute(process.execPath, [`${name}.js`], { cwd })).toEqual({
      code: 0,
      stdout: expect.stringMatching(asPattern(output)),
      stderr: '',
    });
  });

  test("a platform team's program passes its own gate, and check", () => {
    const elsewhere = scratch();
    succeed(process.execPath, [join(cwd, 'examples', 'platform-team.js')], { cwd: elsewhere });
    expect(succeed(process.execPath, [CLI, 'check', '--fail-on', 'warning', 'dist'], { cwd: elsewhere })).toContain(
      '5 with a proxy',
    );
  });

  test('the examples run from any folder', () => {
    const elsewhere = scratch();
    expect(execute(process.execPath, [join(cwd, 'examples', 'main.js')], { cwd: elsewhere })).toMatchObject({
      code: 0,
      stderr: '',
    });
    expect(succeed(process.execPath, [CLI, 'check', '--fail-on', 'info', 'dist'], { cwd: elsewhere })).toContain(
      'Checked 9 clusters and 5 workloads',
    );
  });
});

test.each(blocksOf('console'))('a console block in $page prints what is shown', ({ code }) => {
  const commands = code
    .match(/^\$ .*/gm)
    .map((line) => line.slice(2).replace(/(?<=^|\| )cdk8s-noproxy/, `"${process.execPath}" "${CLI}"`));
  const { stdout } = execute('sh', ['-c', `exec 2>&1\n${commands.join('\n')}`], { cwd: project() });
  expect(stdout).toMatch(asPattern(code.replace(/^\$ .*\n/gm, '')));
});

test.each(PAGES)('every link of %s leads somewhere', (page) => {
  const broken = [...read(ROOT, page).matchAll(/\]\((?!https:)([^)#]+)(?:#([^)]+))?\)/g)].filter(([, file, anchor]) => {
    const path = join(ROOT, dirname(page), file);
    return !existsSync(path) || (anchor && !new RegExp(`^#+ ${anchor.replaceAll('-', '.')}$`, 'im').test(read(path)));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the exports are these, and the manual has each of them and each annotation', () => {
  expect(Object.keys(library).sort()).toEqual([
    'CaBundle',
    'ClusterProxy',
    'CorporateProxy',
    'Fleet',
    'HostedCluster',
    'HubProxy',
    'ImageSetControllerTrust',
    'InputError',
    'KubeadmCluster',
    'ManagementProxy',
    'NoProxyValidation',
    'PodProxyPolicy',
    'VksCluster',
    'WorkloadProxy',
    'WorkloadProxyPatch',
    'checkManifests',
    'exportProxy',
    'findingsOf',
    'refuseLeftoverExamples',
    'routeFor',
  ]);
  const manual = PAGES.map((page) => read(ROOT, page)).join();
  const names = [
    ...Object.keys(library),
    ...Object.keys(KNOWN_NAMES.annotations).map((key) => `\`${key.split('/')[1]}\``),
  ];
  expect(names.filter((name) => !manual.includes(name))).toEqual([]);
});

test('the manual has at most 20,000 words, without the references of rules and props', () => {
  const guides = PAGES.filter((page) => !['docs/rules.md', 'docs/props.md'].includes(page));
  expect(guides.flatMap((page) => read(ROOT, page).match(/\S+/g)).length).toBeLessThanOrEqual(20_000);
});
