/** Each rule on faults beyond the incidents, and on what only looks like one. */
import { gzipSync } from 'node:zlib';
import { checkManifests } from 'cdk8s-noproxy';
import { loadAll } from 'js-yaml';
import { GENERAL_RULES } from '../../src/model/rules';
import { PLATFORMS } from '../../src/platforms';
import { deployment, PROXY_URL, rulesOf, toEnv } from '../support/clusters';
import { CA_FILE, certificate, incident, read } from '../support/files';
import { changed } from '../support/objects';
import { core, optedIn, policy } from '../support/pod-policy';
import { clusterOn, through } from '../support/providers';

const PEM = read(CA_FILE);

/** A good manifest of an incident, with some fields set. */
const varied =
  (name) =>
  (changes, ...more) => [...changed(loadAll(incident(name, 'good')), changes), ...more];
const hosted = varied('hostedcluster-proxy-ca-expired');
const vks = varied('vks-api-endpoint-not-exempt');
const kubeadm = varied('kubeadm-service-cidr-not-exempt');
const install = varied('install-config-vcenter-not-exempt');
const subscription = varied('subscription-override-drops-noproxy');

const PROXY = '0.spec.configuration.proxy';
const OS = '0.spec.topology.variables.2.value';
const SPEC = '1.spec.kubeadmConfigSpec';
const DROP_IN = `${SPEC}.files.0`;
const adding =
  (...items) =>
  (list) => [...list, ...items];
const replacing = (from, to) => (text) => text.replace(from, to);
const holder = (kind, name, namespace, body) => ({ apiVersion: 'v1', kind, metadata: { name, namespace }, ...body });

const LIST = 'localhost,127.0.0.1,.svc,.cluster.local,10.96.0.0/12,10.96.0.1';
const pod = (container = {}, variables = {}, ...more) => {
  const all = {
    HTTP_PROXY: PROXY_URL,
    http_proxy: PROXY_URL,
    HTTPS_PROXY: PROXY_URL,
    https_proxy: PROXY_URL,
    NO_PROXY: LIST,
    no_proxy: LIST,
    ...variables,
  };
  const env = toEnv(all).filter(({ value }) => value !== undefined);
  return [
    deployment({ env, ...container }, { pod: { volumes: [{ name: 'ca', configMap: { name: 'ca' } }] } }),
    // A proxy's CA that the container does not mount would be a finding of its own.
    holder('ConfigMap', 'ca', 'shop', { data: 'volumeMounts' in container ? { 'ca.crt': PEM } : {} }),
    ...more,
  ];
};
const list = (value) => ({ NO_PROXY: value, no_proxy: value });
const mount = (mountPath, subPath) => ({ volumeMounts: [{ name: 'ca', mountPath, subPath }] });
const CURL = { command: ['sh', '-c', 'curl https://example.org'] };
const JAVA = '-Dhttp.proxyHost=proxy.example.com -Dhttps.proxyHost=proxy.example.com -Dhttp.nonProxyHosts=';
const pool = [
  {
    apiVersion: 'cluster.x-k8s.io/v1beta1',
    kind: 'MachineDeployment',
    metadata: { name: 'pool', namespace: 'fleet' },
    spec: {
      clusterName: 'north',
      template: {
        spec: {
          bootstrap: {
            configRef: {
              apiVersion: 'bootstrap.cluster.x-k8s.io/v1beta1',
              kind: 'KubeadmConfigTemplate',
              name: 'pool',
            },
          },
        },
      },
    },
  },
  {
    apiVersion: 'bootstrap.cluster.x-k8s.io/v1beta1',
    kind: 'KubeadmConfigTemplate',
    metadata: { name: 'pool', namespace: 'fleet' },
    spec: { template: { spec: {} } },
  },
];
const tanzu = (noProxy) => [
  {
    apiVersion: 'run.tanzu.vmware.com/v1alpha3',
    kind: 'TanzuKubernetesCluster',
    metadata: { name: 'a' },
    spec: { settings: { network: { proxy: { httpProxy: PROXY_URL, httpsProxy: PROXY_URL, noProxy } } } },
    status: { apiEndpoints: [{ host: '10.9.9.9' }] },
  },
];

const published = (service, type, rest = {}) => ({ service, servicePublishingStrategy: { type, ...rest } });
const withPool = ([cluster, ...others], spec) => [
  { ...cluster, spec: { ...cluster.spec, release: { image: 'release:4.20.4-multi' } } },
  { ...cluster, kind: 'NodePool', spec: { clusterName: cluster.metadata.name, ...spec } },
  ...others,
];

const infraEnv = (proxy) => ({
  ...holder('InfraEnv', 'hosts', 'hosts', {
    spec: { proxy: { httpProxy: PROXY_URL, httpsProxy: PROXY_URL, ...proxy } },
  }),
  apiVersion: 'agent-install.openshift.io/v1beta1',
});

const egress = (port) => ({
  ...holder('NetworkPolicy', 'out', 'shop', { spec: { podSelector: {}, egress: [{ ports: [port] }] } }),
  apiVersion: 'networking.k8s.io/v1',
});

/** Each names its message's id and data, or a detail of its wording. It is an error or a warning, unless it ends in `info`. */
const FAULTS = [
  [
    'missing-destination',
    /events\.name\.svc\.cluster\.local\..*Add \.cluster\.local\. /,
    pod({ args: ['http://events.$(NS).svc.cluster.local./'] }),
  ],
  ['missing-destination', /at cart:80/, pod({ args: ['http://$(CART):80'] }, { CART: 'cart' })],
  [
    'missing-destination',
    /API server's Service/,
    pod({ args: ['--leader-elect'] }, list('.svc,.cluster.local,169.254.169.254,10.1.2.3')),
  ],
  ['loopback-proxy', /the pod itself/, pod({}, { HTTPS_PROXY: 'http://localhost:3128' })],
  ['loopback-proxy', /each node/, hosted({ [`${PROXY}.httpsProxy`]: 'http://127.0.0.1:3128' })],
  ['invalid-proxy-url', ['quoted-url'], pod({}, { HTTPS_PROXY: `“${PROXY_URL}”` })],
  ['invalid-proxy-url', ['quoted-url'], pod({}, { HTTPS_PROXY: `"${PROXY_URL}"` })],
  ['invalid-entry', /Remove the quotes/, pod({}, list(`"${LIST},a.test"`))],
  [
    'proxied-probe',
    /livenessProbe.* localhost/,
    pod({ livenessProbe: { exec: { command: ['curl', 'localhost:80'] } } }, list('.svc')),
  ],
  [
    'early-hook',
    /pre-install hook needs ConfigMap shop\/ca/,
    changed(pod(mount('/ca'), { SSL_CERT_DIR: '/ca' }), {
      '0.metadata.annotations': { 'helm.sh/hook': 'pre-install' },
    }),
  ],
  [
    'missing-hub-ca',
    ['no-trusted-ca'],
    [
      { apiVersion: 'config.openshift.io/v1', kind: 'Proxy', metadata: { name: 'cluster' }, spec: {} },
      deployment(
        {},
        {
          metadata: { name: 'cluster-image-set-controller' },
          pod: { volumes: [{ configMap: { name: 'trusted-ca-bundle' } }] },
        },
      ),
    ],
  ],
  [
    'pod-policy',
    /does not list the Service shop\/queue/,
    [...policy().objects, optedIn('shop'), core('Service', 'queue', 'shop')],
  ],
  ['blocked-proxy', /does not open port 8080/, pod({}, {}, egress({ port: 443 }))],
  ['unused-ca', /Java reads only/, pod({ command: ['java'], ...mount('/etc/ssl/certs/ca.crt', 'ca.crt') })],
  ['unused-ca', /No variable/, pod(mount('/proxy-ca'))],
  [
    'unused-ca',
    /not read NODE_EXTRA_CA_CERTS.*CURL_CA_BUNDLE/,
    pod({ ...CURL, ...mount('/ca') }, { NODE_EXTRA_CA_CERTS: '/ca/ca.crt' }),
  ],

  ['rejected-by-platform', ['repeated-entry', { entry: '.a.test' }], [infraEnv({ noProxy: '.a.test,b.test,.a.test' })]],
  ['rejected-by-platform', ['invalid-entry', { entry: ' b.test' }], [infraEnv({ noProxy: 'A_a.test, b.test' })]],
  [
    'missing-proxy',
    ['infra-env-without-proxy'],
    hosted({ '0.spec.platform': { type: 'Agent', agent: { agentNamespace: 'hosts' } } }, { ...infraEnv({}), spec: {} }),
  ],

  [
    'drop-in-syntax',
    ['open-quote', { variable: 'NO_PROXY' }],
    kubeadm({ [`${DROP_IN}.content`]: replacing(/"\n$/, '\n') }),
  ],
  [
    'drop-in-syntax',
    ['typographic-quote', { variable: 'HTTP_PROXY' }],
    kubeadm({ [`${DROP_IN}.content`]: replacing('"HTTP_', '”HTTP_') }),
  ],
  ['drop-in-syntax', ['escape'], kubeadm({ [`${DROP_IN}.content`]: replacing('http://', 'http://CORP\\jo:x@') })],

  ['not-judged', ['config-missing', { kind: 'KubeadmControlPlane' }], kubeadm({}).slice(0, 1), 'info'],
  [
    'bypassed-proxy',
    ['sent-direct', { purpose: 'ignition', destination: 'api.teal.corp.example:443' }],
    hosted({
      '0.metadata.annotations': { 'cdk8s-noproxy/api-via': 'proxy' },
      '0.spec.services.3.servicePublishingStrategy.route.hostname': 'api.teal.corp.example',
      [`${PROXY}.noProxy`]: 'api.teal.corp.example:443',
    }),
  ],

  ['autoscaled-replicas', /both replicas/, withPool(hosted({}), { replicas: 2, autoScaling: { min: 1, max: 3 } })],
  [
    'ca-content',
    ['damaged-begin-line'],
    hosted({ '1.data': { 'ca-bundle.crt': PEM + certificate('next-ca').slice(1) } }),
  ],
  [
    'missing-cloud-field',
    /lacks rolesRef\.ingressARN/,
    hosted({ '0.spec.platform': { type: 'AWS', aws: { region: 'eu-west-1' } } }),
  ],
  [
    'network-size',
    ['smaller-than-host-prefix', { range: '10.132.0.0/24' }],
    hosted({ '0.spec.networking.clusterNetwork': [{ cidr: '10.132.0.0/24' }] }),
  ],
  [
    'network-size',
    ['host-prefix-too-long'],
    hosted({ '0.spec.networking.clusterNetwork': [{ cidr: '10.132.0.0/14', hostPrefix: 31 }] }),
  ],
  [
    'network-size',
    ['too-large', { network: '11.0.0.0/8' }],
    vks({ '0.spec.clusterNetwork.services.cidrBlocks': ['11.0.0.0/8'] }),
  ],
  [
    'network-size',
    ['too-small', { network: '10.244.0.0/25' }],
    kubeadm({ [`${SPEC}.clusterConfiguration.networking.podSubnet`]: '10.244.0.0/25' }),
  ],
  [
    'refused-publishing',
    ['unsupported-strategy', { service: 'Ignition' }],
    hosted({ '0.spec.services': [published('Ignition', 'LoadBalancer')] }),
  ],
  [
    'refused-publishing',
    ['unsupported-strategy', { service: 'APIServer' }],
    hosted({ '0.spec.platform': { type: 'AWS' }, '0.spec.services': [published('APIServer', 'NodePort')] }),
  ],
  [
    'refused-publishing',
    ['missing-host'],
    hosted({ '0.spec.platform': { type: 'AWS' }, '0.spec.services': [published('APIServer', 'Route')] }),
  ],
  [
    'refused-publishing',
    ['release-too-old'],
    hosted({ '0.spec.platform': { type: 'Azure' }, '0.spec.services': [published('OAuthServer', 'LoadBalancer')] }),
  ],
  [
    'refused-publishing',
    ['shared-host', { service: 'OAuthServer' }],
    hosted({
      '0.spec.services': ['Ignition', 'OAuthServer'].map((service) =>
        published(service, 'Route', { route: { hostname: 'a.example.com' } }),
      ),
    }),
  ],
  [
    'pool-architecture',
    ['not-on-platform', { arch: 'arm64' }],
    withPool(hosted({ '0.spec.platform': { type: 'KubeVirt' } }), { arch: 'arm64' }),
  ],
  [
    'pool-architecture',
    ['not-on-platform', { arch: 'ppc64le' }],
    withPool(hosted({ '0.spec.platform': { type: 'None' } }), { arch: 'ppc64le' }),
  ],
  [
    'pool-release',
    ['newer-than-cluster', { pool: 'teal' }],
    withPool(hosted({ '0.spec.release.image': 'release:4.20.4' }), { release: { image: 'release:4.21.0' } }),
  ],
  [
    'boot-fetch',
    ['before-files', { host: 'secretsmanager.eu-west-1.amazonaws.com' }],
    through(clusterOn('AWSCluster', { region: 'eu-west-1', network: { vpc: { id: 'a', cidrBlock: '10.0.0.0/16' } } }))
      .objects,
    'info',
  ],
  [
    'add-on-proxy',
    ['no-proxy', { workload: 'DaemonSet aws-cloud-controller-manager' }],
    kubeadm(
      { '0.metadata.labels': { cloud: 'aws' } },
      {
        ...holder('ClusterResourceSet', 'cloud', 'fleet', {
          spec: {
            clusterSelector: { matchLabels: { cloud: 'aws' } },
            resources: [{ kind: 'ConfigMap', name: 'cloud' }],
          },
        }),
        apiVersion: 'addons.cluster.x-k8s.io/v1beta1',
      },
      holder('ConfigMap', 'cloud', 'fleet', {
        data: {
          a: '{ kind: DaemonSet, metadata: { name: aws-cloud-controller-manager }, spec: { template: { spec: { containers: [{ name: a }] } } } }',
        },
      }),
    ),
    'warning',
  ],
  [
    'unfilled-login',
    ['still-a-placeholder'],
    vks({ '0.metadata.uid': '1', [`${OS}.systemProxy.https`]: 'http://${PROXY}:3128' }),
  ],
  ['unfilled-login', ['still-a-placeholder'], hosted({ '0.metadata.uid': '1', [`${PROXY}.noProxy`]: '<path:a#list>' })],
  [
    'missing-destination',
    /192\.168\.20\.0\/24/,
    install({ '0.platform': { baremetal: { provisioningNetworkCIDR: '192.168.20.0/24' } } }),
  ],
  ['unfilled-login', ['empty'], hosted({ '0.spec.configuration.proxy.httpsProxy': 'http://@proxy.example.com:8080' })],
  [
    'api-certificates',
    ['none-named'],
    hosted({
      '0.spec.services.0.servicePublishingStrategy': {
        type: 'LoadBalancer',
        loadBalancer: { hostname: 'api.corp.example' },
      },
      '0.spec.configuration.apiServer': { audit: { profile: 'None' } },
    }),
    'info',
  ],
  [
    'unverified-vcenter',
    ['no-thumbprint', { server: 'vcenter.corp.example' }],
    kubeadm(
      {},
      {
        ...holder('VSphereCluster', 'north', 'fleet', { spec: { server: 'vcenter.corp.example' } }),
        apiVersion: 'infrastructure.cluster.x-k8s.io/v1beta1',
      },
    ),
    'info',
  ],
  [
    'readable-login',
    ['login-in-unit'],
    kubeadm({ [`${DROP_IN}.content`]: replacing('http://', 'http://jo:secret@') }),
    'info',
  ],
  ['missing-destination', /repo-server:8081/, pod({ args: ['--repo-server=repo-server:8081'] })],
  ['missing-destination', /git\.test:8443/, pod({ args: ['https://git.test:8443'] }, list(`${LIST},git.test:443`))],
  [
    'missing-destination',
    /172\.30\.0\.1:443/,
    pod(
      { args: ['--leader-elect'] },
      {},
      holder('Service', 'kubernetes', 'default', { spec: { clusterIP: '172.30.0.1' } }),
    ),
  ],
  [
    'missing-destination',
    ['missing-entry', { entry: '169.254.169.254' }],
    kubeadm({ '0.spec.infrastructureRef.kind': 'AWSCluster' }),
  ],
  [
    'missing-destination',
    ['missing-entry', { entry: '10.31.0.5' }],
    install({ '0.platform.vsphere.apiVIPs': ['10.31.0.5'] }),
  ],
  [
    'missing-restart',
    /restart containerd/,
    kubeadm({ [`${SPEC}.preKubeadmCommands`]: (commands) => commands.toReversed() }),
  ],
  ['unproxied-pool', /another folder/, kubeadm({ [`${DROP_IN}.path`]: replacing('.service.d', '.d') })],
  ['invalid-proxy-url', ['unencoded-at-sign'], pod({}, { HTTPS_PROXY: 'http://jo@corp:pw@proxy:3128' })],
  ['rejected-by-platform', ['no-url'], install({ '0.proxy': {} })],
  [
    'missing-destination',
    ['missing-entry', { entry: '.k8s.example' }],
    vks({ '0.spec.clusterNetwork.serviceDomain': 'k8s.example' }),
  ],
  [
    'missing-destination',
    ['missing-entry', { entry: 'registry.example.org' }],
    kubeadm({ [`${SPEC}.clusterConfiguration.imageRepository`]: 'registry.example.org/k8s' }),
  ],
  [
    'missing-destination',
    ['missing-entry', { entry: 'hub.example.org' }],
    kubeadm({
      [`${SPEC}.files`]: adding({
        path: '/etc/containerd/certs.d/docker.io/hosts.toml',
        content: '[host."https://hub.example.org"]',
      }),
    }),
  ],
  [
    'missing-destination',
    /10\.96\.0\.9.*curl 7\.61/,
    pod({ image: 'curlimages/curl:7.85.0', args: ['http://10.96.0.9'] }),
  ],
  [
    'unused-ca',
    /trustedCA too/,
    hosted({ [`${PROXY}.trustedCA`]: {}, '0.spec.additionalTrustBundle.name': 'proxy-ca' }),
  ],
  ['missing-destination', /10\.7\.7\.7:6443/, hosted({ '0.status.controlPlaneEndpoint.host': '10.7.7.7' })],
  [
    'missing-destination',
    ['missing-entry', { entry: 'mirror.example.org' }],
    hosted({ '0.spec.imageContentSources': [{ source: 'quay.io', mirrors: ['mirror.example.org:5000/a'] }] }),
  ],
  ['missing-destination', ['missing-entry', { entry: '10.9.9.9' }], tanzu(['.svc'])],
  [
    'missing-destination',
    ['missing-entry', { entry: '10.60.4.10' }],
    vks({ [`${OS}.systemProxy.noProxy`]: ['10.60.4.10:443'] }),
  ],
  [
    'missing-destination',
    /partly/,
    vks({
      '0.spec.controlPlaneEndpoint': {},
      '0.metadata.annotations': { 'cdk8s-noproxy/load-balancers': '10.60.4.0/23' },
    }),
  ],
  [
    'missing-destination',
    ['missing-entry', { entry: '10.50.0.10' }],
    kubeadm({
      [DROP_IN]: (file) => ({
        ...file,
        encoding: 'gzip+base64',
        content: gzipSync(file.content.replace('10.50.0.0/24,', '')).toString('base64'),
      }),
    }),
  ],
  ['missing-destination', /at cart:8080/, pod({ args: ['--cart', 'http://cart:8080'] })],
  ['missing-destination', ['missing-entry', { entry: 'cart.shop' }], pod({}, { CART: 'http://cart.shop/' })],
  [
    'missing-destination',
    ['missing-entry', { entry: 'corp.test' }],
    pod({ args: ['https://corp.test'] }, list(`${LIST},.corp.test`)),
  ],
  [
    'missing-destination',
    /at localhost:9000/,
    pod({ command: ['curl', 'http://localhost:9000'] }, list('.svc,.cluster.local,10.96.0.1')),
  ],
  [
    'missing-destination',
    /\.svc/,
    pod(
      { args: ['https://cart.shop.svc'], env: [], envFrom: [{ configMapRef: { name: 'env' } }] },
      {},
      holder('ConfigMap', 'env', 'shop', { data: { HTTPS_PROXY: PROXY_URL, NO_PROXY: '10.96.0.1' } }),
    ),
  ],
  ['unknown-destination', /load-balancers/, vks({ '0.spec.controlPlaneEndpoint': {} })],
  [
    'rejected-by-platform',
    ['url-in-cluster-network', { field: 'httpProxy' }],
    install({ '0.proxy.httpProxy': 'http://172.30.1.25:3128' }),
  ],
  ['rejected-by-platform', ['sequence'], hosted({ [`${PROXY}.noProxy`]: ['api.teal.corp.example', '.corp.example'] })],
  [
    'api-tunnel',
    /cannot use TLS/,
    hosted({ [`${PROXY}.noProxy`]: '.svc', [`${PROXY}.httpsProxy`]: 'https://proxy.corp.example:3129' }),
  ],
  [
    'api-port-hook',
    /OCPBUGS-61575/,
    hosted({ '0.spec.networking.apiServer.port': 2040, '0.spec.release.image': 'release:4.20.0-rc.0' }),
  ],
  [
    'api-port',
    ['vip-port-differs', { port: 6443 }],
    varied('kubeadm-endpoint-port-differs-from-bind-port')({
      [`${SPEC}.files.1.content`]: replacing('"8443"', '"6443"'),
    }),
  ],
  ['invalid-entry', ['wrong-separator'], vks({ [`${OS}.systemProxy.noProxy`]: adding('a.test b.test') })],
  ['invalid-entry', /10\.0\.0\.0\/16/, hosted({ [`${PROXY}.noProxy`]: (text) => `${text},10.0.` })],
  ['host-bits', /172\.0\.0\.0\/8/, pod({}, list(`${LIST},172.30.0.0/8`))],
  [
    'invalid-proxy-url',
    ['unencoded-login'],
    vks({ [`${OS}.systemProxy.https`]: 'http://jo:a#b@proxy.corp.example:3128' }),
  ],
  ['invalid-proxy-url', ['url-bad-port'], pod({}, { HTTPS_PROXY: 'http://proxy:123456' })],
  ['proxy-scheme', /plain proxy's port/, pod({}, { HTTPS_PROXY: 'https://other:3128' })],
  ['incomplete-proxy', ['no-https-proxy'], kubeadm({ [`${DROP_IN}.content`]: replacing(/.*HTTPS_PROXY.*\n/, '') })],
  ['incomplete-proxy', ['misnamed-proxy'], subscription({ '0.metadata.name': 'proxy' })],
  ['missing-proxy', ['cluster-without-proxy'], hosted({ '0.spec.configuration': {} }, subscription({})[0])],
  ['exposed-credentials', ['password'], pod({}, { JAVA_OPTS: '-Dhttp.proxyPassword=s3cret' })],
  ['encoded-credentials', /3\.8\.0/, vks({ [`${OS}.systemProxy.http`]: 'http://jo:a%40b@proxy.corp.example:3128' })],
  ['network-overlap', /advertise address/, hosted({ '0.spec.networking.machineNetwork': [{ cidr: '172.20.0.0/24' }] })],
  [
    'reserved-network',
    ['reserved-range', { reserved: '100.64.0.0/16' }],
    hosted({ '0.spec.networking.clusterNetwork': [{ cidr: '100.64.0.0/14' }] }),
  ],
  ['address-family', ['different-families'], kubeadm({ '0.spec.clusterNetwork.pods.cidrBlocks': adding('fd01::/48') })],
  ['ca-key', /only \/ca\/ca\.crt/, pod(mount('/ca'), { NODE_EXTRA_CA_CERTS: '/ca/ca.pem' })],
  [
    'ca-content',
    /base64 twice/,
    vks(
      { [`${OS}.trust.additionalTrustedCAs`]: [{ caCert: { secretRef: { name: 'ca', key: 'a' } } }] },
      holder('Secret', 'ca', 'team-a', { data: { a: btoa(PEM) } }),
    ),
  ],
  ['ca-content', ['lost-line-breaks'], hosted({ '1.data': { 'ca-bundle.crt': PEM.replaceAll('\n', ' ') } })],
  [
    'ca-content',
    ['no-final-newline'],
    hosted({ '1.data': { 'ca-bundle.crt': PEM.trim() }, '0.spec.additionalTrustBundle.name': 'proxy-ca' }),
  ],
  ['ca-content', ['not-a-ca'], install({ '0.additionalTrustBundle': certificate('leaf') })],
  [
    'ca-expiry',
    ['expired'],
    kubeadm({ [`${SPEC}.files`]: adding({ path: '/etc/ssl/certs/a.pem', content: certificate('expired') }) }),
  ],
  ['ca-name', ['replaced-in-guest'], hosted({ [`${PROXY}.trustedCA.name`]: 'user-ca-bundle' })],
  [
    'unused-ca',
    ['not-crt'],
    kubeadm({ [`${SPEC}.files`]: adding({ path: '/usr/local/share/ca-certificates/a.pem', content: PEM }) }),
  ],
  [
    'unused-ca',
    /update-ca-trust/,
    kubeadm({ [`${SPEC}.files`]: adding({ path: '/etc/pki/ca-trust/source/anchors/a.crt', content: PEM }) }),
  ],
  ['unused-ca', /NODE_EXTRA_CA_CERTS/, pod({ image: 'node:24', ...mount('/etc/ssl/certs/ca.crt', 'ca.crt') })],
  ['hidden-public-roots', /REQUESTS_CA_BUNDLE/, pod(mount('/ca'), { REQUESTS_CA_BUNDLE: '/ca/ca.crt' })],
  ['hidden-public-roots', /ca-certificates\.crt/, pod(mount('/etc/ssl/certs/ca-certificates.crt', 'ca.crt'))],
  ['drop-in-syntax', ['line'], kubeadm({ [`${DROP_IN}.content`]: replacing('[Service]', '') })],
  ['drop-in-syntax', ['not-conf'], kubeadm({ [`${DROP_IN}.path`]: replacing('.conf', '') })],
  [
    'drop-in-syntax',
    ['space'],
    kubeadm({ [`${DROP_IN}.content`]: replacing(/"NO_PROXY=localhost,(.*)"/, 'NO_PROXY=localhost, $1') }),
  ],
  ['missing-restart', /daemon-reload/, kubeadm({ [`${SPEC}.preKubeadmCommands`]: ['systemctl restart containerd'] })],
  ['unproxied-download', ['command'], kubeadm({ [`${SPEC}.preKubeadmCommands`]: adding('apt-get install -y jq') })],
  [
    'unreachable-download',
    ['before-commands', { url: 'https://www.example.org/a' }],
    kubeadm({
      [`${SPEC}.ignition`]: {
        containerLinuxConfig: {
          additionalConfig:
            'storage: { files: [{ contents: { remote: { url: "https://www.example.org/a?token=1" } } }] }',
        },
      },
    }),
  ],
  [
    'exported-proxy',
    ['export-before-kubeadm'],
    kubeadm({ [`${SPEC}.preKubeadmCommands`]: adding(`export HTTPS_PROXY=${PROXY_URL}`) }),
  ],
  [
    'unproxied-pool',
    ['dropped-by-override', { pool: 'pool-1', part: 'systemProxy' }],
    vks({
      '0.spec.topology.workers.machineDeployments.0.variables.overrides': [
        { name: 'osConfiguration', value: { ntp: {} } },
      ],
    }),
  ],
  ['unproxied-pool', ['no-drop-in', { pool: 'pool' }], kubeadm({}, ...pool)],
  [
    'unproxied-pool',
    /\/etc\/environment/,
    kubeadm({ [DROP_IN]: { path: '/etc/environment', content: `HTTPS_PROXY=${PROXY_URL}` } }),
  ],
  ['bootstrap-files', ['unclosed-jinja'], kubeadm({ [`${SPEC}.preKubeadmCommands`]: adding('echo ${#PATH}') })],
  [
    'variable-shape',
    ['unknown-variable', { variable: 'osConfiguration.systemProxy' }],
    vks({ '0.spec.topology.class': 'tanzukubernetescluster' }),
  ],
  ['variable-shape', ['unknown-key', { key: 'httpsProxy' }], vks({ [`${OS}.systemProxy.httpsProxy`]: PROXY_URL })],
  ['variable-name', /only http_proxy/, pod(CURL, { http_proxy: undefined })],
  ['variable-name', /only no_proxy/, pod({ command: ['wget'] }, { no_proxy: undefined })],
  ['variable-name', ['differing-cases'], pod({}, { no_proxy: 'localhost' })],
  ['variable-name', ['misspelled', { variable: 'NOPROXY' }], pod({}, { ...list(undefined), NOPROXY: LIST })],
  ['variable-name', /NODE_USE_ENV_PROXY/, pod({ command: ['node', '-e', 'fetch("https://example.org")'] })],
  [
    'client-dialect',
    ['crash', { client: 'python-httpx' }],
    pod({ command: ['python3', '-c', 'import httpx'] }, list(`${LIST},fd00::/8`)),
  ],
  ['client-dialect', ['ignored-wildcard'], pod(CURL, list(`${LIST},*.corp.test`))],
  ['client-dialect', ['ignored-port'], pod({ image: 'curlimages/curl:8' }, list(`${LIST},a.test:8443`))],
  [
    'client-dialect',
    ['ignored-list', { client: 'busybox-wget' }],
    pod({ image: 'busybox:1', command: ['wget', 'http://a.svc'] }),
  ],
  [
    'java-properties',
    /Write \*\.svc\|/,
    pod({ command: ['java'] }, { JAVA_TOOL_OPTIONS: `${JAVA}.svc,.cluster.local` }),
  ],
  [
    'subscription-override',
    /no HTTP_PROXY and HTTPS_PROXY/,
    subscription({ '1.spec.config.env': (env) => env.slice(2) }),
  ],
  [
    'invalid-annotation',
    /Did you mean cdk8s-noproxy\/load-balancers/,
    vks({ '0.metadata.annotations': { 'cdk8s-noproxy/loadbalancers': '10.0.0.0/8' } }),
  ],
];

test.each(FAULTS)('%s finds %p', (rule, expected, objects, ...[mild]) => {
  const found = checkManifests(objects).filter(
    (finding) => finding.rule === rule && (finding.severity === 'info') === (mild === 'info'),
  );
  if (Array.isArray(expected)) {
    const [id, values = {}] = expected;
    expect(found.map(({ messageId, data }) => [messageId, data])).toContainEqual([id, expect.objectContaining(values)]);
  } else expect(found.map(({ message, fix }) => `${message} ${fix}`)).toContainEqual(expect.stringMatching(expected));
});

test('every rule has a case', () => {
  const rules = [...GENERAL_RULES, ...PLATFORMS.flatMap((platform) => platform.rules ?? [])];
  expect(rules.map(({ id }) => id).filter((id) => !FAULTS.some(([rule]) => rule === id))).toEqual([]);
});

test.each([
  [
    'a small pod network with a node mask to match',
    kubeadm({
      '0.spec.clusterNetwork.pods.cidrBlocks': ['10.244.0.0/25'],
      [`${SPEC}.clusterConfiguration.controllerManager.extraArgs`]: { 'node-cidr-mask-size-ipv4': '27' },
    }),
  ],
  ['a public registry', kubeadm({ [`${SPEC}.clusterConfiguration.imageRepository`]: 'registry.k8s.io' })],
  [
    "a database, and a public site under the namespace's name",
    pod({ args: ['--db=postgres:5432', 'https://example.shop/'] }),
  ],
  ['what HyperShift adds', hosted({})],
  ['what VKS adds', vks({ [`${OS}.systemProxy.noProxy`]: ['10.60.4.10'] })],
  [
    'placeholders',
    hosted({
      [`${PROXY}.noProxy`]: '${NO_PROXY},.svc',
      [`${PROXY}.httpProxy`]: '$(URL)',
      [`${PROXY}.httpsProxy`]: 'http://${USER}:${PASSWORD}@proxy:3128',
    }),
  ],
  ['a ConfigMap that is not in the input', hosted({}).slice(0, 1)],
  [
    'a drop-in in a Secret that is not in the input',
    kubeadm({ [DROP_IN]: ({ path }) => ({ path, contentFrom: { secret: { name: 'a', key: 'b' } } }) }),
  ],
  [
    'a single % in an environment file',
    kubeadm(
      {
        [`${DROP_IN}.content`]: (text) => `${text}EnvironmentFile=/etc/p\n`,
        [`${SPEC}.files`]: adding({ path: '/etc/p', contentFrom: { secret: { name: 'a', key: 'b' } } }),
      },
      holder('Secret', 'a', 'fleet', { stringData: { b: 'HTTP_PROXY=http://a%40b:c@proxy:3128' } }),
    ),
  ],
  ['several assignments on one line', kubeadm({ [`${DROP_IN}.content`]: replacing(/"\nEnvironment=/g, '" ') })],
  [
    "peers' spellings",
    kubeadm({
      [`${DROP_IN}.content`]: replacing(
        '.svc,.cluster.local',
        'svc,local,.svc.cluster.local.,10.96.0.0-10.111.255.255,a.test:6443',
      ),
    }),
  ],
  [
    'a script that restarts',
    kubeadm({
      [`${SPEC}.preKubeadmCommands`]: ['/opt/a.sh'],
      [`${SPEC}.files`]: adding({
        path: '/opt/a.sh',
        content: 'systemctl daemon-reload\nsystemctl restart containerd',
      }),
    }),
  ],
  [
    'variables from an object that is not in the input',
    pod({ env: toEnv({ HTTPS_PROXY: PROXY_URL }), envFrom: [{ secretRef: { name: 'env' } }] }),
  ],
  ['one variable that refers to another', pod({}, { no_proxy: '$(NO_PROXY)' })],
  [
    'a password in a Secret',
    pod(
      { env: [], envFrom: [{ secretRef: { name: 'env' } }] },
      {},
      holder('Secret', 'env', 'shop', { data: { HTTPS_PROXY: btoa('http://jo:pw@proxy:1'), NO_PROXY: btoa(LIST) } }),
    ),
  ],
  ['a * that makes the assisted installer skip its check', [infraEnv({ noProxy: '*.a.test,b.test,b.test' })]],
  [
    'a registry that its own hosts.toml falls back on',
    kubeadm({
      [`${SPEC}.files`]: adding({
        path: '/etc/containerd/certs.d/images.example.org/hosts.toml',
        content: '[host."https://localhost:5000"]\n[host."https://images.example.org"]\n',
      }),
    }),
  ],
  [
    "a CA that only the API server's login uses",
    kubeadm(
      {
        [`${SPEC}.files`]: adding({ path: '/etc/ssl/certs/login.pem', content: PEM }),
        [`${SPEC}.clusterConfiguration`]: { apiServer: { extraArgs: { 'oidc-ca-file': '/etc/ssl/certs/login.pem' } } },
      },
      pool[0],
      { ...pool[1], spec: { template: { spec: kubeadm({})[1].spec.kubeadmConfigSpec } } },
    ),
  ],
  ['empty variables', pod({ env: toEnv({ HTTP_PROXY: '', HTTPS_PROXY: '', NO_PROXY: '' }) })],
  [
    'a sidecar on loopback',
    changed(pod({ env: toEnv({ HTTPS_PROXY: 'http://127.0.0.1:8092' }) }), {
      '0.spec.template.spec.containers': adding({ name: 'proxy' }),
    }),
  ],
  [
    'a pod without a token',
    changed(pod({}, list('.svc,.cluster.local')), { '0.spec.template.spec.automountServiceAccountToken': false }),
  ],
  ["a policy that opens the proxy's port", pod({}, {}, egress({ port: 8000, endPort: 9000 }))],
  ['a public URL', pod({ args: ['https://example.org', 'http://$(HOST):80', '--listen=http://0.0.0.0:80'] })],
  [
    'a word that only looks like a client',
    pod({ command: ['/manager', '--mode', 'node'], image: 'node-exporter:1' }, { http_proxy: undefined }),
  ],
  [
    'an acknowledged finding',
    vks({
      '0.spec.controlPlaneEndpoint.host': '10.1.1.1',
      '0.metadata.annotations': { 'cdk8s-noproxy/acknowledge.missing-destination': 'It is public.' },
    }),
  ],
  [
    "another group's Cluster",
    [{ ...vks({ [`${OS}.systemProxy.noProxy`]: [] })[0], apiVersion: 'anywhere.eks.amazonaws.com/v1alpha1' }],
  ],
])('there is no warning for %s', (_, objects) => {
  expect(checkManifests(objects).filter(({ severity }) => severity !== 'info')).toEqual([]);
});

test('a certificate draws a warning from 90 days before its end', () => {
  const on = (day) => rulesOf(checkManifests(hosted({ '1.data': { 'ca-bundle.crt': PEM } }), { now: new Date(day) }));
  expect([on('2051-05-01'), on('2051-06-01')]).toEqual([[], ['ca-expiry']]);
});

test('the options supply what no manifest shows', () => {
  const objects = [{ kind: 'List', items: vks({ '0.spec.controlPlaneEndpoint': {} }) }];
  expect(rulesOf(checkManifests(objects, { loadBalancers: ['10.60.4.0/24'] }))).toEqual([]);
  expect(rulesOf(checkManifests(objects, { loadBalancers: ['10.61.0.0/24'] }), 'error')).toEqual([
    'missing-destination',
  ]);
  const tunnelled = loadAll(incident('hostedcluster-api-tunnelled-through-proxy'));
  expect(
    ['4.20', 'v0.1.75', '4.23', '5.0', 'v0.1.76'].map(
      (operatorVersion) => rulesOf(checkManifests(tunnelled, { operatorVersion }), 'error').length,
    ),
  ).toEqual([1, 1, 0, 0, 0]);
  expect(() => checkManifests([], { operatorVersion: 'new' })).toThrow('not a version');
});

const NO_LIST = { env: toEnv({ HTTPS_PROXY: PROXY_URL }) };
const binding = {
  ...holder('RoleBinding', 'web', 'shop', { subjects: [{ kind: 'ServiceAccount', name: 'web' }] }),
  apiVersion: 'rbac.authorization.k8s.io/v1',
};

test.each([
  ['anything', 'info', pod(NO_LIST)],
  ['a known controller', 'error', pod({ ...NO_LIST, image: 'example.com/external-dns:1' })],
  ['a leader election', 'error', pod({ ...NO_LIST, args: ['--leader-elect'] })],
  ["a controller's image", 'error', pod({ ...NO_LIST, image: 'example.com/shop-controller:1' })],
  [
    'an account with a role',
    'error',
    changed(pod(NO_LIST, {}, binding), { '0.spec.template.spec.serviceAccountName': 'web' }),
  ],
])('a proxy without a list is one finding, and for %s it is a %s', (_, severity, objects) => {
  expect(checkManifests(objects)).toMatchObject([
    {
      rule: 'missing-destination',
      severity,
      fix: expect.stringMatching(/service network.*\.svc and \.cluster\.local to NO_PROXY/),
    },
  ]);
});
