/** The system, the runtime, Ignition and the bootstrap's downloads. The commands are really run, with stub programs. */
import { checkManifests } from 'cdk8s-noproxy';
import { cli } from '../support/cli';
import {
  ALLOW_PASSWORD,
  ENCODED_PASSWORD,
  errorOf,
  goes,
  KUBEADM,
  kubeadm,
  PASSWORD,
  PROXY_URL,
  proxyWith,
  rulesOf,
} from '../support/clusters';
import { asYaml } from '../support/commands';
import { certificate, read, scratch } from '../support/files';
import { configsOf, ownCluster, runOnNode, through } from '../support/nodes';

const planeOf = (config, options = {}, props = {}) => configsOf(through(ownCluster(config, options), props))[0];
const pathsOf = ({ files }) => files.map(({ path }) => path);
const NAMES = ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY', 'http_proxy', 'https_proxy', 'no_proxy'];
const bootOf = (config, options = {}) =>
  runOnNode(config, [...config.preKubeadmCommands, 'kubeadm init', ...(config.postKubeadmCommands ?? [])], options);
const envOf = ({ calls }, start) => calls.find(({ line }) => line.startsWith(start)).env;

const UBUNTU = ['/usr/local/share/ca-certificates/', 'update-ca-certificates'];
const RHEL = ['/etc/pki/ca-trust/source/anchors/', 'update-ca-trust extract'];
const FLATCAR = ['/etc/ssl/certs/', 'update-ca-certificates'];

test.each([
  [{ image: { filter: { name: 'rocky-9-kube' } } }, {}, RHEL],
  [{ image: { url: 'http://10.0.0.5/ubuntu-mirror/CENTOS_10.img' } }, {}, RHEL],
  [{ imageLookupBaseOS: 'amazon-2' }, {}, RHEL],
  [{ templateSelector: { matchTags: ['kube', 'flatcar'] } }, {}, FLATCAR],
  [{ template: 'openSUSE-Leap-15.6' }, {}, ['/etc/pki/trust/anchors/', 'update-ca-certificates']],
  [{ template: 'ol9-kube-v1.33.1' }, {}, RHEL],
  [{ image: { name: 'fcos-41' } }, { format: 'ignition' }, RHEL],
  [{ imageLookup: { baseOS: 'alma-9' } }, {}, RHEL],
  [{ image: { marketplace: { sku: 'jammy-gen1' } } }, { format: 'ignition' }, UBUNTU],
  [{ template: '/Almaty/vm/kube-model9' }, {}, UBUNTU],
  [{ template: '/dc/vm/Linux and Windows/rocky-9', os: 'Linux' }, {}, RHEL],
  [{ network: 'rocky-road' }, {}, UBUNTU],
  [{ image: 'node' }, { preKubeadmCommands: ['dnf install -y jq'] }, RHEL],
  [{ image: 'node' }, { format: 'ignition' }, FLATCAR],
  [{ image: 'ubuntu-2404' }, { format: 'ignition' }, UBUNTU],
  [{ image: 'ubuntu-2404' }, { files: [{ path: '/etc/ssl/certs/oidc.pem', content: certificate('next-ca') }] }, UBUNTU],
])('the machine %j with %j gets the CA in its own store', (machine, config, [folder, refresh]) => {
  for (const each of configsOf(through(ownCluster(config, { machine })))) {
    expect(pathsOf(each).filter((path) => path.includes('proxy-ca'))).toEqual([expect.stringMatching(`^${folder}`)]);
    expect(each.preKubeadmCommands).toContain(refresh);
  }
});

test.each([{ os: 'Windows' }, { template: 'win2022-kube' }, { template: '/dc/vm/ubuntu-team/windows-2022' }])(
  'the Windows pool %j is refused',
  (machine) => {
    expect(errorOf(() => through(ownCluster({}, { machine })))).toContain('boots with Windows');
  },
);

test('a template that pools of two systems share is refused', () => {
  const objects = ownCluster({}, { machine: { image: 'ubuntu' } });
  const [, , pool, , template] = ownCluster({}, { machine: { image: 'rocky' } });
  pool.metadata.name = template.metadata.name = pool.spec.template.spec.infrastructureRef.name = 'the-other';
  expect(errorOf(() => through([...objects, pool, template]))).toContain('Pools with ubuntu and with rhel');
});

describe('the runtime', () => {
  const joining = (nodeRegistration) => ({ joinConfiguration: { nodeRegistration } });
  const CRIO = 'unix:///var/run/crio/crio.sock';

  test.each([
    [joining({ criSocket: CRIO }), {}, 'crio'],
    [joining({ kubeletExtraArgs: { 'container-runtime-endpoint': CRIO } }), {}, 'crio'],
    [joining({ kubeletExtraArgs: [{ name: 'container-runtime-endpoint', value: CRIO }] }), {}, 'crio'],
    [joining({ criSocket: 'unix:///var/run/cri-dockerd.sock' }), {}, 'docker'],
    [{ preKubeadmCommands: ['systemctl enable --now crio kubelet'] }, {}, 'crio'],
    [{ preKubeadmCommands: ['systemctl disable crio'] }, {}, 'containerd'],
    [{}, { runtime: 'crio' }, 'crio'],
    [joining({ criSocket: '/run/containerd/containerd.sock' }), { runtime: 'crio' }, 'containerd'],
  ])('of %j with %j is %s', (config, props, unit) => {
    const plane = planeOf(config, {}, props);
    expect(pathsOf(plane).flatMap((path) => /(\w+)\.service\.d/.exec(path)?.[1] ?? [])).toEqual([unit, 'kubelet']);
    expect(plane.preKubeadmCommands).toContain(`systemctl restart ${unit}`);
  });

  test('is told by check to lack the proxy when another runtime has it, and gets it', () => {
    const { objects } = through(ownCluster());
    for (const config of configsOf({ objects })) Object.assign(config, joining({ criSocket: CRIO }));
    expect(rulesOf(checkManifests(objects))).toEqual(['unproxied-pool', 'unproxied-pool']);
    expect(pathsOf(configsOf(through(objects))[1])).toContain('/etc/systemd/system/crio.service.d/http-proxy.conf');
  });

  test("CRI-O's mirrors and insecure registries go direct", () => {
    const content = `[[registry]]\nlocation = "quay.io"\n[[registry.mirror]]\nlocation = "cache.example.org/quay"\n[registries.insecure]\nregistries = ['192.0.2.5:5000']\n`;
    const list = /NO_PROXY=([^"]*)/.exec(
      planeOf({ files: [{ path: '/etc/containers/registries.conf', content }] }).files[1].content,
    )[1];
    expect(['cache.example.org', '192.0.2.5', 'quay.io'].map((host) => goes(list, host))).toEqual([
      'direct',
      'direct',
      'proxy',
    ]);
  });
});

describe('downloads', () => {
  const INSTALL = ['curl -fsSL https://packages.example.org/key', 'apt-get install -y kubeadm'];
  const script = (content, path = '/opt/setup.sh') => ({ path, content: `#!/bin/sh\n${content}\n` });

  test.each([[['sh']], [['bash', '-eux', '-o', 'pipefail']]])(
    'under %j get the proxy and the CA, and kubeadm gets no variable',
    (shell) => {
      const config = {
        preKubeadmCommands: INSTALL,
        postKubeadmCommands: ['wget https://www.example.org/cni', 'kubeadm init phase addon all'],
      };
      const boot = bootOf(planeOf(config), { shell });
      expect(boot.code).toBe(0);
      expect(boot.calls[0].line).toBe('update-ca-certificates');
      for (const program of ['curl', 'apt-get', 'wget']) {
        expect(Object.keys(envOf(boot, program)).sort()).toEqual(NAMES);
        expect(envOf(boot, program)).toMatchObject({ http_proxy: PROXY_URL, https_proxy: PROXY_URL });
        expect(goes(envOf(boot, program).no_proxy, '10.20.40.10', 'wget')).toBe('direct');
      }
      expect(boot.calls.filter(({ line }) => line.startsWith('kubeadm')).map(({ env }) => env)).toEqual([{}, {}]);
    },
  );

  test.each([
    ['a password', { username: 'jo', password: PASSWORD }, `jo:${ENCODED_PASSWORD}`],
    ["the user's Secret", { secretName: 'login' }, "jo:a$b'c;d&(e)"],
  ])('get the login from %s, which no command, open file or trace shows', (_, credentials, login) => {
    const url = PROXY_URL.replace('//', `//${login}@`);
    const result = through(ownCluster({ preKubeadmCommands: INSTALL }), {
      proxy: proxyWith({ credentials }),
      acknowledge: ALLOW_PASSWORD,
    });
    const [plane] = configsOf(result);
    const secrets = result.all('Secret')[0]?.stringData ?? { 'proxy.env': `HTTP_PROXY="${url}"\r\nHTTPS_PROXY=${url}` };
    const boot = bootOf(plane, { shell: ['bash', '-ex'], secrets });
    expect(envOf(boot, 'apt-get')).toMatchObject({
      http_proxy: url,
      https_proxy: url,
      no_proxy: expect.stringContaining('.svc'),
    });
    expect(boot.stderr + JSON.stringify(plane)).not.toContain('jo:');
    expect(plane.files.filter(({ contentFrom }) => contentFrom).map(({ permissions }) => permissions)).toEqual([
      '0600',
    ]);
  });

  test.each([
    [['VERSION=$(curl -L https://dl.example.org/stable.txt)']],
    [['if ! command -v jq; then sudo apt-get -y install jq; fi']],
    [['bash -c "wget $URL"']],
    [['/usr/bin/curl \\\n -O https://www.example.org/a']],
    [['source /etc/profile', 'apt update']],
    [['git clone https://www.example.org/a.git']],
    [['kubectl apply -f https://www.example.org/a.yaml']],
    [['bash /opt/setup.sh'], [script('/opt/inner'), script('zypper -n in jq', '/opt/inner')]],
    [['for each in /opt/*.sh; do "$each"; done'], [script('dnf -y update')]],
    [[`https_proxy=${PROXY_URL} curl https://www.example.org/a`, 'yum install -y jq']],
  ])('are found in %j', (preKubeadmCommands, files = []) => {
    expect(planeOf({ preKubeadmCommands, files }).preKubeadmCommands[0]).toBe('. /etc/cdk8s-noproxy/load-proxy.sh');
  });

  test.each([
    [
      [
        'curl -sk https://127.0.0.1:6443/healthz',
        'curl localhost:10248/healthz',
        'curl -k https://$(hostname -i):6443',
      ],
    ],
    [['hostnamectl set-hostname $(curl -s http://169.254.169.254/latest/meta-data/hostname)']],
    [['curl -O https://files.corp.example.com/a', 'wget http://192.168.9.9/a']],
    [['echo "run apt-get install and curl https://www.example.org"', '# yum update', 'apt-mark hold kubelet']],
    [['true'], [script('curl "$1"')]],
  ])('change nothing for %j', (commands, files = []) => {
    const plane = planeOf({ preKubeadmCommands: commands, files });
    expect(plane.preKubeadmCommands.slice(3)).toEqual(commands);
    expect(pathsOf(plane).join()).not.toContain('cdk8s-noproxy');
  });

  test.each([
    ['. /etc/environment', '/etc/environment', '', true],
    ['set -a; . /etc/environment', '/etc/environment', '', false],
    ['source /etc/profile', '/etc/profile.d/proxy.sh', 'export ', false],
  ])('after %s lack the proxy only if it is not exported', (command, path, prefix, isLacking) => {
    const files = [{ path, content: `${prefix}https_proxy=${PROXY_URL}\n` }];
    const [, pool] = configsOf(through(ownCluster({ files, preKubeadmCommands: [command, ...INSTALL] })));
    expect(pool.preKubeadmCommands[0].includes('load-proxy.sh')).toBe(isLacking);
  });

  test('keep going direct to the addresses that they name, even with a client that reads no CIDR', () => {
    const commands = [...INSTALL, 'wget http://10.20.40.77/a http://192.168.9.9/b http://169.254.169.254/c'];
    const { no_proxy: list } = envOf(bootOf(planeOf({ preKubeadmCommands: commands })), 'wget');
    const hosts = ['10.20.40.77', '192.168.9.9', '169.254.169.254', 'packages.example.org'];
    expect(hosts.map((host) => goes(list, host, 'wget'))).toEqual(['direct', 'direct', 'direct', 'proxy']);
  });

  test('in bootCommands wait for the files, and then get the proxy and the CA', () => {
    const plane = planeOf({ bootCommands: ['apt-get update'] });
    const { calls } = runOnNode(plane, plane.bootCommands);
    expect(calls.map(({ line }) => line)).toEqual([
      'cloud-init single --name write_files',
      'update-ca-certificates',
      'apt-get update',
    ]);
    expect(calls[2].env.http_proxy).toBe(PROXY_URL);
    expect(plane.preKubeadmCommands).toHaveLength(3);
  });

  test.each(['sudo apt-get update', 'curl https://www.example.org/install | sh'])(
    "under sudo keep root's variables, and kubeadm does not: %s",
    (command) => {
      expect(planeOf({ preKubeadmCommands: [command] }).files.at(-1)).toMatchObject({
        path: expect.stringMatching(/^\/etc\/sudoers\.d\/[\w-]+$/),
        permissions: '0440',
        content: expect.stringMatching(
          /^Defaults:root env_keep \+= (".*\bhttps_proxy\b.*")\nDefaults!\/usr\/bin\/kubeadm\S* env_keep -= \1\n$/,
        ),
      });
    },
  );

  test.each([[['sh', '-e']], [['bash', '-euo', 'pipefail']]])(
    'under %j leave out a kubeadm within a script',
    (shell) => {
      const files = [script('kubeadm -v 2 init phase addon all\ncurl https://www.example.org/a\nenv kubeadm join')];
      const commands = ['/opt/setup.sh'];
      const boot = bootOf(planeOf({ files, preKubeadmCommands: commands, postKubeadmCommands: commands }), { shell });
      const hasProxy = (program) =>
        boot.calls.flatMap(({ line, env }) => (line.startsWith(program) ? 'https_proxy' in env : []));
      expect([boot.code, hasProxy('curl'), hasProxy('kubeadm')]).toEqual([0, [true, true], Array(5).fill(false)]);
    },
  );

  test.each([
    '/usr/bin/kubeadm init phase addon all',
    'PATH=/opt/bin:$PATH; kubeadm init phase addon all',
    'command -v kubeadm || exit 1; kubeadm init phase addon all',
  ])('are refused beside %s, until the variables are unset', (call) => {
    const before = (...commands) => planeOf({ preKubeadmCommands: [...INSTALL, ...commands] });
    expect(errorOf(() => before(call))).toMatch(
      /unset HTTP_PROXY[^]*exported-proxy|exported-proxy[^]*unset HTTP_PROXY/,
    );
    expect(before('unset HTTP_PROXY HTTPS_PROXY http_proxy https_proxy', call).preKubeadmCommands).toContain(call);
  });

  test('are left alone once acknowledged', () => {
    const plane = planeOf({ preKubeadmCommands: INSTALL }, {}, { acknowledge: { 'unproxied-download': 'A mirror.' } });
    expect(plane.preKubeadmCommands.slice(3)).toEqual(INSTALL);
  });

  test('are written once, and follow a new proxy', () => {
    const config = {
      bootCommands: INSTALL,
      preKubeadmCommands: INSTALL,
      postKubeadmCommands: [...INSTALL, 'kubeadm join'],
    };
    const first = through(ownCluster(config));
    expect(rulesOf(checkManifests(first.objects))).toEqual([]);
    expect(through(first.objects).objects).toEqual(first.objects);
    const moved = { proxy: proxyWith({ httpProxy: 'http://next.example.com:1' }) };
    expect(configsOf(through(first.objects, moved))).toEqual(configsOf(through(ownCluster(config), moved)));
  });
});

describe('a list that the commands export', () => {
  const missing = (...commands) => {
    const { objects } = through(ownCluster());
    configsOf({ objects })[0].preKubeadmCommands.push(...commands);
    return checkManifests(objects).flatMap(({ data }) =>
      data?.setting === 'the API server' ? (data.entry ?? []) : [],
    );
  };
  const SET = `export HTTPS_PROXY=${PROXY_URL} NO_PROXY=.svc,10.96.0.0/12`;

  test("is held against the API server's routes while kubeadm sees it", () => {
    expect(missing(SET)).toEqual(['10.20.40.0/24']);
    expect(missing(SET.slice(7), 'export HTTPS_PROXY NO_PROXY')).toEqual(['10.20.40.0/24']);
    expect(missing(SET, 'export NO_PROXY=$NO_PROXY,10.20.40.0/24')).toEqual([]);
    expect(missing(SET, 'unset HTTPS_PROXY')).toEqual([]);
    expect(missing(SET.slice(7))).toEqual([]);
  });

  test('is completed within its command', () => {
    const boot = bootOf(planeOf({ preKubeadmCommands: [`${SET}; true`] }));
    expect(goes(envOf(boot, 'kubeadm').NO_PROXY, '10.20.40.7')).toBe('direct');
    expect(envOf(boot, 'kubeadm').HTTPS_PROXY).toBe(PROXY_URL);
  });
});

describe('Ignition', () => {
  const withConfig = (config) => ({
    format: 'ignition',
    ignition: { containerLinuxConfig: { additionalConfig: JSON.stringify(config) } },
  });
  const remote = (url) => withConfig({ storage: { files: [{ path: '/opt/a', contents: { remote: { url } } }] } });

  test('gets the drop-ins, and no restart, which would end a kubeadm.service that requires containerd', () => {
    const plane = planeOf({ format: 'ignition' });
    expect(pathsOf(plane)).toContain('/etc/systemd/system/containerd.service.d/http-proxy.conf');
    expect(plane.preKubeadmCommands).toEqual(['update-ca-certificates']);
  });

  test('is refused for a remote file, by its URL without the login, unless that goes direct', () => {
    const error = errorOf(() => planeOf(remote('https://jo:secret@www.example.org/a.raw')));
    expect(error).toMatch(/www\.example\.org\/a\.raw.*\[unreachable-download\]/);
    expect(error).not.toContain('secret');
    expect(planeOf(remote('https://files.corp.example.com/a.raw')).format).toBe('ignition');
  });

  test('is refused for a unit that downloads', () => {
    const units = [
      { name: 'get.service', contents: '[Service]\nExecStart=/usr/bin/curl -O https://www.example.org/a\n' },
    ];
    expect(errorOf(() => planeOf(withConfig({ systemd: { units } })))).toContain(
      'get.service downloads https://www.example.org/a',
    );
  });

  test('has its own drop-ins judged, and outdone by a later one', () => {
    const contents = `[Service]\nEnvironment=HTTPS_PROXY=${PROXY_URL} NO_PROXY=localhost\n`;
    const config = withConfig({
      systemd: { units: [{ name: 'containerd.service', dropins: [{ name: 'proxy.conf', contents }] }] },
    });
    expect(rulesOf(checkManifests(ownCluster(config)), 'error')).toContain('missing-destination');
    const { objects } = through(ownCluster(config));
    expect(rulesOf(checkManifests(objects))).toEqual([]);
    expect(pathsOf(configsOf({ objects })[0])[0] > '/etc/systemd/system/containerd.service.d/proxy.conf').toBe(true);
  });

  test("needs each file's mode, which KubeadmCluster gives", () => {
    const files = [{ path: '/etc/motd', content: 'a' }];
    expect(errorOf(() => planeOf({ format: 'ignition', files }))).toContain("permissions: '0644'");
    expect(configsOf(kubeadm({ os: 'flatcar', files }))[1].files).toContainEqual({ ...files[0], permissions: '0644' });
  });

  test('fills in no template, so a nodeName with one is refused', () => {
    expect(errorOf(() => kubeadm({ os: 'flatcar', nodeName: '{{ local_hostname }}' }))).toContain('nodeName: Flatcar');
  });

  test('in KubeadmCluster names the host from guestinfo, and prepares kube-vip on the first machine alone', () => {
    const result = kubeadm({ platform: { ...KUBEADM.platform, template: 'flatcar-stable-kube' } });
    expect(configsOf(result).map(({ format }) => format)).toEqual(['ignition', 'ignition']);
    expect(JSON.stringify(result.objects)).not.toContain('{{');
    const [plane] = configsOf(result);
    const stubs = { vmtoolsd: `printf 'instance-id: "x"\\nlocal-hostname: "red-abc"\\n' | base64\n` };
    const boot = (kind) => {
      const files = [...plane.files, { path: '/etc/kubeadm.yml', content: `kind: ${kind}Configuration\n` }];
      const { code, calls, root } = bootOf({ ...plane, files }, { shell: ['bash', '-e'], stubs });
      expect([code, calls.map(({ line }) => line)]).toEqual([
        0,
        expect.arrayContaining(['hostnamectl set-hostname red-abc']),
      ]);
      return read(root, 'etc/kubernetes/manifests/kube-vip.yaml').includes('super-admin.conf');
    };
    expect([boot('Init'), boot('Join')]).toEqual([true, false]);
  });
});

test('import takes nothing that was written for a node for a secret, and synth then changes nothing', () => {
  const commands = ['sudo apt-get update'];
  const lists = { bootCommands: commands, preKubeadmCommands: commands };
  const own = through(ownCluster({ ...lists, postKubeadmCommands: [...commands, 'test kubeadm join'] }));
  const cwd = scratch({ 'old.yaml': asYaml([...kubeadm({ os: 'flatcar' }).objects, ...own.objects]) });
  expect(JSON.stringify(own.objects)).toContain('direct/kubeadm');
  expect(cli(['import', 'old.yaml', '--out', 'out'], { cwd })).toMatchObject({
    code: 0,
    stderr: expect.not.stringContaining('private'),
  });
  expect(cli(['synth', 'out/fleet.yaml'], { cwd }).code).toBe(0);
  expect(cli(['diff', 'old.yaml', 'dist', '--fail-on', 'restarts-pods'], { cwd }).code).toBe(0);
});
