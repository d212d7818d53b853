import { existsSync, statSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { assertOptions } from '../audit/analyze';
import { readTopologies } from '../audit/read';
import { count, InputError } from '../core/values';
import { explainLog } from '../egress/log';
import { printDump, printLog } from '../egress/log/report';
import type { SiteOptions } from '../egress/sites';
import { STDIN } from '../files/disk';
import { countObjects } from '../files/input';
import { loadObjects, narrowed } from '../fleet/load';
import { isProxied, missingInputsOf, type PlatformTopology } from '../model';
import { asUrl, parseTargetOrThrow } from '../model/clients';
import { EXIT, note } from '../terminal';
import { type Format, printClients, printRoutes } from './report';
import { ObjectRef } from '../core/documents';
import { Dump, explainDump } from '../egress/log/dump';

interface Options extends SiteOptions {
  readonly format: Format;
  readonly url?: string;
  readonly noProxy?: string;
  readonly log?: string;
}

async function load(paths: string[], options: Options): Promise<Dump> {
  const { input, inventory } = await loadObjects(paths, false, options);
  return { input, inventory, topologies: readTopologies(inventory, options) };
}

function worthExplaining({ input, inventory, topologies: all }: Dump, cluster: string | undefined): PlatformTopology[] {
  const topologies = narrowed(all, cluster).filter(
    (topology) =>
      topology.role === 'cluster' ||
      isProxied(topology) ||
      (missingInputsOf(topology).length > 0 && !inventory.sourceOf(topology.object).isIncidental),
  );
  const among = topologies.length === 0 && count(countObjects(input), 'object');
  if (among) note(`Nothing to explain: no cluster, and no workload with a proxy, among ${among}.`);
  return topologies;
}

/** `--cluster` narrows the result and not the input, as a hosted cluster's pods also run under its hub's list. */
function explainFolder(folder: string, dump: Dump, { cluster, format }: Options): void {
  const all = explainDump([folder], dump);
  if (all.logs + all.conditions.length === 0 && dump.topologies.length === 0)
    throw new InputError(`${folder} has no .log file and no cluster. If the dump is an archive, unpack it first.`);
  const wanted = narrowed(dump.topologies, cluster).map(({ ref }) => ref);
  const isShown = (each: { cluster?: ObjectRef }): boolean => !cluster || wanted.some((ref) => ref === each.cluster);
  printDump({ ...all, conditions: all.conditions.filter(isShown), symptoms: all.symptoms.filter(isShown) }, format);
}

function validateOptions(paths: readonly string[], { cluster, log, url, noProxy }: Options): void {
  if (cluster !== undefined && paths.length === 0)
    throw new InputError('--cluster needs a fleet file or manifests. Add their paths to the command.');
  if (log !== undefined && (url ?? noProxy) !== undefined)
    throw new InputError('--log cannot be combined with --url or --no-proxy. Run them as two commands.');
  if (log === STDIN && paths.includes(STDIN))
    throw new InputError('Only one of the log and the manifests can be standard input.');
  // An error line may hold a password, so it is not repeated as a missing file's name would be.
  if ([...paths, log ?? ''].some((path) => path.includes(': ') && !existsSync(path)))
    throw new InputError("explain takes files. To explain an error, run: echo 'ERROR' | cdk8s-noproxy explain --log -");
  const isOneSubject = paths.length > 0 ? noProxy === undefined : noProxy !== undefined && url !== undefined;
  if (log === undefined && !isOneSubject)
    throw new InputError(
      'Nothing to explain. Name manifests or a fleet file, or pass --log FILE, or both --no-proxy and --url.',
    );
}

export async function run(named: string[], options: Options): Promise<number> {
  const { url, noProxy, log, format } = options;
  const folder = log !== undefined && log !== STDIN && existsSync(log) && statSync(log).isDirectory() ? log : undefined;
  const paths = folder ? [folder, ...named] : named;
  assertOptions(options);
  validateOptions(paths, options);
  const target = url === undefined ? undefined : parseTargetOrThrow(asUrl(url));
  const loaded = paths.length > 0 ? await load(paths, options) : undefined;
  const topologies = loaded && !folder ? worthExplaining(loaded, options.cluster) : [];
  // A long log's short-lived lines would make V8 enlarge its heap by some 30 MB, for no gain in speed.
  if (log !== undefined) setFlagsFromString('--semi-space-growth-factor=1');
  if (folder && loaded) explainFolder(folder, loaded, options);
  else if (log !== undefined) printLog(explainLog(log, topologies, loaded?.input), format);
  else if (noProxy !== undefined && target) printClients(noProxy, target, format);
  else printRoutes(topologies, target, format);
  return loaded?.input.unreadable.length ? EXIT.unusable : EXIT.clean;
}
