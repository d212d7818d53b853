/** The settings of a shell script or a Dockerfile: its literal assignments, and the flags of its commands. */
import type { Diagnostic, Field } from '../../../core/documents';
import { ASSIGNMENT, DECLARATIONS, parseShell, type ShellWord, withoutOuterQuotes } from '../../../core/environment';
import { hasPlaceholder } from '../../../core/values';
import type { DetectedSetting } from '../../../model';
import { textWithin } from '../../../model/reading';
import { type Group, settingsIn } from './group';
import { helmSettings } from './helm-flags';
import { ENTRY, meaningOf } from './names';
import { type Pair, pairOfAssignment, pairOfWord, pairsInWords, type Word } from './pairs';

/** A file that a script writes, or a piece of one. */
export interface HostFile {
  readonly name: string;
  readonly text: Field;
  readonly isPiece?: boolean;
  /** The shell filled something in, so it cannot be edited. */
  readonly isDerived?: boolean;
}

/** These pass their assignments on to the command after them. */
const WRAPPERS = ['env', 'sudo', 'RUN'];
const SETTERS = [...DECLARATIONS, 'ENV', 'ARG', 'setenv'];

/** Their arguments are text, and set nothing. */
const PRINTERS = /^(echo|printf|sed|grep|egrep|awk|log\w*|info|warn\w*|error|die|\[\[?|test|alias)$/;

function audienceOf(line: string): DetectedSetting['audience'] {
  if (/\b(kubectl|oc) .*\b(set env|run)\b/.test(line)) return 'pods';
  if (/\bminikube\b.*--docker-env|\bk3d\b/.test(line)) return 'service';
  return /\b(docker|podman|nerdctl) .*\b(run|build|create)\b/.test(line) && !/--net(work)?[= ]host/.test(line)
    ? 'containers'
    : 'unknown';
}

/** `ENV NAME value` has no `=`. */
function declaredBy([program, name, value, ...rest]: readonly Word[]): Pair[] {
  if (!program || !name || !value || name.value.includes('=') || DECLARATIONS.includes(program.value))
    return [name, value, ...rest].flatMap((word) => (word ? pairOfWord(word) : []));
  return [
    pairOfAssignment(value.text, {
      name: name.value,
      value: value.value,
      ...withoutOuterQuotes(value.source, value.at),
    }),
  ];
}

/** `export NO_PROXY=a, b` exports a list of one, and fails on the rest. */
function cutAtSpace(words: readonly Word[]): Diagnostic[] {
  return words.flatMap((word, index): Diagnostic[] => {
    const [next = ''] = words[index + 1]?.value.split(',') ?? [];
    const [pair] = /^no_proxy=.*,$/i.test(word.value) && ENTRY.test(next) ? pairOfWord(word) : [];
    const message = `A space outside quotes ends ${pair?.name}, so the shell takes the rest of the list for something else.`;
    return pair
      ? [
          {
            rule: 'file-syntax',
            id: 'space-ends-list',
            data: { variable: pair.name },
            severity: 'error',
            message,
            fix: 'Remove the spaces.',
            place: pair.place,
          },
        ]
      : [];
  });
}

/** Takes a script's commands in their order, and keeps the proxy variables that are set. */
class Shell {
  readonly settings: DetectedSetting[] = [];
  private variables = new Map<string, Pair>();
  /** What has run under them, and what is wrong with how they are written. */
  private commands: string[] = [];
  private diagnostics: Diagnostic[] = [];
  /** Another file was sourced, and may have set anything. */
  private inherits = false;

  constructor(
    private readonly label: string,
    private readonly file?: string,
  ) {}

  run(prefix: readonly Word[], all: readonly Word[]): void {
    const start = all.findIndex(
      ({ value }) => !WRAPPERS.includes(value) && !ASSIGNMENT.test(value) && !value.startsWith('-'),
    );
    const words = start < 0 ? [] : all.slice(start);
    const own = [...prefix, ...all.slice(0, Math.max(start, 0))].flatMap(pairOfWord);
    const program = words[0]?.value ?? '';
    this.diagnostics.push(...cutAtSpace([...prefix, ...all]));
    this.inherits ||= ['source', '.'].includes(program);
    if (program === '' || SETTERS.includes(program))
      for (const pair of program ? declaredBy(words) : own) this.assign(pair);
    else if (program === 'unset' && words.some(({ value }) => /https?_proxy/i.test(value))) this.close();
    else if (!PRINTERS.test(program)) this.runProgram(own, words);
  }

  /** Ends the setting that the variables make. */
  close(isPartial = this.inherits): void {
    const { commands, diagnostics } = this;
    this.add([...this.variables.values()], { audience: 'shell', commands, diagnostics, isPartial });
    [this.variables, this.commands, this.diagnostics] = [new Map<string, Pair>(), [], []];
  }

  private get nextId(): string {
    return `${this.label} ${this.settings.length}`;
  }

  private add(pairs: readonly Pair[], rest: Omit<Group, 'id' | 'label' | 'pairs'>, isEnvironment = true): void {
    this.settings.push(
      ...settingsIn({ id: this.nextId, label: this.label, file: this.file, pairs, ...rest }, isEnvironment),
    );
  }

  private assign(pair: Pair): void {
    const purpose = meaningOf(pair.name)?.purpose;
    if (!purpose) return;
    const old = this.variables.get(pair.name)?.value;
    // Another branch, or a later step, has a proxy of its own.
    if (old && !pair.value?.includes(old) && (purpose !== 'list' || !hasPlaceholder(old))) this.close(true);
    this.variables.set(pair.name, pair);
  }

  /** `own` are the assignments before it. */
  private runProgram(own: readonly Pair[], words: readonly Word[]): void {
    const line = words.map(({ value }) => value).join(' ');
    if (own.some(({ name }) => meaningOf(name)))
      this.add([...this.variables.values(), ...own], {
        audience: 'shell',
        commands: [line],
        isPartial: this.inherits,
        isForOneCommand: true,
      });
    else if (this.variables.size > 0)
      this.commands.push([...own.map(({ name, value }) => `${name}=${value}`), line].join(' '));
    if (!/prox/i.test(line)) return;
    if (/^(\S*[/.]|\S+ )?helm3? /.test(line)) this.settings.push(...helmSettings(words, this.nextId));
    else this.add(pairsInWords(words.slice(1)), { audience: audienceOf(line), commands: [line] }, false);
  }
}

/** The texts run one after the other in one shell, as the commands of cloud-init do. */
export function readScript(
  texts: readonly Field[],
  label: string,
  file?: string,
): { settings: DetectedSetting[]; written: HostFile[] } {
  const shell = new Shell(label, file);
  const written = texts.flatMap((text): HostFile[] => {
    const { commands = [], written: own = [] } = parseShell(text.value) ?? {};
    const inText = (word: ShellWord): Word => ({ ...word, text });
    for (const { assignments, words } of commands) shell.run(assignments.map(inText), words.map(inText));
    return own.map((each) => ({
      name: each.path ?? '',
      text: textWithin(text, each),
      isPiece: each.appends,
      isDerived: each.value !== each.source,
    }));
  });
  shell.close();
  return { settings: shell.settings, written };
}
