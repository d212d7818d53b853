/** The constructs as a platform team's own code uses them. */
import { join } from 'node:path';
import { ApiObject, Chart, Duration, JsonPatch, Lazy, Size, Testing } from 'cdk8s';
import { Secret } from 'cdk8s-plus-28';
import {
  CaBundle,
  findingsOf,
  Fleet,
  HostedCluster,
  HubProxy,
  KubeadmCluster,
  VksCluster,
  WorkloadProxy,
  WorkloadProxyPatch,
} from 'cdk8s-noproxy';
import { Construct } from 'constructs';
import { load } from 'js-yaml';
import { app as example } from '../../examples/platform-team';
import { openInventory } from '../../src/audit/nesting';
import { diffManifests } from '../../src/diff';
import { generateFleet } from '../../src/fleet/generate';
import { parseFleet, readFleetDocument } from '../../src/fleet/read';
import {
  deployment,
  envOf,
  errorOf,
  EXTERNAL,
  goes,
  HOSTED,
  hosted,
  include,
  KEPT,
  KUBEADM,
  kubeadm,
  proxy,
  PROXY_URL,
  synth,
  trustedCa,
  VKS,
  vks,
} from '../support/clusters';
import { CA_FILE, fixture, read, scratch } from '../support/files';

const WAVE = 'argocd.argoproj.io/sync-wave';
const OPTIONS = 'argocd.argoproj.io/sync-options';
const NEXT_CA = fixture('certificates', 'next-ca.pem');
const release = (version) => `quay.io/openshift-release-dev/ocp-release:${version}-multi`;
const SSO = { type: 'OpenID', issuer: 'https://sso.example.org/realms/a', clientId: 'blue', clientSecret: 'oidc' };
const TAINT = { key: 'example.com/gpu', effect: 'NoSchedule' };
const AGENT = { ...HOSTED, platform: { type: 'Agent', agentNamespace: 'hardware', infraEnv: true } };
const KINDS = [
  ['HostedCluster', HostedCluster, HOSTED],
  ['VksCluster', VksCluster, VKS],
  ['KubeadmCluster', KubeadmCluster, KUBEADM],
];
const byName = (objects) => Object.fromEntries(objects.map((each) => [`${each.kind}/${each.metadata.name}`, each]));
const made = (Kind, props, use = () => {}) =>
  synth((chart) => {
    const cluster = new Kind(chart, 'blue', props);
    use(cluster, chart);
    return cluster;
  });

function fleetOf(clusters) {
  const file = { version: 1, proxy: { httpProxy: PROXY_URL }, clusters };
  return join(scratch({ 'fleet.yaml': JSON.stringify(file), 'ca.pem': read(CA_FILE) }), 'fleet.yaml');
}
const entry = (name, props, base = HOSTED) => ({ kind: 'HostedCluster', name, ...base, proxy: undefined, ...props });
const generated = (clusters) => generateFleet(parseFleet(readFleetDocument(fleetOf(clusters))));

test('the example has no warning, and its charts refer to each other', () => {
  expect(findingsOf(example).filter(({ severity }) => severity !== 'info')).toEqual([]);
  const objects = byName(example.charts.flatMap((chart) => chart.toJson()));
  expect(objects['ApplicationSet/clusters'].spec.generators[0].list.elements).toEqual([
    { unit: 'hub', ring: 'hub' },
    { unit: 'payments', ring: 'canary' },
    { unit: 'factory', ring: 'ams' },
  ]);
  const env = envOf(objects['Deployment/shop-api'].spec.template.spec.containers[0]);
  expect(env.PUBLIC_URL).toBe('https://shop.apps.payments.ocp.example.net');
  expect(env.HTTPS_PROXY).toMatchObject({ secretKeyRef: { name: 'proxy-login', key: 'HTTPS_PROXY' } });
  for (const host of ['shop.apps.payments.ocp.example.net', 'api.payments.ocp.example.net', '172.31.0.1'])
    expect(goes(env.NO_PROXY, host)).toBe('direct');
});

describe('metadata', () => {
  const metadata = {
    labels: { ring: 'a' },
    annotations: { 'example.com/owner': 'b', [OPTIONS]: 'ServerSideApply=true' },
  };

  test.each([...KINDS, ['an Agent cluster', HostedCluster, AGENT]])(
    'of %s is on every object, and changes no spec',
    (_, Kind, props) => {
      const { objects } = made(Kind, { ...props, metadata, syncWave: 3 });
      expect(objects.length).toBeGreaterThan(1);
      for (const object of objects) {
        expect(object.metadata).toMatchObject({ labels: { ring: 'a' }, annotations: { 'example.com/owner': 'b' } });
        expect(object.metadata.annotations[OPTIONS]).toBe('ServerSideApply=true,Prune=false,Delete=false');
        const waves = { ConfigMap: '2', Secret: '2', Role: '2', NodePool: '4', MachineDeployment: '4' };
        expect(object.metadata.annotations[WAVE]).toBe(waves[object.kind] ?? '3');
      }
      const bare = (all) => all.map(({ metadata, ...rest }) => [metadata.name, rest]);
      expect(bare(objects)).toEqual(bare(made(Kind, props).objects));
    },
  );

  test("reaches a hub's objects and those that a WorkloadProxy adds, but not the workloads", () => {
    const { objects } = synth((chart) => {
      new HubProxy(chart, 'hub', { proxy, metadata });
      include(chart, [deployment()]);
      new WorkloadProxy(chart, 'pods', { proxy, network: { services: ['10.96.0.0/12'] }, metadata }).applyTo(chart);
    });
    expect(objects.map(({ kind, metadata }) => `${kind} ${metadata.labels?.ring}`).sort()).toEqual([
      'ConfigMap a',
      'ConfigMap a',
      'Deployment undefined',
      'Proxy a',
    ]);
  });

  test('addAnnotation keeps the other sync options', () => {
    const { one } = made(HostedCluster, HOSTED, ({ metadata }) => {
      metadata.addAnnotation(OPTIONS, 'ServerSideApply=true');
      metadata.addAnnotation(OPTIONS, 'Prune=confirm');
    });
    expect(one('HostedCluster').metadata.annotations[OPTIONS]).toBe('Prune=confirm,ServerSideApply=true,Delete=false');
  });

  test.each([
    ['a', 'b'],
    ['b', 'a'],
  ])('the Role of two clusters has what they agree on, with %s first', (...names) => {
    const own = (name) => ({
      platform: { type: 'Agent' },
      syncWave: name === 'a' ? 5 : 0,
      metadata: { labels: { site: 'x', ring: name } },
    });
    const wanted = {
      name: 'capi-provider-role',
      namespace: 'clusters',
      labels: { site: 'x' },
      annotations: { ...KEPT, [WAVE]: '-1' },
    };
    const { all } = synth((chart) =>
      names.map((name) => new HostedCluster(chart, name, { ...HOSTED, ...own(name) }).addNodePool('more')),
    );
    expect(all('Role').map(({ metadata }) => metadata)).toEqual([wanted]);
    const { clusters } = generated(names.map((name) => entry(name, own(name))));
    for (const { objects } of clusters)
      expect(load(objects.find(({ object }) => object.kind === 'Role').yaml).metadata).toEqual(wanted);
  });

  test('a label that the API server refuses is refused', () => {
    expect(errorOf(() => hosted({ metadata: { labels: { 'a b': 'c' } } }))).toMatch(
      /metadata\.labels\.a b: .*not a valid key/,
    );
    expect(errorOf(() => hosted({ metadata: { labels: { owner: 'jo@example.com' } } }))).toMatch(/labels\.owner/);
  });
});

describe('objects as props', () => {
  test('a Secret, a Size and a Duration give what their strings do', () => {
    const { objects } = synth((chart) => {
      const [pullSecret, sshKey] = [Secret.fromSecretName(chart, 'a', 'pull'), { name: 'ssh' }];
      const nodePools = [{ name: 'a', memory: Size.gibibytes(16), nodeDrainTimeout: Duration.minutes(90) }];
      new HostedCluster(chart, 'blue', {
        ...HOSTED,
        pullSecret,
        sshKey,
        etcd: { size: Size.mebibytes(512) },
        nodePools,
      });
    });
    const nodePools = [{ name: 'a', memory: '16Gi', nodeDrainTimeout: '1h30m0s' }];
    expect(objects).toEqual(hosted({ pullSecret: 'pull', sshKey: 'ssh', etcd: { size: '512Mi' }, nodePools }).objects);
  });

  test('so do a storage class, a VM class and an existing CA', () => {
    const objectsWith = (name) => [
      made(HostedCluster, { ...HOSTED, nodePools: [{ name: 'a', storageClass: name }] }).objects,
      made(VksCluster, { ...VKS, vmClass: name, storageClass: name }).objects,
      CaBundle.existing(name).existingName,
    ];
    expect(objectsWith({ name: 'fast' })).toEqual(objectsWith('fast'));
  });

  test("a provider's ApiObject is a reference", () => {
    const { one } = synth((chart) => {
      const { name, ...type } = EXTERNAL.infrastructureRef;
      const infrastructureRef = new ApiObject(chart, 'own', { ...type, metadata: { name } });
      new KubeadmCluster(chart, 'red', { ...KUBEADM, platform: { ...EXTERNAL, infrastructureRef } });
    });
    expect(one('Cluster').spec.infrastructureRef).toMatchObject({ kind: 'Metal3Cluster', name: 'own' });
  });

  test('a Secret of another namespace is refused', () => {
    const chart = Testing.chart();
    const pullSecret = new Secret(chart, 'pull', { metadata: { namespace: 'shop' } });
    expect(errorOf(() => new HostedCluster(chart, 'blue', { ...HOSTED, pullSecret }))).toMatch(
      /pullSecret: .*shop.*clusters/,
    );
  });
});

describe('addNodePool', () => {
  const pool = { replicas: 1, nodeLabels: { tier: 'gpu' }, taints: [TAINT] };

  test.each(KINDS)('on a %s gives what the prop gives, and keeps the default pool', (_, Kind, props) => {
    const added = made(Kind, props, (cluster) => cluster.addNodePool('gpu', pool)).objects;
    const nodePools = [{ name: 'workers' }, { name: 'gpu', ...pool }];
    expect(byName(added)).toEqual(byName(made(Kind, { ...props, nodePools }).objects));
    const before = made(Kind, props).objects;
    if (Kind === VksCluster) added[0].spec.topology.workers.machineDeployments.pop();
    expect(added.slice(0, before.length)).toEqual(before);
  });

  test.each(KINDS)('on a %s keeps patches and labels, and the props as they were given', (_, Kind, props) => {
    const given = { ...props, nodePools: [], metadata: { labels: { ring: 'a' } } };
    const { objects } = made(Kind, given, (cluster) => {
      cluster.apiObject.addJsonPatch(JsonPatch.add('/spec/paused', true));
      cluster.metadata.addLabel('own', 'b');
      given.metadata.labels.ring = 'changed';
      cluster.addNodePool('late', { replicas: 7 });
    });
    expect(objects[0]).toMatchObject({ metadata: { labels: { ring: 'a', own: 'b' } }, spec: { paused: true } });
    expect(JSON.stringify(objects)).toContain('"replicas":7');
    expect(given.nodePools).toEqual([]);
  });

  test('an error names the call, and leaves the cluster as it was', () => {
    const { objects } = made(HostedCluster, HOSTED, (cluster) => {
      expect(errorOf(() => cluster.addNodePool('gpu', { taints: [{ key: 'a', efect: 'NoSchedule' }] }))).toMatch(
        /blue"\.addNodePool\("gpu"\) has[^]*- taints\[0\]\.efect: [^]*Did you mean effect/,
      );
      expect(errorOf(() => cluster.addNodePool('workers'))).toContain('nodePools: []');
      expect(errorOf(() => cluster.addNodePool('a', { replicas: Lazy.any({ produce: () => 1 }) }))).toMatch(
        /replicas: This is a Lazy/,
      );
    });
    expect(objects).toEqual(hosted().objects);
  });

  test.each([
    ['4.20.4', true],
    ['4.17.0', true],
    ['4.20.5', false],
    ['4.21.0', false],
    ['5.0.0', false],
  ])('a pool of %s under 4.20.4 is accepted: %s', (version, isAccepted) => {
    const image = release(version);
    for (const options of [{ releaseImage: image }, { overrides: { spec: { release: { image } } } }]) {
      const add = () => made(HostedCluster, HOSTED, (cluster) => cluster.addNodePool('a', options));
      if (isAccepted) expect(add().all('NodePool')[1].spec.release.image).toBe(image);
      else expect(errorOf(add)).toMatch(/- releaseImage: .*\[pool-release\]/);
    }
  });

  test('a pool that is too far behind still runs, so it only draws a warning', () => {
    const use = (cluster) => {
      cluster.addNodePool('a', { releaseImage: release('4.16.9') });
      expect(cluster.findings).toContainEqual(expect.objectContaining({ rule: 'pool-release', severity: 'warning' }));
    };
    expect(made(HostedCluster, HOSTED, use).all('NodePool')).toHaveLength(2);
  });

  test('the rules see a patch of an added pool', () => {
    const patch = JsonPatch.replace('/spec/release/image', release('4.22.0'));
    const use = (cluster) => cluster.addNodePool('a').apiObject.addJsonPatch(patch);
    expect(errorOf(() => made(HostedCluster, HOSTED, use))).toContain('[pool-release]');
  });

  test('addMachineConfig changes its own pool alone, and keeps the text of a file', () => {
    const content = 'a: "b"\n%ü\n';
    const { objects } = made(HostedCluster, HOSTED, (cluster) => {
      const gpu = cluster.addNodePool('gpu', { overrides: { spec: { replicas: Lazy.any({ produce: () => 9 }) } } });
      cluster.addNodePool('later');
      gpu.addMachineConfig('a', { kernelArguments: ['quiet'], files: [{ path: '/etc/a', content }] });
      gpu.addMachineConfig('b', { units: [{ name: 'b.service', content: '[Unit]\n' }] });
      expect(errorOf(() => gpu.addMachineConfig('a', {}))).toMatch(
        /addMachineConfig\("a"\)[^]*- name: An earlier item has the same name/,
      );
    });
    const found = byName(objects);
    expect(found).toMatchObject(byName(hosted().objects));
    expect(found['NodePool/blue-later'].spec.config).toBeUndefined();
    expect(found['NodePool/blue-gpu'].spec).toMatchObject({
      replicas: 9,
      config: [{ name: 'blue-gpu-a' }, { name: 'blue-gpu-b' }],
    });
    const { kind, spec } = load(found['ConfigMap/blue-gpu-a'].data.config);
    expect([kind, spec.kernelArguments]).toEqual(['MachineConfig', ['quiet']]);
    const [{ mode, contents }] = spec.config.storage.files;
    expect([mode, Buffer.from(contents.source.split(',')[1], 'base64').toString()]).toEqual([420, content]);
  });

  test('two MachineConfigs whose ConfigMaps would have one name are refused', () => {
    const use = (cluster) => {
      cluster.addNodePool('a').addMachineConfig('b-c', {});
      cluster.addNodePool('a-b').addMachineConfig('c', {});
    };
    expect(errorOf(() => made(HostedCluster, HOSTED, use))).toContain(
      'ConfigMap clusters/blue-a-b-c, with different content',
    );
  });

  test.each(['v1beta1', 'v1beta2'])('in %s a label goes to the kubelet only if that may set it', (capiVersion) => {
    const nodeLabels = { tier: 'gpu', 'node-role.kubernetes.io/gpu': '' };
    const kubeletExtraArgs = { 'node-labels': 'own=1' };
    const { one } = kubeadm({ capiVersion, nodePools: [{ name: 'a', nodeLabels, kubeletExtraArgs, taints: [TAINT] }] });
    const { nodeRegistration } = one('KubeadmConfigTemplate').spec.template.spec.joinConfiguration;
    expect(JSON.stringify(nodeRegistration.kubeletExtraArgs)).toContain('"own=1,tier=gpu"');
    expect(nodeRegistration.taints).toEqual([TAINT]);
    const { selector, template } = one('MachineDeployment').spec;
    expect(template.metadata.labels).toEqual({ ...selector.matchLabels, 'node-role.kubernetes.io/gpu': '' });
    expect(errorOf(() => kubeadm({ nodePools: [{ name: 'a', nodeLabels: { 'kubernetes.io/role': 'a' } }] }))).toContain(
      'reserves',
    );
  });
});

describe('a VKS pool', () => {
  const poolOf = (props, pool) =>
    vks({ ...props, nodePools: [{ name: 'a', ...pool }] }).one('Cluster').spec.topology.workers.machineDeployments[0];
  const variablesOf = (...given) =>
    Object.fromEntries(poolOf(...given).variables.overrides.map(({ name, value }) => [name, value]));
  const [harbor, own] = ['harbor', 'own'].map((name) => ({ caCert: { secretRef: { name, key: 'ca' } } }));
  const osConfiguration = { ntp: { servers: ['a'] }, trust: { additionalTrustedCAs: [harbor] } };

  test.each([
    ['variables', { variables: { osConfiguration } }],
    [
      'overrides',
      { overrides: { spec: { topology: { variables: [{ name: 'osConfiguration', value: osConfiguration }] } } } },
    ],
  ])("that overrides NTP keeps the CA of the cluster's %s", (_, props) => {
    const found = variablesOf(props, { variables: { osConfiguration: { ntp: { servers: ['b'] } } } }).osConfiguration;
    expect(found).toMatchObject({ ntp: { servers: ['b'] }, systemProxy: { http: PROXY_URL } });
    expect(found.trust.additionalTrustedCAs).toEqual([harbor, expect.anything()]);
  });

  test("adds its CAs to the cluster's, and drops what it sets to null", () => {
    const variables = { osConfiguration: { ntp: null, trust: { additionalTrustedCAs: [own, harbor] } } };
    expect(variablesOf({ proxy: undefined, variables: { osConfiguration } }, { variables })).toEqual({
      osConfiguration: { trust: { additionalTrustedCAs: [harbor, own] } },
    });
  });

  test('has its labels and taints where its class takes them', () => {
    const pool = { nodeLabels: { a: 'b' }, taints: [TAINT] };
    expect(variablesOf({ variables: { node: { labels: { c: 'd' } } } }, pool)).toEqual({
      node: { labels: { a: 'b', c: 'd' }, taints: [TAINT] },
    });
    expect(variablesOf({ clusterClass: 'tanzukubernetescluster' }, pool)).toEqual({
      nodePoolLabels: [{ key: 'a', value: 'b' }],
      nodePoolTaints: [TAINT],
    });
  });

  test("has its own node image or the cluster's, beside the autoscaler's bounds", () => {
    const key = 'run.tanzu.vmware.com/resolve-os-image';
    const props = { nodeImage: { os: 'ubuntu', version: '24.04' } };
    expect(vks(props).one('Cluster').spec.topology.controlPlane.metadata.annotations[key]).toBe(
      'os-name=ubuntu,os-version=24.04',
    );
    const { annotations } = poolOf(props, { nodeImage: { os: 'photon' }, autoScaling: { min: 1, max: 2 } }).metadata;
    expect([annotations[key], Object.keys(annotations).length]).toEqual(['os-name=photon', 3]);
  });
});

describe('identity providers', () => {
  test.each([true, false])(
    'with direct: %s the host is in the list, also for pods that were configured before',
    (direct) => {
      const { one, all } = made(HostedCluster, HOSTED, (cluster, chart) => {
        include(chart, [deployment()]);
        new WorkloadProxy(chart, 'pods', { cluster }).applyTo(chart);
        new WorkloadProxyPatch(chart, 'patch', { cluster, target: { name: 'a', namespace: 'b', containers: ['c'] } });
        findingsOf(chart);
        cluster.addIdentityProvider('sso', { ...SSO, direct, ca: CaBundle.fromFile(NEXT_CA) });
      });
      const { proxy: block, oauth } = one('HostedCluster').spec.configuration;
      const lists = [
        block.noProxy,
        ...all('Deployment').map(({ spec }) => envOf(spec.template.spec.containers[0]).NO_PROXY),
      ];
      expect(lists.map((list) => goes(list, 'sso.example.org'))).toEqual(Array(3).fill(direct ? 'direct' : 'proxy'));
      const [{ openID }] = oauth.identityProviders;
      expect(openID).toMatchObject({ clientID: 'blue', clientSecret: { name: 'oidc' }, issuer: SSO.issuer });
      expect(all('ConfigMap').find(({ metadata }) => metadata.name === openID.ca.name).data).toEqual({
        'ca.crt': read(NEXT_CA),
      });
    },
  );

  test('a pinned list that lacks a direct one draws a warning', () => {
    const pinnedNoProxy = hosted().construct.noProxy.toString();
    const { construct } = hosted({ pinnedNoProxy, identityProviders: [{ name: 'sso', ...SSO, direct: true }] });
    expect(construct.findings.filter(({ severity }) => severity === 'warning').map(({ message }) => message)).toEqual([
      expect.stringContaining('sso.example.org'),
    ]);
  });

  test('a fleet file gives the CA as a path, and is told of a misspelt key', () => {
    const identityProviders = [{ name: 'sso', ...SSO, ca: 'ca.pem' }];
    const { objects } = synth((chart) => Fleet.fromFile(chart, 'fleet', fleetOf([entry('a', { identityProviders })])));
    expect(objects.find(({ data }) => data?.['ca.crt']).data['ca.crt']).toBe(read(CA_FILE));
    const oauth = { identityProvidrs: 7 };
    const { diagnostics } = generated([
      entry('a', { configuration: { oauth } }),
      entry('b', { overrides: { spec: { configuration: { oauth } } } }),
    ]);
    expect(diagnostics.filter(({ severity }) => severity === 'error').map(({ prop }) => prop.at(-1))).toEqual([
      'identityProvidrs',
      'identityProvidrs',
    ]);
  });

  test('a GitHub provider that admits everyone is refused', () => {
    const identityProviders = [{ name: 'a', type: 'GitHub', clientId: 'a', clientSecret: 'b' }];
    expect(errorOf(() => hosted({ identityProviders }))).toContain('organizations');
  });
});

describe('attributes', () => {
  test.each([proxy, undefined])('of a hosted cluster, with the defaults filled in', (given) => {
    const { construct, one } = hosted({ proxy: given, baseDomain: undefined });
    expect(construct.appsDomain).toBe('apps.blue.apps.mgmt.example.com');
    expect(construct.apiUrl).toBe('https://api.blue.example.com:6443');
    expect(construct.controlPlaneNamespace).toBe('clusters-blue');
    expect(construct.network).toEqual({
      pods: ['10.132.0.0/14'],
      services: ['172.31.0.0/16'],
      machines: ['10.128.0.0/14'],
      loadBalancers: [],
      serviceDomain: 'cluster.local',
    });
    expect(construct.trustedCa?.apiObject.toJson()).toEqual(one('ConfigMap'));
    expect(construct.trustedCa?.name).toBe(one('HostedCluster').spec.configuration?.proxy.trustedCA.name);
  });

  test('follow a patch, and serve a Lazy of the same cluster', () => {
    const { construct, one } = synth((chart) => {
      const annotations = { console: Lazy.any({ produce: () => cluster.appsDomain }) };
      const cluster = new HostedCluster(chart, 'blue', { ...HOSTED, overrides: { metadata: { annotations } } });
      cluster.apiObject.addJsonPatch(JsonPatch.add('/spec/dns/baseDomain', 'corp.example.com'));
      return cluster;
    });
    expect(construct.appsDomain).toBe('apps.blue.corp.example.com');
    expect(one('HostedCluster').metadata.annotations.console).toBe('apps.blue.corp.example.com');
  });

  test('an appsDomain that is unknown throws, and does not print as undefined', () => {
    const { construct } = hosted({ proxy: undefined, baseDomain: undefined, managementAppsDomain: undefined });
    expect(errorOf(() => construct.appsDomain)).toContain('baseDomain or managementAppsDomain');
  });

  test('of VKS and kubeadm', () => {
    const { construct, one } = vks();
    expect([construct.apiHost, construct.network.loadBalancers]).toEqual([undefined, ['10.20.30.0/24']]);
    expect(one('Secret').data).toHaveProperty([construct.trustedCa.key]);
    expect(kubeadm().construct.apiUrl).toBe('https://10.20.40.10:6443');
  });

  test.each(KINDS)('a WorkloadProxy takes the networks and the CA of a %s', (_, Kind, props) => {
    const network = { ...props.network, pods: ['10.8.0.0/16'], services: ['10.9.0.0/16'] };
    const { one } = made(Kind, { ...props, network }, (cluster, chart) => {
      include(chart, [deployment()]);
      new WorkloadProxy(chart, 'pods', { cluster, additionalNoProxy: 'own.test' }).applyTo(chart);
    });
    const env = envOf(one('Deployment').spec.template.spec.containers[0]);
    expect(env).toMatchObject({ HTTPS_PROXY: PROXY_URL, NODE_EXTRA_CA_CERTS: expect.any(String) });
    expect(env.NO_PROXY.split(',')).toEqual(
      expect.arrayContaining(['10.8.0.0/16', '10.9.0.1', 'own.test', ...network.machines]),
    );
  });

  test('a WorkloadProxy refuses a cluster without a proxy', () => {
    const use = (cluster, chart) => new WorkloadProxy(chart, 'pods', { cluster });
    expect(errorOf(() => made(HostedCluster, { ...HOSTED, proxy: undefined }, use))).toContain('has no proxy');
  });
});

describe('hub', () => {
  const own = (name) => ({ ...AGENT, managementAppsDomain: undefined, apiServer: { host: `api.${name}.test` } });

  test('gives its domain, and alone lists its clusters', () => {
    const app = Testing.app();
    const one = new HubProxy(new Chart(app, 'one'), 'hub', { proxy, appsDomain: 'apps.one.test' });
    const other = new HubProxy(new Chart(app, 'other'), 'hub', { proxy });
    one.applyTo(new Construct(app, 'empty'));
    const cluster = new HostedCluster(new Construct(new Chart(app, 'a'), 'blue'), 'Resource', {
      ...own('blue'),
      hub: one,
    });
    expect([cluster.name, one.clusters, other.clusters]).toEqual(['blue', [cluster], []]);
    expect(cluster.metadata.toJson().annotations['cdk8s-noproxy/management-apps-domain']).toBe('apps.one.test');
    expect([one, other].map((hub) => goes(hub.apiObject.toJson().spec.noProxy, 'api.blue.test'))).toEqual([
      'direct',
      'proxy',
    ]);
  });

  test('serves a cluster of another app that names it', () => {
    const [own, other] = [Testing.chart(), Testing.chart()];
    const hub = new HubProxy(own, 'hub', { proxy, appsDomain: HOSTED.managementAppsDomain });
    const cluster = new HostedCluster(other, 'far', { ...HOSTED, hub });
    expect(hub.clusters).toEqual([cluster]);
  });

  test('follows a patch that comes after its list was read', () => {
    const chart = Testing.chart();
    const hub = new HubProxy(chart, 'hub', { proxy, appsDomain: 'apps.one.test' });
    const { apiObject } = new HostedCluster(chart, 'blue', { ...own('blue'), hub });
    for (const host of ['a.test', 'b.test']) {
      expect(goes(hub.noProxy, host)).toBe('proxy');
      apiObject.addJsonPatch(JsonPatch.add('/spec/services/0/servicePublishingStrategy/nodePort/address', host));
      expect(goes(hub.noProxy, host)).toBe('direct');
    }
  });

  test('refuses another domain, and a second cluster of one name in another chart', () => {
    const app = Testing.app();
    const hub = new HubProxy(new Chart(app, 'hub'), 'hub', { proxy, appsDomain: 'apps.one.test' });
    const add = (id, props) => new HostedCluster(new Chart(app, id), 'cluster', { ...props, hub });
    expect(errorOf(() => add('a', HOSTED))).toContain('Leave managementAppsDomain out');
    add('b', own('b'));
    expect(errorOf(() => add('c', own('c')))).toContain('b/cluster makes');
  });
});

test('diff tells what the typed props do, and that a new pool rolls nothing', () => {
  const pool = (own) => ({ nodePools: [{ name: 'workers', ...own }] });
  const operatorhub = { disableAllDefaultSources: true };
  const impact = (make, props, base = {}) => {
    const [before, after] = [base, { ...base, ...props }].map((each) => openInventory(make(each).objects));
    return diffManifests(before, after, {})
      .map((change) => change.impact)
      .join();
  };
  for (const make of [hosted, vks, kubeadm]) {
    expect(impact(make, { nodePools: [{ name: 'workers' }, { name: 'more', taints: [TAINT] }] })).toBe('none');
    expect(impact(make, { syncWave: 1, metadata: { labels: { a: 'b' } } })).toBe('none');
  }
  expect(impact(hosted, pool({ machineConfigs: [{ name: 'a' }] }))).toBe('rolls-nodes');
  expect(impact(hosted, { etcd: { storageClass: 'a' } })).toBe('not-delivered');
  expect(impact(hosted, { configuration: { operatorhub } })).toBe('none');
  expect(impact(hosted, { configuration: { operatorhub } }, { olmCatalogPlacement: 'guest' })).toBe('not-delivered');
  for (const make of [vks, kubeadm]) expect(impact(make, pool({ taints: [TAINT] }))).toBe('rolls-nodes');
});

test('concat gives one bundle in either order, and refuses one that is only referred to', () => {
  const next = CaBundle.fromFile(NEXT_CA);
  for (const both of [trustedCa.concat(next), next.concat(trustedCa, next)])
    expect(both.pem).toBe(CaBundle.fromFile(CA_FILE, NEXT_CA).pem);
  expect(errorOf(() => next.concat(CaBundle.existing('own')))).toContain('certificates themselves');
});

test('findingsOf has those of each construct under a scope, with its path', () => {
  const app = Testing.app();
  const [a, b] = ['a', 'b'].map((id) => new Chart(app, id));
  for (const chart of [a, b]) new HostedCluster(chart, 'blue', { ...HOSTED, network: {} });
  new WorkloadProxy(b, 'pods', { proxy, network: { services: ['10.96.0.0/12'] } });
  const paths = (scope) => [
    ...new Set(findingsOf(scope).flatMap(({ severity, construct }) => (severity === 'info' ? [] : construct))),
  ];
  expect([paths(a), paths(app)]).toEqual([['a/blue'], ['a/blue', 'b/blue', 'b/pods']]);
});
