import { rootCertificates } from 'node:tls';
import { CaBundle } from 'cdk8s-noproxy';
import { load } from 'js-yaml';
import {
  ALLOW_PASSWORD,
  ENCODED_PASSWORD,
  envOf,
  errorOf,
  EXTERNAL,
  goes,
  KUBEADM,
  kubeadm,
  PASSWORD,
  proxyWith,
  trustedCa,
} from '../support/clusters';
import { certificate } from '../support/files';

const specsOf = ({ one }) => [
  one('KubeadmControlPlane').spec.kubeadmConfigSpec,
  one('KubeadmConfigTemplate').spec.template.spec,
];
const fileIn = ({ files }, part) => files.find(({ path }) => path.includes(part));

test('containerd and the kubelet of every machine get both letter cases', () => {
  const result = kubeadm();
  const list =
    '.cluster.local,.corp.example.com,.svc,localhost,vcenter.example.net,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16';
  const url = 'http://proxy.example.com:8080';
  const lines = [
    `HTTP_PROXY=${url}`,
    `http_proxy=${url}`,
    `HTTPS_PROXY=${url}`,
    `https_proxy=${url}`,
    `NO_PROXY=${list}`,
    `no_proxy=${list}`,
  ];
  const dropIns = specsOf(result).flatMap((spec) =>
    ['containerd', 'kubelet'].map((unit) => fileIn(spec, `/etc/systemd/system/${unit}.service.d/`).content),
  );
  expect(dropIns).toEqual(Array(4).fill(`[Service]\n${lines.map((line) => `Environment="${line}"\n`).join('')}`));
  expect(result.construct.findings).toEqual([]);
});

test.each([
  [{}, '/usr/local/share/ca-certificates/proxy-ca-d1410386.crt', 'update-ca-certificates'],
  [{ os: 'rhel' }, '/etc/pki/ca-trust/source/anchors/proxy-ca-d1410386.crt', 'update-ca-trust extract'],
  [
    { platform: { ...KUBEADM.platform, template: 'photon-5-kube' } },
    '/etc/ssl/certs/proxy-ca-d1410386.pem',
    'rehash_ca_certificates.sh',
  ],
])('%j installs the CA before anything of the user runs', (props, path, refresh) => {
  for (const spec of specsOf(
    kubeadm({ ...props, preKubeadmCommands: ['echo mine'], files: [{ path: '/etc/mine', content: 'x' }] }),
  )) {
    expect(fileIn(spec, path).content).toBe(trustedCa.pem);
    expect(spec.preKubeadmCommands.slice(0, 3)).toEqual([
      refresh,
      'systemctl daemon-reload',
      'systemctl restart containerd',
    ]);
    expect([spec.preKubeadmCommands.at(-1), fileIn(spec, '/etc/mine').content]).toEqual(['echo mine', 'x']);
  }
});

test("a mirror in the user's own containerd file goes direct", () => {
  const files = [
    {
      path: '/etc/containerd/certs.d/registry.example.org:5000/hosts.toml',
      content: '[host."https://hub.example.net"]',
    },
  ];
  expect(goes(kubeadm({ files }).construct.noProxy, 'hub.example.net')).toBe('direct');
});

test('without a thumbprint it is refused, until that is acknowledged', () => {
  const platform = { ...KUBEADM.platform, thumbprint: undefined };
  for (const proxy of [KUBEADM.proxy, undefined])
    expect(() => kubeadm({ platform, proxy })).toThrow(/platform\.thumbprint[^]*acknowledge: \{ 'unverified-vcenter'/);
  expect(kubeadm({ platform, acknowledge: { 'unverified-vcenter': 'A lab.' } }).construct.findings).toEqual([]);
});

test("what the provider's template sets has a prop or an override", () => {
  const machine = { storagePolicy: 'gold', cloneMode: 'linkedClone', powerOffMode: 'trySoft' };
  const deletion = { nodeDeletionTimeoutSeconds: 0 };
  const result = kubeadm({
    platform: { ...KUBEADM.platform, ...machine, kubeVip: { env: { svc_enable: 'true', vip_retryperiod: '3' } } },
    controlPlane: { overrides: { spec: { machineTemplate: { spec: { deletion } } } } },
    nodePools: [{ name: 'a', overrides: { spec: { template: { spec: { deletion } } } } }],
  });
  const { one } = result;
  expect(one('VSphereMachineTemplate').spec.template.spec).toMatchObject({
    storagePolicyName: 'gold',
    cloneMode: 'linkedClone',
    powerOffMode: 'trySoft',
  });
  const kubeVip = load(fileIn(specsOf(result)[0], 'kube-vip.yaml').content).spec.containers[0];
  expect(envOf(kubeVip)).toMatchObject({ svc_enable: 'true', vip_retryperiod: '3', vip_leaseduration: '15' });
  expect(one('KubeadmControlPlane').spec.machineTemplate.spec).toMatchObject({ deletion, infrastructureRef: {} });
  expect(one('MachineDeployment').spec.template.spec).toMatchObject({ deletion, clusterName: 'red' });
});

test("a pool's kubelet flags win over the cluster's, and those over the platform's", () => {
  const [plane, pool] = specsOf(
    kubeadm({
      capiVersion: 'v1beta1',
      kubeletExtraArgs: { 'cloud-provider': 'vsphere', 'max-pods': '110' },
      nodePools: [{ name: 'a', kubeletExtraArgs: { 'max-pods': '250' } }],
    }),
  ).map(({ joinConfiguration }) => joinConfiguration.nodeRegistration.kubeletExtraArgs);
  expect(plane).toEqual({ 'cloud-provider': 'vsphere', 'max-pods': '110' });
  expect(pool).toEqual({ 'cloud-provider': 'vsphere', 'max-pods': '250' });
});

test('a custom port reaches every place that needs it', () => {
  const result = kubeadm({ apiServer: { host: '10.20.40.10', port: 8443 } });
  const [spec] = specsOf(result);
  expect([
    result.one('Cluster').spec.controlPlaneEndpoint.port,
    result.one('VSphereCluster').spec.controlPlaneEndpoint.port,
    spec.initConfiguration.localAPIEndpoint.bindPort,
    spec.joinConfiguration.controlPlane.localAPIEndpoint.bindPort,
    Number(envOf(load(fileIn(spec, 'kube-vip.yaml').content).spec.containers[0]).port),
  ]).toEqual(Array(5).fill(8443));
});

test.each([
  [undefined, ['15', '10', '2']],
  ['mirror.example.net:5000/kube-vip:v1.0.4', ['15', '10', '2']],
  [`ghcr.io/kube-vip/kube-vip@sha256:${'1'.repeat(64)}`, ['15', '10', '2']],
  ['ghcr.io/kube-vip/kube-vip:v1.1.0', [undefined, undefined, undefined]],
])("kube-vip %s gets the provider's lease times, unless they are its defaults", (image, times) => {
  const [spec] = specsOf(kubeadm({ platform: { ...KUBEADM.platform, kubeVip: { image } } }));
  const env = envOf(load(fileIn(spec, 'kube-vip.yaml').content).spec.containers[0]);
  expect([env.vip_leaseduration, env.vip_renewdeadline, env.vip_retryperiod]).toEqual(times);
});

test('kube-vip gets super-admin.conf from 1.29, and can be left out', () => {
  const commands = (props) => specsOf(kubeadm(props))[0].preKubeadmCommands.join();
  expect(commands({})).toContain('super-admin.conf');
  expect(commands({ kubernetesVersion: 'v1.29.0' })).toContain('super-admin.conf');
  expect(commands({ kubernetesVersion: 'v1.28.9' })).not.toContain('super-admin.conf');
  expect(JSON.stringify(kubeadm({ platform: { ...KUBEADM.platform, kubeVip: false } }).objects)).not.toContain(
    'kube-vip',
  );
});

test.each([
  ['v1beta1', undefined, 'v1beta1', 'apiVersion'],
  ['v1beta2', 'v1beta1', 'v1beta1', 'apiGroup'],
  ['v1beta2', undefined, 'v1beta2', 'apiGroup'],
])('%s with the infrastructure at %s', (capiVersion, infrastructureVersion, expected, refKey) => {
  const { one } = kubeadm({ capiVersion, infrastructureVersion });
  expect(one('MachineDeployment').apiVersion).toBe(`cluster.x-k8s.io/${capiVersion}`);
  expect(one('VSphereMachineTemplate').apiVersion).toBe(`infrastructure.cluster.x-k8s.io/${expected}`);
  expect(Object.keys(one('Cluster').spec.infrastructureRef)).toEqual([refKey, 'kind', 'name']);
});

test("another provider's objects are only referred to, and its hosts go direct", () => {
  const { objects, one, construct } = kubeadm({
    platform: { ...EXTERNAL, hosts: ['ironic.example.net'] },
    apiServer: undefined,
    network: { ...KUBEADM.network, loadBalancers: ['10.30.0.0/24'] },
  });
  expect(objects.map(({ kind }) => kind)).toEqual([
    'Cluster',
    'KubeadmControlPlane',
    'MachineDeployment',
    'KubeadmConfigTemplate',
  ]);
  expect(one('MachineDeployment').spec.template.spec.infrastructureRef).toEqual({
    apiGroup: 'infrastructure.cluster.x-k8s.io',
    kind: 'Metal3MachineTemplate',
    name: 'own',
  });
  expect(['ironic.example.net', '10.30.0.7'].map((host) => goes(construct.noProxy, host))).toEqual([
    'direct',
    'direct',
  ]);
});

test('a template is renamed by a change that must roll, and by no other', () => {
  const names = (props) => {
    const { one } = kubeadm(props);
    const { bootstrap, infrastructureRef } = one('MachineDeployment').spec.template.spec;
    expect(bootstrap.configRef.name).toBe(one('KubeadmConfigTemplate').metadata.name);
    return [bootstrap.configRef.name, infrastructureRef.name, one('KubeadmControlPlane').metadata.name];
  };
  const changed = (props) => names(props).map((name, index) => name !== names({})[index]);
  expect(changed({ additionalNoProxy: 'a.test' })).toEqual([true, false, false]);
  expect(changed({ proxy: proxyWith({ trustedCa: CaBundle.fromPem(certificate('next-ca')) }) })).toEqual([
    true,
    false,
    false,
  ]);
  expect(changed({ nodePools: [{ name: 'workers', cpus: 8 }] })).toEqual([false, true, false]);
  expect(changed({ nodePools: [{ name: 'workers', replicas: 9 }] })).toEqual([false, false, false]);
});

test('a password is only in a Secret, as a file that only root can read, and no name depends on it', () => {
  const withPassword = (password) =>
    kubeadm({ proxy: proxyWith({ credentials: { username: 'jo', password } }), acknowledge: ALLOW_PASSWORD });
  const { objects, one, construct } = withPassword(PASSWORD);
  expect(one('Secret').stringData['proxy.env']).toContain(`\nHTTPS_PROXY=http://jo:${ENCODED_PASSWORD}@`);
  const others = (all) => all.filter(({ kind }) => kind !== 'Secret');
  expect(others(objects)).toEqual(others(withPassword('another').objects));
  expect(fileIn(specsOf({ one })[1], 'proxy.env')).toMatchObject({
    permissions: '0600',
    contentFrom: { secret: { name: one('Secret').metadata.name } },
  });
  expect(construct.findings).toEqual([]);
});

test('a placeholder stands in the environment file as it is, and no command edits that file', () => {
  const result = kubeadm({ proxy: proxyWith({ credentials: { placeholder: '<login>' } }) });
  expect(result.one('Secret').stringData['proxy.env']).toContain('\nHTTPS_PROXY=http://<login>@');
  for (const { preKubeadmCommands } of specsOf(result)) expect(preKubeadmCommands.join()).not.toContain('proxy.env');
});

test("the user's own Secret holds only the URLs, so the list is still derived and checked", () => {
  const result = kubeadm({ proxy: proxyWith({ credentials: { secretName: 'login' } }) });
  const [spec] = specsOf(result);
  expect(fileIn(spec, 'proxy.env').contentFrom).toEqual({ secret: { name: 'login', key: 'proxy.env' } });
  expect(fileIn(spec, 'containerd').content).toMatch(
    /^\[Service\]\nEnvironment="NO_PROXY=.*\n.*\nEnvironmentFile=\/etc\/cdk8s-noproxy\/proxy\.env\n$/,
  );
  expect(goes(result.construct.noProxy, '10.20.40.10')).toBe('direct');
});

test.each([
  [{ apiServer: undefined }, /apiServer\.host: The vSphere provider assigns no API endpoint/],
  [{ capiVersion: 'v1beta1', infrastructureVersion: 'v1beta2' }, /infrastructureVersion/],
  [
    { files: [{ path: '/a', content: '' }], controlPlane: { files: [{ path: '/a', content: 'b' }] } },
    /Two files have the path \/a/,
  ],
  [{ files: [{ path: '/a' }] }, /files\[0\]: A file needs exactly one/],
  [{ proxy: proxyWith({ trustedCa: CaBundle.fromPem(rootCertificates) }) }, /guestinfo/],
  [{ network: { pods: ['10.96.0.0/16'] } }, /overlaps the service network/],
])('case %# is refused', (props, cause) => {
  expect(errorOf(() => kubeadm(props))).toMatch(cause);
});
