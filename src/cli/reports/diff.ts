import { formatRef } from '../../core/documents';
import { count, groupBy, printable } from '../../core/values';
import type { Change } from '../../engine/diff';
import type { Colors } from '../terminal';
import { escapeMarkdown, markdownTable } from './markdown';

function detailsOf({ entries, routes, certificates }: Change): (readonly [sign: string, text: string])[] {
  const certificate = ({ name, expires }: Change['certificates']['added'][number]): string =>
    `certificate "${name}", valid until ${expires}`;
  return [
    ...entries.added.map((entry) => ['+', entry] as const),
    ...entries.removed.map((entry) => ['-', entry] as const),
    ...certificates.added.map((each) => ['+', certificate(each)] as const),
    ...certificates.removed.map((each) => ['-', certificate(each)] as const),
    ...routes.map(({ route, from, to }) => ['~', `${route}: was ${from}, now ${to}`] as const),
  ];
}

function summarizeChanges(changes: readonly Change[]): string {
  if (changes.length === 0) return 'No changes.';
  const impacts = [...groupBy(changes, ({ impact }) => impact)].map(([impact, group]) => `${group.length} ${impact}`);
  const nodes = changes.flatMap(({ pools }) => pools).reduce((sum, { replicas = 0 }) => sum + replicas, 0);
  return `${count(changes.length, 'change')}: ${impacts.join(', ')}.${nodes > 0 ? ` ${count(nodes, 'node')} would be replaced or rebooted.` : ''}`;
}

export function changesAsText(changes: readonly Change[], colors: Colors): string {
  const blocks = changes.map((change) => {
    const paint =
      change.impact === 'none' ? colors.green : change.impact === 'restarts-pods' ? colors.yellow : colors.red;
    const details = detailsOf(change).map(([sign, text]) => `  ${sign} ${printable(text)}\n`);
    return `${colors.bold(printable(formatRef(change.object)))}: ${paint(change.impact)}\n  ${printable(change.reason)}\n${details.join('')}\n`;
  });
  return blocks.join('') + summarizeChanges(changes);
}

export function changesAsMarkdown(changes: readonly Change[]): string {
  if (changes.length === 0) return summarizeChanges(changes);
  const words: Readonly<Record<string, string>> = { '+': 'added', '-': 'removed', '~': 'changes its way' };
  const details = changes.flatMap((change) => {
    const items = detailsOf(change).map(([sign, text]) => `- ${words[sign]}: ${escapeMarkdown(text)}`);
    return items.length > 0 ? ['', `### ${escapeMarkdown(formatRef(change.object))}`, '', ...items] : [];
  });
  const rows = changes.map(({ object, impact, reason }) => [formatRef(object), impact, reason]);
  return [summarizeChanges(changes), '', ...markdownTable(['object', 'impact', 'reason'], rows), ...details].join('\n');
}
