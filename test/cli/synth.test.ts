import { copyFileSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Ajv from 'ajv/dist/2020';
import { App } from 'cdk8s';
import { Fleet } from 'cdk8s-noproxy';
import { load, loadAll } from 'js-yaml';
import { cli } from '../support/cli';
import { ENCODED_PASSWORD, errorOf, PASSWORD, synth } from '../support/clusters';
import { FLEET_FILE, read, ROOT, scratch } from '../support/files';
import { edited, FLEET, fleetFile, WITH_LOGIN } from '../support/fleets';

const contents = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true })
      .filter((name) => name !== 'patches')
      .sort()
      .map((name) => [name, read(folder, name)]),
  );
const sorted = (objects) =>
  objects.toSorted((a, b) => (`${a.kind}${a.metadata.name}` < `${b.kind}${b.metadata.name}` ? -1 : 1));

function run(text, { out = join(scratch(), 'dist'), flags = [], env } = {}) {
  const result = cli(['synth', 'fleet.yaml', '--out', out, ...flags], { cwd: dirname(fleetFile(text)), env });
  return { ...result, out, files: existsSync(out) ? contents(out) : undefined };
}

test('the example gives one file a cluster, and the same objects as Fleet.fromFile', () => {
  const { code, stdout, files, out } = run(FLEET);
  expect([code, stdout]).toEqual([0, '']);
  expect(Object.keys(files)).toEqual([
    'blue.clusters.yaml',
    'edge.clusters.yaml',
    'green.team-a.yaml',
    'lab.team-a.yaml',
    'patches/image-set-controller-trust.yaml',
    'red.team-b.yaml',
  ]);
  const objects = sorted(Object.values(files).flatMap((text) => loadAll(text)));
  expect(sorted(synth((chart) => Fleet.fromFile(chart, 'fleet', FLEET_FILE)).objects)).toEqual(objects);
  const app = new App();
  expect(Fleet.fromFile(app, 'fleet', FLEET_FILE).clusters).toHaveLength(5);
  expect(sorted(loadAll(app.synthYaml()))).toEqual(objects);
  expect(cli(['check', out, '--fail-on', 'warning']).code).toBe(0);
});

test("a cluster's proxy merges over the fleet's, and false drops it", () => {
  const { files } = run(FLEET);
  expect(loadAll(files['edge.clusters.yaml'])[0].spec.configuration.proxy).toMatchObject({
    httpsProxy: 'http://edge-proxy.example.com:3128',
    noProxy: expect.stringContaining('.corp.example.com'),
    trustedCA: {},
  });
  expect(JSON.stringify(loadAll(files['lab.team-a.yaml']))).not.toMatch(/proxy/i);
});

test.each([
  ['a BOM and CRLF', `\ufeff${FLEET.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${FLEET}`, 'utf16le')],
  ['a list as one string', edited('[.corp.example.com]', '"*.CORP.example.com;"')],
  ['an empty key', edited('    os: ubuntu', '$&\n    overrides:')],
])('%s gives the same bytes', (_, text) => {
  expect(run(text).files).toEqual(run(FLEET).files);
});

test('every mistake is reported in one run, once, with its line', () => {
  const text = [
    ['noProxy: [', 'noproxy: ['],
    ['baseDomain:', 'basedomian:'],
    ['kubernetesVersion: v1.33.1\n', 'kubernetesVersion: 1.30\n'],
    ['machines: [10.244.0.0/20]', 'machines: 10.244.0.0/20'],
    ['name: lab', 'name: green'],
    ['proxy-ca.pem', 'gone.pem'],
    ["[172.31.0.0/16, 'fd02", "[10.132.0.0/16, 'fd02"],
  ].reduce((result, [from, to]) => edited(from, to, result), FLEET);
  const { code, stderr, files } = run(text);
  const lineOf = (part) => text.split('\n').findIndex((line) => line.includes(part)) + 1;
  expect([code, files]).toEqual([2, undefined]);
  for (const [part, cause] of [
    ['noproxy:', 'Did you mean noProxy?'],
    ['basedomian', 'Did you mean baseDomain?'],
    ['1.30', 'Put it in quotes'],
    ['machines: 10.244', 'Write it as ["10.244.0.0/20"]'],
    ['gone.pem', 'no such file'],
    ['[10.132.0.0/16', 'overlaps'],
  ]) {
    expect(stderr.split('\n\n').filter((block) => block.includes(cause))).toEqual([
      expect.stringMatching(`^fleet.yaml:${lineOf(part)}:`),
    ]);
  }
  expect(stderr).toContain('Two clusters are named "green"');
  expect(errorOf(() => synth((chart) => Fleet.fromFile(chart, 'fleet', fleetFile(text))))).toMatch(
    new RegExp(`fleet.yaml:${lineOf('basedomian')}:5: [^]*Two clusters`),
  );
});

test.each([
  [edited('version: 1', 'version: 2'), /has version 2.*\n[^]*Upgrade/],
  [edited('version: 1\n', ''), /version: This is required/],
  [edited('kind: KubeadmCluster', 'kind: KubeadmClutser'), /Did you mean KubeadmCluster\?/],
  [edited('imageSetControllerTrust', 'imageSetControlerTrust'), /Did you mean imageSetControllerTrust\?/],
  [edited('defaults: #', 'defaults:\n  Hosted: {} #'), /Did you mean HostedCluster\?/],
  [edited('http://proxy', 'http://jo:s3cret@proxy'), /must not contain a password/],
  [edited('  noProxy:', '  credentials: { username: jo, password: s3cret }\n$&'), /must not contain a password/],
  [edited('{ type: KubeVirt }', 'KubeVirt'), /Give a map with type\./],
  [edited('name: lab', "name: ''"), /name: "" is not a valid name/],
  [WITH_LOGIN, /PROXY_PASSWORD is not set/],
  ['', /not a fleet file/],
  ['version: 1\nclusters:\n\t- a', /fleet\.yaml:3: not valid YAML/],
])('mistake %# is named', (text, cause) => {
  const { code, stderr } = run(text);
  expect([code, stderr]).toEqual([2, expect.stringMatching(cause)]);
  expect(stderr).not.toContain('s3cret');
});

test('a password comes from the environment', () => {
  expect(run(WITH_LOGIN, { env: { PROXY_PASSWORD: PASSWORD } }).files['blue.clusters.yaml']).toContain(
    `jo:${ENCODED_PASSWORD}@`,
  );
});

test('what clusters share is written once', () => {
  const { files } = run(edited('    namespace: clusters', '$&\n    trustedCaName: site-ca'));
  expect(Object.keys(files).filter((name) => files[name].includes('kind: ConfigMap'))).toEqual(['_shared.yaml']);
});

test('after a failure the earlier output is whole', () => {
  const { out, files } = run(FLEET);
  const changed = edited('.corp.example.com', '.other.example.com');
  expect(run(edited('port: 8443', 'port: 0', changed), { out })).toMatchObject({ code: 2, files });

  rmSync(join(out, 'red.team-b.yaml'));
  mkdirSync(join(out, 'red.team-b.yaml'));
  expect(cli(['synth', fleetFile(changed), '--out', out])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('was not written by synth'),
  });
  expect(read(out, 'blue.clusters.yaml')).toBe(files['blue.clusters.yaml']);
});

test('the file of a cluster that has left is named, and removed only by --prune; a foreign one never', () => {
  const { out } = run(FLEET);
  writeFileSync(join(out, 'mine.yaml'), 'a: 1\n');
  copyFileSync(join(out, 'lab.team-a.yaml'), join(out, 'backup.yaml'));
  const smaller = FLEET.slice(0, FLEET.lastIndexOf('  - kind'));
  const kept = run(smaller, { out });
  expect(kept.stderr).toMatch(/lab\.team-a\.yaml is no longer in the fleet/);
  const pruned = run(smaller, { out, flags: ['--prune'] });
  expect(Object.keys(kept.files).filter((name) => !pruned.files[name])).toEqual(['lab.team-a.yaml']);
});

test('the JSON Schema takes the example, refuses a typo, and has the doc comments', () => {
  const schema = JSON.parse(read(ROOT, 'fleet.schema.json'));
  const valid = new Ajv({ strict: false }).compile(schema);
  expect(
    [FLEET, WITH_LOGIN, edited('vmClass', 'vmClas'), edited('replicas: 2', 'replicas: two')].map((text) =>
      valid(load(text)),
    ),
  ).toEqual([true, true, false, false]);
  expect(JSON.stringify(schema)).toContain('written byte for byte');
});
