import { analyzeTopologies, assertOptions, isUnrelatedToProxy } from '../audit/analyze';
import { readTopologies } from '../audit/read';
import { atLeast, type Manifest, rootOf, type Severity, type SourceInfo, toFinding } from '../core/documents';
import { InputError, printable } from '../core/values';
import { STDIN } from '../files/disk';
import { type Input, type InputOptions, inventoryOf } from '../files/input';
import { withSpans } from '../files/spans';
import { fleetsIn, readRun, refuseEmptyFolders, reportUnreadable } from '../fleet/load';
import { isLive, type ReadOptions } from '../model';
import { providerOf } from '../platforms';
import { EXIT, note, print, printJson } from '../terminal';
import { formatDiagnostics } from '../terminal/findings';
import { isLong, wrap } from '../terminal/layout';
import { fileFindings } from './file-findings';
import {
  checkedNothing,
  formatGithub,
  isNotChecked,
  type Run,
  summarize,
  summarizeUnchecked,
  toSarif,
} from './reports';

interface Options extends ReadOptions, InputOptions {
  readonly format: 'text' | 'json' | 'sarif' | 'github';
  readonly failOn: Severity;
  readonly fix?: boolean;
  readonly dryRun?: boolean;
  readonly verbose?: boolean;
}

/** A controller of Cluster API is judged with the clusters of the fleet files beside it. */
async function neighboursOf(input: Input): Promise<Map<Manifest, SourceInfo>> {
  const fleets = fleetsIn(input);
  if (fleets.length === 0 || ![...input.origins.keys()].some(providerOf)) return new Map();
  return new Map(fleets.flatMap((await import('../fleet/loaded.js')).clusterObjects));
}

async function checkInput(input: Input, options: Options, neighbours: Map<Manifest, SourceInfo>): Promise<Run> {
  const inventory = inventoryOf(input, neighbours);
  const own = readTopologies(inventory, options).filter(({ object }) => !neighbours.has(rootOf(object)));
  const analysis = analyzeTopologies(own, options);
  const fleets = fleetsIn(input);
  const ofFiles = fileFindings(input, analysis);
  let diagnostics = [...withSpans(input, analysis.diagnostics), ...ofFiles.diagnostics];
  if (own.some(({ object }) => isLive(object))) {
    const { outagesIn } = await import('../egress/log/dump.js');
    diagnostics.unshift(...outagesIn({ input, inventory, topologies: own }));
  }
  // What is still there after --fix is beyond it.
  if (options.fix && !options.dryRun) diagnostics = diagnostics.map((each) => ({ ...each, edits: undefined }));
  let [inFleets, unknown] = [0, analysis.unknown];
  for (const document of fleets) {
    const fleet = (await import('../fleet/loaded.js')).checkFleet(document, options);
    inFleets += fleet.clusters;
    unknown += fleet.unknown;
    diagnostics = diagnostics.concat(fleet.diagnostics);
  }
  const topologies = analysis.topologies.filter((each) => !isUnrelatedToProxy(each, inventory));
  const acknowledged = analysis.acknowledged + ofFiles.acknowledged;
  return { input, topologies, diagnostics, unknown, inFleets, acknowledged };
}

export async function run(paths: string[], options: Options): Promise<number> {
  const { fix, dryRun, format, failOn } = options;
  assertOptions(options);
  if (dryRun && !fix) throw new InputError('--dry-run shows what --fix would do. Give both.');
  if (fix && !dryRun && paths.includes(STDIN))
    throw new InputError('--fix changes files in place, and cannot take standard input. Save it to a file first.');
  const read = readRun(paths, options);
  reportUnreadable(read);
  if (read.unreadable.length + read.documents.length === 0) refuseEmptyFolders(paths);
  const neighbours = await neighboursOf(read);
  const fixed = fix ? await (await import('./fix.js')).fixFiles(read, { ...options, neighbours }) : undefined;
  const { input, isWhole } = fixed ?? { input: read, isWhole: true };
  const result = await checkInput(input, options, neighbours);
  // Programs get every finding, and so does a reader whose run may fail for one.
  const isListed = options.verbose === true || failOn === 'info' || format === 'json' || format === 'sarif';
  const diagnostics = result.diagnostics.filter((each) => isListed || !isNotChecked(each));
  const lines = [summarize({ ...result, diagnostics }), ...summarizeUnchecked(result, isListed)];
  if (format === 'text') {
    const [findings, summary] = [formatDiagnostics(diagnostics, process.stdout), lines.flatMap((line) => wrap(line))];
    print([...(isLong(findings) ? [...wrap(lines[0] ?? ''), ''] : []), ...findings, ...summary].join('\n'));
  } else lines.map(printable).forEach(note);
  if (format === 'github') print(formatGithub(diagnostics, input.unreadable));
  if (format === 'json') printJson({ findings: diagnostics.map(toFinding) });
  if (format === 'sarif') printJson(toSarif(diagnostics, input.unreadable));
  if (input.unreadable.length > 0 || !isWhole) return EXIT.unusable;
  if (failOn === 'info' && checkedNothing(result)) return EXIT.finding;
  return diagnostics.some(({ severity }) => atLeast(severity, failOn)) ? EXIT.finding : EXIT.clean;
}
