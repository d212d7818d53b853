/** An explanation as text, and as Markdown with a diagram. */
import { formatRef } from '../core/documents';
import { parseCidr } from '../core/network';
import { capitalize, printable, unique } from '../core/values';
import type { Colors } from '../terminal';
import { escapeMarkdown, markdownTable, mermaidLabel, table, wrap } from '../terminal/layout';
import type { ClientRow, Explanation, ListExplanation, RouteRow } from '.';

const CLIENT_HEADER = ['client', 'goes', 'decided by'];
const ROUTE_HEADER = ['goes', 'who dials what', 'at', 'because'];
const WAYS: Readonly<Record<string, string>> = { direct: 'direct', proxy: 'through the proxy' };

function clientCells({ client, route, entry }: ClientRow): string[] {
  const name = client === 'java' ? 'java (as nonProxyHosts)' : client;
  return [name, route, entry ?? (route === 'direct' ? 'loopback is always direct' : '')];
}

function isFailure({ verdict, precaution }: RouteRow): boolean {
  return verdict === 'wrong' && !precaution;
}

function because(row: RouteRow): string {
  const { must, goes, verdict, missing, entry, byPlatform, otherwise } = row;
  if (verdict === 'unknown') return `not judged; missing: ${missing}`;
  if (isFailure(row)) return `WRONG: it must go ${WAYS[must]}, or ${otherwise}`;
  if (verdict === 'wrong') return `harmless: ${otherwise}`;
  if (entry) return `${entry}${byPlatform ? ', which the platform adds' : ''}`;
  if (goes === 'direct') return 'loopback is always direct';
  return row.eitherWay ? 'no entry covers it; either way may be meant' : 'as it is meant to';
}

function routeCells(row: RouteRow, arrow: string): string[] {
  const { from, to, destination, port, goes, client } = row;
  const at = port && parseCidr(destination) ? `${destination}, port ${port}` : destination;
  return [goes, `${from}${client ? ` (${client})` : ''} ${arrow} ${to}`, at, because(row)];
}

function summaryOf({ apiServer, setting, missing = [] }: Explanation): string[] {
  const gaps = missing.map((sentence) => `Unknown: ${sentence}`);
  if (!setting) return gaps.length > 0 ? gaps : ['It has no proxy, so everything goes direct.'];
  if (!apiServer) return gaps;
  const way = WAYS[apiServer.via];
  const who = apiServer.forwarded ? "Each node's forwarder reaches" : 'Nodes reach';
  const hint = apiServer.forwarded ? ' It may depend on --operator-version.' : '';
  const unknown = `The manifests do not tell which way the API server is reached.${hint}`;
  return [way ? `${who} the API server ${way}.` : unknown, ...gaps];
}

function listsOf(explanation: Explanation): ListExplanation[] {
  return explanation.setting ? [explanation, ...explanation.otherLists] : [];
}

function titleOf({ setting = '', proxy }: ListExplanation): string {
  return `${setting.includes(' ') ? capitalize(setting) : setting}${proxy ? `, with the proxy ${proxy}` : ''}`;
}

export function clientsAsText(rows: readonly ClientRow[], indent = ''): string[] {
  return table([CLIENT_HEADER, ...rows.map(clientCells)], indent).flat();
}

export function clientsAsMarkdown(rows: readonly ClientRow[]): string[] {
  return markdownTable(CLIENT_HEADER, rows.map(clientCells));
}

function explanationAsText(explanation: Explanation, colors: Colors): string[] {
  const lists = listsOf(explanation).flatMap((list) => {
    const title = ['', ...wrap(titleOf(list), '  '), ''];
    if (list.clients) return [...title, ...clientsAsText(list.clients, '  ')];
    const entries = list.entries.flatMap(({ value, reasons }) =>
      reasons.map((reason, index) => [index === 0 ? value : '', reason]),
    );
    const rows = list.routes.toSorted((a, b) => Number(isFailure(b)) - Number(isFailure(a)));
    const fails = [false, ...rows.map(isFailure)];
    const routes = table([ROUTE_HEADER, ...rows.map((row) => routeCells(row, '->'))], '  ').flatMap((lines, index) =>
      fails[index] ? lines.map(colors.red) : lines,
    );
    return [...title, ...routes, '', ...table([['entry', 'why'], ...entries], '  ').flat()];
  });
  return [
    colors.bold(printable(formatRef(explanation))),
    ...summaryOf(explanation).flatMap((line) => wrap(line, '  ')),
    ...lists,
    '',
  ];
}

function failuresIn(explanation: Explanation): RouteRow[] {
  return listsOf(explanation).flatMap(({ routes }) => routes.filter(isFailure));
}

/** Those with a wrong route first. Several have a count of those before them. */
export function explanationsAsText(explanations: readonly Explanation[], colors: Colors): string[] {
  const wrong = explanations.filter((each) => failuresIn(each).length > 0);
  const right = explanations.filter((each) => failuresIn(each).length === 0);
  const names = wrong.slice(0, 5).map(formatRef).join(', ');
  const lead = `Of ${explanations.length} clusters and workloads, ${wrong.length > 0 ? `${wrong.length} ${wrong.length === 1 ? 'has' : 'have'} a route that goes the wrong way: ${names}` : 'none has a route that is known to go the wrong way'}.`;
  const hasLead = explanations.length > 1 && !explanations.some(({ clients }) => clients);
  return [
    ...(hasLead ? [...wrap(lead), ''] : []),
    ...[...wrong, ...right].flatMap((each) => explanationAsText(each, colors)),
  ];
}

function diagram({ routes, proxy }: ListExplanation): string[] {
  const known = routes.filter(({ purpose, precaution }) => purpose !== 'loopback' && !precaution);
  const target = ({ to, destination }: RouteRow): string => `${to}: ${destination}`;
  const [sources, targets] = [unique(known.map(({ from }) => from)), unique(known.map(target))];
  const edges = known.flatMap((route) => {
    const [from, to] = [`s${sources.indexOf(route.from)}`, `t${targets.indexOf(target(route))}`];
    if (route.verdict === 'right' && route.goes === 'direct') return `${from} -->|direct| ${to}`;
    if (route.verdict === 'unknown') return `${from} -.->|unknown| ${to}`;
    if (route.verdict === 'wrong' && route.must === 'proxy') return `${from} --x|must go through the proxy| ${to}`;
    return [`${from} --> proxy`, route.verdict === 'right' ? `proxy --> ${to}` : `proxy --x|must go direct| ${to}`];
  });
  const nodes = [
    ...sources.map((label, index) => `s${index}([${mermaidLabel(label)}])`),
    ...targets.map((label, index) => `t${index}[${mermaidLabel(label)}]`),
    `proxy{{${mermaidLabel(proxy ?? 'the proxy')}}}`,
  ];
  const outside = [...(sources.length > 0 ? ['s0 --> proxy'] : []), 'proxy --> outside["everything else"]'];
  return ['```mermaid', 'flowchart LR', ...unique([...nodes, ...edges, ...outside]).map((line) => `  ${line}`), '```'];
}

export function explanationAsMarkdown(explanation: Explanation): string[] {
  const lists = listsOf(explanation).flatMap((list) => [
    `### ${escapeMarkdown(titleOf(list))}`,
    '',
    ...(list.clients ? [...clientsAsMarkdown(list.clients), ''] : []),
    ...diagram(list),
    '',
    ...markdownTable(
      ['entry', 'why'],
      list.entries.map(({ value, reasons }) => [value, reasons.join(' ')]),
    ),
    '',
    ...markdownTable(
      ROUTE_HEADER,
      list.routes.map((route) => routeCells(route, '→')),
    ),
    '',
  ]);
  return [
    `## ${escapeMarkdown(formatRef(explanation))}`,
    '',
    ...summaryOf(explanation).flatMap((line) => [escapeMarkdown(line), '']),
    ...lists,
  ];
}
