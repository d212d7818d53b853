/** Each command starts from the built bundle, and loads what it needs on demand. CI repeats this on each supported Node. */
import { join } from 'node:path';
import * as source from 'cdk8s-noproxy';
import { cli, succeed } from '../support/cli';
import { FLEET_FILE, read, ROOT, scratch } from '../support/files';

const example = (name) => join(ROOT, 'examples', name);
const OUTAGE = example('vks-outage.yaml');
const cwd = scratch();

// In this order, as the later ones read what synth wrote.
test.each([
  [['synth', FLEET_FILE], 0, 'dist'],
  [['check', 'dist'], 0, 'Checked 5 clusters'],
  [['check', '--fix', '--dry-run', OUTAGE], expect.any(Number), /^\+.*10\.20\.30\.4/m],
  [['explain', '--log', example('node.log'), OUTAGE], expect.any(Number), '10.20.30.4'],
  [['diff', 'dist', FLEET_FILE, '--fail-on', 'unknown'], 0, /\w/],
  [['import', 'dist', '--out', 'imported'], 0, 'fleet.yaml'],
  [['allowlist', FLEET_FILE], 0, 'quay.io'],
  // This cluster has no proxy, so no connection is opened.
  [['probe', FLEET_FILE, '--cluster', 'lab'], 2, /^error: .*proxy/],
  [['export', FLEET_FILE, '--cluster', 'blue', '--format', 'shell'], 0, 'export NO_PROXY='],
  [['inject', FLEET_FILE, '--cluster', 'blue'], 0, 'name: HTTP_PROXY'],
  [['init', 'fleet', 'new', '--yes'], 0, 'npm run synth'],
])('%#: %j', (parameters, code, shown) => {
  const result = cli(parameters, { cwd, input: read(example('deployment.yaml')) });
  expect(result.stdout + result.stderr).toMatch(shown);
  expect(result.code).toEqual(code);
});

test('the command line never loads cdk8s', () => {
  const { stderr } = cli(['synth', FLEET_FILE, '--out', scratch()], { env: { NODE_DEBUG: 'module' } });
  expect(stderr).toMatch(/load ".*bundle\.js"/);
  expect(stderr).not.toMatch(/load ".*node_modules.(cdk8s|constructs)[\\/]/);
});

test('the built library has the exports of the source, for require and for import', () => {
  const script = `import('cdk8s-noproxy').then((named) => {
    const required = require('cdk8s-noproxy');
    console.log(Object.keys(required).filter((name) => named[name] && named[name] === required[name]).sort().join());
  })`;
  expect(succeed(process.execPath, ['-e', script], { cwd: ROOT })).toBe(`${Object.keys(source).sort()}\n`);
});

test("the Helm plugin has the package's version", () => {
  expect(read(ROOT, 'plugin.yaml')).toContain(`\nversion: ${cli(['--version']).stdout}`);
});
