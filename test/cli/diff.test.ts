import { join } from 'node:path';
import { CaBundle, ClusterProxy, WorkloadProxy, WorkloadProxyPatch } from 'cdk8s-noproxy';
import { readTopologies } from '../../src/audit/read';
import { createInventory } from '../../src/core/documents';
import { changesBetween, diffManifests } from '../../src/diff';
import { cli, cliJson } from '../support/cli';
import {
  deployment,
  HOSTED,
  hosted,
  include,
  KUBEADM,
  kubeadm,
  proxy,
  proxyWith,
  synth,
  trustedCa,
  VKS,
  vks,
} from '../support/clusters';
import { certificate, FLEET_FILE, scratch } from '../support/files';
import { edited, FLEET, fleetFile } from '../support/fleets';
import { changed } from '../support/objects';
import { WORKLOADS } from '../support/workloads';

const diff = (before, after) => diffManifests(createInventory(before.objects), createInventory(after.objects), {});
const withCa = (...pems) => ({ proxy: proxyWith({ trustedCa: CaBundle.fromPem(pems) }) });
const NEXT = certificate('next-ca');
const workload = (object, props = {}) =>
  synth((chart) => {
    include(chart, [object]);
    new WorkloadProxy(chart, 'proxy', { proxy, network: { services: ['10.96.0.0/12'] }, ...props }).applyTo(chart);
  });

describe.each([
  ['hosted', hosted, HOSTED, [{ name: 'blue-workers', replicas: 2 }]],
  [
    'VKS',
    vks,
    VKS,
    [
      { name: 'the control plane', replicas: 3 },
      { name: 'workers', replicas: 2 },
    ],
  ],
  [
    'kubeadm',
    kubeadm,
    KUBEADM,
    [
      { name: 'the control plane', replicas: 3 },
      { name: 'red-workers', replicas: 2 },
    ],
  ],
])('a %s cluster', (_, kind, base, pools) => {
  test('no change gives no rows', () => expect(diff(kind(), kind())).toEqual([]));

  test('a new entry rolls every pool', () => {
    expect(diff(kind(), kind({ additionalNoProxy: 'a.test' }))).toMatchObject([
      { impact: 'rolls-nodes', pools, entries: { added: ['a.test'], removed: [] } },
    ]);
  });

  test('a list that is only reordered rolls too, and pinning it is offered', () => {
    const pinnedNoProxy = String(kind().construct.noProxy).split(',').reverse();
    expect(diff(kind({ pinnedNoProxy }), kind())).toMatchObject([
      { impact: 'rolls-nodes', entries: { reordered: true }, reason: expect.stringContaining('pinnedNoProxy') },
    ]);
  });

  test('rotation rolls once to add the new CA, and once to drop the old', () => {
    const [old, both, next] = [[trustedCa.pem], [trustedCa.pem, NEXT], [NEXT]].map((pems) => kind(withCa(...pems)));
    expect(diff(old, both)).toMatchObject([
      { impact: 'rolls-nodes', pools, certificates: { added: [{ name: 'Example Proxy CA 2' }], removed: [] } },
    ]);
    expect(diff(both, next)).toMatchObject([
      { impact: 'rolls-nodes', pools, certificates: { added: [], removed: [{ name: 'Example Proxy CA' }] } },
    ]);
    const advised = [diff(old, both), diff(both, next), diff(old, next)].map(([{ reason }]) => /both CAs/.test(reason));
    expect(advised).toEqual([false, false, true]);
  });

  test('scaling rolls nothing, a lost pool is deleted, and a new network is refused', () => {
    const impactOf = (props) => diff(kind(), kind(props)).map(({ impact }) => impact);
    expect(impactOf({ nodePools: [{ name: 'workers', replicas: 5 }] })).toEqual(['none']);
    expect(impactOf({ nodePools: [{ name: 'other' }] })).toEqual(['deletes']);
    expect(impactOf({ network: { ...base.network, pods: ['10.200.0.0/16'] } })).toEqual(['refused']);
  });
});

test('a new CA under an old name is said not to reach running nodes', () => {
  const [old, next] = [[trustedCa.pem], [NEXT]].map((pems) => hosted({ ...withCa(...pems), trustedCaName: 'site-ca' }));
  expect(diff(old, next)).toMatchObject([
    { impact: 'not-delivered', reason: expect.stringContaining('will not reach running nodes') },
  ]);
});

test('a kubeadm template that is edited under its name rolls nothing', () => {
  const [old, next] = [kubeadm(), kubeadm()];
  next.one('KubeadmConfigTemplate').spec.template.spec.files[0].content += 'Environment="NO_PROXY=a"\n';
  expect(diff(old, next)).toMatchObject([
    { impact: 'not-delivered', reason: expect.stringContaining('Give it a new name') },
  ]);
});

test('missing inputs are compared by id and data, whatever their wording', () => {
  const objects = kubeadm().objects.filter(({ kind }) => kind !== 'KubeadmConfigTemplate');
  const [before] = readTopologies(createInventory(objects), {});
  const withMissing = (change) => ({ ...before, gaps: before.gaps?.map((each) => ({ ...each, ...change })) });
  expect(before.gaps).toMatchObject([{ id: 'config-missing' }]);
  expect(changesBetween(before, withMissing({ missing: 'In other words.' }), {})).toEqual([]);
  expect(changesBetween(before, withMissing({ data: { name: 'other' } }), {})).toMatchObject([{ impact: 'unknown' }]);
});

test('routes that change their way are listed', () => {
  const [{ routes }] = diff(hosted(), hosted({ apiServer: { ...HOSTED.apiServer, via: 'proxy' } }));
  expect(routes).toEqual(
    [
      'nodes connect to the API server at api.blue.example.com:6443',
      "pods connect to the API server through their node's forwarder",
    ].map((route) => ({ route, from: 'direct', to: 'proxy' })),
  );
});

test('a customised live cluster, taken through ClusterProxy, rolls nothing', () => {
  const live = hosted({
    pinnedNoProxy: 'kubernetes, .example.com,own.test',
    trustedCaName: 'theirs',
    overrides: { spec: { fips: true, infraID: 'blue-x1' } },
  });
  delete live.objects[0].spec.additionalTrustBundle;
  live.objects[0].status = { controlPlaneEndpoint: { host: 'api.blue.example.com', port: 6443 } };
  const after = synth((chart) => {
    include(chart, live.objects);
    new ClusterProxy(chart, 'proxy', { proxy }).applyTo(chart);
  });
  expect(diff(live, after)).toEqual([]);
});

test('each kind of workload takes a change in its own way', () => {
  const impacts = WORKLOADS.map(({ object }) => [
    object.kind,
    diff(workload(object), workload(object, withCa(NEXT)))[0].impact,
  ]);
  const restarts = Object.fromEntries(
    ['Deployment', 'StatefulSet', 'DaemonSet', 'DeploymentConfig', 'Subscription'].map((kind) => [
      kind,
      'restarts-pods',
    ]),
  );
  expect(Object.fromEntries(impacts)).toEqual({
    ...restarts,
    ReplicaSet: 'not-delivered',
    CronJob: 'none',
    Job: 'refused',
    Pod: 'refused',
  });
  expect(diff(workload(deployment()), { objects: [] })).toMatchObject([{ impact: 'deletes' }]);
});

test('a patch restarts the pods as it comes, and stays on them as it goes', () => {
  const target = { name: 'web', namespace: 'shop', containers: ['web'] };
  const patch = synth(
    (chart) => new WorkloadProxyPatch(chart, 'web', { proxy, network: { services: ['10.96.0.0/12'] }, target }),
  );
  expect(diff({ objects: [] }, patch)).toMatchObject([{ impact: 'restarts-pods' }]);
  expect(diff(patch, { objects: [] })).toMatchObject([{ impact: 'not-delivered' }]);
});

describe('the command', () => {
  test('tells once what holds several objects back', () => {
    const sets = (image) =>
      ['a', 'b'].map((name) => {
        const set = { ...changed([deployment()], { '0.metadata.name': name })[0], kind: 'ReplicaSet' };
        set.spec.template.spec.containers = [{ name, image, env: [{ name: 'HTTPS_PROXY', value: 'http://p.test:1' }] }];
        return set;
      });
    const list = (image) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items: sets(image) });
    const { stdout } = cli(['diff', 'a.json', 'b.json'], {
      cwd: scratch({ 'a.json': list('a'), 'b.json': list('b') }),
    });
    expect(stdout).toMatch(/^ReplicaSet \S*a: not-delivered\nReplicaSet \S*b: not-delivered\n {2}Running pods/);
  });

  const canary = () =>
    fleetFile(edited('    apiServer: { host: api.blue', '    proxy: { trustedCa: [proxy-ca.pem, next-ca.pem] }\n$&'));

  test('a folder equals the fleet file that made it', () => {
    const out = join(scratch(), 'dist');
    cli(['synth', FLEET_FILE, '--out', out]);
    expect(cliJson(['diff', out, FLEET_FILE])).toEqual({ changes: [] });
  });

  test('a canary rolls alone, and --fail-on makes that fail', () => {
    expect(cliJson(['diff', FLEET_FILE, canary()]).changes).toMatchObject([
      { object: { kind: 'HostedCluster', name: 'blue' }, impact: 'rolls-nodes' },
    ]);
    expect(
      [[], ['--fail-on', 'rolls-nodes'], ['--fail-on', 'refused']].map(
        (flags) => cli(['diff', FLEET_FILE, canary(), ...flags]).code,
      ),
    ).toEqual([0, 1, 0]);
  });

  test('text and Markdown name the pools and the certificate', () => {
    expect(cli(['diff', FLEET_FILE, canary()]).stdout).toMatch(
      /blue: rolls-nodes\n.*blue-workers \(2 nodes\)\.\n {2}\+ certificate "Example Proxy CA 2"/,
    );
    expect(cli(['diff', FLEET_FILE, canary(), '--format', 'markdown']).stdout).toMatch(
      /\| HostedCluster clusters\/blue \| rolls-nodes \|[^]*- added: certificate/,
    );
  });

  test('a change that brings in an error fails without --fail-on, and one that mends it does not', () => {
    const text = JSON.stringify({ kind: 'List', items: hosted().objects });
    const cwd = scratch({ 'good.json': text, 'bad.json': text.replace(/"noProxy":"[^"]*"/, '"noProxy":"localhost"') });
    expect([
      cli(['diff', 'good.json', 'bad.json'], { cwd }).code,
      cli(['diff', 'bad.json', 'good.json'], { cwd }).code,
    ]).toEqual([1, 0]);
  });

  test.each(['text', 'markdown'])('%s says that a login is lost, and that one of two pools misses that', (format) => {
    const nodePools = [{ name: 'a' }, { name: 'b' }];
    const [old, next] = [{ placeholder: '${LOGIN}' }, undefined].map((credentials) => {
      const items = changed(hosted({ proxy: proxyWith({ credentials }), nodePools }).objects, {
        '1.spec.pausedUntil': 'true',
      });
      return JSON.stringify({ kind: 'List', items });
    });
    const { stdout } = cli(['diff', 'a.json', 'b.json', '--format', format], {
      cwd: scratch({ 'a.json': old, 'b.json': next }),
    });
    expect(stdout).toContain('login is lost');
    expect(stdout).toContain('1 change: 1 rolls-nodes and not-delivered.');
  });

  test('a dump equals the manifests that were applied to its namespace', () => {
    const list = (metadata) =>
      JSON.stringify({
        kind: 'List',
        items: hosted().objects.map((each) => ({ ...each, metadata: { ...each.metadata, ...metadata } })),
      });
    const cwd = scratch({ 'git.json': list({ namespace: undefined }), 'live.json': list({ uid: '1' }) });
    expect(cliJson(['diff', 'live.json', 'git.json'], { cwd })).toEqual({ changes: [] });
  });

  test("a new revision changes the login behind the placeholder in the hub's Proxy", () => {
    const fleet = (revision) =>
      JSON.stringify({
        version: 1,
        proxy: { httpProxy: 'http://proxy.example.com:8080', credentials: { placeholder: '${LOGIN}', revision } },
        hub: { appsDomain: 'apps.hub.example.net' },
        clusters: [],
      });
    expect(cliJson(['diff', fleetFile(fleet('a')), fleetFile(fleet('b'))]).changes).toMatchObject([
      { object: { kind: 'Proxy' }, impact: 'rolls-nodes', logins: ['changed'] },
    ]);
  });

  test('a side that cannot be read is not taken for deletions', () => {
    expect(cli(['diff', FLEET_FILE, fleetFile(`${FLEET}  - [`)])).toMatchObject({ code: 2, stdout: '' });
  });
});
