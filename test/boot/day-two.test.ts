/**
 * Day two. A cluster whose user wrote proxy A, its password and CA 1 into the manifests is imported, and moves to proxy
 * B with another password and CA 2 by the steps of docs/changing-the-proxy.md.
 */
import { copyFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump, load, loadAll } from 'js-yaml';
import { cli, cliJson } from '../support/cli';
import { ALLOW_PASSWORD } from '../support/clusters';
import { read, scratch } from '../support/files';
import { until } from '../support/tools';
import { useCluster } from './cluster';
import { PATIENCE } from './machine';
import { podOn, routesServices, runPod } from './pods';
import { OTHER_PROXY, PASSWORD, PROXIES, REGISTRY, USER, useSite } from './site';
import { rolesThatRoll } from './user-data';

const site = useSite();
const A = { host: OTHER_PROXY, port: 3203, ca: 'corporate', password: 'Wint3r-kq7' };
const B = { url: PROXIES.nextCa, ca: 'next', password: PASSWORD };
const ENDPOINT = 'api.corp.example.com';
const LIST = 'localhost,127.0.0.1,.svc,.cluster.local,.corp.example.com,10.20.40.0/24,10.96.0.0/12,192.168.0.0/16';
const POOLS = { 'control-plane': 'the control plane', worker: 'shop-workers' };

const cwd = scratch();
let running, imported, moved, changes;

const withPassword = ({ password }) => ({ cwd, env: { PROXY_PASSWORD: password } });

function editFleet(edit) {
  const fleet = load(read(cwd, 'fleet.yaml'));
  edit(fleet);
  writeFileSync(join(cwd, 'fleet.yaml'), dump(fleet));
}

function synthesize(proxy) {
  expect(cli(['synth', 'fleet.yaml', '--out', 'dist'], withPassword(proxy))).toMatchObject({ code: 0 });
  const files = readdirSync(join(cwd, 'dist')).filter((name) => name.endsWith('.yaml'));
  return files.flatMap((name) => loadAll(read(cwd, 'dist', name)));
}

beforeAll(() => {
  const input = read(__dirname, 'day-two.yaml')
    .replaceAll('<PROXY>', `http://${USER}:${A.password}@${A.host}:${A.port}`)
    .replaceAll('<LIST>', LIST)
    .replaceAll('<CA>', JSON.stringify(read(site.caFile(A.ca))));
  running = loadAll(input);
  expect(cli(['import', '-', '--out', '.'], { cwd, input })).toMatchObject({ code: 0 });
  editFleet(({ clusters: [shop] }) => (shop.acknowledge = { ...shop.acknowledge, ...ALLOW_PASSWORD }));
  imported = synthesize(A);

  copyFileSync(site.caFile(B.ca), join(cwd, 'next.pem'));
  editFleet(({ proxy }) => {
    Object.assign(proxy, { httpProxy: B.url, trustedCa: 'next.pem' });
    proxy.credentials.revision = '2027-01';
  });
  ({ changes } = cliJson(['diff', 'dist', 'fleet.yaml'], withPassword(B)));
  moved = synthesize(B);
});

test('the import rolls nothing, the move rolls all, and diff names the same pools', () => {
  expect(rolesThatRoll(running, imported)).toEqual([]);
  const roles = rolesThatRoll(imported, moved);
  expect(roles).toEqual(['control-plane', 'worker']);
  expect(changes).toMatchObject([{ impact: 'rolls-nodes', pools: roles.map((role) => ({ name: POOLS[role] })) }]);
});

describe('its nodes', () => {
  const cluster = useCluster(site);
  const nodes = {};
  let proxyA;

  const isTrace = (text) => text.includes(A.host) || text.includes(A.password);
  const REPORTS = {
    processes: ['ps', 'axeww'],
    units: ['systemctl', 'show', '--property', 'Environment', '*.service'],
    journal: ['journalctl', '--no-pager', '--all'],
  };

  /** The files and reports that have A's host, its password or a line of CA 1. */
  function tracesOn(machine) {
    const words = [A.host, A.password, read(site.caFile(A.ca)).split('\n')[1]].flatMap((word) => ['-e', word]);
    const disks = ['/', '/run', '/var/lib/containerd', '/var/lib/kubelet'];
    // A new member of etcd is given the cluster's history. What the API holds now is searched below.
    const files = ['-xdev', '-path', '/var/lib/etcd', '-prune', '-o', '-type', 'f'];
    const found = machine.run(['find', ...disks, ...files, '-exec', 'grep', '-lsF', ...words, '{}', '+']).stdout;
    const reports = Object.keys(REPORTS).filter((name) => isTrace(machine.must(REPORTS[name])));
    return [...found.split('\n').filter(Boolean), ...reports];
  }

  async function tracesInApi() {
    const { items } = JSON.parse(await cluster.eventually(['get', 'configmaps,pods,nodes', '-A', '-o', 'json']));
    return items.filter((item) => isTrace(JSON.stringify(item))).map(({ metadata }) => metadata.name);
  }

  /** What curl and containerd make of a server whose certificate is from CA 1. */
  async function trustOf(machine) {
    const { stdout, stderr } = machine.run(['curl', '-sS', `https://${REGISTRY}/`]);
    const name = `signed-${machine.name}`;
    const pod = podOn(machine, name, `${REGISTRY}/web:1`);
    await routesServices(machine);
    await cluster.apply(pod);
    const events = () => cluster.kubectl('get', 'events', '--field-selector', `involvedObject.name=${name}`).stdout;
    let pull;
    await until(
      `the pull of ${name}`,
      () => (pull = /(Successfully pulled|Failed to pull).*/.exec(events())),
      PATIENCE,
    );
    return { curl: stdout + stderr, containerd: pull[0] };
  }

  beforeAll(async () => {
    proxyA = await site.proxyWithLogin(A.ca, A.password, A.port);
    site.point(ENDPOINT, '10.20.40.11');
    nodes['control-plane'] = await cluster.join('init', running);
    nodes.worker = await cluster.join('worker', running);
  });

  test('have A in every place that is searched, trust CA 1, and never dial B', async () => {
    const everywhere = [
      ...['/etc/systemd/system/containerd.service.d/http-proxy.conf', '/etc/apt/apt.conf.d/90proxy'],
      ...['/etc/environment', '/etc/ssl/certs/ca-certificates.crt', 'processes', 'units'],
    ];
    const own = { 'control-plane': ['/etc/kubernetes/manifests/kube-apiserver.yaml'], worker: [] };
    for (const [role, machine] of Object.entries(nodes)) {
      expect(tracesOn(machine)).toEqual(expect.arrayContaining([...everywhere, ...own[role]]));
      expect(await trustOf(machine)).toEqual({ curl: 'outside\n', containerd: expect.stringMatching(/^Success/) });
    }
    expect(await tracesInApi()).toEqual(['kubeadm-config', `kube-apiserver-${nodes['control-plane'].name}`]);
    expect(await cluster.requests()).toEqual([]);
  });

  describe('once those that roll are replaced and A is off,', () => {
    beforeAll(async () => {
      for (const role of rolesThatRoll(imported, moved)) nodes[role] = await cluster.replace(nodes[role], role, moved);
      await proxyA.switchOff();
    });

    test('pull an image through B, and send it nothing of the inside', async () => {
      const requests = site.watch();
      expect(await runPod(cluster, nodes.worker)).toBe('hello\n');
      const pull = { from: nodes.worker.address, host: 'ghcr.io', user: USER };
      expect(await requests()).toContainEqual(expect.objectContaining(pull));
      expect(await cluster.strays()).toEqual([]);
    });

    test("reach the outside with apt's settings, /etc/environment and the API server's variables", () => {
      const fetch = 'curl -fsS https://www.example.org/';
      for (const machine of Object.values(nodes)) {
        expect(machine.file('opt/agent')).toBe('from apt\n');
        machine.must(['apt-get', 'update', '--error-on=any']);
        // su reads /etc/environment through PAM, as a login does.
        expect(machine.must(['su', '--login', '--command', fetch])).toBe('outside\n');
      }
      const asApiServer = `xargs -0 -a /proc/$(pgrep -x kube-apiserver)/environ sh -c 'env "$@" ${fetch}' sh`;
      expect(nodes['control-plane'].must(['sh', '-c', asApiServer])).toBe('outside\n');
    });

    test('hold no trace of A, and nor does the API', async () => {
      const traces = [...Object.values(nodes).map(tracesOn), await tracesInApi()];
      expect(traces).toEqual([[], [], []]);
    });

    test.each(Object.keys(POOLS))('do not trust CA 1: the %s', async (role) => {
      expect(await trustOf(nodes[role])).toEqual({
        curl: expect.stringContaining('SSL certificate problem'),
        containerd: expect.stringContaining('certificate signed by unknown authority'),
      });
    });
  });
});
