/** What `diff` says of Cluster API's objects. The expectations are from the source of Cluster API and of its providers. */
import { createInventory } from '../../src/core/documents';
import { diffManifests } from '../../src/diff';
import { IMPACTS } from '../../src/model';
import { classCluster, classPatch, classVariable, ownClass, PLANE, WORKER } from '../support/cluster-class';
import { fixture, read } from '../support/files';
import { changed } from '../support/objects';

const { cases } = JSON.parse(read(fixture('truth', 'capi-updates.json')));
const diff = (before, after) => diffManifests(createInventory(before), createInventory(after), {});
const impactOf = (before, after) =>
  IMPACTS[Math.max(0, ...diff(before, after).map(({ impact }) => IMPACTS.indexOf(impact)))];

test.each(cases)('$name', ({ name, before, after, impact }) => {
  // The file says `none` wherever no machine is replaced, even if a new proxy then reaches none.
  const isUndelivered = impact === 'none' && /another proxy|under its old name/.test(name);
  expect(impactOf(before, after)).toBe(isUndelivered ? 'not-delivered' : impact);
});

test("a pool's label that the webhook overwrites is no change", () => {
  const labelled = (name) => ({ '2.metadata.labels': { 'cluster.x-k8s.io/cluster-name': name } });
  const dump = changed(cases[0].before, { ...labelled('red'), '2.metadata.uid': '1' });
  expect(diff(dump, changed(cases[0].before, labelled('team-b')))).toEqual([]);
});

/** A Cluster, its control plane, a pool and the pool's bootstrap template. */
const BASE = cases[0].before;
const [CONFIG, MACHINE] = ['1.spec.kubeadmConfigSpec', '2.spec.template.spec'];
const KUBEADM = `${CONFIG}.clusterConfiguration`;
const NOON = '2020-01-01T12:00:00Z';
const object = (apiVersion, kind, name, rest) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'team-b' },
  ...rest,
});
const provided = (kind, spec) => object('infrastructure.cluster.x-k8s.io/v1beta2', kind, 'vm-1', { spec });
const machines = (kind) => ({
  [`${MACHINE}.infrastructureRef.kind`]: kind,
  4: provided(kind, { template: { spec: { size: 1 } } }),
});
const pool = (kind, spec = {}) => ({
  '2.kind': 'MachinePool',
  [`${MACHINE}.infrastructureRef.kind`]: kind,
  4: provided(kind, spec),
});
const RENAMED = { '3.metadata.name': 'boot-2', [`${MACHINE}.bootstrap.configRef.name`]: 'boot-2' };
const SECRET = {
  [`${CONFIG}.files`]: [{ path: '/etc/a', contentFrom: { secret: { name: 'a', key: 'a' } } }],
  4: object('v1', 'Secret', 'a', { stringData: { a: 'old' } }),
};
const EDITED = { '3.spec.template.spec.postKubeadmCommands': ['true'] };
const SECOND = { 4: changed(BASE, { '2.metadata.name': 'second' })[2] };
const health = (seconds) => ({ timeouts: { controlPlaneComponentHealthCheckSeconds: seconds } });

test.each([
  [{}, { '1.spec.replicas': 2 }, 'refused', 'odd'],
  [{ [`${KUBEADM}.etcd.external.endpoints`]: ['https://a'] }, { '1.spec.replicas': 4 }, 'none', '4 nodes'],
  [{}, { [`${KUBEADM}.etcd.external.endpoints`]: ['https://a'] }, 'refused', 'external'],
  [{}, { [`${KUBEADM}.dns.imageTag`]: 'v1.11.3' }, 'refused', 'CoreDNS'],
  [{}, { [KUBEADM]: {} }, 'refused', 'keep one of its fields'],
  [{}, { [`${CONFIG}.files`]: (all) => [...all, ...all] }, 'refused', 'same path'],
  [{}, { [`${CONFIG}.joinConfiguration`]: health(9) }, 'refused', 'the same for init and join'],
  [{ '1.spec.replicas': 1 }, { '1.spec.rollout.strategy.rollingUpdate.maxSurge': 0 }, 'refused', 'maxSurge'],
  [{}, { '2.spec.rollout.strategy.rollingUpdate.maxSurge': 0 }, 'refused', 'both be 0'],
  [{}, { '2.spec.template.metadata.labels.pool': 'b' }, 'refused', 'selector'],
  [
    {},
    { '2.spec.selector.matchExpressions': [{ key: 'pool', operator: 'NotIn', values: ['workers'] }] },
    'refused',
    'selector',
  ],
  [{}, { '1.spec.machineNaming.template': 'a' }, 'refused', 'random'],
  [{}, { '2.spec.machineNaming.template': 'a' }, 'refused', 'random'],
  [{}, { '2.spec.clusterName': 'blue' }, 'refused', 'clusterName'],
  [{}, { [`${CONFIG}.joinConfiguration.discovery.bootstrapToken.apiServerEndpoint`]: 'a:1' }, 'none', 'nothing'],
  [
    {},
    { [`${MACHINE}.taints`]: [{ key: 'a' }], '1.spec.machineTemplate.spec.taints': [{ key: 'a' }] },
    'none',
    'nothing',
  ],
  [{}, { [`${CONFIG}.joinConfiguration.nodeRegistration.taints`]: [] }, 'rolls-nodes', 'joinConfiguration'],
  [{}, { [`${CONFIG}.initConfiguration.skipPhases`]: ['a'] }, 'none', 'when a cluster is created'],
  [
    { [`${CONFIG}.initConfiguration.skipPhases`]: ['b'] },
    { [`${CONFIG}.initConfiguration.skipPhases`]: ['a'] },
    'rolls-nodes',
    'first machine',
  ],
  [{}, { '2.spec.rollout.after': NOON }, 'rolls-nodes', 'red-workers'],
  [{ '1.spec.rollout.after': NOON }, { '1.spec.rollout': undefined }, 'none', 'nothing'],
  [{ '0.spec.paused': true }, { '1.spec.version': 'v1.34.0' }, 'not-delivered', 'unpause the Cluster red'],
  [
    { '2.metadata.annotations': { 'cluster.x-k8s.io/paused': '' } },
    RENAMED,
    'not-delivered',
    'unpause the MachineDeployment',
  ],
  [{ '2.spec.paused': true }, { '2.spec.paused': false }, 'unknown', 'earlier change'],
  [SECRET, { '4.stringData.a': 'new' }, 'not-delivered', 'machines of the control plane'],
  [SECRET, { '4.stringData.a': 'new', '1.spec.rollout.after': NOON }, 'rolls-nodes', /^A change[^]*nodes\)\.$/],
  [SECOND, { ...EDITED, '2.spec.rollout.after': NOON }, 'rolls-nodes', 'running machines of second do not'],
  [machines('AWSMachineTemplate'), { '4.spec.template.spec.size': 2 }, 'refused', 'new name'],
  [machines('Metal3MachineTemplate'), { '4.spec.template.spec.size': 2 }, 'not-delivered', 'new name'],
  [
    machines('AWSMachineTemplate'),
    { '4.spec.template.spec.size': 2, '4.apiVersion': 'infrastructure.cluster.x-k8s.io/v1' },
    'unknown',
    'size',
  ],
  [pool('AWSMachinePool'), RENAMED, 'rolls-nodes', 'red-workers'],
  [pool('AWSMachinePool', { refreshPreferences: { disable: true } }), RENAMED, 'unknown', 'replace them yourself'],
  [pool('OtherMachinePool'), RENAMED, 'unknown', 'replace them yourself'],
])('from %j, %j is %s', (start, edit, impact, words) => {
  const before = changed(BASE, start);
  expect(diff(before, changed(before, edit))[0]).toMatchObject({ impact, reason: expect.stringMatching(words) });
});

describe('v1beta1', () => {
  const old = (reference) => ({
    apiVersion: `${reference.apiGroup}/v1beta1`,
    kind: reference.kind,
    name: reference.name,
    namespace: 'team-b',
  });
  const V1BETA1 = changed(BASE, {
    ...Object.fromEntries([0, 1, 2, 3].map((at) => [`${at}.apiVersion`, (text) => text.replace(/2$/, '1')])),
    '0.spec.controlPlaneRef': old,
    '0.spec.infrastructureRef': old,
    '1.spec.version': '1.33.1',
    '1.spec.machineTemplate': ({ spec }) => ({
      infrastructureRef: old(spec.infrastructureRef),
      nodeDrainTimeout: '1m30s',
    }),
    [`${CONFIG}.format`]: 'cloud-config',
    [`${KUBEADM}.networking`]: { dnsDomain: 'cluster.local' },
    [`${KUBEADM}.apiServer`]: { extraArgs: { b: '2', a: '1' }, timeoutForControlPlane: '10m' },
    '2.spec.strategy': { type: 'OnDelete' },
    [`${MACHINE}.infrastructureRef`]: old,
    [`${MACHINE}.bootstrap.configRef`]: old,
  });
  const FLAGS = [
    { name: 'a', value: '1' },
    { name: 'b', value: '2' },
  ];
  const V1BETA2 = changed(BASE, {
    '1.spec.machineTemplate.spec.deletion.nodeDrainTimeoutSeconds': 90,
    [`${KUBEADM}.apiServer.extraArgs`]: FLAGS,
    [`${CONFIG}.initConfiguration`]: health(600),
    [`${CONFIG}.joinConfiguration`]: health(600),
    '2.spec.rollout.strategy.type': 'OnDelete',
  });

  test('a move to v1beta2 with the same meaning is no change, nor is a dump of it', () => {
    const dump = changed(V1BETA2, {
      ...Object.fromEntries([0, 1, 2, 3].map((at) => [`${at}.metadata.uid`, `uid-${at}`])),
      '1.spec.rollout.strategy': { type: 'RollingUpdate', rollingUpdate: { maxSurge: 1 } },
      '2.spec.selector.matchLabels': (labels) => ({ ...labels, 'cluster.x-k8s.io/cluster-name': 'red' }),
      '2.spec.template.metadata.labels': (labels) => ({ ...labels, 'cluster.x-k8s.io/cluster-name': 'red' }),
    });
    expect([diff(V1BETA1, V1BETA2), diff(dump, V1BETA1)]).toEqual([[], []]);
  });

  test('flags that the move leaves out of alphabetical order roll the control plane', () => {
    expect(impactOf(V1BETA1, changed(V1BETA2, { [`${KUBEADM}.apiServer.extraArgs`]: FLAGS.toReversed() }))).toBe(
      'rolls-nodes',
    );
  });

  test.each([
    [{ '1.spec.rolloutAfter': NOON }, 'rolls-nodes'],
    [{ '1.spec.machineTemplate.infrastructureRef.name': 'vm-2' }, 'rolls-nodes'],
    [{ [`${KUBEADM}.apiServer.timeoutForControlPlane`]: '20m' }, 'none'],
    [{ [`${KUBEADM}.networking.dnsDomain`]: 'a' }, 'refused'],
    [RENAMED, 'not-delivered'],
  ])('%j is %s', (edit, impact) => expect(impactOf(V1BETA1, changed(V1BETA1, edit))).toBe(impact));
});

describe('RKE2', () => {
  const RKE2 = changed(BASE, {
    '0.spec.controlPlaneRef.kind': 'RKE2ControlPlane',
    '1.kind': 'RKE2ControlPlane',
    '1.spec': ({ kubeadmConfigSpec, ...rest }) => ({ ...rest, files: kubeadmConfigSpec.files }),
    [`${MACHINE}.bootstrap.configRef.kind`]: 'RKE2ConfigTemplate',
    '3.kind': 'RKE2ConfigTemplate',
  });

  test.each([
    [{ '1.spec.files.0.content': (text) => text.replace('8080', '3128') }, 'rolls-nodes'],
    [{ '1.spec.serverConfig.cni': 'cilium' }, 'rolls-nodes'],
    [{ '1.spec.rolloutStrategy.type': 'RollingUpdate', '1.spec.replicas': 4 }, 'none'],
    [{ '1.spec.registrationMethod': 'address' }, 'refused'],
    [{ '3.spec.template.spec.postRKE2Commands': ['true'] }, 'not-delivered'],
    [RENAMED, 'rolls-nodes'],
  ])('%j is %s', (edit, impact) => {
    const before = changed(RKE2, { '1.spec.registrationMethod': 'control-plane-endpoint' });
    expect(impactOf(before, changed(before, edit))).toBe(impact);
  });
});

describe.each(['v1beta1', 'v1beta2'])('a class in %s', (version) => {
  const patch = (path, value, rest) => classPatch('a', [{ op: 'add', path, ...value }], rest, version);
  const pools = [
    { class: 'worker', name: 'md', replicas: 4 },
    { class: 'rocky', name: 'rocky', replicas: 1 },
  ];
  /** The Cluster, its class, and the templates of the infrastructure, the control plane, `md`, `rocky` and the machines. */
  const CLASS = [
    classCluster('shop', { version, pools, variables: { level: 1 } }),
    ...ownClass({
      version,
      variables: [classVariable('level', { type: 'integer' }), classVariable('unused', { type: 'string' })],
      patches: [patch(`${WORKER}/verbosity`, { valueFrom: { variable: 'level' } })],
    }),
  ];
  const more = (...added) => ({ '1.spec.patches': (all) => [...all, { ...added[0], name: 'b' }] });
  const WORKER_EDIT = { '4.spec.template.spec.postKubeadmCommands': ['true'] };
  const [strategy, className] = version === 'v1beta1' ? ['strategy', 'class'] : ['rollout.strategy', 'classRef.name'];
  const LEVEL = { '0.spec.topology.variables.0.value': 2 };
  const EXTERNAL = more({ external: { generatePatchesExtension: 'a' } });
  const UNUSED = { '0.spec.topology.variables.1': { name: 'unused', value: 'a' } };

  test.each([
    [{}, WORKER_EDIT, 'rolls-nodes', ['md']],
    [{}, LEVEL, 'rolls-nodes', ['md']],
    [{}, UNUSED, 'none', []],
    [EXTERNAL, UNUSED, 'unknown', []],
    [{}, more(patch(`${PLANE}/verbosity`, { value: 1 })), 'rolls-nodes', ['the control plane']],
    [{}, more(patch(`${PLANE}/verbosity`, { value: 1 }, { enabledIf: '{{ if .unused }}true{{ end }}' })), 'none', []],
    [{}, more(patch(`${PLANE}/clusterConfiguration`, { value: { certificatesDir: '/a' } })), 'refused', []],
    [{}, { '3.spec.template.spec.kubeadmConfigSpec.verbosity': 1 }, 'refused', ['the control plane']],
    [{}, { '1.metadata.name': 'next', [`0.spec.topology.${className}`]: 'next' }, 'none', []],
    [{}, { '1.spec.workers.machineDeployments': (all) => all.slice(1) }, 'refused', []],
    [{}, { '1.spec.workers.machineDeployments.1.failureDomain': 'b' }, 'rolls-nodes', ['rocky']],
    [{}, { '0.spec.topology.workers.machineDeployments.0.class': 'rocky' }, 'rolls-nodes', ['md']],
    [{ [`1.spec.workers.machineDeployments.0.${strategy}.type`]: 'OnDelete' }, LEVEL, 'not-delivered', []],
  ])('from %j, %j is %s', (start, edit, impact, rolled) => {
    const before = changed(CLASS, start);
    const [change] = diff(before, changed(before, edit));
    expect([change.impact, change.pools.map(({ name }) => name)]).toEqual([impact, rolled]);
  });

  test('an edited template rolls the clusters that are not in the input', () => {
    expect(impactOf(CLASS.slice(1), changed(CLASS, WORKER_EDIT).slice(1))).toBe('rolls-nodes');
  });
});
