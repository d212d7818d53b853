/** The values of `helm --set`, which splits its argument at each comma without a backslash. */
import { Diagnostic } from '../../../core/documents';
import { mentionsProxy } from '../../../core/environment';
import { pushTo, quote } from '../../../core/values';
import type { DetectedSetting } from '../../../model';
import { settingsIn } from './group';
import { isBlockName } from './names';
import type { Pair, Word } from './pairs';

const SET = /^--set(-string)?(?:=|$)/;

function valuesIn(word: Word, argument: string): { pairs: Pair[]; diagnostics: Diagnostic[] } {
  const pieces = argument.match(/(?:\\.|\$?\{[^{}]*\}|[^,])+/gs) ?? [];
  const [pairs, diagnostics]: [Pair[], Diagnostic[]] = [[], []];
  for (const piece of pieces) {
    const last = pairs.at(-1);
    const [, name, value = ''] = /^([\w.[\]\\/-]+)=(.*)$/s.exec(piece) ?? [];
    const place = { ...word.text.place, at: (word.text.place.at ?? 0) + word.at, text: name };
    if (name)
      pairs.push({ name, value: value.replace(/^\{(.*)\}$/s, '$1').replace(/\\(.)/gs, '$1'), place, derived: true });
    else if (last) {
      pairs[pairs.length - 1] = { ...last, value: `${last.value},${piece}` };
      const message = `Helm splits --set at each comma, so it takes the rest of ${quote(last.name)} for a key without a value, and fails.`;
      if (diagnostics.length === 0 && (/proxy/i.test(last.name) || /\.value$/.test(last.name)))
        diagnostics.push({
          rule: 'file-syntax',
          id: 'unescaped-comma',
          data: { key: last.name },
          severity: 'error',
          message,
          fix: 'Write each comma as \\, within quotes, or use a values file.',
          place: last.place,
        });
    }
  }
  return { pairs, diagnostics };
}

/** By the map that each would be in. `env[0].name=A` and `env[0].value=b` become the variable A. */
export function byParent(pairs: readonly Pair[]): Map<string, Pair[]> {
  const byName = new Map(pairs.map((pair) => [pair.name, pair]));
  const parents = new Map<string, Pair[]>();
  for (const pair of pairs) {
    const [, list, index] = /^(.*)(\[\d+\])\.value$/.exec(pair.name) ?? [];
    const variable = list && byName.get(`${list}${index}.name`)?.value;
    const dot = pair.name.lastIndexOf('.');
    if (list && variable) pushTo(parents, list, { ...pair, name: variable });
    else pushTo(parents, pair.name.slice(0, Math.max(dot, 0)), { ...pair, name: pair.name.slice(dot + 1) });
  }
  return parents;
}

export function helmSettings(words: readonly Word[], id: string): DetectedSetting[] {
  const read = words.flatMap((word, index) => {
    const flag = SET.exec(word.value)?.[0];
    const argument = flag?.endsWith('=') ? word : flag && words[index + 1];
    return argument ? valuesIn(argument, argument.value.replace(SET, '')) : [];
  });
  const pairs = read.flatMap((each) => each.pairs);
  const isPartial = words.some(({ value }) => /^(-f|--values|--reuse-values|--set-(file|json|literal))\b/.test(value));
  const hasProxy = words.some(({ value }) => mentionsProxy(value));
  const diagnostics = hasProxy ? read.flatMap((each) => each.diagnostics) : [];
  const settings = [...byParent(pairs)].flatMap(([parent, own]) =>
    settingsIn(
      { id: `${id} ${parent}`, label: 'the Helm values', pairs: own, audience: 'pods', isPartial },
      false,
      isBlockName(parent.split('.').at(-1)),
    ),
  );
  return [
    ...settings,
    ...settingsIn({ id, label: 'the Helm values', pairs: [], audience: 'unknown', diagnostics }, false),
  ];
}
