import { assertOptions } from '../audit/analyze';
import { formatRef } from '../core/documents';
import { count, groupBy, InputError } from '../core/values';
import { STDIN } from '../files/disk';
import type { InputOptions } from '../files/input';
import { loadObjects, refuseEmptyFolders } from '../fleet/load';
import type { Impact, ReadOptions } from '../model';
import { gravestImpactFirst, impactRank } from '../model/reading';
import { type Colors, EXIT, printReport } from '../terminal';
import { escapeMarkdown, isLong, markdownTable, wrap } from '../terminal/layout';
import { type Change, diffManifests } from '.';
import { adoptNamespace } from './pairs';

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
  adoptNamespace(before.inventory.objects, after.inventory.objects);
  adoptNamespace(after.inventory.objects, before.inventory.objects);
  const changes = diffManifests(before.inventory, after.inventory, options);
  printReport(format, { changes }, { text: (colors) => asText(changes, colors), markdown: () => asMarkdown(changes) });
  const isTooGrave = failOn && changes.some(({ impact }) => impactRank(impact) >= impactRank(failOn));
  return isTooGrave || newErrors(changes) > 0 ? EXIT.finding : EXIT.clean;
}

function newErrors(changes: readonly Change[]): number {
  return changes.flatMap(({ findings }) => findings).filter(({ severity }) => severity === 'error').length;
}

/** The sign of each kind of detail in text, and its words in Markdown. */
const SIGNS = {
  '!': '**new finding**',
  '>': 'moves',
  '*': 'login',
  '+': 'added',
  '-': 'removed',
  '~': 'route changes',
};

type Detail = readonly [sign: keyof typeof SIGNS, text: string];

function detailsOf({ entries, routes, certificates, proxies, logins, findings }: Change): Detail[] {
  const certificate = ({ name, expires }: Change['certificates']['added'][number]): string =>
    `certificate "${name}", valid until ${expires}`;
  return [
    ...findings.map((each): Detail => ['!', `${each.severity} [${each.rule}]: ${each.message} Fix: ${each.fix}`]),
    ...proxies.map(({ field, from = 'none', to = 'none' }): Detail => ['>', `${field}: was ${from}, now ${to}`]),
    ...logins.map((change): Detail => ['*', `the proxy's login is ${change}`]),
    ...entries.added.map((entry): Detail => ['+', entry]),
    ...entries.removed.map((entry): Detail => ['-', entry]),
    ...certificates.added.map((each): Detail => ['+', certificate(each)]),
    ...certificates.removed.map((each): Detail => ['-', certificate(each)]),
    ...routes.map(({ route, from, to }): Detail => ['~', `${route}: was ${from}, now ${to}`]),
  ];
}

function titleOf({ object, file }: Change): string {
  return file === undefined ? formatRef(object) : `${formatRef(object)} in ${file}`;
}

/** A graver impact must not hide that a part of the change is not delivered. */
function impactOf({ impact, notDelivered }: Change): string {
  return notDelivered && impact !== 'not-delivered' ? `${impact} and not-delivered` : impact;
}

function summarizeChanges(changes: readonly Change[]): string {
  if (changes.length === 0) return 'No changes.';
  const impacts = [...groupBy(changes, impactOf)].map(([impact, group]) => `${group.length} ${impact}`);
  const nodes = changes.flatMap(({ pools }) => pools).reduce((sum, { replicas = 0 }) => sum + replicas, 0);
  const errors = newErrors(changes);
  return `${count(changes.length, 'change')}: ${impacts.join(', ')}.${errors > 0 ? ` ${count(errors, 'new error')}.` : ''}${nodes > 0 ? ` ${count(nodes, 'node')} would be replaced or rebooted.` : ''}`;
}

function asText(changes: readonly Change[], colors: Colors): string[] {
  const heading = (change: Change): string => {
    const impact = impactOf(change);
    const paint = impact === 'none' ? colors.green : impact === 'restarts-pods' ? colors.yellow : colors.red;
    const title = wrap(`${titleOf(change)}: ${impact}`).join('\n');
    return colors.bold(title.slice(0, -impact.length)) + paint(impact);
  };
  // One obstacle often holds several objects back, and is told once.
  const keyOf = (change: Change): unknown =>
    change.impact === 'not-delivered' ? JSON.stringify([change.reason, detailsOf(change)]) : change;
  const lines = [...groupBy(gravestImpactFirst(changes), keyOf).values()].flatMap((alike) => {
    const details = detailsOf(alike[0]).flatMap(([sign, text]) =>
      wrap(text, `  ${sign} `, '    ').map((line) => (sign === '!' ? colors.red(line) : line)),
    );
    return [...alike.map(heading), ...wrap(alike[0].reason, '  '), ...details, ''];
  });
  const summary = wrap(summarizeChanges(changes));
  return [...(isLong(lines) ? [...summary, ''] : []), ...lines, ...summary];
}

function asMarkdown(changes: readonly Change[]): string[] {
  if (changes.length === 0) return [summarizeChanges(changes)];
  const details = changes.flatMap((change) => {
    const items = detailsOf(change).map(([sign, text]) => `- ${SIGNS[sign]}: ${escapeMarkdown(text)}`);
    return items.length > 0 ? ['', `### ${escapeMarkdown(titleOf(change))}`, '', ...items] : [];
  });
  const rows = gravestImpactFirst(changes).map((change) => [titleOf(change), impactOf(change), change.reason]);
  return [summarizeChanges(changes), '', ...markdownTable(['object', 'impact', 'reason'], rows), ...details];
}
