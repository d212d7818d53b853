/** `allowlist`, and its reports for people, for a spreadsheet, and for Squid. */
import { assertOptions } from '../../audit/analyze';
import { type Cidr, joinHostPort, overlaps, parseRange } from '../../core/network';
import { count, groupBy, printable, series, shortHash } from '../../core/values';
import { type Colors, escapeMarkdown, EXIT, markdownTable, note, printReport, wrap } from '../../terminal';
import { loadEgress, type SiteOptions, UNKNOWN_PROXY } from '../sites';
import { type Allowed, type AllowedByProxy, type Allowlist, allowlistOf, type Grant, grantsOf } from '.';

type Options = SiteOptions & { readonly format: 'text' | 'json' | 'csv' | 'markdown' | 'squid' };

const INCOMPLETE = 'What may be missing';
const UNKNOWN_SOURCES = 'addresses that are not known';

const need = ({ required }: Allowed): string => (required ? 'required' : 'optional');
const portOf = ({ port }: Allowed): string => String(port ?? 'unknown');
const cells = (row: Allowed, needed = need(row)): string[] => [row.host, portOf(row), needed, row.reasons.join(' ')];
const sourcesLine = ({ sources }: AllowedByProxy): string => `From ${series(sources) || UNKNOWN_SOURCES}`;

function titleOf({ url }: AllowedByProxy): string {
  return url === UNKNOWN_PROXY ? 'A proxy that the input does not name' : `The proxy ${url}`;
}

/** Hosts that are needed for the same reasons share them. */
function byReasons(rows: readonly Allowed[]): [Allowed, ...Allowed[]][] {
  return [...groupBy(rows, ({ required, reasons }) => `${required} ${reasons.join()}`).values()];
}

function rowsAsText(all: readonly Allowed[], colors: Colors): string[] {
  const address = (row: Allowed): string =>
    row.port === null || row.host.includes('/') ? `${row.host}, port ${portOf(row)}` : joinHostPort(row.host, row.port);
  const lines = byReasons(all).flatMap((rows) => [
    ...rows.map((row) => `  ${row.required ? colors.bold(need(row)) : need(row)}  ${address(row)}`),
    ...rows[0].reasons.flatMap((reason) => wrap(reason, ' '.repeat(12)).map(colors.dim)),
  ]);
  return [...lines, ''];
}

function allowlistAsText({ proxies, direct, incomplete }: Allowlist, colors: Colors): string[] {
  const hosts = proxies.flatMap(({ destinations }) => destinations);
  const required = hosts.filter((row) => row.required).length;
  const summary = `Allow ${count(required, 'required host')} and ${hosts.length - required} optional on ${count(proxies.length, 'proxy', 'proxies')}, and ${count(direct.length, 'direct connection')} on the firewall.`;
  return [
    ...wrap(`${summary} The last section says what may be missing.`),
    '',
    ...proxies.flatMap((proxy) => [
      colors.bold(titleOf(proxy)),
      ...wrap(`${sourcesLine(proxy)}, it must allow${proxy.destinations[0] ? ':' : ' nothing that is known.'}`, '  '),
      ...rowsAsText(proxy.destinations, colors),
    ]),
    ...[...groupBy(direct, ({ from }) => from)].flatMap(([from, rows]) => [
      colors.bold(`The firewall, from ${from === 'unknown' ? UNKNOWN_SOURCES : from}`),
      ...rowsAsText(rows, colors),
    ]),
    colors.bold(INCOMPLETE),
    ...incomplete.flatMap((sentence) => wrap(sentence, '  - ', '    ')),
  ];
}

function allowlistAsMarkdown({ proxies, direct, incomplete }: Allowlist): string[] {
  const header = ['host', 'port', 'need', 'who needs it, and why'];
  const ofProxies = proxies.flatMap((proxy) => {
    const rows = proxy.destinations.map((row) => cells(row));
    const title = `## ${escapeMarkdown(titleOf(proxy))}`;
    return [title, '', `${sourcesLine(proxy)}.`, '', ...markdownTable(header, rows), ''];
  });
  const firewall = direct.map((row) => [row.from, ...cells(row)]);
  return [
    ...ofProxies,
    ...(firewall.length > 0 ? ['## The firewall', '', ...markdownTable(['from', ...header], firewall), ''] : []),
    `## ${INCOMPLETE}`,
    '',
    ...incomplete.map((sentence) => `- ${escapeMarkdown(sentence)}`),
  ];
}

/** A spreadsheet runs a cell that starts like a formula, even in quotes. */
function csvCell(text: string): string {
  const inert = printable(text).replace(/^\s*[=+@-]/, "'$&");
  return `"${inert.replaceAll('"', '""')}"`;
}

function allowlistAsCsv({ proxies, direct }: Allowlist): string[] {
  const rows = [
    ...proxies.flatMap(({ url, sources, destinations }) =>
      destinations.map((row) => ({ ...row, via: url, from: sources.join(' ') || 'unknown' })),
    ),
    ...direct.map((row) => ({ ...row, via: 'direct' })),
  ].map((row) => [row.via, row.from, ...cells(row, row.required ? 'yes' : 'no')]);
  return [['via', 'from', 'host', 'port', 'required', 'reasons'], ...rows].map((row) => row.map(csvCell).join(','));
}

/** The site defines it. Without it Squid does not start, which is safer than a guess. */
const SITE_SOURCES = 'noproxy_sources';
const SQUID_HEADER =
  'Written by cdk8s-noproxy allowlist. Include it below any auth_param line, and above your own http_access deny and ssl_bump lines.';
const DEFINE_SOURCES = `The input does not show the source addresses. Define them above these rules, or Squid does not start: acl ${SITE_SOURCES} src 192.0.2.0/24`;
const NODE_PORTS = '30000-32767';

/** Squid reads 8,191 bytes of a line, and takes the rest for a directive. */
const comment = (text: string): string[] => (printable(text).match(/.{1,1000}/gu) ?? []).map((part) => `# ${part}`);

/** `-n` keeps Squid from looking an address up, whose owner could give it any name. */
function matcherOf(host: string): [type: string, value: string] {
  if (parseRange(host)) return ['dst -n', host];
  if (!host.includes('*')) return ['dstdomain -n', host];
  const escaped = host.replaceAll('.', '\\.');
  return ['dstdom_regex -n -i', `^${escaped.replace(/^\*(?=\\\.)/, '.+').replaceAll('*', '[^.]+')}$`];
}

/** Squid complains of a range within another. */
function outermost(sources: readonly string[]): string[] {
  const cidrs = sources.flatMap((range) => parseRange(range) ?? []);
  const isWithin = (cidr: Cidr): boolean => cidrs.some((other) => other.prefix < cidr.prefix && overlaps(other, cidr));
  return cidrs.filter((cidr) => !isWithin(cidr)).map(({ text }) => text);
}

function rulesOf({ url, sources, destinations, hasLogin }: Grant): string[] {
  // Squid joins acls of one name. Named by their content, those of several files can be included together.
  const prefix = `noproxy_${shortHash([url, hasLogin, sources, destinations.map((row) => cells(row))].join())}`;
  const from = sources.length > 0 ? `${prefix}_sources` : SITE_SOURCES;
  // Last in its rule, so that Squid asks for a login only where the rest matches.
  const login = hasLogin ? ` ${prefix}_login` : '';
  const groups = groupBy(destinations, ({ host, port, required, mustNotBeResigned }) =>
    [matcherOf(host)[0], port, required, mustNotBeResigned].join(),
  );
  const rules = [...groups.values()].flatMap((same, index) => {
    const name = `${prefix}_${need(same[0])}_${index + 1}`;
    return [
      '',
      ...byReasons(same).flatMap((rows) => [
        ...rows[0].reasons.flatMap(comment),
        ...rows.map(({ host }) => `acl ${name} ${matcherOf(host).join(' ')}`),
      ]),
      `acl ${name}_port port ${same[0].port ?? NODE_PORTS}`,
      `http_access allow ${from} ${name} ${name}_port${login}`,
      ...(same[0].mustNotBeResigned ? [`ssl_bump splice ${from} ${name} ${name}_port`] : []),
    ];
  });
  return [
    '',
    ...comment(`For the proxy ${url}`),
    ...(sources.length > 0 ? outermost(sources).map((range) => `acl ${from} src ${range}`) : comment(DEFINE_SOURCES)),
    ...(hasLogin ? [`acl${login} proxy_auth REQUIRED`] : []),
    ...rules,
  ];
}

/** The rules only allow: Squid denies what no rule names, and a file that includes them has its own last word. */
function allowlistAsSquid({ incomplete }: Allowlist, grants: readonly Grant[]): string[] {
  // Those with a login come first, as a wider range without one may hold their sources.
  const ordered = grants.toSorted((a, b) => Number(b.hasLogin) - Number(a.hasLogin));
  return [...[SQUID_HEADER, ...incomplete].flatMap(comment), ...ordered.flatMap(rulesOf)];
}

export async function run(paths: string[], { format, ...options }: Options): Promise<number> {
  assertOptions(options);
  const egress = await loadEgress(paths, options);
  const allowlist = allowlistOf(egress);
  const grants = format === 'squid' ? grantsOf(egress) : [];
  printReport(format, allowlist, {
    text: (colors) => allowlistAsText(allowlist, colors),
    csv: () => allowlistAsCsv(allowlist),
    markdown: () => allowlistAsMarkdown(allowlist),
    squid: () => allowlistAsSquid(allowlist, grants),
  });
  if (format === 'csv') for (const sentence of allowlist.incomplete) note(`info: ${printable(sentence)}`);
  if (grants.some(({ sources }) => sources.length === 0)) note(`warning: ${DEFINE_SOURCES}`);
  return EXIT.clean;
}
