import { generateKeyPairSync, X509Certificate } from 'node:crypto';
import { join } from 'node:path';
import { CaBundle } from 'cdk8s-noproxy';
import { javaTrustStore, parsePem, subjectHash } from '../../src/core/certificates';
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

const der = (text) => new X509Certificate(text).raw;
const FORMS = {
  PEM: (text) => Buffer.from(text),
  DER: der,
  'DER and a newline': (text) => Buffer.concat([der(text), Buffer.from('\r\n')]),
  'UTF-8 with a BOM': (text) => Buffer.from(`\ufeff${text}`),
  'UTF-16': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'a paste that lost a dash': (text) => Buffer.from(text.slice(1)),
  'typographic dashes': (text) => Buffer.from(text.replaceAll('-----', '\u2014\u2014-')),
  'no final newline': (text) => Buffer.from(text.trimEnd()),
};

test.each(Object.keys(FORMS))('%s, joined to any other form, loses no certificate in silence', (first) => {
  const both = [pem, next]
    .sort((a, b) => (new X509Certificate(a).fingerprint256 < new X509Certificate(b).fingerprint256 ? -1 : 1))
    .join('');
  for (const [second, form] of Object.entries(FORMS)) {
    const join = () => fromBytes(Buffer.concat([FORMS[first](pem), form(next)]));
    const mixesEncodings = first !== second && /UTF-16/.test(first + second) && first !== 'DER' && !/DER/.test(second);
    if (mixesEncodings) expect([second, errorOf(join)]).toEqual([second, expect.stringMatching(/UTF-16.*as UTF-8/)]);
    else expect([second, join().pem]).toEqual([second, both]);
  }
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
  [Buffer.from([0x30, 0x82, 1, 2, 3]), /binary, but it is not a DER certificate/],
  [pem + next.replace(/^.*\n/, ''), /BEGIN line is damaged or missing/],
  [
    pem.replace(/\n[^-]+/, `\n${Buffer.concat([der(pem), der(next)]).toString('base64')}\n`),
    /several certificates in one/,
  ],
  [Buffer.concat([der(pem), der(next).subarray(0, 200)]), /not a complete DER certificate/],
  [
    Buffer.concat([
      der(pem),
      generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({ type: 'pkcs8', format: 'der' }),
    ]),
    /not a complete DER/,
  ],
  [javaTrustStore(parsePem(pem).certificates), /key store/],
  [Buffer.from(pem + next.replaceAll('-----', '\u2014'), 'utf16le'), /UTF-16 without a byte order mark/],
  [Buffer.alloc(1024 * 1024 + 1, 65), /larger than 1 MiB/],
])('bad file %# is refused with its cause', (bytes, cause) => {
  expect(errorOf(() => fromBytes(bytes))).toMatch(cause);
});

test('a missing file and a bad name are refused', () => {
  expect(errorOf(() => CaBundle.fromFile('no-such.pem'))).toMatch(/no-such\.pem cannot be read: there is no such file/);
  expect(errorOf(() => CaBundle.existing('My CA'))).toMatch(/not a valid object name/);
});

test('the subject hash is the one that openssl x509 -hash gave', () => {
  expect([certificate('odd-subject'), next].map(subjectHash)).toEqual(['a5844c9b', 'd608b405']);
});
