import type { Rule, Trust } from '..';
import { parsePem } from '../../core/certificates';
import { dataKeys, dataOf, formatRef, type Problem, refOf } from '../../core/documents';
import { quote, series, valueAt } from '../../core/values';

function missingKey({ holder, key = '', pem, keyIsFixed, isFilledLater }: Trust): Problem[] {
  if (!holder || pem || isFilledLater) return [];
  const keys = dataKeys(holder);
  const [only] = keys;
  const holdsCa =
    only !== undefined && keys.length === 1 && parsePem(dataOf(holder, only)?.value ?? '').certificates.length > 0;
  const place = { object: holder, path: holdsCa && valueAt(holder, ['data', only]) ? ['data', only] : ['data'] };
  return [
    {
      severity: 'error',
      message: `${formatRef(refOf(holder))} has nothing under the key ${quote(key)}${keys.length > 0 ? `, only ${series(keys.slice(0, 5).map(quote))}` : ''}, so the CA is never trusted.`,
      fix: `Put the certificates under ${key}.`,
      place,
      edits: keyIsFixed && place.path.length === 2 ? [{ kind: 'rename-key', place, key }] : undefined,
    },
  ];
}

export const caKey: Rule = {
  id: 'ca-key',
  summary: "A CA's ConfigMap or Secret is in the input, but has nothing under the key that is read.",
  remedy: 'Use the key that the finding names. ',
  check: ({ trust }) => trust.flatMap(missingKey),
};
