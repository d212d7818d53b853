/** Stands in for Cluster API's controllers: it turns a cluster's objects into one machine's cloud-config. */
import { createHash, X509Certificate } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { dump } from 'js-yaml';
import { succeed } from '../support/cli';
import { tool } from '../support/tools';
import { GATEWAY } from './site';

export const SUCCESS_FILE = '/run/cluster-api/bootstrap-success.complete';
const apiVersion = 'kubeadm.k8s.io/v1beta4';
const token = 'abcdef.0123456789abcdef';
const SHARED_KEYS = ['ca', 'front-proxy-ca', 'etcd/ca']
  .flatMap((name) => [`${name}.crt`, `${name}.key`])
  .concat('sa.pub', 'sa.key');

/** For a machine that shares its kernel and its disk, in a cluster whose DNS is the site's. */
const COMPONENTS = [
  { apiVersion: 'kubeproxy.config.k8s.io/v1alpha1', kind: 'KubeProxyConfiguration', conntrack: { maxPerCore: 0 } },
  {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    evictionHard: { 'nodefs.available': '0%', 'imagefs.available': '0%' },
    imageGCHighThresholdPercent: 100,
    clusterDNS: [GATEWAY],
  },
];

/** Cluster API's v1beta1 has maps of flags, and kubeadm lists. */
function withFlagLists(spec) {
  return JSON.parse(JSON.stringify(spec), (key, value) =>
    /extraArgs$/i.test(key) && !Array.isArray(value)
      ? Object.entries(value).map(([name, text]) => ({ name, value: text }))
      : value,
  );
}

function initDocuments(cluster, spec, endpoint, timeouts) {
  const { pods, services, serviceDomain } = cluster.spec.clusterNetwork;
  return [
    {
      apiVersion,
      kind: 'ClusterConfiguration',
      ...spec.clusterConfiguration,
      clusterName: cluster.metadata.name,
      // The image has one version, whichever the objects name.
      kubernetesVersion: succeed(tool('kubernetes', 'kubeadm'), ['version', '-o', 'short']).trim(),
      controlPlaneEndpoint: endpoint,
      dns: { disabled: true },
      // The control plane's controller sets this from Kubernetes 1.31.
      featureGates: { ControlPlaneKubeletLocalMode: true, ...spec.clusterConfiguration?.featureGates },
      networking: {
        dnsDomain: serviceDomain,
        podSubnet: pods.cidrBlocks.join(),
        serviceSubnet: services.cidrBlocks.join(),
      },
    },
    { apiVersion, kind: 'InitConfiguration', ...spec.initConfiguration, bootstrapTokens: [{ token }], timeouts },
    ...COMPONENTS,
  ];
}

function joinDocument(role, spec, endpoint, timeouts, ca) {
  const key = new X509Certificate(ca).publicKey.export({ type: 'spki', format: 'der' });
  const caCertHashes = [`sha256:${createHash('sha256').update(key).digest('hex')}`];
  const { controlPlane = {}, ...rest } = spec.joinConfiguration ?? {};
  return {
    apiVersion,
    kind: 'JoinConfiguration',
    ...rest,
    ...(role === 'control-plane' && { controlPlane }),
    discovery: { bootstrapToken: { apiServerEndpoint: endpoint, token, caCertHashes } },
    timeouts,
  };
}

const first = (objects, kind) => objects.find((object) => object.kind === kind);
const follow = (objects, { kind, name }) =>
  objects.find((object) => object.kind === kind && object.metadata.name === name);
const poolsTemplate = (objects) => first(objects, 'MachineDeployment').spec.template.spec.bootstrap.configRef;

/** The KubeadmConfigSpec of a role, which is `init`, `control-plane` or `worker`. */
export const bootstrapOf = (objects, role) =>
  withFlagLists(
    role === 'worker'
      ? follow(objects, poolsTemplate(objects)).spec.template.spec
      : follow(objects, first(objects, 'Cluster').spec.controlPlaneRef).spec.kubeadmConfigSpec,
  );

/** The roles whose machines Cluster API replaces. It compares a control plane's spec, but only the name of a pool's template. */
export function rolesThatRoll(before, after) {
  const compared = {
    'control-plane': (objects) => bootstrapOf(objects, 'control-plane'),
    worker: (objects) => poolsTemplate(objects).name,
  };
  return Object.keys(compared).filter((role) => !isDeepStrictEqual(compared[role](before), compared[role](after)));
}

/** `keyFile` reads from a control plane's /etc/kubernetes/pki. */
export function userData(objects, role, { keyFile, timeouts = {} }) {
  const cluster = first(objects, 'Cluster');
  const spec = bootstrapOf(objects, role);
  const { host, port } = cluster.spec.controlPlaneEndpoint;
  const [verb, path, documents] =
    role === 'init'
      ? ['init', '/run/kubeadm/kubeadm.yaml', initDocuments(cluster, spec, `${host}:${port}`, timeouts)]
      : [
          'join',
          '/run/kubeadm/kubeadm-join-config.yaml',
          [joinDocument(role, spec, `${host}:${port}`, timeouts, keyFile('ca.crt'))],
        ];

  const resolved = ({ contentFrom, ...file }) => {
    if (!contentFrom) return file;
    const { name, key } = contentFrom.secret;
    return { ...file, content: follow(objects, { kind: 'Secret', name }).stringData[key] };
  };
  const files = [
    ...(role === 'control-plane' ? SHARED_KEYS : []).map((name) => ({
      path: `/etc/kubernetes/pki/${name}`,
      permissions: '0600',
      content: keyFile(name),
    })),
    ...(spec.files ?? []).map(resolved),
    { path, permissions: '0640', content: documents.map((document) => `---\n${dump(document)}`).join('') },
    { path: '/run/cluster-api/placeholder', content: '' },
  ];
  const commands = [
    ...(spec.preKubeadmCommands ?? []),
    `kubeadm ${verb} --config ${path} && echo success > ${SUCCESS_FILE}`,
    ...(spec.postKubeadmCommands ?? []),
  ];
  // The provider quotes each command with Go's %q before Jinja sees it. For ASCII, that is JSON's quoting.
  const section = (key, lines = []) =>
    lines.length === 0 ? '' : `${key}:\n${lines.map((line) => `  - ${JSON.stringify(line)}\n`).join('')}`;
  const written = dump({ write_files: files }, { lineWidth: -1 });
  return `## template: jinja\n#cloud-config\n${written}${section('bootcmd', spec.bootCommands)}${section('runcmd', commands)}`;
}
