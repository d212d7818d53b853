/** Bytes that do not decode are never written out changed, and a file that cannot be read is never called clean. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { cli } from '../support/cli';
import { deployment, kubeadm, PROXY_URL } from '../support/clusters';
import { FLEET_FILE, scratch } from '../support/files';
import { FLEET } from '../support/fleets';

const windows = (text) => Buffer.from(text, 'latin1');
const COMMENT = '# Gr\xfc\xdfe\n';
const stopped = (file) => ({
  code: 2,
  stderr: expect.stringMatching(new RegExp(`${file}:\\d+: .*Windows-1252.*Save it as UTF-8`)),
});
const annotated = (object, note) => ({ ...object, metadata: { ...object.metadata, annotations: { note } } });
const cluster = (note) =>
  kubeadm()
    .objects.map((object) => dump(annotated(object, note)))
    .join('---\n');
const SETTING = `NO_PROXY: 10.0.0.*\nHTTPS_PROXY: ${PROXY_URL}\n`;

describe('Windows-1252', () => {
  test('is checked, and left alone by --fix', () => {
    const bytes = windows(COMMENT + SETTING);
    const cwd = scratch({ 'a.yaml': bytes });
    expect(cli(['check', '.', '--fix'], { cwd })).toMatchObject({
      stdout: expect.stringContaining('10.0.0.*'),
      stderr: expect.stringMatching(/a\.yaml is left alone.*Save it as UTF-8/),
    });
    expect(readFileSync(join(cwd, 'a.yaml'))).toEqual(bytes);
  });

  test('stops inject, unless it is in a comment that a Component leaves out', () => {
    const cwd = scratch();
    const inject = (text, ...more) =>
      cli(['inject', FLEET_FILE, '--cluster', 'blue', ...more], { cwd, input: windows(text) });
    expect(inject(COMMENT + dump(deployment()))).toMatchObject({ ...stopped('<stdin>'), stdout: '' });
    expect(inject(dump(annotated(deployment(), '\xfc')), '--component', 'out')).toMatchObject(stopped('<stdin>'));
    expect(inject(COMMENT + dump(deployment()), '--component', 'out').code).toBe(0);
  });

  test('stops import in a value, but not in a comment', () => {
    const cwd = scratch({ 'a.yaml': windows(cluster('\xfc')), 'b.yaml': windows(COMMENT + cluster('u')) });
    expect(cli(['import', 'a.yaml', '--out', 'a'], { cwd })).toMatchObject(stopped('a.yaml'));
    expect([cli(['import', 'b.yaml', '--out', 'b'], { cwd }).code, existsSync(join(cwd, 'a'))]).toEqual([0, false]);
  });

  test('stops synth in a value of the fleet file or of its manifests, but not in a comment', () => {
    const own = { kind: 'ClusterProxy', name: 'own', manifests: 'own.yaml' };
    const cwd = scratch({
      'value.yaml': windows(FLEET.replace(/name: /, 'name: \xfc')),
      'manifests.yaml': dump({ version: 1, proxy: { httpProxy: PROXY_URL }, clusters: [own] }),
      'own.yaml': windows(cluster('\xfc')),
      'comment.yaml': windows(`${COMMENT}version: 1\nclusters: []\n`),
    });
    const synth = (file) => cli(['synth', file, '--out', 'dist'], { cwd });
    expect(synth('value.yaml')).toMatchObject(stopped('value.yaml'));
    expect(synth('manifests.yaml')).toMatchObject(stopped('own.yaml'));
    expect(synth('comment.yaml').code).toBe(0);
  });
});

test('a U+FFFD that the file itself has is no loss', () => {
  const cwd = scratch({ 'a.yaml': `# \ufffd\n${SETTING}` });
  expect(cli(['check', 'a.yaml', '--fix'], { cwd }).stderr).toContain('Fixed');
});

test('UTF-16 is found in a folder, however far in its setting stands', () => {
  const text = `\ufeff${'# padding\n'.repeat(30_000)}${SETTING}`;
  const cwd = scratch({ 'a.yaml': Buffer.from(text, 'utf16le').swap16() });
  expect(cli(['check', '.'], { cwd }).stdout).toContain('a.yaml:30001');
});

test.each([
  [['check', 'a.yaml'], 'a.yaml'],
  [['check', '.'], 'a.yaml'],
  [['check', '.'], 'proxy.conf'],
  [['explain', '--log', 'a.log'], 'a.log'],
])('UTF-16 without a byte order mark is refused by %s: %s', (parameters, name) => {
  const cwd = scratch({ [name]: Buffer.from(SETTING, 'utf16le') });
  expect(cli(parameters, { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(new RegExp(`${name}:? is UTF-16 without a byte order mark`)),
  });
});
