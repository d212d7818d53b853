import { lstatSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type Inventory, kindOf, nameOf } from '../core/documents';
import { proxySettingIn } from '../core/environment';
import { groupBy, InputError, listAt, quote, stringAt, suggest, unique } from '../core/values';
import { type Input, inputOf, type InputOptions, inventoryOf, readInput } from '../files/input';
import { formatUnreadable, isFleet, isOurFleet, type SourceDocument } from '../files/source';
import type { PlatformTopology } from '../model';
import { note } from '../terminal';
import { layersOf } from './layers';

/** A fleet file that was named, or whose output is not in the input, where it would count twice. */
export function fleetsIn({ documents, origins }: Input): SourceDocument[] {
  const fleets = documents.filter(({ value }) => isFleet(value));
  const names = new Set(
    fleets.length > 0 ? [...origins.keys()].filter((object) => kindOf(object).endsWith('Cluster')).map(nameOf) : [],
  );
  const hasOutput = (fleet: unknown): boolean =>
    listAt(fleet, ['clusters']).some((cluster) => names.has(stringAt(cluster, ['name']) ?? ''));
  return fleets.filter(({ source, value }) => !source.inFolder || (isOurFleet(value) && !hasOutput(value)));
}

/** The manifests that a fleet file names are its input, and are judged through it. */
export function readRun(paths: readonly string[], options: InputOptions): Input {
  const input = readInput(paths, { ...options, skipsTests: true });
  const own = new Set(
    input.documents
      .filter(({ value }) => isFleet(value))
      .flatMap(({ source, value }) =>
        listAt(value, ['clusters'])
          .flatMap((cluster, index) => layersOf(value, index, stringAt(cluster, ['kind']) ?? '').props.manifests)
          .flatMap((path) => (typeof path === 'string' ? resolve(dirname(source.name), path) : [])),
      ),
  );
  const isOwn = (path: string): boolean => own.has(path) || (path !== dirname(path) && isOwn(dirname(path)));
  if (own.size === 0) return input;
  const files = input.files.filter(
    ({ source, documents }) => !source.inFolder || isFleet(documents[0]?.value) || !isOwn(resolve(source.name)),
  );
  return inputOf(files, input.unreadable);
}

function hasContent(path: string): boolean {
  const stats = lstatSync(path);
  return stats.isDirectory() ? readdirSync(path).some((name) => hasContent(join(path, name))) : stats.size > 0;
}

/** A failed render leaves a folder without files, or with empty ones. The paths must be readable. */
export function refuseEmptyFolders(paths: readonly string[]): void {
  const empty = paths.find((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory() && !hasContent(path));
  if (empty) throw new InputError(`The folder ${empty} is empty. Check whether the command that fills it has failed.`);
}

export function reportUnreadable({ unreadable }: Input): void {
  for (const each of unreadable) note(`error: ${formatUnreadable(each).replaceAll('\n', '\\n')}`);
}

/** Manifests and fleet files alike. With `whole`, a file that cannot be read ends the command, as its absence would mislead. */
export async function loadObjects(
  paths: readonly string[],
  whole: boolean,
  { exclude }: InputOptions,
): Promise<{ input: Input; inventory: Inventory }> {
  const input = readRun(paths, { exclude, keepsManifests: whole });
  reportUnreadable(input);
  noteUnread(input);
  if (whole && input.unreadable.length > 0) throw new InputError('Nothing was done, as some input could not be read.');
  const generated = [];
  for (const document of fleetsIn(input)) generated.push((await import('./loaded.js')).fleetObjects(document));
  return { input, inventory: inventoryOf(input, new Map(generated.flat())) };
}

/** A file that sets a proxy and was not read must not pass for one without. */
export function noteUnread({ files }: Input): void {
  const tests = unique(files.flatMap(({ testPath }) => testPath ?? []));
  if (tests.length > 0) note(`info: Skipped the test files in ${tests.join(', ')}. To read one, name its path.`);
  for (const { source, unread } of files)
    if (unread && proxySettingIn(source.text, 'any') !== undefined)
      note(`info: ${source.name} sets a proxy, and was not read: ${unread}.`);
}

/** What `--cluster` names: by its name or `namespace/name`, or as its fleet file calls it. All, without that flag. */
export function narrowed(topologies: readonly PlatformTopology[], wanted: string | undefined): PlatformTopology[] {
  if (wanted === undefined) return [...topologies];
  const clusters = topologies.filter(({ role }) => role === 'cluster');
  const nameIn = ({ object, inventory, ref }: PlatformTopology): string =>
    inventory.sourceOf(object).entry?.name ?? ref.name;
  const found = clusters.filter((each) =>
    [nameIn(each), each.ref.name, `${each.ref.namespace}/${nameIn(each)}`].includes(wanted),
  );
  const twins = [...groupBy(found, ({ ref }) => ref.kind).values()].find(
    (same) => unique(same.map(({ ref }) => ref.namespace)).length > 1,
  );
  const qualified = twins?.map((each) => `${each.ref.namespace}/${nameIn(each)}`).join(', ');
  if (twins) throw new InputError(`Several clusters are named ${quote(wanted)}. Use one of ${qualified}.`);
  if (found.length > 0) return found;
  const fix = suggest(wanted, unique(clusters.map(nameIn))).slice(0, 300);
  throw new InputError(`The input has no cluster ${quote(wanted)}. ${fix}`);
}
