import { setFlagsFromString } from 'node:v8';
import { assertOptions } from '../audit/analyze';
import { readTopologies } from '../audit/read';
import { count, InputError } from '../core/values';
import { explainLog } from '../egress/log';
import { printLog } from '../egress/log/report';
import type { SiteOptions } from '../egress/sites';
import { STDIN } from '../files/disk';
import { countObjects, type Input } from '../files/input';
import { loadObjects, narrowed } from '../fleet/load';
import { isProxied, missingInputsOf, type PlatformTopology } from '../model';
import { asUrl, parseTargetOrThrow } from '../model/clients';
import { EXIT, note } from '../terminal';
import { type Format, printClients, printRoutes } from './report';

interface Options extends SiteOptions {
  readonly format: Format;
  readonly url?: string;
  readonly noProxy?: string;
  readonly log?: string;
}

async function load(paths: string[], options: Options): Promise<{ input?: Input; topologies: PlatformTopology[] }> {
  if (paths.length === 0) return { topologies: [] };
  const { input, inventory } = await loadObjects(paths, false, options);
  const topologies = narrowed(readTopologies(inventory, options), options.cluster).filter(
    (topology) =>
      topology.role === 'cluster' ||
      isProxied(topology) ||
      (missingInputsOf(topology).length > 0 && !inventory.sourceOf(topology.object).isIncidental),
  );
  const among = topologies.length === 0 && count(countObjects(input), 'object');
  if (among) note(`Nothing to explain: no cluster, and no workload with a proxy, among ${among}.`);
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

export async function run(paths: string[], options: Options): Promise<number> {
  const { url, noProxy, log, format } = options;
  assertOptions(options);
  validateOptions(paths, options);
  const target = url === undefined ? undefined : parseTargetOrThrow(asUrl(url));
  const { input, topologies } = await load(paths, options);
  if (log !== undefined) {
    // A long log's short-lived lines would make V8 enlarge its heap by some 30 MB, for no gain in speed.
    setFlagsFromString('--semi-space-growth-factor=1');
    printLog(explainLog(log, topologies, input), format);
  } else if (noProxy !== undefined && target) printClients(noProxy, target, format);
  else printRoutes(topologies, target, format);
  return input?.unreadable.length ? EXIT.unusable : EXIT.clean;
}
