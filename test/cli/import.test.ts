import { appendFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Fleet } from 'cdk8s-noproxy';
import { dump, load, loadAll } from 'js-yaml';
import { cli, cliJson, succeed } from '../support/cli';
import { hosted, kubeadm, PROXY_URL, proxyWith, synth, vks } from '../support/clusters';
import { CA_FILE, incident, read, scratch } from '../support/files';
import { changed, TALOS } from '../support/objects';

const LIVE = { uid: '1', resourceVersion: '2', generation: 3, managedFields: [{ manager: 'a' }], finalizers: ['a'] };
const live = (objects) =>
  objects.map((object) => ({
    ...object,
    metadata: { ...object.metadata, ...LIVE },
    status: { ready: true, ...object.status },
  }));

function imported(objects, change = (text) => text) {
  const cwd = scratch({
    'dump.yaml': change(
      dump({ apiVersion: 'v1', kind: 'List', items: live(objects) }, { noRefs: true, lineWidth: -1 }),
    ),
  });
  const result = cli(['import', 'dump.yaml', '--out', 'out'], { cwd });
  const names =
    result.code === 0 ? readdirSync(join(cwd, 'out'), { recursive: true }).filter((name) => name.includes('.')) : [];
  return {
    ...result,
    cwd,
    names: names.sort(),
    all: names.map((name) => read(cwd, 'out', name)).join(''),
    fleet: () => load(read(cwd, 'out', 'fleet.yaml')),
  };
}
const felt = (cwd, env = {}) =>
  cliJson(['diff', 'dump.yaml', 'out/fleet.yaml'], { cwd, env }).changes.filter(({ impact }) => impact !== 'none');

test('each proxy, shared entry and CA is written once, and nothing of the server', () => {
  const other = proxyWith({
    httpProxy: 'http://proxy.fra.example.com:3128',
    noProxy: ['.corp.example.com', '.fra.test'],
    trustedCa: undefined,
  });
  const { fleet, names, all, cwd } = imported([
    ...hosted().objects,
    ...kubeadm().objects,
    ...vks({ proxy: other }).objects,
    ...hosted({ name: 'open', proxy: undefined }).objects,
  ]);
  expect(names).toEqual([
    'ca/example-proxy-ca.pem',
    ...['blue', 'green', 'open', 'red'].map((name) => `clusters/${name}.yaml`),
    'fleet.yaml',
  ]);
  const { proxy, sites, clusters } = fleet();
  expect([proxy, Object.values(sites).map((site) => site.proxy.httpProxy), sites.fra.proxy.noProxy]).toEqual([
    { noProxy: ['.corp.example.com'] },
    [PROXY_URL, other.httpProxy],
    ['.fra.test'],
  ]);
  expect(clusters.slice(1, 3)).toEqual([
    { kind: 'ClusterProxy', name: 'green', site: 'fra', manifests: 'clusters/green.yaml' },
    { kind: 'ClusterProxy', name: 'open', manifests: 'clusters/open.yaml', proxy: false },
  ]);
  expect(all).not.toMatch(/^ *(status|uid|resourceVersion|generation|managedFields|finalizers):/m);
  expect(felt(cwd)).toEqual([]);
});

test('every command takes the result, in a folder too', () => {
  const { cwd } = imported(kubeadm().objects);
  const run = (...parameters) => cli(parameters, { cwd, input: incident('workload-node-ignores-cidr') });
  expect(run('check', 'out').stdout).toMatch(/^Checked 1 cluster/m);
  expect(run('explain', 'out/fleet.yaml').stdout).toContain('Nodes reach the API server direct');
  expect(run('export', 'out/fleet.yaml', '--cluster', 'red', '--format', 'shell').stdout).toContain(
    `HTTPS_PROXY='${PROXY_URL}'`,
  );
  expect(run('inject', 'out/fleet.yaml', '--cluster', 'red')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('.corp.example.com'),
  });
  run('synth', 'out/fleet.yaml');
  expect(synth((chart) => Fleet.fromFile(chart, 'fleet', join(cwd, 'out', 'fleet.yaml'))).objects).toEqual(
    loadAll(read(cwd, 'dist', readdirSync(join(cwd, 'dist'))[0])),
  );
  run('import', 'dump.yaml', '--out', 'next');
  writeFileSync(join(cwd, 'next', 'fleet.yaml'), `${read(cwd, 'out', 'fleet.yaml')}    additionalNoProxy: [a.test]\n`);
  expect(run('diff', 'out', 'next').stdout).toMatch(/red: rolls-nodes[^]*\+ a\.test/);
});

test('what only the status shows is kept', () => {
  const objects = changed(hosted().objects, {
    '0.metadata.annotations': {},
    '0.spec.services.0.servicePublishingStrategy': { type: 'LoadBalancer' },
    '0.status': {
      controlPlaneEndpoint: { host: '10.128.0.9', port: 6443 },
      ignitionEndpoint: 'ignition-server-clusters-blue.apps.mgmt.example.com',
    },
  });
  expect(loadAll(read(imported(objects).cwd, 'out', 'clusters', 'blue.yaml'))[0].metadata.annotations).toEqual({
    'cdk8s-noproxy/api-host': '10.128.0.9',
    'cdk8s-noproxy/imported': expect.any(String),
    'cdk8s-noproxy/management-apps-domain': 'apps.mgmt.example.com',
  });
});

test.each([
  ['hosted', hosted, 's3cret%21'],
  ['hosted', hosted, 's3cret!'],
  ['kubeadm', kubeadm, 's3cret%%21'],
])('a password of a %s cluster is left to the environment, and comes back as it was spelled', (_, kind, written) => {
  const { all, stderr, cwd } = imported(kind().objects, (text) =>
    text.replaceAll(PROXY_URL, PROXY_URL.replace('//', `//jo:${written}@`)),
  );
  expect(all + stderr).not.toContain('s3cret');
  expect(cli(['synth', 'out/fleet.yaml'], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('PROXY_PASSWORD'),
  });
  expect(felt(cwd, { PROXY_PASSWORD: 's3cret!' })).toEqual([]);
});

describe('secrets', () => {
  const SECRET = 'swordfish';
  const base64 = (text) => Buffer.from(text).toString('base64');
  const inPlane = (change) => () => {
    const { objects, one } = kubeadm();
    change(one('KubeadmControlPlane').spec.kubeadmConfigSpec);
    return objects;
  };
  const file = (content, more = {}) => inPlane(({ files }) => files.push({ path: '/etc/own.conf', content, ...more }));
  const command = (text) => inPlane((spec) => (spec.postKubeadmCommands = [text]));
  const ofPool = (source) => () => {
    const config = {
      kind: 'MachineConfig',
      spec: { config: { storage: { files: [{ path: '/a', contents: { source } }] } } },
    };
    const metadata = { name: 'own', namespace: 'clusters' };
    return [
      ...hosted({ nodePools: [{ name: 'a', overrides: { spec: { config: [{ name: 'own' }] } } }] }).objects,
      { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { config: dump(config) } },
    ];
  };
  /** What Git would add of a folder, as one text. */
  const forGit = (cwd) => {
    succeed('git', ['init', '-q'], { cwd });
    const names = succeed('git', ['ls-files', '-co', '--exclude-standard', 'out', 'dist'], { cwd }).trim().split('\n');
    return names.map((name) => read(cwd, name)).join('');
  };
  const modeOf = (...path) => statSync(join(...path)).mode & 0o777;

  test.each([
    ['a file that holds nothing else', file(SECRET)],
    ['a setting of any name', file(`magic = "${SECRET}"\n`)],
    ['a comment', file(`# the password was ${SECRET}\n[Service]\n`)],
    ['a drop-in', file(`[Service]\nEnvironment="A=${SECRET}"\n`)],
    ['a file in base64', file(base64(`a: ${SECRET}`), { encoding: 'base64' }), base64(`a: ${SECRET}`)],
    ['a text after a certificate', file(`${read(CA_FILE)}${SECRET}\n`)],
    [
      "a static pod's variable",
      file(dump({ kind: 'Pod', spec: { containers: [{ env: [{ name: 'PW', value: SECRET }] }] } })),
    ],
    ['a command', command(`agent login admin ${SECRET}`)],
    ['a pipe', command(`echo root:${SECRET} | chpasswd`)],
    ['a command after a harmless one', command(`systemctl daemon-reload && enroll ${SECRET}`)],
    ['a line that a command writes', command(`echo "${SECRET}" > /etc/own`)],
    ['a URL within a command', command(`dnf install https://jo:${SECRET}@repo.example.com/a.rpm`)],
    [
      'a flag',
      inPlane((spec) => (spec.clusterConfiguration.apiServer = { extraArgs: { 'oidc-client-secret': SECRET } })),
    ],
    ['the item after a flag', file(dump({ kind: 'Pod', spec: { containers: [{ args: ['--requirepass', SECRET] }] } }))],
    ['a comment with a number', file('# admin / Winter-2026\n'), 'Winter'],
    ["a URL's path", file('server = "https://dl.example.com/LongTokenHere/repo"\n'), 'LongToken'],
    [
      'a variable that is named as an id',
      () => vks({ variables: { vault: { roleId: 'ab30x9qz' } } }).objects,
      'ab30x9qz',
    ],
    ['a number', () => vks({ variables: { rootPassword: 33338841 } }).objects, '33338841'],
    ['a key', () => vks({ variables: { tokens: { LK36x9Qz: 'admin' } } }).objects, 'LK36x9Qz'],
    ['a label', () => vks({ overrides: { metadata: { labels: { 'join-token': SECRET } } } }).objects],
    [
      'a well-known annotation',
      () =>
        vks({ overrides: { metadata: { annotations: { 'kubernetes.io/change-cause': `kubectl --token ${SECRET}` } } } })
          .objects,
    ],
    [
      'an option of a disk',
      inPlane((spec) => (spec.diskSetup = { filesystems: [{ extraOpts: ['--passphrase', SECRET] }] })),
    ],
    ["a user's password", inPlane((spec) => (spec.users = [{ name: 'a', passwd: SECRET }]))],
    ['a short number', file('pin = 47\n'), 'pin = 47'],
    ["a class's variable", () => vks({ variables: { registry: { credentials: { value: SECRET } } } }).objects],
    [
      'an annotation',
      () => vks({ overrides: { metadata: { annotations: { note: 'Zq7hunter2Kx' } } } }).objects,
      'Zq7h',
    ],
    ["a pool's MachineConfig", ofPool(`data:;base64,${base64(SECRET)}`), base64(SECRET)],
    // Only the scanner knows this one, as it stands in a typed field with a harmless name.
    [
      'a token in a plain field',
      () => hosted({ overrides: { spec: { channel: `ghp_${'ab3'.repeat(12)}` } } }).objects,
      'ghp_',
    ],
  ])('%s stays out of Git, and nothing rolls', (_, objects, written = SECRET) => {
    const { cwd, stderr, names } = imported(objects());
    const synthesized = cli(['synth', 'out/fleet.yaml'], { cwd });
    expect(synthesized).toMatchObject({ code: 0, stderr: expect.stringContaining('[private-content]') });
    expect(stderr + synthesized.stderr + forGit(cwd)).not.toContain(written);
    const [own] = readdirSync(join(cwd, 'out', 'private'), { recursive: true }).filter((name) => name.includes('/'));
    const [output] = readdirSync(join(cwd, 'dist')).filter((name) => name.endsWith('.yaml'));
    expect([names, stderr]).toEqual([expect.arrayContaining(['private/.gitignore']), expect.stringContaining(own)]);
    expect([modeOf(cwd, 'out', 'private', own), modeOf(cwd, 'dist', output)]).toEqual([0o600, 0o600]);
    expect(read(cwd, 'dist', output)).toContain(written);
    // The ignored file is still compared.
    expect(cliJson(['diff', 'dump.yaml', 'dist'], { cwd }).changes.filter(({ impact }) => impact !== 'none')).toEqual(
      [],
    );
  });

  test.each([
    ['ordinary words', file('passwd: files systemd\n', { path: '/etc/nsswitch.conf' })],
    [
      'a mirror',
      file('server = "https://docker.io"\n[host."https://mirror.corp.example.com"]\n  capabilities = ["pull"]\n'),
    ],
    ['usual commands', command('swapoff -a && modprobe overlay; sysctl -w net.ipv4.ip_forward=1')],
    ["a pool's kernel setting", ofPool(`data:;base64,${base64('vm.max_map_count = 262144\n')}`)],
    ...['<path:secret/data/proxy#login>', 'jo:${PASSWORD}', '{{ .login }}'].map((placeholder) => [
      placeholder,
      () => hosted({ proxy: proxyWith({ credentials: { placeholder } }) }).objects,
    ]),
  ])('%s: a fresh clone needs nothing more', (_, objects) => {
    const { cwd, names, all } = imported(objects());
    expect([names.filter((name) => name.startsWith('private')), all.includes('<env:'), felt(cwd)]).toEqual([
      [],
      false,
      [],
    ]);
  });

  test.each([
    [`svc@corp.example.com:${SECRET}`, { PROXY_PASSWORD: SECRET }],
    [`jo:it's-${SECRET}`, { PROXY_PASSWORD: `it's-${SECRET}` }],
    [`CORP%5Cjo:${SECRET}%21`, { PROXY_PASSWORD: `${SECRET}!` }],
    [`jo:${SECRET}%2f`, { PROXY_LOGIN: `jo:${SECRET}%2f` }],
    [`${SECRET}:`, { PROXY_LOGIN: `${SECRET}:` }],
    [SECRET, { PROXY_LOGIN: SECRET }],
    [`${SECRET}4f9a1c77e2`, { PROXY_LOGIN: `${SECRET}4f9a1c77e2` }],
    [`${SECRET}4f9a1c77e2:x`, { PROXY_LOGIN: `${SECRET}4f9a1c77e2:x` }],
  ])('the login %s is in no file, and is written only once the user agrees', (login, env) => {
    const objects = hosted().objects;
    const url = `http://${login}@proxy.example.com:8080`;
    Object.assign(objects[0].spec.configuration.proxy, { httpProxy: url, httpsProxy: url });
    const { cwd, all, stderr } = imported(objects);
    expect(all + stderr).not.toContain(SECRET);
    expect(all).not.toContain('acknowledge');
    expect(cli(['synth', 'out/fleet.yaml'], { cwd, env })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/has 1 problem/),
    });
    appendFileSync(join(cwd, 'out', 'fleet.yaml'), '    acknowledge: { exposed-credentials: It is sealed. }\n');
    expect(cli(['synth', 'out/fleet.yaml'], { cwd, env }).code).toBe(0);
    expect(loadAll(read(cwd, 'dist', 'blue.clusters.yaml'))[0].spec).toEqual(objects[0].spec);
    expect(forGit(cwd)).not.toContain(SECRET);
  });

  test('a password that a placeholder replaces needs no variable', () => {
    const { cwd, fleet } = imported(hosted().objects, (text) => text.replaceAll('http://proxy', 'http://jo:a@proxy'));
    writeFileSync(
      join(cwd, 'out', 'fleet.yaml'),
      dump(changed(fleet(), { 'proxy.credentials': { placeholder: '${A}' } })),
    );
    expect(cli(['synth', 'out/fleet.yaml'], { cwd }).code).toBe(0);
    expect(read(cwd, 'dist', 'blue.clusters.yaml')).toContain('http://${A}@proxy');
  });

  test('without its private folder synth stops, and a cdk8s app does not write that content unasked', () => {
    const { cwd } = imported(file(SECRET)());
    expect(() => synth((chart) => Fleet.fromFile(chart, 'a', join(cwd, 'out', 'fleet.yaml')))).toThrow(
      'private-content',
    );
    rmSync(join(cwd, 'out', 'private'), { recursive: true });
    expect(cli(['synth', 'out/fleet.yaml'], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/private\/red\/1-own\.conf/),
    });
  });

  test('a Secret is left out', () => {
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'red' }, stringData: { a: SECRET } };
    const { all, stderr } = imported([...kubeadm().objects, secret]);
    expect(all + stderr).not.toContain(SECRET);
  });

  test('the marks of an earlier release are still filled in', () => {
    const cwd = scratch({
      'fleet.yaml': `version: 1\nclusters: [{ kind: ClusterProxy, name: red, manifests: red.yaml, acknowledge: { exposed-credentials: Kept. } }]`,
      'red.yaml': file('password = <env:CLUSTER_SECRET:typed>')()
        .map((object) => dump(object))
        .join('---\n'),
    });
    expect(cli(['synth', 'fleet.yaml'], { cwd }).stderr).toContain('CLUSTER_SECRET');
    expect(cli(['synth', 'fleet.yaml'], { cwd, env: { CLUSTER_SECRET: SECRET } }).code).toBe(0);
    expect(read(cwd, 'dist', 'red.team-b.yaml')).toContain(`password = ${SECRET}`);
  });
});

test("no cluster and no part of one is dropped, and an application's SOPS file is no obstacle", () => {
  const agent = hosted({ platform: { type: 'Agent', agentNamespace: 'hardware' } }).objects;
  const sealed = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'app' },
    data: { a: 'ENC[a]' },
    sops: { mac: 'a' },
  };
  const cwd = scratch({
    'in/all.yaml': dump({ kind: 'List', items: [...agent, ...TALOS] }),
    'in/app.yaml': dump(sealed),
  });
  expect(cli(['import', 'in', '--out', 'out'], { cwd }).stderr).toMatch(
    /proxy: false[^]*Cluster prod\/edge: .*TalosControlPlane/,
  );
  expect(cli(['synth', 'out/fleet.yaml'], { cwd }).code).toBe(0);
  const kindsOf = (objects) => objects.map(({ kind }) => kind).sort();
  const output = readdirSync(join(cwd, 'dist')).flatMap((name) => loadAll(read(cwd, 'dist', name)));
  expect(kindsOf(output)).toEqual(kindsOf([...agent, ...TALOS]));
});

test('it says what synth would fix, and check says that the fix rolls', () => {
  const { stderr, cwd } = imported(loadAll(incident('vks-api-endpoint-not-exempt')));
  expect(stderr).toMatch(/would fix.*\n {2}Cluster team-a\/orders: rolls-nodes, to add .*10\.60\.4\.10/);
  expect(felt(cwd)).toMatchObject([{ impact: 'rolls-nodes' }]);
  expect(cli(['check', 'dump.yaml'], { cwd }).stdout).toContain(
    'Add 10.60.4.10 to systemProxy.noProxy. That rolls the nodes',
  );
});

test.each([
  {
    rule: 'incomplete-proxy',
    cluster: 'HostedCluster \\S*blue',
    objects: hosted,
    damage: { HostedCluster: ({ configuration }) => delete configuration.proxy.httpsProxy },
  },
  {
    rule: 'unproxied-pool',
    cluster: 'Cluster \\S*red',
    objects: kubeadm,
    damage: { KubeadmConfigTemplate: ({ template }) => (template.spec = {}) },
  },
])('it names the $rule that it acknowledges, which synth fixes without that line', ({ rule, cluster, ...given }) => {
  const objects = changed(given.objects().objects, {});
  for (const { kind, spec } of objects) given.damage[kind]?.(spec);
  const { stderr, cwd, fleet } = imported(objects);
  const rulesIn = (path) => cliJson(['check', path], { cwd }).findings.map((finding) => finding.rule);
  expect(stderr).toMatch(new RegExp(`import acknowledged.*\\n  ${cluster}: ${rule}\\n`));
  expect([rulesIn('dump.yaml'), felt(cwd)]).toEqual([expect.arrayContaining([rule]), []]);

  writeFileSync(join(cwd, 'out', 'fleet.yaml'), dump(changed(fleet(), { 'clusters.0.acknowledge': undefined })));
  expect(felt(cwd)).toMatchObject([{ impact: 'rolls-nodes' }]);
  expect(cli(['synth', 'out/fleet.yaml', '--out', 'dist'], { cwd }).code).toBe(0);
  expect(rulesIn('dist')).not.toContain(rule);
});

test('it says what the dump lacks, and the command that gets it', () => {
  expect(imported(hosted().objects.slice(0, 1)).stderr).toMatch(
    /kubectl get hostedclusters,nodepools -n clusters[^]*its pools[^]*kubectl get configmaps[^]*its CA/,
  );
  expect(cli(['import', '-', '--out', scratch()], { input: 'a: 1' })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('kubectl get'),
  });
});

test('a bare yes and an octal mode keep their meaning', () => {
  const { all } = imported(changed(hosted().objects, { '0.spec.fips': 'YES', '0.spec.mode': 'MODE' }), (text) =>
    text.replace("'YES'", 'yes').replace('MODE', '0644'),
  );
  expect(all).toMatch(/fips: true[^]*mode: 420/);
});

test('a cluster in a SOPS file is refused', () => {
  const input = `${incident('vks-api-endpoint-not-exempt')}sops: { mac: a }\n`;
  expect(cli(['import', '-', '--out', scratch()], { input })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('SOPS'),
  });
});

test('it overwrites nothing', () => {
  const cwd = scratch({ 'a.yaml': incident('vks-api-endpoint-not-exempt'), 'out/clusters/orders.yaml': 'mine' });
  expect(cli(['import', 'a.yaml', '--out', 'out'], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('already exists'),
  });
  expect([readdirSync(join(cwd, 'out')), read(cwd, 'out/clusters/orders.yaml')]).toEqual([['clusters'], 'mine']);
});
