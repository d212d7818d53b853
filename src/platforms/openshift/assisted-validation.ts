/** What the assisted installer accepts as a proxy: pkg/validations/validations.go of openshift/assisted-service. */
import type { Problem } from '../../core/documents';
import { parseRange, showUrl } from '../../core/network';
import { groupBy, quote, unique } from '../../core/values';
import { meantBy, replacePiece, rewritePieces } from '../../model/no-proxy-list';
import { type ListField, piecesOf, placeOfPiece, type ProxySetting } from '../../model/setting';
import { fixFor, listRejections, rejection, urlRejections } from './rejections';
import { urlRejection } from './validation';

const WHO = 'The assisted installer';

/** govalidator's IsDNSName, which unlike OpenShift takes capitals and underscores. */
const NAME = /^\w[\w-]{0,62}(\.\w[\w-]{0,62})*\.?$/;

function entryRejections(list: ListField): Problem[] {
  // A * anywhere skips the whole check.
  if (list.text.includes('*')) return [];
  if (list.items && list.text !== '') return listRejections(WHO, list);
  const pieces = piecesOf(list);
  const isValid = (piece: string): unknown => parseRange(piece) ?? NAME.test(piece.replace(/^\./, ''));
  const invalid = pieces.find((piece) => !isValid(piece));
  const repeated = [...groupBy(pieces, (piece) => piece)].find(
    ([piece, { length }]) => length > 1 && isValid(piece),
  )?.[0];
  const problems: Problem[] = [];
  if (invalid !== undefined) {
    const message = `${WHO} rejects ${invalid ? `the entry ${quote(showUrl(invalid))}` : 'an empty entry'}: it takes only addresses, CIDRs and names, between commas and without spaces.`;
    const edits = replacePiece(list, invalid, meantBy(invalid));
    problems.push(
      rejection(placeOfPiece(list, invalid), message, fixFor(showUrl(invalid.trim()), meantBy(invalid)), edits),
    );
  }
  if (repeated !== undefined) {
    const message = `${WHO} rejects a list that has ${quote(repeated)} twice.`;
    problems.push(rejection(placeOfPiece(list, repeated), message, 'Remove one.', rewritePieces(list, unique)));
  }
  return problems;
}

export function assistedRejections(setting: ProxySetting): Problem[] {
  const urls = urlRejections(WHO, setting, (url, schemes) => urlRejection(url, schemes, true));
  return [...urls, ...entryRejections(setting.noProxy)];
}
