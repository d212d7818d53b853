/** A Lazy value either works, or gets a message that says what to do. */
import { ApiObject, Lazy } from 'cdk8s';
import { CaBundle, ClusterProxy } from 'cdk8s-noproxy';
import { errorOf, HOSTED, hosted, KUBEADM, kubeadm, proxy, proxyWith, synth, VKS, vks } from '../support/clusters';
import { POWERVS } from '../support/platforms';

const lazy = (value) => Lazy.any({ produce: () => value });

/** Each way to put a Lazy in the place of one value, at any depth. */
function variants(value) {
  const isContainer = Array.isArray(value) || value?.constructor === Object;
  const inner = Object.entries(isContainer ? value : {}).flatMap(([key, item]) =>
    variants(item).map((variant) =>
      Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: variant }),
    ),
  );
  return [lazy(value), ...inner];
}

const nodePools = [{ name: 'a', replicas: 1 }];

test.each([
  [hosted, { ...HOSTED, nodePools, publishing: { oauth: 'Route' }, additionalNoProxy: ['a.test'] }],
  [hosted, { platform: { type: 'PowerVS', powervs: POWERVS }, nodePools: [{ name: 'a', powervs: { memoryGiB: 8 } }] }],
  [
    hosted,
    {
      overrides: { metadata: { labels: { a: 'b' }, annotations: { a: 'b' } }, spec: { configuration: { oauth: {} } } },
    },
  ],
  [vks, { ...VKS, nodePools, variables: { osConfiguration: { ntp: { servers: ['ntp.test'] } } } }],
  [kubeadm, { ...KUBEADM, nodePools, files: [{ path: '/a', content: 'a' }], kubeletExtraArgs: { v: '2' } }],
])('case %#: wherever a Lazy stands, the output is the same or the error names it', (kind, props) => {
  const expected = kind(props).objects;
  for (const variant of variants(props).slice(1)) {
    let result;
    try {
      result = kind(variant).objects;
    } catch (error) {
      expect(error.message).toMatch(/is a Lazy value[^]*Give /);
      expect(error.message).not.toMatch(/producer|[2-9] problems/);
      continue;
    }
    expect(result).toEqual(expected);
  }
});

test('a proxy and a bundle say the same', () => {
  expect(errorOf(() => proxyWith({ httpProxy: lazy('http://a.test') }))).toMatch(/httpProxy: This is a Lazy value/);
  expect(errorOf(() => proxyWith({ credentials: { username: 'jo', password: lazy('a') } }))).toMatch(
    /password: This is a Lazy/,
  );
  expect(errorOf(() => CaBundle.fromFile(lazy('a.pem')))).toMatch(/The CA file 1 is a Lazy value/);
});

test('ClusterProxy sees what a Lazy gives', () => {
  const [cluster] = hosted({ proxy: undefined }).objects;
  const { one } = synth((chart) => {
    new ApiObject(chart, 'own', { ...cluster, spec: lazy(cluster.spec) });
    new ClusterProxy(chart, 'proxy', { proxy, managementAppsDomain: HOSTED.managementAppsDomain }).applyTo(chart);
  });
  expect(one('HostedCluster').spec.configuration.proxy.noProxy).toContain('api.blue.example.com');
});
