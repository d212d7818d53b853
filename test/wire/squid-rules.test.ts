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

const rulesFor = (input) => cli(['allowlist', '-', '--format', 'squid'], { input: JSON.stringify(input) }).stdout;

function configure(rules, own = '') {
  const login = `auth_param basic program /usr/lib/squid/basic_ncsa_auth ${folder}/passwords`;
  const head = `http_port 127.0.0.1:3140\nhosts_file ${folder}/hosts\ndns_nameservers 127.0.0.1\naccess_log none`;
  writeFileSync(file, `${head}\n${squidBasics(folder)}${login}\n${own}\n${rules}http_access deny all\n`);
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

/** Gives each call's status. Squid must have nothing to say about the rules. */
async function inSquid(rules, calls) {
  configure(rules);
  const { code, stderr } = execute('squid', ['-k', 'parse', '-f', file]);
  const complaints = stderr.split('\n').filter((line) => /WARNING|ERROR|FATAL|unrecognized/.test(line));
  expect({ code, complaints }).toEqual({ code: 0, complaints: [] });
  const squid = spawn('squid', ['-N', '-n', 'rules', '-f', file], { stdio: ['ignore', 'ignore', 'inherit'] });
  try {
    await until('Squid', () => statusOf(STRANGER, 'registry.k8s.io') === '403', 60);
    return calls.map((call) => statusOf(...call));
  } finally {
    squid.kill('SIGKILL');
    await once(squid, 'exit');
  }
}

const on = (machines, container, name = 'web') =>
  deployment(container, { metadata: { name, annotations: { 'cdk8s-noproxy/machines': machines } } });
const calling = (...urls) => ({
  image: 'images.example.com/a',
  env: toEnv({ HTTPS_PROXY: PROXY_URL, ...Object.fromEntries(urls.map((url, index) => [`URL_${index}`, url])) }),
});

beforeAll(() => {
  raiseLoopback();
  chmodSync(folder, 0o777);
  for (const address of [WITH_LOGIN, WITHOUT, STRANGER]) succeed('ip', ['address', 'replace', address, 'dev', 'lo']);
  writeFileSync(join(folder, 'passwords'), `jo:${succeed('openssl', ['passwd', '-apr1', 'right'])}`);
});

test('each cluster reaches only its own hosts, and only with the login that it has', async () => {
  const red = kubeadm({ proxy: proxyWith({ credentials: { placeholder: '${LOGIN}' } }) });
  const pink = kubeadm({ name: 'pink', network: { machines: ['10.20.50.0/24'] }, apiServer: { host: '10.20.50.10' } });
  const statuses = await inSquid(rulesFor([...red.objects, ...pink.objects, on('10.20.50.0/24', {})]), [
    [WITH_LOGIN, 'registry.k8s.io'],
    [WITH_LOGIN, 'registry.k8s.io', '-U', 'jo:right'],
    [WITH_LOGIN, 'registry.example.com', '-U', 'jo:right'],
    [WITHOUT, 'registry.example.com'],
  ]);
  expect(statuses).toEqual(['407', '503', '403', '503']);
});

test('700 networks share one rule for what they all need, and each keeps its own host', async () => {
  const networks = Array.from({ length: 699 }, (_, index) => `10.${10 + (index >> 7)}.${(index & 127) * 2}.0/24`);
  const rules = rulesFor([
    ...networks.map((network, index) => on(network, calling('https://registry.k8s.io'), `web-${index}`)),
    on('10.20.50.0/24', calling('https://registry.k8s.io', 'https://registry.example.com')),
  ]);
  succeed('ip', ['address', 'replace', '10.10.0.1', 'dev', 'lo']);
  const calls = ['10.10.0.1', WITHOUT].flatMap((from) => [
    [from, 'registry.k8s.io'],
    [from, 'registry.example.com'],
  ]);
  expect(await inSquid(rules, calls)).toEqual(['503', '403', '503', '503']);
  expect(rules.match(/^http_access allow \S+_sources .*_optional_/gm)).toHaveLength(2);
}, 300_000);

test('the rules of two sites can be included together, and neither a typo nor a long name spoils them', async () => {
  const one = on('10.20.40.0/24', calling('https://registry.k8s.io', 'https://a.example.net:84430'), 'a'.repeat(9000));
  const other = on('10.20.50.0/24', calling('https://registry.example.com'));
  const rules = [one, other].map((each) => rulesFor([each])).join('');
  const calls = [WITH_LOGIN, WITHOUT].map((from) => [from, 'registry.k8s.io']);
  expect(await inSquid(rules, calls)).toEqual(['503', '403']);
});

test('where the input shows no source, Squid takes the rules only once the site names its own', () => {
  const parses = (own) => {
    configure(rulesFor([deployment(calling())]), own);
    return execute('squid', ['-k', 'parse', '-f', file]).code === 0;
  };
  expect([parses(''), parses('acl noproxy_sources src 10.20.40.0/24')]).toEqual([false, true]);
});
