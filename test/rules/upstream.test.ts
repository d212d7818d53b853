/** Upstream's own answers, through manifests. */
import { checkManifests } from 'cdk8s-noproxy';
import { createInventory } from '../../src/core/inventory';
import { forwarderWay, readHostedClusters } from '../../src/platforms/hypershift/read';
import forwarder from '../fixtures/truth/hypershift-forwarder.json';
import validation from '../fixtures/truth/openshift-proxy-validation.json';
import { PROXY_URL } from '../support/clusters';

const cluster = (proxy, spec = {}) => ({
  apiVersion: 'hypershift.openshift.io/v1beta1',
  kind: 'HostedCluster',
  metadata: { name: 'a' },
  spec: { configuration: { proxy }, ...spec },
});

test('the forwarder goes the way that each operator sends it', () => {
  const wrong = forwarder.filter(({ operator, noProxy, apiHost, advertiseAddress, serviceCidr, podCidr, route }) => {
    const object = cluster(
      { httpsProxy: PROXY_URL, noProxy },
      {
        networking: {
          apiServer: { advertiseAddress },
          serviceNetwork: [{ cidr: serviceCidr }],
          clusterNetwork: [{ cidr: podCidr }],
        },
        services: [
          { service: 'APIServer', servicePublishingStrategy: { type: 'NodePort', nodePort: { address: apiHost } } },
        ],
      },
    );
    const options = { operatorVersion: operator };
    const reported = checkManifests([object], options).some(({ rule }) => rule === 'api-tunnel');
    return (
      forwarderWay(readHostedClusters(createInventory([object]), options)[0]) !== route ||
      reported !== (route === 'proxy')
    );
  });
  expect(wrong).toEqual([]);
});

test.each([
  ['HostedCluster', cluster],
  ['Proxy', (spec) => ({ apiVersion: 'config.openshift.io/v1', kind: 'Proxy', metadata: { name: 'cluster' }, spec })],
])('a %s is rejected exactly where the network operator rejects it', (_, make) => {
  const wrong = validation.filter(
    ({ accepted, ...proxy }) =>
      checkManifests([make(proxy)]).some(({ rule }) => rule === 'rejected-by-platform') === accepted,
  );
  expect(wrong).toEqual([]);
});
