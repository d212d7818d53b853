/** Applies the edits of findings to an object. */
import type { Edit, Manifest } from '../core/documents';
import { clone, listAt, mapAt, setAt, valueAt } from '../core/values';
import { commaSeparated } from '../model/clients/model';

function withEntry(text: string, entry: string): string {
  const list = text.trimEnd();
  if (commaSeparated(list).includes(entry)) return text;
  return `${list}${list === '' || list.endsWith(',') ? '' : ','}${entry}${text.slice(list.length)}`;
}

/** A copy with the edits made. Those that mend a list's syntax must come first, as they may make an addition needless. */
export function withEdits(object: Manifest, edits: readonly Edit[]): Manifest {
  const result = clone(object);
  // A part of a longer string is found by its text, which each edit changes.
  const parts = new Map<string, string>();
  // From the end of a string to its start, so that no edit moves the place of another.
  for (const edit of edits.toSorted((a, b) => (b.place.at ?? 0) - (a.place.at ?? 0))) {
    const { path, text, at, lead = 0 } = edit.place;
    if (edit.kind === 'rename-key') {
      const parent = Object.entries(mapAt(result, path.slice(0, -1)));
      setAt(
        result,
        path.slice(0, -1),
        Object.fromEntries(parent.map(([key, value]) => [key === path.at(-1) ? edit.key : key, value])),
      );
    } else if (edit.kind === 'append' || (edit.kind === 'add-entry' && edit.sequence)) {
      const items =
        edit.kind === 'append' ? edit.items : [edit.entry].filter((entry) => !listAt(result, path).includes(entry));
      setAt(result, path, [...listAt(result, path), ...items]);
    } else {
      const whole = valueAt(result, path) ?? '';
      if (typeof whole !== 'string') continue;
      const key = `${path.join('/')} ${at} ${text}`;
      const part = text === undefined ? whole : (parts.get(key) ?? text);
      const index = at === undefined ? whole.lastIndexOf(part) : whole.indexOf(part, at);
      if (index < 0) continue;
      const value = part.slice(lead);
      const next = part.slice(0, lead) + (edit.kind === 'rewrite' ? edit.rewrite(value) : withEntry(value, edit.entry));
      parts.set(key, next);
      setAt(result, path, whole.slice(0, index) + next + whole.slice(index + part.length));
    }
  }
  return result;
}
