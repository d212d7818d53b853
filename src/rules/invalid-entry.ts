import { parseRange } from '../core/address';
import { parseEntry, splitEntries } from '../core/entry';
import type { Fault } from '../core/fault';
import type { Problem } from '../core/finding';
import { memoize } from '../core/memo';
import { showUrl } from '../core/proxy-url';
import { quote } from '../core/text';
import { acceptsEntry } from '../platforms/openshift/validation';
import { faultyPieces, isActive, placeOfPiece } from '../platforms/setting';
import type { ProxySetting } from '../platforms/subject';
import { meantBy, replacePiece } from './list-edits';
import type { Rule } from './rule';

const faultOf = memoize((entry): Fault | undefined => {
  // Nutanix repeats each CIDR as a range, for the few clients that read those.
  if (entry === '' || entry === '*' || parseRange(entry) || /^[\da-f.:]+-[\da-f]*[.:][\da-f.:]+$/.test(entry))
    return undefined;
  const parts = splitEntries(entry);
  if (parts.length > 1 || /[;|]/.test(entry)) {
    return {
      message: `${quote(showUrl(entry))} is one entry that matches nothing, as only commas separate.`,
      fix: `Write ${showUrl(parts.join(','))}.`,
    };
  }
  const parsed = parseEntry(showUrl(entry));
  return typeof parsed === 'string' ? undefined : parsed;
});

function checkSetting({ noProxy, validator, clients }: ProxySetting): Problem[] {
  if (clients.includes('java')) return [];
  return faultyPieces(noProxy, faultOf).flatMap((entry) => {
    const fault = faultOf(entry);
    if (!fault || (validator && !acceptsEntry(entry))) return [];
    return {
      ...fault,
      severity: 'warning',
      place: placeOfPiece(noProxy, entry),
      edits: replacePiece(noProxy, entry, meantBy(entry)),
    };
  });
}

export const invalidEntry: Rule = {
  id: 'invalid-entry',
  summary: 'An entry matches nothing: a URL, an address pattern, or several entries with no comma between them.',
  remedy: 'Write hosts, domains, addresses and CIDRs, between commas.',
  check: (subject) => subject.settings.filter(isActive).flatMap(checkSetting),
};
