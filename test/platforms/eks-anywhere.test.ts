/** The expectations are read from aws/eks-anywhere: validateProxyConfig, noProxyList and validateImmutableFieldsCluster. */
import { checkManifests } from 'cdk8s-noproxy';
import { cli, cliJson } from '../support/cli';
import { rulesOf } from '../support/clusters';
import { addressOf, asYaml, explain, objectsOf } from '../support/commands';
import { certificate, fixture, read, scratch } from '../support/files';
import { changed } from '../support/objects';

const good = objectsOf('eks-anywhere');
const PROXY = '0.spec.proxyConfiguration';
const MIRROR = '0.spec.registryMirrorConfiguration';
const both = (url) => ({ [`${PROXY}.httpProxy`]: url, [`${PROXY}.httpsProxy`]: url });
const listing = (entry) => ({ [`${PROXY}.noProxy`]: (list) => [...list, entry] });
const found = (changes) => [...new Set(rulesOf(checkManifests(changed(good, changes))))];

test.each([
  ['proxy.example.com:3128', true],
  ['http://jo@proxy.example.com:3128/', true],
  ['[fd00::1]:3128', true],
  ['${PROXY}', true],
  ['http://proxy.example.com', false],
  ['proxy.example.com', false],
  ['proxy.example.com:3128/', false],
  ['proxy.example.com:70000', false],
  ['socks5://proxy.example.com:1080', false],
  ['httpproxy.example.com:3128', false],
])('the URL %s is accepted: %s', (url, accepted) => {
  expect(found(both(url))).toEqual(accepted ? [] : ['rejected-by-platform']);
});

test.each([
  ['rejected-by-platform', { [`${PROXY}.httpsProxy`]: undefined }],
  ['rejected-by-platform', { [PROXY]: {} }],
  ['rejected-by-platform', { [`${PROXY}.noProxy`]: (list) => list.join(',') }],
  ['missing-destination', { [`${PROXY}.noProxy`]: ['harbor.example.net'] }],
  ['missing-destination', { [`${PROXY}.noProxy.2`]: 'harbor.example.net:443' }],
  ['bypassed-proxy', { [MIRROR]: undefined, ...listing('.aws') }],
  ['invalid-entry', listing('10.1.*')],
  ['host-bits', listing('172.30.0.0/8')],
  ['invalid-proxy-url', both('http://proxy..example.com:3128')],
  ['proxy-scheme', { [`${PROXY}.httpsProxy`]: 'https://proxy.example.com:3128' }],
  ['exposed-credentials', both('http://jo:pw@proxy.example.com:3128')],
  ['encoded-credentials', both('http://j%40o@proxy.example.com:3128')],
  ['network-overlap', { '0.spec.clusterNetwork.pods.cidrBlocks': ['10.100.0.0/16'] }],
  ['reserved-network', { '0.spec.clusterNetwork.pods.cidrBlocks': ['169.254.0.0/16'] }],
  ['address-family', { '0.spec.clusterNetwork.pods.cidrBlocks': ['fd01::/48'] }],
  ['ca-content', { [`${MIRROR}.caCertContent`]: 'none' }],
  ['ca-expiry', { [`${MIRROR}.caCertContent`]: certificate('expired') }],
  ['invalid-annotation', { '0.metadata.annotations.cdk8s-noproxy/machine': 'x' }],
])('%s, and no other rule, finds fault %#', (rule, changes) => {
  expect(found(changes)).toEqual([rule]);
});

test('only a kubelet on Bottlerocket needs the machine network', () => {
  const config = { ...good[1], kind: 'VSphereMachineConfig', spec: { osFamily: 'ubuntu' } };
  expect(found({ [`${PROXY}.noProxy`]: ['harbor.example.net'], 2: config })).toEqual([]);
});

test('explain tells what the platform adds', () => {
  const [{ apiServer, lists }] = explain(changed(good, { [`${PROXY}.noProxy`]: [] }));
  expect(apiServer).toEqual({ host: '10.30.0.10', via: 'direct' });
  const added = lists[0].routes.flatMap(({ byPlatform, entry }) => (byPlatform ? entry : []));
  expect([...new Set(added)].sort()).toEqual([
    '.svc',
    '10.30.0.10',
    '10.96.0.0/12',
    '127.0.0.1',
    '192.168.0.0/16',
    'localhost',
    'vcenter.example.net',
  ]);
  expect(lists[0].routes.filter(({ verdict }) => verdict === 'wrong').map(addressOf)).toEqual([
    '*.cluster.local',
    '10.30.0.0/24',
    'harbor.example.net:8443',
  ]);
});

test('--fix adds the mirror, and says that a running cluster will not take that', () => {
  const text = read(fixture('inputs/eks-anywhere.yaml'));
  const cwd = scratch({ 'a.yaml': text.replace('      - harbor.example.net\n', '') });
  expect(cli(['check', '--fix', 'a.yaml'], { cwd }).stderr).toMatch(/Cluster edge is refused.*immutable/);
  expect(read(cwd, 'a.yaml')).toBe(text);
});

test.each([
  ['refused', listing('a.example.net')],
  ['refused', { [PROXY]: undefined }],
  ['refused', { '0.spec.controlPlaneConfiguration.endpoint.host': '10.30.0.11' }],
  ['rolls-nodes', { [`${PROXY}.noProxy`]: (list) => list.toReversed() }],
  ['rolls-nodes', { [`${MIRROR}.port`]: '443' }],
  ['deletes', { '0.spec.workerNodeGroupConfigurations.0.name': 'other' }],
])('diff says %s of change %#', (impact, changes) => {
  const cwd = scratch({ 'old.yaml': asYaml(good), 'new.yaml': asYaml(changed(good, changes)) });
  expect(cliJson(['diff', 'old.yaml', 'new.yaml'], { cwd }).changes).toMatchObject([{ impact }]);
});
