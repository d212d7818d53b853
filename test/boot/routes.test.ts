/**
 * Each route of a kubeadm node, tried by taking its entry out. One cluster boots without all the entries that are said
 * to be harmless, and then one machine for each entry that is not. `check` is held against what happens.
 */
import { CaBundle, checkManifests, CorporateProxy } from 'cdk8s-noproxy';
import { KUBEADM, kubeadm } from '../support/clusters';
import { expectExplained } from '../support/logs';
import { changed } from '../support/objects';
import { until } from '../support/tools';
import { useCluster } from './cluster';
import { PATIENCE } from './machine';
import { expectToServe, podOn, runPod } from './pods';
import { MIRROR, PROXIES, useSite } from './site';

const site = useSite();

const [ENDPOINT, MACHINES, SERVICES] = ['api.red.example.com', '10.20.40.0/24', '10.96.0.0/12'];
const NEVER_NEEDED = [
  ...['192.168.0.0/16', '.svc', '.cluster.local', '10.20.30.0/24'],
  ...['vcenter.example.net', 'localhost', '127.0.0.1'],
];
const NEEDED = {
  KubeadmControlPlane: { containerd: [SERVICES, MIRROR], kubelet: [MACHINES] },
  KubeadmConfigTemplate: { containerd: [SERVICES, MIRROR], kubelet: [ENDPOINT] },
};

const generate = () =>
  kubeadm({
    proxy: new CorporateProxy({
      httpProxy: PROXIES.resigning,
      trustedCa: CaBundle.fromFile(site.caFile('corporate'), site.caFile('internal')),
    }),
    // By name, so that the endpoint's entry and the machine network's do not cover each other.
    apiServer: { host: ENDPOINT },
    platform: { ...KUBEADM.platform, kubeVip: false },
    network: { machines: [MACHINES], loadBalancers: ['10.20.30.0/24'] },
    registryMirrors: [{ source: 'quay.io', mirror: MIRROR }],
    files: [
      {
        path: '/etc/containerd/certs.d/ghcr.io/hosts.toml',
        content: `server = "https://ghcr.io"\n[host."https://${MIRROR}"]\ncapabilities = ["pull", "resolve"]\n`,
      },
    ],
  });

/** The cluster with nothing in its lists but what is needed, and with some of those lists replaced. */
function lean(others = {}) {
  return generate().objects.map((object) => {
    const lists = { ...NEEDED[object.kind], ...others[object.kind] };
    const withList = (file) => {
      const list = lists[/(\w+)\.service\.d/.exec(file.path)?.[1]];
      return list ? { ...file, content: file.content.replace(/(no_proxy=)[^"]*/gi, `$1${list}`) } : file;
    };
    return JSON.parse(JSON.stringify(object), (key, value) => (key === 'files' ? value.map(withList) : value));
  });
}

const onControlPlane = (objects, changes) => {
  const spec = `${objects.findIndex(({ kind }) => kind === 'KubeadmControlPlane')}.spec.kubeadmConfigSpec`;
  return changed(objects, Object.fromEntries(Object.entries(changes).map(([path, to]) => [`${spec}.${path}`, to])));
};

/** containerd does without the endpoint here, which a network plugin of another kind may not. */
const PLUGIN_MAY_FAIL = /^warning: Network plugins connect to the API server at api\.red/;
const serious = (objects) =>
  checkManifests(objects)
    .filter(({ severity }) => severity !== 'info')
    .map(({ severity, message }) => `${severity}: ${message}`)
    .filter((finding) => !PLUGIN_MAY_FAIL.test(finding));

const proxied = (requests, machine, host) =>
  until(
    `Squid to log ${host} for ${machine.name}`,
    async () => (await requests()).some((request) => request.from === machine.address && request.host === host),
    PATIENCE,
  );

const journalOf = (machine) => machine.must(['journalctl', '--no-pager', '-u', 'kubelet', '-u', 'containerd']);

test('every entry of the derived list is tried', () => {
  const tried = [ENDPOINT, MACHINES, SERVICES, MIRROR, ...NEVER_NEEDED];
  expect(String(generate().construct.noProxy).split(',').sort()).toEqual(tried.sort());
});

describe('a cluster whose lists have only what is needed', () => {
  const cluster = useCluster(site);
  let first, worker;
  beforeAll(async () => {
    first = await cluster.join('init', lean());
    worker = await cluster.join('worker', lean());
  });
  const eventsOf = (pod) => cluster.kubectl('get', 'events', '--field-selector', `involvedObject.name=${pod}`).stdout;
  const reported = (pod, text) => until(`the pod ${pod} to report ${text}`, () => text.test(eventsOf(pod)), PATIENCE);

  test('works, and check agrees', async () => {
    await expectToServe(cluster, worker, first);
    expect(await runPod(cluster, worker, 'mirrored', `${MIRROR}/web:1`)).toBe('hello\n');
    expect(await cluster.strays()).toEqual([]);
    expect(serious(lean())).toEqual([]);
  });

  test("without the endpoint in its kubelet's list, a worker never joins", async () => {
    const objects = lean({ KubeadmConfigTemplate: { kubelet: [MACHINES, SERVICES, MIRROR, ...NEVER_NEEDED] } });
    const { machine, succeeded, output } = await cluster.boot('worker', objects, { tlsBootstrap: '20s' });
    await proxied(cluster.requests, machine, ENDPOINT);
    expect([succeeded, output]).toEqual([false, expect.stringContaining('failed while waiting for TLS bootstrap')]);
    expectExplained(output + journalOf(machine), objects, 'missing-no-proxy');
    expect(cluster.kubectl('get', 'node', machine.name).stderr).toContain('NotFound');
    expect(serious(objects)).toEqual([expect.stringMatching(/^error: .*api\.red\.example\.com:6443.*never join/)]);
    await machine.halt();
  });

  test("without the service network in containerd's list, no pod gets a network", async () => {
    const objects = lean({ KubeadmConfigTemplate: { containerd: [ENDPOINT, MACHINES, MIRROR, ...NEVER_NEEDED] } });
    const machine = await cluster.join('worker', objects);
    await cluster.apply(podOn(machine, 'stuck'));
    await reported('stuck', /FailedCreatePodSandBox.*cannot reach the API server/);
    await proxied(cluster.requests, machine, '10.96.0.1');
    expectExplained(eventsOf('stuck'), objects, 'missing-no-proxy');
    expect(serious(objects)).toEqual([expect.stringMatching(/^error: .*10\.96\.0\.1:443.*no pod gets a network/)]);
    await machine.halt();
  });

  test("without the mirror in containerd's list, pulls fall back on the origin, if there is one", async () => {
    const objects = lean({ KubeadmConfigTemplate: { containerd: [ENDPOINT, MACHINES, SERVICES, ...NEVER_NEEDED] } });
    const machine = await cluster.join('worker', objects);
    expect(await runPod(cluster, machine)).toBe('hello\n');
    await proxied(cluster.requests, machine, MIRROR);
    await cluster.apply(podOn(machine, 'only-mirrored', `${MIRROR}/web:1`));
    await reported('only-mirrored', /ErrImagePull/);
    expectExplained(eventsOf('only-mirrored'), objects, 'missing-no-proxy');
    expect(serious(objects)).toEqual([expect.stringMatching(/^warning: .*mirror\.example\.net.*only it has/)]);
    await machine.halt();
  });

  test('gains a second control plane, whose kubelet never dials the endpoint', async () => {
    const { address } = await cluster.join('control-plane', lean());
    const hosts = (await cluster.requests()).filter(({ from }) => from === address).map(({ host }) => host);
    expect([...new Set(hosts)]).toEqual(['registry.k8s.io']);
  });
});

describe("without the machine network in its kubelet's list", () => {
  const objects = () => lean({ KubeadmControlPlane: { kubelet: [ENDPOINT, SERVICES, MIRROR, ...NEVER_NEEDED] } });

  describe('a control plane', () => {
    const cluster = useCluster(site);
    test('never registers', async () => {
      const { machine, succeeded, output } = await cluster.boot('init', objects());
      expect([succeeded, output]).toEqual([false, expect.stringContaining(`nodes "${machine.name}" not found`)]);
      await proxied(cluster.requests, machine, machine.address);
      expectExplained(output + journalOf(machine), objects(), 'missing-no-proxy');
      expect(serious(objects())).toEqual([expect.stringMatching(/^error: .*10\.20\.40\.0\/24.*never register/)]);
    });
  });

  describe('a control plane whose kubelet dials the endpoint, as before Kubernetes 1.31,', () => {
    const cluster = useCluster(site);
    test('works', async () => {
      const gates = { 'clusterConfiguration.featureGates': { ControlPlaneKubeletLocalMode: false } };
      const before = onControlPlane(objects(), gates);
      expect(await runPod(cluster, await cluster.join('init', before))).toBe('hello\n');
      expect([await cluster.strays(), serious(before)]).toEqual([[], []]);
    });
  });
});

describe.each([
  [
    "kubeadm's own registry in containerd's list",
    () =>
      onControlPlane(lean({ KubeadmControlPlane: { containerd: [SERVICES] } }), {
        'clusterConfiguration.imageRepository': `${MIRROR}/k8s`,
      }),
    /ImagePull.*mirror\.example\.net/,
    /^error: .*mirror\.example\.net.*kubeadm cannot pull/,
    'missing-no-proxy',
  ],
  [
    'the restart of containerd',
    () => onControlPlane(lean(), { preKubeadmCommands: (all) => all.filter((each) => !each.includes('restart')) }),
    /ImagePull.*no such host/,
    /^error: .*without the proxy/,
    'proxy-not-used',
  ],
  [
    "the refresh of the system's store",
    () => onControlPlane(lean(), { preKubeadmCommands: (all) => all.filter((each) => !each.includes('update-ca')) }),
    /ImagePull.*certificate signed by unknown authority/,
    /^warning: .*is not trusted when images are pulled/,
    'untrusted-ca',
  ],
])('without %s', (_, objects, failure, finding, cause) => {
  const cluster = useCluster(site);
  test('kubeadm pulls no image, and check says so', async () => {
    const { succeeded, output } = await cluster.boot('init', objects());
    expect([succeeded, output]).toEqual([false, expect.stringMatching(failure)]);
    expectExplained(output, objects(), cause);
    expect(serious(objects())[0]).toMatch(finding);
  });
});
