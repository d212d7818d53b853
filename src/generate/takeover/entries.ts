/** Takes entries out of every list among a cluster's objects, and adds new ones to the lists that no platform writes. */

import { Manifest, Diagnostic, Place } from '../../core/documents';
import { parseEntry, destinationOf } from '../../core/network';
import { ProxySetting } from '../../model';
import { coverageBy } from '../../model/clients';
import { fileNameOf } from '../../model/reading';
import { editTexts, cannotRewrite } from './texts';

/** As a variable, an option, a key or a container's `env` has it. */
const LIST =
  /((?:no[_-]?proxy|additionalNo)["']?(?:[ \t]*[=:]|,?\s{1,80}["']?value["']?:)[ \t]*["']?)([^\s"';,[|>{][^\s"';,]*(?:,[ \t]*[^\s"';,]*)*)/gi;
const DIRECT_FOR_APT = /^[ \t]*Acquire::\w+::Proxy::(\S+)[ \t]+"?DIRECT"?;[ \t]*\n?/gim;

export function removeEntries(objects: readonly Manifest[], entries: readonly string[]): Diagnostic[] {
  const diagnostics: Diagnostic[] = [];
  const isOld = (piece: string): boolean => entries.some((entry) => entry === parseEntry(piece.trim()));
  editTexts(entries.length > 0 ? objects : [], (text) => {
    const without = (whole: string, lead: string, list: string): string => {
      const pieces = list.split(',');
      if (!text.isScript) return lead + pieces.filter((piece) => !isOld(piece)).join(',');
      for (const entry of pieces.filter(isOld).map((piece) => piece.trim())) {
        const message = `${entry} is no longer declared, but this script still lists it, and a script is not rewritten.`;
        const fix = 'Take it out here, or declare it again.';
        diagnostics.push(cannotRewrite(text, entry, { id: 'entry', data: { entry }, message, fix }));
      }
      return whole;
    };
    return text.value.replace(LIST, without).replace(DIRECT_FOR_APT, (line, host: string) => (isOld(host) ? '' : line));
  });
  return diagnostics;
}

/** A drop-in beside one of the `settings` is overridden by that, and so is left alone. */
export function addEntries(
  objects: readonly Manifest[],
  entries: readonly string[],
  settings: readonly ProxySetting[],
): void {
  const folderOf = (place: Place): string => /^.*\.d\//.exec(fileNameOf(place))?.[0] ?? '';
  const folders = settings.map(({ noProxy }) => folderOf(noProxy.place)).filter(Boolean);
  const extended = (_: string, lead: string, list: string): string => {
    const cover = coverageBy('go', list);
    return lead + [list, ...entries.filter((entry) => cover(destinationOf(entry)).way !== 'direct')].join(',');
  };
  // An item of a sequence is no list.
  editTexts(entries.length > 0 ? objects : [], ({ value, place, isScript }) =>
    isScript || typeof place.path.at(-1) === 'number' || folders.includes(folderOf(place))
      ? value
      : value.replace(LIST, extended),
  );
}
