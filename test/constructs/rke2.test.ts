/** Clusters with RKE2's bootstrap provider, from ClusterProxy through each command. */
import { checkManifests } from 'cdk8s-noproxy';
import { cli } from '../support/cli';
import { errorOf, goes, PROXY_URL, proxyWith, rulesOf } from '../support/clusters';
import { asYaml, routesOf } from '../support/commands';
import { scratch } from '../support/files';
import { configsOf, ownCluster, runOnNode, through } from '../support/nodes';

const rke2 = (config = {}, options = {}) => ownCluster(config, { provider: 'RKE2', ...options });
const textAt = ({ files }, path) => files.find((file) => file.path === path)?.content;
const listAt = (config, path) => /^NO_PROXY=(.*)$/m.exec(textAt(config, path))[1];
const [SERVER, AGENT] = ['/etc/default/rke2-server', '/etc/default/rke2-agent'];
const INSTALLER = 'curl -sfL https://get.rke2.io';

describe.each(['v1beta1', 'v1beta2'])('in %s', (version) => {
  const result = through(rke2({ preRKE2Commands: ['true'] }, { version }));
  const [server, agent] = configsOf(result);

  test("each role gets its environment file, with the nodes and RKE2's own default networks", () => {
    for (const [config, path] of [
      [server, SERVER],
      [agent, AGENT],
    ]) {
      expect(textAt(config, path)).toContain(`HTTPS_PROXY=${PROXY_URL}\n`);
      for (const host of ['10.20.40.7', '10.42.3.4', '10.43.0.1', 'a.b.svc'])
        expect(goes(listAt(config, path), host)).toBe('direct');
    }
    expect(JSON.stringify(result.objects)).not.toMatch(/containerd|kubelet|Kubeadm/);
    expect(rulesOf(checkManifests(result.objects))).toEqual([]);
  });

  test("the installer's shell has the proxy and the CA, also under Ignition's options", () => {
    const { calls } = runOnNode(agent, [...agent.preRKE2Commands, INSTALLER], { shell: ['bash', '-euo', 'pipefail'] });
    expect(calls.map(({ line }) => line)).toEqual(['update-ca-certificates', INSTALLER]);
    expect(calls[1].env.https_proxy).toBe(PROXY_URL);
  });

  test('a second run changes nothing, and a new proxy leaves no trace of the old and renames the template', () => {
    expect(through(result.objects).objects).toEqual(result.objects);
    const moved = through(result.objects, { proxy: proxyWith({ httpProxy: 'http://next.example.com:1' }) });
    expect(JSON.stringify(moved.objects)).not.toContain(PROXY_URL);
    const { name } = moved.one('MachineDeployment').spec.template.spec.bootstrap.configRef;
    expect(name).toBe(moved.one('RKE2ConfigTemplate').metadata.name);
    expect(name).not.toBe(result.one('RKE2ConfigTemplate').metadata.name);
  });
});

test("Ignition without an image's name is SUSE's, whose refresh empties Flatcar's folder", () => {
  const [server] = configsOf(through(rke2({ agentConfig: { format: 'ignition' } })));
  expect(server.files.map(({ path }) => path)).toContainEqual(expect.stringMatching('^/etc/pki/trust/anchors/'));
});

test('an air-gapped node exports nothing', () => {
  expect(configsOf(through(rke2({ agentConfig: { airGapped: true } })))[1].preRKE2Commands).toEqual([
    'update-ca-certificates',
  ]);
});

const ACCEPTED = { acknowledge: { 'readable-login': 'Only the nodes have it.' } };

test('a login is refused, as RKE2 copies it into pods', () => {
  const proxy = proxyWith({ credentials: { secretName: 'login' } });
  expect(errorOf(() => through(rke2(), { proxy }))).toMatch(/kube-system.*\[readable-login\]/);
});

test("once that is accepted, a login is in root's file alone, which a drop-in names", () => {
  const [server] = configsOf(
    through(rke2(), { ...ACCEPTED, proxy: proxyWith({ credentials: { secretName: 'login', revision: 'r1' } }) }),
  );
  expect(textAt(server, SERVER)).not.toMatch(/https?_proxy/i);
  expect(textAt(server, '/etc/systemd/system/rke2-server.service.d/http-proxy.conf')).toBe(
    '[Service]\nEnvironmentFile=/etc/cdk8s-noproxy/proxy.env\n',
  );
  expect(JSON.stringify(server)).toContain('r1');
});

test("the user's own environment file keeps its other lines, and loses a proxy that would win for containerd", () => {
  const files = [{ path: AGENT, content: 'RKE2_DEBUG=true\nCONTAINERD_HTTPS_PROXY=http://old.example.com:1' }];
  expect(textAt(configsOf(through(rke2({ files })))[1], AGENT)).toMatch(/^RKE2_DEBUG=true\nHTTP_PROXY=/);
});

test('an environment file keeps its mode, or stays in a Secret', () => {
  const content = 'RKE2_TOKEN=hidden\n';
  const login = { ...ACCEPTED, proxy: proxyWith({ credentials: { secretName: 'login' } }) };
  expect(
    configsOf(through(rke2({ files: [{ path: AGENT, content, permissions: '0600' }] })))[1].files[0].permissions,
  ).toBe('0600');
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'own', namespace: 'team-b' },
    stringData: { content },
  };
  const result = through(
    [...rke2({ files: [{ path: AGENT, contentFrom: { secret: { name: 'own', key: 'content' } } }] }), secret],
    login,
  );
  expect(JSON.stringify(configsOf(result))).not.toContain('hidden');
  expect(Object.values(result.all('Secret').at(-1).stringData)).toEqual([
    expect.stringMatching(/^RKE2_TOKEN=hidden\nNO_PROXY=/),
  ]);
});

test("check judges an export of the user's, which serves the installer and not the service", () => {
  const rulesFor = (url) => rulesOf(checkManifests(rke2({ preRKE2Commands: [`export HTTPS_PROXY=${url}`] })));
  expect(rulesFor(PROXY_URL)).toContain('unproxied-pool');
  expect(rulesFor('http://jo:secret@proxy.example.com:8080')).toContain('exposed-credentials');
  const [server] = configsOf(through(rke2({ preRKE2Commands: [`export HTTPS_PROXY=${PROXY_URL}`] })));
  expect(server.files.map(({ path }) => path)).toEqual([SERVER, expect.stringContaining('proxy-ca')]);
});

test('mirrors, the default registry, the registration address and the domain go direct', () => {
  const config = {
    agentConfig: { systemDefaultRegistry: 'own.example.org' },
    privateRegistriesConfig: { mirrors: { 'docker.io': { endpoint: ['https://cache.example.org'] } } },
  };
  const plane = {
    registrationMethod: 'address',
    registrationAddress: 'join.example.org',
    serverConfig: { clusterDomain: 'k8s.test' },
  };
  const list = listAt(configsOf(through(rke2(config, { plane })))[1], AGENT);
  for (const host of ['own.example.org', 'cache.example.org', 'join.example.org', 'a.b.svc.k8s.test'])
    expect(goes(list, host)).toBe('direct');
});

test("nodes that join at a server's own address need the machine network", () => {
  const objects = rke2({}, { plane: { registrationMethod: 'internal-first' } });
  expect(errorOf(() => through(objects, { network: undefined }))).toMatch(/network\.machines.*port 9345/);
  expect(errorOf(() => through(rke2(), { network: undefined }))).toMatch(/network\.machines.*etcd/);
  expect(through(rke2({}, { plane: { replicas: 1 } }), { network: undefined }).objects).toHaveLength(5);
});

test("cloud-init's own packages are refused, as they come before the commands", () => {
  const agentConfig = { additionalUserData: { config: 'packages: [jq]' } };
  expect(errorOf(() => through(rke2({ agentConfig })))).toContain('[unreachable-download]');
});

test('explain, allowlist, import and diff understand it', () => {
  const { objects } = through(rke2());
  expect(routesOf(objects)).toContainEqual(
    expect.objectContaining({ destination: '10.20.40.10', port: 9345, goes: 'direct' }),
  );
  const moved = through(objects, { additionalNoProxy: 'new.example.org' }).objects;
  const cwd = scratch({ 'old.yaml': asYaml(objects), 'new.yaml': asYaml(moved) });
  const { stdout } = cli(['allowlist', 'old.yaml'], { cwd });
  expect(stdout).toMatch(/get\.rke2\.io[^]*registry-1\.docker\.io|registry-1\.docker\.io[^]*get\.rke2\.io/);
  expect(stdout).not.toContain('registry.k8s.io');
  expect(cli(['diff', 'old.yaml', 'new.yaml', '--fail-on', 'rolls-nodes'], { cwd }).stdout).toMatch(
    /rolls-nodes[^]*control plane[^]*shop/,
  );
  expect(cli(['import', 'old.yaml', '--out', 'out'], { cwd }).stderr).not.toMatch(/proxy: false|private/);
  expect(cli(['synth', 'out/fleet.yaml'], { cwd }).code).toBe(0);
  expect(cli(['diff', 'old.yaml', 'dist', '--fail-on', 'restarts-pods'], { cwd }).code).toBe(0);
});
