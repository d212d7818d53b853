import { join } from 'node:path';
import { Helm } from 'cdk8s';
import { ImageSetControllerTrust, WorkloadProxy, WorkloadProxyPatch } from 'cdk8s-noproxy';
import { cli, succeed } from '../support/cli';
import { deployment, envOf, proxy, PROXY_URL, synth } from '../support/clusters';
import { FLEET_FILE, ROOT } from '../support/files';
import { tool } from '../support/tools';
import { useApiServer } from './api-server';

const server = useApiServer();
const network = { services: ['10.96.0.0/12'] };
const CHART = join(ROOT, 'examples', 'chart');
const applyAs = (manager, objects, ...flags) =>
  server.must(['apply', '--server-side', '--field-manager', manager, ...flags, '-f', '-'], objects);

const CONTROLLER = { name: 'cluster-image-set-controller', namespace: 'multicluster-engine' };
const theirs = (metadata) =>
  deployment(
    {
      name: metadata.name,
      args: ['sync'],
      env: [{ name: 'THEIRS', value: '1' }],
      volumeMounts: [{ name: 'tmp', mountPath: '/tmp' }],
    },
    { metadata, pod: { volumes: [{ name: 'tmp', emptyDir: {} }] } },
  );

test.each([
  ['ImageSetControllerTrust', CONTROLLER, (chart) => new ImageSetControllerTrust(chart, 'a', { proxy })],
  [
    'WorkloadProxyPatch',
    { name: 'other', namespace: 'shop' },
    (chart) =>
      new WorkloadProxyPatch(chart, 'a', {
        proxy,
        network,
        target: { name: 'other', namespace: 'shop', containers: ['other'] },
      }),
  ],
])("%s, applied twice, adds its own and leaves the owner's fields alone", (_, metadata, build) => {
  const live = () => server.get('deployment', metadata.name, '-n', metadata.namespace);
  const { objects } = synth(build);
  applyAs('operator', [theirs(metadata)]);
  const before = live();
  applyAs('patch', objects);
  const once = live();
  applyAs('patch', objects);
  expect(live().metadata.resourceVersion).toBe(once.metadata.resourceVersion);
  // The operator applies by force, as the multicluster engine does.
  applyAs('operator', [theirs(metadata)], '--force-conflicts');
  expect(live().spec).toEqual(once.spec);

  const ours = objects[0].spec.template.spec;
  const {
    containers: [container],
    volumes,
  } = once.spec.template.spec;
  expect(container.volumeMounts.splice(1)).toEqual(ours.containers[0].volumeMounts);
  expect(container.env.splice(1)).toEqual(ours.containers[0].env ?? []);
  expect(volumes.splice(1)).toMatchObject(ours.volumes);
  expect(once.spec).toEqual(before.spec);
});

test("caCerts leaves the ConfigMap's other keys alone", () => {
  const name = 'cluster-image-set-git-repo';
  applyAs('user', [
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name, namespace: CONTROLLER.namespace },
      data: { channel: 'stable' },
    },
  ]);
  applyAs('patch', synth((chart) => new ImageSetControllerTrust(chart, 'a', { proxy, method: 'caCerts' })).objects);
  expect(server.get('configmap', name, '-n', CONTROLLER.namespace).data).toEqual({
    channel: 'stable',
    caCerts: proxy.trustedCa.pem,
  });
});

test('a real helm template goes through inject, and is admitted', () => {
  const input = succeed(tool('kubernetes', 'helm'), ['template', 'shop', CHART]);
  const { stdout } = cli(['inject', FLEET_FILE, '--cluster', 'blue'], { input });
  expect(stdout).toContain(input.slice(0, input.indexOf('spec:\n  selector')));
  server.must(['apply', '--validate=strict', '-n', 'shop', '-f', '-'], stdout);
  const { containers, volumes } = server.get('deployment', 'shop', '-n', 'shop').spec.template.spec;
  expect(envOf(containers[0]).HTTP_PROXY).toBe(PROXY_URL);
  expect(server.get('configmap', volumes[0].configMap.name, '-n', 'shop').data['ca-bundle.crt']).toBe(
    proxy.trustedCa.pem,
  );
});

test("WorkloadProxy reaches cdk8s's Helm construct", () => {
  const { objects, one } = synth((chart) => {
    const trust = { mode: 'replace', publicRoots: proxy.trustedCa };
    new WorkloadProxy(chart, 'proxy', { proxy, network, clients: ['java'], trust }).applyTo(chart);
    new Helm(chart, 'shop', { chart: CHART, releaseName: 'second', helmExecutable: tool('kubernetes', 'helm') });
  });
  expect(envOf(one('Deployment').spec.template.spec.containers[0]).HTTP_PROXY).toBe(PROXY_URL);
  expect(server.refusal(objects)).toBe('');
});
