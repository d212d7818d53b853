import type { Problem } from '../../core/documents';
import { parseEntry, parseRange, showUrl, splitEntries } from '../../core/network';
import { type Message, memoize, quote } from '../../core/values';
import { meantBy, replacePiece } from '../no-proxy-list';
import type { Rule } from '../rule';
import { faultyPieces, isActive, isRejected, placeOfPiece, type ProxySetting } from '../setting';

const faultOf = memoize((entry): Message | undefined => {
  // Nutanix repeats each CIDR as a range, for the few clients that read those.
  if (entry === '' || entry === '*' || parseRange(entry) || /^[\da-f.:]+-[\da-f]*[.:][\da-f.:]+$/.test(entry))
    return undefined;
  const parts = splitEntries(entry);
  if (parts.length > 1 || /[;|]/.test(entry)) {
    const message = `${quote(showUrl(entry))} is one entry that matches nothing, as only commas separate.`;
    return { message, fix: `Write ${showUrl(parts.join(','))}.` };
  }
  const parsed = parseEntry(entry);
  return typeof parsed === 'string' ? undefined : parsed;
});

function checkSetting(setting: ProxySetting): Problem[] {
  const { noProxy, clients } = setting;
  if (clients.includes('java')) return [];
  return faultyPieces(noProxy, faultOf).flatMap((entry) => {
    const [fault, place] = [faultOf(entry), placeOfPiece(noProxy, entry)];
    if (!fault || isRejected(setting, place)) return [];
    return { ...fault, severity: 'warning', place, edits: replacePiece(noProxy, entry, meantBy(entry)) };
  });
}

export const invalidEntry: Rule = {
  id: 'invalid-entry',
  summary: 'An entry matches nothing: a URL, an address pattern, or several entries with no comma between them.',
  remedy: 'Write hosts, domains, addresses and CIDRs, between commas.',
  judgesParts: true,
  check: (topology) =>
    topology.settings.filter((setting) => isActive(setting) || setting.isFragment).flatMap(checkSetting),
};
