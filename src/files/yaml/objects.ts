/** Changes the objects of a YAML text that stands within another object. */
import { type Manifest, objectsIn } from '../../core/documents';
import { clone, dumpYaml, loadYaml, memoize, rangesOfDocuments, sameJson, setAt } from '../../core/values';
import { applySplices, type ObjectChange, type Splice } from '../source';
import { yaml } from '.';

function parsed(text: string): unknown {
  try {
    return loadYaml(text);
  } catch {
    return undefined;
  }
}

/** By a document's text and its changes, as JSON. The clusters of a fleet often share both. */
const rewritten = memoize((json): string => {
  const [text, changes] = JSON.parse(json) as [string, ObjectChange[]];
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- the parser that knows positions is slow to load
  const { rewriteDespiteAnchors } = require('./rewrite') as typeof import('./rewrite');
  const document = { source: { name: '', text, format: yaml }, offset: 0, text, value: parsed(text) };
  const wanted = { value: clone(document.value) };
  for (const { path, after } of changes) setAt(wanted, ['value', ...path], after);
  return rewriteDespiteAnchors(document, changes) ?? `${/^---\s/.test(text) ? '---\n' : ''}${dumpYaml(wanted.value)}`;
}, 64);

/** `change` edits each object in place. Every other byte stays, and so does a document that does not parse. */
export function rewriteObjects(whole: string, change: (object: Manifest) => void): string {
  const splices = rangesOfDocuments(whole).flatMap(([start, end]): Splice[] => {
    const text = whole.slice(start, end);
    const changes = [...objectsIn(parsed(text))].flatMap(({ object, path }) => {
      const after = clone(object);
      change(after);
      return sameJson(clone(object), after) ? [] : { path, after };
    });
    if (changes.length === 0) return [];
    return [{ start, end, text: rewritten(JSON.stringify([text, changes])) }];
  });
  return applySplices(whole, splices);
}
