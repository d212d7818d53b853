import { inspect } from 'node:util';
import { CorporateProxy } from 'cdk8s-noproxy';
import { redact } from '../../src/core/network';
import { urlsOf } from '../../src/core/props/corporate-proxy';
import { ENCODED_PASSWORD, errorOf, PASSWORD, PROXY_URL } from '../support/clusters';

const entries = (noProxy) => new CorporateProxy({ httpProxy: PROXY_URL, noProxy }).noProxy;

test.each([
  [' A.Example.COM , b.example.com', ['a.example.com', 'b.example.com']],
  ['*.example.com;.example.com', ['.example.com']],
  ['b.test\r\na.test\n\n', ['a.test', 'b.test']],
  [
    ['b.test,a.test', 'a.test'],
    ['a.test', 'b.test'],
  ],
  ['.Bücher.example', ['.xn--bcher-kva.example']],
  ['[FD00:0::1],fd01:0::/48', ['fd00::1', 'fd01::/48']],
  ['cluster.local.,a.test:8443', ['a.test:8443', 'cluster.local.']],
  ['10.10.0.0/16|10.9.0.0/16,z.test', ['z.test', '10.9.0.0/16', '10.10.0.0/16']],
  ['', []],
])('the entries %j become %j', (typed, expected) => {
  expect(entries(typed)).toEqual(expected);
});

test.each([
  ['172.30.0.0/8', /host bits.*172\.0\.0\.0\/8[^]*172\.30\.0\.0\/16/],
  ['10.1.*', /Write 10\.1\.0\.0\/16/],
  ['10.0.', /Write 10\.0\.0\.0\/16/],
  ['http://a.test/x', /is a URL[^]*Write a\.test/],
  ['*', /every host/],
  ['a*.test', /wildcard/],
  ['10.0.0.999', /not a valid address/],
  ['010.0.0.1', /not a valid address/],
  ['10.1/16', /not a valid CIDR/],
  ['10.0.0.0/33', /not a valid CIDR/],
  ['fe80::1%eth0', /zone/],
  ['10.0.0.1-10.0.0.9', /address range/],
  ['a.test:99999', /port/],
  ['<local>', /Windows/],
  ['a..test', /neither a host name/],
  ['-a.test', /neither a host name/],
])('the entry %s is refused with its cause', (typed, cause) => {
  expect(errorOf(() => entries(typed))).toMatch(cause);
});

test('URLs are kept as typed, and httpsProxy defaults to httpProxy', () => {
  expect(new CorporateProxy({ httpProxy: 'http://Proxy.example.com:80' })).toMatchObject({
    httpProxy: 'http://Proxy.example.com:80',
    httpsProxy: 'http://Proxy.example.com:80',
  });
});

test.each([
  ['proxy.example.com:8080', /no scheme/],
  ['socks5://proxy.example.com:1080', /not an HTTP proxy/],
  ['http://proxy.example.com:0', /port/],
  ['http://proxy.example.com:65536', /port/],
  ['http://', /host/],
  ['http://fd00::1:3128', /brackets/],
  ['http://wpad.example.com/proxy.pac', /auto-configuration/],
  ['http://proxy.example.com:8080/x', /has a path/],
])('the URL %s is refused with its cause', (httpProxy, cause) => {
  expect(errorOf(() => new CorporateProxy({ httpProxy }))).toMatch(cause);
});

test('every problem is in one error without a stack trace', () => {
  let error;
  try {
    new CorporateProxy({ httpProxy: 8080, noproxy: 'a', noProxy: ['ok.test', '*'], trustedCa: 'ca.pem' });
  } catch (thrown) {
    error = thrown;
  }
  expect(error.message).toMatch(
    /4 problems[^]*httpProxy: 8080[^]*noProxy\[1\][^]*CaBundle\.fromFile[^]*Did you mean noProxy\?/,
  );
  expect(error.stack.replace(/\n {2}Called from .*$/, '')).toBe(error.message);
});

test('a login is percent-encoded, whether it is given apart or in the URL', () => {
  const apart = new CorporateProxy({ httpProxy: PROXY_URL, credentials: { username: 'CORP\\jo', password: PASSWORD } });
  expect(urlsOf(apart).httpsProxy).toBe(`http://CORP%5Cjo:${ENCODED_PASSWORD}@proxy.example.com:8080`);
  expect(urlsOf(new CorporateProxy({ httpProxy: 'http://jo:a%40b#c@proxy.example.com:8080' })).httpProxy).toBe(
    'http://jo:a%40b%23c@proxy.example.com:8080',
  );
});

test('neither the value nor an error gives a password away', () => {
  const proxy = new CorporateProxy({ httpProxy: 'http://jo:s3cret@proxy.example.com:8080' });
  const texts = [
    JSON.stringify(proxy),
    inspect(proxy, { showHidden: true }),
    errorOf(() => new CorporateProxy({ httpProxy: 'jo:s3cret@proxy.example.com:x' })),
    errorOf(() => new CorporateProxy({ httpProxy: 'http://jo:s3/cret@:1', noProxy: 'http://jo:s3cret@a.test' })),
    errorOf(() => new CorporateProxy({ httpProxy: PROXY_URL, credentials: 'jo:s3cret' })),
    errorOf(() => new CorporateProxy({ httpProxy: PROXY_URL, credentials: { user: 'jo', password: 's3cret' } })),
  ];
  expect(texts.join()).not.toMatch(/s3|cret\b(?<!secret)/i);
  expect(Object.isFrozen(proxy)).toBe(true);
});

test.each([
  ['  value: "http://jo:s3 c/r@t@proxy:80"', '  value: "http://***@proxy:80"'],
  ['HTTP_PROXY=jo:s3cret@proxy:80', 'HTTP_PROXY=***@proxy:80'],
  ['-Dhttp.proxyPassword=s3cret -Dx=y', '-Dhttp.proxyPassword=***'],
  ['image: repo/app:1@sha256:abc', 'image: repo/app:1@sha256:abc'],
])('the line %s is shown as %s', (line, shown) => {
  expect(redact(line)).toBe(shown);
});
