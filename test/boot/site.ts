/**
 * A company's network, within namespaces that have no way out.
 *
 *   machines 10.20.40.11… ── bridge 10.20.40.1 (DNS; forwards nothing) ─┬─ Squid 10.20.0.2 ── the outside 127.0.0.2
 *                                                                       ├─ a mirror and a webhook 10.20.0.3
 *                                                                       └─ a registry under the proxy's CA 10.20.0.4
 *
 * The outside listens on the site's loopback, so a machine reaches it through Squid and in no other way. Squid refuses
 * every other destination.
 */
import { spawn } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeCa, makeServerCertificate } from '../support/certificates';
import { execute, succeed } from '../support/cli';
import { read, scratch } from '../support/files';
import { resigningWith, squidBasics, squidInspection } from '../support/squid';
import { installed, until } from '../support/tools';

export const [BRIDGE, GATEWAY, INSIDE] = ['br0', '10.20.40.1', '10.20.0.3'];
const [SQUID, SIGNED, OUTSIDE] = ['10.20.0.2', '10.20.0.4', '127.0.0.2'];
const OUTSIDE_HOSTS = [
  'registry.k8s.io',
  'cdn.registry.k8s.io',
  'ghcr.io',
  'pkg-containers.githubusercontent.com',
  'www.example.org',
];
export const MIRROR = 'mirror.example.net';
/** Its certificate is from the CA `corporate`. */
export const REGISTRY = 'registry.corp.example.com';
/** The name of a proxy that a test starts by itself. */
export const OTHER_PROXY = 'gateway.example.net';
export const [USER, PASSWORD] = ['jo', 'p@ss%41 "$x{{#:/\\é'];

const PORTS = { resigning: 8080, login: 8081, nextCa: 8082, passing: 3128 };
/** The proxy's URLs. `login` re-signs too, and `nextCa` asks for the login and re-signs with another CA. */
export const PROXIES = Object.fromEntries(
  Object.entries(PORTS).map(([name, port]) => [name, `http://proxy.example.com:${port}`]),
);

/** The same server stands in for the cluster's DNS. */
const RECORDS = {
  'proxy.example.com': SQUID,
  [OTHER_PROXY]: GATEWAY,
  [MIRROR]: INSIDE,
  [REGISTRY]: SIGNED,
  'api.red.example.com': '10.20.40.11',
  'kubernetes.default.svc.cluster.local': '10.96.0.1',
  'web.default.svc.cluster.local': '10.96.0.80',
};

function squidConfiguration(folder) {
  const resign = (ca) => resigningWith(folder, ca);
  return `
http_port ${SQUID}:${PORTS.resigning} ${resign('corporate')}
http_port ${SQUID}:${PORTS.login} ${resign('corporate')}
http_port ${SQUID}:${PORTS.nextCa} ${resign('next')}
http_port ${SQUID}:${PORTS.passing}
${squidInspection(folder)}
acl login localport ${PORTS.login} ${PORTS.nextCa}
acl outside dst ${OUTSIDE}
http_access deny login !known
http_access allow outside
http_access deny all
hosts_file ${folder}/hosts
dns_nameservers ${GATEWAY}
logformat brief %>a %ru %un
access_log stdio:${folder}/access.log brief
${squidBasics(folder)}`;
}

const passwordLine = (password) => `${USER}:${succeed('openssl', ['passwd', '-apr1', '-stdin'], { input: password })}`;

/** What the outside has under /downloads: an installer, and an apt repository with the package `agent`. */
function writeDownloads(folder) {
  const control = 'Package: agent\nVersion: 1\nArchitecture: all\nMaintainer: Test\nDescription: none\n';
  const contents = scratch({ 'agent/DEBIAN/control': control, 'agent/opt/agent': 'from apt\n' });
  mkdirSync(folder);
  succeed('dpkg-deb', ['--build', '--nocheck', join(contents, 'agent'), join(folder, 'agent.deb')]);
  const archive = readFileSync(join(folder, 'agent.deb'));
  const hash = createHash('sha256').update(archive).digest('hex');
  writeFileSync(join(folder, 'Packages'), `${control}Filename: agent.deb\nSize: ${archive.length}\nSHA256: ${hash}\n`);
  writeFileSync(join(folder, 'tool'), 'from curl\n');
  writeFileSync(join(folder, 'install.sh'), 'curl -fsS https://www.example.org/downloads/tool -o /opt/installed\n');
}

function writeFiles(folder) {
  for (const name of ['corporate', 'next', 'public', 'internal']) makeCa(folder, name);
  const dns = (names) => names.map((name) => `DNS:${name}`);
  makeServerCertificate(folder, 'outside', 'public', dns(OUTSIDE_HOSTS));
  makeServerCertificate(folder, 'inside', 'internal', dns([MIRROR, 'hook.default.svc']));
  makeServerCertificate(folder, 'signed', 'corporate', dns([REGISTRY]));
  writeDownloads(join(folder, 'downloads'));
  writeFileSync(join(folder, 'passwords'), passwordLine(PASSWORD));
  writeFileSync(join(folder, 'endpoints'), '');
  writeFileSync(join(folder, 'hosts'), `${OUTSIDE} ${OUTSIDE_HOSTS.join(' ')}\n`);
  writeFileSync(join(folder, 'squid.conf'), squidConfiguration(folder));
  // Started by root, Squid runs as another user.
  chmodSync(folder, 0o777);
  for (const name of ['corporate', 'next']) chmodSync(join(folder, `${name}.key`), 0o644);
}

function makeNetwork() {
  const links = JSON.parse(succeed('ip', ['-json', 'link', 'show', 'up']));
  if (!process.env.BOOT_CGROUPS || links.some(({ ifname }) => ifname && ifname !== 'lo'))
    throw new Error('This suite needs its own namespaces. Run: npm run test:boot');
  const commands = [
    'link set lo up',
    // A bridge without an address of its own changes it when a machine leaves, and the others' look-ups time out.
    `link add ${BRIDGE} address 02:00:00:00:00:01 up type bridge`,
    ...[`${GATEWAY}/24`, SQUID, INSIDE, SIGNED].map((address) => `address add ${address} dev ${BRIDGE}`),
  ];
  succeed('ip', ['-batch', '-'], { input: commands.join('\n') });
  writeFileSync('/proc/sys/net/ipv4/ip_forward', '0');
  // Squid's shared memory, which would otherwise outlive it.
  succeed('mount', ['-t', 'tmpfs', 'none', '/dev/shm']);
}

export function useSite() {
  const folder = scratch();
  const processes = [];
  const caFile = (name) => join(folder, `${name}.pem`);
  const log = () => read(folder, 'access.log');
  const throughProxy = (path) => {
    const flags = ['-sf', '--noproxy', '', '-x', `${SQUID}:${PORTS.resigning}`, '--cacert', caFile('corporate')];
    return execute('curl', [...flags, `https://www.example.org/${path}`]).code === 0;
  };

  const stop = (child) => child.kill('SIGKILL') && once(child, 'exit');

  async function proxyWithRules(rules, port, options = '') {
    const file = join(folder, `squid-${port}.conf`);
    writeFileSync(
      file,
      `http_port ${GATEWAY}:${port} ${options}\nhosts_file ${folder}/hosts\ndns_nameservers ${GATEWAY}\naccess_log none\n${squidBasics(folder)}${rules}`,
    );
    const squid = spawn('squid', ['-N', '-n', `on${port}`, '-f', file], { stdio: ['ignore', 'ignore', 'inherit'] });
    processes.push(squid);
    await until('Squid', () => execute('curl', ['-s', '--noproxy', '*', `http://${GATEWAY}:${port}/`]).code === 0);
    return { switchOff: () => stop(squid) };
  }

  beforeAll(async () => {
    makeNetwork();
    writeFiles(folder);
    const start = (program, parameters) =>
      processes.push(spawn(program, parameters, { cwd: folder, stdio: ['ignore', 'ignore', 'inherit'] }));
    start('dnsmasq', [
      ...['--keep-in-foreground', '--conf-file=/dev/null', '--pid-file=', '--no-resolv', '--no-hosts', '--address=/#/'],
      ...['--bind-interfaces', `--listen-address=${GATEWAY}`, '--local=/#/', `--addn-hosts=${folder}/endpoints`],
      ...Object.entries(RECORDS).map(([name, address]) => `--host-record=${name},${address}`),
    ]);
    const layers = installed('boot', 'layers');
    const listeners = [`outside=${OUTSIDE}`, `inside=${INSIDE}`, `signed=${SIGNED}`];
    start(process.execPath, [join(__dirname, 'origin.js'), layers, ...listeners]);
    start('squid', ['-N', '-f', join(folder, 'squid.conf')]);
    await until('Squid', () => throughProxy(''));
  });

  afterAll(async () => {
    if (processes.length === 0) return;
    await Promise.all(processes.map(stop));
    succeed('ip', ['link', 'delete', BRIDGE]);
  });

  return {
    /** `corporate` and `next` re-sign, `public` is in every machine's store, and `internal` signs the mirror. */
    caFile,
    /** Starts another Squid, with these rules and no others. It is on the machines' network. */
    proxyWithRules,
    /** Starts another Squid that re-signs, with a password of its own. */
    proxyWithLogin(ca, password, port) {
      writeFileSync(join(folder, `passwords-${port}`), passwordLine(password));
      const inspection = squidInspection(folder).replace('/passwords', `/passwords-${port}`);
      const access = `acl outside dst ${OUTSIDE}\nhttp_access deny !known\nhttp_access allow outside\nhttp_access deny all\n`;
      return proxyWithRules(inspection + access, port, resigningWith(folder, ca));
    },
    /** Stands in for a load balancer: from now on, the name leads to this address. */
    point(name, address) {
      writeFileSync(join(folder, 'endpoints'), `${address} ${name}\n`);
      const [dnsmasq] = processes;
      dnsmasq.kill('SIGHUP');
    },
    /** Starts watching Squid's log. The function gives the requests of machines and pods since then. */
    watch() {
      const start = log().length;
      return async () => {
        // Once a later request is in the log, the earlier ones are too.
        const marker = randomUUID();
        throughProxy(marker);
        await until("Squid's log", () => log().includes(marker));
        const lines = log().slice(start).trim().split('\n');
        return lines
          .map((line) => line.split(' '))
          .filter(([from]) => from !== SQUID)
          .map(([from, url, user]) => {
            const host = url.replace(/^\w+:\/\//, '').split(/[:/]/)[0];
            return { from, host, user, isOutside: OUTSIDE_HOSTS.includes(host) };
          });
      };
    },
  };
}
