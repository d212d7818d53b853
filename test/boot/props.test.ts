/** The other ways to make a cluster. Each boots a control plane and a worker, and runs a pod. */
import { CaBundle, checkManifests, CorporateProxy, KubeadmCluster, PodProxyPolicy } from 'cdk8s-noproxy';
import { ALLOW_PASSWORD, include, kubeadm, rulesOf, synth } from '../support/clusters';
import { until } from '../support/tools';
import { useCluster } from './cluster';
import { podOn, runPod, serveWeb } from './pods';
import { MIRROR, PASSWORD, PROXIES, USER, useSite } from './site';

const site = useSite();
const bundle = (...names) => CaBundle.fromFile(names.map(site.caFile));
const LOGIN = `${USER}:${encodeURIComponent(PASSWORD)}`;

async function expectToWork(cluster, objects) {
  const first = await cluster.join('init', objects);
  const worker = await cluster.join('worker', objects);
  expect(await runPod(cluster, worker)).toBe('hello\n');
  expect([await cluster.strays(), rulesOf(checkManifests(objects), 'error')]).toEqual([[], []]);
  return [first, worker];
}

/** Squid has let the machine in by its login, which only root can read there. */
async function expectLogin(cluster, machine) {
  expect(await cluster.requests()).toContainEqual(expect.objectContaining({ from: machine.address, user: USER }));
  const script = 'systemctl show containerd kubelet; cat /etc/systemd/system/*.service.d/* /etc/cdk8s-noproxy/*';
  const seenBy = (uid) => machine.run(['setpriv', `--reuid=${uid}`, 'sh', '-c', script]).stdout;
  expect(seenBy(0)).toContain(`${USER}:p%40ss`);
  expect(seenBy(65534)).toContain('Environment=NO_PROXY=');
  expect(seenBy(65534)).not.toContain(`${USER}:p%`);
}

describe('the smallest valid props, which name neither the machine network nor a CA,', () => {
  const cluster = useCluster(site);
  test('boot, with a second control plane too', async () => {
    const { objects } = synth(
      (chart) =>
        new KubeadmCluster(chart, 'small', {
          proxy: new CorporateProxy({ httpProxy: PROXIES.passing }),
          kubernetesVersion: 'v1.34.3',
          platform: {
            type: 'VSphere',
            server: 'vcenter.example.net',
            thumbprint: Array(20).fill('AB').join(':'),
            datacenter: 'dc',
            network: 'vms',
            template: 'node',
          },
          apiServer: { host: '10.20.40.10' },
        }),
    );
    await expectToWork(cluster, objects);
    await cluster.join('control-plane', objects);
    expect(await cluster.strays()).toEqual([]);
  });
});

describe("v1beta1, with a password, two CAs of the proxy and a mirror's,", () => {
  const cluster = useCluster(site);
  const behind = (httpProxy) =>
    kubeadm({
      capiVersion: 'v1beta1',
      proxy: new CorporateProxy({
        httpProxy,
        trustedCa: bundle('corporate', 'next'),
        credentials: { username: USER, password: PASSWORD },
      }),
      additionalTrustedCa: bundle('internal'),
      registryMirrors: [{ source: 'quay.io', mirror: MIRROR }],
      acknowledge: ALLOW_PASSWORD,
    }).objects;

  test('boots, and pulls from the mirror', async () => {
    const machines = await expectToWork(cluster, behind(PROXIES.login));
    for (const machine of machines) await expectLogin(cluster, machine);
    expect(await runPod(cluster, machines[1], 'mirrored', `${MIRROR}/web:1`)).toBe('hello\n');
  });

  test('pulls through a proxy that re-signs with the other CA', async () => {
    expect(await runPod(cluster, await cluster.join('worker', behind(PROXIES.nextCa)))).toBe('hello\n');
  });
});

describe('a login that is not in the props', () => {
  const cluster = useCluster(site);
  const clusterWith = (credentials) =>
    kubeadm({
      proxy: new CorporateProxy({ httpProxy: PROXIES.login, trustedCa: bundle('corporate'), credentials }),
      kubernetesVersion: 'v1.34.3',
      mutatingAdmissionPolicy: true,
    });
  const withLogin = (credentials) => clusterWith(credentials).objects;
  const url = PROXIES.login.replace('//', `//${LOGIN}@`);
  let worker;

  test("boots from the user's own Secret", async () => {
    const stringData = { 'proxy.env': `HTTP_PROXY=${url}\nHTTPS_PROXY=${url}\n` };
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'login', namespace: 'team-b' }, stringData };
    const machines = await expectToWork(cluster, [...withLogin({ secretName: 'login' }), secret]);
    for (const machine of machines) await expectLogin(cluster, machine);
    [, worker] = machines;
  });

  test('reaches a pod that was created with no settings, through PodProxyPolicy', async () => {
    const object = (kind, name, body, metadata = { namespace: 'default' }) => ({
      apiVersion: 'v1',
      kind,
      metadata: { name, ...metadata },
      ...body,
    });
    const optedIn = (name) => object('Namespace', name, {}, { labels: { 'cdk8s-noproxy/inject': 'true' } });
    const { objects } = synth((chart) => {
      include(chart, [optedIn('default'), object('Service', 'web', {})]);
      new PodProxyPolicy(chart, 'pods', { cluster: clusterWith({ secretName: 'login' }).construct });
    });
    await serveWeb(cluster, worker);
    await cluster.apply(
      ...objects.filter(({ kind }) => kind !== 'Service'),
      optedIn('bare'),
      object('Secret', 'login', { stringData: { HTTP_PROXY: url, HTTPS_PROXY: url } }),
      object('ConfigMap', 'own', { data: { NO_PROXY: 'own.example.com' } }),
    );
    const dryRun = ['run', 'test', '--image', 'none', '--dry-run=server', '-o', 'yaml', '-n', 'bare'];
    await until('the policy', () => cluster.kubectl(...dryRun).stdout.includes('HTTPS_PROXY'));
    const pod = podOn(worker, 'plain');
    const [web] = pod.spec.containers;
    pod.spec.containers.push({
      ...web,
      name: 'sourced',
      command: ['sleep', '86400'],
      envFrom: [{ configMapRef: { name: 'own' } }],
    });
    await cluster.apply(pod, {
      ...pod,
      metadata: { name: 'plain', namespace: 'bare' },
      spec: { ...pod.spec, containers: [web] },
    });
    await cluster.ready('pod/plain');

    const account = '/var/run/secrets/kubernetes.io/serviceaccount';
    for (const container of ['web', 'sourced']) {
      const shell = (script) => cluster.eventually(['exec', 'plain', '-c', container, '--', 'sh', '-c', script]);
      expect(await shell('curl -sSf -m 20 https://www.example.org/downloads/tool')).toBe('from curl\n');
      expect(await shell('curl -sSf -m 20 http://web')).toBe('hello\n');
      const api = `curl -sSf -m 20 --cacert ${account}/ca.crt https://$KUBERNETES_SERVICE_HOST/version`;
      expect(await shell(api)).toContain('gitVersion');
      expect((await shell('echo $no_proxy')).startsWith('own.example.com,')).toBe(container === 'sourced');
    }
    expect(await cluster.requests()).toContainEqual(expect.objectContaining({ host: 'www.example.org', user: USER }));
    expect(await cluster.strays()).toEqual([]);
    // Its namespace has neither the Secret nor the ConfigMaps.
    await cluster.eventually(['wait', '--for', 'condition=Ready', '--timeout', '20s', '-n', 'bare', 'pod/plain']);
    await cluster.eventually(['label', 'namespace', 'default', 'cdk8s-noproxy/inject-']);
  });

  test('works from a placeholder that is filled in as the login stands in a URL', async () => {
    const text = JSON.stringify(withLogin({ placeholder: '<login>' })).replaceAll('<login>', () => LOGIN);
    const machine = await cluster.join('worker', JSON.parse(text));
    expect(await runPod(cluster, machine)).toBe('hello\n');
    await expectLogin(cluster, machine);
  });
});
