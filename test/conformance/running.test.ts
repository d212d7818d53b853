/** Clusters that run already: `import` and `synth` must give them back as they are. */
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump, loadAll } from 'js-yaml';
import { cli, cliJson } from '../support/cli';
import { read, scratch } from '../support/files';
import { outside } from '../support/tools';
import { useApiServer } from './api-server';

// The vSphere sample has this empty, which its own CRD refuses.
const objectsIn = (text) =>
  loadAll(text.replace(/^ *storagePolicyName: (''|"")\n/gm, '')).flatMap(
    (document) => document?.items ?? document ?? [],
  );

describe.each([
  ['hosted-clusters', 'hypershift-4.20', 'clusters'],
  ['vks', 'capi-v1beta1', 'prod'],
  ['vsphere-kubeadm', 'capi-v1beta2', 'capi'],
])('%s', (name, crds, namespace) => {
  const server = useApiServer(crds);
  const cwd = scratch();
  const sample = () => join(outside('SAMPLES_DIR', 'samples'), 'running', `${name}.yaml`);
  const felt = (...sides) => cliJson(['diff', ...sides], { cwd }).changes.filter(({ impact }) => impact !== 'none');
  beforeAll(() => {
    expect(cli(['import', sample(), '--out', 'fleet'], { cwd })).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('rolls none'),
    });
    expect(cli(['synth', 'fleet/fleet.yaml'], { cwd }).code).toBe(0);
  });

  test('diff finds no impact', () => expect(felt(sample(), 'dist')).toEqual([]));

  test('a server that holds the originals takes the output, and changes no spec', () => {
    const output = readdirSync(join(cwd, 'dist')).flatMap((file) => objectsIn(read(cwd, 'dist', file)));
    const originals = objectsIn(read(sample()))
      .filter(({ kind }) => kind !== 'ClusterResourceSet')
      .map(({ metadata: { uid, resourceVersion, managedFields, ...metadata }, ...rest }) => ({ ...rest, metadata }));
    server.must(['apply', '-f', '-'], [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }]);
    server.must(['create', '-f', '-'], originals);
    const stored = () =>
      JSON.parse(server.must(['get', '-o', 'json', '-f', '-'], output)).items.map(({ spec, data, metadata }) => [
        spec,
        data,
        metadata.generation,
      ]);
    const before = stored();
    server.must(['apply', '--server-side', '-f', '-'], output);
    expect(stored()).toEqual(before);
    expect(before.length).toBeGreaterThan(1);
  });

  test('one added entry rolls that cluster alone', () => {
    const [fleet] = loadAll(read(cwd, 'fleet', 'fleet.yaml'));
    const [first] = fleet.clusters;
    first.additionalNoProxy = [...(first.additionalNoProxy ?? []), 'git.other.test'];
    writeFileSync(join(cwd, 'fleet', 'next.yaml'), dump(fleet));
    expect(felt('dist', 'fleet/next.yaml')).toMatchObject([
      {
        object: { name: first.name },
        impact: 'rolls-nodes',
        entries: { added: expect.arrayContaining(['git.other.test']), removed: [] },
      },
    ]);
  });
});
