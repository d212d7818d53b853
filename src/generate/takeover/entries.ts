/** Takes entries out of every list among a cluster's objects, and adds new ones to the lists that no platform writes. */

import { Diagnostic, Manifest, Place } from '../../core/documents';
import { destinationOf, parseEntry } from '../../core/network';
import { ProxySetting } from '../../model';
import { coverageBy } from '../../model/clients';
import { fileNameOf } from '../../model/reading';
import { cannotRewrite, editTexts, REMOVE_OR_DECLARE, Text, withoutComments } from './texts';

/** As a variable, an option, a key or a container's `env` is named. */
const NAME = String.raw`(?:no[_-]?proxy|additionalNo|nonProxyHosts)["']?(?:,?\s{1,80}["']?value["']?(?=:))?`;
const LIST = new RegExp(
  String.raw`(${NAME}(?<!Hosts)[ \t]*[=:][ \t]*["']?)([^\s"';,[|>{][^\s"';,]*(?:,[ \t]*[^\s"';,]*)*)`,
  'gi',
);
/** Also a sequence, an argument and Java's list, which are not rewritten. */
const ANY_LIST = new RegExp(String.raw`${NAME}[ \t=:]+(\[[^\]]{0,9999}\]|(?:\r?\n *- .*)+|\S+(?:(?<=,) +\S+)*)`, 'gi');
const DIRECT_FOR_APT = /^[ \t]*Acquire::\w+::Proxy::(\S+)[ \t]+"?DIRECT"?;[ \t]*\n?/gim;

function isAmong(entries: readonly string[], piece: string): boolean {
  return entries.some((entry) => entry === parseEntry(piece.trim()));
}

export function removeEntries(objects: readonly Manifest[], entries: readonly string[]): void {
  const without = (_: string, lead: string, list: string): string => {
    const kept = list.split(',').filter((piece) => !isAmong(entries, piece));
    return lead + kept.join(',');
  };
  const unlessOld = (line: string, host: string): string => (isAmong(entries, host) ? '' : line);
  editTexts(entries.length > 0 ? objects : [], ({ value, isScript }) =>
    isScript ? value : value.replace(LIST, without).replace(DIRECT_FOR_APT, unlessOld),
  );
}

export function entriesLeft(text: Text, entries: readonly string[]): Diagnostic[] {
  const pieces = [...withoutComments(text.value).matchAll(ANY_LIST)].flatMap(([, list = '']) =>
    list.split(/[\s,;|"']|^\[|\]$/),
  );
  const left = pieces.filter((piece) => isAmong(entries, piece));
  return left.map((entry) => {
    const message = `${entry} is no longer declared, but it is still listed here, in a script or a format that cannot be edited automatically.`;
    return cannotRewrite(text, entry, { id: 'entry', data: { entry }, message, fix: REMOVE_OR_DECLARE });
  });
}

/** A drop-in beside one of the `settings` is overridden by that, and so is left alone. */
export function addEntries(
  objects: readonly Manifest[],
  entries: readonly string[],
  settings: readonly ProxySetting[],
): void {
  const folderOf = (place: Place): string => /^.*\.d\//.exec(fileNameOf(place))?.[0] ?? '';
  const folders = settings.map(({ noProxy }) => folderOf(noProxy.place)).filter(Boolean);
  const extended = (whole: string, lead: string, list: string): string => {
    if (/\$\{?no_proxy/i.test(list)) return whole;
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
