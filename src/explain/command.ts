import { setFlagsFromString } from 'node:v8';
import { assertOptions } from '../audit/analyze';
import { readTopologies } from '../audit/read';
import { count, InputError } from '../core/values';
import { explainLog } from '../egress/log/explain';
import { logAsMarkdown, logAsText } from '../egress/log/report';
import { STDIN } from '../files/disk';
import { countObjects, type Input, type InputOptions } from '../files/input';
import { loadObjects, narrowed } from '../fleet/load';
import { gapsIn, isProxied, type PlatformTopology, type ReadOptions } from '../model';
import { asUrl, parseTargetOrThrow } from '../model/clients';
import type { Target } from '../model/clients/model';
import { colorsFor, EXIT, note, print, printJson } from '../terminal';
import { escapeMarkdown, wrap } from '../terminal/layout';
import { clientRows, explainTopology } from '.';
import { clientsAsMarkdown, clientsAsText, explanationAsMarkdown, explanationsAsText } from './report';
import { verdictOnClients, verdictsOnHost } from './verdict';

interface Options extends ReadOptions, InputOptions {
  readonly format: 'text' | 'json' | 'markdown';
  readonly url?: string;
  readonly noProxy?: string;
  readonly log?: string;
  readonly cluster?: string;
}

async function load(paths: string[], options: Options): Promise<{ input: Input; topologies: PlatformTopology[] }> {
  const { input, inventory } = await loadObjects(paths, false, options);
  const topologies = narrowed(readTopologies(inventory, options), options.cluster).filter(
    (topology) =>
      topology.role === 'cluster' ||
      isProxied(topology) ||
      (gapsIn(topology).length > 0 && !inventory.sourceOf(topology.object).isIncidental),
  );
  if (topologies.length === 0)
    note(
      `Nothing to explain: no cluster, and no workload with a proxy, among ${count(countObjects(input), 'object')}.`,
    );
  return { input, topologies };
}

function exitCodeOf(input: Input | undefined): number {
  return input?.unreadable.length ? EXIT.unusable : EXIT.clean;
}

async function runOnLog(log: string, paths: string[], options: Options): Promise<number> {
  if (options.url !== undefined || options.noProxy !== undefined)
    throw new InputError('--log takes neither --url nor --no-proxy. Ask one thing at a time.');
  if (log === STDIN && paths.includes(STDIN))
    throw new InputError('Only one of the log and the manifests can be standard input.');
  const manifests = paths.length > 0 ? await load(paths, options) : undefined;
  // A long log's short-lived lines would make V8 enlarge its heap by some 30 MB, for no gain in speed.
  setFlagsFromString('--semi-space-growth-factor=1');
  const explained = explainLog(log, manifests);
  if (options.format === 'json') printJson(explained);
  else
    print(
      (options.format === 'text' ? logAsText(explained, colorsFor(process.stdout)) : logAsMarkdown(explained)).join(
        '\n',
      ),
    );
  return exitCodeOf(manifests?.input);
}

function runOnList(noProxy: string, target: Target, { format }: Options): number {
  const clients = clientRows(noProxy, target);
  const verdict = verdictOnClients(target, clients);
  if (format === 'json') printJson({ verdict, clients });
  else
    print(
      (format === 'text'
        ? [...wrap(verdict), '', ...clientsAsText(clients)]
        : [escapeMarkdown(verdict), '', ...clientsAsMarkdown(clients)]
      ).join('\n'),
    );
  return EXIT.clean;
}

export async function run(paths: string[], options: Options): Promise<number> {
  const { format, url, noProxy, log } = options;
  assertOptions(options);
  if (options.cluster !== undefined && paths.length === 0)
    throw new InputError('--cluster needs a fleet file or manifests. Name them.');
  if (log !== undefined) return runOnLog(log, paths, options);
  const target = url === undefined ? undefined : parseTargetOrThrow(asUrl(url));
  if (paths.length === 0 && noProxy !== undefined && target) return runOnList(noProxy, target, options);
  if (paths.length === 0 || noProxy !== undefined)
    throw new InputError('Give paths, or --log, or both --no-proxy and --url.');

  const { input, topologies } = await load(paths, options);
  const explanations = topologies.map((topology) => explainTopology(topology, target));
  const verdicts = target ? verdictsOnHost(target, topologies) : [];
  if (format === 'json') {
    printJson({
      ...(target && { verdict: verdicts.join(' ') }),
      clusters: explanations.filter(({ apiServer }) => apiServer),
      workloads: explanations.filter(({ apiServer }) => !apiServer),
    });
  } else {
    const lead = verdicts.flatMap((sentence) => (format === 'text' ? wrap(sentence) : escapeMarkdown(sentence)));
    const body =
      format === 'text'
        ? explanationsAsText(explanations, colorsFor(process.stdout))
        : explanations.flatMap(explanationAsMarkdown);
    print([...lead, ...(lead.length > 0 ? [''] : []), ...body].join('\n'));
  }
  return exitCodeOf(input);
}
