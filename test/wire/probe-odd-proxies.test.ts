/** What the wire suite's Squid cannot be made to do, by a proxy on loopback that answers each tunnel itself. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { join } from 'node:path';
import { CaBundle, certificatesOf } from '../../src/core/certificates';
import { parseImage } from '../../src/core/network';
import { probe } from '../../src/egress/probe';
import { makeCa, makeServerCertificate } from '../support/certificates';
import { read, scratch } from '../support/files';
import { raiseLoopback } from './site';

beforeAll(raiseLoopback);

const folder = scratch();
makeCa(folder, 'root');
makeCa(folder, 'issuing', 'root');
makeServerCertificate(folder, 'host', 'issuing', ['DNS:a.test', 'DNS:blobs.test', 'DNS:api.test']);

const LAYERS = JSON.stringify({ layers: [{ digest: `sha256:${'a'.repeat(64)}` }] });
const identity = { key: read(folder, 'host.key'), cert: read(folder, 'host.pem') + read(folder, 'issuing.pem') };
const origin = createHttpsServer(identity, ({ url, headers }, response) => {
  if (headers.host === 'blobs.test') response.writeHead(200, { 'content-type': 'text/html' }).end('Blocked');
  else if (url.includes('/blobs/')) response.writeHead(307, { location: 'https://blobs.test/a' }).end();
  else response.end(LAYERS);
});

/** `answer` gives the status, and any headers, for a CONNECT. */
async function through(answer, plan) {
  const sockets = [];
  const proxy = createServer().on('connect', (request, socket) => {
    sockets.push(socket);
    const status = answer(request);
    socket.on('error', () => undefined).write(`HTTP/1.1 ${status}\r\n\r\n`);
    if (status.startsWith('200')) origin.emit('connection', socket);
    else socket.end();
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const usual = {
    bundle: bundleOf('root'),
    hosts: [],
    images: [],
    urls: [],
    isDirect: () => false,
    serves: () => true,
  };
  const { checks } = await probe(
    [{ url: `http://127.0.0.1:${proxy.address().port}`, ...usual, ...plan }],
    [],
    20,
    () => undefined,
  );
  proxy.close();
  for (const socket of sockets) socket.destroy();
  return checks;
}
const bundleOf = (name) => certificatesOf(CaBundle.fromFile(join(folder, `${name}.pem`)));
const hosts = (...names) => names.map((name) => ({ host: `${name}.test`, port: 443, required: true }));
const open = () => '200 OK';

test('an intermediate CA in the bundle is enough, as it is for Go', async () => {
  expect(await through(open, { hosts: hosts('a'), bundle: bundleOf('issuing') })).toMatchObject([{ ok: true }]);
});

test('a certificate without an authority key identifier is pointed out', async () => {
  makeServerCertificate(folder, 'bare', 'root', ['DNS:a.test'], ['authorityKeyIdentifier=none']);
  const lacks = async () => (await through(open, { hosts: hosts('a') }))[0].lacksAuthorityKeyId;
  expect(await lacks()).toBeUndefined();
  origin.setSecureContext({ key: read(folder, 'bare.key'), cert: read(folder, 'bare.pem') });
  expect(await lacks().finally(() => origin.setSecureContext(identity))).toBe(true);
});

test("a filter's page in the place of a blob is a denial", async () => {
  expect(await through(open, { images: [{ image: parseImage('a.test/b:1'), required: true }] })).toMatchObject([
    { host: 'blobs.test', cause: 'denied-by-proxy' },
    { host: 'a.test', ok: true },
  ]);
});

test('a tunnel with the issuer of the other hosts is re-signed, though the bundle lacks that CA', async () => {
  const tunnel = { ...hosts('api')[0], mustNotBeResigned: true };
  const verdictBeside = async (others) => (await through(open, { hosts: [...others, tunnel], bundle: [] })).at(-1).ok;
  expect([await verdictBeside([]), await verdictBeside(hosts('a'))]).toEqual([true, false]);
});

test('a wrong login is refused once, also where the first host is denied before the login is looked at', async () => {
  let refusals = 0;
  const answer = ({ url }) => (url.startsWith('denied') ? '403 No' : `407 No ${++refusals}`);
  await through(answer, { login: 'jo:wrong', hosts: hosts('denied', ...'abcdefghij') });
  expect(refusals).toBe(1);
});

test('a host that needs no login does not show that the login is right', async () => {
  const answer = ({ url }) => (url.startsWith('a.test') ? '200 OK' : '407 No');
  expect(await through(answer, { login: 'jo:wrong', hosts: hosts('a', 'b') })).toMatchObject([
    { host: 'b.test', cause: 'login-needed' },
    { host: 'a.test', ok: true },
  ]);
});

test('a proxy that takes no Basic login is told apart from a wrong password', async () => {
  const detailFor = async (offered) =>
    (await through(() => `407 No\r\nProxy-Authenticate: ${offered}`, { login: 'jo:a', hosts: hosts('a') }))[0].detail;
  expect(await detailFor('NTLM')).toContain('NTLM');
  expect(await detailFor('NTLM, Basic realm="a"')).toContain('refused the login');
});
