/** A fleet whose clusters share a ClusterClass, through synth, check, diff and import. */
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { cli, cliJson } from '../support/cli';
import {
  classCluster,
  classPatch,
  classVariable,
  ownClass,
  PLANE,
  renderClass,
  WORKER,
} from '../support/cluster-class';
import { kubeadm } from '../support/clusters';
import { asYaml } from '../support/commands';
import { CA_FILE, certificate, read, scratch } from '../support/files';

const fleet = (ofShop = '') => `version: 1
proxy: { httpProxy: 'http://proxy.example.com:3128', noProxy: [.corp.example.com], trustedCa: ca.pem }
defaults: { ClusterProxy: { network: { machines: [10.20.40.0/24] } } }
clusters:
  - { kind: ClusterProxy, name: lab, manifests: [lab.yaml, class.yaml], proxy: false }
  - { kind: ClusterProxy, name: shop, manifests: [shop.yaml, class.yaml]${ofShop} }
  - { kind: ClusterProxy, name: web, manifests: [web.yaml, class.yaml] }
`;
const cwd = scratch({
  'fleet.yaml': fleet(),
  'canary.yaml': fleet(", proxy: { httpProxy: 'http://next.example.com:3128' }"),
  'alone.yaml': fleet().replace(/.*name: (lab|web).*\n/g, ''),
  'once.yaml': fleet().replace(/(shop|web)\.yaml, class\.yaml/g, '$1.yaml'),
  'ca.pem': read(CA_FILE),
  'next.pem': certificate('next-ca'),
  'class.yaml': asYaml(ownClass()),
  ...Object.fromEntries(['lab', 'shop', 'web'].map((name) => [`${name}.yaml`, asYaml([classCluster(name)])])),
});
const textOf = (folder) => readdirSync(join(cwd, folder)).map((file) => read(cwd, folder, file));
const objectsIn = (folder) => textOf(folder).flatMap((text) => loadAll(text));
const synth = (file, out) => expect(cli(['synth', file, '--out', out], { cwd })).toMatchObject({ code: 0 });
const felt = (...sides) =>
  cliJson(['diff', ...sides], { cwd }).changes.flatMap(({ object, impact, pools }) =>
    impact === 'none' ? [] : [[object.name, impact, pools.map(({ name }) => name)]],
  );
const ROLLS = ['rolls-nodes', ['the control plane', 'md']];
beforeAll(() => synth('fleet.yaml', 'dist'));

test('the class is written once, and the cluster without a proxy renders as before', () => {
  const objects = objectsIn('dist');
  expect(objects.filter(({ kind }) => kind === 'ClusterClass')).toHaveLength(1);
  const specs = (all, name) => renderClass(all, name).map(({ spec }) => spec);
  expect(specs(objects, 'lab')).toEqual(specs([classCluster('lab'), ...ownClass()], 'lab'));
  expect(JSON.stringify(specs(objects, 'web'))).toContain('HTTPS_PROXY=http://proxy.example.com:3128');
  expect(cliJson(['check', 'dist'], { cwd }).findings).toEqual([]);
});

test('a class need stand in one entry only', () => {
  synth('once.yaml', 'once');
  expect(objectsIn('once')).toEqual(objectsIn('dist'));
});

test('a class stands before its one cluster', () => {
  synth('alone.yaml', 'alone');
  expect(objectsIn('alone')[0].kind).toBe('ClusterClass');
});

test('a proxy rolls the clusters that get it, and a canary rolls alone', () => {
  writeFileSync(
    join(cwd, 'plain.yaml'),
    asYaml([...['lab', 'shop', 'web'].map((name) => classCluster(name)), ...ownClass()]),
  );
  expect(felt('plain.yaml', 'dist')).toEqual(['shop', 'web'].map((name) => [name, ...ROLLS]));
  expect(felt('dist', 'canary.yaml')).toEqual([['shop', ...ROLLS]]);
});

describe('import', () => {
  const withEdit = (from, to) => {
    writeFileSync(join(cwd, 'running', 'next.yaml'), read(cwd, 'running', 'fleet.yaml').replace(from, to));
    const out = scratch();
    synth('running/next.yaml', out);
    return readdirSync(out)
      .map((file) => read(out, file))
      .join('---\n');
  };
  beforeAll(() => expect(cli(['import', 'dist', '--out', 'running'], { cwd }).stderr).not.toMatch(/private|lacks/));

  test('and synth roll nothing', () => expect(felt('dist', 'running/fleet.yaml')).toEqual([]));

  test.each([
    ['proxy', 'proxy.example.com', 'next.example.com', 'proxy.example.com'],
    ['entry', '.corp.example.com', '.new.example.com', '.corp.example.com'],
    ['CA', /ca\/.*pem/, '../next.pem', read(CA_FILE).split('\n')[1]],
  ])('leaves nothing of an old %s', (_, from, to, old) => {
    const text = withEdit(from, to);
    expect(text).not.toContain(old);
    expect(JSON.stringify(renderClass(loadAll(text), 'shop'))).toMatch(/HTTPS_PROXY=.*BEGIN CERTIFICATE/);
  });

  test('takes the variable out with the proxy', () => {
    const objects = loadAll(withEdit('name: shop', 'name: shop\n    proxy: false'));
    expect(objects.find(({ metadata }) => metadata.name === 'shop').spec).toEqual(classCluster().spec);
  });

  test('refuses to drop an entry that the class itself writes, and leaves the class alone', () => {
    const { files, preKubeadmCommands } = kubeadm().one('KubeadmConfigTemplate').spec.template.spec;
    const config = { files, preKubeadmCommands };
    const options = { input: asYaml([classCluster(), ...ownClass({ plane: config, worker: config })]), cwd };
    expect(cli(['import', '-', '--out', 'fixed'], options).code).toBe(0);
    writeFileSync(join(cwd, 'fixed', 'next.yaml'), read(cwd, 'fixed', 'fleet.yaml').replace('.corp.example.com,', ''));
    expect(cli(['synth', 'fixed/next.yaml', '--out', 'none'], { cwd }).stderr).toMatch(
      /old-setting[^]*class still gives the nodes \.corp\.example\.com/,
    );
  });

  test("finds the class's own variable, and a new proxy then goes into that", () => {
    const content =
      'Environment="HTTP_PROXY={{ .out.url }}" "HTTPS_PROXY={{ .out.url }}" "NO_PROXY={{ .out.noProxy }}"';
    const template = `- path: /etc/systemd/system/containerd.service.d/a.conf\n  content: |\n    [Service]\n    ${content}`;
    const files = (spec) => [{ op: 'add', path: `${spec}/files`, valueFrom: { template } }];
    const patches = [classPatch('plane', files(PLANE)), classPatch('worker', files(WORKER))];
    const owner = ownClass({ patches, variables: [classVariable('out', { type: 'object' })] });
    const out = { url: 'http://old.example.com:80', noProxy: '.svc,10.0.0.0/8' };
    const input = asYaml([classCluster('shop', { variables: { out } }), ...owner]);
    cli(['import', '-', '--out', 'own'], { input, cwd });
    writeFileSync(join(cwd, 'own', 'next.yaml'), read(cwd, 'own', 'fleet.yaml').replace('//old.', '//next.'));
    synth('own/next.yaml', 'moved');
    const text = read(cwd, 'moved', 'shop.prod.yaml');
    expect(text).toContain('url: http://next.example.com:80');
    expect(text).not.toContain('old.example.com');
  });

  test('names a cluster whose class is not in the input', () => {
    const { stderr } = cli(['import', 'dist/shop.prod.yaml', '--out', 'part'], { cwd });
    expect(stderr).toMatch(/prod\/shop: the class "standard" is not in the input/);
  });
});
