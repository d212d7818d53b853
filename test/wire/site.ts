/** A company's network on one loopback interface: a Squid that re-signs TLS, the internet behind it, and a cluster beside it. */
import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeCa, makeServerCertificate } from '../support/certificates';
import { execute, succeed } from '../support/cli';
import { PASSWORD } from '../support/clusters';
import { read, scratch } from '../support/files';
import { until } from '../support/tools';
import { buildClients, CLIENTS } from './clients';

/** The networks of examples/workload.ts. */
export const NETWORK = { pods: ['10.132.0.0/14'], services: ['172.31.0.0/16'] };
export const [API, SERVICE, POD, OUTSIDE, OUTSIDE_V6] = [
  '172.31.0.1',
  '172.31.4.2',
  '10.132.0.7',
  '198.18.0.10',
  'fd18::10',
];
export const PROXY = 'http://proxy.site.test:3128';
export const LOGIN_PROXY = 'http://proxy.site.test:3129';

const HOSTS = {
  '127.0.0.1': ['localhost', 'proxy.site.test'],
  [OUTSIDE]: ['www.outside.test', 'outside.test', 'a.www.outside.test', 'notoutside.test', 'uninspected.test'],
  [API]: ['kubernetes', 'kubernetes.default', 'kubernetes.default.svc'],
  [SERVICE]: ['web.shop.svc', 'web.shop.svc.cluster.local', 'git.corp.test'],
};

function makeCertificates(cwd) {
  for (const name of ['corporate', 'public']) makeCa(cwd, name);
  const server = (name, ca, addresses) => {
    const names = addresses.flatMap((address) => [
      `IP:${address}`,
      ...(HOSTS[address] ?? []).map((host) => `DNS:${host}`),
    ]);
    makeServerCertificate(cwd, name, ca, names);
  };
  server('outside', 'public', [OUTSIDE]);
  server('inside', 'corporate', [API, SERVICE, POD]);
  chmodSync(join(cwd, 'corporate.key'), 0o644);
}

/** The system's store gains the stand-in for a public root, and nothing else. */
function replaceSystemFiles(folder) {
  const store = join(folder, 'store');
  succeed('cp', ['-rL', '/etc/ssl/certs', store]);
  const root = read(folder, 'public.pem');
  appendFileSync(join(store, 'ca-certificates.crt'), root);
  writeFileSync(join(store, `${succeed('openssl', ['x509', '-hash', '-noout'], { input: root }).trim()}.0`), root);
  writeFileSync(
    join(folder, 'hosts'),
    Object.entries(HOSTS)
      .map(([address, names]) => `${address} ${names.join(' ')}\n`)
      .join(''),
  );
  succeed('mount', ['--bind', store, '/etc/ssl/certs']);
  succeed('mount', ['--bind', join(folder, 'hosts'), '/etc/hosts']);
  // Squid's shared memory, which would otherwise outlive it.
  succeed('mount', ['-t', 'tmpfs', 'none', '/dev/shm']);
}

function squidConfiguration(folder) {
  const bump = `ssl-bump tls-cert=${folder}/corporate.pem tls-key=${folder}/corporate.key generate-host-certificates=on`;
  return `
http_port 127.0.0.1:3128 ${bump}
http_port 127.0.0.1:3129 name=login ${bump}
sslcrtd_program /usr/lib/squid/security_file_certgen
tls_outgoing_options cafile=${folder}/public.pem
acl first at_step SslBump1
acl uninspected ssl::server_name uninspected.test
acl tls port 443
ssl_bump none !tls
ssl_bump peek first
ssl_bump splice uninspected
ssl_bump bump all
auth_param basic program /usr/lib/squid/basic_ncsa_auth ${folder}/passwords
acl login myportname login
acl known proxy_auth REQUIRED
acl outside dst ${OUTSIDE} ${OUTSIDE_V6}
http_access deny login !known
http_access allow outside
http_access deny all
logformat brief %rm %ru %>Hs %un
access_log stdio:${folder}/access.log brief
cache_log ${folder}/cache.log
cache deny all
pid_filename none
pinger_enable off
dns_nameservers 127.0.0.1
visible_hostname proxy.site.test
`;
}

export function useSite() {
  const folder = scratch();
  const processes = [];
  const log = () => read(folder, 'access.log');
  const throughProxy = (url) => execute('curl', ['-sf', '--noproxy', '', '-x', PROXY, url]).code === 0;

  beforeAll(async () => {
    const links = JSON.parse(succeed('ip', ['-json', 'link', 'show', 'up']));
    if (!process.env.WIRE_ISOLATED || links.some(({ ifname }) => ifname && ifname !== 'lo'))
      throw new Error('This suite needs its own namespaces. Run: npm run test:wire');
    succeed('ip', ['link', 'set', 'lo', 'up']);
    for (const address of [API, SERVICE, POD, OUTSIDE, OUTSIDE_V6])
      succeed('ip', ['address', 'add', address, 'dev', 'lo']);
    // Started by root, Squid runs as another user.
    chmodSync(folder, 0o777);
    makeCertificates(folder);
    replaceSystemFiles(folder);
    buildClients();
    writeFileSync(
      join(folder, 'passwords'),
      `jo:${succeed('openssl', ['passwd', '-apr1', '-stdin'], { input: PASSWORD })}`,
    );
    writeFileSync(join(folder, 'squid.conf'), squidConfiguration(folder));
    processes.push(
      spawn(process.execPath, [join(__dirname, 'origin.js'), OUTSIDE, API, SERVICE, POD], {
        cwd: folder,
        stdio: 'inherit',
      }),
      spawn('squid', ['-N', '-f', join(folder, 'squid.conf')], { cwd: folder, stdio: 'inherit' }),
    );
    await until('Squid', () => throughProxy('http://outside.test/'), 30);
  });

  afterAll(() => processes.forEach((child) => child.kill('SIGKILL')));

  /** Runs a real client with these variables and no others. `body` is absent if it failed. */
  function fetchWith(client, variables, url) {
    const [program, ...parameters] = CLIENTS[client][1]();
    const { status, stdout } = spawnSync(program, [...parameters, url], {
      env: { PATH: '/usr/bin:/bin', HOME: folder, ...variables },
      encoding: 'utf8',
      timeout: 30_000,
    });
    return status === 0 ? /(direct|proxy)\s*$/.exec(stdout)?.[1] : undefined;
  }

  return {
    caFile: join(folder, 'corporate.pem'),
    systemRoots: '/etc/ssl/certs/ca-certificates.crt',
    fetchWith,
    /** Whether a request succeeded, and the proxy's log lines for it. */
    async observe(client, variables, url) {
      const start = log().length;
      const ok = fetchWith(client, variables, url) !== undefined;
      // httpx sends an IPv6 host without its brackets, which Squid logs as an invalid request.
      // Once a later request is in the log, this one is too.
      const marker = randomUUID();
      throughProxy(`http://outside.test/${marker}`);
      await until('the log', () => log().includes(marker));
      return {
        ok,
        logged: log()
          .slice(start)
          .split('\n')
          .filter(
            (line) =>
              (line.includes(new URL(url).hostname) || line.includes('invalid-request')) && !line.includes(marker),
          ),
      };
    },
  };
}
