/** The last line of `check`: what was checked, what was found, and what was not judged. */
import type { Analysis } from '../../audit/analyze';
import { SEVERITIES } from '../../core/documents';
import { count, unique } from '../../core/values';
import { countObjects, type Input } from '../../files/input';
import { isProxied, type Topology } from '../../model';

export interface Run extends Analysis {
  readonly input: Input;
  /** How many clusters come from fleet files. They are not among the topologies. */
  readonly inFleets: number;
}

export function checkedNothing({ topologies, inFleets }: Run): boolean {
  return topologies.length + inFleets === 0;
}

export function summarize(run: Run): string {
  const { input, topologies, diagnostics, acknowledged, unknown, inFleets } = run;
  const files = count(input.files.filter(({ source, unread }) => !source.isIncidental && !unread).length, 'file');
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
  const tally = SEVERITIES.map((severity) =>
    count(diagnostics.filter((each) => each.severity === severity).length, severity),
  );
  const fixable = diagnostics.filter(({ edits }) => edits?.length).length;
  return [
    `Checked ${checked.filter(Boolean).join(' and ')} in ${files}: `,
    diagnostics.length > 0 ? tally.join(', ') : 'nothing found',
    acknowledged > 0 ? `, ${acknowledged} acknowledged.` : '.',
    fixable > 0 ? ` --fix can mend ${fixable}.` : '',
    unknown > 0
      ? ` Not judged: ${count(unknown, 'route or setting', 'routes or settings')}; explain says what is missing.`
      : '',
    unreadable,
  ].join('');
}
