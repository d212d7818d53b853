/**
 * The fifth law. Change the proxy, an entry, a CA or the login: every control plane and pool that holds it rolls, and no
 * trace of the old value is left.
 */
import { CaBundle } from 'cdk8s-noproxy';
import fc from 'fast-check';
import { createInventory } from '../../src/core/documents';
import { diffManifests } from '../../src/diff';
import { generate } from '../../src/generate/pipeline';
import { CLUSTER_PROXY, generateCluster, generateWorkloads } from '../../src/generate/recipes';
import { planWorkloads, workloadProxySchema } from '../../src/platforms/generators';
import { allText, CAS, imported, lineOf, rollout } from '../support/changes';
import { deployment, proxyWith } from '../support/clusters';
import { accepted, cluster, errors, oneOf } from './inputs';

const FIRST = {
  httpProxy: 'http://first.example.net:3128',
  noProxy: ['.kept.test', 'gone.test'],
  trustedCa: ['old.pem'],
};

/** Each is what it changes of the proxy, what must be gone after it, and what must be there. */
const CHANGES = {
  move: [{ httpProxy: 'http://second.example.net:8080' }, 'first.example.net', 'second.example.net:8080'],
  port: [{ httpProxy: 'http://first.example.net:8080' }, 'first.example.net:3128', 'first.example.net:8080'],
  'drop an entry': [{ noProxy: ['.kept.test'] }, 'gone.test', '.kept.test'],
  'add an entry': [{ noProxy: [...FIRST.noProxy, 'added.test'] }, undefined, 'added.test'],
  'add a CA': [{ trustedCa: ['old.pem', 'new.pem'] }, undefined, lineOf(CAS['new.pem'])],
  'swap the CA': [{ trustedCa: ['new.pem'] }, lineOf(CAS['old.pem']), lineOf(CAS['new.pem'])],
  'drop the CA': [{ trustedCa: undefined }, lineOf(CAS['old.pem']), undefined],
};

/** One or two that are about different things. */
const changes = fc
  .uniqueArray(oneOf(...Object.keys(CHANGES)), {
    minLength: 1,
    maxLength: 2,
    selector: (name) => Object.keys(CHANGES[name][0])[0],
  })
  .map((names) => ({ names, next: Object.assign({}, FIRST, ...names.map((name) => CHANGES[name][0])) }));

const proxyOf = ({ trustedCa, ...rest }) =>
  proxyWith({ ...rest, trustedCa: trustedCa && CaBundle.fromPem(trustedCa.map((name) => CAS[name]).join('')) });

/** HyperShift has no machines on the platforms None and IBMCloud, so there `diff` must say that nothing is delivered. */
function impactOn([{ kind, spec }]) {
  if (kind === 'Deployment') return 'restarts-pods';
  return ['None', 'IBMCloud'].includes(spec.platform?.type) ? 'not-delivered' : 'rolls-nodes';
}

function expectDelivered(before, after, names) {
  const { rolls, stays } = rollout(before, after);
  expect([rolls.length > 0, stays]).toEqual([true, []]);
  const text = allText(after);
  for (const [, gone, there] of names.map((name) => CHANGES[name])) {
    if (gone) expect([allText(before).includes(gone), text.includes(gone)]).toEqual([true, false]);
    if (there) expect(text.includes(there)).toBe(true);
  }
  const told = diffManifests(createInventory(before), createInventory(after), {});
  expect(told.map((change) => change.impact)).toContain(impactOn(after));
}

const runs = { numRuns: Math.ceil(fc.readConfigureGlobal().numRuns / 3) };
const behind = ([kind, props], proxy) => accepted([kind, { ...props, proxy: proxyOf(proxy) }]).objects;

test('a cluster construct delivers each change', () => {
  fc.assert(
    fc.property(cluster, changes, (input, { names, next }) =>
      expectDelivered(behind(input, FIRST), behind(input, next), names),
    ),
    runs,
  );
});

test("ClusterProxy delivers each change to the user's own cluster", () => {
  fc.assert(
    fc.property(cluster, changes, ([kind, props], { names, next }) => {
      const own = generateCluster(kind, { ...props, proxy: undefined }).objects;
      const { network, apiServer, managementAppsDomain, acknowledge } = props;
      const given = { network, apiServer: { host: apiServer.host }, managementAppsDomain, acknowledge };
      const [before, after] = [FIRST, next].map((proxy) =>
        generate(CLUSTER_PROXY, { ...given, proxy: proxyOf(proxy) }, own),
      );
      fc.pre(errors(before.diagnostics).length === 0);
      expect(errors(after.diagnostics)).toEqual([]);
      expectDelivered(before.objects, after.objects, names);
    }),
    runs,
  );
});

test('an imported cluster gets each change of its fleet file', async () => {
  await fc.assert(
    fc.asyncProperty(cluster, changes, async (input, { names, next }) => {
      const { synth } = await imported(behind(input, FIRST));
      const [before, after] = [FIRST, next].map(({ noProxy, ...rest }) =>
        synth(({ proxy }) => {
          const own = proxy.noProxy.filter((entry) => !FIRST.noProxy.includes(entry));
          Object.assign(proxy, rest, { noProxy: [...own, ...noProxy] });
        }),
      );
      expect([...before.errors, ...after.errors]).toEqual([]);
      expectDelivered(before.objects, after.objects, names);
    }),
    runs,
  );
});

test('workloads get each change, from their source and from an earlier output alike', () => {
  const injected = (objects, proxy) => {
    const props = workloadProxySchema.parse({ proxy: proxyOf(proxy), network: { services: ['10.96.0.0/12'] } });
    const result = generateWorkloads(objects, planWorkloads(props));
    return result.objects.filter((object) => !result.unused.includes(object));
  };
  fc.assert(
    fc.property(
      changes,
      fc.boolean(),
      oneOf('registry.example.com/web:1', 'eclipse-temurin:21'),
      ({ names, next }, isAgain, image) => {
        const before = injected([deployment({ image })], FIRST);
        expectDelivered(before, injected(isAgain ? before : [deployment({ image })], next), names);
      },
    ),
    runs,
  );
});

test('a new revision rolls every machine that reads the login from a Secret, and no name follows the password', () => {
  const login = oneOf({ secretName: 'login' }, { placeholder: '${LOGIN}' }, { username: 'jo', password: 'first-one' });
  fc.assert(
    fc.property(
      cluster.filter(([kind]) => kind === 'KubeadmCluster'),
      login,
      (input, credentials) => {
        const made = (changed) => behind(input, { ...FIRST, credentials: { ...credentials, ...changed } });
        for (const old of [{}, { revision: 1 }])
          expect(rollout(made(old), made({ revision: '2027-01' })).stays).toEqual([]);
        const names = (password) =>
          made({ revision: 1, ...(credentials.password && { password }) }).map(({ metadata }) => metadata);
        expect(names('first-one')).toEqual(names('second-one'));
      },
    ),
    { numRuns: 20 },
  );
});
