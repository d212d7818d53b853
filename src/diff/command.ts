import { assertOptions } from '../audit/analyze';
import { formatRef } from '../core/documents';
import { count, groupBy, InputError } from '../core/values';
import { STDIN } from '../files/disk';
import type { InputOptions } from '../files/input';
import { loadObjects, refuseEmptyFolders } from '../fleet/load';
import type { Impact, ReadOptions } from '../model';
import { type Colors, colorsFor, EXIT, print, printJson } from '../terminal';
import { escapeMarkdown, isLong, markdownTable, wrap } from '../terminal/layout';
import { type Change, diffManifests, impactRank } from '.';

interface Options extends ReadOptions, InputOptions {
  readonly format: 'text' | 'json' | 'markdown';
  readonly failOn?: Impact;
}

export async function run(oldPath: string, newPath: string, options: Options): Promise<number> {
  const { format, failOn } = options;
  assertOptions(options);
  if (oldPath === STDIN && newPath === STDIN) throw new InputError('Only one side can be standard input.');
  const [before, after] = [await loadObjects([oldPath], true, options), await loadObjects([newPath], true, options)];
  // Before the first synth the old folder is rightly empty.
  refuseEmptyFolders([newPath]);
  const changes = diffManifests(before.inventory, after.inventory, options);
  if (format === 'json') printJson({ changes });
  else print(format === 'text' ? changesAsText(changes, colorsFor(process.stdout)) : changesAsMarkdown(changes));
  return failOn && changes.some(({ impact }) => impactRank(impact) >= impactRank(failOn)) ? EXIT.finding : EXIT.clean;
}

function detailsOf({
  entries,
  routes,
  certificates,
  proxies,
  findings,
}: Change): (readonly [sign: string, text: string])[] {
  const certificate = ({ name, expires }: Change['certificates']['added'][number]): string =>
    `certificate "${name}", valid until ${expires}`;
  return [
    ...findings.map(
      ({ severity, rule, message, fix }) => ['!', `${severity} [${rule}]: ${message} Fix: ${fix}`] as const,
    ),
    ...proxies.map(({ field, from = 'none', to = 'none' }) => ['>', `${field}: was ${from}, now ${to}`] as const),
    ...entries.added.map((entry) => ['+', entry] as const),
    ...entries.removed.map((entry) => ['-', entry] as const),
    ...certificates.added.map((each) => ['+', certificate(each)] as const),
    ...certificates.removed.map((each) => ['-', certificate(each)] as const),
    ...routes.map(({ route, from, to }) => ['~', `${route}: was ${from}, now ${to}`] as const),
  ];
}

function titleOf({ object, file }: Change): string {
  return file === undefined ? formatRef(object) : `${formatRef(object)} in ${file}`;
}

function summarizeChanges(changes: readonly Change[]): string {
  if (changes.length === 0) return 'No changes.';
  const impacts = [...groupBy(changes, ({ impact }) => impact)].map(([impact, group]) => `${group.length} ${impact}`);
  const nodes = changes.flatMap(({ pools }) => pools).reduce((sum, { replicas = 0 }) => sum + replicas, 0);
  const errors = changes.flatMap(({ findings }) => findings).filter(({ severity }) => severity === 'error').length;
  return `${count(changes.length, 'change')}: ${impacts.join(', ')}.${errors > 0 ? ` ${count(errors, 'new error')}.` : ''}${nodes > 0 ? ` ${count(nodes, 'node')} would be replaced or rebooted.` : ''}`;
}

function gravestChangesFirst(changes: readonly Change[]): Change[] {
  return changes.toSorted((a, b) => impactRank(b.impact) - impactRank(a.impact));
}

export function changesAsText(changes: readonly Change[], colors: Colors): string {
  const lines = gravestChangesFirst(changes).flatMap((change) => {
    const paint =
      change.impact === 'none' ? colors.green : change.impact === 'restarts-pods' ? colors.yellow : colors.red;
    const details = detailsOf(change).flatMap(([sign, text]) =>
      wrap(text, `  ${sign} `, '    ').map((line) => (sign === '!' ? colors.red(line) : line)),
    );
    const title = wrap(`${titleOf(change)}: ${change.impact}`).join('\n');
    return [
      colors.bold(title.slice(0, -change.impact.length)) + paint(change.impact),
      ...wrap(change.reason, '  '),
      ...details,
      '',
    ];
  });
  const summary = wrap(summarizeChanges(changes));
  return [...(isLong(lines) ? [...summary, ''] : []), ...lines, ...summary].join('\n');
}

export function changesAsMarkdown(changes: readonly Change[]): string {
  if (changes.length === 0) return summarizeChanges(changes);
  const words: Readonly<Record<string, string>> = {
    '+': 'added',
    '-': 'removed',
    '~': 'changes its way',
    '>': 'moves',
    '!': '**new finding**',
  };
  const details = changes.flatMap((change) => {
    const items = detailsOf(change).map(([sign, text]) => `- ${words[sign]}: ${escapeMarkdown(text)}`);
    return items.length > 0 ? ['', `### ${escapeMarkdown(titleOf(change))}`, '', ...items] : [];
  });
  const rows = gravestChangesFirst(changes).map((change) => [titleOf(change), change.impact, change.reason]);
  return [summarizeChanges(changes), '', ...markdownTable(['object', 'impact', 'reason'], rows), ...details].join('\n');
}
