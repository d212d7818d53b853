/** The two laws that tie the generator to the auditor, and the stability of the output. */
import { checkManifests } from 'cdk8s-noproxy';
import fc from 'fast-check';
import { CLIENT_IDS } from '../../src/clients';
import { coverageBy } from '../../src/clients/coverage';
import { createInventory } from '../../src/core/documents';
import { formatDestination } from '../../src/core/network';
import { readTopologies } from '../../src/engine/analyze';
import { generateCluster } from '../../src/engine/cluster';
import { configureWorkloads } from '../../src/engine/configure';
import { planWorkloads } from '../../src/platforms/workload/configure';
import {
  ALLOW_PASSWORD,
  deployment,
  EXTERNAL,
  HOSTED,
  KUBEADM,
  PASSWORD,
  proxyWith,
  trustedCa,
  VKS,
} from '../support/clusters';
import { AWS, azure, OPENSTACK, POWERVS } from '../support/platforms';

const oneOf = (...values) => fc.constantFrom(...values);
const byte = fc.integer({ min: 1, max: 250 });
const label = fc.stringMatching(/^[a-z][a-z0-9]{0,8}$/);
const name = fc
  .tuple(label, oneOf('example.org', 'corp.test', 'apps.mgmt.example.com'))
  .map((parts) => parts.join('.'));
const address = fc.tuple(byte, byte).map(([a, b]) => `10.${200 + (a % 40)}.${a}.${b}`);
const cidr = (second) => byte.map((third) => `10.${second}.${third}.0/24`);
const entries = fc.array(
  fc.oneof(
    name,
    name.map((each) => `*.${each.toUpperCase()}`),
    address,
    cidr(77),
    oneOf('fd77::/64', 'fd77::1'),
  ),
  { maxLength: 4 },
);

const network = fc
  .record({
    families: oneOf([4], [4], [4, 6], [6, 4], [6]),
    pods: byte.map((third) => `10.10.${third & ~1}.0/23`),
    services: cidr(20),
    machines: cidr(30),
    loadBalancers: fc.option(cidr(40), { nil: undefined }),
  })
  .map(({ families, loadBalancers, ...v4 }) => {
    const v6 = { pods: 'fd01::/48', services: 'fd02::/112', machines: 'fd03::/64' };
    const lists = Object.keys(v4).map((role) => [role, families.map((family) => (family === 4 ? v4 : v6)[role])]);
    return { ...Object.fromEntries(lists), loadBalancers: loadBalancers && [loadBalancers] };
  });

const proxy = fc
  .record({
    noProxy: entries,
    trustedCa: oneOf(trustedCa, undefined),
    credentials: oneOf(
      undefined,
      undefined,
      undefined,
      { username: 'jo', password: PASSWORD },
      { placeholder: '${LOGIN}' },
    ),
  })
  .map(proxyWith);
const common = {
  name: label,
  proxy,
  network,
  additionalNoProxy: entries,
  acknowledge: oneOf(ALLOW_PASSWORD),
  registryMirrors: fc.array(
    name.map((host) => ({ source: 'quay.io', mirror: `${host}:5000/a` })),
    { maxLength: 2 },
  ),
};
const host = fc.oneof(
  { arbitrary: name, weight: 3 },
  { arbitrary: address, weight: 2 },
  oneOf(undefined, '2001:db8::7'),
);
const kindWith = (kind, base, own) => fc.record({ ...common, ...own }).map((props) => [kind, { ...base, ...props }]);

const cluster = fc.oneof(
  kindWith('HostedCluster', HOSTED, {
    platform: oneOf(
      ...['KubeVirt', 'Agent', 'None', 'IBMCloud'].map((type) => ({ type })),
      { type: 'AWS', aws: AWS },
      { type: 'Azure', azure: azure() },
      { type: 'PowerVS', powervs: POWERVS },
      { type: 'OpenStack', openstack: OPENSTACK },
    ),
    apiServer: fc.record({ host, via: oneOf(undefined, 'direct', 'proxy'), port: oneOf(undefined, 7443) }),
    publishing: oneOf(undefined, undefined, 'NodePort', 'Route', { konnectivity: 'LoadBalancer' }),
  }),
  kindWith('VksCluster', VKS, {
    clusterClass: oneOf('tanzukubernetescluster', 'builtin-generic-v3.3.0', 'builtin-generic-v3.6.0', 'ours'),
    apiServer: fc.record({ host }),
  }),
  kindWith('KubeadmCluster', KUBEADM, {
    capiVersion: oneOf('v1beta1', 'v1beta2'),
    os: oneOf('ubuntu', 'rhel', 'photon'),
    platform: oneOf(KUBEADM.platform, EXTERNAL),
    apiServer: fc.record({ host, port: oneOf(undefined, 8443) }),
  }),
);

const errors = (findings) => findings.filter(({ severity }) => severity === 'error');

/** fast-check fails the property if too few are accepted. */
function accepted([kind, props]) {
  const generated = generateCluster(kind, props);
  fc.pre(errors(generated.diagnostics).length === 0);
  return generated;
}

test('whatever the constructs accept, check finds no error in, with any operator', () => {
  fc.assert(
    fc.property(cluster, oneOf(undefined, '4.22', '4.23'), (input, operatorVersion) => {
      expect(errors(checkManifests(JSON.parse(JSON.stringify(accepted(input).objects)), { operatorVersion }))).toEqual(
        [],
      );
    }),
  );
});

test('without the entries that cover a route, check names its destination, unless the platform adds it', () => {
  fc.assert(
    fc.property(cluster, (input) => {
      const { objects, noProxy } = accepted(input);
      const list = String(noProxy).split(',');
      const [{ routes }] = readTopologies(createInventory(objects), {});
      for (const { destination } of routes.filter(
        ({ way, destination }) => way === 'direct' && destination.kind !== 'unknown',
      )) {
        const rest = list.filter((entry) => coverageBy('go', entry)(destination).way === 'proxy');
        const text = JSON.stringify(objects)
          .replaceAll(JSON.stringify(list), JSON.stringify(rest))
          .replaceAll(list.join(','), rest.join(','));
        const [{ settings }] = readTopologies(createInventory(JSON.parse(text)), {});
        // Go never sends loopback to a proxy, which counts as the platform's doing.
        if (coverageBy('go', settings[0].platformEntries.join(','))(destination).way === 'direct') continue;
        const messages = checkManifests(JSON.parse(text)).flatMap(({ rule, message }) =>
          rule === 'missing-destination' ? message : [],
        );
        expect(messages.join('\n')).toContain(formatDestination(destination));
      }
    }),
    { numRuns: 60 },
  );
});

test("the output depends neither on the order of the user's lists nor on the clock", () => {
  const reversed = (props) => ({
    ...props,
    additionalNoProxy: props.additionalNoProxy.toReversed(),
    ...Object.fromEntries(
      Object.entries(props)
        .toReversed()
        .filter(([key]) => key !== 'additionalNoProxy'),
    ),
  });
  fc.assert(
    fc.property(cluster, ([kind, props]) => {
      const first = JSON.stringify(accepted([kind, props]).objects);
      jest.useFakeTimers({ now: new Date('2060-01-01') });
      const second = JSON.stringify(generateCluster(kind, reversed(props)).objects);
      jest.useRealTimers();
      expect(second).toBe(first);
    }),
  );
});

test('a configured workload has no error, whatever its client, and a second run changes nothing', () => {
  const container = fc.record({
    command: oneOf(undefined, ['curl'], ['wget'], ['java'], ['node'], ['ruby'], ['python3', '-c', 'import httpx']),
    image: oneOf('a', 'busybox'),
    args: fc.array(
      oneOf(
        'http://cart',
        'http://cart.shop:80',
        'http://a.b.svc.cluster.local./',
        'https://example.net',
        'http://localhost:1',
      ),
      { maxLength: 3 },
    ),
  });
  const clients = fc.option(fc.uniqueArray(oneOf(...CLIENT_IDS), { minLength: 1, maxLength: 3 }), { nil: undefined });
  fc.assert(
    fc.property(proxy, network, clients, container, (proxy, network, clients, container) => {
      const plan = planWorkloads({ proxy, network, clients, acknowledge: ALLOW_PASSWORD });
      const { objects, added, diagnostics } = configureWorkloads([deployment(container)], plan);
      const all = [...objects, ...added.map(({ object }) => object)];
      expect([...errors(diagnostics), ...errors(checkManifests(all))]).toEqual([]);
      expect(configureWorkloads(all, plan)).toMatchObject({ objects: all, added: [] });
    }),
  );
});
