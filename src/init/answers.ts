/** Getting each answer, from a flag, a person or an example, and checking it at once. */
import * as z from 'zod';
import { CaBundle } from '../core/certificates';
import { overlaps, parseEntries, parseRange, splitEntries, withUserinfo } from '../core/network';
import { proxyUrl } from '../core/props/corporate-proxy';
import { parseProps } from '../core/props/parse-props';
import * as s from '../core/props/schema';
import { capitalize, InputError } from '../core/values';
import { type Examples, type Question, type QuestionKey, QUESTIONS } from './questions';

export interface Answer {
  /** Canonical. For `ca`, the PEM. */
  readonly value: string | readonly string[];
  /** Nobody gave it. */
  readonly isExample: boolean;
}

export type Answers = Partial<Record<QuestionKey, Answer>>;

const NETWORKS: readonly QuestionKey[] = ['pods', 'services', 'machines', 'loadBalancers', 'supervisor'];

const SCHEMAS: Readonly<Record<Exclude<QuestionKey, 'ca'>, z.ZodType<string | string[]>>> = {
  name: s.label,
  httpProxy: proxyUrl,
  httpsProxy: proxyUrl,
  noProxy: s.entries,
  login: z.enum(['none', 'placeholder', 'secret']),
  pods: s.cidrs,
  services: s.cidrs,
  machines: s.cidrs,
  loadBalancers: s.ranges,
  supervisor: s.ranges,
  apiHost: s.host,
  managementAppsDomain: s.domainName,
};

function refuseOverlap(key: QuestionKey, value: Answer['value'], earlier: Answers): void {
  const rangesOf = (list: Answer['value'] = []): ReturnType<typeof parseRange>[] => [list].flat().map(parseRange);
  for (const other of ['pods', 'services'] as const) {
    const theirs = earlier[other]?.isExample ? [] : rangesOf(earlier[other]?.value);
    const clash = theirs.find((a) => rangesOf(value).some((b) => a && b && overlaps(a, b)));
    if (clash && key !== 'noProxy') throw new InputError(`That overlaps ${QUESTIONS[other].prompt}, ${clash.text}.`);
  }
}

function parseAnswer(key: QuestionKey, text: string, earlier: Answers): Answer['value'] {
  if (key === 'ca') return CaBundle.fromFile(text).pem ?? '';
  if (key.startsWith('http') && text.includes('@'))
    throw new InputError('Leave the login out of the URL. Answer the question about the login, or give --login.');
  const { props: value, faults } = parseProps(SCHEMAS[key], NETWORKS.includes(key) ? splitEntries(text) : text);
  if (value === undefined) throw new InputError(faults.map(({ message, fix }) => `${message} ${fix}`).join(' '));
  refuseOverlap(key, value, earlier);
  return value;
}

function complaintAbout(key: QuestionKey, text: string, earlier: Answers): string | undefined {
  try {
    parseAnswer(key, text, earlier);
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}

/** Less any login, and less the entries that could not be used. */
function fromShell(key: QuestionKey, answers: Answers): string | undefined {
  const { variables = [] }: Question = QUESTIONS[key];
  const value = variables.map((name) => process.env[name]).find(Boolean);
  if (value === undefined) return undefined;
  const offer = key === 'noProxy' ? parseEntries(value).join(',') : withUserinfo(value, undefined);
  return offer === answers.httpProxy?.value ? undefined : offer;
}

async function ask(key: QuestionKey, example: string, answers: Answers): Promise<string> {
  const { default: input } = await import('@inquirer/input');
  const optional = example === '' || key === 'noProxy';
  const fallback = fromShell(key, answers) ?? (optional ? undefined : example);
  const validate = (text: string): string | true =>
    (text.trim() === '' && optional) || (complaintAbout(key, text.trim(), answers) ?? true);
  try {
    return (
      await input(
        { message: `${capitalize(QUESTIONS[key].prompt)}:`, default: fallback, validate },
        { output: process.stderr },
      )
    ).trim();
  } catch (error) {
    throw (error as Error).name === 'ExitPromptError' ? new InputError('Stopped. Nothing was written.') : error;
  }
}

export async function gatherAnswers(examples: Examples, flags: Examples, interactive: boolean): Promise<Answers> {
  const answers: Answers = {};
  const flagOf = (key: QuestionKey): string => QUESTIONS[key].flag.replace(/ .*/, '');
  const complaints = (Object.keys(QUESTIONS) as QuestionKey[])
    .filter((key) => flags[key] !== undefined && !(key in examples))
    .map((key) => `${flagOf(key)}: This template has no use for it. Leave it out.`);
  for (const [key, example] of Object.entries(examples) as [QuestionKey, string][]) {
    const given = flags[key] ?? (interactive && complaints.length === 0 ? await ask(key, example, answers) : undefined);
    const text = given ?? example;
    if (text === '' && (example === '' || key === 'noProxy')) continue;
    const earlier = given === undefined ? {} : answers;
    const complaint = complaintAbout(key, text, earlier);
    if (complaint) complaints.push(`${flagOf(key)}: ${complaint}`);
    else
      answers[key] = {
        value: parseAnswer(key, text, earlier),
        isExample: flags[key] === undefined && text === example,
      };
  }
  if (complaints.length > 0) throw new InputError(complaints.join('\n'));
  return answers;
}
