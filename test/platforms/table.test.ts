/** The folders against the table, a good and a bad sample for each reader, and the walls between them. */
import { checkManifests } from 'cdk8s-noproxy';
import { loadAll } from 'js-yaml';
import { createInventory } from '../../src/core/documents';
import { PLATFORMS } from '../../src/platforms';
import { execute } from '../support/cli';
import { classCluster, ownClass } from '../support/cluster-class';
import { deployment, hosted, kubeadm, PROXY_URL, rulesOf, toEnv, vks } from '../support/clusters';
import { objectsOf } from '../support/commands';
import { incident, ROOT } from '../support/files';
import { changed } from '../support/objects';
import { policy } from '../support/pod-policy';

const block = { httpProxy: PROXY_URL, httpsProxy: PROXY_URL };
const list = '.svc,.cluster.local,localhost,127.0.0.1,10.96.0.0/12';
const env = toEnv({ HTTP_PROXY: PROXY_URL, HTTPS_PROXY: PROXY_URL, NO_PROXY: list });
const { template } = deployment({ env }).spec;
const metadata = { name: 'cluster', annotations: { 'cdk8s-noproxy/api-host': '10.96.0.9' } };
const config = kubeadm().one('KubeadmConfigTemplate').spec.template.spec;
const machines = { ...metadata, annotations: { 'cdk8s-noproxy/api-host': '10.20.40.10' } };
const rke2 = (role) => ({
  files: [{ path: `/etc/default/rke2-${role}`, content: `HTTPS_PROXY=${PROXY_URL}\nNO_PROXY=10.20.40.10\n` }],
});
const install = loadAll(incident('install-config-vcenter-not-exempt', 'good'));
const tanzu = { ...block, noProxy: ['10.1.1.1'] };
const endpoint = { ...metadata, annotations: { 'cdk8s-noproxy/api-host': '10.1.1.1' } };

/** By platform, and by the kind that a reader takes: whole objects, or the fields of one. */
const SAMPLES = {
  hypershift: { HostedCluster: hosted().objects },
  'dumped-hub': {
    Deployment: [
      changed([deployment({ env })], {
        '0.metadata': { name: 'control-plane-operator', namespace: 'clusters-blue' },
      })[0],
      ...hosted({ name: 'blue', namespace: 'clusters' }).objects,
    ],
  },
  vks: {
    Cluster: vks().objects,
    TanzuKubernetesCluster: { metadata: endpoint, spec: { settings: { network: { proxy: tanzu } } } },
    TkgServiceConfiguration: { metadata: endpoint, spec: { proxy: tanzu } },
  },
  kubeadm: {
    Cluster: kubeadm().objects,
    KubeadmControlPlane: { metadata: machines, spec: { kubeadmConfigSpec: config } },
    KubeadmControlPlaneTemplate: { metadata: machines, spec: { template: { spec: { kubeadmConfigSpec: config } } } },
    KubeadmConfigTemplate: { metadata: machines, spec: { template: { spec: config } } },
    RKE2ControlPlane: { metadata: machines, spec: rke2('server') },
    RKE2ControlPlaneTemplate: { metadata: machines, spec: { template: { spec: rke2('server') } } },
    RKE2ConfigTemplate: { metadata: machines, spec: { template: { spec: rke2('agent') } } },
  },
  'cluster-class': { Cluster: [classCluster(), ...ownClass({ worker: config })] },
  openshift: {
    '': install,
    InstallConfig: changed(install, { '0.kind': 'InstallConfig' }),
    Proxy: { spec: block },
    InfraEnv: { spec: { proxy: block } },
    Build: { spec: { buildDefaults: { defaultProxy: block } } },
  },
  'eks-anywhere': { Cluster: objectsOf('eks-anywhere') },
  assisted: {
    AgentClusterInstall: { spec: { proxy: block } },
    ClusterInstance: { spec: { proxy: block } },
    SiteConfig: { spec: { clusters: [{ proxy: block }, { proxy: block }] } },
  },
  acm: {
    KlusterletAddonConfig: { spec: { proxyConfig: block } },
    AddOnDeploymentConfig: { spec: { proxyConfig: block } },
    KlusterletConfig: { spec: { hubKubeAPIServerConfig: { proxyURL: PROXY_URL } } },
  },
  rancher: { Cluster: { spec: { agentEnvVars: env } } },
  kubespray: { '': [{ https_proxy: PROXY_URL, additional_no_proxy: 'a.test' }] },
  talos: {
    '': [{ machine: { env: { https_proxy: PROXY_URL } } }],
    EnvironmentConfig: [{ apiVersion: 'v1alpha1', kind: 'EnvironmentConfig', variables: { https_proxy: PROXY_URL } }],
  },
  tkg: { '': [{ TKG_HTTP_PROXY: PROXY_URL }] },
  microk8s: {
    MicroK8sControlPlane: { spec: { controlPlaneConfig: { initConfiguration: block } } },
    MicroK8sConfigTemplate: { spec: { template: { spec: { initConfiguration: block } } } },
    MicroK8sConfig: { spec: { initConfiguration: block } },
  },
  'plain-kubeadm': { ClusterConfiguration: { apiServer: { extraEnvs: env } } },
  'cloud-director': { VCDCluster: { spec: { proxyConfigSpec: block } } },
  workload: {
    Pod: template,
    PodSpec: template.spec,
    ...Object.fromEntries(
      'ReplicationController Deployment StatefulSet DaemonSet ReplicaSet Job DeploymentConfig'
        .split(' ')
        .map((kind) => [kind, { spec: { template } }]),
    ),
    CronJob: { spec: { jobTemplate: { spec: { template } } } },
    ...Object.fromEntries(
      'Core Bootstrap ControlPlane Infrastructure IPAM Addon RuntimeExtension'
        .split(' ')
        .map((type) => [`${type}Provider`, { spec: { deployment: { containers: [{ name: 'manager', env }] } } }]),
    ),
    MutatingAdmissionPolicy: policy().objects,
    MutatingPolicy: policy({ format: 'kyverno-policy' }).objects,
    Subscription: { spec: { config: { env } } },
    BuildConfig: { spec: { strategy: { dockerStrategy: { env } } } },
  },
};

test.each(PLATFORMS.flatMap(({ id, readers }) => Object.entries(readers).map(([type, read]) => [id, type, read])))(
  '%s reads %j: a good one has no error, and one with a broken proxy URL has',
  (id, type, read) => {
    const [kind, ...group] = type.split('.');
    const sample = SAMPLES[id][kind];
    const apiVersion = group.length > 0 ? `${group.join('.')}/v1` : 'v1';
    const objects = Array.isArray(sample) ? sample : [{ apiVersion, kind, metadata, ...sample }];
    expect(read(objects[0], createInventory(objects), {}).settings).not.toHaveLength(0);
    expect(rulesOf(checkManifests(objects), 'error')).toEqual([]);
    const broken = JSON.parse(JSON.stringify(objects).replace(/(proxy\.[a-z.]+):\d+/g, '$1:port'));
    expect(rulesOf(checkManifests(broken), 'error')).toContainEqual(
      expect.stringMatching(/^(invalid-proxy-url|rejected-by-platform)$/),
    );
  },
);

test('ESLint keeps platforms out of general code, and out of each other', () => {
  const cases = [
    ['diff/index', "import { vks as a } from '../platforms/cluster-api/vks';", 'no-restricted-imports'],
    ['model/route', "import { PLATFORMS } from '../platforms';", 'no-restricted-imports'],
    ['cli/main', "import { workload } from '../platforms/workload';", 'no-restricted-imports'],
    ['platforms/cluster-api/vks/index', "import { workload } from '../../workload';", 'no-restricted-imports'],
    ['model/route', "export const isOurs = (id: string): boolean => id === 'eks-anywhere';", 'no-restricted-syntax'],
  ];
  const script = `const eslint = new (require('eslint').ESLint)();
    (async () => {
      for (const [file, code] of ${JSON.stringify(cases)})
        console.log((await eslint.lintText(code, { filePath: 'src/' + file + '.ts' }))[0].messages.map((each) => each.ruleId).join());
    })();`;
  const lines = execute(process.execPath, ['-e', script], { cwd: ROOT }).stdout.trim().split('\n');
  expect(lines).toEqual(cases.map(([, , rule]) => expect.stringContaining(rule)));
});
