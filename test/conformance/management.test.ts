/** The manual's own commands put the patches on a real API server. */
import { dirname, join } from 'node:path';
import { cli, succeed } from '../support/cli';
import { envOf, goes, PROXY_URL } from '../support/clusters';
import { controller, entry, managedFleet, managerOf } from '../support/management';
import { blocksOf } from '../support/manual';
import { useApiServer } from './api-server';

const server = useApiServer();
const [{ code: commands }] = blocksOf('sh', ['docs/management.md']);
const CONTROLLERS = [controller(), controller('capv', 'infrastructure-vsphere')];

function apply(fleet) {
  const file = managedFleet({ management: {}, ...fleet });
  expect(cli(['synth', file, '--out', join(dirname(file), 'dist')])).toMatchObject({ code: 0 });
  succeed('sh', ['-c', `kubectl() { ${server.commandLine()} "$@"; }\n${commands}`], { cwd: dirname(file) });
  return CONTROLLERS.map(({ metadata: { name, namespace } }) => server.get('deployment', name, '-n', namespace));
}

test('a patch adds to a Deployment, and a later one leaves nothing of it', () => {
  for (const { metadata } of CONTROLLERS) server.must(['create', 'namespace', metadata.namespace]);
  // clusterctl creates its objects, and a person applies what it generates.
  server.must(['create', '-f', '-'], [CONTROLLERS[0]]);
  server.must(['apply', '-f', '-'], [CONTROLLERS[1]]);
  const installed = CONTROLLERS.map(({ metadata }) =>
    server.get('deployment', metadata.name, '-n', metadata.namespace),
  );

  const proxy = { httpProxy: PROXY_URL, trustedCa: 'proxy-ca.pem' };
  for (const live of apply({ proxy, workloads: { credentials: { secretName: 'login' } } })) {
    const [env, { volumes }] = [envOf(managerOf(live)), live.spec.template.spec];
    expect(env).toMatchObject({ POD_NAME: { fieldRef: {} }, HTTPS_PROXY: { secretKeyRef: { name: 'login' } } });
    const hosts = ['10.20.40.10', 'vcenter-shop.example.net', '10.96.0.1', '10.20.50.10'];
    expect(hosts.map((host) => goes(env.NO_PROXY, host))).toEqual(['direct', 'direct', 'direct', 'proxy']);
    expect(managerOf(live).args).toEqual(['--leader-elect']);
    const [ca] = volumes.flatMap(({ configMap }) => configMap?.name ?? []);
    expect(volumes).toHaveLength(2);
    expect(server.get('configmap', ca, '-n', live.metadata.namespace).data['ca-bundle.crt']).toMatch(/BEGIN CERT/);
  }

  for (const live of apply({ proxy: { httpProxy: 'http://next.example.com:3128' }, clusters: [entry('web', 50)] })) {
    const env = envOf(managerOf(live));
    expect(env.HTTPS_PROXY).toBe('http://next.example.com:3128');
    expect(goes(env.NO_PROXY, '10.20.50.10')).toBe('direct');
    expect(JSON.stringify(live.spec)).not.toMatch(/login|proxy-ca/);
  }

  expect(apply({ proxy: undefined }).map(({ spec }) => spec)).toEqual(installed.map(({ spec }) => spec));
});
