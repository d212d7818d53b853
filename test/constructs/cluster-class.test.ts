/** ClusterProxy on a ClusterClass: what the class then renders is what the same cluster without a class gets. */
import { CaBundle, checkManifests, ClusterProxy } from 'cdk8s-noproxy';
import { succeed } from '../support/cli';
import {
  classCluster,
  classPatch,
  classVariable,
  ownClass,
  PLANE,
  renderClass,
  WORKER,
} from '../support/cluster-class';
import {
  ALLOW_PASSWORD,
  errorOf,
  include,
  PASSWORD,
  proxy,
  PROXY_URL,
  proxyWith,
  synth,
  vks,
} from '../support/clusters';
import { certificate, scratch } from '../support/files';

const network = { machines: ['10.20.40.0/24'] };
const through = (objects, props = {}) =>
  synth((chart) => {
    include(chart, objects);
    new ClusterProxy(chart, 'proxy', { proxy, network, ...props }).applyTo(chart);
  });
const idsOf = (objects) =>
  checkManifests(objects).flatMap(({ severity, messageId }) => (severity === 'info' ? [] : messageId));

/** The files and the scripts of a control plane or a bootstrap template, less what only fills the patch's slots. */
function bootOf({ spec }) {
  const { files = [], ignition, ...rest } = spec.kubeadmConfigSpec ?? spec.template?.spec ?? spec;
  const lines = (commands = []) => commands.flatMap((each) => each.split('\n')).filter((line) => line !== 'true');
  return {
    files: files.filter(({ path }) => !/\/unused-\d+$/.test(path)),
    boot: lines(rest.bootCommands),
    script: lines(rest.preKubeadmCommands ?? rest.preRKE2Commands),
    after: lines(rest.postKubeadmCommands ?? rest.postRKE2Commands),
    ignition,
  };
}

/** The objects of the cluster `shop`, as they would be written without a class. */
function withoutClass(objects) {
  const [plane, ...configs] = renderClass(objects, 'shop');
  const { metadata, spec, apiVersion } = objects.find(({ kind }) => kind === 'Cluster');
  const { topology, ...rest } = spec;
  const ref = (target) => ({ apiVersion: target.apiVersion, kind: target.kind, name: target.metadata.name });
  const named = (name) => {
    const object = objects.find((each) => each.kind.startsWith('VSphere') && each.metadata.name === name);
    return { ...object, metadata: { name, namespace: 'prod' } };
  };
  const infrastructure = { ...named('standard'), kind: 'VSphereCluster', spec: named('standard').spec.template.spec };
  const [ubuntu, rocky] = ['ubuntu-2404', 'rocky-9'].map(named);
  plane.spec.machineTemplate = { infrastructureRef: ref(ubuntu) };
  const entries = [...topology.workers.machineDeployments, ...(topology.workers.machinePools ?? [])];
  const pools = configs.map((config, index) => {
    const infrastructureRef = ref(entries[index].class === 'rocky' ? rocky : ubuntu);
    const template = { spec: { bootstrap: { configRef: ref(config) }, infrastructureRef } };
    return {
      apiVersion,
      kind: 'MachineDeployment',
      metadata: config.metadata,
      spec: { clusterName: 'shop', template },
    };
  });
  const refs = { controlPlaneRef: ref(plane), infrastructureRef: ref(infrastructure) };
  const cluster = { apiVersion, kind: 'Cluster', metadata, spec: { ...rest, ...refs } };
  return [cluster, plane, ...configs, ...pools, infrastructure, ubuntu, rocky];
}

function expectAsWithoutClass(objects, props = {}) {
  const output = through(objects, props);
  const plain = through(withoutClass(objects), props);
  const configs = plain.objects.filter(({ kind }) => /^(Kubeadm|RKE2)/.test(kind));
  const rendered = renderClass(output.objects, 'shop').map(bootOf);
  expect(rendered).toEqual(configs.map(bootOf));
  for (const { files } of rendered) expect(JSON.stringify(files)).toMatch(/NO_PROXY=[^"]*10\.96\.0\.0\/12/);
  expect(output.all('Secret')).toEqual(plain.all('Secret'));
  expect(through(output.objects, props).objects).toEqual(output.objects);
  return output;
}

const MOTD = { path: '/etc/motd', content: 'Hello\n' };
const AUDIT = [classVariable('audit', { type: 'boolean' })];
const IF_AUDIT = { enabledIf: '{{ if .audit }}true{{ end }}' };
const set = (path, value) => ({ op: 'add', path, value });
const POOLS = {
  pools: [
    { class: 'worker', name: 'a' },
    { class: 'rocky', name: 'b' },
    { class: 'worker', name: 'c', variables: { overrides: [{ name: 'audit', value: true }] } },
  ],
  machinePools: [{ class: 'pool', name: 'd' }],
};

const DOWNLOAD = 'curl -fsSLO https://downloads.example.org/tool';
const CLASSES = {
  'commands that download': {
    plane: { preKubeadmCommands: ['sudo apt-get update'], bootCommands: [DOWNLOAD] },
    patches: [classPatch('tool', [set(`${WORKER}/postKubeadmCommands`, [DOWNLOAD])], IF_AUDIT)],
  },
  Ignition: { plane: { format: 'ignition' }, patches: [classPatch('flatcar', [set(`${WORKER}/format`, 'ignition')])] },
  'no lists': {},
  'lists in its templates': { plane: { files: [MOTD], preKubeadmCommands: ['a', 'b'] }, worker: { files: [MOTD] } },
  'a patch that resets a list': {
    worker: { files: [MOTD] },
    patches: [classPatch('reset', [set(`${WORKER}/files`, [])])],
  },
  'a patch that removes a list': {
    worker: { files: [MOTD] },
    patches: [classPatch('remove', [{ op: 'remove', path: `${WORKER}/files` }], IF_AUDIT)],
  },
  'a list that only some clusters get': {
    patches: [
      classPatch('plane', [set(`${PLANE}/files`, [MOTD])], IF_AUDIT),
      classPatch('worker', [set(`${WORKER}/preKubeadmCommands`, ['auditctl -e 1'])], IF_AUDIT),
    ],
  },
  'a whole configuration that only some clusters get': {
    plane: { files: [MOTD] },
    patches: [
      classPatch(
        'whole',
        [{ op: 'add', path: PLANE, valueFrom: { template: 'preKubeadmCommands: [{{ .audit }}-x]' } }],
        IF_AUDIT,
      ),
    ],
  },
};

describe.each(Object.entries(CLASSES))('a class with %s', (_, options) => {
  const owner = ownClass({ ...options, variables: AUDIT });

  test.each([false, true])('renders what a cluster without a class gets, with audit %s', (audit) => {
    const { objects } = expectAsWithoutClass([classCluster('shop', { ...POOLS, variables: { audit } }), ...owner]);
    expect(idsOf(objects)).toEqual([]);
    const specs = (all) =>
      all.filter(({ kind }) => kind.endsWith('Template')).map(({ metadata, spec }) => [metadata.name, spec]);
    expect(specs(objects)).toEqual(specs(owner));
  });

  test('is the same whatever its clusters have, and renders one without the variable as before', () => {
    const [first, second] = [
      through([classCluster(), ...owner]),
      through([classCluster('web', { ...POOLS, host: '10.20.40.99', variables: { audit: true } }), ...owner], {
        proxy: proxyWith({ httpProxy: 'http://other.example.com:3128', trustedCa: undefined }),
      }),
    ].map(({ one }) => one('ClusterClass'));
    expect(first).toEqual(second);
    const lab = classCluster('lab', { ...POOLS, variables: { audit: true } });
    expect(renderClass([lab, first, ...owner.slice(1)])).toEqual(renderClass([lab, ...owner]));
  });
});

describe('a class', () => {
  const objects = [classCluster(), ...ownClass()];

  test('gets one variable and one last patch', () => {
    const { spec } = through([classCluster(), ...ownClass(CLASSES['a patch that resets a list'])]).one('ClusterClass');
    expect(spec.variables.map(({ name }) => name)).toEqual(['cdk8sNodeProxy']);
    expect(spec.patches.map(({ name }) => name)).toEqual(['reset', 'cdk8sNodeProxy']);
  });

  test.each([
    ['of v1beta1', { version: 'v1beta1' }, { version: 'v1beta1' }],
    ['in another namespace', { namespace: 'classes' }, { classNamespace: 'classes' }],
    [
      'of v1beta1 in another namespace',
      { version: 'v1beta1', namespace: 'x' },
      { version: 'v1beta1', classNamespace: 'x' },
    ],
  ])('%s is found', (_, ofClass, ofCluster) => {
    expectAsWithoutClass([classCluster('shop', ofCluster), ...ownClass(ofClass)]);
  });

  test.each([
    [{ placeholder: '${PROXY_LOGIN}' }],
    [{ username: 'jo', password: PASSWORD }],
    [{ secretName: 'login' }],
    [{ secretName: 'login', revision: '2027-01' }],
  ])('takes the login %j, and holds none of it', (credentials) => {
    const { one } = expectAsWithoutClass(objects, { proxy: proxyWith({ credentials }), acknowledge: ALLOW_PASSWORD });
    expect(one('ClusterClass')).toEqual(through(objects).one('ClusterClass'));
  });

  test('of RKE2 is patched in its own fields', () => {
    const [owner, ...templates] = ownClass().map((each) => JSON.stringify(each).replace(/Kubeadm(?=Con)/g, 'RKE2'));
    const bare = templates.map((text) => JSON.parse(text));
    for (const { kind, spec } of bare) if (kind.startsWith('RKE2')) spec.template.spec = {};
    expectAsWithoutClass([classCluster(), JSON.parse(owner), ...bare]);
  });

  test('takes more CAs than its patch has files', () => {
    const cwd = scratch();
    const flags = 'req -x509 -newkey ed25519 -nodes -days 400 -keyout key -subj'.split(' ');
    const pems = Array.from({ length: 12 }, (_, index) => succeed('openssl', [...flags, `/CN=ca-${index}`], { cwd }));
    const output = through(objects, { proxy: proxyWith({ trustedCa: CaBundle.fromPem(pems.join('')) }) });
    for (const { files } of renderClass(output.objects).map(bootOf)) {
      const stored = files.filter(({ path }) => path.endsWith('.crt')).map(({ content }) => content);
      expect(pems.filter((pem) => !stored.join('').includes(pem.trim()))).toEqual([]);
    }
  });

  test('keeps what a patch writes that cannot be rendered', () => {
    const template = '{{ range sortAlpha .names }}\n- path: /etc/{{ . }}\n{{ end }}';
    const patches = [classPatch('names', [{ op: 'add', path: `${WORKER}/files`, valueFrom: { template } }])];
    const { spec } = through([classCluster(), ...ownClass({ patches })]).one('ClusterClass');
    const [, { jsonPatches }] = spec.patches[1].definitions;
    expect(jsonPatches.filter(({ path }) => path.includes('files')).map(({ path }) => path)).toEqual(
      Array(10).fill(`${WORKER}/files/-`),
    );
    patches[0].definitions[0].jsonPatches[0].valueFrom.template = template.replace('/etc/', '/etc/proxy/');
    expect(errorOf(() => through([classCluster(), ...ownClass({ patches })]))).toMatch(/cannot be evaluated/);
  });

  test.each([
    ['cloud-config', /^\/run\//],
    ['ignition', /^\/etc\//],
  ])('under %s has its spare files in %s', (format, folder) => {
    const [{ spec }] = renderClass(through([classCluster(), ...ownClass({ plane: { format } })]).objects);
    expect(spec.kubeadmConfigSpec.files.at(-1).path).toMatch(folder);
  });

  test("needs no kubeadmConfigSpec in the control plane's template", () => {
    const owner = ownClass();
    owner.find(({ kind }) => kind === 'KubeadmControlPlaneTemplate').spec.template.spec = {};
    expectAsWithoutClass([classCluster(), ...owner]);
  });

  test('whose patch renders null for a list is refused for that', () => {
    const valueFrom = { template: '{{ range .extra }}\n- {{ . }}\n{{ end }}' };
    const patches = [classPatch('extra', [{ op: 'add', path: `${WORKER}/preKubeadmCommands`, valueFrom }])];
    expect(errorOf(() => through([classCluster(), ...ownClass({ patches })]))).toMatch(/even if it is empty/);
  });

  test('loses the old proxy, entry and CA to new ones', () => {
    const trustedCa = CaBundle.fromPem(certificate('next-ca'));
    const next = { proxy: proxyWith({ httpProxy: 'http://next.example.com:3128', noProxy: ['.new.test'], trustedCa }) };
    expect(through(through(objects).objects, next).objects).toEqual(through(objects, next).objects);
  });

  test('loses an entry and a CA that are only taken away', () => {
    const more = { additionalNoProxy: ['.old.test'], additionalTrustedCa: CaBundle.fromPem(certificate('leaf')) };
    expect(through(through(objects, more).objects).objects).toEqual(through(objects).objects);
  });

  test("takes the endpoint from a patch's Go template", () => {
    const [owner, ...templates] = ownClass({
      variables: [classVariable('vip', { type: 'string', default: '10.7.0.9' })],
    });
    const { apiVersion, kind } = templates[0];
    const template = `{{- $port := 6443 }}host: {{ .vip | default "x" | quote }}\n{{ if not .vip }}a: b{{ else }}port: {{ $port }}{{ end }}`;
    const jsonPatches = [{ op: 'add', path: '/spec/template/spec/controlPlaneEndpoint', valueFrom: { template } }];
    const selector = { apiVersion, kind, matchResources: { infrastructureCluster: true } };
    owner.spec.patches = [{ name: 'vip', definitions: [{ selector, jsonPatches }] }];
    const cluster = classCluster();
    delete cluster.spec.controlPlaneEndpoint;
    expect(JSON.stringify(through([cluster, owner, ...templates]).one('Cluster'))).toMatch(/NO_PROXY=[^"]*10\.7\.0\.9/);
  });

  test.each([
    ['is not in the input', [classCluster()], /Add the class and its templates/],
    ['lacks a template', objects.filter(({ metadata }) => metadata.name !== 'other'), /KubeadmConfigTemplate other/],
    ['has no cluster', ownClass(), /without a Cluster/],
  ])('that %s is refused', (_, given, cause) => expect(errorOf(() => through(given))).toMatch(cause));
});

describe("a class's own variable", () => {
  const DROP_IN = '/etc/systemd/system/containerd.service.d/proxy.conf';
  const template = `- path: ${DROP_IN}\n  content: |\n    [Service]\n    Environment="HTTP_PROXY={{ .httpProxy.url }}" "HTTPS_PROXY={{ .httpProxy.url }}" "NO_PROXY={{ .httpProxy.noProxy }}"\n`;
  const restart = { preKubeadmCommands: ['systemctl daemon-reload', 'systemctl restart containerd'] };
  const withList = (noProxy) =>
    ownClass({
      plane: restart,
      worker: restart,
      variables: [classVariable('httpProxy', { type: 'object', properties: { url: { type: 'string' }, noProxy } })],
      patches: [PLANE, WORKER].map((at, index) =>
        classPatch(`proxy${index}`, [{ op: 'add', path: `${at}/files`, valueFrom: { template } }], {
          enabledIf: '{{ if .httpProxy }}true{{ end }}',
        }),
      ),
    });
  const owner = withList({ type: 'string' });
  const variable = { name: 'httpProxy', url: 'url', noProxy: 'noProxy', list: 'string' };
  const withoutCa = { proxy: proxyWith({ trustedCa: undefined }), variable };
  const valuesOf = ({ one }) => one('Cluster').spec.topology.variables;
  const LIST =
    '.cluster.local,.corp.example.com,.svc,localhost,vcenter.example.net,10.20.40.0/24,10.96.0.0/12,127.0.0.1,192.168.0.0/16';

  test('is filled, and the class stays as it is', () => {
    const output = through([classCluster(), ...owner], withoutCa);
    const [{ name, value }, other] = valuesOf(output);
    expect([name, value.url, other]).toEqual(['httpProxy', PROXY_URL, undefined]);
    expect(value.noProxy.split(',')).toEqual(expect.arrayContaining(LIST.split(',')));
    expect(output.one('ClusterClass').spec).toEqual(owner[0].spec);
    expect(idsOf(output.objects)).toEqual([]);
    expect(through(output.objects, withoutCa).objects).toEqual(output.objects);
  });

  test('takes a new URL and a new entry', () => {
    const next = proxyWith({ httpProxy: 'http://next.example.com:3128', noProxy: ['.new.test'], trustedCa: undefined });
    const first = through([classCluster(), ...owner], withoutCa);
    const second = through(first.objects, { proxy: next, variable });
    expect(valuesOf(second)[0].value).toEqual({
      url: 'http://next.example.com:3128',
      noProxy: `${valuesOf(first)[0].value.noProxy},.new.test`,
    });
    expect(second.one('Cluster').metadata).toEqual(first.one('Cluster').metadata);
  });

  test('leaves the CA to the patch', () => {
    for (const { files, script } of renderClass(through([classCluster(), ...owner], { variable }).objects).map(
      bootOf,
    )) {
      expect(files.map(({ path }) => path)).toEqual([DROP_IN, expect.stringMatching(/ca-certificates\/.*\.crt$/)]);
      expect(script[0]).toBe('update-ca-certificates');
    }
  });

  test('is completed for a pool that the class gives no proxy', () => {
    const cluster = classCluster('shop', { pools: [{ class: 'rocky', name: 'b' }] });
    const [plane, pool] = renderClass(through([cluster, ...owner], withoutCa).objects).map(bootOf);
    expect(plane.files.map(({ path }) => path)).toEqual([DROP_IN]);
    expect(pool.files[0].content).toContain(`HTTPS_PROXY=${PROXY_URL}`);
  });

  test.each([
    ['reads it nowhere', undefined, true],
    ['leaves it to an extension', [{ name: 'extension', external: { generatePatchesExtension: 'patch' } }], false],
  ])('in a class that %s', (_, patches, getsDropIns) => {
    const output = through([classCluster(), ...ownClass({ variables: owner[0].spec.variables, patches })], withoutCa);
    expect(valuesOf(output)[0].value.url).toBe(PROXY_URL);
    expect(JSON.stringify(renderClass(output.objects)).includes('containerd.service.d')).toBe(getsDropIns);
  });

  test("is filled in a pool's override, as an array, and without the class", () => {
    const overrides = [{ name: 'httpProxy', value: { url: 'http://old.example.com:80', noProxy: ['.own.test'] } }];
    const cluster = classCluster('shop', { pools: [{ class: 'worker', name: 'a', variables: { overrides } }] });
    const output = through([cluster], { ...withoutCa, variable: { ...variable, list: 'array' } });
    const [pool] = output.one('Cluster').spec.topology.workers.machineDeployments;
    const entries = ['10.96.0.0/12', '10.20.40.0/24', '.corp.example.com'];
    expect(valuesOf(output)[0].value).toEqual({ url: PROXY_URL, noProxy: expect.arrayContaining(entries) });
    expect(pool.variables.overrides[0].value).toEqual({
      url: PROXY_URL,
      noProxy: expect.arrayContaining([...entries, '.own.test']),
    });
  });

  test('may be several variables', () => {
    const given = { url: 'http', httpsUrl: 'https', noProxy: 'direct' };
    expect(valuesOf(through([classCluster()], { ...withoutCa, variable: given }))).toEqual([
      { name: 'http', value: PROXY_URL },
      { name: 'https', value: PROXY_URL },
      { name: 'direct', value: expect.stringContaining('10.96.0.0/12') },
    ]);
  });

  test.each([
    [
      'a name that the class lacks',
      owner,
      { variable: { ...variable, name: 'proxy' } },
      /does not define the variable proxy/,
    ],
    ['a key that its schema lacks', owner, { variable: { ...variable, url: 'uri' } }, /has no key uri/],
    ['two URLs', owner, { variable, proxy: proxyWith({ httpsProxy: 'http://s.example.com:1' }) }, /httpsUrl/],
    ['a CA without the class', [], { variable }, /cannot be given the CA/],
  ])('is refused for %s', (_, objects, props, cause) =>
    expect(errorOf(() => through([classCluster(), ...objects], props))).toMatch(cause),
  );

  test('is judged by what it renders, and has to be named to change', () => {
    const objects = [classCluster('shop', { variables: { httpProxy: { url: PROXY_URL, noProxy: '.svc' } } }), ...owner];
    const found = checkManifests(objects).find(
      ({ rule, severity }) => rule === 'missing-destination' && severity === 'error',
    );
    expect(found).toMatchObject({
      object: { kind: 'Cluster' },
      path: 'spec.topology.variables[0].value',
      message: expect.stringContaining('10.96.0.1'),
    });
    expect(errorOf(() => through(objects))).toMatch(/describe it in the prop variable/);
  });
});

describe('check', () => {
  test("finds a variable that a VKS cluster's class does not define", () => {
    const { objects, one } = vks();
    const variables = ['vmClass', 'storageClass'].map((name) => classVariable(name, { type: 'string' }));
    const owner = (spec) => ({
      apiVersion: one('Cluster').apiVersion,
      kind: 'ClusterClass',
      metadata: { name: 'builtin-generic-v3.4.0', namespace: 'vmware-system-vks-public' },
      spec,
    });
    expect(idsOf([...objects, owner({ variables })])).toEqual(['undefined-variable']);
    const patches = [{ name: 'default', external: { discoverVariablesExtension: 'discover' } }];
    expect(idsOf([...objects, owner({ patches })])).toEqual([]);
  });

  test("finds a template's proxy that a patch erases", () => {
    const content = `[Service]\nEnvironment="HTTPS_PROXY=${PROXY_URL}"\n`;
    const files = [{ path: '/etc/systemd/system/containerd.service.d/proxy.conf', content }];
    const owner = ownClass({ ...CLASSES['a patch that resets a list'], worker: { files } });
    expect(idsOf([classCluster(), ...owner])).toContain('erased-by-patch');
  });

  test('finds a value that the patch cannot use', () => {
    const { objects, one } = through([classCluster(), ...ownClass()]);
    delete one('Cluster').spec.topology.variables[0].value.workers.file10;
    expect(idsOf(objects)).toEqual(['patch-fails']);
  });
});
