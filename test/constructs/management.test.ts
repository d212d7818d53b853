/** Cluster API's controllers. Names and namespaces are those of each provider's config/default. */
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { JsonPatch } from 'cdk8s';
import {
  checkManifests,
  ClusterProxy,
  Fleet,
  HostedCluster,
  KubeadmCluster,
  ManagementProxy,
  VksCluster,
  WorkloadProxy,
} from 'cdk8s-noproxy';
import { loadAll } from 'js-yaml';
import { cli, cliJson } from '../support/cli';
import {
  deployment,
  envOf,
  errorOf,
  EXTERNAL,
  goes,
  HOSTED,
  include,
  KUBEADM,
  kubeadm,
  proxy,
  PROXY_URL,
  proxyWith,
  synth,
  toEnv,
  VKS,
} from '../support/clusters';
import { asInput, asYaml } from '../support/commands';
import { read, scratch } from '../support/files';
import { controller, entry, managedFleet, managerOf } from '../support/management';

const network = { services: ['10.97.0.0/16'] };
const PROPS = { proxy, network, providers: ['cluster-api'] };
const listOf = (object) => envOf(managerOf(object)).NO_PROXY;
const ways = (list, ...hosts) => hosts.map((host) => goes(list, host));
const managed = (clusters, props = {}) =>
  synth((chart) => {
    const construct = new ManagementProxy(chart, 'management', { ...PROPS, ...props });
    clusters(chart);
    return construct;
  });
const red = (chart, props = {}) => new KubeadmCluster(chart, 'red', { ...KUBEADM, ...props });

const capi = (group, kind, name, spec) => ({
  apiVersion: `${group}cluster.x-k8s.io/v1beta1`,
  kind,
  metadata: { name, namespace: 'team-c' },
  spec,
});
const on = (kind, spec, more = {}) => [
  capi('', 'Cluster', 'own', {
    infrastructureRef: { apiVersion: 'infrastructure.cluster.x-k8s.io/v1beta1', kind, name: 'own' },
    controlPlaneRef: { apiVersion: 'controlplane.cluster.x-k8s.io/v1beta1', kind: 'RKE2ControlPlane', name: 'own' },
    ...more,
  }),
  capi('infrastructure.', kind, 'own', spec),
];
const controlPlaneEndpoint = { host: '10.30.0.5', port: 6443 };
const provider = (spec = {}) => ({
  apiVersion: 'operator.cluster.x-k8s.io/v1alpha2',
  kind: 'InfrastructureProvider',
  metadata: { name: 'vsphere', namespace: 'capv-system' },
  spec: { version: 'v1.14.0', ...spec },
});

describe('the list', () => {
  test('covers the clusters that are added later, and not those of another manager', () => {
    const { one, objects } = managed((chart) => {
      red(chart);
      new VksCluster(chart, 'green', VKS);
      new HostedCluster(chart, 'blue', { ...HOSTED, apiServer: { host: 'api.blue.example.org' } });
    });
    const hosts = ['10.20.40.10', 'vcenter.example.net', '10.97.0.1', '10.20.30.7', 'api.blue.example.org'];
    expect(ways(listOf(one('Deployment')), ...hosts)).toEqual(['direct', 'direct', 'direct', 'proxy', 'proxy']);
    expect(checkManifests(objects).filter(({ object }) => object.kind === 'Deployment')).toEqual([]);
  });

  const clouds = { 'clouds.yaml': 'clouds: { site: { auth: { auth_url: "https://keystone.example.net:5000/v3" } } }' };
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'clouds', namespace: 'team-c' },
    stringData: clouds,
  };
  const variables = [
    { name: 'apiServerEndpoint', value: '10.30.0.5' },
    { name: 'vcenter', value: { server: 'vc.example.net' } },
  ];
  const ref = { apiVersion: 'infrastructure.cluster.x-k8s.io/v1beta1', kind: 'VSphereClusterTemplate' };
  const definition = {
    selector: { ...ref, matchResources: { infrastructureCluster: true } },
    jsonPatches: [{ op: 'add', path: '/spec/template/spec/controlPlaneEndpoint', valueFrom: { variable: 'vip' } }],
  };
  const ownClass = [
    capi('', 'Cluster', 'own', {
      topology: { class: 'site', variables: [{ name: 'vip', value: { host: '10.30.0.6', port: 6443 } }] },
    }),
    capi('', 'ClusterClass', 'site', {
      infrastructure: { ref: { ...ref, name: 'site' } },
      variables: [{ name: 'vip' }],
      patches: [{ name: 'vip', definitions: [definition] }],
    }),
    capi('infrastructure.', ref.kind, 'site', { template: { spec: { server: 'vc.example.net' } } }),
  ];
  test.each([
    [
      'RKE2 on Nutanix',
      on('NutanixCluster', { controlPlaneEndpoint, prismCentral: { address: 'prism.example.net' } }),
      ['10.30.0.5', 'prism.example.net'],
    ],
    ['a class of its own', ownClass, ['10.30.0.6', 'vc.example.net']],
    ['AWS', on('AWSCluster', { region: 'eu-west-1' }), ['own-apiserver-1.eu-west-1.elb.amazonaws.com']],
    [
      'OpenStack',
      [
        ...on('OpenStackCluster', {
          apiServerFloatingIP: '10.30.0.5',
          identityRef: { name: 'clouds', cloudName: 'site' },
        }),
        secret,
      ],
      ['10.30.0.5', 'keystone.example.net'],
    ],
    [
      'a class',
      [capi('', 'Cluster', 'own', { topology: { class: 'tkg-vsphere-default', variables } })],
      ['10.30.0.5', 'vc.example.net'],
    ],
  ])('covers %s', (_, objects, hosts) => {
    const list = listOf(managed((chart) => include(chart, objects)).one('Deployment'));
    expect(hosts.filter((host) => goes(list, host) !== 'direct')).toEqual([]);
    expect(goes(list, 'ec2.eu-west-1.amazonaws.com')).toBe('proxy');
  });

  const WITHOUT = { proxy: undefined, platform: EXTERNAL, apiServer: undefined, network: undefined };

  test('covers the range of a cluster without a proxy', () => {
    const { one } = managed((chart) => red(chart, { ...WITHOUT, network: { loadBalancers: ['10.31.0.0/24'] } }));
    expect(goes(listOf(one('Deployment')), '10.31.0.77')).toBe('direct');
  });

  test('covers what a later ClusterProxy tells of a cluster', () => {
    const { objects } = kubeadm(WITHOUT);
    const { one } = managed((chart) => {
      include(chart, objects);
      const own = { proxy, apiServer: { host: 'api.own.example.org' }, network: { machines: ['10.32.0.0/24'] } };
      new ClusterProxy(chart, 'proxy', own).applyTo(chart);
    });
    expect(goes(listOf(one('Deployment')), 'api.own.example.org')).toBe('direct');
  });

  test('is refused while an endpoint is unknown, unless that cluster acknowledges it', () => {
    expect(errorOf(() => managed((chart) => red(chart, WITHOUT)))).toMatch(/API server of red[^]*apiServer\.host/);
    const acknowledge = { 'unknown-destination': 'It is public.' };
    expect(managed((chart) => red(chart, { ...WITHOUT, acknowledge })).construct.findings).toEqual([]);
  });

  test('draws a warning while Keystone is unknown', () => {
    const warn = jest.spyOn(console, 'warn').mockImplementation(() => undefined);
    const objects = on('OpenStackCluster', { controlPlaneEndpoint, identityRef: { name: 'clouds' } });
    const { findings } = managed((chart) => include(chart, objects)).construct;
    warn.mockRestore();
    expect(findings).toMatchObject([{ rule: 'unknown-destination', severity: 'warning' }]);
  });

  test('keeps to the constructs that applyTo names', () => {
    const { construct } = synth((chart) => {
      const own = new ManagementProxy(chart, 'management', PROPS);
      own.applyTo(red(chart));
      new KubeadmCluster(chart, 'other', { ...KUBEADM, apiServer: { host: '10.20.40.11' } });
      return own;
    });
    expect(ways(construct.noProxy, '10.20.40.10', '10.20.40.11')).toEqual(['direct', 'proxy']);
  });

  test('names the cluster that each entry is for', () => {
    const { entries } = managed(red).construct.noProxy;
    expect(JSON.stringify(entries.filter((each) => JSON.stringify(each).includes('10.20.40.10')))).toContain(
      'API server of red',
    );
  });

  test('is audited again after a JSON patch', () => {
    const build = (chart) => {
      const [patch] = new ManagementProxy(chart, 'management', PROPS).apiObjects;
      patch.addJsonPatch(JsonPatch.remove('/spec/template/spec/containers/0/env'));
    };
    expect(errorOf(() => synth(build))).toMatch(/hold no proxy/);
  });
});

describe('the patches', () => {
  const providers = ['cluster-api', 'control-plane-rke2', { name: 'infrastructure-vsphere', namespace: 'vsphere' }];
  const refs = ({ objects }) =>
    objects.filter(({ spec }) => spec).map(({ kind, metadata }) => `${kind} ${metadata.namespace}/${metadata.name}`);

  test("are for clusterctl's Deployments, each with the CA in its namespace", () => {
    const result = managed(() => [], { providers });
    expect(refs(result)).toEqual([
      'Deployment capi-system/capi-controller-manager',
      'Deployment rke2-control-plane-system/rke2-control-plane-controller-manager',
      'Deployment vsphere/capv-controller-manager',
    ]);
    expect(result.all('ConfigMap').map(({ metadata }) => metadata.namespace)).toEqual([
      'capi-system',
      'rke2-control-plane-system',
      'vsphere',
    ]);
  });

  test("are for the operator's objects, which take a volume only as a JSON patch", () => {
    const result = managed(() => [], { providers, installedBy: 'operator' });
    expect(refs(result)).toEqual([
      'CoreProvider capi-system/cluster-api',
      'ControlPlaneProvider rke2-control-plane-system/rke2',
      'InfrastructureProvider vsphere/vsphere',
    ]);
    const { spec } = result.one('CoreProvider');
    expect(spec.deployment).toEqual({ containers: [{ name: 'manager', env: expect.any(Array) }] });
    const patched = JsonPatch.apply(
      controller(),
      ...JSON.parse(spec.patches[0].patch).map(({ op, path, value }) => JsonPatch[op](path, value)),
    );
    expect(patched.spec.template.spec.volumes[1].configMap.name).toBe(result.one('ConfigMap').metadata.name);
    const [, { mountPath }] = managerOf(patched).volumeMounts;
    expect(envOf(spec.deployment.containers[0]).SSL_CERT_DIR.split(':')).toContain(mountPath);
  });

  test.each([
    [{ providers: ['infrastructure-vspere'] }, /infrastructure-vsphere/],
    [{ providers: ['vsphere'] }, /provider's label/],
    [{ network: undefined }, /network/],
  ])('are refused for %j', (props, message) => {
    expect(errorOf(() => managed(() => [], props))).toMatch(message);
  });
});

describe('WorkloadProxy', () => {
  const configured = (objects, own = proxy) =>
    synth((chart) => {
      const workloads = new WorkloadProxy(chart, 'pods', { proxy: own, network });
      for (const object of include(chart, objects)) workloads.applyTo(object);
      red(chart);
    });

  test('gives the routes to a controller, and to no other workload', () => {
    const [own, other] = configured([controller(), deployment({ name: 'manager' })]).all('Deployment');
    expect([own, other].map((each) => goes(listOf(each), '10.20.40.10'))).toEqual(['direct', 'proxy']);
  });

  test("keeps a provider object's own settings, and takes an earlier run's back", () => {
    const patches = [{ patch: '{"spec":{"replicas":2}}', target: { kind: 'Deployment' } }];
    const given = provider({ deployment: { containers: [{ name: 'manager', args: { '--v': '4' } }] }, patches });
    const first = configured([given], proxyWith({ credentials: { secretName: 'login', revision: '1' } })).one(
      given.kind,
    );
    expect(first.spec.patches).toHaveLength(3);
    expect(managerOf(first).args).toEqual({ '--v': '4' });
    const next = proxyWith({ httpProxy: 'http://next.example.com:3128', trustedCa: undefined });
    const { spec } = configured([first], next).one(given.kind);
    expect(spec).toEqual(configured([given], next).one(given.kind).spec);
    expect(spec.patches).toEqual(patches);
  });

  test('refuses a CA beside manifestPatches, as the CRD would', () => {
    expect(errorOf(() => configured([provider({ manifestPatches: ['kind: Service'] })]))).toMatch(/manifestPatches/);
  });
});

describe('the commands', () => {
  const BARE = toEnv({
    HTTPS_PROXY: PROXY_URL,
    NO_PROXY: '.svc,.cluster.local,10.96.0.0/12,localhost,127.0.0.1,10.20.10.10',
  });
  const missing = (findings) =>
    findings
      .filter(({ messageId }) => messageId === 'missing-entry')
      .map(({ data }) => data.entry)
      .sort();

  test('check asks each controller for what it dials', () => {
    const of = (object) =>
      missing(checkManifests([object, ...kubeadm().objects]).filter((each) => each.object.kind === 'Deployment'));
    expect(of(controller('capi', 'cluster-api', BARE))).toEqual(['10.20.40.10']);
    expect(of(controller('capv', 'infrastructure-vsphere', BARE))).toEqual(['10.20.40.10', 'vcenter.example.net']);
    expect(of(controller('ipam', 'ipam-in-cluster', BARE))).toEqual([]);
  });

  test("check still reads a provider object's other Deployments and its patches", () => {
    const env = toEnv({ HTTPS_PROXY: 'http://jo:hunter22@proxy.example.com:8080' });
    const object = provider({
      deployment: { containers: [{ name: 'manager', env: BARE }] },
      additionalDeployments: { other: { deployment: { containers: [{ name: 'manager', env }] } } },
      manifestPatches: [asYaml([controller('capv', 'infrastructure-vsphere', env)])],
    });
    expect(checkManifests([object]).filter(({ rule }) => rule === 'exposed-credentials')).toHaveLength(2);
  });

  test('check gives a Cluster to the nearest of two management clusters', () => {
    const folder = scratch();
    for (const site of ['prod', 'test']) {
      mkdirSync(join(folder, site, 'mgmt'), { recursive: true });
      writeFileSync(join(folder, site, 'mgmt', 'capi.yaml'), asYaml([controller('capi', 'cluster-api', BARE)]));
    }
    writeFileSync(join(folder, 'prod', 'red.yaml'), asYaml(kubeadm().objects));
    const { stdout } = cli(['check', '.', '--format', 'github'], { cwd: folder });
    expect(stdout.match(/\w+\/mgmt\/capi.yaml.*10\.20\.40\.10/g)).toEqual([expect.stringMatching(/^prod/)]);
  });

  test('check, --fix and diff see the clusters of a fleet file beside a controller', () => {
    const [file, next] = [managedFleet(), managedFleet({ clusters: [entry('web', 50)] })];
    const [own, copy] = [file, next].map((each) => join(dirname(each), 'capi.yaml'));
    writeFileSync(own, asYaml([controller('capi', 'cluster-api', BARE)]));
    expect(missing(cliJson(['check', file, own]).findings)).toEqual(['10.20.40.10']);
    cli(['check', '--fix', file, own]);
    expect(goes(listOf(loadAll(read(own))[0]), '10.20.40.10')).toBe('direct');
    writeFileSync(copy, read(own));
    const { changes } = cliJson(['diff', dirname(file), dirname(next)]);
    expect(missing(changes.flatMap(({ findings }) => findings))).toEqual(['10.20.50.10']);
  });

  test('inject needs no management, and drops a cluster that has left', () => {
    const range = {
      proxy: false,
      platform: EXTERNAL,
      apiServer: undefined,
      network: { loadBalancers: ['10.31.0.0/24'] },
    };
    const run = (file, objects) => loadAll(cli(['inject', file, '--cluster', 'mgmt'], asInput(objects)).stdout);
    const first = run(managedFleet({ clusters: [entry('lab', 60, range)] }), [controller()]);
    expect(ways(listOf(first[0]), '10.20.40.10', '10.31.0.9')).toEqual(['direct', 'direct']);
    const next = run(managedFleet({ management: { additionalNoProxy: ['nova.example.net'] } }), first);
    expect(JSON.stringify(next)).not.toContain('10.31.');
    expect(goes(listOf(next[0]), 'nova.example.net')).toBe('direct');
  });

  test('inject refuses while the manifests of a cluster cannot be read', () => {
    const file = managedFleet({ clusters: [{ kind: 'ClusterProxy', name: 'own', manifests: 'gone.yaml' }] });
    expect(cli(['inject', file, '--cluster', 'mgmt'], asInput([controller()]))).toMatchObject({ code: 2, stdout: '' });
  });

  test.each(['clusterctl', 'operator'])('with %s, a new cluster restarts the controllers', (installedBy) => {
    const management = { installedBy };
    const [file, next] = [managedFleet({ management }), managedFleet({ management, clusters: [entry('web', 50)] })];
    const out = join(dirname(file), 'dist');
    expect(cli(['synth', file, '--out', out]).code).toBe(0);
    const { changes } = cliJson(['diff', out, next]);
    expect(
      changes
        .filter(({ impact }) => impact !== 'none')
        .map(({ object, impact }) => [object.namespace, impact])
        .sort(),
    ).toEqual([
      ['capi-system', 'restarts-pods'],
      ['capv-system', 'restarts-pods'],
    ]);
    const written = readdirSync(join(out, 'patches')).flatMap((name) => loadAll(read(out, 'patches', name)));
    expect(synth((chart) => Fleet.fromFile(chart, 'fleet', file)).objects).toEqual(expect.arrayContaining(written));
  });

  test('diff tells that a patch comes, and that one cannot be taken away by leaving it out', () => {
    const [without, file] = [managedFleet(), managedFleet({ management: { providers: ['cluster-api'] } })];
    const impacts = (...files) => cliJson(['diff', ...files]).changes.map(({ impact }) => impact);
    expect([impacts(without, file), impacts(file, without)]).toEqual([['restarts-pods'], ['not-delivered']]);
  });

  test('synth names a management cluster that is not in the file', () => {
    const file = managedFleet({ management: { cluster: 'mgnt' } });
    expect(cli(['check', file]).stdout).toMatch(/management\.cluster[^]*mgmt/);
  });
});
