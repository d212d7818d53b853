import { isatty } from 'node:tty';
import { InputError, shellQuoted } from '../core/values';
import { holdingSignals } from '../files/atomic';
import { EXIT, note } from '../terminal';
import { type Flags, gatherAnswers } from './answers';
import { assertRoom, type Starter, writeProject } from './project';
import { FLEET_KINDS, type TemplateName } from './questions';

type Options = Flags & { readonly yes?: boolean; readonly kind?: TemplateName };

export async function run(name: TemplateName | 'fleet', folder: string, options: Options): Promise<number> {
  const { yes, kind, ...flags } = options;
  if (kind && name !== 'fleet')
    throw new InputError(`--kind is for a fleet. Leave it out, or run init fleet --kind ${kind}.`);
  const template = name === 'fleet' ? (kind ?? FLEET_KINDS[0]) : name;
  const starter: Starter = { template, source: name === 'fleet' ? 'fleet.yaml' : 'main.ts' };
  assertRoom(starter, folder);
  const answers = await gatherAnswers(template, flags, !yes && isatty(0) && isatty(2));
  await holdingSignals(() => writeProject(starter, folder, answers));
  const enter = folder === '.' ? '' : `cd ${/^[\w./-]+$/.test(folder) ? folder : shellQuoted(folder)} && `;
  note(
    `Wrote a ${name} project to ${folder}. Replace each value marked EXAMPLE in ${starter.source}, or delete its mark to keep it, then:\n\n  ${enter}npm install && npm run synth`,
  );
  return EXIT.clean;
}
