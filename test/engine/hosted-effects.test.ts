/** What HyperShift's controllers do with an edit. The expectations are from their source, and from runs of them. */
import { CaBundle } from 'cdk8s-noproxy';
import { createInventory } from '../../src/core/documents';
import { diffManifests } from '../../src/diff';
import { HOSTED, hosted, proxyWith, trustedCa } from '../support/clusters';
import { certificate } from '../support/files';
import { changed } from '../support/objects';

const diff = (before, after) => diffManifests(createInventory(before), createInventory(after), {});
const holder = (kind, name, text) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name, namespace: 'clusters' },
  [kind === 'Secret' ? 'stringData' : 'data']: { key: text },
});
const release = (version) => `quay.io/openshift-release-dev/ocp-release:${version}-multi`;
const annotated = (name, value) => (old) => ({ ...old, [`hypershift.openshift.io/${name}`]: value });

/** The cluster, its pool, the pull secret, the CA, and then what the others may name. */
function cluster(props = {}) {
  const [first, pool, ca] = hosted(props).objects;
  const named = [holder('ConfigMap', 'a', '1'), holder('ConfigMap', 'b', '2'), holder('ConfigMap', 'like-a', '1')];
  const keys = [holder('Secret', 'ssh', '1'), holder('Secret', 'same-ssh', '1'), holder('Secret', 'other-ssh', '2')];
  return changed([first, pool, holder('Secret', 'pull', '1'), ca, ...named, ...keys], {
    '0.spec.release.image': release('4.20.4'),
    '1.spec.release.image': release('4.20.4'),
    '0.spec.pullSecret.name': 'pull',
    '0.spec.sshKey': { name: 'ssh' },
    '1.spec.config': [{ name: 'a' }, { name: 'b' }],
  });
}
const [DIRECT, TUNNEL] = [cluster(), cluster({ apiServer: { ...HOSTED.apiServer, via: 'proxy' } })];
const MOVE = { '0.spec.configuration.proxy.httpProxy': 'http://next.example.com:8080' };
const CORES = { '1.spec.platform.kubevirt.compute.cores': 8 };
const IN_PLACE = { '1.spec.management.upgradeType': 'InPlace' };
const NONE = { '0.spec.platform': { type: 'None' }, '1.spec.platform': { type: 'None' } };
const UPGRADE = { '0.spec.release.image': release('4.20.5') };
const TLS = { '0.spec.configuration.apiServer': { tlsSecurityProfile: { type: 'Modern' } } };
const FIVE = { '0.spec.release.image': release('5.0.0'), '1.spec.release.image': release('5.0.0') };
const NEW_PULL = { '2.stringData.key': 's3cret' };

test.each([
  ['a new proxy', {}, MOVE, 'rolls-nodes'],
  ['a new proxy for a pool that is updated in place', IN_PLACE, MOVE, 'rolls-nodes'],
  ['a new proxy on the platform None', NONE, MOVE, 'not-delivered'],
  ['a new proxy for a paused pool', { '1.spec.pausedUntil': 'true' }, MOVE, 'not-delivered'],
  ['a new proxy for a pool paused with True', { '1.spec.pausedUntil': 'True' }, MOVE, 'not-delivered'],
  ['a new proxy for a paused cluster', { '0.spec.pausedUntil': '2999-01-01T00:00:00Z' }, MOVE, 'not-delivered'],
  ['a new proxy after a pause', { '1.spec.pausedUntil': '2020-01-01T00:00:00Z' }, MOVE, 'rolls-nodes'],
  ['a new proxy under OnDelete', { '1.spec.management.replace': { strategy: 'OnDelete' } }, MOVE, 'not-delivered'],
  ['the end of a pause', { '1.spec.pausedUntil': 'true' }, { '1.spec.pausedUntil': undefined }, 'unknown'],
  ['larger machines for a pool that is updated in place', IN_PLACE, CORES, 'not-delivered'],
  ['fewer replicas on the platform None', NONE, { '1.spec.replicas': 1 }, 'none'],
  [
    'a patch of the machines',
    {},
    { '0.metadata.annotations': annotated('kubevirt-vm-jsonpatch', '[]') },
    'rolls-nodes',
  ],
  ["the forwarder's image", {}, { '1.metadata.annotations': annotated('haproxy-image', 'a') }, 'rolls-nodes'],
  ['the default port', {}, { '0.spec.networking.apiServer': { port: 6443, advertiseAddress: '172.20.0.1' } }, 'none'],
  ['another port', {}, { '0.spec.networking.apiServer': { port: 7443 } }, 'rolls-nodes'],
  ['the default network', {}, { '1.spec.platform.kubevirt.attachDefaultNetwork': true }, 'none'],
  [
    'the default count',
    { '1.spec.platform.kubevirt.hostDevices': [{ deviceName: 'a' }] },
    { '1.spec.platform.kubevirt.hostDevices.0.count': 1 },
    'none',
  ],
  ['a machine network behind a proxy', {}, { '0.spec.networking.machineNetwork': undefined }, 'rolls-nodes'],
  [
    'a machine network without one',
    { '0.spec.configuration': undefined },
    { '0.spec.networking.machineNetwork': undefined },
    'none',
  ],
  ['ConfigMaps in another order', {}, { '1.spec.config': [{ name: 'b' }, { name: 'a' }] }, 'none'],
  ['a ConfigMap under a new name', {}, { '1.spec.config.0.name': 'like-a' }, 'none'],
  ['a ConfigMap that is not in the input', {}, { '1.spec.config.0.name': 'unseen' }, 'rolls-nodes'],
  ['one ConfigMap less', {}, { '1.spec.config': [{ name: 'a' }] }, 'rolls-nodes'],
  ['the SSH key under a new name', {}, { '0.spec.sshKey.name': 'same-ssh' }, 'none'],
  ['another SSH key', {}, { '0.spec.sshKey.name': 'other-ssh' }, 'rolls-nodes'],
  ['an update service', {}, { '0.spec.updateService': 'https://updates.example.com' }, 'restarts-pods'],
  ['a TLS profile in 4.20', {}, TLS, 'restarts-pods'],
  ['a TLS profile in 5.0', FIVE, TLS, 'rolls-nodes'],
  ["the pull secret's content", {}, NEW_PULL, 'not-delivered'],
  [
    "a line in the CA's ConfigMap",
    {},
    { '3.data': (data) => ({ 'ca-bundle.crt': `# ours\n${data['ca-bundle.crt']}` }) },
    'not-delivered',
  ],
  ["the control plane's upgrade", {}, UPGRADE, 'restarts-pods'],
  [
    'an upgrade to 5.0',
    { '0.spec.release.image': release('4.22.1') },
    { '0.spec.release.image': release('5.0.0') },
    'restarts-pods',
  ],
  ['a downgrade', {}, { '0.spec.release.image': release('4.19.9') }, 'refused'],
  [
    'a downgrade without validation',
    { '0.metadata.annotations': annotated('skip-release-image-validation', '') },
    { '0.spec.release.image': release('4.19.9') },
    'restarts-pods',
  ],
  ["a pool's downgrade", {}, { '1.spec.release.image': release('4.19.9') }, 'refused'],
  ["a pool's upgrade", UPGRADE, { '1.spec.release.image': release('4.20.5') }, 'rolls-nodes'],
  ['a pool ahead of its cluster', {}, { '1.spec.release.image': release('4.21.0') }, 'refused'],
  ["a pool's release from a mirror", {}, { '1.spec.release.image': 'mirror.example.com/release:4.20.4-multi' }, 'none'],
])('%s', (_, state, edit, impact) => {
  const before = changed(DIRECT, state);
  const changes = diff(before, changed(before, edit));
  expect(changes).toMatchObject([{ impact }]);
  expect(JSON.stringify(changes)).not.toContain('s3cret');
});

test.each([
  [{}, UPGRADE, 'rolls-nodes'],
  [{}, { '0.spec.controlPlaneRelease': { image: release('4.20.5') } }, 'rolls-nodes'],
  [{}, { '0.metadata.annotations': annotated('control-plane-operator-image', 'a') }, 'rolls-nodes'],
  [{ '0.spec.controlPlaneRelease': { image: release('4.20.6') } }, UPGRADE, 'restarts-pods'],
])("the tunnel runs the control plane operator's image: case %#", (state, edit, impact) => {
  const before = changed(TUNNEL, state);
  expect(diff(before, changed(before, edit))).toMatchObject([{ impact }]);
});

test('only a pool that rolls gets a token for the new pull secret', () => {
  const before = [...DIRECT, changed(DIRECT, { '1.metadata.name': 'second' })[1]];
  expect(diff(before, changed(before, { ...NEW_PULL, ...MOVE }))).toMatchObject([{ notDelivered: false }]);
  expect(diff(before, changed(before, { ...NEW_PULL, '1.spec.config': [] }))).toMatchObject([
    {
      impact: 'rolls-nodes',
      notDelivered: true,
      pools: [{ name: 'blue-workers' }],
      reason: expect.stringContaining('New nodes of second will not boot'),
    },
  ]);
});

test('a CA that leaves trustedCA under its old name stays on the nodes', () => {
  const [both, one] = [[trustedCa.pem, certificate('next-ca')], [trustedCa.pem]].map((pems) =>
    changed(hosted({ proxy: proxyWith({ trustedCa: CaBundle.fromPem(pems) }), trustedCaName: 'ca' }).objects, {
      '0.spec.additionalTrustBundle': undefined,
    }),
  );
  expect(diff(both, one)).toMatchObject([{ impact: 'not-delivered' }]);
});

test.each([
  ['agent-install.openshift.io/v1beta1', 'InfraEnv'],
  ['extensions.hive.openshift.io/v1beta1', 'AgentClusterInstall'],
  ['siteconfig.open-cluster-management.io/v1alpha1', 'ClusterInstance'],
])('a new proxy in %s %s misses what has booted', (apiVersion, kind) => {
  const at = (httpProxy) => [{ apiVersion, kind, metadata: { name: 'a' }, spec: { proxy: { httpProxy } } }];
  expect(diff(at('http://a.example.com:80'), at('http://b.example.com:80'))).toMatchObject([
    { impact: 'not-delivered' },
  ]);
});
