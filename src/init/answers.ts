/** Getting each answer, from a flag, a person or an example, and checking it at once. */
import * as z from 'zod';
import { CaBundle } from '../core/certificates';
import { errorsIn } from '../core/documents';
import { type Cidr, overlaps, parseEntries, parseRange, splitEntries, withUserinfo } from '../core/network';
import { CorporateProxy, type CorporateProxyProps, proxyUrl } from '../core/props/corporate-proxy';
import { parseProps } from '../core/props/parse-props';
import * as s from '../core/props/schema';
import { capitalize, InputError, withoutNulls } from '../core/values';
import { generateCluster } from '../generate/recipes';
import { CLUSTER_KINDS, STARTER_EXAMPLES } from '../platforms/generators';
import { type QuestionKey, QUESTIONS, type TemplateName } from './questions';

export interface Answer {
  /** Canonical. For `ca`, the PEM. */
  readonly value: string | readonly string[];
  /** Nobody gave it. */
  readonly isExample: boolean;
}

export type Answers = Partial<Record<QuestionKey, Answer>>;
export type Flags = Partial<Record<QuestionKey, string>>;

const NETWORKS = { pods: s.cidrs, services: s.cidrs, machines: s.cidrs, loadBalancers: s.ranges, supervisor: s.ranges };

const SCHEMAS: Readonly<Record<Exclude<QuestionKey, 'ca'>, z.ZodType<string | string[]>>> = {
  name: s.label,
  httpProxy: proxyUrl,
  httpsProxy: proxyUrl,
  noProxy: s.entries,
  login: z.enum(['none', 'placeholder', 'secret']),
  ...NETWORKS,
  apiHost: s.host,
  managementAppsDomain: s.domainName,
};

/** The shell's variables that hold a likely answer. */
const VARIABLES: Partial<Record<QuestionKey, readonly string[]>> = {
  httpProxy: ['http_proxy', 'HTTP_PROXY', 'https_proxy', 'HTTPS_PROXY'],
  httpsProxy: ['https_proxy', 'HTTPS_PROXY'],
  noProxy: ['no_proxy', 'NO_PROXY'],
};

const rangesOf = (list: Answer['value'] = []): Cidr[] => [list].flat().flatMap((each) => parseRange(each) ?? []);

function parseAnswer(key: QuestionKey, text: string, earlier: Answers): { value: Answer['value'] } | { error: string } {
  try {
    if (key === 'ca') return { value: CaBundle.fromFile(text).pem ?? '' };
    if (key.startsWith('http') && text.includes('@'))
      return {
        error: 'Remove the login from the URL, so that it stays out of Git. Use --login placeholder or secret.',
      };
    const { props: value, faults } = parseProps(SCHEMAS[key], key in NETWORKS ? splitEntries(text) : text);
    if (value === undefined) return { error: faults.map(({ message, fix }) => `${message} ${fix}`).join(' ') };
    for (const other of ['pods', 'services'] as const) {
      const theirs = key === 'noProxy' || earlier[other]?.isExample ? [] : rangesOf(earlier[other]?.value);
      const clash = theirs.find((a) => rangesOf(value).some((b) => overlaps(a, b)));
      if (clash) return { error: `That overlaps ${QUESTIONS[other].prompt}, ${clash.text}.` };
    }
    return { value };
  } catch (error) {
    if (error instanceof InputError) return { error: error.message };
    throw error;
  }
}

/** Without a `fallback` it may be left out. */
async function ask(key: QuestionKey, fallback: string | undefined, answers: Answers): Promise<string> {
  const { default: input } = await import('@inquirer/input');
  const validate = (text: string): string | true => {
    if (text.trim() === '' && fallback === undefined) return true;
    const parsed = parseAnswer(key, text.trim(), answers);
    return 'value' in parsed || parsed.error;
  };
  // The shell's value is offered less any login, and less the entries that could not be used.
  const inShell = VARIABLES[key]?.map((name) => process.env[name]).find(Boolean);
  const usable = inShell && (key === 'noProxy' ? parseEntries(inShell).join(',') : withUserinfo(inShell, undefined));
  const offer = usable === answers.httpProxy?.value ? undefined : usable;
  const question = { message: `${capitalize(QUESTIONS[key].prompt)}:`, default: offer ?? fallback };
  const answer = await input({ ...question, validate }, { output: process.stderr }).catch((error: Error) => {
    throw error.name === 'ExitPromptError' ? new InputError('Stopped. Nothing was written.') : error;
  });
  return answer.trim();
}

export async function gatherAnswers(template: TemplateName, flags: Flags, interactive: boolean): Promise<Answers> {
  const examples: Flags = STARTER_EXAMPLES[template];
  const answers: Answers = {};
  const flagOf = (key: QuestionKey): string => QUESTIONS[key].flag.replace(/ .*/, '');
  const errors = (Object.keys(QUESTIONS) as QuestionKey[])
    .filter((key) => flags[key] !== undefined && !(key in examples))
    .map((key) => `${flagOf(key)}: This template does not use that flag. Remove it.`);
  for (const [key, example] of Object.entries(examples) as [QuestionKey, string][]) {
    const isOptional = example === '' || key === 'noProxy';
    const mayAsk = interactive && errors.length === 0;
    const given = flags[key] ?? (mayAsk ? await ask(key, isOptional ? undefined : example, answers) : undefined);
    const text = given ?? example;
    if (text === '' && isOptional) continue;
    const parsed = parseAnswer(key, text, given === undefined ? {} : answers);
    if ('error' in parsed) errors.push(`${flagOf(key)}: ${parsed.error}`);
    else answers[key] = { ...parsed, isExample: flags[key] === undefined && text === example };
  }
  if (errors.length > 0) throw new InputError(errors.join('\n'));
  if (template !== 'workload') validateTogether(KINDS[template], answers);
  return answers;
}

const KINDS = { 'hosted-cluster': 'HostedCluster', vks: 'VksCluster', kubeadm: 'KubeadmCluster' } as const;

/** Answers that are right one by one may still clash with each other, or with an example. A starter must synthesize. */
function validateTogether(kind: keyof typeof CLUSTER_KINDS, answers: Answers): void {
  const { name, httpProxy, httpsProxy, noProxy, ca, login, apiHost, managementAppsDomain, ...network } =
    Object.fromEntries(Object.entries(answers).map(([key, { value }]) => [key, value]));
  if (login === 'secret' && kind !== 'KubeadmCluster')
    throw new InputError(`--login: A ${kind} cannot read a login from a Secret. Use --login placeholder.`);
  const proxy = new CorporateProxy(
    withoutNulls({ httpProxy, httpsProxy, noProxy, trustedCa: ca && CaBundle.fromPem(ca) }) as CorporateProxyProps,
  );
  const own = { name, proxy, network, managementAppsDomain, apiServer: apiHost && { host: apiHost } };
  const { diagnostics } = generateCluster(kind, withoutNulls({ ...CLUSTER_KINDS[kind].fallbackProps, ...own }));
  const lines = errorsIn(diagnostics).map(({ message, fix }) => `\n  - ${message} ${fix}`);
  if (lines.length > 0)
    throw new InputError(`These answers do not work together, so nothing was written:${lines.join('')}`);
}
