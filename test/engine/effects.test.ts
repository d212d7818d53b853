/** What `diff` says of each kind of field. The expectations are from upstream's source, and from a real API server. */
import { dump } from 'js-yaml';
import { createInventory } from '../../src/core/documents';
import { diffManifests } from '../../src/diff';
import { cli, cliJson } from '../support/cli';
import { deployment, hosted, kubeadm, PROXY_URL, vks } from '../support/clusters';
import { fixture, read, scratch } from '../support/files';
import { changed } from '../support/objects';

const diff = (before, after, options = {}) => diffManifests(createInventory(before), createInventory(after), options);
const { cases } = JSON.parse(read(fixture('truth', 'hypershift-updates.json')));

test.each(cases)('$name is refused just if the API server refused it', ({ before, after, refused }) => {
  expect(diff(before, after, { operatorVersion: '4.22' }).some(({ impact }) => impact === 'refused')).toBe(refused);
});

const holder = (kind, name, text) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name, namespace: 'clusters' },
  data: { a: text },
});
const KINDS = {
  hosted: () => [
    ...changed(hosted().objects, {
      '0.spec.sshKey': { name: 'ssh' },
      '0.spec.auditWebhook': { name: 'audit' },
      '1.spec.config': [{ name: 'config' }],
    }),
    holder('ConfigMap', 'config', 'a'),
    holder('Secret', 'ssh', 'YQ=='),
    holder('Secret', 'audit', 'YQ=='),
  ],
  vks: () => vks().objects,
  kubeadm: () => kubeadm().objects,
  workload: () => [deployment()],
};
const POOL = 'spec.topology.workers.machineDeployments.0';
const bounds = (min, max) => ({
  'cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size': min,
  'cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size': max,
});

test.each([
  ['hosted', 'NodePool', { 'spec.replicas': 0 }, 'deletes', 'from 2 nodes to 0 nodes'],
  ['hosted', 'NodePool', { 'spec.replicas': 9 }, 'none', 'to 9 nodes'],
  [
    'hosted',
    'NodePool',
    { 'spec.replicas': undefined, 'spec.autoScaling': { min: 1, max: 5 } },
    'unknown',
    'autoscaling',
  ],
  ['hosted', 'NodePool', { 'spec.platform.kubevirt.compute.cores': 8 }, 'rolls-nodes', 'spec.platform'],
  ['hosted', 'NodePool', { 'spec.nodeLabels': { a: 'b' } }, 'not-delivered', 'from now on'],
  ['hosted', 'NodePool', { 'spec.novel': 1 }, 'unknown', 'spec.novel in the NodePool'],
  ['hosted', 'config', { 'data.a': 'b' }, 'rolls-nodes', 'ConfigMap config'],
  ['hosted', 'ssh', { 'data.a': 'Yg==' }, 'rolls-nodes', 'SSH key'],
  ['hosted', 'audit', { 'data.a': 'Yg==' }, 'unknown', 'Secret audit'],
  [
    'hosted',
    'HostedCluster',
    { 'metadata.annotations': { 'hypershift.openshift.io/restart-date': 'now' } },
    'restarts-pods',
    'restart-date',
  ],
  ['hosted', 'HostedCluster', { 'metadata.annotations': { 'hypershift.openshift.io/novel': 'a' } }, 'unknown', 'novel'],
  [
    'hosted',
    'HostedCluster',
    { 'metadata.labels': { team: 'a' }, 'spec.olmCatalogPlacement': 'management' },
    'none',
    'nothing',
  ],
  [
    'hosted',
    'HostedCluster',
    { 'spec.configuration.network': { networkType: 'a' } },
    'unknown',
    'spec.configuration.network.networkType',
  ],
  ['vks', 'Cluster', { [`${POOL}.failureDomain`]: 'b' }, 'rolls-nodes', 'rolls workers'],
  [
    'vks',
    'Cluster',
    { [`${POOL}.metadata`]: { annotations: { 'run.tanzu.vmware.com/resolve-os-image': 'os-name=photon' } } },
    'rolls-nodes',
    'node image',
  ],
  [
    'vks',
    'Cluster',
    { [`${POOL}.replicas`]: undefined, [`${POOL}.metadata`]: { annotations: bounds('2', '4') } },
    'none',
    'autoscaling',
  ],
  [
    'vks',
    'Cluster',
    { [`${POOL}.failureDomain`]: 'b', [`${POOL}.rollout.strategy.type`]: 'OnDelete' },
    'not-delivered',
    'OnDelete',
  ],
  ['vks', 'Cluster', { [`${POOL}.failureDomain`]: 'b', 'spec.paused': true }, 'not-delivered', 'unpause the Cluster'],
  ['vks', 'Cluster', { [`${POOL}.rollout.after`]: '2020-01-01T00:00:00Z' }, 'rolls-nodes', 'rolls workers'],
  ['vks', 'Cluster', { 'spec.topology.rolloutAfter': '2020-01-01T00:00:00Z' }, 'none', 'nothing'],
  ['vks', 'Cluster', { 'spec.topology.controlPlane.replicas': 1 }, 'deletes', 'the control plane'],
  ['vks', 'Cluster', { 'spec.topology.version': 'v1.20.1' }, 'refused', 'refuses a downgrade'],
  [
    'vks',
    'Cluster',
    { 'spec.topology.variables': (all) => [...all, { name: 'novel', value: 1 }] },
    'unknown',
    'variables.novel',
  ],
  ['kubeadm', 'KubeadmControlPlane', { 'spec.version': 'v1.99.0' }, 'refused', 'one minor version'],
  ['kubeadm', 'KubeadmControlPlane', { 'spec.kubeadmConfigSpec.novel': 1 }, 'rolls-nodes', 'the control plane'],
  ['kubeadm', 'MachineDeployment', { 'spec.template.spec.failureDomain': 'b' }, 'rolls-nodes', 'failureDomain'],
  ['kubeadm', 'MachineDeployment', { 'spec.template.spec.novel': 1 }, 'rolls-nodes', 'novel'],
  [
    'kubeadm',
    'MachineDeployment',
    { 'spec.template.spec.nodeDrainTimeout': '1m', 'spec.template.metadata': { labels: { a: 'b' } } },
    'none',
    'nothing',
  ],
  ['kubeadm', 'MachineDeployment', { 'spec.replicas': 1 }, 'deletes', 'to 1 node'],
  ['kubeadm', 'VSphereCluster', { 'spec.thumbprint': 'b' }, 'unknown', 'thumbprint'],
  ['workload', 'Deployment', { 'spec.replicas': 0 }, 'unknown', 'spec.replicas'],
])('%s: %s with %j is %s', (kind, target, fields, impact, words) => {
  const before = KINDS[kind]();
  const index = before.findIndex((object) => object.kind === target || object.metadata.name === target);
  const after = changed(
    before,
    Object.fromEntries(Object.entries(fields).map(([path, value]) => [`${index}.${path}`, value])),
  );
  expect(diff(before, after)).toMatchObject([{ impact, reason: expect.stringContaining(words) }]);
});

test('what only a live object has is a default, unless it was applied', () => {
  const [manifests, extra] = [hosted().objects, { '0.metadata.uid': '1', '0.spec.novel': 1 }];
  const applied = {
    'kubectl.kubernetes.io/last-applied-configuration': '{"spec":{"novel":1}}',
    ...manifests[0].metadata.annotations,
  };
  const impacts = (more) => diff(changed(manifests, { ...extra, ...more }), manifests).map(({ impact }) => impact);
  expect([impacts({}), impacts({ '0.metadata.annotations': applied })]).toEqual([[], ['unknown']]);
});

test('a pool without its cluster, and a MachineConfig, are not passed over', () => {
  const config = {
    apiVersion: 'machineconfiguration.openshift.io/v1',
    kind: 'MachineConfig',
    metadata: { name: 'a' },
    spec: { fips: false },
  };
  const before = [hosted().objects[1], config];
  expect(
    diff(before, changed(before, { '0.spec.replicas': 1, '1.spec.fips': true })).map(({ impact }) => impact),
  ).toEqual(['deletes', 'unknown']);
  expect(diff(before, [])).toMatchObject([{ object: { kind: 'NodePool' }, impact: 'deletes' }]);
});

test('clusters of one name are paired by their files', () => {
  const [text] = vks().objects.map((object) => dump(object));
  const cwd = scratch({
    'old/prod/a.yaml': text,
    'old/test/a.yaml': text,
    'old/gone/a.yaml': text,
    'new/prod/a.yaml': text.replaceAll(':8080', ':3128'),
    'new/test/a.yaml': text,
  });
  expect(cliJson(['diff', 'old', 'new'], { cwd }).changes).toMatchObject([
    { file: 'new/prod/a.yaml', impact: 'rolls-nodes' },
    { file: 'old/gone/a.yaml', impact: 'deletes' },
  ]);
});

test.each(['text', 'json', 'markdown'])(
  '%s has both URLs without their login, and the finding that the change brings in',
  (format) => {
    const [text] = vks().objects.map((object) => dump(object));
    const next = text
      .replaceAll(PROXY_URL, 'http://jo:s3cret@gateway.test:3128')
      .replace(/^ *- 10\.20\.30\..*\n/gm, '');
    const { stdout } = cli(['diff', 'a.yaml', 'b.yaml', '--format', format], {
      cwd: scratch({ 'a.yaml': text, 'b.yaml': next }),
    });
    for (const words of [PROXY_URL, 'http://gateway.test:3128', 'missing-destination', 'they never join'])
      expect(stdout).toContain(words);
    expect(stdout).not.toMatch(/s3cret|jo:/);
  },
);

test.each([
  ['500m', 0.5, 0],
  ['1Gi', '1024Mi', 0],
  ['1G', '1024M', 1],
  ['1h30m0s', '90m', 0],
  ['10m0s', '10s', 1],
  ['1.1', '1.10', 1],
  ['http://jo:pw@a.test:1', 'http://${LOGIN}@a.test:1', 0],
  ['http://a.test:1', 'http://${LOGIN}@a.test:1', 1],
])("a dump's %s beside a manifest's %s makes %d changes", (stored, written, changes) => {
  const live = changed(hosted().objects, { '0.metadata.uid': '1', '0.spec.novel': stored });
  expect(diff(live, changed(hosted().objects, { '0.spec.novel': written }))).toHaveLength(changes);
});
