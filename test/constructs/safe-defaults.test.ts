/** No generator writes a cluster that is known to fail, or one that a GitOps tool may delete in part. */
import { join } from 'node:path';
import { Chart, Testing } from 'cdk8s';
import { CaBundle, checkManifests, ClusterProxy, HostedCluster, KubeadmCluster } from 'cdk8s-noproxy';
import { Construct } from 'constructs';
import { dump, loadAll } from 'js-yaml';
import { cli } from '../support/cli';
import {
  deployment,
  errorOf,
  goes,
  HOSTED,
  hosted,
  include,
  KEPT,
  KUBEADM,
  kubeadm,
  proxy,
  proxyWith,
  PROXY_URL,
  rulesOf,
  synth,
  VKS,
  vks,
} from '../support/clusters';
import { certificate, read, scratch } from '../support/files';
import { edited, fleetFile } from '../support/fleets';
import { changed, TALOS } from '../support/objects';
import { AWS, azure, AZURE_POOL, IDS } from '../support/platforms';

const through = (objects, props = {}) =>
  synth((chart) => {
    include(chart, objects);
    new ClusterProxy(chart, 'proxy', { proxy, ...props }).applyTo(chart);
  });
const login = (password) => ({
  proxy: proxyWith({ credentials: { username: 'jo', password } }),
  acknowledge: { 'exposed-credentials': 'It is sealed.' },
});
const vksWithout = (role) => ({ network: { ...VKS.network, [role]: undefined } });
const negativeSerial = { proxy: proxyWith({ trustedCa: CaBundle.fromPem(certificate('negative-serial')) }) };

describe('what is known to fail', () => {
  test.each([
    ['unknown-destination', vks, vksWithout('supervisor'), 'Give network.supervisor'],
    ['unknown-destination', vks, vksWithout('machines'), 'Give network.machines'],
    ['encoded-credentials', vks, login('p@ss'), 'containerd does not start'],
    ['network-size', vks, { network: { ...VKS.network, services: ['10.64.0.0/11'] } }, 'too large for kubeadm'],
    ['network-overlap', kubeadm, { proxy: proxyWith({ httpProxy: 'http://10.96.5.5:8080' }) }, 'cannot be reached'],
    ['bootstrap-files', kubeadm, { preKubeadmCommands: ['echo ${#a}'] }, 'Jinja'],
    ['api-port', kubeadm, { platform: { ...KUBEADM.platform, kubeVip: { env: { port: '1' } } } }, "kube-vip's is 1"],
    ['pool-architecture', hosted, { nodePools: [{ name: 'a', arch: 'ppc64le' }] }, 'does not support'],
    ['left-alone', hosted, { platform: { type: 'Azure', azure: azure() }, ...IDS }, 'nodePools: []'],
  ])('case %#: %s is refused, and the line that the error names settles it', (rule, kind, props, cause) => {
    const message = errorOf(() => kind(props));
    expect(message).toContain(cause);
    expect(message).toContain(`acknowledge: { '${rule}': 'the reason' }`);
    expect(kind({ ...props, acknowledge: { ...props.acknowledge, [rule]: 'A lab.' } }).objects).not.toEqual([]);
  });

  test('a class of VKS 3.8 takes any password', () => {
    const { objects } = vks({ ...login('p@ss'), clusterClass: 'builtin-generic-v3.8.0' });
    expect(JSON.stringify(objects)).toContain('jo:p%40ss@');
  });

  test('a name does not stand for the endpoint of a VKS cluster', () => {
    const apiServer = { host: 'shop.example.net' };
    expect(() => vks({ apiServer, ...vksWithout('loadBalancers') })).toThrow('Give network.loadBalancers');
    expect(goes(vks({ apiServer }).construct.noProxy, '10.20.30.4')).toBe('direct');
    expect(
      goes(vks({ apiServer: { host: '10.9.9.9' }, ...vksWithout('loadBalancers') }).construct.noProxy, '10.9.9.9'),
    ).toBe('direct');
  });

  test.each([hosted, vks, kubeadm])(
    'case %#: a CA that Go cannot parse is refused, and is an error in check',
    (kind) => {
      expect(() => kind(negativeSerial)).toThrow('negative serial');
      const { objects } = kind({ ...negativeSerial, acknowledge: { 'ca-content': 'GODEBUG is set.' } });
      delete objects[0].metadata.annotations['cdk8s-noproxy/acknowledge.ca-content'];
      expect(rulesOf(checkManifests(objects), 'error')).toContain('ca-content');
    },
  );

  test('a running cluster keeps what it has, but is not moved to it', () => {
    const acknowledge = { 'exposed-credentials': 'It is sealed.', 'encoded-credentials': 'It runs.' };
    const running = vks({ ...login('p@ss'), acknowledge }).objects;
    delete running[0].metadata.annotations['cdk8s-noproxy/acknowledge.encoded-credentials'];
    expect(through(running, login('p@ss')).one('Cluster').spec).toEqual(running[0].spec);
    expect(() => through(running, login('n@w'))).toThrow('encoded-credentials');
  });

  test("a user's own new cluster needs a thumbprint too", () => {
    const { objects } = kubeadm({ proxy: undefined });
    delete objects.find(({ kind }) => kind === 'VSphereCluster').spec.thumbprint;
    expect(() => through(objects)).toThrow('unverified-vcenter');
  });

  test('diff still reads a fleet file that synth finds unsafe', () => {
    const unsafe = fleetFile(edited(/ +thumbprint: .*\n/, ''));
    expect(cli(['synth', unsafe, '--out', scratch()]).code).toBe(1);
    expect(cli(['diff', unsafe, fleetFile()])).toMatchObject({ code: 0, stdout: expect.stringContaining('red: ') });
  });

  test.each(['root-ca', 'etcd-ca', 'kas-config'])("the CA cannot take the control plane's name %s", (trustedCaName) => {
    expect(() => hosted({ trustedCaName })).toThrow(/trustedCaName: .*ca-name/);
  });
});

describe('a private hosted cluster', () => {
  const hostsOf = ({ one }) =>
    Object.fromEntries(
      one('HostedCluster').spec.services.map((each) => [each.service, each.servicePublishingStrategy.route?.hostname]),
    );
  const onAws = (endpointAccess, publishing) => ({
    platform: { type: 'AWS', aws: { ...AWS, endpointAccess } },
    ...IDS,
    publishing,
  });
  const onAzure = (topology) => ({
    platform: { type: 'Azure', azure: { ...azure(), topology, private: { type: 'PrivateLink' } } },
    nodePools: [{ name: 'a', azure: AZURE_POOL }],
    ...IDS,
  });

  test.each([
    ['Public', 'ignition-blue.blue.example.com', 'konnectivity-blue.blue.example.com'],
    ['PublicAndPrivate', undefined, undefined],
    ['Private', undefined, undefined],
  ])('on Azure, with the topology %s, gets only the hosts that are served', (topology, Ignition, Konnectivity) => {
    const result = hosted(onAzure(topology));
    expect(hostsOf(result)).toMatchObject({ Ignition, Konnectivity, OAuthServer: 'oauth-blue.blue.example.com' });
    expect(goes(result.construct.noProxy, 'oauth-blue.blue.example.com')).toBe('direct');
  });

  test.each([
    ['Private', 'ignition'],
    ['PublicAndPrivate', 'konnectivity'],
  ])('with the access %s takes no host for %s', (access, service) => {
    const publishing = { [service]: { type: 'Route', host: 'own.example.org' } };
    expect(() => hosted(onAws(access, publishing))).toThrow(/own\.example\.org, which nothing serves/);
    const made = changed(hosted(onAws('Public', publishing)).objects, { '0.spec.platform.aws.endpointAccess': access });
    expect(rulesOf(checkManifests(made), 'error')).toContain('refused-publishing');
  });

  test('lists the OAuth host that it is given', () => {
    const { construct } = hosted(onAws('Private', { oauth: { type: 'Route', host: 'oauth.example.org' } }));
    expect(goes(construct.noProxy, 'oauth.example.org')).toBe('direct');
  });
});

describe('pruning', () => {
  const AGENT = { platform: { type: 'Agent', agentNamespace: 'hardware', infraEnv: true } };
  const unmarked = (objects) =>
    objects.filter(({ metadata }) =>
      Object.entries(KEPT).some(([key, value]) => metadata.annotations?.[key] !== value),
    );
  const bare = (objects) => JSON.parse(JSON.stringify(objects, (key, value) => (key in KEPT ? undefined : value)));

  test.each([
    ['hosted', () => hosted(AGENT)],
    ['VKS', vks],
    ['kubeadm', kubeadm],
  ])('spares every part of a %s cluster, whoever made it, and nothing else', (_, make) => {
    const { objects } = make();
    expect(unmarked(objects)).toEqual([]);
    expect(unmarked(through([...bare(objects), deployment()]).objects)).toEqual([deployment()]);
  });

  test('spares what a cluster only names: its Secrets, a data template, and a class with its templates', () => {
    const metadata = (name) => ({ name, namespace: 'prod' });
    const of = (group, kind, name, spec) => ({
      apiVersion: `${group}cluster.x-k8s.io/v1beta1`,
      kind,
      metadata: metadata(name),
      spec,
    });
    const named = [
      ...changed(TALOS, { '4.spec': { dataTemplate: { name: 'data' }, login: { name: 'login' } } }),
      of('infrastructure.', 'Metal3DataTemplate', 'data', {}),
      { apiVersion: 'v1', kind: 'Secret', metadata: metadata('login') },
      of('', 'Cluster', 'classy', { topology: { class: 'own' } }),
      of('', 'ClusterClass', 'own', { infrastructure: { ref: { name: 'template' } } }),
      of('infrastructure.', 'VSphereClusterTemplate', 'template', {}),
    ];
    const other = of('infrastructure.', 'Metal3DataTemplate', 'other', {});
    const cwd = scratch({
      'fleet.yaml': 'version: 1\nclusters: [{ kind: ClusterProxy, name: edge, manifests: own.yaml }]',
      'own.yaml': dump({ kind: 'List', items: [...named, other] }, { noRefs: true }),
    });
    expect(cli(['synth', 'fleet.yaml'], { cwd }).code).toBe(0);
    expect(unmarked(loadAll(read(cwd, 'dist', 'edge.prod.yaml')))).toEqual([other]);
  });

  test('spares a cluster without a proxy, and one that cannot be given one', () => {
    const objects = [...bare(kubeadm({ proxy: undefined }).objects), ...TALOS, deployment()];
    const cwd = scratch({
      'fleet.yaml': 'version: 1\nclusters: [{ kind: ClusterProxy, name: own, manifests: own.yaml }]',
      'own.yaml': objects.map((object) => dump(object)).join('---\n'),
    });
    expect(cli(['synth', 'fleet.yaml'], { cwd }).code).toBe(0);
    expect(unmarked(loadAll(read(join(cwd, 'dist', 'own.team-b.yaml'))))).toEqual([deployment()]);
  });

  test("keeps an object's own choice, and is off with preventPruning: false", () => {
    const own = { 'argocd.argoproj.io/sync-options': 'Prune=confirm', 'kustomize.toolkit.fluxcd.io/prune': 'enabled' };
    const objects = bare(vks().objects);
    expect(through(objects, { preventPruning: false }).objects).toEqual(objects);
    Object.assign(objects[0].metadata.annotations, own);
    expect(through(objects).one('Cluster').metadata.annotations).toMatchObject({
      ...own,
      'argocd.argoproj.io/sync-options': 'Prune=confirm,Delete=false',
    });
  });
});

describe('ClusterProxy', () => {
  const plain = () => kubeadm({ proxy: undefined }).objects;
  const eks = {
    apiVersion: 'anywhere.eks.amazonaws.com/v1alpha1',
    kind: 'Cluster',
    metadata: { name: 'far' },
    spec: {},
  };

  test.each([
    ['Talos', TALOS, /Cluster prod\/edge is not supported.*TalosControlPlane/],
    ['EKS Anywhere', [eks], /Cluster far is not supported/],
  ])('refuses a cluster of %s by name, alone or beside another', (_, objects, expected) => {
    expect(() => through(objects)).toThrow(expected);
    expect(() => through([...plain(), ...objects])).toThrow(expected);
  });

  test("leaves a database's Cluster alone", () => {
    const database = { ...eks, apiVersion: 'postgresql.cnpg.io/v1' };
    expect(through([...plain(), database]).objects).toContainEqual(database);
  });

  test('refuses a pool that it cannot reach', () => {
    expect(() => through(plain().filter(({ kind }) => kind !== 'KubeadmConfigTemplate'))).toThrow(
      /red-workers.*not in the input/,
    );
    const objects = plain();
    objects.find(({ kind }) => kind === 'MachineDeployment').spec.template.spec.bootstrap = { dataSecretName: 'own' };
    expect(() => through(objects)).toThrow(
      'MachineDeployment red-workers does not boot from a kubeadm or RKE2 configuration',
    );
  });

  test('renames a template that changes, so that its pool rolls, and no other', () => {
    const namesIn = ({ one }) => [
      one('KubeadmConfigTemplate').metadata.name,
      one('MachineDeployment').spec.template.spec.bootstrap.configRef.name,
    ];
    const running = kubeadm();
    const [old] = namesIn(running);
    expect(namesIn(through(running.objects))).toEqual([old, old]);
    const [name, reference] = namesIn(
      through(running.objects, { proxy: proxyWith({ httpProxy: `${PROXY_URL}1`.replace('8080', '312') }) }),
    );
    expect([name === old, name.length, reference]).toEqual([false, old.length, name]);
  });
});

describe('two clusters', () => {
  test('of one name are refused, even if they are equal', () => {
    const chart = Testing.chart();
    const add = (team) => new HostedCluster(new Construct(chart, team), 'cluster', HOSTED);
    add('payments');
    expect(() => add('search')).toThrow(/payments\/cluster makes HostedCluster clusters\/cluster too/);
  });

  test('of one namespace cannot share a vCenter Secret, whichever charts they are in', () => {
    const app = Testing.app();
    const platform = { ...KUBEADM.platform, credentialsSecret: 'login' };
    const add = (name, props = {}) =>
      new KubeadmCluster(new Chart(app, name), name, { ...KUBEADM, platform, ...props });
    add('red');
    add('apart', { namespace: 'other' });
    expect(() => add('pink')).toThrow(/credentialsSecret: .*shared-secret/);
  });
});

test.each([
  ['metadata: { labels: { version: 1.10 } }', 'YAML reads 1.10 as the number 1.1'],
  ['metadata: { annotations: { managed: true } }', 'true is not a string'],
  ['spec: { nodeSelector: { rack: 7 } }', '7 is not a string'],
  ['spec: { channel: 4.20 }', 'YAML reads 4.20 as the number 4.2'],
])('the override %s is refused, as it would not arrive as it was typed', (override, cause) => {
  const file = fleetFile(edited('    name: blue\n', `$&    overrides: { ${override} }\n`));
  expect(cli(['synth', file, '--out', scratch()])).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
});
