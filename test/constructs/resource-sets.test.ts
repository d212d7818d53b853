/** The cloud provider and the CSI driver that a ClusterResourceSet applies. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { CaBundle, checkManifests } from 'cdk8s-noproxy';
import { dump, loadAll } from 'js-yaml';
import { openInventory } from '../../src/audit/nesting';
import { diffManifests } from '../../src/diff';
import { imported } from '../support/changes';
import { cli, cliJson } from '../support/cli';
import { ALLOW_PASSWORD, envOf, errorOf, goes, proxyWith, PROXY_URL, rulesOf, toEnv } from '../support/clusters';
import { asYaml } from '../support/commands';
import { CA_FILE, certificate, read, scratch } from '../support/files';
import { clusterOn, object, through } from '../support/providers';

const daemonSet = (name, image, pod = {}, container = {}) =>
  dump({
    apiVersion: 'apps/v1',
    kind: 'DaemonSet',
    metadata: { name, namespace: 'kube-system' },
    spec: { template: { spec: { containers: [{ name: 'main', image, ...container }], hostNetwork: true, ...pod } } },
  });
const AWS_IMAGE = 'registry.k8s.io/provider-aws/cloud-controller-manager:v1.32.5';
const CLOUD = `# Kept as it is.\n${daemonSet('cloud', AWS_IMAGE)}`;
const VSPHERE = daemonSet('cpi', 'registry.k8s.io/cloud-pv-vsphere/cloud-provider-vsphere:v1.34.0');
const ON_SITE = daemonSet('cloud', 'registry.k8s.io/provider-os/openstack-cloud-controller-manager:v1.34.0');
const set = (spec = {}) =>
  object('addons.cluster.x-k8s.io/v1beta2', 'ClusterResourceSet', 'cloud', {
    spec: {
      clusterSelector: { matchLabels: { addons: 'cloud' } },
      resources: [{ kind: 'ConfigMap', name: 'add-ons' }],
      ...spec,
    },
  });
const addOns = (text = CLOUD, spec = {}) => [
  set(spec),
  object('v1', 'ConfigMap', 'add-ons', { data: { 'a.yaml': text } }),
];
const aws = (name = 'shop', cidrBlock = '10.50.0.0/16') =>
  clusterOn('AWSCluster', { region: 'eu-west-1', network: { vpc: { id: 'vpc-1', cidrBlock } } }, { name });
const dataOf = ({ objects }) => objects.find(({ metadata }) => metadata.name === 'add-ons').data;
const appliedIn = (result) => Object.values(dataOf(result)).flatMap((text) => loadAll(text));
const podOf = (result) => appliedIn(result)[0].spec.template.spec;
const variablesOf = (result) => envOf(podOf(result).containers[0]);
const MOVED = { proxy: proxyWith({ httpProxy: 'http://next.example.com:3128' }) };

test('the cloud provider gets the proxy, its list and the CA, and keeps its other lines', () => {
  const result = through([...aws(), ...addOns()]);
  const { HTTPS_PROXY, NO_PROXY } = variablesOf(result);
  expect(HTTPS_PROXY).toBe(PROXY_URL);
  const direct = ['169.254.169.254', '10.96.0.1', '10.50.3.4', 'a-1.eu-west-1.elb.amazonaws.com'];
  expect(direct.map((host) => goes(NO_PROXY, host))).toEqual(direct.map(() => 'direct'));
  expect(goes(NO_PROXY, 'ec2.eu-west-1.amazonaws.com')).toBe('proxy');
  expect(appliedIn(result)[1]).toMatchObject({
    metadata: { name: podOf(result).volumes[0].configMap.name, namespace: 'kube-system' },
    data: { 'ca-bundle.crt': read(CA_FILE) },
  });
  expect(dataOf(result)['a.yaml'].split('\n')).toEqual(expect.arrayContaining(CLOUD.split('\n')));
  expect(rulesOf(checkManifests(result.objects))).toEqual([]);
});

test.each([
  ['a network plugin', daemonSet('csi-node-driver', 'docker.io/calico/csi:v3')],
  ['a Windows pod', daemonSet('node', 'aws-ebs-csi-driver:v1', { nodeSelector: { 'kubernetes.io/os': 'windows' } })],
  ['a driver for storage on site', daemonSet('node', 'quay.io/cephcsi/cephcsi:v3', {}, { args: ['csi'] })],
  ['any other workload', daemonSet('plugin', 'nvidia/k8s-device-plugin:1')],
  ["vSphere's, where nothing names its vCenter", VSPHERE],
])('%s is left alone', (_, text) => {
  expect(dataOf(through([...aws(), ...addOns(text)]))).toEqual({ 'a.yaml': text });
});

test.each([
  [{ matchLabels: { addons: 'other' } }, false],
  [{}, false],
  [{ matchExpressions: [{ key: 'addons', operator: 'In', values: ['cloud'] }] }, true],
  [{ matchExpressions: [{ key: 'addons', operator: 'NotIn', values: ['cloud'] }] }, false],
  [{ matchExpressions: [{ key: 'legacy', operator: 'DoesNotExist' }] }, true],
])('the selector %j reaches the cluster: %s', (clusterSelector, isReached) => {
  expect('HTTPS_PROXY' in variablesOf(through([...aws(), ...addOns(CLOUD, { clusterSelector })]))).toBe(isReached);
});

test('the vCenter of its own configuration goes direct', () => {
  const config = object('v1', 'Secret', 'config', { stringData: { conf: '[VirtualCenter "vc.example.org"]' } });
  const result = through([...aws(), ...addOns(`${VSPHERE}---\n${dump(config)}`)]);
  expect(goes(variablesOf(result).NO_PROXY, 'vc.example.org')).toBe('direct');
});

test('a Secret of the set is written in its own encoding', () => {
  const secret = object('v1', 'Secret', 'add-ons', { data: { a: Buffer.from(CLOUD).toString('base64') } });
  const result = through([...aws(), set({ resources: [{ kind: 'Secret', name: 'add-ons' }] }), secret]);
  const [workload, ca] = Object.values(dataOf(result)).flatMap((text) =>
    loadAll(`${Buffer.from(`${text}`, 'base64')}`),
  );
  expect([envOf(workload.spec.template.spec.containers[0]).HTTPS_PROXY, ca.kind]).toEqual([PROXY_URL, 'ConfigMap']);
});

describe('a login', () => {
  const withPassword = {
    proxy: proxyWith({ credentials: { username: 'u', password: 'hunter22' } }),
    acknowledge: ALLOW_PASSWORD,
  };

  test('goes into a Secret that the set applies too, and leaves with the next run', () => {
    const result = through([...aws(), ...addOns()], withPassword);
    const holder = result.objects.find(({ type }) => type === 'addons.cluster.x-k8s.io/resource-set');
    const [secret] = loadAll(Object.values<string>(holder.stringData)[0]);
    expect(JSON.stringify(dataOf(result))).not.toContain('hunter22');
    expect(result.one('ClusterResourceSet').spec.resources).toContainEqual({
      kind: 'Secret',
      name: holder.metadata.name,
    });
    expect(podOf(result).containers[0].env[0].valueFrom.secretKeyRef.name).toBe(secret.metadata.name);
    expect(secret.stringData.HTTPS_PROXY).toContain('u:hunter22@');
    const next = through(result.objects, MOVED);
    expect(next.one('ClusterResourceSet').spec).toEqual(set().spec);
    expect(JSON.stringify(next.objects.filter(({ type }) => type === holder.type))).not.toContain('hunter22');
  });

  test("in the user's own Secret is used only once the set delivers that", () => {
    const props = { proxy: proxyWith({ credentials: { secretName: 'login' } }) };
    expect(errorOf(() => through([...aws(), ...addOns()], props))).toContain('{ kind: Secret, name: login-add-ons }');
    const resources = [...set().spec.resources, { kind: 'Secret', name: 'login-add-ons' }];
    const [first] = podOf(through([...aws(), ...addOns(CLOUD, { resources })], props)).containers[0].env;
    expect(first.valueFrom.secretKeyRef).toEqual({ name: 'login', key: 'HTTP_PROXY' });
  });

  test.each([
    ['on site', aws(), ON_SITE],
    ['with a NAT gateway', clusterOn('AWSCluster', { region: 'eu-west-1' }), CLOUD],
  ])('that cannot be delivered does not stop an add-on %s', (_, cluster, text) => {
    const result = through([...cluster, ...addOns(text)], { proxy: proxyWith({ credentials: { secretName: 'x' } }) });
    expect(dataOf(result)).toEqual({ 'a.yaml': text });
    expect(result.findings).toContainEqual(expect.objectContaining({ messageId: 'add-on-login', severity: 'warning' }));
  });
});

describe('a later run', () => {
  const first = () => through([...aws(), ...addOns()]).objects;
  const byHand = (variables) => {
    const text = daemonSet('cloud', AWS_IMAGE, {}, { env: toEnv(variables) });
    return [...first().filter(({ kind }) => kind !== 'ConfigMap'), addOns(text)[1]];
  };

  test('with the same proxy changes nothing', () => expect(through(first()).objects).toEqual(first()));

  test('leaves no trace of the old proxy and CA', () => {
    const proxy = MOVED.proxy.with({ trustedCa: CaBundle.fromPem(certificate('next-ca')) });
    expect(appliedIn(through(first(), { proxy }))).toEqual(appliedIn(through([...aws(), ...addOns()], { proxy })));
  });

  test("moves an add-on that had the nodes' proxy by hand", () => {
    expect(variablesOf(through(byHand({ HTTPS_PROXY: PROXY_URL }), MOVED)).HTTPS_PROXY).toBe(
      'http://next.example.com:3128',
    );
  });

  test('gives no proxy to an add-on that has done without, unless it dials a public cloud', () => {
    const running = (text) => [...through(aws()).objects, ...addOns(text)];
    const hasProxy = (objects) => 'HTTPS_PROXY' in variablesOf(through(objects, MOVED));
    expect([running(ON_SITE), running(CLOUD), [...aws(), ...addOns(ON_SITE)]].map(hasProxy)).toEqual([
      false,
      true,
      true,
    ]);
  });

  test.each([
    ['no-proxy', {}],
    ['missing-entry', { HTTPS_PROXY: PROXY_URL, NO_PROXY: '10.96.0.0/12' }],
  ])('leaves the add-ons of a complete cluster, in which check finds %s', (messageId, variables) => {
    const objects = byHand(variables);
    expect(dataOf(through(objects))).toEqual(dataOf({ objects }));
    expect(checkManifests(objects).filter(({ rule }) => rule === 'add-on-proxy')).toMatchObject([{ messageId }]);
  });

  test("check holds a cluster against its own environment's sets only", () => {
    const network = { services: { cidrBlocks: ['10.70.0.0/16'] } };
    const other = through([...clusterOn('AWSCluster', { region: 'eu-west-1' }, { network }), ...addOns()]);
    const cwd = scratch({ 'a/shop.yaml': asYaml(first()), 'b/shop.yaml': asYaml(other.objects) });
    expect(rulesOf(cliJson(['check', '.'], { cwd }).findings)).toEqual([]);
  });

  test('puts no login into the ConfigMap of an add-on that had none', () => {
    const proxy = MOVED.proxy.with({ credentials: { username: 'u', password: 'hunter22' } });
    const result = through(first(), { proxy, acknowledge: ALLOW_PASSWORD });
    expect(JSON.stringify(dataOf(result))).not.toContain('hunter22');
    expect(podOf(result).containers[0].env[0]).toHaveProperty('valueFrom');
  });

  const impactOf = (before, after) =>
    diffManifests(openInventory(before), openInventory(after), {}).find(({ object }) => object.kind === 'DaemonSet')
      .impact;

  test.each([
    [undefined, 'not-delivered'],
    ['Reconcile', 'restarts-pods'],
  ])('with the strategy %s, diff calls a new or a changed proxy %s', (strategy, impact) => {
    const source = [...aws(), ...addOns(CLOUD, { strategy })];
    const [old, next] = [{}, MOVED].map((props) => through(source, props).objects);
    expect([impactOf(source, old), impactOf(old, next), impactOf([], old)]).toEqual([impact, impact, 'none']);
  });

  test('import leaves out a set that applies no proxy, so nothing is kept from Git', () => {
    const cwd = scratch({ 'live.yaml': asYaml([...through(aws()).objects, ...addOns()]) });
    expect(cli(['import', 'live.yaml', '--out', 'fleet'], { cwd }).code).toBe(0);
    expect(readdirSync(join(cwd, 'fleet'))).not.toContain('private');
  });

  test('import keeps the set, and synth then changes nothing', () => {
    const cwd = scratch({ 'live.yaml': asYaml(first()) });
    expect(cli(['import', 'live.yaml', '--out', 'fleet'], { cwd }).code).toBe(0);
    expect(cli(['synth', 'fleet/fleet.yaml', '--out', 'dist'], { cwd }).code).toBe(0);
    const objects = loadAll(read(join(cwd, 'dist', 'shop.prod.yaml')));
    expect(objects.map(({ kind }) => kind)).toContain('ClusterResourceSet');
    expect(dataOf({ objects })).toEqual(dataOf({ objects: first() }));
    expect(cliJson(['diff', 'live.yaml', 'dist'], { cwd }).changes).toEqual([]);
  });
});

describe('two clusters of a fleet that one set selects', () => {
  const synthOf = (more, first = [...aws('a'), ...addOns()]) => {
    const entry = (name) => ({ kind: 'ClusterProxy', name, manifests: `${name}.yaml` });
    const cwd = scratch({
      'fleet.yaml': dump({
        version: 1,
        proxy: { httpProxy: PROXY_URL },
        clusters: [entry('a'), { ...entry('b'), ...more }],
      }),
      'a.yaml': asYaml(first),
      'b.yaml': asYaml([...aws('b', '10.60.0.0/16'), ...addOns()]),
    });
    return { cwd, ...cli(['synth', 'fleet.yaml', '--out', 'dist'], { cwd }) };
  };

  test('share one list that serves both', () => {
    const objects = loadAll(read(join(synthOf({}).cwd, 'dist', '_shared.yaml')));
    expect(variablesOf({ objects }).NO_PROXY).toContain('10.50.0.0/16,10.60.0.0/16');
  });

  test('do so too if one of them runs, and is left as it is', () => {
    const running = through([...aws('a'), ...addOns()], { proxy: proxyWith({ trustedCa: undefined, noProxy: [] }) });
    const { cwd, stderr } = synthOf({}, running.objects);
    expect(stderr).not.toContain('error');
    const objects = loadAll(read(join(cwd, 'dist', '_shared.yaml')));
    expect(variablesOf({ objects }).NO_PROXY).toContain('10.50.0.0/16,10.60.0.0/16');
  });

  test('are refused if one is not behind that proxy', () => {
    expect(synthOf({ proxy: false }).stderr).toContain('also applied to Cluster prod/b');
  });
});

test('an imported cluster that loses its proxy has its add-ons as they were before it', async () => {
  const proxy = proxyWith({ credentials: { placeholder: '${LOGIN}' } });
  const { synth } = await imported(through([...aws(), ...addOns()], { proxy }).objects);
  const result = synth((_, cluster) => void (cluster.proxy = false));
  expect([result.errors, appliedIn(result)]).toEqual([[], loadAll(CLOUD)]);
  expect(result.objects.find(({ kind }) => kind === 'ClusterResourceSet').spec).toEqual(set().spec);
});
