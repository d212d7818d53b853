import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { cli, succeed } from '../support/cli';
import {
  ALLOW_PASSWORD,
  EXTERNAL,
  HOSTED,
  hosted,
  KUBEADM,
  kubeadm,
  PASSWORD,
  proxyWith,
  VKS,
  vks,
} from '../support/clusters';
import { FLEET_FILE, read, ROOT, scratch } from '../support/files';
import { ownCluster, through } from '../support/nodes';
import { AWS, azure, AZURE_POOL, OPENSTACK, POWERVS, IDS } from '../support/platforms';
import { useApiServer } from './api-server';

const V4 = { pods: ['10.132.0.0/14'], services: ['172.31.0.0/16'], machines: ['10.20.40.0/24'] };
const V6 = { pods: ['fd01::/48'], services: ['fd02::/112'], machines: ['fd00:20::/64'] };
const both = (first, second) =>
  Object.fromEntries(Object.keys(first).map((role) => [role, [...first[role], ...second[role]]]));
const NETWORKS = [V4, V6, both(V4, V6), both(V6, V4)];

/** The examples' files, but for the patches, which need their workloads, and the whole site, which has its own test. */
let examples;
beforeAll(() => {
  const folder = scratch();
  succeed('npm', ['run', 'synth', '--', '--output', join(folder, 'app')], { cwd: ROOT });
  cli(['synth', FLEET_FILE, '--out', join(folder, 'fleet')]);
  examples = readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.yaml') && !/patches|whole-site/.test(name))
    .map((name) => read(folder, name));
});

describe.each([
  ['hypershift-4.18', 'capi-v1beta1'],
  ['hypershift-4.20', 'capi-v1beta2'],
  ['hypershift-4.22', 'capi-v1beta2'],
])('%s and %s', (hypershift, capi) => {
  const server = useApiServer(hypershift, capi);
  const served = capi === 'capi-v1beta1' ? ['v1beta1'] : ['v1beta1', 'v1beta2'];
  const admits = (results) => expect(server.refusal(results.flatMap(({ objects }) => objects))).toBe('');

  test.each(served)('Flatcar, CRI-O and downloads are admitted in %s', (capiVersion) => {
    const downloads = { preKubeadmCommands: ['sudo apt-get update'], postKubeadmCommands: ['helm install a b'] };
    const built = [{}, { platform: EXTERNAL }].flatMap((props) =>
      [{ os: 'flatcar' }, { runtime: 'crio' }].map((own) => kubeadm({ capiVersion, ...props, ...own, ...downloads })),
    );
    for (const result of built) admits([result]);
    const own = [{ bootCommands: ['dnf -y update'] }, { format: 'ignition' }].map((config) =>
      through(ownCluster({ ...config, ...downloads }, { version: capiVersion })),
    );
    for (const { objects } of own) admits([{ objects: objects.filter(({ kind }) => kind !== 'MetalMachineTemplate') }]);
  });

  test('every example in an API version that is served is admitted', () => {
    const files = examples.filter((text) => served.includes('v1beta2') || !text.includes('/v1beta2'));
    expect(files.length).toBeGreaterThanOrEqual(7);
    expect(server.refusal(files.join('\n---\n'))).toBe('');
  });

  test.each([
    [
      { type: 'KubeVirt' },
      {
        nodePools: [
          { name: 'a', cores: 4, storageClass: 'fast', autoScaling: { min: 1, max: 3 }, nodeLabels: { a: 'b' } },
        ],
      },
    ],
    [
      { type: 'KubeVirt', infrastructure: { kubeconfigSecret: 'infra', namespace: 'vms' } },
      { baseDomain: undefined, sshKey: 'key', infrastructureAppsDomain: 'apps.infra.example.org' },
    ],
    [
      { type: 'Agent', agentNamespace: 'hardware' },
      { nodePools: [{ name: 'a', agentLabels: { a: 'b' } }], apiServer: { host: '2001:db8::5', nodePort: 30443 } },
    ],
    [{ type: 'None' }, { publishing: 'Route' }],
    [
      { type: 'Agent' },
      {
        secretEncryption: 'key',
        fips: true,
        infraID: 'blue-x7k2p',
        issuerURL: 'https://oidc.example.com/blue',
        controllerAvailabilityPolicy: 'SingleReplica',
        infrastructureAvailabilityPolicy: 'HighlyAvailable',
        nodePools: [{ name: 'a', arch: 'arm64' }],
      },
    ],
    [{ type: 'IBMCloud' }, {}],
    [
      { type: 'AWS', aws: AWS },
      { apiServer: { host: '10.9.9.9' }, ...IDS },
    ],
    [
      { type: 'Azure', azure: azure(hypershift.slice(-4)) },
      { nodePools: [{ name: 'a', azure: AZURE_POOL }], ...IDS },
    ],
    [
      { type: 'PowerVS', powervs: POWERVS },
      { registryMirrors: [{ source: 'quay.io/a', mirror: 'mirror.example.net/a' }] },
    ],
  ])('a hosted cluster %# is admitted, with each address family', (platform, props) => {
    admits(NETWORKS.map((network) => hosted({ platform, network, ...props })));
  });

  test('a hosted cluster is admitted without a proxy, and with the tunnel', () => {
    admits([
      hosted({ proxy: undefined, network: undefined, apiServer: undefined }),
      hosted({ apiServer: { ...HOSTED.apiServer, via: 'proxy' } }),
    ]);
  });

  test('the default CRDs gate OpenStack off', () => {
    const { objects } = hosted({ platform: { type: 'OpenStack', openstack: OPENSTACK }, nodePools: [] });
    expect(server.refusal(objects)).toMatch(/openstack/i);
  });

  test.each(served)('VKS clusters are admitted as %s', (capiVersion) => {
    const pools = {
      nodePools: [{ name: 'a', vmClass: 'large', failureDomain: 'zone-a', autoScaling: { min: 1, max: 3 } }],
      controlPlane: { replicas: 1, storageClass: 'fast' },
    };
    admits([
      ...NETWORKS.map((network) => vks({ capiVersion, network: { ...VKS.network, ...network } })),
      vks({ capiVersion, clusterClass: 'tanzukubernetescluster', ...pools }),
      vks({ capiVersion, proxy: undefined, nodePools: [] }),
    ]);
  });

  const pairs = [
    ['v1beta1', 'v1beta1'],
    ['v1beta2', 'v1beta1'],
    ['v1beta2', 'v1beta2'],
  ].filter(([version]) => served.includes(version));
  test.each(pairs)(
    'kubeadm clusters are admitted as %s with the infrastructure as %s',
    (capiVersion, infrastructureVersion) => {
      const variants = [
        ...NETWORKS.map((network) => ({ network })),
        {
          os: 'rhel',
          apiServer: { host: 'api.example.com', port: 8443 },
          sshAuthorizedKeys: ['ssh-ed25519 AAAA'],
          files: [{ path: '/etc/a', content: 'a' }],
          postKubeadmCommands: ['true'],
          nodePools: [{ name: 'a', autoScaling: { min: 0, max: 3 } }],
        },
        { proxy: proxyWith({ credentials: { username: 'jo', password: PASSWORD } }), acknowledge: ALLOW_PASSWORD },
        {
          proxy: proxyWith({ credentials: { secretName: 'login' } }),
          platform: { ...KUBEADM.platform, kubeVip: false },
        },
        { platform: { ...KUBEADM.platform, storagePolicy: 'gold', cloneMode: 'linkedClone', powerOffMode: 'trySoft' } },
        { platform: EXTERNAL, proxy: undefined, apiServer: undefined },
      ];
      admits(variants.map((props) => kubeadm({ capiVersion, infrastructureVersion, ...props })));
    },
  );

  test.each([
    ['an unknown field', (text) => text.replace('noProxy:', 'noProxies:'), /unknown field/],
    ['a broken rule', (text) => text.replace('type: LoadBalancer', 'type: NodePort'), /nodePort/],
  ])('a manifest with %s is refused', (_, damage, cause) => {
    expect(server.refusal(loadAll(damage(examples.find((text) => text.includes('name: blue')))))).toMatch(cause);
  });
});
