import { isatty } from 'node:tty';
import { shellQuoted } from '../../core/values';
import { gatherAnswers } from '../starter/answers';
import { assertRoom, writeProject } from '../starter/project';
import { type Examples, type TemplateName, TEMPLATES } from '../starter/questions';
import { verifyAnswers } from '../starter/verify';
import { EXIT, note } from '../terminal';

export async function run(
  template: TemplateName,
  folder: string,
  { yes, ...flags }: Examples & { yes?: boolean },
): Promise<number> {
  assertRoom(template, folder);
  const answers = await gatherAnswers(TEMPLATES[template], flags, !yes && isatty(0) && isatty(2));
  verifyAnswers(template, answers);
  writeProject(template, folder, answers);
  const enter = folder === '.' ? '' : `cd ${/^[\w./-]+$/.test(folder) ? folder : shellQuoted(folder)} && `;
  note(
    `Wrote a ${template} project to ${folder}. Replace the values marked EXAMPLE in ${template === 'fleet' ? 'fleet.yaml' : 'main.ts'}, then:\n\n  ${enter}npm install && npm run synth`,
  );
  return EXIT.clean;
}
