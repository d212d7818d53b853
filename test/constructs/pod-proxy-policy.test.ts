import { Chart, Testing } from 'cdk8s';
import { checkManifests, PodProxyPolicy, WorkloadProxy } from 'cdk8s-noproxy';
import { dump, loadAll } from 'js-yaml';
import { cli, cliJson } from '../support/cli';
import {
  ALLOW_PASSWORD,
  deployment,
  envOf,
  errorOf,
  hosted,
  include,
  kubeadm,
  PASSWORD,
  PROXY_URL,
  proxyWith,
  synth,
  vks,
} from '../support/clusters';
import { FLEET_FILE, scratch } from '../support/files';
import { changed } from '../support/objects';
import { core, optedIn, policy, POLICY } from '../support/pod-policy';

const GROUP = 'admissionregistration.k8s.io';
const idsOf = (findings) => findings.filter(({ severity }) => severity !== 'info').map(({ messageId }) => messageId);
const stream = (...objects) => objects.map((object) => dump(object, { skipInvalid: true })).join('---\n');
const web = (container = {}, namespace = 'shop') => deployment(container, { metadata: { name: 'web', namespace } });
const inCluster = ({ construct: cluster }, props = {}) =>
  synth((chart) => new PodProxyPolicy(chart, 'pods', { cluster, namespaces: ['shop'], ...props }));

describe('the API version', () => {
  test.each([
    ['1.32', 'v1alpha1', ['off-by-default']],
    ['v1.33.1+vmware.1', 'v1alpha1', ['off-by-default']],
    ['1.34', 'v1beta1', ['off-by-default']],
    ['1.35.0', 'v1beta1', ['off-by-default']],
    ['1.36', 'v1', []],
  ])('of Kubernetes %s is %s', (kubernetesVersion, version, warnings) => {
    const { objects, construct } = policy({ kubernetesVersion });
    expect(objects.slice(0, 2).map(({ apiVersion, kind }) => `${apiVersion} ${kind}`)).toEqual([
      `${GROUP}/${version} MutatingAdmissionPolicy`,
      `${GROUP}/${version} MutatingAdmissionPolicyBinding`,
    ]);
    expect(idsOf(construct.findings)).toEqual(warnings);
  });

  test('is refused where there is none or it is not known, but not for Kyverno', () => {
    expect(errorOf(() => policy({ kubernetesVersion: '1.31' }))).toContain('kyverno-policy');
    expect(errorOf(() => policy({ kubernetesVersion: undefined }))).toContain('Set kubernetesVersion');
    expect(policy({ kubernetesVersion: '1.31', format: 'kyverno-policy' }).objects[0].kind).toBe('MutatingPolicy');
  });

  test('follows each kind of cluster, and one that has the flags draws no warning', () => {
    const on = kubeadm({ kubernetesVersion: 'v1.34.3', mutatingAdmissionPolicy: true });
    const results = [hosted(), vks(), kubeadm(), on].map((cluster) => inCluster(cluster));
    expect(results.map(({ objects }) => objects[0].apiVersion.split('/')[1])).toEqual([
      'v1alpha1',
      'v1alpha1',
      'v1alpha1',
      'v1beta1',
    ]);
    expect(results.map(({ construct }) => idsOf(construct.findings).length)).toEqual([1, 1, 1, 0]);
  });
});

describe('KubeadmCluster', () => {
  const apiServerOf = (props) =>
    kubeadm({ mutatingAdmissionPolicy: true, ...props }).one('KubeadmControlPlane').spec.kubeadmConfigSpec
      .clusterConfiguration.apiServer;

  test("turns on the gate and the API, beside the user's own gates", () => {
    const apiServer = { extraArgs: { 'feature-gates': 'Own=true' } };
    const controlPlane = { overrides: { spec: { kubeadmConfigSpec: { clusterConfiguration: { apiServer } } } } };
    expect(apiServerOf({ capiVersion: 'v1beta1', controlPlane }).extraArgs).toEqual({
      'feature-gates': 'Own=true,MutatingAdmissionPolicy=true',
      'runtime-config': `${GROUP}/v1alpha1=true`,
    });
  });

  test('needs no flag from 1.36, and refuses a version without the feature', () => {
    expect(apiServerOf({ kubernetesVersion: 'v1.36.0' })?.extraArgs).toBeUndefined();
    expect(errorOf(() => apiServerOf({ kubernetesVersion: 'v1.31.0' }))).toContain('Kyverno');
  });
});

test("a container with envFrom gets a workload's own variables from the ConfigMaps", () => {
  const { one } = synth((chart) => {
    include(chart, [web(), optedIn('shop')]);
    new PodProxyPolicy(chart, 'pods', POLICY);
    new WorkloadProxy(chart, 'proxy', { proxy: POLICY.proxy, network: POLICY.network }).applyTo(chart);
  });
  const { NO_PROXY, no_proxy, ...variables } = envOf(one('Deployment').spec.template.spec.containers[0]);
  const { all, objects } = policy({}, [optedIn('shop')]);
  expect(Object.assign({}, ...all('ConfigMap').map(({ data }) => data))).toMatchObject({
    ...variables,
    HTTP_PROXY: PROXY_URL,
  });
  expect(objects[0].spec.variables[0].expression).toContain(`{"name": "no_proxy", "value": "${no_proxy}"}`);
});

test('ConfigMaps go to the namespaces that opt in, of the charts that it is applied to', () => {
  const app = Testing.app();
  const [own, other] = ['own', 'other'].map((id) => new Chart(app, id));
  new PodProxyPolicy(own, 'pods', { ...POLICY, namespaces: ['named'] }).applyTo(own);
  include(own, [optedIn('shop'), optedIn('kube-system'), core('Namespace', 'out')]);
  include(other, [optedIn('theirs')]);
  const ours = Testing.synth(own).filter(({ kind }) => kind !== 'Namespace');
  expect(ours.map(({ metadata }) => metadata.namespace)).toEqual([
    undefined,
    undefined,
    'named',
    'named',
    'shop',
    'shop',
  ]);
  expect(idsOf(policy({}, []).construct.findings)).toEqual(['no-namespaces']);
});

test.each([{ username: 'jo', password: PASSWORD }, { placeholder: '<login>' }])(
  'a login is refused unless it is in a Secret',
  (credentials) => {
    const error = errorOf(() => policy({ proxy: proxyWith({ credentials }), acknowledge: ALLOW_PASSWORD }));
    expect([error.includes('secretName'), error.includes('p%40ss')]).toEqual([true, false]);
  },
);

test("an expression past the API server's limit is refused", () => {
  const machines = [100, 104, 108, 112].map((third) => `10.100.${third}.0/22`);
  expect(errorOf(() => policy({ network: { ...POLICY.network, machines }, expandCidrs: machines }))).toContain(
    'takes 100000',
  );
});

describe.each(['admission-policy', 'kyverno-policy'])('check, with the format %s,', (format) => {
  const { objects } = policy({ format });
  const found = (...more) =>
    idsOf(checkManifests([...objects, optedIn('shop'), core('Service', 'db', 'shop'), ...more]));

  test('finds nothing in the policy, nor in workloads that it serves', () => {
    const own = core('ConfigMap', 'own', 'shop', { data: { NO_PROXY: 'own.example.com' } });
    expect(found(web({ command: ['curl', 'http://db', 'http://queue'] }))).toEqual([]);
    expect(found(web({ envFrom: [{ configMapRef: { name: 'own' } }] }), own)).toEqual([]);
  });

  test('judges a workload with what it will get, but only where its namespace has opted in', () => {
    const dials = { command: ['curl', 'http://api.default'] };
    const [finding] = checkManifests([...objects, optedIn('shop'), web(dials)]);
    expect(finding).toMatchObject({ rule: 'missing-destination', severity: 'error', object: { kind: 'Deployment' } });
    expect(finding.fix).toContain("the policy's additionalNoProxy");
    expect(found(web(dials, 'other'), core('Namespace', 'other'))).toEqual([]);
    expect(found(web({ image: 'openjdk:21' }))).toEqual(['ignored-variables']);
  });

  test('names what the policy lacks, and a pod that it passes over', () => {
    expect(found(core('Service', 'queue', 'shop'), core('Service', 'queue', 'other'))).toEqual(['missing-service']);
    expect(found(optedIn('later'))).toEqual(['missing-config-map']);
    expect(found(web({ env: [{ name: 'NO_PROXY', value: 'db' }] }))).toEqual(['own-variable']);
    expect(found(...changed([web()], { '0.metadata.annotations': { 'cdk8s-noproxy/skip': 'true' } }))).toEqual([
      'unseen-skip',
    ]);
  });

  test("finds an entry that was taken out of the policy's list", () => {
    const edited = JSON.parse(JSON.stringify(objects).replaceAll(',10.96.0.0/24,10.96.0.1', ''));
    expect(checkManifests(edited)).toMatchObject([
      { rule: 'missing-destination', severity: 'error', path: 'spec.variables' },
    ]);
  });
});

describe('the commands', () => {
  const apps = {
    'apps/namespace.yaml': stream(optedIn('shop')),
    'apps/db.yaml': stream(core('Service', 'db', 'shop')),
    'apps/web.yaml': stream(web()),
  };

  test('export writes a policy, which check, explain and diff read from a folder', () => {
    const parameters = [
      'export',
      FLEET_FILE,
      '--cluster',
      'red',
      '--format',
      'admission-policy',
      '--manifests',
      'apps',
    ];
    const { stdout, stderr } = cli(parameters, { cwd: scratch(apps) });
    expect(loadAll(stdout).map(({ kind }) => kind)).toEqual([
      'MutatingAdmissionPolicy',
      'MutatingAdmissionPolicyBinding',
      'ConfigMap',
      'ConfigMap',
    ]);
    expect(stderr).toContain('--feature-gates=MutatingAdmissionPolicy=true');
    const before = scratch({
      ...apps,
      'policy.yaml': stdout,
      'apps/queue.yaml': stream(core('Service', 'queue', 'shop')),
    });
    expect(idsOf(cliJson(['check', before]).findings)).toEqual(['missing-service']);
    expect(cli(['explain', before]).stdout).toMatch(/Deployment shop\/web[^]*proxy\.example\.com/);
    const after = scratch({ ...apps, 'policy.yaml': stdout.replaceAll('proxy.example.com', 'next.example.com') });
    for (const folders of [
      [before, after],
      [scratch(apps), after],
    ]) {
      const { changes } = cliJson(['diff', ...folders]);
      expect(changes.map(({ object, impact }) => `${object.kind} ${impact}`).sort()).toEqual([
        'Deployment not-delivered',
        'MutatingAdmissionPolicy not-delivered',
      ]);
      expect(changes[0].reason).toContain('until they are made again');
    }
  });

  test('inject names the custom resources whose pods it cannot reach, unless their namespace has opted in', () => {
    const custom = (apiVersion, kind, spec, namespace = 'shop') => ({
      apiVersion,
      kind,
      metadata: { name: 'main', namespace },
      spec,
    });
    const input = stream(
      web(),
      optedIn('served'),
      custom('monitoring.coreos.com/v1', 'Prometheus', {}),
      custom('example.com/v1', 'Database', { instances: 3 }),
      custom('example.com/v1', 'Database', { instances: 3 }, 'served'),
      custom('cert-manager.io/v1', 'Certificate', { secretName: 'a' }),
    );
    const { stderr, code } = cli(['inject', FLEET_FILE, '--cluster', 'blue'], { input });
    expect([code, stderr.replace(/\s+/g, ' ')]).toEqual([
      0,
      expect.stringMatching(/pods of Prometheus shop\/main and Database shop\/main get no proxy.*admission-policy/),
    ]);
  });
});
