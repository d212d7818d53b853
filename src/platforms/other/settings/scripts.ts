/** The settings of a shell script or a Dockerfile: its literal assignments, and the flags of its commands. */
import type { Diagnostic, Field } from '../../../core/documents';
import { ASSIGNMENT, DECLARATIONS, mentionsProxy, parseShell, type ShellWord } from '../../../core/environment';
import { hasPlaceholder, quote } from '../../../core/values';
import type { DetectedSetting } from '../../../model';
import { textWithin } from '../../../model/reading';
import { type Group, settingsByParent, settingsIn, syntaxError } from './group';
import type { HostFile } from './host-files';
import {
  ENTRY,
  meaningOf,
  type Pair,
  pairOfWord,
  pairsInWords,
  pairWith,
  withoutHelmEscapes,
  type Word,
} from './pairs';

type Command = readonly [assignments: Word[], words: Word[]];

/** These, with their flags, pass their assignments on to the command after them. */
const WRAPPERS = /^(env|sudo|RUN)$|^-/;
const SETTERS = [...DECLARATIONS, 'ENV', 'ARG', 'setenv'];

/** Their arguments are text, and set nothing. */
const PRINTERS = /^(echo|printf|sed|grep|egrep|awk|log\w*|info|warn\w*|error|die|\[\[?|test|alias)$/;

function audienceOf(line: string): DetectedSetting['audience'] {
  if (/\b(kubectl|oc) .*\b(set env|run)\b/.test(line)) return 'pods';
  if (/\bminikube\b.*--docker-env|\bk3d\b/.test(line)) return 'service';
  const runsContainer = /\b(docker|podman|nerdctl) .*\b(run|build|create)\b/.test(line);
  return runsContainer && !/--net(work)?[= ]host/.test(line) ? 'containers' : 'unknown';
}

/** `ENV NAME value` has no `=`. */
function declaredBy([program, name, value, ...rest]: readonly Word[]): Pair[] {
  if (!program || !name || !value || name.value.includes('=') || DECLARATIONS.includes(program.value))
    return [name, value, ...rest].flatMap((word) => (word ? pairOfWord(word) : []));
  return [pairWith(name.value, value)];
}

/** `export NO_PROXY=a, b` exports a list of one, and fails on the rest. */
function cutAtSpace(words: readonly Word[]): Diagnostic[] {
  return words.flatMap((word, index): Diagnostic[] => {
    const [next = ''] = words[index + 1]?.value.split(',') ?? [];
    const [pair] = /^no_proxy=.*,$/i.test(word.value) && ENTRY.test(next) ? pairOfWord(word) : [];
    if (!pair) return [];
    const { name: variable, place } = pair;
    const message = `A space outside quotes ends ${variable}, so the entries after it are lost.`;
    return [syntaxError('space-ends-list', { data: { variable }, message, fix: 'Remove the spaces.', place })];
  });
}

const SET = /^--set(-string)?(?:=|$)/;

/** The values of one `--set`, which Helm splits at each comma without a backslash. */
function helmValuesIn({ text, at, value: argument }: Word): { pairs: Pair[]; diagnostics: Diagnostic[] } {
  const [pairs, diagnostics]: [Pair[], Diagnostic[]] = [[], []];
  for (const piece of argument.replace(SET, '').match(/(?:\\.|\$?\{[^{}]*\}|[^,])+/gs) ?? []) {
    const last = pairs.at(-1);
    const [, name, written = ''] = /^([\w.[\]\\/-]+)=(.*)$/s.exec(piece) ?? [];
    const value = written.replace(/^\{(.*)\}$/s, '$1').replace(/\\(.)/gs, '$1');
    const place = { ...text.place, at: (text.place.at ?? 0) + at, text: name };
    if (name) pairs.push({ name, value, place, derived: true });
    else if (last) {
      pairs[pairs.length - 1] = { ...last, value: `${last.value},${piece}` };
      const message = `Helm splits --set at each comma, so it takes the rest of ${quote(last.name)} as a key without a value, and fails.`;
      const fix = 'Quote the value and put a backslash before each comma, or use a values file.';
      if (diagnostics.length === 0 && (/proxy/i.test(last.name) || last.name.endsWith('.value')))
        diagnostics.push(syntaxError('unescaped-comma', { data: { key: last.name }, message, fix, place: last.place }));
    }
  }
  return { pairs, diagnostics };
}

function helmSettings(words: readonly Word[], id: string): DetectedSetting[] {
  const read = words.flatMap((word, index) => {
    const flag = SET.exec(word.value)?.[0];
    const argument = flag?.endsWith('=') ? word : flag && words[index + 1];
    return argument ? helmValuesIn(argument) : [];
  });
  const pairs = read.flatMap((each) => each.pairs);
  const isPartial = words.some(({ value }) => /^(-f|--values|--reuse-values|--set-(file|json|literal))\b/.test(value));
  const diagnostics = words.some(({ value }) => mentionsProxy(value)) ? read.flatMap((each) => each.diagnostics) : [];
  const commands = [words.map(({ value }) => value).join(' ')];
  return settingsByParent({ id, label: 'the Helm values', commands, pairs, audience: 'pods', isPartial, diagnostics });
}

/** Whether the programs that a script runs get a variable. */
function exportsOf(script: readonly Command[]): (name: string) => boolean {
  const lines = script.map(([, words]) => words.map(({ value }) => value.replace(/=.*/s, '')));
  const exportsAll = lines.some((words) => /^set (.* )?(-\w*a|allexport)/.test(words.join(' ')));
  const exporting = lines.filter((words) =>
    /^(export|ENV|ARG|setenv|(declare|typeset|local) -\w*x)/.test(words.join(' ')),
  );
  const names = new Set(exporting.flat());
  return (name) => exportsAll || names.has(name);
}

/** Takes a script's commands in their order, and keeps the proxy variables that are set. */
function settingsOfCommands(script: readonly Command[], label: string, file?: string): DetectedSetting[] {
  const settings: DetectedSetting[] = [];
  const variables = new Map<string, Pair>();
  // What has run under them, and what is wrong with how they are written.
  let [commands, diagnostics]: [string[], Diagnostic[]] = [[], []];
  // Another file was sourced, and may have set anything.
  let inherits = false;
  const nextId = (): string => `${label} ${settings.length}`;
  const add = (pairs: readonly Pair[], rest: Partial<Group>): number =>
    settings.push(...settingsIn({ id: nextId(), label, file, pairs, audience: 'shell', isEnvironment: true, ...rest }));
  const endSetting = (isPartial: boolean): void => {
    add([...variables.values()], { commands, diagnostics, isPartial });
    variables.clear();
    [commands, diagnostics] = [[], []];
  };
  const isExported = exportsOf(script);
  const assign = (given: Pair): void => {
    const pair = isExported(given.name) ? given : { ...withoutHelmEscapes(given), isLocal: true };
    const purpose = meaningOf(pair.name)?.purpose;
    if (!purpose) return;
    const old = variables.get(pair.name)?.value;
    // Another branch, or a later step, has a proxy of its own.
    if (old && !pair.value?.includes(old) && (purpose !== 'list' || !hasPlaceholder(old))) endSetting(true);
    variables.set(pair.name, pair);
  };
  // `own` are the assignments before it.
  const runProgram = (own: readonly Pair[], words: readonly Word[]): void => {
    const line = words.map(({ value }) => value).join(' ');
    if (own.some(({ name }) => meaningOf(name)))
      add([...variables.values(), ...own], { commands: [line], isPartial: inherits, isForOneCommand: true });
    else if (variables.size > 0) commands.push([...own.map(({ name, value }) => `${name}=${value}`), line].join(' '));
    if (!/prox/i.test(line)) return;
    if (/^(\S*[/.]|\S+ )?helm3? /.test(line)) settings.push(...helmSettings(words, nextId()));
    else add(pairsInWords(words.slice(1)), { audience: audienceOf(line), commands: [line], isEnvironment: false });
  };
  for (const [prefix, all] of script) {
    const start = all.findIndex(({ value }) => !WRAPPERS.test(value) && !ASSIGNMENT.test(value));
    const words = start < 0 ? [] : all.slice(start);
    const own = [...prefix, ...all.slice(0, Math.max(start, 0))].flatMap(pairOfWord);
    const program = words[0]?.value ?? '';
    diagnostics.push(...cutAtSpace([...prefix, ...all]));
    inherits ||= ['source', '.'].includes(program);
    if (program === '' || SETTERS.includes(program)) (program ? declaredBy(words) : own).forEach(assign);
    else if (program === 'unset' && words.some(({ value }) => /https?_proxy/i.test(value))) endSetting(inherits);
    else if (!PRINTERS.test(program)) runProgram(own, words);
  }
  endSetting(inherits);
  return settings;
}

/** `sudo sh -c` is the usual way to write a file that belongs to root. */
function withSubshells(text: Field): Field[] {
  const inner = (parseShell(text.value)?.commands ?? []).flatMap(({ words }) => {
    const [shell, flag, script] = words.slice(-3);
    const isScript = /(^|\/)(ba)?sh$/.test(shell?.value ?? '') && flag?.value === '-c';
    if (!isScript || !script?.value.includes('>') || script.source.slice(1, -1) !== script.value) return [];
    return textWithin(text, { value: script.value, at: script.at + 1 });
  });
  return [text, ...inner];
}

/** The texts run one after the other in one shell, as the commands of cloud-init do. Also gives the files that they write. */
export function readScript(texts: readonly Field[], label: string, file?: string): [DetectedSetting[], HostFile[]] {
  const [script, files]: [Command[], HostFile[]] = [[], []];
  for (const text of texts.flatMap(withSubshells)) {
    const { commands = [], written = [] } = parseShell(text.value) ?? {};
    const inText = (word: ShellWord): Word => ({ ...word, text });
    // A subshell's variables are its own, so only its files count.
    for (const { assignments, words } of texts.includes(text) ? commands : [])
      script.push([assignments.map(inText), words.map(inText)]);
    for (const each of written) {
      const isDerived = each.value !== each.source;
      files.push({
        name: each.path ?? '',
        text: textWithin(text, each),
        isPiece: each.appends,
        isDerived,
        isExpanded: each.isExpanded,
      });
    }
  }
  return [settingsOfCommands(script, label, file), files];
}
