/** A shell script as its commands in order, with what is literal worked out and all else left as a placeholder. */
import type * as bash from 'unbash' with { 'resolution-mode': 'import' };
import { countBelow, isMap, MAX_TEXT, memoize } from '../values';
import { ASSIGNMENT, type Assignment, withoutOuterQuotes } from './variables';

/** Each part of its value that only a run would tell is `${name}`. */
export type ShellWord = Omit<Assignment, 'name'>;

interface ShellCommand {
  /** Those before the program, as `NAME=value`. */
  readonly assignments: readonly ShellWord[];
  /** The program and its arguments. */
  readonly words: readonly ShellWord[];
}

/** Where a command's output goes. Without a path, it goes to a program. */
interface Target {
  readonly path?: string;
  readonly appends: boolean;
}

/** `isExpanded`: the shell fills in each variable, so the file has the name of none. */
type Printed = ShellWord & { readonly isExpanded: boolean };

interface ShellScript {
  readonly commands: ShellCommand[];
  /** What it writes with a here-document or with echo. */
  readonly written: (Printed & Target)[];
}

const COMPUTED = '${computed}';
const MAX_VALUE = 128 * 1024;
/** The fields of the parser's nodes that hold further commands. */
const BRANCHES = ['clause', 'then', 'elif', 'else', 'items', 'body', 'commands', 'command'];
export const DECLARATIONS = ['export', 'declare', 'typeset', 'readonly', 'local'];

type Variables = Map<string, string>;

function valueOfPart(part: bash.WordPart, variables: Variables): string {
  const lookUp = (name: string): string => variables.get(name) ?? `\${${name}}`;
  if (part.type === 'DoubleQuoted' || part.type === 'LocaleString') return joined(part.parts, variables);
  if (part.type === 'SimpleExpansion') return lookUp(part.text.slice(1));
  if (part.type !== 'ParameterExpansion') return 'value' in part ? part.value : COMPUTED;
  return (part.operation ?? part.index ?? part.prefix) ? COMPUTED : lookUp(part.parameter);
}

function joined(parts: readonly bash.WordPart[], variables: Variables): string {
  let value = '';
  for (const part of parts) if ((value += valueOfPart(part, variables)).length > MAX_VALUE) return COMPUTED;
  return value;
}

function wordOf(node: bash.Word | bash.Assignment, variables: Variables): ShellWord {
  const where = { source: node.text, at: node.pos };
  if (node.type === 'Word') return { ...where, value: node.parts ? joined(node.parts, variables) : node.value };
  const own = node.value.type === 'Word' && !node.index ? wordOf(node.value, variables).value : COMPUTED;
  return { ...where, value: `${node.name}=${node.append ? (variables.get(node.name) ?? COMPUTED) : ''}${own}` };
}

function commandOf(node: bash.Command, variables: Variables): ShellCommand {
  const assign = (word: ShellWord): ShellWord => {
    const [, name, value = ''] = ASSIGNMENT.exec(word.value) ?? [];
    if (name) variables.set(name, value.length > MAX_VALUE ? COMPUTED : value);
    return word;
  };
  const prefix = node.prefix.filter((each) => each.type === 'Assignment');
  if (!node.name) return { assignments: prefix.map((each) => assign(wordOf(each, variables))), words: [] };
  const words = [node.name, ...node.args].map((each) => wordOf(each, variables));
  const assignments = prefix.map((each) => wordOf(each, variables));
  if (DECLARATIONS.includes(node.name.value)) words.forEach(assign);
  if (['unset', 'read'].includes(node.name.value)) for (const { value } of words) variables.delete(value);
  return { assignments, words };
}

function printedBy({ words }: ShellCommand, { redirects }: bash.Command, variables: Variables): Printed[] {
  const document = redirects.find((each) => each.type === 'HereDoc');
  if (document) {
    const { text, parts, pos } = document.body;
    const isExpanded = parts !== undefined && !/\\\$\{?\w*proxy/i.test(text);
    return [{ source: text, at: pos, value: parts ? joined(parts, variables) : text, isExpanded }];
  }
  const [program, first, ...rest] = words.filter(({ value }) => !/^(-[en]+|sudo|RUN)$/.test(value));
  if (!first || !['echo', 'printf'].includes(program?.value ?? '')) return [];
  const line = (start: ShellWord, more: readonly ShellWord[] = []): Printed => ({
    ...withoutOuterQuotes(start.source, start.at),
    value: [start, ...more].map((word) => word.value.replaceAll('\\n', '\n')).join(' '),
    isExpanded: !/^'[^']*\$|\\\$/.test(start.source),
  });
  if (first.value === '%s\\n') return rest.map((word) => line(word));
  return first.value.includes('%s') ? [] : [line(first, rest)];
}

function targetOfTee({ words }: ShellCommand): Target | undefined {
  const values = words.map(({ value }) => value);
  const teed = values.includes('tee') ? values.slice(values.indexOf('tee') + 1) : [];
  if (teed.length === 0) return undefined;
  return { path: teed.find((value) => !value.startsWith('-')), appends: teed.some((value) => /^--?a/.test(value)) };
}

function targetOf(all: readonly bash.Redirection[], variables: Variables): Target | undefined {
  const redirect = all.find((each) => each.type === 'Redirect' && /^>>?$/.test(each.operator) && !each.descriptor);
  const path = redirect?.type === 'Redirect' && redirect.target && wordOf(redirect.target, variables).value;
  return path && !path.startsWith('/dev/') ? { path, appends: redirect.operator === '>>' } : undefined;
}

function parseLines(text: string): ShellScript | undefined {
  // The parser's tree takes many times the text.
  if (text.length > MAX_TEXT) return undefined;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- few runs need it
  const { parse } = require('unbash') as typeof bash;
  const { commands, written }: ShellScript = { commands: [], written: [] };
  const variables: Variables = new Map();

  const runPipeline = (nodes: readonly bash.Command[], outer: Target | undefined): void => {
    let [printed, target, isDocument]: [Printed[], Target | undefined, boolean] = [[], outer, false];
    for (const node of nodes) {
      const command = commandOf(node, variables);
      commands.push(command);
      if (printed.length === 0) printed = printedBy(command, node, variables);
      target = targetOfTee(command) ?? targetOf(node.redirects, variables) ?? target;
      isDocument ||= node.redirects.some(({ type }) => type === 'HereDoc');
    }
    const appends = target?.appends === true || printed.length > 1;
    if (target ?? isDocument) for (const each of printed) written.push({ ...each, ...target, appends });
  };
  const visit = (value: unknown, target: Target | undefined): void => {
    if (Array.isArray(value)) return value.forEach((each) => visit(each, target));
    if (!isMap(value)) return;
    const node = value as unknown as bash.SyntaxNode;
    if (node.type === 'Command') return runPipeline([node], target);
    if (node.type === 'Pipeline' && node.commands.every((each) => each.type === 'Command'))
      return runPipeline(node.commands, target);
    if (node.type === 'For') variables.delete(node.name.value);
    // A group of commands is redirected, or piped into tee.
    const last = node.type === 'Pipeline' ? node.commands.at(-1) : undefined;
    const teed = last?.type === 'Command' ? targetOfTee(commandOf(last, variables)) : undefined;
    const own = node.type === 'Redirected' ? targetOf(node.redirects, variables) : teed;
    for (const key of BRANCHES) visit(value[key], own ? { ...own, appends: true } : target);
  };

  const script = parse(text);
  if (script.errors?.length) return undefined;
  visit(script.commands, undefined);
  return { commands, written };
}

/** Every branch and function counts as run, where it stands. Nothing, if the text is too long or is no script. */
export const parseShell = memoize((text): ShellScript | undefined => {
  const script = parseLines(text.replace(/\r\n?/g, '\n'));
  if (!script || !text.includes('\r\n')) return script;
  // A Windows checkout has a CR at the end of each line, which Git takes off again for Linux.
  const breaks = [...text.matchAll(/\r\n/g)].map(({ index }, count) => index - count);
  const moved = <T extends ShellWord>(word: T): T => {
    const at = word.at + countBelow(breaks, word.at);
    const end = word.at + word.source.length;
    const source = text.slice(at, end + countBelow(breaks, end));
    return { ...word, at, source, value: word.value === word.source ? source : word.value };
  };
  const commands = script.commands.map((own) => ({
    assignments: own.assignments.map(moved),
    words: own.words.map(moved),
  }));
  return { commands, written: script.written.map(moved) };
}, 8);
