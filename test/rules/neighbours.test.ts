/** What has no proxy or no CA though its neighbour has, and what Flux and Argo CD connect to. */
import { dump } from 'js-yaml';
import { cli, cliJson } from '../support/cli';
import { toEnv } from '../support/clusters';
import { CA_FILE, read, scratch } from '../support/files';

const PEM = read(CA_FILE);
const LIST = 'localhost,127.0.0.1,.svc,.cluster.local,10.96.0.0/12,10.96.0.1,10.20.0.0/24,.corp.example.com';
const URL = 'http://proxy.example.com:3128';
const variables = (list = LIST) => ({
  HTTP_PROXY: URL,
  HTTPS_PROXY: URL,
  NO_PROXY: list,
  http_proxy: URL,
  https_proxy: URL,
  no_proxy: list,
});
const env = (list = LIST) => toEnv(variables(list));
const lines = (line) =>
  Object.entries(variables())
    .map(([name, value]) => `${line(`${name}=${value}`)}\n`)
    .join('');
const EXPORTS = lines((each) => `export ${each}`);
const DROP_IN = `[Service]\n${lines((each) => `Environment="${each}"`)}`;
const BLOCK = { httpProxy: URL, httpsProxy: URL, noProxy: LIST };

const yaml = (...objects) => objects.map((each) => dump(each, { noRefs: true, lineWidth: -1 })).join('---\n');
const object = (apiVersion, kind, name, body, namespace = 'shop') => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
  ...body,
});
const workload = (name, containers, pod = {}) =>
  object('apps/v1', 'Deployment', name, { spec: { template: { spec: { containers, ...pod } } } });
const container = (name, more = {}) => ({ name, image: `example.com/${name}:1`, ...more });
const proxied = (name, more = {}) => container(name, { env: env(), ...more });
const either = (isFixed, name, more = {}) => (isFixed ? proxied : container)(name, more);
const unit = (name) => `etc/systemd/system/${name}.service.d/http-proxy.conf`;
const only = (condition, value) => (condition ? value : {});

const CA_FILES = [{ path: '/usr/local/share/ca-certificates/proxy.crt', content: PEM }];
const bootstrap = (hasProxy, hasCa = false) => ({
  files: [...(hasProxy ? [{ path: `/${unit('containerd')}`, content: DROP_IN }] : []), ...(hasCa ? CA_FILES : [])],
  preKubeadmCommands: [
    ...(hasCa ? ['update-ca-certificates'] : []),
    'systemctl daemon-reload',
    'systemctl restart containerd',
  ],
});
const plane = (...has) =>
  object('controlplane.cluster.x-k8s.io/v1beta1', 'KubeadmControlPlane', 'plane', {
    spec: { kubeadmConfigSpec: bootstrap(has[0], has[1]) },
  });
const template = (...has) =>
  object('bootstrap.cluster.x-k8s.io/v1beta1', 'KubeadmConfigTemplate', 'pool', {
    spec: { template: { spec: bootstrap(has[0], has[1]) } },
  });
const CA_MAP = object('v1', 'ConfigMap', 'proxy-ca', { data: { 'ca.crt': PEM } });
const MOUNT = { volumeMounts: [{ name: 'ca', mountPath: '/etc/ssl/certs/proxy.crt', subPath: 'ca.crt' }] };
const VOLUMES = { volumes: [{ name: 'ca', configMap: { name: 'proxy-ca' } }] };
const CURL = { command: ['curl', '-O', 'https://plugins.example.org/a.zip'] };

const patch = (name, list, target, containerName = 'manager') => ({
  target,
  patch: yaml(workload(name, [{ name: containerName, env: env(list) }])),
});
const FLUX = { kind: 'Deployment', labelSelector: 'app.kubernetes.io/part-of=flux' };
const kustomization = (...patches) => ({ 'kustomization.yaml': yaml({ resources: ['upstream.yaml'], patches }) });
const plus = (isFixed, entry) => (isFixed ? `${LIST},${entry}` : LIST);
const release = (values, name = 'cd') =>
  object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, { spec: { chart: { spec: { chart: 'argo-cd' } }, values } });
const application = (repoURL, server = 'https://kubernetes.default.svc') =>
  yaml(object('argoproj.io/v1alpha1', 'Application', 'a', { spec: { source: { repoURL }, destination: { server } } }));
const talos = (type, hasProxy) =>
  yaml({
    machine: { type, ...only(hasProxy, { env: variables(`${LIST},10.244.0.0/16`) }) },
    cluster: { controlPlane: { endpoint: 'https://10.20.0.5:6443' } },
  });
const ARGO_LIST = `${LIST},argocd-repo-server`;

/** The id and the severity of the message, a text that it names, and the files with the fault or without it. */
const FAULTS: Record<string, [string, string, (isFixed: boolean) => Record<string, string>]> = {
  ...Object.fromEntries(
    [
      ['docker', 'Docker'],
      ['crio', 'CRI-O'],
      ['containerd', 'containerd'],
    ].flatMap(([service, name]) =>
      [
        ['etc/profile', EXPORTS],
        [unit('kubelet'), DROP_IN],
      ].map(([file, text]) => [
        `${name} next to ${file}`,
        [
          'service-without-proxy warning',
          name,
          (isFixed) => ({
            [file]: text,
            [`etc/systemd/system/${service}.service.d/limits.conf`]: '[Service]\nLimitNOFILE=9\n',
            ...only(isFixed, { [unit(service)]: DROP_IN }),
          }),
        ],
      ]),
    ),
  ),
  "containerd, which kubeadm uses, next to Docker's drop-in": [
    'service-without-proxy warning',
    'containerd',
    (isFixed) => ({
      [unit('docker')]: DROP_IN,
      'kubeadm.yaml': yaml({
        apiVersion: 'kubeadm.k8s.io/v1beta4',
        kind: 'InitConfiguration',
        nodeRegistration: { criSocket: 'unix:///run/containerd/containerd.sock' },
      }),
      ...only(isFixed, { [unit('containerd')]: DROP_IN }),
    }),
  ],
  'containerd with only its config.toml': [
    'service-without-proxy warning',
    'containerd',
    (isFixed) => ({
      'etc/profile': EXPORTS,
      'etc/containerd/config.toml': 'version = 2\n',
      ...only(isFixed, { [unit('containerd')]: DROP_IN }),
    }),
  ],
  'containerd that a script installs': [
    'service-without-proxy warning',
    'containerd',
    (isFixed) => ({
      'node.sh': `${EXPORTS}apt-get install -y containerd\n${isFixed ? `cat > /${unit('containerd')} <<EOF\n${DROP_IN}EOF\n` : ''}kubeadm config images pull\n`,
    }),
  ],
  'a machine template next to a control plane': [
    'machines-without-proxy warning',
    'KubeadmConfigTemplate',
    (isFixed) => ({ 'a.yaml': yaml(plane(true)), 'b.yaml': yaml(template(isFixed)) }),
  ],
  "a cloud provider's controller next to proxied nodes": [
    'controller-without-proxy warning',
    'capa-controller-manager',
    (isFixed) => ({
      'clusters/a.yaml': yaml(plane(true)),
      'providers/b.yaml': yaml(workload('capa-controller-manager', [either(isFixed, 'manager')])),
    }),
  ],
  "a provider's object next to a proxied core provider": [
    'controller-without-proxy warning',
    'InfrastructureProvider',
    (isFixed) => {
      const provider = (kind, name, has) =>
        object('operator.cluster.x-k8s.io/v1alpha2', kind, name, {
          spec: only(has, { deployment: { containers: [{ name: 'manager', env: env() }] } }),
        });
      return {
        'a.yaml': yaml(provider('CoreProvider', 'cluster-api', true)),
        'b.yaml': yaml(provider('InfrastructureProvider', 'azure', isFixed)),
      };
    },
  ],
  "Crossplane's provider": [
    'provider-without-proxy warning',
    'runtimeConfigRef',
    (isFixed) => ({
      'crossplane/values.yaml': yaml({ extraEnvVarsCrossplane: variables() }),
      'crossplane/provider.yaml': yaml(
        object('pkg.crossplane.io/v1', 'Provider', 'aws', {
          spec: { package: 'example.com/provider-aws:v1', ...only(isFixed, { runtimeConfigRef: { name: 'proxy' } }) },
        }),
      ),
    }),
  ],
  "Argo CD's repository server next to its server": [
    'controller-without-proxy warning',
    'argocd-repo-server',
    (isFixed) => ({
      'a.yaml': yaml(workload('argocd-server', [container('server', { env: env(plus(true, 'argocd-repo-server')) })])),
      'b.yaml': yaml(workload('argocd-repo-server', [either(isFixed, 'repo')])),
    }),
  ],
  "Argo CD's repository server in a chart's values": [
    'fetcher-without-proxy warning',
    'git.example.org',
    (isFixed) => ({
      'values.yaml': yaml({ server: { env: env(ARGO_LIST) }, repoServer: only(isFixed, { env: env() }) }),
      'apps/a.yaml': application('https://git.example.org/a.git'),
    }),
  ],
  ...Object.fromEntries(
    [
      ['server', 'login.example.org', 'oidc.config', 'name: SSO\nissuer: https://login.example.org/a\n'],
      ['dex', 'github.com', 'dex.config', 'connectors:\n- type: github\n'],
    ].map(([key, host, setting, text]) => [
      `Argo CD's ${key} with SSO`,
      [
        'fetcher-without-proxy warning',
        host,
        (isFixed) => {
          const own = { env: env(`${ARGO_LIST},argocd-dex-server`) };
          return {
            'values.yaml': yaml({ configs: { cm: { [setting]: text } }, repoServer: own, [key]: only(isFixed, own) }),
          };
        },
      ],
    ]),
  ),
  "Argo CD's ApplicationSet controller": [
    'fetcher-without-proxy warning',
    'api.github.com',
    (isFixed) => ({
      'a.yaml': yaml(workload('argocd-repo-server', [proxied('repo')])),
      'b.yaml': yaml(
        workload('argocd-applicationset-controller', [container('sets', only(isFixed, { env: env(ARGO_LIST) }))]),
      ),
      'c.yaml': yaml(
        object('argoproj.io/v1alpha1', 'ApplicationSet', 'a', {
          spec: { generators: [{ scmProvider: { github: { organization: 'a' } } }] },
        }),
      ),
    }),
  ],
  "CRI-O, which the kubelet's flags name": [
    'service-without-proxy warning',
    'CRI-O',
    (isFixed) => ({
      [unit('docker')]: DROP_IN,
      'etc/default/kubelet': 'KUBELET_EXTRA_ARGS=--container-runtime-endpoint=unix:///run/crio/crio.sock\n',
      ...only(isFixed, { [unit('crio')]: DROP_IN }),
    }),
  ],
  "a product's agent without the mount": [
    'not-given warning',
    'the container shop-agent',
    (isFixed) => ({
      'a.yaml': yaml(workload('shop', [proxied('shop', MOUNT)], VOLUMES)),
      'b.yaml': yaml(workload('agent', [proxied('shop-agent', only(isFixed, MOUNT))], VOLUMES)),
    }),
  ],
  "one of a chart's components without the mount": [
    'not-given warning',
    'worker',
    (isFixed) => ({
      'values.yaml': yaml({ web: { extraEnv: env(), ...MOUNT }, worker: { extraEnv: env(), ...only(isFixed, MOUNT) } }),
    }),
  ],
  "Rancher's system agent": [
    'service-without-proxy warning',
    'rancher-system-agent',
    (isFixed) => ({
      'etc/profile': EXPORTS,
      'etc/systemd/system/rancher-system-agent.service': '[Service]\nType=simple\n',
      ...only(isFixed, { [unit('rancher-system-agent')]: DROP_IN }),
    }),
  ],
  "Talos's worker next to its control plane": [
    'machines-without-proxy warning',
    'worker.yaml',
    (isFixed) => ({ 'controlplane.yaml': talos('controlplane', true), 'worker.yaml': talos('worker', isFixed) }),
  ],
  'an init container that downloads': [
    'container-without-proxy warning',
    'plugins.example.org',
    (isFixed) => ({
      'a.yaml': yaml(workload('web', [proxied('web')], { initContainers: [either(isFixed, 'plugins', CURL)] })),
    }),
  ],
  'a Docker sidecar': [
    'container-without-proxy warning',
    'dind',
    (isFixed) => ({
      'a.yaml': yaml(workload('ci', [proxied('runner'), either(isFixed, 'dind', { image: 'docker:27-dind' })])),
    }),
  ],

  'a pod next to nodes that have the CA': [
    'not-given warning',
    'the container web',
    (isFixed) => ({
      'nodes/a.yaml': yaml(plane(true, true)),
      'apps/b.yaml': yaml(workload('web', [proxied('web', only(isFixed, MOUNT))], only(isFixed, VOLUMES))),
    }),
  ],
  'a pod next to the ConfigMap of the CA': [
    'not-given warning',
    'proxy-ca',
    (isFixed) => ({
      'a.yaml': yaml(CA_MAP),
      'b.yaml': yaml(workload('web', [proxied('web', only(isFixed, MOUNT))], VOLUMES)),
    }),
  ],
  "a pod next to a machine's trust store": [
    'not-given warning',
    'corp.crt',
    (isFixed) => ({
      'node/usr/local/share/ca-certificates/corp.crt': PEM,
      'apps/b.yaml': yaml(workload('web', [proxied('web', only(isFixed, MOUNT))], VOLUMES)),
    }),
  ],
  'a sidecar without the mount': [
    'not-given warning',
    'the container sync',
    (isFixed) => ({
      'a.yaml': yaml(CA_MAP, workload('web', [proxied('web', MOUNT), proxied('sync', only(isFixed, MOUNT))], VOLUMES)),
    }),
  ],
  'a sidecar without the mount, whose ConfigMap is not in the input': [
    'not-given warning',
    'the container sync',
    (isFixed) => ({
      'a.yaml': yaml(workload('web', [proxied('web', MOUNT), proxied('sync', only(isFixed, MOUNT))], VOLUMES)),
    }),
  ],
  "one of Flux's controllers without the mount": [
    'not-given warning',
    'notification-controller',
    (isFixed) => ({
      'a.yaml': yaml(
        workload('source-controller', [proxied('manager', MOUNT)], VOLUMES),
        workload('notification-controller', [proxied('manager', only(isFixed, MOUNT))], VOLUMES),
      ),
    }),
  ],
  'Helm values next to the CA': [
    'not-given warning',
    'values.yaml',
    (isFixed) => ({ 'a.yaml': yaml(CA_MAP), 'values.yaml': yaml({ extraEnv: env(), ...only(isFixed, MOUNT) }) }),
  ],
  'nodes behind a Squid that re-signs': [
    'not-given warning',
    'squid.conf',
    (isFixed) => ({ 'proxy/squid.conf': 'ssl_bump bump all\n', 'nodes/a.yaml': yaml(plane(true, isFixed)) }),
  ],
  'an InfraEnv next to a Proxy with a CA': [
    'not-given warning',
    'additionalTrustBundle',
    (isFixed) => ({
      'a.yaml': yaml({
        ...object('config.openshift.io/v1', 'Proxy', '', { spec: { ...BLOCK, trustedCA: { name: 'user-ca-bundle' } } }),
        metadata: { name: 'cluster' },
      }),
      'b.yaml': yaml(
        object('agent-install.openshift.io/v1beta1', 'InfraEnv', 'hosts', {
          spec: { proxy: BLOCK, ...only(isFixed, { additionalTrustBundle: PEM }) },
        }),
      ),
    }),
  ],

  'Flux without the final dot': [
    'missing-entry error',
    'Add .cluster.local. ',
    (isFixed) => kustomization(patch('all', plus(isFixed, '.cluster.local.'), FLUX)),
  ],
  "Flux without the API server's address": [
    'missing-generic-entries error',
    'service network',
    (isFixed) => kustomization(patch('all', `${isFixed ? LIST : '.svc,.cluster.local'},.cluster.local.`, FLUX)),
  ],
  'Flux with its patch in a file': [
    'missing-entry error',
    'Add .cluster.local. ',
    (isFixed) => ({
      ...kustomization({ path: 'proxy.yaml', target: FLUX }),
      'proxy.yaml': patch('all', plus(isFixed, '.cluster.local.'), FLUX).patch,
    }),
  ],
  'a FluxInstance that patches every Deployment': [
    'missing-entry error',
    'Add .cluster.local. ',
    (isFixed) => ({
      'a.yaml': yaml(
        object('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux', {
          spec: { kustomize: { patches: [patch('all', plus(isFixed, '.cluster.local.'), { kind: 'Deployment' })] } },
        }),
      ),
    }),
  ],
  'Flux with a JSON patch': [
    'missing-entry error',
    'Add .cluster.local. ',
    (isFixed) =>
      kustomization({
        target: { kind: 'Deployment', name: '(kustomize-controller|helm-controller)' },
        patch: yaml(
          env(plus(isFixed, '.cluster.local.')).map((value) => ({
            op: 'add',
            path: '/spec/template/spec/containers/0/env/-',
            value,
          })),
        ),
      }),
  ],
  "Flux's Subscription": [
    'missing-entry error',
    'Add .cluster.local. ',
    (isFixed) => ({
      'a.yaml': yaml(
        object('operators.coreos.com/v1alpha1', 'Subscription', 'cd', {
          spec: { name: 'flux', config: { env: env(plus(isFixed, '.cluster.local.')) } },
        }),
      ),
    }),
  ],
  'Flux in another namespace': [
    'missing-entry error',
    'source-controller.shop.svc',
    (isFixed) => ({
      'a.yaml': yaml(
        workload('helm-controller', [container('manager', { env: env(plus(isFixed, '.shop.svc.cluster.local.')) })]),
      ),
    }),
  ],
  "Flux's source at the site": [
    'missing-entry warning',
    'git.acme.internal',
    (isFixed) => ({
      ...kustomization(patch('all', `${plus(isFixed, '.acme.internal')},.cluster.local.`, FLUX)),
      'sources/a.yaml': yaml(
        object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'a', { spec: { url: 'https://git.acme.internal/a' } }),
      ),
    }),
  ],
  "Argo CD's cluster at the site": [
    'missing-entry warning',
    '192.168.7.1',
    (isFixed) => ({
      'a.yaml': yaml(
        object('argoproj.io/v1beta1', 'ArgoCD', 'cd', {
          spec: { controller: { env: env(plus(isFixed, '192.168.7.1')) } },
        }),
      ),
      'b.yaml': application('git@example.org:a.git', 'https://192.168.7.1:6443'),
    }),
  ],
  'Argo CD under kubectl set env': [
    'missing-entry warning',
    'argocd-repo-server',
    (isFixed) => ({
      'a.sh': `kubectl set env deploy/argocd-server HTTPS_PROXY=${URL} NO_PROXY=${isFixed ? ARGO_LIST : LIST}\n`,
    }),
  ],
  "Argo CD's Services, which have the release's name": [
    'missing-entry warning',
    'Add cd-argocd-repo-server',
    (isFixed) => ({
      'a.yaml': yaml(release({ global: { env: env(isFixed ? `${LIST},cd-argocd-repo-server` : ARGO_LIST) } })),
    }),
  ],
  "Argo CD's controller": [
    'missing-entry warning',
    'argocd-repo-server',
    (isFixed) => kustomization(patch('argocd-application-controller', plus(isFixed, 'argocd-repo-server'), undefined)),
  ],
  "Argo CD's chart": [
    'missing-entry warning',
    'argocd-repo-server',
    (isFixed) => ({ 'a.yaml': yaml(release({ global: { env: env(plus(isFixed, 'cd-argocd-repo-server')) } })) }),
  ],
  "Argo CD's Dex": [
    'missing-entry warning',
    'argocd-dex-server',
    (isFixed) => ({
      'a.yaml': yaml(
        release(
          {
            configs: { cm: { 'dex.config': 'connectors: []' } },
            server: { env: env(`${plus(isFixed, 'argocd-dex-server')},argocd-repo-server`) },
          },
          'argocd',
        ),
      ),
    }),
  ],
};

const RULES = ['missing-proxy', 'missing-ca', 'missing-destination'];
const loud = (files) =>
  cliJson(['check', '.'], { cwd: scratch(files) }).findings.filter(
    ({ rule, severity }) => RULES.includes(rule) && severity !== 'info',
  );

test.each(Object.entries(FAULTS))('%s', (_, [expected, named, files]) => {
  const found = loud(files(false));
  expect(found.map(({ messageId, severity }) => `${messageId} ${severity}`)).toEqual([expected]);
  expect(`${found[0].message} ${found[0].fix}`).toContain(named);
  expect(loud(files(true))).toEqual([]);
});

test.each(
  Object.entries({
    'a sidecar that connects to nothing outside': {
      'a.yaml': yaml(workload('web', [proxied('web'), container('logs')])),
    },
    'an init container that downloads from a host in NO_PROXY': {
      'a.yaml': yaml(
        workload('web', [proxied('web')], {
          initContainers: [container('get', { command: ['curl', 'https://files.corp.example.com'] })],
        }),
      ),
    },
    'the containerd that Docker runs': { [unit('docker')]: DROP_IN, 'etc/containerd/config.toml': 'version = 2\n' },
    'a machine template in another folder': { 'a/a.yaml': yaml(plane(true)), 'b/b.yaml': yaml(template(false)) },
    "vSphere's controller next to proxied nodes": {
      'a.yaml': yaml(plane(true), workload('capv-controller-manager', [container('manager')])),
    },
    'a pod when only some clusters have the CA': {
      'a/a.yaml': yaml(plane(true, true)),
      'b/a.yaml': yaml(plane(true)),
      'c/a.yaml': yaml(workload('web', [proxied('web')])),
    },
    'Flux with only HTTPS_PROXY, as it fetches artifacts by plain HTTP': kustomization({
      target: FLUX,
      patch: yaml(workload('all', [{ name: 'manager', env: toEnv({ HTTPS_PROXY: URL, NO_PROXY: LIST }) }])),
    }),
    "Flux 1, and k3s's controller that has the name of Flux's": {
      'a.yaml': yaml(workload('flux', [proxied('flux')]), workload('helm-controller', [proxied('helm-controller')])),
    },
    'a release of Argo CD with fullnameOverride': {
      'a.yaml': yaml(release({ fullnameOverride: 'argocd', global: { env: env(ARGO_LIST) } })),
    },
    "Argo CD's server alone, when the repositories are in NO_PROXY": {
      'values.yaml': yaml({ server: { env: env(ARGO_LIST) }, repoServer: {} }),
      'a.yaml': application('https://git.corp.example.com/a.git'),
    },
    "a pod next to another program's CA mount": {
      'a.yaml': yaml(workload('db', [proxied('db', MOUNT)], VOLUMES), workload('web', [proxied('web')])),
    },
    "a chart's component when all get the CA": {
      'values.yaml': yaml({ global: MOUNT, web: { extraEnv: env(), ...MOUNT }, worker: { extraEnv: env() } }),
    },
    "Argo CD's server when its issuer is in NO_PROXY": {
      'values.yaml': yaml({
        configs: { cm: { 'oidc.config': 'issuer: https://sso.corp.example.com' } },
        repoServer: { env: env() },
      }),
    },
    "Argo CD's repository server itself": { 'a.yaml': yaml(release({ repoServer: { env: env() } })) },
  }),
)('nothing is said of %s', (_, files) => {
  expect(loud(files)).toEqual([]);
});

const serious = (files, path = '.') =>
  JSON.parse(cli(['check', path, '--format', 'json'], { cwd: scratch(files) }).stdout)
    .findings.filter(({ severity }) => severity !== 'info')
    .map(({ severity, messageId }) => `${severity} ${messageId}`);

test.each(['CHANGEME', '%NO_PROXY%', '@NO_PROXY@', 'localhost,replace-me'])('%s is yet to be filled in', (list) => {
  const flux = workload('helm-controller', [container('manager', { env: env(list) })]);
  const operations = env(list).map((value) => ({ op: 'add', path: '/spec/template/spec/containers/0/env/-', value }));
  const errors = (files) => serious(files).filter((each) => each.startsWith('error'));
  expect(errors({ 'a.yaml': yaml(flux) })).toEqual([]);
  expect(errors(kustomization(patch('all', list, FLUX)))).toEqual([]);
  expect(errors(kustomization({ target: FLUX, patch: yaml(operations) }))).toEqual([]);
  expect(errors({ 'a.yaml': yaml({ ...flux, metadata: { ...flux.metadata, uid: 'a' } }) })).not.toEqual([]);
});

test.each([
  ['does not parse', `apiVersion: v1\nhttpsProxy: ${URL}\nnoProxy: [\n`],
  ['has a wrong URL', yaml({ extraEnv: toEnv({ ...variables(), HTTPS_PROXY: 'http://proxy.example.com:99999' }) })],
])('a sample that %s fails the run only if it is named', (_, text) => {
  const fails = (name, path = '.') => cli(['check', path], { cwd: scratch({ [name]: text }) }).code !== 0;
  const samples = ['values.example.yaml', 'values-sample.yml', 'values.template.yaml'];
  expect(samples.filter((name) => fails(name))).toEqual([]);
  expect([fails('values.yaml'), fails('values-template.yaml'), fails(samples[0], samples[0])]).not.toContain(false);
});

test('systemd expands no variable in a unit, but a shell or envsubst may have', () => {
  const text = '[Service]\nEnvironment="HTTPS_PROXY=${https_proxy}" "NO_PROXY=${no_proxy}"\n';
  expect(serious({ [unit('containerd')]: text })).toEqual(['warning variable-in-environment-file']);
  expect(serious({ 'a.sh': `cat > /${unit('containerd')} <<EOF\n${text}EOF\n` })).not.toContain(
    'warning variable-in-environment-file',
  );
  expect(serious({ 'files/http-proxy.conf': text })).toEqual([]);
});

test('an address pattern is a warning only if no other entry covers its addresses', () => {
  const files = { 'a.yaml': yaml(workload('web', [container('web', { env: env('10.0.0.0/8,10.1.*,172.17.*') })])) };
  const found = cliJson(['check', '.'], { cwd: scratch(files) }).findings.filter(
    (each) => each.messageId === 'pattern',
  );
  expect(Object.fromEntries(found.map(({ data, severity }) => [data.entry, severity]))).toEqual({
    '10.1.*': 'info',
    '172.17.*': 'warning',
  });
});

test('allowlist has the sources of Flux and of Argo CD, but not those that use SSH', () => {
  const source = (kind, url) => object('source.toolkit.fluxcd.io/v1', kind, 'a', { spec: { url } });
  const files = {
    ...kustomization(patch('all', LIST, FLUX)),
    'cd.yaml': yaml(
      release({ repoServer: { env: env() } }),
      object('argoproj.io/v1alpha1', 'Application', 'a', {
        spec: { sources: [{ repoURL: 'https://apps.example.org:8443/a.git' }] },
      }),
    ),
    'sources.yaml': yaml(
      source('HelmRepository', 'https://charts.example.org'),
      source('OCIRepository', 'oci://docker.io/a/b'),
      source('GitRepository', 'ssh://git@ssh.example.org/a'),
    ),
  };
  const { stdout } = cli(['allowlist', scratch(files), '--format', 'csv']);
  for (const host of ['charts.example.org', 'registry-1.docker.io', 'auth.docker.io', 'apps.example.org'])
    expect(stdout).toContain(host);
  expect(stdout).not.toContain('ssh.example.org');
});
