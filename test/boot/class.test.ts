/** A cluster from a ClusterClass that has been through ClusterProxy. Its nodes download before and after kubeadm. */
import { CaBundle, checkManifests, ClusterProxy } from 'cdk8s-noproxy';
import { classCluster, classPatch, ownClass, PLANE, renderClass, WORKER } from '../support/cluster-class';
import { ALLOW_PASSWORD, include, proxyWith, rulesOf, synth } from '../support/clusters';
import { useCluster } from './cluster';
import { runPod } from './pods';
import { PASSWORD, PROXIES, REGISTRY, USER, useSite } from './site';

const site = useSite();
const cluster = useCluster(site);
let objects, first, worker;

const DOWNLOADS = 'https://www.example.org/downloads';
const script = (path, text) => ({ path, permissions: '0755', content: `#!/bin/bash\n${text}\n` });
const FILES = [
  { path: '/etc/apt/sources.list', content: `deb [trusted=yes] ${DOWNLOADS} ./\n` },
  { path: '/etc/appended', append: true, content: 'once\n' },
  script('/opt/prepare.sh', 'set -eux -o pipefail\napt-get update\napt-get install -y agent'),
  // It stands before the real one on the PATH.
  script('/usr/local/bin/kubeadm', 'env > /opt/variables\nexec /usr/bin/kubeadm "$@"'),
];
const COMMANDS = {
  preKubeadmCommands: [
    `curl -fsS ${DOWNLOADS}/install.sh | sh`,
    '/opt/prepare.sh',
    `curl -fsS https://${REGISTRY}/ -o /opt/inside`,
  ],
  postKubeadmCommands: [`curl -fsS ${DOWNLOADS}/tool -o /opt/after`],
};

/** As in the providers' own classes, a patch replaces the whole list of files. */
const input = () => [
  ...ownClass({
    plane: COMMANDS,
    worker: { ...COMMANDS, bootCommands: [`curl -fsS ${DOWNLOADS}/tool -o /opt/early`] },
    patches: [PLANE, WORKER].map((spec, index) =>
      classPatch(`files-${index}`, [{ op: 'add', path: `${spec}/files`, value: FILES }]),
    ),
  }),
  classCluster('shop', { host: 'api.red.example.com' }),
];

/** The objects that Cluster API's topology controller would make, and the Secrets that they name. */
function rendered() {
  const [plane, config] = renderClass(objects);
  const to = ({ kind, metadata: { name } }) => ({ kind, name });
  const own = objects.find(({ kind }) => kind === 'Cluster');
  return [
    { ...own, spec: { ...own.spec, controlPlaneRef: to(plane) } },
    { kind: 'MachineDeployment', spec: { template: { spec: { bootstrap: { configRef: to(config) } } } } },
    ...[plane, config, ...objects.filter(({ kind }) => kind === 'Secret')],
  ];
}

beforeAll(async () => {
  ({ objects } = synth((chart) => {
    include(chart, input());
    const proxy = proxyWith({
      httpProxy: PROXIES.login,
      trustedCa: CaBundle.fromFile(site.caFile('corporate')),
      credentials: { username: USER, password: PASSWORD },
    });
    const network = { machines: ['10.20.40.0/24'] };
    new ClusterProxy(chart, 'proxy', { proxy, network, acknowledge: ALLOW_PASSWORD }).applyTo(chart);
  }));
  first = await cluster.join('init', rendered());
  worker = await cluster.join('worker', rendered());
});

test('it runs a pod, Squid sees nothing of the inside, and check agrees', async () => {
  expect(await runPod(cluster, worker)).toBe('hello\n');
  expect([await cluster.strays(), rulesOf(checkManifests(objects), 'error')]).toEqual([[], []]);
});

test('curl, an installer and apt download through Squid, and from the inside direct', async () => {
  for (const machine of [first, worker]) {
    const files = ['installed', 'agent', 'after', 'inside'].map((name) => machine.file(`opt/${name}`));
    expect(files).toEqual(['from curl\n', 'from apt\n', 'from curl\n', 'outside\n']);
    const download = { from: machine.address, host: 'www.example.org', user: USER };
    expect(await cluster.requests()).toContainEqual(expect.objectContaining(download));
    expect(machine.file('var/log/cloud-init-output.log')).not.toContain(`${USER}:p`);
  }
});

test('so does a command that runs before cloud-init writes its files, which are still written once', () => {
  expect([worker.file('opt/early'), worker.file('etc/appended')]).toEqual(['from curl\n', 'once\n']);
});

test('kubeadm has no proxy variable, and so no static pod has one, nor kube-proxy', async () => {
  for (const machine of [first, worker]) {
    expect(machine.file('opt/variables')).toContain('PATH=');
    expect(machine.file('opt/variables')).not.toMatch(/_proxy=/i);
  }
  const pods = [
    first.must(['sh', '-c', 'cat /etc/kubernetes/manifests/*']),
    await cluster.eventually(['get', 'daemonset', 'kube-proxy', '--namespace', 'kube-system', '-o', 'yaml']),
  ];
  expect(pods).toEqual([expect.stringContaining('kube-apiserver'), expect.stringContaining('kube-proxy')]);
  expect(pods.join()).not.toMatch(/_proxy/i);
});
