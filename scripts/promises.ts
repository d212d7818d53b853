/**
 * `npm run promises` writes promises.txt, which holds all that users can rely on. It drops or changes a line only
 * with `--break`. With `--check` it writes nothing, and fails if the file is out of date.
 */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Command } from 'commander';
import { RULE_DESCRIPTIONS } from '../src/audit/rules';
import { createProgram } from '../src/cli/program';
import { typePromises } from './promises-types';
import { verdictOn } from './promises-verdict';

const REPORT = join(__dirname, '..', 'promises.txt');

function valueLines(head: string, choices: readonly string[] | undefined, fallback: unknown): string[] {
  return [
    ...(choices ?? []).map((choice) => `${head} may be ${choice}`),
    ...(fallback === undefined ? [] : [`${head} is by default ${JSON.stringify(fallback)}`]),
  ];
}

function commandPromises(command: Command): string[] {
  const required = [
    ...command.registeredArguments.filter((each) => each.required).map((each) => `<${each.name()}>`),
    ...command.options.flatMap(({ mandatory, flags, long = flags }) => (mandatory ? [long] : [])).sort(),
  ];
  const lines = [
    `requires: ${required.join(' ') || 'nothing'}`,
    ...command.registeredArguments.flatMap((each, index) => [
      `argument ${index + 1} is ${each.name()}${each.variadic ? '...' : ''}`,
      ...valueLines(`argument ${index + 1}`, each.argChoices, each.defaultValue),
    ]),
    ...command.options.flatMap(({ flags, long = flags, argChoices, defaultValue }) => [
      flags,
      ...valueLines(long, argChoices, defaultValue),
    ]),
  ];
  return [...lines.map((line) => `command ${command.name()} ${line}`), ...command.commands.flatMap(commandPromises)];
}

const { values } = parseArgs({ options: { check: { type: 'boolean' }, break: { type: 'boolean' } } });
const promises = [
  ...new Set([
    ...typePromises(),
    ...commandPromises(createProgram()),
    ...RULE_DESCRIPTIONS.map(({ id }) => `rule ${id}`),
  ]),
].sort();
const { action, message } = verdictOn(readFileSync(REPORT, 'utf8'), promises, values);
if (action === 'write') writeFileSync(REPORT, `${promises.join('\n')}\n`);
console[action === 'fail' ? 'error' : 'log'](message);
process.exitCode = action === 'fail' ? 1 : 0;
