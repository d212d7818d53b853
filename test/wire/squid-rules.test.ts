/** The rules of `allowlist --format squid`, in a real Squid whose own rules deny everything. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cli, execute, succeed } from '../support/cli';
import { deployment, kubeadm, proxyWith, PROXY_URL, toEnv } from '../support/clusters';
import { until } from '../support/tools';
import { scratch } from '../support/files';
import { squidBasics } from '../support/squid';
import { raiseLoopback } from './site';

const folder = scratch({ hosts: '127.0.0.1 registry.k8s.io registry.example.com\n' });
const [WITH_LOGIN, WITHOUT, STRANGER] = ['10.20.40.11', '10.20.50.11', '10.99.0.1'];
const file = join(folder, 'squid.conf');

function configure(objects, own = '') {
  const { stdout } = cli(['allowlist', '-', '--format', 'squid'], { input: JSON.stringify(objects) });
  const login = `auth_param basic program /usr/lib/squid/basic_ncsa_auth ${folder}/passwords`;
  const head = `http_port 127.0.0.1:3140\nhosts_file ${folder}/hosts\ndns_nameservers 127.0.0.1\naccess_log none`;
  writeFileSync(file, `${head}\n${squidBasics(folder)}${login}\n${own}\n${stdout}http_access deny all\n`);
}

/** Nothing listens behind Squid, so a tunnel that it allows ends in 503. */
const statusOf = (from, host, ...flags) =>
  execute('curl', [
    '-s',
    '-w',
    '%{http_connect}',
    '--interface',
    from,
    '--noproxy',
    '',
    '-x',
    '127.0.0.1:3140',
    ...flags,
    `https://${host}/`,
  ]).stdout;

beforeAll(() => {
  raiseLoopback();
  chmodSync(folder, 0o777);
  for (const address of [WITH_LOGIN, WITHOUT, STRANGER]) succeed('ip', ['address', 'replace', address, 'dev', 'lo']);
  writeFileSync(join(folder, 'passwords'), `jo:${succeed('openssl', ['passwd', '-apr1', 'right'])}`);
});

test('each cluster reaches only its own hosts, and only with the login that it has', async () => {
  const red = kubeadm({ proxy: proxyWith({ credentials: { placeholder: '${LOGIN}' } }) });
  const pink = kubeadm({ name: 'pink', network: { machines: ['10.20.50.0/24'] }, apiServer: { host: '10.20.50.10' } });
  const ofPink = deployment({}, { metadata: { annotations: { 'cdk8s-noproxy/machines': '10.20.50.0/24' } } });
  configure([...red.objects, ...pink.objects, ofPink]);
  const squid = spawn('squid', ['-N', '-n', 'rules', '-f', file], { stdio: ['ignore', 'ignore', 'inherit'] });
  try {
    await until('Squid', () => statusOf(STRANGER, 'registry.k8s.io') === '403', 30);
    expect([
      statusOf(WITH_LOGIN, 'registry.k8s.io'),
      statusOf(WITH_LOGIN, 'registry.k8s.io', '-U', 'jo:right'),
      statusOf(WITH_LOGIN, 'registry.example.com', '-U', 'jo:right'),
      statusOf(WITHOUT, 'registry.example.com'),
    ]).toEqual(['407', '503', '403', '503']);
  } finally {
    squid.kill('SIGKILL');
    await once(squid, 'exit');
  }
});

test('where the input shows no source, Squid takes the rules only once the site names its own', () => {
  const parses = (own) => {
    configure([deployment({ env: toEnv({ HTTPS_PROXY: PROXY_URL }) })], own);
    return execute('squid', ['-k', 'parse', '-f', file]).code === 0;
  };
  expect([parses(''), parses('acl noproxy_sources src 10.20.40.0/24')]).toEqual([false, true]);
});
