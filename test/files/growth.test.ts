/** Locating findings takes work in step with the input. The work is counted, as time would depend on the machine. */
import { dump } from 'js-yaml';
import { analyze } from '../../src/audit/analyze';
import { inventoryOf } from '../../src/files/input';
import { withSpans } from '../../src/files/spans';
import { deployment, PROXY_URL, toEnv } from '../support/clusters';
import { inputOfText } from '../support/inputs';

const mockCalls = { parsed: 0, visits: 0 };
jest.mock('yaml', () => {
  const yaml = jest.requireActual('yaml');
  const { resolve } = yaml.Alias.prototype;
  yaml.Alias.prototype.resolve = function (...given) {
    mockCalls.visits++;
    return resolve.apply(this, given);
  };
  const parseDocument = (text, options) => ((mockCalls.parsed += text.length), yaml.parseDocument(text, options));
  return { ...yaml, parseDocument };
});

const env = toEnv({ HTTPS_PROXY: PROXY_URL, NO_PROXY: '10.0.0.*' });
const workload = (name) => deployment({ env }, { metadata: { name } });
const holder = (name) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name },
  data: { 'a.yaml': dump(workload(name)) },
});

test.each([
  ['share an anchor', workload],
  ['hold manifests', holder],
])('a List whose items %s is not gone through again for each finding', (_, make) => {
  const text = dump({ kind: 'List', items: Array.from({ length: 30 }, (_, index) => make(`n${index}`)) });
  const input = inputOfText(text);
  Object.assign(mockCalls, { parsed: 0, visits: 0 });
  expect(withSpans(input, analyze(inventoryOf(input), {}).diagnostics).length).toBeGreaterThanOrEqual(30);
  expect(mockCalls.parsed).toBeLessThan(text.length * 3);
  expect(mockCalls.visits).toBe(0);
});
