import { JsonPatch } from 'cdk8s';
import { checkManifests, HostedCluster } from 'cdk8s-noproxy';
import { directTrigger } from '../../src/platforms/openshift/hosted/forwarder';
import {
  ALLOW_PASSWORD,
  ENCODED_PASSWORD,
  errorOf,
  goes,
  HOSTED,
  hosted,
  PASSWORD,
  proxyWith,
  rulesOf,
  synth,
} from '../support/clusters';
import { AWS, azure, AZURE_POOL, IDS, OPENSTACK, POWERVS } from '../support/platforms';

const strategies = ({ one }) =>
  one('HostedCluster').spec.services.map(({ servicePublishingStrategy }) => servicePublishingStrategy);

test('the list is this, byte for byte: any change to it rolls every node', () => {
  expect(hosted().one('HostedCluster').spec.configuration.proxy).toEqual({
    httpProxy: 'http://proxy.example.com:8080',
    httpsProxy: 'http://proxy.example.com:8080',
    noProxy:
      '.apps.blue.example.com,.apps.mgmt.example.com,.cluster.local,.corp.example.com,.hypershift.local,.svc,api.blue.example.com,localhost,10.128.0.0/14,10.132.0.0/14,127.0.0.1,172.20.0.1,172.31.0.0/16',
    trustedCA: { name: 'blue-proxy-ca-d1410386' },
  });
});

test('each entry has a reason, and the outside goes through the proxy', () => {
  const { noProxy, findings } = hosted({ additionalNoProxy: 'idp.example.net' }).construct;
  expect(noProxy.entries.filter(({ reasons }) => reasons.length === 0)).toEqual([]);
  expect(noProxy.entries.find(({ value }) => value === 'api.blue.example.com').reasons[0]).toMatch(
    /Nodes connect to the API server at api\.blue\.example\.com:6443/,
  );
  expect(['quay.io', 'www.example.com', 'idp.example.net'].map((host) => goes(noProxy, host))).toEqual([
    'proxy',
    'proxy',
    'direct',
  ]);
  expect(findings).toEqual([]);
});

test('KubeVirt without a base domain passes the management ingress through', () => {
  const { one, construct } = hosted({ baseDomain: undefined });
  expect(one('HostedCluster').spec.dns).toBeUndefined();
  expect(one('HostedCluster').spec.platform.kubevirt).toEqual({ baseDomainPassthrough: true });
  expect(String(construct.noProxy)).toContain('.apps.blue.apps.mgmt.example.com');
});

test("on external infrastructure the routes are under that cluster's ingress, which is asked for", () => {
  const platform = { type: 'KubeVirt', infrastructure: { kubeconfigSecret: 'infra', namespace: 'vms' } };
  const external = (props) => hosted({ baseDomain: undefined, platform, ...props });
  expect(errorOf(() => external({}))).toMatch(/1 problem[^]*Give infrastructureAppsDomain/);
  const { construct, objects } = external({ infrastructureAppsDomain: 'apps.infra.example.org' });
  expect(goes(construct.noProxy, 'console.apps.blue.apps.infra.example.org')).toBe('direct');
  expect(String(construct.noProxy)).not.toContain('.apps.blue.apps.mgmt');
  expect([construct.findings, checkManifests(objects)]).toEqual([[], []]);

  // In a live cluster the operator has written that domain as the base, which says nothing of the management cluster.
  const [live] = objects;
  live.metadata.annotations = {};
  live.spec.dns = { baseDomain: 'apps.infra.example.org' };
  expect(rulesOf(checkManifests([live]))).toEqual(['unknown-destination']);
});

test('Agent gets node ports, in-place pools and its Role', () => {
  const result = hosted({
    platform: { type: 'Agent', agentNamespace: 'hardware' },
    apiServer: { host: '2001:db8::5', nodePort: 30443 },
    network: { machines: ['fd00:20::/64'] },
  });
  const address = '2001:0db8:0000:0000:0000:0000:0000:0005';
  expect(strategies(result).map(({ nodePort }) => nodePort)).toEqual([
    { address, port: 30443 },
    { address },
    { address },
    { address },
  ]);
  expect(result.one('HostedCluster').spec.networking).toMatchObject({
    clusterNetwork: [{ cidr: 'fd01::/48' }],
    serviceNetwork: [{ cidr: 'fd02::/112' }],
  });
  expect(String(result.construct.noProxy).split(',')).toEqual(
    expect.arrayContaining(['2001:db8::5', 'fd00::1', '::1']),
  );
  expect(result.one('NodePool').spec.management.upgradeType).toBe('InPlace');
  expect(result.one('Role').metadata).toMatchObject({ name: 'capi-provider-role', namespace: 'hardware' });
});

test('each publishing strategy has its host in the list', () => {
  const publishing = {
    ignition: { type: 'NodePort', host: '10.9.0.7' },
    konnectivity: 'LoadBalancer',
    oauth: { type: 'Route', host: 'oauth.example.org' },
  };
  const { noProxy } = hosted({
    publishing,
    managementAppsDomain: undefined,
    network: { ...HOSTED.network, loadBalancers: ['10.9.8.0/24'] },
  }).construct;
  expect(['10.9.0.7', '10.9.8.20:8091', 'oauth.example.org'].map((host) => goes(noProxy, host))).toEqual([
    'direct',
    'direct',
    'direct',
  ]);
});

test('an address behind a load balancer is recorded, as no field takes it', () => {
  const result = hosted({ apiServer: { host: '10.20.30.4' } });
  expect(strategies(result)[0]).toEqual({ type: 'LoadBalancer' });
  expect(result.one('HostedCluster').metadata.annotations['cdk8s-noproxy/api-host']).toBe('10.20.30.4');
  expect(goes(result.construct.noProxy, '10.20.30.4')).toBe('direct');
});

test.each([
  [{ type: 'AWS', aws: AWS }, {}, ['169.254.169.254', '.eu-west-1.compute.internal']],
  [
    { type: 'AWS', aws: { ...AWS, region: 'us-east-1', endpointAccess: 'Private' } },
    { apiServer: undefined, managementAppsDomain: undefined },
    ['.ec2.internal', 'api.blue.hypershift.local'],
  ],
  [
    { type: 'Azure', azure: azure() },
    { nodePools: [{ name: 'a', azure: AZURE_POOL }] },
    ['168.63.129.16', 'ignition-blue.blue.example.com'],
  ],
  [
    { type: 'OpenStack', openstack: OPENSTACK },
    { nodePools: [{ name: 'a', openstack: { flavor: 'large' } }] },
    ['169.254.169.254'],
  ],
  [{ type: 'PowerVS', powervs: POWERVS }, {}, ['api.blue.example.com']],
])('cloud %# takes its block as it is, and gets its own routes', (platform, props, entries) => {
  const { one, construct } = hosted({ platform, ...IDS, ...props });
  expect(one('HostedCluster').spec.platform).toEqual(platform);
  expect(one('NodePool').spec.platform.type).toBe(platform.type);
  expect(String(construct.noProxy).split(',')).toEqual(expect.arrayContaining(entries));
});

test.each([
  ['4.20.4-multi', undefined, undefined],
  ['4.20.4-x86_64', undefined, undefined],
  ['4.20.4-aarch64', undefined, 'arm64'],
  ['4.20.0-rc.2-ppc64le', undefined, 'ppc64le'],
  ['4.20.4-multi', 'arm64', 'arm64'],
])('the release %s with the arch %s gets a pool for %s', (tag, arch, expected) => {
  const { one } = hosted({
    platform: { type: 'Agent' },
    releaseImage: `release:${tag}`,
    nodePools: [{ name: 'a', arch }],
  });
  expect(one('NodePool').spec.arch).toBe(expected);
});

test("the default machine on AWS has the pool's architecture, as with upstream's CLI", () => {
  const { one } = hosted({ platform: { type: 'AWS', aws: AWS }, ...IDS, releaseImage: 'release:4.20.4-aarch64' });
  expect(one('NodePool').spec).toMatchObject({ arch: 'arm64', platform: { aws: { instanceType: 'm6g.large' } } });
});

test('a small pod network is taken once a patch has given it a host prefix', () => {
  const { one } = synth((chart) => {
    const cluster = new HostedCluster(chart, 'blue', {
      ...HOSTED,
      network: { ...HOSTED.network, pods: ['10.132.0.0/24'] },
    });
    cluster.apiObject.addJsonPatch(JsonPatch.add('/spec/networking/clusterNetwork/0/hostPrefix', 26));
  });
  expect(one('HostedCluster').spec.networking.clusterNetwork).toEqual([{ cidr: '10.132.0.0/24', hostPrefix: 26 }]);
});

const [ON_AWS, ON_AZURE] = [
  { type: 'AWS', aws: AWS },
  { type: 'Azure', azure: azure() },
];
const AWS_POOL = { instanceType: 'm5.large', subnet: { id: 'subnet-1' } };

test.each([
  [{ platform: ON_AWS, ...IDS }, []],
  [{ platform: ON_AWS }, ['issuerURL', 'infraID']],
  [{ platform: ON_AWS, nodePools: [{ name: 'a', aws: { ...AWS_POOL, instanceProfile: 'ours' } }] }, ['issuerURL']],
  [{ platform: ON_AWS, ...IDS, nodePools: [{ name: 'a', aws: { instanceType: 'm5.large' } }] }, ['nodePools[0].aws']],
  [{ platform: ON_AWS, ...IDS, network: undefined }, ['network.machines']],
  [{ platform: { ...ON_AWS, aws: { ...AWS, cloudProviderConfig: undefined } }, ...IDS }, ['platform.aws']],
  [{ platform: ON_AZURE }, ['infraID', 'issuerURL']],
  [{ platform: { ...ON_AZURE, azure: { ...azure(), topology: 'Private' } }, ...IDS }, ['platform.azure']],
  [{ platform: { type: 'Azure', azure: azure('4.18') }, infraID: 'a' }, []],
  [{ platform: { type: 'OpenStack', openstack: OPENSTACK }, network: undefined }, ['network.machines']],
  [{ platform: { type: 'PowerVS', powervs: { ...POWERVS, zone: undefined } } }, ['platform.powervs']],
])('cloud %# is asked for what its controllers need, with or without a proxy', (props, asked) => {
  for (const proxy of [HOSTED.proxy, undefined]) {
    const make = (more = {}) =>
      hosted({ nodePools: props.platform.aws?.cloudProviderConfig ? undefined : [], ...props, proxy, ...more });
    const message = asked.length > 0 ? errorOf(make) : '';
    expect(Array.from(message.matchAll(/- (\S+): .*\[missing-cloud-field\]/g), ([, prop]) => prop)).toEqual(asked);
    const acknowledge = asked.length > 0 ? { 'missing-cloud-field': 'A later patch gives it.' } : {};
    expect(make({ acknowledge }).objects).not.toEqual([]);
  }
});

test("the fields that upstream's CLI writes have props", () => {
  const fields = {
    ...IDS,
    fips: true,
    controllerAvailabilityPolicy: 'SingleReplica',
    infrastructureAvailabilityPolicy: 'HighlyAvailable',
  };
  expect(hosted({ ...fields, secretEncryption: 'key' }).one('HostedCluster').spec).toMatchObject({
    ...fields,
    secretEncryption: { type: 'aescbc', aescbc: { activeKey: { name: 'key' } } },
  });
  expect(errorOf(() => hosted({ infraID: 'Blue.1', issuerURL: 'oidc.example.com' }))).toMatch(
    /infraID: [^]*issuerURL: /,
  );
});

test('Secrets that would be stored in clear text are named, where the operator makes no key', () => {
  const props = (extra) => hosted({ platform: { type: 'Agent' }, ...extra }).construct.findings.map(({ prop }) => prop);
  expect([props({}), props({ secretEncryption: 'key' })]).toEqual([['secretEncryption'], []]);
});

test('mirrors are configured, and their hosts go direct', () => {
  const registryMirrors = ['mirror.example.net:8443/ocp', '10.7.0.9/ocp'].map((mirror) => ({
    source: 'quay.io/ocp',
    mirror,
  }));
  const { one, construct } = hosted({ registryMirrors });
  expect(one('HostedCluster').spec.imageContentSources).toEqual([
    { source: 'quay.io/ocp', mirrors: registryMirrors.map(({ mirror }) => mirror) },
  ]);
  expect(String(construct.noProxy).split(',')).toEqual(expect.arrayContaining(['mirror.example.net', '10.7.0.9']));
});

describe("via: 'proxy'", () => {
  const tunnelled = (props = {}, host = 'api.blue.example.com') =>
    hosted({ apiServer: { host, via: 'proxy' }, ...props });

  test.each([
    ['api.blue.example.com', {}],
    ['api-blue.apps.mgmt.example.com', {}],
    ['10.128.9.9', {}],
    ['192.0.2.1', { platform: { type: 'None' }, network: { machines: ['192.0.2.128/25'] } }],
  ])('no entry trips the direct rule of any operator for %s', (apiHost, props) => {
    const { construct, objects } = tunnelled(props, apiHost);
    const inputs = {
      apiHost,
      advertiseAddress: '172.20.0.1',
      advertisePort: 6443,
      serviceCidr: '172.31.0.0/16',
      podCidr: '10.132.0.0/14',
    };
    expect(['substring', 'matching'].map((rule) => directTrigger(rule, String(construct.noProxy), inputs))).toEqual([
      undefined,
      undefined,
    ]);
    expect(rulesOf(checkManifests(objects), 'error')).toEqual([]);
  });

  test('the other services still go direct, even under the same domain', () => {
    expect(
      goes(
        tunnelled({}, 'api-blue.apps.mgmt.example.com').construct.noProxy,
        'ignition-server-clusters-blue.apps.mgmt.example.com',
      ),
    ).toBe('direct');
  });

  test.each([
    [{ additionalNoProxy: 'kubernetes.io' }, /additionalNoProxy: The entry "kubernetes\.io" makes/],
    [{ proxy: proxyWith({ noProxy: '.example.com' }) }, /proxy\.noProxy: The entry "\.example\.com".*from 4\.23/],
    [{ additionalNoProxy: '172.20.0.10' }, /"172\.20\.0\.10".*up to 4\.22/],
    [{ proxy: proxyWith({ httpsProxy: 'https://proxy.example.com:3129' }) }, /cannot use TLS/],
    [{ proxy: proxyWith({ httpProxy: 'http://proxy.example.com:8080/' }) }, /slash/],
    [{ proxy: proxyWith({ credentials: { placeholder: '${LOGIN}' } }) }, /cannot log in/],
    [{ network: { machines: ['fd00:20::/64'] } }, /IPv6 address fd00::1/],
    [{ platform: { type: 'AWS', aws: { ...AWS, endpointAccess: 'Private' } } }, /always goes direct/],
  ])('case %# is refused', (props, cause) => {
    expect(errorOf(() => tunnelled(props))).toMatch(cause);
  });
});

describe('credentials', () => {
  const proxy = proxyWith({ credentials: { username: 'jo', password: PASSWORD } });

  test('a password is written only when that is acknowledged, and reaches no message, name or annotation', () => {
    const message = errorOf(() => hosted({ proxy }));
    expect(message).toMatch(/2 problems[^]*exposed-credentials[^]*encoded-credentials/);
    const { one, construct } = hosted({ proxy, acknowledge: ALLOW_PASSWORD });
    expect(one('HostedCluster').spec.configuration.proxy.httpProxy).toBe(
      `http://jo:${ENCODED_PASSWORD}@proxy.example.com:8080`,
    );
    expect(construct.findings).toEqual([]);
    expect(
      JSON.stringify([message, construct.findings, one('HostedCluster').metadata, console.warn.mock.calls]),
    ).not.toMatch(/p%40ss|p@ss/);
  });

  test('a placeholder is written as it is, and a Secret is refused', () => {
    const { one, construct } = hosted({ proxy: proxyWith({ credentials: { placeholder: '<path:kv/proxy#login>' } }) });
    expect(one('HostedCluster').spec.configuration.proxy.httpsProxy).toBe(
      'http://<path:kv/proxy#login>@proxy.example.com:8080',
    );
    expect(construct.findings).toEqual([]);
    expect(errorOf(() => hosted({ proxy: proxyWith({ credentials: { secretName: 'login' } }) }))).toMatch(
      /cannot take the proxy's login from a Secret/,
    );
  });
});

test.each([
  [{ apiServer: undefined }, /apiServer\.host: .*\[unknown-destination\]/],
  [{ managementAppsDomain: undefined }, /managementAppsDomain: .*\[unknown-destination\]/],
  [
    { network: { machines: ['172.16.0.0/12'] } },
    /network\.machines\[0\]: The service network .* overlaps[^]*apiServer\.advertiseAddress/,
  ],
  [{ network: { pods: ['100.64.0.0/14'] } }, /network\.pods\[0\]: .*OVN-Kubernetes has reserved/],
  [{ network: { pods: ['fd01::/48'], services: ['172.31.0.0/16'] } }, /address-family/],
  [{ apiServer: { host: 'api.blue.example.com', nodePort: 443 } }, /apiServer\.nodePort: .*30000-32767/],
  [{ apiServer: { host: '172.31.0.9' } }, /apiServer\.host: .*lies in the service network/],
  [{ apiServer: { host: 'api' } }, /does not accept "api"/],
  [{ publishing: { ignition: 'LoadBalancer' } }, /publishing\.ignition: .*cannot be published/],
  [{ publishing: { oauth: { type: 'Route', host: 'api.blue.example.com' } } }, /share api\.blue\.example\.com/],
  [{ platform: { type: 'Agent' }, baseDomain: undefined }, /baseDomain: This is required on Agent/],
  [{ platform: { type: 'Kubevirt' } }, /platform\.type: .*\n.*Did you mean KubeVirt\?/],
  [{ platform: { type: 'IBMCloud' }, network: { machines: ['10.132.0.0/24'] } }, /overlaps/],
  [
    { publishing: { oauth: 'LoadBalancer' } },
    /^(?![^]*OAuthServer cannot[^]*OAuthServer cannot)[^]*publishing\.oauth: On KubeVirt, OAuthServer cannot/,
  ],
  [{ platform: { type: 'AWS', aws: AWS }, publishing: { apiServer: 'NodePort' } }, /APIServer cannot be published/],
  [{ network: { pods: ['10.132.0.0/24'] } }, /network\.pods\[0\]: .*smaller than the \/23/],
  [{ releaseImage: 'release:4.20.4-aarch64' }, /nodePools\[0\]\.arch: .*refuses on KubeVirt/],
  [{ releaseImage: 'release:4.20.4-x86_64', platform: { type: 'PowerVS', powervs: POWERVS } }, /release is for amd64/],
  [{ name: 'a'.repeat(55) }, /longer than 63/],
  [
    { nodePools: [{ name: 'a' }, { name: 'a', agentLabels: {} }] },
    /nodePools\[1\]\.name: Two pools[^]*nodePools\[1\]\.agentLabels/,
  ],
  [{ trustedCaName: 'trusted-ca-bundle' }, /trustedCaName: .*ca-name/],
  [{ additionalNoProxy: 'registry.example.net:5000' }, /additionalNoProxy: .*\n.*Write registry\.example\.net,/],
  [{ overrides: { spec: { configuration: { proxy: { noProxy: 'localhost' } } } } }, /use pinnedNoProxy/],
])('case %# is refused with its prop and its fix', (props, cause) => {
  expect(errorOf(() => hosted(props))).toMatch(cause);
});

const SHARED_HOST = { type: 'Route', host: 'own.example.org' };

test.each([
  [{ publishing: { ignition: 'LoadBalancer' }, proxy: undefined }, 'publishing.ignition', 'refused-publishing'],
  [{ publishing: { ignition: SHARED_HOST, oauth: SHARED_HOST } }, 'publishing.oauth', 'refused-publishing'],
  [
    {
      ...IDS,
      platform: { type: 'AWS', aws: { ...AWS, endpointAccess: 'Private' } },
      publishing: { ignition: SHARED_HOST, konnectivity: SHARED_HOST },
    },
    'publishing.konnectivity',
    'refused-publishing',
  ],
  [
    { ...IDS, platform: ON_AWS, publishing: 'Route', apiServer: undefined, proxy: undefined },
    'apiServer.host',
    'refused-publishing',
  ],
  [{ publishing: 'Route', apiServer: undefined, proxy: undefined }, 'apiServer.host', 'invalid-prop'],
  [
    {
      apiServer: { ...HOSTED.apiServer, nodePort: 30443 },
      publishing: { oauth: { type: 'NodePort', nodePort: 30443 } },
    },
    'publishing.oauth',
    'invalid-prop',
  ],
])('publishing %# cannot work, so it is refused once, at its prop, and whatever the reason', (props, prop, rule) => {
  const message = errorOf(() => hosted({ ...props, acknowledge: { 'refused-publishing': 'It is tested.' } }));
  expect(Array.from(message.matchAll(/- (\S+): .*\[(\S+)\]$/gm), (match) => match.slice(1))).toEqual([[prop, rule]]);
});

test('publishing is not judged against the platform that stands in for a misspelled one', () => {
  const props = { platform: { type: 'Azur' }, publishing: { oauth: 'LoadBalancer' } };
  expect(errorOf(() => hosted(props))).toMatch(/1 problem:\n.*platform\.type/);
});
