/** Findings with their place in the files. */
import type { Finding } from '../core/documents';
import { type Diagnosis, toFinding } from '../engine/check';
import type { Input } from './input';
import type { Source } from './source';

export interface Located {
  readonly finding: Finding;
  /** Where its line can be read. Absent when that must not be shown. */
  readonly at?: { readonly source: Source; readonly offset: number };
  readonly fixable?: boolean;
}

/** In the order of the files. The parser that knows positions is loaded only if there is something to locate. */
export async function locateAll(input: Input, diagnoses: readonly Diagnosis[]): Promise<Located[]> {
  if (diagnoses.length === 0) return [];
  const { locate } = await import('./locate.js');
  const order = new Map([...input.origins.keys()].map((object, index) => [object, index]));
  const rank = ({ place }: Diagnosis): number => order.get(place.object) ?? 0;
  return diagnoses
    .toSorted((a, b) => rank(a) - rank(b))
    .map((diagnosis) => {
      const { place, edits = [] } = diagnosis;
      const origin = input.origins.get(place.object);
      if (!origin) return { rank: rank(diagnosis), offset: 0, located: { finding: toFinding(diagnosis) } };
      const { offset, ...position } = locate(origin, place.path, place.encoded ? undefined : place.text);
      const secret = place.encoded === true || (place.object.kind === 'Secret' && place.path[0] !== 'stringData');
      const located = {
        finding: { ...toFinding(diagnosis), ...position },
        at: secret ? undefined : { source: origin.document.source, offset },
        fixable: edits.length > 0 && !secret,
      };
      return { rank: rank(diagnosis), offset, located };
    })
    .sort((a, b) => a.rank - b.rank || a.offset - b.offset)
    .map(({ located }) => located);
}
