/** What a real API server gives back for some manifests is no change from them, however they were applied. */
import { WorkloadProxy } from 'cdk8s-noproxy';
import { createInventory } from '../../src/core/documents';
import { diffManifests } from '../../src/diff';
import { hosted, include, kubeadm, proxy, synth } from '../support/clusters';
import { changed } from '../support/objects';
import { WORKLOADS } from '../support/workloads';
import { useApiServer } from './api-server';

const server = useApiServer('hypershift-4.22', 'capi-v1beta2');
const diff = (before, after) => diffManifests(createInventory(before), createInventory(after), {});

const cluster = (name) =>
  changed(hosted({ name }).objects, {
    '0.spec.configuration.apiServer': {
      servingCerts: { namedCertificates: [{ names: ['api.example.org'], servingCertificate: { name: 'api' } }] },
    },
    '1.spec.platform.kubevirt.hostDevices': [{ deviceName: 'example.com/gpu' }],
    '1.spec.platform.kubevirt.rootVolume': undefined,
  });
const workloads = (name) =>
  synth((chart) => {
    const own = WORKLOADS.map(({ object }) => object).filter(({ apiVersion }) => !apiVersion.includes('.'));
    include(
      chart,
      own.map((object) => ({ ...object, metadata: { ...object.metadata, name, namespace: 'shop' } })),
    );
    new WorkloadProxy(chart, 'proxy', { proxy, network: { services: ['10.96.0.0/12'] } }).applyTo(chart);
  }).objects;
const typedByHand = (name) => {
  const objects = workloads(name);
  const container = `${objects.findIndex(({ kind }) => kind === 'Deployment')}.spec.template.spec.containers.0`;
  return changed(objects, {
    [`${container}.resources`]: { limits: { cpu: 0.5, memory: '1024Mi' } },
    [`${container}.ports`]: [{ containerPort: 80 }],
    [`${container}.stdin`]: false,
  });
};
const dumpOf = (objects) => JSON.parse(server.must(['get', '-o', 'json', '-f', '-'], objects)).items;

describe.each([
  ['client', []],
  ['server', ['--server-side', '--force-conflicts']],
])('after a %s-side apply', (side, flags) => {
  test.each([
    ['a hosted cluster', cluster],
    ['a kubeadm cluster', (name) => kubeadm({ name }).objects],
    ['workloads', typedByHand],
  ])('%s and its dump do not differ, in either direction', (_, make) => {
    const objects = make(side);
    server.must(['apply', ...flags, '-f', '-'], objects);
    expect([diff(dumpOf(objects), objects), diff(objects, dumpOf(objects))]).toEqual([[], []]);
  });

  test('nor once an operator has filled fields in, and a real edit still shows', () => {
    const [name, objects] = [`${side}-filled`, cluster(`${side}-filled`)];
    server.must(['apply', ...flags, '-f', '-'], objects);
    const secretEncryption = { type: 'aescbc', aescbc: { activeKey: { name: 'key' } } };
    const spec = { infraID: 'x7k2p', secretEncryption, platform: { kubevirt: { generateID: 'q4n8v2m6zd' } } };
    const patch = JSON.stringify({ metadata: { labels: { made: 'later' } }, spec });
    server.must(['patch', 'hostedcluster', name, '-n', 'clusters', '--type=merge', '-p', patch]);
    const dump = dumpOf(objects);
    expect([diff(dump, objects), diff(objects, dump)]).toEqual([[], []]);
    for (const edit of [
      { '0.spec.configuration.proxy.noProxy': undefined },
      { '1.spec.platform.kubevirt.hostDevices': undefined },
      { '1.spec.platform.kubevirt.hostDevices.0.count': 2 },
    ])
      expect(diff(dump, changed(objects, edit))).toMatchObject([{ impact: 'rolls-nodes' }]);
  });
});
