import { chmodSync, cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cli, execute, succeed } from '../support/cli';
import { deployment, PROXY_URL } from '../support/clusters';
import { CA_FILE, FLEET_FILE, read, ROOT, scratch } from '../support/files';
import { edited, fleetFile } from '../support/fleets';
import { blocksOf, PAGES } from '../support/manual';
import { installed } from '../support/tools';
import { useApiServer } from './api-server';

const server = useApiServer();
const cwd = scratch({
  'pull-secret.json': '{"auths":{}}',
  'key.pub': 'ssh-ed25519 AAAA',
  'password.txt': 'a',
  'app/web.yaml': JSON.stringify(deployment({}, { metadata: { name: 'app', namespace: 'default' } })),
  'app/kustomization.yaml': 'resources: [web.yaml]',
  'blue/kustomization.yaml': blocksOf('yaml').find(({ code }) => code.includes('../app')).code,
  'bin/cdk8s-noproxy': `#!/bin/sh\nexec node ${join(ROOT, 'lib', 'cli', 'main.js')} "$@"`,
});
const PATH = [join(cwd, 'bin'), installed('kubernetes', 'bin'), process.env.PATH, installed('pipelines', 'bin')];

beforeAll(() => {
  chmodSync(join(cwd, 'bin', 'cdk8s-noproxy'), 0o755);
  cpSync(join(ROOT, 'examples'), join(cwd, 'examples'), { recursive: true });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules', 'cdk8s-noproxy'));
  cli(['synth', FLEET_FILE, '--out', join(cwd, 'dist')]);
  const name = 'cluster-image-set-controller';
  server.must(['apply', '-f', '-'], [deployment({ name }, { metadata: { name, namespace: 'multicluster-engine' } })]);
});

// management.test.ts runs that page's block, against controllers that it installs.
const pages = PAGES.slice(1).filter((page) => page !== 'docs/management.md');

test.each(blocksOf('sh', pages))('a shell block in $page works', ({ code }) => {
  const result = execute('sh', ['-ec', `kubectl() { ${server.commandLine()} "$@"; }\n${code}`], {
    cwd,
    env: { PROXY_URL, ...server.helmVariables(), PATH: PATH.join(':') },
  });
  expect(result).toMatchObject({ code: 0, stdout: expect.stringMatching(/created|applied|deployed|patched/) });
});

test('the command for patches keeps what an owner has applied, and makes what is missing', () => {
  const fleet = fleetFile(edited('imageSetControllerTrust: true', 'imageSetControllerTrust: { method: caCerts }'));
  cli(['synth', fleet, '--out', join(dirname(fleet), 'dist')]);
  const { code } = blocksOf('sh').find((block) => block.code.includes('dist/patches'));
  const metadata = { name: 'cluster-image-set-git-repo', namespace: 'multicluster-engine' };
  const target = ['configmap', metadata.name, '-n', metadata.namespace];
  const dataAfterPatch = () => {
    succeed('sh', ['-ec', `kubectl() { ${server.commandLine()} "$@"; }\n${code}`], { cwd: dirname(fleet) });
    return JSON.parse(succeed('sh', ['-c', `${server.commandLine()} get ${target.join(' ')} -o json`])).data;
  };
  const caCerts = read(CA_FILE);
  expect(dataAfterPatch()).toEqual({ caCerts });
  server.must(['delete', ...target]);
  server.must(['apply', '-f', '-'], [{ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { channel: 'stable' } }]);
  expect(dataAfterPatch()).toEqual({ channel: 'stable', caCerts });
});
