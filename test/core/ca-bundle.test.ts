import { generateKeyPairSync, X509Certificate } from 'node:crypto';
import { join } from 'node:path';
import { CaBundle } from 'cdk8s-noproxy';
import { subjectHash } from '../../src/core/subject-hash';
import { errorOf } from '../support/clusters';
import { CA_FILE, certificate, read, scratch } from '../support/files';

const pem = read(CA_FILE);
const next = certificate('next-ca');
const fromBytes = (bytes) => CaBundle.fromFile(join(scratch({ 'ca.cer': bytes }), 'ca.cer'));

test.each([
  ['CRLF', pem.replaceAll('\n', '\r\n')],
  ['a BOM', '\ufeff' + pem],
  ['UTF-16', Buffer.from('\ufeff' + pem, 'utf16le')],
  ['text between blocks, and a duplicate', ['Bag Attributes', pem, '# again', pem].join('\n')],
  ['no final newline', pem.trimEnd()],
  ['indentation', pem.replace(/^/gm, '    ')],
  ['DER', new X509Certificate(pem).raw],
])('a file with %s gives the clean PEM', (_, bytes) => {
  expect(fromBytes(bytes).pem).toBe(pem);
});

test('several are joined in one order, whatever theirs', () => {
  expect(CaBundle.fromPem(pem, next).pem).toBe(CaBundle.fromPem([next, pem + next]).pem);
  expect(CaBundle.fromPem(pem, next).pem).toHaveLength(pem.length + next.length);
});

test('a private key is refused, and not shown', () => {
  const key = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  const message = errorOf(() => fromBytes(pem + key));
  expect(message).toMatch(/ca\.cer holds a private key \(block 2\)/);
  expect(message).not.toContain(key.split('\n')[1]);
});

test.each([
  ['', /holds no PEM certificate/],
  [pem.slice(0, 300), /cut-off/],
  [pem.replace(/\n.{64}\n/, '\n'), /damaged/],
  ['-----BEGIN PKCS7-----\nAA==\n-----END PKCS7-----\n', /openssl pkcs7/],
  [Buffer.from([0x30, 0x82, 1, 2, 3]), /binary, but no DER certificate/],
  [Buffer.alloc(1024 * 1024 + 1, 65), /larger than 1 MiB/],
])('bad file %# is refused with its cause', (bytes, cause) => {
  expect(errorOf(() => fromBytes(bytes))).toMatch(cause);
});

test('a missing file and a bad name are refused', () => {
  expect(errorOf(() => CaBundle.fromFile('no-such.pem'))).toMatch(/no-such\.pem cannot be read: there is no such file/);
  expect(errorOf(() => CaBundle.existing('My CA'))).toMatch(/no object name/);
});

test('the subject hash is the one that openssl x509 -hash gave', () => {
  expect([certificate('odd-subject'), next].map(subjectHash)).toEqual(['a5844c9b', 'd608b405']);
});
