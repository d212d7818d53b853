/** The time that PodProxyPolicy adds to admitting a pod, on a real API server on loopback. It needs .ci/install-tools. */
import { spawn } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { type AddressInfo, createServer } from 'node:net';
import { homedir, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Testing } from 'cdk8s';
import { CaBundle, CorporateProxy, PodProxyPolicy } from '../src';

const TOOLS = process.env.TOOLS_DIR ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'cdk8s-noproxy');

async function until(what: string, test: () => Promise<unknown>): Promise<void> {
  for (let tries = 0; !(await test()); tries++) {
    if (tries > 600) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(200);
  }
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

function pod(containers: number, variables: number): unknown {
  const env = Array.from({ length: variables }, (_, index) => ({ name: `V${index}`, value: 'a usual value' }));
  const all = Array.from({ length: containers }, (_, index) => ({ name: `c${index}`, image: 'none', env }));
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'web' }, spec: { containers: all } };
}

async function main(): Promise<void> {
  const [cwd, token] = [mkdtempSync(join(tmpdir(), 'noproxy-bench-')), randomUUID()];
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  writeFileSync(join(cwd, 'key'), privateKey.export({ type: 'pkcs1', format: 'pem' }));
  writeFileSync(join(cwd, 'tokens'), `${token},bench,1,system:masters\n`);
  const [etcd, peer, port] = [`http://127.0.0.1:${await freePort()}`, await freePort(), await freePort()];
  const commands = [
    `etcd --listen-client-urls=${etcd} --advertise-client-urls=${etcd} --listen-peer-urls=http://127.0.0.1:${peer}`,
    `kube-apiserver --etcd-servers=${etcd} --cert-dir=. --bind-address=127.0.0.1 --advertise-address=127.0.0.1
     --secure-port=${port} --endpoint-reconciler-type=none --token-auth-file=tokens --disable-admission-plugins=ServiceAccount
     --service-account-issuer=bench --service-account-key-file=key --service-account-signing-key-file=key
     --feature-gates=MutatingAdmissionPolicy=true --runtime-config=admissionregistration.k8s.io/v1beta1=true`,
  ];
  const servers = commands
    .map((command) => command.split(/\s+/))
    .map(([name, ...flags]) => spawn(join(TOOLS, 'kubernetes', 'bin', name), flags, { cwd, stdio: 'ignore' }));
  const post = async (path: string, body: unknown): Promise<string> => {
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    const ca = readFileSync(join(cwd, 'apiserver.crt'));
    const [response] = await once(
      request({ host: '127.0.0.1', port, path, method: 'POST', headers, ca }).end(JSON.stringify(body)),
      'response',
    );
    if (response.statusCode !== 201) throw new Error(await text(response));
    return text(response);
  };
  const admit = (namespace: string, body: unknown): Promise<string> =>
    post(`/api/v1/namespaces/${namespace}/pods?dryRun=All`, body);
  try {
    await until('the API server', () => admit('default', pod(1, 0)).catch(() => false));
    await post('/api/v1/namespaces', { metadata: { name: 'shop', labels: { 'cdk8s-noproxy/inject': 'true' } } });
    const chart = Testing.chart();
    const trustedCa = CaBundle.fromFile(join(__dirname, '..', 'examples', 'proxy-ca.pem'));
    const proxy = new CorporateProxy({ httpProxy: 'http://proxy.example.com:8080', trustedCa });
    new PodProxyPolicy(chart, 'pods', {
      proxy,
      network: { services: ['10.96.0.0/12'] },
      kubernetesVersion: '1.34',
      namespaces: ['shop'],
    });
    const [policy, binding] = Testing.synth(chart);
    await post(`/apis/${policy.apiVersion}/mutatingadmissionpolicies`, policy);
    await post(`/apis/${policy.apiVersion}/mutatingadmissionpolicybindings`, binding);
    await until('the policy', async () => (await admit('shop', pod(1, 0))).includes('HTTPS_PROXY'));
    for (const [containers, variables, rounds] of [
      [1, 10, 101],
      [3, 10, 101],
      [100, 200, 3],
    ]) {
      const times: Record<string, number[]> = { default: [], shop: [] };
      for (let round = 0; round < rounds; round++) {
        for (const [namespace, own] of Object.entries(times)) {
          const start = performance.now();
          const result = await admit(namespace, pod(containers, variables));
          own.push(performance.now() - start);
          if (result.includes('HTTPS_PROXY') !== (namespace === 'shop'))
            throw new Error('The policy failed on this pod.');
        }
      }
      const [bare, admitted] = Object.values(times).map((own) => own.sort((a, b) => a - b)[rounds >> 1].toFixed(1));
      console.log(
        `${containers} containers of ${variables} variables: ${admitted} ms against ${bare} ms, at a load of ${loadavg()[0].toFixed(1)}`,
      );
    }
  } finally {
    await Promise.all(servers.map((server) => server.kill('SIGKILL') && once(server, 'exit')));
    rmSync(cwd, { recursive: true, force: true });
  }
}

void main();
