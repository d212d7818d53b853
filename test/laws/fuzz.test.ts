/** No input may end in an uncaught exception. */
import { existsSync, readdirSync } from 'node:fs';
import { checkManifests, InputError, routeFor } from 'cdk8s-noproxy';
import fc from 'fast-check';
import { loadAll } from 'js-yaml';
import { parse } from 'yaml';
import { analyze } from '../../src/audit/analyze';
import { readTopologies } from '../../src/audit/read';
import { parsePem } from '../../src/core/certificates';
import { createInventory } from '../../src/core/documents';
import { environmentLine, parseDropIn } from '../../src/core/environment';
import { parseEntry, validateProxyUrl, showUrl } from '../../src/core/network';
import { dumpObject, dumpYaml, setAt } from '../../src/core/values';
import { diffManifests } from '../../src/diff';
import { explainTopology } from '../../src/explain';
import { inventoryOf } from '../../src/files/input';
import { withSpans } from '../../src/files/spans';
import { generateFleet } from '../../src/fleet/generate';
import { parseFleet, readFleetDocument } from '../../src/fleet/read';
import { generate } from '../../src/generate/pipeline';
import { CLUSTER_PROXY, generateCluster, generateWorkloads } from '../../src/generate/recipes';
import { importClusters } from '../../src/import';
import { CLIENT_IDS } from '../../src/model/clients';
import { urlRejection } from '../../src/platforms/openshift/validation';
import { planWorkloads } from '../../src/platforms/workload/plan';
import { HOSTED, KUBEADM, proxy, VKS } from '../support/clusters';
import { CA_FILE, fixture, FLEET_FILE, incident, read } from '../support/files';
import { FORMAT_CASES, version } from '../support/formats';
import { inputOfText, mended } from '../support/inputs';

const pieces = [
  'a',
  'b.test',
  '.',
  '*',
  ',',
  ' ',
  ':',
  '/',
  '10.0.0.1',
  '::',
  '[',
  ']',
  '%',
  '@',
  'http://',
  '"',
  "'",
  '\\',
  '\n',
  '${X}',
  '{{',
  '0',
  '99',
  '-',
  'ü',
  '#',
  '=',
  '__proto__',
];
const text = fc.oneof(
  fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => parts.join('')),
  fc.string({ unit: 'binary' }),
);
const texts = readdirSync(fixture('incidents'))
  .filter((name) => existsSync(fixture('incidents', name, 'bad.yaml')))
  .map((name) => incident(name));
const generated = Object.entries({ HostedCluster: HOSTED, VksCluster: VKS, KubeadmCluster: KUBEADM }).map(
  ([kind, props]) => [kind, { ...props, name: 'a' }],
);
const samples = [
  ...texts.map((yaml) => loadAll(yaml)),
  ...generated.map(([kind, props]) => generateCluster(kind, props).objects),
];

const pathsIn = (value, path = []) =>
  typeof value === 'object' && value !== null
    ? Object.entries(value).flatMap(([key, item]) => [[...path, key], ...pathsIn(item, [...path, key])])
    : [];

/** One of some JSON values, with a few of its fields replaced by anything. */
const damaged = (values) =>
  fc
    .tuple(
      fc.constantFrom(...values),
      fc.array(fc.tuple(fc.nat(), fc.oneof(text, fc.jsonValue({ maxDepth: 2 }))), { minLength: 1, maxLength: 3 }),
    )
    .map(([value, changes]) => {
      const result = JSON.parse(JSON.stringify(value));
      for (const [index, replacement] of changes) {
        const paths = pathsIn(result);
        setAt(result, paths[index % paths.length], JSON.parse(JSON.stringify(replacement)));
      }
      return [value, result];
    });

const spliced = (values) =>
  fc
    .tuple(fc.constantFrom(...values), fc.nat(), fc.nat(20), text)
    .map(
      ([value, at, length, inserted]) =>
        value.slice(0, at % value.length) + inserted + value.slice((at % value.length) + length),
    );

test('an entry is refused, or is canonical; and every client answers', () => {
  fc.assert(
    fc.property(text, (typed) => {
      const entry = parseEntry(typed);
      if (typeof entry === 'string') expect(parseEntry(entry)).toBe(entry);
      else expect(entry.fix).not.toBe('');
      for (const client of CLIENT_IDS)
        expect(routeFor({ noProxy: typed, url: 'http://10.0.0.1/', client }).route).toMatch(/^(direct|proxy|error)$/);
    }),
  );
});

test('no fault of a URL shows its password', () => {
  fc.assert(
    fc.property(text, text, (password, rest) => {
      const url = `http://jo:SECRET${password}@proxy${rest}`;
      expect(JSON.stringify([showUrl(url), validateProxyUrl(url), urlRejection(url, ['http'], true)])).not.toContain(
        'SECRET',
      );
    }),
  );
});

test('any value survives a drop-in, and any drop-in is read', () => {
  fc.assert(
    fc.property(text, (value) => {
      // No variable can hold a NUL.
      fc.pre(!value.includes('\0'));
      expect(parseDropIn(`[Service]\n${environmentLine('A', value)}\n`).assignments).toMatchObject([
        { name: 'A', value, error: undefined },
      ]);
      expect(parseDropIn(`[Service]\nEnvironment=${value}`).assignments).toBeInstanceOf(Array);
    }),
  );
});

test('a damaged PEM gives certificates or faults', () => {
  fc.assert(
    fc.property(spliced([read(CA_FILE)]), (pem) => parsePem(pem).certificates.length + parsePem(pem).faults.length > 0),
  );
});

test('a string stays a string for a reader of YAML 1.1', () => {
  const numberLike = fc.stringMatching(/^[-+]?[0-9_.:eExXbo]{1,6}$/);
  fc.assert(
    fc.property(
      fc.oneof(numberLike, fc.constantFrom('on', 'No', 'y', '~', '=', '<<', '2001-01-01', '1_000', '0644')),
      (value) => void expect(parse(dumpYaml({ value }), { version: '1.1' })).toEqual({ value }),
    ),
  );
});

test('an object that is written in parts has the same bytes as one that is written whole', () => {
  const key = fc.oneof(text, fc.constantFrom('spec', 'on', '1', 'a'.repeat(1100)));
  const { map } = fc.letrec((tie) => ({
    map: fc.dictionary(key, tie('value'), { minKeys: 1, maxKeys: 3 }),
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.constantFrom(' a\n\n b\n\n', {}, [], null, 1),
      fc.stringMatching(/^(\.?(e|inf|nan|no|null|true|y|a|x|b|o|0|1|_|,|\/|-|\.)){1,4}$/),
      tie('map'),
      fc.array(tie('value'), { maxLength: 2 }),
    ),
  }));
  fc.assert(
    fc.property(map, (value) => void expect(dumpObject(value)).toBe(dumpYaml(JSON.parse(JSON.stringify(value))))),
    { numRuns: 2000 },
  );
});

test('damaged objects are checked, explained, compared and configured', async () => {
  const plan = planWorkloads({ proxy, network: { services: ['10.96.0.0/12'] } });
  await fc.assert(
    fc.asyncProperty(damaged(samples), async ([original, values]) => {
      const objects = values.filter((value) => typeof value === 'object' && value !== null && !Array.isArray(value));
      for (const { message, fix } of checkManifests(values)) expect(message && fix).toBeTruthy();
      readTopologies(createInventory(objects), {}).forEach((subject) => explainTopology(subject, undefined));
      diffManifests(createInventory(original), createInventory(objects), {});
      try {
        await importClusters(inputOfText(JSON.stringify({ kind: 'List', items: objects })));
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
      for (const result of [generate(CLUSTER_PROXY, { proxy }, objects), generateWorkloads(objects, plan)])
        expect(result.objects.length).toBeGreaterThanOrEqual(objects.length);
    }),
    { numRuns: fc.readConfigureGlobal().numRuns * 5 },
  );
});

test('damaged text is read or named, its findings have a line, and mending it settles', () => {
  fc.assert(
    fc.property(spliced(texts), (yaml) => {
      const input = inputOfText(yaml);
      const { diagnostics } = analyze(inventoryOf(input), {});
      expect(withSpans(input, diagnostics).filter(({ span }) => span.line > 0)).toHaveLength(diagnostics.length);
      expect(mended(mended(input).input).mends).toEqual([]);
    }),
  );
});

test('so is each damaged format of a host, a chart or a policy', () => {
  const files = Object.values(FORMAT_CASES).flatMap(([own]) => Object.entries(version(own, 'bad')));
  const damaged = fc.constantFrom(...files).chain(([name, content]) => fc.tuple(fc.constant(name), spliced([content])));
  fc.assert(
    fc.property(damaged, ([name, content]) => {
      const input = inputOfText(content, name);
      const { diagnostics, topologies } = analyze(inventoryOf(input), {});
      expect(withSpans(input, diagnostics).filter(({ span }) => span.line > 0)).toHaveLength(diagnostics.length);
      topologies.forEach((topology) => explainTopology(topology, undefined));
      expect(mended(mended(input).input).mends).toEqual([]);
    }),
    { numRuns: fc.readConfigureGlobal().numRuns * 20 },
  );
});

test('damaged props and fleet files give reports', () => {
  const plain = generated.map(([kind, props]) => ({ kind, props: { ...props, proxy: undefined } }));
  for (const { kind, props } of plain) {
    fc.assert(
      fc.property(
        damaged([props]),
        ([, changed]) => void expect(generateCluster(kind, { ...changed, proxy }).diagnostics).toBeInstanceOf(Array),
      ),
    );
  }
  const document = readFleetDocument(FLEET_FILE);
  fc.assert(
    fc.property(
      damaged([document.value]),
      ([, value]) => void expect(generateFleet(parseFleet({ ...document, value })).diagnostics).toBeInstanceOf(Array),
    ),
  );
});
