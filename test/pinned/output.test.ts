/** Whole outputs, byte for byte. One changed byte can replace users' nodes, so each change must be seen in review. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Yaml } from 'cdk8s';
import { EXPORT_FORMATS } from '../../src/export/format-names';
import { cli } from '../support/cli';
import { deployment, synth } from '../support/clusters';
import { read, scratch } from '../support/files';
import { expectGolden } from './golden';
import { CHARTS } from './inputs';

const FLEET = join(__dirname, 'fleet.yaml');

function output(parameters, options = {}) {
  const { code, stdout } = cli(parameters, options);
  expect(code).toBe(0);
  return stdout;
}

test.each(Object.keys(CHARTS))('%s', (name) => {
  expectGolden(`${name}.yaml`, Yaml.stringify(...synth(CHARTS[name]).objects));
});

test('synth', () => {
  const folder = scratch();
  output(['synth', FLEET, '--out', folder]);
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.yaml'));
  expectGolden(
    'synth.yaml',
    files
      .sort()
      .map((name) => read(folder, name))
      .join('---\n'),
  );
});

test.each(['blue', 'green', 'red'])('inject for %s', (cluster) => {
  const input = Yaml.stringify(deployment());
  expectGolden(`inject-${cluster}.yaml`, output(['inject', FLEET, '--cluster', cluster], { input }));
});

test.each([...EXPORT_FORMATS.map((format) => [format, 'edge']), ['systemd', 'green'], ['systemd', 'red']])(
  'export as %s for %s',
  (format, cluster) => {
    expectGolden(
      `export-${format}-${cluster}.txt`,
      output(['export', FLEET, '--cluster', cluster, '--format', format]),
    );
  },
);
