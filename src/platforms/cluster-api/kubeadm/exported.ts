/** The proxy variables that a machine's first commands leave exported, for a download or for kubeadm. */
import type { Field } from '../../../core/documents';
import { ASSIGNMENT, isProxyVariable, parseShell } from '../../../core/environment';
import { placeOfAssignment, type Variable } from '../../../model/reading';
import type { Bootstrap } from './bootstrap';

export function exportedVariables({ commands, files }: Pick<Bootstrap, 'commands' | 'files'>): Map<string, Variable> {
  const [variables, exported] = [new Map<string, Variable>(), new Set<string>()];
  let exportsAll = false;
  const run = (text: Field, isSourced: boolean): void => {
    const script = /_proxy|^\s*(\.|source|set)\s|[;&]\s*(\.|source)\s/im.test(text.value) && parseShell(text.value);
    for (const { assignments, words } of script ? script.commands : []) {
      const [program, argument = ''] = words.map(({ value }) => value);
      const isRead = (path: string): boolean =>
        path.replace(/^(\/etc\/profile)\.d\/.*/, '$1') === argument || path === argument;
      for (const { path, content } of !isSourced && (program === '.' || program === 'source') ? files : [])
        if (content && isRead(path)) run(content, true);
      if (program === 'set' && /^[-+]\w*a/.test(argument)) exportsAll = argument.startsWith('-');
      if (program === 'unset') for (const { value } of words) variables.delete(value);
      for (const word of program === undefined ? assignments : program === 'export' ? words : []) {
        const [, name = word.value, written] = ASSIGNMENT.exec(word.value) ?? [];
        if (!isProxyVariable(name)) continue;
        if (program || exportsAll) exported.add(name);
        // Each command is parsed alone, so what an earlier one has set is filled in here.
        const value = written?.replace(/\$\{(\w+)\}/g, (whole, other: string) => variables.get(other)?.value ?? whole);
        if (value === undefined) continue;
        const place = placeOfAssignment(text, { ...word, name, value });
        variables.set(name, { value, place, derived: !word.source.includes(value) });
      }
    }
  };
  for (const command of commands) run(command, false);
  return new Map([...variables].filter(([name]) => exported.has(name)));
}
