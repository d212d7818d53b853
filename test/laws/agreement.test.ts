/** The third law: `check`, `explain`, `diff` and `--fix` never disagree about one input, be it a fleet file or its output. */
import { checkManifests } from 'cdk8s-noproxy';
import fc from 'fast-check';
import { readTopologies } from '../../src/audit/read';
import { createInventory } from '../../src/core/documents';
import { diffManifests } from '../../src/diff';
import { explainTopology } from '../../src/explain';
import { generateFleet } from '../../src/fleet/generate';
import { parseFleet } from '../../src/fleet/read';
import { deployment, PROXY_URL, toEnv } from '../support/clusters';
import { addressOf, asYaml, objectsOf, rowsOf } from '../support/commands';
import { inputOfText, mended } from '../support/inputs';
import { changed } from '../support/objects';
import { accepted, cluster, errors, oneOf } from './inputs';

const options = fc.record({
  operatorVersion: oneOf(undefined, '4.22', '4.23'),
  loadBalancers: oneOf(undefined, ['10.41.0.0/24']),
});
const thinned = (list, keep) => list.filter((_, index) => keep[index % keep.length]);
const mask = fc.array(oneOf(true, true, true, false), { minLength: 5, maxLength: 17 });

/** A construct's output with some entries of its list taken out. */
const brokenCluster = fc.tuple(cluster, mask).map(([input, keep]) => () => {
  const { objects, noProxy } = accepted(input);
  const list = String(noProxy).split(',');
  const text = JSON.stringify(objects).replaceAll(JSON.stringify(list), JSON.stringify(thinned(list, keep)));
  return JSON.parse(text.replaceAll(list.join(','), thinned(list, keep).join(',')));
});

const ENTRIES = ['localhost', '127.0.0.1', '.svc', '.cluster.local', '10.96.0.0/12', '10.96.0.1', 'cart', 'fd00::5'];
const container = fc.record({
  command: oneOf(undefined, ['curl'], ['wget'], ['ruby'], ['sh', '-c', 'curl a; python3 b']),
  args: fc.subarray(['http://cart', 'http://10.96.3.4', 'http://[fd00::5]', 'http://a.b.svc.cluster.local./']),
  list: fc.subarray(ENTRIES, { minLength: 5 }),
});
const workload = fc
  .tuple(fc.array(container, { minLength: 1, maxLength: 3 }), oneOf(undefined, '10.96.0.0/12', 'fd02::/112'))
  .map(([own, services]) => () => {
    const containers = own.map(({ list, ...rest }, index) => ({
      name: `c${index}`,
      env: toEnv({ http_proxy: PROXY_URL, https_proxy: PROXY_URL, no_proxy: list.join(',') }),
      ...rest,
    }));
    return changed([deployment()], {
      '0.spec.template.spec.containers': containers,
      '0.metadata.annotations': { 'cdk8s-noproxy/services': services },
    });
  });

const eks = fc.tuple(fc.subarray(['.aws', '10.30.0.0/25', '10.30.0.0/24', '.example.net']), fc.boolean()).map(
  ([noProxy, hasMirror]) =>
    () =>
      changed(objectsOf('eks-anywhere'), {
        '0.spec.proxyConfiguration.noProxy': noProxy,
        '0.spec.registryMirrorConfiguration': (mirror) => (hasMirror ? mirror : undefined),
      }),
);

const input = fc.oneof({ arbitrary: brokenCluster, weight: 4 }, { arbitrary: workload, weight: 2 }, eks);
const rowsIn = (objects, flags) =>
  rowsOf(readTopologies(createInventory(objects), flags).map((each) => explainTopology(each))).map((row) => ({
    ...row,
    destination: addressOf(row),
  }));
const sentence = ({ from, to, destination }) => `${from} connect to ${to} at ${destination}`.toLowerCase();
const ABOUT_ROUTES = ['missing-destination', 'bypassed-proxy'];

test('explain calls a route wrong exactly when check faults it', () => {
  fc.assert(
    fc.property(input, options, (make, flags) => {
      const objects = make();
      const findings = checkManifests(objects, flags);
      const wrong = rowsIn(objects, flags).filter(({ verdict }) => verdict === 'wrong');
      const faults = findings.filter(({ rule }) => ABOUT_ROUTES.includes(rule));
      for (const { message, severity } of faults) {
        // Of two routes to one destination, explain leaves out the one that is only a precaution.
        const isShown = (row) =>
          severity === 'info' ? message.includes(row.destination) : message.toLowerCase().includes(sentence(row));
        expect([message, wrong.some(isShown)]).toEqual([message, true]);
      }
      // One finding stands for all the routes that its entry would mend, and api-tunnel for those beside the tunnel.
      const said = faults.map(({ message, fix }) => `${message} ${fix}`).join('\n');
      const hasTunnel = findings.some(({ rule, severity }) => rule === 'api-tunnel' && severity !== 'info');
      const added = [...said.matchAll(/Add (\S+) to/g)].map(([, entry]) => entry);
      const isMended = ({ destination }) => added.some((entry) => destination.includes(entry));
      expect(
        wrong.filter(
          (row) => !said.includes(row.destination) && !isMended(row) && !(row.must === 'proxy' && hasTunnel),
        ),
      ).toEqual([]);
    }),
  );
});

test('--fix says of its change what diff says, and diff gives each route the way that explain does', () => {
  fc.assert(
    fc.property(input, options, (make, flags) => {
      const before = make();
      const fixed = mended(inputOfText(asYaml(before)), flags);
      const after = [...fixed.input.origins.keys()];
      const changes = diffManifests(createInventory(before), createInventory(after), flags);
      expect(fixed.changes).toEqual(changes);
      const [old, next] = [before, after].map((objects) => rowsIn(objects, flags));
      for (const { route, from, to } of changes.flatMap(({ routes }) => routes)) {
        const waysIn = (rows) => rows.flatMap((row) => (sentence(row) === route.toLowerCase() ? row.goes : []));
        if (waysIn(old).length > 0)
          expect([waysIn(old), waysIn(next)]).toEqual([expect.arrayContaining([from]), expect.arrayContaining([to])]);
      }
      // What is left is nothing that one entry would surely mend.
      expect(errors(checkManifests(after, flags)).filter(({ fix }) => /^Add [\d.a-z/:]+ to/.test(fix))).toEqual([]);
    }),
    { numRuns: 100 },
  );
});

test('a fleet file has every finding of its output, and the same errors, under any flags', () => {
  fc.assert(
    fc.property(cluster, mask, options, ([kind, props], keep, flags) => {
      const pinnedNoProxy = thinned(String(accepted([kind, props]).noProxy).split(','), keep);
      const item = { ...props, kind, pinnedNoProxy, proxy: { httpProxy: PROXY_URL }, additionalNoProxy: [] };
      const text = JSON.stringify({ version: 1, clusters: [item] });
      const [document] = inputOfText(text, 'fleet.yaml').documents;
      const { clusters, diagnostics } = generateFleet(parseFleet(document), flags);
      const output = checkManifests(
        clusters[0].objects.map(({ object }) => object),
        flags,
      );
      const rules = (findings) => [...new Set(findings.map(({ rule }) => rule))].sort();
      expect(rules(diagnostics)).toEqual(expect.arrayContaining(rules(output)));
      expect(new Set(errors(diagnostics).map(({ message }) => message))).toEqual(
        new Set(errors(output).map(({ message }) => message)),
      );
    }),
    { numRuns: 100 },
  );
});
