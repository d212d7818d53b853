import { checkManifests } from 'cdk8s-noproxy';
import { dump, loadAll } from 'js-yaml';
import { cli } from '../support/cli';
import { deployment, envOf, goes, PROXY_URL, rulesOf } from '../support/clusters';
import { FLEET_FILE, read, scratch } from '../support/files';
import { FLEET, fleetFile } from '../support/fleets';
import { WORKLOADS } from '../support/workloads';

const inject = (input, cluster = 'blue', fleet = FLEET_FILE) => cli(['inject', fleet, '--cluster', cluster], { input });

const INPUT = `---
# Source: shop/templates/service.yaml
apiVersion:   v1
kind: Service
metadata: {name: web,   annotations: {a: 'yes', b: 1.10}}
---
# Source: shop/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web # ours
  labels:
    app.kubernetes.io/instance: "shop"
spec:
  template:
    spec:
      containers:
      - name: web
        image: 'web:1'
        env:
        - name: MODE
          value: "on"
      - {name: flow, image: "flow:1"}
      volumes:
      - name: data
        secret: {secretName: data, defaultMode: 0400}
`;

test('workloads are configured, every other line passes through, and a second run changes nothing', () => {
  const { code, stdout } = inject(INPUT);
  expect(code).toBe(0);
  const lines = stdout.split('\n');
  expect(INPUT.split('\n').filter((line) => !lines.includes(line))).toEqual(['      - {name: flow, image: "flow:1"}']);
  const [, { spec }, configMap] = loadAll(stdout);
  const env = envOf(spec.template.spec.containers[1]);
  expect([env.HTTPS_PROXY, configMap.metadata.name]).toEqual([PROXY_URL, expect.stringMatching(/^shop-proxy-ca-/)]);
  expect(
    ['172.31.0.1', 'api.blue.example.com', 'shop.apps.blue.example.com', 'quay.io'].map((host) =>
      goes(env.no_proxy, host, 'wget'),
    ),
  ).toEqual(['direct', 'direct', 'direct', 'proxy']);
  expect(inject(stdout).stdout).toBe(stdout);
});

test.each([
  ['documents', WORKLOADS.map(({ object }) => dump(object)).join('---\n')],
  ['a List in JSON', JSON.stringify({ kind: 'List', items: WORKLOADS.map(({ object }) => object) }, null, 2)],
  [
    'shared anchors',
    dump(deployment({ env: [] }))
      .replace('containers:\n        - name', 'containers:\n        - &web\n          name')
      .replace(/$/, '      initContainers: [{<<: *web, name: init}]\n'),
  ],
  ['CRLF', INPUT.replaceAll('\n', '\r\n')],
])('%s come out configured and stable', (_, input) => {
  const { stdout } = inject(input, 'red');
  expect(stdout).toContain('10.96.0.1');
  expect(rulesOf(checkManifests(loadAll(stdout.replace(/^\}\n\{/gm, '}\n---\n{'))))).toEqual([]);
  expect(inject(stdout, 'red').stdout).toBe(stdout);
});

test.each([
  [
    'an anchor that a skipped container shares',
    INPUT.replace('env:', 'env: &env')
      .replace('"flow:1"', '"flow:1", env: *env')
      .replace('  labels:', '  annotations: {cdk8s-noproxy/skip: flow}\n$&'),
  ],
  [
    'a list from a Secret',
    INPUT.replace('- name: MODE', '- {name: NO_PROXY, valueFrom: {secretKeyRef: {name: a, key: b}}}\n        $&'),
  ],
])('with %s, comments and an octal mode still stay as they are', (_, input) => {
  const { stdout } = inject(input);
  expect(stdout).toMatch(/# Source: shop\/templates\/deployment[^]*name: web # ours[^]*defaultMode: 0400/);
  const [web, flow] = loadAll(stdout)[1].spec.template.spec.containers.map(envOf);
  expect([web.MODE, web.HTTP_PROXY, 'HTTP_PROXY' in flow]).toEqual(['on', PROXY_URL, !input.includes('skip')]);
  expect(inject(stdout).stdout).toBe(stdout);
});

test("the fleet's workloads key chooses the clients and the trust", () => {
  const { stdout } = inject(
    INPUT,
    'green',
    fleetFile(`${FLEET}workloads: { clients: [java], trust: { mode: replace, publicRoots: next-ca.pem } }\n`),
  );
  expect(stdout).toMatch(/-Djavax\.net\.ssl\.trustStore=\/etc\/proxy-ca\/cacerts\.jks/);
});

test('without a proxy nothing changes, and broken input gives no output', () => {
  expect(inject(INPUT, 'lab').stdout).toBe(INPUT);
  expect(inject(`${INPUT}---\n[`)).toMatchObject({ code: 2, stdout: '' });
});

const withEnv = (lines) => INPUT.replace(/ {8}- name: MODE\n.*\n/, lines.map((line) => `        ${line}\n`).join(''));

test.each([
  ['a repeated label', INPUT.replace('  labels:\n', '  labels:\n    a: b\n    a: c\n'), 'a: b\n    a: c\n'],
  ['a string that ends under its key', withEnv(['- name: A', "  value: '[", "  ]'"]), "value: '[\n          ]'"],
  ['old Mac line ends', INPUT.replaceAll('\n', '\r'), 'name: web # ours\r'],
  [
    'a list from a ConfigMap',
    withEnv([
      '- name: NO_PROXY',
      '  valueFrom: # moved',
      '    configMapKeyRef: {name: a, key: b, optional: yes}',
      '# kept',
      '- {name: B, value: c}',
    ]),
    /OWN_NO_PROXY\n +valueFrom: # moved\n.*optional: yes\}\n +- name: NO_PROXY\n +value: .*\n +# kept\n +- \{name: B/,
  ],
])('with %s the workload is configured, and its text stays', (_, input, kept) => {
  const { code, stdout } = inject(input);
  expect([code, stdout]).toEqual([0, expect.stringMatching(typeof kept === 'string' ? /HTTPS_PROXY/ : kept)]);
  if (typeof kept === 'string') expect(stdout).toContain(kept);
  expect(rulesOf(checkManifests(loadAll(stdout, undefined, { json: true })), 'error')).toEqual([]);
});

test('JSON stays JSON, with the objects that are added', () => {
  const { stdout } = inject(JSON.stringify(loadAll(INPUT)[1], null, 2));
  expect(JSON.parse(`[${stdout.replace(/^\}\n\{/gm, '},{')}]`).map(({ kind }) => kind)).toEqual([
    'Deployment',
    'ConfigMap',
  ]);
});

describe('a second run', () => {
  const moved = (text) =>
    text
      .replace('proxy.example.com:8080', 'gateway.example.com:3128')
      .replace('.corp.example.com', '.next.example.com');
  const withLogin = (login) => FLEET.replace('  noProxy:', `  credentials: { placeholder: '<${login}>' }\n$&`);
  const FLEETS = {
    plain: FLEET,
    moved: moved(FLEET).replace('proxy-ca.pem', 'next-ca.pem'),
    login: withLogin('a'),
    'another login': withLogin('b'),
    'no CA': moved(FLEET)
      .replace(/ {2}trustedCa.*\n/, '')
      .replace('imageSetControllerTrust: true', ''),
    'whole bundle': `${FLEET}workloads: { trustedCaName: ca, trust: { mode: replace, mountPath: /ca }, acknowledge: { hidden-public-roots: All is re-signed. } }\n`,
  };
  const variables = (values) =>
    withEnv(Object.entries(values).map(([name, value]) => `- {name: ${name}, value: '${value}'}`));
  const theirs = 'http://theirs.example.com:1';
  const CHARTS = {
    'nothing of its own': INPUT,
    'entries that look like ours': variables({ NO_PROXY: 'z.test,.corp.example.com,.a.test', URL: 'http://web' }),
    'empty variables': variables({ HTTP_PROXY: '', HTTPS_PROXY: '', NO_PROXY: '*' }),
    'a proxy of its own': variables({
      HTTP_PROXY: theirs,
      http_proxy: theirs,
      HTTPS_PROXY: theirs,
      https_proxy: theirs,
    }),
    'Java and a folder of CAs': variables({ JAVA_TOOL_OPTIONS: '-Xmx1g', SSL_CERT_DIR: '/own' }),
    'a hook': INPUT.replace('  labels:', '  annotations: {helm.sh/hook: pre-install}\n$&'),
  };
  const run = (input, fleet) => inject(input, 'green', fleetFile(FLEETS[fleet])).stdout;
  // Neither the order of variables nor that of objects means anything here.
  const meaning = (text) =>
    loadAll(text)
      .filter(Boolean)
      .map((object) =>
        JSON.parse(JSON.stringify(object, (key, value) => (key === 'env' ? envOf({ env: value }) : value))),
      )
      .sort((a, b) => a.kind.localeCompare(b.kind));

  test.each(Object.keys(CHARTS))('on a chart with %s gives what a first run would', (chart) => {
    let text = CHARTS[chart];
    for (const fleet of ['plain', 'moved', 'login', 'another login', 'no CA', 'whole bundle']) {
      text = run(text, fleet);
      expect([fleet, meaning(text)]).toEqual([fleet, meaning(run(CHARTS[chart], fleet))]);
      expect(text).toMatch(/# ours[^]*defaultMode: 0400/);
    }
    expect(run(text, 'whole bundle')).toBe(text);
  });

  test('keeps an entry that was added by hand, and drops an old CA from a List', () => {
    const items = loadAll(run(INPUT, 'plain').replaceAll(',192.168.128.0/18', '$&,by.hand.test'));
    const [list, ...added] = loadAll(run(dump({ apiVersion: 'v1', kind: 'List', items }), 'moved'));
    expect([list.items.length, added.length]).toEqual([2, 1]);
    expect(envOf(list.items[1].spec.template.spec.containers[0]).NO_PROXY).toMatch(/^by\.hand\.test,(?!.*corp)/);
  });

  test('takes up what an envFrom ConfigMap has gained, unless the chart hides that list', () => {
    const listsAfter = (env) => {
      const settings = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'own', namespace: 'shop' } };
      const web = deployment({ env, envFrom: [{ configMapRef: { name: 'own' } }] });
      const first = run(
        [web, { ...settings, data: { NO_PROXY: 'old.test' } }].map((each) => dump(each)).join('---\n'),
        'plain',
      );
      expect(run(first, 'plain')).toBe(first);
      const [{ spec }] = loadAll(run(first.replace('NO_PROXY: old.test', '$&,new.test'), 'plain'));
      return ['old.test', 'new.test'].map((host) => goes(envOf(spec.template.spec.containers[0]).NO_PROXY, host));
    };
    expect(listsAfter(undefined)).toEqual(['direct', 'direct']);
    expect(listsAfter([{ name: 'NO_PROXY', value: 'other.test' }])).toEqual(['proxy', 'proxy']);
  });

  test('for a cluster without a proxy takes out what an earlier run wrote', () => {
    const { code, stdout } = inject(inject(INPUT).stdout, 'lab');
    expect([code, loadAll(stdout).filter(Boolean)]).toEqual([0, loadAll(INPUT).filter(Boolean)]);
    expect(inject(INPUT, 'lab')).toMatchObject({ code: 0, stdout: INPUT });
  });

  /** The output for a chart, with another record of the run. */
  const withRecord = (chart, change) => {
    const objects = loadAll(run(CHARTS[chart], 'plain'));
    const { annotations } = objects[1].metadata;
    annotations['cdk8s-noproxy/own'] = JSON.stringify(change(JSON.parse(annotations['cdk8s-noproxy/own'])));
    return objects.map((object) => dump(object, { skipInvalid: true })).join('---\n');
  };

  test.each([
    ['without the hashes of the URLs', (record) => ({ ...record, '*urls': undefined })],
    ['of one container alone', () => ({ web: { entries: [], variables: ['HTTP_PROXY', 'HTTPS_PROXY'] } })],
  ])('reads a stored record %s', (_, change) => {
    const [, { spec }] = loadAll(run(withRecord('a proxy of its own', change), 'moved'));
    const urls = spec.template.spec.containers.map((container) => envOf(container).HTTPS_PROXY);
    expect(urls).toEqual([theirs, 'http://gateway.example.com:3128']);
  });

  test('refuses output that has no record, with a proxy or without, whatever is acknowledged', () => {
    const input = withRecord('nothing of its own', () => undefined);
    const fleet = fleetFile(`${FLEET}workloads: { acknowledge: { left-alone: Known. } }\n`);
    const refused = { code: 1, stdout: '', stderr: expect.stringContaining('Render it again') };
    expect(['green', 'lab'].map((cluster) => inject(input, cluster, fleet))).toEqual([refused, refused]);
  });

  test("says that a container keeps the chart's proxy", () => {
    expect(inject(CHARTS['a proxy of its own']).stderr).toMatch(/web keeps its own HTTPS_PROXY/);
    expect(inject(INPUT).stderr).toBe('');
  });
});

test.each(['', '# nothing\n---\n'])('empty input is an error: %#', (input) => {
  expect(inject(input)).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('standard input is empty'),
  });
});

test.each([
  [INPUT.slice(0, INPUT.lastIndexOf('---')), /no workload among 1 object/],
  [
    `${INPUT}---\n{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: a}}`,
    /HelmRelease a was skipped[^]*--component/,
  ],
  [
    '{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}}',
    /Application a was skipped[^]*helm-values/,
  ],
])('what it cannot configure is named: %#', (input, said) => {
  expect(inject(input)).toMatchObject({ code: 0, stderr: expect.stringMatching(said) });
});

test("a Component replaces its own files, but neither a user's nor for empty input", () => {
  const cwd = scratch({ 'mine/kustomization.yaml': 'resources: []' });
  const write = (folder, input) =>
    cli(['inject', FLEET_FILE, '--cluster', 'blue', '--component', folder], { cwd, input });
  expect([write('proxy', INPUT).code, write('proxy', INPUT.replace('web # ours', 'next')).code]).toEqual([0, 0]);
  expect([write('proxy', '').code, write('mine', INPUT).code]).toEqual([2, 2]);
  expect([read(cwd, 'proxy', 'kustomization.yaml'), read(cwd, 'mine', 'kustomization.yaml')]).toEqual([
    expect.stringContaining('name: next'),
    'resources: []',
  ]);
});

test.each([
  ['its own changes', () => inject(INPUT).stdout, /Deployment web already has the changes[^]*without the Component/],
  ['no workload', () => INPUT.slice(0, INPUT.lastIndexOf('---')), /no workload/],
  ['a workload without a name', () => INPUT.replace('name: web # ours', 'generateName: web-'), /web-.* has no name/],
])('a Component stays as it is when the input has %s', (_, input, said) => {
  const cwd = scratch();
  const write = (text) => cli(['inject', FLEET_FILE, '--cluster', 'red', '--component', 'proxy'], { cwd, input: text });
  const files = () => ['kustomization', 'objects', 'helm-release'].map((name) => read(cwd, 'proxy', `${name}.yaml`));
  write(INPUT);
  const before = files();
  expect(write(input())).toMatchObject({ code: 2, stderr: expect.stringMatching(said) });
  expect(files()).toEqual(before);
});

describe('the prefix of the added objects', () => {
  const labelled = (name, instance) =>
    dump(deployment({}, { metadata: { name, labels: instance && { 'app.kubernetes.io/instance': instance } } }));
  const run = (documents, ...flags) =>
    cli(['inject', FLEET_FILE, '--cluster', 'blue', ...flags], { input: documents.join('---\n') });
  const prefixOf = (...given) =>
    loadAll(run(...given).stdout)
      .at(-1)
      .metadata.name.replace(/proxy-ca-.*/, '');

  test('is the commonest instance label, in any order', () => {
    const [a, b, c] = [labelled('a', 'alpha'), labelled('b', 'beta'), labelled('c', 'beta')];
    expect(
      [
        [a, b],
        [b, a],
        [a, b, c],
      ].map((each) => prefixOf(each)),
    ).toEqual(['alpha-', 'alpha-', 'beta-']);
  });

  test('is none without that label, and can be given', () => {
    const input = [labelled('a', 'alpha')];
    expect([prefixOf([labelled('a')]), prefixOf(input, '--prefix=own'), prefixOf(input, '--prefix=')]).toEqual([
      '',
      'own-',
      '',
    ]);
    expect(run(input, '--prefix=Own')).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('Own') });
  });
});
