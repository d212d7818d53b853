import { CLIENT_IDS, routeFor } from '../../src/model/clients';
import { toNonProxyHosts } from '../../src/model/clients/java';
import truth from '../fixtures/truth/clients.json';

test('every measured client has a model', () => {
  expect(CLIENT_IDS).toEqual(Object.keys(truth.clients));
});

test.each(CLIENT_IDS)('%s agrees with every measured answer', (client) => {
  const wrong = truth.cases.filter(
    ({ noProxy, url, results }) => routeFor({ noProxy, url, client }).route !== results[client],
  );
  expect(wrong.map(({ noProxy, url, results }) => [noProxy, url, results[client]])).toEqual([]);
});

test.each([
  ['go', 'b.org, .A.com', 'https://www.a.com/', { route: 'direct', entry: '.A.com' }],
  ['go', 'a.com:443', 'https://a.com/', { route: 'direct', entry: 'a.com:443' }],
  ['go', 'a.com:80', 'https://a.com/', { route: 'proxy' }],
  ['go', '', 'http://localhost/', { route: 'direct' }],
  ['go', '::ffff:10.0.0.1', 'http://10.0.0.1/', { route: 'direct', entry: '::ffff:10.0.0.1' }],
  ['go', 'bücher.example', 'http://xn--bcher-kva.example/', { route: 'direct', entry: 'bücher.example' }],
  ['python-httpx', 'a.com,fd00::/8', 'http://a.com/', { route: 'error', entry: 'fd00::/8' }],
  ['ruby', '10.0.0.0/255.0.0.0', 'http://10.1.2.3/', { route: 'direct', entry: '10.0.0.0/255.0.0.0' }],
  ['ruby', '::1', 'http://10.0.0.1/', { route: 'direct', entry: '1' }],
  ['java', 'a.com|*.b.com', 'http://user:pw@x.b.com/', { route: 'direct', entry: '*.b.com' }],
])('%s under %j sends %s the way that its entry decides', (client, noProxy, url, expected) => {
  expect(routeFor({ client, noProxy, url })).toEqual(expected);
});

test('a wrong question names the cause', () => {
  expect(() => routeFor({ client: 'crul', noProxy: '', url: 'http://a/' })).toThrow('Did you mean curl?');
  expect(() => routeFor({ client: 'go', noProxy: '', url: 'a.com' })).toThrow('is not an HTTP URL');
});

test('Java gets whole octets for a CIDR, and both forms of a name', () => {
  expect(
    toNonProxyHosts(['a.com', '.b.com', '10.0.0.0/8', '10.4.0.0/15', '10.9.9.8/31', 'fd00::1', 'fd01::/48']),
  ).toEqual(['a.com', '*.a.com', '*.b.com', '10.*', '10.4.*', '10.5.*', '10.9.9.8', '10.9.9.9', '[fd00::1]']);
});
