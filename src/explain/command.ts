import { setFlagsFromString } from 'node:v8';
import { assertOptions } from '../audit/analyze';
import { readTopologies } from '../audit/read';
import { count, InputError } from '../core/values';
import { explainLog } from '../egress/log';
import { logAsMarkdown, logAsText } from '../egress/log/report';
import type { SiteOptions } from '../egress/sites';
import { STDIN } from '../files/disk';
import { countObjects, type Input } from '../files/input';
import { loadObjects, narrowed } from '../fleet/load';
import { isProxied, missingInputsOf, type PlatformTopology } from '../model';
import { asUrl, parseTargetOrThrow } from '../model/clients';
import type { Target } from '../model/clients/model';
import { escapeMarkdown, EXIT, note, printReport, wrap } from '../terminal';
import { clientRows, explainTopology } from '.';
import * as report from './report';

interface Options extends SiteOptions {
  readonly format: 'text' | 'json' | 'markdown';
  readonly url?: string;
  readonly noProxy?: string;
  readonly log?: string;
}

interface Manifests {
  readonly input?: Input;
  readonly topologies: readonly PlatformTopology[];
}

async function load(paths: string[], options: Options): Promise<Manifests> {
  if (paths.length === 0) return { topologies: [] };
  const { input, inventory } = await loadObjects(paths, false, options);
  const topologies = narrowed(readTopologies(inventory, options), options.cluster).filter(
    (topology) =>
      topology.role === 'cluster' ||
      isProxied(topology) ||
      (missingInputsOf(topology).length > 0 && !inventory.sourceOf(topology.object).isIncidental),
  );
  if (topologies.length === 0)
    note(
      `Nothing to explain: no cluster, and no workload with a proxy, among ${count(countObjects(input), 'object')}.`,
    );
  return { input, topologies };
}

function validateOptions(paths: readonly string[], { cluster, log, url, noProxy }: Options): void {
  if (cluster !== undefined && paths.length === 0)
    throw new InputError('--cluster needs a fleet file or manifests. Name them.');
  if (log !== undefined && (url ?? noProxy) !== undefined)
    throw new InputError('--log takes neither --url nor --no-proxy. Ask one thing at a time.');
  if (log === STDIN && paths.includes(STDIN))
    throw new InputError('Only one of the log and the manifests can be standard input.');
  const isOneSubject = paths.length > 0 ? noProxy === undefined : noProxy !== undefined && url !== undefined;
  if (log === undefined && !isOneSubject) throw new InputError('Give paths, or --log, or both --no-proxy and --url.');
}

function printLog(log: string, { input, topologies }: Manifests, { format }: Options): void {
  // A long log's short-lived lines would make V8 enlarge its heap by some 30 MB, for no gain in speed.
  setFlagsFromString('--semi-space-growth-factor=1');
  const data = explainLog(log, topologies, input);
  printReport(format, data, { text: (colors) => logAsText(data, colors), markdown: () => logAsMarkdown(data) });
}

function printClients(noProxy: string, target: Target, { format }: Options): void {
  const clients = clientRows(noProxy, target);
  const data = { verdict: report.verdictOnClients(target, clients), clients };
  printReport(format, data, {
    text: () => [...wrap(data.verdict), '', ...report.clientsAsText(clients)],
    markdown: () => [escapeMarkdown(data.verdict), '', ...report.clientsAsMarkdown(clients)],
  });
}

function printRoutes({ topologies }: Manifests, target: Target | undefined, { format }: Options): void {
  const all = topologies.map((topology) => explainTopology(topology, target));
  const verdicts = target ? report.verdictsOnHost(target, topologies) : [];
  const lead = verdicts.length > 0 ? [...verdicts, ''] : [];
  const data = {
    verdict: target && verdicts.join(' '),
    clusters: all.filter(({ apiServer }) => apiServer),
    workloads: all.filter(({ apiServer }) => !apiServer),
  };
  printReport(format, data, {
    text: (colors) => [...lead.flatMap((sentence) => wrap(sentence)), ...report.explanationsAsText(all, colors)],
    markdown: () => [...lead.map(escapeMarkdown), ...all.flatMap(report.explanationAsMarkdown)],
  });
}

export async function run(paths: string[], options: Options): Promise<number> {
  const { url, noProxy, log } = options;
  assertOptions(options);
  validateOptions(paths, options);
  const target = url === undefined ? undefined : parseTargetOrThrow(asUrl(url));
  const manifests = await load(paths, options);
  if (log !== undefined) printLog(log, manifests, options);
  else if (noProxy !== undefined && target) printClients(noProxy, target, options);
  else printRoutes(manifests, target, options);
  return manifests.input?.unreadable.length ? EXIT.unusable : EXIT.clean;
}
