/** A real Go and `probe` meet the same certificates, at a proxy on loopback that answers each tunnel itself. */
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { join } from 'node:path';
import { CaBundle, certificatesOf } from '../../src/core/certificates';
import { probe } from '../../src/egress/probe';
import { succeed } from '../support/cli';
import { read, scratch } from '../support/files';
import { buildGo, CLIENTS } from './clients';
import { raiseLoopback } from './site';

const folder = scratch({ 'empty.cnf': '[req]\ndistinguished_name=d\n[d]\n', 'none/keep': '' });
const openssl = (line) => succeed('openssl', line.split(' ').filter(Boolean), { cwd: folder });
const CA = 'basicConstraints=critical,CA:TRUE keyUsage=keyCertSign';
const SAN = 'subjectAltName=DNS:www.a.test';
const KEYS = {
  p256: 'EC -pkeyopt ec_paramgen_curve:P-256',
  k256: 'EC -pkeyopt ec_paramgen_curve:secp256k1',
  rsa: 'RSA',
  rsa1024: 'RSA -pkeyopt rsa_keygen_bits:1024',
  ed25519: 'ED25519',
  ed448: 'ED448',
};

beforeAll(() => {
  raiseLoopback();
  buildGo();
}, 600_000);

function make(name, issuer, { has, flags = '', key = 'p256', subject = name }) {
  openssl(`genpkey -algorithm ${KEYS[key]} -out ${name}.key`);
  openssl(`req -new -config empty.cnf -key ${name}.key -subj /CN=${subject} -out ${name}.csr`);
  writeFileSync(join(folder, 'extensions'), has.replaceAll(' ', '\n'));
  const signer = issuer ? `-CA ${issuer}.pem -CAkey ${issuer}.key` : `-key ${name}.key`;
  openssl(`x509 -req -in ${name}.csr ${signer} -days 9 ${has && '-extfile extensions'} ${flags} -out ${name}.pem`);
}

/** Whether Go, and whether probe, reaches the host. */
async function verdicts({ host = 'www.a.test', root, middle, leaf, tls, trusted = 'root', forged, respelt }) {
  make('root', undefined, { has: CA, ...root });
  if (middle) make('middle', 'root', { has: CA, ...middle });
  if (forged) make('forged', undefined, { has: `${CA} subjectKeyIdentifier=none`, subject: 'root' });
  if (respelt) {
    openssl('pkey -in root.key -out forged.key');
    openssl('req -x509 -config empty.cnf -key forged.key -subj /CN=ROOT -out forged.pem');
  }
  make('leaf', middle ? 'middle' : forged || respelt ? 'forged' : 'root', { has: SAN, subject: host, ...leaf });
  const cert = read(folder, 'leaf.pem') + (middle ? read(folder, 'middle.pem') : '');
  const identity = { key: read(folder, 'leaf.key'), cert, ciphers: 'DEFAULT@SECLEVEL=0', ...tls };
  const origin = createHttpsServer(identity, (_, response) => response.end('ok'));
  const sockets = [];
  const proxy = createServer().on('connect', (_, socket) => {
    sockets.push(socket);
    socket.on('error', () => undefined).write('HTTP/1.1 200 OK\r\n\r\n');
    origin.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const [url, file] = [`http://127.0.0.1:${proxy.address().port}`, join(folder, `${trusted}.pem`)];
  const env = { HTTPS_PROXY: url, SSL_CERT_FILE: file, SSL_CERT_DIR: join(folder, 'none') };
  const go = await new Promise((done) =>
    execFile(CLIENTS.go[1]()[0], [`https://${host}/`], { env }, (error) => done(!error)),
  );
  const [bundle, hosts] = [certificatesOf(CaBundle.fromFile(file)), [{ host, port: 443, required: true }]];
  const plan = { url, bundle, hosts, images: [], urls: [], isDirect: () => false, serves: () => true };
  const { checks } = await probe([plan], [], 20, () => undefined);
  proxy.close();
  for (const socket of sockets) socket.destroy();
  return { go, probe: checks[0].ok };
}

const leafWith = (more) => ({ leaf: { has: `${SAN} ${more}` } });
const named = (names, host) => ({ host, leaf: { has: `subjectAltName=${names}` } });
const pss = (salt) => ({
  root: { key: 'rsa' },
  leaf: { flags: `-sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:${salt}` },
});
const ANY_USE = leafWith('extendedKeyUsage=anyExtendedKeyUsage');

test.each([
  ['a sound certificate', true, {}],
  ['a sound chain', true, { middle: {} }],
  ['a trusted intermediate', true, { middle: {}, trusted: 'middle' }],
  ['a trusted leaf', true, { trusted: 'leaf' }],
  ['only a Common Name', false, { leaf: { has: 'basicConstraints=CA:FALSE' } }],
  ['a Common Name, and only an address as its other name', false, named('IP:192.0.2.1')],
  ['an address', true, named('IP:192.0.2.1', '192.0.2.1')],
  ['an address as a DNS name', false, named('DNS:192.0.2.1', '192.0.2.1')],
  ['another name', false, named('DNS:b.test')],
  ['upper case', true, named('DNS:b.test,DNS:WWW.A.test')],
  ['a final dot', false, named('DNS:www.a.test.')],
  ['a wildcard', true, named('DNS:*.a.test')],
  ['a wildcard below the top level', true, named('DNS:*.test', 'a.test')],
  ['a wildcard for two labels', false, named('DNS:*.test')],
  ['a partial wildcard', false, named('DNS:w*.a.test')],
  ['a negative serial number', false, { leaf: { flags: '-set_serial -5' } }],
  ['the serial number 0', true, { leaf: { flags: '-set_serial 0' } }],
  ['a root with a negative serial number', false, { root: { flags: '-set_serial -5' } }],
  ['an intermediate with a negative serial number', false, { middle: { flags: '-set_serial -5' } }],
  ['SHA-1', false, { leaf: { flags: '-sha1' } }],
  ['SHA-224', false, { leaf: { flags: '-sha224' } }],
  ['SHA-512 with RSA', true, { root: { key: 'rsa' }, leaf: { flags: '-sha512' } }],
  ['a root that signed itself with SHA-1', true, { root: { flags: '-sha1' } }],
  ['RSA-PSS', true, pss('digest')],
  ['RSA-PSS with a longer salt', false, pss('max')],
  ['RSA of 1,024 bits', true, { root: { key: 'rsa1024' }, leaf: { key: 'rsa1024' } }],
  ['a root with Ed25519', true, { root: { key: 'ed25519' } }],
  ['Ed448', false, { leaf: { key: 'ed448' } }],
  ['a root on secp256k1', false, { root: { key: 'k256' } }],
  ['an unknown critical extension', false, leafWith('1.2.3.4=critical,DER:0500')],
  ['a critical Netscape type', false, leafWith('nsCertType=critical,server')],
  ['a use for clients only', false, leafWith('extendedKeyUsage=clientAuth')],
  ['a use for gated cryptography only', false, leafWith('extendedKeyUsage=msSGC')],
  ['any use', true, ANY_USE],
  ['any use, after its end', false, { leaf: { ...ANY_USE.leaf, flags: '-days -1' } }],
  ['any use, from a namesake of the root', false, { ...ANY_USE, forged: true }],
  ['any use, from a CA that is none', false, { ...ANY_USE, middle: { has: 'basicConstraints=CA:FALSE' } }],
  ['any use, from an intermediate of version 1', false, { ...ANY_USE, middle: { has: '' } }],
  ['any use, too deep', false, { ...ANY_USE, root: { has: 'basicConstraints=CA:TRUE,pathlen:0' }, middle: {} }],
  [
    'any use, outside the constraints',
    false,
    { ...ANY_USE, root: { has: `${CA} nameConstraints=permitted;DNS:b.test` } },
  ],
  ['a key usage without signatures', true, leafWith('keyUsage=cRLSign')],
  ['an intermediate for clients only', false, { middle: { has: `${CA} extendedKeyUsage=clientAuth` } }],
  ['a root without basicConstraints', false, { root: { has: 'keyUsage=keyCertSign' } }],
  ['a root of version 1', true, { root: { has: '' } }],
  ['a name within the constraints', true, { root: { has: `${CA} nameConstraints=critical,permitted;DNS:a.test` } }],
  ["an issuer's name in another case", false, { respelt: true, leaf: { has: `${SAN} authorityKeyIdentifier=none` } }],
  ['TLS 1.2', true, { tls: { maxVersion: 'TLSv1.2' } }],
  ['TLS 1.2 with CBC', true, { tls: { maxVersion: 'TLSv1.2', ciphers: 'ECDHE-ECDSA-AES128-SHA' } }],
  ['TLS 1.1', false, { tls: { minVersion: 'TLSv1.1', maxVersion: 'TLSv1.1' } }],
  [
    'a key exchange by RSA',
    false,
    { leaf: { key: 'rsa' }, tls: { maxVersion: 'TLSv1.2', ciphers: 'AES128-GCM-SHA256' } },
  ],
])('%s: reached is %s, for Go and for probe', async (_, isReached, setup) => {
  expect(await verdicts(setup)).toEqual({ go: isReached, probe: isReached });
});
