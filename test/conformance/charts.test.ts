/** Stock charts through each way of plugging in, with the real API server, Kustomize and Helm as judges. */
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump, load, loadAll } from 'js-yaml';
import { cli, cliJson, execute, succeed } from '../support/cli';
import { envOf, PROXY_URL } from '../support/clusters';
import { read, ROOT, scratch } from '../support/files';
import { edited, FLEET, fleetFile } from '../support/fleets';
import { blocksOf } from '../support/manual';
import { outside, tool } from '../support/tools';
import { useApiServer } from './api-server';

const server = useApiServer();
const CHARTS = join(outside('SAMPLES_DIR', 'samples'), 'charts');
const LOGINS = {
  without: fleetFile(),
  with: fleetFile(edited('  noProxy:', "  credentials: { placeholder: '<login>' }\n$&")),
};
const inject = (fleet, input, ...flags) => cli(['inject', fleet, '--cluster', 'green', ...flags], { input });
const build = (cwd, ...flags) => execute(tool('pipelines', 'kustomize'), ['build', ...flags], { cwd });
const byName = (text) =>
  Object.fromEntries(
    loadAll(text, undefined, { json: true })
      .filter(Boolean)
      .map((object) => [`${object.kind} ${object.metadata.name}`, object]),
  );
// Kustomize drops a null or keeps it, by the kind of patch. To Kubernetes it is no field.
const whole = (text) => JSON.parse(JSON.stringify(byName(text), (_, value) => value ?? undefined));

function withComponent(fleet, input, built = input) {
  const cwd = scratch({ 'chart.yaml': built, 'kustomization.yaml': 'resources: [chart.yaml]\ncomponents: [proxy]\n' });
  expect(inject(fleet, input, '--component', join(cwd, 'proxy'))).toMatchObject({ code: 0, stdout: '' });
  return { cwd, ...build(cwd) };
}
const asBuilt = (text) => build(scratch({ 'all.yaml': text, 'kustomization.yaml': 'resources: [all.yaml]' })).stdout;

beforeAll(() => ['argocd', 'edns', 'harbor', 'velero'].forEach((name) => server.must(['create', 'namespace', name])));

test('the six charts are there', () => expect(readdirSync(CHARTS)).toHaveLength(6));

describe.each(readdirSync(CHARTS).flatMap((chart) => Object.keys(LOGINS).map((login) => [chart, login])))(
  '%s %s a login',
  (chart, login) => {
    const input = read(CHARTS, chart);
    let text;
    beforeAll(() => {
      const result = inject(LOGINS[login], input);
      expect(result).toMatchObject({ code: 0, stderr: '' });
      text = result.stdout;
    });

    test('is configured once and for all, is clean, and is admitted', () => {
      const pods = Object.values(byName(text)).flatMap(({ spec }) => spec?.template?.spec ?? []);
      const urls = pods
        .flatMap(({ containers, initContainers }) => [...containers, ...(initContainers ?? [])])
        .map((each) => envOf(each).HTTPS_PROXY);
      expect(new Set(urls.map((url) => url.secretKeyRef?.key ?? url))).toEqual(
        new Set([login === 'with' ? 'HTTPS_PROXY' : PROXY_URL]),
      );
      expect(inject(LOGINS[login], text).stdout).toBe(text);
      expect(cliJson(['check', '-'], { input: text }).findings.filter(({ severity }) => severity !== 'info')).toEqual(
        [],
      );
      // The samples have no CRDs, so Velero's own two objects cannot be admitted.
      expect(
        server.refusal(
          text
            .split(/^---$/m)
            .filter((each) => !each.includes('apiVersion: velero.io'))
            .join('---'),
        ),
      ).toBe('');
    });

    test('comes out the same from Kustomize with the Component', () => {
      const { cwd, stdout, stderr } = withComponent(LOGINS[login], input);
      expect([stderr, whole(stdout)]).toEqual(['', whole(asBuilt(text))]);
      expect(cli(['check', cwd, '--fail-on', 'warning']).code).toBe(0);
    });
  },
);

const HARBOR = () => read(CHARTS, 'harbor.yaml');

test('a Component also takes back an earlier run', () => {
  const first = inject(LOGINS.with, HARBOR()).stdout;
  const next = fleetFile(FLEET.replace('proxy-ca.pem', 'next-ca.pem'));
  expect(whole(withComponent(next, first).stdout)).toEqual(whole(asBuilt(inject(next, first).stdout)));
});

test.each([
  [
    'a container in front',
    (text) => text.replace(/( +)containers:\n( +)-/, '$1containers:\n$2- {name: new, image: a}\n$2-'),
  ],
  ['variables where there were none', (text) => text.replace(/( +)args:\n/, '$1env: [{name: A, value: b}]\n$&')],
])('on a chart that has gained %s, the Component fails and loses nothing', (_, change) => {
  const input = read(CHARTS, 'external-dns.yaml');
  expect(withComponent(LOGINS.without, input, change(input))).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/testing value/),
  });
});

const shown = (key) => blocksOf('yaml').find(({ code }) => code.includes(key)).code;

test("the manual's kustomization gives a HelmRelease the patches, and they give its pods", () => {
  const input = read(CHARTS, 'cert-manager.yaml');
  const { cwd } = withComponent(LOGINS.with, input);
  const release = {
    apiVersion: 'helm.toolkit.fluxcd.io/v2',
    kind: 'HelmRelease',
    metadata: { name: 'shop' },
    spec: { interval: '1h', postRenderers: [] },
  };
  writeFileSync(join(cwd, 'release.yaml'), dump(release));
  writeFileSync(join(cwd, 'kustomization.yaml'), shown('helm-release.yaml'));
  const { 'HelmRelease shop': patched, ...beside } = byName(build(cwd).stdout);
  // helm-controller builds the chart's manifests with these patches and nothing else.
  const kustomization = dump({ resources: ['chart.yaml'], ...patched.spec.postRenderers[0].kustomize });
  const rendered = build(scratch({ 'chart.yaml': input, 'kustomization.yaml': kustomization })).stdout;
  expect(patched.spec.interval).toBe('1h');
  expect({ ...whole(rendered), ...beside }).toEqual(whole(asBuilt(inject(LOGINS.with, input).stdout)));
});

test("the manual's Kustomize function gives the same, and its errors are shown", () => {
  const cwd = join(LOGINS.with, '..');
  mkdirSync(join(cwd, 'node_modules', '.bin'), { recursive: true });
  const { bin } = JSON.parse(read(ROOT, 'package.json'));
  for (const [name, path] of Object.entries(bin))
    symlinkSync(join(ROOT, path), join(cwd, 'node_modules', '.bin', name));
  const run = (input, cluster) => {
    const files = {
      'chart.yaml': input,
      'proxy.yaml': shown('config.kubernetes.io/function').replace('blue', cluster),
      'kustomization.yaml': 'resources: [chart.yaml]\ntransformers: [proxy.yaml]\n',
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
    return build(cwd, '--enable-alpha-plugins', '--enable-exec');
  };
  for (const input of [HARBOR(), inject(LOGINS.without, read(CHARTS, 'velero.yaml')).stdout])
    expect(whole(run(input, 'green').stdout)).toEqual(whole(asBuilt(inject(LOGINS.with, input).stdout)));
  expect(run(HARBOR(), 'gren')).toMatchObject({ code: 1, stderr: expect.stringContaining('Did you mean green?') });
});

describe('real Helm', () => {
  const home = scratch();
  const env = { HELM_DATA_HOME: home, HELM_CACHE_HOME: home, HELM_CONFIG_HOME: home };
  const helm = tool('kubernetes', 'helm');
  const CHART = join(ROOT, 'examples', 'chart');

  test('runs the package as its plugin, and shows what that has to say', () => {
    succeed(helm, ['plugin', 'install', ROOT], { env });
    const render = (cluster) =>
      execute(
        'bash',
        [
          '-c',
          'set -o pipefail; "$@" 2>&1 | cat',
          '-',
          helm,
          'template',
          'shop',
          CHART,
          '--post-renderer',
          'cdk8s-noproxy',
          ...[LOGINS.without, `--cluster=${cluster}`].map((each) => `--post-renderer-args=${each}`),
        ],
        { env },
      );
    expect(envOf(byName(render('green').stdout)['Deployment shop'].spec.template.spec.containers[0]).HTTPS_PROXY).toBe(
      PROXY_URL,
    );
    expect(render('gren')).toMatchObject({ code: 1, stdout: expect.stringContaining('Did you mean green?') });
  });

  test('makes of the exported values the pod that inject does', () => {
    const values = cli(['export', LOGINS.with, '--cluster', 'green', '--format', 'helm-values']).stdout;
    const pod = (rest) =>
      `apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers:\n    - name: web\n      image: web:1\n${rest}`;
    const template = pod(
      '      env: {{ toJson .Values.env }}\n      volumeMounts: {{ toJson .Values.volumeMounts }}\n  volumes: {{ toJson .Values.volumes }}\n{{- range .Values.extraObjects }}\n---\n{{ toYaml . }}\n{{- end }}\n',
    );
    const cwd = scratch({
      'Chart.yaml': read(CHART, 'Chart.yaml'),
      'templates/pod.yaml': template,
      'values.yaml': values,
    });
    const rendered = succeed(helm, ['template', cwd]);
    const expected = byName(inject(LOGINS.with, pod('')).stdout);
    delete expected['Pod web'].metadata.annotations;
    expect(Object.keys(load(values))).toEqual(['env', 'volumes', 'volumeMounts', 'extraObjects']);
    expect([byName(rendered), server.refusal(rendered)]).toEqual([expected, '']);
  });
});
