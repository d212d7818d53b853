import { atLeast, type Diagnostic, formatRef, refOf, SEVERITIES, type Severity, toFinding } from '../../core/documents';
import { count, fileErrorCause, InputError, unique } from '../../core/values';
import { analyze, assertOptions, readTopologies } from '../../engine/analyze';
import { STDIN } from '../../files/disk';
import { countObjects, type Input, inventoryOf, readInput } from '../../files/input';
import { withSpans } from '../../files/spans';
import { isProxied, type ReadOptions, type Recognized, type Topology } from '../../model';
import { fleetsIn, reportUnreadable } from '../load';
import { formatGithub } from '../reports/github';
import { toSarif } from '../reports/sarif';
import { formatDiagnostic } from '../reports/text';
import { colorsFor, EXIT, note, print, printJson } from '../terminal';

interface Options extends ReadOptions {
  readonly format: 'text' | 'json' | 'sarif' | 'github';
  readonly failOn: Severity;
  readonly fix?: boolean;
}

function consequenceOf({ role, object, ref }: Recognized): string[] {
  const name = formatRef(ref);
  if (object.kind === undefined || object.kind === 'InfraEnv') return [];
  return [
    role === 'cluster'
      ? `Applying the fix to a live ${name} rolls its nodes.`
      : `Applying the fix restarts the pods of ${name}.`,
  ];
}

/** Returns the input as it is afterwards. */
async function fix(input: Input, options: ReadOptions): Promise<Input> {
  const [{ mend }, { replaceFile }] = await Promise.all([
    import('../../files/fix.js'),
    import('../../files/atomic.js'),
  ]);
  const result = mend(input, options);
  for (const [file, bytes] of result.changed) {
    try {
      replaceFile(file, bytes);
    } catch (error) {
      throw new InputError(`${file} is unchanged, as it cannot be written: ${fileErrorCause(error)}.`);
    }
    const mended = result.mended.get(file) ?? [];
    for (const line of unique(mended.map(({ rule, fix: remedy }) => `Fixed ${file} [${rule}]: ${remedy}`))) note(line);
    const objects = mended.map(({ object }) => object && formatRef(object));
    const owners = readTopologies(inventoryOf(result.input), options).filter(({ object, parts }) =>
      [object, ...parts].some((each) => objects.includes(formatRef(refOf(each)))),
    );
    for (const line of unique(owners.flatMap(consequenceOf))) note(line.replaceAll('\n', '\\n'));
  }
  return result.input;
}

function summarize(
  input: Input,
  topologies: readonly Topology[],
  inFleets: number,
  located: readonly Diagnostic[],
  acknowledged: number,
): string {
  const files = count(input.sources.length, 'file');
  const unreadable =
    input.unreadable.length > 0
      ? ` ${count(unique(input.unreadable.map(({ file }) => file)).length, 'file')} could not be read.`
      : '';
  if (topologies.length + inFleets === 0)
    return `Nothing was checked: no cluster or workload among ${count(countObjects(input), 'object')} in ${files}.${unreadable}`;
  const clusters = topologies.filter(({ role }) => role === 'cluster').length;
  const proxied = inFleets > 0 ? '' : `, ${topologies.filter(isProxied).length} with a proxy,`;
  const tally = SEVERITIES.map((severity) =>
    count(located.filter((each) => each.severity === severity).length, severity),
  );
  const fixable = located.filter((each) => each.edits?.length).length;
  return [
    `Checked ${count(clusters + inFleets, 'cluster')} and ${count(topologies.length - clusters, 'workload')}${proxied} in ${files}: `,
    located.length > 0 ? tally.join(', ') : 'nothing found',
    acknowledged > 0 ? `, ${acknowledged} acknowledged.` : '.',
    fixable > 0 ? ` --fix can mend ${fixable}.` : '',
    unreadable,
  ].join('');
}

export async function run(paths: string[], options: Options): Promise<number> {
  assertOptions(options);
  if (options.fix && paths.includes(STDIN))
    throw new InputError('--fix changes files in place, and cannot take standard input. Save it to a file first.');
  let input = readInput(paths);
  reportUnreadable(input);
  // A failed kubectl at the head of a pipe must not pass for a clean check.
  if (paths.includes(STDIN) && input.documents.length + input.unreadable.length === 0)
    throw new InputError('Nothing was read: standard input is empty. Did the command before the pipe fail?');
  if (options.fix) input = await fix(input, options);

  const { topologies, diagnostics, acknowledged } = analyze(inventoryOf(input), options);
  let located = withSpans(input, diagnostics);
  // What is still there after --fix is beyond it.
  if (options.fix) located = located.map((each) => ({ ...each, edits: undefined }));
  let inFleets = 0;
  for (const document of fleetsIn(input, paths)) {
    const fleet = (await import('../fleets.js')).checkFleet(document);
    inFleets += fleet.clusters;
    located = located.concat(fleet.diagnostics);
  }

  const findings = located.map(toFinding);
  const summary = summarize(input, topologies, inFleets, located, acknowledged);
  const colors = colorsFor(process.stdout);
  if (options.format === 'text') print([...located.map((each) => formatDiagnostic(each, colors)), summary].join('\n'));
  else note(summary);
  if (options.format === 'json') printJson({ findings });
  if (options.format === 'sarif') printJson(toSarif(findings, input.unreadable));
  if (options.format === 'github') print(formatGithub(findings, input.unreadable));
  if (input.unreadable.length > 0) return EXIT.unusable;
  return findings.some(({ severity }) => atLeast(severity, options.failOn)) ? EXIT.finding : EXIT.clean;
}
