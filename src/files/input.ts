/** From paths to manifests that know where they came from. */
import { createInventory, type Inventory, kindOf, type Manifest, objectsIn } from '../core/documents';
import type { Path } from '../core/values';
import { filesUnder, readBytes, STDIN } from './disk';
import { createBudget } from './limits';
import { parseSource, type Source, type SourceDocument, type Unreadable } from './source';

export interface Origin {
  readonly document: SourceDocument;
  /** Of the object within the document, which is not empty in a List. */
  readonly path: Path;
}

export interface Input {
  readonly sources: readonly Source[];
  readonly documents: readonly SourceDocument[];
  readonly origins: ReadonlyMap<Manifest, Origin>;
  readonly unreadable: readonly Unreadable[];
}

interface File {
  readonly name: string;
  readonly bytes: Buffer;
  /** It was found in a folder, and not named. */
  readonly found?: boolean;
}

export function inputFrom(files: Iterable<File>, budget = createBudget(), unreadable: Unreadable[] = []): Input {
  const sources: Source[] = [];
  const documents: SourceDocument[] = [];
  const origins = new Map<Manifest, Origin>();
  for (const { name, bytes, found } of files) {
    const parsed = parseSource(name, bytes, budget);
    sources.push(parsed.source);
    // A folder's JSON is mostly settings, often with comments.
    const foreign = found && /\.json$/i.test(name) && !parsed.source.text.includes('"apiVersion"');
    if (!foreign) unreadable.push(...parsed.unreadable);
    for (const document of parsed.documents) {
      documents.push(document);
      for (const { object, path } of objectsIn(document.value)) origins.set(object, { document, path });
    }
  }
  return { sources, documents, origins, unreadable };
}

export function readInput(paths: readonly string[]): Input {
  const budget = createBudget();
  const unreadable: Unreadable[] = [];
  function* files(): Generator<File> {
    for (const { path, found } of filesUnder(paths, unreadable)) {
      const name = path === STDIN ? '<stdin>' : path;
      const bytes = readBytes(path, budget);
      if (typeof bytes === 'string') unreadable.push({ file: name, message: bytes });
      else yield { name, bytes, found };
    }
  }
  return inputFrom(files(), budget, unreadable);
}

export function inventoryOf({ origins }: Input, further: readonly Manifest[] = []): Inventory {
  return createInventory([...origins.keys(), ...further], (object) => origins.get(object)?.document.source.name);
}

/** A fleet file has no `kind`, and is told from other YAML by its two required keys. */
export function isFleetDocument({ value }: SourceDocument): boolean {
  return typeof value === 'object' && value !== null && !('kind' in value) && 'version' in value && 'clusters' in value;
}

export function countObjects({ origins }: Input): number {
  return [...origins.keys()].filter(kindOf).length;
}
