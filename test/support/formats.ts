/**
 * A fault in each format, and its remedy. In a text, «bad|good» is the part that differs.
 * Each row has the files, then the rule, the severity, and the id and data or some words of the one finding that the bad version draws.
 */
import { gzipSync } from 'node:zlib';

export const P = 'http://proxy.example.com:3128';
const LIST = 'localhost,127.0.0.1,.svc,.cluster.local,10.0.0.0/8';
const NAMES = 'localhost,127.0.0.1,.svc,.cluster.local';
const API = `${NAMES}«|,10.0.0.0/8»`;
const STRAY = `${LIST},«http://git.test|git.test»`;
const head = (apiVersion, kind, name = 'a-operator') =>
  `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: ${name}\n`;
const indented = (text, depth) => text.replace(/^(?=.)/gm, ' '.repeat(depth));
const block = (list) => `httpProxy: ${P}\nhttpsProxy: ${P}\nnoProxy: ${list}\n`;
const env = (list) => `- name: HTTPS_PROXY\n  value: ${P}\n- name: NO_PROXY\n  value: ${list}\n`;
const lines = (list, lead = '') => `${lead}HTTP_PROXY=${P}\n${lead}HTTPS_PROXY=${P}\n${lead}NO_PROXY=${list}\n`;
const lower = (list, lead = '') => lines(list, lead).replace(/\w+_PROXY/g, (name) => name.toLowerCase());
const unit = (list) => `[Service]\n${lines(list, 'Environment=')}`;
const proxy = (list) => `${head('config.openshift.io/v1', 'Proxy', 'cluster')}spec:\n${indented(block(list), 2)}`;
const WILDCARD = proxy('a.test,«*.b.test|.b.test»');
const item = (text) => `- ${indented(text, 2).trimStart()}`;
const spec = (apiVersion, kind, key, body, more = '') =>
  `${head(apiVersion, kind)}spec:\n${more}  ${key}:\n${indented(body, 4)}`;
const zipped = (text) => gzipSync(text).toString('base64');
const application = (helm) => spec('argoproj.io/v1alpha1', 'Application', 'source', `helm:\n${indented(helm, 2)}`);
const machineConfig = (config) => spec('machineconfiguration.openshift.io/v1', 'MachineConfig', 'config', config);
const policy = (body) => spec('policy.open-cluster-management.io/v1', 'ConfigurationPolicy', 'object-templates', body);
const UNITS = 'etc/systemd/system';

const is = (messageId, data = {}) => ({ messageId, data });
const noApi = ['missing-destination', 'warning', "API server's Service"];
const stray = ['invalid-entry', 'warning', 'Write git.test'];
const rejected = ['rejected-by-platform', 'error', '*.b.test'];
const noNodes = ['missing-destination', 'warning', 'machine network'];

const DROP_IN = `/${UNITS}/a.service.d/p.conf`;
const quoted = (text, lead) => text.replace(/^.+/gm, `${lead}'$&'`);

export const FORMAT_CASES = {
  'a group of echo lines that is piped into tee': [
    { 'a.sh': `{\n${quoted(unit(STRAY), 'echo ')}} | sudo tee ${DROP_IN}\n` },
    ...stray,
  ],
  "a line that root's shell appends": [
    { 'a.sh': `sudo sh -c 'echo "Environment=NO_PROXY=${STRAY}" >> ${DROP_IN}'\n` },
    ...stray,
  ],
  'lines that printf writes': [
    { 'a.sh': `printf '%s\\n' ${quoted(unit(STRAY), '').replaceAll('\n', ' ')}> ${DROP_IN}\n` },
    ...stray,
  ],
  'a here-document that the shell does not expand': [
    { 'a.sh': `cat > /etc/default/docker <<«'EOF'|EOF»\nHTTPS_PROXY=\${https_proxy}\nEOF\n` },
    'file-syntax',
    'warning',
    is('variable-in-environment-file', { variable: 'HTTPS_PROXY' }),
  ],
  'a misnamed variable that is exported': [
    { 'a.sh': `export HTTPS_PROXY=${P}\nnoProxy=a.test\n«export noProxy|»\n` },
    'variable-name',
    'warning',
    is('misspelled', { variable: 'noProxy' }),
  ],
  'a list with commas that are escaped for Helm': [
    { 'a.sh': `NO_PROXY='a.test\\,«http://git.test|git.test»'\ninstall "$NO_PROXY"\n` },
    ...stray,
  ],
  "quotes in k3d's envVar": [
    { 'a.yaml': `apiVersion: k3d.io/v1alpha5\nkind: Simple\nenv:\n- envVar: NO_PROXY=«'git.test'|git.test»\n` },
    'invalid-entry',
    'warning',
    'git.test',
  ],
  'values with a list of variables': [{ 'values-prod.yaml': `global:\n  env:\n${indented(env(API), 4)}` }, ...noApi],
  'values with a map of variables': [
    { 'vault.yaml': `server:\n  extraEnvironmentVars:\n    https_proxy: ${P}\n    no_proxy: ${API}\n` },
    ...noApi,
  ],
  'values with one URL': [{ 'values.yaml': `proxy: ${P}\nnoProxy: ${API}\n` }, ...noApi],
  'values with short keys': [{ 'values.yaml': `proxy:\n  http: ${P}\n  https: ${P}\n  noProxy: ${API}\n` }, ...noApi],
  'values that are switched on': [
    { 'values.yaml': `proxy:\n  enabled: «true|false»\n${indented(block(NAMES), 2)}` },
    ...noApi,
  ],
  'values beside their cluster': [
    {
      'values.yaml': block(`${LIST}«|,172.17.0.0/16»`),
      'k.yaml':
        'apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nnetworking: { serviceSubnet: 172.17.0.0/16 }\n',
    },
    'missing-destination',
    'warning',
    '172.17.0.1',
  ],
  'values whose list is in the base file': [
    { 'values-a.yaml': `https_proxy: ${P}\n`, 'values.yaml': `no_proxy: "«|${LIST}»"\n` },
    ...noApi,
  ],
  'a repeated key in values': [
    { 'values.yaml': `env:\n${env(LIST)}«env|other»: []\n` },
    'repeated-key',
    'warning',
    'is lost',
  ],
  'values with a map for each URL': [
    { 'values.yaml': `proxy:\n  https:\n    url: ${P}\n  noProxy: [${API}]\n` },
    ...noApi,
  ],
  'a Service that values name': [
    { 'values.yaml': `env:\n${env(`${LIST}«|,cache»`)}- { name: CACHE, value: 'https://cache:8443' }\n` },
    'missing-destination',
    'warning',
    'cache:8443',
  ],
  'a block without any list': [
    { 'a.yaml': spec('a.test/v1', 'Agent', 'proxy', `httpsProxy: ${P}\n«|noProxy: a.test\n»`) },
    ...noApi,
  ],
  'an address that a script names': [
    {
      'a.sh': `export http_proxy=${P} https_proxy=${P} no_proxy=a.test«|,192.168.0.9»\ncurl http://192.168.0.9:9000/a\n`,
    },
    'missing-destination',
    'warning',
    '192.168.0.9:9000',
  ],
  "the logins of kubeadm's machine": [
    {
      'etc/environment': lower('10.0.0.0/8«|,.svc»'),
      'root/k.yaml': 'apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n',
    },
    'missing-destination',
    'warning',
    'webhooks',
  ],
  "Argo CD's values": [
    { 'values.yaml': `repoServer: {}\nglobal:\n  env:\n${indented(env(`${LIST}«|,argocd-repo-server»`), 4)}` },
    'missing-destination',
    'warning',
    'argocd-repo-server',
  ],
  HelmRelease: [{ 'a.yaml': spec('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'values', block(STRAY)) }, ...stray],
  "an Application's text": [
    { 'a.yaml': application(`values: |\n  # ours\n  env:\n${indented(env(STRAY), 2)}`) },
    ...stray,
  ],
  "an Application's parameters": [
    {
      'a.yaml': application(
        `parameters:\n- { name: a.proxy.https, value: '${P}' }\n- name: a.proxy.noProxy\n  value: ${API}\n`,
      ),
    },
    ...noApi,
  ],
  HelmChart: [
    { 'a.yaml': `${head('helm.cattle.io/v1', 'HelmChart')}spec:\n  valuesContent: |-\n${indented(block(STRAY), 4)}` },
    ...stray,
  ],
  "an operator's object": [{ 'a.yaml': spec('argoproj.io/v1beta1', 'ArgoCD', 'repo', `env:\n${env(API)}`) }, ...noApi],
  "a pod's spec in a custom resource": [
    {
      'a.yaml': spec(
        'a.test/v1',
        'Runner',
        'pod',
        `containers:\n- name: a\n  image: a\n  args: [--leader-elect]\n  env:\n${indented(env(API), 2)}`,
      ),
    },
    'missing-destination',
    'error',
    "API server's Service",
  ],
  "Tekton's defaults": [
    { 'a.yaml': spec('tekton.dev/v1', 'Task', 'params', `- name: HTTPS_PROXY\n  default: «${P}x|${P}»\n`) },
    'invalid-proxy-url',
    'error',
    'port',
  ],
  'a ConfigMap on its own': [
    { 'a.yaml': `${head('v1', 'ConfigMap')}data:\n  HTTPS_PROXY: ${P}\n  NO_PROXY: ${API}\n` },
    ...noApi,
  ],
  "a workload's ConfigMap in another file": [
    {
      'c.yaml': `${head('v1', 'ConfigMap', 'c')}data:\n  HTTPS_PROXY: ${P}\n  NO_PROXY: ${API}\n`,
      'p.yaml': `${head('v1', 'Pod', 'a-controller')}spec:\n  containers:\n  - name: a\n    envFrom: [{ configMapRef: { name: c } }]\n`,
    },
    'missing-destination',
    'error',
    "API server's Service",
  ],
  "Java's options in values": [
    { 'values.yaml': 'javaOpts: -Dhttps.proxyHost=p.test -Dhttp.nonProxyHosts=«a.test,b.test|*.test»\n' },
    'java-properties',
    'warning',
    'separates with |',
  ],
  "Compose's strings": [
    { 'compose.yaml': `services:\n  a:\n    environment:\n      - HTTPS_PROXY=«http://127.0.0.1:3128|${P}»\n` },
    'loopback-proxy',
    'warning',
    'container itself',
  ],
  'a JSON patch': [
    {
      'p.yaml': `- op: add\n  path: /spec/template/spec/containers/0/env/-\n  value: { name: HTTPS_PROXY, value: '${P}' }\n- op: add\n  path: /spec/template/spec/containers/0/env/-\n  value:\n    name: NO_PROXY\n    value: ${API}\n`,
    },
    ...noApi,
  ],
  'an inline patch': [
    {
      'kustomization.yaml': `patches:\n- patch: |\n${indented(`${head('config.openshift.io/v1', 'Proxy', 'cluster')}spec:\n  noProxy: a.test,«*.b.test|.b.test»\n`, 4)}`,
    },
    ...rejected,
  ],
  "a generator's literals": [
    {
      'kustomization.yaml': `configMapGenerator:\n- name: a\n  literals: ['HTTPS_PROXY=${P}', «NO_PROXY=10.0.0.0/8,.svc|'NO_PROXY=${LIST}'»]\n`,
    },
    'file-syntax',
    'error',
    is('comma-ends-item'),
  ],
  "a generator's file": [
    {
      'kustomization.yaml': 'configMapGenerator:\n- name: a\n  envs: [vars]\n',
      vars: `HTTPS_PROXY=«"${P}"|${P}»\nNO_PROXY=${LIST}\n`,
    },
    'file-syntax',
    'error',
    is('kustomize-value-with-extra-text', { variable: 'HTTPS_PROXY' }),
  ],
  "a policy's object": [
    { 'a.yaml': policy(`- complianceType: musthave\n  objectDefinition:\n${indented(WILDCARD, 4)}`) },
    ...rejected,
  ],
  'an object that must not exist': [
    {
      'a.yaml': policy(
        `- complianceType: «musthave|mustnothave»\n  objectDefinition:\n${indented(proxy('a.test,*.b.test'), 4)}`,
      ),
    },
    ...rejected,
  ],
  "a policy's text": [
    {
      'a.yaml': `${head('policy.open-cluster-management.io/v1', 'ConfigurationPolicy')}spec:\n  object-templates-raw: |\n    {{- if true }}\n    - complianceType: musthave\n      objectDefinition:\n${indented(WILDCARD, 8)}    {{- end }}\n`,
    },
    ...rejected,
  ],
  ManifestWork: [
    {
      'a.yaml': spec('work.open-cluster-management.io/v1', 'ManifestWork', 'workload', `manifests:\n${item(WILDCARD)}`),
    },
    ...rejected,
  ],
  "a Template's default": [
    {
      'a.yaml': `${head('template.openshift.io/v1', 'Template')}objects:\n${item(proxy('${LIST}'))}parameters:\n- { name: LIST, value: '«*.b.test|.b.test»' }\n`,
    },
    ...rejected,
  ],
  "a MachineConfig's drop-in": [
    {
      'a.yaml': machineConfig(
        `systemd:\n  units:\n  - name: crio.service\n    dropins:\n    - name: a.conf\n      contents: |\n${indented(unit(STRAY), 8)}`,
      ),
    },
    ...stray,
  ],
  "a MachineConfig's zipped file": [
    {
      'a.yaml': machineConfig(
        `storage:\n  files:\n  - path: /etc/a.env\n    contents:\n      compression: gzip\n      source: data:;base64,«${zipped(lines('http://git.test'))}|${zipped(lines('git.test'))}»\n`,
      ),
    },
    ...stray,
  ],
  "cloud-init's commands": [
    { 'user-data': `#cloud-config\nruncmd:\n  - export HTTPS_PROXY=${P}\n  - export NO_PROXY=${STRAY}\n` },
    ...stray,
  ],
  'a drop-in': [{ 'proxy.conf': unit(STRAY) }, ...stray],
  'a percent sign in a drop-in': [
    { 'a.service': `[Service]\nEnvironment=HTTPS_PROXY=http://a«%|%%»40b@p.test:1\n` },
    'drop-in-syntax',
    'error',
    '%%',
  ],
  'two drop-ins of one service': [
    {
      [`${UNITS}/containerd.service.d/a.conf`]: `[Service]\nEnvironment=HTTPS_PROXY=${P}\n`,
      [`${UNITS}/containerd.service.d/b.conf`]: `[Service]\nEnvironment=NO_PROXY=${API}\n`,
    },
    ...noApi,
  ],
  "systemd's defaults": [
    { 'system.conf': `[Manager]\nDefaultEnvironment=HTTPS_PROXY=${P} NO_PROXY=${STRAY}\n` },
    ...stray,
  ],
  '/etc/environment': [{ 'etc/environment': `PATH="/bin"\n${lower(`"${STRAY}"`)}` }, ...stray],
  'upper case alone': [
    { 'etc/environment': `${lines(LIST)}«|${lower(LIST)}»` },
    'variable-name',
    'warning',
    is('upper-case-only'),
  ],
  'a service without the proxy of the logins': [
    { 'etc/environment': lower(LIST), 'etc/docker/daemon.json': `{«|"proxies": {"https-proxy": "${P}"}»}` },
    'missing-proxy',
    'warning',
    is('service-without-proxy', { service: 'docker' }),
  ],
  "Docker's daemon": [
    { 'daemon.json': `{"proxies": {"«httpsProxy|https-proxy»": "${P}"}}` },
    'file-syntax',
    'warning',
    is('client-keys-in-daemon-json'),
  ],
  "Docker's client": [
    { 'config.json': `{"proxies": {"default": {"httpsProxy": "«http://localhost:3128|${P}»"}}}` },
    'loopback-proxy',
    'warning',
    'container itself',
  ],
  'a script': [{ 'a.sh': `P=${P}\nexport https_proxy=$P\nif true; then export no_proxy="${STRAY}"; fi\n` }, ...stray],
  'a space in a script': [
    { 'a.sh': `export https_proxy=${P}\nexport no_proxy=a.test,« |»b.test\n` },
    'file-syntax',
    'error',
    is('space-ends-list', { variable: 'no_proxy' }),
  ],
  'a here-document': [
    { 'a.sh': `cat <<'EOF' | sudo tee /${UNITS}/containerd.service.d/a.conf\n${unit(API)}EOF\n` },
    ...noApi,
  ],
  'a manifest in a script': [{ 'a.sh': `oc apply -f - <<EOF\n${WILDCARD}EOF\n` }, ...rejected],
  'helm --set': [
    { 'a.sh': `helm install a b --set https_proxy=${P} --set 'no_proxy=10.0.0.0/8«|\\»,.svc«|\\»,.cluster.local'\n` },
    'file-syntax',
    'error',
    is('unescaped-comma', { key: 'no_proxy' }),
  ],
  'kubectl set env': [{ 'a.sh': `kubectl set env deploy/a-controller HTTPS_PROXY=${P} NO_PROXY=${API}\n` }, ...noApi],
  'a Dockerfile': [{ Dockerfile: `FROM a\nENV https_proxy ${P}\nENV no_proxy=${STRAY}\n` }, ...stray],
  AgentClusterInstall: [
    {
      'a.yaml': spec('extensions.hive.openshift.io/v1beta1', 'AgentClusterInstall', 'proxy', block('a.test«,a.test|»')),
    },
    'rejected-by-platform',
    'error',
    'twice',
  ],
  'a misspelled key': [
    {
      'a.yaml': spec(
        'siteconfig.open-cluster-management.io/v1alpha1',
        'ClusterInstance',
        'proxy',
        block('a.test').replace('noProxy', 'noProxy«s|»'),
      ),
    },
    'file-syntax',
    'warning',
    'Write noProxy',
  ],
  "a ClusterInstance's CA": [
    {
      'a.yaml': spec(
        'siteconfig.open-cluster-management.io/v1alpha1',
        'ClusterInstance',
        'proxy',
        block('a.test'),
        '  templateRefs: [{ name: ai-cluster-templates-v1 }]\n«  caBundleRef: { name: a }\n|»',
      ),
    },
    'unused-ca',
    'warning',
    'caBundleRef',
  ],
  'an add-on without a policy': [
    {
      'a.yaml': spec(
        'agent.open-cluster-management.io/v1',
        'KlusterletAddonConfig',
        'proxyConfig',
        block(LIST),
        '  applicationManager: { proxyPolicy: «Disabled|CustomProxy» }\n',
      ),
    },
    'incomplete-proxy',
    'warning',
    'CustomProxy',
  ],
  AddOnDeploymentConfig: [
    { 'a.yaml': spec('addon.open-cluster-management.io/v1alpha1', 'AddOnDeploymentConfig', 'proxyConfig', block(API)) },
    ...noApi,
  ],
  "OpenShift's builds": [
    {
      'a.yaml': spec(
        'config.openshift.io/v1',
        'Build',
        'buildDefaults',
        `defaultProxy:\n${indented(block('a.test«|,.svc,.cluster.local»'), 2)}`,
      ),
    },
    'missing-destination',
    'warning',
    '.svc',
  ],
  "Rancher's agent": [
    {
      'a.yaml': spec(
        'provisioning.cattle.io/v1',
        'Cluster',
        'agentEnvVars',
        env(`${NAMES},192.168.0.0/16«|,10.43.0.0/16»`),
        '  rkeConfig: { machineGlobalConfig: {} }\n',
      ),
    },
    'missing-destination',
    'error',
    '10.43.0.1',
  ],
  "RKE2's nodes": [{ 'etc/default/rke2-server': lines('10.42.0.0/16,10.43.0.0/16«|,192.168.0.0/24»') }, ...noNodes],
  "k3s's server": [
    {
      [`${UNITS}/k3s-agent.service.env`]: lines('a.test«|,192.168.0.9»'),
      'etc/rancher/k3s/config.yaml': 'server: https://192.168.0.9:6443\n',
    },
    'missing-destination',
    'warning',
    '192.168.0.9:6443',
  ],
  'an export for systemd': [
    { [`${UNITS}/k3s.service.env`]: lines(LIST, '«export |»') },
    'file-syntax',
    'warning',
    is('export-in-environment-file', { variable: 'HTTP_PROXY' }),
  ],
  Kubespray: [
    {
      'inventory/group_vars/all/all.yml': `https_proxy: ${P}\n«|additional_»no_proxy: 192.168.0.0/16\n`,
      'inventory/group_vars/k8s_cluster/k8s.yml': 'kube_service_addresses: 10.9.0.0/18\n',
    },
    'missing-destination',
    'warning',
    '10.9.0.1',
  ],
  Talos: [
    {
      'a.yaml': `machine:\n  env:\n    https_proxy: ${P}\n    no_proxy: 10.0.0.0/8«|,192.168.0.9»\ncluster:\n  controlPlane:\n    endpoint: https://192.168.0.9:6443\n`,
    },
    'missing-destination',
    'warning',
    '192.168.0.9:6443',
  ],
  "a Talos mirror's own document": [
    {
      'a.yaml': `machine:\n  type: worker\n  env:\n    https_proxy: ${P}\n    no_proxy: 10.0.0.0/8«|,192.168.0.5»\n`,
      'mirror.yaml':
        'apiVersion: v1alpha1\nkind: RegistryMirrorConfig\nname: docker.io\nendpoints:\n  - url: https://192.168.0.5:5000\n',
      'other.yaml': `machine:\n  type: worker\n  env: { https_proxy: '${P}', no_proxy: '10.0.0.0/8,192.168.0.0/16' }\n  registries:\n    mirrors: { a.test: { endpoints: [https://192.168.7.7] } }\n`,
    },
    'missing-destination',
    'warning',
    '192.168.0.5:5000',
  ],
  'TKG with a proxy that must be switched on': [
    { 'a.yaml': `TKG_HTTP_PROXY: ${P}\nTKG_HTTPS_PROXY: ${P}\n«|TKG_HTTP_PROXY_ENABLED: true»\n` },
    'rejected-by-platform',
    'warning',
    { messageId: 'tkg-proxy-not-enabled' },
  ],
  'TKG with a proxy that is switched off': [
    { 'a.yaml': `TKG_HTTP_PROXY: ${P}\nTKG_HTTPS_PROXY: ${P}\nTKG_HTTP_PROXY_ENABLED: "«false|true»"\n` },
    'rejected-by-platform',
    'warning',
    { messageId: 'tkg-proxy-not-enabled' },
  ],
  ...Object.fromEntries(
    ['control-1', 'api.lab.internal'].map((name) => [
      `a kubeconfig for ${name}`,
      [
        {
          'a.sh': `${lines(LIST, 'export ')}kubectl get nodes\n`,
          'config.yaml': `apiVersion: v1\nkind: Config\ncurrent-context: a\nclusters:\n  - cluster: { server: 'https://«${name}|api.corp.example.com»:6443' }\n`,
        },
        'missing-destination',
        'warning',
        name,
      ],
    ]),
  ),
  TKG: [
    {
      'a.yaml': `TKG_HTTP_PROXY_ENABLED: "true"\nTKG_HTTP_PROXY: ${P}\nTKG_HTTPS_PROXY: ${P}\nVSPHERE_INSECURE: false\nVSPHERE_SERVER: vc.a.test\nTKG_NO_PROXY: .a.test,10.0.0.0/8«|,vc.a.test»\n`,
    },
    'rejected-by-platform',
    'error',
    is('tkg-vcenter-not-listed', { server: 'vc.a.test' }),
  ],
  'kubeadm init': [
    {
      'a.sh': `${lines(`${LIST}«|,192.168.0.0/24»`, 'export ')}kubeadm init --apiserver-advertise-address 192.168.0.9\n`,
    },
    'missing-destination',
    'warning',
    '192.168.0.9:6443',
  ],
  'a static API server': [
    {
      'a.yaml': `${head('v1', 'Pod')}spec:\n  containers:\n  - name: a\n    command: [kube-apiserver, --service-cluster-ip-range=172.17.0.0/16]\n    env:\n${indented(env(`${LIST}«|,172.17.0.0/16»`), 4)}`,
    },
    'missing-destination',
    'warning',
    '172.17.0.0/16',
  ],
  MicroK8s: [
    { 'args/containerd-env': lines('10.1.0.0/16«|,10.152.183.0/24»') },
    'missing-destination',
    'warning',
    '10.152.183.1',
  ],
  'Cloud Director': [
    {
      'a.yaml': spec(
        'infrastructure.cluster.x-k8s.io/v1beta3',
        'VCDCluster',
        'proxyConfigSpec',
        block(`${LIST}«|,192.168.0.9»`),
        '  controlPlaneEndpoint: { host: 192.168.0.9 }\n',
      ),
    },
    'missing-destination',
    'warning',
    '192.168.0.9:6443',
  ],
  "OpenShift's installer": [
    {
      'a.sh': `export https_proxy=${P} no_proxy=localhost«|,.a.test»\nopenshift-install create cluster\n`,
      'install-config.yaml': 'baseDomain: a.test\nmetadata: { name: c }\n',
    },
    'missing-destination',
    'warning',
    'api.c.a.test',
  ],
};

export function version(files, which) {
  const pick = (text) => text.replace(/«([^|]*)\|([^»]*)»/g, (_, bad, good) => (which === 'bad' ? bad : good));
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [name, pick(text)]));
}
