/** The fleet file is the whole truth for a cluster that names its proxy in places of its own. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { CaBundle } from 'cdk8s-noproxy';
import { dump, loadAll } from 'js-yaml';
import { allText, asYaml, CAS, fleetFolder, imported, lineOf, rollout, synthFolder } from '../support/changes';
import {
  classCluster,
  classPatch,
  classVariable,
  ownClass,
  PLANE,
  renderClass,
  WORKER,
} from '../support/cluster-class';
import { hosted, kubeadm, PROXY_URL, proxyWith, vks } from '../support/clusters';
import { fixture, read } from '../support/files';
import { through } from '../support/providers';

const [OLD, NEW] = ['http://proxy.example.com:3128', 'http://next.example.net:8080'];
const [OLD_CA, NEW_CA] = Object.values(CAS).map(lineOf);
const base64 = (text) => Buffer.from(text).toString('base64');
const specOf = ({ spec }) => spec.kubeadmConfigSpec ?? spec.template.spec;
const configs = (objects) => objects.filter(({ kind }) => kind.startsWith('Kubeadm')).map(specOf);
const fileOf = (objects, path) => configs(objects)[1].files.find((file) => file.path === path);

/** It has the proxy in two drop-ins, the API server's variables, apt's configuration and /etc/environment. */
function handWritten({ files = [], commands = [], url = OLD } = {}) {
  const text = read(fixture('inputs', 'proxy-everywhere.yaml'));
  const inUnits = text.replace(/^ *Environment=.*/gm, (line) => line.replaceAll(OLD, url.replaceAll('%', '%%')));
  const objects = loadAll(inUnits.replaceAll(OLD, url));
  for (const spec of configs(objects)) {
    spec.files.push({ path: '/usr/local/share/ca-certificates/corp.crt', content: CAS['old.pem'] }, ...files);
    spec.preKubeadmCommands = ['update-ca-certificates', ...spec.preKubeadmCommands, ...commands];
  }
  return objects;
}

const move = ({ proxy }) => void (proxy.httpProxy = NEW);
const dropEntry = ({ proxy }) => void (proxy.noProxy = proxy.noProxy.filter((entry) => entry !== '.corp.example.com'));
const swapCa = ({ proxy }) => void (proxy.trustedCa = 'new.pem');
const noProxy = (_, cluster) => void (cluster.proxy = false);

/** The output after an edit, which must be free of errors and roll every machine. */
async function after(objects, edit) {
  const { synth } = await imported(objects);
  const [before, next] = [synth(), synth(edit)];
  expect([before.errors, next.errors]).toEqual([[], []]);
  expect([rollout(objects, before.objects).rolls, rollout(before.objects, next.objects).stays]).toEqual([[], []]);
  return next.objects;
}

async function refusals(objects, edit) {
  const { synth, folder } = await imported(objects);
  expect(synth().errors).toEqual([]);
  const lineAt = ({ file, line }) => read(file).split('\n')[line - 1].trim();
  return synth(edit).errors.map(({ rule, id, span }) => [rule, id, span.file.slice(folder.length + 1), lineAt(span)]);
}

describe('a proxy that moves', () => {
  const dnf = `[main]\nproxy=${OLD}\n`;
  const files = [
    { path: '/etc/dnf/dnf.conf', content: base64(dnf), encoding: 'base64' },
    { path: '/root/.curlrc', content: gzipSync(`proxy = "${OLD}/"\n`).toString('base64'), encoding: 'gzip+base64' },
    { path: '/etc/profile.d/proxy.sh', content: 'export https_proxy=http://PROXY.example.com:3128\n' },
  ];

  test('leaves every file and variable, however it is encoded', async () => {
    const objects = await after(handWritten({ files }), move);
    expect(allText(objects)).not.toMatch(/proxy\.example\.com/i);
    expect(fileOf(objects, '/etc/dnf/dnf.conf').content).toBe(base64(`[main]\nproxy=${NEW}\n`));
    expect(fileOf(objects, '/etc/apt/apt.conf.d/90proxy').content).toBe(`Acquire::http::Proxy "${NEW}";\n`);
    expect(configs(objects)[0].clusterConfiguration.apiServer.extraEnvs[0]).toEqual({
      name: 'HTTPS_PROXY',
      value: NEW,
    });
  });

  test('gives each scheme its own new proxy', async () => {
    const objects = await after(handWritten(), ({ proxy }) =>
      Object.assign(proxy, { httpProxy: NEW, httpsProxy: NEW.replace('8080', '8443') }),
    );
    expect(fileOf(objects, '/etc/environment').content).toContain('https_proxy=http://next.example.net:8443\n');
    expect(fileOf(objects, '/etc/apt/apt.conf.d/90proxy').content).toContain(NEW);
  });

  test('leaves a cache, and another service on the same host, alone', async () => {
    const cache = {
      path: '/etc/apt/apt.conf.d/95cache',
      content: 'Acquire::ftp::Proxy "http://cache.example.com:3142";\n',
    };
    const ntp = { path: '/etc/chrony.conf', content: 'server proxy.example.com\n' };
    const objects = await after(handWritten({ files: [cache, ntp] }), move);
    expect([cache, ntp].map(({ path }) => fileOf(objects, path))).toEqual([cache, ntp]);
  });

  test('stops at the line of a command that names it', async () => {
    const command = `export https_proxy=${OLD}; unset https_proxy`;
    const objects = handWritten();
    configs(objects)[1].preKubeadmCommands.push(command);
    const own = fleetFolder({
      'cluster.yaml': asYaml(objects),
      'fleet.yaml': `version: 1\nproxy: { httpProxy: "${OLD}" }\nclusters: [{ kind: ClusterProxy, name: shop, manifests: cluster.yaml }]`,
    });
    expect(own.synth().errors).toEqual([]);
    const [error, ...others] = own.synth((fleet) => (move(fleet), swapCa(fleet))).errors;
    expect([error.rule, error.id, others]).toEqual(['old-setting', 'script', []]);
    expect(read(error.span.file).split('\n')[error.span.line - 1]).toContain(command);
    expect(
      own.synth((fleet, cluster) => (move(fleet), (cluster.acknowledge = { 'old-setting': 'It stays.' }))).errors,
    ).toEqual([]);
  });

  test.each([
    ['script', { path: '/opt/get.sh', content: `#!/bin/sh\ncurl -x ${OLD} https://example.org\n` }],
    ['host', { path: '/etc/app/jvm.options', content: '-Dhttps.proxyHost=proxy.example.com\n' }],
  ])('stops at a %s that import has kept private', async (id, file) => {
    const found = await refusals(handWritten({ files: [file] }), move);
    expect(found).toEqual(
      Array(2).fill(['old-setting', id, 'clusters/shop.yaml', expect.stringContaining('<private:')]),
    );
  });

  test("leaves the configuration of a hosted cluster's pool", async () => {
    const { objects, one } = hosted({ proxy: proxyWith({ httpProxy: OLD }) });
    const source = `data:,${encodeURIComponent(`[main]\nproxy=${OLD}\n`)}`;
    const config = {
      apiVersion: 'machineconfiguration.openshift.io/v1',
      kind: 'MachineConfig',
      metadata: { name: 'dnf' },
      spec: { config: { storage: { files: [{ path: '/etc/dnf/dnf.conf', contents: { source } }] } } },
    };
    one('NodePool').spec.config = [{ name: 'dnf' }];
    const holder = {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'dnf', namespace: 'clusters' },
      data: { config: asYaml([config]) },
    };
    const next = await after([...objects, holder], move);
    const { name } = next.find(({ kind }) => kind === 'NodePool').spec.config[0];
    expect(allText(next.filter(({ metadata }) => metadata.name === name))).toContain(`proxy=${NEW}`);
    expect(allText(next)).not.toContain('proxy.example.com');
  });
});

describe('an entry', () => {
  test('leaves every list, in each spelling, and reaches every list', async () => {
    const files = [{ path: '/etc/profile.d/proxy.sh', content: 'export no_proxy="*.Corp.example.com,localhost"\n' }];
    const objects = await after(
      handWritten({ files }),
      (fleet) => (dropEntry(fleet), fleet.proxy.noProxy.push('git.example.net')),
    );
    expect(allText(objects)).not.toMatch(/corp\.example/i);
    expect(fileOf(objects, '/etc/profile.d/proxy.sh').content).toBe('export no_proxy="localhost,git.example.net"\n');
    expect(fileOf(objects, '/etc/environment').content).toMatch(/,git\.example\.net\n$/);
    expect(configs(objects)[0].clusterConfiguration.apiServer.extraEnvs[1].value).toMatch(/,git\.example\.net$/);
  });

  test("leaves an annotation that copies the list, as does the proxy when it's gone", async () => {
    const { objects } = vks();
    const copies = {
      'tkg.tanzu.vmware.com/tkg-no-proxy': '.corp.example.com,localhost',
      'tkg.tanzu.vmware.com/tkg-http-proxy': PROXY_URL,
    };
    Object.assign(objects[0].metadata.annotations, copies);
    expect(allText(await after(objects, dropEntry))).not.toContain('.corp.example.com');
    expect(allText(await after(objects, noProxy))).not.toContain('tkg-');
  });

  test('of one cluster alone is in the fleet file too', async () => {
    const other = hosted({ name: 'other', additionalNoProxy: ['only.example.org'] }).objects;
    const { synth, files } = await imported([...hosted().objects, ...other]);
    expect(files['fleet.yaml']).toContain('additionalNoProxy: [only.example.org]');
    expect(allText(synth().objects)).toContain('only.example.org');
    expect(allText(synth(({ clusters }) => delete clusters[1].additionalNoProxy).objects)).not.toContain(
      'only.example',
    );
  });

  test('that covered a route is replaced by what the route needs', async () => {
    const pinned = hosted({ pinnedNoProxy: '.example.com,172.20.0.1' }).objects;
    const objects = await after(pinned, ({ proxy }) => delete proxy.noProxy);
    const list = objects[0].spec.configuration.proxy.noProxy.split(',');
    expect([list.includes('.example.com'), list.includes('api.blue.example.com')]).toEqual([false, true]);
  });

  test.each([
    ['a sequence', 'no_proxy:\n  - localhost\n  - .corp.example.com\n'],
    ['an array', 'no_proxy = ["localhost", ".corp.example.com"]\n'],
    ["Java's list", 'OPTS="-Dhttp.nonProxyHosts=localhost|*.corp.example.com"\n'],
    ['an argument', 'setenv no_proxy localhost,.corp.example.com\n'],
  ])('stops at %s, which is not rewritten', async (_, content) => {
    const found = await refusals(handWritten({ files: [{ path: '/etc/agent.conf', content }] }), dropEntry);
    expect(new Set(found.map((each) => each.slice(1, 3).join()))).toEqual(new Set(['entry,clusters/shop.yaml']));
  });

  test('stops at a script that lists it', async () => {
    const found = await refusals(handWritten({ commands: ['export no_proxy=.corp.example.com'] }), dropEntry);
    expect(found[0]).toEqual(['old-setting', 'entry', 'clusters/shop.yaml', '- export no_proxy=.corp.example.com']);
  });
});

describe('a CA', () => {
  test("gives way to the new one in a registry's file, and in a file that a command names", async () => {
    const path = '/etc/containerd/certs.d/registry.example.com/ca.crt';
    const commands = ['chmod 644 /usr/local/share/ca-certificates/corp.crt'];
    const objects = await after(handWritten({ files: [{ path, content: CAS['old.pem'] }], commands }), swapCa);
    expect(allText(objects)).not.toContain(OLD_CA);
    for (const each of [path, commands[0].split(' ')[2]]) expect(fileOf(objects, each).content).toContain(NEW_CA);
  });

  test('stops where a file would be left empty', async () => {
    const files = [{ path: '/etc/containerd/certs.d/registry.example.com/ca.crt', content: CAS['old.pem'] }];
    const found = await refusals(handWritten({ files }), ({ proxy }) => delete proxy.trustedCa);
    expect(found.map(([rule, id]) => [rule, id])).toEqual(Array(2).fill(['old-setting', 'ca']));
  });

  test('stops at a command that holds it as base64', async () => {
    const commands = [`echo ${base64(CAS['old.pem'])} | base64 -d > /etc/ssl/corp.pem`];
    const found = await refusals(handWritten({ commands }), swapCa);
    expect(new Set(found.map((each) => each.slice(1, 3).join()))).toEqual(new Set(['ca,clusters/shop.yaml']));
  });

  test('stays where additionalTrustedCa now declares it', async () => {
    const objects = await after(
      handWritten(),
      (fleet, cluster) => (swapCa(fleet), (cluster.additionalTrustedCa = 'old.pem')),
    );
    expect([OLD_CA, NEW_CA].map((line) => allText(objects).includes(line))).toEqual([true, true]);
  });

  test("leaves a hosted cluster's own trust bundle, whose other CAs stay", async () => {
    const { objects } = hosted();
    const data = { 'ca-bundle.crt': CAS['new.pem'] + CAS['old.pem'] };
    objects[0].spec.additionalTrustBundle.name = 'mirrors';
    objects.push({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'mirrors', namespace: 'clusters' }, data });
    const next = await after(objects, ({ proxy }) => delete proxy.trustedCa);
    const [bundle, ...others] = next.filter(({ kind }) => kind === 'ConfigMap');
    expect([bundle.data, others]).toEqual([{ 'ca-bundle.crt': CAS['new.pem'] }, []]);
    expect(bundle.metadata.name).toMatch(/^mirrors-[0-9a-f]{8}$/);
    expect([next[0].spec.additionalTrustBundle.name, next[0].spec.configuration.proxy.trustedCA]).toEqual([
      bundle.metadata.name,
      undefined,
    ]);
  });

  test("that shares a key of a legacy class's Secret leaves under a new key", async () => {
    const { objects, one } = vks({ clusterClass: 'tanzukubernetescluster' });
    const [key] = Object.keys(one('Secret').data);
    one('Secret').data[key] = base64(base64(CAS['old.pem'] + CAS['new.pem']));
    const next = await after(objects, swapCa);
    const { data, metadata } = next.find(({ kind }) => kind === 'Secret');
    const { value } = next[0].spec.topology.variables.find(({ name }) => name === 'trust');
    expect([metadata.name, Object.values(data)]).toEqual([
      'green-user-trusted-ca-secret',
      [base64(base64(CAS['new.pem']))],
    ]);
    expect(value.additionalTrustedCAs).toEqual([{ name: Object.keys(data)[0] }]);
  });
});

describe('a login', () => {
  const allow = (cluster) => (cluster.acknowledge = { ...cluster.acknowledge, 'exposed-credentials': 'It is sealed.' });
  afterEach(() => delete process.env.PROXY_PASSWORD);

  test('that stands in files changes there, and rolls every machine with its revision', async () => {
    const { synth } = await imported(handWritten({ url: OLD.replace('//', '//jo:first%40one@') }));
    const made = (password, revision, httpProxy = OLD) => {
      process.env.PROXY_PASSWORD = password;
      const { objects, errors } = synth(
        ({ proxy }, cluster) => (
          allow(cluster),
          Object.assign(proxy, { httpProxy }),
          (proxy.credentials.revision = revision)
        ),
      );
      expect(errors).toEqual([]);
      return objects;
    };
    const [first, second, moved] = [made('first@one'), made('second@one', 2), made('second@one', 2, NEW)];
    expect([rollout(first, second).stays, rollout(second, moved).stays]).toEqual([[], []]);
    expect(allText([second, moved])).not.toContain('first');
    expect(fileOf(moved, '/etc/environment').content).toContain(
      'https_proxy=http://jo:second%40one@next.example.net:8080\n',
    );
    expect(made('third@one', 2).map(({ metadata }) => metadata.name)).toEqual(
      second.map(({ metadata }) => metadata.name),
    );
  });

  test('that is gained is not written where anyone could read it', async () => {
    const found = await refusals(handWritten(), ({ proxy }) => void (proxy.credentials = { placeholder: '${LOGIN}' }));
    expect(new Set(found.map(([rule, id]) => `${rule} ${id}`))).toEqual(new Set(['old-setting login']));
    expect(found.map((each) => each[3])).toContain(`https_proxy=${OLD}`);
  });

  test('in a Secret that is gained reaches every unit', async () => {
    const objects = await after(kubeadm().objects, ({ proxy }) => void (proxy.credentials = { secretName: 'login' }));
    const dropIns = configs(objects).flatMap(({ files }) => files.filter(({ path }) => path.endsWith('.conf')));
    expect(dropIns.map(({ content }) => [/^EnvironmentFile=/m.test(content), /https?_proxy/i.test(content)])).toEqual(
      Array(4).fill([true, false]),
    );
  });

  test('that is dropped leaves every place', async () => {
    const objects = await after(
      handWritten({ url: OLD.replace('//', '//${LOGIN}@') }),
      ({ proxy }) => delete proxy.credentials,
    );
    expect(allText(objects)).not.toContain('LOGIN');
  });

  describe('in a Secret', () => {
    const running = () =>
      kubeadm({ proxy: proxyWith({ credentials: { placeholder: '${LOGIN}', revision: 'a1' } }) }).objects;
    const secretsOf = (objects) =>
      configs(objects).flatMap(({ files }) => files.flatMap(({ contentFrom }) => contentFrom?.secret.name ?? []));

    test('rolls for a new revision, or another Secret', async () => {
      expect(Object.keys((await imported(running())).files).filter((path) => path.startsWith('private'))).toEqual([]);
      await after(running(), ({ proxy }) => void (proxy.credentials.revision = 'a2'));
      expect(secretsOf(await after(running(), ({ proxy }) => void (proxy.credentials.secretName = 'next')))).toEqual([
        'next',
        'next',
      ]);
    });

    test('is no longer read once the login is dropped', async () => {
      const objects = await after(running(), ({ proxy }) => delete proxy.credentials);
      expect(secretsOf(objects)).toEqual([]);
      expect(allText(objects)).not.toContain('EnvironmentFile');
      expect(allText(objects)).toContain('HTTPS_PROXY=http://proxy.example.com:8080');
    });

    test('has the URLs too, so a move needs a revision', async () => {
      await after(running(), move);
      const found = await refusals(
        kubeadm({ proxy: proxyWith({ credentials: { placeholder: '${LOGIN}' } }) }).objects,
        move,
      );
      expect(found).toEqual([['old-setting', 'secret', 'fleet.yaml', `httpProxy: ${NEW}`]]);
    });
  });
});

describe('a cluster of a class', () => {
  const network = { machines: ['10.20.40.0/24'] };
  const running = (props, objects = [...ownClass(), classCluster()]) => through(objects, { network, ...props }).objects;
  const behindSecret = () => running({ proxy: proxyWith({ trustedCa: CaBundle.existing('corp-ca') }) });
  const changed = async (objects, edit) => {
    const next = (await imported(objects)).synth(edit);
    expect(next.errors).toEqual([]);
    return configs(renderClass(next.objects));
  };
  const secretsOf = ({ files }) => files.flatMap(({ contentFrom }) => contentFrom?.secret.name ?? []);

  test('keeps the CA of a Secret that was not imported, until another is declared', async () => {
    expect((await changed(behindSecret(), move)).map(secretsOf)).toEqual([['corp-ca'], ['corp-ca']]);
    const next = await changed(behindSecret(), ({ proxy }) => void (proxy.trustedCa = { existing: 'next-ca' }));
    expect(next.map(secretsOf)).toEqual([['next-ca'], ['next-ca']]);
  });

  test("loses the class's own variable with its proxy", async () => {
    const path = '/etc/systemd/system/containerd.service.d/proxy.conf';
    const content = `[Service]\nEnvironment="HTTPS_PROXY={{ .way.url }}" "NO_PROXY={{ .way.direct }}"\n`;
    const operation = { op: 'add', valueFrom: { template: dump([{ path, content }]) } };
    const patches = [PLANE, WORKER].map((at, index) =>
      classPatch(`way-${index}`, [{ ...operation, path: `${at}/files` }], { enabledIf: '{{ if .way }}true{{ end }}' }),
    );
    const objects = [...ownClass({ patches, variables: [classVariable('way', { type: 'object' })] }), classCluster()];
    const { synth } = await imported(running({ variable: { name: 'way', url: 'url', noProxy: 'direct' } }, objects));
    const next = synth(noProxy);
    expect([next.errors, next.objects.find(({ kind }) => kind === 'Cluster').spec.topology.variables]).toEqual([
      [],
      undefined,
    ]);
  });

  test('stops at the line of a template of the class', async () => {
    const [plane, worker] = configs(handWritten());
    const objects = [...ownClass({ plane, worker }), classCluster()];
    const linesOf = async (edit) => (await refusals(objects, edit)).map(([, , file, line]) => `${file} ${line}`);
    for (const edit of [move, dropEntry, swapCa, noProxy])
      expect(await linesOf(edit)).toContainEqual(expect.stringMatching(/^clusters.shop.yaml .*(proxy|corp)/i));
  });
});

describe('a cluster that no longer has a proxy', () => {
  test.each([
    ['hosted', hosted],
    ['VKS', vks],
    ['kubeadm', kubeadm],
  ])('%s gets the CA that is still declared for it', async (_, make) => {
    const edit = (_, cluster) => void Object.assign(cluster, { proxy: false, additionalTrustedCa: 'new.pem' });
    const text = allText(await after(make().objects, edit));
    expect([text.includes(OLD_CA), text.includes(NEW_CA)]).toEqual([false, true]);
  });

  test.each([
    ['hosted', hosted],
    ['VKS', vks],
    ['legacy VKS', (props) => vks({ clusterClass: 'tanzukubernetescluster', ...props })],
  ])('%s is as one that never had it', async (_, make) => {
    const contents = (objects) => objects.map(({ kind, spec }) => [kind, spec]);
    expect(contents(await after(make().objects, noProxy))).toEqual(contents(make({ proxy: undefined }).objects));
  });

  test('on kubeadm keeps only what has nothing to do with it', async () => {
    const files = [{ path: '/etc/dnf/dnf.conf', content: `[main]\ngpgcheck=1\nproxy=${OLD}\n` }];
    const objects = await after(handWritten({ files }), noProxy);
    const preKubeadmCommands = configs(handWritten())[0].preKubeadmCommands;
    const left = { files: [{ ...files[0], content: '[main]\ngpgcheck=1\n' }], preKubeadmCommands };
    const clusterConfiguration = { apiServer: { extraEnvs: [{ name: 'HTTPS_PROXY' }, { name: 'NO_PROXY' }] } };
    expect(configs(objects)).toEqual([{ ...left, clusterConfiguration }, left]);
  });

  test('stops at the file that still names it, though other lines and files have gone', async () => {
    const files = [{ path: '/etc/agent.conf', content: `no_proxy=localhost\nupstream ${OLD}\n` }];
    const found = await refusals(handWritten({ files }), noProxy);
    expect(found).toContainEqual([
      'old-setting',
      'host',
      'clusters/shop.yaml',
      expect.stringMatching(/agent.conf|upstream/),
    ]);
  });

  test('is left as it is if import did not take its proxy over', () => {
    const own = fleetFolder({
      'cluster.yaml': asYaml(handWritten()),
      'fleet.yaml': 'version: 1\nclusters: [{ kind: ClusterProxy, name: shop, manifests: cluster.yaml }]',
    });
    expect(configs(own.synth().objects)).toEqual(configs(handWritten()));
  });
});

test("a MachinePool's configuration gets a new name, and the pool no longer names the old user data", async () => {
  const objects = handWritten();
  const [pool, config] = objects.slice(-2);
  Object.assign(config, { kind: 'KubeadmConfig', spec: config.spec.template.spec });
  pool.kind = 'MachinePool';
  pool.spec.template.spec.bootstrap = {
    configRef: { ...pool.spec.template.spec.bootstrap.configRef, kind: 'KubeadmConfig' },
    dataSecretName: 'shop-md-0',
  };
  const next = await after(objects, move);
  const { name } = next.find(({ kind }) => kind === 'KubeadmConfig').metadata;
  expect(name).toMatch(/^shop-md-0-[0-9a-f]{8}$/);
  expect(next.find(({ kind }) => kind === 'MachinePool').spec.template.spec.bootstrap).toEqual({
    configRef: expect.objectContaining({ name }),
  });
});

describe('a folder that import wrote without a record', () => {
  const stored = (...path) => read(fixture('stored', 'imported', ...path));
  const folderWith = (edit) => {
    const paths = ['fleet.yaml', 'clusters/blue.yaml', 'clusters/other.yaml', 'ca/proxy.pem'];
    const { folder } = fleetFolder(Object.fromEntries(paths.map((path) => [path, stored(path)])));
    writeFileSync(join(folder, 'fleet.yaml'), edit(stored('fleet.yaml')));
    return synthFolder(folder);
  };

  test("keeps each cluster's own entries", () => {
    const { objects, errors } = folderWith((text) => text);
    expect([errors, rollout(loadAll(stored('clusters', 'other.yaml')), objects.slice(-3)).rolls]).toEqual([[], []]);
    expect(allText(objects)).toContain('only.example.org');
  });

  test.each([
    ['unrecorded-entry', (text) => text.replace(/ *noProxy:.*\n/, '')],
    ['unrecorded-ca', (text) => text.replace('ca/proxy.pem', 'new.pem')],
  ])('stops at what has left its fleet file: %s', (id, edit) => {
    expect(folderWith(edit).errors.map((each) => each.id)).toEqual([id, id]);
  });
});
