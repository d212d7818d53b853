import { join } from 'node:path';
import { cli, execute } from '../support/cli';
import { deployment, PROXY_URL } from '../support/clusters';
import { FLEET_FILE, scratch } from '../support/files';
import { blocksOf, PAGES } from '../support/manual';
import { useApiServer } from './api-server';

const server = useApiServer();
const cwd = scratch({ 'pull-secret.json': '{"auths":{}}', 'key.pub': 'ssh-ed25519 AAAA', 'password.txt': 'a' });

beforeAll(() => {
  cli(['synth', FLEET_FILE, '--out', join(cwd, 'dist')]);
  const name = 'cluster-image-set-controller';
  server.must(['apply', '-f', '-'], [deployment({ name }, { metadata: { name, namespace: 'multicluster-engine' } })]);
});

test.each(blocksOf('sh', PAGES.slice(1)))('a shell block in $page works', ({ code }) => {
  const result = execute('sh', ['-ec', `kubectl() { ${server.commandLine()} "$@"; }\n${code}`], {
    cwd,
    env: { PROXY_URL },
  });
  expect(result).toMatchObject({ code: 0, stdout: expect.stringMatching(/created|applied/) });
});
