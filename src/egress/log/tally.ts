/** The distinct symptoms of a log, in a fixed amount of memory however long that is. */
import type { Named } from './hosts';
import { recognize, type Sighting, soundsLikeError } from './recognize';

export interface Seen extends Sighting {
  /** The number of the first line that shows it, from 1. */
  readonly line: number;
  count: number;
}

export interface Tally {
  readonly seen: readonly Seen[];
  readonly lines: number;
  /** Lines that read like errors, and the numbers of the first few. */
  readonly unrecognised: { readonly count: number; readonly lines: readonly number[] };
  /** Lines with further symptoms, past the limit. */
  readonly dropped: number;
}

export const MAX_SYMPTOMS = 1000;
const MAX_SHOWN = 10;

export function tally(lines: Iterable<string>, proxies: readonly Named[]): Tally {
  const seen = new Map<string, Seen>();
  const unrecognised = { count: 0, lines: [] as number[] };
  let [line, dropped] = [0, 0];
  for (const text of lines) {
    line++;
    const sighting = recognize(text, proxies);
    if (!sighting) {
      if (soundsLikeError(text) && ++unrecognised.count <= MAX_SHOWN) unrecognised.lines.push(line);
      continue;
    }
    const key = `${sighting.symptom.meaning} ${sighting.wanted?.host} ${sighting.causes.join()}`;
    const known = seen.get(key);
    if (known) known.count++;
    else if (seen.size < MAX_SYMPTOMS) seen.set(key, { ...sighting, line, count: 1 });
    else dropped++;
  }
  return { seen: [...seen.values()], lines: line, unrecognised, dropped };
}
