/** Upstream's own answers, through manifests. */
import { checkManifests } from 'cdk8s-noproxy';
import { readTopologies } from '../../src/audit/read';
import { createInventory } from '../../src/core/documents';
import forwarder from '../fixtures/truth/hypershift-forwarder.json';
import operatorCases from '../fixtures/truth/hypershift-validation.json';
import kubeadmCases from '../fixtures/truth/kubeadm-networks.json';
import validation from '../fixtures/truth/openshift-proxy-validation.json';
import { EXTERNAL, kubeadm, PROXY_URL, rulesOf } from '../support/clusters';
import { changed } from '../support/objects';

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
      readTopologies(createInventory([object]), options)[0].apiForwarder.way !== route ||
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

test("a hosted cluster has an error exactly where HyperShift's operator rejects it, from the rule for that cause", () => {
  const rulesFor = {
    validateNetworks: ['network-overlap', 'address-family', 'api-port'],
    validateAWSConfig: ['refused-publishing'],
    'oauth.ReconcileService': ['refused-publishing'],
    validateHCPayloadSupportsNodePoolCPUArch: ['pool-architecture'],
  };
  const wrong = operatorCases.cases.filter(({ spec, poolArch, rejectedBy }) => {
    const hosted = { ...cluster(), spec };
    const pool = { ...hosted, kind: 'NodePool', spec: { clusterName: 'a', arch: poolArch } };
    const errors = rulesOf(checkManifests([hosted, pool]), 'error');
    if (rejectedBy.length === 0) return errors.length > 0;
    return !rejectedBy.every((name) => rulesFor[name].some((rule) => errors.includes(rule)));
  });
  expect(wrong).toEqual([]);
});

test("a kubeadm cluster's networks have an error exactly where kubeadm rejects them", () => {
  const { objects } = kubeadm({ platform: EXTERNAL, proxy: undefined, apiServer: undefined });
  const wrong = kubeadmCases.cases.filter(({ pods, services, accepted }) => {
    const network = { pods: { cidrBlocks: pods }, services: { cidrBlocks: services } };
    const errors = rulesOf(checkManifests(changed(objects, { '0.spec.clusterNetwork': network })), 'error');
    return accepted ? errors.length > 0 : !errors.includes('network-size');
  });
  expect(wrong).toEqual([]);
});
