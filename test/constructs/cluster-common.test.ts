import { ApiObject, App, Chart, JsonPatch, Lazy, Testing } from 'cdk8s';
import { CaBundle, HostedCluster, InputError, KubeadmCluster, VksCluster } from 'cdk8s-noproxy';
import {
  errorOf,
  goes,
  HOSTED,
  hosted,
  KUBEADM,
  KEPT,
  kubeadm,
  proxyWith,
  rulesOf,
  synth,
  VKS,
  vks,
} from '../support/clusters';
import { certificate } from '../support/files';

test('every problem is reported at once, and nothing that merely follows from one', () => {
  const message = errorOf(() =>
    hosted({
      name: 'Blue_1',
      relaseImage: 'x',
      apiServer: { host: 'https://api.blue.example.com', port: 70000 },
      network: { pods: ['10.128.0.0/14'], machines: ['10.128.0.0/16'], loadBalancers: ['10.9.9.9/24'] },
      nodePools: [{ name: 'a', replicas: '2' }],
    }),
  );
  expect(
    message
      .match(/^ {2}- [^:]+/gm)
      .map((line) => line.slice(4))
      .sort(),
  ).toEqual([
    'apiServer.host',
    'apiServer.port',
    'name',
    'network.loadBalancers[0]',
    'network.machines[0]',
    'nodePools[0].replicas',
    'relaseImage',
  ]);
  expect(message).toContain('Did you mean releaseImage?');
});

test('a missing endpoint is reported beside an unknown prop, unless that is its misspelling', () => {
  expect(errorOf(() => hosted({ apiServer: undefined, colour: 'blue' }))).toMatch(
    /2 problems[^]*colour[^]*apiServer\.host/,
  );
  expect(errorOf(() => hosted({ apiServer: { hots: 'api.example.com' } }))).toMatch(/1 problem[^]*Did you mean host\?/);
});

test.each([undefined, null, 'blue', {}])('the props %j get the list of what is required', (props) => {
  expect(errorOf(() => synth((chart) => new VksCluster(chart, 'green', props)))).toMatch(
    /clusterClass: This is required[^]*storageClass/,
  );
});

test("the name is the id, and the namespace the chart's", () => {
  const chart = new Chart(Testing.app(), 'chart', { namespace: 'fleet', labels: { team: 'a' } });
  const cluster = new HostedCluster(chart, 'blue', { ...HOSTED, namespace: undefined });
  expect(Testing.synth(chart).map(({ metadata }) => [metadata.namespace, metadata.labels])).toEqual(
    Array(3).fill(['fleet', { team: 'a' }]),
  );
  expect(ApiObject.of(cluster).name).toBe('blue');
});

test.each([
  [HostedCluster, HOSTED, 'NodePool'],
  [KubeadmCluster, KUBEADM, 'MachineDeployment'],
])(
  "case %#: the name, the namespace and the pools' objects are there for other constructs",
  (Kind, props, poolKind) => {
    const { construct, all } = synth((chart) => {
      const cluster = new Kind(chart, 'id', { ...props, name: 'shop', nodePools: [{ name: 'b' }, { name: 'a' }] });
      cluster.nodePools[1].addJsonPatch(JsonPatch.replace('/spec/replicas', 7));
      return cluster;
    });
    expect([construct.name, construct.namespace]).toEqual(['shop', props.namespace]);
    expect(all(poolKind).map(({ metadata, spec }) => [metadata.name, spec.replicas])).toEqual([
      ['shop-b', 2],
      ['shop-a', 7],
    ]);
  },
);

test('overrides are merged, and routes follow them', () => {
  const { one, construct } = hosted({
    overrides: {
      spec: { fips: Lazy.any({ produce: () => true }), configuration: { ingress: { domain: 'apps.example.org' } } },
    },
  });
  expect(one('HostedCluster').spec).toMatchObject({ fips: true, platform: { type: 'KubeVirt' } });
  expect(goes(construct.noProxy, 'console.apps.example.org')).toBe('direct');
});

test.each([
  [hosted, { overrides: { fips: true } }, 'overrides.fips', 'spec.fips'],
  [hosted, { overrides: { spec: { infraId: 'a' } } }, 'overrides.spec.infraId', 'infraID'],
  [hosted, { overrides: { spec: { ingress: {} } } }, 'overrides.spec.ingress', 'spec.configuration.ingress'],
  [
    hosted,
    { nodePools: [{ name: 'a', overrides: { spec: { autoRepair: true } } }] },
    'nodePools[0].overrides.spec.autoRepair',
    'spec.management.autoRepair',
  ],
  [vks, { overrides: { labels: { a: 'b' } } }, 'overrides.labels', 'metadata.labels'],
  [vks, { overrides: { metadata: { label: {} } } }, 'overrides.metadata.label', 'labels'],
  [
    kubeadm,
    { controlPlane: { overrides: { spec: { ntp: {} } } } },
    'controlPlane.overrides.spec.ntp',
    'spec.kubeadmConfigSpec.ntp',
  ],
  [
    kubeadm,
    { nodePools: [{ name: 'a', overrides: { replicas: 3 } }] },
    'nodePools[0].overrides.replicas',
    'spec.replicas',
  ],
])('case %#: an override that the object cannot have is refused', (kind, props, prop, meant) => {
  const message = errorOf(() => kind(props));
  expect(message).toContain(`- ${prop}: `);
  expect(message).toContain(
    `Did you mean ${meant}? To accept it instead, add acknowledge: { 'unknown-field': 'the reason' }`,
  );
  expect(kind({ ...props, acknowledge: { 'unknown-field': 'Our CRD has it.' } }).construct.findings).toEqual([]);
});

test('the rules run on the patched JSON', () => {
  const patched = (patch) => synth((chart) => new HostedCluster(chart, 'blue', HOSTED).apiObject.addJsonPatch(patch));
  expect(
    errorOf(() =>
      patched(JsonPatch.replace('/spec/services/0/servicePublishingStrategy/loadBalancer/hostname', 'api.example.org')),
    ),
  ).toMatch(/api\.example\.org:6443 through the proxy/);
  expect(patched(JsonPatch.add('/spec/fips', true)).one('HostedCluster').spec.fips).toBe(true);
  const annotated = (chart) =>
    new HostedCluster(chart, 'blue', HOSTED).apiObject.metadata.addAnnotation('cdk8s-noproxy/api-via', 'proxy');
  expect(errorOf(() => synth(annotated))).toMatch(/api-tunnel/);
});

test("an untouched object is what cdk8s's own toJson gives, in the same order", () => {
  const { apiObject } = kubeadm().construct;
  expect(JSON.stringify(apiObject.toJson())).toBe(JSON.stringify(ApiObject.prototype.toJson.call(apiObject)));
});

test('a pinned list is written byte for byte, and still checked', () => {
  const pinnedNoProxy = 'api.blue.example.com, .apps.mgmt.example.com,.apps.blue.example.com';
  const { one, construct } = hosted({ pinnedNoProxy });
  expect(one('HostedCluster').spec.configuration.proxy.noProxy).toBe(pinnedNoProxy);
  expect(construct.findings.filter(({ severity }) => severity === 'warning')).toMatchObject([
    { prop: 'pinnedNoProxy', message: expect.stringContaining('.corp.example.com') },
  ]);
});

test('a finding is accepted with a reason, which the manifest keeps', () => {
  const props = { network: undefined };
  expect(rulesOf(hosted(props).construct.findings)).toEqual(['unknown-destination']);
  const { construct, one } = hosted({ ...props, acknowledge: { 'unknown-destination': 'One node.' } });
  expect(construct.findings).toEqual([]);
  expect(one('HostedCluster').metadata.annotations['cdk8s-noproxy/acknowledge.unknown-destination']).toBe('One node.');
  expect(errorOf(() => hosted({ acknowledge: { 'api-tunnel': ' ' } }))).toMatch(
    /acknowledge\.api-tunnel: .* is not a reason/,
  );
  expect(hosted({ acknowledge: { 'api-tunel': 'x' } }).construct.findings[0].fix).toBe('Did you mean api-tunnel?');
});

test.each([
  [hosted, HOSTED, 'HostedCluster'],
  [vks, VKS, 'Cluster'],
  [kubeadm, KUBEADM, 'Cluster'],
])("case %#: a running cluster's network keeps its host bits, once they are acknowledged", (kind, base, object) => {
  const network = { ...base.network, pods: ['192.168.156.0/20'] };
  expect(errorOf(() => kind({ network }))).toMatch(/1 problem[^]*network\.pods\[0\]: .*\[host-bits\]\n.*acknowledge/);
  const { one, construct } = kind({ network, acknowledge: { 'host-bits': 'It runs with it.' } });
  expect(JSON.stringify(one(object).spec)).toContain('"192.168.156.0/20"');
  expect(String(construct.noProxy).split(',')).toContain('192.168.144.0/20');
  expect(construct.findings).toEqual([]);
});

describe('autoscaling', () => {
  const annotations = {
    'cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size': '1',
    'cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size': '5',
  };
  const autoScaling = { min: 1, max: 5 };
  const vksPool = (props) => vks(props).one('Cluster').spec.topology.workers.machineDeployments[0];
  const overrides = {
    spec: { topology: { workers: { machineDeployments: [{ name: 'a', metadata: { annotations } }] } } },
  };

  test('a pool gets the bounds, and no count that Git would keep setting back', () => {
    const nodePools = [{ name: 'a', autoScaling }];
    expect(vksPool({ nodePools })).toEqual({ class: 'node-pool', name: 'a', metadata: { annotations } });
    const { metadata, spec } = kubeadm({ nodePools }).one('MachineDeployment');
    expect([metadata.annotations, spec.replicas]).toEqual([{ ...annotations, ...KEPT }, undefined]);
  });

  test('bounds in the overrides drop the default count, and are refused beside a given one', () => {
    expect(vksPool({ nodePools: [{ name: 'a' }], overrides }).replicas).toBeUndefined();
    expect(errorOf(() => vks({ nodePools: [{ name: 'a', replicas: 3 }], overrides }))).toMatch(/autoscaled-replicas/);
    const { spec } = hosted({ nodePools: [{ name: 'a', overrides: { spec: { autoScaling } } }] }).one('NodePool');
    expect([spec.autoScaling, spec.replicas]).toEqual([autoScaling, undefined]);
  });

  test.each([[hosted], [vks], [kubeadm]])('case %#: bounds that cannot hold are refused', (kind) => {
    const nodePools = [
      { name: 'a', autoScaling, replicas: 2 },
      { name: 'b', autoScaling: { min: 3, max: 2 } },
    ];
    expect(errorOf(() => kind({ nodePools }))).toMatch(/2 problems[^]*exclude each other[^]*min is greater/);
  });
});

test('expired certificates and those that are no CA are named', () => {
  const withCa = (...names) => ({ proxy: proxyWith({ trustedCa: CaBundle.fromPem(names.map(certificate)) }) });
  expect(errorOf(() => vks(withCa('expired')))).toMatch(
    /proxy\.trustedCa: .*"Corp Example Proxy CA 2020" expired on 2025-03-01/,
  );
  expect(rulesOf(kubeadm(withCa('expired', 'next-ca')).construct.findings)).toEqual(['ca-expiry']);
  expect(() => hosted(withCa('leaf'))).toThrow('None of the certificates is a CA');
  expect(hosted(withCa('leaf', 'next-ca')).construct.findings[0].message).toMatch(/"proxy\.example\.com" is not a CA/);
});

test('clusters and hashed objects are not pruned, unless that is turned off', () => {
  const kept = ({ objects }) =>
    objects
      .filter(
        ({ metadata }) =>
          metadata.annotations?.['kustomize.toolkit.fluxcd.io/prune'] === 'disabled' &&
          metadata.annotations['argocd.argoproj.io/sync-options'].includes('Prune=false'),
      )
      .map(({ kind }) => kind);
  expect(kept(hosted())).toEqual(['HostedCluster', 'NodePool', 'ConfigMap']);
  expect(kept(vks())).toEqual(['Cluster', 'Secret']);
  expect(kept(kubeadm())).toEqual(
    expect.arrayContaining(['Cluster', 'KubeadmConfigTemplate', 'VSphereMachineTemplate']),
  );
  expect([hosted, vks, kubeadm].flatMap((kind) => kept(kind({ preventPruning: false })))).toEqual([]);
});

test('Argo CD passes over an old object exactly where its name has a hash', () => {
  const login = { proxy: proxyWith({ credentials: { placeholder: '${LOGIN}' } }) };
  const named = { trustedCaName: 'ours' };
  const results = [
    hosted(),
    hosted(named),
    vks(),
    vks(named),
    vks({ clusterClass: 'tanzukubernetescluster' }),
    kubeadm(login),
  ];
  for (const { metadata } of results.flatMap(({ objects }) => objects)) {
    const ignored = metadata.annotations?.['argocd.argoproj.io/compare-options'] === 'IgnoreExtraneous';
    expect([metadata.name, ignored]).toEqual([metadata.name, /-[0-9a-f]{8}$/.test(metadata.name)]);
  }
});

test('within a chart equal objects are written once, and different ones of one name are refused', () => {
  const pair = (second, inOneChart) => {
    const app = new App();
    const shared = { ...HOSTED, platform: { type: 'Agent' }, trustedCaName: 'site-ca' };
    const chart = new Chart(app, 'a');
    new HostedCluster(chart, 'a', shared);
    new HostedCluster(inOneChart ? chart : new Chart(app, 'b'), 'b', { ...shared, ...second });
    return app.synthYaml().match(/(?<=^kind: )(Role|ConfigMap)/gm);
  };
  const otherCa = { proxy: proxyWith({ trustedCa: CaBundle.fromPem(certificate('next-ca')) }) };
  expect(pair({}, true)).toEqual(['Role', 'ConfigMap']);
  expect(errorOf(() => pair(otherCa, true))).toMatch(/both make ConfigMap clusters\/site-ca/);
  for (const second of [{}, otherCa]) expect(pair(second, false)).toEqual(['Role', 'ConfigMap', 'Role', 'ConfigMap']);
});

test('props are not changed, and not shared with the output', () => {
  const variables = { osConfiguration: { ntp: { servers: ['ntp.example.com'] } } };
  vks({ variables, network: VKS.network });
  expect(variables).toEqual({ osConfiguration: { ntp: { servers: ['ntp.example.com'] } } });
});

test("bad input is told from a bug by its class, and names the caller's line and no other", () => {
  for (const work of [
    () => hosted({ releaseImage: 7 }),
    () => CaBundle.fromPem('none'),
    () => proxyWith({ httpProxy: 'a b' }),
  ]) {
    expect(work).toThrow(InputError);
    try {
      work();
    } catch ({ message, stack }) {
      expect(stack.slice(message.length)).toMatch(
        /^\n {2}Called from .*test.(support.clusters|constructs.cluster-common.test)\.ts:\d+:\d+\)?$/,
      );
    }
  }
});

test.each([
  ['hosted', HostedCluster, HOSTED, ['/spec/configuration/proxy/trustedCA', '/spec/additionalTrustBundle']],
  ['VKS', VksCluster, VKS, ['/spec/topology/variables/2/value/trust']],
])('a patch that removes the CA of a %s cluster is reported', (_, Cluster, props, paths) => {
  const cluster = new Cluster(Testing.chart(), 'a', props);
  expect(cluster.findings).toEqual([]);
  cluster.apiObject.addJsonPatch(...paths.map((path) => JsonPatch.remove(path)));
  const errors = cluster.findings.filter(({ severity }) => severity === 'error');
  expect(errors).toMatchObject([{ messageId: 'ca-removed', prop: 'proxy.trustedCa' }]);
});

test.each([hosted, vks, kubeadm])("a pool's full name may have 63 characters, and not 64", (make) => {
  const withPool = (length) => make({ name: 'abc', nodePools: [{ name: 'p'.repeat(length - 'abc-'.length) }] });
  expect(withPool(63).construct.findings).toEqual([]);
  expect(errorOf(() => withPool(64))).toMatch(/nodePools\[0\]\.name: .*63 characters/);
});

test("an autoscaler's min may equal its max, and not pass it", () => {
  const scaled = (min) => hosted({ nodePools: [{ name: 'a', autoScaling: { min, max: 3 } }] });
  expect(scaled(3).one('NodePool').spec.autoScaling).toEqual({ min: 3, max: 3 });
  expect(errorOf(() => scaled(4))).toContain('nodePools[0].autoScaling');
});

test("a pinned list is the cluster's, and its InfraEnv derives its own", () => {
  const agent = { platform: { type: 'Agent', infraEnv: true }, network: { machines: ['10.20.40.0/24'] } };
  const pinnedNoProxy = `${hosted(agent).construct.noProxy},pinned.test`;
  const { one } = hosted({ ...agent, pinnedNoProxy });
  expect(one('HostedCluster').spec.configuration.proxy.noProxy).toBe(pinnedNoProxy);
  expect(one('InfraEnv').spec.proxy).toEqual(hosted(agent).one('InfraEnv').spec.proxy);
});

test("a patch of a pool is audited as one of the cluster's own object is", () => {
  const cluster = new HostedCluster(Testing.chart(), 'a', HOSTED);
  cluster.nodePools[0].addJsonPatch(JsonPatch.add('/spec/autoScaling', { min: 1, max: 2 }));
  expect(rulesOf(cluster.findings)).toEqual(['autoscaled-replicas']);
});
