/** Python 3.13 itself says which certificates it refuses, in a handshake that stays in memory. */
import { X509Certificate } from 'node:crypto';
import { extensionOf, lackedForStrict, parsePem } from '../../src/core/certificates';
import { execute, succeed } from '../support/cli';
import { read, scratch } from '../support/files';
import { symptomsIn } from '../support/logs';
import { tool } from '../support/tools';

const HANDSHAKE = `
import ssl
own = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
own.load_cert_chain('host.pem', 'host.key')
up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
client = ssl.create_default_context(cafile='ca.pem').wrap_bio(down, up, server_hostname='a.test')
for side in [client, own.wrap_bio(up, down, server_side=True), client]:
    try: side.do_handshake()
    except ssl.SSLWantReadError: pass
print(client.getpeercert()['subject'])`;

const [CRITICAL, USAGE] = ['basicConstraints=critical,CA:TRUE', 'keyUsage=keyCertSign'];
const NO_KEY_IDS = ['subjectKeyIdentifier=none', 'authorityKeyIdentifier=none'];

test.each([
  [[CRITICAL, USAGE], [], true],
  [[CRITICAL], [], false],
  [['basicConstraints=CA:TRUE', USAGE], [], false],
  [[CRITICAL, USAGE, ...NO_KEY_IDS], ['authorityKeyIdentifier=issuer:always'], false],
  [[CRITICAL, USAGE], NO_KEY_IDS, false],
])('with the CA %j and the host %j, Python is content: %s', (ofCa, ofHost, isContent) => {
  const cwd = scratch();
  const make = (name, extensions, signer = '') => {
    const request = `req -x509 -config /dev/null -newkey ed25519 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.pem${signer}`;
    succeed('openssl', [...request.split(' '), ...extensions.flatMap((text) => ['-addext', text])], { cwd });
  };
  make('ca', ofCa);
  make('host', ['subjectAltName=DNS:a.test', ...ofHost], ' -CA ca.pem -CAkey ca.key');
  const { code, stderr } = execute(tool('clients', 'python'), ['-c', HANDSHAKE], { cwd });
  const predicted =
    lackedForStrict(parsePem(read(cwd, 'ca.pem')).certificates[0]).length === 0 &&
    extensionOf(new X509Certificate(read(cwd, 'host.pem')).raw, 'authorityKeyIdentifier') !== undefined;
  expect([code === 0, predicted]).toEqual([isContent, isContent]);
  const causes = stderr ? symptomsIn(stderr).flatMap((symptom) => symptom.causes) : [];
  expect(causes).toEqual(isContent ? [] : ['incomplete-certificate']);
});
