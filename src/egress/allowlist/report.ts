/** An allow-list for people, and for a spreadsheet. */
import { joinHostPort } from '../../core/network';
import { count, groupBy, printable, series } from '../../core/values';
import type { Colors } from '../../terminal';
import { escapeMarkdown, markdownTable, wrap } from '../../terminal/layout';
import { UNKNOWN_PROXY } from '../sites';
import type { Allowed, AllowedByProxy, Allowlist } from '.';

const need = ({ required }: Allowed): string => (required ? 'required' : 'optional');
const portOfRow = ({ port }: Allowed): string => String(port ?? 'unknown');

function titleOf({ url }: AllowedByProxy): string {
  return url === UNKNOWN_PROXY ? 'A proxy that the input does not name' : `The proxy ${url}`;
}

function sourcesLine({ sources }: AllowedByProxy): string {
  return `From ${sources.length > 0 ? series(sources) : 'addresses that are not known'}`;
}

/** Hosts that are needed for the same reasons share them. */
function rowsAsText(rows: readonly Allowed[], colors: Colors): string[] {
  return [...groupBy(rows, (row) => `${row.required} ${row.reasons.join()}`).values()].flatMap((same) => [
    ...same.map(
      (row) =>
        `  ${(row.required ? colors.bold : String)(need(row))}  ${row.port === null || row.host.includes('/') ? `${row.host}, port ${portOfRow(row)}` : joinHostPort(row.host, row.port)}`,
    ),
    ...(same[0]?.reasons ?? []).flatMap((reason) => wrap(reason, ' '.repeat(12)).map(colors.dim)),
  ]);
}

export function allowlistAsText({ proxies, direct, incomplete }: Allowlist, colors: Colors): string[] {
  const hosts = proxies.flatMap(({ destinations }) => destinations);
  const required = hosts.filter((row) => row.required).length;
  return [
    ...wrap(
      `${count(required, 'required host')} and ${hosts.length - required} optional, at ${count(proxies.length, 'proxy', 'proxies')}, and ${count(direct.length, 'direct flow')}. The last section says what may be missing.`,
    ),
    '',
    ...proxies.flatMap((proxy) => [
      colors.bold(titleOf(proxy)),
      ...wrap(
        `${sourcesLine(proxy)}, it must allow${proxy.destinations.length > 0 ? ':' : ' nothing that is known.'}`,
        '  ',
      ),
      ...rowsAsText(proxy.destinations, colors),
      '',
    ]),
    ...[...groupBy(direct, ({ from }) => from)].flatMap(([from, rows]) => [
      colors.bold(`The firewall, from ${from === 'unknown' ? 'addresses that are not known' : from}`),
      ...rowsAsText(rows, colors),
      '',
    ]),
    colors.bold('Where this list cannot be complete'),
    ...incomplete.flatMap((sentence) => wrap(sentence, '  - ', '    ')),
  ];
}

export function allowlistAsMarkdown({ proxies, direct, incomplete }: Allowlist): string[] {
  const cells = (row: Allowed): string[] => [row.host, portOfRow(row), need(row), row.reasons.join(' ')];
  const header = ['host', 'port', 'need', 'who needs it, and why'];
  return [
    ...proxies.flatMap((proxy) => [
      `## ${escapeMarkdown(titleOf(proxy))}`,
      '',
      `${sourcesLine(proxy)}.`,
      '',
      ...markdownTable(header, proxy.destinations.map(cells)),
      '',
    ]),
    ...(direct.length > 0
      ? [
          '## The firewall',
          '',
          ...markdownTable(
            ['from', ...header],
            direct.map((row) => [row.from, ...cells(row)]),
          ),
          '',
        ]
      : []),
    '## Where this list cannot be complete',
    '',
    ...incomplete.map((sentence) => `- ${escapeMarkdown(sentence)}`),
  ];
}

/** A spreadsheet runs a cell that starts like a formula, even in quotes. */
function csvCell(text: string): string {
  return `"${printable(text)
    .replace(/^\s*[=+@-]/, "'$&")
    .replaceAll('"', '""')}"`;
}

export function allowlistAsCsv({ proxies, direct }: Allowlist): string[] {
  const cells = (row: Allowed): string[] => [
    row.host,
    portOfRow(row),
    row.required ? 'yes' : 'no',
    row.reasons.join(' '),
  ];
  const rows = [
    ['via', 'from', 'host', 'port', 'required', 'reasons'],
    ...proxies.flatMap(({ url, sources, destinations }) =>
      destinations.map((row) => [url, sources.join(' ') || 'unknown', ...cells(row)]),
    ),
    ...direct.map((row) => ['direct', row.from, ...cells(row)]),
  ];
  return rows.map((row) => row.map(csvCell).join(','));
}
