/** Gives diagnostics their position in the files. */
import type { Diagnostic, Span } from '../core/documents';
import { groupBy, type Path } from '../core/values';
import { isWrittenOut, outermostPlace } from './edits';
import type { Input } from './input';
import { type Origin, type Part, positionAt, type Source } from './source';

export function spanAt(origin: Origin, path: Path, part: Part | undefined, isSecret: boolean): Span {
  const { source } = origin.document;
  const offset = source.format.offsetOf(origin, path, part);
  return { ...spanIn(source, offset), excerpt: isSecret ? undefined : { text: source.text, offset } };
}

export function byPosition({ span: a }: Diagnostic, { span: b }: Diagnostic): number {
  return (a?.line ?? 0) - (b?.line ?? 0) || (a?.column ?? 0) - (b?.column ?? 0);
}

export function spanIn(source: Source, offset: number): Span {
  return { file: source.name, ...positionAt(source, offset) };
}

/** In the order of the files. A value that is encoded or secret can be neither shown nor edited. */
export function withSpans({ origins }: Pick<Input, 'origins'>, diagnostics: readonly Diagnostic[]): Diagnostic[] {
  // All of these come first: only one syntax tree is kept, and a nested text's would push out that of its holder.
  const placed = diagnostics.flatMap((each) => (each.place ? { each, place: outermostPlace(each.place) } : []));
  const byObject = groupBy(placed, ({ place }) => place.object);
  return [...origins].flatMap(([object, origin]) => {
    const located = byObject.get(object)?.map(({ each, place }) => {
      const isSecret = place.encoded === true || (object.kind === 'Secret' && place.path[0] !== 'stringData');
      const span = spanAt(origin, place.path, place.encoded ? undefined : place, isSecret);
      const isEditable =
        !isSecret && !origin.document.source.whyReadOnly && each.edits?.every((edit) => isWrittenOut(edit.place));
      return { ...each, span, edits: isEditable ? each.edits : undefined };
    });
    return located?.sort(byPosition) ?? [];
  });
}
