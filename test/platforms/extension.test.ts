/** A made-up file format, a made-up reader and a made-up row of the platforms' table get all that the real ones do. */
import { analyze } from '../../src/audit/analyze';
import { applyFixes, computeFixes } from '../../src/check/fix';
import { createInventory } from '../../src/core/documents';
import { explainTopology } from '../../src/explain';
import { inventoryOf, readInput } from '../../src/files/input';
import { withSpans } from '../../src/files/spans';
import { scratch } from '../support/files';
import { addressOf } from '../support/commands';

jest.mock('../../src/files/formats', () => {
  const lines = (text) =>
    Object.fromEntries([...text.matchAll(/^(\w+) (.*)$/gm)].map(([, key, value]) => [key, value]));
  const format = {
    files: /\.agent$/,
    parse: (source) => ({
      documents: [{ source, offset: 0, text: source.text, value: { kind: 'Agent', settings: lines(source.text) } }],
      unreadable: [],
    }),
    offsetOf: ({ document }, path, { text = path[1] }) => document.text.indexOf(text),
    rewrite: (_, [{ after }]) =>
      Object.entries(after.settings)
        .map((pair) => `${pair.join(' ')}\n`)
        .join(''),
  };
  return { FILE_FORMATS: [format] };
});

jest.mock('../../src/platforms/other', () => ({
  ROWS: [
    {
      id: 'acme',
      name: 'Acme',
      settings: [{ type: 'Cluster.acme.test', at: 'spec.proxy', block: {}, dials: ['endpoint', 'asRuntime'] }],
      endpoint: ['spec.api'],
      services: ['spec.serviceRanges.*'],
      defaults: { services: '10.50.0.0/16' },
    },
  ],
}));

jest.mock('../../src/platforms', () => {
  const { annotatedNetworks, networkRoutes, readBlock } = jest.requireActual('../../src/model/reading');
  const row = {
    role: 'workload',
    path: ['settings'],
    keys: ['http', 'https', 'skip'],
    sequence: false,
    clients: ['python-httpx'],
    takesSecret: true,
  };
  const effects = ({ fields }) =>
    fields.take('settings').map(() => ({ impact: 'restarts-pods', reason: 'It restarts.' }));
  const read = (object) => {
    const networks = annotatedNetworks(object, 'machines');
    const routes = networkRoutes('hosts', networks, 'machines', 'warning');
    return {
      role: row.role,
      object,
      parts: [],
      networks,
      routes,
      settings: readBlock(object, row.path, row, { routes }),
      trust: [],
    };
  };
  const agent = { id: 'agent', companions: /skip /, readers: { Agent: read }, effects };
  const actual = jest.requireActual('../../src/platforms');
  return { ...actual, PLATFORMS: [agent, ...actual.PLATFORMS] };
});

const URLS = 'http http://proxy.example.com:8080\nhttps http://jo:pw@proxy.example.com:8080\n';
const input = readInput([scratch({ 'a.agent': `${URLS}skip fd00::/8,http://a.test\n`, 'b.txt': 'x: [' })]);

test('it is found in a folder, and the general rules go by what it declares', () => {
  const { diagnostics } = analyze(inventoryOf(input), {});
  expect(input.unreadable).toEqual([]);
  expect(withSpans(input, diagnostics)).toMatchObject([
    { rule: 'exposed-credentials', span: { line: 2, column: 1 }, fix: expect.stringContaining('from a Secret') },
    { rule: 'client-dialect', severity: 'error', span: { line: 3, column: 6 } },
    { rule: 'invalid-entry', span: { line: 3, column: 15 } },
  ]);
});

test('it is mended in its own syntax, and explained', () => {
  const { fixes } = computeFixes(input, {});
  const [after, changes] = applyFixes(input, fixes, {});
  expect(fixes.map(({ text }) => text)).toEqual([`${URLS}skip fd00::/8,a.test\n`]);
  expect(changes).toMatchObject([{ impact: 'restarts-pods', entries: { added: ['a.test'] } }]);
  const [topology] = analyze(inventoryOf(after), {}).topologies;
  expect(explainTopology(topology).lists[0].entries.map(({ value }) => value)).toEqual(['fd00::/8', 'a.test']);
});

test.each([
  ['10.50.0.0/16,api.acme.test', undefined, []],
  ['10.50.0.0/16', undefined, ['api.acme.test:6443']],
  ['api.acme.test', undefined, ['10.50.0.1:443']],
  ['10.50.0.0/16,api.acme.test', ['10.60.0.0/16'], ['10.60.0.1:443']],
])('one row is a platform: the list %s, with the service ranges %j, misses %j', (noProxy, serviceRanges, missed) => {
  const url = 'http://proxy.example.com:8080';
  const spec = { api: 'api.acme.test', serviceRanges, proxy: { httpProxy: url, httpsProxy: url, noProxy } };
  const cluster = { apiVersion: 'acme.test/v1', kind: 'Cluster', metadata: { name: 'a' }, spec };
  const { topologies, diagnostics } = analyze(createInventory([cluster]), {});
  const wrong = explainTopology(topologies[0]).lists[0].routes.filter(({ verdict }) => verdict === 'wrong');
  expect(topologies.map(({ platform }) => platform.id)).toEqual(['acme']);
  expect(wrong.map(addressOf)).toEqual(missed);
  expect(diagnostics.map(({ rule }) => rule)).toEqual(missed.map(() => 'missing-destination'));
});
