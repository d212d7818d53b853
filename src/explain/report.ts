/** An explanation as text, and as Markdown with a diagram. */
import { formatRef } from '../core/documents';
import { joinHostPort, parseCidr, showUrl } from '../core/network';
import { capitalize, groupBy, printable, series, unique } from '../core/values';
import { decisionsFor, isMissed } from '../egress/log';
import { nameAll } from '../egress/sites';
import { isProxied, missingInputsOf, type PlatformTopology } from '../model';
import type { Target } from '../model/clients/model';
import { type Colors, escapeMarkdown, markdownTable, mermaidLabel, printReport, table, wrap } from '../terminal';
import { type ClientRow, clientRows, explainTopology, type Explanation, type ListExplanation, type RouteRow } from '.';

export type Format = 'text' | 'json' | 'markdown';

const CLIENT_HEADER = ['client', 'goes', 'decided by'];
const ENTRY_HEADER = ['entry', 'why'];
const ROUTE_HEADER = ['goes', 'who connects to what', 'at', 'because'];
const WAYS: Readonly<Record<string, string>> = { direct: 'direct', proxy: 'through the proxy' };
const going = (way: string): string => (way === 'error' ? 'fails' : `goes ${WAYS[way] ?? 'a way that is not known'}`);

/** The answer to `explain --url`, for the clients that each list really has. */
function verdictsOnHost(target: Target, topologies: readonly PlatformTopology[]): string[] {
  const decisions = topologies.flatMap((topology) => decisionsFor(target, [topology]));
  const byWay = groupBy(decisions, (decision) => {
    const [{ goes, entry }, isWrong] = [decision, isMissed(decision)];
    return `${going(goes)}${entry ? `, by the entry ${showUrl(entry)},` : ''}${isWrong ? ', though it must go direct,' : ''}`;
  });
  const sentences = [...byWay].map(([way, own]) => `${target.host} ${way} in ${nameAll(own)}.`);
  const without = topologies.flatMap((owner) => (isProxied(owner) || missingInputsOf(owner)[0] ? [] : { owner }));
  if (without.length > 0) sentences.push(`${target.host} goes direct in ${nameAll(without)}, with no proxy.`);
  return sentences;
}

function clientCells({ client, route, entry }: ClientRow): string[] {
  const name = client === 'java' ? 'java (as nonProxyHosts)' : client;
  return [name, route, entry ?? (route === 'direct' ? 'loopback is always direct' : '')];
}

function isFailure({ verdict, precaution }: RouteRow): boolean {
  return verdict === 'wrong' && !precaution;
}

function because(row: RouteRow): string {
  const { must, goes, verdict, missing, entry, byPlatform, otherwise } = row;
  if (verdict === 'unknown') return `not checked; the input lacks ${missing}`;
  if (isFailure(row)) return `WRONG: it must go ${WAYS[must] ?? WAYS.proxy}, or ${otherwise}`;
  if (verdict === 'wrong') return `harmless: ${otherwise}`;
  if (entry) return `${entry}${byPlatform ? ', which the platform adds' : ''}`;
  if (goes === 'direct') return 'loopback is always direct';
  return must === 'either' ? 'no entry covers it; either way may be meant' : 'as it is meant to';
}

function addressOf({ destination, port }: RouteRow): string {
  return parseCidr(destination) ? destination : joinHostPort(destination, port);
}

function routeCells(row: RouteRow, arrow: string): string[] {
  const { from, to, destination, port, goes, client } = row;
  const at = port && parseCidr(destination) ? `${destination}, port ${port}` : addressOf(row);
  return [goes, `${from}${client ? ` (${client})` : ''} ${arrow} ${to}`, at, because(row)];
}

function summaryOf({ apiServer, lists, missing = [] }: Explanation): string[] {
  const unknowns = missing.map((sentence) => `Unknown: ${sentence}`);
  if (lists.length === 0) return unknowns.length > 0 ? unknowns : ['It has no proxy, so everything goes direct.'];
  if (!apiServer) return unknowns;
  const way = WAYS[apiServer.via];
  const who = apiServer.forwarded ? 'The API forwarder on each node reaches' : 'Nodes reach';
  const hint = apiServer.forwarded ? ' It may depend on --operator-version.' : '';
  const unknown = `The manifests do not show whether nodes reach the API server through the proxy.${hint}`;
  return [way ? `${who} the API server ${way}.` : unknown, ...unknowns];
}

function titleOf({ setting, proxy }: ListExplanation): string {
  return `${setting.includes(' ') ? capitalize(setting) : setting}${proxy ? `, with the proxy ${proxy}` : ''}`;
}

function listAsText({ clients, entries, routes }: ListExplanation, colors: Colors): string[] {
  if (clients) return table([CLIENT_HEADER, ...clients.map(clientCells)], '  ').flat();
  const why = entries.flatMap(({ value, reasons }) =>
    reasons.map((reason, index) => [index === 0 ? value : '', reason]),
  );
  const rows = routes.toSorted((a, b) => Number(isFailure(b)) - Number(isFailure(a)));
  const fails = [false, ...rows.map(isFailure)];
  const ways = table([ROUTE_HEADER, ...rows.map((row) => routeCells(row, '->'))], '  ');
  const painted = ways.flatMap((lines, index) => (fails[index] ? lines.map(colors.red) : lines));
  return [...painted, '', ...table([ENTRY_HEADER, ...why], '  ').flat()];
}

/** Those with a wrong route first. Several have a count of those before them. */
function explanationsAsText(explanations: readonly Explanation[], colors: Colors): string[] {
  const wrong = explanations.filter((each) => each.lists.some(({ routes }) => routes.some(isFailure)));
  const names = wrong.slice(0, 5).map(formatRef).join(', ');
  const lead = `Of ${explanations.length} clusters and workloads, ${wrong.length > 0 ? `${wrong.length} ${wrong.length === 1 ? 'has' : 'have'} a route that goes the wrong way: ${names}` : 'none has a route that is known to go the wrong way'}.`;
  const hasLead = explanations.length > 1 && !explanations.some(({ lists }) => lists[0]?.clients);
  const bodies = unique([...wrong, ...explanations]).flatMap((each) => {
    const summary = summaryOf(each).flatMap((line) => wrap(line, '  '));
    const lists = each.lists.flatMap((list) => ['', ...wrap(titleOf(list), '  '), '', ...listAsText(list, colors)]);
    return [colors.bold(printable(formatRef(each))), ...summary, ...lists, ''];
  });
  return hasLead ? [...wrap(lead), '', ...bodies] : bodies;
}

function diagram({ routes, proxy }: ListExplanation): string[] {
  const known = routes.filter(({ purpose, precaution }) => purpose !== 'loopback' && !precaution);
  const target = (row: RouteRow): string => `${row.to}: ${addressOf(row)}`;
  const [sources, targets] = [unique(known.map(({ from }) => from)), unique(known.map(target))];
  const edges = known.flatMap((route) => {
    const [from, to] = [`s${sources.indexOf(route.from)}`, `t${targets.indexOf(target(route))}`];
    if (route.verdict === 'right' && route.goes === 'direct') return `${from} -->|direct| ${to}`;
    if (route.verdict === 'unknown') return `${from} -.->|unknown| ${to}`;
    if (route.verdict === 'wrong' && route.must !== 'direct') return `${from} --x|must go through the proxy| ${to}`;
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

function explanationAsMarkdown(explanation: Explanation): string[] {
  const summary = summaryOf(explanation).map((line) => [escapeMarkdown(line)]);
  const lists = explanation.lists.flatMap((list) => {
    const entries = list.entries.map(({ value, reasons }) => [value, reasons.join(' ')]);
    const routes = list.routes.map((route) => routeCells(route, '→'));
    const tables = [markdownTable(ENTRY_HEADER, entries), markdownTable(ROUTE_HEADER, routes)];
    const clients = list.clients ? [markdownTable(CLIENT_HEADER, list.clients.map(clientCells))] : [];
    return [[`### ${escapeMarkdown(titleOf(list))}`], ...clients, diagram(list), ...tables];
  });
  return [[`## ${escapeMarkdown(formatRef(explanation))}`], ...summary, ...lists].flatMap((block) => [...block, '']);
}

/** The way that every known client sends a host under one list. */
export function printClients(noProxy: string, target: Target, format: Format): void {
  const clients = clientRows(noProxy, target);
  const ways = [...groupBy(clients, ({ route }) => route)].sort(([, a], [, b]) => a.length - b.length);
  const clauses = ways.map(([way, own], index) => {
    const rest = ways.length === 1 ? 'every client' : 'the others';
    return `${going(way)} for ${index === ways.length - 1 ? rest : series(own.map(({ client }) => client))}`;
  });
  const data = { verdict: `${target.host} ${clauses.join(', and ')}.`, clients };
  printReport(format, data, {
    text: () => [...wrap(data.verdict), '', ...table([CLIENT_HEADER, ...clients.map(clientCells)]).flat()],
    markdown: () => [escapeMarkdown(data.verdict), '', ...markdownTable(CLIENT_HEADER, clients.map(clientCells))],
  });
}

export function printRoutes(topologies: readonly PlatformTopology[], target: Target | undefined, format: Format): void {
  const all = topologies.map((topology) => explainTopology(topology, target));
  const verdicts = target ? verdictsOnHost(target, topologies) : [];
  const lead = verdicts.length > 0 ? [...verdicts, ''] : [];
  const [clusters, workloads] = [all.filter(({ apiServer }) => apiServer), all.filter(({ apiServer }) => !apiServer)];
  const data = { verdict: target && verdicts.join(' '), clusters, workloads };
  printReport(format, data, {
    text: (colors) => [...lead.flatMap((sentence) => wrap(sentence)), ...explanationsAsText(all, colors)],
    markdown: () => [...lead.map(escapeMarkdown), ...all.flatMap(explanationAsMarkdown)],
  });
}
