/** A hosted cluster whose login is filled in on its way to the hub. */
import { join } from 'node:path';
import { JsonPatch } from 'cdk8s';
import { checkManifests, ClusterProxy, exportProxy, HostedCluster, HubProxy } from 'cdk8s-noproxy';
import { load, loadAll } from 'js-yaml';
import { dumpDocuments } from '../../src/core/values';
import { cli, cliJson } from '../support/cli';
import { errorOf, goes, HOSTED, hosted, include, proxyWith, synth, vks } from '../support/clusters';
import { read, scratch } from '../support/files';

const credentials = { secretName: 'proxy-login', deliver: 'acm-policy' };
const proxy = proxyWith({ credentials });
const templateIn = (policy) => policy.spec['policy-templates'][0].objectDefinition.spec['object-templates'][0];
const inner = (policy) => templateIn(policy).objectDefinition;
const fileOf = (objects) => join(scratch({ 'all.yaml': dumpDocuments(objects) }), 'all.yaml');
const diff = (before, after) => cliJson(['diff', fileOf(before), fileOf(after)]).changes;
const problems = (objects) =>
  checkManifests(objects).flatMap(({ severity, rule, messageId }) =>
    severity === 'info' ? [] : `${severity} ${rule} ${messageId}`,
  );
const withLogin = (objects, login, metadata = {}) => {
  const [cluster, ...others] = JSON.parse(JSON.stringify(objects).replaceAll('${LOGIN}', login));
  return [{ ...cluster, metadata: { ...cluster.metadata, ...metadata } }, ...others];
};

test('the Policy holds the cluster, is placed on the hub, and deletes nothing', () => {
  const { objects, one } = hosted({ proxy, syncWave: 1, metadata: { annotations: { note: '{{hub .a hub}}' } } });
  expect(
    objects
      .map(({ kind }) => kind)
      .sort()
      .join(' '),
  ).toBe('ConfigMap ManagedClusterSetBinding NodePool Placement PlacementBinding Policy');
  const policy = one('Policy');
  expect(policy.metadata.annotations).toMatchObject({ 'argocd.argoproj.io/sync-wave': '1' });
  expect(policy.spec['policy-templates'][0].objectDefinition.spec.pruneObjectBehavior).toBe('None');
  expect(templateIn(policy)).toMatchObject({ complianceType: 'musthave', recordDiff: 'None' });
  expect(one('PlacementBinding')).toMatchObject({
    placementRef: { name: one('Placement').metadata.name },
    subjects: [{ name: policy.metadata.name }],
  });
  const { spec, metadata } = inner(policy);
  expect(spec.configuration.proxy.httpsProxy).toMatch(
    /^http:\/\/\{\{.*fromSecret "clusters" "proxy-login" "login" \| base64dec.*\}\}@proxy\.example\.com:8080$/,
  );
  expect(metadata.annotations.note).toBe('{{ `{{` }}hub .a hub}}');
  expect(JSON.parse(JSON.stringify(spec).replace(/\{\{.*?\}\}@/g, ''))).toEqual(hosted().one('HostedCluster').spec);
  expect(problems(objects)).toEqual([]);
});

test('patches, providers and the hub reach the cluster within it, and an InfraEnv and the Proxy get their own', () => {
  const { all, objects } = synth((chart) => {
    const hub = new HubProxy(chart, 'hub', { proxy, appsDomain: HOSTED.managementAppsDomain });
    const cluster = new HostedCluster(chart, 'blue', {
      ...HOSTED,
      proxy,
      hub,
      platform: { type: 'Agent', infraEnv: true },
    });
    cluster.apiObject.addJsonPatch(JsonPatch.add('/spec/channel', 'fast'));
    cluster.addIdentityProvider('a', { type: 'HTPasswd', fileData: 'users' });
  });
  const [hub, cluster, infraEnv] = all('Policy').map(inner);
  expect([hub.kind, cluster.kind, infraEnv.kind]).toEqual(['Proxy', 'HostedCluster', 'InfraEnv']);
  expect(goes(hub.spec.noProxy, 'api.blue.example.com')).toBe('direct');
  expect(cluster.spec).toMatchObject({
    channel: 'fast',
    configuration: { oauth: { identityProviders: [{ name: 'a' }] } },
  });
  expect(JSON.stringify(objects.filter(({ kind }) => kind !== 'Policy'))).not.toContain('fromSecret');
  expect(problems(objects)).toEqual([]);
});

test.each([undefined, { placeholder: '${LOGIN}' }])(
  'ClusterProxy puts your own cluster with the login %p into one',
  (credentials) => {
    const { one } = synth((chart) => {
      include(chart, hosted({ proxy: proxyWith({ credentials }) }).objects);
      new ClusterProxy(chart, 'proxy', { proxy }).applyTo(chart);
    });
    expect([one('HostedCluster'), inner(one('Policy')).kind, one('Placement').kind]).toEqual([
      undefined,
      'HostedCluster',
      'Placement',
    ]);
  },
);

test('what no policy can deliver is refused', () => {
  expect(errorOf(() => vks({ proxy }))).toContain('cannot take');
  expect(errorOf(() => exportProxy({ format: 'openshift-proxy', proxy, noProxy: [] }))).toContain('cannot take');
  expect(errorOf(() => hosted({ proxy, namespace: 'blue' }))).toContain('ACM deletes');
  expect(errorOf(() => hosted({ proxy: proxyWith({ credentials: { secretName: 'a' } }) }))).toContain(
    "deliver: 'acm-policy'",
  );
});

test('a template of your own is written with a warning, as another tool may make the policy', () => {
  const placeholder = '{{ fromSecret "a" "b" "login" | base64dec }}';
  const { objects } = hosted({ proxy: proxyWith({ credentials: { placeholder } }) });
  expect(problems(objects)).toEqual(['warning unfilled-login outside-policy']);
});

test('a key, and a text that looks like the template for the login, stay text', () => {
  const text = '{{ or (fromSecret "a" "b" "login" x }} {{ lookup }}';
  const { one } = hosted({ proxy, overrides: { spec: { labels: { '{{k}}': text } } } });
  expect(inner(one('Policy')).spec.labels).toEqual({
    '{{ `{{` }}k}}': '{{ `{{` }} or (fromSecret "a" "b" "login" x }} {{ `{{` }} lookup }}',
  });
});

test("a variable in a running node's script is for its shell to fill in", () => {
  const template = {
    apiVersion: 'bootstrap.cluster.x-k8s.io/v1beta1',
    kind: 'KubeadmConfigTemplate',
    metadata: { name: 'a', uid: '1' },
    spec: { template: { spec: { preKubeadmCommands: ['export HTTPS_PROXY=http://${LOGIN}@proxy.example.com:8080'] } } },
  };
  expect(problems([template]).join()).not.toContain('unfilled-login');
});

test('check finds in a Policy what it finds in the bare cluster', () => {
  const [bare, wrapped] = [hosted().objects, hosted({ proxy }).objects].map((objects) =>
    problems(
      JSON.parse(
        JSON.stringify(objects)
          .replace(',api.blue.example.com', '')
          .replace(/4\.20\.4(?!.*4\.20\.4)/, '4.21.0'),
      ),
    ),
  );
  expect(bare.filter((each) => each.startsWith('error'))).toHaveLength(2);
  expect(wrapped).toEqual(bare);
});

test('check tells of a login that was left empty or unfilled', () => {
  const { objects } = hosted({ proxy: proxyWith({ credentials: { placeholder: '${LOGIN}' } }) });
  expect(problems(objects)).toEqual([]);
  expect(problems(withLogin(objects, ''))).toEqual(['warning unfilled-login empty']);
  expect(problems(withLogin(objects, '<path:a#b>', { uid: '1' }))).toEqual([
    'error unfilled-login still-a-placeholder',
  ]);
});

test('diff names the pools that roll, and what a policy leaves behind', () => {
  const before = hosted({ proxy, nodeSelector: { a: 'b' } }).objects;
  const next = proxyWith({ credentials: { ...credentials, secretName: 'next' } });
  expect(diff(before, hosted({ proxy: next, nodeSelector: { a: 'b' } }).objects)).toMatchObject([
    { object: { kind: 'HostedCluster' }, impact: 'rolls-nodes', pools: [{ name: 'blue-workers' }] },
  ]);
  expect(diff(before, hosted({ proxy }).objects)).toMatchObject([
    { notDelivered: true, reason: expect.stringContaining('keeps its spec.nodeSelector') },
  ]);
  expect(diff(hosted().objects, hosted({ proxy }).objects)).toMatchObject([{ impact: 'rolls-nodes' }]);
});

test("diff explains a new version of Vault's secret, and import keeps its placeholder", () => {
  const at = (version) =>
    hosted({ proxy: proxyWith({ credentials: { placeholder: `<path:secret/data/proxy#login#${version}>` } }) }).objects;
  expect(diff(at(3), at(4))).toMatchObject([{ impact: 'rolls-nodes', logins: [expect.anything()] }]);
  const out = join(scratch(), 'fleet');
  cli(['import', fileOf(at(3)), '--out', out]);
  expect(load(read(out, 'fleet.yaml')).proxy.credentials).toEqual({ placeholder: '<path:secret/data/proxy#login#3>' });
});

test.each(['the Policy', 'the running cluster'])(
  'import of %s gives the same Policy again, and no password',
  (source) => {
    const [policy, ...others] = hosted({ proxy }).objects;
    const live = JSON.parse(JSON.stringify(inner(policy)).replace(/\{\{.*?\}\}@/g, 'jo:hunter2@'));
    const out = join(scratch(), 'fleet');
    expect(cli(['import', fileOf([source === 'the Policy' ? policy : live, ...others]), '--out', out]).code).toBe(0);
    expect(load(read(out, 'fleet.yaml')).proxy.credentials).toEqual(credentials);
    expect(cli(['synth', join(out, 'fleet.yaml'), '--out', join(out, 'dist')]).code).toBe(0);
    expect(loadAll(read(out, 'dist', 'blue.clusters.yaml'))).toEqual(expect.arrayContaining([policy, ...others]));
    expect(cliJson(['diff', join(out, 'dist'), join(out, 'fleet.yaml')]).changes).toEqual([]);
  },
);
