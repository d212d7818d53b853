/**
 * Inputs that users may have written against a release. They are edited only by an upgrade step of the changelog, or the
 * golden files would prove nothing: a new prop gets a new case.
 */
import {
  CaBundle,
  ClusterProxy,
  CorporateProxy,
  HostedCluster,
  ImageSetControllerTrust,
  KubeadmCluster,
  VksCluster,
  WorkloadProxy,
  WorkloadProxyPatch,
} from 'cdk8s-noproxy';
import { loadAll } from 'js-yaml';
import { deployment, include } from '../support/clusters';
import { CA_FILE, certificate, incident, read } from '../support/files';
import { AWS, azure, AZURE_POOL, OPENSTACK, POWERVS } from '../support/platforms';

const site = (props = {}) =>
  new CorporateProxy({
    httpProxy: 'http://proxy.example.com:8080',
    noProxy: ['.corp.example.com'],
    trustedCa: CaBundle.fromFile(CA_FILE),
    ...props,
  });
const proxy = site();
const TWO_CAS = { proxy: site({ trustedCa: CaBundle.fromPem(read(CA_FILE), certificate('next-ca')) }) };
const EXISTING_CA = { proxy: site({ trustedCa: CaBundle.existing('our-ca') }) };
const PASSWORD = {
  proxy: site({ credentials: { username: 'jo', password: 'p@ss%word' } }),
  acknowledge: { 'exposed-credentials': 'The output is encrypted.' },
};
const accepting = (rule, others = {}) => ({ acknowledge: { ...others, [rule]: 'It runs that way.' } });
const ENCODED_PASSWORD = { ...PASSWORD, ...accepting('encoded-credentials', PASSWORD.acknowledge) };
const PLACEHOLDER = { proxy: site({ credentials: { placeholder: '<path:secret/data/proxy#login>' } }) };
const SECRET = { proxy: site({ credentials: { secretName: 'proxy-login' } }) };
const MIRRORS = { registryMirrors: [{ source: 'quay.io/a', mirror: 'mirror.example.net:8443/a' }] };
const DUAL_STACK = {
  pods: ['10.132.0.0/14', 'fd01::/48'],
  services: ['172.31.0.0/16', 'fd02::/112'],
  machines: ['10.20.40.0/24', 'fd00:20::/64'],
};

const hosted = (props) => (chart) =>
  new HostedCluster(chart, 'blue', {
    proxy,
    releaseImage: 'quay.io/openshift-release-dev/ocp-release:4.20.4-multi',
    baseDomain: 'example.com',
    managementAppsDomain: 'apps.mgmt.example.com',
    platform: { type: 'KubeVirt' },
    network: { machines: ['10.128.0.0/14'] },
    apiServer: { host: 'api.blue.example.com' },
    ...props,
  });

const vks = (props) => (chart) =>
  new VksCluster(chart, 'green', {
    proxy,
    namespace: 'team-a',
    clusterClass: 'builtin-generic-v3.4.0',
    kubernetesVersion: 'v1.33.1+vmware.1-fips-vkr.2',
    vmClass: 'best-effort-medium',
    storageClass: 'vsan-default',
    network: { machines: ['10.244.0.0/20'], loadBalancers: ['10.20.30.0/24'], supervisor: ['10.20.0.0/24'] },
    ...props,
  });

const VSPHERE = { type: 'VSphere', server: 'vcenter.example.net', datacenter: 'dc1', network: 'vms', template: 'node' };
const metal = (kind) => ({ apiVersion: 'infrastructure.cluster.x-k8s.io/v1beta1', kind, name: 'own' });
const EXTERNAL = {
  type: 'External',
  infrastructureRef: metal('Metal3Cluster'),
  machineTemplateRef: metal('Metal3MachineTemplate'),
  hosts: ['ironic.example.net'],
};
const kubeadm = (props) => (chart) =>
  new KubeadmCluster(chart, 'red', {
    proxy,
    namespace: 'team-b',
    kubernetesVersion: 'v1.33.1',
    platform: VSPHERE,
    network: { machines: ['10.20.40.0/24'] },
    apiServer: { host: '10.20.40.10' },
    ...props,
  });

const own = (name, which, props) => (chart) => {
  include(chart, loadAll(incident(name, which)));
  new ClusterProxy(chart, 'proxy', { proxy, ...props }).applyTo(chart);
};

const network = { pods: ['10.132.0.0/14'], services: ['172.31.0.0/16'], machines: ['10.20.40.0/24'] };
const workload = (props) => (chart) => {
  include(chart, [deployment({ args: ['--cart=http://cart:8080'] })]);
  new WorkloadProxy(chart, 'proxy', { proxy, network, ...props }).applyTo(chart);
};
const imageSets = (props) => (chart) => new ImageSetControllerTrust(chart, 'image-sets', { proxy, ...props });

/** What each case adds to a chart, by the name of its golden file. */
export const CHARTS = {
  'hosted-kubevirt': hosted({}),
  'hosted-kubevirt-passthrough': hosted({ baseDomain: undefined, sshKey: 'key', ...TWO_CAS }),
  'hosted-kubevirt-infrastructure': hosted({
    baseDomain: undefined,
    platform: { type: 'KubeVirt', infrastructure: { kubeconfigSecret: 'infra', namespace: 'vms' } },
    ...accepting('unknown-destination'),
  }),
  'hosted-agent': hosted({
    platform: { type: 'Agent', agentNamespace: 'hardware' },
    network: DUAL_STACK,
    apiServer: { host: 'api.blue.example.com', nodePort: 30443 },
    nodePools: [{ name: 'rack-1', agentLabels: { rack: '1' }, autoScaling: { min: 1, max: 3 } }],
    ...MIRRORS,
    ...ENCODED_PASSWORD,
  }),
  'hosted-agent-arm': hosted({
    platform: { type: 'Agent' },
    releaseImage: 'quay.io/openshift-release-dev/ocp-release:4.20.4-aarch64',
  }),
  'hosted-none': hosted({ platform: { type: 'None' }, ...EXISTING_CA }),
  'hosted-ibmcloud': hosted({ platform: { type: 'IBMCloud' }, ...PLACEHOLDER }),
  'hosted-aws': hosted({
    platform: { type: 'AWS', aws: AWS },
    trustedCaName: 'user-ca-bundle',
    ...accepting('missing-cloud-field'),
  }),
  'hosted-azure': hosted({
    platform: { type: 'Azure', azure: azure() },
    nodePools: [{ name: 'a', azure: AZURE_POOL }],
    ...accepting('missing-cloud-field'),
  }),
  'hosted-powervs': hosted({ platform: { type: 'PowerVS', powervs: POWERVS }, preventPruning: false }),
  'hosted-openstack': hosted({
    platform: { type: 'OpenStack', openstack: OPENSTACK },
    nodePools: [{ name: 'a', openstack: { flavor: 'large' } }],
  }),
  'hosted-further-ca': hosted({ additionalTrustedCa: CaBundle.fromPem(certificate('next-ca')) }),
  'hosted-tunnel': hosted({ apiServer: { host: 'api.blue.example.com', via: 'proxy' } }),
  'hosted-no-proxy': hosted({ proxy: undefined }),

  'vks-v1beta1': vks({}),
  'vks-v1beta2': vks({
    clusterClass: 'builtin-generic-v3.5.0',
    nodePools: [{ name: 'a', vmClass: 'large', variables: { osConfiguration: { ntp: { servers: ['ntp.test'] } } } }],
    ...MIRRORS,
    ...TWO_CAS,
  }),
  'vks-legacy': vks({ clusterClass: 'tanzukubernetescluster', ...TWO_CAS }),
  'vks-password': vks({ apiServer: { host: '10.20.30.4' }, ...ENCODED_PASSWORD }),
  'vks-placeholder': vks(PLACEHOLDER),
  'vks-existing-ca': vks(EXISTING_CA),

  'kubeadm-v1beta2': kubeadm(accepting('unverified-vcenter')),
  'kubeadm-v1beta1': kubeadm({
    capiVersion: 'v1beta1',
    os: 'rhel',
    platform: { ...VSPHERE, thumbprint: Array(20).fill('AB').join(':'), kubeVip: false },
    apiServer: { host: 'api.red.example.com', port: 8443 },
    network: DUAL_STACK,
    ...TWO_CAS,
  }),
  'kubeadm-external': kubeadm({
    platform: EXTERNAL,
    os: 'photon',
    apiServer: undefined,
    network: { machines: ['10.20.40.0/24'], loadBalancers: ['10.20.30.0/24'] },
    ...MIRRORS,
    ...EXISTING_CA,
  }),
  'kubeadm-machines-unknown': kubeadm({ platform: EXTERNAL, network: undefined }),
  'kubeadm-machines-unknown-1.30': kubeadm({ platform: EXTERNAL, network: undefined, kubernetesVersion: 'v1.30.9' }),
  'kubeadm-machines-in-own-entries': kubeadm({
    platform: EXTERNAL,
    network: undefined,
    additionalNoProxy: ['10.20.0.0/16'],
  }),
  'kubeadm-password': kubeadm({ platform: EXTERNAL, ...PASSWORD }),
  'kubeadm-placeholder': kubeadm({ platform: EXTERNAL, ...PLACEHOLDER }),
  'kubeadm-secret': kubeadm({ platform: EXTERNAL, ...SECRET }),
  'kubeadm-no-proxy': kubeadm({ platform: EXTERNAL, proxy: undefined }),

  'own-hosted': own('hostedcluster-proxy-ca-expired', 'good', {}),
  'own-vks': own('vks-api-endpoint-not-exempt', 'bad', TWO_CAS),
  'own-kubeadm': own('kubeadm-service-cidr-not-exempt', 'bad', { network: { machines: ['10.70.0.0/24'] } }),

  'workload-add': workload(TWO_CAS),
  'workload-replace': workload({
    clients: ['java', 'python-requests'],
    trust: { mode: 'replace', publicRoots: CaBundle.fromPem(certificate('next-ca')) },
  }),
  'workload-openshift': workload({ trust: { mode: 'openshift' }, ...SECRET }),
  'workload-password': workload({ trustedCaName: 'our-ca', ...PASSWORD }),
  'workload-placeholder': workload(PLACEHOLDER),
  'workload-existing-ca': workload({ clients: ['go'], ...EXISTING_CA }),
  'workload-patch': (chart) =>
    new WorkloadProxyPatch(chart, 'patch', { proxy, network, target: { name: 'web', containers: ['web'] } }),

  'image-sets-mount': imageSets({}),
  'image-sets-ca-certs': imageSets({ method: 'caCerts' }),
  'image-sets-inject': imageSets({ configMap: 'inject' }),
  'image-sets-bundle': imageSets({ configMap: 'bundle' }),
};
