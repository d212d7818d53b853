/** The hub, and the objects that it holds for hosts and agents. What each dials is read from the sources that docs/hub.md names. */
import { Chart, JsonPatch, Testing } from 'cdk8s';
import {
  CaBundle,
  checkManifests,
  ClusterProxy,
  Fleet,
  HostedCluster,
  HubProxy,
  ImageSetControllerTrust,
} from 'cdk8s-noproxy';
import { loadAll } from 'js-yaml';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cli, cliJson } from '../support/cli';
import {
  errorOf,
  goes,
  HOSTED,
  hosted,
  include,
  proxy,
  PROXY_URL,
  proxyWith,
  rulesOf,
  synth,
  trustedCa,
} from '../support/clusters';
import { certificate, read } from '../support/files';
import { FLEET, fleetFile } from '../support/fleets';
import { changed } from '../support/objects';

const ASSISTED = 'assisted-service-multicluster-engine.apps.mgmt.example.com';
const AGENT = {
  ...HOSTED,
  platform: { type: 'Agent', agentNamespace: 'hosts', infraEnv: true },
  network: { machines: ['192.168.20.0/24'] },
  apiServer: { host: 'api.edge.example.net' },
  registryMirrors: [{ source: 'quay.io', mirror: 'mirror.example.net:8443' }],
};
const ways = (list, ...hosts) => hosts.map((host) => goes(list, host));
const direct = (list, ...hosts) => expect(hosts.filter((host) => goes(list, host) !== 'direct')).toEqual([]);
const site = (props = {}, more = () => undefined) =>
  synth((chart) => {
    const hub = new HubProxy(chart, 'hub', { proxy, ...props });
    new HostedCluster(chart, 'edge', AGENT);
    more(chart);
    return hub;
  });

describe('HubProxy', () => {
  const blue = (network) => (chart) =>
    new HostedCluster(chart, 'blue', { ...HOSTED, network: { ...HOSTED.network, ...network } });

  test('covers its own ingress and what it dials in clusters that are added later, and trusts the CA', () => {
    const { one, objects, construct } = site(
      { infrastructureHosts: ['bmc.example.net'] },
      blue({ loadBalancers: ['10.20.30.0/24'] }),
    );
    const { noProxy, trustedCA } = one('Proxy').spec;
    direct(noProxy, ASSISTED, 'api.mgmt.example.com', 'api.edge.example.net', '192.168.20.7', 'mirror.example.net');
    direct(noProxy, 'api.blue.example.com', '10.20.30.9', 'bmc.example.net', 'git.corp.example.com');
    expect([goes(noProxy, 'quay.io'), String(construct.noProxy), rulesOf(checkManifests(objects))]).toEqual([
      'proxy',
      noProxy,
      [],
    ]);
    expect(objects.find(({ metadata }) => metadata.name === trustedCA.name)).toMatchObject({
      metadata: { namespace: 'openshift-config' },
      data: { 'ca-bundle.crt': trustedCa.pem },
    });
  });

  test.each([
    ['api.edge.example.net', /never matched/],
    ['192.168.20.0/24', /logs and exec/],
    ['.apps.mgmt.example.com', /console/],
  ])('without %s, check says what fails', (entry, loss) => {
    const objects = changed(site().objects, {
      '0.spec.noProxy': (list) =>
        list
          .split(',')
          .filter((each) => each !== entry)
          .join(),
    });
    expect(checkManifests(objects).filter(({ severity }) => severity !== 'info')).toMatchObject([
      { object: { kind: 'Proxy' }, message: expect.stringMatching(loss) },
    ]);
  });

  test("a load balancer's address that nothing gives is unknown", () => {
    expect(site({}, blue({})).construct.findings).toMatchObject([
      { rule: 'unknown-destination', severity: 'warning', fix: 'Give network.loadBalancers.' },
    ]);
  });

  test('a new cluster within your own entries, and a new CA, change no byte of the Proxy', () => {
    const props = { additionalNoProxy: ['.example.com', '10.0.0.0/8'] };
    const next = site(
      { ...props, proxy: proxyWith({ trustedCa: CaBundle.fromPem(certificate('next-ca')) }) },
      blue({ loadBalancers: ['10.20.30.0/24'] }),
    );
    expect(next.one('Proxy')).toEqual(site(props).one('Proxy'));
  });

  test('each of two hubs serves what it is applied to, and a ClusterProxy over the app leaves it alone', () => {
    const app = Testing.app();
    const lists = ['a', 'b'].map((name) => {
      const chart = new Chart(app, name);
      new HubProxy(chart, 'hub', { proxy }).applyTo(chart);
      new HostedCluster(chart, name, {
        ...AGENT,
        platform: { type: 'Agent' },
        apiServer: { host: `api.${name}.test` },
      });
      return () => Testing.synth(chart)[0].spec.noProxy;
    });
    new ClusterProxy(app, 'all', { proxy }).applyTo(app);
    expect(lists.map((list) => ways(list(), 'api.a.test', 'api.b.test'))).toEqual([
      ['direct', 'proxy'],
      ['proxy', 'direct'],
    ]);
  });

  test.each([
    [undefined, 'mount', ['missing-hub-ca']],
    [undefined, 'caCerts', []],
    [trustedCa, 'mount', []],
  ])("beside the image set controller's patch: %#", (ca, method, rules) => {
    const { construct } = site(
      { proxy: proxyWith({ trustedCa: ca }) },
      (chart) => new ImageSetControllerTrust(chart, 'sets', { proxy, method }),
    );
    expect(rulesOf(construct.findings)).toEqual(rules);
  });

  test("a fleet's hub is the same from synth and from the construct, and its faults have their lines", () => {
    const file = fleetFile(`${FLEET}hub: {}\n`);
    const cwd = dirname(file);
    expect(cli(['synth', file], { cwd }).code).toBe(0);
    const written = loadAll(read(cwd, 'dist', '_hub.yaml'));
    direct(written[0].spec.noProxy, 'api.blue.example.com', 'api.edge.example.com', '[fd00:20::5]', ASSISTED);
    expect(synth((chart) => Fleet.fromFile(chart, 'fleet', file)).objects).toEqual(expect.arrayContaining(written));
    expect(cli(['check', fleetFile(`${FLEET}hub: { appDomain: a.test }\n`)]).stdout).toMatch(
      /fleet\.yaml:\d+:\d+: error[^]*Did you mean appsDomain/,
    );
    const withoutCa = fleetFile(`${FLEET}hub: { proxy: { trustedCa: false } }\n`);
    cli(['synth', withoutCa], { cwd: dirname(withoutCa) });
    for (const path of [withoutCa, `${dirname(withoutCa)}/dist`])
      expect(cli(['check', path]).stdout).toContain('[missing-hub-ca]');
  });
});

describe("an Agent cluster's InfraEnv", () => {
  test('reaches the hub and the mirror, with the CA', () => {
    const { one, objects } = hosted(AGENT);
    expect(one('InfraEnv')).toMatchObject({
      metadata: { name: 'blue', namespace: 'hosts' },
      spec: {
        pullSecretRef: { name: 'blue-pull-secret' },
        additionalTrustBundle: trustedCa.pem,
        proxy: { httpsProxy: PROXY_URL },
      },
    });
    direct(one('InfraEnv').spec.proxy.noProxy, ASSISTED, 'mirror.example.net', 'api.edge.example.net');
    expect([rulesOf(checkManifests(objects)), rulesOf(checkManifests([one('InfraEnv')]), 'info')]).toEqual([[], []]);
  });

  test("is refused without the hub's domain, and is written without a proxy too", () => {
    expect(() => hosted({ ...AGENT, managementAppsDomain: undefined })).toThrow('Give managementAppsDomain');
    const platform = { type: 'Agent', infraEnv: { name: 'rack', overrides: { spec: { sshAuthorizedKey: 'key' } } } };
    expect(
      hosted({ ...AGENT, platform, proxy: undefined, additionalTrustedCa: trustedCa }).one('InfraEnv').spec,
    ).toEqual({
      pullSecretRef: { name: 'blue-pull-secret' },
      sshAuthorizedKey: 'key',
      additionalTrustBundle: trustedCa.pem,
    });
  });
});

describe("ClusterProxy on the user's own", () => {
  const object = (apiVersion, kind, spec, metadata = { name: 'sno', namespace: 'sno' }) => ({
    apiVersion,
    kind,
    metadata,
    spec,
  });
  const networking = {
    clusterNetwork: [{ cidr: '10.128.0.0/14' }],
    serviceNetwork: ['172.30.0.0/16'],
    machineNetwork: [{ cidr: '10.1.0.0/24' }],
  };
  const OWN = {
    Proxy: object('config.openshift.io/v1', 'Proxy', { trustedCA: { name: '' } }, { name: 'cluster' }),
    InfraEnv: object('agent-install.openshift.io/v1beta1', 'InfraEnv', {
      additionalTrustBundle: certificate('next-ca').trimEnd(),
    }),
    AgentClusterInstall: object('extensions.hive.openshift.io/v1beta1', 'AgentClusterInstall', { networking }),
    ClusterInstance: object('siteconfig.open-cluster-management.io/v1alpha1', 'ClusterInstance', {
      ...networking,
      installConfigOverrides: '{"fips":true}',
    }),
    KlusterletAddonConfig: object('agent.open-cluster-management.io/v1', 'KlusterletAddonConfig', {
      applicationManager: { enabled: true },
      searchCollector: { enabled: true, proxyPolicy: 'Disabled' },
    }),
    AddOnDeploymentConfig: object(
      'addon.open-cluster-management.io/v1alpha1',
      'AddOnDeploymentConfig',
      {},
      { name: 'all', namespace: 'open-cluster-management' },
    ),
  };
  const through = (objects, props = {}) =>
    synth((chart) => {
      include(chart, objects);
      const construct = new ClusterProxy(chart, 'proxy', {
        proxy,
        managementAppsDomain: 'apps.mgmt.example.com',
        ...props,
      });
      construct.applyTo(chart);
      return construct;
    });

  test('objects gives each the list and the CA that its reader needs, once', () => {
    const { one, objects, construct } = through(Object.values(OWN));
    const spec = (kind) => one(kind).spec;
    direct(spec('Proxy').noProxy, 'console.apps.mgmt.example.com');
    for (const kind of ['InfraEnv', 'AgentClusterInstall', 'ClusterInstance'])
      direct(spec(kind).proxy.noProxy, ASSISTED, 'git.corp.example.com');
    for (const kind of ['KlusterletAddonConfig', 'AddOnDeploymentConfig'])
      direct(spec(kind).proxyConfig.noProxy, '172.30.0.1', 'a.b.svc', 'api.mgmt.example.com');
    expect(spec('KlusterletAddonConfig')).toMatchObject({
      applicationManager: { proxyPolicy: 'CustomProxy' },
      searchCollector: { proxyPolicy: 'Disabled' },
    });
    expect([
      one('ConfigMap').data['ca-bundle.crt'],
      spec('InfraEnv').additionalTrustBundle,
      JSON.parse(
        one('AgentClusterInstall').metadata.annotations['agent-install.openshift.io/install-config-overrides'],
      ),
      JSON.parse(spec('ClusterInstance').installConfigOverrides),
      atob(spec('AddOnDeploymentConfig').proxyConfig.caBundle),
    ]).toEqual([
      trustedCa.pem,
      certificate('next-ca') + trustedCa.pem,
      { additionalTrustBundle: trustedCa.pem },
      { fips: true, additionalTrustBundle: trustedCa.pem },
      trustedCa.pem,
    ]);
    expect([rulesOf(construct.findings), rulesOf(checkManifests(objects))]).toEqual([[], []]);
    expect(through(objects).objects).toEqual(objects);
  });

  test("Proxy keeps a list that suffices and its ConfigMap's name, which gains the CA", () => {
    const spec = {
      httpProxy: PROXY_URL,
      httpsProxy: PROXY_URL,
      noProxy: 'z.test,.example.com',
      trustedCA: { name: 'own' },
    };
    const ca = {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'own', namespace: 'openshift-config' },
      data: { 'ca-bundle.crt': certificate('next-ca') },
    };
    const { one } = through([{ ...OWN.Proxy, spec }, ca]);
    expect([one('Proxy').spec, one('ConfigMap').data['ca-bundle.crt']]).toEqual([
      spec,
      certificate('next-ca') + trustedCa.pem,
    ]);
    expect(() => through([{ ...OWN.Proxy, spec }])).toThrow(/ConfigMap own, which is not among the objects/);
  });

  test.each([[['hub', 'made', 'own']], [['own', 'made', 'hub']]])(
    'Proxy covers the hosted clusters of other charts, in the order %j',
    (order) => {
      const app = Testing.app();
      const elsewhere = { ...AGENT, managementAppsDomain: 'apps.other.test', apiServer: { host: 'api.far.test' } };
      const take = (chart, objects, props) => {
        include(chart, objects);
        new ClusterProxy(chart, 'proxy', { proxy, managementAppsDomain: 'apps.mgmt.example.com', ...props }).applyTo(
          chart,
        );
      };
      const fill = {
        hub: (chart) => take(chart, [OWN.Proxy], {}),
        made: (chart) => [new HostedCluster(chart, 'edge', AGENT), new HostedCluster(chart, 'far', elsewhere)],
        own: (chart) =>
          take(chart, [hosted({ proxy: undefined }).one('HostedCluster')], {
            network: { loadBalancers: ['10.20.30.0/24'] },
          }),
      };
      for (const name of order) fill[name](new Chart(app, name));
      const { noProxy } = loadAll(app.synthYaml()).find((each) => each?.kind === 'Proxy').spec;
      direct(noProxy, 'api.edge.example.net', '192.168.20.7', 'mirror.example.net', '10.20.30.9');
      expect(goes(noProxy, 'api.far.test')).toBe('proxy');
    },
  );

  test('Proxies of two charts each serve the cluster beside the other', () => {
    const app = Testing.app();
    for (const name of ['a', 'b']) {
      const chart = new Chart(app, name);
      const cluster = hosted({ ...AGENT, name, apiServer: { host: `api.${name}.test` } });
      include(chart, [OWN.Proxy, cluster.one('HostedCluster'), cluster.one('ConfigMap')]);
      new ClusterProxy(chart, 'proxy', { proxy }).applyTo(chart);
    }
    const proxies = loadAll(app.synthYaml()).filter((each) => each?.kind === 'Proxy');
    expect(proxies.flatMap(({ spec }) => ways(spec.noProxy, 'api.a.test', 'api.b.test'))).toEqual(
      Array(4).fill('direct'),
    );
  });

  test('Proxy in a fleet file covers the other entries, and check says of the output what it says of the file', () => {
    const file = fleetFile(
      FLEET.replace(/^clusters:\n/m, '$&  - { kind: ClusterProxy, name: hub, manifests: hub.json }\n'),
    );
    const cwd = dirname(file);
    writeFileSync(join(cwd, 'hub.json'), JSON.stringify(OWN.Proxy));
    expect(cli(['synth', file], { cwd }).code).toBe(0);
    const written = loadAll(read(cwd, 'dist', 'hub.yaml'));
    direct(written[0].spec.noProxy, 'api.edge.example.com', '[fd00:20::5]');
    expect(synth((chart) => Fleet.fromFile(chart, 'fleet', file)).objects).toEqual(expect.arrayContaining(written));
    const [ofFile, ofOutput] = [file, 'dist'].map((path) =>
      rulesOf(cliJson(['check', path], { cwd }).findings, 'info').sort(),
    );
    expect(ofOutput).toEqual(ofFile);
  });

  test("agents' configuration needs the service network", () => {
    expect(rulesOf(through([OWN.AddOnDeploymentConfig]).construct.findings)).toEqual(['missing-destination']);
    direct(
      through([OWN.AddOnDeploymentConfig], { network: { services: ['10.96.0.0/12'] } }).one('AddOnDeploymentConfig')
        .spec.proxyConfig.noProxy,
      '10.96.0.1',
    );
  });

  test('objects takes no login from a Secret', () => {
    expect(errorOf(() => through([OWN.InfraEnv], { proxy: proxyWith({ credentials: { secretName: 'a' } }) }))).toMatch(
      /InfraEnv cannot take/,
    );
  });
});

test.each([
  [
    'takes the scheme off its URL',
    JsonPatch.replace('/spec/httpProxy', 'proxy.example.com:8080'),
    'rejected-by-platform',
  ],
  ['removes its CA', JsonPatch.remove('/spec/trustedCA'), "do not trust the proxy's CA"],
])('a patch of the Proxy that %s fails the synth', (_, patch, said) => {
  const patched = (chart) => new HubProxy(chart, 'hub', { proxy }).apiObject.addJsonPatch(patch);
  expect(errorOf(() => synth(patched))).toContain(said);
});
