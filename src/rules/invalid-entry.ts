import type { Problem } from '../core/documents';
import { parseEntry, parseRange, showUrl, splitEntries } from '../core/network';
import { type Fault, memoize, quote } from '../core/values';
import { faultyPieces, isActive, placeOfPiece, type ProxySetting, type Rule } from '../model';
import { acceptsEntry } from '../platforms/shared/openshift-validation';
import { meantBy, replacePiece } from './list-edits';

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
  check: (topology) => topology.settings.filter(isActive).flatMap(checkSetting),
};
