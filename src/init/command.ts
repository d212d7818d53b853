import { isatty } from 'node:tty';
import { InputError, shellQuoted } from '../core/values';
import { holdingSignals } from '../files/atomic';
import { EXIT, note } from '../terminal';
import { gatherAnswers } from './answers';
import { assertRoom, writeProject } from './project';
import { type Examples, FLEET_KINDS, type Starter, type TemplateName, TEMPLATES } from './questions';
import { verifyAnswers } from './verify';

export async function run(
  name: TemplateName | 'fleet',
  folder: string,
  { yes, kind, ...flags }: Examples & { yes?: boolean; kind?: TemplateName },
): Promise<number> {
  if (kind && name !== 'fleet')
    throw new InputError(`--kind is for a fleet. Leave it out, or run init fleet --kind ${kind}.`);
  const template = name === 'fleet' ? (kind ?? FLEET_KINDS[0]) : name;
  const starter: Starter = { template, source: name === 'fleet' ? 'fleet.yaml' : 'main.ts' };
  assertRoom(starter, folder);
  const answers = await gatherAnswers(TEMPLATES[template], flags, !yes && isatty(0) && isatty(2));
  verifyAnswers(template, answers);
  await holdingSignals(() => writeProject(starter, folder, answers));
  const enter = folder === '.' ? '' : `cd ${/^[\w./-]+$/.test(folder) ? folder : shellQuoted(folder)} && `;
  note(
    `Wrote a ${name} project to ${folder}. Replace each value marked EXAMPLE in ${starter.source}, or delete its mark to keep it, then:\n\n  ${enter}npm install && npm run synth`,
  );
  return EXIT.clean;
}
