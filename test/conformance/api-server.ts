import { spawn } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { shellQuoted } from '../../src/core/values';
import { execute, succeed } from '../support/cli';
import { scratch } from '../support/files';
import { outside, tool, until } from '../support/tools';

const NAMESPACES = [
  'clusters',
  'hardware',
  'team-a',
  'team-b',
  'shop',
  'cert-manager',
  'multicluster-engine',
  'openshift-config',
];

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

const flags = (values) => Object.entries(values).map(([name, value]) => `--${name}=${value}`);
// Not as a List, which kubectl would validate by itself.
const asInput = (objects) =>
  typeof objects === 'string' ? objects : objects.map((object) => JSON.stringify(object)).join('\n');

/** A real etcd and kube-apiserver on loopback, with some sets of CRDs, for the tests of the enclosing block. */
export const useApiServer = (...crdSets) => useApiServerWith({}, ...crdSets);

/** The same, with further flags. */
export function useApiServerWith(ownFlags, ...crdSets) {
  const processes = [];
  let connection, helmVariables;
  const kubectl = (parameters, objects) =>
    execute(tool('kubernetes', 'kubectl'), [...connection, ...parameters], { input: objects && asInput(objects) });
  const must = (parameters, objects) =>
    succeed(tool('kubernetes', 'kubectl'), [...connection, ...parameters], { input: objects && asInput(objects) });

  beforeAll(async () => {
    const token = randomUUID();
    const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs1', format: 'pem' });
    const folder = scratch({ 'tokens.csv': `${token},tester,1,system:masters\n`, 'accounts.key': key, kubeconfig: '' });
    const [client, peer, api] = await freePorts(3);
    const [clientUrl, peerUrl] = [client, peer].map((port) => `http://127.0.0.1:${port}`);
    const start = (name, values) =>
      processes.push(spawn(tool('kubernetes', name), flags(values), { cwd: folder, stdio: 'ignore' }));
    start('etcd', {
      'data-dir': 'etcd',
      'unsafe-no-fsync': true,
      'listen-client-urls': clientUrl,
      'advertise-client-urls': clientUrl,
      'listen-peer-urls': peerUrl,
      'initial-advertise-peer-urls': peerUrl,
      'initial-cluster': `default=${peerUrl}`,
    });
    start('kube-apiserver', {
      'etcd-servers': clientUrl,
      'cert-dir': 'certs',
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': api,
      'endpoint-reconciler-type': 'none',
      'token-auth-file': 'tokens.csv',
      // No controller runs that would make each namespace's default account.
      'disable-admission-plugins': 'ServiceAccount',
      'service-cluster-ip-range': '10.96.0.0/24',
      'service-account-issuer': 'https://issuer.invalid',
      'service-account-key-file': 'accounts.key',
      'service-account-signing-key-file': 'accounts.key',
      ...ownFlags,
    });
    connection = flags({
      kubeconfig: join(folder, 'kubeconfig'),
      server: `https://127.0.0.1:${api}`,
      token,
      'certificate-authority': join(folder, 'certs', 'apiserver.crt'),
      'cache-dir': join(folder, 'cache'),
    });
    helmVariables = {
      KUBECONFIG: join(folder, 'kubeconfig'),
      HELM_KUBEAPISERVER: `https://127.0.0.1:${api}`,
      HELM_KUBETOKEN: token,
      HELM_KUBECAFILE: join(folder, 'certs', 'apiserver.crt'),
      ...Object.fromEntries(['DATA', 'CACHE', 'CONFIG'].map((name) => [`HELM_${name}_HOME`, join(folder, 'helm')])),
    };
    await until('the API server', () => kubectl(['get', '--raw', '/readyz']).code === 0);
    for (const set of crdSets) must(['create', '-f', join(outside('CRDS_DIR', 'crds'), set)]);
    // `kubectl wait` fails on a CRD that has no conditions yet.
    if (crdSets.length > 0)
      await until('the CRDs', () => kubectl(['wait', 'crd', '--all', '--for', 'condition=Established']).code === 0);
    must(
      ['create', '-f', '-'],
      NAMESPACES.map((name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } })),
    );
  });

  afterAll(() => Promise.all(processes.map((child) => child.kill('SIGKILL') && once(child, 'exit'))));

  return {
    kubectl,
    must,
    /** The same connection, for Helm. */
    helmVariables: () => helmVariables,
    commandLine: () => [tool('kubernetes', 'kubectl'), ...connection].map(shellQuoted).join(' '),
    /** The server's complaints, which are none if it admits every object under strict validation. */
    refusal(objects) {
      const { code, stderr } = kubectl(['apply', '--dry-run=server', '--validate=strict', '-f', '-'], objects);
      return code === 0 ? '' : stderr;
    },
    get: (...parameters) => JSON.parse(must(['get', '-o', 'json', ...parameters])),
  };
}
