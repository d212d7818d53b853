/** The two laws that tie the generator to the auditor, and the stability of the output. */
import { checkManifests } from 'cdk8s-noproxy';
import fc from 'fast-check';
import { readTopologies } from '../../src/audit/read';
import { createInventory } from '../../src/core/documents';
import { formatDestination } from '../../src/core/network';
import { generate } from '../../src/generate/pipeline';
import { CLUSTER_PROXY, generateCluster, generateWorkloads } from '../../src/generate/recipes';
import { CLIENT_IDS, coverageBy } from '../../src/model/clients';
import { planWorkloads } from '../../src/platforms/workload/plan';
import { ALLOW_PASSWORD, deployment } from '../support/clusters';
import { accepted, cluster, errors, network, oneOf, proxy } from './inputs';

test('whatever the constructs accept, check finds no error in, with any operator', () => {
  fc.assert(
    fc.property(cluster, oneOf(undefined, '4.22', '4.23'), (input, operatorVersion) => {
      expect(errors(checkManifests(JSON.parse(JSON.stringify(accepted(input).objects)), { operatorVersion }))).toEqual(
        [],
      );
    }),
  );
});

test('the audit of what was just written finds the same as a fresh reading of it', () => {
  const told = (diagnostics) =>
    diagnostics.map(({ rule, id, data, severity, prop }) => [rule, id, data, severity, prop]);
  fc.assert(
    fc.property(cluster, fc.array(fc.boolean(), { minLength: 1 }), ([kind, props], keep) => {
      const list = String(accepted([kind, props]).noProxy).split(',');
      const pinnedNoProxy = list.filter((_, index) => keep[index % keep.length]);
      const { objects, diagnostics, auditPatched } = generateCluster(kind, { ...props, pinnedNoProxy });
      expect(told(diagnostics)).toEqual(told(auditPatched(JSON.parse(JSON.stringify(objects)))));
    }),
  );
});

test('ClusterProxy leaves a cluster alone in which check finds no error or warning', () => {
  const specsOf = (objects) => objects.map(({ metadata, ...rest }) => [metadata.name, rest]);
  fc.assert(
    fc.property(cluster, fc.nat(), ([kind, props], dropped) => {
      const own = { ...props, proxy: props.proxy.with({ noProxy: [] }), additionalNoProxy: [] };
      const list = String(accepted([kind, own]).noProxy).split(',');
      const { objects } = generateCluster(kind, { ...own, pinnedNoProxy: list.toSpliced(dropped % list.length, 1) });
      fc.pre(checkManifests(objects).every(({ severity }) => severity === 'info'));
      expect(specsOf(generate(CLUSTER_PROXY, { proxy: own.proxy }, objects).objects)).toEqual(specsOf(objects));
    }),
    { numRuns: 100 },
  );
});

test('without the entries that cover a route, check names its destination, unless the platform adds it', () => {
  fc.assert(
    fc.property(cluster, (input) => {
      const { objects, noProxy } = accepted(input);
      const list = String(noProxy).split(',');
      const [{ routes }] = readTopologies(createInventory(objects), {});
      for (const { destination } of routes.filter(
        ({ way, destination }) => way === 'direct' && destination.kind !== 'unknown',
      )) {
        const rest = list.filter((entry) => coverageBy('go', entry)(destination).way === 'proxy');
        const text = JSON.stringify(objects)
          .replaceAll(JSON.stringify(list), JSON.stringify(rest))
          .replaceAll(list.join(','), rest.join(','));
        const [{ settings }] = readTopologies(createInventory(JSON.parse(text)), {});
        // Go never sends loopback to a proxy, which counts as the platform's doing.
        if (coverageBy('go', settings[0].platformEntries.join(','))(destination).way === 'direct') continue;
        const messages = checkManifests(JSON.parse(text)).flatMap(({ rule, message }) =>
          rule === 'missing-destination' ? message : [],
        );
        expect(messages.join('\n')).toContain(formatDestination(destination));
      }
    }),
    { numRuns: 60 },
  );
});

test("the output depends neither on the order of the user's lists nor on the clock", () => {
  const reversed = (props) => ({
    ...props,
    additionalNoProxy: props.additionalNoProxy.toReversed(),
    ...Object.fromEntries(
      Object.entries(props)
        .toReversed()
        .filter(([key]) => key !== 'additionalNoProxy'),
    ),
  });
  fc.assert(
    fc.property(cluster, ([kind, props]) => {
      const first = JSON.stringify(accepted([kind, props]).objects);
      jest.useFakeTimers({ now: new Date('2060-01-01') });
      const second = JSON.stringify(generateCluster(kind, reversed(props)).objects);
      jest.useRealTimers();
      expect(second).toBe(first);
    }),
  );
});

test('a configured workload has no error, whatever its client, and a second run changes nothing', () => {
  const container = fc.record({
    command: oneOf(undefined, ['curl'], ['wget'], ['java'], ['node'], ['ruby'], ['python3', '-c', 'import httpx']),
    image: oneOf('a', 'busybox'),
    args: fc.array(
      oneOf(
        'http://cart',
        'http://cart.shop:80',
        'http://a.b.svc.cluster.local./',
        'https://example.net',
        'http://localhost:1',
      ),
      { maxLength: 3 },
    ),
  });
  const clients = fc.option(fc.uniqueArray(oneOf(...CLIENT_IDS), { minLength: 1, maxLength: 3 }), { nil: undefined });
  fc.assert(
    fc.property(proxy, network, clients, container, (proxy, network, clients, container) => {
      const plan = planWorkloads({ proxy, network, clients, acknowledge: ALLOW_PASSWORD });
      const { objects: all, diagnostics } = generateWorkloads([deployment(container)], plan);
      expect([...errors(diagnostics), ...errors(checkManifests(all))]).toEqual([]);
      expect(generateWorkloads(all, plan)).toMatchObject({ objects: all, added: [] });
    }),
  );
});
