/** From paths to manifests that know where they came from. */
import { join } from 'node:path';
import { openInventory } from '../audit/nesting';
import type { Diagnostic } from '../core/documents/diagnostic';
import { type Inventory, objectsIn, type SourceInfo } from '../core/documents/inventory';
import { kindOf, type Manifest, refOf, TEXT_FILE } from '../core/documents/manifest';
import { hasProxyUrlIn } from '../core/environment';
import { createBudget, isMessage, listAt, remembered, valueAt } from '../core/values';
import { rulesAcknowledgedFor } from './comments';
import { readBytes, STDIN } from './disk';
import { displayName, type ParsedFile, parseFile, parseSource, skippedTest } from './parse';
import { selectRelevantFiles } from './relevance';
import { isFleet, isOurFleet, type Origin, type SourceDocument, unreadableAt } from './source';
import { filesUnder, type WalkedFile } from './walk';
import { isLive } from '../model';

export interface Input {
  readonly files: readonly ParsedFile[];
  readonly documents: readonly SourceDocument[];
  readonly origins: ReadonlyMap<Manifest, Origin>;
  readonly unreadable: readonly Diagnostic[];
}

export interface InputOptions {
  /** Patterns of paths to leave out. */
  readonly exclude?: readonly string[];
  /** Also parse the manifests in folders that have nothing to do with a proxy. */
  readonly keepsManifests?: boolean;
  /** Pass over the inputs of tests that are found in a folder. */
  readonly skipsTests?: boolean;
  /** A named file may be empty, as that of a cdk8s chart without objects is. */
  readonly takesEmpty?: boolean;
}

/** A file is found through its workload or its ConfigMap, and that may need a further one. */
const MAX_REFERENCE_STEPS = 3;

/** kubectl gives a List without items where nothing matches. */
function holdsNothing({ text, value }: SourceDocument): boolean {
  return text.trim() === '' || (valueAt(value, ['kind']) === 'List' && listAt(value, ['items']).length === 0);
}

export function inputOf(files: readonly ParsedFile[], unreadable: readonly Diagnostic[]): Input {
  const documents = files.flatMap((file) => file.documents);
  const origins = new Map<Manifest, Origin>();
  for (const document of documents)
    for (const { object, path } of objectsIn(document.value)) origins.set(object, { document, path });
  return { files, documents, origins, unreadable };
}

export function readInput(paths: readonly string[], options: InputOptions = {}): Input {
  const { exclude = [], keepsManifests = false, skipsTests = false, takesEmpty = false } = options;
  const unreadable: Diagnostic[] = [];
  const walked = filesUnder(paths, exclude, unreadable);
  const isSkipped = ({ testPath }: WalkedFile): boolean => skipsTests && testPath !== undefined;
  const [relevant, neededBy] = selectRelevantFiles(
    walked.filter((file) => !isSkipped(file)),
    keepsManifests,
    unreadable,
  );
  const [tests] = selectRelevantFiles(walked.filter(isSkipped), false, []);
  const budget = createBudget();
  const read = (file: WalkedFile): ParsedFile[] => {
    const bytes = readBytes(file.path, budget);
    if (isMessage(bytes)) {
      if (!file.isIncidental) unreadable.push(unreadableAt(displayName(file), bytes));
      return [];
    }
    const own = parseFile(file, bytes, budget);
    unreadable.push(...own.unreadable);
    // A failed render or kubectl must not pass for a clean input.
    if (own.documents.every(holdsNothing) && own.unreadable.length === 0 && !file.inFolder && !takesEmpty) {
      const message = `${file.path === STDIN ? 'standard input' : 'the file'} is empty.`;
      const fix = 'Check whether the command that writes it has failed.';
      unreadable.push(unreadableAt(own.source.name, { id: 'empty', message, fix }));
    }
    return [own];
  };
  // What has a proxy goes first, so that the rest cannot use up the limits.
  const first = new Map(relevant.filter((file) => !file.isIncidental).map((file) => [file, read(file)]));
  const files = relevant.flatMap((file) => first.get(file) ?? read(file));
  for (let step = 0, last = files; step < MAX_REFERENCE_STEPS; step++) {
    last = neededBy(last.flatMap(({ documents }) => documents.map(({ text }) => text))).flatMap(read);
    for (const file of last) files.push(file);
  }
  return inputOf([...files, ...tests.filter((file) => !file.isIncidental).map(skippedTest)], unreadable);
}

/** The same input, with a new text for some files, by their names. */
export function withTexts(input: Input, texts: ReadonlyMap<string, string>): Input {
  const budget = createBudget();
  const files = input.files.map((file) => {
    const text = texts.get(file.source.name);
    return text === undefined ? file : parseSource({ ...file.source, text }, budget);
  });
  return inputOf(files, input.unreadable);
}

/** The folders that `oc adm inspect` makes. A repository may have the same, but no object with a uid in them. */
const DUMPED =
  /^(?:(.*)[\\/])?(?:cluster-scoped-resources|namespaces[\\/][^\\/]+)[\\/](?:core|apps|batch|pods|[\w-]+\.[\w.-]+)[\\/]/;

/** For a file in a dump, the folder of that dump. */
export function dumpOf(input: Pick<Input, 'origins'>, file: string): string | undefined {
  const rootOf = (name: string): string | undefined =>
    DUMPED.test(name) ? join(DUMPED.exec(name)?.[1] ?? '.') : undefined;
  const root = rootOf(file);
  if (root === undefined) return undefined;
  const dumps = remembered(input.origins, 'dumps', () => {
    const live = [...input.origins].filter(([object]) => isLive(object));
    return new Set(live.map(([, { document }]) => rootOf(document.source.name)));
  });
  return dumps.has(root) ? root : undefined;
}

export function inventoryOf({ origins, files }: Input, further?: ReadonlyMap<Manifest, SourceInfo>): Inventory {
  const indexes = new Map(files.flatMap(({ documents }) => documents.map((each, index) => [each, index] as const)));
  const [infos, dumped] = [new Map(further), new Set<string>()];
  for (const [object, { document, path }] of origins) {
    const { name: file, isIncidental, inFolder } = document.source;
    const key = [inFolder, indexes.get(document), ...path].join(' ');
    const acknowledged = remembered(document, 'acknowledged', () => rulesAcknowledgedFor(document));
    const dump = dumpOf({ origins }, file);
    // oc replaces a Secret's values with their lengths.
    if (dump !== undefined && object.kind === 'Secret') continue;
    // A dump has many objects twice: in a list, and in a file of their own.
    const identity =
      dump && isLive(object) && JSON.stringify([dump, refOf(object), valueAt(object, ['metadata', 'uid'])]);
    if (identity && dumped.size === dumped.add(identity).size) continue;
    const { source } = document;
    const hasProxyUrl = (): boolean => remembered(source, 'has a proxy URL', () => hasProxyUrlIn(source.text));
    infos.set(object, { dump, file, inFolder, isIncidental, key, acknowledged, hasProxyUrl });
  }
  const objects = [...origins.keys()]
    .filter((object) => infos.has(object))
    .filter((object) => !isOurFleet(object) && !(isFleet(object) && !origins.get(object)?.document.source.inFolder));
  return openInventory([...objects, ...(further?.keys() ?? [])], (object) => infos.get(object) ?? {});
}

/** Without those of the files that have nothing to do with a proxy. */
export function countObjects({ origins }: Input): number {
  return [...origins].filter(
    ([object, { document }]) => !['', TEXT_FILE].includes(kindOf(object)) && !document.source.isIncidental,
  ).length;
}
