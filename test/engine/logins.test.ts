/** `diff` says when a login comes, goes or changes, and whether that reaches what runs. */
import { WorkloadProxy } from 'cdk8s-noproxy';
import { createInventory } from '../../src/core/documents';
import { diffManifests } from '../../src/diff';
import { deployment, hosted, include, kubeadm, proxyWith, synth, vks } from '../support/clusters';

const workload = (props) =>
  synth((chart) => {
    include(chart, [deployment()]);
    new WorkloadProxy(chart, 'proxy', { network: { services: ['10.96.0.0/12'] }, ...props }).applyTo(chart);
  });
const KINDS = { hosted, vks, kubeadm, workload };
const LOGINS = {
  none: undefined,
  password: { username: 'joanna', password: 's3cret-one' },
  'new password': { username: 'joanna', password: 's3cret-two' },
  'new password and revision': { username: 'joanna', password: 's3cret-two', revision: 'b' },
  placeholder: { placeholder: '${JOANNA}' },
  'other placeholder': { placeholder: '${JOANNA_2}' },
  'placeholder and revision': { placeholder: '${JOANNA}', revision: 'b' },
  secret: { secretName: 'one' },
  'other secret': { secretName: 'two' },
  'secret and revision': { secretName: 'one', revision: 'b' },
};
const objectsOf = (kind, login, props = {}) =>
  KINDS[kind]({
    proxy: proxyWith({ credentials: LOGINS[login] }),
    acknowledge: { 'exposed-credentials': 'It is sealed.' },
    ...props,
  }).objects;
const diff = (before, after) => diffManifests(createInventory(before), createInventory(after), {});

const EVERYWHERE = [
  ['none', 'password', 'gained'],
  ['placeholder', 'none', 'lost'],
  ['password', 'new password and revision', 'changed'],
  ['placeholder', 'placeholder and revision', 'changed'],
];
const IN_SPEC = [
  ['password', 'new password', 'changed'],
  ['placeholder', 'other placeholder', 'changed'],
];
const IN_SECRET = [
  ['none', 'secret', 'gained'],
  ['secret', 'none', 'lost'],
  ['secret', 'other secret', 'changed'],
  ['secret', 'secret and revision', 'changed'],
];

describe.each([
  ['hosted', 'rolls-nodes', IN_SPEC],
  ['vks', 'rolls-nodes', IN_SPEC],
  ['kubeadm', 'rolls-nodes', IN_SECRET],
  ['workload', 'restarts-pods', IN_SECRET],
])('%s', (kind, impact, own) => {
  test.each([...EVERYWHERE, ...own])('from %s to %s the login is %s, and is delivered', (from, to, change) => {
    const changes = diff(objectsOf(kind, from), objectsOf(kind, to));
    expect(changes).toMatchObject([{ impact, notDelivered: false, logins: [change] }]);
    expect(JSON.stringify(changes)).not.toMatch(/joanna|s3cret/i);
  });

  test('a new entry leaves the login as it is', () => {
    const after = objectsOf(kind, 'password', { additionalNoProxy: 'a.test' });
    expect(diff(objectsOf(kind, 'password'), after)).toMatchObject([{ impact, logins: [] }]);
  });
});

describe.each(['kubeadm', 'workload'])("a %s's Secret", (kind) => {
  test('needs a new revision for a new password', () => {
    expect(diff(objectsOf(kind, 'password'), objectsOf(kind, 'new password'))).toMatchObject([
      { impact: 'not-delivered', logins: ['changed'], reason: expect.stringContaining('credentials.revision') },
    ]);
  });

  test('is no new login if only one side shows it', () => {
    const all = objectsOf(kind, 'password');
    const changes = diff(
      all.filter((object) => object.kind !== 'Secret'),
      all,
    );
    expect(changes.filter(({ logins, notDelivered }) => logins.length > 0 || notDelivered)).toEqual([]);
  });
});
