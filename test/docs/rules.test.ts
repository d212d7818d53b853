/** The examples of docs/rules.md, as a reader would copy them from the page. */
import { join } from 'node:path';
import { RULE_DESCRIPTIONS } from '../../src/audit/rules';
import { createProgram } from '../../src/cli/program';
import { cli, cliJson } from '../support/cli';
import { read, ROOT, scratch } from '../support/files';

const SECTION = /^## (\S+)\n[^]*?Bad, as `(.*)` says:[^]*?```yaml\n([^]*?)```[^]*?```yaml\n([^]*?)```/gm;
const examples = [...read(ROOT, 'docs', 'rules.md').matchAll(SECTION)].map(([, rule, command, bad, good]) => ({
  rule,
  command,
  bad,
  good,
}));

/** In this process, as there are over a hundred runs. */
async function outputOf(command, text) {
  const [name, file, ...flags] = command.split(' ');
  const [own, ...further] = text.split(/^# In (\S+):\n/m);
  if (further.length > 0) {
    const files = Object.fromEntries(further.flatMap((each, index) => (index % 2 ? [[further[index - 1], each]] : [])));
    const [parameters, piped] = flags.includes('<') ? [flags.slice(0, -2), flags.at(-1)] : [flags];
    const cwd = scratch({ [file]: own, ...files });
    const { stdout, stderr } = cli([name, file, ...parameters], { cwd, input: files[piped] });
    return stdout + stderr;
  }
  let output = '';
  const spies = [process.stdout, process.stderr].map((stream) =>
    jest.spyOn(stream, 'write').mockImplementation((chunk) => Boolean((output += chunk))),
  );
  try {
    await createProgram().parseAsync([name, join(scratch({ [file]: text }), file), ...flags], { from: 'user' });
  } finally {
    spies.forEach((spy) => spy.mockRestore());
    process.exitCode = undefined;
  }
  return output;
}

test('each rule has its section', () => {
  expect(examples.map(({ rule }) => rule)).toEqual(RULE_DESCRIPTIONS.map(({ id }) => id).sort());
});

test.each(examples)(
  '$rule finds its bad example, and nothing warns of the good one',
  async ({ rule, command, bad, good }) => {
    expect(await outputOf(command, bad)).toContain(`[${rule}]`);
    expect(await outputOf(command, good)).not.toMatch(
      new RegExp(`\\[${rule}\\]|(^|: )(error|warning)\\b|Nothing was checked`, 'm'),
    );
  },
);

test('SARIF links each rule to its section, in the package or where the manual is published', () => {
  const links = (env) =>
    cliJson(['check', join(ROOT, 'examples', 'vks-outage.yaml')], { env }, 'sarif').runs[0].tool.driver.rules.map(
      ({ helpUri }) => helpUri,
    );
  expect(links({}).sort()).toEqual(examples.map(({ rule }) => `file://${ROOT}/docs/rules.md#${rule}`).sort());
  expect(links({ CDK8S_NOPROXY_MANUAL: 'https://git.example.com/docs/' })[0]).toBe(
    'https://git.example.com/docs/rules.md#missing-destination',
  );
});
