/** A finding is known by its rule, id and data, and not by its wording. */
import { X509Certificate } from 'node:crypto';
import { checkManifests } from 'cdk8s-noproxy';
import { analyze } from '../../src/audit/analyze';
import { toSarif } from '../../src/check/reports';
import { createInventory } from '../../src/core/documents';
import { diffManifests } from '../../src/diff';
import { PROXY_URL, toEnv } from '../support/clusters';
import { CA_FILE, certificate, read } from '../support/files';

const PEM = read(CA_FILE);
const ENTRIES = ['10.96.0.0/12', '.svc', '.cluster.local'];

const container = (name, entries, { url = PROXY_URL, ...more } = {}) => ({
  name,
  image: 'registry.example.com/web:1',
  env: ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY'].flatMap((name) => {
    const value = name === 'NO_PROXY' ? ['localhost', '127.0.0.1', ...entries].join() : url;
    return toEnv({ [name]: value, [name.toLowerCase()]: value });
  }),
  ...more,
});
const pod = (containers, name = 'web') => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name, annotations: { 'cdk8s-noproxy/services': '10.96.0.0/12' } },
  spec: { containers },
});
const broughtIn = (before, after) =>
  diffManifests(createInventory([pod(before)]), createInventory([pod(after)]), {}).flatMap(({ findings }) => findings);
const fingerprints = (objects, options = {}) =>
  toSarif(analyze(createInventory(objects), options).diagnostics, []).runs[0].results.map(
    ({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash,
  );
const GENERIC = { rule: 'missing-destination', messageId: 'missing-generic-entries' };

describe('diff', () => {
  const subsets = Array.from({ length: 8 }, (_, bits) => ENTRIES.filter((_, index) => bits & (1 << index)));

  test('brings in a joined finding exactly when the list loses an entry', () => {
    for (const before of subsets)
      for (const after of subsets) {
        const found = broughtIn([container('a', before)], [container('a', after)]);
        const loses = before.some((entry) => !after.includes(entry));
        expect({ before, after, found }).toMatchObject({ before, after, found: loses ? [GENERIC] : [] });
      }
  });

  test.each([
    ['still lacks it', []],
    ['gains it', ENTRIES],
  ])('names the container that loses an entry while another one %s', (_, entries) => {
    const found = broughtIn(
      [container('a', []), container('b', ENTRIES)],
      [container('a', entries), container('b', [])],
    );
    expect(found).toMatchObject([{ ...GENERIC, data: { setting: 'the container b' } }]);
  });

  test('does not take a container that moves for a new one', () => {
    const [a, b] = [container('a', []), container('b', ['*.x.test/8'], { url: 'http://jo:pw@proxy.test:3128' })];
    expect(broughtIn([a, b], [b, a])).toEqual([]);
  });

  test('brings in the same fault in a further container', () => {
    const [a, b] = ['a', 'b'].map((name) => container(name, ENTRIES, { url: 'http://jo:pw@proxy.test:3128' }));
    expect(broughtIn([a], [a, b]).map(({ rule }) => rule)).toContain('exposed-credentials');
  });

  test('brings in a finding that gets graver, and not one that gets milder', () => {
    const wget = (...more) => [container('a', [...ENTRIES, ...more], { command: ['python3', 'app.py'] })];
    const cidrs = (found) => found.filter(({ messageId }) => messageId === 'ignored-cidr');
    expect(cidrs(broughtIn(wget('10.96.0.1'), wget()))).toMatchObject([{ severity: 'warning' }]);
    expect(cidrs(broughtIn(wget(), wget('10.96.0.1')))).toEqual([]);
  });
});

describe('a SARIF fingerprint', () => {
  const hub = (pem) => [
    {
      apiVersion: 'config.openshift.io/v1',
      kind: 'Proxy',
      metadata: { name: 'cluster' },
      spec: { httpProxy: PROXY_URL, httpsProxy: PROXY_URL, trustedCA: { name: 'ca' } },
    },
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'ca', namespace: 'openshift-config' },
      data: { 'ca-bundle.crt': pem },
    },
  ];

  test('of an expiring CA is the same on the next day', () => {
    const withDaysLeft = (days) => ({ now: new Date(Date.parse(new X509Certificate(PEM).validTo) - days * 864e5) });
    expect(checkManifests(hub(PEM), withDaysLeft(30))).toContainEqual(expect.objectContaining({ rule: 'ca-expiry' }));
    expect(fingerprints(hub(PEM), withDaysLeft(29))).toEqual(fingerprints(hub(PEM), withDaysLeft(30)));
  });

  test('outlives the fix of any part of a joined finding', () => {
    const all = fingerprints([pod([container('a', [])])]);
    expect(all).toHaveLength(1);
    for (const entry of ENTRIES) expect(fingerprints([pod([container('a', [entry])])])).toEqual(all);
  });

  test('differs between two findings in one field, and stays when the first is fixed', () => {
    const [later, next] = [{ now: new Date('2200-01-01') }, certificate('next-ca')];
    const [both, one] = [fingerprints(hub(PEM + next), later), fingerprints(hub(next), later)];
    expect(new Set(both).size).toBe(one.length + 1);
    expect(both).toEqual(expect.arrayContaining(one));
  });
});

test('a list that two containers share has one finding', () => {
  const { env, ...rest } = container('a', []);
  const data = Object.fromEntries(env.map(({ name, value }) => [name, value]));
  const sharing = (name) => ({ ...rest, name, envFrom: [{ configMapRef: { name: 'proxy' } }] });
  const holder = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'proxy' }, data };
  expect(checkManifests([pod([sharing('a'), sharing('b')]), holder])).toMatchObject([GENERIC]);
});
