/** A Component in the layouts that people have, with real Kustomize as the judge. */
import { dump, loadAll } from 'js-yaml';
import { cli, execute } from '../support/cli';
import { deployment, envOf, PROXY_URL, toEnv } from '../support/clusters';
import { FLEET_FILE, read, scratch } from '../support/files';
import { blocksOf } from '../support/manual';
import { tool } from '../support/tools';

const build = (cwd, folder = '.') => execute(tool('pipelines', 'kustomize'), ['build', folder], { cwd });
const write = (cwd, folder, input, ...flags) =>
  cli(['inject', FLEET_FILE, '--cluster', 'blue', '--component', folder, ...flags], { cwd, input });
const shown = (key) => blocksOf('yaml').find(({ code }) => code.includes(key)).code;
const stream = (...objects) => objects.map((object) => dump(object)).join('---\n');
const web = (container = {}, rest = {}) =>
  deployment(
    { env: toEnv({ A: 'a', B: 'b' }), ...container },
    { ...rest, metadata: { namespace: undefined, ...rest.metadata } },
  );
const ofKind = (text, wanted) => loadAll(text).filter(({ kind }) => kind === wanted);
const proxiesIn = (text) =>
  ofKind(text, 'Deployment').flatMap(({ spec }) => spec.template.spec.containers.map((each) => envOf(each).HTTP_PROXY));
const BESIDE = 'resources: [web.yaml]\ncomponents: [proxy]\n';

test("the manual's overlay serves an app with a prefix, a namespace, a generator and patches of its own", () => {
  const patch = { ...web(), spec: { template: { spec: { containers: [{ name: 'side', image: 'side' }] } } } };
  const cwd = scratch({
    'app/web.yaml': stream(web({ envFrom: [{ configMapRef: { name: 'settings' } }] })),
    'app/kustomization.yaml': dump({
      resources: ['web.yaml'],
      namePrefix: 'prod-',
      namespace: 'shop',
      configMapGenerator: [{ name: 'settings', literals: ['C=c'] }],
      patches: [{ patch: dump(patch) }],
    }),
    'blue/kustomization.yaml': shown('../app'),
  });
  expect(write(cwd, 'blue/proxy', build(cwd, 'app').stdout).code).toBe(0);
  const { stdout, stderr } = build(cwd, 'blue');
  expect([stderr, proxiesIn(stdout)]).toEqual(['', [PROXY_URL, PROXY_URL]]);
  const [volume] = ofKind(stdout, 'Deployment')[0].spec.template.spec.volumes;
  expect(ofKind(stdout, 'ConfigMap').map(({ metadata }) => `${metadata.namespace}/${metadata.name}`)).toContain(
    `shop/${volume.configMap.name}`,
  );

  const before = read(cwd, 'blue/proxy/kustomization.yaml');
  expect([write(cwd, 'blue/proxy', stdout).code, read(cwd, 'blue/proxy/kustomization.yaml')]).toEqual([2, before]);
});

test('beside a namePrefix, where it would match nothing, it fails', () => {
  const cwd = scratch({ 'web.yaml': stream(web()), 'kustomization.yaml': `${BESIDE}namePrefix: prod-\n` });
  write(cwd, 'proxy', stream(web({}, { metadata: { name: 'prod-web' } })));
  expect(build(cwd)).toMatchObject({ code: 1, stderr: expect.stringMatching(/nothing selected by .*prod-web/) });
});

const side = { name: 'side', image: 'side' };
test.each([
  ['a list of its own at the end', web({ env: toEnv({ A: 'a', B: 'b', NO_PROXY: 'own.test' }) }), 1],
  ['a list in the place of a variable', web({ env: toEnv({ NO_PROXY: 'own.test', B: 'b' }) }), 1],
  ['a first envFrom', web({ envFrom: [{ configMapRef: { name: 'own' } }] }), 1],
  ['a further container', web({}, { pod: { containers: [...web().spec.template.spec.containers, side] } }), 1],
  ['an init container', web({}, { pod: { initContainers: [side] } }), 1],
  ['another name', web({}, { metadata: { name: 'next' } }), 1],
  ['another image and value', web({ image: 'web:2', env: toEnv({ A: 'c', B: 'd' }) }), 0],
])('on a chart that has gained %s', (_, next, code) => {
  const cwd = scratch({ 'web.yaml': stream(next), 'kustomization.yaml': BESIDE });
  write(cwd, 'proxy', stream(web()));
  expect(build(cwd)).toMatchObject({
    code,
    stderr: code === 0 ? '' : expect.stringMatching(/testing value|nothing selected/),
  });
});

test('two workloads of one name, of which one has no namespace, each get their own patch', () => {
  const input = stream(web(), web({ env: toEnv({ C: 'c' }) }, { metadata: { namespace: 'other' } }));
  const cwd = scratch({ 'web.yaml': input, 'kustomization.yaml': BESIDE });
  write(cwd, 'proxy', input);
  expect(proxiesIn(build(cwd).stdout)).toEqual([PROXY_URL, PROXY_URL]);
});

test("the manual's recipe for Flux moves the added objects, and not the HelmRelease", () => {
  const metadata = { name: 'shop', namespace: 'flux-system' };
  const cwd = scratch({
    'release.yaml': dump({
      apiVersion: 'helm.toolkit.fluxcd.io/v2',
      kind: 'HelmRelease',
      metadata,
      spec: { postRenderers: [] },
    }),
    'kustomization.yaml': shown('helm-release.yaml')
      .replace('proxy/objects.yaml', 'target')
      .replace('proxy/', 'target/$&'),
    'target/kustomization.yaml': shown('unsetOnly'),
  });
  write(cwd, 'target/proxy', stream(web(), web({}, { metadata: { namespace: 'other' } })));
  expect(
    loadAll(build(cwd).stdout)
      .map(({ kind, metadata }) => `${kind} ${metadata.namespace}`)
      .sort(),
  ).toEqual(['ConfigMap other', 'ConfigMap shop', 'HelmRelease flux-system']);
});

test('a HelmRelease keeps its own post-renderers, and gains ours after them', () => {
  const own = [{ kustomize: { images: [{ name: 'web', newTag: '2' }] } }, { kustomize: { patches: [] } }];
  const release = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', metadata: { name: 'shop' } };
  const cwd = scratch({
    'release.yaml': dump({ ...release, spec: { postRenderers: own } }),
    'kustomization.yaml': shown('helm-release.yaml'),
  });
  write(cwd, 'proxy', stream(web()));
  const { postRenderers } = ofKind(build(cwd).stdout, 'HelmRelease')[0].spec;
  expect([postRenderers.slice(0, 2), JSON.stringify(postRenderers[2])]).toEqual([
    own,
    expect.stringContaining(PROXY_URL),
  ]);
});

test('two apps of one namespace build together, each with its own prefix', () => {
  const cwd = scratch({
    'kustomization.yaml': 'resources: [a, b]',
    ...Object.fromEntries(
      ['a', 'b'].flatMap((name) => [
        [`${name}/web.yaml`, stream(web({}, { metadata: { name } }))],
        [`${name}/kustomization.yaml`, BESIDE],
      ]),
    ),
  });
  for (const name of ['a', 'b']) write(cwd, `${name}/proxy`, read(cwd, name, 'web.yaml'), '--prefix', name);
  expect(proxiesIn(build(cwd).stdout)).toEqual([PROXY_URL, PROXY_URL]);
});
