/** The summary of `check`, and its reports for GitHub and in SARIF. */
import { createHash } from 'node:crypto';
import { isAbsolute, join, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Analysis } from '../audit/analyze';
import { RULE_DESCRIPTIONS } from '../audit/rules';
import { type Diagnostic, formatSpan, messageKey, SEVERITIES, toFinding } from '../core/documents/diagnostic';
import { FILE_KIND, formatRef } from '../core/documents/manifest';
import { count, groupBy, printable, unique } from '../core/values';
import { countObjects, type Input } from '../files/input';
import { isProxied, type Topology } from '../model';
import { PACKAGE, PACKAGE_ROOT } from '../terminal/package-info';
import { proxySettingIn } from '../core/environment';
import type { ParsedFile } from '../files/parse';
import { chartOf } from '../files/skipped';
import { notJudged } from '../model/rules';

export interface Run extends Analysis {
  readonly input: Input;
  /** How many clusters come from fleet files. They are not among the topologies. */
  readonly inFleets: number;
}

export function checkedNothing({ topologies, inFleets }: Run): boolean {
  return topologies.length + inFleets === 0;
}

/** A text that is past a limit is rare, and has a fix of its own. */
export function isNotChecked({ rule, id }: Diagnostic): boolean {
  return rule === notJudged.id && id !== 'too-large';
}

const MAX_NAMED = 3;

function someOf(names: readonly string[], most = MAX_NAMED): string {
  const more = names.length > most ? ` and ${names.length - most} more` : '';
  return names.length > 0 ? ` (${names.slice(0, most).join(', ')}${more})` : '';
}

/** One line for all that was not checked, with the advice that fits it. `isListed`: the report has the details. */
export function summarizeUnchecked({ input, diagnostics, unknown }: Run, isListed: boolean): string[] {
  const details = diagnostics.filter(isNotChecked);
  const unread = new Set(details.flatMap(({ place, span }) => (place ? [] : span?.file)));
  const files = input.files.filter(({ source }) => unread.has(source.name));
  const [templates, others] = [files.filter((each) => each.isTemplate), files.filter((each) => !each.isTemplate)];
  const tests = input.files.flatMap(({ testPath }) => testPath ?? []);
  // A file that only passes a variable on has no value that could be wrong.
  const withValues = (some: readonly ParsedFile[]): string =>
    someOf(some.flatMap(({ source }) => (proxySettingIn(source.text, 'literal') === undefined ? [] : source.name)));
  const how = templates.some(({ source }) => chartOf(source.name) !== undefined) ? ' (helm template for a chart)' : '';
  const parts = [
    tests.length > 0 && count(tests.length, 'test file') + someOf(unique(tests), isListed ? Infinity : MAX_NAMED),
    templates.length > 0 && count(templates.length, 'template') + withValues(templates),
    others.length > 0 && `${count(others.length, 'unsupported or invalid file')}${withValues(others)}`,
    unknown > 0 && `${count(unknown, 'route or setting', 'routes or settings')} that the input does not show in full`,
  ].filter(Boolean);
  const advice = [
    tests.length > 0 && 'To check test files, name their path.',
    templates.length > 0 && `Render the templates${how}, and check the result.`,
    unknown > 0 && 'Run explain to see what is missing.',
    !isListed && (details.length > 0 || unique(tests).length > MAX_NAMED) && 'Add --verbose for the details.',
  ].filter(Boolean);
  return parts.length > 0 ? [[`Not checked: ${parts.join('; ')}.`, ...advice].join(' ')] : [];
}

/** What was checked, and how many findings the report has. */
export function summarize(run: Run): string {
  const { input, topologies, diagnostics, acknowledged, inFleets } = run;
  const read = input.files.filter(({ source, unread, testPath }) => !source.isIncidental && !unread && !testPath);
  const files = count(read.length, 'file');
  const unread = unique(input.unreadable.map(({ span }) => span?.file)).length;
  const unreadable = unread > 0 ? ` ${count(unread, 'file')} could not be read.` : '';
  if (checkedNothing(run))
    return `Nothing was checked: no cluster, workload or proxy setting among ${count(countObjects(input), 'object')} in ${files}.${unreadable}`;
  const having = (role: Topology['role']): Topology[] => topologies.filter((each) => each.role === role);
  const others = having('settings').reduce((sum, { settings }) => sum + settings.length, 0);
  const objects = topologies.filter(({ role }) => role !== 'settings');
  const unseen = objects.filter((each) => !isProxied(each) && each.gaps?.length).length;
  const proxied = `, ${objects.filter(isProxied).length} with a proxy${unseen > 0 ? ` and ${unseen} unknown` : ''},`;
  const checked = [
    objects.length + inFleets > 0 &&
      `${count(having('cluster').length + inFleets, 'cluster')} and ${count(having('workload').length, 'workload')}${inFleets > 0 ? '' : proxied}`,
    others > 0 && count(others, objects.length + inFleets > 0 ? 'other setting' : 'proxy setting'),
  ];
  const bySeverity = groupBy(diagnostics, ({ severity }) => severity);
  const tally = SEVERITIES.map((severity) => count(bySeverity.get(severity)?.length ?? 0, severity));
  const fixable = diagnostics.filter(({ edits }) => edits?.length).length;
  return [
    `Checked ${checked.filter(Boolean).join(' and ')} in ${files}: `,
    diagnostics.length > 0 ? tally.join(', ') : 'nothing found',
    acknowledged > 0 ? `, ${acknowledged} acknowledged.` : '.',
    fixable > 0 ? ` --fix can correct ${fixable}.` : '',
    unreadable,
  ].join('');
}

function annotation(command: string, properties: Record<string, string | number | undefined>, lines: string[]): string {
  const escapeData = (text: string): string => printable(text).replaceAll('%', '%25');
  const pairs = Object.entries(properties).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${escapeData(String(value)).replaceAll(':', '%3A').replaceAll(',', '%2C')}`,
  );
  return `::${command} ${pairs.join(',')}::${lines.map(escapeData).join('%0A')}\n`;
}

/** Workflow commands, which GitHub Actions shows on the lines of a pull request. */
export function formatGithub(diagnostics: readonly Diagnostic[], unreadable: readonly Diagnostic[]): string {
  const errors = unreadable.map(({ span, rule, message, fix }) => {
    const lines = [`${message} ${fix}`, `At ${span && formatSpan(span)}`];
    return annotation('error', { file: span?.file, line: span?.line, title: rule }, lines);
  });
  const findings = diagnostics.map((diagnostic) => {
    const { severity, file = '', line, column, rule, message, fix, object } = toFinding(diagnostic);
    // The job's log shows only the message, and a pull request only the first ten annotations.
    const where = `At ${formatSpan({ file, line, column })}${object.kind === FILE_KIND ? '' : `, in ${formatRef(object)}`}`;
    const command = severity === 'info' ? 'notice' : severity;
    return annotation(command, { file, line, col: column, title: rule }, [message, `Fix: ${fix}`, where]);
  });
  return [...errors, ...findings].join('');
}

function physicalLocation(file: string, startLine = 1, startColumn = 1): unknown {
  const uri = isAbsolute(file) ? pathToFileURL(file).href : file.split(sep).map(encodeURIComponent).join('/');
  const region = { startLine, startColumn, endLine: startLine, endColumn: startColumn + 1 };
  return { artifactLocation: { uri }, region };
}

/** In a SARIF message, brackets followed by parentheses make a link. */
function plain(text: string): { text: string } {
  return { text: text.replace(/\[([^[\]]*)\]\(/g, '\\[$1\\](') };
}

export function toSarif(diagnostics: readonly Diagnostic[], unreadable: readonly Diagnostic[]): unknown {
  // The package has no public address, so the links are to its own copy unless the user has published one.
  const given = process.env.CDK8S_NOPROXY_MANUAL ?? '';
  const manual = URL.canParse(given) ? new URL(given) : pathToFileURL(join(PACKAGE_ROOT, 'docs'));
  const rules = RULE_DESCRIPTIONS.map(({ id, summary, remedy }) => ({
    id,
    shortDescription: { text: summary },
    fullDescription: { text: `${summary} ${remedy}` },
    help: { text: remedy },
    helpUri: `${manual.href.replace(/\/$/, '')}/rules.md#${id}`,
  }));
  const counts = new Map<string, number>();
  // GitHub follows a finding from commit to commit by this, so it holds no line number and no wording. Equal ones are numbered.
  const fingerprintOf = (...parts: unknown[]): string => {
    const hash = createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16);
    counts.set(hash, (counts.get(hash) ?? 0) + 1);
    return `${hash}:${counts.get(hash)}`;
  };
  const results = diagnostics.map((diagnostic) => {
    const { rule, severity, message, fix, object, path, file = '', line, column } = toFinding(diagnostic);
    const name = formatRef(object);
    const logicalLocations = [{ name, kind: 'resource' }];
    return {
      ruleId: rule,
      ruleIndex: rules.findIndex(({ id }) => id === rule),
      level: severity === 'info' ? 'note' : severity,
      message: plain(`${message} Fix: ${fix}`),
      partialFingerprints: { primaryLocationLineHash: fingerprintOf(file, name, path, messageKey(diagnostic)) },
      locations: [{ physicalLocation: physicalLocation(file, line, column), logicalLocations }],
    };
  });
  const toolExecutionNotifications = unreadable.map(({ span, message, fix }) => ({
    level: 'error',
    message: plain(`${message} ${fix}`),
    locations: [{ physicalLocation: physicalLocation(span?.file ?? '', span?.line) }],
  }));
  const tool = { driver: { name: PACKAGE.name, version: PACKAGE.version, rules } };
  const invocations = [{ executionSuccessful: unreadable.length === 0, toolExecutionNotifications }];
  const runs = [{ tool, invocations, columnKind: 'utf16CodeUnits', results }];
  return { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs };
}
