/** What `diff` calls refused, the API server must refuse; and what it does not, the API server must take. */
import { WorkloadProxy } from 'cdk8s-noproxy';
import { createInventory } from '../../src/core/documents';
import { merge } from '../../src/core/values';
import { diffManifests } from '../../src/diff';
import { cliJson } from '../support/cli';
import { HOSTED, hosted, include, proxy, synth } from '../support/clusters';
import { WORKLOADS } from '../support/workloads';
import { useApiServer } from './api-server';

const server = useApiServer('hypershift-4.22');
const saysRefused = (before, after) =>
  diffManifests(createInventory(before), createInventory(after), {})[0].impact === 'refused';
const nested = (path, value) => path.split('.').reduceRight((inner, key) => ({ [key]: inner }), value);
const id = (digit) => `${digit.repeat(8)}-1111-4111-8111-111111111111`;

const spec = {
  infraID: 'one',
  clusterID: id('1'),
  fips: false,
  dns: { baseDomainPrefix: 'one' },
  platform: { kubevirt: { baseDomainPassthrough: false } },
  etcd: { managed: { storage: { persistentVolume: { storageClassName: 'one' } } } },
};
const full = () =>
  hosted({
    platform: { type: 'KubeVirt', infrastructure: { kubeconfigSecret: 'infra', namespace: 'one' } },
    apiServer: { ...HOSTED.apiServer, port: 7443, advertiseAddress: '172.20.0.1' },
    overrides: { spec },
  }).objects;
const bare = () =>
  hosted({ name: 'bare', network: undefined, acknowledge: { 'unknown-destination': 'It is added later.' } }).objects;
beforeAll(() => server.must(['apply', '-f', '-'], [...full(), ...bare()]));

const changed = (objects, index, path, value) =>
  objects.with(index, merge(objects[index], nested(`spec.${path}`, value)));

test.each([
  [0, 'platform.type', 'None'],
  [0, 'services', full()[0].spec.services.toReversed()],
  [0, 'networking.clusterNetwork', [{ cidr: '10.200.0.0/14' }]],
  [0, 'networking.serviceNetwork', [{ cidr: '172.29.0.0/16' }]],
  [0, 'networking.machineNetwork', [{ cidr: '10.9.0.0/16' }]],
  [0, 'networking.apiServer.port', 8443],
  [0, 'networking.apiServer.advertiseAddress', '172.20.0.2'],
  [0, 'dns.baseDomain', 'example.org'],
  [0, 'dns.baseDomainPrefix', 'two'],
  [0, 'infraID', 'two'],
  [0, 'clusterID', id('2')],
  [0, 'issuerURL', 'https://issuer.example.org'],
  [0, 'fips', true],
  [0, 'capabilities', { disabled: ['Insights'] }],
  [0, 'olmCatalogPlacement', 'guest'],
  [0, 'controllerAvailabilityPolicy', 'SingleReplica'],
  [0, 'etcd.managementType', 'Unmanaged'],
  [0, 'etcd.managed.storage.persistentVolume.size', '16Gi'],
  [0, 'etcd.managed.storage.persistentVolume.storageClassName', 'two'],
  [0, 'platform.kubevirt.baseDomainPassthrough', true],
  [0, 'platform.kubevirt.credentials.infraNamespace', 'two'],
  [1, 'platform.type', 'None'],
  [1, 'management.upgradeType', 'InPlace'],
  [1, 'arch', 's390x'],
])('object %d refuses a change of %s', (index, path, value) => {
  const after = changed(full(), index, path, value);
  expect(saysRefused(full(), after)).toBe(true);
  expect(server.refusal(after)).toMatch(/immutable|cannot be changed|not supported/i);
});

test.each([
  [full, 'configuration.proxy.noProxy', 'a.test'],
  [full, 'additionalTrustBundle.name', 'other'],
  [full, 'release.image', 'release:4.20.5'],
  [full, 'olmCatalogPlacement', 'management'],
  [bare, 'networking.machineNetwork', [{ cidr: '10.9.0.0/16' }]],
  [bare, 'networking.apiServer.port', 8443],
])('case %# takes a change of its field', (objects, path, value) => {
  const after = changed(objects(), 0, path, value);
  expect([saysRefused(objects(), after), server.refusal(after)]).toEqual([false, '']);
});

test("the server's own dump of a cluster checks clean, and its manifests roll nothing over it", () => {
  const dump = server.get('hostedclusters,nodepools,configmaps', '-n', 'clusters');
  expect(
    cliJson(['check', '-'], { input: JSON.stringify(dump) }).findings.filter(({ severity }) => severity !== 'info'),
  ).toEqual([]);
  expect(
    diffManifests(createInventory(dump.items), createInventory([...full(), ...bare()]), {}).filter(
      ({ impact }) => impact !== 'none',
    ),
  ).toEqual([]);
});

test.each(WORKLOADS.filter(({ object }) => !object.apiVersion.includes('.')))(
  'a $object.kind is admitted, and takes a new list as diff says',
  ({ object }) => {
    const [before, after] = [[], ['a.test']].map(
      (additionalNoProxy) =>
        synth((chart) => {
          include(chart, [object]);
          new WorkloadProxy(chart, 'proxy', {
            proxy,
            network: { services: ['10.96.0.0/12'] },
            additionalNoProxy,
          }).applyTo(chart);
        }).objects,
    );
    server.must(['apply', '--validate=strict', '-f', '-'], before);
    expect(server.refusal(after) !== '').toBe(saysRefused(before, after));
  },
);
