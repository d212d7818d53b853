import { checkManifests } from 'cdk8s-noproxy';
import { createInventory } from '../../src/core/documents';
import { hypershift } from '../../src/platforms/openshift/hosted';
import { readHostedCluster } from '../../src/platforms/openshift/hosted/read';
import { HOSTED, hosted } from '../support/clusters';
import { AWS, IDS } from '../support/platforms';

const read = (objects, options = {}) => readHostedCluster(objects[0], createInventory(objects), options);
const network = { ...HOSTED.network, loadBalancers: ['10.9.8.0/24'] };

describe.each([
  ['a named API server', {}],
  ['a tunnel', { apiServer: { ...HOSTED.apiServer, via: 'proxy' } }],
  ['an API address that only the list shows', { apiServer: undefined, network, additionalNoProxy: '10.9.8.7' }],
  ['IPv6', { platform: { type: 'Agent' }, network: { machines: ['fd00:20::/64'] } }],
  ['a private cloud', { ...IDS, platform: { type: 'AWS', aws: { ...AWS, endpointAccess: 'Private' } } }],
])('with %s', (_, props) => {
  test.each([{}, { operatorVersion: '4.23' }])('reread gives what a new read with the options %j does', (options) => {
    const { objects } = hosted(props);
    const { spec } = objects[0];
    const { configuration, additionalTrustBundle } = spec;
    delete spec.configuration;
    delete spec.additionalTrustBundle;
    const before = read(
      objects.filter(({ kind }) => kind !== 'ConfigMap'),
      options,
    );
    expect([before.settings, before.trust]).toEqual([[], []]);

    Object.assign(spec, { configuration, additionalTrustBundle });
    expect(hypershift.reread(before, createInventory(objects))).toStrictEqual(read(objects, options));
  });
});

test("two clusters have the same route objects, but for those to each one's own names and networks", () => {
  const blue = read(hosted().objects);
  const red = read(hosted({ name: 'red', network: { machines: ['10.20.0.0/16'] } }).objects);
  const own = red.routes.filter((route) => !blue.routes.includes(route)).map(({ purpose }) => purpose);
  expect(own).toEqual(['api-server', 'ignition', 'konnectivity', 'oauth', 'ingress', 'machines']);
});

test('a platform type that is also a member of every object is one that is not known', () => {
  const findings = (type) => {
    const { objects } = hosted();
    objects[0].spec.platform = { type };
    objects[0].spec.configuration.proxy.noProxy = '.svc';
    return checkManifests(objects);
  };
  expect(findings('constructor')).toEqual(findings('Other'));
});
